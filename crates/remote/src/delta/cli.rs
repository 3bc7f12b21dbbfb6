//! Runs `delta-cli` and reads what it prints: stream frames on lines that start with `data:`, then a JSON envelope.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::Value;
use sunaba_backend::{Error, ErrorKind, Result};
use tokio::sync::mpsc;

use crate::http::unreadable;
use crate::runtime::{Patience, retrying};

pub(super) const NAME: &str = "delta-cli";
const CALL_TIME: Duration = Duration::from_secs(300);
/// A `complete` frame repeats all of a command's output, in base64.
const MAX_LINE_BYTES: u64 = 128 << 20;

#[derive(Clone)]
pub(super) struct Cli {
    pub program: String,
    /// Credentials go here, never into an argument.
    pub env: Vec<(&'static str, String)>,
}

/// What one run printed besides its frames.
#[derive(Default)]
pub(super) struct Printed {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Cli {
    pub fn spawn(&self, args: &[impl AsRef<OsStr>], stdout: Stdio, stderr: Stdio) -> Result<Child> {
        let mut command = Command::new(&self.program);
        command.args(args).envs(self.env.iter().cloned()).stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        // The tool prefers a key, so an inherited one would override a token that the caller chose.
        if self.env.iter().all(|(name, _)| *name != "DELTA_INFRA_API_KEY") {
            command.env_remove("DELTA_INFRA_API_KEY");
        }
        // Ctrl-C must not reach it: an interrupted create loses the new machine's id.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0800_0000); // CREATE_NO_WINDOW
        command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => Error::new(
                ErrorKind::Unsupported,
                format!("delta-cli is not installed: '{}' was not found", self.program),
            )
            .with_hint("Install it as its vendor describes, or set `cliPath`."),
            _ => Error::io(error, "spawn", &self.program),
        })
    }

    /// The `data` of a call that is safe to repeat.
    pub fn ask(&self, args: &[impl AsRef<OsStr>]) -> Result<Value> {
        retrying(|| self.call(args))
    }

    pub fn call(&self, args: &[impl AsRef<OsStr>]) -> Result<Value> {
        self.stream(args, &Patience::within(CALL_TIME), &mut |_| {})?.data()
    }

    /// Gives each frame to `on_frame`. When patience runs out the tool is killed, which does not stop a remote command.
    pub fn stream(
        &self,
        args: &[impl AsRef<OsStr>],
        patience: &Patience,
        on_frame: &mut dyn FnMut(Value),
    ) -> Result<Printed> {
        let mut child = Running(self.spawn(args, Stdio::piped(), Stdio::piped())?);
        let (sender, mut lines) = mpsc::channel(16);
        forward(child.0.stdout.take(), true, sender.clone())?;
        forward(child.0.stderr.take(), false, sender)?;
        let mut printed = Printed::default();
        while let Some((is_stdout, line)) = patience.wait(NAME, lines.recv())? {
            let kept = if is_stdout { &mut printed.stdout } else { &mut printed.stderr };
            match line.strip_prefix(b"data:").filter(|_| is_stdout) {
                Some(frame) => serde_json::from_slice(frame).into_iter().for_each(&mut *on_frame),
                None if line.trim_ascii().is_empty() => {}
                None if kept.len() as u64 > MAX_LINE_BYTES => return Err(unreadable(NAME, "too much output")),
                None => kept.extend(line),
            }
        }
        Ok(printed)
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Its exit code says nothing that its envelope does not.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    is_stdout: bool,
    sender: mpsc::Sender<(bool, Vec<u8>)>,
) -> io::Result<()> {
    let mut pipe = BufReader::new(pipe.ok_or(io::ErrorKind::BrokenPipe)?);
    let pass_on = move || {
        loop {
            let mut line = Vec::new();
            let length = pipe.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).unwrap_or(0);
            if length == 0 || sender.blocking_send((is_stdout, line)).is_err() {
                break;
            }
        }
    };
    std::thread::Builder::new().name("sunaba-delta".to_owned()).spawn(pass_on).map(drop)
}

impl Printed {
    /// It may span lines, follow warnings, and be on either stream.
    pub fn envelope(&self) -> Option<Value> {
        [&self.stdout, &self.stderr].into_iter().find_map(|text| {
            let starts = (0..text.len()).filter(|&at| text[at] == b'{' && (at == 0 || text[at - 1] == b'\n'));
            let first_value =
                |at: usize| serde_json::Deserializer::from_slice(&text[at..]).into_iter::<Value>().next()?.ok();
            starts.filter_map(first_value).find(|value| value["ok"].is_boolean())
        })
    }

    pub fn data(&self) -> Result<Value> {
        let Some(mut envelope) = self.envelope() else {
            let said: String = String::from_utf8_lossy(&[&self.stderr[..], &self.stdout[..]].concat())
                .trim()
                .chars()
                .take(500)
                .collect();
            return Err(unreadable(NAME, &format!("no result: {said}")));
        };
        if envelope["ok"] == true {
            return Ok(envelope["data"].take());
        }
        let error = &envelope["error"];
        let kind = match error["type"].as_str().unwrap_or_default() {
            "validation" => ErrorKind::Validation,
            "auth" => ErrorKind::Auth,
            "permission" => ErrorKind::Permission,
            "not_found" => ErrorKind::NotFound,
            "network" => ErrorKind::Network,
            "timeout" => ErrorKind::Timeout,
            _ => ErrorKind::Api,
        };
        let request = error["request_id"].as_str().map(|id| format!(" (request {id})")).unwrap_or_default();
        let message = format!(
            "Delta: {}{request}",
            error["message"].as_str().or(error["type"].as_str()).unwrap_or("no reason was given")
        );
        Err(Error { hint: error["hint"].as_str().map(str::to_owned), ..Error::new(kind, message) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_envelope_may_follow_warnings_on_either_stream() {
        let text = b"warning: {old}\n{\n \"ok\": false,\n \"error\":\n{\"type\": \"auth\"}\n}\nbye".to_vec();
        for printed in
            [Printed { stdout: text.clone(), stderr: vec![] }, Printed { stdout: vec![], stderr: text.clone() }]
        {
            assert_eq!(printed.data().unwrap_err().kind, ErrorKind::Auth);
        }
    }

    #[test]
    fn a_cut_envelope_is_no_success() {
        let text = br#"{"ok":true,"data":{"a":1}}"#;
        assert!((0..text.len()).all(|cut| Printed { stdout: text[..cut].to_vec(), stderr: vec![] }.data().is_err()));
    }
}
