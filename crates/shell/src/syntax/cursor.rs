//! The parser's place in its input: blanks, operators, line numbers, aliases and errors.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::Task;

use super::redirect::PendingHereDocument;
use crate::string::Str;

pub type Aliases = BTreeMap<Str, Str>;
pub(super) type Parsed<T> = Result<T, Box<SyntaxError>>;

/// Far beyond any real script, and shallow enough that dropping or printing a tree needs little stack.
const MAX_NESTING: u32 = 500;
/// How much text aliases may add to one command.
const MAX_ALIAS_TEXT: usize = 1 << 20;

#[derive(Debug)]
pub struct SyntaxError {
    pub message: String,
    pub line: u32,
    /// The offending line, which bash prints after an unexpected token.
    pub excerpt: Option<Str>,
    pub kind: ErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Plain,
    /// More input could make the command whole.
    Incomplete,
    /// Inside `$(…)`, which changes the exit status.
    InSubstitution,
    /// Inside an array literal. The parser has skipped the line, and the script goes on.
    InArray,
}

/// The shell state that changes how text parses.
#[derive(Clone, Default)]
pub struct Dialect {
    pub aliases: Option<Arc<Aliases>>,
    pub extglob: bool,
    pub posix: bool,
}

pub struct Parser<'a> {
    pub(super) source: Cow<'a, [u8]>,
    pub(super) at: usize,
    pub dialect: Dialect,
    /// Here-documents that the input ended in, as the line of each and its delimiter.
    pub unterminated: Vec<(u32, Str)>,
    /// The last line asks for another with a backslash.
    pub ends_in_continuation: bool,
    pub(super) pending: Vec<PendingHereDocument>,
    /// Where `((` turned out not to be arithmetic, so that no place is tried twice.
    pub(super) not_arithmetic: BTreeSet<usize>,
    pub(super) depth: u32,
    pub(super) substitution_depth: u32,
    /// The aliases whose text is being read, each with the end of that text.
    active_aliases: Vec<(Str, usize)>,
    /// The end of an alias that ended in a blank: the next word may be an alias too.
    alias_continues_at: Option<usize>,
    pub(super) alias_text: usize,
    steps: u8,
    line: u32,
    line_counted_to: usize,
}

pub(super) fn is_metacharacter(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'|' | b'&' | b';' | b'(' | b')' | b'<' | b'>')
}

const OPERATORS: [&str; 23] = [
    ";;&", "&>>", "<<<", "<<-", ";;", ";&", "&&", "||", "|&", "&>", "<<", ">>", "<&", ">&", "<>", ">|", ";", "&", "|",
    "(", ")", "<", ">",
];

