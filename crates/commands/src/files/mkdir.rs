//! `mkdir`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote;
use sunaba_vfs::path;

use crate::mode::ModeChange;
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command = Command::new("mkdir", "Make directories.", "[OPTION]... DIRECTORY...", run)
    .options(&[
        Opt::value("m", "mode", "MODE", "give them this mode, as chmod reads it"),
        Opt::flag("p", "parents", "make missing parents, and accept a directory that exists"),
        Opt::flag("v", "verbose", "print each new directory"),
        super::CONTEXT,
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mode = args.last("mode").map(|mode| super::parse_mode(mode.bytes())).transpose()?;
    let mode = mode.map(|mode: ModeChange| mode.apply(0o777, true, process.umask));
    let announcement = args.has("verbose").then_some("created");
    for_each_operand(process, &args.operands, |directory| {
        if args.has("parents") {
            make_parents(process, directory, announcement)?;
        }
        match (make(process, directory, args.has("parents"), announcement)?, mode) {
            (true, Some(mode)) => process.fs().set_mode(directory, mode).about("cannot set permissions of", directory),
            _ => Ok(()),
        }
    })
}

/// Makes the directories that lead to `file`, each announced with a verb if one is given.
pub(super) fn make_parents(process: &Process, file: &[u8], announcement: Option<&str>) -> Result<(), Failure> {
    for end in memchr::memchr_iter(b'/', path::trim_trailing_slashes(file)).filter(|&end| end > 0) {
        let (fs, parent) = (process.fs(), &file[..end]);
        if fs.metadata(parent).is_ok_and(|metadata| !metadata.is_dir()) {
            return Err(Errno::ENOTDIR).context(|| cannot_create(parent));
        }
        if make(process, parent, true, announcement)? && process.umask & 0o300 != 0 {
            fs.set_mode(parent, 0o777 & !process.umask | 0o300).context(|| cannot_create(parent))?;
        }
    }
    Ok(())
}

/// Returns whether the directory is new.
pub(super) fn make(
    process: &Process,
    path: &[u8],
    may_exist: bool,
    announcement: Option<&str>,
) -> Result<bool, Failure> {
    let fs = process.fs();
    match fs.create_dir(path, 0o777) {
        Err(_) if may_exist && fs.metadata(path).is_ok_and(|metadata| metadata.is_dir()) => return Ok(false),
        made => made.context(|| cannot_create(path))?,
    }
    if let Some(verb) = announcement {
        writeln!(
            process.stdout(),
            "{}: {verb} directory {}",
            String::from_utf8_lossy(process.name()),
            quote::always(path)
        )?;
    }
    Ok(true)
}

fn cannot_create(path: &[u8]) -> String {
    format!("cannot create directory {}", quote::curly(path))
}
