//! Locks on Windows, which belong to a handle, cannot be split or converted, and also keep out reads and writes.

use std::io;
use std::ops::Range;
use std::os::windows::io::AsRawHandle;

use cap_std::fs::File;
use parking_lot::Mutex;
use windows_sys::Win32::Foundation::{ERROR_IO_PENDING, ERROR_LOCK_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, UnlockFileEx,
};
use windows_sys::Win32::System::IO::OVERLAPPED;

use crate::{LockKind, RangeLock};

/// What stands for the whole file: a byte that nobody reads, and that others' whole-file locks cover.
const WHOLE: Range<u64> = RangeLock::END..RangeLock::END + 1;

/// The locks of one handle, exactly as they were taken.
#[derive(Default)]
pub struct Locks(Mutex<Vec<RangeLock>>);

fn halves(number: u64) -> (u32, u32) {
    (number as u32, (number >> 32) as u32)
}

/// Takes or gives up exactly `bytes`.
fn control(file: &File, bytes: &Range<u64>, kind: Option<LockKind>) -> io::Result<bool> {
    let (mut position, (low, high)) = (OVERLAPPED::default(), halves(bytes.end - bytes.start));
    let (offset, offset_high) = halves(bytes.start);
    position.Anonymous.Anonymous.Offset = offset;
    position.Anonymous.Anonymous.OffsetHigh = offset_high;
    let flags = LOCKFILE_FAIL_IMMEDIATELY | if kind == Some(LockKind::Exclusive) { LOCKFILE_EXCLUSIVE_LOCK } else { 0 };
    // SAFETY: the handle is open and synchronous, so `position` is not used after the call.
    let done = unsafe {
        match kind {
            Some(_) => LockFileEx(file.as_raw_handle(), flags, 0, low, high, &raw mut position),
            None => UnlockFileEx(file.as_raw_handle(), 0, low, high, &raw mut position),
        }
    };
    if done != 0 {
        return Ok(true);
    }
    let error = io::Error::last_os_error();
    match error.raw_os_error().map(i32::cast_unsigned) {
        Some(ERROR_LOCK_VIOLATION | ERROR_IO_PENDING) => Ok(false),
        _ => Err(error),
    }
}

impl Locks {
    pub fn set_whole(&self, file: &File, kind: Option<LockKind>) -> io::Result<bool> {
        self.set_range(file, WHOLE, kind)
    }

    pub fn set_range(&self, file: &File, bytes: Range<u64>, kind: Option<LockKind>) -> io::Result<bool> {
        let mut held = self.0.lock();
        let old: Vec<_> = held.extract_if(.., |lock| lock.overlaps(&bytes)).collect();
        for lock in &old {
            control(file, &lock.bytes, None)?;
        }
        let granted = if kind.is_some() { control(file, &bytes, kind) } else { Ok(true) };
        let mut kept = old;
        if let Ok(true) = granted {
            kept = kept.iter().flat_map(|lock| lock.without(&bytes)).collect();
            held.extend(kind.map(|kind| RangeLock { bytes, kind }));
        }
        for lock in kept {
            if !control(file, &lock.bytes, Some(lock.kind))? {
                return Err(crate::Errno::ENOLCK.into());
            }
            held.push(lock);
        }
        granted
    }

    /// Windows does not say whose lock is in the way, so this tries the parts that the handle does not hold.
    pub fn conflict(&self, file: &File, wanted: &RangeLock) -> io::Result<Option<RangeLock>> {
        let held = self.0.lock();
        let without =
            |parts: Vec<RangeLock>, own: &RangeLock| parts.iter().flat_map(|part| part.without(&own.bytes)).collect();
        for RangeLock { bytes, .. } in held.iter().fold(vec![wanted.clone()], without) {
            if !control(file, &bytes, Some(wanted.kind))? {
                return Ok(Some(RangeLock { bytes, kind: LockKind::Exclusive }));
            }
            control(file, &bytes, None)?;
        }
        Ok(None)
    }
}

/// No handle is parked here, and closing one gives up its locks.
pub fn unlock_all(_: &File) {}

/// Closing one handle does nothing to the locks of another.
pub fn closing_may_unlock(_: &File, _is_contended: bool) -> bool {
    false
}
