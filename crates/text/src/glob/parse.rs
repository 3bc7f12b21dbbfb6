//! Reads a pattern into tokens.

use super::Options;
use crate::class::Class;
use crate::utf8;

/// Operators nested deeper than this are read as plain text.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub(super) enum Token {
    One(Atom),
    Star,
    /// An extglob operator's character and its alternatives.
    Group(u8, Vec<Vec<Token>>),
}

/// Matches a fixed number of characters.
#[derive(Clone, Debug)]
pub(super) enum Atom {
    Literal(Vec<u8>),
    /// A letter in either case, held in lower case.
    Letter(char),
    /// `?` is the negated empty set.
    Set {
        members: Vec<Member>,
        negated: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Member {
    Range(u32, u32),
    Class(Class),
}

/// A number for a character, or for an invalid byte one that no character has.
fn code(character: Option<char>, first_byte: u8) -> u32 {
    character.map_or(0xdc00 + u32::from(first_byte), u32::from)
}

/// Whether `text[at]` is a period that no wildcard may match.
#[inline]
pub(super) fn is_hidden(text: &[u8], at: usize, options: Options) -> bool {
    options.period && text.get(at) == Some(&b'.') && (at == 0 || options.pathname && text[at - 1] == b'/')
}

/// Whether a wildcard may match the character at `at`.
#[inline]
pub(super) fn is_wild(text: &[u8], at: usize, options: Options) -> bool {
    text.get(at).is_some_and(|&byte| byte != b'/' || !options.pathname) && !is_hidden(text, at, options)
}

impl Atom {
    /// Where a match at `at` ends.
    #[inline]
    pub fn match_at(&self, text: &[u8], at: usize, options: Options) -> Option<usize> {
        let (members, negated) = match self {
            Self::Literal(bytes) => return text[at..].starts_with(bytes).then_some(at + bytes.len()),
            Self::Letter(letter) => {
                let (character, len) = options.decode(&text[at..]);
                return (utf8::lower(character?) == *letter).then_some(at + len);
            }
            Self::Set { .. } if !is_wild(text, at, options) => return None,
            Self::Set { members, negated } => (members, *negated),
        };
        let (character, len) = options.decode(&text[at..]);
        let cases = character.filter(|_| options.ignore_case).map(|letter| [utf8::lower(letter), utf8::upper(letter)]);
        let is_member = members.iter().any(|member| match *member {
            Member::Class(class) => character.is_some_and(|character| class.contains(character)),
            Member::Range(low, high) => {
                let within = |code| (low..=high).contains(&code);
                within(code(character, text[at]))
                    || cases.is_some_and(|cases| cases.map(u32::from).into_iter().any(within))
            }
        });
        (is_member != negated).then_some(at + len)
    }
}

pub(super) fn parse(pattern: &[u8], options: Options) -> Vec<Token> {
    Parser { rest: pattern, options, brackets_close: true }.sequence(0)
}

struct Parser<'a> {
    rest: &'a [u8],
    options: Options,
    /// Cleared once no `]` is left, so that many `[` are not each searched to the end.
    brackets_close: bool,
}

impl Parser<'_> {
    /// Reads to the end, or within an operator to its next `|` or `)`.
    fn sequence(&mut self, depth: usize) -> Vec<Token> {
        let mut tokens = Vec::new();
        let mut open_parentheses = 0_usize;
        while let Some((&byte, after)) = self.rest.split_first() {
            match byte {
                b'|' | b')' if depth > 0 && open_parentheses == 0 => break,
                b'?' | b'*' | b'+' | b'@' | b'!'
                    if self.options.extglob && depth < MAX_DEPTH && after.starts_with(b"(") =>
                {
                    let whole = self.rest;
                    match self.alternatives(depth + 1) {
                        Some(alternatives) => tokens.push(Token::Group(byte, alternatives)),
                        // As in bash, an operator that is never closed makes the rest plain text.
                        None => tokens.push(Token::One(Atom::Literal(super::unescape(whole)))),
                    }
                }
                b'*' => {
                    self.rest = after;
                    if !matches!(tokens.last(), Some(Token::Star)) {
                        tokens.push(Token::Star);
                    }
                }
                b'?' => {
                    self.rest = after;
                    tokens.push(Token::One(Atom::Set { members: Vec::new(), negated: true }));
                }
                b'[' if let Some(set) = self.bracket() => tokens.push(Token::One(set)),
                _ => {
                    open_parentheses =
                        (open_parentheses + usize::from(byte == b'(')).saturating_sub(usize::from(byte == b')'));
                    self.literal(&mut tokens);
                }
            }
        }
        tokens
    }

