//! `mkfifo`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};

use crate::mode::ModeChange;
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command = Command::new("mkfifo", "Make named pipes.", "[OPTION]... NAME...", run)
    .options(&[Opt::value("m", "mode", "MODE", "give them this mode, as chmod reads it"), super::CONTEXT]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let change = args.last("mode").map(|mode| ModeChange::parse(mode.bytes()).ok_or(Failure::new("invalid mode")));
    let mode = change.transpose()?.map(|change| change.apply(0o666, false, process.umask));
    if mode > Some(0o777) {
        return Err(Failure::new("mode must specify only file permission bits"));
    }
    for_each_operand(process, &args.operands, |name| {
        process.fs().create_fifo(name, 0o666).about("cannot create fifo", name)?;
        mode.map_or(Ok(()), |mode| process.fs().set_mode(name, mode).about("cannot set permissions of", name))
    })
}
