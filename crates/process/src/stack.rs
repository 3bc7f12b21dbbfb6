//! How much stack is left. Overflowing it would abort the host, so all recursion that input can deepen asks first.

use std::cell::Cell;

use crate::Failure;

/// The stack of a pooled thread. It is address space until it is touched.
pub(crate) const SIZE: usize = 64 << 20;
/// Assumed on any other thread.
const FOREIGN_SIZE: usize = 1536 << 10;
/// Left for whatever runs between two checks, libraries included.
const RESERVE: usize = 1 << 20;

thread_local! {
    static END: Cell<usize> = const { Cell::new(0) };
}

#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Records that this thread has `size` bytes of stack below the caller.
pub(crate) fn declare(size: usize) {
    END.set(position().saturating_sub(size - RESERVE));
}

/// Whether this thread has the large stack of a pooled one.
pub fn is_pooled() -> bool {
    remaining() > FOREIGN_SIZE
}

/// The bytes that this thread may still use, less a reserve of 1 MiB.
#[inline]
pub fn remaining() -> usize {
    if END.get() == 0 {
        declare(FOREIGN_SIZE);
    }
    position().saturating_sub(END.get())
}

/// Fails when the stack is nearly used up.
#[inline]
pub fn check() -> Result<(), Failure> {
    if remaining() == 0 { Err(Failure::new("maximum nesting depth exceeded")) } else { Ok(()) }
}
