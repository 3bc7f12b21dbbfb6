//! `exec`, and its streamed output.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use sunaba_backend::{Exec, Heir, Output, Stream};
use sunaba_local::inprocess::{InProcess, LastingShell};
use sunaba_process::admission::{Kind, Seat};
use sunaba_protocol::{
    Bytes, Ending, ExecParams, ExecReply, FullEnding, Limit, Message, MessageKind, Outgoing, OutputEvent, Part,
    ShellFacts,
};
use sunaba_text::utf8::into_text;

use crate::host::Host;
use crate::open::Sandbox;
use crate::request::Request;
use crate::{input, open};

/// A script waits when this much of its output has not reached JavaScript.
const MAX_UNDELIVERED: usize = 1 << 20;
const MAX_UNDELIVERED_CHUNKS: usize = 1024;

/// The script of `params`, with the input, the start and the cancelling of `request`.
pub fn prepare(params: ExecParams, request: &mut Request) -> Exec {
    let relay = (params.streamed == Some(true)).then(|| Relay::new(request));
    let waited = params.waited_ms.and_then(|waited| Limit::At(waited).duration()).unwrap_or_default();
    Exec {
        script: params.script,
        args: params.args.unwrap_or_default(),
        cwd: params.cwd,
        env: params.env.unwrap_or_default(),
        stdin: std::mem::take(&mut request.payload.bytes),
        since: request.since.checked_sub(waited).unwrap_or(request.since),
        timeout: params.timeout_ms.duration(),
        max_output_bytes: params.max_output_bytes.finite(),
        cancel: request.cancel.clone(),
        on_output: relay.map(|relay| Arc::new(move |stream, bytes: &[u8]| relay.push(stream, bytes)) as _),
        on_overdue: None,
        heir: None,
    }
}

pub fn serve(mut request: Request, params: ExecParams) {
    let sandbox = match request.sandbox() {
        Ok(sandbox) => sandbox.clone(),
        Err(error) => return request.reply_with(|_| Err(error)),
    };
    let ExecParams { shell, job_timeout_ms, .. } = params;
    let [binary, stdin_on_demand, given_up] =
        [params.binary, params.stdin_on_demand, params.given_up].map(Option::unwrap_or_default);
    let mut exec = prepare(params, &mut request);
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
        self.host.requests.lock().remove(&self.id);
        self.host.reply(self.id, Ok(reply_naming(output, None, Some(label.to_owned()), self.binary)));
    }
}

fn reply(output: Output, shell: Option<&LastingShell>, binary: bool) -> Message {
    let shell = shell.map(|shell| ShellFacts { cwd: shell.directory(), exited: shell.has_exited() });
    reply_naming(output, shell, None, binary)
}

fn reply_naming(output: Output, shell: Option<ShellFacts>, job: Option<String>, binary: bool) -> Message {
    let Output { stdout, stderr, exit_code, stopped } = output;
    let value = match (stopped, &shell, &job) {
        (None, None, None) => Ending::Code(exit_code),
        _ => Ending::Full(FullEnding { exit_code, stopped, shell, job }),
    };
    let part = |bytes| if binary { Part::Bytes(bytes) } else { Part::Text(into_text(bytes)) };
    ExecReply { value, parts: [part(stdout), part(stderr)] }.into_message()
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
            self.host.send_later(MessageKind::Event, self.request, move || relay.deliver().into_message());
        }
    }

    fn deliver(&self) -> OutputEvent {
        let Undelivered { chunks, .. } = std::mem::take(&mut *self.undelivered.lock());
        self.delivered.notify_all();
        let (value, parts) = chunks.into_iter().map(|(stream, bytes)| (stream, Bytes(bytes))).unzip();
        OutputEvent { value, parts }
    }
}
