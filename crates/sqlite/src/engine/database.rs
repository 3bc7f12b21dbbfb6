//! A connection. SQL and names are bytes, as they are for the real shell, which rusqlite's own methods do not allow.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;
use std::time::Duration;

use rusqlite::{Connection, ffi};

use super::{Statement, Value, bytes, current, functions};

/// Instructions of the library's machine between two looks at the process.
const INSTRUCTIONS_PER_CHECK: c_int = 500;
/// What older versions use and most people expect; the library's default of 17 turns 0.1 + 0.2 into a long number.
const DIGITS: c_int = 15;
/// They would change the library for every sandbox.
const PROCESS_WIDE_PRAGMAS: [&str; 4] =
    ["hard_heap_limit", "soft_heap_limit", "temp_store_directory", "data_store_directory"];

/// What the library reported.
#[derive(Debug)]
pub struct Error {
    pub code: c_int,
    pub message: String,
    /// Where in the statement, if it says.
    pub offset: Option<usize>,
}

impl Error {
    fn new(message: impl ToString) -> Self {
        Self { code: ffi::SQLITE_ERROR, message: message.to_string(), offset: None }
    }

    /// # Safety
    /// `database` is null or a connection.
    pub(super) unsafe fn last(database: *mut ffi::sqlite3) -> Self {
        // SAFETY: as the caller promises; the message is copied at once.
        unsafe {
            Self {
                code: ffi::sqlite3_errcode(database) & 0xff,
                message: String::from_utf8_lossy(bytes(ffi::sqlite3_errmsg(database))).into_owned(),
                offset: usize::try_from(ffi::sqlite3_error_offset(database)).ok(),
            }
        }
    }
}

/// How to open a database.
#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Create,
    ReadOnly,
}

pub struct Database(Connection);

impl Database {
    pub fn open(name: &[u8], how: Open) -> Result<Self, Error> {
        let name = CString::new(name).map_err(Error::new)?;
        let access = match how {
            Open::Create => ffi::SQLITE_OPEN_READWRITE | ffi::SQLITE_OPEN_CREATE,
            Open::ReadOnly => ffi::SQLITE_OPEN_READONLY,
        };
        let flags = access | ffi::SQLITE_OPEN_URI | ffi::SQLITE_OPEN_NOMUTEX;
        let mut raw = ptr::null_mut();
        // SAFETY: each call gets the arguments that it documents, and the connection is closed on every path.
        let connection = unsafe {
            if ffi::sqlite3_open_v2(name.as_ptr(), &mut raw, flags, ptr::null()) != ffi::SQLITE_OK {
                let error = Error::last(raw);
                ffi::sqlite3_close(raw);
                return Err(error);
            }
            for option in [ffi::SQLITE_DBCONFIG_ENABLE_FKEY, ffi::SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION] {
                ffi::sqlite3_db_config(raw, option, 0, ptr::null_mut::<c_int>());
            }
            ffi::sqlite3_test_control(ffi::SQLITE_TESTCTRL_FP_DIGITS, raw, DIGITS, ptr::null_mut::<c_int>());
            ffi::sqlite3_progress_handler(raw, INSTRUCTIONS_PER_CHECK, Some(is_killed), ptr::null_mut());
            ffi::sqlite3_set_authorizer(raw, Some(authorize), ptr::null_mut());
            Connection::from_handle_owned(raw).map_err(Error::new)?
        };
        functions::register(&connection).map_err(Error::new)?;
        Ok(Self(connection))
    }

    fn raw(&self) -> *mut ffi::sqlite3 {
        // SAFETY: the pointer is only used while `self` is borrowed, and never closed.
        unsafe { self.0.handle() }
    }

    fn last_error(&self) -> Error {
        // SAFETY: the connection is open.
        unsafe { Error::last(self.raw()) }
    }

