//! Compiles whatever stores a value.

use super::Compiler;
use super::code::{Op, Slot};
use super::expression::{arithmetic, is_pure};
use crate::resolver::Special;
use crate::runtime::value::Value;
use crate::syntax::Parsed;
use crate::syntax::ast::{Arithmetic, Comparison, Expr, Name, Redirect};

/// Something assignable, with its subscripts already evaluated.
#[derive(Clone, Copy)]
pub(super) enum Place<'e> {
    Variable(&'e Name),
    Field(Slot),
    Element(Slot, Slot),
    /// The constant that `sub` may be given.
    Scratch(Slot),
}

impl Compiler<'_> {
    /// Evaluates an expression whose value is not wanted.
    pub(super) fn effect(&mut self, expr: &Expr) -> Parsed<()> {
        match expr {
            Expr::Step { target, by, .. } => self.update(Arithmetic::Add, target, &Expr::Number(*by)),
            Expr::Assign(Some(operator), target, value) => self.update(*operator, target, value),
            Expr::Assign(None, target, value) if matches!(**target, Expr::Element(..)) && is_pure(target) => {
                self.assign_element(target, value)
            }
            _ => self.value(expr).map(drop),
        }
    }

    fn update(&mut self, operator: Arithmetic, target: &Expr, value: &Expr) -> Parsed<()> {
        let Expr::Element(array, subscripts) = target else {
            return self.assign(Some(operator), target, value).map(drop);
        };
        let by = self.number(value, is_pure(target))?;
        let (array, key) = self.element(array, subscripts)?;
        self.emit(Op::UpdateElement { operator, array, key, by });
        Ok(())
    }

    /// Turns `a[k] = a[k] x`, also within `?:`, into an append, which does not copy what is there.
    fn assign_element(&mut self, target: &Expr, value: &Expr) -> Parsed<()> {
        self.check_stack()?;
        match (target, value) {
            (_, Expr::Conditional(parts)) => {
                let [condition, yes, no] = &**parts;
                self.choose(condition, [yes, no], |compiler, value| compiler.assign_element(target, value))
            }
            (Expr::Element(array, subscripts), Expr::Concat(parts)) if parts[0] == *target && is_pure(value) => {
                let (array, key) = self.element(array, subscripts)?;
                // The other parts may test for the element, which reading it first creates.
                self.emit(Op::AppendToElement { array, key, from: None });
                let rest = self.values(&parts[1..])?;
                let (parts, from) = (self.list(&rest), self.temporary());
                self.emit(Op::Concat { to: from, parts });
                self.emit(Op::AppendToElement { array, key, from: Some(from) });
                Ok(())
            }
            _ => self.assign(None, target, value).map(drop),
        }
    }

    /// Returns a slot with the new value. As in gawk, the right side is evaluated first.
    pub(super) fn assign(&mut self, operator: Option<Arithmetic>, target: &Expr, value: &Expr) -> Parsed<Slot> {
        self.check_stack()?;
        let (place, result) = match (operator, target) {
            (None, Expr::Variable(name)) => {
                let to = self.variable(name);
                self.value_into(value, to)?;
                (Place::Variable(name), to)
            }
            (None, _) => {
                let value = self.operand(value, is_pure(target))?;
                (self.locate(target)?, value)
            }
            (Some(operator), _) => {
                let right = self.number(value, is_pure(target))?;
                let place = self.locate(target)?;
                let current = self.load(place);
                self.emit(arithmetic(operator, current, current, right));
                (place, current)
            }
        };
        self.store(place, result);
        Ok(result)
    }

    pub(super) fn step(&mut self, target: &Expr, by: f64, yields_old: bool) -> Parsed<Slot> {
        let place = self.locate(target)?;
        let current = self.load(place);
        let result = if yields_old { self.temporary() } else { current };
        if yields_old {
            self.emit(Op::ToNumber { to: result, from: current });
        }
        let right = self.constant(Value::Number(by));
        self.emit(Op::Add { to: current, left: result, right });
        self.store(place, current);
        Ok(result)
    }

    /// Returns a slot with the status.
    pub(super) fn getline(&mut self, target: Option<&Expr>, redirect: Option<&(Redirect, Box<Expr>)>) -> Parsed<Slot> {
        let source = match redirect {
            Some((_, source)) => self.operand(source, target.is_none_or(is_pure))?,
            None => self.zero,
        };
        let (status, redirect) = (self.temporary(), redirect.map(|(kind, _)| *kind));
        let Some(target) = target else {
            self.emit(Op::Getline { status, line: None, redirect, source });
            return Ok(status);
        };
        let place = self.locate(target)?;
        let line = if let Place::Variable(name) = place { self.variable(name) } else { self.temporary() };
        self.emit(Op::Getline { status, line: Some(line), redirect, source });
        self.store_if_positive(status, place, line);
        Ok(status)
    }

    pub(super) fn locate<'e>(&mut self, target: &'e Expr) -> Parsed<Place<'e>> {
        Ok(match target {
            Expr::Variable(name) => Place::Variable(name),
            Expr::Field(index) => Place::Field(self.value(index)?),
            Expr::Element(array, subscripts) => {
                let (array, key) = self.element(array, subscripts)?;
                Place::Element(array, key)
            }
            _ => Place::Scratch(self.snapshot(target)?),
        })
    }

    /// A slot with the value at `place`, which the caller may overwrite and then store.
    pub(super) fn load(&mut self, place: Place<'_>) -> Slot {
        let to = self.temporary();
        match place {
            Place::Scratch(slot) => return slot,
            Place::Variable(name) => {
                if &**name == "NF" {
                    self.emit(Op::CountFields);
                }
                return self.variable(name);
            }
            Place::Field(index) => self.emit(Op::Field { to, index }),
            Place::Element(array, key) => self.emit(Op::Element { to, array, key }),
        }
        to
    }

    /// For a variable, `from` must be its own slot.
    fn store(&mut self, place: Place<'_>, from: Slot) {
        match place {
            Place::Variable(name) => self.announce(name),
            Place::Field(index) => self.emit(Op::SetField { index, from }),
            Place::Element(array, key) => self.emit(Op::SetElement { array, key, from }),
            Place::Scratch(_) => {}
        }
    }

    pub(super) fn store_if_positive(&mut self, status: Slot, place: Place<'_>, from: Slot) {
        let (comparison, target) = (Comparison::Greater, self.label());
        self.emit(Op::JumpIfCompare { when: false, comparison, left: status, right: self.zero, target });
        self.store(place, from);
        self.place(target);
    }

    /// Follows an assignment to a variable.
    pub(super) fn announce(&mut self, name: &Name) {
        if let Some(special) = Special::named(name).filter(|special| special.is_watched()) {
            self.emit(Op::Changed(special));
        }
    }
}
