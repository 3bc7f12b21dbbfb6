//! `sed --debug`: the script, and each step of its run.

use bstr::ByteSlice;
use sunaba_process::{Failure, Output};
use sunaba_text::quote::{self, Style};

use super::script::Script;

pub(super) fn script(out: Output<'_>, script: &Script) -> Result<(), Failure> {
    out.write_all(b"SED PROGRAM:\n")?;
    script.written.iter().try_for_each(|(text, _)| labelled(out, "  ", text))
}

pub(super) fn input(out: Output<'_>, name: &[u8], line_number: u64) -> Result<(), Failure> {
    writeln!(out, "INPUT:   '{}' line {line_number}", if name == b"-" { b"STDIN" } else { name }.as_bstr())
}

/// Shows the command that compiled to instruction `index`.
pub(super) fn command(out: Output<'_>, script: &Script, index: usize) -> Result<(), Failure> {
    let position = script.written.partition_point(|&(_, count_after)| count_after <= index);
    script.written.get(position).map_or(Ok(()), |(text, _)| labelled(out, "COMMAND: ", text))
}

/// Shows a space if it is not what was `shown` last.
pub(super) fn space(out: Output<'_>, label: &str, text: &[u8], shown: &mut Option<Vec<u8>>) -> Result<(), Failure> {
    if shown.as_deref() == Some(text) {
        return Ok(());
    }
    *shown = Some(text.into());
    let mut quoted = Vec::new();
    quote::push(&mut quoted, text, Style::C);
    labelled(out, label, &quoted[1..quoted.len() - 1].replace("\\\"", "\""))
}

fn labelled(out: Output<'_>, label: &str, text: &[u8]) -> Result<(), Failure> {
    out.write_all(label.as_bytes())?;
    out.write_line(text, b'\n')
}
