//! Finds where hunks fit in a text, and builds the patched text.

use sunaba_diff::patch::nearest;
use sunaba_process::{Errno, Process};

use super::hunk::{Hunk, Line};
use crate::diff::{split_lines, without_newline};

pub(super) struct Editor<'a> {
    process: &'a Process,
    lines: Vec<&'a [u8]>,
    /// Whether all runs of blanks are equal.
    loose: bool,
    /// The number of lines that have been copied or dropped.
    done: usize,
    out: Vec<u8>,
    /// How far from its stated place the last hunk was found.
    pub offset: isize,
    /// The lines added so far, less those removed.
    pub growth: isize,
}

impl<'a> Editor<'a> {
    pub fn new(process: &'a Process, text: &'a [u8], loose: bool) -> Result<Self, Errno> {
        process.reserve(text.len())?;
        let (lines, out) = (split_lines(process, text)?, Vec::with_capacity(text.len()));
        Ok(Self { process, lines, loose, done: 0, out, offset: 0, growth: 0 })
    }

    /// The nearest place where the hunk fits, if `fuzz` lines of context at each end need not.
    pub fn locate(&mut self, hunk: &Hunk, fuzz: usize) -> Result<Option<usize>, Errno> {
        self.process.check()?;
        let pattern = &hunk.sides[0];
        let guess = hunk.starts[0] + self.offset;
        if pattern.is_empty() {
            return Ok(usize::try_from(guess).ok());
        }
        // An end with less context than the other is taken to be the end of the file, until fuzz makes up for it.
        let [before, after] = hunk.context();
        let [head, tail] = [before, after].map(|context| (fuzz + context).checked_sub(before.max(after)));
        let skipped = head.unwrap_or(0);
        let compared = &pattern[skipped..pattern.len() - tail.unwrap_or(0)];
        let last = self.lines.len() as isize - (skipped + compared.len()) as isize;
        let (low, high) = if head.is_none() && hunk.starts[0] <= 0 {
            (0, if self.done <= before { last.min(0) } else { -1 })
        } else if tail.is_none() {
            (last.max(self.done as isize), last)
        } else {
            // A place before the last hunk is found only from a guess before it, and then reported as misordered.
            (guess.clamp(0, self.done as isize), last)
        };
        if low > high {
            return Ok(None);
        }
        let fits = |place: usize| compared.iter().zip(&self.lines[place + skipped..]).all(|(a, b)| self.same(a, b));
        let found = nearest(guess.max(0) as usize, low as usize..=high as usize, &|| self.process.check(), fits)?;
        self.offset += found.map_or(0, |place| place as isize - guess);
        Ok(found)
    }

    fn same(&self, expected: &Line, line: &[u8]) -> bool {
        let text = without_newline(line);
        if self.loose {
            squeezed(expected.text).eq(squeezed(text))
        } else {
            expected.text == text && expected.newline == (text != line)
        }
    }

    /// Makes the hunk's changes at `place`, unless they lie before ones that have been made.
    pub fn apply(&mut self, hunk: &Hunk, mut place: usize) -> bool {
        for [old, new] in hunk.gaps() {
            if !old.is_empty() || !new.is_empty() {
                if place < self.done {
                    return false;
                }
                self.copy_to(place);
                self.done += old.len();
                for line in new {
                    self.end_line();
                    line.push(&mut self.out);
                }
            }
            place += old.len() + 1;
        }
        self.growth += hunk.sides[1].len() as isize - hunk.sides[0].len() as isize;
        true
    }

    /// Whether just one of the hunk and the text near `place` ends its lines with CRLF.
    pub fn line_ends_differ(&self, hunk: &Hunk, place: isize) -> bool {
        let line = self.lines.get(place.max(0) as usize).or(self.lines.last());
        line.zip(hunk.sides[0].first())
            .is_some_and(|(line, first)| line.ends_with(b"\r\n") != first.text.ends_with(b"\r"))
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.copy_to(self.lines.len());
        self.out
    }

    fn copy_to(&mut self, end: usize) {
        for at in self.done..end.min(self.lines.len()) {
            self.end_line();
            self.out.extend_from_slice(self.lines[at]);
        }
        self.done = end;
    }

    fn end_line(&mut self) {
        if self.out.last().is_some_and(|&last| last != b'\n') {
            self.out.push(b'\n');
        }
    }
}

/// The bytes of a line with one space for each run of blanks, and none at the end.
fn squeezed(text: &[u8]) -> impl Iterator<Item = u8> {
    let blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let text = &text[..text.iter().rposition(|byte| !blank(byte)).map_or(0, |last| last + 1)];
    text.chunk_by(move |a, b| blank(a) && blank(b)).map(move |run| if blank(&run[0]) { b' ' } else { run[0] })
}
