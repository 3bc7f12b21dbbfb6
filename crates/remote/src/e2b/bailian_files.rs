//! Files that Bailian mounts into the instances of a template.

use std::io::Read;
use std::time::Duration;

use serde_json::Value;
use sunaba_backend::{Cancel, Error, ErrorKind, Result};
use sunaba_protocol::{Details, StoredFile, UploadParams};
use sunaba_vfs::{AmbientFile, OpenOptions};

use super::bailian::{Bailian, NAME};
use super::builds::Wait;
use crate::http::{Multipart, field};
use crate::options::Options;
use crate::runtime::Patience;

const MAX_BYTES: u64 = 50 << 20;

pub(super) fn upload(
    bailian: &Bailian,
    UploadParams { path, options }: UploadParams,
    cancel: &Cancel,
) -> Result<StoredFile> {
    let args = &mut Options::new(options.0)?;
    let name =
        args.text("name")?.unwrap_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let file_type = args.text("type")?.unwrap_or_else(|| "application/octet-stream".to_owned());
    let wait = Wait::take(args, true, cancel)?;
    args.finish()?;
    if file_type.contains(char::is_control) {
        return Err(Error::validation("'type' cannot hold a control character"));
    }

    let Multipart { content_type, head, tail } = Multipart::new(&[("source", "sandbox_template")], &name, &file_type);
    let mut body = head.into_bytes();
    let size =
        AmbientFile::open(&path, &OpenOptions::READ).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut body));
    if size.map_err(|error| Error::io(error, "open", &path.to_string_lossy()))? as u64 > MAX_BYTES {
        return Err(Error::validation(format!("'{}' is over Bailian's limit of 50 MB", path.display()))
            .with_hint("push() it into the running sandbox instead."));
    }
    body.extend_from_slice(tail.as_bytes());
    let patience = Patience::new(cancel, Some(Duration::from_secs(900)));
    let mut file = describe(bailian.files.post(&[]).content_type(&content_type).body(body).patience(patience).call()?)?;

    let id = file.id.clone();
    let Some(wait) = wait else { return Ok(file) };
    while file.status == "checking" {
        wait.pause(&format!("the review of file {id}"))
            .map_err(|error| error.with_hint("Do not upload it again: ask file() with this id."))?;
        file = status(bailian, &id)?;
    }
    if file.status == "available" { Ok(file) } else { Err(Error::new(ErrorKind::Api, unavailable(&id, &file))) }
}

pub(super) fn status(bailian: &Bailian, id: &str) -> Result<StoredFile> {
    describe(bailian.files.get(&[id]).call()?)
}

pub(super) fn require_available(bailian: &Bailian, id: &str) -> Result<()> {
    let file = status(bailian, id)?;
    if file.status == "available" { Ok(()) } else { Err(Error::validation(unavailable(id, &file))) }
}

fn unavailable(id: &str, file: &StoredFile) -> String {
    format!("the file {id} cannot be mounted: its status is {:?}, not \"available\"", file.status)
}

fn describe(answer: Value) -> Result<StoredFile> {
    let (id, status) =
        (field(NAME, &answer, "id")?.to_owned(), answer["status"].as_str().unwrap_or("unknown").to_owned());
    Ok(StoredFile { id, status, details: Details(answer) })
}
