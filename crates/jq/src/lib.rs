//! `jq` and `yq`: one language, with two dialects and two command lines.
//!
//! `lang` compiles a program, `eval` runs it over the values of `value`, and `builtins` is its library. `jq` feeds
//! it JSON. `yq` adds its own builtins and formats, and keeps what it knows of a file's layout inside the values.

mod builtins;
mod eval;
mod jq;
mod json;
mod lang;
mod stop;
mod value;
mod yq;

use sunaba_process::Command;

/// The commands of this crate.
pub static COMMANDS: &[Command] = &[jq::COMMAND, yq::COMMAND];
