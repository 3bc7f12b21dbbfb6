//! What the bindings share: the process, the operations in progress, and the values that the script holds.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use sunaba_process::{Errno, Process, Task};

use super::{Data, Reply};
use crate::bindings::Thread;

type Operation = Pin<Box<dyn Future<Output = Reply>>>;

pub(crate) struct Host {
    pub process: RefCell<Process>,
    pub task: Arc<Task>,
    pub started: Instant,
    pub thread: RefCell<Thread>,
    operations: RefCell<Vec<(u32, Operation)>>,
    last_id: Cell<u32>,
    /// By number, less one. A place is empty while its state is in use, and once it is vacant.
    states: RefCell<Vec<Option<Box<dyn Any>>>>,
    vacant: RefCell<Vec<usize>>,
}

impl Host {
    pub(super) fn new(process: Process, thread: Thread) -> Self {
        Self {
            task: process.task().clone(),
            process: RefCell::new(process),
            started: Instant::now(),
            thread: RefCell::new(thread),
            operations: RefCell::default(),
            last_id: Cell::new(0),
            states: RefCell::default(),
            vacant: RefCell::default(),
        }
    }

    /// Keeps a state for the script, and gives its number.
    pub(super) fn keep(&self, state: Box<dyn Any>) -> Result<u32, Errno> {
        let mut states = self.states.borrow_mut();
        let index = self.vacant.borrow_mut().pop().unwrap_or_else(|| {
            states.push(None);
            states.len() - 1
        });
        states[index] = Some(state);
        u32::try_from(index + 1).map_err(|_| Errno::ENOMEM)
    }

    fn take_state(&self, number: u32) -> Option<(usize, Box<dyn Any>)> {
        let index = number.checked_sub(1)? as usize;
        Some((index, self.states.borrow_mut().get_mut(index)?.take()?))
    }

    /// Runs `work` on a state, if that is an `S`.
    pub(super) fn with_state<S: Any, T>(&self, number: u32, work: impl FnOnce(&mut S) -> T) -> Option<T> {
        let (index, mut state) = self.take_state(number)?;
        let result = state.downcast_mut().map(work);
        self.states.borrow_mut()[index] = Some(state);
        result
    }

    /// Drops a state that the script has let go of.
    pub(super) fn release(&self, number: u32) {
        let freed = self.take_state(number).map(|(index, _)| index);
        self.vacant.borrow_mut().extend(freed);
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
