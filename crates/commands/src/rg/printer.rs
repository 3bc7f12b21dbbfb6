//! Prints lines with their file name, number, column and offset.

use std::io::Write;
use std::ops::Range;

use sunaba_process::{Failure, Output};
use sunaba_text::utf8;

use super::matcher::Matcher;
use super::search::Found;

const RESET: &[u8] = b"\x1b[0m";
const PATH_COLOR: &[u8] = b"\x1b[35m";
const NUMBER_COLOR: &[u8] = b"\x1b[32m";
const MATCH_COLOR: &[u8] = b"\x1b[1m\x1b[31m";

pub(super) struct Separators {
    pub group: Option<Vec<u8>>,
    pub selected: Vec<u8>,
    pub context: Vec<u8>,
    pub path: u8,
}

impl Default for Separators {
    fn default() -> Self {
        Self { group: Some(b"--".to_vec()), selected: b":".to_vec(), context: b"-".to_vec(), path: b'/' }
    }
}

/// How lines look.
#[derive(Default)]
pub(super) struct Style {
    pub names: bool,
    pub heading: bool,
    pub null_after_name: bool,
    pub line_numbers: bool,
    pub column: bool,
    pub byte_offsets: bool,
    pub only_matching: bool,
    /// Whether a line is printed once for each of its matches.
    pub per_match: bool,
    pub color: bool,
    pub trim: bool,
    pub max_columns: Option<usize>,
    pub preview: bool,
    pub crlf: bool,
    pub null_data: bool,
    pub separators: Separators,
}

impl Style {
    pub fn terminator(&self) -> u8 {
        if self.null_data { 0 } else { b'\n' }
    }

    pub fn line_ending(&self) -> &'static [u8] {
        match (self.null_data, self.crlf) {
            (true, _) => b"\0",
            (_, true) => b"\r\n",
            _ => b"\n",
        }
    }

    fn paint(&self, out: &mut Vec<u8>, color: &[u8], fill: impl FnOnce(&mut Vec<u8>)) {
        if self.color {
            out.extend_from_slice(RESET);
            out.extend_from_slice(color);
        }
        fill(out);
        if self.color {
            out.extend_from_slice(RESET);
        }
    }

    pub fn path(&self, out: &mut Vec<u8>, name: &[u8]) {
        let separator = self.separators.path;
        self.paint(out, PATH_COLOR, |out| {
            out.extend(name.iter().map(|&byte| if byte == b'/' { separator } else { byte }))
        });
    }

    /// A file name, and then `ending` or the NUL of `-0`.
    pub fn path_line(&self, out: &mut Vec<u8>, name: &[u8], ending: &[u8]) {
        self.path(out, name);
        out.extend_from_slice(if self.null_after_name { b"\0" } else { ending });
    }
}

/// Prints one [`Found`].
pub(super) struct Printer<'a> {
    pub out: Output<'a>,
    pub style: &'a Style,
    pub matcher: &'a Matcher,
    pub name: &'a [u8],
    pub found: &'a Found<'a>,
    /// Its lines, after any replacement.
    pub text: &'a [u8],
    /// The matches in `text`, if they are needed.
    pub spans: &'a [Range<usize>],
}

/// One line of output. Positions are in the printer's text.
struct Row<'a> {
    part: Range<usize>,
    marked: &'a [Range<usize>],
    number: u64,
    column: Option<usize>,
    offset: usize,
}

