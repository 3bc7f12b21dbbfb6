//! A call of a script, and the rules for its output that all backends share.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::{Cancel, Error, Result, Stopped, Stream};

/// Sees output as it is written. It may block, which slows the script down. A chunk may split a character.
pub type OnOutput = Arc<dyn Fn(Stream, &[u8]) + Send + Sync>;

/// Takes over the background processes that a script leaves running.
pub trait Heir: Send + Sync {
    /// Makes a job for them, if it can. Gives its label, and the settings that hold from now on: the time limit, the
    /// cancel token, `on_output`, and `on_overdue`, which must get the job's result.
    fn adopt(&self) -> Option<(String, Exec)>;

    /// Gets the script's own result, after `adopt`. What `exec` returns later is then void.
    fn answer(&self, label: &str, output: Output);
}

/// A script and how to run it.
#[derive(Clone)]
pub struct Exec {
    /// The shell source.
    pub script: String,
    /// `$1`, `$2` and so on.
    pub args: Vec<String>,
    /// Where it starts, if not in the sandbox's working directory; relative to that directory.
    pub cwd: Option<String>,
    /// Variables over those of the sandbox.
    pub env: Vec<(String, String)>,
    /// All of its input.
    pub stdin: Vec<u8>,
    /// When the caller asked. Time spent waiting since then counts against `timeout`.
    pub since: Instant,
    /// `None` is no limit.
    pub timeout: Option<Duration>,
    /// The most that is kept of stdout and stderr together; more stops the script. With `None` nothing is kept and
    /// there is no limit: output goes only to `on_output`.
    pub max_output_bytes: Option<usize>,
    /// Stops the script as [`Stopped::Aborted`].
    pub cancel: Cancel,
    /// Sees exactly the bytes that [`Output`] would hold, the line about a stop included.
    pub on_output: Option<OnOutput>,
    /// May get the result early, if the script is slow to end after a stop. What `exec` returns later is then void.
    pub on_overdue: Option<Arc<dyn Fn(Output) + Send + Sync>>,
    /// Without one, and on all backends but the in-process one, background processes end with the script.
    pub heir: Option<Arc<dyn Heir>>,
}

impl Exec {
    /// The time that a script gets unless told otherwise.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
    /// The output that a script may write unless told otherwise.
    pub const DEFAULT_MAX_OUTPUT_BYTES: usize = 32 << 20;

    /// A call with the default limits and no input.
    pub fn new(script: impl Into<String>) -> Self {
        Self {
            script: script.into(),
            args: Vec::new(),
            cwd: None,
            env: Vec::new(),
            stdin: Vec::new(),
            since: Instant::now(),
            timeout: Some(Self::DEFAULT_TIMEOUT),
            max_output_bytes: Some(Self::DEFAULT_MAX_OUTPUT_BYTES),
            cancel: Cancel::new(),
            on_output: None,
            on_overdue: None,
            heir: None,
        }
    }

    /// When it must be stopped.
    pub fn deadline(&self) -> Option<Instant> {
        self.since.checked_add(self.timeout?)
    }

    /// The result of a script that was given up while it waited for `what`.
    pub fn never_started(&self, what: &str) -> Output {
        let is_late = self.deadline().is_some_and(|deadline| deadline <= Instant::now());
        let collector = Collector::new(self);
        collector.remark(&format!("the script never started: it was waiting for {what}"));
        collector.finish(0, Some(if is_late { Stopped::Timeout } else { Stopped::Aborted }))
    }

    /// Refuses what no real process can be given.
    pub fn check_for_process(&self) -> Result<()> {
        if let Some((name, _)) = self.env.iter().find(|(name, _)| name.is_empty() || name.contains(['=', '\0'])) {
            return Err(Error::validation(format!("{name:?} is not a name for an environment variable")));
        }
        let values = self.env.iter().map(|(_, value)| value);
        if values.chain([&self.script]).chain(&self.args).chain(&self.cwd).any(|text| text.contains('\0')) {
            return Err(Error::validation("a script, argument, directory or variable cannot hold a NUL character")
                .with_hint("Pass binary data as stdin or in a file."));
        }
        Ok(())
    }
}

/// What a script did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    /// What it wrote to descriptor 1.
    pub stdout: Vec<u8>,
    /// What it wrote to descriptor 2, then a line that names the cause if it was stopped.
    pub stderr: Vec<u8>,
    /// 128 plus the signal's number if one ended it.
    pub exit_code: i32,
    /// Set if it did not end by itself.
    pub stopped: Option<Stopped>,
}

