//! The one VFS that the library has: the current process's filesystem.
//!
//! Every function here is a callback. The library passes valid pointers and terminated names, and passes a file only
//! between a successful `open` and `close`, from one thread at a time.

use std::ffi::{c_char, c_int, c_void};
use std::sync::atomic::{Ordering, fence};
use std::time::Duration;
use std::{ptr, slice};

use rusqlite::ffi::{self, SQLITE_BUSY, SQLITE_CANTOPEN, SQLITE_OK, sqlite3_file, sqlite3_vfs};
use sunaba_process::{Errno, Handle, OpenOptions, Process};
use sunaba_vfs::{Access, Missing, Timestamp, path};

use super::{bytes, current};
use crate::Locks;

const UNIX_EPOCH_IN_JULIAN_MILLISECONDS: i64 = 210_866_760_000_000;

#[repr(C)]
struct File {
    base: sqlite3_file,
    handle: Handle,
    locks: Locks,
}

pub fn methods() -> sqlite3_vfs {
    sqlite3_vfs {
        iVersion: 2,
        szOsFile: size_of::<File>() as c_int,
        mxPathname: 4096,
        zName: c"sandbox".as_ptr(),
        xOpen: Some(open),
        xDelete: Some(delete),
        xAccess: Some(access),
        xFullPathname: Some(full_path),
        xRandomness: Some(randomness),
        xSleep: Some(sleep),
        xCurrentTimeInt64: Some(now),
        // SAFETY: all other fields are pointers and optional callbacks.
        ..unsafe { std::mem::zeroed() }
    }
}

static FILE_METHODS: ffi::sqlite3_io_methods = ffi::sqlite3_io_methods {
    iVersion: 2,
    xClose: Some(close),
    xRead: Some(read),
    xWrite: Some(write),
    xTruncate: Some(truncate),
    xSync: Some(sync),
    xFileSize: Some(size),
    xLock: Some(lock),
    xUnlock: Some(unlock),
    xCheckReservedLock: Some(is_reserved),
    xFileControl: Some(control),
    xSectorSize: Some(sector_size),
    xDeviceCharacteristics: Some(characteristics),
    xShmMap: Some(map_index),
    xShmLock: Some(lock_index),
    xShmBarrier: Some(barrier),
    xShmUnmap: Some(unmap_index),
    xFetch: None,
    xUnfetch: None,
};

fn status(result: Result<(), Errno>, failure: c_int) -> c_int {
    match result {
        Ok(()) => SQLITE_OK,
        Err(Errno::ENOSPC) => ffi::SQLITE_FULL,
        Err(_) => failure,
    }
}

/// A killed process gets an error that the library does not retry.
fn lock_status(granted: bool) -> c_int {
    match granted {
        true => SQLITE_OK,
        false if current().and_then(|process| process.check()).is_ok() => SQLITE_BUSY,
        false => ffi::SQLITE_IOERR_LOCK,
    }
}

/// Opens a file as `flags` ask, or read-only if that is all that it allows, and says which.
fn open_file(process: &Process, name: &[u8], flags: c_int) -> Result<(Handle, c_int), Errno> {
    let fs = process.fs();
    let temporary = format!("/tmp/sqlite_{:016x}", fastrand::u64(..));
    let name = if name.is_empty() { temporary.as_bytes() } else { name };
    let options = OpenOptions {
        write: flags & ffi::SQLITE_OPEN_READWRITE != 0,
        create: flags & ffi::SQLITE_OPEN_CREATE != 0,
        exclusive: flags & ffi::SQLITE_OPEN_EXCLUSIVE != 0,
        mode: 0o644,
        ..OpenOptions::READ
    };
    let read_only = flags & !(ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE) | ffi::SQLITE_OPEN_READONLY;
    let opened = match fs.open_handle(name, &options) {
        Err(Errno::EACCES | Errno::EROFS) => (fs.open_handle(name, &OpenOptions::READ)?, read_only),
        handle => (handle?, flags),
    };
    if flags & ffi::SQLITE_OPEN_DELETEONCLOSE != 0 {
        fs.remove_file(name)?;
    }
    Ok(opened)
}

