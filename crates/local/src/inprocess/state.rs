//! Snapshots and forks.

use sunaba_backend::{Error, Result};
use sunaba_vfs::{Errno, Image, MountKind};

use super::InProcess;

impl InProcess {
    /// The files in memory as they are now.
    pub fn capture(&self) -> Image {
        self.system.fs.capture(&self.cwd)
    }

    pub(super) fn restore(&self, image: &Image) -> Result<()> {
        let mounted = self.overlay_targets();
        if let Some(missing) = image.overlay_targets().find(|target| !mounted.iter().any(|other| other == target)) {
            let missing = String::from_utf8_lossy(missing);
            return Err(Error::validation(format!(
                "the snapshot holds changes to an overlay at {missing}, and there is none"
            ))
            .with_hint("Pass the same mounts as the sandbox had."));
        }
        self.system.fs.restore(image).map_err(|errno| match errno {
            Errno::ENOSPC => {
                Error::validation("the files to restore do not fit").with_hint("Raise maxFileSystemBytes.")
            }
            _ => Error::validation("the snapshot cannot be restored: it is malformed"),
        })
    }

    pub(super) fn overlay_targets(&self) -> Vec<Vec<u8>> {
        let mounts = self.system.fs.mounts().into_iter();
        mounts.filter(|mount| mount.kind == MountKind::Overlay).map(|mount| mount.target).collect()
    }
}
