//! `find` and `xargs`.

use sunaba_process::Command;

mod command;
mod expression;
mod format;
mod parse;
mod search;
mod words;
mod xargs;

pub(crate) static COMMANDS: &[Command] = &[command::COMMAND, xargs::COMMAND];

/// The bytes of one command line, as GNU's tools choose it.
const LINE_LIMIT: usize = 128 << 10;
