//! Running commands: a recipe's, here or beside others, and those of `$(shell)`.

use std::task::Poll;

use bstr::ByteSlice;
use sunaba_process::{Child, Environment, Errno, Exit, Process, Signal};

use crate::make::{Make, Result, Text};
use crate::rules::Id;
use crate::variables::{Origin, Variable};
use crate::words::words;

/// A command that starts with one of these needs the shell, even without a special character.
const SHELL_WORDS: &str = ". : alias bg break case cd command continue eval exec exit export fc fg for getopts hash if jobs \
    login logout read readonly return set shift test times trap type ulimit umask unalias unset wait while";

/// The program that runs commands, with its flags.
pub struct Shell(Vec<Text>);

impl Shell {
    pub fn is_bourne(&self) -> bool {
        let mut names = self.0.iter().map(|word| sunaba_vfs::path::basename(word));
        names.any(|name| matches!(name, b"sh" | b"bash" | b"dash" | b"ksh" | b"zsh"))
    }

    /// As GNU make, this starts a plain command itself, which shows in the message for a missing one.
    fn command_line(&self, command: &[u8]) -> Vec<Text> {
        let plain = Vec::from_iter(words(command).map(Text::from));
        let is_plain = self.0 == [&b"/bin/sh"[..], b"-c"]
            && command.find_byteset("#;\"'*?[]&|<>(){}$`^~!\\\n").is_none()
            && plain
                .first()
                .is_some_and(|name| !name.contains(&b'=') && !words(SHELL_WORDS.as_bytes()).any(|it| it == name));
        if is_plain { plain } else { self.0.iter().cloned().chain([command.to_vec()]).collect() }
    }

    /// Turns a forked process into `command`.
    fn exec(&self, process: &mut Process, make: &str, command: &[u8]) -> u8 {
        let line = self.command_line(command);
        let name = line.first().cloned().unwrap_or_default();
        process.exec(line).unwrap_or_else(|errno| {
            let hint = process.absence_hint(&name).map(|hint| format!("{hint}\n")).unwrap_or_default();
            let _ = process.write(2, format!("{make}: {}: {errno}\n{hint}", name.as_bstr()).as_bytes());
            127
        })
    }
}

pub struct Step {
    pub command: Text,
    /// `Makefile:3: target`.
    pub label: String,
    pub is_echoed: bool,
    pub runs: bool,
    pub ignores_errors: bool,
}

/// An expanded recipe. It needs nothing more of the makefiles, so it can move to another thread.
pub struct Job {
    pub steps: Vec<Step>,
    pub shell: Shell,
    pub environment: Environment,
    pub make: String,
    /// Its failure is not reported.
    pub is_quiet: bool,
    /// Under `-q`, where status 1 is a sub-make's answer and no error.
    pub is_question: bool,
}

/// How a recipe ended. A job that runs beside others reports it as its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    Killed,
    FoundStale,
}

impl Ending {
    fn of(exit: Option<Exit>) -> Self {
        let mut endings = [Self::Succeeded, Self::Failed, Self::FoundStale].into_iter();
        endings.find(|&ending| exit == Some(Exit::Status(ending as u8))).unwrap_or(Self::Killed)
    }
}

impl Job {
    fn run(&self, process: &Process) -> Result<Ending> {
        for step in &self.steps {
            if step.is_echoed {
                process.stdout().write_line(&step.command, b'\n')?;
            }
            if !step.runs {
                continue;
            }
            let mut child = process.fork();
            child.env = self.environment.clone();
            let (ending, reason) = match child.run(|child| self.shell.exec(child, &self.make, &step.command)) {
                Exit::Status(0) => continue,
                Exit::Status(1) if self.is_question && !step.ignores_errors => return Ok(Ending::FoundStale),
                Exit::Status(status) => (Ending::Failed, format!("Error {status}")),
                Exit::Signal(signal) => (Ending::Killed, signal.description().to_string()),
            };
            let (stars, note) = if step.ignores_errors { ("", " (ignored)") } else { ("*** ", "") };
            if !self.is_quiet {
                process.write(2, format!("{}: {stars}[{}] {reason}{note}\n", self.make, step.label).as_bytes())?;
            }
            if !step.ignores_errors {
                return Ok(ending);
            }
        }
        Ok(Ending::Succeeded)
    }
}

