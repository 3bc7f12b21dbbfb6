//! Children and signals.

use std::task::Poll;
use std::time::{Duration, Instant};

use sunaba_process::{Disposition, Errno, Exit, Signal};

use super::{Arguments, Reply, Value};
use crate::thread::Thread;

const ALARM: u32 = 14;
/// What a shell gives for a program that exists and cannot run.
const CANNOT_RUN: u8 = 126;

/// The process id, and the parent's.
pub fn identity(thread: &mut Thread, _: &mut Arguments) -> Reply {
    Ok(Value::list([thread.interpreter.task.pid(), thread.interpreter.task.parent_pid()]))
}

pub fn spawn(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (program, words) = (arguments.bytes()?, arguments.list(Arguments::bytes)?);
    let mut kernel = thread.kernel();
    let mut child = kernel.fork();
    let variables = arguments.list(Arguments::bytes)?;
    let split = |entry: &Vec<u8>| memchr::memchr(b'=', entry).map(|at| (entry[..at].into(), entry[at + 1..].into()));
    child.env = variables.iter().filter_map(split).collect();
    if let Some(directory) = arguments.optional(Arguments::bytes)? {
        child.chdir(&directory)?;
    }
    for pair in arguments.list(|pairs| pairs.list(Arguments::integer::<u16>))? {
        let [theirs, ours] = pair[..] else { return Err(Errno::EINVAL) };
        child.set_descriptor(theirs.into(), kernel.file(ours.into()).ok());
    }
    child.umask = arguments.optional(Arguments::integer::<u32>)?.unwrap_or(child.umask) & 0o777;
    if arguments.flag()? {
        child.task().lead_group();
    }
    child.task().set_disposition(Signal::PIPE, Disposition::Default);
    let file = child.find_program(&program, b"")?;
    let started = child.start(move |child| {
        child.exec_file(&file, words).unwrap_or_else(|errno| {
            child.warn(format_args!("{}: {errno}", String::from_utf8_lossy(&file)));
            CANNOT_RUN
        })
    })?;
    let pid = started.task().pid();
    kernel.children.push(started);
    Ok(pid.into())
}

/// As `waitpid`: gives a pid and a wait status, or zeros if told not to wait for a child that still runs.
pub fn wait(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (pid, at_once) = (arguments.integer::<i64>()?, arguments.flag()?);
    let ended = thread.wait_until(at_once.then(Instant::now), |thread, waker| {
        let children = &mut thread.kernel().children;
        let mut wanted = children
            .iter()
            .enumerate()
            .filter(|(_, child)| pid <= 0 || pid == i64::from(child.task().pid()))
            .peekable();
        wanted.peek().ok_or(Errno::ECHILD)?;
        let Some((index, Poll::Ready(exit))) =
            wanted.map(|(index, child)| (index, child.poll(waker))).find(|found| found.1.is_ready())
        else {
            return Poll::Pending;
        };
        let status = match exit {
            Exit::Status(status) => u32::from(status) << 8,
            Exit::Signal(signal) => signal.number().into(),
        };
        Poll::Ready(Ok([children.remove(index).task().pid(), status]))
    })?;
    Ok(Value::list(ended.unwrap_or([0, 0])))
}

pub fn kill(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (pid, number, kernel) = (arguments.integer::<i32>()?, arguments.integer()?, thread.kernel());
    let signal = if number == 0 { None } else { Some(Signal::from_number(number).ok_or(Errno::EINVAL)?) };
    let mut targets = kernel.process.system().tasks();
    let group = if pid == 0 { kernel.process.task().group() } else { pid.unsigned_abs() };
    targets.retain(|task| if pid > 0 { task.pid() } else { task.group() } == group);
    if let Some(signal) = signal {
        targets.iter().for_each(|task| task.signal(signal));
    }
    // A child that has ended still exists until it is waited for.
    let exists = !targets.is_empty() || kernel.children.iter().any(|child| child.task().pid() == group);
    if exists { Ok(Value::None) } else { Err(Errno::ESRCH) }
}

/// Sets what a signal does: `None` for the default, false to ignore it, true to call Python's handler.
pub fn on_signal(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let signal = Signal::from_number(arguments.integer()?).ok_or(Errno::EINVAL)?;
    let disposition = match arguments.optional(Arguments::flag)? {
        None => Disposition::Default,
        Some(false) => Disposition::Ignore,
        Some(true) => Disposition::Catch,
    };
    thread.interpreter.task.set_disposition(signal, disposition);
    Ok(Value::None)
}

/// Replaces the alarm, and gives the seconds that the old one had left.
pub fn alarm(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let delay = Duration::try_from_secs_f64(arguments.float()?).map_err(|_| Errno::EINVAL)?;
    let (mut kernel, now) = (thread.kernel(), Instant::now());
    let left = kernel.cancel_alarm().map_or(0.0, |due| due.saturating_duration_since(now).as_secs_f64());
    if !delay.is_zero() {
        let (task, due) = (thread.interpreter.task.clone(), now.checked_add(delay).ok_or(Errno::EINVAL)?);
        let signal = Signal::from_number(ALARM).ok_or(Errno::EINVAL)?;
        let timer = kernel
            .fork()
            .start_helper(move |timer| timer.sleep(delay).map(|()| task.signal(signal)).is_err().into())?;
        kernel.alarm = Some((timer, due));
    }
    Ok(Value::Float(left))
}
