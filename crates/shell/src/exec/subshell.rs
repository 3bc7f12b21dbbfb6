//! Subshells: `( )`, pipelines, and command and process substitution.

use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use sunaba_process::{Errno, Exit, Handle, OpenOptions, Process, Stage, run_pipeline};
use sunaba_vfs::{FileType, Metadata, OpenFile, Timestamp};

use super::{Origin, Then};
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell, State};
use crate::string::Str;
use crate::syntax::ast::{AndOr, Command, Kind, List, Redirect, RedirectOperator, RedirectSource};

/// bash numbers the descriptors of process substitutions down from here.
const HIGHEST_SUBSTITUTION: u32 = 63;

/// The output of a `$(…)`. To the script it is a pipe, but a writer never has to wait.
#[derive(Default)]
struct Captured {
    data: Vec<u8>,
    closed: bool,
    reader: Option<Waker>,
}

struct CaptureWriter(Arc<Mutex<Captured>>);

impl OpenFile for CaptureWriter {
    fn metadata(&self) -> Result<Metadata, Errno> {
        Ok(Metadata::synthetic(FileType::Fifo, 0o600, 0, Timestamp::now()))
    }

    fn poll_write(&self, data: &[u8], _: &Waker) -> Poll<Result<usize, Errno>> {
        self.0.lock().data.extend_from_slice(data);
        Poll::Ready(Ok(data.len()))
    }
}

impl Drop for CaptureWriter {
    fn drop(&mut self) {
        let mut captured = self.0.lock();
        captured.closed = true;
        captured.reader.take().into_iter().for_each(Waker::wake);
    }
}

impl State {
    /// Runs `body` as the whole life of a subshell.
    pub(super) fn live(self, process: &mut Process, body: impl FnOnce(&mut Shell<'_>) -> Run) -> u8 {
        let mut shell = Shell::new(process, self);
        let result = shell.check_stack().and_then(|()| body(&mut shell));
        shell.finish(result)
    }
}

impl AndOr {
    /// The command, if that is all there is.
    pub(super) fn lone_command(&self) -> Option<&Arc<Command>> {
        let plain = self.rest.is_empty() && !self.first.negated && self.first.timed.is_none();
        if let ([command], true) = (&self.first.stages[..], plain) { Some(command) } else { None }
    }
}

impl Shell<'_> {
    /// A child process, and the state of the subshell that will run in it.
    pub(super) fn fork(&mut self) -> (Process, State) {
        self.export_variables();
        self.vars.share();
        let mut state = self.state.clone();
        state.nesting.subshell_level += 1;
        state.invocation.interactive = false;
        state.random = Default::default();
        state.traps.enter_subshell(self.options);
        (self.process.fork(), state)
    }

