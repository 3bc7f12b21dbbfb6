//! Charges heap memory to the call that allocates it.
//!
//! Counting in the allocator covers every command and library at once. An allocation cannot be refused without
//! aborting the host, so passing a limit only raises a flag, which the call's next cancellation check acts on.
//! Sizes that a script chooses are tested with [`Meter::has_room`] beforehand.

mod spares;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

use spares::{Class, Spares};

/// A thread reports in steps of this size, which keeps atomics off the allocation path.
const BATCH: isize = 128 << 10;

static TOTAL_USED: AtomicIsize = AtomicIsize::new(0);
static TOTAL_LIMIT: AtomicIsize = AtomicIsize::new(isize::MAX);

struct Account {
    unreported: Cell<isize>,
    meter: Cell<*const Meter>,
    spares: Spares,
}

thread_local! {
    static ACCOUNT: Account = const { Account { unreported: Cell::new(0), meter: Cell::new(std::ptr::null()), spares: Spares::new() } };
}

impl Account {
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
        // SAFETY: the pointer is null or was set by `switch_to`, which borrows the meter until it resets the pointer.
        if let Some(meter) = unsafe { self.meter.get().as_ref() } {
            meter.add(bytes);
        }
    }
}

fn signed(bytes: u64) -> isize {
    isize::try_from(bytes).unwrap_or(isize::MAX)
}

/// The memory that one call holds.
#[derive(Debug)]
pub struct Meter {
    used: AtomicIsize,
    limit: isize,
    exceeded: AtomicBool,
}

impl Meter {
    /// A meter that trips above `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self { used: AtomicIsize::new(0), limit: signed(limit), exceeded: AtomicBool::new(false) }
    }

    /// Runs `work` with this thread's allocations charged here.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        switch_to(Some(self), work)
    }

    /// Records memory that the allocator does not see, such as a C library's. Negative amounts give it back.
    pub fn add(&self, bytes: isize) {
        let used = self.used.fetch_add(bytes, Relaxed).saturating_add(bytes);
        let total = TOTAL_USED.fetch_add(bytes, Relaxed).saturating_add(bytes);
        if bytes > 0 && (used > self.limit || total > TOTAL_LIMIT.load(Relaxed)) {
            self.exceeded.store(true, Relaxed);
        }
    }

    /// Whether this meter's limit or the process-wide one was ever passed.
    #[inline]
    pub fn exceeded(&self) -> bool {
        self.exceeded.load(Relaxed)
    }

    /// How many more bytes fit under both limits.
    pub fn remaining(&self) -> usize {
        let own = self.limit.saturating_sub(self.used.load(Relaxed).max(0));
        usize::try_from(own.min(total_remaining())).unwrap_or(0)
    }

    /// The bytes that are held, counting what this thread has not reported yet.
    pub fn used(&self) -> usize {
        ACCOUNT.with(Account::report);
        usize::try_from(self.used.load(Relaxed)).unwrap_or(0)
    }

    /// Whether `bytes` more would fit.
    pub fn has_room(&self, bytes: usize) -> bool {
        bytes <= self.remaining()
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        TOTAL_USED.fetch_sub(*self.used.get_mut(), Relaxed);
    }
}

fn switch_to<T>(meter: Option<&Meter>, work: impl FnOnce() -> T) -> T {
    struct Restore(*const Meter, isize);
    impl Drop for Restore {
        fn drop(&mut self) {
            ACCOUNT.with(|account| {
                account.report();
                account.meter.set(self.0);
                account.unreported.set(self.1);
            });
        }
    }
    let meter = meter.map_or(std::ptr::null(), std::ptr::from_ref);
    let _restore = ACCOUNT.with(|account| Restore(account.meter.replace(meter), account.unreported.replace(0)));
    work()
}

/// Runs `work` without charging the current call: for memory with a budget of its own, such as file contents.
pub fn exempt<T>(work: impl FnOnce() -> T) -> T {
    switch_to(None, work)
}

fn total_remaining() -> isize {
    TOTAL_LIMIT.load(Relaxed).saturating_sub(TOTAL_USED.load(Relaxed).max(0))
}

/// Caps what all calls and in-memory files of this host process may hold together.
pub fn set_total_limit(bytes: u64) {
    TOTAL_LIMIT.store(signed(bytes), Relaxed);
}

