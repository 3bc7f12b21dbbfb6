//! The parser for basic and extended patterns and their relatives.

use super::ast::{Edge, Groups, Look, MAX_DEPTH, Node, UNBOUNDED};
use super::set::SetBuilder;
use super::{Dialect, Error, Lines, Options, bracket};
use crate::class::Class;
use crate::escape::{self, Escape};
use crate::utf8;

const MAX_COUNT: usize = 0x7fff;
const NOTHING_TO_REPEAT: Error = Error::Syntax("Invalid preceding regular expression");
const BAD_INTERVAL: Error = Error::Syntax("Invalid content of \\{\\}");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Token {
    End,
    Or,
    Open,
    Close,
    Star,
    Plus,
    Question,
    Brace,
    Other,
}

struct Parser<'a> {
    rest: &'a [u8],
    options: Options,
    extended: bool,
    groups: &'a mut Groups,
    /// How many groups earlier patterns of the same regex have.
    first_group: usize,
    /// Bit `n` is set once `\n` may be used.
    closed_groups: u16,
    depth: usize,
}

pub(super) fn parse(pattern: &[u8], options: Options, groups: &mut Groups) -> Result<Node, Error> {
    if options.dialect == Dialect::Fixed && !options.ignore_case && !pattern.is_empty() {
        let spans_lines = matches!(options.lines, Lines::Separate(byte) if pattern.contains(&byte));
        return Ok(if spans_lines { Node::Alternate(Vec::new()) } else { Node::Literal(pattern.to_vec()) });
    }
    let extended = matches!(options.dialect, Dialect::Extended | Dialect::Egrep | Dialect::SedExtended | Dialect::Awk);
    Parser { rest: pattern, options, extended, first_group: groups.count, groups, closed_groups: 0, depth: 0 }
        .alternation()
}

