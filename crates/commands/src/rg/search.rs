//! Searches one file a block at a time. Lines are only told apart around a match.

use std::ops::Range;
use std::task::Waker;

use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr, memrchr_iter, memrchr2};
use sunaba_process::{Errno, Failure, Process, Reader};
use sunaba_text::scan;

use super::matcher::Matcher;
use super::report::Report;
use super::settings::{Binary, Decoding, Settings};

/// ripgrep looks for a NUL in this much at a time, before it searches any of it.
const WINDOW: usize = 64 << 10;

/// A line to report, or the lines of matches that span them.
pub(super) struct Found<'b> {
    pub block: &'b [u8],
    pub lines: Range<usize>,
    pub number: u64,
    pub offset: u64,
    /// If not, it is context.
    pub selected: bool,
    /// Whether lines were passed over since the last that were reported.
    pub follows_gap: bool,
}

/// Positions are offsets into the reader's buffer, which keeps the lines that may be needed as context.
pub(super) struct Search<'s, 'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    matcher: &'a Matcher,
    report: &'s mut Report<'a>,
    binary: Binary,
    terminator: u8,
    /// How many more lines may be selected.
    allowance: u64,
    has_selected: bool,
    done: bool,
    /// The file offset of the buffer.
    base: u64,
    searched: usize,
    /// The file offset after the last line reported.
    reported: Option<u64>,
    context_owed: usize,
    /// The line that starts at `numbered` has number `line_number`.
    numbered: usize,
    line_number: u64,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(report: &'s mut Report<'a>) -> Self {
        let settings = report.settings;
        Self {
            process: report.process,
            settings,
            matcher: report.matcher,
            binary: report.file.binary,
            report,
            terminator: settings.style.terminator(),
            allowance: settings.max_count.unwrap_or(u64::MAX),
            has_selected: false,
            done: false,
            base: 0,
            searched: 0,
            reported: None,
            context_owed: 0,
            numbered: 0,
            line_number: 1,
        }
    }

    /// Returns how many bytes were searched. Unless the file `is_mapped`, a NUL also ends a line.
    pub fn run(mut self, input: Reader<'a>, is_mapped: bool) -> Result<u64, Failure> {
        let (mut input, is_plain) = decoded(self.process, input, self.settings.decoding)?;
        if self.matcher.spans_lines {
            self.search_whole(&input.read_all()?)?;
        } else {
            self.search_blocks(&mut input, is_mapped && is_plain)?;
        }
        Ok(self.base + self.searched as u64)
    }

    fn search_blocks(&mut self, input: &mut Reader, is_mapped: bool) -> Result<(), Failure> {
        let mut inspected = 0;
        while !self.done {
            let more = inspected < input.buffered().len() || input.read_more()?;
            let buffer = input.buffered();
            let fresh = &buffer[inspected..buffer.len().min(inspected + WINDOW)];
            if !is_mapped || self.base + inspected as u64 == 0 {
                self.inspect(fresh, inspected);
            }
            let splits_at_nul = self.report.file.nul_offset.is_some() && !is_mapped;
            let other_end = if splits_at_nul { 0 } else { self.terminator };
            let last_end = memrchr2(self.terminator, other_end, fresh).map_or(self.searched, |at| inspected + at + 1);
            let block = &buffer[..if more { last_end } else { buffer.len() }];
            if splits_at_nul {
                self.process.reserve(block.len())?;
                self.search_block(&block.iter().map(|&byte| if byte == 0 { b'\n' } else { byte }).collect::<Vec<_>>())?;
            } else {
                self.search_block(block)?;
            }
            if !more || self.done {
                break;
            }
            let dropped = if splits_at_nul { block.len() } else { self.start_of_context(block, block.len()) };
            self.number_at(block, dropped.max(self.numbered));
            (self.numbered, self.searched) = (self.numbered - dropped, block.len() - dropped);
            self.base += dropped as u64;
            inspected = inspected + fresh.len() - dropped;
            input.consume(dropped);
        }
        Ok(())
    }

    /// Looks for the first NUL in `text`, which is at `start` in the buffer.
    fn inspect(&mut self, text: &[u8], start: usize) {
        if self.binary != Binary::Text
            && self.report.file.nul_offset.is_none()
            && let Some(at) = memchr(0, text)
        {
            self.report.file.nul_offset = Some(self.base + (start + at) as u64);
            self.done |= self.binary == Binary::Skip;
        }
    }

    fn search_block(&mut self, block: &[u8]) -> Result<(), Failure> {
        let mut end = self.searched;
        while !self.done && self.searched < block.len() {
            if self.searched == end {
                end = self.matcher.step_end(block, end)?;
            }
            self.process.check()?;
            let matched = self.matcher.find_line(&block[..end], self.searched)?.unwrap_or(end..end);
            self.advance(block, matched)?;
        }
        Ok(())
    }

    fn search_whole(&mut self, text: &[u8]) -> Result<(), Failure> {
        self.matcher.afford(text.len())?;
        self.inspect(&text[..text.len().min(WINDOW)], 0);
        let (mut position, mut pending, mut left) = (0, 0..0, self.allowance);
        while !self.done
            && position < text.len()
            && (left > 0 || self.settings.invert)
            && let Some(span) = self.matcher.find(text, position)?
        {
            self.process.check()?;
            (position, left) = (span.end + usize::from(span.is_empty()), left.saturating_sub(1));
            if span.end < pending.end {
                continue;
            }
            // Matches on the same or neighbouring lines are reported together.
            let lines = self.matcher.lines_around(text, span);
            if lines.start > pending.end {
                self.advance(text, pending)?;
                pending = lines;
            } else {
                pending.end = lines.end;
            }
            if self.settings.invert {
                position = position.max(pending.end);
            }
        }
        self.advance(text, pending)?;
        self.advance(text, text.len()..text.len())
    }

    /// Deals with the lines that come before `matched`, and then with those.
    fn advance(&mut self, block: &[u8], matched: Range<usize>) -> Result<(), Failure> {
        if self.settings.invert {
            while !self.done && self.searched < matched.start {
                self.select(block, self.matcher.line_end(block, self.searched))?;
            }
            self.pass(block, matched.end)
        } else {
            self.pass(block, matched.start)?;
            if self.done || matched.is_empty() { Ok(()) } else { self.select(block, matched.end) }
        }
    }

    /// Moves over lines that are not selected, up to `end`.
    fn pass(&mut self, block: &[u8], end: usize) -> Result<(), Failure> {
        let is_last = self.settings.stop_on_nonmatch && self.has_selected;
        while !self.done && self.searched < end && (self.context_owed > 0 || self.settings.passthru || is_last) {
            let line = self.searched..self.matcher.line_end(block, self.searched);
            self.searched = line.end;
            if self.context_owed > 0 || self.settings.passthru {
                self.context_owed = self.context_owed.saturating_sub(1);
                self.emit(block, line, false)?;
            }
            self.done |= is_last || self.is_spent();
        }
        if !self.done {
            self.searched = end;
        }
        Ok(())
    }

    /// Selects the lines up to `end`.
    fn select(&mut self, block: &[u8], end: usize) -> Result<(), Failure> {
        let start = std::mem::replace(&mut self.searched, end);
        let mut at = self.start_of_context(block, start);
        while at < start {
            let line = at..self.matcher.line_end(block, at);
            at = line.end;
            self.emit(block, line, false)?;
        }
        self.emit(block, start..end, self.allowance > 0 || !self.settings.passthru)?;
        // Beyond -m, a line that matches is shown as such, but earns no context of its own.
        self.context_owed = if self.allowance > 0 { self.settings.after } else { self.context_owed.saturating_sub(1) };
        (self.allowance, self.has_selected) = (self.allowance.saturating_sub(1), true);
        self.done |= self.is_spent();
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.allowance == 0 && self.context_owed == 0 && !self.settings.passthru
    }

    /// Where the context before the line at `start` begins.
    fn start_of_context(&self, block: &[u8], start: usize) -> usize {
        if self.settings.before == 0 {
            return start;
        }
        let floor = self.reported.map_or(0, |end| end.saturating_sub(self.base) as usize);
        memrchr_iter(self.terminator, &block[floor..start]).nth(self.settings.before).map_or(floor, |at| floor + at + 1)
    }

    fn emit(&mut self, block: &[u8], lines: Range<usize>, selected: bool) -> Result<(), Failure> {
        self.inspect(&block[lines.clone()], lines.start);
        if !self.done {
            let (number, offset) = (self.number_at(block, lines.start), self.base + lines.start as u64);
            let follows_gap = self.reported.replace(self.base + lines.end as u64).is_some_and(|end| end < offset);
            self.done = !self.report.found(&Found { block, lines, number, offset, selected, follows_gap })?;
        }
        Ok(())
    }

    fn number_at(&mut self, block: &[u8], start: usize) -> u64 {
        if self.settings.style.line_numbers && start > self.numbered {
            self.line_number += scan::count(&block[self.numbered..start], self.terminator) as u64;
        }
        self.numbered = self.numbered.max(start);
        self.line_number
    }
}

/// The input as UTF-8 with no byte order mark, its first window read if that has arrived, and whether it is unchanged.
fn decoded<'p>(process: &'p Process, mut input: Reader<'p>, decoding: Decoding) -> Result<(Reader<'p>, bool), Errno> {
    let is_ready = |input: &Reader| input.stream().handle().poll_readable(Waker::noop()).is_ready();
    while input.read_more()? && input.buffered().len() < WINDOW && is_ready(&input) {}
    let encoding = match (decoding, Encoding::for_bom(input.buffered())) {
        (Decoding::Never, _) | (Decoding::ByMark, None) => return Ok((input, true)),
        (_, Some((encoding, length))) if encoding == UTF_8 => {
            input.consume(length);
            return Ok((input, false));
        }
        (_, Some((encoding, _))) | (Decoding::From(encoding), None) => encoding,
    };
    let raw = input.read_all()?;
    process.reserve(raw.len().saturating_mul(3))?;
    let text = sunaba_vfs::bytes_file(encoding.decode(&raw).0.into_owned().into_bytes());
    Ok((decoded(process, process.reader(process.attach(text)), Decoding::Never)?.0, false))
}
