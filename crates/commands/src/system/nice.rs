//! `nice`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::quote;

use super::{OWN_FAILURE, become_program, owned};

pub(super) const COMMAND: Command =
    Command::new("nice", "Run a command, or print the niceness.", "[OPTION] [COMMAND [ARG]...]", run)
        .options(&[Opt::value("n", "adjustment", "N", "add N to the niceness")])
        .failure_status(OWN_FAILURE)
        .differences(&["The niceness is always 0."]);

fn run(process: &mut Process) -> Outcome {
    let mut parser = process.parser();
    let is_old_form = matches!(parser.peek_raw(), Some([b'-', b'0'..=b'9', ..] | [b'-', b'-' | b'+', b'0'..=b'9', ..]));
    let old_form = if is_old_form { parser.next_raw().map(|word| &word[1..]) } else { None };
    let args = parser.parse_leading()?;
    let adjustment = args.last("adjustment").map(|option| option.bytes()).or(old_form);
    match (adjustment, owned(&args.operands)) {
        (Some(text), _) if String::from_utf8_lossy(text).trim_start().parse::<i128>().is_err() => {
            Err(Failure::new(format_args!("invalid adjustment {}", quote::curly(text))))
        }
        (_, command) if !command.is_empty() => Ok(become_program(process, command, "")),
        (Some(_), _) => Err(Failure::usage("a command must be given with an adjustment")),
        (None, _) => writeln!(process.stdout(), "0").map(|()| 0),
    }
}
