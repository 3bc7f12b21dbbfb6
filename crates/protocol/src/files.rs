//! File calls, transfers, and the changes in overlay mounts.

use std::path::PathBuf;

words! {
    /// What a name stands for. `other` is a device, a pipe or a socket.
    #[cfg_attr(test, ts(rename = "EntryKind"))]
    pub enum FileKind {
        File,
        Directory,
        Symlink,
        Other,
    }

    /// What becomes of a file that exists: it is emptied, it is added to, or the call fails with `EEXIST`.
    #[derive(Default)]
    pub enum WriteMode {
        #[default]
        #[serde(rename = "w")]
        Truncate,
        #[serde(rename = "a")]
        Append,
        #[serde(rename = "wx")]
        CreateNew,
    }

    pub enum ChangeKind {
        Added,
        Modified,
        Deleted,
    }
}

impl From<std::fs::FileType> for FileKind {
    fn from(kind: std::fs::FileType) -> Self {
        match kind {
            _ if kind.is_symlink() => Self::Symlink,
            _ if kind.is_dir() => Self::Directory,
            _ if kind.is_file() => Self::File,
            _ => Self::Other,
        }
    }
}

incoming! {
    pub struct AtPath {
        pub path: String,
    }

    /// The request's bytes are the contents.
    pub struct WriteParams {
        pub path: String,
        pub flag: WriteMode,
        pub mode: Option<u32>,
    }

    pub struct MkdirParams {
        pub path: String,
        pub recursive: Option<bool>,
    }

    pub struct RemoveParams {
        pub path: String,
        pub recursive: Option<bool>,
        pub force: Option<bool>,
    }

    pub struct RenameParams {
        pub from: String,
        pub to: String,
    }

    pub struct ChmodParams {
        pub path: String,
        pub mode: u32,
    }

    /// `path` is the new name.
    pub struct LinkParams {
        pub target: String,
        pub path: String,
    }

    /// In milliseconds since 1970.
    pub struct TimesParams {
        pub path: String,
        pub accessed_ms: f64,
        pub modified_ms: f64,
    }

    pub struct TransferParams {
        pub host_path: PathBuf,
        pub path: String,
        /// Whether to send events.
        pub watched: bool,
    }

    pub struct ChangeSelection {
        /// Only the changes at or below these paths in the sandbox, with the new directories that they need.
        #[cfg_attr(test, ts(optional, type = "readonly string[]"))]
        pub paths: Option<Vec<String>>,
    }
}

outgoing! {
    /// What every backend knows of a file.
    #[derive(Copy, PartialEq)]
    pub struct Metadata {
        pub kind: FileKind,
        pub size: u64,
        /// The permission bits, without the type.
        pub mode: u32,
        /// When it was last written, in milliseconds since 1970.
        pub modified_ms: f64,
    }

    pub struct TransferProgress {
        /// The sandbox's path of the file that is being copied.
        pub path: String,
        /// Copied so far, of all files.
        pub bytes: u64,
        /// The size of all files when the transfer began.
        pub total_bytes: u64,
    }

    /// What a transfer copied and verified.
    #[derive(Default, PartialEq, Eq)]
    pub struct TransferReport {
        pub files: u64,
        pub bytes: u64,
        /// What was left out: devices, pipes and sockets, and in a pull the links that lead to no regular file.
        pub skipped: Vec<String>,
    }

    pub struct Change {
        /// The absolute path in the sandbox.
        pub path: String,
        pub kind: ChangeKind,
        #[serde(rename = "type")]
        #[cfg_attr(test, ts(type = "Exclude<EntryKind, \"other\">"))]
        pub file_kind: FileKind,
        /// The permission bits in the sandbox, unless it was deleted.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub mode: Option<u32>,
        /// The host's permission bits, if the sandbox changed them.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub old_mode: Option<u32>,
        /// Applying it would lose something: the host changed this path after the sandbox read or changed it, or has it
        /// locked, or it depends on a change of which that is true.
        pub conflict: bool,
        /// A `.gitignore` or `.git/info/exclude` in the mount, as the sandbox has it, covers this path. It is still
        /// applied.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[cfg_attr(test, ts(optional, type = "true"))]
        pub ignored: bool,
        /// A hook or the config of a git repository that the host has. It is applied only if `paths` names it.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[cfg_attr(test, ts(optional, type = "true"))]
        pub protected: bool,
        /// A unified diff from the host's present file, for `patch -p1` in the mount, with git's lines for a new mode.
        /// Only for UTF-8 text up to 4 MiB, and until the list holds 32 MiB of diffs.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub diff: Option<String>,
    }

    /// Paths in the sandbox.
    #[derive(Default)]
    pub struct AppliedChanges {
        /// The host has them now.
        pub applied: Vec<String>,
        /// Writing them would have lost something.
        pub conflicts: Vec<String>,
        /// The `protected` changes that were not named, and those that depend on them, if there are any.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        #[cfg_attr(test, ts(optional, type = "string[]"))]
        pub withheld: Vec<String>,
    }
}

impl From<&std::fs::Metadata> for Metadata {
    fn from(host: &std::fs::Metadata) -> Self {
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(host) & 0o7777;
        #[cfg(not(unix))]
        let mode = (if host.permissions().readonly() { 0o444 } else { 0o644 }) | if host.is_dir() { 0o111 } else { 0 };
        let modified = host.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let modified_ms = modified.unwrap_or_default().as_secs_f64() * 1000.0;
        Self { kind: host.file_type().into(), size: host.len(), mode, modified_ms }
    }
}
