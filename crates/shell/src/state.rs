//! The state that a subshell inherits, grouped by what it describes.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;
use sunaba_vfs::Timestamp;

use crate::builtins::Extras;
use crate::exec::{Frame, Function, Hashed, Job, Traps};
use crate::options::Options;
use crate::string::Str;
use crate::syntax::Aliases;
use crate::syntax::ast::Command;
use crate::vars::{Random, Vars};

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
    pub options: Options,
    pub traps: Traps,
    pub jobs: Arc<Vec<Job>>,
    pub extras: Arc<Extras>,
    pub defined: Definitions,
    pub invocation: Invocation,
    pub last: LastCommand,
    pub calls: Calls,
    pub nesting: Nesting,
    /// `$0`
    pub name: Str,
    pub positional: Positional,
    /// The working directory as the script spelled it, links and all.
    pub directory: Str,
    pub utf8: bool,
    /// `$?`
    pub status: i32,
    pub line: u32,
    /// The running command, which is worth noting only once some script has mentioned `BASH_COMMAND`.
    pub command: Option<Arc<Command>>,
    pub notes_command: bool,
    pub random: Random,
    pub getopts_offset: usize,
}

/// What a command's name can mean.
#[derive(Clone, Default)]
pub struct Definitions {
    pub functions: Arc<HashMap<Str, Function>>,
    pub aliases: Arc<Aliases>,
    pub hashed: Arc<BTreeMap<Str, Hashed>>,
}

/// How the shell was started.
#[derive(Clone, Default)]
pub struct Invocation {
    pub input: Input,
    pub interactive: bool,
    /// `$$`
    pub pid: u32,
    pub started: Timestamp,
    /// Identifies the standard input that the shell started with, which background jobs do not get.
    pub first_stdin: usize,
}

/// What earlier commands left, beside their status.
#[derive(Clone, Default)]
pub struct LastCommand {
    pub pipe_status: SmallVec<[u8; 8]>,
    /// `$!`
    pub background: Option<u32>,
    /// `$_`
    pub argument: Str,
}

/// The functions and sourced files that are running.
#[derive(Clone, Default)]
pub struct Calls {
    /// The innermost of them.
    pub frame: Option<Arc<Frame>>,
    /// The scope of the innermost function's locals.
    pub function_scope: Option<u32>,
    /// What `local -` saved.
    pub saved_options: Option<Options>,
    /// A fatal error came from inside a function, after which bash's EXIT trap still sees `FUNCNAME`.
    pub failed_in_function: bool,
}

/// What the current command is inside of.
#[derive(Clone, Default)]
pub struct Nesting {
    pub loop_depth: u32,
    pub subshell_level: u32,
    pub trace_level: u32,
    /// A failure here is being tested, so `set -e` and the ERR trap ignore it.
    pub in_condition: bool,
}
