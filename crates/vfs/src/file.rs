//! Open files.

use std::io::SeekFrom;
use std::ops::Range;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::metadata::{READ, WRITE};
use crate::{Errno, FileType, HostLocks, Metadata, Result, Timestamp};

/// An open file description. Clones share the offset, and the last one to go closes it.
pub type Handle = Arc<dyn OpenFile>;

/// How to open a file: start from a constant and override fields, as in `OpenOptions { mode: 0o600, ..WRITE }`.
#[derive(Clone, Copy, Debug)]
pub struct OpenOptions {
    /// Allow reading.
    pub read: bool,
    /// Allow writing.
    pub write: bool,
    /// Write at the end, always.
    pub append: bool,
    /// Empty the file.
    pub truncate: bool,
    /// Create the file if it is missing.
    pub create: bool,
    /// With `create`: fail if the name exists, even as a link.
    pub exclusive: bool,
    /// Fail with `ELOOP` if the last component is a link.
    pub no_follow: bool,
    /// The mode of a new file, before the umask.
    pub mode: u32,
}

impl OpenOptions {
    /// As `<`.
    pub const READ: Self = Self {
        read: true,
        write: false,
        append: false,
        truncate: false,
        create: false,
        exclusive: false,
        no_follow: false,
        mode: 0o666,
    };
    /// As `>`.
    pub const WRITE: Self = Self { read: false, write: true, create: true, truncate: true, ..Self::READ };
    /// As `>>`.
    pub const APPEND: Self = Self { append: true, truncate: false, ..Self::WRITE };
    /// As `<>`.
    pub const READ_WRITE: Self = Self { write: true, create: true, ..Self::READ };
    /// For writing a file that must not exist yet.
    pub const CREATE_NEW: Self = Self { exclusive: true, ..Self::WRITE };

    /// The bits that the mode of an existing file must have.
    pub(crate) fn permission_bits(&self) -> u32 {
        (if self.read { READ } else { 0 }) | if self.write { WRITE } else { 0 }
    }
}

/// What a descriptor refers to. Nothing here blocks: a `Pending` call wakes `waker` when it is worth repeating.
pub trait OpenFile: std::any::Any + Send + Sync {
    /// Describes the file.
    fn metadata(&self) -> Result<Metadata>;

    /// Reads some bytes; 0 is the end.
    fn poll_read(&self, _buffer: &mut [u8], _waker: &Waker) -> Poll<Result<usize>> {
        Poll::Ready(Err(Errno::EBADF))
    }

    /// Like `poll_read`, but consumes nothing after the first `delimiter`.
    fn poll_read_until(&self, _delimiter: u8, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize>> {
        // What is read cannot in general be put back, so only one byte at a time is safe.
        let one = buffer.len().min(1);
        self.poll_read(&mut buffer[..one], waker)
    }

    /// Takes back `data`, the last that was read, so that the next reader gets it.
    fn unread(&self, data: &[u8]) -> Result<()> {
        self.seek(SeekFrom::Current(-(data.len() as i64))).map(drop)
    }

    /// Ready when a read would not wait.
    fn poll_readable(&self, _waker: &Waker) -> Poll<()> {
        Poll::Ready(())
    }

    /// Ready when a write of up to 4,096 bytes would not wait.
    fn poll_writable(&self, _waker: &Waker) -> Poll<()> {
        Poll::Ready(())
    }

    /// Writes some bytes.
    fn poll_write(&self, _data: &[u8], _waker: &Waker) -> Poll<Result<usize>> {
        Poll::Ready(Err(Errno::EBADF))
    }

    /// Ready when opening is complete: a FIFO waits for its other end.
    fn poll_opened(&self, _waker: &Waker) -> Poll<()> {
        Poll::Ready(())
    }

    /// Moves the offset.
    fn seek(&self, _to: SeekFrom) -> Result<u64> {
        Err(Errno::ESPIPE)
    }

    /// Reads without moving the offset.
    fn read_at(&self, _buffer: &mut [u8], _offset: u64) -> Result<usize> {
        Err(Errno::ESPIPE)
    }

    /// Writes all of `data` without moving the offset.
    fn write_at(&self, _data: &[u8], _offset: u64) -> Result<()> {
        Err(Errno::ESPIPE)
    }

    /// Cuts the file, or extends it with zeros.
    fn set_len(&self, _length: u64) -> Result<()> {
        Err(Errno::EINVAL)
    }

    /// Waits until the contents have reached the host's disk, if that is where they live.
    fn sync(&self) -> Result<()> {
        Ok(())
    }

    /// Opens a regular file anew, with an offset of its own, as `/dev/fd` does. All else can only be shared.
    fn reopen(&self, _options: &OpenOptions) -> Result<Option<Handle>> {
        Ok(None)
    }

    /// The device and inode of the host's file, if this is an overlay's copy of one.
    fn original(&self) -> Option<(u64, u64)> {
        None
    }

    /// The system's locks, if this is a file of the host.
    fn host_locks(&self) -> Option<&dyn HostLocks> {
        None
    }
}

/// The contents of a regular file, wherever they are kept.
pub(crate) trait Storage: Send + Sync + 'static {
    fn metadata(&self) -> Result<Metadata>;

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize>;

