//! Long lists of plain words, as `grep -f` is given them.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};
use foldhash::HashSet;
use memchr::memchr;

use super::ast::{Edge, Look};
use super::dictionary::Dictionary;
use super::{Dialect, Error, Extent, Lines, Options};
use crate::interrupt;

/// Fewer words are searched faster as a regex.
const FEWEST: usize = 64;
/// Building an automaton for more would put off a kill for too long.
const MAX_AUTOMATON_BYTES: usize = 128 << 10;

pub(super) enum Words {
    /// Whole lines, ended by this byte.
    Lines(HashSet<Box<[u8]>>, u8),
    /// With the assertions that must hold before and after a word.
    Within(AhoCorasick, Option<[Look; 2]>),
    /// The same for a very long list.
    Many(Dictionary, Option<[Look; 2]>),
}

fn fits(edges: Option<[Look; 2]>, subject: &[u8], span: &Range<usize>) -> bool {
    edges.is_none_or(|[before, after]| before.holds(subject, span.start) && after.holds(subject, span.end))
}

impl Words {
    /// `None` if the patterns are not such a list.
    pub fn new(patterns: &[&[u8]], options: Options) -> Result<Option<Self>, Error> {
        let is_plain = |pattern: &&[u8]| {
            let is_special = |byte| options.dialect != Dialect::Fixed && b"\\.[*^$+?{|()".contains(byte);
            !pattern.iter().any(is_special) && (!options.ignore_case || pattern.is_ascii())
        };
        let Lines::Separate(terminator) = options.lines else { return Ok(None) };
        if patterns.len() < FEWEST || !patterns.iter().all(is_plain) {
            return Ok(None);
        }
        let words = patterns.iter().copied().filter(|word| !word.contains(&terminator));
        let edges = match options.extent {
            Extent::Whole if !options.ignore_case => {
                let lines =
                    words.map(|word| if interrupt::requested() { Err(Error::TooComplex) } else { Ok(word.into()) });
                return Ok(Some(Self::Lines(lines.collect::<Result<_, _>>()?, terminator)));
            }
            Extent::Whole => Some([Look::LineStart(terminator), Look::LineEnd(terminator)]),
            Extent::Word => Some([Edge::NoneBefore, Edge::NoneAfter].map(|edge| Look::Word(edge, !options.bytes))),
            Extent::Anywhere => None,
            Extent::Prefix => return Ok(None),
        };
        if patterns.iter().map(|word| word.len()).sum::<usize>() > MAX_AUTOMATON_BYTES {
            return Ok(Some(Self::Many(Dictionary::new(words, options.ignore_case)?, edges)));
        }
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::ContiguousNFA)).ascii_case_insensitive(options.ignore_case);
        Ok(Some(Self::Within(builder.build(words).map_err(|_| Error::TooBig)?, edges)))
    }

    /// The leftmost and longest match; or, unless `best`, the first one seen.
    pub fn find(&self, subject: &[u8], mut start: usize, best: bool) -> Option<Range<usize>> {
        match self {
            Self::Lines(lines, terminator) => loop {
                let end = memchr(*terminator, subject.get(start..)?).map_or(subject.len(), |len| start + len);
                if Look::LineStart(*terminator).holds(subject, start) && lines.contains(&subject[start..end]) {
                    return Some(start..end);
                }
                start = end + 1;
            },
            Self::Many(dictionary, edges) => dictionary.find(subject, start, |span| fits(*edges, subject, span)),
            Self::Within(searcher, edges) => {
                let mut found: Option<Range<usize>> = None;
                for span in searcher.find_overlapping_iter(Input::new(subject).range(start..)).map(|word| word.range())
                {
                    if found.as_ref().is_some_and(|found| span.end > found.start + searcher.max_pattern_len()) {
                        break;
                    }
                    if fits(*edges, subject, &span) && found.as_ref().is_none_or(|found| span.start <= found.start) {
                        found = Some(span);
                        if !best {
                            break;
                        }
                    }
                }
                found
            }
        }
    }
}
