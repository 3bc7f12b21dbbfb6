//! The instruction loop, and function calls.

use bstr::ByteSlice;

use super::slots::share;
use super::{Frame, Machine};
use crate::compile::code::{Op, Routine, Slot};
use crate::resolver::Special;
use crate::runtime::value::Value;
use crate::runtime::{Interrupt, Run, fatal};
use crate::syntax::ast::{Arithmetic, Builtin};

/// How a routine ended.
pub(super) enum Ending {
    Returned(Value),
    /// `nextfile` in a `BEGINFILE` rule.
    SkipFile,
}

/// The heights of the machine's stacks, to unwind to.
#[derive(Clone, Copy)]
struct Floor {
    slots: usize,
    frames: usize,
    iterations: usize,
}

#[inline(always)]
pub(super) fn calculate(operator: Arithmetic, left: f64, right: f64) -> Run<f64> {
    Ok(match operator {
        Arithmetic::Add => left + right,
        Arithmetic::Subtract => left - right,
        Arithmetic::Multiply => left * right,
        Arithmetic::Divide if right == 0.0 => return Err(fatal("division by zero attempted")),
        Arithmetic::Divide => left / right,
        Arithmetic::Remainder if right == 0.0 => return Err(fatal("division by zero attempted in `%'")),
        Arithmetic::Remainder => remainder(left, right),
        Arithmetic::Power => power(left, right),
    })
}

/// Integer division is many times faster than `fmod`.
#[inline]
fn remainder(left: f64, right: f64) -> f64 {
    let (dividend, divisor) = (left as i64, right as i64);
    let is_exact = dividend as f64 == left && divisor as f64 == right;
    if is_exact && (1..i64::MAX).contains(&dividend) && divisor > 0 {
        (dividend % divisor) as f64
    } else {
        left % right
    }
}

/// Integer powers are taken by squaring, to round as gawk's do.
fn power(mut base: f64, exponent: f64) -> f64 {
    if (exponent as i64) as f64 != exponent {
        return base.powf(exponent);
    }
    let (mut bits, mut product) = ((exponent as i64).unsigned_abs(), 1.0);
    while bits > 0 {
        if bits & 1 == 1 {
            product *= base;
        }
        base *= base;
        bits >>= 1;
    }
    if exponent < 0.0 { 1.0 / product } else { product }
}

impl<'a> Machine<'a> {
    pub(super) fn run(&mut self, routine: &'a Routine) -> Run<Ending> {
        self.run_with(routine, [])
    }

    /// Runs a routine from outside the instruction loop. Calls that a program makes use no native stack.
    pub(super) fn run_with(&mut self, routine: &'a Routine, arguments: impl IntoIterator<Item = Value>) -> Run<Ending> {
        sunaba_process::stack::check()?;
        let caller = (self.routine, self.base, self.current.take());
        let floor = self.floor();
        (self.routine, self.base) = (routine, floor.slots);
        self.slots.extend(arguments.into_iter().take(routine.parameters.len()));
        self.slots.resize(floor.slots + routine.frame_size, Value::Untyped);
        let mut next = routine.entry;
        let ending = self.execute(&mut next);
        self.unwind(floor);
        (self.routine, self.base) = (caller.0, caller.1);
        match &ending {
            Ok(_) => self.current = caller.2,
            // An inner routine, or the opening of a file, knows better where it failed.
            Err(_) if self.is_located => {}
            Err(interrupt) => {
                self.current = Some(next - 1);
                self.is_located = !matches!(**interrupt, Interrupt::Exit);
            }
        }
        ending
    }

    fn floor(&self) -> Floor {
        Floor { slots: self.slots.len(), frames: self.frames.len(), iterations: self.iterations.len() }
    }

    fn unwind(&mut self, floor: Floor) {
        self.slots.truncate(floor.slots);
        self.frames.truncate(floor.frames);
        self.iterations.truncate(floor.iterations);
    }

