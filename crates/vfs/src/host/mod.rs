//! Host folders, through cap-std: the only code in a sandbox that reaches the host's files.
#![allow(clippy::disallowed_types)]

mod platform;

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt, SystemTimeSpec};
use cap_std::fs::{Dir, File};
use parking_lot::Mutex;

use crate::directory::{if_present, same_mount};
use crate::file::{Storage, regular};
use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Quota, Result, Step,
    Timestamp,
};
pub(crate) use platform::exact_errno;
use platform::host_name;

/// A sandbox must not leave set-id files on the host.
const HOST_MODE_BITS: u32 = 0o1777;

/// A folder of the host, opened with the host's authority, ready to be mounted.
pub struct HostFolder(Dir);

impl HostFolder {
    /// Opens the folder at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(path, cap_std::ambient_authority()).map(Self)
    }

    /// The folder as a mount whose growth is limited by `quota`. With `whole`, what it already holds counts too.
    pub(crate) fn into_directory(self, quota: Arc<Quota>, whole: bool) -> Arc<dyn Directory> {
        let dir = Arc::new(self.0);
        let space = Space { quota, root: whole.then(|| dir.clone()), measured: Mutex::new(None) };
        Arc::new(HostDirectory { dir, space: Arc::new(space) })
    }
}

/// Accounts for what a mount puts on the host's disk.
struct Space {
    quota: Arc<Quota>,
    /// Set if the quota covers the whole folder, which is then measured on first need and when it seems full.
    root: Option<Arc<Dir>>,
    measured: Mutex<Option<Instant>>,
}

impl Space {
    fn claim(&self, bytes: u64) -> Result<()> {
        let Some(root) = &self.root else { return self.quota.claim(bytes) };
        let mut measured = self.measured.lock();
        if let Some(at) = *measured {
            let claimed = self.quota.claim(bytes);
            if claimed.is_ok() || at.elapsed() < Duration::from_secs(5) {
                return claimed;
            }
        }
        self.quota.set_used(measure(root));
        *measured = Some(Instant::now());
        self.quota.claim(bytes)
    }

    /// Does `work`, which adds `bytes` if it succeeds.
    fn grow<T>(&self, bytes: u64, work: impl FnOnce() -> io::Result<T>) -> Result<T> {
        if bytes > 0 {
            self.claim(bytes)?;
        }
        Ok(work().inspect_err(|_| self.quota.release(bytes))?)
    }

    /// Accounts for the removal of one name of `file`.
    fn forget(&self, file: &Metadata) {
        self.quota.release(Quota::ENTRY_COST + if file.is_file() && file.links <= 1 { file.size } else { 0 });
    }
}

fn measure(root: &Dir) -> u64 {
    let mut total = 0u64;
    let mut open: Vec<_> = root.entries().into_iter().collect();
    while let Some(entries) = open.last_mut() {
        let Some(Ok(entry)) = entries.next() else {
            open.pop();
            continue;
        };
        let Ok(metadata) = entry.metadata() else { continue };
        total = total.saturating_add(Quota::ENTRY_COST + if metadata.is_file() { metadata.len() } else { 0 });
        if metadata.is_dir() {
            open.extend(entry.open_dir().and_then(|dir| dir.entries()));
        }
    }
    total
}

fn describe(metadata: &cap_std::fs::Metadata) -> Metadata {
    let time = |time: io::Result<cap_std::time::SystemTime>| time.ok().map(|time| Timestamp::from(time.into_std()));
    let modified = time(metadata.modified()).unwrap_or_default();
    let mut described = Metadata {
        links: MetadataExt::nlink(metadata),
        device: MetadataExt::dev(metadata),
        inode: MetadataExt::ino(metadata),
        accessed: time(metadata.accessed()).unwrap_or(modified),
        created: time(metadata.created()).unwrap_or(modified),
        ..Metadata::synthetic(platform::file_type(metadata.file_type()), 0, metadata.len(), modified)
    };
    platform::complete(&mut described, metadata);
    described
}

/// A name that the host cannot have is not there, which `rm -f *.log` relies on. Only making it is an error of its own.
fn existing_name(name: &[u8]) -> Result<&Path> {
    host_name(name).map_err(|_| Errno::ENOENT)
}

struct HostDirectory {
    dir: Arc<Dir>,
    space: Arc<Space>,
}

