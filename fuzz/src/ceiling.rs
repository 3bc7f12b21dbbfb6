//! The addon's allocator, with a ceiling far above what a sandbox's limits allow. Code that ignores those limits is
//! refused memory, which aborts the program.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sunaba_meter::Metered;

const CEILING: usize = 16 * crate::sandbox::MEMORY as usize;

static HELD: AtomicUsize = AtomicUsize::new(0);

#[global_allocator]
static ALLOCATOR: Ceiling = Ceiling;

struct Ceiling;

/// Exchanges a block of `old` bytes for the one of `new` bytes that `allocate` gives, if that fits.
fn exchange(old: usize, new: usize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let fits = new <= old || HELD.load(Relaxed) - old + new <= CEILING;
    let block = if fits { allocate() } else { null_mut() };
    if !block.is_null() {
        HELD.fetch_add(new.wrapping_sub(old), Relaxed);
    }
    block
}

// SAFETY: each call is refused, or passed on unchanged.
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
