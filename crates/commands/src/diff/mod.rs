//! `diff`, `cmp` and `patch`.

use sunaba_process::Command;

mod align;
mod cmp;
mod columns;
mod compare;
mod hunks;
mod patch;
mod script;
mod settings;
mod template;

pub(crate) static COMMANDS: &[Command] = &[compare::COMMAND, cmp::COMMAND, patch::COMMAND];

/// The lines of `text` with their newlines, within the memory limit.
fn split_lines<'a>(process: &sunaba_process::Process, text: &'a [u8]) -> Result<Vec<&'a [u8]>, sunaba_process::Errno> {
    let count = memchr::memchr_iter(b'\n', text).count() + 1;
    process.reserve(count.saturating_mul(size_of::<&[u8]>()))?;
    let mut lines = Vec::with_capacity(count);
    for line in bstr::ByteSlice::lines_with_terminator(text) {
        process.check()?;
        lines.push(line);
    }
    Ok(lines)
}

fn without_newline(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\n").unwrap_or(line)
}

/// C's `isspace`.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}
