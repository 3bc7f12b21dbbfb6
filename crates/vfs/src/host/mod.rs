//! Host folders, through cap-std: the only code in a sandbox that reaches the host's files.
#![allow(clippy::disallowed_types)]

mod ambient;
mod descriptors;
mod file;
mod platform;
mod space;

use std::io;
use std::path::Path;
use std::sync::Arc;

use cap_fs_ext::{DirExt, FollowSymlinks, MetadataExt, OpenOptionsFollowExt, SystemTimeSpec};
use cap_std::fs::Dir;
use parking_lot::Mutex;

use crate::directory::{if_present, same_mount};
use crate::file::{Storage, regular};
use crate::metadata::{READ, SEARCH, WRITE};
use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Quota, Result, Step,
    Timestamp, Unnamed,
};
pub use ambient::AmbientFile;
pub(crate) use descriptors::Allowance;
use descriptors::{Descriptor, Ticket};
pub(crate) use file::DATABASE_HEADER;
use file::{HostFile, UnnamedFile};
pub(crate) use platform::exact_errno;
use platform::host_name;
use space::Space;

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
    pub(crate) fn into_directory(
        self,
        quota: Arc<Quota>,
        whole: bool,
        allowance: Arc<Allowance>,
    ) -> Arc<dyn Directory> {
        let dir = Arc::new(self.0);
        let space = Space::new(quota, dir.clone(), whole);
        let mount = Arc::new(HostMount { space, allowance, checks_modes: platform::is_superuser() });
        Arc::new(HostDirectory { dir, mount, visit: None })
    }
}

/// What all directories and files of one mounted folder share.
struct HostMount {
    space: Space,
    allowance: Arc<Allowance>,
    /// The system does not hold root to permission bits, but the sandbox's user is not root.
    checks_modes: bool,
}

impl HostMount {
    fn require(&self, mode: u32, bits: u32) -> Result<()> {
        if self.checks_modes && mode & bits != bits { Err(Errno::EACCES) } else { Ok(()) }
    }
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
    mount: Arc<HostMount>,
    /// Set below the mount's root, where a directory is open only while paths through it are used.
    visit: Option<Visit>,
}

struct Visit {
    _ticket: Ticket,
    mode: Mutex<Option<u32>>,
}

impl HostDirectory {
    /// Tests the owner's permission bits of this directory, unless the system will.
    fn require(&self, bits: u32) -> Result<()> {
        if !self.mount.checks_modes {
            return Ok(());
        }
        let mode = match self.visit.as_ref().and_then(|visit| *visit.mode.lock()) {
            Some(mode) => mode,
            None => self.stat(b".").inspect(|own| self.remember_mode(Some(own.mode)))?.mode,
        };
        self.mount.require(mode, bits)
    }

    fn remember_mode(&self, mode: Option<u32>) {
        self.visit.iter().for_each(|visit| *visit.mode.lock() = mode);
    }

    fn require_vacant(&self, name: &[u8]) -> Result<()> {
        if if_present(self.stat(name))?.is_some() { Err(Errno::EEXIST) } else { self.require(WRITE) }
    }

    fn open_descriptor(&self, name: &[u8], options: &OpenOptions, existing: Option<&Metadata>) -> Result<Descriptor> {
        let creates = existing.is_none();
        let access =
            descriptors::Access { read: options.read, write: options.write || creates, append: options.append };
        let ticket = self.mount.allowance.take()?;
        let ticket = match existing {
            Some(file) => match Descriptor::reuse(file, access, ticket) {
                Ok(descriptor) => return Ok(descriptor),
                Err(ticket) => ticket,
            },
            None => ticket,
        };
        let mut host = cap_std::fs::OpenOptions::new();
        host.read(access.read).write(access.write).follow(FollowSymlinks::No);
        host.create(creates).create_new(creates && options.exclusive);
        platform::prepare_open(&mut host, options.mode & HOST_MODE_BITS, access.append);
        let name = host_name(name)?;
        let file =
            self.mount.space.grow(if creates { Quota::ENTRY_COST } else { 0 }, || self.dir.open_with(name, &host))?;
        Ok(Descriptor::new(file, access, ticket))
    }
}

