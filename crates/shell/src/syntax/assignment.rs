//! Assignments, subscripts and array literals.

use super::ast::{ArrayItem, Assigned, Assignment, Form, Part, Word};
use super::brace::Braces;
use super::cursor::{ErrorKind, Parsed, Parser, is_metacharacter};
use super::word::{WordEnd, mark_tildes};
use crate::arith::Arith;
use crate::string::Str;
use crate::vars::{Name, identifier_len};

/// The position of the `]` that closes the `[` at `open`.
pub fn subscript_end(text: &[u8], open: usize) -> Option<usize> {
    let mut closers = vec![b']'];
    let mut at = open;
    loop {
        at += 1;
        let (byte, closer) = (*text.get(at)?, *closers.last()?);
        match byte {
            _ if byte == closer => {
                closers.pop();
                if closers.is_empty() {
                    return Some(at);
                }
            }
            _ if closer == b'\'' => {}
            b'\\' => at += 1,
            b'$' if matches!(text.get(at + 1), Some(b'(' | b'{')) => {
                at += 1;
                closers.push(if text[at] == b'(' { b')' } else { b'}' });
            }
            _ if closer == b'"' => {}
            b'\'' | b'"' | b'`' => closers.push(byte),
            b'[' if closer == b']' => closers.push(b']'),
            b'(' if closer == b')' => closers.push(b')'),
            _ => {}
        }
    }
}

/// For text that starts like `name[subscript]+=`: the end of the target and the start of the value.
pub fn split_assignment(text: &[u8]) -> Option<(usize, usize)> {
    let name = identifier_len(text);
    if name == 0 { None } else { split_after(text, name) }
}

fn split_after(text: &[u8], name: usize) -> Option<(usize, usize)> {
    let end = if text.get(name) == Some(&b'[') { subscript_end(text, name)? + 1 } else { name };
    match text[end..] {
        [b'=', ..] => Some((end, end + 1)),
        [b'+', b'=', ..] => Some((end, end + 2)),
        _ => None,
    }
}

impl Parser<'_> {
    /// `[subscript]`, in a form that serves both as arithmetic and as a key.
    pub(super) fn subscript(&mut self) -> Parsed<Box<Arith>> {
        self.at += 1;
        let start = self.at;
        let parts = self.nested(|parser| parser.unquoted_parts(WordEnd::Bracket))?;
        let raw = self.text_from(start);
        self.at += 1;
        Ok(Box::new(Arith::new(parts, raw)))
    }

    /// Consumes `=` or `+=`, and says which.
    fn assignment_operator(&mut self) -> Parsed<bool> {
        let append = self.eat(b'+');
        if self.eat(b'=') { Ok(append) } else { Err(self.unexpected_token()) }
    }

    fn assigned_parts(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = self.unquoted_parts(WordEnd::Blank)?;
        mark_tildes(&mut parts, true);
        Ok(parts)
    }

    /// The assignment at the cursor, if there is one. Only before a command may its subscript hold blanks.
    pub(super) fn assignment(&mut self, before_command: bool) -> Parsed<Option<Assignment>> {
        let start = self.at;
        let Some((target_end, _)) = split_assignment(self.rest()) else { return Ok(None) };
        let target = &self.rest()[..target_end];
        if !before_command && target.iter().take_while(|byte| !b"$'\"\\`".contains(byte)).any(|&b| is_metacharacter(b))
        {
            return Ok(None);
        }
        let name = Name::new(&target[..identifier_len(target)]);
        self.at += name.len();
        let subscript = if self.ahead(0) == Some(b'[') { Some(self.subscript()?) } else { None };
        let append = self.assignment_operator()?;
        if self.peek() != Some(b'(') {
            let value = Assigned::Scalar(self.assigned_parts()?);
            return Ok(Some(Assignment { name, subscript, append, value, raw: self.text_from(start) }));
        }
        let mut raw = self.text_from(start);
        let items = self.nested(Self::array_literal)?;
        let spelled = spell_array(&items);
        raw.append(&spelled);
        let mut value = Assigned::Array(items);
        if self.at_word() {
            // Text after the closing parenthesis makes the whole thing a string.
            let rest = self.word()?.raw;
            raw.append(&rest);
            value = Assigned::Scalar(self.inner(&Str::concat(&[&spelled, &rest]), 1).unquoted_parts(WordEnd::Input)?);
        }
        Ok(Some(Assignment { name, subscript, append, value, raw }))
    }

    /// `( items )`
    pub fn array_literal(&mut self) -> Parsed<Vec<ArrayItem>> {
        let open = self.at;
        self.expect(b'(')?;
        let mut items = Vec::new();
        loop {
            self.skip_lines();
            let start = self.at;
            match self.peek() {
                None => return Err(self.unclosed(')', open)),
                Some(b')') => {
                    self.at += 1;
                    return Ok(items);
                }
                Some(b'[') if split_after(self.rest(), 0).is_some() => {
                    let (key, append) = (self.subscript()?, self.assignment_operator()?);
                    let value = self.assigned_parts()?;
                    let raw = self.text_from(start);
                    items.push(ArrayItem::Keyed { key, append, value, braces: Braces::find(&raw).map(Box::new), raw });
                }
                Some(_) if self.at_word() => items.push(ArrayItem::Plain(self.word_until(WordEnd::ArrayItem)?)),
                Some(_) => {
                    let mut error = self.unexpected_token();
                    error.kind = ErrorKind::InArray;
                    self.at += self.rest().iter().take_while(|&&byte| byte != b'\n').count();
                    self.pending.clear();
                    return Err(error);
                }
            }
        }
    }

    /// An argument of a command that accepts `name=(…)`. Those of `eval` and `let` stay text.
    pub(super) fn declaration_argument(&mut self, declaration: bool) -> Parsed<Word> {
        let is_array = split_assignment(self.rest()).is_some_and(|(_, value)| self.ahead(value) == Some(b'('));
        if !declaration && !is_array {
            return self.word();
        }
        let Some(assignment) = self.assignment(false)? else { return self.word() };
        let raw = assignment.raw.clone();
        if !declaration {
            let parts = self.inner(&raw, 1).unquoted_parts(WordEnd::Input)?;
            return Ok(Word { parts: vec![Part::DoubleQuoted(parts)], form: Form::General, raw });
        }
        if !is_array && let Some(braces) = Braces::find(&raw) {
            let parts = self.inner(&raw, 1).unquoted_parts(WordEnd::Input)?;
            return Ok(Word { parts, form: Form::Braces(Box::new(braces)), raw });
        }
        Ok(Word { parts: Vec::new(), form: Form::Assignment(Box::new(assignment)), raw })
    }

    /// The first word of a command, in which `name[` must be closed even if no `=` follows.
    pub(super) fn command_name(&mut self) -> Parsed<Word> {
        let name = identifier_len(self.rest());
        if name == 0 || self.ahead(name) != Some(b'[') {
            return self.word();
        }
        self.word_until(WordEnd::BlankOutsideBrackets)
    }
}

/// An array literal as bash prints it: on one line, without comments.
pub(super) fn spell_array(items: &[ArrayItem]) -> Str {
    let spell = |item: &ArrayItem| match item {
        ArrayItem::Plain(Word { raw, .. }) | ArrayItem::Keyed { raw, .. } => raw.clone(),
    };
    Str::concat(&[b"(", &Str::join(&items.iter().map(spell).collect::<Vec<_>>(), b" "), b")"])
}
