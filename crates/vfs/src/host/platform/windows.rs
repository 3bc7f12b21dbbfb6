//! Names, modes and I/O on Windows.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use cap_std::fs::{self, Dir, File, FileExt};

use crate::{Errno, FileType, Metadata, Result};

pub fn exact_errno(error: &io::Error) -> Option<Errno> {
    const SHARING_VIOLATION: i32 = 32;
    const LOCK_VIOLATION: i32 = 33;
    const PRIVILEGE_NOT_HELD: i32 = 1314;
    match error.raw_os_error()? {
        SHARING_VIOLATION => Some(Errno::EBUSY),
        LOCK_VIOLATION => Some(Errno::EAGAIN),
        PRIVILEGE_NOT_HELD => Some(Errno::EPERM),
        _ => None,
    }
}

pub fn host_name(name: &[u8]) -> Result<&Path> {
    str::from_utf8(name).ok().filter(|name| !super::is_special_on_windows(name)).map(Path::new).ok_or(Errno::EINVAL)
}

pub fn guest_bytes(name: OsString) -> Vec<u8> {
    name.to_string_lossy().replace('\\', "/").into_bytes()
}

pub fn file_type(kind: fs::FileType) -> FileType {
    if kind.is_symlink() {
        FileType::Symlink
    } else if kind.is_dir() {
        FileType::Directory
    } else {
        FileType::File
    }
}

/// Windows has no execute bit, so everything has one: otherwise no script could be run.
pub fn complete(described: &mut Metadata, host: &fs::Metadata) {
    described.mode = if host.permissions().readonly() && host.is_file() { 0o555 } else { 0o755 };
}

pub fn prepare_open(_: &mut fs::OpenOptions, _mode: u32, _append: bool) {}

pub fn create_dir(dir: &Dir, name: &Path, _mode: u32) -> io::Result<()> {
    dir.create_dir(name)
}

/// Only some Windows filesystems rename onto an empty directory, and the others do not say why not.
pub fn replace_dir(dir: &Dir, name: &Path, to: &Dir, new_name: &Path) -> io::Result<()> {
    to.remove_dir(new_name)?;
    dir.rename(name, to, new_name).inspect_err(|_| _ = to.create_dir(new_name))
}

pub fn symlink(dir: &Dir, name: &Path, target: &[u8]) -> io::Result<()> {
    let target = str::from_utf8(target).map_err(|_| Errno::EINVAL)?;
    if target.contains(['\\', ':']) {
        return Err(Errno::EINVAL.into());
    }
    let target = target.replace('/', "\\");
    if dir.is_dir(&target) { dir.symlink_dir(target, name) } else { dir.symlink_file(target, name) }
}

pub fn set_mode(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
    let metadata = dir.symlink_metadata(name)?;
    let mut permissions = metadata.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    if metadata.is_dir() { Ok(()) } else { dir.set_permissions(name, permissions) }
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn write_all_at(file: &File, mut data: &[u8], mut offset: u64) -> io::Result<()> {
    while !data.is_empty() {
        let count = file.seek_write(data, offset)?;
        if count == 0 {
            return Err(io::ErrorKind::WriteZero.into());
        }
        data = &data[count..];
        offset += count as u64;
    }
    Ok(())
}

/// Writes at the end of the file, in one step with finding it, and returns the new end.
pub fn append(file: &File, mut data: &[u8]) -> io::Result<u64> {
    /// The offset that `WriteFile` takes for the end.
    const END: u64 = u64::MAX;
    while !data.is_empty() {
        match file.seek_write(data, END)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => data = &data[count..],
        }
    }
    Ok(file.metadata()?.len())
}

/// The read-only attribute holds for administrators too.
pub fn is_superuser() -> bool {
    false
}

/// Handles have no small limit of their own.
pub fn descriptor_limit() -> usize {
    usize::MAX
}

/// A new file inherits the access list of its folder.
pub fn copy_owner(_: &Dir, _from: &Path, _to: &Path) -> io::Result<()> {
    Ok(())
}

pub fn open_unnamed(_: &Dir) -> Option<File> {
    None
}

pub fn link_unnamed(_: &File, _: &Dir, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn reopen(_: &File, _: &crate::OpenOptions) -> io::Result<Option<File>> {
    Ok(None)
}

pub fn exchange(_: &Dir, _name: &Path, _to: &Dir, _other: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
