//! `box.snapshot()`, and the changes in overlay mounts.

use serde_json::{Value, json};
use sunaba_backend::Result;
use sunaba_local::inprocess::{Change, InProcess};
use sunaba_vfs::FileType;

use crate::message::{Message, Part};
use crate::request::Request;

pub fn serve(request: &Request) -> Result<Message> {
    let backend: &InProcess = request.sandbox()?.backend_as("snapshots or overlays")?;
    match request.method.as_str() {
        "state.snapshot" => Ok(Message { json: String::new(), parts: vec![Part::Bytes(backend.capture().encode())] }),
        "state.changes" => Ok(backend.changes()?.iter().map(describe).collect::<Value>().into()),
        "state.apply" => {
            let changes = backend.apply_changes()?;
            let paths = |conflict| {
                changes.iter().filter(move |change| change.difference.conflict == conflict).map(|change| &*change.path)
            };
            Ok(json!({ "applied": paths(false).collect::<Value>(), "conflicts": paths(true).collect::<Value>() })
                .into())
        }
        "state.discard" => backend.discard_changes().map(|()| Message::default()),
        _ => Err(request.unknown_method()),
    }
}

fn describe(change: &Change) -> Value {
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
    if let Some(diff) = change.diff() {
        described["diff"] = diff.into();
    }
    described
}
