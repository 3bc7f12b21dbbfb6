//! envd, the agent inside E2B's and Bailian's sandboxes. It is given its own token, never an API key.

mod connect;
mod upload;

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use connect::Events;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sunaba_backend::{Cancel, Error, ErrorKind, FileWriter, Result, Stream};

use crate::http::{Endpoint, Failure, Request, unreadable};
use crate::link::{HUNG_UP, Link, Run, Sink, Size, Terminal, TerminalEvent};
use crate::runtime::Patience;

pub(crate) const PORT: u16 = 49983;
const NAME: &str = "envd";
/// From this version on, the user may be left to the template.
const DEFAULT_USER: [u32; 3] = [0, 4, 0];
const RAW_UPLOAD: [u32; 3] = [0, 5, 7];

/// How to reach one envd.
pub(crate) struct Address<'a> {
    pub url: &'a str,
    pub id: &'a str,
    pub token: Option<&'a str>,
    /// If it is not known, only what every version has is used.
    pub version: Option<&'a str>,
    pub user: Option<&'a str>,
}

#[derive(Clone)]
pub(crate) struct Envd {
    endpoint: Endpoint,
    version: Vec<u32>,
    user: Option<String>,
}

enum Event {
    Started(u64),
    Data(Stream, Vec<u8>),
    Ended(i32),
}

impl Envd {
    pub fn new(address: &Address<'_>) -> Result<Self> {
        let version: Vec<u32> = address.version.unwrap_or("0").split('.').map_while(|part| part.parse().ok()).collect();
        let old = address.version.is_some() && version[..] < DEFAULT_USER[..];
        let user = address.user.or(old.then_some("user")).map(str::to_owned);
        let mut endpoint = Endpoint::new(NAME, address.url)?
            .with_header("e2b-sandbox-id", address.id)?
            .with_header("e2b-sandbox-port", &PORT.to_string())?;
        if let Some(token) = address.token {
            endpoint = endpoint.with_header("x-access-token", token)?;
        }
        if let Some(user) = &user {
            endpoint = endpoint
                .with_header("authorization", &format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:"))))?;
        }
        Ok(Self { endpoint, version, user })
    }

    fn rpc(&self, method: &str) -> Request {
        self.endpoint.post(&["process.Process", method]).header("connect-protocol-version", "1")
    }

    /// Starts bash. The program travels in a variable, which other users cannot read as they can an argument.
    fn start(&self, options: &[&str], program: &str, mut request: Value, patience: &Patience) -> Result<Events> {
        let args = [options, &["-c", r#"program=$SUNABA_PROGRAM; unset SUNABA_PROGRAM; eval "$program""#]].concat();
        request["process"] = json!({ "cmd": "/bin/bash", "args": args, "envs": { "SUNABA_PROGRAM": program } });
        let start =
            self.rpc("Start").header("keepalive-ping-interval", "50").header("connect-content-encoding", "identity");
        Events::open(start, &request, patience)
    }

    fn files(&self, request: Request, path: &str) -> Request {
        let request = request.query("path", path);
        self.user.iter().fold(request, |request, user| request.query("username", user))
    }
}

impl Link for Envd {
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        // Old versions keep stdin open whatever they are told.
        let program = format!("exec </dev/null\n{}", run.program);
        let mut events =
            self.start(if run.login { &["-l"] } else { &[] }, &program, json!({ "stdin": false }), run.patience)?;
        loop {
            match next_event(&mut events)? {
                Event::Started(_) => {}
                Event::Data(stream, bytes) => sink(stream, &bytes),
                Event::Ended(code) => {
                    events.finish();
                    return Ok(code);
                }
            }
        }
    }

    fn download(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.files(self.endpoint.get(&["files"]), path).send()?))
    }

    /// It reads as root, and trusts the size that a file claims.
    fn downloads_as_user(&self) -> bool {
        false
    }

    fn upload(&self, path: &str) -> Result<Box<dyn FileWriter>> {
        let request = self.files(self.endpoint.post(&["files"]), path);
        Ok(Box::new(upload::Upload::new(request, path, self.version[..] >= RAW_UPLOAD[..])))
    }

    fn terminal(&self, setup: &str, size: Size) -> Result<Box<dyn Terminal>> {
        let program = format!("export TERM=xterm-256color LANG=C.UTF-8 LC_ALL=C.UTF-8; {setup}; exec /bin/bash -i");
        let closed = Cancel::new();
        let mut events = self.start(&["-l"], &program, json!({ "pty": pty(size) }), &Patience::new(&closed, None))?;
        let Event::Started(pid) = next_event(&mut events)? else { return Err(unreadable(NAME, "no process id")) };
        Ok(Box::new(Pty { envd: self.clone(), pid, events: Mutex::new(events), typing: Mutex::new(()), closed }))
    }
}

fn next_event(events: &mut Events) -> Result<Event> {
    loop {
        let message =
            events.next()?.ok_or_else(|| Error::new(ErrorKind::Network, "envd ended the stream before the process"))?;
        let event = &message["event"];
        if let Some(pid) = event["start"]["pid"].as_u64() {
            return Ok(Event::Started(pid));
        }
        if event["end"].is_object() {
            // Zero is left out, and a signal is -1 with only its description.
            return Ok(Event::Ended(
                event["end"]["exitCode"].as_i64().map_or(0, |code| if code < 0 { 137 } else { code as i32 }),
            ));
        }
        for (name, stream) in [("stdout", Stream::Stdout), ("pty", Stream::Stdout), ("stderr", Stream::Stderr)] {
            if let Some(text) = event["data"][name].as_str() {
                let bytes = BASE64_STANDARD.decode(text).map_err(|_| unreadable(NAME, "output that is not base64"))?;
                return Ok(Event::Data(stream, bytes));
            }
        }
    }
}

fn pty(size: Size) -> Value {
    json!({ "size": { "cols": size.columns, "rows": size.rows } })
}

struct Pty {
    envd: Envd,
    pid: u64,
    events: Mutex<Events>,
    /// Input keeps its order only if it is sent one request at a time.
    typing: Mutex<()>,
    closed: Cancel,
}

impl Pty {
    fn send(&self, method: &str, name: &str, value: Value) -> Result<Value, Failure> {
        self.envd.rpc(method).json(&json!({ "process": { "pid": self.pid }, name: value })).call()
    }
}

impl Terminal for Pty {
    fn read(&self) -> Result<TerminalEvent> {
        loop {
            return match next_event(&mut self.events.lock()) {
                Ok(Event::Started(_)) => continue,
                Ok(Event::Data(_, bytes)) => Ok(TerminalEvent::Data(bytes)),
                _ if self.closed.is_cancelled() => Ok(TerminalEvent::Exit(HUNG_UP)),
                Ok(Event::Ended(code)) => {
                    // Its process id may be given to another process now.
                    self.closed.cancel();
                    Ok(TerminalEvent::Exit(code))
                }
                Err(error) => Err(error),
            };
        }
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        let _typing = self.typing.lock();
        Ok(self.send("SendInput", "input", json!({ "pty": BASE64_STANDARD.encode(bytes) })).map(drop)?)
    }

    fn resize(&self, size: Size) -> Result<()> {
        Ok(self.send("Update", "pty", pty(size)).map(drop)?)
    }

    fn close(&self) {
        if !self.closed.is_cancelled() {
            self.closed.cancel();
            // If this fails, the shell or its machine is gone or out of reach.
            let _ = self.send("SendSignal", "signal", "SIGNAL_SIGKILL".into());
        }
    }
}
