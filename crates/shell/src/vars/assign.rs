//! Assigning and unsetting variables.
//!
//! These functions return `Ok(false)`, having said why, when the variable refuses the value: how serious that is
//! depends on who asked.

use std::sync::Arc;

use bstr::ByteSlice;

use super::lookup::absolute_index;
use super::{Assoc, Attrs, Indexed, Key, Name, Reference, Value, Var};
use crate::expand::change_case;
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;

/// An element of an array literal, expanded.
#[derive(Clone)]
pub struct Item {
    pub key: Option<Str>,
    pub append: bool,
    pub value: Str,
}

impl From<Str> for Item {
    fn from(value: Str) -> Item {
        Item { key: None, append: false, value }
    }
}

impl Item {
    pub fn spell(self) -> Str {
        let Some(key) = self.key else { return self.value };
        Str::concat(&[b"[", &key, if self.append { b"]+=" } else { b"]=" }, &self.value])
    }
}

/// The attributes that leave an assignment a plain store.
const INERT: Attrs = Attrs::EXPORT.union(Attrs::TRACE).union(Attrs::TEMPORARY).union(Attrs::PROPAGATE);

/// The size of bash's table for an associative array that was a scalar before.
const CONVERTED_BUCKETS: u32 = 128;

impl Var {
    /// An array cannot be a nameref, and the name that it held is no element.
    fn become_array(&mut self, kind: Attrs) {
        if self.attrs.contains(Attrs::NAMEREF) {
            self.value = Value::Unset;
        }
        self.attrs = (self.attrs | kind) - Attrs::NAMEREF;
    }

    /// Makes this an indexed array, with any scalar value as element 0.
    pub fn make_indexed(&mut self) -> Option<&mut Indexed> {
        self.become_array(Attrs::INDEXED);
        if !matches!(self.value, Value::Indexed(_)) {
            self.value = Value::list(self.value.values());
        }
        if let Value::Indexed(array) = &mut self.value { Some(Arc::make_mut(array)) } else { None }
    }

    /// Makes this an associative array, with any scalar value under the key `0`.
    pub fn make_associative(&mut self) -> Option<&mut Assoc> {
        self.become_array(Attrs::ASSOC);
        if !matches!(self.value, Value::Assoc(_)) {
            let mut array = Assoc::default();
            if let Some(text) = self.value.scalar() {
                array = Assoc::with_buckets(CONVERTED_BUCKETS);
                *array.slot(&Str::from(0)) = text;
            }
            self.value = Value::Assoc(Arc::new(array));
        }
        if let Value::Assoc(array) = &mut self.value { Some(Arc::make_mut(array)) } else { None }
    }

    /// The text that an assignment changes; `None` for a bad subscript.
    fn slot(&mut self, key: Option<&Key>) -> Option<&mut Str> {
        if self.attrs.contains(Attrs::ASSOC) {
            let key = Some(key.map_or(Str::from(0), Key::text)).filter(|key| !key.is_empty())?;
            return Some(self.make_associative()?.slot(&key));
        }
        if key.is_some() || self.attrs.contains(Attrs::INDEXED) {
            self.make_indexed();
            let Key::Index(index) = key.unwrap_or(&Key::Index(0)) else { return None };
            let index = absolute_index(&self.value, *index)?;
            return if let Value::Indexed(array) = &mut self.value {
                Some(Arc::make_mut(array).slot(index))
            } else {
                None
            };
        }
        if !matches!(self.value, Value::Text(_)) {
            self.value = Value::Text(self.value.scalar().unwrap_or_default());
        }
        if let Value::Text(text) = &mut self.value { Some(text) } else { None }
    }
}

