//! Stops a script at once.
//!
//! QuickJS asks whether to stop only every 10,000 calls or jumps, which takes minutes if each is a search of a huge
//! string. Shrinking its stack to nothing makes every further call fail, so that the question comes in microseconds.

use std::sync::Arc;
use std::task::Wake;

use parking_lot::Mutex;
use rquickjs::runtime::InterruptHandler;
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
    context: Context,
}

impl Halt {
    pub(super) fn new(context: &Context, task: &Arc<Task>) -> Self {
        let runtime = Mutex::new(Some(RuntimePointer(context.get_runtime_ptr())));
        let brake = Arc::new(Brake { runtime, task: task.clone() });
        Self { _watch: task.watch(brake.clone().into()), brake, context: context.clone() }
    }

    /// Answers the engine's question whether to stop.
    ///
    /// The engine ignores a yes while it calls the hook for stack traces, and a loop that throws in each turn can be
    /// asked at that very point every time. So a yes that was ignored uses up a varying number of the 10,000 steps.
    pub(super) fn interrupter(&self, has_ended: impl Fn() -> bool + 'static) -> InterruptHandler {
        let (context, mut ignored) = (self.context.as_raw().as_ptr(), 0usize);
        Box::new(move || {
            if !has_ended() {
                return false;
            }
            for _ in 0..ignored % 16 {
                // SAFETY: the engine asks only while the context runs. Calling `undefined` counts a step and throws,
                // and the engine is about to replace the pending exception anyway.
                unsafe { qjs::JS_Call(context, qjs::JS_UNDEFINED, qjs::JS_UNDEFINED, 0, std::ptr::null_mut()) };
            }
            ignored += 1;
            true
        })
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
