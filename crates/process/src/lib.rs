//! All that a running command sees: arguments, descriptors, files, signals, other programs and limits.
//!
//! A [`System`] is one sandbox. A [`Call`] is one `exec` on it, with a deadline and a memory budget. A [`Process`]
//! belongs to a call, and a [`Command`] is a plain function of a process.
//!
//! Nothing unwinds a command from outside. Once its process is killed (by a signal, a closed pipe, the deadline or
//! the memory limit) every read, write, file call and wait fails with `ECANCELED`, its messages are dropped and its
//! exit status is replaced. So a command only has to pass errors up with `?`, and to call [`Process::check`] in loops
//! that do no I/O.

#![forbid(unsafe_code)]

pub mod admission;
mod call;
mod child;
mod command;
mod crowd;
mod environment;
mod exec;
mod hints;
pub mod locks;
mod named_list;
mod offload;
mod options;
mod original;
mod output;
mod parts;
mod pipeline;
pub mod pool;
mod process;
mod procfs;
mod reader;
mod registry;
mod signal;
mod socket;
pub mod stack;
mod stream;
mod supervisor;
mod system;
mod table;
mod task;
pub mod wait;

pub use call::{Call, Limits, Stop};
pub use child::{Child, Exit};
pub use command::{Command, Failure, Outcome};
pub use environment::Environment;
pub use named_list::{Named, NamedList};
pub use offload::InOrder;
pub use options::{Arg, Given, Opt, Parsed, Parser};
pub use output::Output;
pub use pipeline::{Stage, run_pipeline};
pub use process::{Args, DEFAULT_PATH, Process};
pub use procfs::PROCESSORS;
pub use reader::Reader;
pub use registry::{Catalog, HostProgram, Registry};
pub use signal::{Disposition, Signal};
pub use socket::{Address, Socket, Transport, is_local_name};
pub use stream::Stream;
pub use sunaba_vfs::{Draft, Errno, Handle, OpenOptions};
pub use system::{Approver, Extension, HOST_NAME, KERNEL_RELEASE, LockKey, System, USER_NAME};
pub use table::{Details, FileTable};
pub use task::{Task, Watch};
