//! `.import`: delimited text into a table.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use sunaba_process::{Errno, Reader};
use sunaba_text::utf8::BOM;

use super::Shell;
use super::dot::{Done, Words, integer, option, refuse};
use crate::engine::{Database, Value};
use crate::output::{Mode, Problem, quote};

/// Reads records as the real shell does, which keeps a stray quotation mark and warns where a CSV library would not.
struct Records<'a> {
    shell: &'a Shell<'a>,
    reader: Reader<'a>,
    name: &'a [u8],
    /// Between fields and between records.
    separators: (u8, u8),
    quoting: bool,
    line: usize,
    /// The fields of the last record, end to end, and where each ends.
    text: Vec<u8>,
    ends: Vec<usize>,
    /// Whether the input ended after a separator. The field that it announced counts, and is NULL.
    open_ended: bool,
}

impl Records<'_> {
    fn warn(&self, line: usize, message: impl std::fmt::Display) {
        self.shell.complain(format!("{}:{line}: {message}", self.name.as_bstr()));
    }

    fn peek(&mut self) -> Result<Option<u8>, Errno> {
        Ok(self.reader.fill()?.first().copied())
    }

    /// Copies up to the next `first` or `second`, which is consumed and returned.
    fn copy_until(&mut self, first: u8, second: u8) -> Result<Option<u8>, Errno> {
        loop {
            let block = self.reader.fill()?;
            let found = memchr::memchr2(first, second, block).map(|at| (at, block[at]));
            let length = found.map_or(block.len(), |found| found.0);
            self.text.extend_from_slice(&block[..length]);
            self.reader.consume(length + usize::from(found.is_some()));
            if found.is_some() || length == 0 {
                self.line += usize::from(found.is_some_and(|found| found.1 == self.separators.1));
                return Ok(found.map(|found| found.1));
            }
        }
    }

    /// Reads a field after its opening quotation mark, and returns the separator that ends it.
    fn quoted_field(&mut self) -> Result<Option<u8>, Errno> {
        let (first_line, (column, row)) = (self.line, self.separators);
        while let Some(byte) = self.copy_until(b'"', row)? {
            let mut returned = false;
            if byte == b'"' {
                returned = self.peek()? == Some(b'\r');
                self.reader.consume(returned.into());
                // A quotation mark ends the field only before a separator, a CRLF or the end. Two stand for one.
                match self.peek()? {
                    Some(b'"') if !returned => self.reader.consume(1),
                    None if !returned => return Ok(None),
                    Some(next) if next == row || (next == column && !returned) => return self.copy_until(column, row),
                    _ if returned => {}
                    _ => self.warn(self.line, "unescaped \" character"),
                }
            }
            self.text.push(byte);
            self.text.extend(returned.then_some(b'\r'));
        }
        self.warn(first_line, "unterminated \"-quoted field");
        Ok(None)
    }

    /// Reads the next record, and returns whether there was one.
    fn advance(&mut self) -> Result<bool, Errno> {
        self.text.clear();
        self.ends.clear();
        while let Some(first) = self.peek()? {
            let start = self.text.len();
            let separator = if self.quoting && first == b'"' {
                self.reader.consume(1);
                self.quoted_field()?
            } else {
                let separator = self.copy_until(self.separators.0, self.separators.1)?;
                if self.quoting && separator == Some(self.separators.1) && self.text[start..].ends_with(b"\r") {
                    self.text.pop();
                }
                separator
            };
            self.ends.push(self.text.len());
            if separator != Some(self.separators.0) {
                return Ok(true);
            }
        }
        self.open_ended = !self.ends.is_empty();
        Ok(!self.ends.is_empty())
    }

    fn field(&self, index: usize) -> Option<&[u8]> {
        Some(
            &self.text[index.checked_sub(1).map_or(Some(0), |before| self.ends.get(before).copied())?
                ..*self.ends.get(index)?],
        )
    }
}

/// Creates `table` with the next record as the names of its columns. Names that repeat get their position added.
fn create(database: &Database, table: &[u8], records: &mut Records<'_>) -> Result<Vec<u8>, Problem> {
    if !records.advance()? {
        return refuse(format_args!("{}: empty file", records.name.as_bstr()));
    }
    let names: Vec<_> =
        (0..).map_while(|index| records.field(index)).map(|name| if name.is_empty() { b"?" } else { name }).collect();
    let mut counts = BTreeMap::new();
    names.iter().for_each(|name| *counts.entry(name.to_ascii_lowercase()).or_insert(0) += 1);
    let is_repeated = |name: &[u8]| counts[&name.to_ascii_lowercase()] > 1;
    let numbered = |index: usize, width: usize| [names[index], format!("_{:0width$}", index + 1).as_bytes()].concat();
    // The numbers get more zeros until no new name is one that the header has.
    let is_free = |&width: &usize| {
        let mut repeated = (0..names.len()).filter(|&index| is_repeated(names[index]));
        repeated.all(|index| !counts.contains_key(&numbered(index, width).to_ascii_lowercase()))
    };
    let width = (names.len().to_string().len()..).find(is_free).unwrap_or_default();
    let (mut sql, mut renames) = ([b"CREATE TABLE ", table, b"(\n"].concat(), Vec::new());
    for (index, &name) in names.iter().enumerate() {
        let mut column = name.to_vec();
        if is_repeated(name) {
            column = numbered(index, width);
            renames.push([name, &column].map(|name| quote::enclosed(b'"', name)).join(&b" to "[..]));
        }
        sql.extend_from_slice(if index == 0 {
            b""
        } else if index % 4 == 0 {
            b",\n "
        } else {
            b", "
        });
        sql.extend([&quote::enclosed(b'"', &column)[..], b" TEXT"].concat());
    }
    if !renames.is_empty() {
        let title = format!("Columns renamed during .import {} due to duplicates:\n", records.name.as_bstr());
        records.shell.complain([title.as_bytes(), &renames.join(&b",\n"[..])].concat());
    }
    sql.push(b')');
    database.execute(&sql)?;
    Ok(sql)
}

