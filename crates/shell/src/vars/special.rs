//! The variables that the shell computes, or whose assignment changes the shell.

use std::sync::{Arc, LazyLock};

use sunaba_vfs::{Timestamp, USER_ID};

use super::{Assoc, Attrs, Name, Value, Vars, name};
use crate::options::{Opt, SET_OPTIONS, SHOPT_OPTIONS};
use crate::shell::Shell;
use crate::string::{Str, parse_integer};

pub const VERSION: &str = "5.2.15(1)-release";
const MACHINE: &str = "x86_64-pc-linux-gnu";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    Aliases,
    ArgumentCounts,
    Arguments,
    Argv0,
    BashOpts,
    BashPid,
    CallLines,
    Command,
    DirStack,
    EpochRealTime,
    EpochSeconds,
    FuncName,
    GlobIgnore,
    Hashed,
    IgnoreEof,
    LastArgument,
    LineNo,
    Locale,
    OptInd,
    Path,
    PipeStatus,
    Posix,
    Random,
    Seconds,
    SecureRandom,
    ShellOpts,
    Sources,
    Subshell,
}

impl Special {
    #[inline]
    pub fn of(name: &[u8]) -> Option<Special> {
        Some(match name {
            b"BASH_ALIASES" => Special::Aliases,
            b"BASH_ARGC" => Special::ArgumentCounts,
            b"BASH_ARGV" => Special::Arguments,
            b"BASH_ARGV0" => Special::Argv0,
            b"BASHOPTS" => Special::BashOpts,
            b"BASHPID" => Special::BashPid,
            b"BASH_LINENO" => Special::CallLines,
            b"BASH_COMMAND" => Special::Command,
            b"DIRSTACK" => Special::DirStack,
            b"EPOCHREALTIME" => Special::EpochRealTime,
            b"EPOCHSECONDS" => Special::EpochSeconds,
            b"FUNCNAME" => Special::FuncName,
            b"GLOBIGNORE" => Special::GlobIgnore,
            b"BASH_CMDS" => Special::Hashed,
            b"IGNOREEOF" => Special::IgnoreEof,
            b"_" => Special::LastArgument,
            b"LINENO" => Special::LineNo,
            b"LC_ALL" | b"LC_CTYPE" | b"LANG" => Special::Locale,
            b"OPTIND" => Special::OptInd,
            b"PATH" => Special::Path,
            b"PIPESTATUS" => Special::PipeStatus,
            b"POSIXLY_CORRECT" => Special::Posix,
            b"RANDOM" => Special::Random,
            b"SECONDS" => Special::Seconds,
            b"SRANDOM" => Special::SecureRandom,
            b"SHELLOPTS" => Special::ShellOpts,
            b"BASH_SOURCE" => Special::Sources,
            b"BASH_SUBSHELL" => Special::Subshell,
            _ => return None,
        })
    }
}

