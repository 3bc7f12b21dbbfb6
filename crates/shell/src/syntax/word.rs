//! Words: quoting, and the substitutions that start with `$`, a backquote or `<(`.

use std::sync::Arc;

use bstr::ByteSlice;

use super::assignment::split_assignment;
use super::ast::{Form, List, Operation, Part, Word, constant_text};
use super::brace::Braces;
use super::cursor::{Parsed, Parser, is_metacharacter};
use crate::arith::Arith;
use crate::string::{Builder, Str};
use crate::vars::{Name, is_name_byte, is_name_start};

/// What ends text in which quotes have their usual meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WordEnd {
    /// A metacharacter.
    Blank,
    BlankOutsideBrackets,
    /// A metacharacter, in a word that is never an assignment.
    ArrayItem,
    /// A metacharacter, with extended globs whatever the options say.
    Pattern,
    /// A metacharacter other than `|`, outside parentheses.
    Regex,
    Brace,
    SlashOrBrace,
    Bracket,
    Input,
}

/// What ends text that is read as if in double quotes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum QuotedEnd {
    Quote,
    /// A quote inside `"${name:-…}"`, where a backslash hides any character.
    InnerQuote,
    Brace,
    Input,
    Arith(ArithEnd),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ArithEnd {
    Parenthesis,
    /// `;` or `)` in the head of a `for`.
    Clause,
    Bracket,
    /// `:` or `}` in `${name:offset:length}`.
    Offset,
    Brace,
}

#[derive(Default)]
struct Parts {
    parts: Vec<Part>,
    literal: Builder,
}

impl Parts {
    fn flush(&mut self) {
        if !self.literal.is_empty() {
            self.parts.push(Part::Literal(self.literal.take()));
        }
    }

    fn push(&mut self, part: Part) {
        if let Part::Literal(text) = &part {
            return self.literal.push(text);
        }
        self.flush();
        self.parts.push(part);
    }

    fn finish(mut self) -> Vec<Part> {
        self.flush();
        self.parts
    }
}

/// Bytes that mean nothing special in any kind of word.
fn is_ordinary(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b',' | b'=' | b'%' | 0x80..)
}

/// The length of the escape or the single-quoted text that `text` starts with, if it is complete.
fn quoted_length(text: &[u8]) -> Option<usize> {
    match text {
        [b'\\', _, ..] => Some(2),
        [b'\'', rest @ ..] => rest.find_byteset(b"'\n").filter(|&end| rest[end] == b'\'').map(|end| end + 2),
        _ => None,
    }
}

/// Turns an unquoted `~user` at the start, and in an assignment after each colon, into its own part.
pub(super) fn mark_tildes(parts: &mut Vec<Part>, assignment: bool) {
    mark_tildes_from(parts, 0, assignment);
}

fn mark_tildes_from(parts: &mut Vec<Part>, value_start: usize, assignment: bool) {
    for part in parts.iter_mut().filter(|_| assignment) {
        if let Part::Parameter(parameter) = part
            && let Operation::Test { operator: b'-' | b'+', word, .. } = &mut parameter.operation
        {
            mark_tildes(word, true);
        }
    }
    if !parts.iter().any(|part| matches!(part, Part::Literal(text) if text.contains(&b'~'))) {
        return;
    }
    let last = parts.len() - 1;
    for (index, part) in std::mem::take(parts).into_iter().enumerate() {
        let Part::Literal(text) = &part else {
            parts.push(part);
            continue;
        };
        let mut done = 0;
        for at in text.find_iter("~") {
            let starts = (index == 0 && at == value_start) || (assignment && at > done && text[at - 1] == b':');
            if !starts {
                continue;
            }
            let end = text[at..].find_byteset(b"/:").map(|length| at + length);
            // A prefix that runs into a quote or an expansion is not a login name.
            let Some(end) = end.or((index == last).then_some(text.len())) else { continue };
            parts.extend((at > done).then(|| Part::Literal(Str::new(&text[done..at]))));
            parts.push(Part::Tilde(Str::new(&text[at + 1..end])));
            done = end;
        }
        parts.extend((done < text.len()).then(|| Part::Literal(Str::new(&text[done..]))));
    }
}

/// Whether pathname expansion could apply to a word without expansions.
fn may_glob(parts: &[Part], raw: &[u8]) -> bool {
    let special: &[u8] = if raw.contains(&b']') { b"*?([" } else { b"*?(" };
    parts.iter().any(|part| matches!(part, Part::Literal(text) if text.iter().any(|byte| special.contains(byte))))
}