/// Inserts the remaining records, and counts those that went in and those that did not.
fn insert(database: &Database, table: &[u8], records: &mut Records<'_>) -> Result<(usize, usize), Problem> {
    let columns = database.prepare(&[b"SELECT * FROM ", table].concat())?.column_count();
    let places = vec!["?"; columns].join(",");
    let mut statement = database.prepare(&[b"INSERT INTO ", table, b" VALUES(", places.as_bytes(), b")"].concat())?;
    let (mut added, mut failed, mut line) = (0, 0, records.line);
    while records.advance()? {
        let found = records.ends.len() + usize::from(records.open_ended);
        if found != columns {
            let remedy = if found < columns { "filling the rest with NULL" } else { "extras ignored" };
            records.warn(line, format_args!("expected {columns} columns but found {found} - {remedy}"));
        }
        for column in 0..columns {
            statement.bind(column, records.field(column).map_or(Value::Null, Value::Text))?;
        }
        match statement.step() {
            Ok(_) => added += 1,
            Err(error) => {
                // A row that is refused is only warned of, but a kill must end the import.
                records.shell.check()?;
                records.warn(line, format_args!("INSERT failed: {}", error.message));
                failed += 1;
            }
        }
        line = records.line;
    }
    Ok((added, failed))
}

pub fn run(shell: &mut Shell<'_>, words: Words<'_>) -> Done {
    let format = &shell.format;
    let mut separators = (&format.column_separator[..], &format.row_separator[..]);
    if separators.1 == b"\r\n" {
        separators.1 = b"\n";
    }
    let mut resets_rows = format.mode == Mode::Csv && format.row_separator == b"\r\n";
    let (mut quoting, mut skip, mut verbose, mut table) = (format.mode != Mode::Ascii, 0, false, Vec::new());
    let mut operands = Vec::new();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        match (option(word), words.as_slice().first()) {
            (None, _) => operands.push(&word[..]),
            (Some(b"csv"), _) => (separators, quoting, resets_rows) = ((&b","[..], &b"\n"[..]), true, false),
            (Some(b"ascii"), _) => (separators, quoting, resets_rows) = ((&b"\x1f"[..], &b"\x1e"[..]), false, false),
            (Some(b"v"), _) => verbose = true,
            (Some(b"skip"), Some(value)) => skip = integer(words.next().unwrap_or(value)),
            (Some(b"schema"), Some(value)) => {
                table = [&quote::enclosed(b'"', words.next().unwrap_or(value))[..], b"."].concat()
            }
            (Some(_), _) => return refuse(format_args!("ERROR: unknown option: \"{}\"", word.as_bstr())),
        }
    }
    let [file, name] = operands[..] else { return refuse("ERROR: .import needs a FILE and a TABLE") };
    let (&[column], &[row]) = separators else {
        let which = if separators.0.len() == 1 { "row" } else { "column" };
        return refuse(format_args!("Error: multi-character {which} separators not allowed for import"));
    };
    table.extend(quote::enclosed(b'"', name));
    // The real shell keeps the plain newline for later output too, and scripts have come to show it.
    if resets_rows {
        shell.format.row_separator = b"\n".into();
    }

    let shell = &*shell;
    let database = shell.database()?;
    let Ok((input, _)) = shell.connect(file, false) else {
        return refuse(format_args!("Error: cannot open \"{}\"", file.as_bstr()));
    };
    let mut reader = shell.process.reader(input);
    // A pipe may deliver the byte order mark in pieces.
    while reader.buffered().len() < 3 && reader.read_more()? {}
    reader.consume(if reader.buffered().starts_with(BOM) { BOM.len() } else { 0 });
    let name = if file.starts_with(b"|") { b"<pipe>" } else { file };
    let mut records = Records {
        shell,
        reader,
        name,
        separators: (column, row),
        quoting,
        line: 1,
        text: Vec::new(),
        ends: Vec::new(),
        open_ended: false,
    };
    while skip > 0 && records.advance()? {
        skip -= 1;
    }
    if database
        .prepare(&[b"SELECT * FROM ", &table[..]].concat())
        .is_err_and(|error| error.message.starts_with("no such table"))
    {
        let definition = create(database, &table, &mut records)?;
        if verbose {
            shell.say([&definition[..], b"\n"].concat())?;
        }
    }
    // One transaction for all rows, since a commit for each would be slow. The script's own is left open.
    let own_transaction = !database.in_transaction();
    if own_transaction {
        database.execute("BEGIN")?;
    }
    let counts = insert(database, &table, &mut records);
    // Some errors, such as a full disk, may have made SQLite roll back already.
    if own_transaction && database.in_transaction() {
        database.execute(if counts.is_ok() { "COMMIT" } else { "ROLLBACK" })?;
    }
    let (added, failed) = counts?;
    if verbose {
        shell.say(format!("Added {added} rows with {failed} errors using {} lines of input", records.line - 1))?;
    }
    Ok(())
}
