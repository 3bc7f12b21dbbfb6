//! Copies of files and trees between the host and a sandbox.
//!
//! Each file is streamed to a temporary name beside its destination, compared by SHA-256, and only then renamed: a
//! failure leaves the old file or the new one, never a part. A tree is merged into its destination, file by file.
//! Small files share their round trips, where the backend has [`Bulk`].
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "the caller names these host paths")]

mod bulk;
mod pull;
mod push;
mod sparse;

use std::io::{Read, Write};
use std::sync::Arc;

pub use bulk::{BUNDLE_BYTES, Bulk, Parcel};
pub use pull::pull;
pub use push::{OpenSource, push};
pub use sunaba_protocol::TransferReport as Report;

use crate::{Cancel, Error, ErrorKind, Result, Sha256};

/// How many files share one request for checksums.
const BATCH: usize = 64;

/// How far a transfer has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    /// The sandbox's path of the file that is being copied.
    pub path: &'a str,
    /// Bytes copied so far, of all files.
    pub bytes: u64,
    /// The size of all files when the transfer began.
    pub total_bytes: u64,
}

/// Hears of each block that is copied.
pub type OnProgress = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

/// How to watch and stop a transfer.
#[derive(Clone, Default)]
pub struct Options {
    /// Fails the transfer at its next block.
    pub cancel: Cancel,
    /// Hears of each block.
    pub on_progress: Option<OnProgress>,
}

struct Meter<'a> {
    options: &'a Options,
    total_bytes: u64,
    report: Report,
}

impl Meter<'_> {
    fn copy(&mut self, path: &str, reader: impl Read, writer: impl Write) -> Result<Sha256> {
        self.options.check()?;
        let copied = Sha256::copy(reader, writer, |length| Ok(self.advance(path, length)?));
        self.report.files += 1;
        copied.map_err(|error| Error::io(error, "copy", path))
    }

    /// Counts a file that came in a bundle.
    fn count(&mut self, path: &str, length: usize) -> Result<()> {
        self.report.files += 1;
        self.advance(path, length)
    }

    fn advance(&mut self, path: &str, length: usize) -> Result<()> {
        self.report.bytes += length as u64;
        if let Some(on_progress) = &self.options.on_progress {
            on_progress(Progress { path, bytes: self.report.bytes, total_bytes: self.total_bytes });
        }
        self.options.check()
    }
}

impl Options {
    fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Error::aborted("the transfer")) } else { Ok(()) }
    }
}

/// Short, so that it fits wherever the real name does.
fn temporary_name() -> String {
    format!(".sunaba-{:016x}.part", fastrand::u64(..))
}

fn verify(path: &str, copied: Sha256, in_sandbox: Option<&Sha256>) -> Result<()> {
    if in_sandbox == Some(&copied) {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Api, format!("the checksum of '{path}' differs between the host and the sandbox"))
        .with_hint("The file changed or was damaged on the way. Its destination is untouched: try again."))
}
