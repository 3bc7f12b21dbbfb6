//! `worker_threads`: threads, message ports and shared memory.

mod group;
mod mirror;

use std::collections::HashMap;
use std::future::poll_fn;
use std::time::Instant;

use sunaba_process::{Child, Exit, Failure, Signal};
use sunaba_vfs::{Caller, null};

use self::group::{Shared, Sleeper};
use self::mirror::{Mirror, Original};
use super::milliseconds;
use crate::engine::{self, Call, Data, Native, Reply, Thrown};
use crate::launch::Launch;

pub(super) const NATIVES: &[Native] = &[
    ("id", |call| Ok(id(call).into())),
    ("spawn", spawn),
    ("terminate", terminate),
    ("channel", |call| Ok(Data::list(group(call).lock().open_pair(id(call))))),
    ("broadcast", |call| Ok(group(call).lock().open(id(call), Some(call.text(0)?)).into())),
    ("own", own),
    ("post", post),
    ("take", take),
    ("hasMessage", |call| Ok(group(call).lock().has_message(call.integer(0)?).into())),
    ("ready", ready),
    ("close", close),
    ("share", share),
    ("mirror", mirror),
    ("takeTurn", take_turn),
    ("endTurn", end_turn),
    ("sleep", sleep),
    ("wake", wake),
];

/// One thread's part in its program. The main one is number 0.
#[derive(Default)]
pub(crate) struct Thread {
    id: u32,
    group: Shared,
    mirrors: Vec<Mirror>,
    workers: HashMap<u32, Child>,
}

impl Thread {
    /// Brings this thread's copies of shared buffers, and their originals, up to date.
    pub(crate) fn exchange(&mut self, memory: &mut [u8]) {
        self.exchange_where(memory, |_, _| true);
    }

    fn exchange_where(&mut self, memory: &mut [u8], is_wanted: fn(&Mirror, &Original) -> bool) {
        for mirror in &mut self.mirrors {
            let original = &mut self.group.lock().buffers[mirror.original];
            if let Some(copy) = memory.get_mut(mirror.place.clone()).filter(|_| is_wanted(mirror, original)) {
                mirror.exchange(copy, original);
            }
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.workers.values().for_each(|worker| worker.task().signal(Signal::KILL));
        self.group.lock().leave(self.id);
    }
}

fn id(call: &Call<'_>) -> u32 {
    call.host.thread.borrow().id
}

fn group(call: &Call<'_>) -> Shared {
    call.host.thread.borrow().group.clone()
}

pub(super) fn exchange(call: &mut Call<'_>) {
    call.host.thread.borrow_mut().exchange(call.memory());
}

/// Takes the port on which the worker gets its instructions, and its environment. Gives its number, and an operation
/// that reports its status.
fn spawn(call: &mut Call<'_>) -> Reply {
    let (port, parent) = (call.integer(0)?, call.process());
    let mut process = parent.fork();
    process.env = Default::default();
    call.texts(1)?
        .iter()
        .filter_map(|pair| pair.split_once('='))
        .for_each(|(name, value)| process.env.set(name, value));
    // A copy of a pipe or socket would keep it open after the parent has closed it.
    for (descriptor, file) in parent.descriptors() {
        if descriptor > 2 && !file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            process.set_descriptor(descriptor, None);
        }
    }
    process.set_descriptor(0, Some(null()));

    let group = group(call);
    let id = {
        let mut group = group.lock();
        group.last_thread += 1;
        group.last_thread
    };
    let thread = Thread { id, group, mirrors: Vec::new(), workers: HashMap::new() };
    let launch = Launch { command: "worker", port: Some(port), ..Launch::default() };
    let worker = process.start_helper(move |process| match engine::run_as(process, launch, thread) {
        Ok(status) | Err(Failure::Exit(status)) => status,
        Err(failure) => {
            process.warn(failure);
            1
        }
    })?;
    let workers = &mut call.host.thread.borrow_mut().workers;
    workers.retain(|_, other| other.exit().is_none());
    workers.insert(id, worker.clone());
    let status = |exit| Ok(if let Exit::Status(status) = exit { u32::from(status) } else { 1 }.into());
    Ok(Data::list([id.into(), call.host.start(poll_fn(move |context| worker.poll(context.waker()).map(status)))]))
}

fn terminate(call: &mut Call<'_>) -> Reply {
    if let Some(worker) = call.host.thread.borrow().workers.get(&call.integer(0)?) {
        worker.task().signal(Signal::KILL);
    }
    Ok(Data::Undefined)
}

