//! An instance of a guest, and calls into it.

use std::sync::Arc;

use sunaba_process::{Errno, Failure, Task, Watch, stack};
use wasmtime::error::Context;
use wasmtime::{AsContextMut, Global, Store, StoreContextMut, TypedFunc, UpdateDeadline, Val, WasmParams, WasmResults};

use crate::attention::Attention;
use crate::memory::{self, Memory, PAGE_BYTES, View};
use crate::{Fault, Guest, Host};

/// What imports reach.
pub struct Seat<T> {
    /// The guest's own state in the host.
    pub state: T,
    task: Arc<Task>,
    memory: Arc<Memory>,
    /// Absent only until the instance exists.
    exports: Option<Exports>,
    attention: Arc<Attention>,
}

#[derive(Clone, Copy)]
struct Exports {
    all: wasmtime::Instance,
    memory: wasmtime::Memory,
    stack_pointer: Global,
}

impl<T: Host> Seat<T> {
    /// The process that the guest runs as.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// The guest's memory and state.
    pub fn parts(&mut self) -> (View<'_>, &mut T) {
        // SAFETY: the seat is borrowed from its store, so no code of this instance runs. No other does either, by the
        // contract of `Instance::on`.
        (unsafe { self.memory.view() }, &mut self.state)
    }

    fn exports(&self) -> Result<Exports, Errno> {
        self.exports.ok_or(Errno::ECANCELED)
    }

    /// An export, for an import that calls back into the guest.
    pub fn function<P: WasmParams, R: WasmResults>(
        mut store: impl AsContextMut<Data = Self>,
        name: &str,
    ) -> wasmtime::Result<TypedFunc<P, R>> {
        store.as_context().data().exports()?.all.get_typed_func(&mut store, name)
    }

    /// Where the guest's C stack ends now.
    pub fn stack_pointer(mut store: impl AsContextMut<Data = Self>) -> wasmtime::Result<u32> {
        let value = store.as_context().data().exports()?.stack_pointer.get(&mut store);
        Ok(value.i64().map_or_else(|| value.i32().unwrap_or(0).cast_unsigned(), |wide| wide as u32))
    }

    /// Moves the guest's C stack.
    pub fn set_stack_pointer(mut store: impl AsContextMut<Data = Self>, address: u32) -> wasmtime::Result<()> {
        let global = store.as_context().data().exports()?.stack_pointer;
        let is_wide = global.get(&mut store).i64().is_some();
        global.set(&mut store, if is_wide { Val::I64(address.into()) } else { Val::I32(address.cast_signed()) })
    }
}

/// The memory and state of the guest that called an import.
pub fn parts<'a, T: Host>(caller: &'a mut wasmtime::Caller<'_, Seat<T>>) -> (View<'a>, &'a mut T) {
    caller.data_mut().parts()
}

/// Tells an instance how far others have grown the memory that it has in common with them.
pub fn catch_up<T: Host>(mut store: impl AsContextMut<Data = Seat<T>>) -> wasmtime::Result<()> {
    let (exports, size) = (store.as_context().data().exports()?, store.as_context().data().memory.size());
    match size.saturating_sub(exports.memory.data_size(&store)) / PAGE_BYTES {
        0 => Ok(()),
        pages => exports.memory.grow(&mut store, pages as u64).map(drop),
    }
}

/// A guest that is ready to be called, on the thread that made it.
pub struct Instance<T: Host> {
    store: Store<Seat<T>>,
    _watch: Watch,
}

impl<T: Host> Instance<T> {
    /// An instance on `memory`, which others may be on too. Making it does not touch the memory.
    ///
    /// # Safety
    /// The instances of one memory take turns: while one runs code or has a [`View`], no other does. One that gets its
    /// turn back should [`catch_up`], or it traps on what the others have added.
    pub unsafe fn on(guest: &Guest<T>, memory: Arc<Memory>, task: &Arc<Task>, state: T) -> Result<Self, Failure> {
        if stack::remaining() < T::NATIVE_STACK {
            return Err(Failure::new("maximum nesting depth exceeded"));
        }
        memory::take_faults();
        let engine = guest.linked.module().engine();
        let attention = Attention::new(engine);
        let watch = task.watch(attention.clone().into());
        let seat = Seat { state, task: task.clone(), memory: memory.clone(), exports: None, attention };
        let mut store = Store::new(engine, seat);
        store.epoch_deadline_callback(attend);
        // The first look up comes at once, in case something happened before there was code to interrupt.
        store.set_epoch_deadline(0);
        let made = memory::lend(memory, || guest.linked.instantiate(&mut store)).and_then(|all| {
            let memory = all.get_memory(&mut store, "memory").context("no memory")?;
            let stack_pointer = all.get_global(&mut store, "stack_pointer").context("no stack pointer")?;
            store.data_mut().exports = Some(Exports { all, memory, stack_pointer });
            catch_up(&mut store)
        });
        task.check()?;
        made.map_err(|error| Failure::new(format_args!("cannot start: {error:#}")))?;
        Ok(Self { store, _watch: watch })
    }

    /// The store, for code that is shared with imports.
    pub fn store(&mut self) -> StoreContextMut<'_, Seat<T>> {
        self.store.as_context_mut()
    }

    /// The guest's memory and state.
    pub fn parts(&mut self) -> (View<'_>, &mut T) {
        self.store.data_mut().parts()
    }

    /// An export, to [`invoke`](Self::invoke) many times.
    pub fn function<P: WasmParams, R: WasmResults>(&mut self, name: &str) -> Result<TypedFunc<P, R>, Fault> {
        Ok(Seat::function(&mut self.store, name)?)
    }

    /// Calls an export.
    pub fn invoke<P: WasmParams, R: WasmResults>(&mut self, function: &TypedFunc<P, R>, args: P) -> Result<R, Fault> {
        function.call(&mut self.store, args).map_err(|error| match self.store.data().task.killed_by() {
            // A guest that is refused memory may well trap before it notices the kill.
            Some(_) => Fault::Cancelled,
            None => error.into(),
        })
    }

    /// Calls the export `name`.
    pub fn call<P: WasmParams, R: WasmResults>(&mut self, name: &str, args: P) -> Result<R, Fault> {
        let function = self.function(name)?;
        self.invoke(&function, args)
    }
}

impl<T: Host> Drop for Instance<T> {
    fn drop(&mut self) {
        // A thread whose stack the guest has worn is not kept for the next call.
        memory::charge_stack();
    }
}

fn attend<T: Host>(store: StoreContextMut<'_, Seat<T>>) -> wasmtime::Result<UpdateDeadline> {
    store.data().attention.heed();
    store.data().memory.settle();
    store.data().task.check()?;
    T::attend(store)?;
    Ok(UpdateDeadline::Continue(1))
}
