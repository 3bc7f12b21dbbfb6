//! The count of one meter's blocks. It lasts as long as the meter or any of the blocks does.

use std::ptr::NonNull;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};

use crate::total;

/// Added to the count while the meter lives. So the count reaches 0 once, when the meter and all its blocks are gone,
/// and bytes serve as a reference count. No real balance comes near half of this.
const OPEN: isize = 1 << (isize::BITS - 2);

#[derive(Debug)]
pub(crate) struct Ledger(NonNull<AtomicIsize>);

// SAFETY: it points to an atomic, which it keeps alive.
unsafe impl Send for Ledger {}
// SAFETY: as above.
unsafe impl Sync for Ledger {}

/// What a block keeps, to find its ledger by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tag(Option<NonNull<AtomicIsize>>);

impl Ledger {
    pub fn open() -> Self {
        Self(NonNull::from(Box::leak(Box::new(AtomicIsize::new(OPEN)))))
    }

    fn count(&self) -> &AtomicIsize {
        // SAFETY: `OPEN` keeps it from being freed until `drop`.
        unsafe { self.0.as_ref() }
    }

    pub fn tag(&self) -> Tag {
        Tag(Some(self.0))
    }

    pub fn add(&self, bytes: isize) {
        self.count().fetch_add(bytes, Release);
    }

    pub fn balance(&self) -> isize {
        self.count().load(Relaxed) - OPEN
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        // SAFETY: `OPEN` was added once. Threads borrow the meter until they have reported, so every block is counted.
        let left = unsafe { subtract(self.0, OPEN) };
        // What outlives the meter has a budget of its own, as files do, or is a small cache.
        total::add(-left);
    }
}

impl Tag {
    pub const NOBODY: Self = Self(None);

    /// Gives back a block's `bytes`, from a thread that is not working for its meter.
    ///
    /// # Safety
    /// The block was charged these bytes under this tag, and is credited once.
    #[inline]
    pub unsafe fn credit(self, bytes: isize) {
        // SAFETY: the block's bytes have kept the count above 0.
        if self.0.is_some_and(|count| unsafe { subtract(count, bytes) } > OPEN / 2) {
            total::add(-bytes);
        }
    }
}

/// Returns what is left, and frees the count if that is nothing.
///
/// # Safety
/// `amount` is the caller's own share of the count.
unsafe fn subtract(count: NonNull<AtomicIsize>, amount: isize) -> isize {
    // SAFETY: the caller's share keeps it alive until here. Whoever takes the last share is alone with it.
    unsafe {
        let left = count.as_ref().fetch_sub(amount, AcqRel) - amount;
        if left == 0 {
            drop(Box::from_raw(count.as_ptr()));
        }
        left
    }
}
