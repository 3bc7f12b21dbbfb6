//! Compiles calls of built-in and user-defined functions.

use super::Compiler;
use super::code::{List, Op, Slot};
use super::expression::is_pure;
use crate::runtime::value::Value;
use crate::syntax::ast::{Builtin, Expr, Name};
use crate::syntax::{Parsed, SyntaxError};

/// What a built-in function makes of one of its arguments.
enum Role {
    Scalar,
    Regex,
    Array,
    ArrayOrScalar,
}

fn role(builtin: Builtin, position: usize) -> Role {
    use Builtin::{Asort, Asorti, Gensub, IsArray, Length, Match, Patsplit, Split, TypeOf};
    match (builtin, position) {
        (Gensub, 0) | (Match, 1) | (Split | Patsplit, 2) => Role::Regex,
        (Asort | Asorti, 0 | 1) | (Match, 2) | (Split | Patsplit, 1 | 3) => Role::Array,
        (IsArray | Length | TypeOf, 0) => Role::ArrayOrScalar,
        _ => Role::Scalar,
    }
}

impl Compiler<'_> {
    /// Evaluates the arguments and returns the instruction that finishes the call.
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Expr], to: Slot) -> Parsed<Op> {
        let record = Expr::whole_record();
        if let (Builtin::Sub | Builtin::Gsub, [regex, replacement, rest @ ..]) = (builtin, arguments) {
            let from =
                self.substitute(builtin == Builtin::Gsub, regex, replacement, rest.first().unwrap_or(&record))?;
            return Ok(Op::Copy { to, from });
        }
        let implied =
            matches!((builtin, arguments.len()), (Builtin::Length, 0) | (Builtin::Gensub, 3)).then_some(&record);
        let last_effect = arguments.iter().rposition(|argument| !is_pure(argument)).unwrap_or(0);
        let mut slots = Vec::new();
        for (position, argument) in arguments.iter().chain(implied).enumerate() {
            slots.push(match (role(builtin, position), argument) {
                (Role::Regex, Expr::Regex(source)) => self.value(&Expr::TypedRegex(source.clone()))?,
                (_, Expr::Regex(_)) if builtin == Builtin::Index && position == 1 => {
                    return Err(SyntaxError::at(
                        self.location,
                        "index: regexp constant as second argument is not allowed",
                    ));
                }
                (Role::Array, _) => self.array(argument)?,
                (Role::ArrayOrScalar, _) => self.any(argument, false)?,
                _ => self.operand(argument, position >= last_effect)?,
            });
        }
        Ok(Op::Builtin { to, builtin, arguments: self.list(&slots) })
    }

    /// Returns a slot with the number of replacements.
    fn substitute(&mut self, all: bool, regex: &Expr, replacement: &Expr, target: &Expr) -> Parsed<Slot> {
        let pattern = self.pattern(regex)?;
        let replacement = self.operand(replacement, is_pure(target))?;
        let place = self.locate(target)?;
        let (subject, count) = (self.load(place), self.temporary());
        let operands = self.list(&[replacement, subject, count]);
        self.emit(Op::Substitute { all, pattern, operands });
        self.store_if_positive(count, place, subject);
        Ok(count)
    }

    pub(super) fn call(&mut self, name: &Name, arguments: &[Expr], to: Slot) -> Parsed<Op> {
        let arguments = self.call_arguments(arguments)?;
        Ok(match self.code.symbols.functions.get(name) {
            Some(&function) => Op::Call { to, function, arguments },
            None => Op::CallUndefined { name: self.constant(Value::string(name.as_bytes().to_vec())) },
        })
    }

    /// Puts each argument in a temporary of its own, from which the call takes it.
    pub(super) fn call_arguments(&mut self, arguments: &[Expr]) -> Parsed<List> {
        let mut slots = Vec::new();
        for argument in arguments {
            slots.push(match argument {
                Expr::Variable(_) => {
                    let (from, to) = (self.value(argument)?, self.temporary());
                    self.emit(Op::Share { to, from });
                    to
                }
                Expr::Element(..) => self.array(argument)?,
                _ => self.snapshot(argument)?,
            });
        }
        Ok(self.list(&slots))
    }
}
