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
    if args.has("data") && args.has("file-system") {
        return Err(Failure::new("cannot specify both --data and --file-system"));
    }
    if args.operands.is_empty() {
        return if args.has("data") { Err(Failure::new("--data needs at least one argument")) } else { Ok(0) };
    }
    let writing = OpenOptions { truncate: false, create: false, ..OpenOptions::WRITE };
    for_each_operand(process, &args.operands, |name| {
        let open = |options| process.fs().open_handle(name, options);
        let file =
            open(&OpenOptions::READ).or_else(|errno| open(&writing).or(Err(errno))).about("error opening", name)?;
        let is_pipe = file.metadata()?.kind == sunaba_vfs::FileType::Fifo && !args.has("file-system");
        if is_pipe { Err(sunaba_process::Errno::EINVAL) } else { file.sync() }.about("error syncing", name)
    })
}
