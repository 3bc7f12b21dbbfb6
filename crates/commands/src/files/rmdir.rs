//! `rmdir`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote::always;
use sunaba_vfs::path;

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command = Command::new("rmdir", "Remove empty directories.", "[OPTION]... DIRECTORY...", run)
    .options(&[
        Opt::flag("", "ignore-fail-on-non-empty", "say nothing of directories that hold something"),
        Opt::flag("p", "parents", "also remove each parent that the path names"),
        Opt::flag("v", "verbose", "print each directory"),
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let fs = process.fs();
    for_each_operand(process, &args.operands, |mut directory| {
        let mut what = "failed to remove";
        loop {
            if args.has("verbose") {
                writeln!(process.stdout(), "rmdir: removing directory, {}", always(directory))?;
            }
            let trimmed = path::trim_trailing_slashes(directory);
            match fs.remove_dir(directory) {
                Err(Errno::ENOTEMPTY) if args.has("ignore-fail-on-non-empty") => return Ok(()),
                Err(Errno::EACCES | Errno::EROFS | Errno::EBUSY)
                    if args.has("ignore-fail-on-non-empty")
                        && fs.read_dir(directory).is_ok_and(|entries| !entries.is_empty()) =>
                {
                    return Ok(());
                }
                Err(Errno::ENOTDIR)
                    if trimmed != directory
                        && fs.metadata(trimmed).map_or(true, |target| target.is_dir())
                        && fs.read_link(trimmed).is_ok() =>
                {
                    return Err(Failure::new(format_args!("{what} {}: Symbolic link not followed", always(directory))));
                }
                removed => removed.about(what, directory)?,
            }
            if !args.has("parents") || !trimmed.contains(&b'/') {
                return Ok(());
            }
            (directory, what) = (path::dirname(directory), "failed to remove directory");
        }
    })
}
