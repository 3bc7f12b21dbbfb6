//! `dirname`.

use sunaba_process::{Command, Outcome, Process};
use sunaba_vfs::path;

use crate::report::for_each_operand;

pub(super) const COMMAND: Command =
    Command::new("dirname", "Print a path without its last name.", "[OPTION] NAME...", run).options(&[super::ZERO]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    for_each_operand(process, &args.operands, |name| {
        process.stdout().write_line(path::dirname(name), super::terminator(&args))
    })
}
