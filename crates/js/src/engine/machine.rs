//! An engine that has started up, and is put back to that point after each run.
//!
//! Putting back overwrites the heap and runs no finalizer. So all that ties the heap to Rust's memory is made before it
//! is saved: a run must not call `Function::new` or `Class::instance`, and gives scripts Rust values through `states`.

use std::rc::Rc;

use parking_lot::Mutex;
use rquickjs::{Array, Context, Ctx, Function, Object, Result, Runtime, Value, qjs};

use super::heap::{Heap, HeapAllocator};
use super::host::{Host, Seat};
use super::states::States;
use super::{call, guards, modules, native, random, raw, reflect};
use crate::bindings;

const MOST_SPARES: usize = 4;
/// A run allocates this much before the engine first looks for cycles.
const FIRST_COLLECTION: usize = 512 << 10;

/// How much of the library an engine has loaded. Programs cannot tell, but each run pays for copying it back.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outfit {
    Console,
    Modules,
}

/// For each outfit. Any sandbox may get one.
static SPARES: [Mutex<Vec<Spare>>; 2] = [const { Mutex::new(Vec::new()) }; 2];

struct Spare(Machine);

// SAFETY: between runs, nothing outside a machine refers to its parts, and the engine keeps nothing per thread.
unsafe impl Send for Spare {}

pub(super) struct Machine {
    pub context: Context,
    pub runtime: Runtime,
    pub heap: Rc<Heap>,
    outfit: Outfit,
    seat: Seat,
    /// After the engine, whose finalizers use it.
    states: States,
}

impl Machine {
    /// A machine that may use `stack` bytes of this thread's stack.
    pub(super) fn take(outfit: Outfit, stack: usize) -> Result<Self> {
        let spare = SPARES[outfit as usize].lock().pop();
        let machine = spare.map_or_else(|| sunaba_meter::exempt(|| Self::start(outfit, stack)), |spare| Ok(spare.0))?;
        // SAFETY: the runtime is live, and not running.
        unsafe { qjs::JS_UpdateStackTop(machine.context.get_runtime_ptr()) };
        machine.runtime.set_max_stack_size(stack);
        Ok(machine)
    }

    fn start(outfit: Outfit, stack: usize) -> Result<Self> {
        let (heap, seat, mut states) = (Rc::<Heap>::default(), Seat::default(), States::default());
        let runtime = Runtime::new_with_alloc(HeapAllocator(heap.clone()))?;
        runtime.set_max_stack_size(stack);
        runtime.set_host_promise_rejection_tracker(Some(Box::new(note_rejection)));
        runtime.set_loader(modules::Hooks, modules::Hooks);
        let context = Context::full(&runtime)?;
        context.with(|ctx| states.install(&ctx).and_then(|()| bootstrap(&ctx, outfit, &seat)))?;
        runtime.run_gc();
        runtime.set_gc_threshold(heap.size() + FIRST_COLLECTION);
        heap.save();
        Ok(Self { context, runtime, heap, outfit, seat, states })
    }

    /// From now on the engine works for `host`.
    pub(super) fn seat(&self, host: &Rc<Host>) {
        random::forget();
        self.heap.charge_to(host.task.clone());
        self.seat.replace(Some(host.clone()));
    }

    /// Removes all traces of the run, and keeps the machine for another.
    ///
    /// # Safety
    /// Rust holds no value of the engine that it did not hold when the heap was saved, and no other thread uses it.
    pub(super) unsafe fn give_back(self) {
        self.runtime.set_interrupt_handler(None);
        self.seat.take();
        // SAFETY: the caller's contract. The objects of the states are gone with the rest of the run's.
        unsafe {
            self.heap.restore();
            self.states.clear();
        }
        let mut spares = SPARES[self.outfit as usize].lock();
        if spares.len() < MOST_SPARES {
            spares.push(Spare(self));
        }
    }
}

fn bootstrap<'js>(ctx: &Ctx<'js>, outfit: Outfit, seat: &Seat) -> Result<()> {
    let native = call::table(ctx, seat, bindings::CORE)?;
    native.set("guard", Function::new(ctx.clone(), guards::install)?)?;
    reflect::install(&native)?;
    modules::install(&native)?;
    random::install(ctx)?;
    let shared = seat.clone();
    native.set("runJobs", Function::new(ctx.clone(), move |ctx: Ctx<'js>| run_jobs(&ctx, &shared))?)?;

    // A script that got at these could otherwise drop their last reference, and free Rust's part of them for good.
    let mut functions: Vec<Value<'js>> = native.values().collect::<Result<_>>()?;
    let groups = Object::new(ctx.clone())?;
    for &(name, natives) in bindings::GROUPS {
        let group = call::table(ctx, seat, natives)?;
        functions.extend(group.values().collect::<Result<Vec<_>>>()?);
        groups.set(name, group)?;
    }
    native.set("bindings", groups)?;
    native.set("withModules", outfit == Outfit::Modules)?;
    native.set("rejections", Array::new(ctx.clone())?)?;
    if ctx.store_userdata(functions).is_err() || ctx.store_userdata(native.clone()).is_err() {
        return Err(rquickjs::Error::Unknown);
    }
    modules::library(ctx.clone(), "internal/bootstrap".into())?.call(((), (), native))
}

/// Runs promise jobs until there are none or one throws.
fn run_jobs(ctx: &Ctx<'_>, seat: &Seat) -> Result<()> {
    let host = seat.borrow().clone();
    while host.as_ref().is_some_and(|host| !host.has_ended()) {
        if !raw::run_job(ctx)? {
            return Ok(());
        }
    }
    Err(raw::throw_uncatchable(ctx))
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
