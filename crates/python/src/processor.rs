//! An instance of the module, on which a thread runs.

use std::sync::atomic::Ordering::Relaxed;

use sunaba_process::Errno;
use wasmtime::error::Context;
use wasmtime::{
    Extern, Global, Instance, Result, SharedMemory, Store, StoreContextMut, Trap, TypedFunc, UpdateDeadline, Val,
};

use crate::memory::STACK_BYTES;
use crate::runtime::Runtime;
use crate::thread::Thread;

/// A function that calls no other may use this much below the stack pointer.
const RED_ZONE: i32 = 256;

/// What host functions reach. Between runs it holds nothing of any sandbox.
#[derive(Default)]
pub struct Seat {
    thread: Option<Thread>,
    /// The guest's entry for interrupts, and its stack pointer. Absent only until the instance exists.
    interrupt: Option<(TypedFunc<u32, ()>, Global)>,
}

impl Seat {
    pub fn thread(&mut self) -> Result<&mut Thread, Errno> {
        self.thread.as_mut().ok_or(Errno::ECANCELED)
    }
}

/// Apart from the memory, its only state is the stack pointer, which each run sets.
pub struct Processor {
    store: Store<Seat>,
    stack_pointer: Global,
    run: TypedFunc<(), u32>,
    run_thread: TypedFunc<u32, ()>,
}

impl Processor {
    /// The module has no data segments and no start function, so this does not touch the memory.
    pub fn new(runtime: &Runtime, memory: &SharedMemory) -> Result<Self> {
        let mut store = Store::new(&runtime.engine, Seat::default());
        let resolve = |import: wasmtime::ImportType<'_>| match import.name() {
            "memory" => Ok(Extern::from(memory.clone())),
            name => runtime.linker.get(&mut store, import.module(), name),
        };
        let imports = runtime.module.imports().map(resolve).collect::<Result<Vec<_>, _>>()?;
        let instance = Instance::new(&mut store, &runtime.module, &imports)?;
        store.epoch_deadline_callback(attend);
        let stack_pointer = instance.get_global(&mut store, "stack_pointer").context("no stack pointer")?;
        store.data_mut().interrupt = Some((instance.get_typed_func(&mut store, "interrupt")?, stack_pointer));
        Ok(Self {
            stack_pointer,
            run: instance.get_typed_func(&mut store, "run")?,
            run_thread: instance.get_typed_func(&mut store, "run_thread")?,
            store,
        })
    }

    /// Runs `thread` to its end. The main thread's end, or any thread's crash, ends the program.
    pub fn run(&mut self, thread: Thread) {
        let interpreter = thread.interpreter.clone();
        self.store.data_mut().thread = Some(thread);
        if let Some(result) = self.enter().transpose() {
            interpreter.end(result);
        }
        self.store.data_mut().thread = None;
    }

    fn enter(&mut self) -> Result<Option<u8>> {
        let store = &mut self.store;
        // The first look up comes at once, in case something happened before there was code to interrupt.
        store.set_epoch_deadline(0);
        let thread = store.data_mut().thread()?;
        thread.await_turn()?;
        let start = thread.start;
        let stack_top = start.map_or(STACK_BYTES as u32, |start| start.stack_top);
        self.stack_pointer.set(&mut *store, Val::I32(stack_top.cast_signed()))?;
        match start {
            None => Ok(Some(self.run.call(store, ())? as u8)),
            Some(start) => self.run_thread.call(store, start.record).map(|()| None),
        }
    }
}

/// Runs between two instructions of the guest, when something may need its attention.
fn attend(mut store: StoreContextMut<'_, Seat>) -> Result<UpdateDeadline> {
    let thread = store.data_mut().thread()?;
    let (interpreter, is_main) = (thread.interpreter.clone(), thread.start.is_none());
    interpreter.check()?;
    let (interrupt, stack_pointer) = store.data().interrupt.clone().ok_or(Errno::ECANCELED)?;
    let signals = std::iter::from_fn(|| interpreter.task.take_caught()).take(if is_main { usize::MAX } else { 0 });
    let give_way = interpreter.impatient.swap(false, Relaxed).then_some(0);
    for number in signals.map(|signal| u32::from(signal.number())).chain(give_way) {
        store.data_mut().thread()?.was_signalled |= number != 0;
        let before = stack_pointer.get(&mut store);
        // Callbacks do not nest, so a tick for any program traps this call. It only sets flags, and can start over.
        loop {
            store.set_epoch_deadline(1);
            stack_pointer.set(&mut store, Val::I32(before.i32().unwrap_or(0).wrapping_sub(RED_ZONE)))?;
            match interrupt.call(&mut store, number) {
                Err(error) if error.downcast_ref() == Some(&Trap::Interrupt) => interpreter.check()?,
                result => break result?,
            }
        }
        stack_pointer.set(&mut store, before)?;
    }
    Ok(UpdateDeadline::Continue(1))
}
