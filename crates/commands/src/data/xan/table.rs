//! A subcommand's arguments, and the CSV that it reads and writes.

use std::cell::Cell;
use std::io;
use std::str::FromStr;

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Errno, Failure, OpenOptions, Parsed, Process, Reader};

use super::{Result, selection};

/// One run of a subcommand.
pub(super) struct Job<'a> {
    pub process: &'a Process,
    pub parsed: Parsed<'a>,
    pub usage: &'static str,
}

pub(super) fn csv_failure(error: csv::Error) -> Failure {
    match error.kind() {
        // A kill or a closed pipe must come out as itself, and not as a fault of the CSV.
        csv::ErrorKind::Io(error) if let Some(errno) = Errno::inside(error) => errno.into(),
        _ => Failure::new(error),
    }
}

fn delimiter_of(file: &[u8]) -> u8 {
    match file.rsplit_str(".").next() {
        Some(b"tsv" | b"tab") => b'\t',
        Some(b"ssv" | b"scsv") => b';',
        Some(b"psv") => b'|',
        _ => b',',
    }
}

impl<'a> Job<'a> {
    pub fn has(&self, option: &str) -> bool {
        self.parsed.has(option)
    }

    pub fn text(&self, option: &str) -> Option<&'a [u8]> {
        self.parsed.last(option).map(|given| given.bytes())
    }

    pub fn number<T: FromStr>(&self, option: &str) -> Result<Option<T>> {
        self.parsed.last(option).map(|given| given.parse(option)).transpose()
    }

    pub fn character(&self, option: &str) -> Result<Option<u8>> {
        match self.text(option) {
            None => Ok(None),
            Some(b"\\t") => Ok(Some(b'\t')),
            Some([byte]) => Ok(Some(*byte)),
            Some(_) => Err(Failure::new(format_args!("--{option} takes one ASCII character"))),
        }
    }

    pub fn misuse(&self) -> Failure {
        Failure::new(format_args!("usage: xan {}", self.usage))
    }

    /// The `N` operands that come before the optional file, and that file.
    pub fn operands<const N: usize>(&self) -> Result<([&'a [u8]; N], &'a [u8])> {
        match self.parsed.operands.split_first_chunk() {
            Some((first, [])) => Ok((*first, b"-")),
            Some((first, [file])) => Ok((*first, file)),
            _ => Err(self.misuse()),
        }
    }

    /// Those operands, and the file's table.
    pub fn input<const N: usize>(&self) -> Result<([&'a [u8]; N], Table<'a>)> {
        let (operands, file) = self.operands()?;
        Ok((operands, self.open(file)?))
    }

    pub fn reader(&self, file: &[u8]) -> Result<Reader<'a>> {
        self.process
            .input(file)
            .map_err(|errno| Failure::new(format_args!("failed to open {}: {errno}", file.as_bstr())))
    }

    pub fn open(&self, file: &[u8]) -> Result<Table<'a>> {
        let (has_headers, mut input) = (!self.has("no-headers"), self.reader(file)?);
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = input.fill()? {
            return Err(Failure::new(format_args!("{} is UTF-16; convert it with iconv -f UTF-16", file.as_bstr())));
        }
        let delimiter = self.character("delimiter")?.unwrap_or(delimiter_of(file));
        let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(has_headers).from_reader(input);
        // With -n this only looks at the first row, to count the columns. It is still read as data.
        let first = reader.byte_headers().map_err(csv_failure)?;
        let headers = if has_headers { first.clone() } else { (0..first.len()).map(|at| at.to_string()).collect() };
        Ok(Table { process: self.process, reader, headers, copies: Cell::new(1) })
    }

    /// Standard output, or the file that `-o` names.
    pub fn sink(&self) -> Result<Box<dyn io::Write + 'a>> {
        let Some(file) = self.text("output").filter(|file| *file != b"-") else {
            return Ok(Box::new(self.process.stdout()));
        };
        // Rows are streamed, so opening an input for writing would empty it before it is read.
        let (fs, stdin) = (self.process.fs(), self.process.stream(0).and_then(|input| input.metadata()));
        let mut inputs = self.parsed.operands.iter().map(|name| fs.metadata(name)).chain([stdin]).flatten();
        if fs.metadata(file).is_ok_and(|output| output.is_file() && inputs.any(|input| input.is_same_file(&output))) {
            return Err(Failure::new(format_args!("{} is both input and output", file.as_bstr())));
        }
        let opened = self.process.open(file, &OpenOptions::WRITE);
        Ok(Box::new(io::BufWriter::new(
            opened.map_err(|errno| Failure::new(format_args!("failed to create {}: {errno}", file.as_bstr())))?,
        )))
    }

    /// Writes a table: `headers`, unless `-n` was given, then whatever `rows` adds.
    pub fn write<T: AsRef<[u8]>>(
        &self,
        headers: impl IntoIterator<Item = T>,
        rows: impl FnOnce(&mut Writer) -> Result,
    ) -> Result {
        self.write_report(headers.into_iter().filter(|_| !self.has("no-headers")), rows)
    }

    /// Writes a table that has its own headers even if the input has none.
    pub fn write_report<T: AsRef<[u8]>>(
        &self,
        headers: impl IntoIterator<Item = T>,
        rows: impl FnOnce(&mut Writer) -> Result,
    ) -> Result {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(
            self.character("out-delimiter")?
                .or(self.has("tabs").then_some(b'\t'))
                .unwrap_or(self.text("output").map_or(b',', delimiter_of)),
        );
        builder.terminator(if self.has("crlf") { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') });
        builder.quote(self.character("quote")?.unwrap_or(b'"')).quote_style(
            match (self.has("quote-always"), self.has("quote-never")) {
                (true, _) => csv::QuoteStyle::Always,
                (_, true) => csv::QuoteStyle::Never,
                _ => csv::QuoteStyle::Necessary,
            },
        );
        let mut writer = Writer(builder.from_writer(self.sink()?));
        let mut headers = headers.into_iter().peekable();
        if headers.peek().is_some() {
            writer.row(headers)?;
        }
        rows(&mut writer)?;
        Ok(writer.0.flush()?)
    }
}

/// CSV on its way out.
pub(super) struct Writer<'a>(csv::Writer<Box<dyn io::Write + 'a>>);

