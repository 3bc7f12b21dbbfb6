//! `box.snapshot()`, and the changes in overlay mounts.

use sunaba_backend::{FileKind, Result};
use sunaba_local::inprocess::{self, InProcess};
use sunaba_protocol::{Change, ChangeKind, Pages};
use sunaba_vfs::FileType;

use crate::message::pages;
use crate::request::Request;

/// Past this much in all, changes are listed without a diff, so that the list itself always fits in a message.
const MAX_DIFF_BYTES: usize = 32 << 20;

pub fn of(request: &Request) -> Result<&InProcess> {
    request.sandbox()?.backend_as("snapshots or overlays")
}

pub fn changes(request: &Request) -> Result<Pages<Change>> {
    let mut room = MAX_DIFF_BYTES;
    pages(of(request)?.changes()?.iter().map(|change| describe(change, &mut room)))
}

/// `room` is how many more bytes of diffs may be given.
fn describe(change: &inprocess::Change, room: &mut usize) -> Change {
    let (before, after) = (change.difference.before.as_ref(), change.difference.after.as_ref());
    let diff = (*room > 0).then(|| change.diff()).flatten();
    *room = room.saturating_sub(diff.as_ref().map_or(0, String::len));
    Change {
        path: change.path.clone(),
        kind: match (before, after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        },
        file_kind: match after.or(before).map(|version| version.kind) {
            Some(FileType::Directory) => FileKind::Directory,
            Some(FileType::Symlink) => FileKind::Symlink,
            _ => FileKind::File,
        },
        mode: after.map(|version| version.mode),
        old_mode: change.old_mode(),
        conflict: change.difference.conflict,
        ignored: change.ignored,
        protected: change.difference.is_protected(),
        diff,
    }
}