unsafe extern "C" fn open(
    _: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    granted: *mut c_int,
) -> c_int {
    // SAFETY: see the module's header; `file` has `szOsFile` bytes, aligned to eight.
    unsafe {
        (*file).pMethods = ptr::null();
        let Ok(process) = current() else { return SQLITE_CANTOPEN };
        let Ok((handle, flags)) = open_file(&process, bytes(name), flags) else { return SQLITE_CANTOPEN };
        let Some(metadata) = handle.metadata().ok().filter(|found| !found.is_dir()) else { return SQLITE_CANTOPEN };
        let base = sqlite3_file { pMethods: &FILE_METHODS };
        file.cast::<File>().write(File { base, handle, locks: Locks::new(process.system().lock_key(&metadata)) });
        if let Some(granted) = granted.as_mut() {
            *granted = flags;
        }
    }
    SQLITE_OK
}

unsafe extern "C" fn delete(_: *mut sqlite3_vfs, name: *const c_char, _sync: c_int) -> c_int {
    // SAFETY: see the module's header.
    match current().and_then(|process| process.fs().remove_file(unsafe { bytes(name) })) {
        Err(Errno::ENOENT) => ffi::SQLITE_IOERR_DELETE_NOENT,
        result => status(result, ffi::SQLITE_IOERR_DELETE),
    }
}

unsafe extern "C" fn access(_: *mut sqlite3_vfs, name: *const c_char, kind: c_int, answer: *mut c_int) -> c_int {
    // SAFETY: see the module's header.
    let (name, answer) = unsafe { (bytes(name), &mut *answer) };
    let found = current().and_then(|process| match kind {
        ffi::SQLITE_ACCESS_EXISTS => process.fs().metadata(name).map(|file| file.size > 0),
        _ => process.fs().access(name, Access::Write).map(|()| true),
    });
    *answer = c_int::from(found == Ok(true));
    // A killed process must not conclude that there is no journal to roll back.
    if found == Err(Errno::ECANCELED) { ffi::SQLITE_IOERR_ACCESS } else { SQLITE_OK }
}

/// Links are resolved so that every connection to a database finds the same journal.
unsafe extern "C" fn full_path(_: *mut sqlite3_vfs, name: *const c_char, room: c_int, out: *mut c_char) -> c_int {
    let Ok(process) = current() else { return SQLITE_CANTOPEN };
    // SAFETY: see the module's header.
    let name = unsafe { bytes(name) };
    let mut full = process.fs().canonicalize(name, Missing::Last).unwrap_or_else(|_| path::join(process.cwd(), name));
    full.push(0);
    if full.len() > room as usize {
        return SQLITE_CANTOPEN;
    }
    // SAFETY: `out` has `room` bytes.
    unsafe { ptr::copy_nonoverlapping(full.as_ptr(), out.cast(), full.len()) };
    SQLITE_OK
}

unsafe extern "C" fn randomness(_: *mut sqlite3_vfs, length: c_int, out: *mut c_char) -> c_int {
    // SAFETY: `out` has `length` bytes.
    getrandom::fill_uninit(unsafe { slice::from_raw_parts_mut(out.cast(), length as usize) }).map_or(0, |_| length)
}

extern "C" fn sleep(_: *mut sqlite3_vfs, microseconds: c_int) -> c_int {
    let duration = Duration::from_micros(microseconds.unsigned_abs().into());
    current().and_then(|process| process.sleep(duration)).map_or(0, |()| microseconds)
}

unsafe extern "C" fn now(_: *mut sqlite3_vfs, out: *mut i64) -> c_int {
    // SAFETY: see the module's header.
    unsafe { *out = UNIX_EPOCH_IN_JULIAN_MILLISECONDS + (Timestamp::now().as_nanos() / 1_000_000) as i64 };
    SQLITE_OK
}

/// # Safety
/// `file` was passed to one of the file methods, and the result is not kept after it returns.
unsafe fn own<'a>(file: *mut sqlite3_file) -> &'a mut File {
    // SAFETY: `open` wrote a `File` there.
    unsafe { &mut *file.cast() }
}

unsafe extern "C" fn close(file: *mut sqlite3_file) -> c_int {
    // SAFETY: see the module's header; this is the last use.
    unsafe { ptr::drop_in_place(own(file)) };
    SQLITE_OK
}

