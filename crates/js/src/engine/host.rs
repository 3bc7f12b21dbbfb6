//! What the bindings share: the process, and the operations that are in progress for the script.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use sunaba_process::{Errno, Process, Task};

use super::halt::Brake;
use super::heap::Heap;
use super::{Data, Reply};

type Operation = Pin<Box<dyn Future<Output = Reply>>>;

/// Whom an engine works for: nobody while it starts up, and between runs.
pub(super) type Seat = Rc<RefCell<Option<Rc<Host>>>>;

pub(crate) struct Host {
    pub process: RefCell<Process>,
    pub task: Arc<Task>,
    pub started: Instant,
    pub heap: Rc<Heap>,
    brake: Arc<Brake>,
    status: Cell<Option<u8>>,
    operations: RefCell<Vec<(u32, Operation)>>,
    last_id: Cell<u32>,
}

impl Host {
    pub(super) fn new(process: Process, heap: Rc<Heap>, brake: Arc<Brake>) -> Self {
        Self {
            task: process.task().clone(),
            process: RefCell::new(process),
            started: Instant::now(),
            heap,
            brake,
            status: Cell::new(None),
            operations: RefCell::default(),
            last_id: Cell::new(0),
        }
    }

    /// The status that the script exited with, if it has.
    pub(super) fn status(&self) -> Option<u8> {
        self.status.get()
    }

    /// Whether the script has exited or been killed, and so must run no further.
    pub(super) fn has_ended(&self) -> bool {
        let ended = self.status.get().is_some() || self.task.check().is_err();
        if ended {
            self.heap.renew_grace();
        }
        ended
    }

    pub(crate) fn exit(&self, status: u8) {
        self.status.set(Some(status));
        self.brake.apply();
    }

    /// Starts an operation, and gives the id by which [`wait`](Self::wait) reports it.
    pub(crate) fn start(&self, operation: impl Future<Output = Reply> + 'static) -> Data {
        let id = self.last_id.get().wrapping_add(1);
        self.last_id.set(id);
        self.operations.borrow_mut().push((id, Box::pin(operation)));
        id.into()
    }

    pub(crate) fn cancel(&self, id: u32) {
        self.operations.borrow_mut().retain(|operation| operation.0 != id);
    }

    /// Sleeps until operations finish or the time is up, and gives `[id, error, value]` for each.
    pub(crate) fn wait(&self, timeout: Option<Duration>) -> Result<Vec<Data>, Errno> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let finished = self.task.wait_until(deadline, |waker| {
            let mut finished = Vec::new();
            self.operations.borrow_mut().retain_mut(|(id, operation)| {
                let (error, value) = match operation.as_mut().poll(&mut Context::from_waker(waker)) {
                    Poll::Pending => return true,
                    Poll::Ready(Ok(value)) => (Data::Undefined, value),
                    Poll::Ready(Err(thrown)) => (thrown.into(), Data::Undefined),
                };
                finished.push(Data::List(vec![(*id).into(), error, value]));
                false
            });
            if finished.is_empty() { Poll::Pending } else { Poll::Ready(finished) }
        });
        finished.map(Option::unwrap_or_default)
    }
}
