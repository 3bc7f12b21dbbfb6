//! The global allocator. Each block ends in the [`Tag`] of the meter that is charged for it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;

use crate::ledger::Tag;
use crate::spares::Class;
use crate::{ACCOUNT, Account};

pub(crate) const TAG_SIZE: usize = size_of::<Tag>();

/// A global allocator that feeds the meters, over the system's.
#[derive(Debug)]
pub struct Metered;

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

/// What the system is asked for in place of `layout`, and what is charged. `None` if it is too large to exist.
#[inline]
fn outer(layout: Layout) -> Option<Layout> {
    match Class::of(layout) {
        Some(class) => Some(class.layout()),
        None => Layout::from_size_align(layout.size() + TAG_SIZE, layout.align()).ok(),
    }
}

#[inline]
fn tag_of(block: *mut u8, outer: Layout) -> *mut Tag {
    block.wrapping_add(outer.size() - TAG_SIZE).cast()
}

impl Account {
    /// # Safety
    /// `block` is null, or was just allocated as `outer`.
    #[inline]
    unsafe fn charge(&self, block: *mut u8, outer: Layout) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: the tag's place is inside the block, after what the user may touch.
            unsafe { tag_of(block, outer).write_unaligned(self.tag.get()) };
            self.add(outer.size().cast_signed());
        }
        block
    }

    /// # Safety
    /// `tag` was read from a block of layout `outer`, which is given up.
    #[inline]
    unsafe fn credit(&self, tag: Tag, outer: Layout) {
        if tag == self.tag.get() {
            self.add(-outer.size().cast_signed());
        } else {
            // SAFETY: `charge` wrote the tag, for this many bytes.
            unsafe { tag.credit(outer.size().cast_signed()) }
        }
    }
}

/// As `ACCOUNT.with`, which is not inlined.
#[inline(always)]
fn with_account<T>(work: impl FnOnce(&Account) -> T) -> T {
    // SAFETY: an `Account` has no destructor, so it lasts as long as this thread.
    work(unsafe { &*ACCOUNT.with(std::ptr::from_ref) })
}

// SAFETY: the system always sees a block's `outer` layout, which holds the one asked for. A spare block has been freed
// by its last user and is of the same class. The bookkeeping neither allocates nor unwinds.
unsafe impl GlobalAlloc for Metered {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(outer) = outer(layout) else { return null_mut() };
        with_account(
            #[inline(always)]
            |account| {
                if !account.admits(outer.size()) {
                    return null_mut();
                }
                let spare = Class::of(layout).and_then(|class| account.spares.take(class));
                // SAFETY: `outer` is not empty, and is the layout of a spare too.
                unsafe { account.charge(spare.unwrap_or_else(|| System.alloc(outer)), outer) }
            },
        )
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let Some(outer) = outer(layout) else { return null_mut() };
        with_account(|account| match account.admits(outer.size()) {
            // SAFETY: `outer` is not empty.
            true => unsafe { account.charge(System.alloc_zeroed(outer), outer) },
            false => null_mut(),
        })
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let Some(outer) = outer(layout) else { return };
        // SAFETY: the caller gives up a block that was allocated as `outer`, and tagged.
        with_account(|account| unsafe {
            account.credit(tag_of(pointer, outer).read_unaligned(), outer);
            if !Class::of(layout).is_some_and(|class| account.spares.keep(class, pointer)) {
                System.dealloc(pointer, outer);
            }
        });
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller vouches for the block, its layout and the new size. The two blocks are distinct.
        unsafe {
            let new = Layout::from_size_align_unchecked(new_size, layout.align());
            match (Class::of(layout), Class::of(new)) {
                (Some(before), Some(after)) if before == after => pointer,
                (None, None) => {
                    let (Some(before), Some(after)) = (outer(layout), outer(new)) else { return null_mut() };
                    if new_size > layout.size() && !with_account(|account| account.admits(new_size - layout.size())) {
                        return null_mut();
                    }
                    let tag = tag_of(pointer, before).read_unaligned();
                    let moved = System.realloc(pointer, before, after.size());
                    if moved.is_null() {
                        return moved;
                    }
                    with_account(|account| {
                        account.credit(tag, before);
                        account.charge(moved, after)
                    })
                }
                _ => {
                    let moved = self.alloc(new);
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(pointer, layout.size().min(new_size));
                        self.dealloc(pointer, layout);
                    }
                    moved
                }
            }
        }
    }
}
