//! `box.fs`.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::{Error, FileKind, Metadata, Remove, Result, WriteMode, WriteOptions};

use crate::message::{Message, Part};
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Params {
    path: String,
    /// The new name of a rename, or the text of a link.
    other: String,
    flag: String,
    mode: Option<u32>,
    recursive: bool,
    force: bool,
    /// When it was read and written, in milliseconds since 1970.
    times: (f64, f64),
}

pub fn serve(request: &Request) -> Result<Message> {
    let Params { path, other, flag, mode, recursive, force, times } = request.params()?;
    let backend = &request.sandbox()?.backend;
    match request.method.as_str() {
        "fs.readFile" => {
            return Ok(Message { json: String::new(), parts: vec![Part::Bytes(backend.read_file(&path)?)] });
        }
        "fs.stat" => return Ok(describe(backend.stat(&path)?).into()),
        "fs.lstat" => return Ok(describe(backend.lstat(&path)?).into()),
        "fs.readlink" => return Ok(json!(backend.read_link(&path)?).into()),
        "fs.realpath" => return Ok(json!(backend.real_path(&path)?).into()),
        "fs.readdir" => {
            return Message::list(backend.read_dir(&path)?.into_iter().map(|entry| (entry.name, kind(entry.kind))));
        }
        "fs.writeFile" => {
            let how = match flag.as_str() {
                "a" => WriteMode::Append,
                "wx" => WriteMode::CreateNew,
                _ => WriteMode::Truncate,
            };
            backend.write_file(&path, &request.payload.bytes, WriteOptions { mode: how, permissions: mode })?;
        }
        "fs.mkdir" => backend.mkdir(&path, recursive)?,
        "fs.rm" => backend.remove(&path, Remove { recursive, force })?,
        "fs.rename" => backend.rename(&path, &other)?,
        "fs.chmod" => backend.chmod(&path, mode.unwrap_or_default())?,
        "fs.symlink" => backend.symlink(&other, &path)?,
        "fs.link" => backend.link(&other, &path)?,
        "fs.utimes" => backend.set_times(&path, time(times.0)?, time(times.1)?)?,
        _ => return Err(request.unknown_method()),
    }
    Ok(Message::default())
}

fn time(milliseconds: f64) -> Result<SystemTime> {
    // Microseconds are as fine as a float of today's date is exact.
    let distance = Duration::from_micros((milliseconds.abs() * 1e3).round() as u64);
    let time = if milliseconds < 0.0 { UNIX_EPOCH.checked_sub(distance) } else { UNIX_EPOCH.checked_add(distance) };
    time.ok_or_else(|| Error::validation("the time is out of range"))
}

fn kind(kind: FileKind) -> &'static str {
    match kind {
        FileKind::File => "file",
        FileKind::Directory => "directory",
        FileKind::Symlink => "symlink",
        FileKind::Other => "other",
    }
}

fn describe(file: Metadata) -> Value {
    json!({ "kind": kind(file.kind), "size": file.size, "mode": file.mode, "mtimeMs": file.modified_ms })
}
