//! The table of open files and commands, by the name that the program gave them.

use bstr::ByteSlice;
use foldhash::HashMap;
use sunaba_process::{Child, Errno, Exit, OpenOptions, Process};

use super::in_place::Edit;
use super::input::Input;
use super::sink::Sink;
use crate::runtime::{Run, fatal};
use crate::syntax::ast::Redirect;

/// Prepares the process that is to run a command.
pub(crate) type Fork<'a> = &'a dyn Fn() -> Process;

struct Open<'p> {
    kind: Redirect,
    /// The order of opening.
    serial: u64,
    sink: Option<Sink<'p>>,
    input: Option<Input<'p>>,
    child: Option<Child>,
}

pub(crate) struct Redirections<'p> {
    process: &'p Process,
    /// One name can be open in several ways at once.
    open: HashMap<Vec<u8>, Vec<Open<'p>>>,
    opened: u64,
    /// While a file is edited in place, standard output goes here.
    pub edit: Option<Edit<'p>>,
}

/// What `system` and `close` return.
fn status(exit: Exit) -> f64 {
    match exit {
        Exit::Status(status) => status.into(),
        Exit::Signal(signal) => 256.0 + f64::from(signal.number()),
    }
}

fn standard_descriptor(name: &[u8]) -> Option<u32> {
    match name {
        b"/dev/stdout" | b"/dev/fd/1" | b"-" => Some(1),
        b"/dev/stderr" | b"/dev/fd/2" => Some(2),
        _ => None,
    }
}

fn write_failed(name: &[u8], errno: Errno) -> Box<crate::runtime::Interrupt> {
    fatal(format_args!("print to \"{}\" failed: {errno}", name.as_bstr()))
}

impl<'p> Redirections<'p> {
    pub fn new(process: &'p Process) -> Self {
        Self { process, open: HashMap::default(), opened: 0, edit: None }
    }

    #[inline]
    pub fn write_stdout(&mut self, data: &[u8]) -> Run<()> {
        match &mut self.edit {
            None => Ok(self.process.stdout().write_all(data)?),
            Some(edit) => edit.sink.write(data).map_err(|errno| write_failed(b"standard output", errno)),
        }
    }

    fn flush_stdout(&mut self) -> Run<()> {
        if let Some(edit) = &mut self.edit {
            edit.sink.flush().map_err(|errno| write_failed(b"standard output", errno))?;
        }
        Ok(self.process.stdout().flush()?)
    }

    pub fn write(&mut self, kind: Redirect, name: &[u8], data: &[u8], fork: Fork<'_>) -> Run<()> {
        let written = match standard_descriptor(name).filter(|_| matches!(kind, Redirect::Write | Redirect::Append)) {
            Some(1) => return self.write_stdout(data),
            Some(descriptor) => self.process.write(descriptor, data),
            None => match self.get(kind, name, fork)? {
                Ok(open) => open.sink.as_mut().map_or(Err(Errno::EBADF), |sink| sink.write(data)),
                Err(errno) => return Err(fatal(format_args!("cannot redirect to `{}': {errno}", name.as_bstr()))),
            },
        };
        written.map_err(|errno| write_failed(name, errno))
    }

