//! `stdbuf`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::{quote, size};

use super::{FAILED_TO_RUN, OWN_FAILURE, become_program, owned};

pub(super) const COMMAND: Command =
    Command::new("stdbuf", "Run a command whose output is not held back.", "OPTION... COMMAND [ARG]...", run)
        .options(&[
            Opt::value("i", "input", "MODE", "the buffer of standard input: 0 or a size"),
            Opt::value("o", "output", "MODE", "the buffer of standard output: L, 0 or a size"),
            Opt::value("e", "error", "MODE", "the buffer of standard error: L, 0 or a size"),
        ])
        .failure_status(OWN_FAILURE)
        .differences(&["The modes change nothing: every command writes its output out before it waits."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    if let Some(bad) = args
        .options
        .iter()
        .find(|option| option.bytes() != b"L" && size::parse(option.bytes(), 10, size::UNITS).is_err())
    {
        return Err(Failure::new(format_args!("invalid mode {}", quote::curly(bad.bytes()))));
    }
    match owned(&args.operands) {
        command if command.is_empty() => Err(Failure::usage("missing operand")),
        _ if args.options.is_empty() => Err(Failure::usage("you must specify a buffering mode option")),
        command => Ok(become_program(process, command, FAILED_TO_RUN)),
    }
}
