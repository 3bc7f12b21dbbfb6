//! The evaluator.
//!
//! An expression hands its outputs to a callback, **except that it may return the last one** when it has nothing
//! left to do. That one rule gives three things. An expression with one output costs a plain call. Whatever follows
//! the last output is a tail call, so recursive loops run in constant stack. And the input is moved into that tail
//! call rather than shared, so that `.[$k] += 1` changes an unshared container in place.

mod assign;
mod control;
mod env;
mod item;
mod traverse;

use std::cell::Cell;

use env::Binding;
pub(crate) use env::Env;
pub(crate) use item::{Item, Traced};

use crate::builtins::RegexCache;
use crate::lang::{Dialect, Expr, Function, Id, Program};
use crate::stop::{Guard, Result, Stop, describe, fail};
use crate::value::{Object, Value};

/// Takes every output but, perhaps, the last.
pub(crate) type Out<'a, T> = &'a mut dyn FnMut(T) -> Result<()>;

/// The last output, if it was not handed to the callback.
pub(crate) type Last<T> = Result<Option<T>>;

/// What a program can ask of the command that runs it.
pub(crate) trait Host {
    fn next_input(&self) -> Result<Option<Value>>;
    /// Answers a builtin that describes the run, such as `input_filename`.
    fn describe(&self, name: &str, input: &Value) -> Result<Value>;
}

/// Runs the expressions of one program.
pub(crate) struct Interpreter<'a> {
    program: &'a Program,
    pub guard: &'a Guard<'a>,
    pub host: &'a dyn Host,
    pub regexes: RegexCache,
    labels: Cell<usize>,
}

/// Hands a returned last output to the callback after all.
#[inline]
fn flush<T>(last: Last<T>, out: Out<T>) -> Result<()> {
    last?.map_or(Ok(()), out)
}

/// The returned last output, or an early return if there is none.
macro_rules! last {
    ($result:expr) => {
        match $result? {
            Some(last) => last,
            None => return Ok(None),
        }
    };
}
use last;

impl<'a> Interpreter<'a> {
    pub fn new(program: &'a Program, guard: &'a Guard<'a>, host: &'a dyn Host) -> Self {
        Self { program, guard, host, regexes: RegexCache::default(), labels: Cell::new(0) }
    }

    /// Hands every output to `out`.
    pub fn run<T: Item>(&self, id: Id, env: &Env, input: T, out: Out<T>) -> Result<()> {
        flush(self.eval(id, env, input, out), out)
    }

    fn is_yq<T: Item>(&self) -> bool {
        T::TRACED && self.program.dialect == Dialect::Yq
    }

    /// Evaluates an expression whose outputs are used as values, and so are no part of a path.
    #[inline]
    pub(crate) fn operand<T: Item>(&self, id: Id, env: &Env, input: &T, out: Out<Value>) -> Last<Value> {
        match &self.program[id] {
            Expr::Const(value) => Ok(Some(value.clone())),
            Expr::Variable(up) => Ok(Some(env.value(*up))),
            Expr::Identity => Ok(Some(input.value().clone())),
            // yq's `key` and `parent` work anywhere.
            _ if self.is_yq::<T>() => {
                Ok(self.eval(id, env, input.clone(), &mut |item: T| out(item.into_value()))?.map(T::into_value))
            }
            _ => self.eval(id, env, input.value().clone(), out),
        }
    }

    pub(crate) fn each_operand<T: Item>(&self, id: Id, env: &Env, input: &T, out: Out<Value>) -> Result<()> {
        flush(self.operand(id, env, input, out), out)
    }

    /// Calls `then` with each value of an operand; only the last call is given the input to keep.
    #[inline]
    fn with_operand<T: Item>(
        &self,
        (id, env, input): (Id, &Env, T),
        out: Out<T>,
        then: impl Fn(Value, T, Out<T>) -> Last<T>,
    ) -> Last<T> {
        let value = last!(self.operand(id, env, &input, &mut |value| flush(then(value, input.clone(), out), out)));
        then(value, input, out)
    }

    /// Calls `then` with each output of an expression.
    #[inline]
    fn with_item<T: Item>(
        &self,
        (id, env, input): (Id, &Env, T),
        out: Out<T>,
        then: impl Fn(T, Out<T>) -> Last<T>,
    ) -> Last<T> {
        if id == Id::IDENTITY {
            return then(input, out);
        }
        let item = last!(self.eval(id, env, input, &mut |item| flush(then(item, out), out)));
        then(item, out)
    }