impl Directory for HostDirectory {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        self.require(SEARCH)?;
        let visit = Some(Visit { _ticket: self.mount.allowance.take()?, mode: Mutex::new(None) });
        match self.dir.open_dir_nofollow(existing_name(name)?) {
            Ok(dir) => Ok(Step::Directory(Arc::new(Self { dir: Arc::new(dir), mount: self.mount.clone(), visit }))),
            // Hosts disagree on the error for a link or a file, so look.
            Err(error) => match self.stat(name)?.kind {
                FileType::Symlink => self.read_link(name).map(Step::Symlink),
                FileType::Directory => Err(error.into()),
                _ => Err(Errno::ENOTDIR),
            },
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        if name == b"." {
            return Ok(describe(&self.dir.dir_metadata()?));
        }
        self.require(SEARCH)?;
        platform::stat(&self.dir, name)
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        self.require(READ)?;
        let mut entries = platform::list(&self.dir)?;
        // Some filesystems leave the kind out of their listings, which also arrives as "socket".
        for entry in entries.iter_mut().filter(|entry| entry.kind == FileType::Socket) {
            entry.kind = self.stat(&entry.name).map_or(FileType::Socket, |metadata| metadata.kind);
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
        match existing {
            Some(file) => self.mount.require(file.mode, options.permission_bits())?,
            None => self.require(WRITE)?,
        }
        let descriptor = self.open_descriptor(name, options, existing.as_ref())?;
        let file = HostFile::new(descriptor, self.mount.clone(), existing.is_none())?;
        if options.truncate && options.write && existing.is_some() {
            file.set_len(0)?;
        }
        Ok(regular(file, options))
    }

    fn open_unnamed(self: Arc<Self>) -> Result<Option<Box<dyn Unnamed>>> {
        self.require(WRITE | SEARCH)?;
        let ticket = self.mount.allowance.take()?;
        let Some(file) = platform::open_unnamed(&self.dir) else { return Ok(None) };
        self.mount.space.grow(Quota::ENTRY_COST, || Ok(()))?;
        let descriptor = Descriptor::new(file, descriptors::Access { read: true, write: true, append: false }, ticket);
        Ok(Some(Box::new(UnnamedFile::new(HostFile::new(descriptor, self.mount.clone(), true)?, self.dir.clone()))))
    }

    fn copy_owner(&self, from: &[u8], to: &[u8]) -> Result<()> {
        Ok(platform::copy_owner(&self.dir, existing_name(from)?, host_name(to)?)?)
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        if !self.stat(name)?.is_symlink() {
            return Err(Errno::EINVAL);
        }
        Ok(platform::guest_bytes(self.dir.read_link_contents(host_name(name)?)?.into_os_string()))
    }

    fn create(&self, name: &[u8], node: NewNode<'_>) -> Result<()> {
        let path = host_name(name)?;
        self.require_vacant(name)?;
        self.mount.space.grow(Quota::ENTRY_COST, || match node {
            NewNode::Directory(mode) => platform::create_dir(&self.dir, path, mode & HOST_MODE_BITS),
            NewNode::Symlink(target) => platform::symlink(&self.dir, path, target),
            NewNode::Fifo(_) => Err(Errno::ENOTSUP.into()),
        })?;
        if let Ok(made) = self.stat(name) {
            self.mount.space.note_created(&made);
        }
        Ok(())
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        let removed = self.stat(name)?;
        self.require(WRITE)?;
        match (removed.is_dir(), directory) {
            (true, true) => self.dir.remove_dir(host_name(name)?)?,
            (false, false) => self.dir.remove_file_or_symlink(host_name(name)?)?,
            (true, false) => return Err(Errno::EISDIR),
            (false, true) => return Err(Errno::ENOTDIR),
        }
        self.mount.space.forget(&removed);
        Ok(())
    }

    fn rename(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let (moved, replaced) = (self.stat(name)?, if_present(to.stat(new_name))?);
        self.require(WRITE).and(to.require(WRITE))?;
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
            self.mount.space.forget(&replaced);
        }
        Ok(())
    }

    fn exchange(&self, name: &[u8], to: &dyn Directory, other: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        self.require(WRITE | SEARCH).and(to.require(WRITE | SEARCH))?;
        Ok(platform::exchange(&self.dir, existing_name(name)?, &to.dir, existing_name(other)?)?)
    }

    fn link(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let file = self.stat(name)?;
        to.require_vacant(new_name)?;
        let (name, new_name) = (host_name(name)?, host_name(new_name)?);
        self.mount.space.grow(Quota::ENTRY_COST, || self.dir.hard_link(name, &to.dir, new_name))?;
        self.mount.space.note_grown(&file, Quota::ENTRY_COST);
        Ok(())
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        let kind = self.stat(name)?.kind;
        let name = if name == b"." { Path::new(".") } else { host_name(name)? };
        match change {
            Change::Mode(mode) if matches!(kind, FileType::File | FileType::Directory) => {
                self.remember_mode(None);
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
