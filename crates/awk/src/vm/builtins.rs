//! The built-in functions: their dispatch, and those on numbers and streams.

use bstr::ByteSlice;

use super::Machine;
use crate::compile::code::Slot;
use crate::io::redirections::Half;
use crate::runtime::random::Random;
use crate::runtime::text::Encoding;
use crate::runtime::value::Value;
use crate::runtime::{Run, fatal, number};
use crate::syntax::ast::Builtin;

/// Drops the high bits that a double cannot hold together with the low ones.
fn from_bits(bits: u64) -> f64 {
    let shift = bits.trailing_zeros() % u64::BITS;
    ((bits >> shift & ((1 << f64::MANTISSA_DIGITS) - 1)) << shift) as f64
}

impl Machine<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[Slot]) -> Run<Value> {
        use Builtin::*;
        let optional = |position: usize| arguments.get(position).copied();
        let number = match (builtin, arguments) {
            (Substr, &[text, start, ..]) => return self.substr(text, start, optional(2)),
            (Sprintf, _) => return self.build(|this, out| this.format(out, arguments)).map(Value::String),
            (ToLower, &[text]) => return self.change_case(text, Encoding::push_lower),
            (ToUpper, &[text]) => return self.change_case(text, Encoding::push_upper),
            (Gensub, &[regex, replacement, which, subject]) => return self.gensub(regex, replacement, which, subject),
            (Strftime, _) => return self.strftime(optional(0), optional(1), optional(2)),
            (TypeOf, &[value]) => return Ok(Value::String(self.pool.copy(self.slot(value).type_name().as_bytes()))),

            (Length, &[value]) => self.length(value) as f64,
            (Index, &[text, part]) => self.index(text, part)? as f64,
            (Match, &[text, regex, ..]) => self.find_match(text, regex, optional(2))?,
            (Split | Patsplit, &[text, array, ..]) => {
                self.split(builtin, text, array, optional(2), optional(3))? as f64
            }
            (Asort | Asorti, &[source, ..]) => {
                self.sort_array(builtin == Asorti, source, optional(1), optional(2))? as f64
            }
            (IsArray, &[value]) => self.slot(value).as_array().is_some().into(),
            (MkBool, &[value]) => self.scalar(value)?.is_true().into(),
            (Strtonum, &[value]) => match self.scalar(value)? {
                // Input that looks like a number is one already, so a field `010` is ten.
                given @ (Value::String(text) | Value::Input(text)) => {
                    given.numeric().unwrap_or_else(|| number::scan_literal(text).0)
                }
                other => other.number(),
            },

            (Int, &[value]) => self.number(value)?.trunc(),
            (Sin, &[angle]) => self.number(angle)?.sin(),
            (Cos, &[angle]) => self.number(angle)?.cos(),
            (Atan2, &[y, x]) => self.number(y)?.atan2(self.number(x)?),
            (Exp, &[value]) => self.number(value)?.exp(),
            (Log, &[value]) => self.of_non_negative(builtin, value, f64::ln)?,
            (Sqrt, &[value]) => self.of_non_negative(builtin, value, f64::sqrt)?,
            (Rand, []) => self.random.get_or_insert_with(|| Box::new(Random::new(self.seed as i64 as u32))).fraction(),
            (Srand, _) => {
                let seed = optional(0).map_or_else(|| Ok(super::time::now()), |seed| self.number(seed))?;
                self.random = None;
                std::mem::replace(&mut self.seed, seed.trunc())
            }
            (And | Or | Xor, &[first, _, ..]) => {
                let combine = |left, right| match builtin {
                    And => left & right,
                    Or => left | right,
                    _ => left ^ right,
                };
                let mut rest = arguments[1..].iter().map(|&argument| self.bits(builtin, argument));
                from_bits(rest.try_fold(self.bits(builtin, first)?, |sum, bits| bits.map(|bits| combine(sum, bits)))?)
            }
            (Compl, &[value]) => from_bits(!self.bits(builtin, value)?),
            (Lshift, &[value, by]) => {
                from_bits(self.bits(builtin, value)?.wrapping_shl(self.bits(builtin, by)? as u32))
            }
            (Rshift, &[value, by]) => {
                from_bits(self.bits(builtin, value)?.wrapping_shr(self.bits(builtin, by)? as u32))
            }

            (Systime, []) => super::time::now(),
            (Mktime, &[fields, ..]) => self.mktime(fields, optional(1))?,
            (Close, &[name, ..]) => self.close(name, optional(1))?,
            (Fflush, _) => self.flush(optional(0))?,
            (System, &[command]) => {
                self.require_unrestricted("'system' function")?;
                let (command, fork) = (self.text(command)?, self.forker());
                self.redirections.system(&command, &fork)?
            }
            (Sub | Gsub, _) => return Err(fatal(format_args!("{} cannot be called indirectly", builtin.name()))),
            _ => return Err(fatal(format_args!("{}: called with {} arguments", builtin.name(), arguments.len()))),
        };
        Ok(Value::Number(number))
    }

    fn of_non_negative(&self, builtin: Builtin, argument: Slot, function: fn(f64) -> f64) -> Run<f64> {
        let value = self.number(argument)?;
        if value < 0.0 {
            self.warn(format_args!("{}: received negative argument {value}", builtin.name()));
            return Ok(-f64::NAN);
        }
        Ok(function(value))
    }

    fn bits(&self, builtin: Builtin, argument: Slot) -> Run<u64> {
        match self.number(argument)? {
            value if value < 0.0 => {
                Err(fatal(format_args!("{}: negative value {value} is not allowed", builtin.name())))
            }
            value => Ok(value as u64),
        }
    }

    fn close(&mut self, name: Slot, half: Option<Slot>) -> Run<f64> {
        let half = match half.map(|half| self.bytes(half)).transpose()?.map(|half| half.to_ascii_lowercase()).as_deref()
        {
            None => None,
            Some(b"to") => Some(Half::To),
            Some(b"from") => Some(Half::From),
            Some(_) => return Err(fatal("close: second argument must be `to' or `from'")),
        };
        Ok(self.redirections.close(&self.text(name)?, half)?.unwrap_or_else(|| {
            self.set_errno("close of redirection that was never opened", None);
            -1.0
        }))
    }

    fn flush(&mut self, name: Option<Slot>) -> Run<f64> {
        match name.map(|name| self.text(name)).transpose()?.filter(|name| !name.is_empty()) {
            None => self.redirections.flush_all()?,
            Some(name) if self.redirections.flush(&name)? => {}
            Some(name) => {
                self.warn(format_args!("fflush: `{}' is not an open file, pipe or co-process", name.as_bstr()));
                return Ok(-1.0);
            }
        }
        Ok(0.0)
    }
}
