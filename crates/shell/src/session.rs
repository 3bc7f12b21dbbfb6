//! A shell that lasts between calls.

use sunaba_process::{Environment, Process, Stop};

use crate::exec::Origin;
use crate::options::Opt;
use crate::shell::{Flow, Positional, Shell, State};
use crate::string::Str;
use crate::syntax::{Dialect, ErrorKind, Parser};

/// The directory, umask, variables, functions, aliases, options and traps of one shell, kept from call to call.
///
/// Open descriptors and background jobs belong to a call, and end with it.
#[derive(Clone, Default)]
pub struct Session {
    kept: Option<Kept>,
    exited: bool,
}

#[derive(Clone)]
struct Kept {
    state: State,
    umask: u32,
    /// What the last call started with, to tell which variables the caller has changed since.
    environment: Environment,
    directory: Vec<u8>,
}

impl Session {
    /// A session that takes its first directory and environment from the first process that it runs in.
    pub fn new() -> Session {
        Session::default()
    }

    /// Runs `script` in `process`, and gives its status.
    ///
    /// If the process has another directory or other variables than that of the last call had, the session takes them.
    pub fn run(&mut self, process: &mut Process, script: &[u8]) -> u8 {
        self.run_with_args(process, script, &[])
    }

    /// As [`Session::run`]. Any `args` replace `$1` and on.
    pub fn run_with_args(&mut self, process: &mut Process, script: &[u8], args: &[Vec<u8>]) -> u8 {
        let (environment, directory) = (process.env.clone(), process.cwd().to_vec());
        let mut shell = Shell::new(process, State { name: "bash".into(), ..State::default() });
        match self.kept.take() {
            Some(kept) => resume(&mut shell, kept, &environment),
            None => {
                shell.initialise();
                shell.options.set(Opt::ExpandAliases, true);
            }
        }
        shell.invocation.first_stdin = shell.stdin_identity();
        if !args.is_empty() {
            shell.positional = Positional::new(args.iter().map(|arg| Str::new(arg)).collect(), 0);
        }
        let result = shell.run_text(script, 1, Origin::Main);
        self.exited = shell.called_exit;
        let status = if self.exited { shell.finish(result).into() } else { shell.final_status(result) };
        let task = shell.process.task();
        let killed_by = task.killed_by().filter(|_| result == Err(Flow::Killed));
        shell.status = match task.call().stopped() {
            Some(Stop::Timeout) => 124,
            Some(Stop::Aborted) => 130,
            _ => killed_by.map_or(status, |signal| 128 + i32::from(signal.number())),
        };
        (shell.jobs, shell.last.background) = Default::default();
        self.kept = Some(Kept { umask: shell.process.umask, state: shell.state, environment, directory });
        status as u8
    }

    /// Whether the last script called `exit`. The session can still be used.
    pub fn has_exited(&self) -> bool {
        self.exited
    }

    /// The working directory, once a script has run.
    pub fn directory(&self) -> Option<&[u8]> {
        self.kept.as_ref().map(|kept| &*kept.state.directory)
    }
}

fn resume(shell: &mut Shell<'_>, kept: Kept, environment: &Environment) {
    (shell.state, shell.process.umask) = (kept.state, kept.umask);
    shell.invocation.pid = shell.process.task().pid();
    shell.vars.exports_changed = true;
    for (name, value) in environment.iter().filter(|(name, value)| kept.environment.get(name) != Some(value)) {
        shell.import(name, value);
    }
    let directory = shell.directory.clone();
    if shell.process.cwd() != kept.directory {
        shell.adopt_directory(None);
    } else if let Err(errno) = shell.process.chdir(&directory) {
        shell.adopt_directory(None);
        shell.print_error(format!("bash: {directory}: {errno}; now in {}\n", shell.directory).as_bytes());
    }
    for condition in shell.traps.conditions() {
        shell.set_trap(condition, shell.traps.get(condition).cloned());
    }
}

/// Whether `text` stops in the middle of a command, so that a prompt should ask for another line.
pub fn is_incomplete(text: &[u8]) -> bool {
    needs_more(text, Dialect { extglob: true, ..Dialect::default() })
}

pub(crate) fn needs_more(text: &[u8], dialect: Dialect) -> bool {
    let mut parser = Parser::new(text, 1, dialect);
    match parser.program() {
        Ok(_) => !parser.unterminated.is_empty() || parser.ends_in_continuation,
        Err(error) => error.kind == ErrorKind::Incomplete,
    }
}