    fn alternatives(&mut self, depth: usize) -> Option<Vec<Vec<Token>>> {
        self.rest = &self.rest[2..];
        let mut alternatives = Vec::new();
        loop {
            alternatives.push(self.sequence(depth));
            if *self.rest.split_off_first()? == b')' {
                return Some(alternatives);
            }
        }
    }

    fn literal(&mut self, tokens: &mut Vec<Token>) {
        let (character, raw) = next_character(&mut self.rest, self.options);
        match (character, tokens.last_mut()) {
            (Some(letter), _) if self.options.ignore_case && utf8::lower(letter) != utf8::upper(letter) => {
                tokens.push(Token::One(Atom::Letter(utf8::lower(letter))));
            }
            (_, Some(Token::One(Atom::Literal(run)))) => run.extend_from_slice(raw),
            _ => tokens.push(Token::One(Atom::Literal(raw.to_vec()))),
        }
    }

    /// Takes a bracket expression if there is a whole one.
    fn bracket(&mut self) -> Option<Atom> {
        if !self.brackets_close {
            return None;
        }
        let negated = matches!(self.rest.get(1), Some(b'!' | b'^'));
        let body = &self.rest[1 + usize::from(negated)..];
        let mut rest = body;
        let mut members = Vec::new();
        while rest.first() != Some(&b']') || rest.len() == body.len() {
            if rest.is_empty() {
                self.brackets_close = body.contains(&b']') && body.len() < 4096;
                return None;
            }
            if let Some(name) = delimited(&mut rest, b':') {
                members.extend(match name {
                    b"word" => Some(Member::Class(Class::Word)),
                    b"ascii" => Some(Member::Range(0, 127)),
                    _ => Class::from_name(name).map(Member::Class),
                });
                continue;
            }
            let low = range_end(&mut rest, self.options);
            let mut high = low;
            if matches!(rest, [b'-', next, ..] if *next != b']') {
                rest = &rest[1..];
                high = range_end(&mut rest, self.options);
            }
            members.extend(low.zip(high).map(|(low, high)| Member::Range(low, high)));
        }
        self.rest = &rest[1..];
        Some(Atom::Set { members, negated })
    }
}

/// Takes one character, and a backslash before it.
fn next_character<'a>(rest: &mut &'a [u8], options: Options) -> (Option<char>, &'a [u8]) {
    if matches!(rest, [b'\\', _, ..]) && !options.no_escape {
        *rest = &rest[1..];
    }
    let (character, len) = options.decode(rest);
    (character, rest.split_off(..len).unwrap_or_default())
}

/// Takes `[:name:]` or the like, with `mark` for the colon.
fn delimited<'a>(rest: &mut &'a [u8], mark: u8) -> Option<&'a [u8]> {
    let inner = rest.strip_prefix(&[b'[', mark])?;
    let len = inner.windows(2).take(32).position(|pair| pair == [mark, b']'])?;
    *rest = &inner[len + 2..];
    Some(&inner[..len])
}

/// Takes a character of a bracket expression. `None` is a collating name that we do not know.
fn range_end(rest: &mut &[u8], options: Options) -> Option<u32> {
    let (character, raw) = match delimited(rest, b'.').or_else(|| delimited(rest, b'=')) {
        Some(name) => (options.decode(name).0, Some(name).filter(|name| options.decode(name).1 == name.len())?),
        None => next_character(rest, options),
    };
    Some(code(character, *raw.first()?))
}
