//! Complaints and questions, for commands that carry on after one operand has failed.

use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Outcome, Process};
use sunaba_text::quote;

/// Says what was being done when a call failed.
pub(crate) trait Context<T>: Sized {
    /// `WHAT: reason`.
    fn context(self, what: impl FnOnce() -> String) -> Result<T, Failure>;

    /// `WHAT 'path': reason`.
    fn about(self, what: &str, path: &[u8]) -> Result<T, Failure> {
        self.context(|| format!("{what} {}", quote::always(path)))
    }

    /// `WHAT 'one' to 'other': reason`.
    fn between(self, what: &str, one: &[u8], other: &[u8]) -> Result<T, Failure> {
        self.context(|| format!("{what} {} to {}", quote::always(one), quote::always(other)))
    }

    /// `path: reason`.
    fn naming(self, path: &[u8]) -> Result<T, Failure> {
        self.context(|| quote::if_needed(path))
    }
}

impl<T> Context<T> for Result<T, Errno> {
    fn context(self, what: impl FnOnce() -> String) -> Result<T, Failure> {
        self.map_err(|errno| Failure::new(format_args!("{}: {errno}", what())))
    }
}

/// Prints a failure and gives the status that it calls for. One that ends the whole command is passed on.
pub(crate) fn report(process: &Process, result: Result<(), Failure>) -> Outcome {
    process.check()?;
    match result {
        Ok(()) => Ok(0),
        Err(Failure::Exit(status)) => Ok(status),
        Err(fatal @ (Failure::Write(_) | Failure::Usage(_))) => Err(fatal),
        Err(failure) => {
            process.warn(failure);
            Ok(1)
        }
    }
}

/// Turns a status back into a result, whose failure has been printed already.
pub(crate) fn reported(status: u8) -> Result<(), Failure> {
    if status == 0 { Ok(()) } else { Err(Failure::Exit(status)) }
}

/// Runs `work` on each operand, reporting those that fail. There must be one at least.
pub(crate) fn for_each_operand<'a>(
    process: &Process,
    operands: &[&'a [u8]],
    mut work: impl FnMut(&'a [u8]) -> Result<(), Failure>,
) -> Outcome {
    if operands.is_empty() {
        return Err(Failure::usage("missing operand"));
    }
    operands.iter().try_fold(0, |status, operand| Ok(status | report(process, work(operand))?))
}

/// Refuses any operand after the first `count`.
pub(crate) fn at_most(count: usize, operands: &[&[u8]]) -> Result<(), Failure> {
    operands
        .get(count)
        .map_or(Ok(()), |extra| Err(Failure::usage(format_args!("extra operand {}", quote::curly(extra)))))
}

/// The failure for a command line that ends after `last`, or has no operand.
pub(crate) fn missing_operand(last: Option<&&[u8]>) -> Failure {
    let after = last.map(|last| format!(" after {}", quote::curly(last))).unwrap_or_default();
    Failure::usage(format_args!("missing operand{after}"))
}

/// Prints `name: question` on standard error, and reads the answer from standard input.
pub(crate) fn ask(process: &Process, question: impl Display) -> Result<bool, Errno> {
    process.write(2, format!("{}: {question} ", process.name().as_bstr()).as_bytes())?;
    read_answer(process)
}

/// Whether the next line of standard input says yes. Nothing after that line is consumed.
pub(crate) fn read_answer(process: &Process) -> Result<bool, Errno> {
    let Ok(input) = process.stream(0) else { return Ok(false) };
    let (mut byte, mut first) = ([0], None);
    while input.read(&mut byte)? == 1 && byte != *b"\n" {
        first.get_or_insert(byte[0]);
    }
    Ok(matches!(first, Some(b'y' | b'Y')))
}
