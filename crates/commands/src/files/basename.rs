//! `basename`.

use sunaba_process::{Command, Opt, Outcome, Process};
use sunaba_vfs::path;

use crate::report::{at_most, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("basename", "Print the last name of a path.", "NAME [SUFFIX]\nOPTION... NAME...", run).options(&[
        Opt::flag("a", "multiple", "take every operand as a NAME"),
        Opt::value("s", "suffix", "SUFFIX", "remove SUFFIX; implies -a"),
        super::ZERO,
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let (mut names, mut suffix) = (&args.operands[..], args.last("suffix").map(|option| option.bytes()));
    if suffix.is_none() && !args.has("multiple") && names.len() > 1 {
        at_most(2, names)?;
        suffix = names.split_off_last().copied();
    }
    for_each_operand(process, names, |name| {
        let name = path::basename(name);
        let stem = suffix.and_then(|suffix| name.strip_suffix(suffix)).filter(|stem| !stem.is_empty());
        process.stdout().write_line(stem.unwrap_or(name), super::terminator(&args))
    })
}
