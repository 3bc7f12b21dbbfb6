//! Variables, their scopes, and assignment.

use std::collections::BTreeMap;
use std::rc::Rc;

use bstr::ByteSlice;
use sunaba_process::Environment;

use crate::make::{Make, Place, Result, Text};

/// Where a value came from. An assignment from a lower origin is ignored.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    Default,
    Environment,
    File,
    EnvironmentOverride,
    CommandLine,
    Override,
    Automatic,
}

impl Origin {
    pub fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Environment => "environment",
            Self::File => "file",
            Self::EnvironmentOverride => "environment override",
            Self::CommandLine => "command line",
            Self::Override => "override",
            Self::Automatic => "automatic",
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub value: Rc<Text>,
    /// Expanded at each use, not once at its assignment.
    pub is_recursive: bool,
    pub origin: Origin,
    pub export: Option<bool>,
    /// A target's `+=`: it follows whatever the outer scopes have at the time of use.
    pub appends: bool,
    pub is_private: bool,
    pub place: Option<Place>,
}

impl Variable {
    pub fn simple(value: impl Into<Text>, origin: Origin) -> Self {
        let value = Rc::new(value.into());
        Self { value, is_recursive: false, origin, export: None, appends: false, is_private: false, place: None }
    }

    pub fn recursive(value: impl Into<Text>, origin: Origin) -> Self {
        Self { is_recursive: true, ..Self::simple(value, origin) }
    }
}

pub type Table = BTreeMap<Text, Variable>;

pub struct Scope {
    pub table: Rc<Table>,
    /// It belongs to a target that needs the current one, so its private variables are hidden.
    pub is_inherited: bool,
}

#[derive(Default)]
pub struct Variables {
    pub globals: Table,
    /// The innermost is last.
    pub scopes: Vec<Scope>,
    pub in_recipe: bool,
    pub export_all: bool,
    /// The recursive variables that are being expanded.
    pub expanding: Vec<Text>,
}

impl Variables {
    /// Each definition of `name` that is in sight, from the innermost out.
    pub fn definitions<'a>(&'a self, name: &'a [u8]) -> impl Iterator<Item = &'a Variable> {
        let scopes = self.scopes.iter().rev().map(|scope| (&*scope.table, scope.is_inherited));
        (scopes.chain([(&self.globals, self.in_recipe)]))
            .filter_map(move |(table, hides)| table.get(name).filter(|variable| !(hides && variable.is_private)))
    }

    pub fn get<'a>(&'a self, name: &'a [u8]) -> Option<&'a Variable> {
        self.definitions(name).next()
    }

    pub fn define(&mut self, name: &str, variable: Variable) {
        self.globals.insert(name.into(), variable);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Recursive,
    Simple,
    Append,
    IfUnset,
    Shell,
}

/// An assignment, with its name expanded.
#[derive(Clone)]
pub struct Assignment {
    pub name: Text,
    pub operator: Operator,
    pub value: Text,
    pub origin: Origin,
    pub export: Option<bool>,
    pub is_private: bool,
}

impl Make<'_> {
    pub fn within<T>(&mut self, table: Rc<Table>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.variables.scopes.push(Scope { table, is_inherited: false });
        let result = work(self);
        self.variables.scopes.pop();
        result
    }

    pub fn assign(&mut self, assignment: &Assignment) -> Result<()> {
        let name = &assignment.name;
        let inherited = self.variables.globals.get_mut(name).filter(|old| old.origin == Origin::Environment);
        if let Some(inherited) = inherited.filter(|_| self.settings.environment_overrides) {
            inherited.origin = Origin::EnvironmentOverride;
        }
        let is_set = self.variables.get(name).is_some();
        let old = self.variables.globals.get(name).map(|old| old.is_recursive);
        let new = self.evaluate(assignment, is_set, old)?;
        store(&mut self.variables.globals, assignment, new);
        Ok(())
    }

