//! `nice`.

use sunaba_process::{Arg, Command, Failure, Opt, Outcome, Process};
use sunaba_text::{number, quote};

use super::{OWN_FAILURE, become_program, owned};

pub(super) const COMMAND: Command =
    Command::new("nice", "Run a command, or print the niceness.", "[OPTION] [COMMAND [ARG]...]", run)
        .options(&[Opt::value("n", "adjustment", "N", "add N to the niceness")])
        .failure_status(OWN_FAILURE)
        .differences(&["The niceness is only recorded, and changes no share of the processor."]);

const NICEST: u8 = 19;

fn run(process: &mut Process) -> Outcome {
    let mut parser = process.parser();
    let mut adjustment = None;
    let command = loop {
        if matches!(parser.peek_raw(), Some([b'-', b'0'..=b'9', ..] | [b'-', b'-' | b'+', b'0'..=b'9', ..])) {
            adjustment = parser.next_raw().map(|word| &word[1..]);
            continue;
        }
        match parser.next_arg()? {
            Some(Arg::Option(option)) => adjustment = option.value,
            Some(Arg::Operand(first)) => break [owned(&[first]), parser.rest().to_vec()].concat(),
            None => break Vec::new(),
        }
    };
    let parse = |text| match number::integer_prefix(text, 10) {
        number if number.len > 0 && number.len == text.len() => Ok(number.value),
        _ => Err(Failure::new(format_args!("invalid adjustment {}", quote::curly(text)))),
    };
    match (adjustment.map(parse).transpose()?, command.is_empty()) {
        (Some(_), true) => return Err(Failure::usage("a command must be given with an adjustment")),
        (None, true) => return writeln!(process.stdout(), "{}", process.niceness).map(|()| 0),
        (Some(..0), _) => process.warn("cannot set niceness: Permission denied"),
        (step, _) => process.niceness = (process.niceness + step.unwrap_or(10).min(NICEST.into()) as u8).min(NICEST),
    }
    Ok(become_program(process, command, ""))
}
