//! `flock`.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use parking_lot::Mutex;
use sunaba_process::{Command, Errno, Failure, Handle, LockKey, OpenOptions, Opt, Outcome, Process};
use sunaba_vfs::OpenFile;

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
    Opt::flag("o", "close", "no effect"),
    Opt::flag("F", "no-fork", "no effect"),
])
.failure_status(64)
.differences(&[
    "Only other uses of flock see the lock: not Python's fcntl, nor programs on the host.",
    "A lock on FILE ends with COMMAND, even if that leaves background jobs. There is no --verbose.",
]);

const CANNOT_OPEN: u8 = 66;
const BAD_DESCRIPTOR: u8 = 65;
/// Nothing announces that a file was closed, so waiters look again this often.
const RETRY: Duration = Duration::from_millis(5);

/// A lock belongs to an open file, and ends when the last descriptor of that is closed.
struct Lock {
    holder: Weak<dyn OpenFile>,
    file: LockKey,
    shared: bool,
}

static LOCKS: Mutex<Vec<Lock>> = Mutex::new(Vec::new());

fn unlock(holder: &Handle) {
    LOCKS.lock().retain(|lock| lock.holder.strong_count() > 0 && !lock.holder.ptr_eq(&Arc::downgrade(holder)));
}

fn try_lock(process: &Process, holder: &Handle, shared: bool) -> Result<bool, Errno> {
    let file = process.system().lock_key(&holder.metadata()?);
    unlock(holder);
    let mut locks = LOCKS.lock();
    let free = locks.iter().all(|lock| lock.file != file || (shared && lock.shared));
    if free {
        locks.push(Lock { holder: Arc::downgrade(holder), file, shared });
    }
    Ok(free)
}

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
    if kind == Some("unlock") {
        unlock(&holder);
    } else {
        while !try_lock(process, &holder, kind == Some("shared"))? {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(conflict);
            }
            process.sleep(RETRY)?;
        }
    }
    Ok(if command.is_empty() { 0 } else { become_program(process, command, "failed to execute ") })
}
