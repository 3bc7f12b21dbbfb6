//! The interpreter's state, how control leaves a command, and messages.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;
use sunaba_process::{Errno, Process};
use sunaba_vfs::Timestamp;

use crate::builtins::Extras;
use crate::exec::{ArrayArgument, Frame, Function, Hashed, Job, Traps};
use crate::expand::PatternCache;
use crate::options::{Opt, Options};
use crate::string::Str;
use crate::syntax::ast::Command;
use crate::syntax::{Aliases, Dialect};
use crate::vars::{Random, Vars};

/// Why a command ended other than by finishing. Any message has been printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Break(u32),
    Continue(u32),
    Return(i32),
    Exit(i32),
    /// Ends the running builtin with this status.
    Status(i32),
    /// Arithmetic failed. `(( ))`, `[[ ]]` and `let` turn this into a status; elsewhere it is [`Flow::Discard`].
    Failed,
    /// Abandons the current line of the script, `eval` or sourced file.
    Discard,
    /// Abandons the current line of the script, or all of `bash -c`.
    Unwind,
    /// Ends the shell, as an unset variable does under `set -u`.
    Fatal,
    /// A signal or a limit ended the process.
    Killed,
}

impl Flow {
    /// For arithmetic in a subscript or an integer variable, whose failure nothing catches.
    pub fn aborting(self) -> Flow {
        if self == Flow::Failed { Flow::Unwind } else { self }
    }
}

pub type Run<T = i32> = Result<T, Flow>;

/// `$1` and on.
#[derive(Clone, Default)]
pub struct Positional {
    all: Arc<Vec<Str>>,
    shifted: usize,
}

impl Positional {
    pub fn new(all: Vec<Str>, shifted: usize) -> Positional {
        Positional { all: Arc::new(all), shifted }
    }

    pub fn shift(&mut self, count: usize) -> bool {
        let possible = count <= self.len();
        self.shifted += if possible { count } else { 0 };
        possible
    }

    pub fn is_same(&self, other: &Positional) -> bool {
        Arc::ptr_eq(&self.all, &other.all)
    }
}

impl Deref for Positional {
    type Target = [Str];

    fn deref(&self) -> &[Str] {
        self.all.get(self.shifted..).unwrap_or_default()
    }
}

/// Where the shell's commands come from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Input {
    #[default]
    Argument,
    File,
    Stdin,
}

/// All that a subshell inherits. After [`Vars::share`], cloning it copies no table and no long string.
#[derive(Clone, Default)]
pub struct State {
    pub vars: Vars,
    pub functions: Arc<HashMap<Str, Function>>,
    pub aliases: Arc<Aliases>,
    pub hashed: Arc<BTreeMap<Str, Hashed>>,
    pub options: Options,
    pub traps: Traps,
    pub jobs: Arc<Vec<Job>>,
    pub extras: Arc<Extras>,
    /// `$0`
    pub name: Str,
    pub positional: Positional,
    /// The working directory as the script spelled it, links and all.
    pub directory: Str,
    pub input: Input,
    pub interactive: bool,
    pub utf8: bool,

    /// `$?`
    pub status: i32,
    pub pipe_status: SmallVec<[u8; 8]>,
    /// `$$`
    pub pid: u32,
    /// `$!`
    pub last_background: Option<u32>,
    /// `$_`
    pub last_argument: Str,
    pub line: u32,
    /// The running command, which is worth noting only once some script has mentioned `BASH_COMMAND`.
    pub command: Option<Arc<Command>>,
    pub notes_command: bool,
    pub started: Timestamp,
    pub random: Random,
    pub getopts_offset: usize,

    /// The innermost function or sourced file.
    pub frame: Option<Arc<Frame>>,
    /// The scope of the innermost function's locals.
    pub function_scope: Option<u32>,
    /// What `local -` saved.
    pub saved_options: Option<Options>,
    pub loop_depth: u32,
    pub subshell_level: u32,
    pub trace_level: u32,
    /// A failure here is being tested, so `set -e` and the ERR trap ignore it.
    pub in_condition: bool,
    /// Identifies the standard input that the shell started with, which background jobs do not get.
    pub first_stdin: usize,
}

/// A shell at work in a process.
pub struct Shell<'p> {
    pub process: &'p mut Process,
    pub state: State,
    /// The running builtin, which messages name.
    pub builtin: &'static str,
    /// This is `/usr/bin/printf` or its like: a builtin's code with the habits of coreutils.
    pub standalone: bool,
    pub array_arguments: Vec<ArrayArgument>,
    /// The innermost scope holds the assignments before the running builtin.
    pub has_temporaries: bool,
    /// The status of the current command's last `$(…)`.
    pub substitution_status: Option<i32>,
    /// Open for `<(…)` until the command that named them ends.
    pub substitution_descriptors: Vec<u32>,
    /// Set by `exec`.
    pub keep_redirections: bool,
    /// The script asked to end, rather than failing.
    pub called_exit: bool,
    pub arithmetic_depth: u32,
    pub patterns: PatternCache,
    /// Reused by `echo` and `printf`.
    pub scratch: Vec<u8>,
}

