//! The embedder's JavaScript, called from a sandbox: commands, the approver and provided mounts.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Map, Value, json};
use sunaba_backend::Cancel;
use sunaba_process::{Approver, Errno, Failure, HostProgram, OpenOptions, Outcome, Process, Task};
use sunaba_vfs::{DirEntry, Directory, FileType, Handle, Metadata, Step, Timestamp, bytes_file, path};

use crate::host::{Answered, Host, Question};

/// One sandbox's handlers in JavaScript.
#[derive(Clone)]
pub struct Callbacks {
    pub host: Arc<Host>,
    pub sandbox: u32,
}

fn text(bytes: &[u8]) -> Value {
    String::from_utf8_lossy(bytes).into()
}

impl Callbacks {
    pub fn ask(&self, topic: &str, input: Value, bytes: Option<Vec<u8>>) -> Question {
        self.host.ask(self.sandbox, topic, input, bytes)
    }

    pub fn program(&self, name: String) -> HostProgram {
        let callbacks = self.clone();
        Arc::new(move |process| callbacks.run_command(&name, process))
    }

    fn run_command(&self, name: &str, process: &Process) -> Outcome {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Ended {
            exit_code: u8,
            stdout_length: usize,
            read_stdin: bool,
        }
        let stdin = process.stream(0).map_or(Ok(Vec::new()), |stdin| process.reader(stdin).read_all())?;
        let args: Value = process.args().iter().skip(1).map(|arg| text(arg)).collect();
        let env: Map<_, _> =
            process.env.iter().map(|(name, value)| (String::from_utf8_lossy(name).into(), text(value))).collect();
        let input = json!({ "name": name, "args": args, "cwd": text(process.cwd()), "env": env });
        let answer = process.task().block_on(self.ask("command", input, Some(stdin.clone())))?;
        let Answered { value, bytes } = answer.map_err(|thrown| Failure::new(thrown.message))?;
        let ended: Ended = serde_json::from_value(value).map_err(Failure::new)?;
        // So that a command in a `while read` loop does not swallow the loop's input.
        if !ended.read_stdin && !stdin.is_empty() {
            process.descriptor(0)?.unread(&stdin)?;
        }
        let (stdout, stderr) = bytes.split_at(ended.stdout_length.min(bytes.len()));
        process.stdout().write_all(stdout)?;
        if !stderr.is_empty() {
            process.write(2, stderr)?;
        }
        Ok(ended.exit_code)
    }

    pub fn approver(&self) -> Approver {
        let callbacks = self.clone();
        Arc::new(move |process, args| {
            let input =
                json!({ "args": args.iter().map(|arg| text(arg)).collect::<Value>(), "cwd": text(process.cwd()) });
            match process.task().block_on(callbacks.ask("approve", input, None)).map_err(|errno| errno.to_string())? {
                Ok(Answered { value: Value::String(reason), .. }) => Err(reason),
                Ok(_) => Ok(()),
                Err(thrown) => Err(thrown.message),
            }
        })
    }

    /// The root of the mount whose provider JavaScript keeps under `target`.
    pub fn provided(&self, target: &str) -> Arc<dyn Directory> {
        Arc::new(Provided { callbacks: self.clone(), target: target.into(), path: b"/".to_vec() })
    }
}

/// How long a provider may take over a call that has no deadline of its own.
const PROVIDER_TIMEOUT: Duration = Duration::from_secs(60);

struct Provided {
    callbacks: Callbacks,
    target: Arc<str>,
    path: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    #[serde(default)]
    name: String,
    directory: bool,
    #[serde(default)]
    size: u64,
    #[serde(default)]
    mtime_ms: f64,
}

impl Entry {
    fn kind(&self) -> FileType {
        if self.directory { FileType::Directory } else { FileType::File }
    }
}

impl Provided {
    fn call(&self, method: &str, name: &[u8]) -> Result<Answered, Errno> {
        let path = path::normalize(&self.path, name);
        let question = self.callbacks.ask(
            "provider",
            json!({ "target": &*self.target, "method": method, "path": text(&path) }),
            None,
        );
        let answer = match Task::current() {
            Some(task) => task.block_on(question)?,
            None => block_outside_a_call(question, &self.callbacks.host.gone)?,
        };
        answer.map_err(|thrown| thrown.code.as_deref().and_then(Errno::from_name).unwrap_or(Errno::EIO))
    }
}

fn block_outside_a_call<F: Future>(future: F, gone: &Cancel) -> Result<F::Output, Errno> {
    let (mut future, deadline) = (std::pin::pin!(future), Instant::now() + PROVIDER_TIMEOUT);
    sunaba_process::wait::with_waker(|waker| {
        let _registration = gone.register(waker.clone());
        loop {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(waker)) {
                return Ok(output);
            }
            if gone.is_cancelled() || !sunaba_process::wait::park(Some(deadline)) {
                return Err(Errno::ETIMEDOUT);
            }
        }
    })
}

impl Directory for Provided {
    fn descend(&self, name: &[u8]) -> Result<Step, Errno> {
        if !self.stat(name)?.is_dir() {
            return Err(Errno::ENOTDIR);
        }
        let (callbacks, target) = (self.callbacks.clone(), self.target.clone());
        Ok(Step::Directory(Arc::new(Self { callbacks, target, path: path::join(&self.path, name) })))
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata, Errno> {
        let entry: Entry = serde_json::from_value(self.call("stat", name)?.value).map_err(|_| Errno::EIO)?;
        let modified = Timestamp::from_nanos((entry.mtime_ms * 1e6) as i128);
        Ok(Metadata::synthetic(entry.kind(), if entry.directory { 0o555 } else { 0o444 }, entry.size, modified))
    }

    fn list(&self) -> Result<Vec<DirEntry>, Errno> {
        let entries: Vec<Entry> = serde_json::from_value(self.call("readdir", b".")?.value).map_err(|_| Errno::EIO)?;
        Ok(entries.into_iter().map(|entry| DirEntry { kind: entry.kind(), name: entry.name.into() }).collect())
    }

    fn open(&self, name: &[u8], _: &OpenOptions) -> Result<Handle, Errno> {
        if self.stat(name)?.is_dir() { Err(Errno::EISDIR) } else { Ok(bytes_file(self.call("readFile", name)?.bytes)) }
    }
}
