//! `box.jobs`, `push` and `pull`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sunaba_backend::jobs::{Cursor, Receipt};
use sunaba_backend::{Result, transfer};
use sunaba_vfs::{AmbientFile, OpenOptions};

use crate::exec::{self, part};
use crate::limit::Limit;
use crate::message::Message;
use crate::request::Request;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Params {
    label: Option<String>,
    exec: Option<exec::Params>,
    since: Option<String>,
    tail: Option<usize>,
    timeout_ms: Option<Limit<f64>>,
}

pub fn serve(request: &mut Request) -> Result<Message> {
    let params: Params = request.params()?;
    let exec = params.exec.map(|exec| exec.into_exec(request));
    let jobs = &request.sandbox()?.jobs;
    let label = params.label.as_deref().unwrap_or_default();
    Ok(match (request.method.as_str(), exec) {
        ("jobs.start", Some(exec)) => json!(jobs.start(params.label.as_deref(), exec)?),
        ("jobs.status", _) => receipt(jobs.status(label)?),
        ("jobs.cancel", _) => receipt(jobs.cancel(label)?),
        ("jobs.wait", _) if let Some(timeout) = params.timeout_ms => {
            receipt(jobs.wait(label, timeout.duration(), &request.cancel)?)
        }
        ("jobs.list", _) => return Message::list(jobs.list()?.into_iter().map(receipt)),
        ("jobs.logs", _) => {
            let since = params.since.map_or(Ok(Cursor::default()), |since| since.parse())?;
            let logs = jobs.logs(label, since, params.tail)?;
            let json = json!({ "cursor": logs.cursor.to_string(), "truncated": logs.truncated, "more": logs.more });
            return Ok(Message {
                json: json.to_string(),
                parts: vec![part(logs.stdout, false), part(logs.stderr, false)],
            });
        }
        _ => return Err(request.unknown_method()),
    }
    .into())
}

fn receipt(receipt: Receipt) -> Value {
    json!({
        "label": receipt.label,
        "state": receipt.state.as_str(),
        "exitCode": receipt.exit_code,
        "startedMs": receipt.started_ms,
        "finishedMs": receipt.finished_ms,
        "summary": receipt.summary,
    })
}

fn open_source(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(Box::new(AmbientFile::open(path, &OpenOptions::READ)?))
}

pub fn transfer(request: &Request) -> Result<Message> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase", deny_unknown_fields)]
    struct Params {
        host_path: PathBuf,
        path: String,
        watched: bool,
    }
    let Params { host_path, path, watched } = request.params()?;
    let (host, id) = (request.host.clone(), request.id);
    let report = move |progress: transfer::Progress<'_>| {
        let progress = json!({ "path": progress.path, "bytes": progress.bytes, "totalBytes": progress.total_bytes });
        host.send("event", id, progress.into());
    };
    let options =
        transfer::Options { cancel: request.cancel.clone(), on_progress: watched.then(|| Arc::new(report) as _) };
    let backend = &*request.sandbox()?.backend;
    let report = match request.method.as_str() {
        "transfer.push" => transfer::push(backend, open_source, &host_path, &path, &options)?,
        "transfer.pull" => transfer::pull(backend, &path, &host_path, &options)?,
        _ => return Err(request.unknown_method()),
    };
    Ok(json!(report).into())
}
