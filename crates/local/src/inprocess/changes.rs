//! The changes in overlay mounts.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use sunaba_backend::{Error, ErrorKind, Result};
use sunaba_diff::git;
use sunaba_protocol::AppliedChanges;
use sunaba_vfs::{Difference, Errno, Handle, Outcome, Selection, Version, path};

use super::InProcess;
use super::ignored::Ignored;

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
    /// Whether a `.gitignore` in the overlay covers it.
    pub ignored: bool,
}

impl Change {
    /// The host's permission bits, if the sandbox has changed them.
    pub fn old_mode(&self) -> Option<u32> {
        let (before, after) = self.difference.before.zip(self.difference.after)?;
        (before.kind == after.kind && before.mode != after.mode).then_some(before.mode)
    }

    /// A patch from the host's file as it is now, with git's lines for a file's new mode.
    pub fn diff(&self) -> Option<String> {
        let lines = self.changed_lines();
        let after = self.difference.after.filter(|after| !after.is_directory());
        let Some((old, new)) = self.old_mode().zip(after) else { return lines };
        let (name, kind) = (String::from_utf8_lossy(&self.difference.path), new.kind.mode_bits());
        let (old, new, lines) = (kind | old, kind | new.mode, lines.unwrap_or_default());
        Some(format!("diff --git a/{name} b/{name}\nold mode {old:o}\nnew mode {new:o}\n{lines}"))
    }

    /// A unified diff, if both sides are UTF-8 text of a moderate size.
    fn changed_lines(&self) -> Option<String> {
        let (old, new) = (self.difference.host_contents().ok()?, self.difference.sandbox_contents());
        let name = String::from_utf8_lossy(&self.difference.path);
        let label =
            |file: &Option<Handle>, side| if file.is_some() { format!("{side}/{name}") } else { "/dev/null".into() };
        let (old_text, new_text) = (text(old.as_ref())?, text(new.as_ref())?);
        let [before, after] =
            [&old_text, &new_text].map(|text| text.split_inclusive('\n').map(str::as_bytes).collect::<Vec<_>>());
        let deadline = Instant::now() + DIFF_PATIENCE;
        let in_time = || if Instant::now() < deadline { Ok(()) } else { Err(Errno::ETIMEDOUT) };
        // What takes too long to align is shown as replaced.
        let edits = git::edits(&before, &after, git::Options { by_indent: true, ..Default::default() }, &in_time)
            .unwrap_or_else(|_| vec![git::Edit { old: 0..before.len(), new: 0..after.len() }]);
        let mut diff = format!("--- {}\n+++ {}\n", label(&old, "a"), label(&new, "b")).into_bytes();
        for hunk in git::hunks(&edits, [before.len(), after.len()], 0, |_| Some((3, 3))) {
            diff.extend(format!("{}\n", hunk.title()).bytes());
            hunk.push_lines(&mut diff, &before, &after);
        }
        String::from_utf8(diff).ok().filter(|_| old_text != new_text)
    }
}

fn text(file: Option<&Handle>) -> Option<String> {
    let Some(file) = file else { return Some(String::new()) };
    let mut bytes = vec![0; Some(file.metadata().ok()?.size).filter(|&size| size <= MAX_DIFFED_BYTES)? as usize];
    let is_whole = file.read_at(&mut bytes, 0).ok()? == bytes.len();
    String::from_utf8(bytes).ok().filter(|text| is_whole && !text.contains('\0'))
}

fn absolute(target: &[u8], difference: &Difference) -> String {
    String::from_utf8_lossy(&path::join(target, &difference.path)).into_owned()
}

fn failure(call: &str, target: &[u8]) -> impl Fn(Errno) -> Error {
    move |errno| Error::fs(errno.name(), call, &String::from_utf8_lossy(target))
}

impl InProcess {
    /// What differs between the overlays and the host.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for target in self.overlay_targets() {
            let differences = self.system.fs.differences(&target).map_err(failure("compare", &target))?;
            let mut ignored = Ignored::new(&self.system.fs, &target);
            for difference in differences {
                let is_directory = difference.after.or(difference.before).is_some_and(Version::is_directory);
                let ignored = ignored.contains(&difference.path, is_directory);
                changes.push(Change { path: absolute(&target, &difference), difference, ignored });
            }
        }
        Ok(changes)
    }

    /// Each overlay with what `paths` means in it. Without `paths`, all is meant.
    fn select(&self, paths: Option<&[String]>) -> Result<Vec<(Vec<u8>, Selection)>> {
        let targets = self.overlay_targets();
        let Some(paths) = paths else {
            return Ok(targets.into_iter().map(|target| (target, Selection::Everything)).collect());
        };
        let mut selected = vec![BTreeSet::new(); targets.len()];
        for given in paths {
            let (wanted, mut is_known) = (path::normalize(&self.cwd, given.as_bytes()), false);
            // Only the innermost overlay shows a path. The list has each mount before those inside it.
            let holder = targets.iter().rposition(|target| path::strip_prefix(&wanted, target).is_some());
            for (index, (target, selected)) in targets.iter().zip(&mut selected).enumerate() {
                let inside = path::strip_prefix(&wanted, target).filter(|_| holder == Some(index));
                let part = inside.or(path::strip_prefix(target, &wanted).map(|_| &[][..]));
                is_known |= part.is_some();
                selected.extend(part.map(<[u8]>::to_vec));
            }
            if !is_known || given.is_empty() {
                return Err(Error::validation(format!("paths: {given:?} is in no overlay mount"))
                    .with_hint("Give paths in the sandbox, as changes() lists them."));
            }
        }
        let selections = targets.into_iter().zip(selected).filter(|(_, paths)| !paths.is_empty());
        Ok(selections.map(|(target, paths)| (target, Selection::Paths(paths))).collect())
    }

    /// Writes the changes at and below `paths`, or all, to the host.
    pub fn apply_changes(&self, paths: Option<&[String]>) -> Result<AppliedChanges> {
        let (mut report, mut first_failure) = (AppliedChanges::default(), None);
        for (target, selection) in self.select(paths)? {
            let outcomes = self.system.fs.apply_differences(&target, &selection).map_err(failure("apply", &target))?;
            for (difference, outcome) in outcomes {
                let path = absolute(&target, &difference);
                match outcome {
                    Outcome::Applied => report.applied.push(path),
                    Outcome::Conflict => report.conflicts.push(path),
                    Outcome::Withheld => report.withheld.push(path),
                    Outcome::Unselected => {}
                    Outcome::Failed(errno) => {
                        _ = first_failure.get_or_insert_with(|| Error::fs(errno.name(), "apply", &path))
                    }
                }
            }
        }
        first_failure.map_or(Ok(report), |error| {
            Err(Error { kind: ErrorKind::Permission, ..error }
                .with_hint("What could be written was. changes() lists the rest, which is still in the sandbox."))
        })
    }

    /// Forgets the changes at and below `paths`, or all.
    pub fn discard_changes(&self, paths: Option<&[String]>) -> Result<()> {
        self.select(paths)?.iter().try_for_each(|(target, selection)| {
            self.system.fs.discard_differences(target, selection).map_err(failure("discard", target))
        })
    }
}
