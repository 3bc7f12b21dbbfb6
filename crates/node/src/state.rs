//! `box.snapshot()`, and the changes in overlay mounts.

use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::Result;
use sunaba_local::inprocess::{Applied, Change, InProcess};
use sunaba_vfs::FileType;

use crate::message::{Message, Part};
use crate::request::Request;

/// Past this much in all, changes are listed without a diff, so that the list itself always fits in a message.
const MAX_DIFF_BYTES: usize = 32 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chosen {
    paths: Option<Vec<String>>,
}

pub fn serve(request: &Request) -> Result<Message> {
    let backend: &InProcess = request.sandbox()?.backend_as("snapshots or overlays")?;
    match request.method.as_str() {
        "state.snapshot" => Ok(Message { json: String::new(), parts: vec![Part::Bytes(backend.capture().encode())] }),
        "state.changes" => {
            let mut room = MAX_DIFF_BYTES;
            Message::list(backend.changes()?.iter().map(|change| describe(change, &mut room)))
        }
        "state.apply" => {
            let Applied { applied, conflicts, withheld } =
                backend.apply_changes(request.params::<Chosen>()?.paths.as_deref())?;
            let mut report = json!({ "applied": applied, "conflicts": conflicts });
            if !withheld.is_empty() {
                report["withheld"] = withheld.into();
            }
            Ok(report.into())
        }
        "state.discard" => {
            backend.discard_changes(request.params::<Chosen>()?.paths.as_deref()).map(|()| Message::default())
        }
        _ => Err(request.unknown_method()),
    }
}

/// `room` is how many more bytes of diffs may be given.
fn describe(change: &Change, room: &mut usize) -> Value {
    let (before, after) = (change.difference.before.as_ref(), change.difference.after.as_ref());
    let kind = match (before, after) {
        (None, _) => "added",
        (_, None) => "deleted",
        _ => "modified",
    };
    let file_type = match after.or(before).map(|version| version.kind) {
        Some(FileType::Directory) => "directory",
        Some(FileType::Symlink) => "symlink",
        _ => "file",
    };
    let mut described =
        json!({ "path": change.path, "kind": kind, "type": file_type, "conflict": change.difference.conflict });
    if let Some(after) = after {
        described["mode"] = after.mode.into();
    }
    if let Some(old_mode) = change.old_mode() {
        described["oldMode"] = old_mode.into();
    }
    for (mark, is_set) in [("ignored", change.ignored), ("protected", change.difference.is_protected())] {
        if is_set {
            described[mark] = true.into();
        }
    }
    if *room > 0
        && let Some(diff) = change.diff()
    {
        *room = room.saturating_sub(diff.len());
        described["diff"] = diff.into();
    }
    described
}