unsafe extern "C" fn read(file: *mut sqlite3_file, buffer: *mut c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: see the module's header; the buffer has `length` bytes, and zeroing it also serves a short read.
    let (file, buffer) = unsafe {
        buffer.cast::<u8>().write_bytes(0, length as usize);
        (own(file), slice::from_raw_parts_mut(buffer.cast::<u8>(), length as usize))
    };
    let mut done = 0;
    while done < buffer.len() {
        match file.handle.read_at(&mut buffer[done..], offset as u64 + done as u64) {
            Ok(0) => return ffi::SQLITE_IOERR_SHORT_READ,
            Ok(count) => done += count,
            Err(_) => return ffi::SQLITE_IOERR_READ,
        }
    }
    SQLITE_OK
}

unsafe extern "C" fn write(file: *mut sqlite3_file, data: *const c_void, length: c_int, offset: i64) -> c_int {
    // SAFETY: see the module's header; the data has `length` bytes.
    let (file, data) = unsafe { (own(file), slice::from_raw_parts(data.cast(), length as usize)) };
    status(file.handle.write_at(data, offset as u64), ffi::SQLITE_IOERR_WRITE)
}

unsafe extern "C" fn truncate(file: *mut sqlite3_file, length: i64) -> c_int {
    // SAFETY: see the module's header.
    status(unsafe { own(file) }.handle.set_len(length as u64), ffi::SQLITE_IOERR_TRUNCATE)
}

unsafe extern "C" fn sync(file: *mut sqlite3_file, _flags: c_int) -> c_int {
    // SAFETY: see the module's header.
    status(unsafe { own(file) }.handle.sync(), ffi::SQLITE_IOERR_FSYNC)
}

unsafe extern "C" fn size(file: *mut sqlite3_file, out: *mut i64) -> c_int {
    // SAFETY: see the module's header.
    let (file, out) = unsafe { (own(file), &mut *out) };
    status(file.handle.metadata().map(|found| *out = found.size as i64), ffi::SQLITE_IOERR_FSTAT)
}

unsafe extern "C" fn lock(file: *mut sqlite3_file, level: c_int) -> c_int {
    // SAFETY: see the module's header.
    lock_status(unsafe { own(file) }.locks.lock(level))
}

unsafe extern "C" fn unlock(file: *mut sqlite3_file, level: c_int) -> c_int {
    // SAFETY: see the module's header.
    unsafe { own(file) }.locks.unlock(level);
    SQLITE_OK
}

unsafe extern "C" fn is_reserved(file: *mut sqlite3_file, out: *mut c_int) -> c_int {
    // SAFETY: see the module's header.
    unsafe { *out = own(file).locks.is_reserved().into() };
    SQLITE_OK
}

extern "C" fn control(_: *mut sqlite3_file, _operation: c_int, _argument: *mut c_void) -> c_int {
    ffi::SQLITE_NOTFOUND
}

extern "C" fn sector_size(_: *mut sqlite3_file) -> c_int {
    4096
}

extern "C" fn characteristics(_: *mut sqlite3_file) -> c_int {
    ffi::SQLITE_IOCAP_POWERSAFE_OVERWRITE
}

unsafe extern "C" fn map_index(
    file: *mut sqlite3_file,
    number: c_int,
    _size: c_int,
    extend: c_int,
    out: *mut *mut c_void,
) -> c_int {
    // SAFETY: see the module's header. The region is made of atomics, and lives until this file unmaps the index.
    unsafe {
        let region = own(file).locks.map_index(number as usize, extend != 0);
        *out = region.map_or(ptr::null_mut(), |region| region.as_ptr().cast_mut().cast());
    }
    SQLITE_OK
}

unsafe extern "C" fn lock_index(file: *mut sqlite3_file, first: c_int, count: c_int, flags: c_int) -> c_int {
    // SAFETY: see the module's header.
    lock_status(unsafe { own(file) }.locks.lock_index(first as usize, count as usize, flags))
}

extern "C" fn barrier(_: *mut sqlite3_file) {
    fence(Ordering::SeqCst);
}

unsafe extern "C" fn unmap_index(file: *mut sqlite3_file, _delete: c_int) -> c_int {
    // SAFETY: see the module's header.
    unsafe { own(file) }.locks.unmap_index();
    SQLITE_OK
}
