//! The file that an archive is written to.

use std::cell::Cell;
use std::io::{self, Seek, SeekFrom, Write};

use sunaba_process::{Errno, Stream};

/// The library finishes an archive that is dropped, and complains on the host's stderr if it cannot. So it never sees
/// this file fail: the first error is kept for [`Self::check`].
pub(super) struct Sink {
    file: Stream,
    position: Cell<u64>,
    length: Cell<u64>,
    error: Cell<Option<Errno>>,
}

impl Sink {
    /// `file` must be empty.
    pub fn new(file: Stream) -> Self {
        Self { file, position: Cell::default(), length: Cell::default(), error: Cell::default() }
    }

    pub fn position(&self) -> u64 {
        self.position.get()
    }

    pub fn check(&self) -> Result<(), Errno> {
        self.error.get().map_or(Ok(()), Err)
    }

    fn attempt(&self, action: impl FnOnce(&Stream) -> Result<(), Errno>) {
        self.error.set(self.error.get().or_else(|| action(&self.file).err()));
    }
}

impl Write for &Sink {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.attempt(|file| file.write_all(data));
        self.position.set(self.position() + data.len() as u64);
        self.length.set(self.length.get().max(self.position()));
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for &Sink {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position().saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.get().saturating_add_signed(offset),
        };
        self.attempt(|file| file.seek(SeekFrom::Start(position)).map(drop));
        self.position.set(position);
        Ok(position)
    }
}