impl Parser<'_> {
    /// The next token and its length.
    fn peek(&self) -> (Token, usize) {
        let (escaped, byte) = match *self.rest {
            [] => return (Token::End, 0),
            _ if self.options.dialect == Dialect::Fixed => return (Token::Other, 0),
            [b'\\', byte, ..] => (true, byte),
            [byte, ..] => (false, byte),
        };
        let emacs = self.options.dialect == Dialect::Emacs;
        // A backslash makes these operators in a basic pattern, and plain in an extended one. Emacs is basic, but has
        // `+` and `?` bare.
        let is_operator = escaped != self.extended;
        let token = match byte {
            b'*' if !escaped => Token::Star,
            b'+' if is_operator != emacs => Token::Plus,
            b'?' if is_operator != emacs => Token::Question,
            b'|' if is_operator => Token::Or,
            b'(' if is_operator => Token::Open,
            b')' if is_operator => Token::Close,
            b'{' if is_operator && !emacs => Token::Brace,
            _ => Token::Other,
        };
        (token, 1 + usize::from(escaped))
    }

    fn skip(&mut self, len: usize) {
        self.rest = &self.rest[len..];
    }

    fn alternation(&mut self) -> Result<Node, Error> {
        let closed_before = self.closed_groups;
        let mut branches = vec![self.branch()?];
        while let (Token::Or, len) = self.peek() {
            self.skip(len);
            // A branch cannot refer to a group of another, as in `(a)|\1`. What follows them all can.
            let closed_elsewhere = std::mem::replace(&mut self.closed_groups, closed_before);
            branches.push(self.branch()?);
            self.closed_groups |= closed_elsewhere;
        }
        Ok(if self.depth == 0 { Node::longest_of(branches) } else { Node::alternate(branches) })
    }

    fn branch(&mut self) -> Result<Node, Error> {
        let mut nodes = Vec::new();
        loop {
            let (token, len) = self.peek();
            let atom = match token {
                Token::End | Token::Or => break,
                Token::Close if self.depth > 0 => break,
                // `grep -E` reads a `)` that closes nothing as itself, where `sed -E` refuses it.
                Token::Close if self.extended && self.options.dialect != Dialect::SedExtended => self.literal(),
                Token::Close => return Err(Error::Syntax("Unmatched ) or \\)")),
                Token::Open => self.group(len)?,
                Token::Other => self.atom(nodes.is_empty())?,
                _ => self.stray_operator(token, len)?,
            };
            // After an anchor that cannot be repeated, an operator is a stray one: the basic `^*` matches a star.
            let is_anchor = matches!(atom, Node::Look(_));
            let repeatable = !is_anchor
                || self.options.dialect == Dialect::Egrep
                || self.options.dialect == Dialect::Grep && nodes.iter().any(|node| !matches!(node, Node::Look(_)));
            nodes.push(if repeatable { self.repetitions(atom)? } else { atom });
        }
        Ok(Node::concat(nodes))
    }

    /// A repetition operator with nothing before it.
    fn stray_operator(&mut self, token: Token, len: usize) -> Result<Node, Error> {
        let dialect = self.options.dialect;
        match dialect {
            Dialect::Extended | Dialect::SedExtended => return Err(NOTHING_TO_REPEAT),
            Dialect::Basic | Dialect::Sed if token == Token::Brace => return Err(NOTHING_TO_REPEAT),
            Dialect::Egrep if token != Token::Brace => return Ok(Node::Empty),
            Dialect::Egrep if matches!(self.interval(len), Ok(Some(_))) => return Ok(Node::Empty),
            _ => {}
        }
        self.skip(len - 1);
        Ok(self.literal())
    }

    fn repetitions(&mut self, mut node: Node) -> Result<Node, Error> {
        let strict = matches!(self.options.dialect, Dialect::Basic | Dialect::Sed);
        let mut repeated = false;
        loop {
            let (token, len) = self.peek();
            if strict && repeated && matches!(token, Token::Star | Token::Brace) {
                return Err(NOTHING_TO_REPEAT);
            }
            let (min, max) = match token {
                Token::Star => (0, UNBOUNDED),
                Token::Plus => (1, UNBOUNDED),
                Token::Question => (0, 1),
                Token::Brace => match self.interval(len)? {
                    Some(bounds) => bounds,
                    None => return Ok(node),
                },
                _ => return Ok(node),
            };
            if token != Token::Brace {
                self.skip(len);
            }
            node = node.repeat(min, max, true)?;
            repeated = true;
        }
    }

    /// Takes `{min,max}`. Takes nothing if it is malformed and the dialect then reads the brace as itself.
    fn interval(&mut self, open_len: usize) -> Result<Option<(usize, usize)>, Error> {
        let forgiving = matches!(self.options.dialect, Dialect::Egrep | Dialect::Awk);
        let close: &[u8] = if self.extended { b"}" } else { b"\\}" };
        let text = &self.rest[open_len..];
        let len = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b',')).count();
        let Some(rest) = text[len..].strip_prefix(close) else {
            return match memchr::memmem::find(text, close) {
                _ if forgiving => Ok(None),
                Some(_) => Err(BAD_INTERVAL),
                None => Err(Error::Syntax("Unmatched \\{")),
            };
        };
        // A count stops at one past the limit, so that it cannot overflow and is still seen to be too big.
        let count = |digits: &[u8]| {
            digits.iter().fold(0, |count: usize, digit| (count * 10 + usize::from(digit - b'0')).min(MAX_COUNT + 1))
        };
        let (min, max) = match text[..len].split(|&byte| byte == b',').collect::<Vec<_>>()[..] {
            [exact] if len > 0 => (count(exact), count(exact)),
            [min, []] => (count(min), UNBOUNDED),
            [min, max] if count(min) <= count(max) => (count(min), count(max)),
            _ => return Err(BAD_INTERVAL),
        };
        if min > MAX_COUNT || max == MAX_COUNT + 1 {
            return Err(Error::TooBig);
        }
        self.rest = rest;
        Ok(Some((min, max)))
    }

    fn group(&mut self, open_len: usize) -> Result<Node, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::TooBig);
        }
        self.skip(open_len);
        self.groups.count += 1;
        let index = self.groups.count;
        self.depth += 1;
        let body = self.alternation()?;
        self.depth -= 1;
        let (Token::Close, len) = self.peek() else { return Err(Error::Syntax("Unmatched ( or \\(")) };
        self.skip(len);
        if let number @ ..10 = index - self.first_group {
            self.closed_groups |= 1 << number;
        }
        // Only the longest word can be the whole match, but within a longer pattern the order picks the groups.
        let is_everything = self.depth == 0 && self.rest.is_empty();
        let body = match body {
            Node::Alternate(branches) if is_everything => Node::longest_of(branches),
            body => body,
        };
        Ok(Node::Group(index, Box::new(body)))
    }

    fn atom(&mut self, starts_branch: bool) -> Result<Node, Error> {
        let line_end = match self.options.lines {
            Lines::Ignored => None,
            Lines::Anchored(byte) | Lines::Separate(byte) => Some(byte),
        };
        let (pattern, Some((&byte, rest))) = (self.rest, self.rest.split_first()) else { return Ok(Node::Empty) };
        self.rest = rest;
        Ok(match byte {
            _ if self.options.dialect == Dialect::Fixed => {
                self.rest = pattern;
                self.literal()
            }
            b'.' => SetBuilder::new(self.options).finish(true),
            b'[' => bracket::parse(&mut self.rest, self.options)?,
            b'^' if self.extended || starts_branch => Node::Look(line_end.map_or(Look::Start, Look::LineStart)),
            b'$' if self.extended || matches!(self.peek().0, Token::End | Token::Or | Token::Close) => {
                Node::Look(line_end.map_or(Look::End, Look::LineEnd))
            }
            b'\\' => self.escape()?,
            _ => {
                self.rest = pattern;
                self.literal()
            }
        })
    }

    fn escape(&mut self) -> Result<Node, Error> {
        let options = self.options;
        let awk = options.dialect == Dialect::Awk;
        if awk && let Some((Escape::Byte(byte), len)) = escape::parse(self.rest, escape::Style::Awk) {
            self.skip(len);
            return Ok(Node::character(&[byte], options));
        }
        let word = |edge| Node::Look(Look::Word(edge, !options.bytes));
        let node = match *self.rest.first().ok_or(Error::Syntax("Trailing backslash"))? {
            digit @ b'1'..=b'9' if !awk => {
                let number = usize::from(digit - b'0');
                if self.closed_groups >> number & 1 == 0 {
                    return Err(Error::Syntax("Invalid back reference"));
                }
                Node::Backref { group: self.first_group + number, ignore_case: options.ignore_case }
            }
            letter @ (b'w' | b'W' | b's' | b'S') => {
                let mut set = SetBuilder::new(options);
                let class = if letter.eq_ignore_ascii_case(&b'w') { Class::Word } else { Class::Space };
                set.add_class(class, letter.is_ascii_uppercase(), true);
                set.finish(false)
            }
            b'b' => word(Edge::Either),
            b'y' if awk => word(Edge::Either),
            b'B' => word(Edge::Neither),
            b'<' => word(Edge::Start),
            b'>' => word(Edge::End),
            b'`' => Node::Look(Look::text_start(options)),
            b'\'' => Node::Look(Look::text_end(options)),
            _ => return Ok(self.literal()),
        };
        self.skip(1);
        Ok(node)
    }

    fn literal(&mut self) -> Node {
        let len = if self.options.bytes { 1 } else { utf8::first_len(self.rest) };
        let (raw, rest) = self.rest.split_at(len);
        self.rest = rest;
        Node::character(raw, self.options)
    }
}
