//! The interpreter, how control leaves a command, and messages.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use sunaba_process::{Errno, Process};

use crate::exec::ArrayArgument;
use crate::expand::PatternCache;
use crate::options::Opt;
pub use crate::state::{Input, Positional, State};
use crate::string::Str;
use crate::syntax::Dialect;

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

/// What a simple command and its builtin tell each other. A subshell starts without it.
#[derive(Default)]
pub struct Running {
    /// This is `/usr/bin/printf` or its like: a builtin's code with the habits of coreutils.
    pub standalone: bool,
    /// The builtin was started by `command`.
    pub under_command: bool,
    pub array_arguments: Vec<ArrayArgument>,
    /// The arguments that were written as `name[…]`, and so have had their subscripts expanded.
    pub element_arguments: Vec<Str>,
    /// The innermost scope holds the assignments before the builtin.
    pub has_temporaries: bool,
    /// The status of the command's last `$(…)`.
    pub substitution_status: Option<i32>,
    /// Open for `<(…)` until the command that named them ends.
    pub substitution_descriptors: Vec<u32>,
    /// Set by `exec`.
    pub keep_redirections: bool,
}

/// A shell at work in a process.
pub struct Shell<'p> {
    pub process: &'p mut Process,
    pub state: State,
    /// The running builtin, which messages name.
    pub builtin: &'static str,
    pub running: Running,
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
            running: Running::default(),
            called_exit: false,
            arithmetic_depth: 0,
            patterns: PatternCache::default(),
            scratch: Vec::new(),
        }
    }

    pub fn dialect(&self) -> Dialect {
        let has_aliases = self.options.has(Opt::ExpandAliases) && !self.defined.aliases.is_empty();
        Dialect {
            aliases: has_aliases.then(|| self.defined.aliases.clone()),
            extglob: self.options.has(Opt::ExtGlob),
            posix: self.options.has(Opt::Posix),
        }
    }

    /// `$-`
    pub fn option_letters(&self) -> Str {
        let mut letters = self.options.letters();
        if self.invocation.interactive {
            letters.insert(letters.iter().take_while(|letter| (b'a'..b'i').contains(letter)).count(), b'i');
        }
        letters.extend(match self.invocation.input {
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
    ///
    /// Many strings that each stay short add up too, unless they are no larger than the syntax that asks for them.
    #[inline]
    pub fn grew(&self, length: usize, added: usize) -> Run<()> {
        let is_slight = added < 64 && (length - added) >> 16 == length >> 16;
        if is_slight { Ok(()) } else { self.check().and(self.reserve(length)) }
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
        self.calls.frame.as_ref().map_or(&self.name, |frame| &frame.source)
    }

    /// Prints `bash: line N: message`.
    #[cold]
    pub fn report(&self, message: impl Display) {
        let text = match self.running.standalone || self.invocation.interactive {
            true => format!("{}: {message}\n", self.name),
            false => format!("{}: line {}: {message}\n", self.origin(), self.line),
        };
        self.print_error(text.as_bytes());
    }

    /// As [`Shell::report`], naming the running builtin.
    #[cold]
    pub fn complain(&self, message: impl Display) {
        match self.builtin {
            builtin if builtin.is_empty() || self.running.standalone => self.report(message),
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
