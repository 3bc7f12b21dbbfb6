//! The descriptors of a guest, which opens, copies and closes them by number as a C program does.

use std::collections::BTreeMap;
use std::ops::Range;

use sunaba_vfs::{Caller, path};

use crate::locks::{LockKind, RangeLock, RecordLocks};
use crate::{Errno, Handle, Process};

/// What a [`Process`] does not record about a descriptor.
#[derive(Clone, Default)]
pub struct Details {
    /// The absolute path that it was opened by.
    pub path: Option<Vec<u8>>,
    /// `O_NONBLOCK`.
    pub nonblocking: bool,
    /// Whether a poll for reading is never ready.
    pub write_only: bool,
}

/// A process, the details of its descriptors, and the record locks that it holds through them.
pub struct FileTable {
    /// The process. Its descriptors are changed through the table.
    pub process: Process,
    details: BTreeMap<u32, Details>,
    records: RecordLocks,
}

impl Process {
    /// Closes every descriptor.
    pub fn close_all(&mut self) {
        for (number, _) in self.descriptors() {
            self.set_descriptor(number, None);
        }
    }
}

impl FileTable {
    /// Takes the descriptors of `process`, so that the guest's `close` is the last. It keeps standard error.
    pub fn take_over(process: &mut Process, details: BTreeMap<u32, Details>) -> Self {
        let (shared, errors) = (process.share(), process.descriptor(2).ok().cloned());
        process.close_all();
        process.set_descriptor(2, errors);
        Self { process: shared, details, records: RecordLocks::default() }
    }

    /// What a forked child's table starts with. As on Linux, it gets no record locks.
    pub fn inherited_details(&self) -> BTreeMap<u32, Details> {
        self.details.clone()
    }

    /// Closes every descriptor, and gives up every lock.
    pub fn close_all(&mut self) {
        self.details.clear();
        self.records = RecordLocks::default();
        self.process.close_all();
    }

    /// What `fd` refers to.
    pub fn file(&self, fd: u32) -> Result<Handle, Errno> {
        self.process.descriptor(fd).cloned()
    }

    /// The details of an open descriptor.
    pub fn details(&mut self, fd: u32) -> Result<&mut Details, Errno> {
        self.process.descriptor(fd)?;
        Ok(self.details.entry(fd).or_default())
    }

    /// Gives `file` the descriptor `fd`, or the lowest that is free.
    pub fn install(&mut self, fd: Option<u32>, file: Handle, details: Details) -> Result<u32, Errno> {
        let number = self.process.free_descriptor(fd.unwrap_or(0)).map(|free| fd.unwrap_or(free))?;
        if let Some(replaced) = self.process.set_descriptor(number, Some(file)) {
            self.records.closed(&self.process, &replaced);
        }
        self.details.insert(number, details);
        Ok(number)
    }

    /// Installs both ends of something, or neither.
    pub fn install_pair(&mut self, [first, second]: [(Handle, Details); 2]) -> Result<[u32; 2], Errno> {
        let first = self.install(None, first.0, first.1)?;
        Ok([first, self.install(None, second.0, second.1).or_else(|errno| self.close(first).and(Err(errno)))?])
    }

    /// Closes `fd`, which ends the process's record locks on its file.
    pub fn close(&mut self, fd: u32) -> Result<(), Errno> {
        self.details.remove(&fd);
        let file = self.process.set_descriptor(fd, None).ok_or(Errno::EBADF)?;
        self.records.closed(&self.process, &file);
        Ok(())
    }

    /// `name` as seen from the open `directory`, or without a name the path of that descriptor itself.
    pub fn resolve(&mut self, directory: Option<u32>, name: Option<Vec<u8>>) -> Result<Vec<u8>, Errno> {
        let Some(fd) = directory.filter(|_| !name.as_deref().is_some_and(path::is_absolute)) else {
            return name.ok_or(Errno::EBADF);
        };
        let base = self.details(fd)?.path.clone().ok_or(Errno::EINVAL)?;
        Ok(name.map(|name| path::join(&base, &name)).unwrap_or(base))
    }

    /// `F_SETLK`: locks or unlocks `bytes`, and returns whether it could.
    pub fn lock_range(&mut self, fd: u32, bytes: Range<u64>, kind: Option<LockKind>) -> Result<bool, Errno> {
        self.records.set(&self.process, self.process.descriptor(fd)?, bytes, kind)
    }

    /// `F_GETLK`: another process's lock that stands in the way of `wanted`.
    pub fn conflict(&self, fd: u32, wanted: &RangeLock) -> Result<Option<RangeLock>, Errno> {
        self.records.conflict(&self.process, self.process.descriptor(fd)?, wanted)
    }
}
