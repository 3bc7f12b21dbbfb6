//! `split`.

mod pieces;

use std::io::SeekFrom;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process, Reader};
use sunaba_text::quote;

use self::pieces::{Piece, Pieces};
use super::common;
use super::ends::Unit;
use crate::report;

pub(super) const COMMAND: Command =
    Command::new("split", "Cut a file into xaa, xab… of 1000 lines each.", "[OPTION]... [FILE [PREFIX]]", run)
        .options(&[
            Opt::value("l", "lines", "N", "N lines to a piece"),
            Opt::value("b", "bytes", "SIZE", "SIZE bytes to a piece"),
            Opt::value("C", "line-bytes", "SIZE", "as many whole lines as fit in SIZE bytes"),
            Opt::value("n", "number", "CHUNKS", "a number of pieces; see below"),
            Opt::value("t", "separator", "CHAR", "lines end with CHAR; \\0 is NUL"),
            Opt::value("a", "suffix-length", "N", "suffixes have N characters"),
            Opt::flag("d", "", "suffixes are decimal numbers"),
            Opt::optional("", "numeric-suffixes", "FROM", "like -d, starting at FROM"),
            Opt::flag("x", "", "suffixes are hexadecimal numbers"),
            Opt::optional("", "hex-suffixes", "FROM", "like -x, starting at FROM"),
            Opt::value("", "additional-suffix", "TEXT", "end each name with TEXT"),
            Opt::flag("e", "elide-empty-files", "with -n, make no empty pieces"),
            Opt::value("", "filter", "COMMAND", "pipe each piece to COMMAND, with its name in $FILE"),
            Opt::flag("u", "unbuffered", "with -n r/N, write each line at once (it always is)"),
            Opt::flag("", "verbose", "name each piece as it is begun"),
            Opt::optional("0123456789", "", "", ""),
        ])
        .details("CHUNKS is N (equal sizes), l/N (whole lines) or r/N (deal lines in turn); K/N prints only piece K.");

#[derive(Clone, Copy)]
enum Way {
    Fixed(Unit, u64),
    LineBytes(u64),
    Chunks { by: Chunking, only: Option<u64>, count: u64 },
}

#[derive(Clone, Copy, PartialEq)]
enum Chunking {
    Bytes,
    Lines,
    RoundRobin,
}

fn parse_chunks(text: &[u8]) -> Result<Way, Failure> {
    let (by, text) = match text.trim_ascii_start() {
        [b'l', b'/', rest @ ..] => (Chunking::Lines, rest),
        [b'r', b'/', rest @ ..] => (Chunking::RoundRobin, rest),
        text => (Chunking::Bytes, text),
    };
    let (only, count) = text.split_once_str("/").unwrap_or((b"", text));
    let count = common::within(count, 1..=u64::MAX, "invalid number of chunks")?;
    let only = (!only.is_empty()).then(|| common::within(only, 1..=count, "invalid chunk number")).transpose()?;
    Ok(Way::Chunks { by, only: only.map(|number| number - 1), count })
}

fn parse_way(args: &Parsed<'_>, separator: u8) -> Result<Way, Failure> {
    let mut way = None;
    for option in &args.options {
        let text = option.bytes();
        let size = || match common::count(text, "bEGKkMmPTYZ", "invalid number of bytes")? {
            0 => common::within(b"0", 1..=u64::MAX, "invalid number of bytes"),
            size => Ok(size),
        };
        let chosen = match option.name {
            "bytes" => Way::Fixed(Unit::Bytes, size()?),
            "line-bytes" => Way::LineBytes(size()?),
            "number" => parse_chunks(text)?,
            "0123456789"
                if let digits = common::with_leading_digit(option)
                    && sunaba_text::size::parse(&digits, 10, "") == Err(sunaba_text::size::Error::Overflow) =>
            {
                return Err(Failure::new(format_args!(
                    "line count option -{}... is too large",
                    String::from_utf8_lossy(&digits)
                )));
            }
            "lines" | "0123456789" => Way::Fixed(
                Unit::Lines(separator),
                common::within(&common::with_leading_digit(option), 1..=u64::MAX, "invalid number of lines")?,
            ),
            _ => continue,
        };
        if way.replace(chosen).is_some() {
            return Err(Failure::usage("cannot split in more than one way"));
        }
    }
    Ok(way.unwrap_or(Way::Fixed(Unit::Lines(separator), 1000)))
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let separator = match args.last("separator").map(|option| option.bytes()) {
        None => b'\n',
        Some(b"\\0") => 0,
        Some(&[byte]) => byte,
        Some([]) => return Err(Failure::new("empty record separator")),
        Some(text) => return Err(Failure::new(format_args!("multi-character separator {}", quote::curly(text)))),
    };
    let way = parse_way(&args, separator)?;
    if matches!(way, Way::Chunks { only: Some(_), .. }) && args.has("filter") {
        return Err(Failure::usage("--filter does not process a chunk extracted to stdout"));
    }
    report::at_most(2, &args.operands)?;
    let mut pieces =
        Pieces::from_args(process, &args, if let Way::Chunks { count, .. } = way { Some(count) } else { None })?;
    let name = common::or_stdin(&args.operands)[0];
    let mut input = process
        .input(name)
        .map_err(|errno| Failure::new(format_args!("cannot open {} for reading: {errno}", quote::always(name))))?;
    pieces.input_file = input.stream().metadata().ok().filter(|file| file.is_file());
    let keep_empty = !args.has("elide-empty-files");
    let result = match way {
        Way::Fixed(unit, count) => fixed(&mut input, &mut pieces, unit, count),
        Way::LineBytes(size) => line_bytes(&mut input, &mut pieces, size, separator),
        Way::Chunks { by: Chunking::RoundRobin, only, count } => {
            deal(&mut input, &mut pieces, only, count, separator, keep_empty)
        }
        Way::Chunks { by, only, count } => {
            let unknown = || Failure::new(format_args!("{}: cannot determine file size", quote::if_needed(name)));
            let position = input.stream().seek(SeekFrom::Current(0)).map_err(|_| unknown())?;
            let size = input.stream().metadata()?.size.saturating_sub(position);
            Chunks { size, count, only, keep_empty, separator: (by == Chunking::Lines).then_some(separator) }
                .cut(&mut input, &mut pieces)
        }
    };
    result
        .map(|()| 0)
        .map_err(|failure| if let Failure::Io(errno) = failure { common::about(name)(errno) } else { failure })
}

