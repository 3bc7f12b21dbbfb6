//! Files that the embedder names by a host path, as in `push`. They are closed with the same care as a mount's.
#![expect(clippy::disallowed_methods, reason = "the embedder chose the path")]

use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};

use cap_std::fs::File;

use super::descriptors::{Access, Allowance, Descriptor};
use super::{describe, platform};
use crate::OpenOptions;

static ALLOWANCE: LazyLock<Arc<Allowance>> = LazyLock::new(Arc::default);

/// A file of the host. Dropping it leaves the embedder's POSIX locks on that file in place.
pub struct AmbientFile(Descriptor);

impl AmbientFile {
    /// Opens `path` with the host's authority, following links.
    pub fn open(path: &Path, options: &OpenOptions) -> io::Result<Self> {
        let access = Access { read: options.read, write: options.write, append: options.append };
        let existing = std::fs::metadata(path).ok();
        let is_special = existing.as_ref().is_some_and(|found| !found.is_file());
        let mut ticket = ALLOWANCE.take()?;
        // Windows parks nothing, and knows a file's identity only once it is open.
        if let Some(found) = existing.filter(|_| cfg!(unix) && !is_special && !options.exclusive) {
            let identity = describe(&cap_std::fs::Metadata::from_just_metadata(found));
            ticket = match Descriptor::reuse(&identity, access, ticket) {
                Ok(parked) => return Self::anew(parked, options.truncate),
                Err(ticket) => ticket,
            };
        }
        let mut host = cap_std::fs::OpenOptions::new();
        host.read(options.read).write(options.write).append(options.append);
        host.create(options.create).create_new(options.exclusive).truncate(options.truncate);
        // A FIFO or a terminal must block.
        if !is_special {
            platform::prepare_open(&mut host, options.mode, options.append);
        }
        let file = File::open_ambient_with(path, &host, cap_std::ambient_authority())?;
        Ok(Self(Descriptor::new(file, access, ticket)))
    }

    fn anew(parked: Descriptor, truncate: bool) -> io::Result<Self> {
        let mut file = parked.file()?;
        file.rewind()?;
        if truncate {
            file.set_len(0)?;
        }
        Ok(Self(parked))
    }
}

impl Read for AmbientFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.file()?.read(buffer)
    }
}

impl Write for AmbientFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.file()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
