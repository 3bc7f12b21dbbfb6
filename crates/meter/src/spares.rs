//! Small blocks that a thread has freed, kept for its next allocations.
//!
//! Scripts allocate and free little strings all the time, and the system's allocator is slow at that, musl's and
//! Windows' most of all.

use std::alloc::Layout;
use std::cell::Cell;
use std::ptr::null_mut;

use crate::allocator::TAG_SIZE;

const STEP: usize = 16;
const CLASSES: usize = 32;
/// What a thread keeps at most.
const CAPACITY: usize = 64 << 10;

/// A size of block that can be kept.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Class(usize);

impl Class {
    #[inline]
    pub fn of(layout: Layout) -> Option<Self> {
        (layout.size() <= STEP * CLASSES && layout.align() <= align_of::<usize>())
            .then(|| Self(layout.size().saturating_sub(1) / STEP))
    }

    /// What every block of this class is allocated as, on any thread. The tag fills what glibc would leave as padding.
    #[inline]
    pub fn layout(self) -> Layout {
        // SAFETY: the size is small, and the alignment is a type's.
        unsafe { Layout::from_size_align_unchecked((self.0 + 1) * STEP + TAG_SIZE, align_of::<usize>()) }
    }
}

/// A list for each class, linked through the first word of its blocks.
pub(crate) struct Spares {
    lists: [Cell<*mut u8>; CLASSES],
    room: Cell<usize>,
}

impl Spares {
    /// It keeps nothing until it is opened.
    pub const fn new() -> Self {
        Self { lists: [const { Cell::new(null_mut()) }; CLASSES], room: Cell::new(0) }
    }

    pub fn open(&self) {
        self.room.set(CAPACITY);
    }

    /// Hands every block to `free`, and keeps no more.
    pub fn close(&self, free: impl Fn(*mut u8, Layout)) {
        for class in (0..CLASSES).map(Class) {
            while let Some(block) = self.take(class) {
                free(block, class.layout());
            }
        }
        self.room.set(0);
    }

    #[inline]
    pub fn take(&self, class: Class) -> Option<*mut u8> {
        let list = &self.lists[class.0];
        let block = Some(list.get()).filter(|block| !block.is_null())?;
        // SAFETY: `keep` owns the block, and wrote the next one's address there.
        list.set(unsafe { block.cast::<*mut u8>().read() });
        self.room.set(self.room.get() + class.layout().size());
        Some(block)
    }

    /// Returns false if there is no room, and the block is still the caller's.
    ///
    /// # Safety
    /// `block` was allocated with the layout of `class`, and is no longer in use.
    #[inline]
    pub unsafe fn keep(&self, class: Class, block: *mut u8) -> bool {
        let Some(room) = self.room.get().checked_sub(class.layout().size()) else { return false };
        self.room.set(room);
        // SAFETY: every class is large enough and aligned for an address.
        unsafe { block.cast::<*mut u8>().write(self.lists[class.0].replace(block)) };
        true
    }
}
