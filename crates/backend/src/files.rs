//! The values that file calls take and give.

use std::fmt;
use std::io::{self, Read, Write};

use sha2::Digest;

use crate::{FileKind, Result, WriteMode};

/// One name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    /// The name alone.
    pub name: String,
    /// What it is; a link is not followed.
    pub kind: FileKind,
}

/// How to open a file for writing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions {
    /// What becomes of a file that exists.
    pub mode: WriteMode,
    /// The permission bits of a file that is created; `0o644` if not given.
    pub permissions: Option<u32>,
}

/// The options of Node's `rm`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Remove {
    /// Remove a directory with all that is in it.
    pub recursive: bool,
    /// A missing path is no error.
    pub force: bool,
}

/// A file that is written under a temporary name and then moved into place.
#[derive(Clone, Debug)]
pub struct Staged {
    /// The temporary path, beside the target.
    pub part: String,
    /// Where it belongs.
    pub target: String,
    /// The permission bits that it has once it is there.
    pub permissions: u32,
}

/// A budget that some of a sandbox's files share.
#[derive(Clone, Debug)]
pub struct Capacity {
    /// Where those files are.
    pub mount: Vec<u8>,
    /// What they can hold together.
    pub bytes: u64,
}

/// A file that is being written. Only [`finish`](Self::finish) says that the bytes arrived.
pub trait FileWriter: Write + Send {
    /// Sends what is left and closes the file.
    fn finish(self: Box<Self>) -> Result<()>;
}

/// A SHA-256 checksum. It prints as lower-case hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sha256(pub [u8; 32]);

impl Sha256 {
    /// The checksum of all that `reader` gives.
    pub fn of(reader: impl Read) -> io::Result<Self> {
        Self::copy(reader, io::sink(), |_| Ok(()))
    }

    /// Reads 64 hex digits.
    pub fn from_hex(text: &str) -> Option<Self> {
        let digits: Vec<u32> = text.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
        (digits.len() == 64).then(|| Self(std::array::from_fn(|i| (digits[2 * i] * 16 + digits[2 * i + 1]) as u8)))
    }

    /// Copies a stream and gives its checksum. `copied` hears the size of each block, and may fail the copy.
    pub(crate) fn copy(
        mut reader: impl Read,
        mut writer: impl Write,
        mut copied: impl FnMut(usize) -> io::Result<()>,
    ) -> io::Result<Self> {
        let mut hasher = sha2::Sha256::new();
        let mut block = vec![0; 256 << 10];
        loop {
            let length = match reader.read(&mut block) {
                Ok(0) => return Ok(Self(hasher.finalize().into())),
                Ok(length) => length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            hasher.update(&block[..length]);
            writer.write_all(&block[..length])?;
            copied(length)?;
        }
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
