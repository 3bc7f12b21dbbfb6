//! Snapshots, forks, and the changes in overlay mounts.

use std::time::Duration;

use similar::TextDiff;
use sunaba_backend::{Error, ErrorKind, Result};
use sunaba_vfs::{Difference, Errno, Handle, Image, MountKind, path};

use super::InProcess;

/// Larger files are listed without a diff.
const MAX_DIFFED_BYTES: u64 = 4 << 20;
/// After this long a diff settles for being longer than it need be.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// A path at which an overlay differs from the host.
pub struct Change {
    /// Its absolute path in the sandbox.
    pub path: String,
    /// What differs.
    pub difference: Difference,
}

impl Change {
    fn new(target: &[u8], difference: Difference) -> Self {
        Self { path: String::from_utf8_lossy(&path::join(target, &difference.path)).into_owned(), difference }
    }

    /// A unified diff from the host's file as it is now, if both sides are UTF-8 text of a moderate size.
    pub fn diff(&self) -> Option<String> {
        let (old, new) = (self.difference.host_contents().ok()?, self.difference.sandbox_contents());
        let name = String::from_utf8_lossy(&self.difference.path);
        let label =
            |file: &Option<Handle>, side| if file.is_some() { format!("{side}/{name}") } else { "/dev/null".into() };
        let (old_text, new_text) = (text(old.as_ref())?, text(new.as_ref())?);
        let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(&old_text, &new_text);
        Some(diff.unified_diff().header(&label(&old, "a"), &label(&new, "b")).to_string())
            .filter(|diff| !diff.is_empty())
    }
}

fn text(file: Option<&Handle>) -> Option<String> {
    let Some(file) = file else { return Some(String::new()) };
    let mut bytes = vec![0; Some(file.metadata().ok()?.size).filter(|&size| size <= MAX_DIFFED_BYTES)? as usize];
    let is_whole = file.read_at(&mut bytes, 0).ok()? == bytes.len();
    String::from_utf8(bytes).ok().filter(|text| is_whole && !text.contains('\0'))
}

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

    fn overlay_targets(&self) -> Vec<Vec<u8>> {
        let mounts = self.system.fs.mounts().into_iter();
        mounts.filter(|mount| mount.kind == MountKind::Overlay).map(|mount| mount.target).collect()
    }

    fn on_overlays<T>(&self, call: &str, act: impl Fn(&[u8]) -> Result<Vec<T>, Errno>) -> Result<Vec<T>> {
        let mut results = Vec::new();
        for target in self.overlay_targets() {
            results.extend(
                act(&target).map_err(|errno| Error::fs(errno.name(), call, &String::from_utf8_lossy(&target)))?,
            );
        }
        Ok(results)
    }

    /// What differs between the overlays and the host.
    pub fn changes(&self) -> Result<Vec<Change>> {
        self.on_overlays("compare", |target| {
            Ok(self.system.fs.differences(target)?.into_iter().map(|each| Change::new(target, each)).collect())
        })
    }

    /// Writes the changes to the host, and returns them. Those that are conflicts were not written.
    pub fn apply_changes(&self) -> Result<Vec<Change>> {
        let outcomes = self.on_overlays("apply", |target| {
            let outcomes = self.system.fs.apply_differences(target)?.into_iter();
            Ok(outcomes.map(|(each, outcome)| (Change::new(target, each), outcome)).collect())
        })?;
        let settle = |(change, outcome): (Change, Result<(), Errno>)| match outcome {
            Ok(()) => Ok(change),
            Err(errno) => Err(Error { kind: ErrorKind::Permission, ..Error::fs(errno.name(), "apply", &change.path) }
                .with_hint("What could be written was. changes() lists the rest, which is still in the sandbox.")),
        };
        outcomes.into_iter().map(settle).collect()
    }

    /// Forgets the changes.
    pub fn discard_changes(&self) -> Result<()> {
        self.on_overlays("discard", |target| self.system.fs.discard_differences(target).map(|()| vec![()])).map(drop)
    }
}