/// Takes a port, and whether this thread now has it or is about to send it.
fn own(call: &mut Call<'_>) -> Reply {
    if let Some(port) = group(call).lock().ports.get_mut(&call.integer(0)?) {
        port.owner = call.flag(1).then(|| id(call));
    }
    Ok(Data::Undefined)
}

fn post(call: &mut Call<'_>) -> Reply {
    exchange(call);
    group(call).lock().post(call.integer(0)?, call.bytes(1)?.into());
    Ok(Data::Undefined)
}

/// Gives the next message, or else whether the port is closed.
fn take(call: &mut Call<'_>) -> Reply {
    let (port, group) = (call.integer(0)?, group(call));
    let taken = {
        let mut group = group.lock();
        group.take(port).map_or_else(|| group.is_closed(port).into(), |message| message.to_vec().into())
    };
    exchange(call);
    Ok(taken)
}

/// An operation that ends when `take` has something to tell.
fn ready(call: &mut Call<'_>) -> Reply {
    let (port, group) = (call.integer(0)?, group(call));
    Ok(call.host.start(poll_fn(move |context| {
        let mut group = group.lock();
        let is_ready = group.has_message(port) || group.is_closed(port);
        group.poll(is_ready, context.waker()).map(|()| Ok(Data::Undefined))
    })))
}

fn close(call: &mut Call<'_>) -> Reply {
    let group = group(call);
    let mut group = group.lock();
    group.ports.remove(&call.integer(0)?);
    group.announce();
    Ok(Data::Undefined)
}

fn add_mirror(call: &mut Call<'_>, original: usize) -> Result<(), Thrown> {
    call.host.task.reserve(call.bytes(0)?.len())?;
    let mirror = Mirror::new(original, call.place(0)?, call.bytes(0)?);
    call.host.thread.borrow_mut().mirrors.push(mirror);
    exchange(call);
    Ok(())
}

/// Makes an original of a buffer, which the script must keep for good. Gives its number.
fn share(call: &mut Call<'_>) -> Reply {
    call.host.task.reserve(call.bytes(0)?.len())?;
    let (original, group) = (Original { bytes: call.bytes(0)?.to_vec(), version: 0 }, group(call));
    let number = {
        let buffers = &mut group.lock().buffers;
        buffers.push(original);
        buffers.len() - 1
    };
    add_mirror(call, number).map(|()| number.into())
}

/// Takes a buffer, which the script must keep for good, and the number of the original that it is to follow.
fn mirror(call: &mut Call<'_>) -> Reply {
    let number = call.size(1)?;
    if group(call).lock().buffers.get(number).map(|original| original.bytes.len()) != Some(call.bytes(0)?.len()) {
        return Err(Thrown::Argument(1));
    }
    add_mirror(call, number).map(Data::from)
}

/// Begins an atomic operation.
fn take_turn(call: &mut Call<'_>) -> Reply {
    let (id, group) = (id(call), group(call));
    call.host.task.wait(|waker| {
        let mut group = group.lock();
        let is_ours = *group.turn.get_or_insert(id) == id;
        group.poll(is_ours, waker)
    })?;
    call.host.thread.borrow_mut().exchange_where(call.memory(), Mirror::is_behind);
    Ok(Data::Undefined)
}

fn end_turn(call: &mut Call<'_>) -> Reply {
    exchange(call);
    let (id, group) = (id(call), group(call));
    let mut group = group.lock();
    group.turn.take_if(|turn| *turn == id);
    group.announce();
    Ok(Data::Undefined)
}

/// Takes a buffer's number, an offset and a timeout. Ends the turn, and gives whether another thread woke this one.
fn sleep(call: &mut Call<'_>) -> Reply {
    let (thread, group, place) = (id(call), group(call), (call.size(0)?, call.size(1)?));
    let deadline = milliseconds(call.number(2)?).and_then(|timeout| Instant::now().checked_add(timeout));
    group.lock().sleepers.push(Sleeper { thread, place });
    end_turn(call)?;
    call.host.task.wait_until(deadline, |waker| {
        let mut group = group.lock();
        let is_woken = group.sleepers.iter().all(|sleeper| sleeper.thread != thread);
        group.poll(is_woken, waker)
    })?;
    let was_asleep = group.lock().sleepers.extract_if(.., |sleeper| sleeper.thread == thread).count() > 0;
    Ok((!was_asleep).into())
}

/// Takes a buffer's number, an offset and the most threads to wake. Gives how many were woken.
fn wake(call: &mut Call<'_>) -> Reply {
    let (place, most) = ((call.size(0)?, call.size(1)?), call.size(2)?);
    exchange(call);
    let group = group(call);
    let mut group = group.lock();
    let count = group.sleepers.extract_if(.., |sleeper| sleeper.place == place).take(most).count();
    group.announce();
    Ok(count.into())
}