    /// Writes all of `data` at `offset`, or at the end if there is none, and returns where it stopped.
    fn write_at(&self, _data: &[u8], _offset: Option<u64>) -> Result<u64> {
        Err(Errno::EBADF)
    }

    fn set_len(&self, _length: u64) -> Result<()> {
        Err(Errno::EINVAL)
    }

    fn sync(&self) -> Result<()> {
        Ok(())
    }

    fn reopen(&self, _options: &OpenOptions) -> Result<Option<Handle>> {
        Ok(None)
    }

    fn original(&self) -> Option<(u64, u64)> {
        None
    }

    fn host_locks(&self) -> Option<&dyn HostLocks> {
        None
    }
}

const MAX_OFFSET: u64 = i64::MAX as u64;

struct RegularFile<S> {
    storage: S,
    options: OpenOptions,
    offset: Mutex<u64>,
}

/// Adds an offset and access checks to `storage`.
pub(crate) fn regular(storage: impl Storage, options: &OpenOptions) -> Handle {
    Arc::new(RegularFile { storage, options: *options, offset: Mutex::new(0) })
}

impl<S: Storage> RegularFile<S> {
    fn write(&self, data: &[u8], offset: u64) -> Result<u64> {
        if !self.options.write {
            return Err(Errno::EBADF);
        }
        if offset.saturating_add(data.len() as u64) > MAX_OFFSET {
            return Err(Errno::EFBIG);
        }
        // An empty write must not reach the storage: when appending, it would move the offset to the end.
        if data.is_empty() {
            return Ok(offset);
        }
        // As on Linux, a file opened for appending is written at its end even when an offset is given.
        self.storage.write_at(data, (!self.options.append).then_some(offset))
    }
}

impl<S: Storage> OpenFile for RegularFile<S> {
    fn metadata(&self) -> Result<Metadata> {
        self.storage.metadata()
    }

    fn poll_read(&self, buffer: &mut [u8], _: &Waker) -> Poll<Result<usize>> {
        let mut offset = self.offset.lock();
        let count = self.read_at(buffer, *offset)?;
        *offset += count as u64;
        Poll::Ready(Ok(count))
    }

    fn poll_read_until(&self, delimiter: u8, buffer: &mut [u8], _: &Waker) -> Poll<Result<usize>> {
        let mut offset = self.offset.lock();
        let count = self.read_at(buffer, *offset)?;
        let count = memchr::memchr(delimiter, &buffer[..count]).map_or(count, |at| at + 1);
        *offset += count as u64;
        Poll::Ready(Ok(count))
    }

    fn poll_write(&self, data: &[u8], _: &Waker) -> Poll<Result<usize>> {
        let mut offset = self.offset.lock();
        *offset = self.write(data, *offset)?;
        Poll::Ready(Ok(data.len()))
    }