/// Gathers the output of one call, up to its limit. Any thread may write to it.
pub struct Collector {
    limit: Option<usize>,
    timeout: Option<Duration>,
    on_output: Option<OnOutput>,
    state: Mutex<Collected>,
}

#[derive(Default)]
struct Collected {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    stderr_mid_line: bool,
    overflowed: bool,
    finished: bool,
}

impl Collector {
    /// An empty collector with the limits and the callback of `exec`.
    pub fn new(exec: &Exec) -> Self {
        let on_output = exec.on_output.clone();
        Self { limit: exec.max_output_bytes, timeout: exec.timeout, on_output, state: Mutex::default() }
    }

    /// Takes what fits of `bytes`. Returns `false` once something did not: the backend must then stop the script.
    #[must_use]
    pub fn write(&self, stream: Stream, bytes: &[u8]) -> bool {
        let mut state = self.state.lock();
        if state.overflowed || state.finished {
            return false;
        }
        let room = self.limit.map_or(usize::MAX, |limit| limit.saturating_sub(state.stdout.len() + state.stderr.len()));
        state.overflowed = bytes.len() > room;
        self.append(&mut state, stream, &bytes[..bytes.len().min(room)]);
        !state.overflowed
    }

    /// Adds a line of sunaba's own to stderr, whatever the limit.
    pub fn remark(&self, text: &str) {
        let mut state = self.state.lock();
        if !state.finished {
            self.append_remark(&mut state, text);
        }
    }

    fn append_remark(&self, state: &mut Collected, text: &str) {
        let line = format!("{}sunaba: {text}\n", if state.stderr_mid_line { "\n" } else { "" });
        self.append(state, Stream::Stderr, line.as_bytes());
    }

    /// The result of the call. A stop replaces the exit code and adds its line; an overflow is a stop even if the
    /// script ended before the backend could act on it. Later writes are dropped.
    pub fn finish(&self, exit_code: i32, stopped: Option<Stopped>) -> Output {
        let mut state = self.state.lock();
        state.finished = true;
        let stopped = if state.overflowed { Some(Stopped::Output) } else { stopped };
        if let Some(stopped) = stopped {
            self.append_remark(&mut state, &self.explain(stopped));
        }
        Output {
            stdout: std::mem::take(&mut state.stdout),
            stderr: std::mem::take(&mut state.stderr),
            exit_code: stopped.map_or(exit_code, Stopped::exit_code),
            stopped,
        }
    }

    // The callback runs under the lock, so that it sees chunks in the order in which they are kept.
    fn append(&self, state: &mut Collected, stream: Stream, bytes: &[u8]) {
        let Some(&last) = bytes.last() else { return };
        if stream == Stream::Stderr {
            state.stderr_mid_line = last != b'\n';
        }
        if self.limit.is_some() {
            match stream {
                Stream::Stdout => state.stdout.extend_from_slice(bytes),
                Stream::Stderr => state.stderr.extend_from_slice(bytes),
            }
        }
        if let Some(on_output) = &self.on_output {
            on_output(stream, bytes);
        }
    }

    fn explain(&self, stopped: Stopped) -> String {
        match stopped {
            Stopped::Timeout => {
                format!("timeout: stopped after the time limit of {} ms", self.timeout.unwrap_or_default().as_millis())
            }
            Stopped::Aborted => "aborted: stopped by the caller".to_owned(),
            Stopped::Output => format!(
                "output limit: stopped after {} bytes; redirect long output to a file",
                self.limit.unwrap_or_default()
            ),
            Stopped::Memory => "memory limit: stopped for using too much memory".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_that_fits_exactly_is_no_stop() {
        let collector = Collector::new(&Exec { max_output_bytes: Some(4), ..Exec::new("") });
        assert!(collector.write(Stream::Stdout, b"ab") && collector.write(Stream::Stderr, b"cd"));
        assert_eq!(
            collector.finish(3, None),
            Output { stdout: "ab".into(), stderr: "cd".into(), exit_code: 3, stopped: None }
        );
    }

    #[test]
    fn an_overflow_keeps_the_start_and_names_the_cause() {
        let collector = Collector::new(&Exec { max_output_bytes: Some(4), ..Exec::new("") });
        assert!(!collector.write(Stream::Stderr, b"abcde"));
        let output = collector.finish(0, None);
        assert!(output.stderr.starts_with(b"abcd\nsunaba: output limit"));
        assert_eq!((output.exit_code, output.stopped), (137, Some(Stopped::Output)));
    }
}