    /// The forms that end in a tail call loop here; the others are functions, which keeps this frame small.
    fn eval<T: Item>(&self, mut id: Id, env: &Env, mut input: T, out: Out<T>) -> Last<T> {
        let mut owned_env;
        let mut env = env;
        loop {
            self.guard.descend()?;
            match &self.program[id] {
                Expr::Identity => return Ok(Some(input)),
                Expr::Empty => return Ok(None),
                Expr::Const(value) => return Ok(Some(input.with(value.clone()))),
                Expr::Variable(up) => return Ok(Some(input.with(env.value(*up)))),
                &Expr::Pipe(first, second) => {
                    input = last!(self.eval(first, env, input, &mut |item| self.run(second, env, item, out)));
                    id = second;
                }
                Expr::Comma(items) => {
                    let Some((&tail, items)) = items.split_last() else { return Ok(None) };
                    items.iter().try_for_each(|&item| self.run(item, env, input.clone(), out))?;
                    id = tail;
                }
                &Expr::If(condition, then, otherwise) => {
                    let branch = |value: Value| if value.is_truthy() { then } else { otherwise };
                    let each = &mut |value| self.run(branch(value), env, input.clone(), out);
                    id = branch(last!(self.operand(condition, env, &input, each)));
                }
                &Expr::Bind(source, body) => {
                    let each = &mut |value| self.run(body, &env.with_value(value), input.clone(), out);
                    let inner = env.with_value(last!(self.operand(source, env, &input, each)));
                    owned_env = inner;
                    (id, env) = (body, &owned_env);
                }
                Expr::Parameter(up) => {
                    let Some(Binding::Closure(body, captured)) = env.get(*up).cloned() else { return Ok(None) };
                    owned_env = captured;
                    (id, env) = (body, &owned_env);
                }
                Expr::Call { body, up, args } => {
                    let inner =
                        args.iter().fold(env.outer(*up).clone(), |inner, &arg| inner.with(self.closure(arg, env)));
                    owned_env = inner;
                    (id, env) = (*body, &owned_env);
                }
                &Expr::Index { target, key, optional } => return self.index(target, key, optional, env, input, out),
                &Expr::Iterate { target, optional } => return self.iterate(target, optional, env, input, out),
                &Expr::Binary(operator, left, right) => return self.binary(operator, left, right, env, input, out),
                Expr::Native(function, args) => {
                    return self.native(*function, args, &mut Default::default(), env, input, out);
                }
                Expr::Object(entries) => {
                    return self.object(entries, Object::with_capacity(entries.len()), env, &input, out);
                }
                other => return self.compound(other, env, input, out),
            }
        }
    }

    #[inline(never)]
    fn compound<T: Item>(&self, expr: &Expr, env: &Env, input: T, out: Out<T>) -> Last<T> {
        match *expr {
            Expr::Descend => self.descend(input, out),
            Expr::Alternative(first, second) => self.alternative(first, second, env, input, out),
            Expr::Try(body, handler) => self
                .attempt(body, env, input.clone(), out, |error, out| self.eval(handler, env, input.with(error), out)),
            Expr::Retry(ref attempts) => self.retry(attempts, env, input, out),
            Expr::Collect(items) => self.collect(items, env, &input),
            Expr::Label(body) => self.label(body, env, input, out),
            Expr::Reduce { source, init, update } => self.reduce(source, init, update, env, input, out),
            Expr::Foreach { source, init, update, extract } => {
                self.foreach([source, init, update, extract], env, input, out)
            }
            Expr::Assign(assignment, target, value) => self.assign(assignment, target, value, env, input, out),
            Expr::Path(target) => self.path(target, env, &input, out),
            Expr::GetPath(path) => self.get_path(path, env, input, out),
            Expr::Limit(count, source) => self.limit(count, source, env, input, out),
            Expr::Last(source) => self.final_output(source, env, input),
            Expr::Range(from, to, step) => self.range([from, to, step], env, &input, out),
            Expr::Inputs => {
                while let Some(value) = self.host.next_input()? {
                    self.guard.tick()?;
                    out(input.with(value))?;
                }
                Ok(None)
            }
            Expr::Attribute(attribute) => Ok(attribute.get(&input.traced()).map(|value| input.with(value))),
            Expr::SetAttribute { attribute, target, value, relative } => {
                self.set_attribute(attribute, [target, value], relative, env, input).map(Some)
            }
            Expr::Parent => Ok(input.traced().parent().map(T::from_traced)),
            Expr::Eval(source) => self.with_operand((source, env, input), out, |source, input, out| {
                let (program, main) =
                    crate::yq::compile(self.guard, source.as_str().unwrap_or_default(), &Object::default())?;
                Interpreter::new(&program, self.guard, self.host).eval(main, &Env::default(), input, out)
            }),
            _ => fail("internal error: a simple expression was taken for a compound one"),
        }
    }

