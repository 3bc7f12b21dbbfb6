//! The library, confined: its files, memory, clock and randomness all go through the running process.

mod allocator;
mod database;
mod functions;
mod statement;
mod vfs;

use std::cell::RefCell;
use std::ffi::{CStr, c_int, c_void};
use std::rc::Rc;
use std::sync::LazyLock;

use rusqlite::ffi;
use sunaba_process::{Errno, Failure, Process};
use sunaba_text::time;

pub use database::{Database, Error, Open};
pub use statement::{Statement, Value};

thread_local! {
    /// The process that the library is working for. Its callbacks have no other way to know.
    static CURRENT: RefCell<Option<Rc<Process>>> = const { RefCell::new(None) };
}

fn current() -> Result<Rc<Process>, Errno> {
    CURRENT.with_borrow(Clone::clone).ok_or(Errno::ECANCELED)
}

/// While it lives, the library works for one process on this thread.
pub struct Engine {
    outer: Option<Rc<Process>>,
}

impl Engine {
    pub fn enter(process: &Process) -> Result<Self, Failure> {
        static CONFINED: LazyLock<Result<(), &str>> = LazyLock::new(confine);
        CONFINED.map_err(Failure::new)?;
        Ok(Self { outer: CURRENT.replace(Some(Rc::new(process.share()))) })
    }

    /// Takes up a change of the working directory.
    pub fn follow(&self, process: &Process) {
        CURRENT.set(Some(Rc::new(process.share())));
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        CURRENT.set(self.outer.take());
    }
}

fn confine() -> Result<(), &'static str> {
    const OWN_LOCAL_TIME: c_int = 2;
    // SAFETY: this runs once, before any other use of the library, and each call gets the arguments that it documents.
    unsafe {
        let compiled_with = |option: &CStr| ffi::sqlite3_compileoption_used(option.as_ptr()) != 0;
        if !compiled_with(c"OMIT_SHARED_CACHE") || !compiled_with(c"MAX_WORKER_THREADS=0") {
            return Err(
                "this build of SQLite lacks the options in .cargo/config.toml, without which it is not confined",
            );
        }
        let configured = [
            ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &allocator::methods()),
            ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0),
            ffi::sqlite3_initialize(),
        ];
        if configured != [ffi::SQLITE_OK; 3] {
            return Err("SQLite could not be set up");
        }
        // A URI can name any registered VFS: the system's reach the host, and "memdb" is shared by the whole process.
        while let Some(other) = ffi::sqlite3_vfs_find(std::ptr::null()).as_mut() {
            ffi::sqlite3_vfs_unregister(other);
        }
        ffi::sqlite3_vfs_register(Box::leak(Box::new(vfs::methods())), 1);
        let local_time: unsafe extern "C" fn(*const c_void, *mut c_void) -> c_int = local_time;
        ffi::sqlite3_test_control(ffi::SQLITE_TESTCTRL_LOCALTIME_FAULT, OWN_LOCAL_TIME, local_time);
    }
    Ok(())
}

/// Takes the place of C's `localtime`, which would use the host's zone.
unsafe extern "C" fn local_time(seconds: *const c_void, fields: *mut c_void) -> c_int {
    let Ok(process) = current() else { return 1 };
    // SAFETY: the library passes a `time_t`, which has 64 bits on all our targets.
    let instant = time::timestamp(unsafe { *seconds.cast::<i64>() }, 0);
    let local = time::zone(process.env.get("TZ")).to_datetime(instant);
    let [second, minute, hour, day, month] =
        [local.second(), local.minute(), local.hour(), local.day(), local.month() - 1].map(c_int::from);
    // SAFETY: it passes a `struct tm`, which starts with these six fields everywhere.
    unsafe { *fields.cast() = [second, minute, hour, day, month, c_int::from(local.year()) - 1900] };
    0
}

/// The library's version and the identity of its source.
pub fn version() -> String {
    // SAFETY: the result is a static string.
    let source = unsafe { CStr::from_ptr(ffi::sqlite3_sourceid()) };
    format!("{} {}", rusqlite::version(), source.to_string_lossy())
}

/// Whether `sql` ends with a whole statement.
pub fn is_complete(sql: &[u8]) -> bool {
    // SAFETY: the text is terminated. The newline ends a comment, which would otherwise count as open.
    unsafe { ffi::sqlite3_complete([sql, b"\n\0"].concat().as_ptr().cast()) != 0 }
}

/// Whether `word` needs quotes to be a name.
pub fn is_keyword(word: &[u8]) -> bool {
    // SAFETY: the length is the slice's.
    c_int::try_from(word.len())
        .is_ok_and(|length| unsafe { ffi::sqlite3_keyword_check(word.as_ptr().cast(), length) } != 0)
}

/// The bytes of a C string; none for a null pointer.
///
/// # Safety
/// `text` is null, or terminated and valid for `'a`.
unsafe fn bytes<'a>(text: *const std::ffi::c_char) -> &'a [u8] {
    // SAFETY: as the caller promises.
    if text.is_null() { b"" } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}
