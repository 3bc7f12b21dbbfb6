//! A guest's linear memory. It is our own mapping, so that it can start as an image, and is charged as it grows.
//!
//! To wasmtime it is an ordinary memory, also when several instances take turns on it: each finds it changed only
//! across a call of an import, which may write to it anyway. So threads need none of wasmtime's shared memory.

mod image;
mod lender;
mod platform;
mod view;

use std::cell::Cell;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sunaba_process::{Errno, Task, stack};

pub use self::image::Image;
pub use self::lender::{Lender, lend};
pub use self::platform::read_at;
pub use self::view::View;

pub const PAGE_BYTES: usize = 1 << 16;
/// All that a 32-bit address reaches. The machine code checks no bounds: what lies beyond the size is not accessible.
const CAPACITY: usize = 1 << 32;
/// Before and after, for the offsets that instructions add. It is wasmtime's default.
const GUARD_BYTES: usize = 32 << 20;
const RESERVED: usize = GUARD_BYTES + CAPACITY + GUARD_BYTES;

thread_local! {
    /// What [`platform::faulted_bytes`] gave when this thread last accounted for it.
    static FAULTED: Cell<usize> = const { Cell::new(0) };
}

/// The bytes that this thread has faulted in since it last asked.
pub fn take_faults() -> Option<usize> {
    platform::faulted_bytes().map(|now| now.saturating_sub(FAULTED.replace(now)))
}

/// Charges the running call for the part of this thread's stack that code has touched without asking.
pub fn charge_stack() {
    stack::charge_touched(platform::is_touched);
}

/// A mapping that belongs to one command.
pub struct Memory {
    reservation: AtomicPtr<u8>,
    size: AtomicUsize,
    /// What the instances' threads have faulted in, here or elsewhere.
    touched: AtomicUsize,
    charged: AtomicUsize,
    /// What it was mapped from, one after the other.
    images: Vec<Arc<Image>>,
    /// The heap as it was at a fork, for as long as a child is on it.
    forked_heap: Mutex<Weak<Image>>,
    task: Arc<Task>,
}

impl Memory {
    fn empty(task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        Self::of_images(Vec::new(), task)
    }

    pub(crate) fn of_images(images: Vec<Arc<Image>>, task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        let mut memory = Self {
            reservation: platform::reserve(RESERVED).ok_or(Errno::ENOMEM)?.into(),
            size: 0.into(),
            touched: 0.into(),
            charged: 0.into(),
            images: Vec::new(),
            forked_heap: Mutex::default(),
            task: task.clone(),
        };
        for image in images {
            memory.grow_to(image.start)?;
            // SAFETY: an image is whole pages that fit the reservation, which nothing else has yet.
            if !unsafe { platform::load(memory.base().add(image.start), image.length, &image.file) } {
                return Err(Errno::ENOMEM);
            }
            memory.size.store(image.end(), SeqCst);
            memory.images.push(image);
        }
        Ok(Arc::new(memory))
    }

    /// What lies beyond the images, as one more. The workers of a pool share it, so that a large heap is copied once.
    fn share_heap(&self, contents: &[u8]) -> Result<Option<Arc<Image>>, Errno> {
        const SMALLEST: usize = 1 << 20;
        let (start, mut kept) = (self.images.last().map_or(0, |image| image.end()), self.forked_heap.lock());
        // One that is of less than half of the heap is not worth sharing any more.
        let mut heap = kept.upgrade().filter(|heap| 2 * heap.length >= contents.len() - start);
        if heap.is_none() && contents.len() - start >= SMALLEST {
            heap = Image::copy_of(&contents[start..], start, &self.task)?.map(Arc::new);
            *kept = heap.as_ref().map_or_else(Weak::new, Arc::downgrade);
        }
        Ok(heap)
    }

    /// A memory with the same contents, for a forked process. Pages that are still an image's stay shared.
    ///
    /// # Safety
    /// As for [`view`](Self::view).
    pub unsafe fn duplicate(&self, task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        const SYSTEM_PAGE: usize = 4096;
        self.settle();
        // SAFETY: the caller's contract.
        let from = unsafe { self.view() }.0;
        let copy = Self::of_images(self.images.iter().cloned().chain(self.share_heap(from)?).collect(), task)?;
        copy.grow_to(self.size())?;
        // SAFETY: nothing else has the copy.
        let to = unsafe { copy.view() }.0;
        for (from, to) in from.chunks(SYSTEM_PAGE).zip(to.chunks_mut(SYSTEM_PAGE)) {
            if from != to {
                to.copy_from_slice(from);
                copy.charge_up_to(copy.touched.fetch_add(SYSTEM_PAGE, Relaxed) + SYSTEM_PAGE);
                task.check()?;
            }
        }
        // The parent has only read, and the copy has paid.
        take_faults();
        Ok(copy)
    }

    /// Charges for what this thread has used without asking: its own stack, and its copies of the image's pages.
    ///
    /// Nothing tells which pages those are, but each took a page fault. Where faults are not counted, all of the image
    /// is charged.
    pub fn settle(&self) {
        charge_stack();
        self.touched.fetch_add(take_faults().unwrap_or(CAPACITY), Relaxed);
        self.charge_up_to(self.touched.load(Relaxed).min(self.size()));
    }

    fn charge_up_to(&self, bytes: usize) {
        let more = bytes.saturating_sub(self.charged.fetch_max(bytes, Relaxed));
        self.task.charge_memory(more.cast_signed());
    }

    fn base(&self) -> *mut u8 {
        self.reservation.load(Relaxed).wrapping_add(GUARD_BYTES)
    }

    pub(crate) fn size(&self) -> usize {
        self.size.load(SeqCst)
    }

    /// Stops the call if its limit has no room.
    fn grow_to(&self, size: usize) -> Result<(), Errno> {
        let before = self.size();
        if size <= before {
            return Ok(());
        }
        if size > CAPACITY || !size.is_multiple_of(PAGE_BYTES) {
            return Err(Errno::ENOMEM);
        }
        let added = size - before;
        self.task.reserve(added)?;
        // SAFETY: these are whole pages of the reservation.
        if !unsafe { platform::commit(self.base().add(before), added) } {
            return Err(Errno::ENOMEM);
        }
        self.size.fetch_max(size, SeqCst);
        // All but the images is charged at once, touched or not.
        self.charge_up_to(size - self.images.iter().map(|image| image.length).sum::<usize>());
        Ok(())
    }

    /// The contents.
    ///
    /// # Safety
    /// Nothing else reads or writes the memory while the view lives.
    pub unsafe fn view(&self) -> View<'_> {
        // SAFETY: that many bytes are accessible, and the caller has them to itself.
        View(unsafe { std::slice::from_raw_parts_mut(self.base(), self.size()) })
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: every instance and view that used the mapping held this value.
        unsafe { platform::release(*self.reservation.get_mut(), RESERVED) };
        self.task.charge_memory(-self.charged.get_mut().cast_signed());
    }
}
