//! Reading variables, through namerefs and subscripts.

use std::borrow::Cow;

use bstr::ByteSlice;

use super::{Attrs, Name, Value, Var, identifier_len};
use crate::arith::Arith;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::syntax::subscript_end;

const MAX_NAMEREF_CHAIN: usize = 8;

/// An evaluated subscript.
pub enum Key {
    Index(i64),
    Text(Str),
}

impl Key {
    /// Whether this could be a subscript of `value`.
    pub fn fits(&self, value: &Value) -> bool {
        match self {
            Key::Index(index) => absolute_index(value, *index).is_some(),
            Key::Text(text) => !text.is_empty(),
        }
    }

    pub fn text(&self) -> Str {
        match self {
            Key::Index(index) => Str::from(*index),
            Key::Text(text) => text.clone(),
        }
    }
}

/// `name` or `name[subscript]` found in a string, as builtins and namerefs take them.
pub struct Reference {
    pub name: Name,
    /// Not yet expanded.
    pub subscript: Option<Str>,
}

impl Reference {
    pub fn parse(text: &[u8]) -> Option<Reference> {
        let length = identifier_len(text);
        let subscript = match &text[length..] {
            _ if length == 0 => return None,
            [] => None,
            [b'[', inner @ .., b']'] if !inner.is_empty() => {
                (subscript_end(text, length)? + 1 == text.len()).then_some(())?;
                Some(Str::new(inner))
            }
            _ => return None,
        };
        Some(Reference { name: Name::new(&text[..length]), subscript })
    }

    /// Whether the subscript is `@` or `*`.
    pub fn is_whole_array(&self) -> bool {
        matches!(self.subscript.as_deref(), Some(b"@" | b"*"))
    }
}

/// A negative index counts from the end.
pub(super) fn absolute_index(value: &Value, index: i64) -> Option<i64> {
    let end = || match value {
        Value::Indexed(array) => array.end(),
        _ => 0,
    };
    if index >= 0 { Some(index) } else { Some(index + end()).filter(|index| *index >= 0) }
}

