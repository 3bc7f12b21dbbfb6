//! The engine's allocator.
//!
//! It draws on Rust's, so that the call's meter sees it, and it keeps its blocks in a list, so that whatever the
//! engine leaks on an error path is freed with it. The engine packs small objects itself and asks for few blocks.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;
use std::sync::Arc;

use rquickjs::allocator::Allocator;
use sunaba_process::{Stop, Task};

/// What a killed script may still allocate. It unwinds within this; a long built-in runs out, and so ends early.
const GRACE: usize = 2 << 20;

#[repr(align(16))]
struct Header {
    previous: *mut Header,
    next: *mut Header,
    size: usize,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Header>())?, align_of::<Header>()).ok()
}

/// What the allocator shares with the rest of the run.
pub(crate) struct Ledger {
    size: Cell<usize>,
    grace: Cell<usize>,
}

impl Ledger {
    pub(super) fn new() -> Rc<Self> {
        Rc::new(Self { size: Cell::new(0), grace: Cell::new(GRACE) })
    }

    /// The bytes that the engine holds.
    pub(crate) fn size(&self) -> usize {
        self.size.get()
    }

    /// Makes room for the error that ends a script. Without it the engine throws `null`, which can be caught.
    pub(super) fn renew_grace(&self) {
        self.grace.set(GRACE);
    }
}

pub(super) struct Heap {
    task: Arc<Task>,
    first: *mut Header,
    ledger: Rc<Ledger>,
}

impl Heap {
    pub(super) fn new(task: Arc<Task>, ledger: Rc<Ledger>) -> Self {
        Self { task, first: null_mut(), ledger }
    }

    fn admits(&mut self, more: usize) -> bool {
        if more > self.task.memory_left() {
            self.task.call().stop(Stop::Memory);
        }
        let grace = &self.ledger.grace;
        self.task.killed_by().is_none() || grace.get().checked_sub(more).inspect(|&left| grace.set(left)).is_some()
    }

    /// # Safety
    /// `block` is null or an unlisted allocation of `layout(size)`.
    unsafe fn link(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        let header = block.cast::<Header>();
        if header.is_null() {
            return null_mut();
        }
        self.ledger.size.update(|total| total + size);
        // SAFETY: the block has room for a header, and all listed headers are live.
        unsafe {
            header.write(Header { previous: null_mut(), next: self.first, size });
            if let Some(next) = self.first.as_mut() {
                next.previous = header;
            }
            self.first = header;
            header.add(1).cast()
        }
    }

    /// Gives the block's start and the size that was asked for.
    ///
    /// # Safety
    /// `data` came from `link` and is still listed.
    unsafe fn unlink(&mut self, data: *mut u8) -> (*mut u8, usize) {
        // SAFETY: a header precedes the data, and its neighbours are live.
        unsafe {
            let header = data.cast::<Header>().sub(1);
            let Header { previous, next, size } = header.read();
            *previous.as_mut().map_or(&mut self.first, |previous| &mut previous.next) = next;
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            self.ledger.size.update(|total| total - size);
            (header.cast(), size)
        }
    }

    fn obtain(&mut self, size: usize, allocate: unsafe fn(Layout) -> *mut u8) -> *mut u8 {
        match layout(size) {
            // SAFETY: the layout is not empty, as it includes the header.
            Some(layout) if self.admits(size) => unsafe { self.link(allocate(layout), size) },
            _ => null_mut(),
        }
    }
}

// SAFETY: each block is aligned to 16 bytes and holds at least the size that its header records.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.obtain(size, alloc::alloc)
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.obtain(count.saturating_mul(size), alloc::alloc_zeroed)
    }

    unsafe fn dealloc(&mut self, data: *mut u8) {
        // SAFETY: the caller passes a live block of this heap, which was allocated with the layout of its size.
        unsafe {
            let (block, size) = self.unlink(data);
            if let Some(layout) = layout(size) {
                alloc::dealloc(block, layout);
            }
        }
    }

    unsafe fn realloc(&mut self, data: *mut u8, size: usize) -> *mut u8 {
        if data.is_null() {
            return self.alloc(size);
        }
        // SAFETY: as in `dealloc`. If the block cannot grow it is untouched, and is listed again.
        unsafe {
            let old_size = Self::usable_size(data);
            let (Some(old), Some(new)) = (layout(old_size), layout(size)) else { return null_mut() };
            if !self.admits(size.saturating_sub(old_size)) {
                return null_mut();
            }
            let (block, _) = self.unlink(data);
            let moved = alloc::realloc(block, old, new.size());
            if moved.is_null() {
                self.link(block, old_size);
            }
            self.link(moved, size)
        }
    }

    unsafe fn usable_size(data: *mut u8) -> usize {
        // SAFETY: a header precedes each block's data.
        unsafe { (*data.cast::<Header>().sub(1)).size }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        while !self.first.is_null() {
            // SAFETY: the engine is gone, so nothing refers to a block that is still listed.
            unsafe { self.dealloc(self.first.add(1).cast()) };
        }
    }
}
