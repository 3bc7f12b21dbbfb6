//! `diff`, `cmp` and `patch`.

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Outcome, Process};
use sunaba_text::class::is_space;
use sunaba_text::scan;

mod cmp;
mod columns;
mod compare;
mod hunks;
mod patch;
mod script;
mod settings;
mod template;

pub(crate) static COMMANDS: &[Command] = &[compare::COMMAND, cmp::COMMAND, patch::COMMAND];

/// Runs a command whose pointer to `--help` starts with its name, unlike that of coreutils.
fn with_own_hint(process: &mut Process, run: fn(&mut Process) -> Outcome) -> Outcome {
    run(process).map_err(|failure| match failure {
        Failure::Usage(message) => {
            let name = process.name().as_bstr();
            Failure::new(format_args!("{message}\n{name}: Try '{name} --help' for more information."))
        }
        other => other,
    })
}

/// The lines of `text` with their newlines, within the memory limit.
fn split_lines<'a>(process: &Process, text: &'a [u8]) -> Result<Vec<&'a [u8]>, Errno> {
    let count = scan::count(text, b'\n') + 1;
    process.reserve(count.saturating_mul(size_of::<&[u8]>()))?;
    let mut lines = Vec::with_capacity(count);
    for line in text.lines_with_terminator() {
        process.check()?;
        lines.push(line);
    }
    Ok(lines)
}

fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}
