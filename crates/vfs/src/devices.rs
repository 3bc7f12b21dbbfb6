//! `/dev`.

use std::io::SeekFrom;
use std::sync::{Arc, LazyLock};
use std::task::{Poll, Waker};

use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, OpenFile, OpenOptions, Result, Step, Timestamp,
};

/// Below the numbers of in-memory filesystems, and above any host's.
pub(crate) const DEVICE_NUMBER: u64 = crate::memory::FIRST_DEVICE - 1;

static BOOT: LazyLock<Timestamp> = LazyLock::new(Timestamp::now);

#[derive(Clone, Copy)]
enum Device {
    Null,
    Zero,
    Full,
    Random,
    Terminal,
}

const DEVICES: [(&[u8], Device); 6] = [
    (b"full", Device::Full),
    (b"null", Device::Null),
    (b"random", Device::Random),
    (b"tty", Device::Terminal),
    (b"urandom", Device::Random),
    (b"zero", Device::Zero),
];

const LINKS: [(&[u8], &[u8]); 4] = [(b"shm", b"/tmp"), (b"stderr", b"fd/2"), (b"stdin", b"fd/0"), (b"stdout", b"fd/1")];

fn find<T: Copy>(table: &[(&[u8], T)], name: &[u8]) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

fn describe(kind: FileType, mode: u32, inode: u64) -> Metadata {
    Metadata { device: DEVICE_NUMBER, inode, ..Metadata::synthetic(kind, mode, 0, *BOOT) }
}

/// An open `/dev/null`.
pub fn null() -> Handle {
    Arc::new(Device::Null)
}

impl OpenFile for Device {
    fn metadata(&self) -> Result<Metadata> {
        Ok(describe(FileType::CharDevice, 0o666, 10 + *self as u64))
    }

    fn poll_read(&self, buffer: &mut [u8], _: &Waker) -> Poll<Result<usize>> {
        match self {
            Self::Null | Self::Terminal => return Poll::Ready(Ok(0)),
            Self::Zero | Self::Full => buffer.fill(0),
            Self::Random => getrandom::fill(buffer).map_err(|_| Errno::EIO)?,
        }
        Poll::Ready(Ok(buffer.len()))
    }

    fn poll_write(&self, data: &[u8], _: &Waker) -> Poll<Result<usize>> {
        Poll::Ready(if matches!(self, Self::Full) { Err(Errno::ENOSPC) } else { Ok(data.len()) })
    }

    fn seek(&self, _: SeekFrom) -> Result<u64> {
        Ok(0)
    }
}

pub(crate) struct Devices;

impl Directory for Devices {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        match find(&LINKS, name) {
            Some(target) => Ok(Step::Symlink(target.to_vec())),
            None => self.stat(name).and(Err(Errno::ENOTDIR)),
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        if name == b"." {
            Ok(describe(FileType::Directory, 0o755, 1))
        } else if let Some(target) = find(&LINKS, name) {
            Ok(Metadata { size: target.len() as u64, ..describe(FileType::Symlink, 0o777, 0) })
        } else {
            find(&DEVICES, name).ok_or(Errno::ENOENT)?.metadata()
        }
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let devices = DEVICES.iter().map(|entry| DirEntry { name: entry.0.to_vec(), kind: FileType::CharDevice });
        let links = LINKS.iter().map(|entry| DirEntry { name: entry.0.to_vec(), kind: FileType::Symlink });
        Ok(devices.chain(links).collect())
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        match find(&DEVICES, name) {
            Some(_) if options.exclusive => Err(Errno::EEXIST),
            Some(Device::Terminal) => Err(Errno::ENXIO),
            Some(device) => Ok(Arc::new(device)),
            None if find(&LINKS, name).is_some() => Err(Errno::ELOOP),
            None => Err(if options.create { Errno::EACCES } else { Errno::ENOENT }),
        }
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        find(&LINKS, name).map_or_else(|| self.stat(name).and(Err(Errno::EINVAL)), |target| Ok(target.to_vec()))
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        self.stat(name)?;
        if matches!(change, Change::Mode(_)) { Err(Errno::EPERM) } else { Ok(()) }
    }
}

/// `/dev/fd` as one process sees it. Opening an entry opens a regular file anew, and duplicates any other descriptor.
pub(crate) struct Descriptors(pub Vec<(u32, Handle)>);

impl Descriptors {
    fn get(&self, name: &[u8]) -> Result<&Handle> {
        let number: Option<u32> = str::from_utf8(name).ok().and_then(|name| name.parse().ok());
        self.0.iter().find(|entry| Some(entry.0) == number).map(|entry| &entry.1).ok_or(Errno::ENOENT)
    }
}

impl Directory for Descriptors {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        self.get(name).and(Err(Errno::ENOTDIR))
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        if name == b"." { Ok(describe(FileType::Directory, 0o500, 2)) } else { self.get(name)?.metadata() }
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let entry = |(number, file): &(u32, Handle)| {
            Ok(DirEntry { name: number.to_string().into_bytes(), kind: file.metadata()?.kind })
        };
        self.0.iter().map(entry).collect()
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        let file = self.get(name)?;
        if options.exclusive { Err(Errno::EEXIST) } else { Ok(file.reopen(options)?.unwrap_or_else(|| file.clone())) }
    }
}
