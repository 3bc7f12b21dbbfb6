//! One Python thread: an instance of the module, and the waits in which it lets the others run.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use sunaba_process::Errno;
use wasmtime::error::Context;
use wasmtime::{Extern, Instance, Store, StoreContextMut, UpdateDeadline, Val};

use crate::interpreter::Interpreter;
use crate::kernel::Kernel;
use crate::memory::View;
use crate::scheduler::Bell;

/// How long a thread waits for its turn before it asks the running one to give way: CPython's own interval.
const PATIENCE: Duration = Duration::from_millis(5);
/// A function that calls no other may use this much below the stack pointer.
const RED_ZONE: i32 = 256;

/// Where a thread other than the main one starts.
#[derive(Clone, Copy)]
pub struct Start {
    /// The address of the guest's record of the thread.
    pub record: u32,
    pub stack_top: u32,
}

pub struct Thread {
    pub interpreter: Arc<Interpreter>,
    pub start: Option<Start>,
    pub bell: Arc<Bell>,
    /// What the last call left for `take`.
    pub reply: Vec<u8>,
    has_turn: bool,
    instance: Option<Instance>,
}

impl Thread {
    pub fn new(interpreter: &Arc<Interpreter>, start: Option<Start>) -> Self {
        let bell = interpreter.scheduler.add();
        Self { interpreter: interpreter.clone(), start, bell, reply: Vec::new(), has_turn: false, instance: None }
    }

    /// Runs the thread to its end. The main thread's end, or any thread's crash, ends the program.
    pub fn run(self) {
        let interpreter = self.interpreter.clone();
        let mut store = Store::new(&interpreter.runtime.engine, self);
        if let Some(result) = Self::enter(&interpreter, &mut store).transpose() {
            interpreter.end(result);
        }
    }

    fn enter(interpreter: &Interpreter, store: &mut Store<Self>) -> wasmtime::Result<Option<u8>> {
        let runtime = &interpreter.runtime;
        let resolve = |import: wasmtime::ImportType<'_>| match import.name() {
            "memory" => Ok(Extern::from(interpreter.memory.clone())),
            name => runtime.linker.get(&mut *store, import.module(), name),
        };
        let imports = runtime.module.imports().map(resolve).collect::<Result<Vec<_>, _>>()?;
        // The first look up comes at once, in case something happened before there was code to interrupt.
        store.set_epoch_deadline(0);
        store.epoch_deadline_callback(attend);
        store.data_mut().await_turn()?;
        let instance = Instance::new(&mut *store, &runtime.module, &imports)?;
        store.data_mut().instance = Some(instance);
        let Some(start) = store.data().start else {
            return Ok(Some(instance.get_typed_func::<(), u32>(&mut *store, "run")?.call(store, ())? as u8));
        };
        let stack_pointer = instance.get_global(&mut *store, "stack_pointer").context("no stack pointer")?;
        stack_pointer.set(&mut *store, Val::I32(start.stack_top.cast_signed()))?;
        instance.get_typed_func::<u32, ()>(&mut *store, "run_thread")?.call(store, start.record)?;
        Ok(None)
    }

    pub fn memory(&mut self) -> Result<View<'_>, Errno> {
        if !self.has_turn {
            return Err(Errno::ECANCELED);
        }
        // SAFETY: it is this thread's turn, and the borrow keeps it from ending the turn or running guest code.
        Ok(unsafe { View::new(&self.interpreter.memory) })
    }

    pub fn kernel(&self) -> MutexGuard<'_, Kernel> {
        self.interpreter.kernel.lock()
    }

    fn await_turn(&mut self) -> Result<(), Errno> {
        let interpreter = &*self.interpreter;
        while !interpreter.scheduler.ask_for_turn(&self.bell) {
            interpreter.check()?;
            if interpreter.task.wait_until(Some(Instant::now() + PATIENCE), |waker| self.bell.poll(waker))?.is_none() {
                interpreter.impatient.store(true, Relaxed);
                interpreter.runtime.engine.increment_epoch();
            }
        }
        interpreter.impatient.store(false, Relaxed);
        self.has_turn = true;
        interpreter.check()
    }

    /// Calls `poll` during this thread's turns until it is ready. Gives `None` at `deadline`, after letting others run.
    ///
    /// On the main thread, a signal that Python handles ends the wait with `EINTR`.
    pub fn wait_until<T>(
        &mut self,
        deadline: Option<Instant>,
        mut poll: impl FnMut(&mut Self, &Waker) -> Poll<Result<T, Errno>>,
    ) -> Result<Option<T>, Errno> {
        let (waker, task) = (Waker::from(self.bell.clone()), self.interpreter.task.clone());
        let is_main = self.start.is_none();
        let signalled = || is_main && task.has_caught();
        let mut expired = false;
        loop {
            self.interpreter.check()?;
            if let Poll::Ready(result) = poll(self, &waker) {
                return result.map(Some);
            }
            if signalled() {
                // The guest learns of the signal when it looks up, which this makes it do at once.
                self.interpreter.runtime.engine.increment_epoch();
                return Err(Errno::EINTR);
            }
            if expired {
                return Ok(None);
            }
            self.has_turn = false;
            self.interpreter.scheduler.leave_queue(&self.bell);
            task.wait_until(deadline, |waker| if signalled() { Poll::Ready(()) } else { self.bell.poll(waker) })?;
            self.await_turn()?;
            expired = deadline.is_some_and(|deadline| deadline <= Instant::now());
        }
    }

    pub fn wait<T>(&mut self, poll: impl FnMut(&mut Self, &Waker) -> Poll<Result<T, Errno>>) -> Result<T, Errno> {
        self.wait_until(None, poll)?.ok_or(Errno::ETIMEDOUT)
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.interpreter.scheduler.remove(&self.bell);
    }
}

/// Runs between two instructions of the guest, when something may need its attention.
fn attend(mut store: StoreContextMut<'_, Thread>) -> wasmtime::Result<UpdateDeadline> {
    // The guest code that this calls must not be interrupted at once.
    store.set_epoch_deadline(1);
    let (interpreter, is_main) = (store.data().interpreter.clone(), store.data().start.is_none());
    interpreter.check()?;
    if let Some(instance) = store.data_mut().instance.take() {
        let signals = std::iter::from_fn(|| interpreter.task.take_caught()).take(if is_main { usize::MAX } else { 0 });
        let give_way = interpreter.impatient.swap(false, Relaxed).then_some(0);
        for number in signals.map(|signal| u32::from(signal.number())).chain(give_way) {
            let stack_pointer = instance.get_global(&mut store, "stack_pointer").context("no stack pointer")?;
            let before = stack_pointer.get(&mut store);
            stack_pointer.set(&mut store, Val::I32(before.i32().unwrap_or(0).wrapping_sub(RED_ZONE)))?;
            instance.get_typed_func::<u32, ()>(&mut store, "interrupt")?.call(&mut store, number)?;
            stack_pointer.set(&mut store, before)?;
        }
        store.data_mut().instance = Some(instance);
    }
    Ok(UpdateDeadline::Continue(1))
}
