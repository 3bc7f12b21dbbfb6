//! Loops, alternatives and early exits.

use super::{Env, Interpreter, Item, Last, Out, last};
use crate::lang::Id;
use crate::stop::{Stop, fail};
use crate::value::{Object, Value};

impl Interpreter<'_> {
    pub(super) fn alternative<T: Item>(&self, first: Id, second: Id, env: &Env, input: T, out: Out<T>) -> Last<T> {
        let mut found = false;
        let each = &mut |item: T| {
            found |= item.value().is_truthy();
            if item.value().is_truthy() { out(item) } else { Ok(()) }
        };
        let last = self.eval(first, env, input.clone(), each)?.filter(|item| item.value().is_truthy());
        if found || last.is_some() { Ok(last) } else { self.eval(second, env, input, out) }
    }

    pub(super) fn retry<T: Item>(&self, attempts: &[Id], env: &Env, input: T, out: Out<T>) -> Last<T> {
        match attempts {
            [] => Ok(None),
            [only] => self.eval(*only, env, input, out),
            [first, rest @ ..] => {
                self.attempt(*first, env, input.clone(), out, |_, out| self.retry(rest, env, input, out))
            }
        }
    }

    pub(super) fn next_label(&self) -> usize {
        self.labels.replace(self.labels.get() + 1)
    }

    /// As in jq, `break` raises the label's value as an error, which `try` can see.
    pub(super) fn label<T: Item>(&self, body: Id, env: &Env, input: T, out: Out<T>) -> Last<T> {
        let label = Value::from(Object::from_iter([("__jq", self.next_label().into())]));
        self.eval(body, &env.with_value(label.clone()), input, out).or_else(|stop| match &*stop {
            Stop::Error(error) if error.is_identical(&label) => Ok(None),
            _ => Err(stop),
        })
    }

    pub(super) fn limit<T: Item>(&self, count: Id, source: Id, env: &Env, input: T, out: Out<T>) -> Last<T> {
        let count = last!(self.operand(count, env, &input, &mut |_| Ok(())));
        let mut remaining = crate::value::arithmetic::subtract(self.guard, count, &1.0.into())?.as_f64().unwrap_or(0.0);
        let (label, mut kept) = (self.next_label(), None);
        let result = self.eval(source, env, input, &mut |item| {
            if remaining > 0.0 {
                remaining -= 1.0;
                return out(item);
            }
            kept = Some(item);
            Err(Box::new(Stop::Enough(label)))
        });
        result.or_else(|stop| if matches!(*stop, Stop::Enough(own) if own == label) { Ok(kept) } else { Err(stop) })
    }

    pub(super) fn final_output<T: Item>(&self, source: Id, env: &Env, input: T) -> Last<T> {
        let mut latest = None;
        let last = self.eval(source, env, input, &mut |item| {
            latest = Some(item);
            Ok(())
        })?;
        Ok(last.or(latest))
    }

    pub(super) fn range<T: Item>(&self, bounds: [Id; 3], env: &Env, input: &T, out: Out<T>) -> Last<T> {
        let number = |id| self.operand(id, env, input, &mut |_| Ok(())).ok()??.as_f64();
        let [Some(mut next), Some(end), Some(step)] = bounds.map(number) else {
            return fail("Range bounds must be numeric");
        };
        let within = |number: f64| if step > 0.0 { number < end } else { step < 0.0 && number > end };
        while within(next) {
            self.guard.tick()?;
            let item = input.with(next.into());
            next += step;
            if !within(next) {
                return Ok(Some(item));
            }
            out(item)?;
        }
        Ok(None)
    }

    pub(super) fn reduce<T: Item>(
        &self,
        source: Id,
        init: Id,
        update: Id,
        env: &Env,
        input: T,
        out: Out<T>,
    ) -> Last<T> {
        self.with_item((init, env, input.clone()), out, |state, _| {
            let mut state = Some(state);
            let current = |state: Option<T>| state.unwrap_or_else(|| input.with(Value::Null));
            self.each_operand(source, env, &input, &mut |value| {
                state = self.final_output(update, &env.with_value(value), current(state.take()))?;
                Ok(())
            })?;
            Ok(Some(current(state)))
        })
    }

    /// The state travels at the place of the source's item, so that `foreach .[] as $x (…; …; $x)` is a path.
    pub(super) fn foreach<T: Item>(&self, parts: [Id; 4], env: &Env, input: T, out: Out<T>) -> Last<T> {
        let [source, init, update, extract] = parts;
        self.with_operand((init, env, input), out, |mut state, input, out| {
            self.run(source, env, input, &mut |item| {
                let env = env.with_value(item.value().clone());
                self.run(update, &env, item.with(std::mem::take(&mut state)), &mut |next| {
                    state = next.value().clone();
                    self.run(extract, &env, next, out)
                })
            })?;
            Ok(None)
        })
    }
}
