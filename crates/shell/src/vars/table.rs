//! The variable table: dynamic scopes by shallow binding, shared with subshells until one side writes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::BuildHasherDefault;
use std::sync::Arc;

use super::array::{Assoc, Indexed};
use super::name::{Name, Prehashed, is_identifier};
use super::shared::Shareable;
use crate::string::Str;

#[derive(Clone, Default)]
pub enum Value {
    /// Declared, perhaps with attributes, but never given a value.
    #[default]
    Unset,
    Text(Str),
    /// The result of arithmetic, spelled out only when text is needed.
    Int(i64),
    Indexed(Arc<Indexed>),
    Assoc(Arc<Assoc>),
}

impl Value {
    pub fn list(items: Vec<Str>) -> Value {
        Value::Indexed(Arc::new(Indexed::Dense(items)))
    }

    /// What `$name` gives: of an array, element 0.
    #[inline]
    pub fn scalar(&self) -> Option<Str> {
        match self {
            Value::Unset => None,
            Value::Text(text) => Some(text.clone()),
            Value::Int(number) => Some(Str::from(*number)),
            Value::Indexed(array) => array.get(0).cloned(),
            Value::Assoc(array) => array.get(b"0").cloned(),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Value::Unset => 0,
            Value::Text(_) | Value::Int(_) => 1,
            Value::Indexed(array) => array.len(),
            Value::Assoc(array) => array.len(),
        }
    }

    pub fn values(&self) -> Vec<Str> {
        match self {
            Value::Indexed(array) => array.values(),
            Value::Assoc(array) => array.entries().map(|(_, value)| value.clone()).collect(),
            scalar => scalar.scalar().into_iter().collect(),
        }
    }

