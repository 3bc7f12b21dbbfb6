//! Charges heap memory to the call that allocates it.
//!
//! Counting in the allocator covers every command and library at once. Each block names the meter that paid for it,
//! so the count stays exact whichever thread or later call frees it.
//!
//! Passing a limit raises a flag, which the call's next cancellation check acts on. Sizes that a script chooses are tested
//! with [`Meter::has_room`] beforehand. Code that does neither meets the [`backstop`].

#![feature(alloc_error_hook)]

mod allocator;
mod backstop;
mod ledger;
mod spares;
#[cfg(test)]
mod tests;
mod total;

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

pub use allocator::{Metered, with_spares};
pub use backstop::Refused;
use ledger::{Ledger, Tag};
use spares::Spares;
pub use total::{
    claim_total, release_total, set_default_total_limit, set_total_limit, total_claimed, total_limit, total_used,
};

/// A thread reports in steps of this size, which keeps atomics off the allocation path.
const BATCH: isize = 128 << 10;
/// A call may hold this much even when the process-wide budget is spent, so that `rm` and `kill` still run.
const ALLOWANCE: isize = 1 << 20;

struct Account {
    unreported: Cell<isize>,
    /// What this thread has been granted since its meter had no room, whether or not it has freed that since.
    overdraft: Cell<isize>,
    meter: Cell<*const Meter>,
    /// That meter's tag, to save following the pointer.
    tag: Cell<Tag>,
    spares: Spares,
}

thread_local! {
    static ACCOUNT: Account = const {
        Account {
            unreported: Cell::new(0),
            overdraft: Cell::new(0),
            meter: Cell::new(std::ptr::null()),
            tag: Cell::new(Tag::NOBODY),
            spares: Spares::new(),
        }
    };
}

impl Account {
    #[inline]
    fn admits(&self, bytes: usize) -> bool {
        self.unreported.get().saturating_add_unsigned(bytes) < BATCH || !self.refuses(signed(bytes as u64))
    }

    #[inline]
    fn add(&self, bytes: isize) {
        let unreported = self.unreported.get().wrapping_add(bytes);
        self.unreported.set(unreported);
        if !(-BATCH..BATCH).contains(&unreported) {
            self.report();
        }
    }

    #[cold]
    fn report(&self) {
        let bytes = self.unreported.replace(0);
        if let Some(meter) = self.meter().filter(|_| bytes != 0) {
            meter.ledger.add(bytes);
            meter.judge(bytes);
        }
    }

    fn meter(&self) -> Option<&Meter> {
        // SAFETY: the pointer is null or was set by `switch_to`, which borrows the meter until it resets the pointer.
        unsafe { self.meter.get().as_ref() }
    }
}

fn signed(bytes: u64) -> isize {
    isize::try_from(bytes).unwrap_or(isize::MAX)
}

/// The memory that one call holds.
#[derive(Debug)]
pub struct Meter {
    ledger: Ledger,
    /// What the allocator does not see.
    unseen: AtomicIsize,
    limit: isize,
    exceeded: AtomicBool,
    met_total: AtomicBool,
}

impl Meter {
    /// A meter that trips above `limit` bytes.
    pub fn new(limit: u64) -> Self {
        backstop::install();
        Self {
            ledger: exempt(Ledger::open),
            unseen: AtomicIsize::new(0),
            limit: signed(limit),
            exceeded: AtomicBool::new(false),
            met_total: AtomicBool::new(false),
        }
    }

    /// Runs `work` with this thread's allocations charged here.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        switch_to(Some(self), work)
    }

    /// Records memory that the allocator does not see, such as a stack. Negative amounts give it back.
    pub fn add(&self, bytes: isize) {
        self.unseen.fetch_add(bytes, Relaxed);
        self.judge(bytes);
    }

    /// Counts a change towards the total, and holds both sums against their limits.
    fn judge(&self, change: isize) {
        total::add(change);
        if change > 0 && (self.held() > self.limit || self.total_refuses(0)) {
            self.exceeded.store(true, Relaxed);
        }
    }

    fn held(&self) -> isize {
        self.ledger.balance().saturating_add(self.unseen.load(Relaxed)).max(0)
    }

    /// Under both limits. It is negative when one is passed.
    fn room(&self) -> isize {
        (self.limit - self.held()).min(self.total_room())
    }

    fn total_room(&self) -> isize {
        total::remaining().max(ALLOWANCE - self.held())
    }

    fn total_refuses(&self, bytes: isize) -> bool {
        let refuses = bytes > self.total_room();
        if refuses {
            self.met_total.store(true, Relaxed);
        }
        refuses
    }

    /// Whether this meter's limit or the process-wide one was ever passed.
    #[inline]
    pub fn exceeded(&self) -> bool {
        self.exceeded.load(Relaxed)
    }

    /// Whether memory or a file was refused by the process-wide limit, not this meter's own, since this was last asked.
    pub fn take_met_total(&self) -> bool {
        self.met_total.swap(false, Relaxed)
    }

    /// How many more bytes fit under both limits.
    pub fn remaining(&self) -> usize {
        usize::try_from(self.room()).unwrap_or(0)
    }

    /// The bytes that are held, counting what this thread has not reported yet.
    pub fn used(&self) -> usize {
        ACCOUNT.with(Account::report);
        self.held().cast_unsigned()
    }

    /// Whether `bytes` more would fit.
    pub fn has_room(&self, bytes: usize) -> bool {
        let bytes = signed(bytes as u64);
        bytes <= self.limit - self.held() && !self.total_refuses(bytes)
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        // The ledger takes its own part out of the total.
        total::add(-*self.unseen.get_mut());
    }
}

fn switch_to<T>(meter: Option<&Meter>, work: impl FnOnce() -> T) -> T {
    struct Restore {
        meter: *const Meter,
        tag: Tag,
        unreported: isize,
        overdraft: isize,
    }
    impl Drop for Restore {
        fn drop(&mut self) {
            ACCOUNT.with(|account| {
                account.report();
                account.meter.set(self.meter);
                account.tag.set(self.tag);
                account.unreported.set(self.unreported);
                account.overdraft.set(self.overdraft);
            });
        }
    }
    let tag = meter.map_or(Tag::NOBODY, |meter| meter.ledger.tag());
    let meter = meter.map_or(std::ptr::null(), std::ptr::from_ref);
    let _restore = ACCOUNT.with(|account| Restore {
        meter: account.meter.replace(meter),
        tag: account.tag.replace(tag),
        unreported: account.unreported.take(),
        overdraft: account.overdraft.take(),
    });
    work()
}

/// Runs `work` without charging the current call: for memory with a budget of its own, such as file contents.
pub fn exempt<T>(work: impl FnOnce() -> T) -> T {
    switch_to(None, work)
}

/// Stops charging anyone for `bytes`, which are passing to an owner that frees them when it likes.
pub fn disown(bytes: &mut Vec<u8>) {
    // A block is charged anew when it is resized. One that is small enough to stay in place does not matter.
    exempt(|| bytes.reserve_exact(bytes.capacity() - bytes.len() + 1));
}
