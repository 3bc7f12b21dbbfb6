//! Names, modes and I/O on Linux and macOS.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use cap_fs_ext::OpenOptionsSyncExt;
use cap_std::fs::{
    self, Dir, DirBuilder, DirBuilderExt, File, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt, Permissions,
    PermissionsExt,
};

use crate::{Errno, FileType, Metadata, Result, Timestamp};

/// The numbers up to `ERANGE` are the same on every Unix.
pub fn exact_errno(error: &io::Error) -> Option<Errno> {
    error.raw_os_error().filter(|&number| cfg!(target_os = "linux") || number <= 34).and_then(Errno::from_number)
}

pub fn host_name(name: &[u8]) -> Result<&Path> {
    Ok(Path::new(OsStr::from_bytes(name)))
}

pub fn guest_bytes(name: OsString) -> Vec<u8> {
    name.into_vec()
}

pub fn file_type(kind: fs::FileType) -> FileType {
    let kinds = [
        (kind.is_file(), FileType::File),
        (kind.is_dir(), FileType::Directory),
        (kind.is_symlink(), FileType::Symlink),
        (kind.is_fifo(), FileType::Fifo),
        (kind.is_char_device(), FileType::CharDevice),
        (kind.is_block_device(), FileType::BlockDevice),
    ];
    kinds.into_iter().find(|entry| entry.0).map_or(FileType::Socket, |entry| entry.1)
}

pub fn complete(described: &mut Metadata, host: &fs::Metadata) {
    described.mode = host.mode() & 0o7777;
    described.blocks = host.blocks();
    described.changed = Timestamp { seconds: host.ctime(), nanos: host.ctime_nsec() as u32 };
}

pub fn prepare_open(options: &mut fs::OpenOptions, mode: u32, append: bool) {
    // Non-blocking in case the file is swapped for a FIFO after it was looked at.
    options.mode(mode).nonblock(true).append(append);
}

pub fn create_dir(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
    dir.create_dir_with(name, DirBuilder::new().mode(mode))
}

pub fn replace_dir(dir: &Dir, name: &Path, to: &Dir, new_name: &Path) -> io::Result<()> {
    dir.rename(name, to, new_name)
}

pub fn symlink(dir: &Dir, name: &Path, target: &[u8]) -> io::Result<()> {
    dir.symlink_contents(OsStr::from_bytes(target), name)
}

pub fn set_mode(dir: &Dir, name: &Path, mode: u32) -> io::Result<()> {
    dir.set_permissions(name, Permissions::from_mode(mode))
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

pub fn write_all_at(file: &File, data: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(data, offset)
}

/// Writes at the end of a file that was opened to append, in one step with finding it, and returns the new end.
pub fn append(mut file: &File, data: &[u8]) -> io::Result<u64> {
    file.write_all(data)?;
    file.stream_position()
}

pub(super) fn checked(status: libc::c_int) -> io::Result<libc::c_int> {
    if status < 0 { Err(io::Error::last_os_error()) } else { Ok(status) }
}

/// Whether the system lets this process past permission bits, so that they are ours to enforce.
pub fn is_superuser() -> bool {
    // SAFETY: it takes no arguments and cannot fail.
    unsafe { libc::geteuid() == 0 }
}

/// How many descriptors the host process may have open.
pub fn descriptor_limit() -> usize {
    let mut limit = libc::rlimit { rlim_cur: 1024, rlim_max: 1024 };
    // SAFETY: the pointer is to a value of the right type, which stays as it is if the call fails.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) };
    usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
}

/// Gives `to` the owner and group of `from`, as far as this process may.
pub fn copy_owner(dir: &Dir, from: &Path, to: &Path) -> io::Result<()> {
    let (old, name) = (dir.symlink_metadata(from)?, CString::new(to.as_os_str().as_bytes())?);
    let owner = if is_superuser() { old.uid() } else { libc::uid_t::MAX };
    // SAFETY: the descriptor is open and the name is terminated. A refusal leaves the file ours, as with GNU's tools.
    unsafe { libc::fchownat(dir.as_raw_fd(), name.as_ptr(), owner, old.gid(), libc::AT_SYMLINK_NOFOLLOW) };
    Ok(())
}

/// A file without a name, if the filesystem has such files and `/proc` is there to name it by.
#[cfg(target_os = "linux")]
pub fn open_unnamed(dir: &Dir) -> Option<File> {
    use std::os::fd::FromRawFd;
    let flags = libc::O_TMPFILE | libc::O_RDWR | libc::O_CLOEXEC | libc::O_NONBLOCK;
    // SAFETY: the descriptor is open and the name is terminated. The new descriptor has no other owner.
    let file = unsafe { File::from_raw_fd(checked(libc::openat(dir.as_raw_fd(), c".".as_ptr(), flags, 0o600)).ok()?) };
    Path::new(&descriptor_path(&file)).exists().then_some(file)
}

#[cfg(not(target_os = "linux"))]
pub fn open_unnamed(_: &Dir) -> Option<File> {
    None
}

fn descriptor_path(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

pub fn link_unnamed(file: &File, dir: &Dir, name: &Path) -> io::Result<()> {
    let (from, to) = (CString::new(descriptor_path(file))?, CString::new(name.as_os_str().as_bytes())?);
    // SAFETY: the descriptor is open and both names are terminated.
    checked(unsafe {
        libc::linkat(libc::AT_FDCWD, from.as_ptr(), dir.as_raw_fd(), to.as_ptr(), libc::AT_SYMLINK_FOLLOW)
    })
    .map(drop)
}

/// The same file with an offset of its own. macOS has no such call, and its `/dev/fd` shares the offset too.
pub fn reopen(file: &File, options: &crate::OpenOptions) -> io::Result<Option<File>> {
    use std::os::unix::fs::OpenOptionsExt;
    if !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let mut host = std::fs::OpenOptions::new();
    host.read(options.read).write(options.write).append(options.append).custom_flags(libc::O_NONBLOCK);
    match host.open(descriptor_path(file)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => Ok(Some(File::from_std(opened?))),
    }
}

pub fn exchange(dir: &Dir, name: &Path, to: &Dir, other: &Path) -> io::Result<()> {
    let (name, other) = (CString::new(name.as_os_str().as_bytes())?, CString::new(other.as_os_str().as_bytes())?);
    let (dir, to) = (dir.as_raw_fd(), to.as_raw_fd());
    // SAFETY: the descriptors are open and the names are terminated. Older C libraries lack a wrapper for the call.
    #[cfg(target_os = "linux")]
    let status =
        unsafe { libc::syscall(libc::SYS_renameat2, dir, name.as_ptr(), to, other.as_ptr(), libc::RENAME_EXCHANGE) };
    // SAFETY: the descriptors are open and the names are terminated.
    #[cfg(target_os = "macos")]
    let status = unsafe { libc::renameatx_np(dir, name.as_ptr(), to, other.as_ptr(), libc::RENAME_SWAP) };
    checked(status as libc::c_int).map(drop)
}
