//! Lets one of an interpreter's threads run at a time.
//!
//! Each Python thread is an instance of the module on a thread of the host, and all share one memory. CPython was not
//! compiled with atomics, so a thread touches that memory only during its *turn*, and gives the turn up only to wait.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, Wake, Waker};

use parking_lot::Mutex;

/// How others get the attention of one thread.
#[derive(Default)]
pub struct Bell(Mutex<(bool, Option<Waker>)>);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.ring();
    }
}

impl Bell {
    fn ring(&self) {
        let mut state = self.0.lock();
        state.0 = true;
        state.1.iter().for_each(Waker::wake_by_ref);
    }

    /// Ready once for any number of rings.
    pub fn poll(&self, waker: &Waker) -> Poll<()> {
        let mut state = self.0.lock();
        state.1 = Some(waker.clone());
        if std::mem::take(&mut state.0) { Poll::Ready(()) } else { Poll::Pending }
    }
}

#[derive(Default)]
struct State {
    threads: Vec<Arc<Bell>>,
    /// It is the first one's turn.
    queue: VecDeque<Arc<Bell>>,
    /// Threads that wait to be woken at an address, oldest first.
    sleepers: Vec<(u32, Arc<Bell>)>,
}

impl State {
    fn enqueue(&mut self, thread: &Arc<Bell>) {
        if !self.queue.iter().any(|queued| Arc::ptr_eq(queued, thread)) {
            self.queue.push_back(thread.clone());
        }
    }
}

#[derive(Default)]
pub struct Scheduler(Mutex<State>);

impl Scheduler {
    /// A new thread, which is in the queue already so that threads start in order.
    pub fn add(&self) -> Arc<Bell> {
        let (thread, mut state) = (Arc::<Bell>::default(), self.0.lock());
        state.threads.push(thread.clone());
        state.enqueue(&thread);
        thread
    }

    pub fn remove(&self, thread: &Arc<Bell>) {
        self.0.lock().threads.retain(|other| !Arc::ptr_eq(other, thread));
        self.leave_queue(thread);
    }

    /// Joins the queue, and returns whether the turn has come. If not, the bell will ring when it does.
    pub fn ask_for_turn(&self, thread: &Arc<Bell>) -> bool {
        let mut state = self.0.lock();
        state.enqueue(thread);
        Arc::ptr_eq(&state.queue[0], thread)
    }

    pub fn leave_queue(&self, thread: &Arc<Bell>) {
        let mut state = self.0.lock();
        state.queue.retain(|other| !Arc::ptr_eq(other, thread));
        state.queue.iter().take(1).for_each(|next| next.ring());
    }

    pub fn add_sleeper(&self, address: u32, thread: &Arc<Bell>) {
        self.0.lock().sleepers.push((address, thread.clone()));
    }

    pub fn is_sleeper(&self, thread: &Arc<Bell>) -> bool {
        self.0.lock().sleepers.iter().any(|sleeper| Arc::ptr_eq(&sleeper.1, thread))
    }

    pub fn remove_sleeper(&self, thread: &Arc<Bell>) {
        self.0.lock().sleepers.retain(|sleeper| !Arc::ptr_eq(&sleeper.1, thread));
    }

    /// Queues the thread that has slept longest at `address`.
    pub fn wake_one(&self, address: u32) {
        let mut state = self.0.lock();
        if let Some(index) = state.sleepers.iter().position(|sleeper| sleeper.0 == address) {
            let (_, thread) = state.sleepers.remove(index);
            state.enqueue(&thread);
            thread.ring();
        }
    }

    pub fn ring_all(&self) {
        self.0.lock().threads.iter().for_each(|thread| thread.ring());
    }
}
