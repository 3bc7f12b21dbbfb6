//! The `sqlite3` command: the real SQLite library on the sandbox's filesystem, under a shell of our own.
//!
//! The library is a WebAssembly guest, which `engine` wraps. `shell` reads input and runs dot commands, and `output`
//! prints rows. Python's `sqlite3` module is built from the same recipe, and its files go through the same `vfs`.
#![forbid(unsafe_code)]

mod engine;
mod output;
mod shell;
mod vfs;

use sunaba_process::Command;

pub use vfs::{Client, Files, define as define_vfs};

/// The commands of this crate.
pub static COMMANDS: &[Command] = &[Command::new(
    "sqlite3",
    "Run SQL and dot commands on a SQLite database.",
    "[OPTION]... [FILE [SQL]...]",
    shell::run,
)
.details(shell::OPTIONS_HELP)
.differences(&[
    "The library is SQLite 3.55; output and dot commands follow the shell of 3.40. `.help` lists the dot commands.",
    "JSON, quote and insert modes and .dump print a real number with the fewest digits that read back exactly.",
    "Of the shell's own SQL functions there are readfile, writefile, regexp and generate_series.",
    "Extensions cannot be loaded, and archives (-A, -zip, .archive) and .recover are absent.",
])];
