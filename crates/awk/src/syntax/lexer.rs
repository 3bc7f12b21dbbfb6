//! Program text to tokens, one at a time: only the parser knows whether a `/` starts a regex.

use std::rc::Rc;

use super::ast::{Arithmetic, Builtin, Comparison};
use crate::escape::unescape;
use crate::runtime::number;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    End,
    Newline,
    Number(f64),
    String(Vec<u8>),
    Name(Rc<str>),
    /// A name that touches an opening parenthesis.
    Callee(Rc<str>),
    Builtin(Builtin),
    Keyword(Keyword),
    /// `=`, or an operator and `=`.
    Assign(Option<Arithmetic>),
    Arithmetic(Arithmetic),
    Comparison(Comparison),
    And,
    Or,
    Not,
    Match,
    NoMatch,
    Increment,
    Decrement,
    Append,
    Pipe,
    TwoWayPipe,
    /// One of `{ } ( ) [ ] ; , ? : $ @`.
    Punctuation(u8),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Keyword {
    Begin,
    BeginFile,
    Break,
    Case,
    Continue,
    Default,
    Delete,
    Do,
    Else,
    End,
    EndFile,
    Exit,
    For,
    Function,
    Getline,
    If,
    In,
    Next,
    NextFile,
    Print,
    Printf,
    Return,
    Switch,
    While,
}

fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "BEGIN" => Keyword::Begin,
        "BEGINFILE" => Keyword::BeginFile,
        "END" => Keyword::End,
        "ENDFILE" => Keyword::EndFile,
        "break" => Keyword::Break,
        "case" => Keyword::Case,
        "continue" => Keyword::Continue,
        "default" => Keyword::Default,
        "delete" => Keyword::Delete,
        "do" => Keyword::Do,
        "else" => Keyword::Else,
        "exit" => Keyword::Exit,
        "for" => Keyword::For,
        "func" | "function" => Keyword::Function,
        "getline" => Keyword::Getline,
        "if" => Keyword::If,
        "in" => Keyword::In,
        "next" => Keyword::Next,
        "nextfile" => Keyword::NextFile,
        "print" => Keyword::Print,
        "printf" => Keyword::Printf,
        "return" => Keyword::Return,
        "switch" => Keyword::Switch,
        "while" => Keyword::While,
        _ => return None,
    })
}

/// Whether `word` belongs to the language and so cannot name a variable.
pub(crate) fn is_reserved(word: &str) -> bool {
    keyword(word).is_some() || Builtin::named(word).is_some()
}

/// The length of the identifier that starts `text`, with its `namespace::` if it has one.
pub(crate) fn identifier_length(text: &[u8]) -> usize {
    let word = |text: &[u8]| match text.first() {
        Some(first) if first.is_ascii_digit() => 0,
        _ => text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_').count(),
    };
    let first = word(text);
    match text[first..].strip_prefix(b"::").map(word) {
        Some(second) if first > 0 && second > 0 => first + 2 + second,
        _ => first,
    }
}

