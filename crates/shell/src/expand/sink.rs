//! Collects the pieces of a word, remembering which were quoted.

use std::ops::Range;

use smallvec::SmallVec;

use super::split::{Ifs, Separator};
use crate::string::{Builder, Str};

/// What is being built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Fields,
    Text,
    /// Text in which these bytes get a backslash where they were quoted.
    Escaping(&'static [u8]),
    /// Likewise for a regular expression, except that brackets need no escapes inside.
    Regex,
}

impl Mode {
    pub const PATTERN: Mode = Mode::Escaping(PATTERN_SPECIALS);
    pub const REPLACEMENT: Mode = Mode::Escaping(b"\\&");
}

const PATTERN_SPECIALS: &[u8] = b"\\*?[]()|!^-+@#%";

/// Where a part stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Word,
    /// In an unquoted `${name:-word}`, whose literal text is split too.
    Operand,
    Quoted,
}

/// A field that is a glob: its index, and its text with the quoted parts escaped.
pub type Glob = (usize, Str);

pub struct Sink {
    pub mode: Mode,
    text: Builder,
    quoted: SmallVec<[Range<usize>; 2]>,
    /// There is a field, even if it is empty so far.
    started: bool,
    may_glob: bool,
    /// White space ended the last field, so that one other separator next to it makes no empty field.
    after_blank: bool,
    /// `"$@"` had no elements: its quotes make no field.
    pub saw_empty_list: bool,
    fields: Vec<Str>,
    globs: Vec<Glob>,
}

pub fn push_escaped(out: &mut Builder, text: &[u8], specials: &[u8]) {
    for run in text.split_inclusive(|byte| specials.contains(byte)) {
        match run {
            [plain @ .., last] if specials.contains(last) => {
                out.push(plain);
                out.push(&[b'\\', *last]);
            }
            _ => out.push(run),
        }
    }
}

/// Whether a regular expression so far has an open bracket expression.
fn ends_in_bracket(mut regex: &[u8]) -> bool {
    let mut open = false;
    loop {
        (open, regex) = match (open, regex) {
            (_, []) => return open,
            (false, [b'\\', _, rest @ ..]) | (true, [b':', b']', rest @ ..]) => (open, rest),
            (false, [b'[', b'^', b']', rest @ ..] | [b'[', b']', rest @ ..] | [b'[', rest @ ..]) => (true, rest),
            (true, [b']', rest @ ..]) => (false, rest),
            (_, [_, rest @ ..]) => (open, rest),
        };
    }
}

impl Sink {
    #[inline]
    pub fn new(mode: Mode, fields: Vec<Str>) -> Sink {
        Sink {
            mode,
            text: Builder::default(),
            quoted: SmallVec::new(),
            started: false,
            may_glob: false,
            after_blank: false,
            saw_empty_list: false,
            fields,
            globs: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    #[inline]
    pub fn push_quoted(&mut self, text: &[u8]) {
        self.started = true;
        match self.mode {
            Mode::Escaping(specials) => return push_escaped(&mut self.text, text, specials),
            Mode::Regex if !ends_in_bracket(&self.text) => return push_escaped(&mut self.text, text, b"\\.[()*+?{|^$"),
            _ if text.is_empty() => return,
            Mode::Text | Mode::Regex => {}
            Mode::Fields => {
                let start = self.text.len();
                match self.quoted.last_mut() {
                    Some(last) if last.end == start => last.end += text.len(),
                    _ => self.quoted.push(start..start + text.len()),
                }
            }
        }
        self.text.push(text);
    }

    #[inline]
    pub fn push_unquoted(&mut self, text: &[u8]) {
        self.started |= !text.is_empty();
        self.may_glob |= self.mode == Mode::Fields && text.iter().any(|byte| matches!(byte, b'*' | b'?' | b'[' | b'('));
        self.text.push(text);
    }

    pub fn push_split(&mut self, mut text: &[u8], ifs: &Ifs) {
        while let Some((at, width, kind)) = ifs.find(text) {
            self.push_unquoted(&text[..at]);
            text = &text[at + width..];
            let ends_field = self.started;
            self.started |= kind == Separator::Other && !self.after_blank;
            self.after_blank = kind == Separator::Blank && (ends_field || self.after_blank);
            self.end_field();
        }
        self.push_unquoted(text);
    }

    /// Adds a whole quoted field without copying it. The current field must have been ended.
    pub fn push_field(&mut self, field: Str) {
        self.fields.push(field);
    }

    #[inline]
    pub fn end_field(&mut self) {
        if !std::mem::take(&mut self.started) {
            return;
        }
        if std::mem::take(&mut self.may_glob) {
            self.note_glob();
        }
        self.quoted.clear();
        self.fields.push(self.text.take());
    }

    fn note_glob(&mut self) {
        let mut pattern = Builder::default();
        let mut done = 0;
        for range in &self.quoted {
            pattern.push(&self.text[done..range.start]);
            push_escaped(&mut pattern, &self.text[range.clone()], PATTERN_SPECIALS);
            done = range.end;
        }
        pattern.push(&self.text[done..]);
        self.globs.push((self.fields.len(), pattern.take()));
    }

    #[inline]
    pub fn into_fields(mut self) -> (Vec<Str>, Vec<Glob>) {
        self.end_field();
        (self.fields, self.globs)
    }

    #[inline]
    pub fn into_text(mut self) -> Str {
        self.text.take()
    }
}
