//! Printing values as JSON.

use std::io::Write;

use sunaba_text::json::{Also, push_string};

use crate::stop::{Guard, Result, fail};
use crate::value::{Str, Value, number};

const MAX_DEPTH: usize = 10_000;

/// SGR parameters for null, false, true, numbers, strings, arrays, objects and keys.
#[derive(Clone)]
pub(crate) struct Colors([Str; 8]);

impl Default for Colors {
    fn default() -> Self {
        Self(["0;90", "0;39", "0;39", "0;39", "0;32", "1;39", "1;39", "1;34"].map(Str::from))
    }
}

impl Colors {
    /// Reads the syntax of `JQ_COLORS`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let mut colors = Self::default();
        if !text.is_empty() {
            let codes = text.strip_suffix(b":").unwrap_or(text).split(|&byte| byte == b':');
            colors.0.iter_mut().zip(codes).for_each(|(color, code)| *color = Str::lossy(code));
        }
        text.iter().all(|byte| b"0123456789;:".contains(byte)).then_some(colors)
    }
}

/// How JSON is laid out. The default is compact.
#[derive(Clone, Default)]
pub(crate) struct Style {
    /// The character to indent with, and how many make a level.
    pub indent: Option<(u8, usize)>,
    pub sort_keys: bool,
    pub ascii: bool,
    pub colors: Option<Colors>,
}

/// Appends JSON to a buffer.
pub(crate) struct Printer<'a, F> {
    pub style: &'a Style,
    pub out: &'a mut Vec<u8>,
    /// Called before each child of a container; it may empty the buffer, or stop the printing.
    pub checkpoint: F,
}

impl<F: FnMut(&mut Vec<u8>) -> Result<()>> Printer<'_, F> {
    pub fn print(&mut self, value: &Value) -> Result<()> {
        self.value(value, 0)
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value {
            _ if depth > MAX_DEPTH => self.out.extend_from_slice(b"<skipped: too deep>"),
            Value::Null => self.token(0, b"null"),
            Value::Bool(false) => self.token(1, b"false"),
            Value::Bool(true) => self.token(2, b"true"),
            Value::Number(number) => self.colored(3, |out| number::write(out, *number)),
            Value::Literal(literal) => self.colored(3, |out| literal.write(out)),
            Value::String(text) => self.string(4, text),
            Value::Array(items) if items.is_empty() => self.token(5, b"[]"),
            Value::Object(object) if object.is_empty() => self.token(6, b"{}"),
            Value::Array(items) => return self.children(5, b"[]", items.iter().map(|item| (None, item)), depth),
            Value::Object(object) if self.style.sort_keys => {
                let entries = object.sorted_entries().into_iter().map(|(key, value)| (Some(key), value));
                return self.children(6, b"{}", entries, depth);
            }
            Value::Object(object) => {
                return self.children(6, b"{}", object.entries().iter().map(|(key, value)| (Some(key), value)), depth);
            }
        }
        Ok(())
    }

    fn children<'v>(
        &mut self,
        color: usize,
        brackets: &[u8; 2],
        children: impl Iterator<Item = (Option<&'v Str>, &'v Value)>,
        depth: usize,
    ) -> Result<()> {
        let mut separator = brackets[0];
        for (key, value) in children {
            (self.checkpoint)(self.out)?;
            self.colored(color, |out| out.push(separator));
            separator = b',';
            self.newline(depth + 1);
            if let Some(key) = key {
                self.string(7, key);
                self.token(color, b":");
                if self.style.indent.is_some() {
                    self.out.push(b' ');
                }
            }
            self.value(value, depth + 1)?;
        }
        self.newline(depth);
        self.colored(color, |out| out.push(brackets[1]));
        Ok(())
    }

    #[inline]
    fn newline(&mut self, depth: usize) {
        if let Some((character, width)) = self.style.indent {
            self.out.push(b'\n');
            self.out.resize(self.out.len() + depth * width, character);
        }
    }

    #[inline]
    fn colored(&mut self, color: usize, write: impl FnOnce(&mut Vec<u8>)) {
        let Some(colors) = &self.style.colors else { return write(self.out) };
        let _ = write!(self.out, "\x1b[{}m", colors.0[color]);
        write(self.out);
        self.out.extend_from_slice(b"\x1b[0m");
    }

    #[inline]
    fn token(&mut self, color: usize, token: &[u8]) {
        self.colored(color, |out| out.extend_from_slice(token));
    }

    #[inline]
    fn string(&mut self, color: usize, text: &str) {
        let also = if self.style.ascii { Also::NonAscii } else { Also::Delete };
        self.colored(color, |out| push_string(out, text.as_bytes(), also));
    }
}

pub(crate) fn to_string(guard: &Guard, value: &Value, style: &Style) -> Result<Str> {
    let mut out = Vec::new();
    let checkpoint = |out: &mut Vec<u8>| guard.descend().and_then(|()| guard.grow(out.len(), 0));
    Printer { style, out: &mut out, checkpoint }.print(value)?;
    Ok(Str::lossy(&out))
}

/// Compact JSON, cut short as in jq's error messages.
pub(crate) fn abbreviate(value: &Value) -> String {
    const LONGEST: usize = 29;
    let mut out = Vec::new();
    let checkpoint = |out: &mut Vec<u8>| if out.len() > LONGEST { fail("long enough") } else { Ok(()) };
    let _ = Printer { style: &Style::default(), out: &mut out, checkpoint }.print(value);
    let mut text = String::from_utf8_lossy(&out).into_owned();
    if text.len() > LONGEST {
        let ending = match value {
            Value::String(_) => "...\"",
            Value::Array(_) => "...]",
            Value::Object(_) => "...}",
            _ => "...",
        };
        text.truncate(text.floor_char_boundary(LONGEST - ending.len()));
        text.push_str(ending);
    }
    text
}
