//! Locks on Linux and macOS. Ranges are locks of the open file description: they exclude ordinary `fcntl` locks, also
//! those of this same process, and no other descriptor's closing drops them.

use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsRawFd, RawFd};

use cap_std::fs::File;

use super::unix::checked;
use crate::{LockKind, RangeLock};

/// The system keeps all that there is to know.
#[derive(Default)]
pub struct Locks(());

fn granted<T>(result: io::Result<T>) -> io::Result<bool> {
    match result {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) => Ok(false),
        result => result.map(|_| true),
    }
}

fn control(file: &File, command: libc::c_int, bytes: &Range<u64>, kind: Option<LockKind>) -> io::Result<libc::flock> {
    // SAFETY: all its fields are numbers.
    let mut lock: libc::flock = unsafe { std::mem::zeroed() };
    lock.l_type = match kind {
        None => libc::F_UNLCK,
        Some(LockKind::Shared) => libc::F_RDLCK,
        Some(LockKind::Exclusive) => libc::F_WRLCK,
    } as _;
    lock.l_whence = libc::SEEK_SET as _;
    lock.l_start = bytes.start as _;
    lock.l_len = if bytes.end >= RangeLock::END { 0 } else { (bytes.end - bytes.start) as _ };
    // SAFETY: the descriptor is open, and these commands take a pointer to a `flock`.
    checked(unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) })?;
    Ok(lock)
}

impl Locks {
    pub fn set_whole(&self, file: &File, kind: Option<LockKind>) -> io::Result<bool> {
        let operation = match kind {
            None => libc::LOCK_UN,
            Some(LockKind::Shared) => libc::LOCK_SH,
            Some(LockKind::Exclusive) => libc::LOCK_EX,
        };
        // SAFETY: the descriptor is open.
        granted(checked(unsafe { libc::flock(file.as_raw_fd(), operation | libc::LOCK_NB) }))
    }

    pub fn set_range(&self, file: &File, bytes: Range<u64>, kind: Option<LockKind>) -> io::Result<bool> {
        granted(control(file, libc::F_OFD_SETLK, &bytes, kind))
    }

    pub fn conflict(&self, file: &File, wanted: &RangeLock) -> io::Result<Option<RangeLock>> {
        let found = control(file, libc::F_OFD_GETLK, &wanted.bytes, Some(wanted.kind))?;
        let kind = match found.l_type as _ {
            libc::F_RDLCK => LockKind::Shared,
            libc::F_WRLCK => LockKind::Exclusive,
            _ => return Ok(None),
        };
        let start = found.l_start as u64;
        let end = if found.l_len == 0 { RangeLock::END } else { start + found.l_len as u64 };
        Ok(Some(RangeLock { bytes: start..end, kind }))
    }
}

pub fn unlock_all(file: &File) {
    // Unlocking fails only where locking has failed too.
    let _ = Locks(()).set_whole(file, None);
    let _ = Locks(()).set_range(file, 0..RangeLock::END, None);
}

/// Whether the embedder may hold `fcntl` locks on `file`, which closing it would drop.
pub fn closing_may_unlock(file: &File, is_contended: bool) -> bool {
    let everything = RangeLock { bytes: 0..RangeLock::END, kind: LockKind::Exclusive };
    let is_locked = Locks(()).conflict(file, &everything).is_ok_and(|found| found.is_some());
    (is_locked || is_contended) && is_open_in_embedder(file).unwrap_or(is_locked)
}

fn identity(descriptor: RawFd) -> Option<(libc::dev_t, libc::ino_t)> {
    let mut status = MaybeUninit::<libc::stat>::uninit();
    // SAFETY: the call only reads about a descriptor, fails for a closed one, and otherwise fills `status`.
    let status = unsafe { checked(libc::fstat(descriptor, status.as_mut_ptr())).ok().map(|_| status.assume_init())? };
    Some((status.st_dev, status.st_ino))
}

/// Sandboxes open files with `O_NONBLOCK`, which nobody else has a reason to.
#[allow(clippy::disallowed_methods)]
fn is_open_in_embedder(file: &File) -> Option<bool> {
    let wanted = identity(file.as_raw_fd())?;
    let listing = std::fs::read_dir(if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" }).ok()?;
    let mut descriptors = listing.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse::<RawFd>().ok());
    // SAFETY: the call only reads about a descriptor, and fails for a closed one.
    let blocks = |descriptor| unsafe { libc::fcntl(descriptor, libc::F_GETFL) } & libc::O_NONBLOCK == 0;
    Some(descriptors.any(|descriptor| identity(descriptor) == Some(wanted) && blocks(descriptor)))
}
