//! The SQL functions that the real shell adds to the library.

use bstr::ByteSlice;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, Result};
use sunaba_process::Errno;
use sunaba_text::regex::{Dialect, Regex};
use sunaba_vfs::{Timestamp, path};

use super::current;

const FILE_KIND: i64 = 0o170_000;
const DIRECTORY: i64 = 0o040_000;
const SYMLINK: i64 = 0o120_000;

pub fn register(connection: &Connection) -> Result<()> {
    // A database's triggers and views must not touch files.
    let direct = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DIRECTONLY;
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    connection.create_scalar_function(c"readfile", 1, direct, |call| Ok(read_file(call)))?;
    connection.create_scalar_function(c"writefile", -1, direct, |call| write_file(call))?;
    connection.create_scalar_function(c"regexp", 2, pure, |call| regexp(call, ""))?;
    connection.create_scalar_function(c"regexpi", 2, pure, |call| regexp(call, "(?i)"))?;
    rusqlite::vtab::series::load_module(connection)
}

fn failure(message: String) -> Error {
    Error::UserFunctionError(message.into())
}

fn argument(call: &Context<'_>, index: usize) -> Option<Vec<u8>> {
    match call.get_raw(index) {
        ValueRef::Null => None,
        ValueRef::Integer(number) => Some(number.to_string().into_bytes()),
        ValueRef::Real(number) => Some(format!("{number:?}").into_bytes()),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Some(bytes.to_vec()),
    }
}

fn read_file(call: &Context<'_>) -> Option<Vec<u8>> {
    current().ok()?.read_file(&argument(call, 0)?).ok()
}

/// `writefile(NAME, DATA, MODE, MTIME)`: the last two are optional, and the mode can ask for a directory or a link.
fn write_file(call: &Context<'_>) -> Result<Option<i64>> {
    if !(2..=4).contains(&call.len()) {
        return Err(failure("wrong number of arguments to function writefile()".into()));
    }
    let Some(name) = argument(call, 0) else { return Ok(None) };
    let data = argument(call, 1).unwrap_or_default();
    let number = |index| (index < call.len()).then(|| call.get::<i64>(index).ok()).flatten();
    let (mode, modified) = (number(2).unwrap_or(0), number(3));
    let write = || -> Result<Option<i64>, Errno> {
        let process = current()?;
        let fs = process.fs();
        fs.create_dir_all(path::dirname(&name))?;
        let written = match mode & FILE_KIND {
            SYMLINK => return fs.symlink(&data, &name).map(|()| None),
            DIRECTORY => fs.create_dir_all(&name).map(|()| None)?,
            _ => process.write_file(&name, &data).map(|()| Some(data.len() as i64))?,
        };
        if mode != 0 {
            fs.set_mode(&name, mode as u32 & 0o777)?;
        }
        if let Some(seconds) = modified {
            fs.set_times(&name, None, Some(Timestamp { seconds, nanos: 0 }))?;
        }
        Ok(written)
    };
    match write() {
        Err(errno) if call.len() > 2 => Err(failure(format!("failed to write file: {}: {errno}", name.as_bstr()))),
        written => Ok(written.unwrap_or(None)),
    }
}

fn regexp(call: &Context<'_>, flags: &str) -> Result<Option<bool>> {
    let (Some(pattern), Some(subject)) = (argument(call, 0), argument(call, 1)) else { return Ok(None) };
    let regex = call.get_or_create_aux(0, |_| {
        Regex::new(&[flags.as_bytes(), &pattern].concat(), Dialect::Perl).map_err(|error| error.to_string())
    })?;
    regex.is_match(&subject).map(Some).map_err(|error| failure(error.to_string()))
}
