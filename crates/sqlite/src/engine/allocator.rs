//! The library's memory comes from Rust's allocator, so that it counts against the call's limit.

use std::alloc::{self, Layout};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use rusqlite::ffi;
use sunaba_process::{Process, stack};

/// Each block starts with its size, which keeps the rest aligned as the library needs.
const HEADER: usize = 8;

pub fn methods() -> ffi::sqlite3_mem_methods {
    ffi::sqlite3_mem_methods {
        xMalloc: Some(allocate),
        xFree: Some(free),
        xRealloc: Some(reallocate),
        xSize: Some(size_of),
        xRoundup: Some(round_up),
        xInit: Some(start),
        xShutdown: None,
        pAppData: null_mut(),
    }
}

fn layout(size: c_int) -> Option<Layout> {
    Layout::from_size_align(usize::try_from(size).ok()? + HEADER, HEADER).ok()
}

/// The library copes with a refusal anywhere, so this also stops deep recursion and a killed process.
fn may_grow(bytes: usize) -> bool {
    let allowed = |process: &Process| process.check().and_then(|()| process.reserve(bytes)).is_ok();
    stack::remaining() > 0 && super::CURRENT.with_borrow(|process| process.as_deref().is_none_or(allowed))
}

/// # Safety
/// `block` is null or has room for a header and `size` bytes.
unsafe fn label(block: *mut u8, size: c_int) -> *mut c_void {
    if block.is_null() {
        return null_mut();
    }
    // SAFETY: as the caller promises.
    unsafe {
        block.cast::<c_int>().write(size);
        block.add(HEADER).cast()
    }
}

unsafe extern "C" fn allocate(size: c_int) -> *mut c_void {
    match layout(size) {
        // SAFETY: the layout is not empty, and has room for the header.
        Some(layout) if may_grow(layout.size()) => unsafe { label(alloc::alloc(layout), size) },
        _ => null_mut(),
    }
}

unsafe extern "C" fn size_of(memory: *mut c_void) -> c_int {
    // SAFETY: the library only passes blocks from `label`.
    unsafe { memory.byte_sub(HEADER).cast::<c_int>().read() }
}

unsafe extern "C" fn free(memory: *mut c_void) {
    // SAFETY: the block is from `label`, and its header gives the layout that it was made with.
    unsafe {
        if let Some(layout) = layout(size_of(memory)) {
            alloc::dealloc(memory.byte_sub(HEADER).cast(), layout);
        }
    }
}

unsafe extern "C" fn reallocate(memory: *mut c_void, size: c_int) -> *mut c_void {
    // SAFETY: as in `free`; the new size comes from a valid layout.
    unsafe {
        match (layout(size_of(memory)), layout(size)) {
            (Some(old), Some(new)) if may_grow(new.size().saturating_sub(old.size())) => {
                label(alloc::realloc(memory.byte_sub(HEADER).cast(), old, new.size()), size)
            }
            _ => null_mut(),
        }
    }
}

extern "C" fn round_up(size: c_int) -> c_int {
    size.saturating_add(7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}
