//! The virtual filesystem: byte paths, open files and Linux's error numbers, the same on every host.
//!
//! A [`FileSystem`] is a tree of mounts. Each mount only ever sees one name at a time, through [`Directory`];
//! `..`, symbolic links and mount points are resolved here, above the mounts. That is why no path can lead out of a
//! host folder: the host is never given a path to resolve.
//!
//! Commands use [`Fs`], the view of one process, whose methods follow `std::fs`.

mod devices;
mod directory;
mod draft;
mod errno;
mod file;
mod fs;
mod host;
mod image;
mod lock;
mod memory;
mod metadata;
mod mounts;
mod overlay;
pub mod path;
mod pipe;
mod quota;
mod resolve;
mod trail;
pub mod walk;
mod working;

pub use devices::null;
pub use directory::{DirEntry, Directory, NewNode, Step};
pub use draft::{Draft, Unnamed};
pub use errno::{Errno, Result};
pub use file::{Handle, OpenFile, OpenOptions, bytes_file, fetched_file};
pub use fs::{Access, Caller, Fs, Missing, Survey};
pub use host::{AmbientFile, HostFolder};
pub use image::Image;
pub use lock::{HostLocks, LockKind, RangeLock};
pub use memory::memory_file;
pub use metadata::{Change, FileType, Metadata, Timestamp, USER_ID};
pub use mounts::{FileSystem, MountInfo, MountKind};
pub use overlay::{Difference, Outcome, Selection, Version};
pub use pipe::{pipe, pipe_holding};
pub use quota::Quota;
pub use working::WorkingDirectory;
