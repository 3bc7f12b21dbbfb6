//! Shell patterns.
//!
//! Quoted parts of a pattern are passed with a backslash before each special character; see [`push_escaped`].
//! Most patterns are fixed-length pieces between stars, which are placed greedily. The rest run on an automaton.
//! Neither takes exponential time.

mod nfa;
mod parse;
mod pieces;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::nfa::Nfa;
use self::parse::Token;
use self::pieces::Pieces;
use crate::{interrupt, utf8};

/// How a pattern is read; the flags of `fnmatch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `?(…)`, `*(…)`, `+(…)`, `@(…)` and `!(…)` are operators.
    pub extglob: bool,
    /// Upper and lower case are the same.
    pub ignore_case: bool,
    /// Only a literal `/` matches a slash.
    pub pathname: bool,
    /// Only a literal `.` matches a period at the start, or with `pathname` after a slash.
    pub period: bool,
    /// A backslash is an ordinary character.
    pub no_escape: bool,
    /// [`Glob::is_match`] also accepts a match of what comes before a slash.
    pub leading_dir: bool,
    /// Each byte is a character, as under `LC_ALL=C`.
    pub bytes: bool,
}

impl Options {
    /// The first character of `text`, if it is one, and its length.
    #[inline]
    fn decode(self, text: &[u8]) -> (Option<char>, usize) {
        utf8::decode(if self.bytes { &text[..text.len().min(1)] } else { text })
    }

    /// The length of the last character of `text`.
    #[inline]
    fn last_len(self, text: &[u8]) -> usize {
        if self.bytes { text.len().min(1) } else { utf8::decode_last(text).1 }
    }

    /// Each offset in `text` from `start` on where a character begins, and its end.
    fn boundaries(self, text: &[u8], start: usize) -> impl Iterator<Item = usize> {
        interruptible(std::iter::successors(Some(start), move |&at| {
            (at < text.len()).then(|| at + self.decode(&text[at..]).1)
        }))
    }
}

/// Ends a series of positions early if the work is cancelled, since trying each can take quadratic time.
fn interruptible(positions: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    positions.enumerate().take_while(|(count, _)| count % 64 != 63 || !interrupt::requested()).map(|(_, at)| at)
}

/// Which of several matches at one end of a text is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// As in `${x#p}` and `${x%p}`.
    Shortest,
    /// As in `${x##p}` and `${x%%p}`.
    Longest,
}

/// A compiled pattern. Every text is a valid pattern: a stray `[` or `(` matches itself.
#[derive(Clone, Debug)]
pub struct Glob {
    options: Options,
    matcher: Matcher,
}

#[derive(Clone, Debug)]
enum Matcher {
    Pieces(Pieces),
    Nfa(Nfa),
}

impl Glob {
    /// Compiles a pattern.
    pub fn new(pattern: &[u8], options: Options) -> Self {
        let tokens = parse::parse(pattern, options);
        let is_plain = |token: &Token| match token {
            Token::Group(..) => false,
            Token::Star => !options.pathname,
            Token::One(_) => true,
        };
        let matcher = if tokens.iter().all(is_plain) {
            Matcher::Pieces(Pieces::new(tokens))
        } else {
            Matcher::Nfa(Nfa::new(tokens))
        };
        Self { options, matcher }
    }

    /// The one text that the pattern matches, if it has no wildcards.
    pub fn as_literal(&self) -> Option<&[u8]> {
        match &self.matcher {
            Matcher::Pieces(pieces) => pieces.as_literal(),
            Matcher::Nfa(_) => None,
        }
    }

    /// Whether all of `text` matches.
    pub fn is_match(&self, text: &[u8]) -> bool {
        let matches = |text: &[u8]| match &self.matcher {
            Matcher::Pieces(pieces) => pieces.is_match(text, self.options),
            Matcher::Nfa(nfa) => nfa.ends(text, 0, self.options).last() == Some(&text.len()),
        };
        matches(text)
            || self.options.leading_dir && memchr::memchr_iter(b'/', text).any(|slash| matches(&text[..slash]))
    }

    /// Where a match at the start of `text` ends.
    pub fn match_prefix(&self, text: &[u8], length: Length) -> Option<usize> {
        match &self.matcher {
            Matcher::Pieces(pieces) => pieces.end_from(text, 0, length, self.options),
            Matcher::Nfa(nfa) if length == Length::Shortest => nfa.ends(text, 0, self.options).first().copied(),
            Matcher::Nfa(nfa) => nfa.ends(text, 0, self.options).pop(),
        }
    }

    /// Where a match at the end of `text` starts.
    pub fn match_suffix(&self, text: &[u8], length: Length) -> Option<usize> {
        match &self.matcher {
            Matcher::Pieces(pieces) => pieces.suffix_start(text, length, self.options),
            Matcher::Nfa(nfa) => {
                let mut starts: Vec<usize> = self.options.boundaries(text, 0).collect();
                if length == Length::Shortest {
                    starts.reverse();
                }
                interruptible(starts.into_iter())
                    .find(|&start| nfa.ends(text, start, self.options).last() == Some(&text.len()))
            }
        }
    }

    /// The leftmost match from `start` on, and the longest there, as `${x/p/r}` replaces it. It may be empty.
    pub fn find_at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        text.get(start..)?;
        match &self.matcher {
            Matcher::Pieces(pieces) => pieces.find(text, start, self.options),
            Matcher::Nfa(nfa) => self
                .options
                .boundaries(text, start)
                .find_map(|start| Some(start..nfa.ends(text, start, self.options).pop()?)),
        }
    }
}

/// Whether `text` matches `pattern`, for a pattern that is used once.
pub fn matches(pattern: &[u8], text: &[u8], options: Options) -> bool {
    Glob::new(pattern, options).is_match(text)
}

/// Whether `pattern` has an unescaped `*`, `?`, `[…]` or, with `extglob`, an operator.
pub fn has_wildcards(pattern: &[u8], extglob: bool) -> bool {
    let mut in_bracket = false;
    let mut bytes = pattern.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'*' | b'?' => return true,
            b']' if in_bracket => return true,
            b'+' | b'@' | b'!' if extglob && bytes.as_slice().starts_with(b"(") => return true,
            b'[' => in_bracket = true,
            b'\\' => drop(bytes.next()),
            _ => {}
        }
    }
    false
}

/// Appends `text` to a pattern so that it matches only itself, even within brackets.
pub fn push_escaped(pattern: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        if matches!(byte, b'\\' | b'*' | b'?' | b'[' | b']' | b'(' | b')' | b'|' | b'+' | b'@' | b'!' | b'^' | b'-') {
            pattern.push(b'\\');
        }
        pattern.push(byte);
    }
}

/// A pattern without its escaping backslashes.
pub fn unescape(pattern: &[u8]) -> Vec<u8> {
    let mut bytes = pattern.iter().copied();
    std::iter::from_fn(|| bytes.next().map(|byte| if byte == b'\\' { bytes.next().unwrap_or(byte) } else { byte }))
        .collect()
}