    /// Runs `body` in a subshell on this thread, with `stdout` if that is given.
    pub fn in_subshell(&mut self, stdout: Option<Handle>, body: impl FnOnce(&mut Shell<'_>) -> Run) -> Run {
        let (mut process, state) = self.fork();
        if stdout.is_some() {
            process.set_descriptor(1, stdout);
        }
        let exit = process.run(|process| state.live(process, body));
        self.check()?;
        Ok(self.status_of(exit, &[]))
    }

    pub(super) fn run_subshell(&mut self, command: &Arc<Command>) -> Run {
        self.line = command.line;
        self.note_command(command);
        self.in_subshell(None, |shell| {
            shell.nesting.loop_depth = 0;
            shell.run_command(command, Then::End)
        })
    }

    /// Runs a list after which the process ends.
    pub(super) fn run_to_end(&mut self, list: &[AndOr]) -> Run {
        let Some((last, before)) = list.split_last() else { return Ok(0) };
        self.run_list(before)?;
        match last.lone_command().filter(|command| matches!(command.kind, Kind::Simple(_))) {
            Some(command) if !last.background && self.traps.is_idle() => self.run_command(command, Then::End),
            _ => self.run_list(std::slice::from_ref(last)),
        }
    }

    /// Runs a pipeline of several commands.
    pub(super) fn run_piped(&mut self, commands: &[Arc<Command>]) -> Run {
        let Some((last, before)) = commands.split_last() else { return Ok(0) };
        for command in commands.iter().filter(|command| matches!(command.kind, Kind::Simple(_))) {
            self.announce(command)?;
        }
        let exits = if self.options.has(Opt::LastPipe) && !self.options.has(Opt::Monitor) {
            self.run_last_here(before, last)?
        } else {
            let stages =
                commands.iter().map(|command| self.stage(command)).map(|(process, body)| Stage::new(process, body));
            let stages = stages.collect();
            run_pipeline(self.process, stages).map_err(|_| Flow::Killed)?
        };
        self.check()?;
        self.last.pipe_status = exits.iter().map(|exit| exit.status()).collect();
        let counts = |status: &&u8| **status != 0 || !self.options.has(Opt::PipeFail);
        Ok(self.last.pipe_status.iter().rfind(counts).map_or(0, |&status| status.into()))
    }

    fn stage(&mut self, command: &Arc<Command>) -> (Process, impl FnOnce(&mut Process) -> u8 + Send + use<>) {
        let (process, mut state) = self.fork();
        if matches!(command.kind, Kind::Simple(_)) {
            state.traps.debug = None;
        } else {
            state.nesting.loop_depth = 0;
        }
        let command = command.clone();
        (process, move |process: &mut Process| state.live(process, |shell| shell.run_command(&command, Then::End)))
    }

    /// `shopt -s lastpipe`
    fn run_last_here(&mut self, before: &[Arc<Command>], last: &Arc<Command>) -> Run<Vec<Exit>> {
        let mut input = self.process.descriptor(0).ok().cloned();
        let mut children = Vec::new();
        for command in before {
            let (reader, writer) = sunaba_vfs::pipe();
            let (mut process, body) = self.stage(command);
            process.set_descriptor(0, input.replace(reader));
            process.set_descriptor(1, Some(writer));
            children.push(process.start(body).map_err(|errno| self.cannot_fork(errno))?);
        }
        let outer = self.process.set_descriptor(0, input);
        let status = self.run_command(last, Then::Continue);
        self.process.set_descriptor(0, outer);
        let status = status?;
        let exits = children.iter().map(|child| child.wait(self.process).map_err(|_| Flow::Killed));
        exits.chain([Ok(Exit::Status(status as u8))]).collect()
    }

    /// `$(list)`
    pub fn substitute(&mut self, list: &[AndOr]) -> Run<Str> {
        if let [item] = list
            && let Some(Command { kind: Kind::Simple(simple), redirects, .. }) = item.lone_command().map(Arc::as_ref)
            && let [
                Redirect {
                    source: RedirectSource::Default | RedirectSource::Number(0),
                    operator: RedirectOperator::Read,
                    target,
                },
            ] = &redirects[..]
            && simple.words.is_empty()
            && simple.assignments.is_empty()
        {
            return self.capture(|shell| {
                let path = shell.redirect_target(target)?;
                let file = shell.open_target(&path, &OpenOptions::READ, false)?;
                let contents = shell.process.reader(shell.process.attach(file)).read_all();
                match contents {
                    Ok(contents) => shell.print(&contents),
                    Err(errno) => shell.failed_call(&path, errno),
                }
            });
        }
        self.capture(|shell| shell.run_to_end(list))
    }

    pub fn substitute_text(&mut self, text: &[u8]) -> Run<Str> {
        self.capture(|shell| shell.run_text(text, shell.line, Origin::Named("command substitution")))
    }

    /// What `body` prints in a subshell, less trailing newlines.
    pub fn capture(&mut self, body: impl FnOnce(&mut Shell<'_>) -> Run) -> Run<Str> {
        let captured = Arc::new(Mutex::new(Captured::default()));
        let status = self.in_subshell(Some(Arc::new(CaptureWriter(captured.clone()))), |shell| {
            shell.nesting.trace_level += 1;
            if !shell.options.has(Opt::InheritErrExit) {
                shell.options.set(Opt::ErrExit, false);
            }
            body(shell)
        })?;
        (self.status, self.running.substitution_status) = (status, Some(status));
        // A background job may still hold the output open.
        let finished = self.process.task().wait(|waker| {
            let mut captured = captured.lock();
            if captured.closed {
                return Poll::Ready(std::mem::take(&mut captured.data));
            }
            captured.reader = Some(waker.clone());
            Poll::Pending
        });
        let mut output = finished.map_err(|_| Flow::Killed)?;
        if memchr::memchr(0, &output).is_some() {
            self.report("warning: command substitution: ignored null byte in input");
            output.retain(|&byte| byte != 0);
        }
        output.truncate(output.iter().rposition(|&byte| byte != b'\n').map_or(0, |last| last + 1));
        Ok(output.into())
    }

    /// The highest closed descriptor up to 63, or else any.
    pub(super) fn high_descriptor(&self) -> Run<u32> {
        let free = (3..=HIGHEST_SUBSTITUTION).rev().find(|&number| self.process.descriptor(number).is_err());
        free.map_or_else(|| self.process.free_descriptor(HIGHEST_SUBSTITUTION), Ok)
            .map_err(|errno| self.abandon(format_args!("cannot make pipe: {errno}")))
    }

    /// Starts `<(body)` or `>(body)`, and gives the name of its pipe.
    pub fn substitute_process(&mut self, body: &Arc<List>, output: bool) -> Run<Str> {
        let number = self.high_descriptor()?;
        let (reader, writer) = sunaba_vfs::pipe();
        let (ours, theirs) = if output { (writer, (0, reader)) } else { (reader, (1, writer)) };
        let body = body.clone();
        let child = self.spawn(&[theirs], output, move |shell| {
            shell.nesting.trace_level += 1;
            shell.run_to_end(&body)
        })?;
        self.add_job(child, None);
        self.process.set_descriptor(number, Some(ours));
        self.running.substitution_descriptors.push(number);
        Ok(format!("/dev/fd/{number}").into())
    }

    pub(super) fn close_substitutions(&mut self, keep: usize) {
        for number in self.running.substitution_descriptors.split_off(keep) {
            self.process.set_descriptor(number, None);
        }
    }
}