/// What every shell starts with, before its environment.
pub(super) static INITIAL: LazyLock<Vars> = LazyLock::new(|| {
    let mut vars = Vars::default();
    let mut define = |names: &str, attrs: Attrs, value: Value| {
        for name in names.split(' ') {
            let var = vars.bind(&Name::new(name.as_bytes()), 0);
            (var.attrs, var.value) = (attrs, value.clone());
        }
    };
    let dynamic = |attrs| Attrs::DYNAMIC | attrs;
    define(
        "BASH_ARGV0 BASH_COMMAND BASH_SUBSHELL EPOCHREALTIME EPOCHSECONDS LINENO SECONDS _",
        Attrs::DYNAMIC,
        Value::Unset,
    );
    define("BASHPID RANDOM SRANDOM", dynamic(Attrs::INTEGER), Value::Unset);
    define("BASHOPTS SHELLOPTS", dynamic(Attrs::READONLY), Value::Unset);
    define("BASH_ALIASES BASH_CMDS", dynamic(Attrs::ASSOC), Value::Unset);
    define(
        "BASH_ARGC BASH_ARGV BASH_LINENO BASH_SOURCE DIRSTACK FUNCNAME PIPESTATUS",
        dynamic(Attrs::INDEXED),
        Value::Unset,
    );
    define("GROUPS", Attrs::INDEXED, Value::list(vec![i64::from(USER_ID).into()]));
    let version = ["5", "2", "15", "1", "release", MACHINE].map(Str::from);
    define("BASH_VERSINFO", Attrs::INDEXED | Attrs::READONLY, Value::list(version.into()));
    define("EUID UID", Attrs::INTEGER | Attrs::READONLY, Value::Int(USER_ID.into()));
    define("OPTIND", Attrs::INTEGER, Value::Int(1));
    define("OLDPWD", Attrs::EXPORT, Value::Unset);
    for (name, text) in [
        ("BASH", "/usr/bin/bash"),
        ("BASH_VERSION", VERSION),
        ("HOSTNAME", crate::HOST_NAME),
        ("HOSTTYPE", "x86_64"),
        ("IFS", " \t\n"),
        ("MACHTYPE", MACHINE),
        ("OPTERR", "1"),
        ("OSTYPE", "linux-gnu"),
        ("PATH", "/usr/local/bin:/usr/bin:/bin"),
        ("PS4", "+ "),
        ("SHELL", "/bin/bash"),
        ("TERM", "dumb"),
    ] {
        define(name, Attrs::empty(), Value::Text(text.into()));
    }
    vars
});

/// `$RANDOM`: bash's generator, so that a seeded script gives the same numbers.
#[derive(Clone, Default)]
pub struct Random {
    seed: Option<u32>,
    last: u32,
}

impl Random {
    fn next(&mut self) -> u32 {
        let seed = self.seed.get_or_insert_with(|| getrandom::u32().unwrap_or_else(|_| Timestamp::now().nanos));
        loop {
            // Zero would stay zero forever, so bash puts this number in its place.
            let previous = if *seed == 0 { 123_459_876 } else { *seed };
            *seed = (u64::from(previous) * 16807 % 0x7fff_ffff) as u32;
            let number = (*seed >> 16 ^ *seed) & 0x7fff;
            // bash never gives the same number twice running.
            if std::mem::replace(&mut self.last, number) != number {
                return number;
            }
        }
    }
}

/// The sizes of bash's tables of programs and of aliases, which show in the order of their listings.
pub const HASHED_BUCKETS: u32 = 256;
const ALIAS_BUCKETS: u32 = 64;

fn table<'a>(buckets: u32, pairs: impl Iterator<Item = (&'a Str, &'a Str)>) -> Value {
    let mut array = Assoc::with_buckets(buckets);
    pairs.for_each(|(key, value)| *array.slot(key) = value.clone());
    Value::Assoc(Arc::new(array))
}

