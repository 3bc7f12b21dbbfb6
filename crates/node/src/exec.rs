//! `exec`, and its streamed output.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::json;
use sunaba_backend::{Exec, Output, Result, Stopped, Stream};
use sunaba_local::inprocess::{InProcess, LastingShell};

use crate::host::{Host, Message, Part};
use crate::request::Request;
use crate::{input, open};

/// A script waits when this much of its output has not reached JavaScript.
const MAX_UNDELIVERED: usize = 1 << 20;
const MAX_UNDELIVERED_CHUNKS: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    script: String,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<String>,
    #[serde(default)]
    env: Vec<(String, String)>,
    timeout_ms: Option<f64>,
    max_output_bytes: Option<usize>,
    #[serde(default)]
    streamed: bool,
    #[serde(default)]
    binary: bool,
    /// The number of the lasting shell to run in.
    shell: Option<u32>,
    #[serde(default)]
    stdin_on_demand: bool,
}

pub fn duration(milliseconds: Option<f64>) -> Option<Duration> {
    milliseconds.and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1e3).ok())
}

impl Params {
    pub fn into_exec(self, request: &mut Request) -> Exec {
        let relay = self.streamed.then(|| Relay::new(request));
        Exec {
            script: self.script,
            args: self.args,
            cwd: self.cwd,
            env: self.env,
            stdin: std::mem::take(&mut request.payload.bytes),
            timeout: duration(self.timeout_ms),
            max_output_bytes: self.max_output_bytes,
            cancel: request.cancel.clone(),
            on_output: relay.map(|relay| Arc::new(move |stream, bytes: &[u8]| relay.push(stream, bytes)) as _),
            on_overdue: None,
        }
    }
}

pub fn serve(request: &mut Request) -> Result<Message> {
    let params: Params = request.params()?;
    let Params { binary, shell, stdin_on_demand, .. } = params;
    let mut exec = params.into_exec(request);
    let (host, id) = (request.host.clone(), request.id);
    // JavaScript takes the first reply to a request and ignores the second.
    exec.on_overdue = Some(Arc::new(move |output| host.send("done", id, reply(output, None, binary))));
    let sandbox = request.sandbox()?;
    let shell = shell.map(|number| sandbox.shells.lock().entry(number).or_default().clone());
    let output = if shell.is_some() || stdin_on_demand {
        let stdin = stdin_on_demand.then(|| input::on_demand(open::callbacks(request)));
        sandbox.backend_as::<InProcess>("lasting shells")?.run_script(&exec, shell.clone(), stdin)?
    } else {
        sandbox.backend.exec(&exec)?
    };
    Ok(reply(output, shell.as_deref(), binary))
}

fn reply(Output { stdout, stderr, exit_code, stopped }: Output, shell: Option<&LastingShell>, binary: bool) -> Message {
    let json = if stopped.is_none() && shell.is_none() {
        exit_code.to_string()
    } else {
        let shell = shell.map(|shell| json!({ "cwd": shell.directory(), "exited": shell.has_exited() }));
        json!({ "exitCode": exit_code, "stopped": stopped.map(Stopped::as_str), "shell": shell }).to_string()
    };
    Message { json, parts: vec![part(stdout, binary), part(stderr, binary)] }
}

pub fn part(bytes: Vec<u8>, binary: bool) -> Part {
    if binary {
        return Part::Bytes(bytes);
    }
    Part::Text(String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

/// Gathers output while JavaScript is busy, so that a million small writes are not a million messages.
struct Relay {
    host: Arc<Host>,
    request: u32,
    undelivered: Mutex<Undelivered>,
    delivered: Condvar,
}

#[derive(Default)]
struct Undelivered {
    chunks: Vec<(Stream, Vec<u8>)>,
    bytes: usize,
}

impl Relay {
    fn new(request: &Request) -> Arc<Self> {
        let (host, request) = (request.host.clone(), request.id);
        Arc::new(Self { host, request, undelivered: Mutex::default(), delivered: Condvar::new() })
    }

    fn push(self: &Arc<Self>, stream: Stream, bytes: &[u8]) {
        let mut undelivered = self.undelivered.lock();
        while undelivered.bytes > MAX_UNDELIVERED || undelivered.chunks.len() > MAX_UNDELIVERED_CHUNKS {
            if self.host.gone.is_cancelled() {
                return;
            }
            self.delivered.wait_for(&mut undelivered, Duration::from_millis(50));
        }
        let announced = !undelivered.chunks.is_empty();
        undelivered.bytes += bytes.len();
        match undelivered.chunks.last_mut() {
            Some((last, chunk)) if *last == stream => chunk.extend_from_slice(bytes),
            _ => undelivered.chunks.push((stream, bytes.to_vec())),
        }
        drop(undelivered);
        if !announced {
            let relay = self.clone();
            self.host.send_later("event", self.request, move || relay.deliver());
        }
    }

    fn deliver(&self) -> Message {
        let Undelivered { chunks, .. } = std::mem::take(&mut *self.undelivered.lock());
        self.delivered.notify_all();
        let name = |stream| if stream == Stream::Stdout { "stdout" } else { "stderr" };
        let (streams, parts): (Vec<_>, _) =
            chunks.into_iter().map(|(stream, bytes)| (name(stream), Part::Bytes(bytes))).unzip();
        Message { json: json!(streams).to_string(), parts }
    }
}