impl Directory for HostDirectory {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        match self.dir.open_dir_nofollow(existing_name(name)?) {
            Ok(dir) => Ok(Step::Directory(Arc::new(Self { dir: Arc::new(dir), space: self.space.clone() }))),
            // Hosts disagree on the error for a link or a file, so look.
            Err(error) => match self.stat(name)?.kind {
                FileType::Symlink => self.read_link(name).map(Step::Symlink),
                FileType::Directory => Err(error.into()),
                _ => Err(Errno::ENOTDIR),
            },
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        let metadata =
            if name == b"." { self.dir.dir_metadata() } else { self.dir.symlink_metadata(existing_name(name)?) };
        Ok(describe(&metadata?))
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let mut entries = Vec::new();
        for entry in self.dir.entries()? {
            let entry = entry?;
            let name = platform::guest_bytes(entry.file_name());
            let kind = match platform::file_type(entry.file_type()?) {
                // Some filesystems leave the kind out of their listings, which also arrives as "socket".
                FileType::Socket => self.stat(&name).map_or(FileType::Socket, |metadata| metadata.kind),
                kind => kind,
            };
            entries.push(DirEntry { name, kind });
        }
        Ok(entries)
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        let existing = if_present(self.stat(name))?;
        match existing.map(|metadata| metadata.kind) {
            Some(_) if options.create && options.exclusive => return Err(Errno::EEXIST),
            None if !options.create => return Err(Errno::ENOENT),
            Some(FileType::Symlink) => return Err(Errno::ELOOP),
            Some(FileType::Directory) => return Err(Errno::EISDIR),
            Some(FileType::File) | None => {}
            // A FIFO, socket or device would block a thread, or reach another program of the host.
            Some(_) => return Err(Errno::ENXIO),
        }
        let creates = existing.is_none();
        let mut host = cap_std::fs::OpenOptions::new();
        host.read(options.read).write(options.write || creates).follow(FollowSymlinks::No);
        host.create(creates).create_new(creates && options.exclusive);
        platform::prepare_open(&mut host, options.mode & HOST_MODE_BITS);
        let name = host_name(name)?;
        let file = self.space.grow(if creates { Quota::ENTRY_COST } else { 0 }, || self.dir.open_with(name, &host))?;
        let file = HostFile { file, space: self.space.clone() };
        let opened = file.metadata()?;
        if !opened.is_file() {
            return Err(Errno::ENXIO);
        }
        if options.truncate && options.write && !creates {
            file.set_len(0)?;
        }
        Ok(regular(file, options))
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        if !self.stat(name)?.is_symlink() {
            return Err(Errno::EINVAL);
        }
        Ok(platform::guest_bytes(self.dir.read_link_contents(host_name(name)?)?.into_os_string()))
    }

    fn create(&self, name: &[u8], node: NewNode<'_>) -> Result<()> {
        let name = host_name(name)?;
        if self.dir.symlink_metadata(name).is_ok() {
            return Err(Errno::EEXIST);
        }
        self.space.grow(Quota::ENTRY_COST, || match node {
            NewNode::Directory(mode) => platform::create_dir(&self.dir, name, mode & HOST_MODE_BITS),
            NewNode::Symlink(target) => platform::symlink(&self.dir, name, target),
            NewNode::Fifo(_) => Err(Errno::ENOTSUP.into()),
        })
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        let removed = self.stat(name)?;
        match (removed.is_dir(), directory) {
            (true, true) => self.dir.remove_dir(host_name(name)?)?,
            (false, false) => self.dir.remove_file_or_symlink(host_name(name)?)?,
            (true, false) => return Err(Errno::EISDIR),
            (false, true) => return Err(Errno::ENOTDIR),
        }
        self.space.forget(&removed);
        Ok(())
    }

    fn rename(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let (moved, replaced) = (self.stat(name)?, if_present(to.stat(new_name))?);
        let replaced = replaced.filter(|replaced| !replaced.is_same_file(&moved));
        let (name, new_name) = (host_name(name)?, host_name(new_name)?);
        // Windows would let a directory replace a file.
        match (moved.is_dir(), replaced.map(|replaced| replaced.is_dir())) {
            (true, Some(false)) => return Err(Errno::ENOTDIR),
            (false, Some(true)) => return Err(Errno::EISDIR),
            (true, Some(true)) => platform::replace_dir(&self.dir, name, &to.dir, new_name)?,
            _ => self.dir.rename(name, &to.dir, new_name)?,
        }
        if let Some(replaced) = replaced {
            self.space.forget(&replaced);
        }
        Ok(())
    }

    fn link(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let (name, new_name) = (host_name(name)?, host_name(new_name)?);
        self.space.grow(Quota::ENTRY_COST, || self.dir.hard_link(name, &to.dir, new_name))
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        let kind = self.stat(name)?.kind;
        let name = if name == b"." { Path::new(".") } else { host_name(name)? };
        match change {
            Change::Mode(mode) if matches!(kind, FileType::File | FileType::Directory) => {
                Ok(platform::set_mode(&self.dir, name, mode & HOST_MODE_BITS)?)
            }
            Change::Mode(_) => Err(Errno::EPERM),
            Change::Times { accessed, modified } => {
                let spec = |time: Option<Timestamp>| {
                    let time = time.map(|time| time.to_system().ok_or(Errno::EINVAL)).transpose()?;
                    Ok::<_, Errno>(time.map(|time| SystemTimeSpec::Absolute(cap_std::time::SystemTime::from_std(time))))
                };
                Ok(self.dir.set_symlink_times(name, spec(accessed)?, spec(modified)?)?)
            }
        }
    }
}

struct HostFile {
    file: File,
    space: Arc<Space>,
}

/// Makes finding a file's end and writing there one step, for all sandboxes that append to it.
fn append_lock(inode: u64) -> &'static Mutex<()> {
    static LOCKS: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];
    &LOCKS[(inode % 64) as usize]
}

impl Storage for HostFile {
    fn metadata(&self) -> Result<Metadata> {
        Ok(describe(&self.file.metadata()?))
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(platform::read_at(&self.file, buffer, offset)?)
    }

    fn write_at(&self, data: &[u8], offset: Option<u64>) -> Result<u64> {
        let before = self.metadata()?;
        let appending = offset.is_none().then(|| append_lock(before.inode).lock());
        let length = if appending.is_some() { self.file.metadata()?.len() } else { before.size };
        let start = offset.unwrap_or(length);
        let end = start + data.len() as u64;
        self.space.grow(end.saturating_sub(length), || platform::write_all_at(&self.file, data, start))?;
        Ok(end)
    }

    fn set_len(&self, length: u64) -> Result<()> {
        let old = self.file.metadata()?.len();
        self.space.grow(length.saturating_sub(old), || self.file.set_len(length))?;
        self.space.quota.release(old.saturating_sub(length));
        Ok(())
    }

    fn sync(&self) -> Result<()> {
        Ok(self.file.sync_data()?)
    }
}
