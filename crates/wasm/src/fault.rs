//! How a call into a guest fails.

use std::fmt;

use sunaba_process::{Errno, Failure};
use wasmtime::Trap;

/// What a shell reports for a program that crashed.
const CRASHED: u8 = 139;

/// The guest's code was left halfway, so its instance must not be used again. An import may return one as its error.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The process was killed.
    Cancelled,
    /// The guest asked to end with this status.
    Exit(u8),
    /// A trap, or an import that failed.
    Crash(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => Errno::ECANCELED.fmt(formatter),
            Self::Exit(status) => write!(formatter, "exit status {status}"),
            Self::Crash(cause) => write!(formatter, "fatal error: {cause}"),
        }
    }
}

impl std::error::Error for Fault {}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        if errno == Errno::ECANCELED { Self::Cancelled } else { Self::Crash(errno.to_string()) }
    }
}

impl From<wasmtime::Error> for Fault {
    fn from(error: wasmtime::Error) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            fault.clone()
        } else if let Some(&errno) = error.downcast_ref::<Errno>() {
            errno.into()
        } else if error.downcast_ref() == Some(&Trap::StackOverflow) {
            Self::Crash("stack overflow: the recursion or nesting is too deep".into())
        } else {
            Self::Crash(format!("the engine crashed: {error:#}"))
        }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Cancelled => Self::Io(Errno::ECANCELED),
            Fault::Exit(status) => Self::Exit(status),
            Fault::Crash(_) => Self::with_status(CRASHED, fault),
        }
    }
}
