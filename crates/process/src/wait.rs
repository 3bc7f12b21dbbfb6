//! Parks a thread until a waker fires. A process waits with [`Task::wait`](crate::Task::wait) instead.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};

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

/// Takes a lock on the host's thread. `Mutex::lock` would yield when it has to wait, and among busy threads Linux makes
/// each yield cost a whole turn.
pub fn lock_without_yielding<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    const SPINS: usize = 100;
    const NAP: Duration = Duration::from_micros(20);
    loop {
        for _ in 0..SPINS {
            if let Some(guard) = mutex.try_lock() {
                return guard;
            }
            std::hint::spin_loop();
        }
        thread::sleep(NAP);
    }
}
