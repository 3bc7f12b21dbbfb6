//! `timeout`.

use std::task::Poll;
use std::time::{Duration, Instant};

use sunaba_process::{Child, Command, Disposition, Errno, Exit, Failure, Opt, Outcome, Process, Signal};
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

/// What ends a wait.
enum Event {
    Ended(Exit),
    /// The time is up, or `SIGALRM` says so.
    Alarm,
    Signalled(Signal),
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let mut signal = match args.last("signal").map(|option| option.bytes()) {
        Some(b"0" | b"EXIT") => None,
        name => Some(name.map_or(Ok(Signal::TERM), parse_signal)?),
    };
    let mut grace = args.last("kill-after").map_or(Ok(Duration::ZERO), |option| parse_duration(option.bytes()))?;
    let [limit, name, ..] = args.operands[..] else { return Err(Failure::usage("missing operand")) };
    let (limit, command) = (parse_duration(limit)?, owned(&args.operands[1..]));
    // These are passed on. Catching them also ends their being ignored, for the command too.
    let alarm = Signal::parse(b"ALRM");
    for caught in [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM].into_iter().chain(alarm).chain(signal) {
        process.task().set_disposition(caught, Disposition::Catch);
    }
    let (child, has_group) = (process.fork(), !args.has("foreground"));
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
    let after = |time: Duration| Instant::now().checked_add(time).filter(|_| !time.is_zero());
    let (mut deadline, mut timed_out) = (after(limit), false);
    loop {
        // What kills this process is passed on, since the child is not beneath it.
        let event = wait(process, &child, deadline, alarm);
        let due = match event.inspect_err(|_| send(process.task().killed_by().unwrap_or(Signal::KILL)))? {
            Event::Ended(exit) if !timed_out || args.has("preserve-status") || exit == Exit::Signal(Signal::KILL) => {
                return Ok(exit.status());
            }
            Event::Ended(_) => return Ok(TIMED_OUT),
            Event::Signalled(received) => Some(received),
            Event::Alarm => {
                (timed_out, deadline) = (true, None);
                signal
            }
        };
        if !grace.is_zero() {
            (deadline, signal) = (after(std::mem::take(&mut grace)), Some(Signal::KILL));
        }
        if args.has("verbose") {
            process.warn(format_args!(
                "sending signal {} to command {}",
                due.map_or("EXIT".into(), Signal::name),
                curly(name)
            ));
        }
        due.into_iter().for_each(send);
    }
}

fn wait(process: &Process, child: &Child, deadline: Option<Instant>, alarm: Option<Signal>) -> Result<Event, Errno> {
    let event = process.task().wait_until(deadline, |waker| match process.task().take_caught() {
        caught if caught == alarm => Poll::Ready(Event::Alarm),
        Some(signal) => Poll::Ready(Event::Signalled(signal)),
        None => child.poll(waker).map(Event::Ended),
    });
    Ok(event?.unwrap_or(Event::Alarm))
}