    #[inline(always)]
    fn execute(&mut self, next: &mut usize) -> Run<Ending> {
        let code = self.code;
        let (routine, base, floor) = (self.routine, self.base, self.floor());
        macro_rules! jump {
            ($condition:expr, $target:expr) => {
                if $condition {
                    // Every loop passes here.
                    if ($target as usize) < *next {
                        self.process.check()?;
                    }
                    *next = $target as usize;
                }
            };
        }
        loop {
            let op = &code.ops[*next];
            *next += 1;
            match *op {
                Op::Copy { to, from } => match *self.slot(from) {
                    Value::Number(number) => self.set_number(to, number)?,
                    _ => self.set(to, self.scalar(from)?.assigned())?,
                },
                Op::Share { to, from } => *self.slot_mut(to) = share(self.slot_mut(from)),
                Op::Changed(special) => self.changed(special)?,
                Op::CountFields => {
                    let count = self.record.count()?;
                    if self.special(Special::Nf).number() as usize != count {
                        self.set_number(Special::Nf.into(), count as f64)?;
                    }
                }
                Op::Field { to, index } => {
                    let value = self.field(index)?;
                    self.set(to, value)?;
                }
                Op::FieldNumber { to, index } => {
                    let number = match self.field_index(index)? {
                        0 => self.field(index)?.number(),
                        index => self.record.field_number(index)?,
                    };
                    self.set_number(to, number)?;
                }
                Op::SetField { index, from } => self.set_field(index, from)?,

                Op::Element { to, array, key } => self.load_element(to, array, key)?,
                Op::AnyElement { to, array, key, share } => self.load_any_element(to, array, key, share)?,
                Op::SetElement { array, key, from } => self.set_element(array, key, from)?,
                Op::UpdateElement { operator, array, key, by } => self.update_element(operator, array, key, by)?,
                Op::AppendToElement { array, key, from } => self.append_to_element(array, key, from)?,
                Op::Subscript { to, parts } => self.join(to, code.list(parts), true)?,
                Op::Delete { array, key } => self.delete(array, key)?,
                Op::Clear { array } => self.array(array)?.elements().clear(&mut self.pool),

                Op::Add { to, left, right } => self.set_number(to, self.number(left)? + self.number(right)?)?,
                Op::Arithmetic { operator, to, left, right } => {
                    self.set_number(to, calculate(operator, self.number(left)?, self.number(right)?)?)?;
                }
                Op::Negate { to, from } => self.set_number(to, -self.number(from)?)?,
                Op::ToNumber { to, from } => self.set_number(to, self.number(from)?)?,
                Op::Concat { to, parts } => self.join(to, code.list(parts), false)?,
                Op::Append { to, parts } => self.append(to, code.list(parts))?,

                Op::Jump(target) => jump!(true, target),
                Op::JumpIf { when, value, target } => jump!(self.scalar(value)?.is_true() == when, target),
                Op::JumpIfCompare { when, comparison, left, right, target } => {
                    let order = match (self.slot(left), self.slot(right)) {
                        (Value::Number(left), Value::Number(right)) => left.partial_cmp(right),
                        _ => self.compare(left, right)?,
                    };
                    jump!(comparison.holds(order) == when, target);
                }
                Op::JumpIfIn { when, array, key, target } => jump!(self.contains(array, key)? == when, target),
                Op::JumpIfMatch { when, subject, pattern, target } => {
                    self.current = Some(*next - 1);
                    jump!(self.is_match(subject, pattern)? == when, target);
                }
                Op::JumpIfRecordMatches { when, regex, target } => {
                    self.refresh_record()?;
                    let regex = self.regexes.literal(regex, self.settings.ignore_case)?;
                    jump!(regex.is_match(self.record.text())? == when, target);
                }
                Op::StartIteration { array } => {
                    let keys = self.keys_to_visit(array)?;
                    self.iterations.push(keys.into_iter());
                }
                Op::Iterate { to, target } => match self.iterations.last_mut().and_then(Iterator::next) {
                    Some(member) => {
                        let key = member.to_value(&mut self.pool);
                        self.set(to, key)?;
                    }
                    None => *next = target as usize,
                },
                Op::EndIteration => drop(self.iterations.pop()),

                Op::Call { to, function, arguments } => {
                    *next = self.enter(function, code.list(arguments), to, *next)?
                }
                Op::CallByName { to, name, arguments } => {
                    *next = self.call_by_name(name, code.list(arguments), to, *next)?
                }
                Op::CallUndefined { name } => {
                    return Err(fatal(format_args!("function `{}' not defined", self.bytes(name)?.as_bstr())));
                }
                Op::Return(value) => {
                    let value = match value {
                        Some(value) => self.scalar(value)?.assigned(),
                        None => Value::Unassigned,
                    };
                    if self.frames.len() == floor.frames {
                        return Ok(Ending::Returned(value));
                    }
                    *next = self.leave(value)?;
                }
                Op::Builtin { to, builtin, arguments } => {
                    self.current = Some(*next - 1);
                    let value = self.builtin(builtin, code.list(arguments))?;
                    self.set(to, value)?;
                }
                Op::Substitute { all, pattern, operands } => {
                    self.current = Some(*next - 1);
                    self.substitute(all, pattern, code.list(operands))?;
                }

                Op::Print { formatted, redirect, arguments } => {
                    self.print(formatted, redirect, code.list(arguments))?
                }
                Op::PrintRecord => self.print_record()?,
                Op::Getline { status, line, redirect, source } => {
                    let result = self.getline(line, redirect, source)?;
                    self.set_number(status, result)?;
                }
                Op::NextRecord if self.read_main_input(None)? => {}
                Op::NextRecord | Op::Halt => return Ok(Ending::Returned(Value::Unassigned)),
                Op::Next | Op::NextFile => {
                    let is = |other: &Option<Routine>| other.as_ref().is_some_and(|other| std::ptr::eq(other, routine));
                    let whole_file = matches!(op, Op::NextFile);
                    if whole_file && is(&code.begin_file) {
                        return Ok(Ending::SkipFile);
                    }
                    if !is(&code.rules) {
                        let name = if whole_file { "nextfile" } else { "next" };
                        return Err(fatal(format_args!("`{name}' cannot be called outside the rules for records")));
                    }
                    self.unwind(floor);
                    (self.routine, self.base) = (routine, base);
                    if whole_file {
                        self.close_file()?;
                    }
                    jump!(true, routine.entry);
                }
                Op::Exit(status) => {
                    if let Some(status) = status {
                        self.status = self.number(status)? as i64 as u8;
                    }
                    return Err(Box::new(Interrupt::Exit));
                }
            }
        }
    }

