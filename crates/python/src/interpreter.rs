//! One run of `python3`: what its threads share, and how it ends.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use sunaba_process::{Disposition, Errno, Failure, Outcome, Process, Signal, Task};
use sunaba_wasm::Memory;

use crate::kernel::{Inheritance, Kernel};
use crate::packages;
use crate::runtime::Runtime;
use crate::scheduler::Scheduler;
use crate::thread::Thread;

pub struct Interpreter {
    pub runtime: Arc<Runtime>,
    pub memory: Arc<Memory>,
    pub task: Arc<Task>,
    pub arguments: Vec<Vec<u8>>,
    pub forked_at: Option<u32>,
    pub kernel: Mutex<Kernel>,
    pub scheduler: Scheduler,
    /// Whether a thread has waited so long for its turn that the running one should give way.
    pub impatient: AtomicBool,
    /// The processor time of the turns that have ended.
    pub busy_time: Mutex<Duration>,
    /// The exit status or the crash, from whichever thread came to one first.
    ending: OnceLock<Outcome>,
}

/// What a program starts from: the saved memory, or a copy of its parent.
pub struct Origin {
    pub memory: Arc<Memory>,
    pub inheritance: Inheritance,
    /// The stack pointer of the thread that forked.
    pub forked_at: Option<u32>,
}

impl Interpreter {
    pub fn run(runtime: Arc<Runtime>, process: &mut Process, arguments: Vec<Vec<u8>>) -> Outcome {
        let task = process.task();
        let wants_imports = !runtime.imported.is_empty() && packages::is_named(process, &arguments, &runtime.imported);
        let memory = runtime.guest.memory(if wants_imports { "imported.bin" } else { "memory.bin" }, task)?;
        // The handlers that CPython installs as it starts.
        task.set_disposition(Signal::PIPE, Disposition::Ignore);
        if task.disposition(Signal::INT) == Disposition::Default {
            task.set_disposition(Signal::INT, Disposition::Catch);
        }
        Self::run_from(
            Origin { memory, inheritance: Inheritance::default(), forked_at: None },
            runtime,
            process,
            arguments,
        )
    }

    pub fn run_from(origin: Origin, runtime: Arc<Runtime>, process: &mut Process, arguments: Vec<Vec<u8>>) -> Outcome {
        let interpreter = Arc::new(Self {
            runtime,
            memory: origin.memory,
            task: process.task().clone(),
            forked_at: origin.forked_at,
            arguments,
            kernel: Mutex::new(Kernel::new(process, origin.inheritance)),
            scheduler: Scheduler::default(),
            impatient: AtomicBool::new(false),
            busy_time: Mutex::default(),
            ending: OnceLock::new(),
        });
        Thread::new(&interpreter, None).run();
        // Daemon threads may take a moment to notice the end, but files and locks must be free now.
        interpreter.kernel.lock().shut_down();
        process.check()?;
        interpreter.ending.get().cloned().unwrap_or(Err(Failure::Io(Errno::ECANCELED)))
    }

    /// Fails once the program has ended or been killed.
    pub fn check(&self) -> Result<(), Errno> {
        if self.ending.get().is_some() { Err(Errno::ECANCELED) } else { self.task.check() }
    }

    /// Ends all threads.
    pub fn end(&self, outcome: Outcome) {
        self.ending.get_or_init(|| outcome);
        self.scheduler.ring_all();
    }
}
