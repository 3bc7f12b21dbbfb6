//! Expansion of variable references.

use bstr::ByteSlice;

use crate::functions;
use crate::make::{Make, Result, Text};
use crate::variables::Variable;
use crate::words::{Pattern, closer_of, closing, is_space, join};

impl Make<'_> {
    pub fn expand(&mut self, mut text: &[u8]) -> Result<Text> {
        self.check()?;
        let mut out = Text::new();
        while let Some((before, after)) = text.split_once_str("$") {
            out.extend(before);
            let (value, length) = match after.first() {
                None => (b"$".to_vec(), 0),
                Some(b'$') => (b"$".to_vec(), 1),
                Some(&opener @ (b'(' | b'{')) => self.expand_reference(after, opener)?,
                Some(&letter) => (self.value_of(&[letter])?, 1),
            };
            self.process.reserve(value.len())?;
            out.extend(value);
            text = &after[length..];
        }
        out.extend(text);
        Ok(out)
    }

    /// Expands the bracketed reference that `text` starts with, and gives its length too.
    fn expand_reference(&mut self, text: &[u8], opener: u8) -> Result<(Text, usize)> {
        let name_length = text[1..].iter().position(|byte| !byte.is_ascii_lowercase() && *byte != b'-');
        let (name, rest) = text[1..].split_at(name_length.unwrap_or(0));
        let function = functions::find(name).filter(|_| rest.first().is_some_and(is_space));
        let Some(end) = closing(text) else {
            let closer = char::from(closer_of(opener).unwrap_or_default());
            return Err(match function {
                Some(_) => {
                    self.fatal(format_args!("unterminated call to function '{}': missing '{closer}'", name.as_bstr()))
                }
                None => self.fatal("unterminated variable reference"),
            });
        };
        let value = match function {
            Some(function) => self.call_function(function, text[1 + name.len()..end].trim_ascii_start(), opener)?,
            None => {
                let inside = self.expand(&text[1..end])?;
                self.substituted_value(&inside)?
            }
        };
        Ok((value, end + 1))
    }

    /// `NAME` or `NAME:FROM=TO`.
    fn substituted_value(&mut self, reference: &[u8]) -> Result<Text> {
        let parts = reference.split_once_str(":").and_then(|(name, rest)| Some((name, rest.split_once_str("=")?)));
        let Some((name, (from, to))) = parts else { return self.value_of(reference) };
        let (from, to) = match Pattern::new(from) {
            pattern if pattern.has_stem() => (pattern, Pattern::new(to)),
            _ => (Pattern::ending_in(from), Pattern::ending_in(to)),
        };
        let value = self.value_of(name)?;
        self.process.reserve(to.growth(&value))?;
        Ok(from.substitute(&to, &value))
    }

    /// The expanded value of a variable.
    pub fn value_of(&mut self, name: &[u8]) -> Result<Text> {
        if name == b".VARIABLES" {
            return Ok(join(self.variables.globals.keys()));
        }
        let Some(variable) = self.variables.get(name) else {
            if self.settings.warn_undefined {
                self.warn(format_args!("warning: undefined variable '{}'", name.as_bstr()));
            }
            return Ok(Text::new());
        };
        if !variable.is_recursive && !variable.appends {
            return Ok(variable.value.to_vec());
        }
        if self.variables.expanding.iter().any(|other| other == name) {
            let place = variable.place.as_ref().or(self.place.as_ref());
            let name = name.as_bstr();
            return Err(
                self.fatal_at(place, format_args!("Recursive variable '{name}' references itself (eventually)"))
            );
        }
        self.variables.expanding.push(name.to_vec());
        let value = self.unguarded_value(name);
        self.variables.expanding.pop();
        value
    }

    /// As [`value_of`](Self::value_of), but the variable may refer to itself, as a function for `$(call)` does.
    pub fn unguarded_value(&mut self, name: &[u8]) -> Result<Text> {
        let count = self.variables.definitions(name).take_while(|variable| variable.appends).count() + 1;
        let parts: Vec<Variable> = self.variables.definitions(name).take(count).cloned().collect();
        let mut value = Text::new();
        for part in parts.iter().rev() {
            value.extend((!value.is_empty()).then_some(b' '));
            value.extend(if part.is_recursive { self.expand(&part.value)? } else { part.value.to_vec() });
        }
        Ok(value)
    }
}