fn fixed(input: &mut Reader<'_>, pieces: &mut Pieces<'_>, unit: Unit, count: u64) -> Result<(), Failure> {
    while !input.fill()?.is_empty() {
        let piece = pieces.begin()?;
        unit.pass_first(input, count, |bytes| piece.write(bytes))?;
        piece.finish()?;
    }
    Ok(())
}

fn line_bytes(input: &mut Reader<'_>, pieces: &mut Pieces<'_>, size: u64, separator: u8) -> Result<(), Failure> {
    let size = usize::try_from(size).unwrap_or(usize::MAX);
    while !input.fill()?.is_empty() {
        let piece = pieces.begin()?;
        let mut room = size;
        loop {
            let more = input.buffered().len() >= room || input.read_more()?;
            let window = &input.buffered()[..input.buffered().len().min(room)];
            let is_full = window.len() == room;
            let len = match memchr::memrchr(separator, window) {
                _ if !more => window.len(),
                Some(last) => last + 1,
                // Only a line that is too long for any piece is cut.
                None if is_full && room == size => room,
                None => 0,
            };
            piece.write(&window[..len])?;
            input.consume(len);
            room -= len;
            if is_full || !more {
                break piece.finish()?;
            }
        }
    }
    Ok(())
}

fn deal(
    input: &mut Reader<'_>,
    pieces: &mut Pieces<'_>,
    only: Option<u64>,
    count: u64,
    separator: u8,
    keep_empty: bool,
) -> Result<(), Failure> {
    let mut open: Vec<Piece<'_>> = Vec::new();
    let mut turn = 0;
    while let Some(line) = input.next_line(separator)? {
        if only == Some(turn) {
            pieces.process.stdout().write_all(line)?;
        } else if only.is_none() {
            if open.len() as u64 == turn {
                open.push(pieces.begin()?);
            }
            open[turn as usize].write(line)?;
        }
        turn = (turn + 1) % count;
    }
    let unused = if keep_empty && only.is_none() { count - open.len() as u64 } else { 0 };
    open.into_iter().try_for_each(Piece::finish)?;
    (0..unused).try_for_each(|_| pieces.begin()?.finish())
}

/// Equal parts of a file, the last taking what is left over.
struct Chunks {
    size: u64,
    count: u64,
    only: Option<u64>,
    keep_empty: bool,
    /// If set, each part runs on to the end of its last line.
    separator: Option<u8>,
}

impl Chunks {
    fn cut(&self, input: &mut Reader<'_>, pieces: &mut Pieces<'_>) -> Result<(), Failure> {
        let process = pieces.process;
        let mut position = 0;
        for index in 0..self.only.map_or(self.count, |only| only + 1) {
            process.check()?;
            let end = if index + 1 == self.count {
                self.size
            } else {
                self.size.min((index + 1) * (self.size / self.count).max(1))
            };
            let wanted = end.saturating_sub(position);
            if position >= self.size && (self.only.is_some() || !self.keep_empty) {
                break;
            }
            let piece = (self.only.is_none() && (wanted > 0 || self.keep_empty)).then(|| pieces.begin()).transpose()?;
            let mut sink = |bytes: &[u8]| {
                position += bytes.len() as u64;
                match &piece {
                    Some(piece) => piece.write(bytes),
                    None if self.only == Some(index) => process.stdout().write_all(bytes),
                    None => Ok(()),
                }
            };
            if let Some(separator) = self.separator.filter(|_| wanted > 0) {
                Unit::Bytes.pass_first(input, wanted - 1, &mut sink)?;
                Unit::Lines(separator).pass_first(input, 1, sink)?;
            } else {
                Unit::Bytes.pass_first(input, wanted, sink)?;
            }
            piece.map_or(Ok(()), Piece::finish)?;
        }
        Ok(())
    }
}
