//! Work that outlives a call. [`Jobs`] holds the rules that every backend shares; a [`Runner`] does the running.

mod threads;

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
pub use sunaba_protocol::JobState as State;

use crate::{Backend, Cancel, Error, ErrorKind, Exec, Result, Stream};

/// The most that one call of [`Jobs::logs`] returns of each stream.
pub const MAX_LOG_BYTES: usize = 1 << 20;

/// What is known of a job.
#[derive(Clone, Debug, PartialEq)]
pub struct Receipt {
    /// Its name.
    pub label: String,
    /// Where it stands.
    pub state: State,
    /// Set when it is [`State::Finished`].
    pub exit_code: Option<i32>,
    /// In milliseconds since 1970.
    pub started_ms: Option<u64>,
    /// In milliseconds since 1970.
    pub finished_ms: Option<u64>,
    /// The last one-line JSON object in the final 50 lines of stdout, as JSON text. Lists leave it out.
    pub summary: Option<String>,
}

impl Receipt {
    /// A receipt with no exit code and no times.
    pub fn new(label: &str, state: State) -> Self {
        Self { label: label.to_owned(), state, exit_code: None, started_ms: None, finished_ms: None, summary: None }
    }
}

/// A position in both of a job's streams, in bytes. It prints as, and parses from, the text that JavaScript holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    /// The position in stdout.
    pub stdout: u64,
    /// The position in stderr.
    pub stderr: u64,
}

impl std::fmt::Display for Cursor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.stdout, self.stderr)
    }
}

impl std::str::FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parsed = text.split_once(':').and_then(|(out, err)| Some((out.parse().ok()?, err.parse().ok()?)));
        parsed.map(|(stdout, stderr)| Self { stdout, stderr }).ok_or_else(|| {
            Error::validation(format!("{text:?} is not a log cursor"))
                .with_hint("Pass the cursor of an earlier logs().")
        })
    }
}

/// A piece of a job's output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Logs {
    /// From descriptor 1.
    pub stdout: Vec<u8>,
    /// From descriptor 2.
    pub stderr: Vec<u8>,
    /// Pass this as `since` to get what follows.
    pub cursor: Cursor,
    /// Bytes that were asked for are missing from the start: they are no longer kept, or were too many.
    pub truncated: bool,
    /// More was already written after `cursor`.
    pub more: bool,
}

/// Which bytes of a stream to read. At most [`MAX_LOG_BYTES`] are returned.
#[derive(Clone, Copy, Debug)]
pub enum Window {
    /// The first ones from this position on.
    From(u64),
    /// The last ones, but none before this position.
    Last(u64),
}

impl Window {
    /// Where the window starts in a stream of `size` bytes.
    pub fn start(self, size: u64) -> u64 {
        match self {
            Self::From(start) => start.min(size),
            Self::Last(start) => start.min(size).max(size.saturating_sub(MAX_LOG_BYTES as u64)),
        }
    }
}

/// The bytes in a [`Window`].
#[derive(Clone, Debug, Default)]
pub struct Slice {
    /// The position of the first byte.
    pub start: u64,
    /// The bytes.
    pub bytes: Vec<u8>,
    /// How much the job has written to this stream.
    pub size: u64,
}

/// One way to run jobs. Labels reach it already checked.
pub trait Runner: Send + Sync {
    /// Starts `exec`, whose cancel token, callback and output limit mean nothing here. A label that was used before
    /// fails with [`label_used`].
    fn start(&self, label: &str, exec: Exec) -> Result<()>;

    /// Makes a job of processes that already run, under the settings of `exec`; see [`Heir::adopt`](crate::Heir::adopt).
    fn adopt(&self, _label: &str, _exec: Exec) -> Option<Exec> {
        None
    }

    /// Whether labels may have letters of any script: they are then neither file names nor parts of addresses.
    fn takes_any_letters(&self) -> bool {
        false
    }

    /// The receipt without its summary. An unknown label fails with [`no_such_job`].
    fn status(&self, label: &str) -> Result<Receipt>;

    /// Every job, oldest first.
    fn list(&self) -> Result<Vec<Receipt>>;

    /// Reads from one stream.
    fn read(&self, label: &str, stream: Stream, window: Window) -> Result<Slice>;

