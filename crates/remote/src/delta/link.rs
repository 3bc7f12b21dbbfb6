//! Commands and files through `delta-cli`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::Value;
use sunaba_backend::posix::quote;
use sunaba_backend::{Error, ErrorKind, FileWriter, Result, Stream};

use super::cli::{Cli, NAME};
use super::plan::MAX_MINUTES;
use crate::http::{field, unreadable};
use crate::link::{Link, Run, Sink};
use crate::machine::frames;
use crate::runtime::{Patience, retrying, unique_name};

/// `run` is for work of this long at most.
const SHORT_SECONDS: u64 = 60;

#[derive(Clone)]
pub(super) struct Through {
    pub cli: Cli,
    pub id: String,
    pub directory: String,
}

/// Output so far. Line ends are dropped, since some versions lose them and frames do not need them.
#[derive(Default)]
struct Relay {
    passed: usize,
    tail: String,
}

impl Relay {
    fn pass(&mut self, text: &str, skip: usize, sink: Sink<'_>) {
        let text: String = text.chars().filter(|c| c.is_ascii() && !matches!(c, '\r' | '\n')).skip(skip).collect();
        sink(Stream::Stdout, text.as_bytes());
        self.passed += text.len();
        self.tail += &text;
        self.tail.drain(..self.tail.len().saturating_sub(256));
    }

    fn is_whole(&self) -> bool {
        self.tail.contains(frames::END)
    }
}

impl Through {
    /// The JSON log of a command that has ended.
    pub fn read_log(&self, path: &str) -> Result<Value> {
        let read = self.cli.ask(&["sandbox", "read", &self.id, &format!("--path={path}")])?;
        serde_json::from_str(field(NAME, &read, "content")?)
            .map_err(|_| unreadable(NAME, "a log file that is not JSON"))
    }

    fn poll_until_finished(&self, execution: &str, patience: &Patience) -> Result<Value> {
        let start = Instant::now();
        loop {
            let snapshot = self.cli.ask(&["sandbox", "logs", &self.id, &format!("--execution-id={execution}")])?;
            if snapshot["finished"] == true {
                return Ok(snapshot);
            }
            patience
                .pause("the command", start.elapsed().clamp(Duration::from_millis(500), Duration::from_secs(15)))?;
        }
    }

    /// Runs a transfer, which takes as long as it takes.
    fn transfer(&self, verb: &str, remote: String, local_flag: &str, local: &Spool) -> Result<Value> {
        let mut local_arg = OsString::from(local_flag);
        local_arg.push(local.file());
        let args = ["sandbox".into(), verb.into(), OsString::from(&self.id), remote.into(), local_arg];
        self.cli.stream(&args, &Patience::within(Duration::from_secs(6 * 3600)), &mut |_| {})?.data()
    }
}

