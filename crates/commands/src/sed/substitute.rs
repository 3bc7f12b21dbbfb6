//! The `s` command.

use sunaba_process::{Failure, Process};
use sunaba_text::regex::{Captures, Regex};
use sunaba_text::utf8;

use super::script::Pattern;

#[derive(Default)]
pub(super) struct Substitution {
    pub pattern: Pattern,
    pub replacement: Replacement,
    /// Which match to start with; the first if none is given.
    pub occurrence: Option<u64>,
    pub global: bool,
    pub execute: bool,
    pub print: bool,
    /// `p` came before `e`, so it shows the command.
    pub print_command: bool,
    pub file: Option<usize>,
}

#[derive(Default)]
pub(super) struct Replacement {
    parts: Vec<Part>,
    pub highest_group: usize,
}

enum Part {
    Text(Vec<u8>),
    Group(usize),
    /// `\U`, `\L` or `\E`.
    Case(Option<Case>),
    /// `\u` or `\l`.
    NextCase(Case),
}

#[derive(Clone, Copy)]
enum Case {
    Upper,
    Lower,
}

impl Replacement {
    pub fn parse(mut text: &[u8], posix: bool) -> Self {
        let mut replacement = Self::default();
        while let Some(&byte) = text.split_off_first() {
            let escaped = if byte == b'\\' { text.split_off_first().copied() } else { None };
            let part = match escaped {
                None if byte == b'&' => Part::Group(0),
                Some(digit @ b'0'..=b'9') => {
                    replacement.highest_group = replacement.highest_group.max((digit - b'0').into());
                    Part::Group((digit - b'0').into())
                }
                Some(b'U') if !posix => Part::Case(Some(Case::Upper)),
                Some(b'L') if !posix => Part::Case(Some(Case::Lower)),
                Some(b'E') if !posix => Part::Case(None),
                Some(b'u') if !posix => Part::NextCase(Case::Upper),
                Some(b'l') if !posix => Part::NextCase(Case::Lower),
                _ if let Some(Part::Text(run)) = replacement.parts.last_mut() => {
                    run.push(escaped.unwrap_or(byte));
                    continue;
                }
                _ => Part::Text(vec![escaped.unwrap_or(byte)]),
            };
            replacement.parts.push(part);
        }
        replacement
    }

    #[inline]
    fn push<'t>(&self, out: &mut Vec<u8>, group: impl Fn(usize) -> &'t [u8], bytes: bool) {
        let (mut case, mut next_case) = (None, None);
        for part in &self.parts {
            let mut text = match *part {
                Part::Text(ref text) => text,
                Part::Group(index) => group(index),
                Part::Case(new) => {
                    (case, next_case) = (new, None);
                    continue;
                }
                Part::NextCase(new) => {
                    next_case = Some(new);
                    continue;
                }
            };
            if !text.is_empty() && next_case.is_some() {
                let first;
                (first, text) = text.split_at(utf8::first_len(text));
                push_in_case(out, first, next_case.take(), bytes);
            }
            push_in_case(out, text, case, bytes);
        }
    }
}

#[inline]
fn push_in_case(out: &mut Vec<u8>, text: &[u8], case: Option<Case>, bytes: bool) {
    match (case, bytes) {
        (None, _) => out.extend_from_slice(text),
        (Some(Case::Upper), false) => utf8::push_upper(out, text),
        (Some(Case::Lower), false) => utf8::push_lower(out, text),
        (Some(Case::Upper), true) => out.extend(text.iter().map(u8::to_ascii_uppercase)),
        (Some(Case::Lower), true) => out.extend(text.iter().map(u8::to_ascii_lowercase)),
    }
}

/// Buffers that substitutions reuse.
#[derive(Default)]
pub(super) struct Scratch {
    result: Vec<u8>,
    captures: Captures,
}

impl Substitution {
    /// Replaces within `text`, and returns whether anything was replaced.
    pub fn apply(
        &self,
        process: &Process,
        regex: &Regex,
        text: &mut Vec<u8>,
        scratch: &mut Scratch,
        bytes: bool,
    ) -> Result<bool, Failure> {
        let Scratch { result, captures } = scratch;
        let needs_groups = self.replacement.highest_group > 0;
        let mut to_skip = self.occurrence.unwrap_or(1) - 1;
        let mut copied = None;
        result.clear();
        let mut matches = regex.matches(text);
        while let Some(span) =
            matches.advance((needs_groups && to_skip == 0).then_some(captures)).map_err(Failure::new)?
        {
            process.check()?;
            if to_skip > 0 {
                to_skip -= 1;
                continue;
            }
            if span.len() > 1 << 10 {
                process.reserve(span.len().saturating_mul(self.replacement.parts.len()))?;
            }
            result.extend_from_slice(&text[copied.unwrap_or(0)..span.start]);
            self.replacement.push(
                result,
                |group| if group == 0 { &text[span.clone()] } else { captures.text(group, text) },
                bytes,
            );
            copied = Some(span.end);
            if !self.global {
                break;
            }
        }
        let Some(copied) = copied else { return Ok(false) };
        result.extend_from_slice(&text[copied..]);
        std::mem::swap(text, result);
        Ok(true)
    }
}
