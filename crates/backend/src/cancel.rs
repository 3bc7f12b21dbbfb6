//! Cancellation that can wake both a blocked thread and an async task.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A flag that is raised once. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    wakers: Mutex<Wakers>,
}

#[derive(Debug, Default)]
struct Wakers {
    slots: Vec<Option<Waker>>,
    free: Vec<usize>,
}

/// Keeps a waker registered until it is dropped.
#[derive(Debug)]
#[must_use = "dropping this unregisters the waker"]
pub struct Registration(Option<(Cancel, usize)>);

impl Cancel {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Raises the flag and wakes everything that is registered.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Release);
        let wakers: Vec<Waker> = self.0.wakers.lock().slots.iter_mut().filter_map(Option::take).collect();
        wakers.into_iter().for_each(Waker::wake);
    }

    /// Whether the flag is raised.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Ordering::Acquire)
    }

    /// Wakes `waker` on cancellation, or now if that has happened.
    pub fn register(&self, waker: Waker) -> Registration {
        let mut wakers = self.0.wakers.lock();
        if self.is_cancelled() {
            drop(wakers);
            waker.wake();
            return Registration(None);
        }
        let slot = wakers.free.pop().unwrap_or_else(|| {
            wakers.slots.push(None);
            wakers.slots.len() - 1
        });
        wakers.slots[slot] = Some(waker);
        Registration(Some((self.clone(), slot)))
    }

    /// Blocks for `duration`. Returns `false` if cancellation cut it short.
    pub fn sleep(&self, duration: Duration) -> bool {
        let _registration = self.register(Arc::new(Unpark(thread::current())).into());
        let start = Instant::now();
        while !self.is_cancelled() {
            match duration.checked_sub(start.elapsed()) {
                Some(left) => thread::park_timeout(left),
                None => return true,
            }
        }
        false
    }

    /// Completes on cancellation.
    pub async fn cancelled(&self) {
        let mut registration = None;
        poll_fn(|context| {
            registration = Some(self.register(context.waker().clone()));
            if self.is_cancelled() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some((Cancel(shared), slot)) = &self.0 {
            let mut wakers = shared.wakers.lock();
            let waker = wakers.slots[*slot].take();
            wakers.free.push(*slot);
            // A waker's destructor may run any code, so not under the lock.
            drop(wakers);
            drop(waker);
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cancelling_ends_a_sleep() {
        let cancel = Cancel::new();
        assert!(cancel.sleep(Duration::from_millis(1)));
        let sleeper = thread::spawn({
            let cancel = cancel.clone();
            move || cancel.sleep(Duration::MAX)
        });
        cancel.cancel();
        assert!(!sleeper.join().unwrap());
    }

    #[test]
    fn a_long_lived_token_does_not_grow() {
        let cancel = Cancel::new();
        for _ in 0..100 {
            drop(cancel.register(Waker::noop().clone()));
        }
        assert_eq!(cancel.0.wakers.lock().slots.len(), 1);
    }
}
