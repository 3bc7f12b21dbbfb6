//! The `sqlite3` command: the real SQLite library on the sandbox's filesystem, under a shell of our own.
//!
//! `engine` is all the unsafe code: it confines the library and wraps it. `shell` reads input and runs dot commands,
//! and `output` prints rows. [`Locks`] is shared with Python's `sqlite3` module, so both can use one database at once.

mod engine;
mod locks;
mod output;
mod shell;

use sunaba_process::Command;

pub use locks::{INDEX_REGION_BYTES, Locks};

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
    "Locks are shared by all sandboxes of the host process, but programs outside it do not see them.",
])];
