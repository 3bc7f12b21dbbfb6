//! The script's own process: its identity, environment and signals.

use std::future::poll_fn;
use std::task::Poll;

use sunaba_process::{Disposition, Errno, HOST_NAME, KERNEL_RELEASE, Signal, USER_NAME};
use sunaba_vfs::USER_ID;

use super::children;
use crate::engine::{Call, Data, Native, Reply};

pub(super) const NATIVES: &[Native] = &[
    ("identity", identity),
    ("env", environment),
    ("cwd", |call| Ok(Data::text(call.process().cwd()))),
    ("chdir", |call| Ok(call.host.process.borrow_mut().chdir(call.text(0)?.as_bytes())?.into())),
    ("umask", umask),
    ("freeMemory", |call| Ok(call.host.task.memory_left().into())),
    ("kill", kill),
    ("catchSignal", catch_signal),
    ("nextSignal", next_signal),
    ("spawn", children::spawn),
    ("run", children::run),
];

fn identity(call: &mut Call<'_>) -> Reply {
    let process = call.process();
    Ok(Data::Record(vec![
        ("pid", call.host.task.pid().into()),
        ("ppid", call.host.task.parent_pid().into()),
        ("uid", USER_ID.into()),
        ("gid", USER_ID.into()),
        ("user", USER_NAME.into()),
        ("hostname", HOST_NAME.into()),
        ("release", KERNEL_RELEASE.into()),
        ("forked", process.env.get("NODE_CHANNEL_FD").is_some().into()),
        ("argv0", process.args().first().cloned().map(Data::text).into()),
    ]))
}

fn environment(call: &mut Call<'_>) -> Reply {
    Ok(Data::list(call.process().env.iter().map(|(name, value)| Data::list([name, value].map(Data::text)))))
}

/// Gives the mask, and sets it if there is an argument.
fn umask(call: &mut Call<'_>) -> Reply {
    let mut process = call.host.process.borrow_mut();
    let before = process.umask;
    process.umask = call.integer(0).unwrap_or(before) & 0o777;
    Ok(before.into())
}

/// A negative pid names a group, and signal 0 only asks whether the target exists.
fn kill(call: &mut Call<'_>) -> Reply {
    let (target, signal) = (call.number(0)?, Signal::from_number(call.integer(1)?));
    let mut tasks = call.process().system().tasks();
    tasks.retain(|task| target == if target < 0.0 { -f64::from(task.group()) } else { task.pid().into() });
    if let Some(signal) = signal {
        tasks.iter().for_each(|task| task.signal(signal));
    }
    if tasks.is_empty() { Err(Errno::ESRCH.into()) } else { Ok(Data::Undefined) }
}

fn catch_signal(call: &mut Call<'_>) -> Reply {
    let signal = Signal::from_number(call.integer(0)?).ok_or(Errno::EINVAL)?;
    call.host.task.set_disposition(signal, if call.flag(1) { Disposition::Catch } else { Disposition::Default });
    Ok(Data::Undefined)
}

/// Needs no waker, since a signal ends every wait of its process.
fn next_signal(call: &mut Call<'_>) -> Reply {
    let task = call.host.task.clone();
    let number = |signal: Signal| Poll::Ready(Ok(u32::from(signal.number()).into()));
    Ok(call.host.start(poll_fn(move |_| task.take_caught().map_or(Poll::Pending, number))))
}
