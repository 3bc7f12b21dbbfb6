//! How a git command gives up.

use sunaba_process::{Errno, Failure, Task};

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// `fatal: …`, and status 128.
    Fatal(Vec<u8>),
    /// `error: …`, and this status.
    Failed(u8, Vec<u8>),
    /// All has been said.
    Exit(u8),
}

impl Error {
    /// The message, without its first word.
    pub fn message(&self) -> &[u8] {
        match self {
            Self::Fatal(message) | Self::Failed(_, message) => message,
            Self::Exit(_) => b"",
        }
    }

    /// What to print, and the status to end with.
    pub fn parts(&self) -> (Vec<u8>, u8) {
        match self {
            Self::Fatal(message) => (cat!("fatal: ", message, "\n"), 128),
            Self::Failed(status, message) => (cat!("error: ", message, "\n"), *status),
            Self::Exit(status) => (Vec::new(), *status),
        }
    }
}

impl From<Errno> for Error {
    fn from(errno: Errno) -> Self {
        fatal!(errno)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        fatal!(failure.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        fatal!(error.to_string())
    }
}

impl From<sunaba_text::regex::Error> for Error {
    fn from(error: sunaba_text::regex::Error) -> Self {
        fatal!(error)
    }
}

/// Fails if the call has been stopped. For code that has no process at hand, and whose result can dwarf its input.
pub fn check_stop() -> Result {
    Ok(Task::current().map_or(Ok(()), |task| task.check())?)
}

/// Turns "there is no such file" into `None`.
pub fn if_present<T>(result: std::result::Result<T, Errno>, path: &[u8]) -> Result<Option<T>> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(Errno::ENOENT | Errno::ENOTDIR | Errno::EISDIR | Errno::ENAMETOOLONG) => Ok(None),
        Err(errno) => die!("unable to access '", path, "': ", errno),
    }
}
