//! Brace expansion. As in bash it works on the word's source text, before any other expansion.

use std::sync::OnceLock;

use bstr::ByteSlice;

use super::ast::Part;
use crate::string::Str;

/// Braces nested deeper than this are ordinary text.
const MAX_DEPTH: usize = 64;

pub struct Braces {
    pieces: Vec<Piece>,
    /// No result needs further expansion.
    pub plain: bool,
    /// The results as words, kept from the first use if they are few.
    pub words: OnceLock<Vec<Vec<Part>>>,
}

enum Piece {
    Text(Str),
    Choice(Vec<(u64, Vec<Piece>)>),
    Sequence { first: i64, step: i64, count: u64, width: usize, letters: bool },
}

impl Piece {
    fn count(&self) -> u64 {
        match self {
            Piece::Text(_) => 1,
            Piece::Choice(choices) => choices.iter().fold(0, |sum, (count, _)| sum.saturating_add(*count)),
            Piece::Sequence { count, .. } => *count,
        }
    }
}

fn product(pieces: &[Piece]) -> u64 {
    pieces.iter().fold(1, |product, piece| product.saturating_mul(piece.count()))
}

/// Appends result number `index` of the `total` that `pieces` have.
fn spell(pieces: &[Piece], mut total: u64, index: u64, out: &mut Vec<u8>) {
    for piece in pieces {
        let count = piece.count();
        total /= count;
        let mut own = index / total % count;
        match piece {
            Piece::Text(text) => out.extend_from_slice(text),
            Piece::Choice(choices) => {
                for (count, choice) in choices {
                    if own < *count {
                        spell(choice, *count, own, out);
                        break;
                    }
                    own -= count;
                }
            }
            Piece::Sequence { first, step, width, letters, .. } => {
                let value = first.wrapping_add(step.wrapping_mul(own as i64));
                match (letters, width) {
                    (true, _) if value as u8 == b'\\' => out.extend_from_slice(b"''"),
                    (true, _) if value as u8 == b'`' && pieces.len() == 1 => out.extend_from_slice(b"\\`"),
                    (true, _) => out.push(value as u8),
                    (false, 0) => out.extend_from_slice(&Str::from(value)),
                    (false, _) => out.extend_from_slice(format!("{value:0width$}").as_bytes()),
                }
            }
        }
    }
}

impl Braces {
    /// The brace expansions in a word's source, if it has any.
    pub fn find(raw: &[u8]) -> Option<Braces> {
        let marks = unquoted_marks(raw);
        let pieces = split(raw, 0..raw.len(), &marks, 0);
        let crosses_punctuation = raw.iter().any(u8::is_ascii_uppercase) && raw.contains_str("..");
        let plain = raw.find_byteset(b"$`'\"\\~*?[(").is_none() && !crosses_punctuation;
        pieces.iter().any(|piece| !matches!(piece, Piece::Text(_))).then_some(Braces {
            pieces,
            plain,
            words: OnceLock::new(),
        })
    }

    /// How many words result; saturates.
    pub fn count(&self) -> u64 {
        product(&self.pieces)
    }

    /// Puts the source of word number `index` in `out`. `count` is that of [`Braces::count`].
    pub fn spell(&self, count: u64, index: u64, out: &mut Vec<u8>) {
        out.clear();
        spell(&self.pieces, count, index, out);
    }
}

/// A pair of braces outside quotes and substitutions, with the commas directly inside it.
struct Pair {
    open: usize,
    close: usize,
    commas: Vec<usize>,
}

/// The pairs of `raw`, ordered by where they open.
fn unquoted_marks(raw: &[u8]) -> Vec<Pair> {
    let (mut pairs, mut open): (Vec<Pair>, Vec<Pair>) = (Vec::new(), Vec::new());
    let mut closers: Vec<u8> = Vec::new();
    let mut at = 0;
    while let Some(&byte) = raw.get(at) {
        let closer = closers.last().copied();
        match (byte, raw.get(at + 1)) {
            _ if Some(byte) == closer => drop(closers.pop()),
            _ if closer == Some(b'\'') => {}
            (b'\\', _) => at += 1,
            (b'$', Some(b'{')) | (b'$' | b'<' | b'>', Some(b'(')) if byte == b'$' || closer.is_none() => {
                at += 1;
                closers.push(if raw[at] == b'(' { b')' } else { b'}' });
            }
            _ if closer == Some(b'"') => {}
            (b'\'' | b'"' | b'`', _) => closers.push(byte),
            (b'(', _) if closer == Some(b')') => closers.push(b')'),
            (b'{', _) if closer == Some(b'}') => closers.push(b'}'),
            _ if closer.is_some() => {}
            (b'{', _) => open.push(Pair { open: at, close: at, commas: Vec::new() }),
            (b',', _) => open.last_mut().into_iter().for_each(|pair| pair.commas.push(at)),
            (b'}', _) => pairs.extend(open.pop().map(|pair| Pair { close: at, ..pair })),
            _ => {}
        }
        at += 1;
    }
    pairs.sort_unstable_by_key(|pair| pair.open);
    pairs
}

fn split(raw: &[u8], range: std::ops::Range<usize>, pairs: &[Pair], depth: usize) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut done = range.start;
    let inside = &pairs[pairs.partition_point(|pair| pair.open < range.start)..];
    for pair in inside.iter().take_while(|pair| pair.open < range.end && depth < MAX_DEPTH) {
        if pair.open < done {
            continue;
        }
        let piece = if pair.commas.is_empty() {
            let Some(sequence) = sequence(&raw[pair.open + 1..pair.close]) else { continue };
            sequence
        } else {
            let starts = std::iter::once(&pair.open).chain(&pair.commas);
            let ends = pair.commas.iter().chain([&pair.close]);
            let choices = starts.zip(ends).map(|(start, end)| split(raw, start + 1..*end, inside, depth + 1));
            Piece::Choice(choices.map(|choice| (product(&choice), choice)).collect())
        };
        pieces.extend((pair.open > done).then(|| Piece::Text(Str::new(&raw[done..pair.open]))));
        pieces.push(piece);
        done = pair.close + 1;
    }
    pieces.extend((range.end > done).then(|| Piece::Text(Str::new(&raw[done..range.end]))));
    pieces
}

/// `first..last` or `first..last..step`.
fn sequence(text: &[u8]) -> Option<Piece> {
    if text.len() > 256 {
        return None;
    }
    let number = |text: &[u8]| text.to_str().ok()?.parse::<i64>().ok();
    let mut fields = text.splitn_str(3, "..");
    let (from, to) = (fields.next()?, fields.next()?);
    let step = fields.next().map_or(Some(1), number)?.checked_abs()?.max(1);
    let (first, last, letters) = match (from, to) {
        ([from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            ((*from).into(), (*to).into(), true)
        }
        _ => (number(from)?, number(to)?, false),
    };
    let padded = |text: &[u8]| matches!(text, [b'0', _, ..] | [b'-', b'0', _, ..]);
    let width = if padded(from) || padded(to) { from.len().max(to.len()) } else { 0 };
    let count = (first.abs_diff(last) / step.unsigned_abs()).saturating_add(1);
    Some(Piece::Sequence { first, step: if first <= last { step } else { -step }, count, width, letters })
}