impl Shell<'_> {
    /// Brings a computed variable up to date.
    pub(super) fn refresh(&mut self, name: &Name, special: Special) {
        // A variable such as `RANDOM` becomes an ordinary one once it is unset.
        if !self.attrs(name).contains(Attrs::DYNAMIC) {
            return;
        }
        let arguments = || self.frames().filter_map(|frame| frame.arguments.as_ref());
        let value = match special {
            Special::ArgumentCounts => Value::list(arguments().map(|given| (given.len() as i64).into()).collect()),
            Special::Arguments => Value::list(arguments().flat_map(|given| given.iter().rev().cloned()).collect()),
            Special::Aliases => table(ALIAS_BUCKETS, self.defined.aliases.iter()),
            Special::Argv0 => Value::Text(self.name.clone()),
            Special::BashOpts => Value::Text(self.options.joined(SHOPT_OPTIONS).into()),
            Special::BashPid => Value::Int(self.process.task().pid().into()),
            Special::CallLines => Value::list(self.frames().map(|frame| i64::from(frame.call_line).into()).collect()),
            Special::Command => Value::Text(self.current_command()),
            Special::DirStack => Value::list(self.directories()),
            Special::EpochRealTime => {
                let now = Timestamp::now();
                Value::Text(format!("{}.{:06}", now.seconds, now.nanos / 1000).into())
            }
            Special::EpochSeconds => Value::Int(Timestamp::now().seconds),
            Special::FuncName if self.calls.function_scope.is_none() && !self.calls.failed_in_function => Value::Unset,
            Special::FuncName => Value::list(self.frames().map(|frame| frame.name.clone()).collect()),
            Special::Hashed => {
                table(HASHED_BUCKETS, self.defined.hashed.iter().map(|(name, entry)| (name, &entry.path)))
            }
            Special::LastArgument => Value::Text(self.last.argument.clone()),
            Special::LineNo => Value::Int(self.line.into()),
            Special::PipeStatus if self.last.pipe_status.is_empty() => Value::Unset,
            Special::PipeStatus => {
                Value::list(self.last.pipe_status.iter().map(|&status| i64::from(status).into()).collect())
            }
            Special::Random => Value::Int(self.random.next().into()),
            Special::Seconds => Value::Int(Timestamp::now().seconds.wrapping_sub(self.invocation.started.seconds)),
            Special::SecureRandom => Value::Int(getrandom::u32().unwrap_or_else(|_| self.random.next()).into()),
            Special::ShellOpts => Value::Text(self.options.joined(SET_OPTIONS).into()),
            Special::Sources => Value::list(self.frames().map(|frame| frame.source.clone()).collect()),
            Special::Subshell => Value::Int(self.nesting.subshell_level.into()),
            Special::GlobIgnore
            | Special::IgnoreEof
            | Special::Locale
            | Special::OptInd
            | Special::Path
            | Special::Posix => return,
        };
        if let Some(var) = self.vars.get_mut(name) {
            var.value = value;
        }
    }

    /// Reacts to a variable that has just been assigned, unset or uncovered.
    pub fn assigned(&mut self, name: &Name, special: Special) {
        let var = self.vars.get(name).cloned().unwrap_or_default();
        let text = var.value.scalar();
        let number = text.as_deref().and_then(parse_integer).unwrap_or(0);
        match (special, &var.value) {
            // Setting `GLOBIGNORE` turns `dotglob` on and unsetting it turns it off; an empty value leaves it alone.
            (Special::GlobIgnore, _) if text.as_deref() != Some(b"") => self.options.set(Opt::DotGlob, text.is_some()),
            (Special::IgnoreEof, _) => self.options.set(Opt::IgnoreEof, text.is_some()),
            (Special::Locale, _) => self.read_locale(),
            (Special::OptInd, _) => self.getopts_offset = 0,
            (Special::Path, _) if !self.defined.hashed.is_empty() => self.defined.hashed = Arc::default(),
            (Special::Posix, _) => self.options.set(Opt::Posix, text.is_some()),
            // The arms above act on ordinary variables. Those below apply only while the variable is still computed.
            _ if !var.attrs.contains(Attrs::DYNAMIC) => {}
            (Special::Aliases, Value::Assoc(array)) => {
                Arc::make_mut(&mut self.defined.aliases)
                    .extend(array.entries().map(|(name, text)| (name.clone(), text.clone())));
            }
            (Special::Hashed, Value::Assoc(array)) => {
                for (name, path) in array.entries() {
                    if self.defined.hashed.get(name).is_none_or(|known| known.path != *path) {
                        self.remember_program(name, path.clone());
                    }
                }
            }
            (Special::DirStack, Value::Indexed(array)) => self.restack(array),
            (Special::Argv0, _) => self.name = text.unwrap_or_default(),
            (Special::Random, _) => self.random = Random { seed: Some(number as u32), last: 0 },
            (Special::Seconds, _) => self.invocation.started.seconds = Timestamp::now().seconds.wrapping_sub(number),
            (Special::Subshell, _) => self.nesting.subshell_level = number as u32,
            _ => {}
        }
    }

    /// Every locale is UTF-8 here, except that `C` and `POSIX` mean bytes.
    pub(super) fn read_locale(&mut self) {
        let value = |name| self.vars.get(name)?.value.scalar().filter(|text| !text.is_empty());
        let locale = value(name!("LC_ALL")).or_else(|| value(name!("LC_CTYPE"))).or_else(|| value(name!("LANG")));
        self.utf8 = !locale.is_some_and(|locale| sunaba_text::utf8::is_byte_locale(&locale));
    }
}
