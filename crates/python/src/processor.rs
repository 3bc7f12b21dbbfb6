//! How a thread runs: each is an instance of the module, on the interpreter's one memory.

use std::sync::atomic::Ordering::Relaxed;

use sunaba_process::Failure;
use sunaba_wasm::wasmtime::{Linker, Result, StoreContextMut, Trap};
use sunaba_wasm::{Fault, Host, Instance, Seat, catch_up};

use crate::thread::Thread;

/// A function that calls no other may use this much below the stack pointer.
const RED_ZONE: u32 = 256;

impl Thread {
    /// Runs to the end. The main thread's end, or any thread's crash, ends the program.
    pub fn run(self) {
        let interpreter = self.interpreter.clone();
        let (guest, memory) = (&interpreter.runtime.guest, interpreter.memory.clone());
        // SAFETY: a thread runs code, and gets a view, only during its turn.
        match unsafe { Instance::on(guest, memory, &interpreter.task, self) } {
            // The thread keeps its turn until the end is known, so that no other runs on what a crash has left.
            Ok(mut instance) => enter(&mut instance).transpose().into_iter().for_each(|end| interpreter.end(end)),
            Err(failure) => interpreter.end(Err(failure)),
        }
    }
}

fn enter(instance: &mut Instance<Thread>) -> Result<Option<u8>, Failure> {
    let mut store = instance.store();
    store.data_mut().state.await_turn()?;
    catch_up(&mut store).map_err(Fault::from)?;
    let thread = &store.data().state;
    let (start, forked_at) = (thread.start, thread.interpreter.forked_at);
    if let Some(top) = start.map(|start| start.stack_top).or(forked_at.map(|at| at.wrapping_sub(RED_ZONE))) {
        Seat::set_stack_pointer(store, top).map_err(Fault::from)?;
    }
    Ok(match start {
        Some(start) => instance.call::<u32, ()>("run_thread", start.record).map(|()| None)?,
        None => Some(instance.call::<(), u32>(if forked_at.is_some() { "run_forked" } else { "run" }, ())? as u8),
    })
}

impl Host for Thread {
    const NAME: &'static str = "python";
    const NATIVE_STACK: usize = 48 << 20;

    fn define(linker: &mut Linker<Seat<Self>>) -> Result<()> {
        crate::host::define(linker)
    }

    fn attend(mut store: StoreContextMut<'_, Seat<Self>>) -> Result<()> {
        let thread = &store.data().state;
        let (interpreter, is_main) = (thread.interpreter.clone(), thread.start.is_none());
        interpreter.check()?;
        let signals = std::iter::from_fn(|| interpreter.task.take_caught()).take(if is_main { usize::MAX } else { 0 });
        let give_way = interpreter.impatient.swap(false, Relaxed).then_some(0);
        for number in signals.map(|signal| u32::from(signal.number())).chain(give_way) {
            store.data_mut().state.was_signalled |= number != 0;
            let interrupt = Seat::function::<u32, ()>(&mut store, "interrupt")?;
            let before = Seat::stack_pointer(&mut store)?;
            // Callbacks do not nest, so a tick for any program traps this call. It only sets flags, and can start over.
            loop {
                store.set_epoch_deadline(1);
                Seat::set_stack_pointer(&mut store, before.wrapping_sub(RED_ZONE))?;
                match interrupt.call(&mut store, number) {
                    Err(error) if error.downcast_ref() == Some(&Trap::Interrupt) => interpreter.check()?,
                    result => break result?,
                }
            }
            Seat::set_stack_pointer(&mut store, before)?;
        }
        Ok(())
    }
}
