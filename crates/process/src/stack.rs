//! How much stack is left. Overflowing it would abort the host, so all recursion that input can deepen asks first.
//!
//! Asking is also what charges the call for the stack that it has touched.

use std::cell::Cell;

use sunaba_meter::Meter;

use crate::{Failure, Task};

/// The stack of a pooled thread. It is address space until it is touched.
pub(crate) const SIZE: usize = 64 << 20;
/// Assumed on any other thread.
const FOREIGN_SIZE: usize = 1536 << 10;
/// Left for whatever runs between two checks, libraries included.
const RESERVE: usize = 1 << 20;
/// A stack is charged in steps of this size, the first of them when its thread begins to work for a call.
const STEP: usize = 64 << 10;
/// A thread that has touched more than this is not used again.
const KEPT: usize = 1 << 20;

struct Marks {
    /// The lowest address that recursion may reach.
    end: Cell<usize>,
    /// How far down the stack is paid for. Above every address, until the thread is declared.
    paid_to: Cell<usize>,
    /// What the present call has paid, if the thread works for one.
    charged: Cell<Option<usize>>,
    is_worn: Cell<bool>,
}

thread_local! {
    static MARKS: Marks = const {
        Marks { end: Cell::new(0), paid_to: Cell::new(usize::MAX), charged: Cell::new(None), is_worn: Cell::new(false) }
    };
}

impl Marks {
    #[cold]
    fn extend(&self, here: usize) {
        if self.end.get() == 0 {
            return declare(FOREIGN_SIZE);
        }
        let more = (self.paid_to.get() - here).next_multiple_of(STEP);
        self.paid_to.set(self.paid_to.get().saturating_sub(more));
        self.is_worn.set(self.is_worn.get() || here < self.end.get() + (SIZE - RESERVE - KEPT));
        if let (Some(charged), Some(task)) = (self.charged.get(), Task::current()) {
            self.charged.set(Some(charged + more));
            task.charge_memory(more.cast_signed());
        }
    }
}

#[inline(always)]
fn position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

/// Records that this thread has `size` bytes of stack below the caller.
pub(crate) fn declare(size: usize) {
    MARKS.with(|marks| {
        marks.end.set(position().saturating_sub(size - RESERVE));
        marks.paid_to.set(position().saturating_sub(STEP));
    });
}

/// Runs `work`, which is all that this thread does for a call, with its heap and its stack charged to `meter`.
pub(crate) fn measure<T>(meter: &Meter, work: impl FnOnce() -> T) -> T {
    struct Refund<'a>(&'a Meter);
    impl Drop for Refund<'_> {
        fn drop(&mut self) {
            self.0.add(-MARKS.with(|marks| marks.charged.take()).unwrap_or(0).cast_signed());
        }
    }
    remaining();
    MARKS.with(|marks| {
        marks.paid_to.set(position().saturating_sub(STEP));
        marks.charged.set(Some(STEP));
    });
    meter.add(STEP.cast_signed());
    let _refund = Refund(meter);
    meter.measure(work)
}

/// Whether this pooled thread has touched too much of its stack to be worth keeping.
pub(crate) fn is_worn() -> bool {
    MARKS.with(|marks| marks.is_worn.get())
}

/// Whether this thread has the large stack of a pooled one.
pub fn is_pooled() -> bool {
    remaining() > FOREIGN_SIZE
}

/// The bytes that this thread may still use, less a reserve of 1 MiB.
#[inline]
pub fn remaining() -> usize {
    let here = position();
    MARKS.with(|marks| {
        if here < marks.paid_to.get() {
            marks.extend(here);
        }
        here.saturating_sub(marks.end.get())
    })
}

/// Charges for the stack that code which never asks has touched, found by asking `is_touched` about addresses.
pub fn charge_touched(is_touched: impl Fn(usize) -> bool) {
    remaining();
    MARKS.with(|marks| {
        let next = || marks.paid_to.get().checked_sub(KEPT).filter(|&address| address > marks.end.get());
        while let Some(address) = next().filter(|&address| is_touched(address)) {
            marks.extend(address);
        }
    });
}

/// For recursion that is too quick to ask at each level: it must [`check`] once its frames lie below this address.
pub fn next_check() -> usize {
    remaining();
    MARKS.with(|marks| marks.paid_to.get().max(marks.end.get()))
}

/// Fails when the stack is nearly used up.
#[inline]
pub fn check() -> Result<(), Failure> {
    if remaining() == 0 { Err(Failure::new("maximum nesting depth exceeded")) } else { Ok(()) }
}
