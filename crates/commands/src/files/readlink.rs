//! `readlink`.

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_vfs::Missing;

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("readlink", "Print where a symbolic link points.", "[OPTION]... FILE...", run).options(&[
        Opt::flag("f", "canonicalize", "follow every link; only the last name may be missing"),
        Opt::flag("e", "canonicalize-existing", "follow every link; nothing may be missing"),
        Opt::flag("m", "canonicalize-missing", "follow every link; anything may be missing"),
        Opt::flag("n", "no-newline", "do not end the line"),
        Opt::flag("qs", "quiet|silent", "do not complain (the default)"),
        Opt::flag("v", "verbose", "complain"),
        super::ZERO,
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (mut missing, mut verbose, mut ends_line) = (None, false, true);
    for option in &args.options {
        match option.name {
            "canonicalize" => missing = Some(Missing::Last),
            "canonicalize-existing" => missing = Some(Missing::None),
            "canonicalize-missing" => missing = Some(Missing::Any),
            "quiet" | "verbose" => verbose = option.name == "verbose",
            "no-newline" => ends_line = false,
            _ => {}
        }
    }
    if !ends_line && args.operands.len() > 1 {
        process.warn("ignoring --no-newline with multiple arguments");
        ends_line = true;
    }
    let (fs, out) = (process.fs(), process.stdout());
    for_each_operand(process, &args.operands, |file| {
        let target = missing.map_or_else(|| fs.read_link(file), |missing| fs.canonicalize(file, missing));
        let target = if verbose { target.naming(file)? } else { target.or(Err(Failure::Exit(1)))? };
        if ends_line { out.write_line(&target, super::terminator(&args)) } else { out.write_all(&target) }
    })
}
