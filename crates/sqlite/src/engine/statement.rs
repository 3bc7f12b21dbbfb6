//! A compiled statement and its current row.

use sunaba_wasm::Fault;

use super::database::DONE;
use super::{Database, Engine, Error};

const ROW: i32 = 100;

#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

pub struct Statement<'d> {
    database: &'d Database,
    address: u32,
    /// The bytes of the column that was last asked for.
    cell: Vec<u8>,
}

impl<'d> Statement<'d> {
    pub(super) fn new(database: &'d Database, address: u32) -> Self {
        Self { database, address, cell: Vec::new() }
    }

    pub fn engine(&self) -> &'d Engine {
        self.database.engine()
    }

    /// Moves to the next row, and returns whether there is one. After the last, the statement can run again.
    pub fn step(&mut self) -> Result<bool, Error> {
        let code = self.engine().invoke(|exports| &exports.step, self.address)?;
        if code == ROW {
            return Ok(true);
        }
        let result = if code == DONE { Ok(false) } else { Err(self.database.last_error()) };
        self.engine().invoke(|exports| &exports.reset, self.address)?;
        result
    }

    /// Sets a parameter, counted from 0.
    pub fn bind(&mut self, index: usize, value: Value<'_>) -> Result<(), Error> {
        let (engine, address, index) = (self.engine(), self.address, index as u32 + 1);
        self.database.expect_ok(match value {
            Value::Null => engine.call("sqlite3_bind_null", (address, index))?,
            Value::Integer(number) => engine.call("sqlite3_bind_int64", (address, index, number))?,
            Value::Real(number) => engine.call("sqlite3_bind_double", (address, index, number))?,
            Value::Text(bytes) | Value::Blob(bytes) => {
                let (block, is_text) = (engine.allocate(bytes)?, matches!(value, Value::Text(_)).into());
                engine.invoke(|exports| &exports.bind_bytes, (address, index, block, bytes.len() as u32, is_text))?
            }
        })
    }

    fn number(&self, export: &str) -> u32 {
        self.engine().call(export, self.address).unwrap_or(0)
    }

    /// The names of the parameters; one that has none is `?` and its number.
    pub fn parameters(&self) -> Vec<Vec<u8>> {
        let name = |index| {
            let name = self.engine().string("sqlite3_bind_parameter_name", (self.address, index)).ok()?;
            Some(if name.is_empty() { format!("?{index}").into_bytes() } else { name })
        };
        (1..=self.number("sqlite3_bind_parameter_count").min(u16::MAX.into())).map_while(name).collect()
    }

    /// 1 for `EXPLAIN`, 2 for `EXPLAIN QUERY PLAN`, otherwise 0.
    pub fn explains(&self) -> u32 {
        self.number("sqlite3_stmt_isexplain")
    }

    /// The library counts them in 16 bits, whatever it answers.
    pub fn column_count(&self) -> usize {
        usize::from(self.number("sqlite3_column_count") as u16)
    }

    pub fn column_names(&self) -> Vec<Vec<u8>> {
        let name = |column| self.engine().string("sqlite3_column_name", (self.address, column as u32));
        (0..self.column_count()).map(|column| name(column).unwrap_or_default()).collect()
    }

    /// A column as text, up to its first zero byte, as the real shell prints it.
    pub fn text(&mut self, column: usize) -> Option<&[u8]> {
        if let Ok(Value::Text(text)) = self.column(column, true) { Some(text) } else { None }
    }

    pub fn value(&mut self, column: usize) -> Value<'_> {
        self.column(column, false).unwrap_or(Value::Null)
    }

    fn column(&mut self, column: usize, as_text: bool) -> Result<Value<'_>, Fault> {
        const INTEGER: i32 = 1;
        const FLOAT: i32 = 2;
        const TEXT: i32 = 3;
        const BLOB: i32 = 4;
        let engine = self.engine();
        let kind = engine.invoke(|exports| &exports.column, (self.address, column as u32, as_text.into()))?;
        let [low, high, length] = engine.results()?;
        let bits = u64::from(high) << 32 | u64::from(low);
        if matches!(kind, TEXT | BLOB) {
            self.cell.clear();
            engine.with_memory(|memory| memory.bytes(low, length).map(|bytes| self.cell.extend_from_slice(bytes)))?;
        }
        Ok(match kind {
            INTEGER => Value::Integer(bits.cast_signed()),
            FLOAT => Value::Real(f64::from_bits(bits)),
            TEXT => Value::Text(&self.cell),
            BLOB => Value::Blob(&self.cell),
            _ => Value::Null,
        })
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        let _ = self.engine().call::<_, i32>("sqlite3_finalize", self.address);
    }
}