impl Printer<'_> {
    /// Returns how much was written.
    pub fn print(&self) -> Result<u64, Failure> {
        let (style, mut written) = (self.style, 0);
        let is_split = self.matcher.spans_lines && self.found.selected;
        let (mut start, mut number, mut spans) = (0, self.found.number, self.spans);
        loop {
            let end = if is_split { self.matcher.line_end(self.text, start) } else { self.text.len() };
            let touching = &spans[..spans.partition_point(|span| span.start < end || end == self.text.len())];
            if self.spans.is_empty() || !style.only_matching && !style.per_match {
                let column = self.spans.first().map(|span| span.start);
                written += self.row(Row { part: start..end, marked: touching, number, column, offset: start })?;
            } else {
                let content_end = start + self.matcher.content(&self.text[start..end]).len();
                for span in touching {
                    let (marked, offset) = (std::slice::from_ref(span), span.start);
                    if style.only_matching {
                        let part =
                            if is_split { span.start.max(start)..span.end.min(content_end) } else { span.clone() };
                        if !is_split || !part.is_empty() {
                            written += self.row(Row { part, marked, number, column: Some(span.start), offset })?;
                        }
                    } else if let Some(column) = span.start.checked_sub(start) {
                        let offset = if is_split { start } else { offset };
                        written += self.row(Row { part: start..end, marked, number, column: Some(column), offset })?;
                    }
                }
            }
            if end == self.text.len() {
                return Ok(written);
            }
            spans = &spans[spans.partition_point(|span| span.end <= end && span.start < end)..];
            (start, number) = (end, number + 1);
        }
    }

    fn row(&self, row: Row) -> Result<u64, Failure> {
        self.out.append(|out| {
            let before = out.len();
            self.fields(out, &row);
            self.body(out, row.part, row.marked);
            (out.len() - before) as u64
        })
    }

    fn fields(&self, out: &mut Vec<u8>, row: &Row) {
        let style = self.style;
        let separator = if self.found.selected { &style.separators.selected } else { &style.separators.context };
        if style.names && !style.heading {
            style.path_line(out, self.name, separator);
        }
        let mut field = |color, value: u64| {
            style.paint(out, color, |out| _ = write!(out, "{value}"));
            out.extend_from_slice(separator);
        };
        if style.line_numbers {
            field(NUMBER_COLOR, row.number);
        }
        if let Some(column) = row.column.filter(|_| style.column) {
            field(b"", column as u64 + 1);
        }
        if style.byte_offsets {
            field(b"", self.found.offset + row.offset as u64);
        }
    }

    fn body(&self, out: &mut Vec<u8>, mut part: Range<usize>, marked: &[Range<usize>]) {
        let style = self.style;
        if style.trim {
            let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t'..=b'\r') && !style.line_ending().contains(byte);
            part.start += self.text[part.clone()].iter().take_while(is_blank).count();
        }
        let line = &self.text[part.clone()];
        let content = self.matcher.content(line);
        match style.max_columns.filter(|&limit| line.len() > limit) {
            None if !style.color || marked.is_empty() => {
                out.extend_from_slice(line);
                if content.len() < line.len() {
                    return;
                }
            }
            None => self.highlight(out, part.start..part.start + content.len(), marked),
            Some(limit) if style.preview => {
                let cut = part.start + utf8::offset(content, limit);
                self.highlight(out, part.start..cut, marked);
                let before = |end| self.spans.partition_point(|span| span.start < end);
                let _ = match before(part.end) - before(cut) {
                    _ if self.spans.is_empty() => write!(out, " [... omitted end of long line]"),
                    1 => write!(out, " [... 1 more match]"),
                    count => write!(out, " [... {count} more matches]"),
                };
            }
            Some(_) if self.spans.is_empty() || style.only_matching => {
                let _ = write!(out, "[Omitted long {} line]", if self.found.selected { "matching" } else { "context" });
            }
            Some(_) => _ = write!(out, "[Omitted long line with {} matches]", self.spans.len()),
        }
        out.extend_from_slice(style.line_ending());
    }

    fn highlight(&self, out: &mut Vec<u8>, part: Range<usize>, marked: &[Range<usize>]) {
        let mut at = part.start;
        let clipped = marked.iter().map(|span| span.start.max(part.start)..span.end.min(part.end));
        let mut spans = clipped.filter(|span| !span.is_empty()).peekable();
        while let Some(mut span) = spans.next() {
            while let Some(next) = spans.next_if(|next| next.start == span.end) {
                span.end = next.end;
            }
            out.extend_from_slice(&self.text[at..span.start]);
            at = span.end;
            self.style.paint(out, MATCH_COLOR, |out| out.extend_from_slice(&self.text[span]));
        }
        out.extend_from_slice(&self.text[at..part.end]);
    }
}
