//! Where sed writes, and the files that a script names.

use std::io::SeekFrom;

use bstr::ByteSlice;
use sunaba_process::{Failure, OpenOptions, Process, Reader, Stream};

use super::{broken, cannot_open};

const BUFFER_SIZE: usize = 32 << 10;

/// An output that remembers a last line without its terminator, and supplies that if more follows.
pub(super) struct Sink<'a> {
    process: &'a Process,
    /// `None` is standard output.
    file: Option<File>,
    terminator: u8,
    unterminated: bool,
}

struct File {
    name: Vec<u8>,
    stream: Stream,
    buffer: Vec<u8>,
}

impl<'a> Sink<'a> {
    pub fn standard(process: &'a Process, terminator: u8) -> Self {
        Self { process, file: None, terminator, unterminated: false }
    }

    pub fn file(process: &'a Process, terminator: u8, name: &[u8], stream: Stream) -> Self {
        Self {
            file: Some(File { name: name.into(), stream, buffer: Vec::new() }),
            ..Self::standard(process, terminator)
        }
    }

    #[inline]
    pub fn append(&mut self, fill: impl FnOnce(&mut Vec<u8>)) -> Result<(), Failure> {
        let missing = std::mem::take(&mut self.unterminated).then_some(self.terminator);
        let fill = |out: &mut Vec<u8>| {
            if let Some(terminator) = missing {
                out.push(terminator);
            }
            fill(out);
        };
        let Some(file) = &mut self.file else { return self.process.stdout().append(fill).map_err(broken) };
        fill(&mut file.buffer);
        if file.buffer.len() >= BUFFER_SIZE { self.flush() } else { Ok(()) }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Failure> {
        self.append(|out| out.extend_from_slice(bytes))
    }

    #[inline]
    pub fn line(&mut self, text: &[u8], terminated: bool) -> Result<(), Failure> {
        let terminator = self.terminator;
        self.append(|out| {
            out.extend_from_slice(text);
            if terminated {
                out.push(terminator);
            }
        })?;
        self.unterminated = !terminated;
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        let Some(File { name, stream, buffer }) = &mut self.file else {
            return self.process.stdout().flush().map_err(broken);
        };
        let written = stream.write_all(buffer);
        buffer.clear();
        written.map_err(|errno| broken(format_args!("couldn't write to {}: {errno}", name.as_bstr())))
    }
}

/// The files of `w` and `R` commands, each opened once when the script is read.
#[derive(Default)]
pub(super) struct Files<'a> {
    pub written: Vec<(Vec<u8>, Sink<'a>)>,
    pub read: Vec<(Vec<u8>, Option<Reader<'a>>)>,
}

impl<'a> Files<'a> {
    pub fn for_writing(&mut self, process: &'a Process, name: &[u8], terminator: u8) -> Result<usize, Failure> {
        if let Some(index) = self.written.iter().position(|(known, _)| known == name) {
            return Ok(index);
        }
        let sink = match name {
            b"/dev/stdout" => Sink::standard(process, terminator),
            b"/dev/stderr" => Sink::file(process, terminator, name, process.stream(2)?),
            _ => Sink::file(
                process,
                terminator,
                name,
                process.open(name, &OpenOptions::WRITE).map_err(cannot_open(name))?,
            ),
        };
        self.written.push((name.into(), sink));
        Ok(self.written.len() - 1)
    }

    pub fn for_reading(&mut self, process: &'a Process, name: &[u8]) -> usize {
        self.read.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.read.push((name.into(), open_optional(process, name)));
            self.read.len() - 1
        })
    }

    /// Makes `R` start again, as it does for each separate input file.
    pub fn rewind(&mut self) {
        for reader in self.read.iter_mut().filter_map(|(_, reader)| reader.as_mut()) {
            reader.give_back();
            // A pipe just goes on.
            let _ = reader.stream().seek(SeekFrom::Start(0));
        }
    }
}

/// A file for `r` or `R`, which read one that is missing as empty.
pub(super) fn open_optional<'a>(process: &'a Process, name: &[u8]) -> Option<Reader<'a>> {
    process.open(name, &OpenOptions::READ).ok().map(|stream| process.reader(stream))
}
