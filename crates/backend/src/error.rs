//! The one error type of every backend.

use std::{fmt, io};

use crate::ErrorKind;

/// The result of a backend call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The class of the failure.
    pub kind: ErrorKind,
    /// Names the cause.
    pub message: String,
    /// What the caller can do about it.
    pub hint: Option<String>,
    /// Node's name for the failure, such as `ENOENT`.
    pub code: Option<&'static str>,
}

/// Each code with its class, Node's words for it, and the `io::ErrorKind` that means it.
const CODES: &[(&str, ErrorKind, &str, Option<io::ErrorKind>)] = {
    use ErrorKind::{Internal, NotFound, Permission, Unsupported, Validation};
    use io::ErrorKind as Io;
    &[
        ("EACCES", Permission, "permission denied", Some(Io::PermissionDenied)),
        ("EBUSY", Validation, "resource busy or locked", Some(Io::ResourceBusy)),
        ("EDQUOT", Permission, "disk quota exceeded", Some(Io::QuotaExceeded)),
        ("EEXIST", Validation, "file already exists", Some(Io::AlreadyExists)),
        ("EFBIG", Validation, "file too large", Some(Io::FileTooLarge)),
        ("EINVAL", Validation, "invalid argument", Some(Io::InvalidInput)),
        ("EIO", Internal, "i/o error", None),
        ("EISDIR", Validation, "illegal operation on a directory", Some(Io::IsADirectory)),
        ("ELOOP", Validation, "too many symbolic links encountered", None),
        ("ENAMETOOLONG", Validation, "name too long", Some(Io::InvalidFilename)),
        ("ENOENT", NotFound, "no such file or directory", Some(Io::NotFound)),
        ("ENOSPC", Permission, "no space left on device", Some(Io::StorageFull)),
        ("ENOTDIR", Validation, "not a directory", Some(Io::NotADirectory)),
        ("ENOTEMPTY", Validation, "directory not empty", Some(Io::DirectoryNotEmpty)),
        ("ENOTSUP", Unsupported, "operation not supported", Some(Io::Unsupported)),
        ("EPERM", Permission, "operation not permitted", None),
        ("EROFS", Permission, "read-only file system", Some(Io::ReadOnlyFilesystem)),
        ("ERR_FS_EISDIR", Validation, "path is a directory", None),
        ("EXDEV", Validation, "cross-device link not permitted", Some(Io::CrossesDevices)),
    ]
};

impl Error {
    /// An error with no hint and no code.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, code: None }
    }

    /// A wrong call.
    pub fn validation(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Validation, message)
    }

    /// A fault of sunaba or of the host.
    pub fn internal(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// A call on a sandbox that was closed.
    pub fn closed() -> Self {
        Self::validation("the sandbox is closed").with_hint("Create a new sandbox.")
    }

    /// A wait or a transfer that its caller cancelled.
    pub fn aborted(what: &str) -> Self {
        Self { code: Some("ABORT_ERR"), ..Self::new(ErrorKind::Timeout, format!("{what} was aborted")) }
    }

    /// A failed file call in Node's words: `ENOENT: no such file or directory, open 'a.txt'`.
    pub fn fs(code: &'static str, call: &str, path: &str) -> Self {
        let known = CODES.iter().find(|row| row.0 == code);
        let (kind, words) = known.map_or((ErrorKind::Internal, "failed"), |row| (row.1, row.2));
        Self { code: Some(code), ..Self::new(kind, format!("{code}: {words}, {call} '{path}'")) }
    }

    /// A failed file call on the host, or the [`Error`] that a backend's reader or writer wrapped.
    pub fn io(error: io::Error, call: &str, path: &str) -> Self {
        match error.downcast::<Self>() {
            Ok(inner) => inner,
            Err(error) => match code_of(&error) {
                Some(code) => Self::fs(code, call, path),
                None => Self { code: Some("EIO"), ..Self::internal(format!("EIO: {error}, {call} '{path}'")) },
            },
        }
    }

    /// Adds what the caller can do about it.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }
}

fn code_of(error: &io::Error) -> Option<&'static str> {
    // `io::ErrorKind` folds EPERM into EACCES, and has no stable name for ELOOP.
    const ELOOP: i32 = if cfg!(target_os = "linux") { 40 } else { 62 };
    match error.raw_os_error() {
        Some(1) if cfg!(unix) => Some("EPERM"),
        Some(ELOOP) if cfg!(unix) => Some("ELOOP"),
        _ => CODES.iter().find(|row| row.3 == Some(error.kind())).map(|row| row.0),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self { code: code_of(&error), ..Self::internal(error.to_string()) })
    }
}
