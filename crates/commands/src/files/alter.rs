//! What `chmod`, `chown` and `chgrp` share.

use sunaba_process::{Failure, Opt, Outcome, Parsed, Process};
use sunaba_vfs::walk::{Event, Follow, Walk};

use crate::report::{Context, for_each_operand, report, reported};

pub(super) const CHANGES: Opt = Opt::flag("c", "changes", "print each change");
pub(super) const QUIET: Opt = Opt::flag("f", "silent|quiet", "do not complain about files");
pub(super) const VERBOSE: Opt = Opt::flag("v", "verbose", "print a line for each file");
pub(super) const NO_PRESERVE_ROOT: Opt = Opt::flag("", "no-preserve-root", "allow -R on / (the default)");
pub(super) const PRESERVE_ROOT: Opt = Opt::flag("", "preserve-root", "refuse -R on /");
pub(super) const REFERENCE: Opt = Opt::value("", "reference", "RFILE", "make them like RFILE");
pub(super) const RECURSIVE: Opt = Opt::flag("R", "recursive", "change all that directories hold too");

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verbosity {
    Silent,
    Changes,
    All,
}

impl Verbosity {
    pub fn from_args(args: &Parsed<'_>) -> Self {
        match args.options.iter().map(|option| option.name).rfind(|name| matches!(*name, "changes" | "verbose")) {
            Some("changes") => Self::Changes,
            Some(_) => Self::All,
            None => Self::Silent,
        }
    }
}

/// Calls `alter` for each file, and with `-R` for all below it. It is given only the path of one that is missing.
pub(super) fn alter_files(
    process: &Process,
    args: &Parsed<'_>,
    files: &[&[u8]],
    follow: Follow,
    mut alter: impl FnMut(Result<&Walk<'_>, &[u8]>) -> Result<(), Failure>,
) -> Outcome {
    let (recursive, quiet) = (args.has("recursive"), args.has("silent"));
    let last = args.options.iter().rfind(|option| option.name.ends_with("preserve-root"));
    let preserve_root = recursive && last.is_some_and(|option| option.name == "preserve-root");
    let complain =
        |result: Result<(), Failure>| if quiet { Ok(u8::from(result.is_err())) } else { report(process, result) };
    for_each_operand(process, files, |root| {
        let (mut walk, mut status) = (process.fs().walk(root, follow), 0);
        while let Some(event) = walk.advance()? {
            let result = match event {
                Event::Visit => {
                    if let (true, Ok(metadata)) = (preserve_root, walk.metadata()) {
                        super::refuse_root(process, walk.path(), &metadata)?;
                    }
                    if !recursive {
                        walk.prune();
                    }
                    alter(Ok(&walk))
                }
                Event::Failed(errno) => {
                    status |= complain(Err(errno).about("cannot access", walk.path()))?;
                    alter(Err(walk.path()))
                }
                Event::Unreadable(errno) => Err(errno).about("cannot read directory", walk.path()),
                Event::Leave | Event::Loop(_) => Ok(()),
            };
            status |= complain(result)?;
        }
        reported(status)
    })
}
