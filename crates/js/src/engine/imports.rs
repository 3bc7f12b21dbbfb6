//! All that the guest can ask of the host.

use std::task::Poll;
use std::time::{Duration, Instant};

use sunaba_process::Errno;
use sunaba_text::time::jiff::tz::TimeZone;
use sunaba_wasm::wasmtime::{Caller, Linker, Result};
use sunaba_wasm::{Fault, Seat, define_basics, parts};

use super::wire::{Argument, ITEM_BYTES, Outbox};
use super::{Call, Data, Host, Thrown};
use crate::bindings::GROUPS;

/// These agree with `guest/bindings.c`.
const MOST_ARGUMENTS: usize = 12;
const RETURNED: i32 = 0;
const THREW: i32 = 1;
const THREW_ERROR: i32 = 2;
const BAD_ARGUMENT: i32 = 3;

type In<'a> = Caller<'a, Seat<State>>;

pub(super) struct State {
    pub host: Host,
    outbox: Outbox,
}

impl State {
    /// `launch` is the first value that the guest reads.
    pub(super) fn new(host: Host, launch: Data) -> Self {
        Self { host, outbox: Outbox::new(launch) }
    }
}

impl sunaba_wasm::Host for State {
    const NAME: &'static str = "js";
    /// Many times the guest's C stack, so that the engine runs out of that first, and throws a `RangeError`.
    const NATIVE_STACK: usize = 48 << 20;

    fn define(linker: &mut Linker<Seat<Self>>) -> Result<()> {
        // The library works local time out from UTC.
        define_basics(linker, |_| TimeZone::UTC)?;
        linker.func_wrap("js", "find", find)?.func_wrap("js", "call", call)?.func_wrap("js", "pause", pause)?;
        linker.func_wrap("js", "next", |mut caller: In<'_>, out: u32| {
            let (memory, state) = parts(&mut caller);
            Ok(memory.write(out, &state.outbox.next(&state.host)?)?)
        })?;
        linker.func_wrap("js", "take", |mut caller: In<'_>, out: u32| {
            let (memory, state) = parts(&mut caller);
            Ok(state.outbox.take(memory, out)?)
        })?;
        linker.func_wrap("js", "release", |caller: In<'_>, number: u32| caller.data().state.host.release(number))?;
        Ok(())
    }
}

/// The number of the binding `group.name`: the group's index in the upper half, and its own in the lower.
fn find(mut caller: In<'_>, name: u32, length: u32) -> Result<i32> {
    let name = str::from_utf8(parts(&mut caller).0.bytes(name, length)?).ok();
    let found = name.and_then(|name| {
        let (group, name) = name.split_once('.')?;
        let group = GROUPS.iter().position(|entry| entry.0 == group)?;
        Some(group << 16 | GROUPS[group].1.iter().position(|entry| entry.0 == name)?)
    });
    Ok(found.map_or(-1, |number| number as i32))
}

fn call(mut caller: In<'_>, number: u32, items: u32, count: u32, first: u32) -> Result<i32> {
    let (mut memory, State { host, outbox }) = parts(&mut caller);
    let group = GROUPS.get(number as usize >> 16);
    let (_, binding) = group.and_then(|group| group.1.get(number as usize & 0xffff)).ok_or(Errno::EINVAL)?;
    let mut args = [Argument::Other; MOST_ARGUMENTS];
    let items = memory.again().bytes(items, count.min(MOST_ARGUMENTS as u32) * ITEM_BYTES as u32)?;
    args.iter_mut().zip(items.as_chunks().0).for_each(|(argument, &item)| *argument = Argument::of(item));

    let reply = binding(&mut Call::new(host, &args, memory.again().all()));
    host.task.check()?;
    let (outcome, value) = match reply {
        Ok(value) => (RETURNED, value),
        Err(Thrown::Errno(errno)) => (THREW, errno.name().into()),
        Err(Thrown::Coded(code, message)) => (THREW_ERROR, Data::List(vec![message.into(), code.into()])),
        Err(Thrown::Argument(index)) => (BAD_ARGUMENT, index.into()),
        Err(Thrown::Exit(status)) => return Err(Fault::Exit(status).into()),
    };
    *outbox = Outbox::new(value);
    memory.write(first, &outbox.next(host)?)?;
    Ok(outcome)
}

/// `Atomics.wait`. A negative time is no limit.
fn pause(caller: In<'_>, nanoseconds: i64) -> Result<()> {
    let deadline =
        u64::try_from(nanoseconds).ok().and_then(|time| Instant::now().checked_add(Duration::from_nanos(time)));
    caller.data().task().wait_until(deadline, |_| Poll::<()>::Pending)?;
    Ok(())
}
