//! A saved memory: all that lies above the C stack, then that stack's size in four bytes.
#![allow(clippy::disallowed_types, reason = "it is the package's own file")]

use std::fs::File;
use std::path::Path;

use wasmtime::{Result, ensure};

use super::{CAPACITY, PAGE_BYTES, read_at};

pub struct Image {
    pub(super) file: File,
    /// The stack comes first in memory, so that an overflow traps.
    pub(super) stack_bytes: usize,
    pub(super) length: usize,
}

impl Image {
    pub fn open(path: &Path) -> Result<Self> {
        let (file, mut trailer) = (File::open(path)?, [0; 4]);
        let length = usize::try_from(file.metadata()?.len())?.saturating_sub(trailer.len());
        ensure!(length > 0 && length.is_multiple_of(PAGE_BYTES), "an image is cut short");
        read_at(&file, &mut trailer, length as u64)?;
        let stack_bytes = u32::from_le_bytes(trailer) as usize;
        ensure!(stack_bytes.is_multiple_of(PAGE_BYTES) && stack_bytes + length < CAPACITY, "an image does not fit");
        Ok(Self { file, stack_bytes, length })
    }
}
