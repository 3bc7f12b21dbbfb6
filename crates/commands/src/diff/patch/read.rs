//! Reads the hunks of a patch.

use bstr::ByteSlice;
use sunaba_diff::patch::{HeaderFault, HunkHeader, Remaining, pair};
use sunaba_process::Failure;

use super::fatal;
use super::hunk::{Format, Hunk, Line};
use crate::diff::without_newline;

/// A patch, and how far it has been read.
pub(super) struct Source<'a> {
    pub lines: Vec<&'a [u8]>,
    /// The number of lines read.
    pub at: usize,
    /// The columns by which the present file's part is indented.
    pub indent: usize,
    /// Whether that part has had its line ends turned into CRLF.
    pub strip_cr: bool,
    /// Whether a hunk ran into a last line that has no newline.
    pub cut_short: bool,
}

/// As many blank lines as an editor may have trimmed from the end of a patch.
const TRIMMED_LINES: usize = 3;

impl<'a> Source<'a> {
    /// The next whole line, without its indent and line end.
    fn peek(&mut self) -> Option<&'a [u8]> {
        let line = *self.lines.get(self.at)?;
        let Some(line) = line.strip_suffix(b"\n") else {
            (self.cut_short, self.at) = (true, self.at + 1);
            return None;
        };
        let line = unindent(line, self.indent).1;
        Some(line.strip_suffix(b"\r").filter(|_| self.strip_cr).unwrap_or(line))
    }

    fn take(&mut self) -> Option<&'a [u8]> {
        while self.peek()?.starts_with(b"#") {
            self.at += 1;
        }
        self.peek().inspect(|_| self.at += 1)
    }

    /// A line of a hunk, after reading the `\ No newline` that may follow it.
    fn line(&mut self, mark: u8, text: &'a [u8]) -> Line<'a> {
        let newline = !self.lines.get(self.at).is_some_and(|next| unindent(next, self.indent).1.starts_with(b"\\"));
        self.at += usize::from(!newline);
        Line { mark, text, newline }
    }

    fn malformed(&self, line: &[u8]) -> Failure {
        let number = self.at.min(self.lines.len() - usize::from(self.cut_short));
        fatal(format_args!("malformed patch at line {number}: {}\n", line.as_bstr()))
    }

    /// The next hunk of the present file.
    pub fn hunk(&mut self, format: Format) -> Result<Option<Hunk<'a>>, Failure> {
        let Some(first) = self.peek() else { return Ok(None) };
        let read = match format {
            Format::Unified if first.starts_with(b"@@ -") => Self::unified,
            Format::Context if first.starts_with(b"********") => Self::context,
            Format::Normal if normal_command(first).is_some() => Self::normal,
            _ => return Ok(None),
        };
        self.at += 1;
        read(self, first).map(Some)
    }

    fn unified(&mut self, header: &'a [u8]) -> Result<Hunk<'a>, Failure> {
        let HunkHeader { starts, counts, rest } = HunkHeader::parse(header).map_err(|fault| match fault {
            HeaderFault::NoNumber => {
                fatal(format_args!("missing line number at line {}: {}\n", self.at, header.as_bstr()))
            }
            HeaderFault::NoNewRange => self.malformed(header),
        })?;
        let rest = rest.strip_prefix(b" ").unwrap_or(rest);
        if !rest.starts_with(b"@") {
            return Err(self.malformed(header));
        }
        let function = rest.strip_prefix(b"@@").filter(|rest| rest.starts_with(b" ")).unwrap_or_default();
        let starts = [0, 1].map(|side| starts[side] as isize - isize::from(counts[side] > 0));
        let (mut hunk, mut left) = (Hunk { starts, function, ..Hunk::default() }, Remaining(counts));
        let mut last = header;
        while !left.is_done() {
            last = match self.take() {
                Some(line) => line,
                None if left.0[1] <= TRIMMED_LINES => b" ",
                None => return Err(fatal("unexpected end of file in patch")),
            };
            let (mark, text) = match last {
                [mark @ (b'-' | b'+' | b' '), text @ ..] => (*mark, text),
                [b'=', text @ ..] => (b' ', text),
                // The space before an empty line or a tab is easily lost.
                [] | [b'\t', ..] => (b' ', last),
                _ => return Err(self.malformed(last)),
            };
            let sides = left.take(mark).ok_or_else(|| self.malformed(last))?;
            let ends_side = left.0[sides.clone()].contains(&0);
            let line = if ends_side { self.line(mark, text) } else { Line { mark, text, newline: true } };
            hunk.sides[sides].iter_mut().for_each(|side| side.push(line));
        }
        if hunk.sides.iter().flatten().all(Line::is_context) { Err(self.malformed(last)) } else { Ok(hunk) }
    }

    fn context(&mut self, stars: &'a [u8]) -> Result<Hunk<'a>, Failure> {
        let begin = self.at + 1;
        let mut hunk = Hunk { function: stars.trim_start_with(|character| character == '*'), ..Hunk::default() };
        let mut ranges = [(0, None); 2];
        for (side, (rule, marks)) in [(b"*** ", b" -!"), (b"--- ", b" +!")].into_iter().enumerate() {
            let header = self.take().ok_or_else(|| fatal("unexpected end of file in patch"))?;
            let (first, last, _) = header.strip_prefix(rule).and_then(pair).ok_or_else(|| self.malformed(header))?;
            ranges[side] = (first, last);
            while (hunk.sides[side].len() as isize) <= last.unwrap_or(first) - first.max(1) {
                let (mark, text) = match self.peek() {
                    Some([mark, b' ' | b'\t', text @ ..]) if marks.contains(mark) => (*mark, text),
                    Some([mark]) if marks.contains(mark) => (*mark, &[][..]),
                    Some([]) if side == 0 || hunk.sides[0].iter().any(Line::is_context) => (b' ', &[][..]),
                    Some(text @ [b'\t', ..]) => (b' ', text),
                    _ => break,
                };
                self.at += 1;
                let line = self.line(mark, text);
                hunk.sides[side].push(line);
            }
        }
        for (side, (first, last)) in ranges.into_iter().enumerate() {
            // A side with no change of its own is left out.
            if hunk.sides[side].is_empty() {
                hunk.sides[side] = hunk.sides[1 - side].iter().copied().filter(Line::is_context).collect();
            }
            let count = hunk.sides[side].len() as isize;
            if last.is_some_and(|last| last - first + 1 != count) || last.is_none() && count > 1 {
                return Err(fatal(format_args!("replacement text or line numbers mangled in hunk at line {begin}")));
            }
            hunk.starts[side] = first - isize::from(count > 0);
        }
        let [old, new] = hunk.sides.each_ref().map(|side| side.iter().filter(|line| line.is_context()).count());
        if old != new || hunk.sides.iter().flatten().all(Line::is_context) {
            return Err(fatal(format_args!("context mangled in hunk at line {begin}")));
        }
        Ok(hunk)
    }

    fn normal(&mut self, command: &'a [u8]) -> Result<Hunk<'a>, Failure> {
        let ranges = normal_command(command).ok_or_else(|| self.malformed(command))?;
        let mut hunk = Hunk { starts: ranges.map(|(start, _)| start), ..Hunk::default() };
        for (side, (_, count)) in ranges.into_iter().enumerate() {
            let mut expect = |start: &str| {
                let at = self.at;
                let line =
                    self.take().ok_or_else(|| fatal(format_args!("unexpected end of file in patch at line {at}")))?;
                let rest = line.strip_prefix(start.as_bytes()).filter(|rest| matches!(rest, [] | [b' ' | b'\t', ..]));
                let rest =
                    rest.ok_or_else(|| fatal(format_args!("'{start}' expected at line {} of patch", self.at)))?;
                Ok::<_, Failure>(self.line(b"-+"[side], rest.get(1..).unwrap_or_default()))
            };
            if side == 1 && count > 0 && ranges[0].1 > 0 {
                expect("---")?;
            }
            for _ in 0..count {
                hunk.sides[side].push(expect(["<", ">"][side])?);
            }
        }
        Ok(hunk)
    }
}

/// Takes up to `most` columns of indent off a line.
pub(super) fn unindent(mut line: &[u8], most: usize) -> (usize, &[u8]) {
    let mut columns = 0;
    while let [blank @ (b' ' | b'\t' | b'X'), rest @ ..] = line
        && columns < most
    {
        columns = if *blank == b'\t' { (columns / 8 + 1) * 8 } else { columns + 1 };
        line = rest;
    }
    (columns, line)
}

/// Reads a line such as `3,4c3`: for each side, the lines before it and the lines in it.
pub(super) fn normal_command(line: &[u8]) -> Option<[(isize, isize); 2]> {
    let (old, old_last, [letter @ (b'a' | b'c' | b'd'), rest @ ..]) = pair(without_newline(line))? else { return None };
    let (new, new_last, rest) = pair(rest)?;
    let range = |first: isize, last: Option<isize>, empty| match empty {
        true => (first, 0),
        false => (first - 1, last.unwrap_or(first) - first + 1),
    };
    let ranges = [range(old, old_last, *letter == b'a'), range(new, new_last, *letter == b'd')];
    (rest.trim_ascii().is_empty() && old <= old_last.unwrap_or(old) && new <= new_last.unwrap_or(new)).then_some(ranges)
}
