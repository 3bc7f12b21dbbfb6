//! GNU make 4.3.
//!
//! A run reads the makefiles into variables and [`rules`], brings the makefiles themselves up to date, and then walks
//! each goal's prerequisites. Recipes are expanded here and run as the sandbox's own commands.

#![forbid(unsafe_code)]

mod builtin;
mod expand;
mod functions;
mod implicit;
mod job;
mod make;
mod read;
mod recipe;
mod rules;
mod run;
mod settings;
mod update;
mod variables;
mod wildcard;
mod words;

use sunaba_process::Command;

/// `make` and `gmake`.
pub static COMMANDS: &[Command] = &[MAKE, MAKE.alias("gmake", "Run make.")];

const MAKE: Command = Command::new(
    "make",
    "Bring targets up to date by the rules of a makefile.",
    "[OPTION]... [NAME=VALUE]... [TARGET]...",
    run::run,
)
.options(settings::OPTIONS)
.failure_status(2)
.differences(&[
    "Of the built-in rules only those for C, C++, assembly, lex, yacc and shell scripts exist, and there is no compiler to run them.",
    "Archive members, -lNAME prerequisites, load and $(guile) are refused by name.",
    "With -j each sub-make has that many jobs of its own.",
]);
