//! `setsid`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};

use super::{become_program, owned};

pub(super) const COMMAND: Command =
    Command::new("setsid", "Run a command in a new process group.", "[OPTION]... COMMAND [ARG]...", run)
        .options(&[Opt::flag("f", "fork", "run it in the background"), Opt::flag("w", "wait", "wait for it even so")])
        .differences(&["A background job still ends with the call that started it."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let (command, detaches) = (owned(&args.operands), args.has("fork") && !args.has("wait"));
    if command.is_empty() {
        return Err(Failure::usage("no command specified"));
    }
    let lead = move |process: &mut Process| {
        process.task().lead_group();
        become_program(process, command, "failed to execute ")
    };
    if detaches { Ok(process.fork().start(lead).map(|_| 0)?) } else { Ok(lead(process)) }
}
