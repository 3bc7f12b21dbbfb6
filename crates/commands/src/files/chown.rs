//! `chown` and `chgrp`. With one user there is nothing to change: they check, and refuse as Linux refuses a user.

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote::{always, curly};
use sunaba_vfs::walk::Follow;
use sunaba_vfs::{FileType, USER_ID};

use super::alter::{self, Verbosity, alter_files};
use crate::report::{Context, missing_operand};
use crate::system::{USER_NAME, parse_id};

const OPTIONS: &[Opt] = &[
    Opt::value("", "from", "OWNER[:GROUP]", "change only the files that have this owner and group"),
    alter::CHANGES,
    alter::QUIET,
    alter::VERBOSE,
    Opt::flag("", "dereference", "change what a link points to (the default)"),
    Opt::flag("h", "no-dereference", "change a link itself"),
    alter::NO_PRESERVE_ROOT,
    alter::PRESERVE_ROOT,
    alter::REFERENCE,
    alter::RECURSIVE,
    Opt::flag("H", "", "with -R, enter the links that are operands"),
    Opt::flag("L", "", "with -R, enter all links"),
    Opt::flag("P", "", "with -R, enter no links (the default)"),
];

const ONE_USER: &[&str] = &["Every file belongs to user:user (1000:1000), and cannot be given away."];

pub(super) const COMMAND: Command =
    Command::new("chown", "Change the owner of files.", "[OPTION]... [OWNER][:[GROUP]] FILE...", run)
        .options(OPTIONS)
        .differences(ONE_USER);

pub(super) const CHGRP: Command = Command::new("chgrp", "Change the group of files.", "[OPTION]... GROUP FILE...", run)
    .options(OPTIONS.split_at(1).1)
    .differences(ONE_USER);

/// Whether an `OWNER:GROUP` asks for nothing but the sandbox's user.
fn is_own(spec: &[u8]) -> Result<bool, Failure> {
    let (owner, group) = spec.split_once_str(":").or(spec.split_once_str(".")).unwrap_or((spec, b""));
    // `OWNER:` means that user's own group, which a number does not have.
    if spec.ends_with(b":") && owner.first().is_some_and(u8::is_ascii_digit) {
        return Err(Failure::new(format_args!("invalid spec: {}", curly(spec))));
    }
    let check = |name: &[u8], what| match parse_id(name) {
        None if name.is_empty() => Ok(true),
        None => Err(Failure::new(format_args!("invalid {what}: {}", curly(spec.strip_prefix(b":").unwrap_or(spec))))),
        Some(id) => Ok(id == USER_ID),
    };
    Ok(check(owner, "user")? & check(group, "group")?)
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (mut files, only_group) = (&args.operands[..], process.name() == b"chgrp");
    let spec = match args.last("reference").map(|option| option.bytes()) {
        Some(file) => process
            .fs()
            .metadata(file)
            .about("failed to get attributes of", file)
            .map(|_| if only_group { &b"user"[..] } else { b"user:user" })?,
        None => *files.split_off_first().ok_or_else(|| missing_operand(None))?,
    };
    if files.is_empty() {
        return Err(missing_operand(args.operands.last()));
    }
    let stays = is_own(&[if only_group { &b":"[..] } else { b"" }, spec].concat())?;
    let selected = args.last("from").map_or(Ok(true), |from| is_own(from.bytes()))?;
    let follow = match args.options.iter().map(|option| option.name).rfind(|name| matches!(*name, "H" | "L" | "P")) {
        _ if !args.has("recursive") && !args.has("no-dereference") => Follow::Root,
        Some("H") => Follow::Root,
        Some("L") => Follow::Always,
        _ => Follow::Never,
    };
    let dereferences = args.options.iter().map(|option| option.name).rfind(|name| name.ends_with("dereference"));
    if args.has("recursive") && follow == Follow::Never && dereferences == Some("dereference") {
        return Err(Failure::new("-R --dereference requires either -H or -L"));
    }
    let what = if only_group { "group" } else { "ownership" };
    let names = if spec.contains(&b':') && !only_group { "user:user" } else { USER_NAME };
    alter_files(process, &args, files, follow, |walk| match walk {
        Ok(walk) if walk.kind() == FileType::Symlink && follow.at(walk.depth()) => {
            Err(Errno::ENOENT).about("cannot dereference", walk.path())
        }
        Ok(walk) if selected && !stays => Err(Errno::EPERM).about(&format!("changing {what} of"), walk.path()),
        Ok(walk) if Verbosity::from_args(&args) == Verbosity::All => {
            writeln!(process.stdout(), "{what} of {} retained as {names}", always(walk.path()))
        }
        Err(file) if Verbosity::from_args(&args) == Verbosity::All => {
            writeln!(process.stdout(), "failed to change {what} of {} to {}", always(file), spec.as_bstr())
        }
        _ => Ok(()),
    })
}
