//! Printing the rows of a statement in each of the shell's modes.

mod explain;
pub mod quote;
mod rows;
mod table;

use sunaba_process::{Failure, Process, Stream};

use crate::engine::{self, Statement};

const BLOCK: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Ascii,
    Box,
    Column,
    Csv,
    Html,
    Insert,
    Json,
    Line,
    List,
    Markdown,
    Quote,
    Table,
    Tcl,
}

impl Mode {
    pub const NAMES: [(&str, Self); 13] = [
        ("line", Self::Line),
        ("column", Self::Column),
        ("list", Self::List),
        ("html", Self::Html),
        ("tcl", Self::Tcl),
        ("csv", Self::Csv),
        ("table", Self::Table),
        ("insert", Self::Insert),
        ("quote", Self::Quote),
        ("ascii", Self::Ascii),
        ("markdown", Self::Markdown),
        ("box", Self::Box),
        ("json", Self::Json),
    ];

    pub fn is_columnar(self) -> bool {
        matches!(self, Self::Box | Self::Column | Self::Markdown | Self::Table)
    }
}

/// How the columnar modes treat a cell.
#[derive(Clone, Copy, Default)]
pub struct Cells {
    /// The longest line; 0 for no limit.
    pub wrap: usize,
    pub by_words: bool,
    pub quoted: bool,
}

#[derive(Clone)]
pub struct Format {
    pub mode: Mode,
    /// `None` until the user chooses.
    pub headers: Option<bool>,
    pub column_separator: Vec<u8>,
    pub row_separator: Vec<u8>,
    pub null: Vec<u8>,
    /// A negative width aligns to the right.
    pub widths: Vec<i64>,
    pub cells: Cells,
    /// The target of insert mode, as SQL.
    pub table: Vec<u8>,
    /// Whether insert mode leaves line breaks in strings as they are.
    pub raw_newlines: bool,
    /// Whether `EXPLAIN` has a layout of its own.
    pub explain: bool,
}

impl Default for Format {
    fn default() -> Self {
        Self {
            mode: Mode::List,
            headers: None,
            column_separator: b"|".into(),
            row_separator: b"\n".into(),
            null: Vec::new(),
            widths: Vec::new(),
            cells: Cells::default(),
            table: Vec::new(),
            raw_newlines: false,
            explain: true,
        }
    }
}

impl Format {
    pub fn shows_headers(&self) -> bool {
        self.headers == Some(true)
    }

    pub fn separate(&mut self, columns: &str, rows: &str) {
        (self.column_separator, self.row_separator) = (columns.into(), rows.into());
    }

    /// Runs `statement` and prints its rows.
    pub fn print(&self, statement: &mut Statement<'_>, out: &mut Sink<'_>) -> Result<(), Problem> {
        match statement.explains() {
            1 if self.explain => explain::program(statement, out),
            2 if self.explain => explain::plan(statement, out),
            _ if self.mode.is_columnar() => table::print(self, statement, out),
            _ => rows::print(self, statement, out),
        }
    }
}

/// Why a statement or a dot command did not finish.
pub enum Problem {
    /// The library refused; the shell goes on.
    Sql(engine::Error),
    /// A dot command was wrong; the shell goes on.
    Command(String),
    /// The shell cannot go on, or was told to end.
    Fatal(Failure),
}

impl From<engine::Error> for Problem {
    fn from(error: engine::Error) -> Self {
        Self::Sql(error)
    }
}

impl From<Failure> for Problem {
    fn from(failure: Failure) -> Self {
        Self::Fatal(failure)
    }
}

impl From<sunaba_process::Errno> for Problem {
    fn from(errno: sunaba_process::Errno) -> Self {
        Self::Fatal(errno.into())
    }
}

/// Where results go. Push to `buffer`, and call `advance` after each row and `flush` at the end.
pub struct Sink<'a> {
    pub process: &'a Process,
    /// `None` for standard output.
    pub file: Option<&'a Stream>,
    pub buffer: Vec<u8>,
}

impl Sink<'_> {
    pub fn put(&mut self, text: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(text.as_ref());
    }

    /// Writes `parts` and a newline.
    pub fn line(&mut self, parts: &[&[u8]]) -> Result<(), Failure> {
        parts.iter().for_each(|part| self.put(part));
        self.put("\n");
        self.advance()
    }

    pub fn repeat(&mut self, text: &str, count: usize) {
        (0..count).for_each(|_| self.put(text));
    }

    pub fn advance(&mut self) -> Result<(), Failure> {
        if self.buffer.len() < BLOCK { Ok(()) } else { self.flush() }
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        match self.file {
            Some(file) => file.write_all(&self.buffer).map_err(Failure::Write)?,
            None => self.process.stdout().write_all(&self.buffer)?,
        }
        self.buffer.clear();
        Ok(())
    }
}