    /// The source that `getline` names. Failing to open one is for the program to handle.
    pub fn input(&mut self, kind: Redirect, name: &[u8], fork: Fork<'_>) -> Run<Result<&mut Input<'p>, Errno>> {
        Ok(self.get(kind, name, fork)?.and_then(|open| {
            open.sink.as_mut().map_or(Ok(()), Sink::flush)?;
            open.input.as_mut().ok_or(Errno::EBADF)
        }))
    }

    fn get(&mut self, kind: Redirect, name: &[u8], fork: Fork<'_>) -> Run<Result<&mut Open<'p>, Errno>> {
        let same = if kind == Redirect::Append { Redirect::Write } else { kind };
        if !self.open.get(name).is_some_and(|ways| ways.iter().any(|open| open.kind == same)) {
            if name.is_empty() {
                let sign = match kind {
                    Redirect::Write => ">",
                    Redirect::Append => ">>",
                    Redirect::Read => "<",
                    Redirect::ToCommand | Redirect::FromCommand => "|",
                    Redirect::Coprocess => "|&",
                };
                return Err(fatal(format_args!("expression for `{sign}' redirection has null string value")));
            }
            self.opened += 1;
            let mut open = Open { kind: same, serial: self.opened, sink: None, input: None, child: None };
            let opened = match kind {
                Redirect::Read => Input::open(self.process, name).map(|input| open.input = Some(input)),
                Redirect::Write | Redirect::Append => {
                    let options = if kind == Redirect::Write { OpenOptions::WRITE } else { OpenOptions::APPEND };
                    self.process.open(name, &options).map(|stream| open.sink = Some(Sink::new(self.process, stream)))
                }
                _ => {
                    let child = self.child(fork)?;
                    self.connect(&mut open, child, name.to_vec())
                }
            };
            if let Err(errno) = opened {
                return Ok(Err(errno));
            }
            self.open.entry(name.to_vec()).or_default().push(open);
        }
        Ok(self.open.get_mut(name).and_then(|ways| ways.iter_mut().find(|open| open.kind == same)).ok_or(Errno::EBADF))
    }

    /// A process for a command, which will see all that has been printed so far.
    fn child(&mut self, fork: Fork<'_>) -> Run<Process> {
        self.flush_all()?;
        let mut child = fork();
        if let Some(edit) = &self.edit {
            child.set_descriptor(1, Some(edit.sink.stream().handle().clone()));
        }
        Ok(child)
    }

    fn connect(&self, open: &mut Open<'p>, mut child: Process, command: Vec<u8>) -> Result<(), Errno> {
        if open.kind != Redirect::FromCommand {
            let (read, write) = sunaba_vfs::pipe();
            child.set_descriptor(0, Some(read));
            open.sink = Some(Sink::new(self.process, self.process.attach(write)));
        }
        if open.kind != Redirect::ToCommand {
            let (read, write) = sunaba_vfs::pipe();
            child.set_descriptor(1, Some(write));
            open.input = Some(Input::new(self.process, self.process.attach(read)));
        }
        open.child = Some(child.start(move |process| process.exec_shell(&command))?);
        Ok(())
    }

    pub fn system(&mut self, command: &[u8], fork: Fork<'_>) -> Run<f64> {
        let exit = self.child(fork)?.run(|process| process.exec_shell(command));
        self.process.check()?;
        Ok(status(exit))
    }

    pub fn flush_all(&mut self) -> Run<()> {
        self.flush_stdout()?;
        for (name, ways) in &mut self.open {
            for sink in ways.iter_mut().filter_map(|open| open.sink.as_mut()) {
                sink.flush().map_err(|errno| write_failed(name, errno))?;
            }
        }
        Ok(())
    }

    /// Returns whether `name` is open for writing.
    pub fn flush(&mut self, name: &[u8]) -> Run<bool> {
        match self.open.get_mut(name).and_then(|ways| ways.iter_mut().find_map(|open| open.sink.as_mut())) {
            Some(sink) => sink.flush().map(|()| true).map_err(|errno| write_failed(name, errno)),
            None => self.flush_stdout().map(|()| standard_descriptor(name).is_some()),
        }
    }

    /// Closes the way in which `name` was opened last, and gives its status, or nothing if it is not open.
    pub fn close(&mut self, name: &[u8], half: Option<Half>) -> Run<Option<f64>> {
        let Some(ways) = self.open.get_mut(name) else {
            return self.flush_stdout().map(|()| standard_descriptor(name).map(|_| 0.0));
        };
        if let Some(open) = ways.last_mut().filter(|open| open.kind == Redirect::Coprocess) {
            match half {
                Some(Half::To) if open.input.is_some() => return finish_writing(name, open).map(|()| Some(0.0)),
                Some(Half::From) if open.sink.is_some() => return Ok(open.input.take().map(|_| 0.0)),
                _ => {}
            }
        }
        let open = ways.pop();
        if ways.is_empty() {
            self.open.remove(name);
        }
        if open.as_ref().is_some_and(|open| open.child.is_some()) {
            self.flush_stdout()?;
        }
        open.map(|open| self.finish(name, open)).transpose()
    }

    fn finish(&self, name: &[u8], mut open: Open<'p>) -> Run<f64> {
        let written = finish_writing(name, &mut open);
        open.input = None;
        let exit = open.child.map(|child| self.process.task().wait(|waker| child.poll(waker))).transpose()?;
        written.map(|()| exit.map_or(0.0, status))
    }

    /// Closes everything, the latest first, and gives the first failure.
    pub fn close_all(&mut self) -> Run<()> {
        let table = std::mem::take(&mut self.open).into_iter();
        let mut all: Vec<_> =
            table.flat_map(|(name, ways)| ways.into_iter().map(move |open| (name.clone(), open))).collect();
        all.sort_unstable_by_key(|(_, open)| std::cmp::Reverse(open.serial));
        let mut outcome = Ok(());
        for (name, open) in all {
            outcome = outcome.and(self.finish(&name, open).map(drop));
        }
        outcome
    }
}

/// One direction of a coprocess.
#[derive(Clone, Copy)]
pub(crate) enum Half {
    To,
    From,
}

/// A command may well end without reading the last of its input.
fn finish_writing(name: &[u8], open: &mut Open<'_>) -> Run<()> {
    match open.sink.take().map(|mut sink| sink.flush()) {
        Some(Err(errno)) if errno != Errno::EPIPE => Err(write_failed(name, errno)),
        _ => Ok(()),
    }
}
