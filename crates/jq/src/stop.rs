//! Why evaluation ends early, and the checks that keep a program within its call's limits.

use sunaba_process::{Errno, Failure, Process, stack};

use crate::json::abbreviate;
use crate::value::Value;

pub(crate) type Result<T> = std::result::Result<T, Box<Stop>>;

/// Why an expression gives no more outputs.
pub(crate) enum Stop {
    /// A jq error, which `try` can catch.
    Error(Value),
    /// The consumer with this number has all the outputs that it wants.
    Enough(usize),
    /// The command ends: `halt`, a limit, or output that cannot be written.
    Fatal(Failure),
}

impl From<Failure> for Box<Stop> {
    fn from(failure: Failure) -> Self {
        Self::new(Stop::Fatal(failure))
    }
}

impl From<Errno> for Box<Stop> {
    #[cold]
    fn from(errno: Errno) -> Self {
        Failure::from(errno).into()
    }
}

impl Stop {
    /// The error's value, unless the command has to end.
    pub fn into_error(self) -> std::result::Result<Value, Failure> {
        match self {
            Self::Error(error) => Ok(error),
            Self::Enough(_) => Err(Failure::new("internal error: an early exit escaped")),
            Self::Fatal(failure) => Err(failure),
        }
    }

    /// Makes any error end the command.
    pub fn into_failure(self) -> Failure {
        match self.into_error() {
            Ok(Value::String(message)) => Failure::new(message),
            Ok(other) => Failure::new(abbreviate(&other)),
            Err(failure) => failure,
        }
    }
}

/// Raises a jq error.
#[cold]
pub(crate) fn fail<T>(error: impl Into<Value>) -> Result<T> {
    Err(Box::new(Stop::Error(error.into())))
}

/// A value as error messages show it: `number (1)`.
pub(crate) fn describe(value: &Value) -> String {
    format!("{} ({})", value.kind(), abbreviate(value))
}

#[cold]
pub(crate) fn type_error<T>(value: &Value, problem: &str) -> Result<T> {
    fail(format!("{} {problem}", describe(value)))
}

/// Checks time, stack and memory on behalf of a process.
pub(crate) struct Guard<'a> {
    pub process: &'a Process,
    /// The address below which the stack must be checked. Asking the thread each time would cost more than a step of evaluation.
    next_check: std::cell::Cell<usize>,
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}

impl<'a> Guard<'a> {
    pub fn new(process: &'a Process) -> Self {
        Self { process, next_check: stack::next_check().into() }
    }

    /// For each turn of a loop.
    #[inline]
    pub fn tick(&self) -> Result<()> {
        Ok(self.process.check()?)
    }

    /// For each level of a recursion.
    #[inline(always)]
    pub fn descend(&self) -> Result<()> {
        if stack_position() < self.next_check.get() {
            self.check_stack()?;
        }
        self.tick()
    }

    #[cold]
    fn check_stack(&self) -> Result<()> {
        stack::check()?;
        self.next_check.set(stack::next_check());
        Ok(())
    }

    /// Before allocating `bytes`.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<()> {
        Ok(self.process.reserve(bytes)?)
    }

    /// Before adding `more` bytes to a buffer of `size` bytes, which may be copied or doubled for it.
    #[inline]
    pub fn grow(&self, size: usize, more: usize) -> Result<()> {
        self.reserve(size.saturating_add(more))
    }

    /// Appends to a list whose length the program decides.
    #[inline]
    pub fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<()> {
        if items.len() == items.capacity() {
            self.reserve(size_of_val(&items[..]))?;
        }
        items.push(item);
        self.tick()
    }

    /// Makes an array of any length.
    pub fn collect(&self, items: impl IntoIterator<Item = Value>) -> Result<Value> {
        let mut collected = Vec::new();
        items.into_iter().try_for_each(|item| self.push(&mut collected, item))?;
        Ok(collected.into())
    }
}
