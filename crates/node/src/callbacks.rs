//! The embedder's JavaScript, called from a sandbox: commands, the approver and provided mounts.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use sunaba_backend::Cancel;
use sunaba_process::{Approver, Errno, Failure, HostProgram, OpenOptions, Outcome, Process, Task};
use sunaba_protocol::{
    ApprovalCall, Approve, CommandCall, ListProvided, ProvidedPath, ProvidedStats, ReadProvided, RunCommand,
    StatProvided, Topic,
};
use sunaba_text::utf8::text;
use sunaba_vfs::{DirEntry, Directory, FileType, Handle, Metadata, Step, Timestamp, bytes_file, path};

use crate::host::{Answered, Host, Question};

/// One sandbox's handlers in JavaScript.
#[derive(Clone)]
pub struct Callbacks {
    pub host: Arc<Host>,
    pub sandbox: u32,
}

impl Callbacks {
    pub fn ask<T: Topic>(&self, input: T::Input, bytes: Option<Vec<u8>>) -> Question<T> {
        self.host.ask(self.sandbox, input, bytes)
    }

    pub fn program(&self, name: String) -> HostProgram {
        let callbacks = self.clone();
        Arc::new(move |process| callbacks.run_command(&name, process))
    }

    fn run_command(&self, name: &str, process: &Process) -> Outcome {
        let stdin = process.stream(0).map_or(Ok(Vec::new()), |stdin| process.reader(stdin).read_all())?;
        let call = CommandCall {
            name: name.to_owned(),
            args: process.args().iter().skip(1).map(|arg| text(arg).into_owned()).collect(),
            cwd: text(process.cwd()).into_owned(),
            env: process.env.iter().map(|(name, value)| (text(name).into_owned(), text(value).into_owned())).collect(),
        };
        let answer = process.task().block_on(self.ask::<RunCommand>(call, Some(stdin.clone())))?;
        let Answered { value: ended, bytes } = answer.map_err(|thrown| Failure::new(thrown.message))?;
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
            let call = ApprovalCall {
                args: args.iter().map(|arg| text(arg).into_owned()).collect(),
                cwd: text(process.cwd()).into_owned(),
            };
            let answer = process.task().block_on(callbacks.ask::<Approve>(call, None));
            match answer.map_err(|errno| errno.to_string())? {
                Ok(Answered { value: reason, .. }) => reason.map_or(Ok(()), Err),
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

fn kind_of(directory: bool) -> FileType {
    if directory { FileType::Directory } else { FileType::File }
}

impl Provided {
    fn call<T: Topic<Input = ProvidedPath>>(&self, name: &[u8]) -> Result<Answered<T::Answer>, Errno> {
        let path = text(&path::normalize(&self.path, name)).into_owned();
        let question = self.callbacks.ask::<T>(ProvidedPath { target: self.target.to_string(), path }, None);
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
        let ProvidedStats { directory, size, mtime_ms } = self.call::<StatProvided>(name)?.value;
        let modified = Timestamp::from_nanos((mtime_ms.unwrap_or(0.0) * 1e6) as i128);
        Ok(Metadata::synthetic(kind_of(directory), if directory { 0o555 } else { 0o444 }, size.unwrap_or(0), modified))
    }

    fn list(&self) -> Result<Vec<DirEntry>, Errno> {
        let entries = self.call::<ListProvided>(b".")?.value;
        Ok(entries
            .into_iter()
            .map(|entry| DirEntry { kind: kind_of(entry.directory), name: entry.name.into() })
            .collect())
    }

    fn open(&self, name: &[u8], _: &OpenOptions) -> Result<Handle, Errno> {
        if self.stat(name)?.is_dir() {
            Err(Errno::EISDIR)
        } else {
            Ok(bytes_file(self.call::<ReadProvided>(name)?.bytes))
        }
    }
}