impl<'a> Parser<'a> {
    pub fn new(source: &'a [u8], line: u32, dialect: Dialect) -> Parser<'a> {
        Parser {
            source: Cow::Borrowed(source),
            at: 0,
            dialect,
            unterminated: Vec::new(),
            ends_in_continuation: false,
            pending: Vec::new(),
            not_arithmetic: BTreeSet::new(),
            depth: 0,
            substitution_depth: 0,
            active_aliases: Vec::new(),
            alias_continues_at: None,
            alias_text: 0,
            steps: 0,
            line,
            line_counted_to: 0,
        }
    }

    /// A parser for text found inside this one's input.
    pub(super) fn inner<'b>(&self, source: &'b [u8], line: u32) -> Parser<'b> {
        Parser { depth: self.depth, ..Parser::new(source, line, self.dialect.clone()) }
    }

    pub fn rest(&self) -> &[u8] {
        self.source.get(self.at..).unwrap_or_default()
    }

    /// The next byte, after any line continuations.
    #[inline]
    pub(super) fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.source.get(self.at)?;
            if byte != b'\\' || self.source.get(self.at + 1) != Some(&b'\n') {
                return Some(byte);
            }
            self.at += 2;
            self.ends_in_continuation = self.at == self.source.len();
        }
    }

    pub(super) fn ahead(&self, distance: usize) -> Option<u8> {
        self.source.get(self.at + distance).copied()
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub(super) fn eat_text(&mut self, text: &str) -> bool {
        let start = self.at;
        let found = text.bytes().all(|byte| self.eat(byte));
        if !found {
            self.at = start;
        }
        found
    }

    pub(super) fn looking_at(&mut self, text: &str) -> bool {
        let start = self.at;
        let found = self.eat_text(text);
        self.at = start;
        found
    }

    pub(super) fn text_from(&self, start: usize) -> Str {
        Str::new(self.source.get(start..self.at).unwrap_or_default())
    }

    /// Skips blanks and a comment, but not the newline.
    pub(super) fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                Some(b' ' | b'\t') => self.at += 1,
                Some(b'#') => self.at += self.rest().find_byte(b'\n').unwrap_or(self.rest().len()),
                _ => return,
            }
        }
    }

    /// Consumes a newline, and the here-documents that were waiting for it.
    pub(super) fn eat_newline(&mut self) -> bool {
        let found = self.eat(b'\n');
        if found && !self.pending.is_empty() {
            self.read_here_documents();
        }
        found
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat_newline() {
            self.skip_blanks();
        }
    }

    /// The text up to the next metacharacter, which is a reserved word only if nothing in it is quoted.
    pub(super) fn bare_word(&self) -> &[u8] {
        let rest = self.rest();
        let end = rest.iter().position(|&byte| is_metacharacter(byte)).unwrap_or(rest.len());
        match rest[end..] {
            // A continuation ends the word only if a metacharacter follows it.
            [b'\n', next, ..] if rest[..end].ends_with(b"\\") && is_metacharacter(next) => &rest[..end - 1],
            [b'(', ..] if self.dialect.extglob && rest[..end] == *b"!" => &rest[..=end],
            _ => &rest[..end],
        }
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(keyword.as_bytes()) && self.bare_word().len() == keyword.len();
        if found {
            self.at += keyword.len();
        }
        found
    }

    pub(super) fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn expect(&mut self, byte: u8) -> Parsed<()> {
        self.skip_blanks();
        if self.eat(byte) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub(super) fn at_word(&mut self) -> bool {
        match self.peek() {
            Some(b'<' | b'>') => self.ahead(1) == Some(b'('),
            next => next.is_some_and(|byte| !is_metacharacter(byte)),
        }
    }

    /// Replaces the word at the cursor with its alias, repeatedly.
    pub(super) fn expand_aliases(&mut self) -> Parsed<()> {
        self.skip_blanks();
        let Some(aliases) = self.dialect.aliases.clone() else { return Ok(()) };
        self.alias_continues_at.take_if(|end| *end <= self.at);
        loop {
            let start = self.at;
            self.active_aliases.retain(|(_, end)| *end > start);
            let Some((name, text)) = aliases.get_key_value(self.bare_word()) else { return Ok(()) };
            if self.active_aliases.iter().any(|(active, _)| active == name) {
                return Ok(());
            }
            self.step()?;
            self.alias_text += text.len() + 16;
            if self.alias_text > MAX_ALIAS_TEXT {
                return Err(self.error("alias expansion is too long"));
            }
            self.line = self.line().wrapping_sub(text.find_iter("\n").count() as u32);
            self.source.to_mut().splice(start..start + name.len(), text.iter().copied());
            self.not_arithmetic.clear();
            let ends = self.active_aliases.iter_mut().map(|(_, end)| end).chain(&mut self.alias_continues_at);
            ends.filter(|end| **end > start).for_each(|end| *end = (*end + text.len()).saturating_sub(name.len()));
            self.active_aliases.push((name.clone(), start + text.len()));
            if matches!(text.last(), Some(b' ' | b'\t')) {
                self.alias_continues_at = Some(start + text.len());
            }
            self.skip_blanks();
        }
    }

    /// Expands the next word if it follows an alias that ended in a blank.
    pub(super) fn continue_aliases(&mut self) -> Parsed<()> {
        self.skip_blanks();
        if self.alias_continues_at.take_if(|end| *end <= self.at).is_some() { self.expand_aliases() } else { Ok(()) }
    }

    pub fn line(&mut self) -> u32 {
        let at = self.at.min(self.source.len());
        let newlines = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count() as u32;
        self.line = match self.source.get(self.line_counted_to..at) {
            Some(passed) => self.line.wrapping_add(newlines(passed)),
            None => self.line.wrapping_sub(newlines(self.source.get(at..self.line_counted_to).unwrap_or_default())),
        };
        self.line_counted_to = at;
        self.line
    }

    /// The number of the last line that has been read.
    pub fn last_line(&mut self) -> u32 {
        self.line() - u32::from(self.source[..self.at.min(self.source.len())].ends_with(b"\n"))
    }

    /// Now and then, gives up if the process has been killed: a huge text can outlast the deadline or fill memory.
    #[inline]
    pub(super) fn step(&mut self) -> Parsed<()> {
        self.steps = (self.steps + 1) % 64;
        let killed = self.steps == 0 && Task::current().is_some_and(|task| task.check().is_err());
        if killed { Err(self.error("interrupted")) } else { Ok(()) }
    }

    /// Runs `parse` one level deeper.
    pub(super) fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if crate::stack_is_low() {
            return Err(self.error("maximum nesting depth exceeded"));
        }
        if self.depth >= MAX_NESTING {
            return Err(self.error("syntax error: nested too deeply"));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn error(&mut self, message: impl Into<String>) -> Box<SyntaxError> {
        Box::new(SyntaxError { message: message.into(), line: self.line(), excerpt: None, kind: ErrorKind::Plain })
    }

    /// The input ended inside something that began at `start`.
    pub(super) fn unclosed(&mut self, closer: char, start: usize) -> Box<SyntaxError> {
        self.at = start;
        let mut error = self.error(format!("unexpected EOF while looking for matching `{closer}'"));
        error.kind = ErrorKind::Incomplete;
        error
    }

    /// The token at the cursor, as error messages spell it.
    pub(super) fn token_text(&mut self) -> String {
        self.skip_blanks();
        if matches!(self.peek(), None | Some(b'\n')) {
            return "newline".into();
        }
        match OPERATORS.iter().find(|operator| self.rest().starts_with(operator.as_bytes())) {
            Some(operator) => (*operator).into(),
            None => {
                let start = self.at;
                let word = self.word().map_or_else(|_| Str::new(self.bare_word()), |word| word.raw);
                self.at = start;
                word.to_string()
            }
        }
    }

    /// The error for a token, or an end of input, that cannot stand here.
    pub(super) fn unexpected(&mut self) -> Box<SyntaxError> {
        self.skip_blanks();
        if self.peek().is_some() {
            return self.unexpected_token();
        }
        let mut error = self.error(match self.substitution_depth {
            0 => "syntax error: unexpected end of file",
            _ => "unexpected EOF while looking for matching `)'",
        });
        error.line += u32::from(!self.source.ends_with(b"\n"));
        error.kind = ErrorKind::Incomplete;
        error
    }

    /// As [`Parser::unexpected`], where a newline would have been wrong too.
    pub(super) fn unexpected_token(&mut self) -> Box<SyntaxError> {
        let message = format!("syntax error near unexpected token `{}'", self.token_text());
        let mut error = self.error(message);
        if self.substitution_depth > 0 {
            error.kind = ErrorKind::InSubstitution;
        }
        let at = self.at.min(self.source.len());
        let start = self.source[..at].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        error.excerpt = self.source[start..].split_str("\n").next().map(Str::new);
        error
    }
}