    /// Assigns in the table of a target or a pattern.
    pub fn assign_in(&mut self, table: &mut Rc<Table>, assignment: &Assignment) -> Result<()> {
        let name = &assignment.name;
        let is_set = table.contains_key(name) || self.variables.get(name).is_some();
        let is_recursive = table.get(name).map(|old| old.is_recursive);
        let mut new = self.within(table.clone(), |make| make.evaluate(assignment, is_set, is_recursive))?;
        let forced = self.variables.globals.get(name).filter(|global| global.origin > Origin::File);
        match (&mut new, forced) {
            (Some(new), Some(forced)) if assignment.origin < Origin::Override && forced.origin != Origin::Override => {
                *new = forced.clone();
                Rc::make_mut(table).remove(name);
            }
            (Some(new), _) => new.appends = assignment.operator == Operator::Append && is_recursive.is_none(),
            (None, _) => {}
        }
        store(Rc::make_mut(table), assignment, new);
        Ok(())
    }

    /// The variable that an assignment makes, or for `+=` the part that it adds.
    fn evaluate(
        &mut self,
        assignment: &Assignment,
        is_set: bool,
        old_is_recursive: Option<bool>,
    ) -> Result<Option<Variable>> {
        let Assignment { value, origin, .. } = assignment;
        let variable = match assignment.operator {
            Operator::IfUnset if is_set => return Ok(None),
            Operator::Simple => Variable::simple(self.expand(value)?, *origin),
            Operator::Append if old_is_recursive == Some(false) => Variable::simple(self.expand(value)?, *origin),
            Operator::Shell => {
                let command = self.expand(value)?;
                Variable::recursive(self.shell_output(&command, false)?, *origin)
            }
            _ => Variable::recursive(value.clone(), *origin),
        };
        Ok(Some(Variable { place: self.place.clone(), is_private: assignment.is_private, ..variable }))
    }

    /// What a recipe's commands get as their environment.
    pub fn exported_environment(&mut self) -> Result<Environment> {
        let Variables { globals, scopes, export_all, .. } = &self.variables;
        let mut names =
            Vec::from_iter(globals.keys().chain(scopes.iter().flat_map(|scope| scope.table.keys())).cloned());
        names.sort_unstable();
        names.dedup();
        names.retain(|name| {
            let Some(variable) = self.variables.get(name) else { return false };
            let is_plain =
                !name[0].is_ascii_digit() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
            let by_default = match variable.origin {
                Origin::Default | Origin::Automatic => false,
                origin => is_plain && (*export_all || origin == Origin::CommandLine),
            };
            self.variables.definitions(name).find_map(|variable| variable.export).unwrap_or(by_default)
        });
        let mut environment = Environment::default();
        self.process.env.get("SHELL").into_iter().for_each(|shell| environment.set("SHELL", shell));
        for name in names {
            // What came from the environment goes back as it was, dollars and all.
            let inherited = self
                .variables
                .get(&name)
                .filter(|variable| matches!(variable.origin, Origin::Environment | Origin::EnvironmentOverride));
            let value = match inherited {
                Some(variable) => variable.value.to_vec(),
                None => self.value_of(&name)?,
            };
            environment.set(name, value.split_str("\0").next().unwrap_or_default());
        }
        environment.set("MAKELEVEL", (self.level + 1).to_string());
        Ok(environment)
    }
}

fn store(table: &mut Table, assignment: &Assignment, new: Option<Variable>) {
    match (table.get_mut(&assignment.name), new) {
        (Some(old), Some(new)) if new.origin >= old.origin && assignment.operator == Operator::Append => {
            let value = Rc::make_mut(&mut old.value);
            value.extend((!value.is_empty() && !new.value.is_empty()).then_some(b' '));
            value.extend(&*new.value);
            old.origin = new.origin;
        }
        (Some(old), Some(new)) if new.origin >= old.origin => *old = Variable { export: old.export, ..new },
        (None, Some(new)) => drop(table.insert(assignment.name.clone(), new)),
        _ => {}
    }
    if let Some(variable) = table.get_mut(&assignment.name) {
        variable.export = assignment.export.or(variable.export);
    }
}
