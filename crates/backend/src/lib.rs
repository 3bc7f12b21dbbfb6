//! The interface of every sandbox, and what is written once on top of it: jobs and verified transfer.
//!
//! [`Backend`] is synchronous. Callers run it on threads that may block, and a backend that needs an async runtime
//! keeps one inside. That spares the in-process backend, which is the common one, the cost of having a runtime at all.

#![forbid(unsafe_code)]

mod cancel;
mod error;
mod exec;
mod files;
pub mod jobs;
pub mod posix;
pub mod transfer;

use std::io::Read;
use std::sync::Arc;
use std::time::SystemTime;

pub use cancel::{Cancel, Registration};
pub use error::{Error, Result};
pub use exec::{Collector, Exec, Heir, OnOutput, Output};
pub use files::{Capacity, DirEntry, FileWriter, Remove, Sha256, Staged, WriteOptions};
pub use sunaba_protocol::{Capabilities, ErrorKind, FileKind, Metadata, Stopped, Stream, WriteMode};

/// A computer that runs scripts and holds files. Calls may overlap.
///
/// A relative path starts at the sandbox's working directory. File calls behave as their namesakes in Node's
/// `fs/promises` do, and fail with the same [`Error::code`].
pub trait Backend: std::any::Any + Send + Sync {
    /// What this backend can do. Never blocks.
    fn capabilities(&self) -> Capabilities;

    /// Runs a script to its end. Whatever the script does is an [`Output`]; an error means a wrong call or a backend
    /// that cannot be reached.
    fn exec(&self, exec: &Exec) -> Result<Output>;

    /// Opens a file to read it from the start. An error of the reader converts back with [`Error::from`].
    fn open_read(&self, path: &str) -> Result<Box<dyn Read + Send>>;

    /// Opens a file to write it. Its directory must exist.
    fn open_write(&self, path: &str, options: WriteOptions) -> Result<Box<dyn FileWriter>>;

    /// Describes a file, following links.
    fn stat(&self, path: &str) -> Result<Metadata>;

    /// Describes a file, or the link itself.
    fn lstat(&self, path: &str) -> Result<Metadata>;

    /// Lists a directory without `.` and `..`, sorted by name.
    fn read_dir(&self, path: &str) -> Result<Vec<DirEntry>>;

    /// Makes a directory. With `recursive`, also its parents, and one that exists is no error.
    fn mkdir(&self, path: &str, recursive: bool) -> Result<()>;

    /// Removes a file, a link or a tree. A directory without `recursive` is `ERR_FS_EISDIR`.
    fn remove(&self, path: &str, options: Remove) -> Result<()>;

    /// Moves a file or directory, replacing a file at `to`.
    fn rename(&self, from: &str, to: &str) -> Result<()>;

    /// Sets the permission bits.
    fn chmod(&self, path: &str, mode: u32) -> Result<()>;

    /// Makes a link at `path` whose text is `target`.
    fn symlink(&self, target: &str, path: &str) -> Result<()>;

    /// The text of a link.
    fn read_link(&self, path: &str) -> Result<String>;

    /// Gives the file `existing` the further name `path`.
    fn link(&self, existing: &str, path: &str) -> Result<()>;

    /// The absolute path, without links, of a file that exists.
    fn real_path(&self, path: &str) -> Result<String>;

    /// Sets when a file was last read and written, following links.
    fn set_times(&self, path: &str, accessed: SystemTime, modified: SystemTime) -> Result<()>;

    /// Stops the calls in flight and gives up what the sandbox holds. Safe to repeat.
    fn close(&self) -> Result<()>;

    /// Reads a whole file.
    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        let mut data = Vec::new();
        self.open_read(path)?.read_to_end(&mut data).map_err(|error| Error::io(error, "read", path))?;
        Ok(data)
    }

    /// Writes or appends to a file in one call.
    fn write_file(&self, path: &str, data: &[u8], options: WriteOptions) -> Result<()> {
        let mut file = self.open_write(path, options)?;
        file.write_all(data).map_err(|error| Error::io(error, "write", path))?;
        file.finish()
    }

    // Transfers use the calls from here to `bulk`, which a remote backend overrides to save round trips.

    /// [`stat`](Self::stat) for each path.
    fn stat_all(&self, paths: &[&str]) -> Result<Vec<Result<Metadata>>> {
        Ok(paths.iter().map(|path| self.stat(path)).collect())
    }

    /// Opens the temporary file of `file`, in a directory that exists.
    fn stage(&self, file: &Staged) -> Result<Box<dyn FileWriter>> {
        self.open_write(&file.part, WriteOptions { mode: WriteMode::Truncate, permissions: Some(file.permissions) })
    }

    /// Moves each temporary file to its target.
    fn commit(&self, files: &[Staged]) -> Result<()> {
        files.iter().try_for_each(|file| self.rename(&file.part, &file.target))
    }

    /// The backend's way to move many small files at once, if it needs one.
    fn bulk(&self) -> Option<&dyn transfer::Bulk> {
        None
    }

    /// The budget that a script had to fit this file into, if it made the file.
    fn capacity(&self, _path: &str) -> Option<Capacity> {
        None
    }

    /// The checksum of each file.
    fn checksums(&self, paths: &[&str]) -> Result<Vec<Sha256>> {
        let checksum = |path: &&str| Sha256::of(self.open_read(path)?).map_err(|error| Error::io(error, "read", path));
        paths.iter().map(checksum).collect()
    }

    /// The backend's own way to run jobs. Without one, a job is a long [`exec`](Self::exec) on a thread.
    fn job_runner(self: Arc<Self>) -> Option<Arc<dyn jobs::Runner>> {
        None
    }
}
