//! A memory with its main thread's instance, and the few that are kept for the next commands.

use parking_lot::Mutex;
use wasmtime::{Result, SharedMemory};

use crate::memory::Memory;
use crate::processor::Processor;
use crate::runtime::Runtime;
use crate::thread::Thread;

const MOST_SPARES: usize = 4;

/// Machines that are as the snapshot left them. Any sandbox may get one.
#[derive(Default)]
pub struct Spares(Mutex<Vec<Machine>>);

pub struct Machine {
    memory: Memory,
    processor: Processor,
}

impl Machine {
    pub fn take(runtime: &Runtime) -> Result<Self> {
        if let Some(spare) = runtime.spares.0.lock().pop() {
            return Ok(spare);
        }
        let memory = Memory::new(&runtime.engine, &runtime.image)?;
        Ok(Self { processor: Processor::new(runtime, memory.shared())?, memory })
    }

    pub fn memory(&self) -> &SharedMemory {
        self.memory.shared()
    }

    pub fn run(&mut self, thread: Thread) {
        self.memory.watch(|| self.processor.run(thread));
    }

    /// Keeps the machine for another command, if all traces of this one can be removed quickly.
    ///
    /// # Safety
    /// Only the thread that called [`Self::run`] has used the memory, and nothing will again.
    pub unsafe fn give_back(mut self, runtime: &Runtime) {
        // SAFETY: the caller's contract.
        if unsafe { self.memory.restore(&runtime.image) } {
            let mut spares = runtime.spares.0.lock();
            if spares.len() < MOST_SPARES {
                spares.push(self);
            }
        }
    }
}
