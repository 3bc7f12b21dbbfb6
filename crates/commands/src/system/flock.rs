//! `flock`.

use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_process::locks::{LockKind, RETRY, flock};
use sunaba_process::{Command, Failure, OpenOptions, Opt, Outcome, Process};

use super::sleep::parse_duration;
use super::{become_program, owned};

pub(super) const COMMAND: Command = Command::new(
    "flock",
    "Lock a file while a command runs, or lock an open descriptor until it is closed.",
    "[OPTION]... FILE COMMAND [ARG]... | FILE -c SCRIPT | DESCRIPTOR",
    run,
)
.options(&[
    Opt::flag("s", "shared", "let others hold shared locks too"),
    Opt::flag("xe", "exclusive", "let nobody else hold a lock (the default)"),
    Opt::flag("u", "unlock", "give the lock up"),
    Opt::flag("n", "nonblock|nonblocking|nb", "fail instead of waiting"),
    Opt::value("w", "timeout|wait", "SECONDS", "fail after waiting this long"),
    Opt::value("E", "conflict-exit-code", "N", "the status of such a failure, instead of 1"),
    Opt::flag("o", "close", "do not pass the lock on to what COMMAND leaves running"),
    Opt::flag("F", "no-fork", "no effect"),
])
.failure_status(64)
.differences(&["There is no --verbose."]);

const CANNOT_OPEN: u8 = 66;
const BAD_DESCRIPTOR: u8 = 65;

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let timeout = args.last("timeout").map_or(Ok(Duration::MAX), |option| parse_duration(option.bytes()))?;
    let deadline = Instant::now().checked_add(if args.has("nonblock") { Duration::ZERO } else { timeout });
    let conflict = args.last("conflict-exit-code").map_or(Ok(1), |option| option.parse("exit code"))?;
    let kind =
        args.options.iter().map(|option| option.name).rfind(|name| ["shared", "exclusive", "unlock"].contains(name));
    let (target, command) = match &args.operands[..] {
        [] => return Err(Failure::usage("not enough arguments")),
        [target, b"-c" | b"--command", script] => (*target, owned(&[b"sh", b"-c", script])),
        [_, b"-c" | b"--command", ..] => return Err(Failure::new("-c requires exactly one command argument")),
        [target, command @ ..] => (*target, owned(command)),
    };
    let (opened, context, status) = if command.is_empty() {
        let number = target.to_str_lossy().parse();
        let number = number.map_err(|_| Failure::new(format_args!("bad file descriptor: '{}'", target.as_bstr())))?;
        (process.descriptor(number).cloned(), "", BAD_DESCRIPTOR)
    } else {
        let open = |options| process.fs().open_handle(target, options);
        (open(&OpenOptions::READ).or_else(|_| open(&OpenOptions::APPEND)), "cannot open lock file ", CANNOT_OPEN)
    };
    let holder = opened.map_err(|errno| {
        process.warn(format_args!("{context}{}: {errno}", target.as_bstr()));
        Failure::Exit(status)
    })?;
    let kind = match kind {
        Some("unlock") => None,
        Some("shared") => Some(LockKind::Shared),
        _ => Some(LockKind::Exclusive),
    };
    while !flock(process, &holder, kind)? {
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Ok(conflict);
        }
        process.sleep(RETRY)?;
    }
    if command.is_empty() {
        return Ok(0);
    }
    if !args.has("close") {
        process.set_descriptor(process.free_descriptor(3)?, Some(holder.clone()));
    }
    Ok(become_program(process, command, "failed to execute "))
}
