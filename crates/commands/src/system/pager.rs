//! What is left of the terminal's commands when there is no terminal: `less`, `more`, `clear` and `tty`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process, Reader};

use crate::report::{Context, at_most, report};

pub(super) const LESS: Command = Command::new("less", "Copy files to standard output.", "[OPTION]... [FILE]...", page)
    .differences(&["There is no terminal, so the options, which are about the screen, change nothing."]);

pub(super) const MORE: Command = LESS.alias("more", "Copy files to standard output, each under its name.");

pub(super) const CLEAR: Command = Command::new("clear", "Print the codes that clear a terminal.", "[-x]", |process| {
    let keeps_history = process.parse_args()?.has("x");
    write!(process.stdout(), "\x1b[H\x1b[2J{}", if keeps_history { "" } else { "\x1b[3J" }).map(|()| 0)
})
.options(&[Opt::flag("x", "", "leave the scrollback alone")]);

pub(super) const TTY: Command = Command::new("tty", "Say that standard input is not a terminal.", "[-s]", |process| {
    let args = process.parse_args()?;
    at_most(0, &args.operands)?;
    if args.has("silent") { Ok(1) } else { writeln!(process.stdout(), "not a tty").map(|()| 1) }
})
.options(&[Opt::flag("s", "silent|quiet", "print nothing")])
.failure_status(2);

fn page(process: &mut Process) -> Outcome {
    let is_more = process.name() == b"more";
    let with_value: &[u8] = if is_more { b"n" } else { b"bhjkoOpPtTxyz#" };
    let (mut args, mut files) = (process.args()[1..].iter(), Vec::new());
    while let Some(arg) = args.next() {
        match &arg[..] {
            b"--" => files.extend(args.by_ref()),
            [b'-', letter] if with_value.contains(letter) => drop(args.next()),
            [b'-' | b'+', _, ..] => {}
            _ => files.push(arg),
        }
    }
    let copy = |mut input: Reader<'_>| -> Result<(), Failure> {
        while let Some(block) = input.next_block()? {
            process.stdout().write_all(block)?;
        }
        Ok(())
    };
    if files.is_empty() {
        return copy(process.input(b"-")?).map(|()| 0);
    }
    files.iter().try_fold(0, |status, file| {
        let copied = process.input(file).naming(file).and_then(|input| {
            if is_more {
                writeln!(process.stdout(), "{0}\n{1}\n{0}", ":".repeat(14), file.as_bstr())?;
            }
            copy(input)
        });
        Ok(status | report(process, copied)?)
    })
}
