//! Compiles expressions, as values and as conditions.

use super::Compiler;
use super::code::{Op, Pattern, Slot, Target};
use crate::runtime::value::Value;
use crate::syntax::ast::{Arithmetic, Builtin, Expr};
use crate::syntax::{Parsed, SyntaxError};

/// Whether evaluating `expr` surely assigns to no variable. Deep trees are not examined.
pub(super) fn is_pure(expr: &Expr) -> bool {
    fn within(expr: &Expr, depth: u8) -> bool {
        let pure = |expr: &Expr| depth > 0 && within(expr, depth - 1);
        match expr {
            Expr::Number(_) | Expr::String(_) | Expr::Regex(_) | Expr::TypedRegex(_) | Expr::Variable(_) => true,
            Expr::Field(operand) | Expr::Negate(operand) | Expr::Plus(operand) | Expr::Not(operand) => pure(operand),
            Expr::Element(array, subscripts) | Expr::In(array, subscripts) => {
                pure(array) && subscripts.iter().all(pure)
            }
            Expr::Arithmetic(_, left, right) | Expr::Compare(_, left, right) | Expr::Match(left, right) => {
                pure(left) && pure(right)
            }
            Expr::Group(items) | Expr::Concat(items) | Expr::And(items) | Expr::Or(items) => items.iter().all(pure),
            Expr::Conditional(parts) => parts.iter().all(pure),
            Expr::Builtin(builtin, arguments) => {
                use Builtin::{Gensub, Index, Int, Length, Sprintf, Substr, ToLower, ToUpper};
                matches!(builtin, Gensub | Index | Int | Length | Sprintf | Substr | ToLower | ToUpper)
                    && arguments.iter().all(pure)
            }
            _ => false,
        }
    }
    within(expr, 12)
}