pub(super) struct Lexer<'a> {
    text: &'a [u8],
    position: usize,
    /// Where the latest token starts, and on which line.
    pub start: usize,
    pub line: u32,
    next_line: u32,
    /// Complaints that do not stop the program, each with its line.
    pub warnings: Vec<(u32, String)>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, position: 0, start: 0, line: 1, next_line: 1, warnings: Vec::new() }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.position..]
    }

    fn skip_blanks(&mut self) {
        loop {
            self.position += match self.rest() {
                [b' ' | b'\t' | b'\r', ..] => 1,
                rest @ [b'#', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                rest @ ([b'\\', b'\n', ..] | [b'\\', b'\r', b'\n', ..]) => {
                    self.next_line += 1;
                    2 + usize::from(rest[1] == b'\r')
                }
                _ => return,
            };
        }
    }

    pub fn next_token(&mut self) -> Result<Token, String> {
        use Arithmetic::{Add, Divide, Multiply, Power, Remainder, Subtract};
        self.skip_blanks();
        self.start = self.position;
        self.line = self.next_line;
        let (token, length) = match self.rest() {
            [] => (Token::End, 0),
            [b'\n', ..] => {
                self.next_line += 1;
                (Token::Newline, 1)
            }
            [b'"', ..] => return self.string(),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                let (value, length) = number::scan_literal(self.rest());
                (Token::Number(value), length)
            }
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => return Ok(self.word()),
            [b'*', b'*', b'=', ..] => (Token::Assign(Some(Power)), 3),
            [b'*', b'*', ..] => (Token::Arithmetic(Power), 2),
            [b'+', b'+', ..] => (Token::Increment, 2),
            [b'-', b'-', ..] => (Token::Decrement, 2),
            [b'&', b'&', ..] => (Token::And, 2),
            [b'|', b'|', ..] => (Token::Or, 2),
            [b'|', b'&', ..] => (Token::TwoWayPipe, 2),
            [b'>', b'>', ..] => (Token::Append, 2),
            [b'!', b'~', ..] => (Token::NoMatch, 2),
            [b'=', b'=', ..] => (Token::Comparison(Comparison::Equal), 2),
            [b'!', b'=', ..] => (Token::Comparison(Comparison::NotEqual), 2),
            [b'<', b'=', ..] => (Token::Comparison(Comparison::LessOrEqual), 2),
            [b'>', b'=', ..] => (Token::Comparison(Comparison::GreaterOrEqual), 2),
            [b'<', ..] => (Token::Comparison(Comparison::Less), 1),
            [b'>', ..] => (Token::Comparison(Comparison::Greater), 1),
            [b'=', ..] => (Token::Assign(None), 1),
            [b'!', ..] => (Token::Not, 1),
            [b'~', ..] => (Token::Match, 1),
            [b'|', ..] => (Token::Pipe, 1),
            [sign @ (b'+' | b'-' | b'*' | b'/' | b'%' | b'^'), after @ ..] => {
                let operator = match sign {
                    b'+' => Add,
                    b'-' => Subtract,
                    b'*' => Multiply,
                    b'/' => Divide,
                    b'%' => Remainder,
                    _ => Power,
                };
                if after.starts_with(b"=") {
                    (Token::Assign(Some(operator)), 2)
                } else {
                    (Token::Arithmetic(operator), 1)
                }
            }
            [byte, ..] if b"{}()[];,?:$@".contains(byte) => (Token::Punctuation(*byte), 1),
            [b'\\', ..] => return Err("backslash not last character on line".into()),
            [b'&' | b'.', ..] => return Err("syntax error".into()),
            [byte, ..] if byte.is_ascii() => return Err(format!("invalid char '{}' in expression", char::from(*byte))),
            [byte, ..] => return Err(format!("invalid char '\\{byte:o}' in expression")),
        };
        self.position += length;
        Ok(token)
    }

    fn word(&mut self) -> Token {
        let length = identifier_length(self.rest());
        let word = String::from_utf8_lossy(&self.rest()[..length]);
        self.position += length;
        if let Some(keyword) = keyword(&word) {
            Token::Keyword(keyword)
        } else if let Some(builtin) = Builtin::named(&word) {
            Token::Builtin(builtin)
        } else if self.rest().starts_with(b"(") {
            Token::Callee(word.into())
        } else {
            Token::Name(word.into())
        }
    }

    fn string(&mut self) -> Result<Token, String> {
        self.position += 1;
        let mut raw = Vec::new();
        loop {
            match self.rest() {
                [] | [b'\n', ..] => return Err("unterminated string".into()),
                [b'"', ..] => break,
                _ => self.copy_quoted(&mut raw),
            }
        }
        self.position += 1;
        Ok(Token::String(unescape(&raw, |warning| self.warnings.push((self.line, warning)))))
    }

    /// Moves one byte or one backslash pair into `raw`, dropping line continuations.
    fn copy_quoted(&mut self, raw: &mut Vec<u8>) {
        let rest = self.rest();
        let length = match rest {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', _, ..] => 2,
            _ => 1,
        };
        if rest[length - 1] == b'\n' {
            self.next_line += 1;
        } else {
            raw.extend_from_slice(&rest[..length]);
        }
        self.position += length;
    }

    /// Reads the latest token, which was `/` or `/=`, again as the start of a regex.
    pub fn regex(&mut self) -> Result<Vec<u8>, String> {
        self.position = self.start + 1;
        let mut raw = Vec::new();
        let mut brackets = 0;
        loop {
            let verbatim = match self.rest() {
                [] | [b'\n', ..] => {
                    // gawk's caret points just past the opening slash.
                    self.start += 1;
                    return Err("unterminated regexp".into());
                }
                // Inside brackets a `/` does not end the regex, so `/[/]/` needs no backslash.
                [b'/', ..] if brackets == 0 => break,
                rest @ [b'[', ..] if brackets == 0 => {
                    brackets = 1;
                    // A `]` straight after `[` or `[^` is a member, not the end.
                    let opening = 1 + usize::from(rest.get(1) == Some(&b'^'));
                    opening + usize::from(rest.get(opening) == Some(&b']'))
                }
                // Counted so that the `]` of `[:alpha:]` does not close the brackets around it.
                [b'[', b':', ..] => {
                    brackets += 1;
                    2
                }
                [b']', ..] if brackets > 0 => {
                    brackets -= 1;
                    1
                }
                _ => {
                    self.copy_quoted(&mut raw);
                    continue;
                }
            };
            raw.extend_from_slice(&self.rest()[..verbatim]);
            self.position += verbatim;
        }
        self.position += 1;
        Ok(raw)
    }
}
