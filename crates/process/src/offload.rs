//! Giving pieces of a large job to other cores.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::pool::CORES;
use crate::{Child, Errno, Process, Signal};

/// One command takes no more cores than this, so that its memory does not grow with the machine.
const MOST_CORES: usize = 4;

type Work<T> = Box<dyn FnOnce(&Process) -> Result<T, Errno> + Send>;

enum Stage<T> {
    Waiting(Work<T>),
    Taken,
    Done(Result<T, Errno>),
}

/// Work that runs beside its process, under the same limits. If no thread can be had, [`join`](Self::join) does it.
///
/// Dropping it kills the work.
pub struct Offloaded<T> {
    stage: Arc<Mutex<Stage<T>>>,
    helper: Option<Child>,
}

fn perform<T>(stage: &Mutex<Stage<T>>, process: &Process) {
    let taken = std::mem::replace(&mut *stage.lock(), Stage::Taken);
    *stage.lock() = match taken {
        Stage::Waiting(work) => Stage::Done(work(process)),
        other => other,
    };
}

impl Process {
    /// How many cores a job that splits should keep busy now.
    pub fn cores(&self) -> usize {
        // Helpers count as processes, and must not take the places that the script needs for its own.
        let system = self.system();
        if system.concurrent.load(Relaxed) < system.max_processes / 2 { (*CORES).min(MOST_CORES) } else { 1 }
    }

    /// Starts `work`, which should take a millisecond or so and call [`check`](Self::check) as it goes.
    pub fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Process) -> Result<T, Errno> + Send + 'static,
    ) -> Offloaded<T> {
        let stage = Arc::new(Mutex::new(Stage::Waiting(Box::new(work))));
        let shared = stage.clone();
        let body = move |helper: &mut Process| {
            perform(&shared, helper);
            0
        };
        Offloaded { stage, helper: (self.cores() > 1).then(|| self.fork().start_helper(body).ok()).flatten() }
    }
}

impl<T> Offloaded<T> {
    /// Waits for the result.
    pub fn join(self, process: &Process) -> Result<T, Errno> {
        match &self.helper {
            Some(helper) => drop(helper.wait(process)?),
            None => perform(&self.stage, process),
        }
        match std::mem::replace(&mut *self.stage.lock(), Stage::Taken) {
            Stage::Done(result) => result,
            // The helper panicked, and has said so.
            _ => Err(Errno::EIO),
        }
    }
}

impl<T> Drop for Offloaded<T> {
    fn drop(&mut self) {
        if let Some(helper) = self.helper.as_ref().filter(|helper| helper.exit().is_none()) {
            helper.task().signal(Signal::KILL);
        }
    }
}

/// Offloaded pieces whose results are taken in the order in which they were given.
pub struct InOrder<'p, T> {
    process: &'p Process,
    pending: VecDeque<Offloaded<T>>,
}

impl<'p, T: Send + 'static> InOrder<'p, T> {
    /// No pieces yet.
    pub fn new(process: &'p Process) -> Self {
        Self { process, pending: VecDeque::new() }
    }

    /// Whether a result should be taken first. There is a piece more than there are cores, so that none of those waits.
    pub fn is_full(&self) -> bool {
        self.pending.len() > self.process.cores()
    }

    /// Starts a piece.
    pub fn push(&mut self, work: impl FnOnce(&Process) -> Result<T, Errno> + Send + 'static) {
        self.pending.push_back(self.process.offload(work));
    }

    /// Waits for the oldest piece.
    pub fn pop(&mut self) -> Result<Option<T>, Errno> {
        self.pending.pop_front().map(|oldest| oldest.join(self.process)).transpose()
    }
}
