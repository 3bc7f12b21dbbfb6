//! `ln`, `link` and `unlink`.

use std::collections::HashSet;

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::quote::{always, if_needed};
use sunaba_vfs::{Fs, Missing, path};

use super::backup::{self, Backup};
use super::realpath::relative;
use super::targets::{self, inside, is_same_name, require_directory, target_directory};
use crate::report::{Context, ask, at_most, for_each_operand, missing_operand};

pub(super) const COMMAND: Command = Command::new(
    "ln",
    "Make hard or symbolic links.",
    "[OPTION]... [-T] TARGET LINK_NAME\n[OPTION]... TARGET... [DIRECTORY]\n[OPTION]... -t DIRECTORY TARGET...",
    run,
)
.options(&[
    backup::BACKUP,
    backup::BACKUP_DEFAULT,
    Opt::flag("dF", "directory", "try to hard-link directories, which fails"),
    Opt::flag("f", "force", "replace what is in the way"),
    Opt::flag("i", "interactive", "ask before replacing"),
    Opt::flag("L", "logical", "follow a TARGET that is a symbolic link"),
    Opt::flag("n", "no-dereference", "take a LINK_NAME that links to a directory as a plain file"),
    Opt::flag("P", "physical", "hard-link a symbolic link itself"),
    Opt::flag("r", "relative", "with -s, point from the link's own directory"),
    Opt::flag("s", "symbolic", "make symbolic links"),
    backup::SUFFIX,
    targets::INTO,
    targets::ONTO,
    Opt::flag("v", "verbose", "print each link"),
]);

pub(super) const LINK: Command = Command::new("link", "Make one hard link.", "FILE NEW_NAME", |process| {
    let operands = process.parse_args()?.operands;
    at_most(2, &operands)?;
    let [file, name] = operands[..] else { return Err(missing_operand(operands.last())) };
    process.fs().hard_link(file, name).between("cannot create link", name, file).map(|()| 0)
});

pub(super) const UNLINK: Command = Command::new("unlink", "Remove one file.", "FILE", |process| {
    let operands = process.parse_args()?.operands;
    at_most(1, &operands)?;
    for_each_operand(process, &operands, |file| process.fs().remove_file(file).about("cannot unlink", file))
});

pub(super) fn hard_link(fs: &Fs<'_>, original: &[u8], link: &[u8], follow: bool) -> Result<(), Errno> {
    if follow { fs.hard_link(&fs.canonicalize(original, Missing::None)?, link) } else { fs.hard_link(original, link) }
}

struct Linker<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    symbolic: bool,
    backup: Option<Backup>,
    /// The hard links so far, which a later operand must not replace.
    made: HashSet<Vec<u8>>,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (operands, symbolic) = (&args.operands[..], args.has("symbolic"));
    let Some((&last, others)) = operands.split_last() else { return Err(Failure::usage("missing file operand")) };
    if args.has("relative") && !symbolic {
        return Err(Failure::new("cannot do --relative without --symbolic"));
    }
    let mut linker =
        Linker { process, args: &args, symbolic, backup: Backup::from_args(process, &args)?, made: HashSet::new() };
    let is_directory = match process.fs().read_link(last) {
        Ok(_) if args.has("no-dereference") => Err(Errno::ENOTDIR),
        _ => require_directory(process, last),
    };
    let (sources, directory) = match (target_directory(&args)?, others) {
        (Some(directory), _) => {
            if !process.fs().metadata(directory).about("failed to access", directory)?.is_dir() {
                return Err(Failure::new(format_args!("target {} is not a directory", always(directory))));
            }
            (operands, directory)
        }
        (_, [source]) if args.has("no-target-directory") || is_directory.is_err() => {
            return linker.link(source, last).map(|()| 0);
        }
        _ if args.has("no-target-directory") => {
            return Err(Failure::usage(match operands.get(2) {
                Some(extra) => format!("extra operand {}", always(extra)),
                None => format!("missing destination file operand after {}", always(last)),
            }));
        }
        (_, []) => (operands, &b"."[..]),
        _ => is_directory.about("target", last).map(|()| (others, last))?,
    };
    for_each_operand(process, sources, |source| linker.link(source, &inside(directory, path::basename(source))))
}