impl Compiler<'_> {
    /// A slot with the value of `expr`. It may be a variable's own, and so change later.
    pub(super) fn value(&mut self, expr: &Expr) -> Parsed<Slot> {
        Ok(match expr {
            Expr::Number(value) => self.constant(Value::Number(*value)),
            Expr::String(text) => self.constant(Value::string(text.clone())),
            Expr::TypedRegex(source) => {
                self.regex(source);
                self.constant(Value::Regex(source.clone().into()))
            }
            Expr::Variable(name) => {
                if &**name == "NF" {
                    self.emit(Op::CountFields);
                }
                self.variable(name)
            }
            Expr::Assign(operator, target, value) => self.assign(*operator, target, value)?,
            _ => self.snapshot(expr)?,
        })
    }

    /// A slot with the value of `expr` that no assignment can change.
    pub(super) fn snapshot(&mut self, expr: &Expr) -> Parsed<Slot> {
        let to = self.temporary();
        self.value_into(expr, to)?;
        Ok(to)
    }

    /// As [`Self::value`], for an operand that is evaluated before others.
    pub(super) fn operand(&mut self, expr: &Expr, rest_is_pure: bool) -> Parsed<Slot> {
        if rest_is_pure || matches!(expr, Expr::Number(_) | Expr::String(_)) {
            self.value(expr)
        } else {
            self.snapshot(expr)
        }
    }

    /// Evaluates from left to right.
    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Parsed<Vec<Slot>> {
        let exprs: Vec<_> = exprs.into_iter().collect();
        let last_effect = exprs.iter().rposition(|expr| !is_pure(expr)).unwrap_or(0);
        exprs.iter().enumerate().map(|(index, expr)| self.operand(expr, index >= last_effect)).collect()
    }

    /// As [`Self::operand`], where only the numeric value matters.
    pub(super) fn number(&mut self, expr: &Expr, rest_is_pure: bool) -> Parsed<Slot> {
        let Expr::Field(index) = expr else { return self.operand(expr, rest_is_pure) };
        let (index, to) = (self.value(index)?, self.temporary());
        self.emit(Op::FieldNumber { to, index });
        Ok(to)
    }

    /// Evaluates `expr`, writing `to` only as the last step.
    pub(super) fn value_into(&mut self, expr: &Expr, to: Slot) -> Parsed<()> {
        self.check_stack()?;
        let op = match expr {
            Expr::Number(_) | Expr::String(_) | Expr::TypedRegex(_) | Expr::Variable(_) | Expr::Assign(..) => {
                Op::Copy { to, from: self.value(expr)? }
            }
            Expr::Group(items) => {
                let [only] = items.as_slice() else { return Err(SyntaxError::at(self.location, "syntax error")) };
                return self.value_into(only, to);
            }
            Expr::Field(index) => Op::Field { to, index: self.value(index)? },
            Expr::Element(array, subscripts) => {
                let (array, key) = self.element(array, subscripts)?;
                Op::Element { to, array, key }
            }
            Expr::Step { target, by, yields_old } => Op::Copy { to, from: self.step(target, *by, *yields_old)? },
            Expr::Arithmetic(operator, left, right) => {
                let left = self.number(left, is_pure(right))?;
                arithmetic(*operator, to, left, self.number(right, true)?)
            }
            Expr::Negate(operand) => Op::Negate { to, from: self.number(operand, true)? },
            Expr::Plus(operand) => Op::ToNumber { to, from: self.number(operand, true)? },
            Expr::Concat(parts) => match self.values(parts)?.as_slice() {
                [first, rest @ ..] if *first == to && !rest.contains(&to) => Op::Append { to, parts: self.list(rest) },
                parts => Op::Concat { to, parts: self.list(parts) },
            },
            Expr::Conditional(parts) => {
                let [condition, yes, no] = &**parts;
                return self.choose(condition, [yes, no], |compiler, expr| compiler.value_into(expr, to));
            }
            Expr::Regex(_)
            | Expr::In(..)
            | Expr::Not(_)
            | Expr::Compare(..)
            | Expr::Match(..)
            | Expr::And(_)
            | Expr::Or(_) => {
                return self.choose(expr, [self.one, self.zero], |compiler, from| {
                    compiler.emit(Op::Copy { to, from });
                    Ok(())
                });
            }
            Expr::Getline { target, redirect } => {
                Op::Copy { to, from: self.getline(target.as_deref(), redirect.as_ref())? }
            }
            Expr::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, to)?,
            Expr::Call(name, arguments) => self.call(name, arguments, to)?,
            Expr::IndirectCall(name, arguments) => {
                Op::CallByName { to, arguments: self.call_arguments(arguments)?, name: self.variable(name) }
            }
        };
        self.emit(op);
        Ok(())
    }

    /// Emits `arm` twice, for when `condition` holds and for when it does not.
    pub(super) fn choose<T>(
        &mut self,
        condition: &Expr,
        [yes, no]: [T; 2],
        mut arm: impl FnMut(&mut Self, T) -> Parsed<()>,
    ) -> Parsed<()> {
        let [otherwise, end] = [self.label(), self.label()];
        self.branch(condition, false, otherwise)?;
        arm(self, yes)?;
        self.emit(Op::Jump(end));
        self.place(otherwise);
        arm(self, no)?;
        self.place(end);
        Ok(())
    }

    /// Jumps to `target` if the truth of `condition` is `when`.
    pub(super) fn branch(&mut self, condition: &Expr, when: bool, target: Target) -> Parsed<()> {
        self.check_stack()?;
        let op = match condition {
            Expr::Not(operand) => return self.branch(operand, !when, target),
            Expr::And(terms) | Expr::Or(terms) => {
                let decisive = matches!(condition, Expr::Or(_));
                let past = self.label();
                for (index, term) in terms.iter().enumerate() {
                    if when == decisive || index + 1 == terms.len() {
                        self.branch(term, when, target)?;
                    } else {
                        self.branch(term, decisive, past)?;
                    }
                }
                self.place(past);
                return Ok(());
            }
            Expr::Compare(comparison, left, right) => {
                let left = self.operand(left, is_pure(right))?;
                Op::JumpIfCompare { when, comparison: *comparison, left, right: self.value(right)?, target }
            }
            Expr::In(array, subscripts) => {
                let (array, key) = self.element(array, subscripts)?;
                Op::JumpIfIn { when, array, key, target }
            }
            Expr::Regex(source) => Op::JumpIfRecordMatches { when, regex: self.regex(source), target },
            Expr::Match(subject, regex) if matches!(**regex, Expr::Regex(_)) && **subject == Expr::whole_record() => {
                return self.branch(regex, when, target);
            }
            Expr::Match(subject, regex) => {
                let subject = self.operand(subject, is_pure(regex))?;
                Op::JumpIfMatch { when, subject, pattern: self.pattern(regex)?, target }
            }
            _ => Op::JumpIf { when, value: self.value(condition)?, target },
        };
        self.emit(op);
        Ok(())
    }

    pub(super) fn pattern(&mut self, expr: &Expr) -> Parsed<Pattern> {
        Ok(match expr {
            Expr::Regex(source) => Pattern::Literal(self.regex(source)),
            _ => Pattern::Computed(self.value(expr)?),
        })
    }

    /// A slot for `expr` that may hold an array. With `share`, an untyped element can become one through it.
    pub(super) fn any(&mut self, expr: &Expr, share: bool) -> Parsed<Slot> {
        self.check_stack()?;
        let Expr::Element(array, subscripts) = expr else { return self.value(expr) };
        let ((array, key), to) = (self.element(array, subscripts)?, self.temporary());
        self.emit(Op::AnyElement { to, array, key, share });
        Ok(to)
    }

    pub(super) fn array(&mut self, expr: &Expr) -> Parsed<Slot> {
        self.any(expr, true)
    }

    /// The slots of an element's array and key.
    pub(super) fn element(&mut self, array: &Expr, subscripts: &[Expr]) -> Parsed<(Slot, Slot)> {
        let array = self.array(array)?;
        let key = match self.values(subscripts)?.as_slice() {
            [only] => *only,
            parts => {
                let (parts, to) = (self.list(parts), self.temporary());
                self.emit(Op::Subscript { to, parts });
                to
            }
        };
        Ok((array, key))
    }
}

pub(super) fn arithmetic(operator: Arithmetic, to: Slot, left: Slot, right: Slot) -> Op {
    if operator == Arithmetic::Add { Op::Add { to, left, right } } else { Op::Arithmetic { operator, to, left, right } }
}
