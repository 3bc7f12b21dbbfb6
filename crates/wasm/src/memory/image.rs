//! A saved memory: all that lies above the C stack, then that stack's size in four bytes.
#![allow(clippy::disallowed_types, reason = "it is the package's own file")]

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use sunaba_process::{Errno, Task};
use wasmtime::{Result, ensure};

use super::{CAPACITY, PAGE_BYTES, platform, read_at};

/// Pages that memories map copy-on-write: those that the build saved, or the heap of a process that forks.
pub struct Image {
    pub(super) file: File,
    /// Its address. The stack comes first in memory, so that an overflow traps.
    pub(super) start: usize,
    pub(super) length: usize,
    /// Who is charged for a file that is in memory.
    payer: Option<Arc<Task>>,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, mut trailer) = (File::open(path)?, [0; 4]);
        let length = usize::try_from(file.metadata()?.len())?.saturating_sub(trailer.len());
        ensure!(length > 0 && length.is_multiple_of(PAGE_BYTES), "an image is cut short");
        read_at(&file, &mut trailer, length as u64)?;
        let start = u32::from_le_bytes(trailer) as usize;
        ensure!(start.is_multiple_of(PAGE_BYTES) && start + length < CAPACITY, "an image does not fit");
        Ok(Self { file, start, length, payer: None })
    }

    /// A copy of `pages`, which are at `start`, if the system can share one.
    pub(super) fn copy_of(pages: &[u8], start: usize, payer: &Arc<Task>) -> Result<Option<Self>, Errno> {
        payer.reserve(pages.len())?;
        Ok(platform::memory_file(pages).map(|file| {
            payer.charge_memory(pages.len().cast_signed());
            Self { file, start, length: pages.len(), payer: Some(payer.clone()) }
        }))
    }

    pub(super) fn end(&self) -> usize {
        self.start + self.length
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.payer.iter().for_each(|payer| payer.charge_memory(-self.length.cast_signed()));
    }
}