impl Writer<'_> {
    pub fn row<T: AsRef<[u8]>>(&mut self, cells: impl IntoIterator<Item = T>) -> Result {
        self.0.write_record(cells).map_err(csv_failure)
    }

    pub fn rows<'r>(&mut self, rows: impl IntoIterator<Item = &'r ByteRecord>) -> Result {
        rows.into_iter().try_for_each(|row| self.row(row))
    }
}

/// CSV on its way in. Every row has as many cells as there are headers.
pub(super) struct Table<'a> {
    process: &'a Process,
    reader: csv::Reader<Reader<'a>>,
    /// With `-n`, the columns' positions.
    pub headers: ByteRecord,
    /// The most times that a selection has named one column, and so how much larger than a row its cells may be.
    copies: Cell<usize>,
}

impl Table<'_> {
    pub fn read(&mut self, row: &mut ByteRecord) -> Result<bool> {
        self.process.check()?;
        let is_read = self.reader.read_byte_record(row).map_err(csv_failure)?;
        self.reserve_copies(row).map(|()| is_read)
    }

    fn reserve_copies(&self, row: &ByteRecord) -> Result {
        Ok(self.process.reserve(row.as_slice().len().saturating_mul(self.copies.get() - 1))?)
    }

    /// Calls `each` with every row and its number.
    pub fn each(&mut self, mut each: impl FnMut(&ByteRecord, usize) -> Result) -> Result {
        self.until(|row, index| each(row, index).map(|()| false))
    }

    /// The same, until `done` says so.
    pub fn until(&mut self, mut done: impl FnMut(&ByteRecord, usize) -> Result<bool>) -> Result {
        let (mut row, mut index) = (ByteRecord::new(), 0);
        while self.read(&mut row)? && !done(&row, index)? {
            index += 1;
        }
        Ok(())
    }

    pub fn all(&mut self) -> Result<Vec<ByteRecord>> {
        let mut rows = Vec::new();
        self.each(|row, _| {
            // A clone would keep the reader's spare room.
            let mut kept = ByteRecord::with_capacity(row.as_slice().len(), row.len());
            kept.extend(row);
            rows.push(kept);
            Ok(())
        })?;
        Ok(rows)
    }

    /// The columns that a selection names; all of them if there is none.
    pub fn select(&self, text: Option<&[u8]>) -> Result<Vec<usize>> {
        let Some(text) = text else { return Ok((0..self.headers.len()).collect()) };
        let (columns, mut counts) =
            (selection::select(self.process, text, &self.headers)?, vec![0; self.headers.len()]);
        columns.iter().for_each(|&column| counts[column] += 1);
        self.copies.set(counts.into_iter().fold(self.copies.get(), usize::max));
        self.reserve_copies(&self.headers).map(|()| columns)
    }

    pub fn column(&self, text: &[u8]) -> Result<usize> {
        match self.select(Some(text))?[..] {
            [column] => Ok(column),
            _ => Err(Failure::new(format_args!("'{}' must name exactly one column", text.as_bstr()))),
        }
    }
}

/// The cells of `row` in these columns.
pub(super) fn pick<'r>(row: &'r ByteRecord, columns: &'r [usize]) -> impl Iterator<Item = &'r [u8]> {
    columns.iter().map(|&column| row.get(column).unwrap_or_default())
}

/// Makes `key` a text that is the same for two rows exactly when their cells in these columns are.
pub(super) fn fill_key(key: &mut Vec<u8>, row: &ByteRecord, columns: &[usize]) {
    key.clear();
    for cell in pick(row, columns) {
        // A length and not a separator, since a cell may hold any byte.
        key.extend_from_slice(&cell.len().to_le_bytes());
        key.extend_from_slice(cell);
    }
}

/// A state for each distinct value of some columns, in the order of first appearance.
pub(super) struct Groups<T> {
    columns: Vec<usize>,
    key: Vec<u8>,
    positions: foldhash::HashMap<Vec<u8>, usize>,
    pub groups: Vec<(ByteRecord, T)>,
}

impl<T> Groups<T> {
    pub fn new(columns: &[usize]) -> Self {
        Self { columns: columns.to_vec(), key: Vec::new(), positions: foldhash::HashMap::default(), groups: Vec::new() }
    }

    pub fn of(&mut self, row: &ByteRecord, new: impl FnOnce() -> T) -> &mut T {
        fill_key(&mut self.key, row, &self.columns);
        let at = self.positions.get(&self.key).copied().unwrap_or_else(|| {
            self.positions.insert(self.key.clone(), self.groups.len());
            self.groups.push((pick(row, &self.columns).collect(), new()));
            self.groups.len() - 1
        });
        &mut self.groups[at].1
    }
}
