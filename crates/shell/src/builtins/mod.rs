//! The builtins, and how one is run.

mod alias;
mod complete;
mod declare;
mod directory;
mod flags;
mod flow;
mod help;
mod history;
mod jobs;
mod limits;
mod lookup;
mod printf;
mod read;
pub mod set;
mod signals;
mod table;
pub mod test;
mod unset;

use std::collections::BTreeMap;

use sunaba_process::Signal;
pub use table::find;

use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;

pub struct Builtin {
    pub name: &'static str,
    /// The arguments come without the builtin's name.
    run: fn(&mut Shell<'_>, &[Str]) -> Run,
    usage: &'static str,
    /// A summary, then more on further lines.
    help: &'static str,
}

impl Builtin {
    /// Whether POSIX mode finds it before functions, keeps assignments before it, and exits on its errors.
    pub fn is_special(&self) -> bool {
        matches!(self.name, "." | ":" | "break" | "continue" | "eval" | "exec" | "exit" | "export" | "readonly")
            || matches!(self.name, "return" | "set" | "shift" | "source" | "times" | "trap" | "unset")
    }
}

/// The state of the builtins that few scripts use.
#[derive(Clone, Default)]
pub struct Extras {
    disabled: Vec<&'static str>,
    /// The directories below the current one, top first.
    directory_stack: Vec<Str>,
    /// The soft and the hard value of each limit that `ulimit` has set.
    limits: BTreeMap<u8, [u64; 2]>,
    history: Vec<Str>,
    /// Found when `trap` first runs.
    ignored_on_entry: Option<Vec<Signal>>,
    /// The options that `complete` was given for each command.
    completions: BTreeMap<Str, Str>,
}

/// The names of the shell's builtins, sorted.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    table::BUILTINS.iter().map(|builtin| builtin.name)
}

impl Shell<'_> {
    #[inline]
    pub fn enabled_builtin(&self, name: &[u8]) -> Option<&'static Builtin> {
        find(name).filter(|builtin| !self.extras.disabled.contains(&builtin.name))
    }

    /// Runs a builtin as a command of the script, if the sandbox's approver allows it.
    #[inline]
    pub fn run_builtin(&mut self, builtin: &'static Builtin, args: &[Str]) -> Run {
        if self.process.system().approver.is_some() {
            self.reserve_copies(args)?;
            let words: Vec<Vec<u8>> =
                std::iter::once(builtin.name.into()).chain(args.iter().map(|arg| arg.to_vec())).collect();
            if let Err(status) = self.process.approve(&words) {
                return Ok(status.into());
            }
        }
        self.call_builtin(builtin, args)
    }

    #[inline]
    pub fn call_builtin(&mut self, builtin: &'static Builtin, args: &[Str]) -> Run {
        match self.named(builtin.name, |shell| (builtin.run)(shell, args)) {
            Err(Flow::Status(2)) if builtin.is_special() && self.errors_are_fatal() => Err(Flow::Exit(2)),
            Err(Flow::Status(status)) => Ok(status),
            result => result,
        }
    }

    /// Whether an error in a special builtin ends the shell: in POSIX mode, unless `command` runs it.
    pub fn errors_are_fatal(&self) -> bool {
        self.options.has(Opt::Posix) && !self.running.under_command
    }

    /// Runs a builtin for the shell's own purposes.
    pub fn run_builtin_named(&mut self, name: &[u8], args: &[Str]) -> Run {
        find(name).map_or(Ok(127), |builtin| self.call_builtin(builtin, args))
    }

    /// Prints each of `lines` with a newline.
    fn print_lines<T: AsRef<[u8]>>(&mut self, lines: impl IntoIterator<Item = T>) -> Run {
        let mut out = Vec::new();
        for line in lines {
            out.extend_from_slice(line.as_ref());
            out.push(b'\n');
            self.check()?;
        }
        self.print(&out)
    }
}
