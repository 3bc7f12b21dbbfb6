//! `bc`, with GNU bc 1.07 as its specification.

mod ast;
mod lexer;
mod library;
mod machine;
mod number;
mod parser;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Parser, Process};
use sunaba_text::number::integer_prefix;

use self::lexer::Lexer;
use self::machine::Machine;

const OPTIONS: &[Opt] = &[
    Opt::flag("l", "mathlib", "define s, c, a, l, e and j, and set scale to 20"),
    Opt::flag("q", "quiet", "print no banner (there never is one)"),
    Opt::flag("v", "version", "print the version"),
    Opt::flag("h", "help", "print this help"),
    Opt::flag("i", "interactive", ""),
    Opt::flag("s", "standard", ""),
    Opt::flag("w", "warn", ""),
];

const BC: Command = Command::new("bc", "Calculate with decimal numbers of any precision.", "[OPTION]... [FILE]...", bc)
    .options(OPTIONS)
    .details("Runs each FILE, then standard input. BC_LINE_LENGTH=0 keeps long numbers on one line.")
    .differences(&[
        "A number, or a step on the way to one, has at most 1,000,000 digits.",
        "There is no -i, -s or -w, and no history, random or warranty.",
        "Runtime errors name no code address. A last line without a newline is run, not refused.",
    ]);

pub(crate) static COMMANDS: &[Command] = &[BC];

/// Why a line was not run to its end.
#[derive(Debug)]
enum Fault {
    Syntax(String),
    Runtime(String),
    Quit,
    Failed(Failure),
}

impl Fault {
    fn runtime(message: impl Display) -> Self {
        Self::Runtime(message.to_string())
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Errno> for Fault {
    fn from(errno: Errno) -> Self {
        Self::Failed(errno.into())
    }
}

fn bc(process: &mut Process) -> Outcome {
    let words = process.env.get("BC_ENV_ARGS").unwrap_or_default().split(u8::is_ascii_whitespace);
    let preset: Vec<_> = words.filter(|word| !word.is_empty()).map(<[u8]>::to_vec).collect();
    let (preset, given) = (Parser::new(process, OPTIONS, &preset).parse_all()?, process.parse_args()?);
    let mut machine = Machine::new(process, Lexer::new(process.input(b"-")?), line_width(process));
    for option in preset.options.iter().chain(&given.options) {
        match option.name {
            "mathlib" => machine.load_library(),
            "quiet" => {}
            "version" => return process.stdout().write_all(b"bc 1.07.1 compatible (sunaba)\n").map(|()| 0),
            "help" => return process.stdout().write_all(BC.help().as_bytes()).map(|()| 0),
            _ => return Err(option.unsupported()),
        }
    }
    let files = preset.operands.iter().chain(&given.operands).copied().map(Some);
    match files.chain([None]).try_for_each(|file| run(process, &mut machine, file)) {
        Err(Fault::Failed(failure)) => Err(failure),
        _ => Ok(0),
    }
}

/// How many characters go before the backslash and newline that `BC_LINE_LENGTH` also counts.
fn line_width(process: &Process) -> usize {
    match process.env.get("BC_LINE_LENGTH").map(|length| integer_prefix(length, 10).value) {
        Some(0) => usize::MAX,
        Some(length @ 3..) => usize::try_from(length - 2).unwrap_or(usize::MAX),
        _ => 68,
    }
}

/// Runs a file, or standard input.
fn run<'p>(process: &'p Process, machine: &mut Machine<'p>, file: Option<&[u8]>) -> Result<(), Fault> {
    let name = file.unwrap_or(b"(standard_in)").as_bstr();
    let Ok(stream) = file.map(|file| process.open(file, &OpenOptions::READ)).transpose() else {
        process.write(2, format!("File {name} is unavailable.\n").as_bytes())?;
        return Err(Failure::Exit(1).into());
    };
    let mut own = stream.map(|stream| Lexer::new(process.reader(stream)));
    loop {
        let lexer = own.as_mut().unwrap_or(&mut machine.input);
        match parser::parse_line(lexer, &mut machine.names) {
            Ok(Some(statements)) => machine.run(statements)?,
            Ok(None) => return Ok(()),
            Err(Fault::Syntax(message)) => {
                process.write(2, format!("{name} {}: {message}\n", lexer.line()).as_bytes())?;
                lexer.skip_line();
            }
            Err(fault) => return Err(fault),
        }
    }
}
