//! The addon's allocator, with a ceiling far above what a sandbox's limits allow. Memory that escapes both the limits
//! and the allocator's backstop aborts the program.

use std::alloc::{GlobalAlloc, Layout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sunaba_meter::Metered;

const CEILING: usize = 16 * crate::sandbox::MEMORY as usize;

static HELD: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Ceiling = Ceiling;

struct Ceiling;

/// Exchanges a block of `old` bytes for the one of `new` bytes that `allocate` gives.
fn exchange(old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let block = allocate();
    if !block.is_null() && HELD.fetch_add(new.wrapping_sub(old), Relaxed) - old + new > CEILING {
        #[allow(clippy::disallowed_methods, reason = "this is the fuzzer's side, not the sandbox's")]
        std::process::abort();
    }
    block
}

// SAFETY: each call is passed on unchanged.
unsafe impl GlobalAlloc for Ceiling {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        exchange(0, layout.size(), || unsafe { Metered.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller vouches for the layout.
        exchange(0, layout.size(), || unsafe { Metered.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller vouches for the block, which came from `Metered`.
        unsafe { Metered.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the size and for the block, which came from `Metered`.
        exchange(layout.size(), size, || unsafe { Metered.realloc(block, layout, size) })
    }
}
