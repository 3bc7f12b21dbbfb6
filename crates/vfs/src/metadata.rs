//! What `stat` reports and what `chmod` and `touch` change.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// The uid and gid of the sandbox's one user, who owns every file.
pub const USER_ID: u32 = 1000;

/// The owner's permission bits, which are the ones that count.
pub(crate) const READ: u32 = 0o400;
pub(crate) const WRITE: u32 = 0o200;
pub(crate) const SEARCH: u32 = 0o100;

/// A moment, counted from the Unix epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp {
    /// Whole seconds; negative before 1970.
    pub seconds: i64,
    /// Nanoseconds after `seconds`.
    pub nanos: u32,
}

impl Timestamp {
    /// The present.
    pub fn now() -> Self {
        SystemTime::now().into()
    }

    /// From nanoseconds since the epoch, saturating.
    pub fn from_nanos(nanos: i128) -> Self {
        let seconds = nanos.div_euclid(1_000_000_000).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self { seconds, nanos: nanos.rem_euclid(1_000_000_000) as u32 }
    }

    /// Nanoseconds since the epoch.
    pub fn as_nanos(self) -> i128 {
        i128::from(self.seconds) * 1_000_000_000 + i128::from(self.nanos)
    }

    pub(crate) fn to_system(self) -> Option<SystemTime> {
        let whole = Duration::from_secs(self.seconds.unsigned_abs());
        let base = if self.seconds < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) };
        base?.checked_add(Duration::from_nanos(self.nanos.into()))
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        match time.duration_since(UNIX_EPOCH) {
            Ok(after) => Self { seconds: after.as_secs().cast_signed(), nanos: after.subsec_nanos() },
            Err(before) => Self::from_nanos(-before.duration().as_nanos().cast_signed()),
        }
    }
}

/// The kind of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    /// A regular file.
    File,
    /// A directory.
    Directory,
    /// A symbolic link.
    Symlink,
    /// A pipe, named or not.
    Fifo,
    /// A character device, such as `/dev/null`.
    CharDevice,
    /// A block device in a host folder. It cannot be opened.
    BlockDevice,
    /// A socket in a host folder. It cannot be opened.
    Socket,
}

impl FileType {
    /// The `S_IF*` bits of `st_mode`.
    pub fn mode_bits(self) -> u32 {
        match self {
            Self::Fifo => 0o010_000,
            Self::CharDevice => 0o020_000,
            Self::Directory => 0o040_000,
            Self::BlockDevice => 0o060_000,
            Self::File => 0o100_000,
            Self::Symlink => 0o120_000,
            Self::Socket => 0o140_000,
        }
    }
}

/// A file's `stat` record. Its owner is always [`USER_ID`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// The kind of file.
    pub kind: FileType,
    /// Permission bits (`0o7777`), without the kind.
    pub mode: u32,
    /// Length in bytes.
    pub size: u64,
    /// Space taken, in units of 512 bytes.
    pub blocks: u64,
    /// Number of hard links.
    pub links: u64,
    /// With `inode`, identifies the file among all sandboxes of this host process, unless it is built in.
    pub device: u64,
    /// The file's number on its device.
    pub inode: u64,
    /// Last access. Reading a file in memory does not move it.
    pub accessed: Timestamp,
    /// Last change of contents.
    pub modified: Timestamp,
    /// Last change of contents or attributes.
    pub changed: Timestamp,
    /// Creation.
    pub created: Timestamp,
}

impl Metadata {
    /// A record for something that is not stored anywhere. Set `device` and `inode` if it needs an identity.
    pub fn synthetic(kind: FileType, mode: u32, size: u64, time: Timestamp) -> Self {
        Self {
            kind,
            mode,
            size,
            blocks: size.div_ceil(4096) * 8,
            links: 1,
            device: 0,
            inode: 0,
            accessed: time,
            modified: time,
            changed: time,
            created: time,
        }
    }

    /// Whether it is neither in memory nor on the host, so that its numbers are the same in every sandbox.
    pub fn is_built_in(&self) -> bool {
        self.device == 0 || self.device == crate::devices::DEVICE_NUMBER
    }

    /// Whether a sandbox holds it in memory.
    pub fn is_in_memory(&self) -> bool {
        self.device >= crate::memory::FIRST_DEVICE
    }

    /// Whether this is a regular file.
    pub fn is_file(&self) -> bool {
        self.kind == FileType::File
    }

    /// Whether this is a directory.
    pub fn is_dir(&self) -> bool {
        self.kind == FileType::Directory
    }

    /// Whether this is a symbolic link.
    pub fn is_symlink(&self) -> bool {
        self.kind == FileType::Symlink
    }

    /// The device and inode, as a key for files. A provider's files have none.
    pub fn identity(&self) -> Option<(u64, u64)> {
        (self.inode != 0).then_some((self.device, self.inode))
    }

    /// Whether both records describe one file.
    pub fn is_same_file(&self, other: &Self) -> bool {
        self.identity().is_some() && self.identity() == other.identity()
    }
}

/// A change of attributes.
#[derive(Clone, Copy, Debug)]
pub enum Change {
    /// New permission bits.
    Mode(u32),
    /// New times; `None` keeps the present value.
    Times {
        /// Time of last access.
        accessed: Option<Timestamp>,
        /// Time of last modification.
        modified: Option<Timestamp>,
    },
}
