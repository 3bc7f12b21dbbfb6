//! `mkfifo` and `mknod`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::quote::curly;

use crate::mode::ModeChange;
use crate::report::{Context, at_most, for_each_operand, missing_operand};

const OPTIONS: &[Opt] = &[Opt::value("m", "mode", "MODE", "give this mode, as chmod reads it"), super::CONTEXT];

pub(super) const COMMAND: Command = Command::new("mkfifo", "Make named pipes.", "[OPTION]... NAME...", |process| {
    let args = process.parse_args()?;
    make(process, &args, &args.operands)
})
.options(OPTIONS);

pub(super) const MKNOD: Command = Command::new(
    "mknod",
    "Make a named pipe. Only root could make a device.",
    "[OPTION]... NAME TYPE [MAJOR MINOR]",
    mknod,
)
.options(OPTIONS);

fn mknod(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let wanted = if matches!(args.operands[..], [_, [b'p', ..], ..]) { 2 } else { 4 };
    at_most(wanted, &args.operands)?;
    match args.operands[..] {
        _ if args.operands.len() < wanted => Err(missing_operand(args.operands.last())),
        [name, _] => make(process, &args, &[name]),
        [name, [b'b' | b'c' | b'u', ..], ..] => Err(Errno::EPERM).naming(name),
        _ => Err(Failure::usage(format_args!("invalid device type {}", curly(args.operands[1])))),
    }
}

fn make(process: &Process, args: &Parsed<'_>, names: &[&[u8]]) -> Outcome {
    let change = args.last("mode").map(|mode| ModeChange::parse(mode.bytes()).ok_or(Failure::new("invalid mode")));
    let mode = change.transpose()?.map(|change| change.apply(0o666, false, process.umask));
    if mode > Some(0o777) {
        return Err(Failure::new("mode must specify only file permission bits"));
    }
    for_each_operand(process, names, |name| {
        process.fs().create_fifo(name, 0o666).about("cannot create fifo", name)?;
        mode.map_or(Ok(()), |mode| process.fs().set_mode(name, mode).about("cannot set permissions of", name))
    })
}
