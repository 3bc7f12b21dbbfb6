//! `cat`.

use std::io::{SeekFrom, Write};

use bstr::ByteSlice;
use sunaba_process::{Command, Opt, Outcome, Process, Stream};

pub(super) const COMMAND: Command =
    Command::new("cat", "Copy files, or standard input, to standard output.", "[OPTION]... [FILE]...", run).options(&[
        Opt::flag("A", "show-all", "same as -vET"),
        Opt::flag("b", "number-nonblank", "number the lines that are not empty"),
        Opt::flag("e", "", "same as -vE"),
        Opt::flag("E", "show-ends", "mark the end of each line with $"),
        Opt::flag("n", "number", "number all lines"),
        Opt::flag("s", "squeeze-blank", "print one empty line for a run of them"),
        Opt::flag("t", "", "same as -vT"),
        Opt::flag("T", "show-tabs", "print tabs as ^I"),
        Opt::flag("u", "", "do not delay output (it never is)"),
        Opt::flag("v", "show-nonprinting", "print control and high bytes as ^X and M-X"),
    ]);

#[derive(Default, PartialEq)]
struct Style {
    number: bool,
    number_nonblank: bool,
    squeeze: bool,
    ends: bool,
    tabs: bool,
    nonprinting: bool,
}

/// Carries on across blocks and files, which need not end with a line.
#[derive(Default)]
struct Position {
    line_number: u64,
    in_line: bool,
    after_blank: bool,
    /// A carriage return whose look depends on whether a newline follows.
    held_return: bool,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let any = |names: &[&str]| names.iter().any(|name| args.has(name));
    let style = Style {
        number: any(&["number"]),
        number_nonblank: any(&["number-nonblank"]),
        squeeze: any(&["squeeze-blank"]),
        ends: any(&["show-all", "e", "show-ends"]),
        tabs: any(&["show-all", "t", "show-tabs"]),
        nonprinting: any(&["show-all", "e", "t", "show-nonprinting"]),
    };
    let out = process.stdout();
    let mut position = Position::default();
    let mut refused = false;
    let status = process.for_each_input(&args.operands, |name, input| {
        if would_read_own_output(process, input.stream()) {
            process.warn(format_args!("{}: input file is output file", name.as_bstr()));
            refused = true;
            return Ok(());
        }
        while let Some(block) = input.next_block()? {
            if style == Style::default() {
                out.write_all(block)?;
            } else {
                out.append(|buffer| block.iter().for_each(|&byte| style.render(byte, &mut position, buffer)))?;
            }
        }
        Ok(())
    })?;
    if position.held_return {
        out.write_all(b"\r")?;
    }
    Ok(status.max(refused.into()))
}

fn would_read_own_output(process: &Process, input: &Stream) -> bool {
    let Ok(output) = process.descriptor(1).and_then(|file| file.metadata()) else { return false };
    output.is_file()
        && input.metadata().is_ok_and(|metadata| metadata.is_same_file(&output))
        && process.stdout().flush().is_ok()
        && input.seek(SeekFrom::Current(0)).is_ok_and(|at| input.metadata().is_ok_and(|now| at < now.size))
}

impl Style {
    fn render(&self, byte: u8, position: &mut Position, out: &mut Vec<u8>) {
        if !position.in_line {
            let blank = byte == b'\n';
            if std::mem::replace(&mut position.after_blank, blank) && blank && self.squeeze {
                return;
            }
            if if self.number_nonblank { !blank } else { self.number } {
                position.line_number += 1;
                let _ = write!(out, "{:6}\t", position.line_number);
            }
        }
        position.in_line = byte != b'\n';
        if std::mem::take(&mut position.held_return) {
            out.extend_from_slice(if byte == b'\n' { b"^M" } else { b"\r" });
        }
        match byte {
            b'\n' if self.ends => out.extend_from_slice(b"$\n"),
            b'\t' if self.tabs => out.extend_from_slice(b"^I"),
            b'\n' | b'\t' => out.push(byte),
            _ if self.nonprinting => {
                if !byte.is_ascii() {
                    out.extend_from_slice(b"M-");
                }
                match byte & 0x7f {
                    control @ (..=0x1f | 0x7f) => out.extend_from_slice(&[b'^', control ^ 0x40]),
                    plain => out.push(plain),
                }
            }
            b'\r' if self.ends => position.held_return = true,
            _ => out.push(byte),
        }
    }
}