impl Parser<'_> {
    pub(super) fn word(&mut self) -> Parsed<Word> {
        self.word_until(WordEnd::Blank)
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        self.continue_aliases()?;
        if self.at_word() { self.word() } else { Err(self.unexpected_token()) }
    }

    pub(super) fn word_until(&mut self, end: WordEnd) -> Parsed<Word> {
        let start = self.at;
        let mut parts = self.unquoted_parts(end)?;
        let mut raw = self.text_from(start);
        if raw.ends_with(b"\\\n") {
            raw = Str::new(&raw[..raw.len() - 2]);
        }
        let has_brace = parts.iter().any(|part| matches!(part, Part::Literal(text) if text.contains(&b'{')));
        match split_assignment(&raw).filter(|_| !self.dialect.posix && end != WordEnd::ArrayItem) {
            Some((_, value)) => mark_tildes_from(&mut parts, value, true),
            None => mark_tildes(&mut parts, false),
        }
        let form = match has_brace.then(|| Braces::find(&raw)).flatten() {
            Some(braces) => Form::Braces(Box::new(braces)),
            None if may_glob(&parts, &raw) => Form::General,
            None => constant_text(&parts).map_or(Form::General, Form::Constant),
        };
        Ok(Word { parts, form, raw })
    }

    /// All of the input as one word, in which blanks and operators are ordinary text.
    pub fn whole_word(&mut self) -> Parsed<Vec<Part>> {
        let mut parts = self.unquoted_parts(WordEnd::Input)?;
        mark_tildes(&mut parts, false);
        Ok(parts)
    }

    /// All of the input as the body of a here-document, whose errors wait until it is used.
    pub fn here_document_parts(&mut self) -> Vec<Part> {
        self.quoted_parts(QuotedEnd::Input).unwrap_or_else(|error| vec![Part::Invalid(error.message.into())])
    }

    fn take_ordinary(&mut self, parts: &mut Parts) {
        let rest = self.rest();
        let length = 1 + rest[1..].iter().take_while(|&&byte| is_ordinary(byte)).count();
        parts.literal.push(&rest[..length]);
        self.at += length;
    }

    pub(super) fn unquoted_parts(&mut self, end: WordEnd) -> Parsed<Vec<Part>> {
        let start = self.at;
        let mut parts = Parts::default();
        let mut open = 0_usize;
        let mut in_brackets = end == WordEnd::BlankOutsideBrackets;
        let ends_at_blank =
            in_brackets || matches!(end, WordEnd::Blank | WordEnd::ArrayItem | WordEnd::Pattern | WordEnd::Regex);
        loop {
            self.step()?;
            let Some(byte) = self.peek() else {
                return match end {
                    WordEnd::Brace | WordEnd::SlashOrBrace => Err(self.unclosed('}', start)),
                    _ if end == WordEnd::Bracket || in_brackets => Err(self.unclosed(']', start)),
                    _ if open > 0 => Err(self.unclosed(')', start)),
                    _ => Ok(parts.finish()),
                };
            };
            let part = match byte {
                b'\\' => Some(self.escaped()),
                b'\'' => Some(self.single_quoted()?),
                b'"' => Some(self.double_quoted(QuotedEnd::Quote)?),
                b'$' => Some(self.dollar(None)?),
                b'`' => Some(self.backquoted(false)?),
                b'<' | b'>' if self.ahead(1) == Some(b'(') && open == 0 && end != WordEnd::Bracket => {
                    self.at += 1;
                    Some(Part::Process { output: byte == b'>', body: Arc::new(self.substituted_list()?) })
                }
                _ => None,
            };
            if let Some(part) = part {
                parts.push(part);
                continue;
            }
            let extended = self.dialect.extglob || end == WordEnd::Pattern;
            match byte {
                b'}' if matches!(end, WordEnd::Brace | WordEnd::SlashOrBrace) => break,
                b'/' if end == WordEnd::SlashOrBrace => break,
                b'[' if end == WordEnd::Bracket || in_brackets => open += 1,
                b']' if end == WordEnd::Bracket && open == 0 => break,
                b']' if end == WordEnd::Bracket || in_brackets => {
                    open = open.saturating_sub(1);
                    in_brackets &= open > 0;
                }
                _ if !ends_at_blank || in_brackets => {}
                b'(' if open > 0 || end == WordEnd::Regex => open += 1,
                b'(' if extended && matches!(parts.literal.last(), Some(b'?' | b'*' | b'+' | b'@' | b'!')) => open += 1,
                b')' if open > 0 => open -= 1,
                b'|' if end == WordEnd::Regex => {}
                _ if open == 0 && is_metacharacter(byte) => break,
                _ => {}
            }
            self.take_ordinary(&mut parts);
        }
        Ok(parts.finish())
    }

    pub(super) fn quoted_parts(&mut self, end: QuotedEnd) -> Parsed<Vec<Part>> {
        let start = self.at;
        let mut parts = Parts::default();
        let (mut open, mut questions) = (0_usize, 0_usize);
        let (mut in_single_quotes, mut subscripts) = (false, 0_usize);
        let closer = match end {
            QuotedEnd::Quote | QuotedEnd::InnerQuote => Some(b'"'),
            QuotedEnd::Brace | QuotedEnd::Arith(ArithEnd::Offset | ArithEnd::Brace) => Some(b'}'),
            QuotedEnd::Arith(ArithEnd::Parenthesis | ArithEnd::Clause) => Some(b')'),
            QuotedEnd::Arith(ArithEnd::Bracket) => Some(b']'),
            QuotedEnd::Input => None,
        };
        loop {
            self.step()?;
            let Some(byte) = self.peek() else {
                return closer.map_or_else(|| Ok(parts.finish()), |closer| Err(self.unclosed(closer.into(), start)));
            };
            match (byte, end) {
                _ if Some(byte) == closer && open == 0 && !in_single_quotes => break,
                // A subscript is expanded by itself, when it is known whether it is a key. Its quotes wait until then.
                (b'\\' | b'\'', QuotedEnd::Arith(_))
                    if subscripts > 0
                        && let Some(length) = quoted_length(self.rest()) =>
                {
                    parts.literal.push(&self.rest()[..length]);
                    self.at += length;
                    continue;
                }
                (b'\\', _) => {
                    let escapable = |next: &u8| match next {
                        _ if end == QuotedEnd::InnerQuote => true,
                        b'"' => end != QuotedEnd::Input,
                        b'}' => end == QuotedEnd::Brace,
                        _ => b"$`\\".contains(next),
                    };
                    match self.ahead(1) {
                        Some(next) if escapable(&next) => parts.literal.push(&[next]),
                        Some(next) => parts.literal.push(&[byte, next]),
                        None => parts.literal.push(&[byte]),
                    }
                    self.at += 2;
                    continue;
                }
                (b'$', _) => {
                    parts.push(self.dollar(Some(end))?);
                    continue;
                }
                (b'`', _) => {
                    parts.push(self.backquoted(closer == Some(b'"'))?);
                    continue;
                }
                (b'"', QuotedEnd::Brace) if in_single_quotes => {
                    self.at += 1;
                    continue;
                }
                (b'"', QuotedEnd::Brace | QuotedEnd::Arith(_)) => {
                    parts.push(self.double_quoted(if end == QuotedEnd::Brace {
                        QuotedEnd::InnerQuote
                    } else {
                        QuotedEnd::Quote
                    })?);
                    continue;
                }
                (b'\'', QuotedEnd::Brace) if !self.dialect.posix => in_single_quotes = !in_single_quotes,
                (b';', QuotedEnd::Arith(ArithEnd::Clause)) if open == 0 => break,
                (b':', QuotedEnd::Arith(ArithEnd::Offset)) if questions == 0 => break,
                (b':', QuotedEnd::Arith(ArithEnd::Offset)) => questions -= 1,
                (b'?', QuotedEnd::Arith(ArithEnd::Offset)) => questions += 1,
                (b'(', _) if closer == Some(b')') => open += 1,
                (b'[', _) if closer == Some(b']') => open += 1,
                _ if Some(byte) == closer => open = open.saturating_sub(1),
                _ => {}
            }
            subscripts = (subscripts + usize::from(byte == b'[')).saturating_sub(usize::from(byte == b']'));
            self.take_ordinary(&mut parts);
        }
        Ok(parts.finish())
    }

    fn escaped(&mut self) -> Part {
        self.at += 1;
        let start = self.at;
        self.at += sunaba_text::utf8::first_len(self.rest());
        self.ends_in_continuation = self.at == start;
        Part::Escaped(if self.at == start { Str::from("\\") } else { self.text_from(start) })
    }

    fn single_quoted(&mut self) -> Parsed<Part> {
        let Some(length) = self.rest()[1..].find_byte(b'\'') else { return Err(self.unclosed('\'', self.at)) };
        let text = Str::new(&self.rest()[1..=length]);
        self.at += length + 2;
        Ok(Part::SingleQuoted(text))
    }

    fn double_quoted(&mut self, end: QuotedEnd) -> Parsed<Part> {
        self.at += 1;
        let parts = self.quoted_parts(end)?;
        self.at += 1;
        Ok(Part::DoubleQuoted(parts))
    }

    /// The text between the `delimiter` at the cursor and the next one that no backslash hides.
    pub(super) fn delimited(&mut self, delimiter: u8) -> Parsed<Str> {
        let start = self.at;
        self.at += 1;
        loop {
            match self.ahead(0) {
                None => return Err(self.unclosed(delimiter.into(), start)),
                Some(byte) if byte == delimiter => break,
                Some(byte) => self.at += 1 + usize::from(byte == b'\\'),
            }
        }
        let text = self.text_from(start + 1);
        self.at += 1;
        Ok(text)
    }

    fn backquoted(&mut self, in_double_quotes: bool) -> Parsed<Part> {
        let line = self.line();
        let raw = self.delimited(b'`')?;
        let mut text = Vec::with_capacity(raw.len());
        let mut bytes = raw.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            let hidden = |next: &u8| byte == b'\\' && (b"$`\\".contains(next) || (in_double_quotes && *next == b'"'));
            // A continuation goes before the text is parsed, so also inside its quotes.
            if bytes.next_if(|next| byte == b'\\' && *next == b'\n').is_none() {
                text.push(bytes.next_if(hidden).unwrap_or(byte));
            }
        }
        let parsed = self.inner(&text, line).nested(Parser::program);
        Ok(parsed.map_or_else(|_| Part::UnparsedCommand(text.into()), Part::Command))
    }

    /// What a `$` starts. `quoted` is the kind of double-quoted text around it, if any.
    fn dollar(&mut self, quoted: Option<QuotedEnd>) -> Parsed<Part> {
        self.at += 1;
        let allows_quotes = !matches!(quoted, Some(QuotedEnd::Quote | QuotedEnd::InnerQuote | QuotedEnd::Input));
        Ok(match self.peek() {
            Some(b'{') => self.nested(|parser| parser.braced_parameter(quoted.is_some()))?,
            Some(b'(') => match self.nested(Self::double_parenthesised)? {
                Some(arith) => Part::Arith(Box::new(arith)),
                None => Part::Command(self.substituted_list()?),
            },
            Some(b'[') => {
                self.at += 1;
                let arith = self.nested(|parser| parser.arithmetic(ArithEnd::Bracket))?;
                self.at += 1;
                Part::Arith(Box::new(arith))
            }
            Some(b'\'') if allows_quotes => Part::SingleQuoted(crate::quote::decode_ansi_c(&self.delimited(b'\'')?)),
            Some(b'"') if allows_quotes => self.double_quoted(QuotedEnd::Quote)?,
            Some(byte) if is_name_start(byte) => Part::Variable(self.name()),
            _ => self.unbraced_special().unwrap_or_else(|| Part::Literal(Str::from("$"))),
        })
    }

    pub(super) fn name(&mut self) -> Name {
        let mut name = Builder::default();
        while let Some(byte) = self.peek().filter(|&byte| is_name_byte(byte)) {
            name.push(&[byte]);
            self.at += 1;
        }
        Name::new(&name)
    }

    /// `( commands )` after `$`, `<` or `>`.
    pub(super) fn substituted_list(&mut self) -> Parsed<List> {
        self.at += 1;
        let outer = std::mem::take(&mut self.pending);
        self.substitution_depth += 1;
        let list = self.nested(Self::optional_list).and_then(|list| self.expect(b')').map(|()| list));
        self.substitution_depth -= 1;
        self.pending.splice(..0, outer);
        list
    }

    pub(super) fn arithmetic(&mut self, end: ArithEnd) -> Parsed<Arith> {
        let start = self.at;
        let parts = self.quoted_parts(QuotedEnd::Arith(end))?;
        Ok(Arith::new(parts, self.text_from(start)))
    }

    /// `(( expression ))`, unless the parentheses turn out to be those of subshells.
    pub(super) fn double_parenthesised(&mut self) -> Parsed<Option<Arith>> {
        let start = self.at;
        if self.not_arithmetic.contains(&start) || !self.eat_text("((") {
            return Ok(None);
        }
        let arith = self.arithmetic(ArithEnd::Parenthesis)?;
        if self.eat_text("))") {
            return Ok(Some(arith));
        }
        self.not_arithmetic.insert(start);
        self.at = start;
        Ok(None)
    }
}