    /// A parameter that is only passed on stays the closure that it was, so that chains of them do not grow.
    fn closure(&self, arg: Id, env: &Env) -> Binding {
        match self.program[arg] {
            Expr::Parameter(up) if let Some(binding) = env.get(up) => binding.clone(),
            _ => Binding::Closure(arg, env.clone()),
        }
    }

    #[inline(never)]
    fn binary<T: Item>(
        &self,
        operator: crate::lang::Operator,
        left: Id,
        right: Id,
        env: &Env,
        input: T,
        out: Out<T>,
    ) -> Last<T> {
        self.with_operand((right, env, input), out, |right, input, out| {
            if T::TRACED {
                let apply = |left, input: T, _: Out<T>| Ok(Some(input.with(operator(self.guard, left, &right)?)));
                return self.with_operand((left, env, input), out, apply);
            }
            self.with_item((left, env, input), out, |left, _| {
                left.try_map(|left| operator(self.guard, left, &right)).map(Some)
            })
        })
    }

    /// Evaluates the arguments from the last to the first, as jq does, and calls the function with each combination.
    #[inline(never)]
    fn native<T: Item>(
        &self,
        function: Function,
        args: &[Id],
        values: &mut [Value; 3],
        env: &Env,
        input: T,
        out: Out<T>,
    ) -> Last<T> {
        for (at, &arg) in args.iter().enumerate().rev() {
            values[at] = last!(self.operand(arg, env, &input, &mut |value| {
                values[at] = value;
                flush(self.native(function, &args[..at], values, env, input.clone(), out), out)
            }));
        }
        input.try_map(|value| function(self, value, values)).map(Some)
    }

    #[inline(never)]
    fn object<T: Item>(&self, entries: &[(Id, Id)], mut object: Object, env: &Env, input: &T, out: Out<T>) -> Last<T> {
        let insert = |object: &mut Object, key: &Value, value| {
            match key {
                Value::String(key) => object.insert(key.clone(), value),
                _ if self.is_yq::<T>() && !key.is_container() => {
                    object.insert(crate::builtins::text(self.guard, key)?, value)
                }
                _ => return fail(format!("Cannot use {} as object key", describe(key))),
            }
            Ok(())
        };
        for (at, &(key, value)) in entries.iter().enumerate() {
            let mut branch = |key: &Value, value| {
                self.guard.descend()?;
                let mut object = object.clone();
                insert(&mut object, key, value)?;
                flush(self.object(&entries[at + 1..], object, env, input, out), out)
            };
            let each_key = &mut |key| self.each_operand(value, env, input, &mut |value| branch(&key, value));
            let key = last!(self.operand(key, env, input, each_key));
            let value = last!(self.operand(value, env, input, &mut |value| branch(&key, value)));
            insert(&mut object, &key, value)?;
        }
        Ok(Some(input.with(object.into())))
    }

    fn collect<T: Item>(&self, source: Id, env: &Env, input: &T) -> Last<T> {
        let mut items = Vec::new();
        self.each_operand(source, env, input, &mut |item| self.guard.push(&mut items, item))?;
        Ok(Some(input.with(items.into())))
    }

    /// Runs `body`, and `recover` if it raises an error. Errors from further down the pipeline pass through.
    fn attempt<T: Item>(
        &self,
        body: Id,
        env: &Env,
        input: T,
        out: Out<T>,
        recover: impl FnOnce(Value, Out<T>) -> Last<T>,
    ) -> Last<T> {
        let mut from_downstream = false;
        let result = self.eval(body, env, input, &mut |item| out(item).inspect_err(|_| from_downstream = true));
        result.or_else(|stop| match *stop {
            Stop::Error(error) if !from_downstream => recover(error, out),
            _ => Err(stop),
        })
    }
}
