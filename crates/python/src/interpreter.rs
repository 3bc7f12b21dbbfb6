//! One run of `python3`: what its threads share, and how it ends.

use std::sync::atomic::{AtomicBool, AtomicIsize, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::task::Wake;
use std::time::Duration;

use parking_lot::Mutex;
use sunaba_process::{Disposition, Errno, Failure, Outcome, Process, Signal, Task, stack};
use wasmtime::{Engine, SharedMemory, Trap};

use crate::kernel::Kernel;
use crate::machine::Machine;
use crate::memory::{self, PAGE_BYTES};
use crate::runtime::{NATIVE_STACK_BYTES, Runtime};
use crate::scheduler::Scheduler;
use crate::thread::Thread;

/// What a shell reports for a crash of the real interpreter.
const CRASHED: u8 = 139;

pub struct Interpreter {
    pub runtime: Arc<Runtime>,
    pub memory: SharedMemory,
    pub task: Arc<Task>,
    pub arguments: Vec<Vec<u8>>,
    pub kernel: Mutex<Kernel>,
    pub scheduler: Scheduler,
    /// Whether a thread has waited so long for its turn that the running one should give way.
    pub impatient: AtomicBool,
    /// Whether a second thread was ever started.
    pub has_threads: AtomicBool,
    /// The size of the memory as the program knows it. An earlier one may have left it larger.
    pages: AtomicU32,
    /// The exit status or the crash, from whichever thread came to one first.
    ending: OnceLock<Result<u8, String>>,
    charged: AtomicIsize,
}

/// Makes all running Python code look up from its work, when a signal or a kill has come.
struct Attention {
    engine: Engine,
    /// How many more times to do so. Code that has just looked misses a tick that comes before it goes on.
    reminders: AtomicU32,
}

impl Wake for Attention {
    fn wake(self: Arc<Self>) {
        const REMINDERS: u32 = 50;
        self.engine.increment_epoch();
        if self.reminders.swap(REMINDERS, Relaxed) > 0 {
            return;
        }
        let attention = Arc::downgrade(&self);
        let remind = move || {
            std::thread::sleep(Duration::from_millis(20));
            attention.upgrade().is_some_and(|attention| {
                attention.engine.increment_epoch();
                attention.reminders.fetch_sub(1, Relaxed) > 1
            })
        };
        if std::thread::Builder::new().spawn(move || while remind() {}).is_err() {
            self.reminders.store(0, Relaxed);
        }
    }
}

impl Interpreter {
    pub fn run(runtime: Arc<Runtime>, process: &mut Process, arguments: Vec<Vec<u8>>) -> Outcome {
        if stack::remaining() < NATIVE_STACK_BYTES {
            return Err(Failure::new("maximum nesting depth exceeded"));
        }
        let mut machine =
            Machine::take(&runtime).map_err(|error| Failure::new(format_args!("cannot start: {error:#}")))?;
        let task = process.task().clone();
        let _watch =
            task.watch(Arc::new(Attention { engine: runtime.engine.clone(), reminders: AtomicU32::new(0) }).into());
        // The handlers that CPython installs as it starts.
        task.set_disposition(Signal::PIPE, Disposition::Ignore);
        if task.disposition(Signal::INT) == Disposition::Default {
            task.set_disposition(Signal::INT, Disposition::Catch);
        }
        let interpreter = Arc::new(Self {
            pages: AtomicU32::new(runtime.image.pages()),
            runtime,
            memory: machine.memory().clone(),
            task,
            arguments,
            kernel: Mutex::new(Kernel::take_over(process)),
            scheduler: Scheduler::default(),
            impatient: AtomicBool::new(false),
            has_threads: AtomicBool::new(false),
            ending: OnceLock::new(),
            charged: AtomicIsize::new(0),
        });
        interpreter.charge(memory::STACK_BYTES)?;
        machine.run(Thread::new(&interpreter, None));
        // Daemon threads may take a moment to notice the end, but files and locks must be free now.
        interpreter.kernel.lock().shut_down();
        process.check()?;
        match interpreter.ending.get() {
            Some(Ok(status)) => {
                if !interpreter.has_threads.load(Relaxed) {
                    // SAFETY: the only thread has ended.
                    unsafe { machine.give_back(&interpreter.runtime) };
                }
                Ok(*status)
            }
            Some(Err(crash)) => Err(Failure::with_status(CRASHED, crash)),
            None => Err(Errno::ECANCELED.into()),
        }
    }

    /// Fails once the program has ended or been killed.
    pub fn check(&self) -> Result<(), Errno> {
        if self.ending.get().is_some() { Err(Errno::ECANCELED) } else { self.task.check() }
    }

    /// Ends all threads.
    pub fn end(&self, result: wasmtime::Result<u8>) {
        self.ending.get_or_init(|| {
            result.map_err(|error| match error.downcast_ref() {
                Some(Trap::StackOverflow) => "fatal error: stack overflow: the recursion or nesting is too deep".into(),
                _ => format!("fatal error: the interpreter crashed: {error:#}"),
            })
        });
        self.scheduler.ring_all();
    }

    fn charge(&self, bytes: usize) -> Result<(), Errno> {
        self.task.reserve(bytes)?;
        self.task.charge_memory(bytes.cast_signed());
        self.charged.fetch_add(bytes.cast_signed(), Relaxed);
        Ok(())
    }

    /// Adds pages to the memory, and returns how many it had.
    pub fn grow(&self, pages: u32) -> Result<u32, Errno> {
        self.charge(pages as usize * PAGE_BYTES)?;
        let before = self.pages.load(Relaxed);
        let after = before.checked_add(pages).ok_or(Errno::ENOMEM)?;
        self.memory.grow(u64::from(after).saturating_sub(self.memory.size())).map_err(|_| Errno::ENOMEM)?;
        self.pages.store(after, Relaxed);
        Ok(before)
    }
}

impl Drop for Interpreter {
    fn drop(&mut self) {
        self.task.charge_memory(-*self.charged.get_mut());
    }
}
