//! Redirections and here-documents.

use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;

use super::assignment::subscript_end;
use super::ast::{HereDocument, Part, Redirect, RedirectOperator, RedirectSource};
use super::cursor::{Parsed, Parser};
use crate::string::{Str, parse_integer};
use crate::vars::identifier_len;

pub(super) struct PendingHereDocument {
    delimiter: Str,
    quoted: bool,
    strip_tabs: bool,
    body: Arc<OnceLock<HereDocument>>,
}

/// Removes the quotes from a here-document's delimiter, which is never expanded.
fn unquote(raw: &[u8]) -> Str {
    let mut text = Vec::new();
    let mut quote = None;
    let mut bytes = raw.iter().copied().peekable();
    while let Some(byte) = bytes.next() {
        match (quote, byte) {
            (None, b'$') if matches!(bytes.peek(), Some(b'\'' | b'"')) => {}
            (None, b'\'' | b'"') => quote = Some(byte),
            (Some(open), _) if byte == open => quote = None,
            (None, b'\\') => text.extend(bytes.next().filter(|&next| next != b'\n')),
            (Some(b'"'), b'\\') => text.push(bytes.next_if(|next| b"$`\"\\".contains(next)).unwrap_or(byte)),
            _ => text.push(byte),
        }
    }
    text.into()
}

impl Parser<'_> {
    /// The descriptor number or `{name}` before a redirection operator, and its length.
    fn redirect_source(&self) -> Option<(RedirectSource, usize)> {
        let rest = self.rest();
        let (source, length) = match rest.first()? {
            b'<' | b'>' => (RedirectSource::Default, 0),
            b'&' => return Some((RedirectSource::Default, 0)),
            b'0'..=b'9' => {
                let length = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                (RedirectSource::Number(parse_integer(&rest[..length])?.try_into().ok()?), length)
            }
            b'{' => {
                let word = self.bare_word();
                let inner = word.strip_suffix(b"}")?.get(1..)?;
                let name = identifier_len(inner);
                let end = if inner.get(name) == Some(&b'[') { subscript_end(inner, name)? + 1 } else { name };
                (name > 0 && end == inner.len()).then(|| (RedirectSource::Variable(Str::new(inner)), word.len()))?
            }
            _ => return None,
        };
        let is_operator = matches!(rest.get(length), Some(b'<' | b'>')) && rest.get(length + 1) != Some(&b'(');
        is_operator.then_some((source, length))
    }

    fn redirect_operator(&mut self) -> Option<RedirectOperator> {
        Some(if self.eat_text("&>") {
            if self.eat(b'>') { RedirectOperator::AppendBoth } else { RedirectOperator::WriteBoth }
        } else if self.eat_text("<<<") {
            RedirectOperator::HereString
        } else if self.eat_text("<<") {
            RedirectOperator::HereDocument { strip_tabs: self.eat(b'-'), body: Arc::default() }
        } else if self.eat_text("<&") {
            RedirectOperator::DuplicateInput
        } else if self.eat_text("<>") {
            RedirectOperator::ReadWrite
        } else if self.eat(b'<') {
            RedirectOperator::Read
        } else if self.eat_text(">>") {
            RedirectOperator::Append
        } else if self.eat_text(">&") {
            RedirectOperator::DuplicateOutput
        } else if self.eat_text(">|") {
            RedirectOperator::Clobber
        } else if self.eat(b'>') {
            RedirectOperator::Write
        } else {
            return None;
        })
    }

    pub(super) fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.skip_blanks();
        let Some((source, length)) = self.redirect_source() else { return Ok(None) };
        self.at += length;
        let Some(operator) = self.redirect_operator() else { return Ok(None) };
        let target = self.required_word()?;
        if let RedirectOperator::HereDocument { strip_tabs, body } = &operator {
            self.pending.push(PendingHereDocument {
                delimiter: unquote(&target.raw),
                quoted: target.raw.replace("\\\n", "").find_byteset(b"'\"\\").is_some(),
                strip_tabs: *strip_tabs,
                body: body.clone(),
            });
        }
        Ok(Some(Redirect { source, operator, target }))
    }

    pub(super) fn read_here_documents(&mut self) {
        for pending in std::mem::take(&mut self.pending) {
            let line = self.line();
            let text = Str::from(self.here_document_text(&pending, line));
            let parts = match pending.quoted {
                true => vec![Part::Literal(text.clone())],
                false => self.inner(&text, line).here_document_parts(),
            };
            pending.body.get_or_init(|| HereDocument { text, delimiter: pending.delimiter, parts });
        }
    }

    fn here_document_text(&mut self, pending: &PendingHereDocument, first_line: u32) -> Vec<u8> {
        let mut text = Vec::new();
        while !self.rest().is_empty() {
            if pending.strip_tabs {
                self.at += self.rest().iter().take_while(|&&byte| byte == b'\t').count();
            }
            // `$(cat <<END` may close with `END)`, or with anything else that has a `)` on that line.
            let after_delimiter = self.rest().strip_prefix(&*pending.delimiter);
            if self.substitution_depth > 0
                && after_delimiter.is_some_and(|rest| rest.lines().next().is_some_and(|line| line.contains(&b')')))
            {
                self.at += pending.delimiter.len();
                return text;
            }
            let start = text.len();
            while let Some(line) = self.rest().lines_with_terminator().next() {
                text.extend_from_slice(line.strip_suffix(b"\n").unwrap_or(line));
                let backslashes = line.iter().rev().skip(1).take_while(|&&byte| byte == b'\\').count();
                let continued = !pending.quoted && line.ends_with(b"\n") && backslashes % 2 == 1;
                self.at += line.len();
                if !continued {
                    break;
                }
                text.pop();
            }
            if text[start..] == *pending.delimiter {
                text.truncate(start);
                return text;
            }
            text.push(b'\n');
        }
        self.unterminated.push((first_line.saturating_sub(1).max(1), pending.delimiter.clone()));
        text
    }
}