impl Deref for Shell<'_> {
    type Target = State;

    #[inline(always)]
    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Shell<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

impl<'p> Shell<'p> {
    pub fn new(process: &'p mut Process, state: State) -> Shell<'p> {
        Shell {
            process,
            state,
            builtin: "",
            standalone: false,
            array_arguments: Vec::new(),
            has_temporaries: false,
            substitution_status: None,
            substitution_descriptors: Vec::new(),
            keep_redirections: false,
            called_exit: false,
            arithmetic_depth: 0,
            patterns: PatternCache::default(),
            scratch: Vec::new(),
        }
    }

    pub fn dialect(&self) -> Dialect {
        let has_aliases = self.options.has(Opt::ExpandAliases) && !self.aliases.is_empty();
        Dialect {
            aliases: has_aliases.then(|| self.aliases.clone()),
            extglob: self.options.has(Opt::ExtGlob),
            posix: self.options.has(Opt::Posix),
        }
    }

    /// `$-`
    pub fn option_letters(&self) -> Str {
        let mut letters = self.options.letters();
        if self.interactive {
            letters.insert(letters.iter().take_while(|letter| (b'a'..b'i').contains(letter)).count(), b'i');
        }
        letters.extend(match self.input {
            Input::Argument => Some(b'c'),
            Input::Stdin => Some(b's'),
            Input::File => None,
        });
        letters.into()
    }

    #[inline]
    pub fn check(&self) -> Run<()> {
        self.process.check().map_err(|_| Flow::Killed)
    }

    #[inline]
    pub fn check_stack(&mut self) -> Run<()> {
        if !crate::stack_is_low() {
            return Ok(());
        }
        self.report("maximum nesting depth exceeded");
        Err(Flow::Unwind)
    }

    /// To be called before allocating a size that the script chose.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Run<()> {
        self.process.reserve(bytes).map_err(|_| Flow::Killed)
    }

    /// Checks that a string of `length` bytes, `added` of them new, has room to grow.
    #[inline]
    pub fn grew(&self, length: usize, added: usize) -> Run<()> {
        if (length - added) >> 16 == length >> 16 { Ok(()) } else { self.check().and(self.reserve(length)) }
    }

    /// To be called before copying out strings, of which many may share one buffer.
    pub fn reserve_copies(&self, texts: &[Str]) -> Run<()> {
        self.reserve(texts.iter().fold(0, |sum, text| text.len().saturating_add(sum)))
    }

    pub fn join(&self, texts: &[Str], separator: &[u8]) -> Run<Str> {
        self.reserve_copies(texts).map(|()| Str::join(texts, separator))
    }

    /// Writes a builtin's output, and gives its status.
    #[inline]
    pub fn print(&mut self, data: &[u8]) -> Run {
        self.process.write(1, data).map(|()| 0).or_else(|errno| self.failed_call("write error", errno))
    }

    /// Reports a failed call and gives status 1, unless it failed because the process was killed.
    #[cold]
    pub fn failed_call(&mut self, subject: impl Display, errno: Errno) -> Run {
        self.check()?;
        self.complain(format_args!("{subject}: {errno}"));
        Ok(1)
    }

    pub fn print_error(&self, data: &[u8]) {
        // There is nowhere left to report a failure to.
        let _ = self.process.write(2, data);
    }

    /// The file or shell that messages start with.
    pub fn origin(&self) -> &Str {
        self.frame.as_ref().map_or(&self.name, |frame| &frame.source)
    }

    /// Prints `bash: line N: message`.
    #[cold]
    pub fn report(&self, message: impl Display) {
        let text = match self.standalone || self.interactive {
            true => format!("{}: {message}\n", self.name),
            false => format!("{}: line {}: {message}\n", self.origin(), self.line),
        };
        self.print_error(text.as_bytes());
    }

    /// As [`Shell::report`], naming the running builtin.
    #[cold]
    pub fn complain(&self, message: impl Display) {
        match self.builtin {
            builtin if builtin.is_empty() || self.standalone => self.report(message),
            builtin => self.report(format_args!("{builtin}: {message}")),
        }
    }

    /// How an error in an expansion or an assignment ends the command.
    pub fn discard(&self) -> Flow {
        if self.options.has(Opt::ErrExit) {
            Flow::Exit(1)
        } else if self.options.has(Opt::Posix) {
            Flow::Fatal
        } else {
            Flow::Discard
        }
    }

    /// Reports such an error.
    pub fn abandon(&self, message: impl Display) -> Flow {
        self.report(message);
        self.discard()
    }
}
