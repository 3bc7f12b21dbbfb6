//! `ifeq`, `ifdef` and their kin.

use bstr::ByteSlice;

use crate::make::{Make, Result};
use crate::words::{closing, first_word, words};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// No branch has been taken yet.
    Pending,
    /// An earlier one was, or the whole conditional is skipped.
    Over,
}

/// The open conditionals, each with whether its plain `else` has been seen.
#[derive(Default)]
pub struct Conditionals(Vec<(Branch, bool)>);

impl Conditionals {
    pub fn is_active(&self) -> bool {
        self.0.last().is_none_or(|open| open.0 == Branch::Taken)
    }

    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }
}

fn is_test(word: &[u8]) -> bool {
    matches!(word, b"ifeq" | b"ifneq" | b"ifdef" | b"ifndef")
}

fn quoted(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (quote, rest) = text.trim_ascii_start().split_first().filter(|parts| b"\"'".contains(parts.0))?;
    rest.split_once_str(&[*quote])
}

/// The two sides of `(a,b)` or `"a" "b"`, and what follows them.
fn operands(text: &[u8]) -> Option<[&[u8]; 3]> {
    if !text.starts_with(b"(") {
        let (left, rest) = quoted(text)?;
        return quoted(rest).map(|(right, rest)| [left, right, rest]);
    }
    let (end, mut depth) = (closing(text)?, 0);
    let comma = text[..end].iter().position(|&byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b',' && depth == 1
    })?;
    Some([text[1..comma].trim_ascii_end(), text[comma + 1..end].trim_ascii_start(), &text[end + 1..]])
}

impl Make<'_> {
    /// Carries out a conditional directive, if the line is one.
    pub(super) fn conditional(&mut self, line: &[u8], conditionals: &mut Conditionals) -> Result<bool> {
        let (word, rest) = first_word(line);
        match word {
            b"endif" => {
                conditionals.0.pop().ok_or_else(|| self.fatal("extraneous 'endif'"))?;
                self.note_extra_text(word, rest);
            }
            b"else" => {
                let (branch, had_else) = conditionals.0.pop().ok_or_else(|| self.fatal("extraneous 'else'"))?;
                if had_else {
                    return Err(self.fatal("only one 'else' per conditional"));
                }
                let (test, operands) = first_word(rest);
                self.note_extra_text(word, if is_test(test) { b"" } else { rest });
                let next = match branch {
                    Branch::Pending if is_test(test) => self.test(test, operands)?,
                    Branch::Pending => Branch::Taken,
                    _ => Branch::Over,
                };
                conditionals.0.push((next, rest.is_empty()));
            }
            _ if is_test(word) => {
                let branch = if conditionals.is_active() { self.test(word, rest)? } else { Branch::Over };
                conditionals.0.push((branch, false));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn note_extra_text(&self, directive: &[u8], rest: &[u8]) {
        if !rest.trim_ascii().is_empty() {
            self.warn(format_args!("extraneous text after '{}' directive", directive.as_bstr()));
        }
    }

    fn test(&mut self, directive: &[u8], text: &[u8]) -> Result<Branch> {
        let holds = if directive.ends_with(b"def") {
            let name = self.expand(text)?;
            let is_set = self.variables.get(name.trim_ascii()).is_some_and(|variable| !variable.value.is_empty());
            Some(is_set).filter(|_| words(&name).count() <= 1)
        } else if let Some([left, right, rest]) = operands(text) {
            self.note_extra_text(directive, rest);
            Some(self.expand(left)? == self.expand(right)?)
        } else {
            None
        };
        let holds = holds.ok_or_else(|| self.fatal("invalid syntax in conditional"))?;
        Ok(if holds == directive.starts_with(b"ifn") { Branch::Pending } else { Branch::Taken })
    }
}
