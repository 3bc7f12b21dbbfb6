//! One run of QuickJS, within the limits of one process.

mod call;
mod data;
mod guards;
mod halt;
mod heap;
mod host;
mod modules;
mod raw;
mod reflect;

use std::rc::Rc;

use rquickjs::{Array, Context, Ctx, Function, Object, Runtime, Value};
use sunaba_process::{Failure, Outcome, Process, stack};

pub(crate) use self::call::{Call, Native, Reply, Thrown};
pub(crate) use self::data::Data;
use self::halt::Halt;
use self::heap::{Heap, Ledger};
pub(crate) use self::host::Host;
pub(crate) use self::raw::version;
use crate::bindings;
use crate::launch::Launch;

/// Room for about as many nested calls as Node allows.
const SCRIPT_STACK: usize = 6 << 20;

/// Runs a program to its end.
pub(crate) fn run(process: &Process, launch: Launch) -> Outcome {
    // The engine takes a size of 0 for no limit.
    let stack = stack::remaining().clamp(1, SCRIPT_STACK);
    let failure = |error: rquickjs::Error| Failure::with_status(1, format_args!("cannot start JavaScript: {error}"));
    let ledger = Ledger::new();
    let runtime = Runtime::new_with_alloc(Heap::new(process.task().clone(), ledger.clone())).map_err(failure)?;
    runtime.set_max_stack_size(stack);
    let context = Context::full(&runtime).map_err(failure)?;
    let halt = Halt::new(&context, process.task());
    let host = Rc::new(Host::new(process.share(), ledger, halt.brake()));

    let watched = host.clone();
    runtime.set_interrupt_handler(Some(halt.interrupter(move || watched.has_ended())));
    runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
    runtime.set_loader(modules::Hooks, modules::Hooks);

    // The library ends every run through `exit`, so anything else means that it could not even report an error.
    let escaped = context.with(|ctx| {
        let _ = start(&ctx, &host, launch.into_data(process));
        ctx.catch().as_exception().and_then(|exception| exception.message())
    });
    process.check()?;
    host.status().ok_or_else(|| {
        Failure::with_status(1, format_args!("uncaught error: {}", escaped.as_deref().unwrap_or("unknown cause")))
    })
}

fn start<'js>(ctx: &Ctx<'js>, host: &Rc<Host>, launch: Data) -> rquickjs::Result<()> {
    let native = call::table(ctx, host, bindings::CORE)?;
    native.set("launch", launch)?;
    native.set("rejections", Array::new(ctx.clone())?)?;
    native.set("guard", Function::new(ctx.clone(), guards::install)?)?;
    reflect::install(&native)?;
    modules::install(&native)?;
    let shared = host.clone();
    let binding = move |ctx: Ctx<'js>, name: String| call::table(&ctx, &shared, bindings::named(&name));
    native.set("makeBinding", Function::new(ctx.clone(), binding)?)?;
    let shared = host.clone();
    native.set("runJobs", Function::new(ctx.clone(), move |ctx: Ctx<'js>| run_jobs(&ctx, &shared))?)?;
    ctx.store_userdata(native.clone()).map_err(|_| rquickjs::Error::Unknown)?;
    modules::library(ctx.clone(), "internal/bootstrap".into())?.call(((), (), native))
}

/// The object that the library knows as `native`.
fn native<'js>(ctx: &Ctx<'js>) -> rquickjs::Result<Object<'js>> {
    ctx.userdata::<Object<'js>>().map(|native| native.clone()).ok_or(rquickjs::Error::Unknown)
}

/// Runs promise jobs until there are none or one throws.
fn run_jobs(ctx: &Ctx<'_>, host: &Host) -> rquickjs::Result<()> {
    loop {
        if host.has_ended() {
            return Err(raw::throw_uncatchable(ctx));
        }
        if !raw::run_job(ctx)? {
            return Ok(());
        }
    }
}

/// Calls no function, since a rejection may be a stack overflow's.
fn note_rejection<'js>(ctx: Ctx<'js>, promise: Value<'js>, reason: Value<'js>, handled: bool) {
    let noted = native(&ctx).and_then(|native| {
        let log: Array = native.get("rejections")?;
        log.set(log.len(), vec![promise, reason, Value::new_bool(ctx.clone(), handled)])
    });
    if noted.is_err() {
        ctx.catch();
    }
}