impl Shell<'_> {
    /// The variable of this very name, even if it is a nameref.
    #[inline]
    pub fn var(&mut self, name: &Name) -> Option<&Var> {
        if let Some(special) = name.special {
            self.refresh(name, special);
        }
        self.vars.get(name)
    }

    /// As [`Shell::var`], for a variable that is about to be printed in full.
    pub fn var_to_print(&mut self, name: &Name) -> Run<Option<&Var>> {
        let values = self.vars.get(name).map(|var| var.value.values()).unwrap_or_default();
        self.check().and(self.reserve_copies(&values))?;
        Ok(self.var(name))
    }

    pub fn attrs(&self, name: &Name) -> Attrs {
        self.vars.get(name).map_or(Attrs::empty(), |var| var.attrs)
    }

    pub fn is_associative(&self, name: &Name) -> bool {
        self.attrs(name).contains(Attrs::ASSOC)
    }

    fn nameref_target(&self, name: &Name) -> Option<Reference> {
        let var = self.vars.get(name).filter(|var| var.attrs.contains(Attrs::NAMEREF))?;
        Reference::parse(&var.value.scalar()?)
    }

    /// What a builtin's operand names. The key of an associative array is expanded again, as in bash, except under
    /// `assoc_expand_once`, or if the builtin `trusts` an operand that was written as `name[…]`.
    pub fn operand_reference(&mut self, text: &[u8], trusts: bool) -> Option<Reference> {
        let (name, rest) = text.split_at(identifier_len(text));
        let Some(key) = rest.strip_prefix(b"[").and_then(|rest| rest.strip_suffix(b"]")).filter(|key| !key.is_empty())
        else {
            return Reference::parse(text);
        };
        let (name, once) = (Name::new(name), self.options.has(Opt::AssocExpandOnce));
        let is_whole = (trusts || once) && self.running.element_arguments.iter().any(|argument| **argument == *text);
        let array = self.array_name(&name);
        if !(is_whole || once) || !self.is_associative(&array) {
            return Reference::parse(text);
        }
        let subscript = Some(crate::quote::spelled(sunaba_text::quote::push_single_quoted, key));
        (is_whole || !key.contains(&b']')).then_some(Reference { name, subscript })
    }

    /// The nameref that holds the end of the chain which starts at `name`.
    pub fn last_nameref(&self, name: &Name) -> Name {
        let next = |name: &Name| {
            let target = self.nameref_target(name).filter(|target| target.subscript.is_none())?;
            self.attrs(&target.name).contains(Attrs::NAMEREF).then_some(target.name)
        };
        std::iter::successors(Some(name.clone()), next).take(MAX_NAMEREF_CHAIN).last().unwrap_or_else(|| name.clone())
    }

    /// Where a chain of namerefs ends; `None`, after a warning, if it is circular.
    pub fn resolve(&mut self, name: &Name) -> Option<Reference> {
        let mut reference = Reference { name: name.clone(), subscript: None };
        for _ in 0..=MAX_NAMEREF_CHAIN {
            match self.nameref_target(&reference.name) {
                Some(target) if reference.subscript.is_none() => reference = target,
                _ => return Some(reference),
            }
        }
        self.report(format_args!("warning: {name}: circular name reference"));
        None
    }

    /// The variable that `name[…]` means.
    #[inline]
    pub fn array_name<'a>(&mut self, name: &'a Name) -> Cow<'a, Name> {
        if !self.attrs(name).contains(Attrs::NAMEREF) {
            return Cow::Borrowed(name);
        }
        match self.resolve(name) {
            Some(Reference { name, subscript: None }) if !self.attrs(&name).contains(Attrs::NAMEREF) => {
                Cow::Owned(name)
            }
            _ => Cow::Owned(Name::new(b"")),
        }
    }

    /// The whole value, array or not, of the variable that `name` leads to.
    pub fn value(&mut self, name: &Name) -> Value {
        let name = self.array_name(name);
        self.var(&name).map(|var| var.value.clone()).unwrap_or_default()
    }

    /// `$name`, for the variables that configure the shell.
    pub fn setting(&mut self, name: &Name) -> Option<Str> {
        self.scalar(name).ok()?
    }

    /// `$name`, if it is set.
    #[inline]
    pub fn scalar(&mut self, name: &Name) -> Run<Option<Str>> {
        match self.var(name) {
            None => Ok(None),
            Some(var) if !var.attrs.contains(Attrs::NAMEREF) => Ok(var.value.scalar()),
            Some(_) => self.through_nameref(name),
        }
    }

    fn through_nameref(&mut self, name: &Name) -> Run<Option<Str>> {
        let Some(reference) = self.resolve(name) else {
            // A local nameref to its own name means the global variable.
            let global = self.vars.get_in(name, 0).filter(|var| !var.attrs.contains(Attrs::NAMEREF));
            return Ok(global.and_then(|var| var.value.scalar()));
        };
        match &reference.subscript {
            None => Ok(self.var(&reference.name).and_then(|var| var.value.scalar())),
            Some(_) if reference.is_whole_array() => {
                let values = self.value(&reference.name).values();
                self.join(&values, b" ").map(Some)
            }
            Some(subscript) => {
                let key = self.key_from_text(&reference.name, subscript)?;
                Ok(self.element(&reference.name, &key))
            }
        }
    }

    /// `$name` under the rules of `set -u`.
    #[inline]
    pub fn required(&mut self, name: &Name) -> Run<Str> {
        match self.scalar(name)? {
            Some(text) => Ok(text),
            None => self.unset_value(name),
        }
    }

    /// What an unset parameter expands to.
    pub fn unset_value(&mut self, name: &[u8]) -> Run<Str> {
        if !self.options.has(Opt::NoUnset) {
            return Ok(Str::EMPTY);
        }
        self.report(format_args!("{}: unbound variable", name.as_bstr()));
        Err(Flow::Fatal)
    }

    /// Evaluates a subscript of `name`, which is not a nameref.
    pub fn key(&mut self, name: &Name, subscript: &Arith) -> Run<Key> {
        if self.is_associative(name) {
            return self.expand_text(&subscript.parts).map(Key::Text);
        }
        self.arithmetic(subscript).map(Key::Index).map_err(Flow::aborting)
    }

    /// As [`Shell::key`], for a subscript found in a string.
    pub fn key_from_text(&mut self, name: &Name, subscript: &Str) -> Run<Key> {
        self.check_stack()?;
        let text = self.expand_subscript(subscript)?;
        self.key_from_expanded(name, text)
    }

    pub fn key_from_expanded(&mut self, name: &Name, text: Str) -> Run<Key> {
        if self.is_associative(name) {
            Ok(Key::Text(text))
        } else {
            self.evaluate(&text).map(Key::Index).map_err(Flow::aborting)
        }
    }

    /// An element of `name`, which is not a nameref.
    pub fn element(&mut self, name: &Name, key: &Key) -> Option<Str> {
        let value = self.var(name).map_or(&Value::Unset, |var| &var.value);
        let index = match (value, key) {
            (Value::Assoc(array), Key::Text(text)) if !text.is_empty() => return array.get(text).cloned(),
            (_, Key::Text(text)) if !text.is_empty() => return None,
            (_, Key::Text(_)) => None,
            (_, Key::Index(index)) => absolute_index(value, *index),
        };
        match (value, index) {
            (Value::Indexed(array), Some(index)) => array.get(index).cloned(),
            (_, Some(index)) => value.scalar().filter(|_| index == 0),
            (_, None) => {
                self.report(format_args!("{name}: bad array subscript"));
                None
            }
        }
    }

    /// `test -v`
    pub fn is_set(&mut self, text: &[u8]) -> Run<bool> {
        if let Some(position) = crate::string::parse_integer(text) {
            return Ok((0..=self.positional.len() as i64).contains(&position));
        }
        self.operand_reference(text, false).map_or(Ok(false), |reference| self.exists(&reference))
    }

    pub fn exists(&mut self, reference: &Reference) -> Run<bool> {
        let Some(subscript) = &reference.subscript else { return Ok(self.scalar(&reference.name)?.is_some()) };
        let name = self.array_name(&reference.name);
        if reference.is_whole_array() && !self.is_associative(&name) {
            return Ok(self.value(&name).len() > 0);
        }
        let key = self.key_from_text(&name, subscript)?;
        Ok(self.element(&name, &key).is_some())
    }
}
