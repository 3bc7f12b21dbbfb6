//! Where each source goes, for `cp`, `mv` and `install`.

use sunaba_process::{Errno, Failure, Opt, Parsed, Process};
use sunaba_text::quote;
use sunaba_vfs::path;

use crate::report::Context;

pub(super) const FORMS: &str =
    "[OPTION]... [-T] SOURCE DEST\n[OPTION]... SOURCE... DIRECTORY\n[OPTION]... -t DIRECTORY SOURCE...";
pub(super) const INTO: Opt = Opt::value("t", "target-directory", "DIRECTORY", "put every operand into DIRECTORY");
pub(super) const ONTO: Opt = Opt::flag("T", "no-target-directory", "take DEST as the new name, even of a directory");

pub(super) struct Targets<'a> {
    pub sources: &'a [&'a [u8]],
    pub destination: &'a [u8],
    /// Whether `destination` is a directory to put the sources in.
    pub into_directory: bool,
}

pub(super) fn require_directory(process: &Process, path: &[u8]) -> Result<(), Errno> {
    if process.fs().metadata(path)?.is_dir() { Ok(()) } else { Err(Errno::ENOTDIR) }
}

/// The value of `-t`.
pub(super) fn target_directory<'a>(args: &Parsed<'a>) -> Result<Option<&'a [u8]>, Failure> {
    let mut given = args.options.iter().filter(|option| option.name == "target-directory");
    match (given.next(), given.next()) {
        (_, Some(_)) => Err(Failure::new("multiple target directories specified")),
        (Some(_), _) if args.has("no-target-directory") => {
            Err(Failure::new("cannot combine --target-directory (-t) and --no-target-directory (-T)"))
        }
        (first, _) => Ok(first.map(|option| option.bytes())),
    }
}

impl<'a> Targets<'a> {
    pub fn from_args(process: &Process, args: &'a Parsed<'a>) -> Result<Self, Failure> {
        let Some((&last, others)) = args.operands.split_last() else {
            return Err(Failure::usage("missing file operand"));
        };
        if let Some(directory) = target_directory(args)? {
            require_directory(process, directory).about("target directory", directory)?;
            return Ok(Self { sources: &args.operands, destination: directory, into_directory: true });
        }
        let into_directory = match (others.len(), args.has("no-target-directory")) {
            (0, _) => {
                let last = quote::always(last);
                return Err(Failure::usage(format_args!("missing destination file operand after {last}")));
            }
            (1, onto) => !onto && require_directory(process, last).is_ok(),
            (_, true) => return Err(Failure::usage(format_args!("extra operand {}", quote::always(args.operands[2])))),
            (_, false) => require_directory(process, last).about("target", last).map(|()| true)?,
        };
        Ok(Self { sources: others, destination: last, into_directory })
    }

    pub fn of(&self, source: &[u8]) -> Vec<u8> {
        match path::basename(source) {
            _ if !self.into_directory => self.destination.to_vec(),
            b".." | b"/" => inside(self.destination, b"."),
            name => inside(self.destination, name),
        }
    }
}

/// `name` in `directory`, with one slash between them.
pub(super) fn inside(directory: &[u8], name: &[u8]) -> Vec<u8> {
    path::join(path::trim_trailing_slashes(directory), name)
}

/// Whether two paths name one entry of one directory, and not just one file.
pub(super) fn is_same_name(process: &Process, one: &[u8], other: &[u8]) -> bool {
    let parent = |path| process.fs().metadata(path::dirname(path));
    path::basename(one) == path::basename(other)
        && parent(one).is_ok_and(|one| parent(other).is_ok_and(|other| one.is_same_file(&other)))
}