impl Shell<'_> {
    /// The variable, if assigning to it needs nothing but a store.
    #[inline]
    fn plain_var(&mut self, name: &Name, allowed: Attrs) -> Option<&mut Var> {
        if name.special.is_some() || self.options.has(Opt::AllExport) {
            return None;
        }
        self.vars.get_mut(name).filter(|var| allowed.contains(var.attrs))
    }

    #[inline]
    pub fn assign_number(&mut self, name: &Name, number: i64) -> Run<bool> {
        match self.plain_var(name, INERT.union(Attrs::INTEGER)) {
            Some(var) => var.value = Value::Int(number),
            None => return self.assign(name, number.into(), false),
        }
        Ok(true)
    }

    /// `name=value` or `name+=value`.
    #[inline]
    pub fn assign(&mut self, name: &Name, value: Str, append: bool) -> Run<bool> {
        if !append && let Some(var) = self.plain_var(name, INERT) {
            var.value = Value::Text(value);
            return Ok(true);
        }
        match self.vars.get(name) {
            Some(var) if var.attrs.contains(Attrs::NAMEREF) => self.assign_through_nameref(name, value, append),
            var => self.store(name, var.map_or(0, |var| var.scope), None, value, append),
        }
    }

    /// Sets one of the shell's own variables; a refusal has been reported and changes nothing else.
    pub fn set(&mut self, name: &Name, value: impl Into<Str>) -> Run<()> {
        self.assign(name, value.into(), false).map(drop)
    }

    fn assign_through_nameref(&mut self, name: &Name, value: Str, append: bool) -> Run<bool> {
        let Some(target) = self.resolve(name) else {
            let has_global = !self.vars.get_in(name, 0).is_some_and(|var| var.attrs.contains(Attrs::NAMEREF));
            return Ok(has_global && self.store(name, 0, None, value, append)?);
        };
        if target.subscript.is_some() {
            return self.assign_to_element(&target.name, &target, value, append);
        }
        // A nameref that leads nowhere yet takes the value as its target.
        self.store(&target.name, self.scope_of(&target.name), None, value, append)
    }

    pub fn assign_reference(&mut self, reference: &Reference, value: Str, append: bool) -> Run<bool> {
        if reference.subscript.is_none() {
            return self.assign(&reference.name, value, append);
        }
        let name = self.array_name(&reference.name);
        self.assign_to_element(&name, reference, value, append)
    }

    /// Assigns to the element of `name` that the subscript of `reference` gives.
    fn assign_to_element(&mut self, name: &Name, reference: &Reference, value: Str, append: bool) -> Run<bool> {
        let subscript = &reference.subscript.clone().unwrap_or_default();
        if reference.is_whole_array() && !self.is_associative(name) {
            self.report(format_args!("{name}[{subscript}]: bad array subscript"));
            return Ok(false);
        }
        let key = self.key_from_text(name, subscript)?;
        self.assign_element(name, key, value, append)
    }

    /// Assigns to what a builtin's argument names.
    pub fn assign_named(&mut self, target: &[u8], value: Str) -> Run<bool> {
        if let Some(name) = Name::parse(target) {
            return self.assign(&name, value, false);
        }
        let Some(reference) = self.operand_reference(target, false) else {
            self.complain(format_args!("`{}': not a valid identifier", target.as_bstr()));
            return Ok(false);
        };
        self.assign_reference(&reference, value, false)
    }

    /// Assigns to an element of `name`, which is not a nameref.
    pub fn assign_element(&mut self, name: &Name, key: Key, value: Str, append: bool) -> Run<bool> {
        if !append && let Some(var) = self.plain_var(name, INERT.union(Attrs::ARRAY)) {
            match (&mut var.value, &key) {
                (Value::Assoc(array), Key::Text(key)) if !key.is_empty() => *Arc::make_mut(array).slot(key) = value,
                (Value::Indexed(array), Key::Index(index @ 0..)) => *Arc::make_mut(array).slot(*index) = value,
                _ => return self.store(name, self.scope_of(name), Some(&key), value, append),
            }
            return Ok(true);
        }
        self.store(name, self.scope_of(name), Some(&key), value, append)
    }

    /// The elements of an array without gaps, if assigning to it needs nothing but a store.
    pub fn plain_list(&mut self, name: &Name) -> Option<&mut Vec<Str>> {
        let Value::Indexed(array) = &mut self.plain_var(name, INERT.union(Attrs::INDEXED))?.value else { return None };
        if let Indexed::Dense(items) = Arc::make_mut(array) { Some(items) } else { None }
    }

    /// `name+=(values)`.
    pub fn append_to_list(&mut self, name: &Name, values: Vec<Str>) -> Run<bool> {
        if let Some(list) = self.plain_list(name) {
            list.extend(values);
            return Ok(true);
        }
        self.store_array(name, self.scope_of(name), values.into_iter().map(Item::from).collect(), true)
    }

    /// The scope in which an assignment to `name` lands.
    pub fn scope_of(&self, name: &Name) -> u32 {
        self.vars.get(name).map_or(0, |var| var.scope)
    }

    /// The attributes of the binding, if it may be assigned to.
    fn writable(&mut self, name: &Name, scope: u32) -> Option<Attrs> {
        let attrs = self.vars.get_in(name, scope).map_or(Attrs::empty(), |var| var.attrs);
        if name.is_empty() {
            self.report("the name reference does not lead to an array: not a valid identifier");
        } else if attrs.contains(Attrs::READONLY) {
            self.report(format_args!("{name}: readonly variable"));
        } else {
            return Some(attrs);
        }
        None
    }

    /// Assigns to the binding of `name` in `scope`, applying its attributes.
    pub fn store(&mut self, name: &Name, scope: u32, key: Option<&Key>, mut value: Str, mut append: bool) -> Run<bool> {
        let Some(attrs) = self.writable(name, scope) else { return Ok(false) };
        if (append || key.is_some())
            && let Some(special) = name.special
        {
            self.refresh(name, special);
        }
        if attrs.intersects(Attrs::INTEGER | Attrs::CASE) {
            let old = if append { self.vars.bind(name, scope).slot(key).cloned() } else { None }.unwrap_or_default();
            value = self.convert(attrs, &old, &value)?;
            append = false;
        }
        if attrs.contains(Attrs::NAMEREF) {
            if key.is_some() {
                self.report(format_args!("warning: {name}: removing nameref attribute"));
            } else if !self.may_point(name, scope, &value, append) {
                return Ok(false);
            }
        }
        let export = key.is_none() && self.options.has(Opt::AllExport);
        self.vars.exports_changed |= export;
        let var = self.vars.bind(name, scope);
        if export {
            var.attrs |= Attrs::EXPORT;
        }
        let Some(slot) = var.slot(key) else {
            self.report(format_args!("{name}[{}]: bad array subscript", key.map(Key::text).unwrap_or_default()));
            return Ok(false);
        };
        if append {
            let length = slot.len() + value.len();
            slot.append(&value);
            self.grew(length, value.len())?;
        } else {
            *slot = value;
        }
        if let Some(special) = name.special {
            self.assigned(name, special);
        }
        Ok(true)
    }

    /// Whether the nameref `name` can take this as its target.
    fn may_point(&mut self, name: &Name, scope: u32, value: &[u8], append: bool) -> bool {
        let old = self.vars.get_in(name, scope).and_then(|var| var.value.scalar()).filter(|_| append);
        let target = Str::concat(&[&old.unwrap_or_default(), value]);
        match Reference::parse(&target) {
            None => self.complain(format_args!("`{target}': not a valid identifier")),
            Some(target) if target.name == *name && scope == 0 => {
                self.report(format_args!("{name}: nameref variable self references not allowed"));
            }
            Some(_) => return true,
        }
        false
    }

    pub fn convert(&mut self, attrs: Attrs, old: &[u8], new: &[u8]) -> Run<Str> {
        if attrs.contains(Attrs::INTEGER) {
            let sum = self.evaluate(old).and_then(|old| Ok(old.wrapping_add(self.evaluate(new)?)));
            return sum.map(Str::from).map_err(Flow::aborting);
        }
        let operator = if attrs.contains(Attrs::UPPER) { b'^' } else { b',' };
        let text = change_case(&[old, new].concat(), operator, true, self.utf8, |_| true);
        Ok(if attrs.contains(Attrs::CAPITALIZE) { change_case(&text, b'^', false, self.utf8, |_| true) } else { text })
    }

    /// `name=(items)` or `name+=(items)`, for the binding of `name` in `scope`.
    pub fn store_array(&mut self, name: &Name, scope: u32, items: Vec<Item>, append: bool) -> Run<bool> {
        let Some(attrs) = self.writable(name, scope) else { return Ok(false) };
        let var = self.vars.bind(name, scope);
        var.attrs.remove(Attrs::NAMEREF);
        let replaced = if append { Value::Unset } else { std::mem::take(&mut var.value) };
        if attrs.contains(Attrs::ASSOC) {
            if let Value::Assoc(old) = &replaced {
                var.value = Value::Assoc(Arc::new(old.emptied()));
            }
            var.make_associative();
            return self.store_pairs(name, scope, items, &replaced);
        }
        let Some(array) = var.make_indexed() else { return Ok(false) };
        let mut next = array.end();
        if !attrs.intersects(Attrs::INTEGER | Attrs::CASE) && items.iter().all(|item| item.key.is_none()) {
            (next..=i64::MAX).zip(items).for_each(|(index, item)| *array.slot(index) = item.value);
            return Ok(true);
        }
        for item in items {
            if let Some(key) = &item.key {
                next = self.evaluate(key).map_err(Flow::aborting)?;
            }
            self.store(name, scope, Some(&Key::Index(next)), item.value, item.append)?;
            next = next.saturating_add(1);
        }
        Ok(true)
    }

    /// Items of the form `[key]=value`, or else keys and values in turn.
    fn store_pairs(&mut self, name: &Name, scope: u32, items: Vec<Item>, replaced: &Value) -> Run<bool> {
        let alternating = items.first().is_some_and(|item| item.key.is_none());
        let mut items = items.into_iter();
        while let Some(Item { key, append, value }) = items.next() {
            let (key, value) = match key {
                _ if alternating => (value, items.next().map(Item::spell).unwrap_or_default()),
                Some(key) => (key, value),
                None => {
                    self.report(format_args!("{name}: {value}: must use subscript when assigning associative array"));
                    continue;
                }
            };
            // While an array is being replaced, `+=` extends what the old one held.
            let (value, append) = match replaced {
                Value::Assoc(old) if append => (Str::concat(&[old.get(&key).map_or(b"", |old| old), &value]), false),
                _ => (value, append),
            };
            self.store(name, scope, Some(&Key::Text(key)), value, append)?;
        }
        Ok(true)
    }

    /// Replaces the variable that `name` leads to with an indexed array.
    pub fn assign_list(&mut self, name: &Name, values: Vec<Str>) -> Run<bool> {
        let name = self.array_name(name);
        if self.is_associative(&name) {
            self.complain(format_args!("{name}: not an indexed array"));
            return Ok(false);
        }
        let items = values.into_iter().map(Item::from).collect();
        self.store_array(&name, self.scope_of(&name), items, false)
    }

    /// Unsets the visible binding of this very name.
    pub fn unset(&mut self, name: &Name) -> bool {
        let Some(&Var { attrs, scope, .. }) = self.vars.get(name) else { return true };
        if attrs.contains(Attrs::READONLY) {
            self.complain(format_args!("{name}: cannot unset: readonly variable"));
            return false;
        }
        // A function's own local stays local; an outer function's is removed.
        let stays_local =
            self.calls.function_scope.is_some_and(|own| scope >= own) || self.options.has(Opt::LocalvarUnset);
        if scope > 0 && stays_local && !attrs.contains(Attrs::TEMPORARY) {
            *self.vars.bind(name, scope) = Var { scope, ..Var::default() };
        } else {
            self.vars.remove(name);
        }
        if let Some(special) = name.special {
            self.assigned(name, special);
        }
        true
    }

    /// Unsets an element of `name`, which is not a nameref.
    pub fn unset_element(&mut self, name: &Name, key: &Key) -> bool {
        let Some(var) = self.vars.get_mut(name).filter(|var| !var.attrs.contains(Attrs::READONLY)) else {
            return self.unset(name);
        };
        let index = if let Key::Index(index) = key { absolute_index(&var.value, *index) } else { None };
        match (&mut var.value, index) {
            (Value::Assoc(array), _) => Arc::make_mut(array).remove(&key.text()),
            (Value::Indexed(array), Some(index)) => Arc::make_mut(array).remove(index),
            (Value::Unset, _) => {}
            (_, Some(0)) => return self.unset(name),
            (Value::Indexed(_), None) => {
                self.complain(format_args!("[{}]: bad array subscript", key.text()));
                return false;
            }
            _ => {
                self.complain(format_args!("{name}: not an array variable"));
                return false;
            }
        }
        true
    }

    /// Closes the innermost scope.
    pub fn close_scope(&mut self) {
        while let Some((name, var)) = self.vars.unwind_scope() {
            if var.attrs.contains(Attrs::PROPAGATE) {
                let scope = self.scope_of(&name);
                let is_posix = self.options.has(Opt::Posix);
                let outer = self.vars.bind(&name, scope);
                if is_posix && outer.attrs.contains(Attrs::TEMPORARY) {
                    outer.attrs |= Attrs::PROPAGATE;
                }
                outer.value = var.value;
                outer.attrs |= var.attrs - Attrs::PROPAGATE - Attrs::TEMPORARY;
            }
            if let Some(special) = name.special.filter(|_| !self.attrs(&name).contains(Attrs::DYNAMIC)) {
                self.assigned(&name, special);
            }
        }
    }
}
