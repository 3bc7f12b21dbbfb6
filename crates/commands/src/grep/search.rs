//! Searches one file a block at a time. Lines are only told apart around a match.

use std::ops::Range;
use std::task::Waker;

use bstr::ByteSlice;
use memchr::{memchr, memrchr_iter};
use sunaba_process::{Errno, Failure, Process, Reader, Stream};
use sunaba_text::{regex, scan};

use super::printer::{Line, Printer};
use super::settings::{Binary, Report, Settings};

/// A NUL within this much of the start makes the whole file binary, as GNU's first read does.
const FIRST_READ: usize = 96 << 10;
/// A list of more matching lines would be much larger than its part.
const MOST_LINES_IN_PART: usize = 1 << 16;

/// Positions are offsets into the reader's buffer, which keeps the lines that may be needed as context.
pub(super) struct Search<'a, 'p> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    printer: &'a mut Printer<'p>,
    /// Whether any file has printed a group, so that the next needs a separator.
    printed_group: &'a mut bool,
    pub selected: u64,
    /// How many more lines may be selected.
    allowance: u64,
    /// How many lines had been selected when the first NUL was seen.
    binary_since: Option<u64>,
    /// The file offset of the buffer.
    base: u64,
    searched: usize,
    /// The end of the last line printed, while it is in the buffer.
    printed: Option<usize>,
    context_owed: usize,
    /// The line that starts at `numbered` has number `line_number`.
    numbered: usize,
    line_number: u64,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(process: &'a Process, printer: &'a mut Printer<'p>, printed_group: &'a mut bool) -> Self {
        let settings = printer.settings;
        let enough = if matches!(settings.report, Report::Lines | Report::Count) { u64::MAX } else { 1 };
        Self {
            process,
            settings,
            printer,
            printed_group,
            selected: 0,
            allowance: settings.flags.max_count.unwrap_or(u64::MAX).min(enough),
            binary_since: None,
            base: 0,
            searched: 0,
            printed: None,
            context_owed: 0,
            numbered: 0,
            line_number: 1,
        }
    }

    /// Whether there were matches that could not be shown.
    pub fn found_binary(&self) -> bool {
        let unseen = self.printer.withheld || self.binary_since.is_some_and(|earlier| self.selected > earlier);
        unseen && self.settings.report == Report::Lines && self.settings.flags.binary == Binary::Mention
    }

    pub fn run(&mut self, input: &mut Reader<'_>) -> Result<(), Failure> {
        let terminator = self.settings.terminator;
        let minds_nul = terminator != 0 && self.settings.flags.binary != Binary::Text;
        self.search_in_parts(input.stream(), minds_nul)?;
        let mut more = read_ahead(input)?;
        let mut inspected = 0;
        loop {
            let buffer = input.buffered();
            let fresh = &buffer[inspected..];
            if minds_nul && self.binary_since.is_none() && memchr(0, fresh).is_some() {
                if self.settings.flags.binary == Binary::Skip {
                    self.selected = 0;
                    return Ok(());
                }
                self.binary_since = Some(self.selected);
                self.context_owed = 0;
                if self.settings.report == Report::Lines {
                    self.allowance = self.allowance.min(1);
                }
            }
            let other_end = if self.binary_since.is_some() { 0 } else { terminator };
            let last_end =
                memchr::memrchr2(terminator, other_end, fresh).map_or(self.searched, |at| inspected + at + 1);
            let block = &buffer[..if more { last_end } else { buffer.len() }];
            if self.binary_since.is_some() {
                self.search(&block.iter().map(|&byte| if byte == 0 { terminator } else { byte }).collect::<Vec<_>>())?;
            } else {
                self.search(block)?;
            }
            if !more || self.allowance == 0 && self.context_owed == 0 {
                // With -m, whoever reads standard input next goes on after the last selected line.
                input.consume(self.searched);
                input.give_back();
                return Ok(());
            }
            let dropped = self.start_of_context(block, block.len());
            self.forget(block, dropped);
            inspected = buffer.len() - dropped;
            input.consume(dropped);
            more = input.read_more()?;
        }
    }

    /// Has other cores find the matching lines in most of a large file, up to the part with its first NUL.
    fn search_in_parts(&mut self, file: &Stream, minds_nul: bool) -> Result<(), Failure> {
        let Settings { regex, terminator, before, after, group_separator, .. } = self.settings;
        // Context would reach into other parts, and a search that ends early would waste them.
        if *before > 0 || *after > 0 || group_separator.is_some() || self.allowance < u64::MAX {
            return Ok(());
        }
        let regex = regex.clone();
        let find = move |helper: &Process, text: Vec<u8>| {
            let (mut lines, mut start) = (Vec::new(), 0);
            if minds_nul && memchr(0, &text).is_some() {
                return None;
            }
            while let Some(line) = regex.find_line(&text, start).ok()? {
                helper.check().ok().filter(|()| lines.len() < MOST_LINES_IN_PART)?;
                start = line.end + 1;
                lines.push(line);
            }
            Some((text, lines))
        };
        self.process.in_parts(file, *terminator, find, |(text, lines)| {
            let mut lines = lines.into_iter();
            self.search_by(&text, |_| Ok(lines.next()))?;
            self.forget(&text, text.len());
            Ok(())
        })
    }

    /// Adjusts the positions for the loss of the first `len` bytes of the buffer.
    fn forget(&mut self, block: &[u8], len: usize) {
        if len > self.numbered {
            self.number_at(block, len);
        }
        self.numbered -= len;
        self.searched = block.len() - len;
        self.printed = self.printed.and_then(|printed| printed.checked_sub(len));
        self.base += len as u64;
    }

    fn search(&mut self, block: &[u8]) -> Result<(), Failure> {
        let regex = &self.settings.regex;
        self.search_by(block, |start| regex.find_line(block, start))
    }

    /// `next_match` gives the first matching line from a position on.
    fn search_by(
        &mut self,
        block: &[u8],
        mut next_match: impl FnMut(usize) -> Result<Option<Range<usize>>, regex::Error>,
    ) -> Result<(), Failure> {
        while self.allowance > 0 && self.searched < block.len() {
            let found = next_match(self.searched)
                .map_err(|error| Failure::new(format_args!("{}: {error}", self.printer.name.as_bstr())))?;
            self.process.check()?;
            let matched = found.map_or(block.len()..block.len(), |line| line.start..block.len().min(line.end + 1));
            let lines = if self.settings.flags.invert { self.searched..matched.start } else { matched.clone() };
            let end = self.select(block, lines)?;
            self.searched = if self.allowance == 0 { end } else { matched.end };
        }
        self.print_owed_context(block, block.len())
    }

    /// Selects whole lines, as many as are allowed, and returns where they end.
    fn select(&mut self, block: &[u8], lines: Range<usize>) -> Result<usize, Failure> {
        let (text, terminator) = (&block[lines.clone()], self.settings.terminator);
        let prints = self.settings.report == Report::Lines && self.binary_since.is_none();
        let is_unlimited = self.allowance > text.len() as u64;
        if is_unlimited
            && text.ends_with(&[terminator])
            && (!prints || self.printer.is_plain() && self.printer.is_text(text))
        {
            let count = if self.settings.flags.invert { scan::count(text, terminator) as u64 } else { 1 };
            (self.selected, self.allowance) = (self.selected + count, self.allowance - count);
            if prints {
                self.printer.out.write_all(text)?;
            }
            return Ok(lines.end);
        }
        let mut start = lines.start;
        while start < lines.end && self.allowance > 0 {
            (self.selected, self.allowance) = (self.selected + 1, self.allowance - 1);
            start = if prints { self.print_selected(block, start)? } else { self.line_from(block, start).1 };
            *self.printed_group = true;
        }
        Ok(start)
    }

    /// The line that begins at `start`, and where the next does.
    #[inline]
    fn line_from<'b>(&self, block: &'b [u8], start: usize) -> (&'b [u8], usize) {
        match memchr(self.settings.terminator, &block[start..]) {
            Some(len) => (&block[start..start + len], start + len + 1),
            None => (&block[start..], block.len()),
        }
    }

    /// Where the context before the line at `start` begins.
    fn start_of_context(&self, block: &[u8], start: usize) -> usize {
        if self.settings.before == 0 || self.settings.report != Report::Lines || self.binary_since.is_some() {
            return start;
        }
        let floor = self.printed.unwrap_or(0);
        memrchr_iter(self.settings.terminator, &block[floor..start])
            .nth(self.settings.before)
            .map_or(floor, |at| floor + at + 1)
    }

    fn print_selected(&mut self, block: &[u8], start: usize) -> Result<usize, Failure> {
        self.print_owed_context(block, start)?;
        let mut at = self.start_of_context(block, start);
        if *self.printed_group && self.printed != Some(at) {
            self.printer.group_separator()?;
        }
        while at < start {
            at = self.print(block, at, false)?;
        }
        self.context_owed = self.settings.after;
        self.print(block, start, true)
    }

    fn print_owed_context(&mut self, block: &[u8], limit: usize) -> Result<(), Failure> {
        while self.context_owed > 0
            && let Some(at) = self.printed.filter(|&at| at < limit)
        {
            self.context_owed -= 1;
            self.print(block, at, false)?;
        }
        Ok(())
    }

    fn print(&mut self, block: &[u8], start: usize, selected: bool) -> Result<usize, Failure> {
        let (text, next) = self.line_from(block, start);
        let number = self.number_at(block, start);
        self.printer.line(Line { text, number, offset: self.base + start as u64, selected })?;
        self.printed = Some(next);
        if self.printer.withheld && !self.printer.is_text(text) {
            self.context_owed = 0;
        }
        Ok(next)
    }

    fn number_at(&mut self, block: &[u8], start: usize) -> u64 {
        if self.settings.flags.line_numbers {
            self.line_number += scan::count(&block[self.numbered..start], self.settings.terminator) as u64;
        }
        self.numbered = start;
        self.line_number
    }
}

/// Reads the start of the input, as far as it is there already. Returns whether there may be more.
fn read_ahead(input: &mut Reader<'_>) -> Result<bool, Errno> {
    while input.read_more()? {
        if input.buffered().len() >= FIRST_READ || input.stream().handle().poll_readable(Waker::noop()).is_pending() {
            return Ok(true);
        }
    }
    Ok(false)
}
