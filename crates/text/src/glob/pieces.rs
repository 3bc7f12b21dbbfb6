//! Patterns that are fixed-length pieces with stars between them.
//!
//! Putting each piece as early as it fits leaves the most room for the rest, so no choice is ever undone.

use std::ops::Range;

use memchr::memmem;

use super::parse::{Atom, Token, is_hidden};
use super::{Length, Options, interruptible};

#[derive(Clone, Debug, Default)]
struct Piece(Vec<Atom>);

#[derive(Clone, Debug)]
pub(super) struct Pieces {
    first: Piece,
    /// The piece after each star.
    others: Vec<Piece>,
}

impl Piece {
    fn end_from(&self, text: &[u8], start: usize, options: Options) -> Option<usize> {
        self.0.iter().try_fold(start, |at, atom| atom.match_at(text, at, options))
    }

    fn start_before(&self, text: &[u8], end: usize, options: Options) -> Option<usize> {
        self.0.iter().rev().try_fold(end, |at, atom| {
            let len = if let Atom::Literal(bytes) = atom { bytes.len() } else { options.last_len(&text[..at]) };
            at.checked_sub(len).filter(|&start| atom.match_at(text, start, options) == Some(at))
        })
    }

    /// The first match from `start` on.
    fn first(&self, text: &[u8], start: usize, options: Options) -> Option<Range<usize>> {
        if let [Atom::Literal(bytes)] = self.0.as_slice() {
            return memmem::find(&text[start..], bytes).map(|offset| start + offset..start + offset + bytes.len());
        }
        options.boundaries(text, start).find_map(|at| Some(at..self.end_from(text, at, options)?))
    }

    /// The last match that ends by `end`.
    fn last(&self, text: &[u8], end: usize, options: Options) -> Option<Range<usize>> {
        if let [Atom::Literal(bytes)] = self.0.as_slice() {
            return memmem::rfind(&text[..end], bytes).map(|start| start..start + bytes.len());
        }
        let ends = std::iter::successors(Some(end), |&at| (at > 0).then(|| at - options.last_len(&text[..at])));
        interruptible(ends).find_map(|at| Some(self.start_before(text, at, options)?..at))
    }
}

impl Pieces {
    pub fn new(tokens: Vec<Token>) -> Self {
        let mut pieces = Self { first: Piece::default(), others: Vec::new() };
        for token in tokens {
            match token {
                Token::One(atom) => pieces.others.last_mut().unwrap_or(&mut pieces.first).0.push(atom),
                _ => pieces.others.push(Piece::default()),
            }
        }
        pieces
    }

    pub fn as_literal(&self) -> Option<&[u8]> {
        match (self.first.0.as_slice(), self.others.is_empty()) {
            ([], true) => Some(&[]),
            ([Atom::Literal(bytes)], true) => Some(bytes),
            _ => None,
        }
    }

    /// Places all but a last piece that follows a star. Gives where they end, and that piece.
    fn place_leading(&self, text: &[u8], start: usize, options: Options) -> Option<(usize, Option<&Piece>)> {
        let at = self.first.end_from(text, start, options)?;
        let Some((last, middle)) = self.others.split_last() else { return Some((at, None)) };
        if is_hidden(text, at, options) {
            return None;
        }
        Some((middle.iter().try_fold(at, |at, piece| Some(piece.first(text, at, options)?.end))?, Some(last)))
    }

    pub fn is_match(&self, text: &[u8], options: Options) -> bool {
        match self.place_leading(text, 0, options) {
            None => false,
            Some((at, None)) => at == text.len(),
            Some((at, Some(last))) => last.start_before(text, text.len(), options) >= Some(at),
        }
    }

    pub fn end_from(&self, text: &[u8], start: usize, length: Length, options: Options) -> Option<usize> {
        match (self.place_leading(text, start, options)?, length) {
            ((at, None), _) => Some(at),
            ((at, Some(last)), Length::Shortest) => Some(last.first(text, at, options)?.end),
            ((at, Some(last)), Length::Longest) => {
                last.last(text, text.len(), options).filter(|span| span.start >= at).map(|span| span.end)
            }
        }
    }

    pub fn suffix_start(&self, text: &[u8], length: Length, options: Options) -> Option<usize> {
        let Some((last, middle)) = self.others.split_last() else {
            return self.first.start_before(text, text.len(), options);
        };
        let at = last.start_before(text, text.len(), options)?;
        let at = middle.iter().rev().try_fold(at, |at, piece| Some(piece.last(text, at, options)?.start))?;
        let span = match length {
            Length::Shortest => self.first.last(text, at, options),
            Length::Longest => self.first.first(&text[..at], 0, options),
        };
        Some(span?.start)
    }

    pub fn find(&self, text: &[u8], start: usize, options: Options) -> Option<Range<usize>> {
        let start = self.first.first(text, start, options)?.start;
        Some(start..self.end_from(text, start, Length::Longest, options)?)
    }
}