impl Link for Through {
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        let seconds = run.patience.left().as_secs().saturating_add(1).min(MAX_MINUTES * 60);
        // Which shell reads the command is not documented.
        let (command, timeout) = (format!("--command=bash -c {}", quote(run.program)), format!("--timeout={seconds}"));
        let verb: &[&str] = if seconds <= SHORT_SECONDS { &["run", &self.id] } else { &["run-bg", &self.id, "--wait"] };
        let (mut relay, mut execution, mut ending) = (Relay::default(), Value::Null, None);
        let printed = self.cli.stream(
            &[&["sandbox"], verb, &[&command, &timeout]].concat(),
            run.patience,
            &mut |mut frame| {
                match frame["type"].as_str() {
                    Some("init") => execution = frame["execution_id"].take(),
                    // The vendor does not name the field.
                    Some("stdout") => relay.pass(
                        ["data", "content", "text", "line"]
                            .iter()
                            .find_map(|name| frame[name].as_str())
                            .unwrap_or_default(),
                        0,
                        sink,
                    ),
                    Some("complete") => ending = Some(frame),
                    _ => {}
                }
            },
        )?;
        if relay.is_whole() {
            return Ok(0);
        }
        let data = printed.envelope().map(|mut envelope| envelope["data"].take()).unwrap_or_default();
        let ending = match (ending, execution.as_str().or(data["execution_id"].as_str())) {
            (Some(complete), _) => complete,
            // An old server sends no frames.
            (None, _) if data["finished"] == true => data,
            (None, Some(execution)) => self.poll_until_finished(execution, run.patience).map_err(|error| {
                Error::new(
                    ErrorKind::Network,
                    format!("the stream of execution {execution} ended early, and then: {error}"),
                )
            })?,
            (None, None) => return printed.data().and(Err(unreadable(NAME, "no outcome for the command"))),
        };
        let log = match ending["log_file"].as_str() {
            Some(path) if !ending["stdout"].as_str().is_some_and(|text| text.contains(frames::END)) => {
                self.read_log(path)?
            }
            _ => ending,
        };
        relay.pass(log["stdout"].as_str().unwrap_or_default(), relay.passed, sink);
        if !relay.is_whole() {
            sink(Stream::Stdout, log["stderr"].as_str().or(log["error"].as_str()).unwrap_or_default().as_bytes());
        }
        Ok(log["exit_code"].as_i64().unwrap_or(-1) as i32)
    }

    fn is_relayed(&self) -> bool {
        true
    }

    fn directory(&self) -> Option<&str> {
        Some(&self.directory)
    }

    fn download(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        let spool = Spool::new()?;
        self.transfer("pull", format!("--source={path}"), "--target=", &spool)?;
        if spool.file().is_dir() {
            return Err(Error::fs("EISDIR", "open", path));
        }
        let file = File::open(spool.file()).map_err(|_| unreadable(NAME, "no file for a pull"))?;
        Ok(Box::new(Spooled { file, spool, destination: None }))
    }

    fn upload(&self, path: &str) -> Result<Box<dyn FileWriter>> {
        let spool = Spool::new()?;
        Ok(Box::new(Spooled {
            file: File::create(spool.file())?,
            spool,
            destination: Some((self.clone(), path.to_owned())),
        }))
    }

    /// What a command leaves in the background dies with it, so a job must be a command of its own.
    fn start_job(&self, _label: &str, program: &str, _shell: &dyn Fn(&str) -> Result<()>) -> Result<()> {
        let (command, timeout) =
            (format!("--command=bash {}", quote(program)), format!("--timeout={}", MAX_MINUTES * 60));
        field(NAME, &self.cli.call(&["sandbox", "run-bg", &self.id, &command, &timeout])?, "execution_id").map(drop)
    }
}

/// A private temporary directory: the tool moves files, not streams.
struct Spool(PathBuf);

impl Spool {
    fn new() -> Result<Self> {
        let directory = std::env::temp_dir().join(format!("sunaba-delta-{}", unique_name()));
        crate::lease::private_directory()
            .create(&directory)
            .map_err(|error| Error::io(error, "mkdir", &directory.to_string_lossy()))?;
        Ok(Self(directory))
    }

    fn file(&self) -> PathBuf {
        self.0.join("file")
    }
}

impl Drop for Spool {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

struct Spooled {
    // First, so that it is closed before its directory is removed.
    file: File,
    spool: Spool,
    destination: Option<(Through, String)>,
}

impl Read for Spooled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read(buffer)
    }
}

impl Write for Spooled {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl FileWriter for Spooled {
    fn finish(self: Box<Self>) -> Result<()> {
        let Some((link, path)) = &self.destination else { return Ok(()) };
        let written = retrying(|| link.transfer("write", format!("--path={path}"), "--source=", &self.spool))?;
        let size = self.file.metadata()?.len();
        if written["size"].as_u64().is_some_and(|arrived| arrived != size) {
            return Err(Error::new(
                ErrorKind::Api,
                format!("Delta stored {} bytes for a file of {size}", written["size"]),
            )
            .with_hint("Versions of delta-cli up to 1.1.21 may damage binary files: update it."));
        }
        Ok(())
    }
}
