//! The input files as one series of lines, and the output that belongs to each.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, OpenOptions, Process, Reader, Stream};
use sunaba_vfs::{Missing, path};

use super::execute::Machine;
use super::in_place::Rewrite;
use super::output::{Files, Sink};
use super::script::Script;
use super::{Settings, broken};

pub(super) struct Input<'a> {
    process: &'a Process,
    settings: Settings<'a>,
    waiting: &'a [&'a [u8]],
    reader: Option<Reader<'a>>,
    /// The file that `reader` reads, which after a look ahead is not yet that of the current line.
    reading: &'a [u8],
    rewrite: Option<Rewrite<'a>>,
    /// The file that the current line came from.
    pub name: &'a [u8],
    pub line_number: u64,
    /// Standard output, or the replacement of the file being edited.
    pub out: Sink<'a>,
    pub missed_a_file: bool,
    /// The script, if parts of a file can go through it side by side.
    pub splittable: Option<Arc<Script>>,
}

impl<'a> Input<'a> {
    pub fn new(process: &'a Process, settings: Settings<'a>, names: &'a [&'a [u8]]) -> Self {
        Self {
            process,
            settings,
            waiting: names,
            reader: None,
            reading: b"-",
            rewrite: None,
            name: b"-",
            line_number: 0,
            out: Sink::standard(process, settings.terminator),
            missed_a_file: false,
            splittable: None,
        }
    }

    /// The name for `F`: with `--follow-symlinks`, that of the file which the links lead to.
    pub fn shown_name(&self) -> Vec<u8> {
        const MAX_LINKS: usize = 40;
        let mut name = self.name.to_vec();
        for _ in 0..if self.settings.follow_links { MAX_LINKS } else { 0 } {
            let Ok(target) = self.process.fs().read_link(&name) else { break };
            name = path::join(&name[..name.len() - path::basename(&name).len()], &target);
        }
        name
    }

    /// Appends the next line to `text`, and gives whether it had a terminator.
    #[inline]
    pub fn read_line(&mut self, text: &mut Vec<u8>) -> Result<Option<bool>, Failure> {
        let terminator = self.settings.terminator;
        loop {
            if let Some(reader) = &mut self.reader
                && let Some(line) = reader.next_line(terminator).map_err(unreadable(self.reading))?
            {
                let content = line.strip_suffix(&[terminator]);
                text.extend_from_slice(content.unwrap_or(line));
                self.line_number += 1;
                self.name = self.reading;
                return Ok(Some(content.is_some()));
            }
            if !self.open_next()? {
                return Ok(None);
            }
        }
    }

    /// Whether no line follows: in this file if files are separate, and otherwise in any.
    pub fn is_last(&mut self) -> Result<bool, Failure> {
        loop {
            if let Some(reader) = &mut self.reader
                && !reader.fill().map_err(unreadable(self.reading))?.is_empty()
            {
                return Ok(false);
            }
            if self.settings.separate || !self.open_next()? {
                return Ok(true);
            }
        }
    }

    fn open_next(&mut self) -> Result<bool, Failure> {
        self.close()?;
        let process = self.process;
        while let Some(&name) = self.waiting.split_off_first() {
            let opened = if name == b"-" && self.settings.in_place.is_none() {
                process.stream(0)
            } else {
                process.open(name, &OpenOptions::READ)
            };
            let Ok(stream) =
                opened.inspect_err(|errno| process.warn(format_args!("can't read {}: {errno}", name.as_bstr())))
            else {
                self.missed_a_file = true;
                continue;
            };
            if self.settings.in_place.is_some() {
                let target = if self.settings.follow_links {
                    process.fs().canonicalize(name, Missing::None)?
                } else {
                    name.into()
                };
                let (rewrite, output) = Rewrite::begin(process, &target, &stream.metadata()?)?;
                (self.rewrite, self.out) = (Some(rewrite), Sink::file(process, self.settings.terminator, name, output));
            }
            if self.settings.separate {
                self.line_number = 0;
            }
            self.edit_in_parts(&stream)?;
            let mut reader = process.reader(stream);
            if self.settings.unbuffered {
                reader.read_no_further_than(self.settings.terminator);
            }
            (self.reader, self.reading) = (Some(reader), name);
            return Ok(true);
        }
        Ok(false)
    }

    /// Has other cores do most of a large file. Such a script never asks for a line's number, so those go uncounted.
    fn edit_in_parts(&mut self, file: &Stream) -> Result<(), Failure> {
        let Some(script) = self.splittable.clone() else { return Ok(()) };
        let Settings { quiet, terminator, line_length, bytes, .. } = self.settings;
        let edit = move |part: &mut Process| {
            let settings = Settings { quiet, terminator, line_length, bytes, ..Settings::default() };
            Machine::new(part, settings, &script, Files::default(), Input::new(part, settings, &[b"-"])).run()
        };
        self.process.filter_in_parts(file, terminator, edit, |output| self.out.write(output)).map(drop)
    }

    /// Is done with the current file, and puts its replacement in place.
    pub fn close(&mut self) -> Result<(), Failure> {
        if let Some(mut reader) = self.reader.take() {
            reader.give_back();
        }
        let Some(rewrite) = self.rewrite.take() else { return Ok(()) };
        std::mem::replace(&mut self.out, Sink::standard(self.process, self.settings.terminator)).flush()?;
        rewrite.finish(self.settings.in_place.unwrap_or_default())
    }
}

pub(super) fn unreadable(name: &[u8]) -> impl Fn(Errno) -> Failure {
    move |errno| broken(format_args!("read error on {}: {errno}", if name == b"-" { b"stdin" } else { name }.as_bstr()))
}
