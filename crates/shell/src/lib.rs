//! The bash language.

/// The shell and its companions in `/usr/bin`.
pub static COMMANDS: &[sunaba_process::Command] = &[];
