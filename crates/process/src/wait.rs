//! Parks a thread until a waker fires. A process waits with [`Task::wait`](crate::Task::wait) instead.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::Instant;

use crate::crowd;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

thread_local! {
    static WAKER: Waker = Arc::new(Unpark(thread::current())).into();
}

/// Runs `work` with the waker that ends this thread's [`park`].
pub fn with_waker<T>(work: impl FnOnce(&Waker) -> T) -> T {
    WAKER.with(work)
}

/// Sleeps until woken, perhaps in vain. Returns false, without sleeping, once `deadline` has passed.
pub fn park(deadline: Option<Instant>) -> bool {
    match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
        Some(left) if left.is_zero() => return false,
        Some(left) => crowd::rest(|| thread::park_timeout(left)),
        None => crowd::rest(thread::park),
    }
    true
}
