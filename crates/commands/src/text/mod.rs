//! Filters of lines and characters.

use sunaba_process::Command;

mod cat;

pub(crate) static COMMANDS: &[Command] = &[cat::COMMAND];
