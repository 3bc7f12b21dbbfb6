//! A guest's linear memory. It is our own mapping, so that it can start as an image, and is charged as it grows.
//!
//! To wasmtime it is an ordinary memory, also when several instances take turns on it: each finds it changed only
//! across a call of an import, which may write to it anyway. So threads need none of wasmtime's shared memory.

mod image;
mod lender;
mod platform;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};

use sunaba_process::{Errno, Task};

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

/// A mapping that belongs to one command.
pub struct Memory {
    reservation: AtomicPtr<u8>,
    size: AtomicUsize,
    charged: AtomicUsize,
    image: Option<Arc<Image>>,
    task: Arc<Task>,
}

impl Memory {
    fn reserve(image: Option<Arc<Image>>, task: &Arc<Task>) -> Result<Self, Errno> {
        let reservation = platform::reserve(RESERVED).ok_or(Errno::ENOMEM)?.into();
        Ok(Self { reservation, size: 0.into(), charged: 0.into(), image, task: task.clone() })
    }

    fn empty(task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        Self::reserve(None, task).map(Arc::new)
    }

    pub(crate) fn of_image(image: Arc<Image>, task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        let memory = Self::reserve(Some(image.clone()), task)?;
        memory.grow_to(image.stack_bytes)?;
        // SAFETY: an image is whole pages that fit the reservation, which nothing else has yet.
        if !unsafe { platform::load(memory.base().add(image.stack_bytes), image.length, &image.file) } {
            return Err(Errno::ENOMEM);
        }
        memory.size.store(image.stack_bytes + image.length, SeqCst);
        Ok(Arc::new(memory))
    }

    /// A memory with the same contents, for a forked process. Pages that are still the image's stay shared.
    ///
    /// # Safety
    /// As for [`view`](Self::view).
    pub unsafe fn duplicate(&self, task: &Arc<Task>) -> Result<Arc<Self>, Errno> {
        const SYSTEM_PAGE: usize = 4096;
        let copy = Self::of_image(self.image.clone().ok_or(Errno::EINVAL)?, task)?;
        copy.grow_to(self.size())?;
        // SAFETY: the caller's contract, and nothing else has the copy.
        let (from, to) = unsafe { (self.view().0, copy.view().0) };
        for (from, to) in from.chunks(SYSTEM_PAGE).zip(to.chunks_mut(SYSTEM_PAGE)) {
            if from != to {
                to.copy_from_slice(from);
            }
        }
        Ok(copy)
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
        self.task.charge_memory(added.cast_signed());
        self.charged.fetch_add(added, Relaxed);
        self.size.fetch_max(size, SeqCst);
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