    /// Stops the job's processes and returns when they are gone. A job that has ended is left as it is.
    fn cancel(&self, label: &str) -> Result<()>;

    /// Blocks until the job may have ended, but no longer than `limit` or until `cancel`. It has been waited for
    /// during `waited`, so that polling can slow down.
    fn pause(&self, _label: &str, waited: Duration, limit: Duration, cancel: &Cancel) {
        cancel.sleep((waited / 4).clamp(Duration::from_millis(100), Duration::from_secs(15)).min(limit));
    }

    /// Ends the jobs that cannot outlive the sandbox.
    fn close(&self) {}
}

/// The error for a label that is started twice.
pub fn label_used(label: &str) -> Error {
    Error::validation(format!("the job label '{label}' was already used"))
        .with_hint("A label works once: choose a new one, or look the job up by this one.")
}

/// The error for a label that was never started.
pub fn no_such_job(label: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("no job is labelled '{label}'"))
        .with_hint("List the jobs to see their labels.")
}

/// The jobs of one sandbox.
pub struct Jobs {
    runner: Arc<dyn Runner>,
}

impl Jobs {
    /// Starts nothing, and never blocks.
    pub fn new(backend: Arc<dyn Backend>) -> Self {
        let runner = backend.clone().job_runner();
        Self { runner: runner.unwrap_or_else(|| Arc::new(threads::Threads::new(backend))) }
    }

    /// Starts a job and returns its label, which is made up if none is given. `exec.timeout` limits the whole job.
    pub fn start(&self, label: Option<&str>, exec: Exec) -> Result<String> {
        let label = label.map_or_else(made_up_label, str::to_owned);
        self.runner.start(self.checked(&label)?, exec)?;
        Ok(label)
    }

    /// Makes a job of processes that already run, if there is room for one; see [`Heir::adopt`](crate::Heir::adopt).
    pub fn adopt(&self, timeout: Option<Duration>) -> Option<(String, Exec)> {
        let label = made_up_label();
        let exec = self.runner.adopt(&label, Exec { timeout, ..Exec::new("") })?;
        Some((label, exec))
    }

    fn checked<'a>(&self, label: &'a str) -> Result<&'a str> {
        checked(label, self.runner.takes_any_letters())
    }

    /// The job's receipt as of now.
    pub fn status(&self, label: &str) -> Result<Receipt> {
        let mut receipt = self.runner.status(self.checked(label)?)?;
        if matches!(receipt.state, State::Finished | State::Cancelled) {
            receipt.summary = match self.runner.read(label, Stream::Stdout, Window::Last(0)) {
                Ok(slice) => summary(&slice.bytes),
                // The exit code can be known of a machine that is gone.
                Err(error) if error.kind == ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
        }
        Ok(receipt)
    }

    /// Every job, oldest first.
    pub fn list(&self) -> Result<Vec<Receipt>> {
        self.runner.list()
    }

    /// The output after `since`, or only its last `tail` lines of each stream.
    pub fn logs(&self, label: &str, since: Cursor, tail: Option<usize>) -> Result<Logs> {
        // Asked before the streams are read: if the job had ended by then, they are complete.
        let running = self.runner.status(self.checked(label)?)?.state == State::Running;
        let mut logs = Logs::default();
        let mut read = |stream, since| -> Result<(Vec<u8>, u64)> {
            let window = if tail.is_some() { Window::Last(since) } else { Window::From(since) };
            let Slice { start, mut bytes, size } = self.runner.read(label, stream, window)?;
            let more = start + (bytes.len() as u64) < size;
            // Half a character waits for the next read, unless nothing more will come.
            if running || more {
                bytes.truncate(whole_characters(&bytes));
            }
            let end = start + bytes.len() as u64;
            let skipped = tail.map_or(0, |lines| start_of_last_lines(&bytes, lines));
            // If `tail` has dropped lines, then all that it asked for were there.
            logs.truncated |= start > since && skipped == 0;
            logs.more |= more;
            Ok((bytes.split_off(skipped), end))
        };
        let (stdout, stdout_end) = read(Stream::Stdout, since.stdout)?;
        let (stderr, stderr_end) = read(Stream::Stderr, since.stderr)?;
        Ok(Logs { stdout, stderr, cursor: Cursor { stdout: stdout_end, stderr: stderr_end }, ..logs })
    }

    /// Waits for the job to end. After `timeout` it returns the receipt of a job that is still running. Neither that
    /// nor `cancel` stops the job.
    pub fn wait(&self, label: &str, timeout: Option<Duration>, cancel: &Cancel) -> Result<Receipt> {
        let start = Instant::now();
        loop {
            let receipt = self.status(label)?;
            let left = timeout.unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
            if receipt.state != State::Running || left.is_zero() {
                return Ok(receipt);
            }
            self.runner.pause(label, start.elapsed(), left, cancel);
            if cancel.is_cancelled() {
                return Err(Error::aborted(&format!("the wait for job '{label}'")).with_hint("The job itself goes on."));
            }
        }
    }

    /// Stops the job if it is running, and gives its receipt.
    pub fn cancel(&self, label: &str) -> Result<Receipt> {
        self.runner.cancel(self.checked(label)?)?;
        self.status(label)
    }

    /// Ends the jobs that cannot outlive the sandbox, and waits for them. Call it before [`Backend::close`].
    pub fn close(&self) {
        self.runner.close();
    }
}

