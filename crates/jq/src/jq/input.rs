//! The values that jq reads from its files.

use bstr::ByteSlice;
use sunaba_process::{Errno, Process, Reader};

use super::Share;
use super::options::Options;
use crate::json::{self, Step};
use crate::stop::{Guard, Result, fail};
use crate::value::{Str, Value};

/// Reads the files in turn. One that cannot be read is reported and passed over.
pub(super) struct Input<'a> {
    guard: &'a Guard<'a>,
    options: &'a Options<'a>,
    share: Share,
    waiting: &'a [&'a [u8]],
    reader: Option<Reader<'a>>,
    parser: json::Reader,
    raw_lines: usize,
    slurped: bool,
    /// The file that was opened last.
    pub name: Option<Str>,
    pub failed: bool,
}

impl<'a> Input<'a> {
    pub fn new(guard: &'a Guard<'a>, options: &'a Options<'a>, share: Share) -> Self {
        let waiting: &[&[u8]] = if options.files.is_empty() || share == Share::Part { &[b"-"] } else { &options.files };
        let parser = json::Reader::default();
        Self {
            guard,
            options,
            share,
            waiting,
            reader: None,
            parser,
            raw_lines: 0,
            slurped: false,
            name: None,
            failed: false,
        }
    }

    pub fn line_number(&mut self) -> usize {
        if self.options.raw_input { self.raw_lines } else { self.parser.line_number() }
    }

    /// The next input of the program. Bad syntax is a jq error.
    pub fn next(&mut self) -> Result<Option<Value>> {
        if !self.options.slurp {
            return self.next_item();
        } else if std::mem::replace(&mut self.slurped, true) {
            return Ok(None);
        }
        let (mut items, mut text) = (Vec::new(), Str::default());
        while let Some(item) = self.next_item()? {
            match item.as_str().filter(|_| self.options.raw_input) {
                Some(lines) => self.guard.grow(text.len(), lines.len()).map(|()| text.push(lines))?,
                None => self.guard.push(&mut items, item)?,
            }
        }
        Ok(Some(if self.options.raw_input { text.into() } else { items.into() }))
    }

    fn next_item(&mut self) -> Result<Option<Value>> {
        loop {
            if let Some(item) = if self.options.raw_input { self.next_line()? } else { self.next_json()? } {
                return Ok(Some(item));
            }
            self.reader = None;
            let Some((&name, rest)) = self.waiting.split_first() else { return Ok(None) };
            self.waiting = rest;
            self.name = Some(if name == b"-" { "<stdin>".into() } else { Str::lossy(name) });
            let opened = self.guard.process.input(name);
            self.begin(opened.as_ref())?;
            match opened.and_then(|mut reader| reader.read_more().map(|_| reader)) {
                Ok(reader) => self.reader = Some(reader),
                Err(errno) => {
                    self.guard.process.warn(format_args!("error: Could not open file {}: {errno}", name.as_bstr()));
                    self.failed = true;
                }
            }
        }
    }

    /// Gets ready for a file, and has other cores do most of a large one. A part that ends inside a value fails, so
    /// each part that counts begins between two.
    fn begin(&mut self, file: std::result::Result<&Reader<'_>, &Errno>) -> Result<()> {
        let (process, mode) = (self.guard.process, self.options.mode);
        self.raw_lines = match file {
            Ok(file) if self.share == Share::All && self.options.allow_parts() => {
                let filter = |part: &mut Process| super::filter(part, Share::Part);
                process.filter_in_parts(file.stream(), b'\n', filter, |output| process.stdout().write_all(output))?
            }
            _ => 0,
        };
        let is_at_start = self.share == Share::All && self.raw_lines == 0;
        self.parser = if is_at_start { json::Reader::new(mode) } else { json::Reader::resumed(mode, self.raw_lines) };
        Ok(())
    }

    fn next_line(&mut self) -> Result<Option<Value>> {
        let Some(reader) = &mut self.reader else { return Ok(None) };
        let Some(line) = reader.next_line(b'\n')? else { return Ok(None) };
        self.raw_lines += usize::from(line.ends_with(b"\n"));
        Ok(Some(Str::lossy(line.strip_suffix(b"\n").filter(|_| !self.options.slurp).unwrap_or(line)).into()))
    }

    fn next_json(&mut self) -> Result<Option<Value>> {
        let Some(reader) = &mut self.reader else { return Ok(None) };
        loop {
            match self.parser.next() {
                Step::Value(value) => return Ok(Some(value)),
                Step::NeedInput => self.parser.feed(reader.next_block()?.unwrap_or_default()),
                Step::End => return Ok(None),
                Step::Invalid(message, path) if self.options.stream_errors => {
                    return Ok(Some(vec![message.into(), path].into()));
                }
                Step::Invalid(message, _) if self.options.mode.seq => {
                    self.guard.process.warn(format_args!("ignoring parse error: {message}"));
                }
                Step::Invalid(message, _) => return fail(message),
            }
        }
    }
}
