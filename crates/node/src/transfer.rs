//! `push` and `pull`.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use sunaba_backend::Result;
use sunaba_backend::transfer::{self, Options, Progress};
use sunaba_protocol::{MessageKind, TransferParams, TransferProgress, TransferReport};
use sunaba_vfs::{AmbientFile, OpenOptions};

use crate::request::Request;

pub fn push(request: &Request, params: &TransferParams) -> Result<TransferReport> {
    transfer::push(request.backend()?, open_source, &params.host_path, &params.path, &options(request, params))
}

pub fn pull(request: &Request, params: &TransferParams) -> Result<TransferReport> {
    transfer::pull(request.backend()?, &params.path, &params.host_path, &options(request, params))
}

fn open_source(path: &Path) -> io::Result<Box<dyn Read>> {
    Ok(Box::new(AmbientFile::open(path, &OpenOptions::READ)?))
}

fn options(request: &Request, params: &TransferParams) -> Options {
    let (host, id) = (request.host.clone(), request.id);
    let report = move |Progress { path, bytes, total_bytes }: Progress<'_>| {
        host.send(MessageKind::Event, id, TransferProgress { path: path.to_owned(), bytes, total_bytes });
    };
    Options { cancel: request.cancel.clone(), on_progress: params.watched.then(|| Arc::new(report) as _) }
}
