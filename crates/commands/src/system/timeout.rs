//! `timeout`.

use std::time::{Duration, Instant};

use sunaba_process::{Child, Command, Errno, Exit, Failure, Opt, Outcome, Process, Signal};
use sunaba_text::quote::curly;

use super::sleep::parse_duration;
use super::{FAILED_TO_RUN, OWN_FAILURE, become_program, owned};

pub(super) const COMMAND: Command = Command::new(
    "timeout",
    "Run a command, and signal it if it takes too long.",
    "[OPTION] DURATION COMMAND [ARG]...",
    run,
)
.options(&[
    Opt::flag("", "preserve-status", "end with the command's status, not with 124"),
    Opt::flag("", "foreground", "signal only the command, not its background jobs"),
    Opt::value("k", "kill-after", "DURATION", "send KILL this long after the first signal"),
    Opt::value("s", "signal", "SIGNAL", "send this signal, not TERM"),
    Opt::flag("v", "verbose", "say when a signal is sent"),
])
.details("DURATION is a number that may end with s, m, h or d. 0 is no limit.")
.failure_status(OWN_FAILURE);

const TIMED_OUT: u8 = 124;

pub(super) fn parse_signal(name: &[u8]) -> Result<Signal, Failure> {
    Signal::parse(name).ok_or_else(|| Failure::usage(format_args!("{}: invalid signal", curly(name))))
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let signal = args.last("signal").map_or(Ok(Signal::TERM), |option| parse_signal(option.bytes()))?;
    let grace = args.last("kill-after").map_or(Ok(Duration::ZERO), |option| parse_duration(option.bytes()))?;
    let [limit, name, ..] = args.operands[..] else { return Err(Failure::usage("missing operand")) };
    let (limit, command, child) = (parse_duration(limit)?, owned(&args.operands[1..]), process.fork());
    let has_group = !args.has("foreground");
    if has_group {
        child.task().lead_group();
    }
    let child = child.start_attached(move |child| become_program(child, command, FAILED_TO_RUN));
    let child = child.map_err(|errno| Failure::new(format_args!("fork system call failed: {errno}")))?;
    let send = |signal| {
        for signal in [signal, Signal::CONT] {
            if !has_group || !process.system().signal_group(child.task().pid(), signal) {
                child.task().signal(signal);
            }
        }
    };
    let mut timed_out = false;
    for (time, signal) in [(limit, signal), (grace, Signal::KILL), (Duration::ZERO, Signal::KILL)] {
        // What kills this process is passed on, since the child is not beneath it.
        match wait(process, &child, time).inspect_err(|_| send(process.task().killed_by().unwrap_or(Signal::KILL)))? {
            Some(exit) if !timed_out || args.has("preserve-status") || exit == Exit::Signal(Signal::KILL) => {
                return Ok(exit.status());
            }
            Some(_) => break,
            None if args.has("verbose") => {
                process.warn(format_args!("sending signal {} to command {}", signal.name(), curly(name)))
            }
            None => {}
        }
        timed_out = true;
        send(signal);
    }
    Ok(TIMED_OUT)
}

/// Waits for at most `time`, unless that is zero.
fn wait(process: &Process, child: &Child, time: Duration) -> Result<Option<Exit>, Errno> {
    let deadline = Instant::now().checked_add(time).filter(|_| !time.is_zero());
    process.task().wait_until(deadline, |waker| child.poll(waker))
}
