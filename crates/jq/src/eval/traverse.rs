//! The expressions that move along paths.

use super::{Env, Interpreter, Item, Last, Out, Traced};
use crate::lang::{Expr, Id};
use crate::stop::{Result, Stop, describe, fail};
use crate::value::{Value, access};
use crate::yq;

impl Interpreter<'_> {
    #[inline(never)]
    pub(super) fn index<T: Item>(
        &self,
        target: Id,
        key: Id,
        optional: bool,
        env: &Env,
        input: T,
        out: Out<T>,
    ) -> Last<T> {
        let step = |key: &Value, input, out: Out<T>| {
            self.with_item((target, env, input), out, |item, out| match self.step(item, key, out) {
                Err(stop) if optional && matches!(*stop, Stop::Error(_)) => Ok(None),
                result => result,
            })
        };
        match &self.program[key] {
            Expr::Const(key) => step(key, input, out),
            _ => self.with_operand((key, env, input), out, |key, input, out| step(&key, input, out)),
        }
    }

    #[inline]
    fn step<T: Item>(&self, item: T, key: &Value, out: Out<T>) -> Last<T> {
        let item = item.entered(self.program.dialect, Some(key))?;
        let child = |key: &Value| Ok(item.child(|| key.clone(), access::index(self.guard, item.value(), key)?));
        if self.is_yq::<T>()
            && let Some(keys) = yq::keys_meant(self.guard, item.value(), key)?
        {
            return keys.iter().try_for_each(|key| out(child(key)?)).map(|()| None);
        }
        child(key).map(Some)
    }

    #[inline(never)]
    pub(super) fn iterate<T: Item>(&self, target: Id, optional: bool, env: &Env, input: T, out: Out<T>) -> Last<T> {
        self.with_item((target, env, input), out, |item, out| {
            if !item.value().is_container() {
                let quiet = optional || self.is_yq::<T>();
                return if quiet { Ok(None) } else { fail(format!("Cannot iterate over {}", describe(item.value()))) };
            }
            let item = item.entered(self.program.dialect, None)?;
            let Some(last) = item.value().child_count().checked_sub(1) else { return Ok(None) };
            for at in 0..last {
                self.guard.tick()?;
                out(child_at(&item, at))?;
            }
            Ok(Some(child_at(&item, last)))
        })
    }

    /// `..`, with a stack of its own so that depth costs no call stack.
    pub(super) fn descend<T: Item>(&self, input: T, out: Out<T>) -> Last<T> {
        out(input.clone())?;
        let mut open = vec![(input.entered(self.program.dialect, None)?, 0)];
        while let Some((parent, next)) = open.last_mut() {
            if *next == parent.value().child_count() {
                open.pop();
                continue;
            }
            self.guard.tick()?;
            let child = child_at(parent, *next);
            *next += 1;
            if child.value().is_container() {
                open.push((child.clone(), 0));
            }
            out(child)?;
        }
        Ok(None)
    }

    /// Calls `each` with everything that `target` selects in `input`, and its path from there.
    pub(super) fn each_path<T: Item>(
        &self,
        target: Id,
        env: &Env,
        input: &T,
        each: &mut dyn FnMut(Vec<Value>, Traced) -> Result<()>,
    ) -> Result<()> {
        let base = input.traced().settled();
        self.run(target, env, base.clone(), &mut |item| each(item.path_from(&base)?, item))
    }

    pub(super) fn path<T: Item>(&self, target: Id, env: &Env, input: &T, out: Out<T>) -> Last<T> {
        self.each_path(target, env, input, &mut |path, _| out(input.with(path.into()))).map(|()| None)
    }

    pub(super) fn get_path<T: Item>(&self, path: Id, env: &Env, input: T, out: Out<T>) -> Last<T> {
        self.with_operand((path, env, input), out, |path, input, _| {
            let step = |item: T, key: &Value| {
                let item = item.entered(self.program.dialect, Some(key))?;
                Ok(item.child(|| key.clone(), access::index(self.guard, item.value(), key)?))
            };
            access::as_path(&path)?.iter().try_fold(input, step).map(Some)
        })
    }
}

#[inline]
fn child_at<T: Item>(parent: &T, at: usize) -> T {
    parent.child(|| parent.value().key_at(at), parent.value().child(at).cloned().unwrap_or_default())
}
