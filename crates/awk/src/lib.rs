//! awk, with gawk 5.2 as its specification.
//!
//! A program goes through four stages: `syntax` parses it, `resolver` settles its names, `compile` turns it into
//! instructions for a register machine, and `vm` runs those. `runtime` holds the values, arrays and records that the
//! machine works on, and `io` its files and commands.

#![forbid(unsafe_code)]

mod cli;
mod compile;
mod escape;
mod io;
mod resolver;
mod runtime;
mod syntax;
#[cfg(test)]
mod tests;
mod vm;

use sunaba_process::{Command, Failure, Outcome, Process};

use crate::cli::{Invocation, Loader, Piece};
use crate::compile::code::Code;
use crate::syntax::ast::{Location, Program};
use crate::syntax::{Source, SyntaxError};

/// The release whose behaviour is followed.
const GAWK_VERSION: &str = "5.2.1";

const AWK: Command = Command::new(
    "awk",
    "Run a program on each record of the input, in the language of GNU awk.",
    "[OPTION]... 'PROGRAM' [FILE | NAME=VALUE]...\n[OPTION]... -f PROGRAM_FILE [FILE | NAME=VALUE]...",
    awk,
)
.options(cli::OPTIONS)
.differences(&[
    "There is no -M (big numbers), --posix, --traditional, --lint, debugger, profiler or pretty-printer.",
    "There are no extensions (@load, -l) and no bundled libraries except inplace.",
    "SYMTAB, FUNCTAB, /inet files and the gettext functions are absent, and mkbool gives a plain number.",
    "In PROCINFO, only sorted_in and strftime change what awk does.",
    "A sub or gsub that finds nothing in a field past NF leaves NF alone; gawk raises it.",
"sub and gsub cannot be called indirectly.",
"strftime knows all the conversions of date, such as %N.",
"Reading an untyped variable does not stop it from becoming an array later.",
    "The order of 'for (k in a)' may differ from gawk's once elements have been deleted.",
"An integer k from that loop always compares with a number as a number; in gawk, only until it is used as a string.",
]);

/// The commands of this crate.
pub static COMMANDS: &[Command] = &[AWK, AWK.alias("gawk", "The same as awk."), AWK.alias("nawk", "The same as awk.")];

fn awk(process: &mut Process) -> Outcome {
    let mut invocation = cli::parse(process)?;
    let code = load(process, &mut invocation)?;
    let _radix = runtime::number::DataRadix::set(invocation.non_decimal);
    vm::run(process, &code, &invocation).map_err(|failure| match failure {
        Failure::Io(_) | Failure::Write(_) => Failure::with_status(vm::FATAL, format_args!("fatal: {failure}")),
        other => other,
    })
}

fn load(process: &Process, invocation: &mut Invocation<'_>) -> Result<Code, Failure> {
    let (mut program, mut loader) = (Program::default(), Loader::new(process));
    let unreadable = |message| Failure::with_status(vm::FATAL, format_args!("fatal: {message}"));
    for piece in &invocation.pieces {
        let source = match *piece {
            Piece::Text(text) => Some(Source { name: "cmd. line".into(), text: text.to_vec() }),
            Piece::File(name) => Some(loader.file(name).map_err(unreadable)?),
            Piece::Library(name) => loader.library(name).map_err(unreadable)?,
        };
        let parsed =
            source.map_or(Ok(()), |source| syntax::parse(&source, &mut program, &mut |name| loader.library(name)));
        for (location, warning) in program.warnings.drain(..) {
            process.warn(format_args!("{}warning: {warning}", describe(&program.sources, location)));
        }
        parsed.map_err(|error| refuse(process, &program, &error))?;
    }
    invocation.in_place = loader.in_place;
    let code = resolver::resolve(&program).and_then(|symbols| compile::compile(&program, symbols));
    code.map_err(|error| refuse(process, &program, &error))
}

fn refuse(process: &Process, program: &Program, error: &SyntaxError) -> Failure {
    let (place, message) = (describe(&program.sources, error.location), &error.message);
    let Some((line, column)) = &error.excerpt else { return Failure::new(format_args!("{place}error: {message}")) };
    process.warn(format_args!("{place}{}", String::from_utf8_lossy(line)));
    let indent: String = line[..*column].iter().map(|&byte| if byte == b'\t' { '\t' } else { ' ' }).collect();
    Failure::new(format_args!("{place}{indent}^ {message}"))
}

/// How a message about `location` begins.
fn describe(sources: &[String], location: Location) -> String {
    format!("{}:{}: ", sources.get(location.source as usize).map_or("", String::as_str), location.line)
}

/// Whether recursion over the program has to stop: the stack is nearly used up, or the process has been killed.
fn must_stop() -> bool {
    sunaba_process::stack::remaining() == 0 || is_killed()
}

fn is_killed() -> bool {
    sunaba_process::Task::current().is_some_and(|task| task.check().is_err())
}
