//! Precedence climbing over the text of an expression.

use super::{FIRST_HOLE, Fault, HOLE, Link, Node, Operator, Place, Subscript};
use crate::string::Str;
use crate::syntax::subscript_end;
use crate::vars::{Name, identifier_len, is_name_byte, is_name_start};

const MAX_NESTING: u32 = 1024;

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    /// The start of the latest token looked at.
    token: usize,
    depth: u32,
}

pub(super) fn expression(text: &[u8]) -> Result<Node, Fault> {
    Parser { text, at: 0, token: 0, depth: 0 }.whole()
}

/// The binary operator that `text` starts with, its length and its precedence.
fn binary_operator(text: &[u8]) -> Option<(Operator, usize, u8)> {
    Some(match text {
        [b'|', b'|', ..] => (Operator::Or, 2, 1),
        [b'&', b'&', ..] => (Operator::And, 2, 2),
        [b'|', ..] => (Operator::BitOr, 1, 3),
        [b'^', ..] => (Operator::BitXor, 1, 4),
        [b'&', ..] => (Operator::BitAnd, 1, 5),
        [b'=', b'=', ..] => (Operator::Equal, 2, 6),
        [b'!', b'=', ..] => (Operator::NotEqual, 2, 6),
        [b'<', b'<', ..] => (Operator::ShiftLeft, 2, 8),
        [b'>', b'>', ..] => (Operator::ShiftRight, 2, 8),
        [b'<', b'=', ..] => (Operator::LessOrEqual, 2, 7),
        [b'>', b'=', ..] => (Operator::GreaterOrEqual, 2, 7),
        [b'<', ..] => (Operator::Less, 1, 7),
        [b'>', ..] => (Operator::Greater, 1, 7),
        [b'+', ..] => (Operator::Add, 1, 9),
        [b'-', ..] => (Operator::Subtract, 1, 9),
        [b'*', b'*', ..] => (Operator::Power, 2, 11),
        [b'*', ..] => (Operator::Multiply, 1, 10),
        [b'/', ..] => (Operator::Divide, 1, 10),
        [b'%', ..] => (Operator::Remainder, 1, 10),
        _ => return None,
    })
}

fn assignment_operator(text: &[u8]) -> Option<(Operator, usize)> {
    match binary_operator(text) {
        Some((operator, length, 3..=5 | 8..=10)) => (text.get(length) == Some(&b'=')).then_some((operator, length + 1)),
        Some(_) => None,
        None => text.starts_with(b"=").then_some((Operator::Second, 1)),
    }
}

fn number(text: &[u8]) -> Result<i64, &'static str> {
    let (mut base, digits, mut has_base) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits, true),
        [b'0', digits @ ..] => (8, digits, true),
        digits => (10, digits, false),
    };
    let mut value: i64 = 0;
    for (index, &byte) in digits.iter().enumerate() {
        let digit = match byte {
            b'#' if has_base => return Err("invalid number"),
            b'#' if !(2..=64).contains(&value) => return Err("invalid arithmetic base"),
            b'#' if index + 1 == digits.len() => return Err("invalid integer constant"),
            b'#' => {
                (base, value, has_base) = (value, 0, true);
                continue;
            }
            b'0'..=b'9' => byte - b'0',
            b'a'..=b'z' => byte - b'a' + 10,
            b'A'..=b'Z' => byte - b'A' + if base <= 36 { 10 } else { 36 },
            b'@' => 62,
            _ => 63,
        };
        if i64::from(digit) >= base {
            return Err("value too great for base");
        }
        value = value.wrapping_mul(base).wrapping_add(digit.into());
    }
    Ok(value)
}

