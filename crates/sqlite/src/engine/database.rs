//! A connection. SQL and names are bytes, as they are for the real shell.

use std::time::Duration;

use sunaba_wasm::Fault;

use super::{Engine, Statement, Text, Value};

pub(super) const OK: i32 = 0;
const ERROR: i32 = 1;
pub(super) const DONE: i32 = 101;

/// What the library reported.
#[derive(Debug)]
pub struct Error {
    pub code: i32,
    pub message: String,
    /// Where in the statement, if it says.
    pub offset: Option<usize>,
}

impl Error {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { code: ERROR, message: message.to_string(), offset: None }
    }
}

/// The shell finds the fault itself, with [`Engine::check`], before it reports an error.
impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::new(fault)
    }
}

/// How to open a database.
#[derive(Clone, Copy, PartialEq)]
pub enum Open {
    Create,
    ReadOnly,
}

pub struct Database {
    engine: Engine,
    address: u32,
}

impl Database {
    pub fn open(engine: &Engine, name: &[u8], how: Open) -> Result<Self, Error> {
        const READONLY: i32 = 1;
        const READWRITE_OR_CREATE: i32 = 2 | 4;
        const URI: i32 = 64;
        if name.contains(&0) {
            return Err(Error::new("the name has a zero byte"));
        }
        let flags = URI | if how == Open::Create { READWRITE_OR_CREATE } else { READONLY };
        let name = engine.text(name)?;
        let code = engine.call("sqlite3_open_v2", (name.address, engine.0.results, flags, 0))?;
        let database = Self { engine: engine.clone(), address: engine.results()?[0] };
        database.expect_ok(code)?;
        Ok(database)
    }

    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(super) fn last_error(&self) -> Error {
        let ask = || {
            Ok::<_, Fault>(Error {
                code: self.engine.call::<_, i32>("sqlite3_errcode", self.address)? & 0xff,
                message: String::from_utf8_lossy(&self.engine.string("sqlite3_errmsg", self.address)?).into_owned(),
                offset: usize::try_from(self.engine.call::<_, i32>("sqlite3_error_offset", self.address)?).ok(),
            })
        };
        ask().unwrap_or_else(Error::from)
    }

    pub(super) fn expect_ok(&self, code: i32) -> Result<(), Error> {
        if code == OK { Ok(()) } else { Err(self.last_error()) }
    }

    /// Compiles the first statement of `rest`, if it has one, and moves past it. `rest` is the end of what `script` holds.
    pub fn prepare_next(&self, script: &Text, rest: &mut &[u8]) -> Result<Option<Statement<'_>>, Error> {
        let (engine, length) = (&self.engine, rest.len() as u32);
        let (start, out) = (script.address.wrapping_add(script.length - length), engine.0.results);
        // With the terminator, the library need not copy the text.
        self.expect_ok(
            engine.call("sqlite3_prepare_v2", (self.address, start, length + 1, out, out.wrapping_add(4)))?,
        )?;
        let [statement, end, _] = engine.results()?;
        *rest = rest.get(end.wrapping_sub(start) as usize..).unwrap_or_default();
        Ok((statement != 0).then(|| Statement::new(self, statement)))
    }

    pub fn prepare(&self, mut sql: &[u8]) -> Result<Statement<'_>, Error> {
        self.prepare_next(&self.engine.text(sql)?, &mut sql)?.ok_or_else(|| Error::new("empty statement"))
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

    /// Whether the export `question` answers 1 about `name`.
    fn says(&self, question: &str, name: &[u8]) -> bool {
        self.engine.text(name).is_ok_and(|name| self.engine.call(question, (self.address, name.address)) == Ok(1))
    }

    /// Whether the table exists, without the cost of a failed statement.
    pub fn has_temporary_table(&self, name: &[u8]) -> bool {
        self.says("has_temporary_table", name)
    }

    pub fn is_read_only(&self, schema: &[u8]) -> bool {
        self.says("sqlite3_db_readonly", schema)
    }

    /// The rows that the last statement changed, and that all have.
    pub fn changes(&self) -> [u64; 2] {
        ["sqlite3_changes64", "sqlite3_total_changes64"].map(|name| self.engine.call(name, self.address).unwrap_or(0))
    }

    pub fn in_transaction(&self) -> bool {
        self.engine.call("sqlite3_get_autocommit", self.address) == Ok(0)
    }

    pub fn set_busy_timeout(&self, timeout: Duration) -> Result<(), Error> {
        let milliseconds = i32::try_from(timeout.as_millis()).unwrap_or(i32::MAX);
        self.expect_ok(self.engine.call("sqlite3_busy_timeout", (self.address, milliseconds))?)
    }

    /// Replaces a schema of this database with a copy of one of `source`.
    pub fn copy_from(&self, schema: &[u8], source: &Self, source_schema: &[u8]) -> Result<(), Error> {
        const ALL_PAGES: i32 = -1;
        let engine = &self.engine;
        let (to, from) = (engine.text(schema)?, engine.text(source_schema)?);
        let backup: u32 =
            engine.call("sqlite3_backup_init", (self.address, to.address, source.address, from.address))?;
        if backup == 0 {
            return Err(self.last_error());
        }
        let code: i32 = engine.call("sqlite3_backup_step", (backup, ALL_PAGES))?;
        engine.call::<_, i32>("sqlite3_backup_finish", backup)?;
        if code == DONE {
            Ok(())
        } else {
            Err(Error::new(String::from_utf8_lossy(&engine.string("sqlite3_errstr", code)?)))
        }
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.engine.call::<_, i32>("sqlite3_close", self.address);
    }
}
