//! A machine with bash, reached over a [`Link`]. Calls, files and jobs are bash programs, so they are written once and
//! behave alike on every service.

mod bulk;
mod call;
mod files;
pub(crate) mod frames;
mod jobs;
mod watch;

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use sunaba_backend::posix::{self, quote};
use sunaba_backend::{Cancel, Error, ErrorKind, Result, Stream};

pub(crate) use watch::Watch;

use crate::http::unreadable;
use crate::link::{Link, Run, Sink};
use crate::runtime::{Patience, retrying, unique_name};

/// Linux takes 128 KiB in one argument or variable. A relayed program is also an argument on this host, where Windows
/// takes 32 KiB in all.
const MAX_INLINE: usize = 60 << 10;
const MAX_RELAYED_INLINE: usize = 8 << 10;
const MAX_ANSWER_BYTES: usize = 64 << 20;
const QUERY_TIME: Duration = Duration::from_secs(60);

pub(crate) struct Machine {
    pub link: Arc<dyn Link>,
    pub cwd: String,
    env: Vec<(String, String)>,
    /// A private directory for the calls and jobs of this working directory.
    state: String,
    /// The options of its `stat` that print the mode in hex, the size and the time.
    stat_format: String,
    pub has_tar: bool,
}

/// What one of our own programs did.
#[derive(Default)]
struct Answer {
    code: i32,
    stdout: Vec<u8>,
    stderr: Vec<u8>,
}

impl Answer {
    fn complaint(&self) -> String {
        String::from_utf8_lossy(&self.stderr).trim().to_owned()
    }

    fn success(self, doing: &str) -> Result<Vec<u8>> {
        if self.code == 0 {
            return Ok(self.stdout);
        }
        Err(Error::new(ErrorKind::Api, format!("cannot {doing} (exit code {}): {}", self.code, self.complaint())))
    }
}

impl Machine {
    /// Makes the working directory and the state directory, unless `cancel` ends the wait.
    pub fn open(link: Arc<dyn Link>, cwd: Option<&str>, env: Vec<(String, String)>, cancel: &Cancel) -> Result<Self> {
        let mut machine =
            Self { link, cwd: String::new(), env, state: String::new(), stat_format: String::new(), has_tar: false };
        let base = machine.link.directory().unwrap_or(".");
        let program = format!("base={} cwd={}\n{}", quote(base), quote(cwd.unwrap_or(".")), include_str!("open.sh"));
        let answer = retrying(|| machine.command_until(&program, &Patience::new(cancel, Some(QUERY_TIME))))?;
        if answer.code == 127 {
            return Err(Error::new(ErrorKind::Unsupported, format!("cannot run bash there: {}", answer.complaint()))
                .with_hint("Install bash on the machine."));
        }
        let answer = answer.success("prepare the working directory")?;
        // A login script may have printed something first.
        let answer = String::from_utf8_lossy(&answer);
        let [.., cwd, state, stat_format, tar] = answer.split('\0').collect::<Vec<_>>()[..] else {
            return Err(unreadable("the machine", "no working directory"));
        };
        (machine.cwd, machine.state, machine.stat_format) = (cwd.to_owned(), state.to_owned(), stat_format.to_owned());
        machine.has_tar = !tar.is_empty();
        Ok(machine)
    }

    /// Runs a short program that is harmless to repeat.
    fn query(&self, program: &str) -> Result<Answer> {
        retrying(|| self.command(program, QUERY_TIME))
    }

    /// Runs a program of our own once.
    fn command(&self, program: &str, limit: Duration) -> Result<Answer> {
        self.command_until(program, &Patience::within(limit))
    }

    fn command_until(&self, program: &str, outer: &Patience) -> Result<Answer> {
        let patience = Patience { cancel: Cancel::new(), deadline: outer.deadline };
        let _registration = outer.cancel.register(watch::relay(&patience.cancel));
        let mut answer = Answer::default();
        let program = format!("export LC_ALL=C\n{program}");
        let code = self.run(&Run::new(&program, &patience), &mut |stream, bytes| {
            let kept = if stream == Stream::Stdout { &mut answer.stdout } else { &mut answer.stderr };
            if kept.len() > MAX_ANSWER_BYTES { patience.cancel.cancel() } else { kept.extend_from_slice(bytes) }
        });
        if patience.cancel.is_cancelled() && !outer.cancel.is_cancelled() {
            return Err(unreadable("the machine", "an answer of over 64 MiB"));
        }
        Ok(Answer { code: code?, ..answer })
    }

    /// Runs a program of any length with exact, separate output, whatever the link keeps.
    fn run(&self, run: &Run<'_>, sink: Sink<'_>) -> Result<i32> {
        let relayed = self.link.is_relayed();
        let mut program = if relayed { frames::wrap(run.program) } else { run.program.to_owned() };
        // A caller's script and variables may hold secrets, which must stay out of the service's records.
        if program.len() > if relayed { MAX_RELAYED_INLINE } else { MAX_INLINE } || (relayed && run.login) {
            let path = quote(&self.stash(program.as_bytes()).inspect_err(|_| run.note_unsent())?);
            program = format!("program=$(cat {path}) && rm -f {path} && eval \"$program\"");
        }
        let run = Run { program: &program, ..*run };
        if !relayed {
            return self.link.run(&run, sink);
        }
        let mut decoder = frames::Decoder::default();
        self.link.run(&run, &mut |stream, text| {
            if stream == Stream::Stdout {
                decoder.feed(text, sink);
            }
        })?;
        decoder.finish()
    }

    /// A fresh path in the state directory.
    fn scratch(&self) -> String {
        format!("{}/calls/{}", self.state, unique_name())
    }

    /// Puts `data` in a new private file, which its user removes.
    fn stash(&self, data: &[u8]) -> Result<String> {
        let path = self.scratch();
        retrying(|| {
            let mut file = self.link.upload(&path)?;
            file.write_all(data)?;
            file.finish()
        })?;
        Ok(path)
    }

    fn absolute(&self, path: &str) -> String {
        posix::join(&self.cwd, path)
    }
}