    /// Compiles the first statement of `sql`, if it has one, and moves `sql` past it.
    ///
    /// Unless `sql` ends with a zero byte, the library copies all of it first.
    pub fn prepare_next(&self, sql: &mut &[u8]) -> Result<Option<Statement<'_>>, Error> {
        let length = c_int::try_from(sql.len()).map_err(|_| Error::new("statement too long"))?;
        let (mut raw, mut rest) = (ptr::null_mut(), ptr::null());
        // SAFETY: the length is the slice's, `rest` points into it, and the statement borrows the connection.
        unsafe {
            if ffi::sqlite3_prepare_v2(self.raw(), sql.as_ptr().cast(), length, &mut raw, &mut rest) != ffi::SQLITE_OK {
                return Err(self.last_error());
            }
            *sql = &sql[rest.cast::<u8>().offset_from_unsigned(sql.as_ptr())..];
            Ok(Statement::from_raw(raw))
        }
    }

    pub fn prepare(&self, mut sql: &[u8]) -> Result<Statement<'_>, Error> {
        self.prepare_next(&mut sql)?.ok_or_else(|| Error::new("empty statement"))
    }

    /// All rows of a small query, as text.
    pub fn query(&self, sql: impl AsRef<[u8]>, parameters: &[&[u8]]) -> Result<Vec<Vec<Vec<u8>>>, Error> {
        let mut statement = self.prepare(sql.as_ref())?;
        for (index, parameter) in parameters.iter().enumerate() {
            statement.bind(index, Value::Text(parameter))?;
        }
        let (mut rows, columns) = (Vec::new(), statement.column_count());
        while statement.step()? {
            let text = |column| statement.text(column).unwrap_or_default().to_vec();
            rows.push((0..columns).map(text).collect());
        }
        Ok(rows)
    }

    /// The first column of a small query.
    pub fn list(&self, sql: impl AsRef<[u8]>, parameters: &[&[u8]]) -> Result<Vec<Vec<u8>>, Error> {
        Ok(self.query(sql, parameters)?.into_iter().filter_map(|row| row.into_iter().next()).collect())
    }

    pub fn execute(&self, sql: impl AsRef<[u8]>) -> Result<(), Error> {
        self.query(sql, &[]).map(drop)
    }

    /// Whether the table exists, without the cost of a failed statement.
    pub fn has_temporary_table(&self, name: &std::ffi::CStr) -> bool {
        let (none, no) = (ptr::null_mut(), ptr::null_mut());
        let schema = c"temp".as_ptr();
        // SAFETY: the names are terminated, and every result is declined.
        unsafe {
            ffi::sqlite3_table_column_metadata(self.raw(), schema, name.as_ptr(), ptr::null(), none, none, no, no, no)
                == 0
        }
    }

    /// The rows that the last statement changed, and that all have.
    pub fn changes(&self) -> (u64, u64) {
        (self.0.changes(), self.0.total_changes())
    }

    pub fn in_transaction(&self) -> bool {
        !self.0.is_autocommit()
    }

    pub fn is_read_only(&self, schema: &[u8]) -> bool {
        self.0.is_readonly(&*String::from_utf8_lossy(schema)).unwrap_or(false)
    }

    pub fn set_busy_timeout(&self, timeout: Duration) -> Result<(), Error> {
        self.0.busy_timeout(timeout.min(Duration::from_millis(c_int::MAX as u64))).map_err(Error::new)
    }

    /// Replaces a schema of this database with a copy of one of `source`.
    pub fn copy_from(&self, schema: &[u8], source: &Self, source_schema: &[u8]) -> Result<(), Error> {
        const PAGES_PER_CHECK: c_int = 100;
        let (to, from) = (CString::new(schema).map_err(Error::new)?, CString::new(source_schema).map_err(Error::new)?);
        // SAFETY: both connections are open and outlive the backup, which is always finished.
        unsafe {
            let backup = ffi::sqlite3_backup_init(self.raw(), to.as_ptr(), source.raw(), from.as_ptr());
            if backup.is_null() {
                return Err(self.last_error());
            }
            let mut code = ffi::SQLITE_OK;
            while code == ffi::SQLITE_OK && is_killed(ptr::null_mut()) == 0 {
                code = ffi::sqlite3_backup_step(backup, PAGES_PER_CHECK);
            }
            ffi::sqlite3_backup_finish(backup);
            let message = String::from_utf8_lossy(bytes(ffi::sqlite3_errstr(code)));
            if code == ffi::SQLITE_DONE { Ok(()) } else { Err(Error::new(message)) }
        }
    }
}

extern "C" fn is_killed(_: *mut c_void) -> c_int {
    current().and_then(|process| process.check()).is_err().into()
}

unsafe extern "C" fn authorize(
    _: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    _schema: *const c_char,
    _trigger: *const c_char,
) -> c_int {
    // SAFETY: the library passes terminated names or null.
    let names = |name, wanted: &str| unsafe { bytes(name) }.eq_ignore_ascii_case(wanted.as_bytes());
    let denied = match action {
        ffi::SQLITE_PRAGMA => PROCESS_WIDE_PRAGMAS.iter().any(|pragma| names(first, pragma)),
        // It reads and sets C pointers.
        ffi::SQLITE_FUNCTION => names(second, "fts3_tokenizer"),
        _ => false,
    };
    if denied { ffi::SQLITE_DENY } else { ffi::SQLITE_OK }
}