struct Running {
    id: Id,
    child: Child,
    was_pretended: bool,
}

#[derive(Default)]
pub struct Jobs {
    running: Vec<Running>,
    /// How many commands have been started, and how many recipes have ended.
    pub started: usize,
    pub ended: usize,
    /// How often the goals have been walked.
    pub pass: u64,
    /// Set while an optional makefile is made, which may fail in silence.
    pub tolerates_failure: bool,
}

impl Drop for Jobs {
    /// Jobs are left only if make itself is killed.
    fn drop(&mut self) {
        self.running.iter().for_each(|job| job.child.task().signal(Signal::TERM));
    }
}

impl Make<'_> {
    pub fn shell(&mut self) -> Result<Shell> {
        let line = [self.value_of(b"SHELL")?, self.value_of(b".SHELLFLAGS")?].join(&b' ');
        Ok(Shell(words(&line).map(Text::from).collect()))
    }

    fn slots(&self) -> usize {
        // The recipes' own pipelines count against the same limit on processes.
        let most = (self.process.system().max_processes / 4).max(1);
        if self.rules.is_declared(".NOTPARALLEL") || self.settings.syncs_output() {
            1
        } else {
            self.settings.jobs.min(most)
        }
    }

    pub fn await_free_slot(&mut self) -> Result<()> {
        while self.jobs.running.len() >= self.slots() {
            self.await_job()?;
        }
        Ok(())
    }

    pub fn run_job(&mut self, id: Id, job: Job, was_pretended: bool) -> Result<()> {
        if self.slots() == 1 || !job.steps.iter().any(|step| step.runs) {
            let ending = job.run(self.process)?;
            return self.conclude(id, ending, was_pretended);
        }
        let child = self.process.fork().start_attached(move |process| job.run(process).unwrap_or(Ending::Failed) as u8);
        let child = child.map_err(|errno| self.fatal_at(None, format_args!("fork: {errno}")))?;
        self.jobs.running.push(Running { id, child, was_pretended });
        Ok(())
    }

    /// Waits for one job to end, if any is running.
    pub fn await_job(&mut self) -> Result<()> {
        let running = &mut self.jobs.running;
        if running.is_empty() {
            return Ok(());
        }
        self.process.stdout().flush()?;
        let index = self.process.task().wait(|waker| {
            running.iter().position(|job| job.child.poll(waker).is_ready()).map_or(Poll::Pending, Poll::Ready)
        })?;
        let job = running.remove(index);
        self.conclude(job.id, Ending::of(job.child.exit()), job.was_pretended)
    }

    /// After an error, lets the jobs that have started run to their end.
    pub fn await_unfinished_jobs(&mut self) -> std::result::Result<(), Errno> {
        if !self.jobs.running.is_empty() {
            self.warn_at(None, "*** Waiting for unfinished jobs....");
        }
        while !self.jobs.running.is_empty() {
            self.process.check()?;
            // A job reports its own failure, and the run has failed already.
            let _ = self.await_job();
        }
        Ok(())
    }

    /// `$(shell)`: the command's output on one line. `!=` drops only the last of the newlines at its end.
    pub fn shell_output(&mut self, command: &[u8], trims_all: bool) -> Result<Text> {
        if command.trim_ascii().is_empty() {
            return Ok(Text::new());
        }
        let (shell, make, command) = (self.shell()?, self.name.clone(), command.to_vec());
        let ((reading, writing), mut child) = (sunaba_vfs::pipe(), self.process.fork());
        child.set_descriptor(1, Some(writing));
        let child = child.start_attached(move |child| shell.exec(child, &make, &command))?;
        let output = self.process.reader(self.process.attach(reading)).read_all();
        let output = output.inspect_err(|_| child.task().signal(Signal::TERM))?;
        let status = child.wait(self.process)?.status();
        self.variables.define(".SHELLSTATUS", Variable::simple(status.to_string(), Origin::Override));
        let output = output.replace("\r\n", "\n");
        let trimmed = if trims_all {
            output.trim_end_with(|letter| letter == '\n')
        } else {
            output.strip_suffix(b"\n").unwrap_or(&output)
        };
        Ok(trimmed.replace("\n", " "))
    }
}
