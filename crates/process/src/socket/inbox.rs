//! What waits at a bound address: connections to accept, or datagrams.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use super::{Address, Socket};

/// Linux's `somaxconn`. A smaller backlog only makes clients wait there, so none is applied.
const MAX_WAITING: usize = 4096;

pub(super) enum Arrival {
    Connection(Arc<Socket>),
    Datagram(Vec<u8>, Address),
}

#[derive(Default)]
struct Queue {
    is_open: bool,
    arrivals: VecDeque<Arrival>,
    waiting: Vec<Waker>,
}

impl Queue {
    fn poll_ready(&mut self, waker: &Waker) -> Poll<()> {
        if !self.is_open || !self.arrivals.is_empty() {
            return Poll::Ready(());
        }
        if !self.waiting.iter().any(|other| other.will_wake(waker)) {
            self.waiting.push(waker.clone());
        }
        Poll::Pending
    }
}

pub(super) struct Inbox {
    pub address: Address,
    queue: Mutex<Queue>,
}

impl Inbox {
    pub fn new(address: Address, is_open: bool) -> Self {
        Self { address, queue: Mutex::new(Queue { is_open, ..Queue::default() }) }
    }

    pub fn is_open(&self) -> bool {
        self.queue.lock().is_open
    }

    pub fn open(&self) {
        self.queue.lock().is_open = true;
    }

    pub fn close(&self) {
        let closed = std::mem::take(&mut *self.queue.lock());
        closed.waiting.into_iter().for_each(Waker::wake);
    }

    /// Queues what `make` gives, unless the inbox is closed or full.
    pub fn deliver(&self, make: impl FnOnce() -> Arrival) -> Option<()> {
        let queue = &mut *self.queue.lock();
        (queue.is_open && queue.arrivals.len() < MAX_WAITING).then(|| {
            queue.arrivals.push_back(make());
            queue.waiting.drain(..).for_each(Waker::wake);
        })
    }

    pub fn poll_ready(&self, waker: &Waker) -> Poll<()> {
        self.queue.lock().poll_ready(waker)
    }

    /// The next arrival, or none once the inbox is closed.
    pub fn poll_take(&self, waker: &Waker) -> Poll<Option<Arrival>> {
        let queue = &mut *self.queue.lock();
        queue.poll_ready(waker).map(|()| queue.arrivals.pop_front())
    }
}
