//! `nohup`.

use sunaba_process::{Command, Disposition, Failure, Outcome, Process, Signal};

use super::{FAILED_TO_RUN, OWN_FAILURE, become_program, owned};

pub(super) const COMMAND: Command =
    Command::new("nohup", "Run a command that ignores SIGHUP.", "COMMAND [ARG]...", run)
        .failure_status(OWN_FAILURE)
        .differences(&["A background job still ends with the call that started it."]);

fn run(process: &mut Process) -> Outcome {
    let command = owned(&process.parser().parse_leading()?.operands);
    if command.is_empty() {
        // POSIX has nohup's own failures look like a command that was not found.
        return Err(match process.env.get("POSIXLY_CORRECT") {
            Some(_) => Failure::with_status(127, "missing operand\nTry 'nohup --help' for more information."),
            None => Failure::usage("missing operand"),
        });
    }
    process.task().set_disposition(Signal::HUP, Disposition::Ignore);
    Ok(become_program(process, command, FAILED_TO_RUN))
}
