//! git, over the sandbox's filesystem. Git 2.47 is the specification, down to its messages and what it leaves on disk.
//!
//! Everything is a method of `Repo`, written in the module of its subject: `store` has the objects, `refs` their
//! names, `work` the index and the files, `history` the walks, and `diff` and `merge` what lies between trees. Each
//! file
//! of `commands` declares a `Builtin`.
//!
//! Objects are written before anything names them, and every other file is replaced under git's own lock. So a command
//! that is stopped anywhere leaves a sound repository, and the host's git may run beside ours.

#![forbid(unsafe_code)]

#[macro_use]
mod text;

mod args;
mod color;
mod commands;
mod config;
mod date;
mod diff;
mod error;
mod history;
mod identity;
mod launch;
mod lock;
mod mail;
mod merge;
mod message;
mod names;
mod programs;
mod refs;
mod repo;
mod report;
mod share;
mod store;
mod trailers;
mod work;

/// What nearly every module uses.
mod prelude {
    pub use std::cell::{Cell, RefCell};
    pub use std::collections::{BTreeMap, BTreeSet};
    pub use std::rc::Rc;

    pub use bstr::ByteSlice;
    pub use foldhash::{HashMap, HashSet};
    pub use sunaba_text::utf8::without_bom;
    pub use sunaba_vfs::{Errno, path};

    pub use crate::args::Args;
    pub use crate::commands::{Builtin, Needs};
    pub use crate::diff::Change;
    pub use crate::error::{Error, Result, if_present};
    pub use crate::names::{fnmatch, has_wildcards, is_ref_name, is_safe_path, wildmatch};
    pub use crate::refs::short_name;
    pub use crate::repo::Repo;
    pub use crate::store::id::{Id, Kind, Mode, Version};
    pub use crate::store::object::{Commit, Signature};
    pub use crate::text::{
        ancestors, chomp, counted, fields, first_line, is_below, is_binary, lines, number, padding, relative,
        split_path, string,
    };
    pub use crate::work::index::{Entry, Index};
    pub use crate::work::pathspec::Pathspec;
}

use sunaba_process::Command;

/// `git`.
pub static COMMANDS: &[Command] = &[Command::new(
    "git",
    "Track versions of files, as git 2.47 does.",
    "[-C DIRECTORY] [-c NAME=VALUE] COMMAND [ARGUMENT]...",
    launch::run,
)
.details("`git help` lists the commands, and `git COMMAND -h` the options of one.")
.differences(&[
    "With no identity configured, commits are by user <user@sandbox>.",
    "There is no terminal: no pager runs, and with no editor set a message is taken as it was offered.",
    "There is no signing, no SSH, and no SHA-256 or reftable repository.",
])
.failure_status(128)
.verbatim()];
