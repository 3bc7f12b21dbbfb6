//! Finding the fields of a text, as far as they are wanted.

use std::ops::Range;

use sunaba_process::Process;
use sunaba_text::number::digits;
use sunaba_text::regex::Regex;
use sunaba_text::scan::{equal, marks, set_bits};

use super::text::Encoding;
use super::{Run, fatal};

#[derive(Clone)]
pub(crate) enum Splitter {
    Blanks,
    /// Either byte: the second is a newline when `RS` is empty, or else the first again.
    Bytes(u8, u8),
    Characters(Encoding),
    Separator(Regex),
    /// `FPAT`: the regex matches the fields themselves.
    Content(Regex, Encoding),
    /// `FIELDWIDTHS`: the characters to skip and to take for each field.
    Widths(Vec<(usize, usize)>, Encoding),
}

/// The fields found so far.
#[derive(Default)]
pub(crate) struct Fields {
    pub spans: Vec<Range<usize>>,
    /// Where to go on, if the text has not been used up.
    resume: Option<usize>,
}

impl Fields {
    #[inline]
    pub fn restart(&mut self, text: &[u8]) {
        self.spans.clear();
        self.resume = (!text.is_empty()).then_some(0);
    }

    /// Splits on until there are `wanted` fields or no more.
    #[inline]
    pub fn extend(&mut self, text: &[u8], wanted: usize, splitter: &Splitter, process: &Process) -> Run<()> {
        const BATCH: usize = 4096;
        while self.spans.len() < wanted
            && let Some(at) = self.resume
        {
            // A few more cost less than starting again for the next field that is asked for.
            let is_cheap = matches!(splitter, Splitter::Blanks | Splitter::Bytes(..));
            let count = (wanted - self.spans.len()).min(BATCH) + if is_cheap { 2 } else { 0 };
            self.resume = splitter.scan(text, at, count, &mut self.spans)?;
            if self.spans.len() >= BATCH {
                process.reserve(if self.spans.len() == self.spans.capacity() {
                    size_of_val(&*self.spans)
                } else {
                    0
                })?;
                process.check()?;
            }
        }
        Ok(())
    }
}

/// Where each run of bytes between blanks begins and ends. The last end may be missing.
#[inline(always)]
fn word_edges(text: &[u8]) -> impl Iterator<Item = usize> {
    let mut was_in_word = 0;
    set_bits(text.len(), move |at| {
        let in_word = marks(text, at, |lanes| !(equal(lanes, b' ') | equal(lanes, b'\t') | equal(lanes, b'\n')));
        in_word ^ (in_word << 1 | std::mem::replace(&mut was_in_word, in_word >> 63))
    })
}

impl Splitter {
    pub fn widths(mut list: &[u8], encoding: Encoding) -> Run<Self> {
        let mut widths = Vec::new();
        list = list.trim_ascii();
        let mut items = list.split(u8::is_ascii_whitespace).filter(|item| !item.is_empty()).peekable();
        while let Some(item) = items.next() {
            let number = |text: &[u8]| match digits(text, 10, 9) {
                (value @ 1.., length) if length == text.len() => Ok(value as usize),
                _ => Err(fatal(format_args!(
                    "invalid FIELDWIDTHS value, for field {}, near `{}'",
                    widths.len() + 1,
                    item.escape_ascii()
                ))),
            };
            let (skip, width) = match item.iter().position(|&byte| byte == b':') {
                Some(colon) => (number(&item[..colon])?, &item[colon + 1..]),
                None => (0, item),
            };
            let width = if width == b"*" && items.peek().is_none() { usize::MAX } else { number(width)? };
            widths.push((skip, width));
        }
        Ok(Self::Widths(widths, encoding))
    }

    /// Adds up to `count` fields from `at` on, and says where the next one is to be looked for.
    fn scan(&self, text: &[u8], mut at: usize, count: usize, spans: &mut Vec<Range<usize>>) -> Run<Option<usize>> {
        let (first, rest) = (at, &text[at..]);
        match *self {
            Self::Blanks => {
                let mut edges = word_edges(rest).map(|offset| first + offset);
                for _ in 0..count {
                    let Some(start) = edges.next() else { return Ok(None) };
                    at = edges.next().unwrap_or(text.len());
                    spans.push(start..at);
                }
            }
            Self::Bytes(one, other) => {
                let separators = |at| marks(rest, at, |lanes| equal(lanes, one) | equal(lanes, other));
                let mut ends = set_bits(rest.len(), separators).map(|offset| first + offset);
                for _ in 0..count {
                    let end = ends.next().unwrap_or(text.len());
                    spans.push(at..end);
                    if end == text.len() {
                        return Ok(None);
                    }
                    at = end + 1;
                }
            }
            _ => {
                for _ in 0..count {
                    let Some((span, next)) = self.next_field(text, at, spans.len())? else { return Ok(None) };
                    spans.push(span);
                    let Some(next) = next else { return Ok(None) };
                    at = next;
                }
            }
        }
        Ok(Some(at))
    }

    /// Field number `index` from zero, and where to go on.
    fn next_field(&self, text: &[u8], at: usize, index: usize) -> Run<Option<(Range<usize>, Option<usize>)>> {
        let after = |encoding: Encoding, at: usize, count| at + encoding.offset(&text[at..], count);
        let span = match self {
            Self::Separator(regex) => {
                return Ok(Some(match find_nonempty(regex, text, at)? {
                    Some(separator) => (at..separator.start, Some(separator.end)),
                    None => (at..text.len(), None),
                }));
            }
            Self::Content(regex, encoding) => match regex.find_at(text, at)? {
                Some(found) if index > 0 && found.end == at => regex.find_at(text, after(*encoding, at, 1))?,
                found => found,
            },
            Self::Widths(widths, encoding) => widths.get(index).map(|&(skip, width)| {
                let start = after(*encoding, at, skip);
                start..after(*encoding, start, width)
            }),
            Self::Characters(encoding) => Some(at..after(*encoding, at, 1)),
            Self::Blanks | Self::Bytes(..) => None,
        };
        Ok(span.map(|span| (span.clone(), (span.end < text.len()).then_some(span.end))))
    }
}

/// The first match from `at` on that is not empty: an empty one separates nothing.
pub(crate) fn find_nonempty(regex: &Regex, text: &[u8], mut at: usize) -> Run<Option<Range<usize>>> {
    while let Some(found) = regex.find_at(text, at)? {
        if !found.is_empty() {
            return Ok(Some(found));
        }
        if found.end >= text.len() {
            break;
        }
        at = found.end + Encoding::Utf8.offset(&text[found.end..], 1);
    }
    Ok(None)
}
