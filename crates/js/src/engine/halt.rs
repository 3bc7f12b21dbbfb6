//! Stops a script at once.
//!
//! QuickJS asks whether to stop only every 10,000 calls or jumps, which takes minutes if each is a search of a huge
//! string. Shrinking its stack to nothing makes every further call fail, so that the question comes in microseconds.

use std::sync::Arc;
use std::task::Wake;

use parking_lot::Mutex;
use rquickjs::{Context, qjs};
use sunaba_process::{Task, Watch};

struct RuntimePointer(*mut qjs::JSRuntime);

// SAFETY: other threads use it only in `Brake::apply`.
unsafe impl Send for RuntimePointer {}

/// Forbids further calls in an engine, from any thread.
pub(crate) struct Brake {
    runtime: Mutex<Option<RuntimePointer>>,
    task: Arc<Task>,
}

impl Brake {
    pub(crate) fn apply(&self) {
        if let Some(RuntimePointer(runtime)) = *self.runtime.lock() {
            // SAFETY: `Halt` keeps the runtime alive until it has cleared the pointer under this lock. The call stores
            // two aligned words that the engine's thread only compares with, and either value of each is valid.
            unsafe { qjs::JS_SetMaxStackSize(runtime, 1) };
        }
    }
}

impl Wake for Brake {
    fn wake(self: Arc<Self>) {
        if self.task.killed_by().is_some() {
            self.apply();
        }
    }
}

/// Applies the brake when the process is killed.
pub(super) struct Halt {
    brake: Arc<Brake>,
    _watch: Watch,
    _context: Context,
}

impl Halt {
    pub(super) fn new(context: &Context, task: &Arc<Task>) -> Self {
        let runtime = Mutex::new(Some(RuntimePointer(context.get_runtime_ptr())));
        let brake = Arc::new(Brake { runtime, task: task.clone() });
        Self { _watch: task.watch(brake.clone().into()), brake, _context: context.clone() }
    }

    pub(super) fn brake(&self) -> Arc<Brake> {
        self.brake.clone()
    }
}

impl Drop for Halt {
    fn drop(&mut self) {
        *self.brake.runtime.lock() = None;
    }
}
