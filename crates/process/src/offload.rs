//! Giving a piece of a large job to another core.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Child, Errno, Process};

type Work<T> = Box<dyn FnOnce(&Process) -> Result<T, Errno> + Send>;

enum Stage<T> {
    Waiting(Work<T>),
    Taken,
    Done(Result<T, Errno>),
}

/// Work that runs beside its process, under the same limits. If no thread can be had, [`join`](Self::join) does it.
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
    /// Starts `work`, which should take a millisecond or more and call [`check`](Self::check) as it goes.
    pub fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Process) -> Result<T, Errno> + Send + 'static,
    ) -> Offloaded<T> {
        let stage = Arc::new(Mutex::new(Stage::Waiting(Box::new(work))));
        let shared = stage.clone();
        let helper = self.fork().start_helper(move |helper| {
            perform(&shared, helper);
            0
        });
        Offloaded { stage, helper: helper.ok() }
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
