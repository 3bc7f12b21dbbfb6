//! The engine's allocator.
//!
//! It draws on Rust's, so that the call's meter sees it, and it keeps its blocks in a list, so that they can be saved,
//! put back and freed without the engine's help. The engine packs small objects itself and asks for few blocks.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::null_mut;
use std::rc::Rc;
use std::slice;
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
    /// A saved block is not in the list, and stays where it is until the heap is dropped.
    is_saved: bool,
}

fn layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size.checked_add(size_of::<Header>())?, align_of::<Header>()).ok()
}

/// # Safety
/// `header` starts a block of this allocator, which is not used again.
unsafe fn free(header: *mut Header) {
    // SAFETY: the block was allocated with the layout of its size.
    unsafe { layout((*header).size).inspect(|&layout| alloc::dealloc(header.cast(), layout)) };
}

#[derive(Default)]
pub(crate) struct Heap {
    first: Cell<*mut Header>,
    size: Cell<usize>,
    grace: Cell<usize>,
    task: RefCell<Option<Arc<Task>>>,
    /// The saved blocks, and what they held, end to end.
    saved: RefCell<(Vec<*mut Header>, Vec<u8>)>,
}

impl Heap {
    /// The bytes that the engine holds.
    pub(crate) fn size(&self) -> usize {
        self.size.get()
    }

    /// Makes room for the error that ends a script. Without it the engine throws `null`, which can be caught.
    pub(super) fn renew_grace(&self) {
        self.grace.set(GRACE);
    }

    /// Keeps to the limits of `task` until the heap is restored.
    pub(super) fn charge_to(&self, task: Arc<Task>) {
        self.task.replace(Some(task));
        self.renew_grace();
    }

    /// Notes what all blocks hold now. It is called once, while the engine is not running.
    pub(super) fn save(&self) {
        let (blocks, contents) = &mut *self.saved.borrow_mut();
        contents.reserve_exact(self.size());
        let mut header = self.first.replace(null_mut());
        while !header.is_null() {
            blocks.push(header);
            // SAFETY: listed blocks are live, and `obtain` has initialized all their bytes, as there is no task yet.
            unsafe {
                (*header).is_saved = true;
                contents.extend_from_slice(slice::from_raw_parts(header.add(1).cast(), (*header).size));
                header = (*header).next;
            }
        }
    }

    /// Frees all later blocks, and gives the saved ones their contents back.
    ///
    /// # Safety
    /// The engine is not running, and nothing outside the heap depends on what has happened in it since it was saved.
    pub(super) unsafe fn restore(&self) {
        let (blocks, contents) = &*self.saved.borrow();
        let mut from = contents.as_ptr();
        // SAFETY: the caller's contract. `contents` has the bytes of these blocks, in this order.
        unsafe {
            self.free_listed();
            for &header in blocks {
                from.copy_to_nonoverlapping(header.add(1).cast(), (*header).size);
                from = from.add((*header).size);
            }
        }
        self.size.set(contents.len());
        self.task.take();
    }

    /// # Safety
    /// Nothing uses a listed block again.
    unsafe fn free_listed(&self) {
        while !self.first.get().is_null() {
            // SAFETY: the caller's contract.
            unsafe { free(self.first.replace((*self.first.get()).next)) };
        }
    }

    fn admits(&self, more: usize) -> bool {
        let Some(task) = &*self.task.borrow() else { return true };
        if more > task.memory_left() {
            task.call().stop(Stop::Memory);
        }
        let grace = &self.grace;
        task.killed_by().is_none() || grace.get().checked_sub(more).inspect(|&left| grace.set(left)).is_some()
    }

    /// # Safety
    /// `block` is null or an unlisted allocation of `layout(size)`.
    unsafe fn link(&self, block: *mut u8, size: usize) -> *mut u8 {
        let header = block.cast::<Header>();
        if header.is_null() {
            return null_mut();
        }
        self.size.update(|total| total + size);
        let next = self.first.replace(header);
        // SAFETY: the block has room for a header, and all listed headers are live.
        unsafe {
            header.write(Header { previous: null_mut(), next, size, is_saved: false });
            if let Some(next) = next.as_mut() {
                next.previous = header;
            }
            header.add(1).cast()
        }
    }

    /// # Safety
    /// `header` is listed.
    unsafe fn unlink(&self, header: *mut Header) {
        // SAFETY: it and its neighbours are live.
        unsafe {
            let Header { previous, next, size, .. } = header.read();
            match previous.as_mut() {
                Some(previous) => previous.next = next,
                None => self.first.set(next),
            }
            if let Some(next) = next.as_mut() {
                next.previous = previous;
            }
            self.size.update(|total| total - size);
        }
    }

    fn is_starting(&self) -> bool {
        self.task.borrow().is_none()
    }

    fn obtain(&self, size: usize, zeroed: bool) -> *mut u8 {
        // A block that will be saved must not carry stale bytes, which may be another sandbox's, into every run.
        let allocate = if zeroed || self.is_starting() { alloc::alloc_zeroed } else { alloc::alloc };
        match layout(size) {
            // SAFETY: the layout is not empty, as it includes the header.
            Some(layout) if self.admits(size) => unsafe { self.link(allocate(layout), size) },
            _ => null_mut(),
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // SAFETY: the engine is gone, so nothing refers to a block that is left.
        unsafe {
            self.free_listed();
            self.saved.get_mut().0.drain(..).for_each(|header| free(header));
        }
    }
}

pub(super) struct HeapAllocator(pub Rc<Heap>);

fn header_of(data: *mut u8) -> *mut Header {
    data.cast::<Header>().wrapping_sub(1)
}

// SAFETY: each block is aligned to 16 bytes and holds at least the size that its header records.
unsafe impl Allocator for HeapAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.0.obtain(size, false)
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        self.0.obtain(count.saturating_mul(size), true)
    }

    unsafe fn dealloc(&mut self, data: *mut u8) {
        let header = header_of(data);
        // SAFETY: the caller passes a live block of this heap, which is listed unless it is saved.
        unsafe {
            if !(*header).is_saved {
                self.0.unlink(header);
                free(header);
            }
        }
    }

    unsafe fn realloc(&mut self, data: *mut u8, size: usize) -> *mut u8 {
        if data.is_null() {
            return self.alloc(size);
        }
        let header = header_of(data);
        // SAFETY: as in `dealloc`. If the block cannot grow it is untouched, and is listed again.
        unsafe {
            let old_size = (*header).size;
            if (*header).is_saved || self.0.is_starting() {
                let copy = self.alloc(size);
                if !copy.is_null() {
                    copy.copy_from_nonoverlapping(data, old_size.min(size));
                    self.dealloc(data);
                }
                return copy;
            }
            let (Some(old), Some(new)) = (layout(old_size), layout(size)) else { return null_mut() };
            if !self.0.admits(size.saturating_sub(old_size)) {
                return null_mut();
            }
            self.0.unlink(header);
            let moved = alloc::realloc(header.cast(), old, new.size());
            if moved.is_null() {
                self.0.link(header.cast(), old_size);
            }
            self.0.link(moved, size)
        }
    }

    unsafe fn usable_size(data: *mut u8) -> usize {
        // SAFETY: a header precedes each block's data.
        unsafe { (*header_of(data)).size }
    }
}