    fn seek(&self, to: SeekFrom) -> Result<u64> {
        let mut offset = self.offset.lock();
        let target = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(delta) => offset.checked_add_signed(delta),
            SeekFrom::End(delta) => self.storage.metadata()?.size.checked_add_signed(delta),
        };
        *offset = target.filter(|&position| position <= MAX_OFFSET).ok_or(Errno::EINVAL)?;
        Ok(*offset)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        if self.options.read { self.storage.read_at(buffer, offset) } else { Err(Errno::EBADF) }
    }

    fn write_at(&self, data: &[u8], offset: u64) -> Result<()> {
        self.write(data, offset).map(drop)
    }

    fn set_len(&self, length: u64) -> Result<()> {
        // Linux's `ftruncate` gives `EINVAL`, not `EBADF`, for a file that is not open for writing.
        if self.options.write && length <= MAX_OFFSET { self.storage.set_len(length) } else { Err(Errno::EINVAL) }
    }

    fn sync(&self) -> Result<()> {
        self.storage.sync()
    }

    fn reopen(&self, options: &OpenOptions) -> Result<Option<Handle>> {
        self.storage.reopen(options)
    }

    fn original(&self) -> Option<(u64, u64)> {
        self.storage.original()
    }

    fn host_locks(&self) -> Option<&dyn HostLocks> {
        self.storage.host_locks()
    }
}

/// Copies those of `bytes` that `from` has to the same place in `to`.
pub(crate) fn copy_contents(from: &Handle, to: &Handle, mut bytes: Range<u64>) -> Result<()> {
    let mut buffer = vec![0; bytes.end.saturating_sub(bytes.start).min(64 << 10) as usize];
    while !bytes.is_empty() {
        let wanted = (bytes.end - bytes.start).min(buffer.len() as u64) as usize;
        let count @ 1.. = from.read_at(&mut buffer[..wanted], bytes.start)? else { break };
        to.write_at(&buffer[..count], bytes.start)?;
        bytes.start += count as u64;
    }
    Ok(())
}

/// Copies what `data` has from `offset` on into `buffer`.
pub(crate) fn copy_from(data: &[u8], offset: u64, buffer: &mut [u8]) -> usize {
    let rest = usize::try_from(offset).ok().and_then(|offset| data.get(offset..)).unwrap_or_default();
    let count = rest.len().min(buffer.len());
    buffer[..count].copy_from_slice(&rest[..count]);
    count
}

struct Constant<B>(B);

impl<B: AsRef<[u8]> + Send + Sync + 'static> Storage for Constant<B> {
    fn metadata(&self) -> Result<Metadata> {
        Ok(Metadata::synthetic(FileType::File, 0o400, self.0.as_ref().len() as u64, Timestamp::now()))
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(copy_from(self.0.as_ref(), offset, buffer))
    }
}

/// A nameless, read-only regular file, as for a here-document.
pub fn bytes_file(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Handle {
    regular(Constant(bytes), &OpenOptions::READ)
}

struct Fetched<F>(u64, F);

impl<F: Fn(&mut [u8], u64) -> Result<()> + Send + Sync + 'static> Storage for Fetched<F> {
    fn metadata(&self) -> Result<Metadata> {
        Ok(Metadata::synthetic(FileType::File, 0o400, self.0, Timestamp::default()))
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let length = self.0.saturating_sub(offset).min(buffer.len() as u64) as usize;
        self.1(&mut buffer[..length], offset.min(self.0)).map(|()| length)
    }
}

/// A read-only regular file of `size` bytes. `fetch` fills a buffer from an offset, and is never asked past the end.
pub fn fetched_file(size: u64, fetch: impl Fn(&mut [u8], u64) -> Result<()> + Send + Sync + 'static) -> Handle {
    regular(Fetched(size, fetch), &OpenOptions::READ)
}

/// A directory opened for reading: as on Linux, the open succeeds and the first read fails.
pub(crate) struct OpenDirectory(pub Metadata);

impl OpenFile for OpenDirectory {
    fn metadata(&self) -> Result<Metadata> {
        Ok(self.0)
    }

    fn poll_read(&self, _: &mut [u8], _: &Waker) -> Poll<Result<usize>> {
        Poll::Ready(Err(Errno::EISDIR))
    }
}