/// Takes `bytes` from the process-wide budget, if it has them.
pub fn claim_total(bytes: u64) -> bool {
    let fits = signed(bytes) <= total_remaining();
    if fits {
        TOTAL_USED.fetch_add(signed(bytes), Relaxed);
    }
    fits
}

/// Gives back what [`claim_total`] took.
pub fn release_total(bytes: u64) {
    TOTAL_USED.fetch_sub(signed(bytes), Relaxed);
}

/// Runs `work` with this thread keeping some small freed blocks for reuse. Not to be nested.
pub fn with_spares<T>(work: impl FnOnce() -> T) -> T {
    struct Close;
    impl Drop for Close {
        fn drop(&mut self) {
            // SAFETY: only `Metered` keeps blocks, and it got them from the system with these layouts.
            ACCOUNT.with(|account| account.spares.close(|block, layout| unsafe { System.dealloc(block, layout) }));
        }
    }
    ACCOUNT.with(|account| account.spares.open());
    let _close = Close;
    work()
}

/// A global allocator that feeds the meters, over the system's.
#[derive(Debug)]
pub struct Metered;

/// What the system is asked for in place of `layout`.
#[inline]
fn rounded(layout: Layout) -> Layout {
    Class::of(layout).map_or(layout, Class::layout)
}

// SAFETY: the system always sees a block's `rounded` layout, which holds the one asked for. A spare block has been
// freed by its last user and is of the same class. The bookkeeping neither allocates nor unwinds.
unsafe impl GlobalAlloc for Metered {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let spare = ACCOUNT.with(|account| {
            account.add(layout.size().cast_signed());
            account.spares.take(Class::of(layout)?)
        });
        // SAFETY: the caller's layout is not empty.
        spare.unwrap_or_else(|| unsafe { System.alloc(rounded(layout)) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ACCOUNT.with(|account| account.add(layout.size().cast_signed()));
        // SAFETY: the caller's layout is not empty.
        unsafe { System.alloc_zeroed(rounded(layout)) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let kept = ACCOUNT.with(|account| {
            account.add(-layout.size().cast_signed());
            // SAFETY: the caller gives up a block that was allocated as its class is.
            Class::of(layout).is_some_and(|class| unsafe { account.spares.keep(class, pointer) })
        });
        if !kept {
            // SAFETY: the block came from the system with this layout.
            unsafe { System.dealloc(pointer, rounded(layout)) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block, its layout and the new size. The two blocks are distinct.
        unsafe {
            let new = Layout::from_size_align_unchecked(new_size, layout.align());
            let classes = (Class::of(layout), Class::of(new));
            if classes.0 == classes.1 {
                ACCOUNT.with(|account| account.add(new_size.cast_signed() - layout.size().cast_signed()));
                return if classes.0.is_some() { pointer } else { System.realloc(pointer, layout, new_size) };
            }
            let moved = self.alloc(new);
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(pointer, layout.size().min(new_size));
                self.dealloc(pointer, layout);
            }
            moved
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::hint::black_box;

    #[global_allocator]
    static ALLOCATOR: Metered = Metered;

    #[test]
    fn only_memory_held_at_once_counts() {
        let meter = Meter::new(4 << 20);
        meter.measure(|| (0..100).for_each(|_| drop(black_box(vec![1u8; 1 << 20]))));
        assert!(!meter.exceeded());
        meter.measure(|| drop(black_box((0..100_000).map(|_| vec![1u8; 100]).collect::<Vec<_>>())));
        assert!(meter.exceeded());
    }

    #[test]
    fn blocks_keep_their_contents_through_reuse_and_resizing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut blocks = vec![Vec::new(); 256];
        with_spares(|| {
            for _ in 0..100_000 {
                let index = random.u8(..);
                let block = &mut blocks[usize::from(index)];
                assert!(block.iter().all(|&byte| byte == index));
                block.resize(random.usize(..700) * random.usize(..2), index);
                block.shrink_to_fit();
            }
        });
    }

    #[test]
    fn exempt_memory_is_not_charged() {
        let meter = Meter::new(1 << 20);
        let _held = meter.measure(|| exempt(|| black_box(vec![1u8; 8 << 20])));
        assert!(!meter.exceeded());
        assert!(meter.has_room(1 << 20) && !meter.has_room(2 << 20));
    }
}
