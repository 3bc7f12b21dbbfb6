//! `sync`.

use sunaba_process::{Command, Failure, OpenOptions, Opt, Outcome, Process};

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("sync", "Wait until files have reached the disk.", "[OPTION] [FILE]...", run)
        .options(&[
            Opt::flag("d", "data", "wait for the contents only"),
            Opt::flag("f", "file-system", "wait for the mounts that hold the files"),
        ])
        .differences(&["Only the files that are named are waited for."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    if args.operands.is_empty() {
        return if args.has("data") { Err(Failure::new("--data needs at least one argument")) } else { Ok(0) };
    }
    for_each_operand(process, &args.operands, |name| {
        let file = process.fs().open_handle(name, &OpenOptions::READ).about("error opening", name)?;
        file.sync().about("error syncing", name)
    })
}