    /// Starts a function, and gives its first instruction.
    fn enter(&mut self, function: u32, arguments: &[Slot], result: Slot, resume: usize) -> Run<usize> {
        let callee = &self.code.functions[function as usize];
        let base = self.slots.len();
        self.process.check()?;
        if base + callee.frame_size > self.slots.capacity() || self.frames.len() == self.frames.capacity() {
            self.process.reserve(size_of_val(&*self.slots) + size_of_val(&*self.frames))?;
        }
        if arguments.len() > callee.parameters.len() {
            self.current = Some(resume - 1);
            self.warn_of_extra_arguments(function);
        }
        for &argument in arguments.iter().take(callee.parameters.len()) {
            let value = match self.slot_mut(argument) {
                Value::Number(number) => Value::Number(*number),
                other => std::mem::take(other),
            };
            self.slots.push(value);
        }
        self.slots.resize_with(base + callee.frame_size, Value::default);
        self.frames.push(Frame {
            routine: self.routine,
            base: self.base,
            resume,
            result,
            iterations: self.iterations.len(),
        });
        (self.routine, self.base) = (callee, base);
        Ok(callee.entry)
    }

    #[cold]
    fn warn_of_extra_arguments(&self, function: u32) {
        if let Some((name, _)) = self.code.symbols.functions.iter().find(|(_, index)| **index == function) {
            self.warn(format_args!("function `{name}' called with more arguments than declared"));
        }
    }

    /// Ends a function, and gives the caller's next instruction.
    #[inline(always)]
    fn leave(&mut self, value: Value) -> Run<usize> {
        let caller = self.frames.pop().ok_or_else(|| fatal("`return' used outside function context"))?;
        while self.slots.len() > self.base
            && let Some(local) = self.slots.pop()
        {
            local.recycle(&mut self.pool);
        }
        self.iterations.truncate(caller.iterations);
        (self.routine, self.base) = (caller.routine, caller.base);
        match value {
            Value::Number(number) => self.set_number(caller.result, number)?,
            value => self.set(caller.result, value)?,
        }
        Ok(caller.resume)
    }

    fn call_by_name(&mut self, name: Slot, arguments: &[Slot], result: Slot, resume: usize) -> Run<usize> {
        let name = self.text(name)?;
        let name = name.to_str_lossy();
        let name = name.strip_prefix("awk::").unwrap_or(&name);
        if let Some(&function) = self.code.symbols.functions.get(name) {
            return self.enter(function, arguments, result, resume);
        }
        let builtin = Builtin::named(name)
            .ok_or_else(|| fatal(format_args!("`{name}' is not a function, so it cannot be called indirectly")))?;
        let value = self.builtin(builtin, arguments)?;
        self.set(result, value).map(|()| resume)
    }

    #[inline(always)]
    fn field_index(&self, index: Slot) -> Run<usize> {
        let index = self.number(index)? as i64;
        usize::try_from(index).map_err(|_| fatal(format_args!("attempt to access field {index}")))
    }

    #[inline]
    pub(super) fn refresh_record(&mut self) -> Run<()> {
        self.record.refresh(&self.settings.ofs, &self.settings.convfmt, &mut self.pool)
    }

    #[inline(always)]
    fn field(&mut self, index: Slot) -> Run<Value> {
        match self.field_index(index)? {
            0 => self.refresh_record().map(|()| self.record.whole()),
            index => self.record.field(index, &mut self.pool),
        }
    }

    fn set_field(&mut self, index: Slot, from: Slot) -> Run<()> {
        match self.field_index(index)? {
            0 => self.record.replace(self.text(from)?, !matches!(self.slot(from), Value::String(_)), &mut self.pool),
            index => self.record.set_field(index, self.scalar(from)?.assigned())?,
        }
        Ok(())
    }
}
