//! A worker for `multiprocessing`: a new interpreter on a copy of the memory, which is entered through `run_forked`.

use sunaba_process::{Failure, Signal};

use super::Result;
use crate::interpreter::{Interpreter, Origin};
use crate::thread::Thread;

impl Thread {
    /// Gives the child's pid. The child's C stack goes on below `stack_pointer`, since its objects may point above.
    pub(super) fn fork(&mut self, stack_pointer: u32) -> Result<u32> {
        self.memory()?;
        let (parent, mut kernel) = (&self.interpreter, self.kernel());
        let child = kernel.process.fork();
        Signal::all().for_each(|signal| child.task().set_disposition(signal, parent.task.disposition(signal)));
        // SAFETY: it is this thread's turn, or it would have got no view above.
        let memory = unsafe { parent.memory.duplicate(child.task()) }?;
        let origin = Origin { memory, inheritance: kernel.bequeath(&child), forked_at: Some(stack_pointer) };
        let (runtime, arguments) = (parent.runtime.clone(), parent.arguments.clone());
        let started = child.start(move |child| {
            Interpreter::run_from(origin, runtime, child, arguments).unwrap_or_else(|failure| {
                child.warn(&failure);
                if let Failure::Message(_, Some(status)) = failure { status } else { 1 }
            })
        })?;
        let pid = started.task().pid();
        kernel.children.push(started);
        Ok(pid)
    }
}
