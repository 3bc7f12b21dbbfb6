//! `chmod`.

use sunaba_process::{Arg, Command, Errno, Failure, Outcome, Parsed, Process};
use sunaba_text::quote::{self, always};
use sunaba_vfs::FileType;
use sunaba_vfs::walk::{Follow, Walk};

use super::alter::{self, Verbosity, alter_files};
use crate::mode::{ModeChange, permissions};
use crate::report::{Context, missing_operand};

pub(super) const COMMAND: Command = Command::new(
    "chmod",
    "Change the permissions of files.",
    "[OPTION]... MODE[,MODE]... FILE...\n[OPTION]... --reference=RFILE FILE...",
    run,
)
.options(&[
    alter::CHANGES,
    alter::QUIET,
    alter::VERBOSE,
    alter::NO_PRESERVE_ROOT,
    alter::PRESERVE_ROOT,
    alter::REFERENCE,
    alter::RECURSIVE,
])
.details("MODE is octal, or any of ugoa, then one of +-=, then any of rwxXst or one of ugo.");

fn run(process: &mut Process) -> Outcome {
    let (mut parser, mut args, mut dashed) = (process.parser(), Parsed::default(), Vec::new());
    loop {
        if matches!(parser.peek_raw(), Some([b'-', letter, ..]) if b"rwxXstugoa,+=01234567".contains(letter)) {
            dashed.extend(parser.next_raw());
            continue;
        }
        match parser.next_arg()? {
            Some(Arg::Option(option)) => args.options.push(option),
            Some(Arg::Operand(operand)) => args.operands.push(operand),
            None => break,
        }
    }
    let mut files = &args.operands[..];
    let text = match args.last("reference") {
        Some(_) if !dashed.is_empty() => return Err(Failure::usage("cannot combine mode and --reference options")),
        Some(file) => {
            let reference = process.fs().metadata(file.bytes()).about("failed to get attributes of", file.bytes())?;
            format!("{:05o}", reference.mode).into_bytes()
        }
        None if dashed.is_empty() => files.split_off_first().ok_or_else(|| missing_operand(None))?.to_vec(),
        None => dashed.join(&b','),
    };
    if files.is_empty() {
        return Err(missing_operand(args.operands.last()));
    }
    let change =
        ModeChange::parse(&text).ok_or_else(|| Failure::usage(format!("invalid mode: {}", quote::curly(&text))))?;
    let verbosity = Verbosity::from_args(&args);
    alter_files(process, &args, files, Follow::Root, |walk| match walk {
        Ok(walk) => change_mode(process, walk, &change, verbosity, !dashed.is_empty()),
        Err(file) if verbosity == Verbosity::All => {
            writeln!(process.stdout(), "{} could not be accessed", always(file))
        }
        Err(_) => Ok(()),
    })
}

fn change_mode(
    process: &Process,
    walk: &Walk<'_>,
    change: &ModeChange,
    verbosity: Verbosity,
    dashed: bool,
) -> Result<(), Failure> {
    let (file, out) = (walk.path(), process.stdout());
    if walk.kind() == FileType::Symlink {
        return match (walk.depth(), verbosity) {
            (0, _) => Err(Failure::new(format_args!("cannot operate on dangling symlink {}", always(file)))),
            (_, Verbosity::All) => {
                writeln!(out, "neither symbolic link {} nor referent has been changed", always(file))
            }
            _ => Ok(()),
        };
    }
    let old = walk.metadata().about("cannot access", file)?.mode;
    let new = change.apply(old, walk.is_dir(), process.umask);
    let changed: Result<(), Errno> = process.fs().set_mode(file, new);
    let show = |mode| format!("{mode:04o} ({})", permissions(mode));
    match (verbosity, changed) {
        (Verbosity::All, Err(_)) => {
            writeln!(out, "failed to change mode of {} from {} to {}", always(file), show(old), show(new))?
        }
        (Verbosity::All, _) if old == new => writeln!(out, "mode of {} retained as {}", always(file), show(new))?,
        (Verbosity::All | Verbosity::Changes, Ok(())) if old != new => {
            writeln!(out, "mode of {} changed from {} to {}", always(file), show(old), show(new))?;
        }
        _ => {}
    }
    changed.about("changing permissions of", file)?;
    // `chmod -w` looks as if it were `chmod a-w`, but the umask holds it back.
    let expected = change.apply(old, walk.is_dir(), 0);
    if dashed && new & !expected != 0 {
        let (file, new, expected) = (quote::if_needed(file), permissions(new), permissions(expected));
        return Err(Failure::new(format_args!("{file}: new permissions are {new}, not {expected}")));
    }
    Ok(())
}