fn made_up_label() -> String {
    format!("job-{:08x}", fastrand::u32(..))
}

/// On other machines, labels become file names and parts of addresses.
fn checked(label: &str, any_letters: bool) -> Result<&str> {
    let allowed = |c: char| c.is_alphanumeric() && (any_letters || c.is_ascii()) || "._-".contains(c);
    if (1..=128).contains(&label.chars().count()) && !label.starts_with(['.', '-']) && label.chars().all(allowed) {
        return Ok(label);
    }
    let letters = if any_letters { "letters" } else { "ASCII letters" };
    Err(Error::validation(format!("{label:?} is not a job label"))
        .with_hint(format!("Use up to 128 {letters}, digits, '.', '_' and '-', not starting with '.' or '-'.")))
}

fn start_of_last_lines(bytes: &[u8], lines: usize) -> usize {
    let Some(earlier) = lines.checked_sub(1) else { return bytes.len() };
    let body = bytes.strip_suffix(b"\n").unwrap_or(bytes);
    (0..body.len()).rev().filter(|&at| body[at] == b'\n').nth(earlier).map_or(0, |at| at + 1)
}

/// The length of `bytes` without a UTF-8 character that has only begun, which the next read will have whole.
fn whole_characters(bytes: &[u8]) -> usize {
    let begun = |at: &usize| {
        std::str::from_utf8(&bytes[*at..]).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (bytes.len().saturating_sub(3)..bytes.len()).find(begun).unwrap_or(bytes.len())
}

/// The last one-line JSON object in the final 50 lines of `stdout`.
pub fn summary(stdout: &[u8]) -> Option<String> {
    let lines = stdout[start_of_last_lines(stdout, 50)..].rsplit(|&byte| byte == b'\n');
    let mut texts = lines.filter_map(|line| std::str::from_utf8(line.trim_ascii()).ok());
    texts.find(|line| serde_json::from_str::<Map<String, Value>>(line).is_ok()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_is_the_last_object_near_the_end() {
        assert_eq!(summary(b"{\"a\":1}\n {\"b\":2}\r\n[3]\n{oops}\n").as_deref(), Some("{\"b\":2}"));
        assert_eq!(summary(format!("{{}}\n{}", "x\n".repeat(49)).as_bytes()).as_deref(), Some("{}"));
        assert_eq!(summary(format!("{{}}\n{}", "x\n".repeat(50)).as_bytes()), None);
    }

    #[test]
    fn a_cut_never_splits_a_character() {
        let text = "a\u{e9}砂\u{1f600}z";
        for cut in 0..=text.len() {
            assert_eq!(whole_characters(&text.as_bytes()[..cut]), text.floor_char_boundary(cut));
        }
        assert_eq!(whole_characters(b"a\xff"), 2);
    }

    #[test]
    fn labels_cannot_be_paths_or_options() {
        for label in ["", "..", "a/b", "-x", "a b", "砂", &"a".repeat(129)] {
            assert!(checked(label, false).is_err(), "{label}");
        }
        assert!(checked("fit-1.b_2", false).is_ok());
        assert!(checked("月报-1", true).is_ok() && checked("月/报", true).is_err());
    }
}
