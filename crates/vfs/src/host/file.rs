//! An open file of a host folder.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use cap_std::fs::Dir;

use super::descriptors::{Access, Descriptor};
use super::{HostMount, describe, platform};
use crate::file::{Storage, regular};
use crate::{Errno, Handle, HostLocks, LockKind, Metadata, OpenOptions, RangeLock, Result, Unnamed};

/// Its users lock such a file only for moments.
pub(crate) const DATABASE_HEADER: &[u8] = b"SQLite format 3\0";

pub(super) struct HostFile {
    descriptor: Descriptor,
    mount: Arc<HostMount>,
    locks: platform::Locks,
}

impl HostFile {
    pub fn new(descriptor: Descriptor, mount: Arc<HostMount>, is_new: bool) -> Result<Arc<Self>> {
        let opened = describe(&descriptor.file()?.metadata()?);
        if !opened.is_file() {
            return Err(Errno::ENXIO);
        }
        if is_new {
            mount.space.note_created(&opened);
        }
        if descriptor.access.write {
            mount.space.open_writer(&opened);
        }
        Ok(Arc::new(Self { descriptor, mount, locks: platform::Locks::default() }))
    }

    fn describe(&self) -> Result<Metadata> {
        Ok(describe(&self.descriptor.file()?.metadata()?))
    }
}

impl Drop for HostFile {
    fn drop(&mut self) {
        if self.descriptor.access.write
            && let Ok(file) = self.describe()
        {
            self.mount.space.close_writer(&file);
        }
    }
}

impl Storage for Arc<HostFile> {
    fn metadata(&self) -> Result<Metadata> {
        self.describe()
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let count = platform::read_at(self.descriptor.file()?, buffer, offset)?;
        if offset == 0 && buffer[..count].starts_with(DATABASE_HEADER) {
            self.descriptor.is_contended.store(true, Relaxed);
        }
        Ok(count)
    }

    fn write_at(&self, data: &[u8], offset: Option<u64>) -> Result<u64> {
        let (file, before) = (self.descriptor.file()?, self.describe()?);
        let end = offset.unwrap_or(before.size) + data.len() as u64;
        let growth = end.saturating_sub(before.size);
        let end = self.mount.space.grow(growth, || match offset {
            Some(offset) => platform::write_all_at(file, data, offset).map(|()| end),
            None => platform::append(file, data),
        })?;
        self.mount.space.note_grown(&before, growth);
        Ok(end)
    }

    fn set_len(&self, length: u64) -> Result<()> {
        let (file, before, space) = (self.descriptor.file()?, self.describe()?, &self.mount.space);
        let growth = length.saturating_sub(before.size);
        space.grow(growth, || file.set_len(length))?;
        space.note_grown(&before, growth);
        space.shrink(&before, before.size.saturating_sub(length));
        Ok(())
    }

    fn sync(&self) -> Result<()> {
        Ok(self.descriptor.file()?.sync_data()?)
    }

    /// Never for more writing than the mount has already allowed.
    fn reopen(&self, options: &OpenOptions) -> Result<Option<Handle>> {
        if options.write && !self.descriptor.access.write {
            return Ok(None);
        }
        self.mount.require(self.describe()?.mode, options.permission_bits())?;
        let access = Access { read: options.read, write: options.write, append: options.append };
        let ticket = self.mount.allowance.take()?;
        let Some(file) = platform::reopen(self.descriptor.file()?, options)? else { return Ok(None) };
        let file = HostFile::new(Descriptor::new(file, access, ticket), self.mount.clone(), false)?;
        if options.truncate && options.write {
            file.set_len(0)?;
        }
        Ok(Some(regular(file, options)))
    }

    fn host_locks(&self) -> Option<&dyn HostLocks> {
        Some(&**self)
    }
}

impl HostLocks for HostFile {
    fn set_whole(&self, kind: Option<LockKind>) -> Result<bool> {
        Ok(self.locks.set_whole(self.descriptor.file()?, kind)?)
    }

    fn set_range(&self, bytes: Range<u64>, kind: Option<LockKind>) -> Result<bool> {
        self.descriptor.is_contended.store(true, Relaxed);
        Ok(self.locks.set_range(self.descriptor.file()?, bytes, kind)?)
    }

    fn conflict(&self, wanted: &RangeLock) -> Result<Option<RangeLock>> {
        Ok(self.locks.conflict(self.descriptor.file()?, wanted)?)
    }
}

pub(super) struct UnnamedFile {
    file: Arc<HostFile>,
    dir: Arc<Dir>,
}

impl UnnamedFile {
    pub fn new(file: Arc<HostFile>, dir: Arc<Dir>) -> Self {
        Self { file, dir }
    }
}

impl Unnamed for UnnamedFile {
    fn file(&self) -> Handle {
        regular(self.file.clone(), &OpenOptions::READ_WRITE)
    }

    fn link(&self, name: &[u8]) -> Result<()> {
        Ok(platform::link_unnamed(self.file.descriptor.file()?, &self.dir, platform::host_name(name)?)?)
    }
}
