//! `install`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote::always;
use sunaba_vfs::USER_ID;
use sunaba_vfs::walk::Follow;

use super::backup::{self, Backup};
use super::copy::{Copier, Options};
use super::mkdir::{make, make_parents};
use super::targets::{self, Targets, target_directory};
use crate::report::{Context, for_each_operand};
use crate::system::parse_id;

pub(super) const COMMAND: Command = Command::new(
    "install",
    "Copy files and set their mode, or make directories.",
    "[OPTION]... [-T] SOURCE DEST\n[OPTION]... SOURCE... DIRECTORY\n[OPTION]... -d DIRECTORY...",
    run,
)
.options(&[
    backup::BACKUP,
    backup::BACKUP_DEFAULT,
    Opt::flag("c", "", "copy (the default)"),
    Opt::flag("C", "compare", "leave a destination that already has the same contents and mode"),
    Opt::flag("d", "directory", "make each operand as a directory, with its parents"),
    Opt::flag("D", "", "make the directories that lead to the destination"),
    Opt::value("g", "group", "GROUP", "set the group"),
    Opt::value("m", "mode", "MODE", "set this mode, not 755"),
    Opt::value("o", "owner", "OWNER", "set the owner"),
    Opt::flag("p", "preserve-timestamps", "keep the source's times"),
    Opt::flag("s", "strip", "run strip on each copy"),
    Opt::value("", "strip-program", "PROGRAM", "with -s, run this instead"),
    Opt::flag("", "preserve-context", "does nothing, as on any system without SELinux"),
    backup::SUFFIX,
    targets::INTO,
    targets::ONTO,
    Opt::flag("v", "verbose", "print each file and directory"),
    super::CONTEXT,
]);

fn run(process: &mut Process) -> Outcome {
    let (args, fs) = (process.parse_args()?, process.fs());
    let mut gives_away = false;
    for option in &args.options {
        match option.name {
            "strip" | "preserve-timestamps" if args.has("compare") => {
                return Err(Failure::usage(format_args!(
                    "options --compare (-C) and --{} are mutually exclusive",
                    option.name
                )));
            }
            "strip" if args.has("directory") => {
                return Err(Failure::new("the strip option may not be used when installing a directory"));
            }
            "target-directory" if args.has("directory") => {
                return Err(Failure::new("target directory not allowed when installing a directory"));
            }
            "strip-program" if !args.has("strip") => {
                process.warn("WARNING: ignoring --strip-program option as -s option was not specified")
            }
            "preserve-context" => {
                process.warn("WARNING: ignoring --preserve-context; this kernel is not SELinux-enabled")
            }
            "owner" | "group" => {
                let what = if option.name == "owner" { "user" } else { "group" };
                let invalid = || Failure::new(format_args!("invalid {what} {}", always(option.bytes())));
                gives_away |= parse_id(option.bytes()).ok_or_else(invalid)? != USER_ID;
            }
            _ => {}
        }
    }
    let change = super::parse_mode(args.last("mode").map_or(b"755", |mode| mode.bytes()))?;
    let has_special_bits = change.apply(0, false, 0) > 0o777;
    if args.has("compare") && has_special_bits {
        process.warn("the --compare (-C) option is ignored when you specify a mode with non-permission bits");
    }
    let finish = |file: &[u8], is_directory| {
        if gives_away {
            return Err(Errno::EPERM).about("cannot change ownership of", file);
        }
        fs.set_mode(file, change.apply(0, is_directory, 0)).about("cannot change permissions of", file)
    };
    let announcement = args.has("verbose").then_some("creating");
    let make_all =
        |path| make_parents(process, path, announcement).and_then(|()| make(process, path, true, announcement));
    if args.has("directory") && !args.operands.is_empty() {
        return for_each_operand(process, &args.operands, |path| make_all(path).and_then(|_| finish(path, true)));
    }
    match (target_directory(&args)?, &args.operands[..]) {
        (Some(directory), [_, ..]) if args.has("D") => drop(make_all(directory)?),
        (None, [source, file]) if args.has("D") && fs.metadata(source).is_ok() => {
            make_parents(process, file, announcement)?
        }
        _ => {}
    }
    let targets = Targets::from_args(process, &args)?;
    let options = Options {
        follow: Follow::Always,
        backup: Backup::from_args(process, &args)?,
        read_special: true,
        remove_destination: true,
        keep_times: args.has("preserve-timestamps"),
        verbose: args.has("verbose"),
        ..Options::default()
    };
    let mut copier = Copier::new(process, options);
    for_each_operand(process, targets.sources, |source| {
        let file = targets.of(source);
        let is_current = args.has("compare")
            && !has_special_bits
            && fs.symlink_metadata(&file).is_ok_and(|old| old.is_file() && old.mode == change.apply(0, false, 0))
            && process.read_file(source).is_ok_and(|new| process.read_file(&file) == Ok(new));
        if is_current {
            return Ok(());
        }
        copier.copy(source, &file)?;
        if args.has("strip") {
            let program = args.last("strip-program").map_or(&b"strip"[..], |option| option.bytes());
            strip(process, program, &file).inspect_err(|_| _ = fs.remove_file(&file))?;
            copier.keep_attributes(&file, &fs.metadata(source)?)?;
        }
        finish(&file, false)
    })
}

fn strip(process: &Process, program: &[u8], file: &[u8]) -> Result<(), Failure> {
    let exit = process.spawn(vec![program.to_vec(), file.to_vec()]).about("cannot run", program)?;
    if exit.status() == 0 { Ok(()) } else { Err(Failure::new("strip process terminated abnormally")) }
}
