//! The inside of `${ }`.

use super::ast::{Anchor, Operation, Parameter, Part, Pattern, Target};
use super::cursor::{Parsed, Parser};
use super::word::{ArithEnd, QuotedEnd, WordEnd, mark_tildes};
use crate::string::{Str, parse_integer};
use crate::vars::{is_name_byte, is_name_start};

fn special_target(byte: u8) -> Option<Target> {
    match byte {
        b'@' | b'*' => Some(Target::Arguments { star: byte == b'*' }),
        b'#' | b'?' | b'$' | b'!' | b'-' => Some(Target::Special(byte)),
        b'0'..=b'9' => Some(Target::Positional(usize::from(byte - b'0'))),
        _ => None,
    }
}

impl Parser<'_> {
    /// `$1`, `$?` and the like, after the `$`.
    pub(super) fn unbraced_special(&mut self) -> Option<Part> {
        let target = special_target(self.peek()?)?;
        self.at += 1;
        Some(Part::Parameter(Box::new(Parameter { target, indirect: false, operation: Operation::Value })))
    }

    /// `{ … }` after a `$`.
    pub(super) fn braced_parameter(&mut self, quoted: bool) -> Parsed<Part> {
        let start = self.at;
        self.at += 1;
        let parameter = self.parameter(quoted)?;
        if let Some(parameter) = parameter
            && self.eat(b'}')
        {
            return Ok(match parameter {
                Parameter { target: Target::Variable(name), indirect: false, operation: Operation::Value } => {
                    Part::Variable(name)
                }
                parameter => Part::Parameter(Box::new(parameter)),
            });
        }
        self.unquoted_parts(WordEnd::Brace)?;
        self.at += 1;
        Ok(Part::Invalid(Str::concat(&[b"$", &self.text_from(start), b": bad substitution"])))
    }

    fn parameter(&mut self, quoted: bool) -> Parsed<Option<Parameter>> {
        if self.looking_at("#")
            && self.ahead(1).is_some_and(|next| b"%:=+/".contains(&next))
            && self.ahead(2) == Some(b'}')
        {
            return Ok(None);
        }
        // `#` and `!` are parameters themselves unless another one follows.
        let prefix = self.peek().filter(|&first| match (first, self.ahead(1).unwrap_or(b'}')) {
            (b'#' | b'!', next) if is_name_byte(next) => true,
            (b'#', next) => special_target(next).is_some() && self.ahead(2) == Some(b'}'),
            (b'!', next) => matches!(next, b'#' | b'?' | b'@' | b'*'),
            _ => false,
        });
        self.at += usize::from(prefix.is_some());
        let Some(target) = self.target()? else { return Ok(None) };
        let direct = |target, operation| Ok(Some(Parameter { target, indirect: false, operation }));
        match (prefix, &target) {
            (Some(b'#'), _) => return direct(target, Operation::Length),
            (Some(_), Target::Array { .. }) if self.looking_at("}") => return direct(target, Operation::Keys),
            (Some(_), Target::Variable(_)) if self.looking_at("*}") || self.looking_at("@}") => {
                let star = !self.eat(b'@') && self.eat(b'*');
                return direct(target, Operation::Names { star });
            }
            _ => {}
        }
        Ok(self.operation(quoted)?.map(|operation| Parameter { target, indirect: prefix.is_some(), operation }))
    }

    /// All of the input as the name of a parameter, as `${!name}` and namerefs hold one.
    pub fn whole_target(&mut self) -> Option<Target> {
        self.target().ok()?.filter(|_| self.rest().is_empty())
    }

    fn target(&mut self) -> Parsed<Option<Target>> {
        let Some(first) = self.peek() else { return Ok(None) };
        if first.is_ascii_digit() {
            let digits = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
            let number = parse_integer(&self.rest()[..digits]).and_then(|number| number.try_into().ok());
            self.at += digits;
            return Ok(Some(Target::Positional(number.unwrap_or(usize::MAX))));
        }
        if !is_name_start(first) {
            return Ok(special_target(first).inspect(|_| self.at += 1));
        }
        let name = self.name();
        let star = self.eat_text("[*]");
        Ok(if star || self.eat_text("[@]") {
            Some(Target::Array { name, star })
        } else if self.peek() != Some(b'[') {
            Some(Target::Variable(name))
        } else if self.looking_at("[]") || super::subscript_end(self.rest(), 0).is_none() {
            None
        } else {
            Some(Target::Element(name, self.subscript()?))
        })
    }

    fn operand(&mut self, end: WordEnd) -> Parsed<Vec<Part>> {
        let mut parts = self.unquoted_parts(end)?;
        mark_tildes(&mut parts, false);
        Ok(parts)
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        Ok(Pattern::new(self.operand(WordEnd::Brace)?, Str::EMPTY))
    }

    fn operation(&mut self, quoted: bool) -> Parsed<Option<Operation>> {
        let colon = self.eat(b':');
        let Some(operator) = self.peek() else { return Ok(None) };
        if operator == b'}' {
            return Ok((!colon).then_some(Operation::Value));
        }
        if colon && !b"-=?+".contains(&operator) {
            let offset = Box::new(self.arithmetic(ArithEnd::Offset)?);
            let length = if self.eat(b':') { Some(Box::new(self.arithmetic(ArithEnd::Brace)?)) } else { None };
            return Ok(Some(Operation::Slice { offset, length }));
        }
        if !b"-=?+#%/^,~@".contains(&operator) {
            return Ok(None);
        }
        self.at += 1;
        Ok(Some(match operator {
            b'#' | b'%' => {
                Operation::Strip { suffix: operator == b'%', longest: self.eat(operator), pattern: self.pattern()? }
            }
            b'^' | b',' | b'~' => Operation::Case { operator, all: self.eat(operator), pattern: self.pattern()? },
            b'/' => self.replacement()?,
            b'@' => match self.peek().filter(|letter| b"UuLQEPAKak".contains(letter)) {
                Some(letter) if self.eat(letter) => Operation::Transform(letter),
                _ => return Ok(None),
            },
            _ if quoted => Operation::Test { operator, colon, word: self.quoted_parts(QuotedEnd::Brace)? },
            _ => Operation::Test { operator, colon, word: self.operand(WordEnd::Brace)? },
        }))
    }

    fn replacement(&mut self) -> Parsed<Operation> {
        let anchors = [(b'/', Anchor::Every), (b'#', Anchor::Start), (b'%', Anchor::End)];
        let anchor = anchors.into_iter().find(|(mark, _)| self.eat(*mark)).map_or(Anchor::First, |(_, anchor)| anchor);
        // In `${name///}` the pattern is a slash.
        let leading_slash = anchor == Anchor::Every && self.eat(b'/');
        let mut parts = self.operand(WordEnd::SlashOrBrace)?;
        if leading_slash {
            parts.insert(0, Part::Literal(Str::from("/")));
        }
        let replacement = if self.eat(b'/') { self.operand(WordEnd::Brace)? } else { Vec::new() };
        Ok(Operation::Replace { anchor, pattern: Pattern::new(parts, Str::EMPTY), replacement })
    }
}
