//! Describing and listing through cap-std, on any host.

use cap_std::fs::Dir;

use crate::host::{describe, existing_name};
use crate::{Metadata, Result};

pub fn stat(dir: &Dir, name: &[u8]) -> Result<Metadata> {
    Ok(describe(&dir.symlink_metadata(existing_name(name)?)?))
}

/// An entry whose kind the filesystem leaves out is given as a socket.
#[cfg(any(not(target_os = "linux"), test))]
pub fn list(dir: &Dir) -> std::io::Result<Vec<crate::DirEntry>> {
    let convert = |entry: cap_std::fs::DirEntry| {
        Ok(crate::DirEntry { name: super::guest_bytes(entry.file_name()), kind: super::file_type(entry.file_type()?) })
    };
    dir.entries()?.map(|entry| convert(entry?)).collect()
}
