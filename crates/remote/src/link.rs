//! A data plane: the few things that differ between ways of reaching a machine. The rest is built on them.

use std::cell::Cell;
use std::io::Read;
use std::time::Duration;

use sunaba_backend::posix::quote;
use sunaba_backend::{Cancel, Error, ErrorKind, FileWriter, Result, Stream};
pub(crate) use sunaba_protocol::TerminalSize as Size;

use crate::runtime::Patience;

/// Takes a program's output as it arrives.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(Stream, &[u8]);

/// A bash program for a link to run.
pub(crate) struct Run<'a> {
    pub program: &'a str,
    /// It runs a caller's script, so it should see what the login profile sets.
    pub login: bool,
    /// Ends the wait, not the program.
    pub patience: &'a Patience,
    /// For a caller that wants to hear when a failure is known to have come before the program was sent.
    pub unsent: Option<&'a Cell<bool>>,
}

impl<'a> Run<'a> {
    /// A program of our own.
    pub fn new(program: &'a str, patience: &'a Patience) -> Self {
        Self { program, login: false, patience, unsent: None }
    }

    pub fn note_unsent(&self) {
        self.unsent.inspect(|unsent| unsent.set(true));
    }
}

pub(crate) trait Link: Send + Sync {
    /// Runs a program of up to 64 KiB once and gives its exit code. After an error, it may or may not have run.
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32>;

    /// Whether the service relays commands: it records them, and keeps only their text, with stderr mixed in.
    fn is_relayed(&self) -> bool {
        false
    }

    /// Where work belongs, if the service says so.
    fn directory(&self) -> Option<&str> {
        None
    }

    /// Reads the file at an absolute path.
    fn download(&self, path: &str) -> Result<Box<dyn Read + Send>>;

    /// Whether `download` reads what the account's own programs would: with its rights, and also in `/proc`.
    fn downloads_as_user(&self) -> bool {
        true
    }

    /// Creates or replaces the file at an absolute path.
    fn upload(&self, path: &str) -> Result<Box<dyn FileWriter>>;

    /// Starts the bash file `program` so that it outlives the connection. `shell` runs a command on the machine.
    fn start_job(&self, _label: &str, program: &str, shell: &dyn Fn(&str) -> Result<()>) -> Result<()> {
        shell(&format!("set -m; $(command -v setsid) \"$BASH\" {} </dev/null >/dev/null 2>&1 &", quote(program)))
    }

    /// Waits for a job to end by asking the service, for at most `limit`. Returns `false` if it cannot be asked.
    fn watch_job(&self, _label: &str, _limit: Duration, _cancel: &Cancel) -> bool {
        false
    }

    /// Opens an interactive shell that first runs `setup`.
    fn terminal(&self, _setup: &str, _size: Size) -> Result<Box<dyn Terminal>> {
        Err(unsupported("a terminal"))
    }

    /// Makes a port of the machine reachable at a loopback port of this one, which it returns.
    fn forward(&self, _port: u16) -> Result<u16> {
        Err(unsupported("exposing a port"))
    }

    /// Drops the connections, which ends the waits on them.
    fn close(&self) {}
}

/// What a terminal's reader gets next.
#[derive(Debug)]
pub enum TerminalEvent {
    /// Bytes for the screen.
    Data(Vec<u8>),
    /// The shell ended with this code.
    Exit(i32),
}

/// An interactive shell. One thread may read while others write.
pub trait Terminal: Send + Sync {
    /// Blocks until there is something to show.
    fn read(&self) -> Result<TerminalEvent>;

    /// Types `bytes`.
    fn write(&self, bytes: &[u8]) -> Result<()>;

    /// Tells the shell of a new size.
    fn resize(&self, size: Size) -> Result<()>;

    /// Ends this shell and nothing else on the machine. A blocked reader gets [`TerminalEvent::Exit`].
    fn close(&self);
}

/// The exit code of a terminal that its caller closed: a hang-up.
pub(crate) const HUNG_UP: i32 = 129;

pub(crate) fn unsupported(what: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("this backend does not support {what}"))
        .with_hint("`capabilities` says what a sandbox can do, and each provider's page what it offers.")
}
