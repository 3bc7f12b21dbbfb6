//! The data that programs work on, and operations on it that need no machine.

pub(crate) mod array;
pub(crate) mod format;
pub(crate) mod number;
mod order;
pub(crate) mod random;
pub(crate) mod record;
pub(crate) mod split;
pub(crate) mod text;
pub(crate) mod value;

use std::fmt::Display;

use sunaba_process::{Errno, Failure};
use sunaba_text::{printf, regex};

/// Why the program stops running.
#[derive(Debug)]
pub(crate) enum Interrupt {
    /// The `exit` statement.
    Exit,
    /// An error to report with the place in the program.
    Fatal(String),
    /// An error of the process, such as being killed.
    Failed(Failure),
}

/// The error is boxed to keep the results of hot functions in registers.
pub(crate) type Run<T> = Result<T, Box<Interrupt>>;

#[cold]
pub(crate) fn fatal(message: impl Display) -> Box<Interrupt> {
    Box::new(Interrupt::Fatal(message.to_string()))
}

impl From<Failure> for Box<Interrupt> {
    #[cold]
    fn from(failure: Failure) -> Self {
        Box::new(Interrupt::Failed(failure))
    }
}

impl From<Errno> for Box<Interrupt> {
    #[cold]
    fn from(errno: Errno) -> Self {
        Failure::Io(errno).into()
    }
}

impl From<regex::Error> for Box<Interrupt> {
    fn from(error: regex::Error) -> Self {
        fatal(error)
    }
}

impl From<printf::Error> for Box<Interrupt> {
    fn from(error: printf::Error) -> Self {
        fatal(error)
    }
}
