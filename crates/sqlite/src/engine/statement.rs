//! A compiled statement and its current row.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::slice;

use rusqlite::ffi;

use super::{Database, Error, bytes};

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

/// Its pointer is valid until it is dropped, which is what every call to the library below relies on. The library
/// checks column and parameter numbers itself.
pub struct Statement<'d>(NonNull<ffi::sqlite3_stmt>, PhantomData<&'d Database>);

impl Statement<'_> {
    /// # Safety
    /// `raw` is null, or a statement that nobody else owns, of a connection that outlives the result.
    pub(super) unsafe fn from_raw(raw: *mut ffi::sqlite3_stmt) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    fn error(&self) -> Error {
        // SAFETY: see the type.
        unsafe { Error::last(ffi::sqlite3_db_handle(self.0.as_ptr())) }
    }

    /// Moves to the next row, and returns whether there is one. After the last, the statement can run again.
    pub fn step(&mut self) -> Result<bool, Error> {
        // SAFETY: see the type.
        let code = unsafe { ffi::sqlite3_step(self.0.as_ptr()) };
        if code == ffi::SQLITE_ROW {
            return Ok(true);
        }
        let result = if code == ffi::SQLITE_DONE { Ok(false) } else { Err(self.error()) };
        // SAFETY: see the type.
        unsafe { ffi::sqlite3_reset(self.0.as_ptr()) };
        result
    }

    /// Sets a parameter, counted from 0.
    pub fn bind(&mut self, index: usize, value: Value<'_>) -> Result<(), Error> {
        let (raw, index, copy) = (self.0.as_ptr(), index as c_int + 1, ffi::SQLITE_TRANSIENT());
        // SAFETY: see the type; the library copies the bytes before it returns.
        let code = unsafe {
            match value {
                Value::Null => ffi::sqlite3_bind_null(raw, index),
                Value::Integer(number) => ffi::sqlite3_bind_int64(raw, index, number),
                Value::Real(number) => ffi::sqlite3_bind_double(raw, index, number),
                Value::Text(text) => ffi::sqlite3_bind_text64(
                    raw,
                    index,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    copy,
                    ffi::SQLITE_UTF8 as u8,
                ),
                Value::Blob(data) => {
                    ffi::sqlite3_bind_blob64(raw, index, data.as_ptr().cast(), data.len() as u64, copy)
                }
            }
        };
        if code == ffi::SQLITE_OK { Ok(()) } else { Err(self.error()) }
    }

    /// The names of the parameters; one that has none is `?` and its number.
    pub fn parameters(&self) -> Vec<Vec<u8>> {
        // SAFETY: see the type; the names are copied.
        unsafe {
            let name = |index| match bytes(ffi::sqlite3_bind_parameter_name(self.0.as_ptr(), index)) {
                b"" => format!("?{index}").into_bytes(),
                name => name.to_vec(),
            };
            (1..=ffi::sqlite3_bind_parameter_count(self.0.as_ptr())).map(name).collect()
        }
    }

    /// 1 for `EXPLAIN`, 2 for `EXPLAIN QUERY PLAN`, otherwise 0.
    pub fn explains(&self) -> c_int {
        // SAFETY: see the type.
        unsafe { ffi::sqlite3_stmt_isexplain(self.0.as_ptr()) }
    }

    pub fn column_count(&self) -> usize {
        // SAFETY: see the type.
        unsafe { ffi::sqlite3_column_count(self.0.as_ptr()) as usize }
    }

    pub fn column_names(&self) -> Vec<Vec<u8>> {
        // SAFETY: see the type; the names are copied.
        let name = |column| unsafe { bytes(ffi::sqlite3_column_name(self.0.as_ptr(), column as c_int)) }.to_vec();
        (0..self.column_count()).map(name).collect()
    }

    /// A column as text, up to its first zero byte, as the real shell prints it.
    pub fn text(&mut self, column: usize) -> Option<&[u8]> {
        // SAFETY: see the type; the text lasts until the next call on this statement, which the borrow forbids.
        unsafe {
            let text = ffi::sqlite3_column_text(self.0.as_ptr(), column as c_int);
            (!text.is_null()).then(|| bytes(text.cast()))
        }
    }

    pub fn value(&mut self, column: usize) -> Value<'_> {
        let (raw, index) = (self.0.as_ptr(), column as c_int);
        // SAFETY: as in `text`.
        unsafe {
            match ffi::sqlite3_column_type(raw, index) {
                ffi::SQLITE_INTEGER => Value::Integer(ffi::sqlite3_column_int64(raw, index)),
                ffi::SQLITE_FLOAT => Value::Real(ffi::sqlite3_column_double(raw, index)),
                ffi::SQLITE_TEXT => Value::Text(self.text(column).unwrap_or_default()),
                ffi::SQLITE_BLOB => match ffi::sqlite3_column_blob(raw, index) {
                    data if data.is_null() => Value::Blob(b""),
                    data => {
                        Value::Blob(slice::from_raw_parts(data.cast(), ffi::sqlite3_column_bytes(raw, index) as usize))
                    }
                },
                _ => Value::Null,
            }
        }
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        // SAFETY: see the type; this is the last use.
        unsafe { ffi::sqlite3_finalize(self.0.as_ptr()) };
    }
}
