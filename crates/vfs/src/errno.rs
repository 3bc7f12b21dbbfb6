//! Linux's error numbers and texts.

use std::{fmt, io};

/// The result of a filesystem or descriptor call.
pub type Result<T, E = Errno> = std::result::Result<T, E>;

macro_rules! errors {
    ($($name:ident = $number:literal, $text:literal;)*) => {
        /// Why a call failed. It displays as glibc's `strerror`, and survives a round trip through `io::Error`.
        ///
        /// `ECANCELED` means that the calling process has been killed: it should return, and need say nothing.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Errno {
            $(#[doc = $text] $name = $number,)*
        }

        impl Errno {
            /// The symbolic name, such as `ENOENT`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$name => stringify!($name),)* }
            }

            /// The text that Linux prints.
            pub fn message(self) -> &'static str {
                match self { $(Self::$name => $text,)* }
            }

            /// The error with this symbolic name.
            pub fn from_name(name: &str) -> Option<Self> {
                match name { $(stringify!($name) => Some(Self::$name),)* _ => None }
            }

            /// The error with this Linux number.
            pub fn from_number(number: i32) -> Option<Self> {
                match number { $($number => Some(Self::$name),)* _ => None }
            }
        }
    };
}

errors! {
    EPERM = 1, "Operation not permitted";
    ENOENT = 2, "No such file or directory";
    ESRCH = 3, "No such process";
    EINTR = 4, "Interrupted system call";
    EIO = 5, "Input/output error";
    ENXIO = 6, "No such device or address";
    E2BIG = 7, "Argument list too long";
    ENOEXEC = 8, "Exec format error";
    EBADF = 9, "Bad file descriptor";
    ECHILD = 10, "No child processes";
    EAGAIN = 11, "Resource temporarily unavailable";
    ENOMEM = 12, "Cannot allocate memory";
    EACCES = 13, "Permission denied";
    EBUSY = 16, "Device or resource busy";
    EEXIST = 17, "File exists";
    EXDEV = 18, "Invalid cross-device link";
    ENOTDIR = 20, "Not a directory";
    EISDIR = 21, "Is a directory";
    EINVAL = 22, "Invalid argument";
    ENFILE = 23, "Too many open files in system";
    EMFILE = 24, "Too many open files";
    ENOTTY = 25, "Inappropriate ioctl for device";
    EFBIG = 27, "File too large";
    ENOSPC = 28, "No space left on device";
    ESPIPE = 29, "Illegal seek";
    EROFS = 30, "Read-only file system";
    EMLINK = 31, "Too many links";
    EPIPE = 32, "Broken pipe";
    ERANGE = 34, "Numerical result out of range";
    ENAMETOOLONG = 36, "File name too long";
    ENOLCK = 37, "No locks available";
    ENOSYS = 38, "Function not implemented";
    ENOTEMPTY = 39, "Directory not empty";
    ELOOP = 40, "Too many levels of symbolic links";
    ENOTSOCK = 88, "Socket operation on non-socket";
    EDESTADDRREQ = 89, "Destination address required";
    EMSGSIZE = 90, "Message too long";
    ENOTSUP = 95, "Operation not supported";
    EADDRINUSE = 98, "Address already in use";
    EADDRNOTAVAIL = 99, "Cannot assign requested address";
    ENETUNREACH = 101, "Network is unreachable";
    EISCONN = 106, "Transport endpoint is already connected";
    ENOTCONN = 107, "Transport endpoint is not connected";
    ETIMEDOUT = 110, "Connection timed out";
    ECONNREFUSED = 111, "Connection refused";
    ECANCELED = 125, "Operation canceled";
}

impl Errno {
    /// The `Errno` that an I/O error was made from, as opposed to a codec's own complaint.
    pub fn inside(error: &io::Error) -> Option<Self> {
        error.get_ref()?.downcast_ref().copied()
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.message())
    }
}

impl std::error::Error for Errno {}

impl From<Errno> for io::Error {
    fn from(errno: Errno) -> Self {
        io::Error::other(errno)
    }
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        use io::ErrorKind as Kind;
        Self::inside(&error).or_else(|| crate::host::exact_errno(&error)).unwrap_or(match error.kind() {
            Kind::NotFound => Self::ENOENT,
            Kind::PermissionDenied => Self::EACCES,
            Kind::AlreadyExists => Self::EEXIST,
            Kind::NotADirectory => Self::ENOTDIR,
            Kind::IsADirectory => Self::EISDIR,
            Kind::DirectoryNotEmpty => Self::ENOTEMPTY,
            Kind::ReadOnlyFilesystem => Self::EROFS,
            Kind::StorageFull | Kind::QuotaExceeded => Self::ENOSPC,
            Kind::FileTooLarge => Self::EFBIG,
            Kind::ResourceBusy | Kind::ExecutableFileBusy => Self::EBUSY,
            Kind::CrossesDevices => Self::EXDEV,
            Kind::TooManyLinks => Self::EMLINK,
            Kind::InvalidInput | Kind::InvalidFilename => Self::EINVAL,
            Kind::OutOfMemory => Self::ENOMEM,
            Kind::Unsupported => Self::ENOTSUP,
            Kind::TimedOut => Self::ETIMEDOUT,
            Kind::BrokenPipe => Self::EPIPE,
            _ => Self::EIO,
        })
    }
}
