//! The grammar inside `[[ ]]`.

use super::ast::{Cond, Pattern, Word};
use super::cursor::{ErrorKind, Parsed, Parser, SyntaxError};
use super::word::WordEnd;
use crate::string::Str;

/// Whether `word` is a test of one operand, such as `-f`.
pub fn is_unary_test(word: &[u8]) -> bool {
    matches!(word, [b'-', letter] if b"abcdefghknoprstuvwxzGLNORS".contains(letter))
}

/// Whether `word` is a test of two operands, such as `-lt`.
pub fn is_binary_test(word: &[u8]) -> bool {
    matches!(word, b"=" | b"==" | b"!=" | b"<" | b">" | b"-nt" | b"-ot" | b"-ef")
        || matches!(word, b"-eq" | b"-ne" | b"-lt" | b"-le" | b"-gt" | b"-ge")
}

impl Parser<'_> {
    pub(super) fn conditional(&mut self) -> Parsed<Cond> {
        self.expect_keyword("[[")?;
        let cond = self.cond_any()?;
        if self.eat_keyword("]]") {
            return Ok(cond);
        }
        Err(self.cond_error(|token| format!("syntax error in conditional expression: unexpected token `{token}'")))
    }

    fn cond_error(&mut self, message: impl FnOnce(String) -> String) -> Box<SyntaxError> {
        if self.peek().is_none() {
            let mut error = self.error("unexpected EOF while looking for `]]'");
            error.kind = ErrorKind::Incomplete;
            return error;
        }
        let token = self.token_text();
        self.error(message(token))
    }

    fn cond_joined(
        &mut self,
        operator: &str,
        operand: fn(&mut Self) -> Parsed<Cond>,
        join: fn(Vec<Cond>) -> Cond,
    ) -> Parsed<Cond> {
        let first = operand(self)?;
        if !self.looking_at(operator) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat_text(operator) {
            operands.push(operand(self)?);
        }
        Ok(join(operands))
    }

    fn cond_any(&mut self) -> Parsed<Cond> {
        self.cond_joined("||", |parser| parser.cond_joined("&&", Self::cond_term, Cond::All), Cond::Any)
    }

    fn cond_term(&mut self) -> Parsed<Cond> {
        self.skip_lines();
        let term = if self.eat(b'(') {
            let inner = self.nested(Self::cond_any)?;
            if !self.eat(b')') {
                return Err(self.cond_error(|token| format!("unexpected token `{token}', expected `)'")));
            }
            Cond::Group(Box::new(inner))
        } else if self.eat_keyword("!") {
            Cond::Not(Box::new(self.nested(Self::cond_term)?))
        } else {
            self.cond_test()?
        };
        self.skip_lines();
        Ok(term)
    }

    fn at_cond_word(&mut self) -> bool {
        self.skip_blanks();
        self.at_word() && self.bare_word() != b"]]"
    }

    fn cond_operand(&mut self, arity: &str, end: WordEnd) -> Parsed<Word> {
        if self.at_cond_word() || (end == WordEnd::Regex && matches!(self.peek(), Some(b'(' | b'|'))) {
            return self.word_until(end);
        }
        Err(self.cond_error(|token| format!("unexpected argument `{token}' to conditional {arity} operator")))
    }

    fn cond_test(&mut self) -> Parsed<Cond> {
        if !self.at_cond_word() {
            return Err(self.cond_error(|token| format!("unexpected token `{token}' in conditional command")));
        }
        let left = self.word()?;
        if is_unary_test(&left.raw) {
            return Ok(Cond::Unary(left.raw[1], self.cond_operand("unary", WordEnd::Blank)?));
        }
        self.skip_blanks();
        if self.bare_word() == b"]]" || self.looking_at("&&") || self.looking_at("||") || self.looking_at(")") {
            return Ok(Cond::Unary(b'n', left));
        }
        let operator = match self.peek() {
            Some(angle @ (b'<' | b'>')) => Str::new(&[angle]),
            _ => Str::new(self.bare_word()),
        };
        if !is_binary_test(&operator) && operator != "=~" {
            return Err(self.cond_error(|_| "conditional binary operator expected".into()));
        }
        self.at += operator.len();
        Ok(match &*operator {
            b"=~" => Cond::Regex(left, self.cond_operand("binary", WordEnd::Regex)?),
            b"=" | b"==" | b"!=" => {
                let right = self.cond_operand("binary", WordEnd::Pattern)?;
                Cond::Match { subject: left, operator, pattern: Box::new(Pattern::new(right.parts, right.raw)) }
            }
            _ => Cond::Binary(left, operator, self.cond_operand("binary", WordEnd::Blank)?),
        })
    }
}