impl Linker<'_> {
    fn last_of(&self, names: [&str; 2]) -> Option<&'static str> {
        self.args.options.iter().map(|option| option.name).rfind(|name| names.contains(name))
    }

    fn link(&mut self, source: &[u8], name: &[u8]) -> Result<(), Failure> {
        let (process, fs) = (self.process, self.process.fs());
        let follow = self.last_of(["logical", "physical"]) == Some("logical");
        if !self.symbolic {
            let original = if follow { fs.metadata(source) } else { fs.symlink_metadata(source) };
            if original.about("failed to access", source)?.is_dir() && !self.args.has("directory") {
                return Err(Failure::new(format_args!("{}: hard link not allowed for directory", if_needed(source))));
            }
        }
        let real = |path| fs.canonicalize(path, Missing::Any).naming(path);
        let target = if self.args.has("relative") && !source.is_empty() {
            relative(&real(source)?, &real(path::dirname(name))?)
        } else {
            source.to_vec()
        };
        let make =
            |name: &[u8]| if self.symbolic { fs.symlink(&target, name) } else { hard_link(&fs, source, name, follow) };
        let replacing = self.last_of(["force", "interactive"]);
        let (mut made, mut backup) = (make(name), None);
        if made == Err(Errno::EEXIST) && (replacing.is_some() || self.backup.is_some()) {
            self.check_replaceable(source, name)?;
            if replacing == Some("interactive") && !ask(process, format_args!("replace {}?", always(name)))? {
                return Ok(());
            }
            // The new link is made first, so that a failure leaves the old file.
            let temporary = inside(path::dirname(name), format!(".ln{:016x}", fastrand::u64(..)).as_bytes());
            made = make(&temporary);
            if made.is_ok() {
                let kept = self.backup.as_ref().map(|backup| backup.make(process, name)).transpose();
                made = if kept.is_ok() { fs.rename(&temporary, name) } else { Ok(()) };
                // It is still there if both names were already one file.
                let _ = fs.remove_file(&temporary);
                backup = kept?;
            }
        }
        let (kind, arrow) = if self.symbolic { ("symbolic", "->") } else { ("hard", "=>") };
        let names = format!("{} {arrow} {}", always(name), always(&target));
        let blames_name = if self.symbolic {
            !target.is_empty()
        } else {
            matches!(made, Err(Errno::EEXIST | Errno::ENOSPC | Errno::EROFS))
        };
        made.context(|| {
            format!("failed to create {kind} link {}", if blames_name { always(name) } else { names.clone() })
        })?;
        if !self.symbolic {
            self.made.insert(name.to_vec());
        }
        if self.args.has("verbose") {
            let backup = backup.map(|backup| format!("{} ~ ", always(&backup))).unwrap_or_default();
            writeln!(process.stdout(), "{backup}{names}")?;
        }
        Ok(())
    }

    fn check_replaceable(&self, source: &[u8], name: &[u8]) -> Result<(), Failure> {
        let problem = if self.process.fs().symlink_metadata(name).is_ok_and(|existing| existing.is_dir()) {
            format!("{}: cannot overwrite directory", if_needed(name))
        } else if self.made.contains(name) && !self.backup.as_ref().is_some_and(Backup::is_numbered) {
            format!("will not overwrite just-created {} with {}", always(name), always(source))
        } else if !(self.symbolic && self.backup.is_some())
            && is_same_name(self.process, source, name)
            && (!self.symbolic || self.process.fs().metadata(source).is_ok())
        {
            format!("{} and {} are the same file", always(source), always(name))
        } else {
            return Ok(());
        };
        Err(Failure::new(problem))
    }
}
