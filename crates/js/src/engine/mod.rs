//! One run of QuickJS, within the limits of one process.

mod call;
mod data;
mod guards;
mod halt;
mod heap;
mod host;
mod machine;
mod modules;
mod random;
mod raw;
mod reflect;
mod states;

use std::rc::Rc;

use rquickjs::{Ctx, Function, Object};
use sunaba_process::{Failure, Outcome, Process, stack};

pub(crate) use self::call::{Call, Native, Reply, Thrown};
pub(crate) use self::data::Data;
use self::halt::Halt;
pub(crate) use self::host::Host;
use self::machine::{Machine, Outfit};
pub(crate) use self::raw::version;
use crate::launch::Launch;

/// Room for about as many nested calls as Node allows.
const SCRIPT_STACK: usize = 6 << 20;

/// Runs a program to its end.
pub(crate) fn run(process: &Process, launch: Launch) -> Outcome {
    let outfit = if launch.may_load_modules() { Outfit::Modules } else { Outfit::Console };
    // The engine takes a size of 0 for no limit.
    let machine = Machine::take(outfit, stack::remaining().clamp(1, SCRIPT_STACK))
        .map_err(|error| Failure::with_status(1, format_args!("cannot start JavaScript: {error}")))?;
    let outcome = run_on(&machine, process, launch);
    // SAFETY: the run's values and its `Halt` are dropped.
    unsafe { machine.give_back() };
    outcome
}

fn run_on(machine: &Machine, process: &Process, launch: Launch) -> Outcome {
    let halt = Halt::new(&machine.context, process.task());
    let host = Rc::new(Host::new(process.share(), machine.heap.clone(), halt.brake()));
    machine.seat(&host);
    let watched = host.clone();
    machine.runtime.set_interrupt_handler(Some(halt.interrupter(move || watched.has_ended())));

    let ending = machine.context.with(|ctx| {
        let main = native(&ctx).and_then(|native| native.get::<_, Function>("main"));
        let returned = main.and_then(|main| main.call((launch.into_data(process),)));
        host.status().or(returned.ok()).ok_or_else(|| ctx.catch().as_exception()?.message())
    });
    process.check()?;
    // Without a status, the library could not even report an error.
    ending.map_err(|escaped| {
        Failure::with_status(1, format_args!("uncaught error: {}", escaped.as_deref().unwrap_or("unknown cause")))
    })
}

/// The object that the library knows as `native`.
fn native<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    ctx.userdata::<Object<'js>>().map(|native| native.clone()).ok_or(rquickjs::Error::Unknown)
}