impl<'a> Parser<'a> {
    /// The text from the next token on.
    fn rest(&mut self) -> &'a [u8] {
        let rest = self.text[self.at..].trim_ascii_start();
        self.at = self.text.len() - rest.len();
        if !rest.is_empty() {
            self.token = self.at;
        }
        rest
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.rest().first() == Some(&byte);
        self.at += usize::from(found);
        found
    }

    fn fault<T>(&self, message: &'static str) -> Result<T, Fault> {
        Err(Fault { message, token: self.token..self.text.len() })
    }

    /// The fault for whatever stands where an operator or `otherwise`'s subject should.
    fn stray<T>(&mut self, otherwise: &'static str) -> Result<T, Fault> {
        match self.rest().first() {
            Some(&byte) if !is_name_byte(byte) && !b"()!~:?,".contains(&byte) => {
                self.fault("syntax error: invalid arithmetic operator")
            }
            _ => self.fault(otherwise),
        }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Result<Node, Fault>) -> Result<Node, Fault> {
        if self.depth >= MAX_NESTING || crate::stack_is_low() {
            return self.fault("expression recursion level exceeded");
        }
        self.depth += 1;
        let node = parse(self);
        self.depth -= 1;
        node
    }

    fn whole(&mut self) -> Result<Node, Fault> {
        if self.rest().is_empty() {
            return Ok(Node::Number(0));
        }
        let node = self.sequence()?;
        if self.rest().is_empty() { Ok(node) } else { self.stray("syntax error in expression") }
    }

    fn sequence(&mut self) -> Result<Node, Fault> {
        let first = self.assignment()?;
        let mut links = Vec::new();
        while self.eat(b',') {
            links.push(Link { operator: Operator::Second, at: self.at, operand: self.assignment()? });
        }
        Ok(if links.is_empty() { first } else { Node::Chain(Box::new(first), links) })
    }

    fn assignment(&mut self) -> Result<Node, Fault> {
        let left = self.conditional()?;
        let Some((operator, length)) = assignment_operator(self.rest()) else { return Ok(left) };
        let Node::Read(place) = left else { return self.fault("attempted assignment to non-variable") };
        self.at += length;
        self.rest();
        Ok(Node::Assign(place, Box::new(Link { operator, at: self.at, operand: self.nested(Self::assignment)? })))
    }

    fn conditional(&mut self) -> Result<Node, Fault> {
        let condition = self.binary(1)?;
        if !self.eat(b'?') {
            return Ok(condition);
        }
        if matches!(self.rest().first(), None | Some(b':')) {
            return self.fault("expression expected");
        }
        let chosen = self.nested(Self::sequence)?;
        if !self.eat(b':') {
            return self.stray("`:' expected for conditional expression");
        }
        if self.rest().is_empty() {
            return self.fault("expression expected");
        }
        Ok(Node::Choose(Box::new([condition, chosen, self.nested(Self::conditional)?])))
    }

    fn binary(&mut self, lowest: u8) -> Result<Node, Fault> {
        let first = self.unary()?;
        let mut links = Vec::new();
        while let Some((operator, length, precedence)) = binary_operator(self.rest())
            && precedence >= lowest
            && assignment_operator(self.rest()).is_none()
        {
            self.at += length;
            self.rest();
            let (at, tighter) = (self.at, precedence + u8::from(operator != Operator::Power));
            links.push(Link { operator, at, operand: self.nested(|parser| parser.binary(tighter))? });
        }
        Ok(if links.is_empty() { first } else { Node::Chain(Box::new(first), links) })
    }

    /// `++` or `--` at the cursor, as the amount that it adds.
    fn step(&mut self) -> Option<i64> {
        match self.rest() {
            [b'+', b'+', ..] => Some(1),
            [b'-', b'-', ..] => Some(-1),
            _ => None,
        }
    }

    fn unary(&mut self) -> Result<Node, Fault> {
        if let Some(by) = self.step()
            && identifier_len(self.rest()[2..].trim_ascii_start()) > 0
        {
            self.at += 2;
            return Ok(Node::Step { place: self.place()?, by, postfix: false });
        }
        match *self.rest() {
            [operator @ (b'-' | b'+' | b'!' | b'~'), ..] => {
                self.at += 1;
                Ok(Node::Unary(operator, Box::new(self.nested(Self::unary)?)))
            }
            [b'(', ..] => {
                self.at += 1;
                let inner = self.nested(Self::sequence)?;
                if !self.eat(b')') {
                    return self.stray("missing `)'");
                }
                // `(x) = 1` is no assignment.
                Ok(if matches!(inner, Node::Read(_)) { Node::Unary(b'+', Box::new(inner)) } else { inner })
            }
            [HOLE, hole @ FIRST_HOLE..=u8::MAX, ..] => {
                self.at += 2;
                Ok(Node::Hole((hole - FIRST_HOLE).into()))
            }
            [b'0'..=b'9', ..] => {
                let rest = self.rest();
                let length = rest.iter().take_while(|&&byte| is_name_byte(byte) || b"#@".contains(&byte)).count();
                self.at += length;
                number(&rest[..length])
                    .map(Node::Number)
                    .map_err(|message| Fault { message, token: self.token..self.at })
            }
            [first, ..] if is_name_start(first) => {
                let place = self.place()?;
                let Some(by) = self.step() else { return Ok(Node::Read(place)) };
                self.at += 2;
                Ok(Node::Step { place, by, postfix: true })
            }
            _ => self.fault("syntax error: operand expected"),
        }
    }

    fn place(&mut self) -> Result<Place, Fault> {
        let rest = self.rest();
        let length = identifier_len(rest);
        let name = Name::new(&rest[..length]);
        if rest.get(length) != Some(&b'[') {
            self.at += length;
            return Ok(Place { name, subscript: None });
        }
        // A key such as `it's`, which `let` gets already expanded, leaves a quote open.
        let Some(end) = subscript_end(rest, length).or_else(|| rest.iter().position(|&byte| byte == b']')) else {
            return self.fault("bad array subscript");
        };
        self.at += end + 1;
        let text = &rest[length + 1..end];
        let index = Parser { text, at: 0, token: 0, depth: self.depth + 16 }.nested(Parser::whole).ok();
        Ok(Place { name, subscript: Some(Box::new(Subscript { text: Str::new(text), index })) })
    }
}
