//! SSH to a Merv machine, where a wrapper records each command, merges its output and gives it no input.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use sunaba_backend::posix::quote;
use sunaba_backend::{Cancel, FileWriter, Result};

use super::brain::{Brain, NAME};
use crate::http::{Endpoint, array};
use crate::link::{Link, Run, Sink};
use crate::runtime::Patience;
use crate::ssh::Client;

/// The longest that `sandbox.runs` should be asked to wait.
const MAX_POLL_SECONDS: u64 = 45;
/// Merv's own watcher leaves this much between polls.
const POLL_GAP: Duration = Duration::from_secs(5);

pub(super) struct Relayed {
    ssh: Arc<Client>,
    brain: Arc<Brain>,
    id: String,
    directory: String,
    /// Wait addresses that the server has disowned.
    dead_urls: Mutex<Vec<String>>,
}

impl Relayed {
    pub fn new(ssh: Arc<Client>, brain: Arc<Brain>, id: &str, directory: &str) -> Self {
        Self { ssh, brain, id: id.to_owned(), directory: directory.to_owned(), dead_urls: Mutex::default() }
    }

    /// Whether the server saw the run end. The job's own files stay the judge of how.
    fn watch(&self, label: &str, patience: &Patience) -> Result<bool> {
        let running =
            |runs: Vec<Value>| runs.into_iter().find(|run| run["label"] == label && run["status"] == "running");
        let Some(run) = running(runs(&self.brain, &self.id, 0, &patience.cancel)?) else { return Ok(false) };
        if let Some(url) = run["wait_url"].as_str().filter(|url| !self.dead_urls.lock().iter().any(|dead| dead == url))
        {
            match verdict(url, patience).as_deref() {
                Some("done") => return Ok(true),
                Some("no_such_run") => self.dead_urls.lock().push(url.to_owned()),
                _ => {}
            }
        }
        match patience.left().as_secs().min(MAX_POLL_SECONDS) {
            0 => Ok(false),
            seconds => Ok(running(runs(&self.brain, &self.id, seconds, &patience.cancel)?).is_none()),
        }
    }
}

pub(super) fn runs(brain: &Brain, id: &str, wait_seconds: u64, cancel: &Cancel) -> Result<Vec<Value>> {
    let arguments = json!({ "sandbox_uid": id, "wait_seconds": wait_seconds });
    array(NAME, brain.sandbox_tool("sandbox.runs", arguments, true, cancel)?["runs"].take())
}

/// The word after `MERV_RUNS_WAIT`. The address is its own credential, so it gets no key.
fn verdict(url: &str, patience: &Patience) -> Option<String> {
    let mut answer = match Endpoint::new(NAME, url).ok()?.get(&[]).repeatable(false).patience(patience.clone()).send() {
        Ok(answer) => answer,
        Err(failure) => return (failure.status == Some(410)).then(|| "no_such_run".to_owned()),
    };
    answer.patience = patience.clone();
    let mut lines = BufReader::new(answer.take(1 << 20)).lines().map_while(std::io::Result::ok);
    lines.find_map(|line| Some(line.strip_prefix("MERV_RUNS_WAIT ")?.split(' ').next()?.to_owned()))
}

impl Link for Relayed {
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        self.ssh.execute(run.program, &[], run, sink)
    }

    fn is_relayed(&self) -> bool {
        true
    }

    fn directory(&self) -> Option<&str> {
        Some(&self.directory)
    }

    fn download(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        self.ssh.download(path)
    }

    fn upload(&self, path: &str) -> Result<Box<dyn FileWriter>> {
        self.ssh.upload(path)
    }

    fn start_job(&self, label: &str, program: &str, shell: &dyn Fn(&str) -> Result<()>) -> Result<()> {
        // Through a file, since the run's supervisor could hold a pipe open.
        let (program, said) = (quote(program), quote(&format!("{program}.launch")));
        shell(&format!(
            "merv_run {label} -- bash {program} </dev/null >{said} 2>&1 || {{ code=$?; cat {said}; exit $code; }}"
        ))
    }

    fn watch_job(&self, label: &str, limit: Duration, cancel: &Cancel) -> bool {
        let start = Instant::now();
        // A watcher that fails says nothing about the job.
        self.watch(label, &Patience::new(cancel, Some(limit))).unwrap_or(false)
            || start.elapsed() >= POLL_GAP.min(limit)
    }

    fn forward(&self, port: u16) -> Result<u16> {
        self.ssh.forward(port)
    }

    fn close(&self) {
        self.ssh.close();
    }
}
