//! `exec`, and its streamed output.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde::Deserialize;
use serde_json::json;
use sunaba_backend::{Exec, Heir, Output, Stopped, Stream};
use sunaba_local::inprocess::{InProcess, LastingShell};
use sunaba_process::admission::{Kind, Seat};

use crate::host::Host;
use crate::limit::Limit;
use crate::message::{Message, Part};
use crate::open::Sandbox;
use crate::request::Request;
use crate::{input, open};

/// A script waits when this much of its output has not reached JavaScript.
const MAX_UNDELIVERED: usize = 1 << 20;
const MAX_UNDELIVERED_CHUNKS: usize = 1024;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Params {
    script: String,
    #[serde(default)]
    args: Vec<String>,
    cwd: Option<String>,
    #[serde(default)]
    env: Vec<(String, String)>,
    timeout_ms: Limit<f64>,
    /// How much of that time has gone in JavaScript's own queue.
    #[serde(default)]
    waited_ms: f64,
    /// Its wait in that queue was given up, so it is only to be reported.
    #[serde(default)]
    given_up: bool,
    /// With none, output is only streamed.
    max_output_bytes: Limit<usize>,
    #[serde(default)]
    streamed: bool,
    #[serde(default)]
    binary: bool,
    /// The number of the lasting shell to run in.
    shell: Option<u32>,
    #[serde(default)]
    stdin_on_demand: bool,
    /// If given, what the script leaves running becomes a job with this time limit.
    job_timeout_ms: Option<Limit<f64>>,
}

impl Params {
    pub fn into_exec(self, request: &mut Request) -> Exec {
        let relay = self.streamed.then(|| Relay::new(request));
        let waited = Limit::At(self.waited_ms).duration().unwrap_or_default();
        Exec {
            script: self.script,
            args: self.args,
            cwd: self.cwd,
            env: self.env,
            stdin: std::mem::take(&mut request.payload.bytes),
            since: request.since.checked_sub(waited).unwrap_or(request.since),
            timeout: self.timeout_ms.duration(),
            max_output_bytes: self.max_output_bytes.finite(),
            cancel: request.cancel.clone(),
            on_output: relay.map(|relay| Arc::new(move |stream, bytes: &[u8]| relay.push(stream, bytes)) as _),
            on_overdue: None,
            heir: None,
        }
    }
}

pub fn serve(mut request: Request) {
    let (params, sandbox) = match request.params::<Params>().and_then(|params| Ok((params, request.sandbox()?.clone())))
    {
        Ok(found) => found,
        Err(error) => return request.reply_with(|_| Err(error)),
    };
    let Params { binary, shell, stdin_on_demand, given_up, job_timeout_ms, .. } = params;
    let mut exec = params.into_exec(&mut request);
    if given_up {
        return request.reply_with(|_| Ok(reply(exec.never_started("the shell's earlier calls"), None, binary)));
    }
    let (host, id) = (request.host.clone(), request.id);
    exec.on_overdue = Some(Arc::new(move |output| host.reply(id, Ok(reply(output, None, binary)))));
    exec.heir = job_timeout_ms.map(|limit| {
        let (host, sandbox) = (request.host.clone(), Arc::downgrade(&sandbox));
        Arc::new(JobHeir { host, id, sandbox, timeout: limit.duration(), binary }) as _
    });
    let Some(local) = sandbox.in_process().cloned() else {
        return request.reply_with(|_| {
            if shell.is_some() || stdin_on_demand {
                sandbox.backend_as::<InProcess>("lasting shells")?;
            }
            Ok(reply(sandbox.backend.exec(&exec)?, None, binary))
        });
    };
    drop(sandbox);
    let (exec, runner) = (Arc::new(exec), local.clone());
    let script = exec.clone();
    let run = move |seat| {
        request.reply_with(|request| {
            let stdin = stdin_on_demand.then(|| input::on_demand(open::callbacks(request)));
            let sandbox = request.take_sandbox()?;
            let shell = shell.map(|number| sandbox.shells.lock().entry(number).or_default().clone());
            drop(sandbox);
            let output = runner.run_script(seat, &script, shell.clone(), stdin)?;
            Ok(reply(output, shell.as_deref(), binary))
        });
    };
    match Seat::take(Kind::Call) {
        Some(seat) => run(Some(seat)),
        None => local.await_seat(Kind::Call, &exec, run),
    }
}

/// Makes a job of what a request's script leaves running, and answers the request then.
struct JobHeir {
    host: Arc<Host>,
    id: u32,
    sandbox: Weak<Sandbox>,
    timeout: Option<Duration>,
    binary: bool,
}

impl Heir for JobHeir {
    fn adopt(&self) -> Option<(String, Exec)> {
        self.sandbox.upgrade()?.jobs.adopt(self.timeout)
    }

    fn answer(&self, label: &str, output: Output) {
        let json =
            json!({ "exitCode": output.exit_code, "stopped": output.stopped.map(Stopped::as_str), "job": label });
        self.host.requests.lock().remove(&self.id);
        self.host.reply(self.id, Ok(Message { json: json.to_string(), ..reply(output, None, self.binary) }));
    }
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
