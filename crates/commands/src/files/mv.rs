//! `mv`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_vfs::path;

use super::backup::{self, Backup};
use super::copy::{Copier, Done, Method, Options, Overwrite};
use super::rm::Remover;
use super::targets::{self, Targets};
use crate::report::for_each_operand;

pub(super) const COMMAND: Command = Command::new("mv", "Move or rename files.", targets::FORMS, run).options(&[
    backup::BACKUP,
    backup::BACKUP_DEFAULT,
    Opt::flag("f", "force", "overwrite without asking"),
    Opt::flag("i", "interactive", "ask before overwriting"),
    Opt::flag("n", "no-clobber", "never overwrite"),
    Opt::flag("", "strip-trailing-slashes", "drop slashes from the end of each source"),
    backup::SUFFIX,
    targets::INTO,
    targets::ONTO,
    Opt::flag("u", "update", "overwrite only what is older than its source"),
    Opt::flag("v", "verbose", "print each move"),
    super::CONTEXT,
]);

pub(super) fn check_backup(options: &Options) -> Result<(), Failure> {
    if options.backup.is_some() && options.overwrite == Overwrite::Never {
        return Err(Failure::usage("options --backup and --no-clobber are mutually exclusive"));
    }
    Ok(())
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let overwrite = args.options.iter().rev().find_map(|option| match option.name {
        "force" => Some(Overwrite::Always),
        "interactive" => Some(Overwrite::Ask),
        "no-clobber" => Some(Overwrite::Never),
        _ => None,
    });
    let verbose = args.has("verbose");
    let options = Options {
        method: Method::Move,
        overwrite: overwrite.unwrap_or_default(),
        backup: Backup::from_args(process, &args)?,
        only_newer: args.has("update"),
        recursive: true,
        keep_mode: true,
        keep_times: true,
        keep_links: true,
        verbose,
        ..Options::default()
    };
    let targets = Targets::from_args(process, &args)?;
    check_backup(&options)?;
    let mut copier = Copier::new(process, options);
    for_each_operand(process, targets.sources, |source| {
        let source = if args.has("strip-trailing-slashes") { path::trim_trailing_slashes(source) } else { source };
        match copier.copy(source, &targets.of(source))? {
            Done::Copied => Remover { recursive: true, verbose, ..Remover::new(process) }.remove(source),
            Done::Renamed | Done::Skipped => Ok(()),
        }
    })
}