    pub fn keys(&self) -> Vec<Str> {
        match self {
            Value::Unset => Vec::new(),
            Value::Text(_) | Value::Int(_) => vec![Str::from(0)],
            Value::Indexed(array) => array.iter_from(0).map(|(index, _)| Str::from(index)).collect(),
            Value::Assoc(array) => array.entries().map(|(key, _)| key.clone()).collect(),
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Attrs: u16 {
        const INDEXED = 1;
        const ASSOC = 1 << 1;
        const INTEGER = 1 << 2;
        const NAMEREF = 1 << 3;
        const READONLY = 1 << 4;
        const TRACE = 1 << 5;
        const EXPORT = 1 << 6;
        const CAPITALIZE = 1 << 7;
        const LOWER = 1 << 8;
        const UPPER = 1 << 9;
        /// The shell computes the value on each read, until the variable is unset or shadowed.
        const DYNAMIC = 1 << 10;
        /// Bound by `name=value command`.
        const TEMPORARY = 1 << 11;
        /// A temporary binding that `export` or `readonly` made outlive its command.
        const PROPAGATE = 1 << 12;

        const ARRAY = Self::INDEXED.bits() | Self::ASSOC.bits();
        const CASE = Self::CAPITALIZE.bits() | Self::LOWER.bits() | Self::UPPER.bits();
    }
}

impl Attrs {
    /// The `declare` options, in the order that bash prints them.
    const LETTERS: &[u8] = b"aAinrtxclu";

    pub fn from_letter(letter: u8) -> Option<Attrs> {
        Attrs::LETTERS.iter().position(|&known| known == letter).map(|bit| Attrs::from_bits_retain(1 << bit))
    }

    pub fn letters(self) -> Vec<u8> {
        (0..).zip(Attrs::LETTERS).filter(|(bit, _)| self.bits() >> bit & 1 != 0).map(|(_, letter)| *letter).collect()
    }
}

#[derive(Clone, Default)]
pub struct Var {
    pub value: Value,
    pub attrs: Attrs,
    /// The depth of the scope that owns it; 0 is global.
    pub scope: u32,
}

impl Var {
    pub fn is_set(&self) -> bool {
        !matches!(self.value, Value::Unset)
    }
}

#[derive(Clone)]
struct Bindings {
    visible: Var,
    /// Outermost first.
    shadowed: Vec<Var>,
}

impl Bindings {
    fn innermost_first(&self) -> impl Iterator<Item = &Var> {
        std::iter::once(&self.visible).chain(self.shadowed.iter().rev())
    }
}

type Table = HashMap<Name, Bindings, BuildHasherDefault<Prehashed>>;

#[derive(Clone, Default)]
pub struct Vars {
    table: Shareable<Table>,
    /// What names that `table` lacks mean. Most of bash's own variables are never written, and so never copied.
    defaults: Option<&'static Table>,
    /// The names bound by each open scope, with that scope's depth, innermost last.
    bound: Shareable<Vec<(u32, Name)>>,
    depth: u32,
    /// Whether an exported variable may have changed since the environment was last built.
    pub exports_changed: bool,
}

impl Vars {
    /// A table that starts out as this one.
    pub fn as_defaults(&'static self) -> Vars {
        let table = Table::with_capacity_and_hasher(24, Default::default());
        Vars { table: table.into(), defaults: Some(&self.table), exports_changed: true, ..Vars::default() }
    }

    #[inline]
    fn find(&self, name: &Name) -> Option<&Bindings> {
        self.table.get(name).or_else(|| self.default_for(name))
    }

    #[inline]
    fn default_for(&self, name: &Name) -> Option<&'static Bindings> {
        self.defaults.filter(|_| name.may_be_builtin)?.get(name)
    }

    /// To be called before changing `name`.
    #[inline]
    fn adopt(&mut self, name: &Name) {
        if let Some(default) = self.default_for(name) {
            self.copy_in(name, default);
        }
    }

    #[cold]
    fn copy_in(&mut self, name: &Name, default: &Bindings) {
        self.table.write().entry(name.clone()).or_insert_with(|| default.clone());
    }

    /// To be called before cloning, so that the clone copies nothing.
    pub fn share(&mut self) {
        self.table.share();
        self.bound.share();
    }

    #[inline]
    pub fn get(&self, name: &Name) -> Option<&Var> {
        self.find(name).map(|bindings| &bindings.visible)
    }

    #[inline]
    pub fn get_mut(&mut self, name: &Name) -> Option<&mut Var> {
        self.adopt(name);
        let var = &mut self.table.write().get_mut(name)?.visible;
        self.exports_changed |= var.attrs.contains(Attrs::EXPORT);
        Some(var)
    }

    /// Every binding of `name`, innermost first.
    pub fn bindings(&self, name: &Name) -> impl Iterator<Item = &Var> {
        self.find(name).into_iter().flat_map(Bindings::innermost_first)
    }

    pub fn get_in(&self, name: &Name, scope: u32) -> Option<&Var> {
        self.bindings(name).take_while(|var| var.scope >= scope).find(|var| var.scope == scope)
    }

    /// The binding of `name` in `scope`, created without a value if there is none.
    pub fn bind(&mut self, name: &Name, scope: u32) -> &mut Var {
        self.adopt(name);
        let fresh = Var { scope, ..Var::default() };
        let (var, created) = match self.table.write().entry(name.clone()) {
            Entry::Vacant(entry) => {
                (&mut entry.insert(Bindings { visible: fresh, shadowed: Vec::new() }).visible, true)
            }
            Entry::Occupied(entry) => {
                let Bindings { visible, shadowed } = entry.into_mut();
                self.exports_changed |= visible.attrs.contains(Attrs::EXPORT);
                if visible.scope == scope {
                    (visible, false)
                } else if visible.scope < scope {
                    shadowed.push(std::mem::replace(visible, fresh));
                    (visible, true)
                } else {
                    let found = shadowed.binary_search_by_key(&scope, |var| var.scope);
                    if let Err(at) = found {
                        shadowed.insert(at, fresh);
                    }
                    (&mut shadowed[found.unwrap_or_else(|at| at)], found.is_err())
                }
            }
        };
        if created && scope > 0 {
            let bound = self.bound.write();
            bound.insert(bound.partition_point(|(depth, _)| *depth <= scope), (scope, name.clone()));
        }
        var
    }

    /// Removes the visible binding of `name`, uncovering the one that it shadowed.
    pub fn remove(&mut self, name: &Name) -> Option<Var> {
        // The default must not show through, so from now on the table has all that is left of them.
        if self.default_for(name).is_some() && self.find(name).is_some_and(|bindings| bindings.shadowed.is_empty()) {
            self.defaults.take().into_iter().flatten().for_each(|(name, default)| self.copy_in(name, default));
        }
        let table = self.table.write();
        let bindings = table.get_mut(name)?;
        let removed = match bindings.shadowed.pop() {
            Some(outer) => {
                self.exports_changed |= outer.attrs.contains(Attrs::EXPORT);
                std::mem::replace(&mut bindings.visible, outer)
            }
            None => table.remove(name)?.visible,
        };
        self.exports_changed |= removed.attrs.contains(Attrs::EXPORT);
        Some(removed)
    }

    pub fn depth(&self) -> u32 {
        self.depth
    }

    pub fn open_scope(&mut self) -> u32 {
        self.depth += 1;
        self.depth
    }

    /// Removes one binding of the innermost scope; once it has none left, closes the scope.
    pub fn unwind_scope(&mut self) -> Option<(Name, Var)> {
        while self.bound.last().is_some_and(|(depth, _)| *depth == self.depth) {
            let (_, name) = self.bound.write().pop()?;
            if self.get(&name).is_some_and(|var| var.scope == self.depth) {
                return self.remove(&name).map(|var| (name, var));
            }
        }
        self.depth -= 1;
        None
    }

    /// For each name, the innermost binding that belongs in the environment. No default does.
    pub fn exported(&self) -> impl Iterator<Item = (&Name, &Var)> {
        let is_exported = |var: &&Var| var.attrs & (Attrs::EXPORT | Attrs::ARRAY) == Attrs::EXPORT && var.is_set();
        self.table.iter().filter_map(move |(name, all)| Some((name, all.innermost_first().find(is_exported)?)))
    }

    pub fn sorted_names(&self) -> Vec<Name> {
        let all = self.table.keys().chain(self.defaults.into_iter().flat_map(Table::keys));
        let mut names: Vec<Name> = all.filter(|name| is_identifier(name)).cloned().collect();
        names.sort_unstable_by(|left, right| left.text().cmp(right.text()));
        names.dedup();
        names
    }
}
