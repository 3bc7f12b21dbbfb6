//! The threads that run scripts, shared by all sandboxes. They are made on demand and end when idle.
//!
//! Whole calls may queue. Pipeline stages and background jobs never do, since one that waited for a thread could
//! deadlock its neighbours: they get a thread at once or fail.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::{Errno, stack, supervisor};

type Work = Box<dyn FnOnce() + Send>;

const IDLE_LIFETIME: Duration = Duration::from_secs(2);
/// A thread looks for more work this long before it sleeps: calls tend to follow each other, and waking costs more.
const LINGER: Duration = Duration::from_micros(60);
/// A queued call that has waited this long is behind calls that spin or sleep, and gets a new thread.
const PATIENCE: Duration = Duration::from_millis(2);
/// Keeps a burst of short calls from making a thread each.
const NEW_THREADS_PER_TICK: usize = 16;

struct State {
    /// Work that a thread has been set aside for.
    promised: VecDeque<Work>,
    calls: VecDeque<(Instant, Work)>,
    threads: usize,
    /// Threads that are free and not set aside.
    idle: usize,
    lingering: bool,
    limit: usize,
}

static STATE: Mutex<State> = Mutex::new(State {
    promised: VecDeque::new(),
    calls: VecDeque::new(),
    threads: 0,
    idle: 0,
    lingering: false,
    limit: 4096,
});
static WORK_ARRIVED: Condvar = Condvar::new();
/// Counts promises, for a lingering thread to watch without the lock.
static PROMISES: AtomicUsize = AtomicUsize::new(0);
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

impl State {
    /// Calls leave a quarter of the threads to the stages of those that run.
    fn has_room_for_call(&self) -> bool {
        self.threads - self.idle < (self.limit - self.limit / 4).max(1)
    }

    /// Sets a thread aside for work that the caller then promises.
    fn claim_thread(&mut self) -> bool {
        if self.idle > 0 {
            self.idle -= 1;
            return true;
        }
        let builder = thread::Builder::new().name("sunaba".into()).stack_size(stack::SIZE);
        let started = self.threads < self.limit && builder.spawn(serve).is_ok();
        self.threads += usize::from(started);
        started
    }

    fn promise(&mut self, work: Work) {
        self.promised.push_back(work);
        PROMISES.fetch_add(1, Relaxed);
        if !std::mem::take(&mut self.lingering) {
            WORK_ARRIVED.notify_one();
        }
    }
}

/// Caps the pool's threads. At the cap, calls wait their turn, and starting a process fails with `EAGAIN`.
pub fn set_thread_limit(limit: usize) {
    STATE.lock().limit = limit.max(1);
}

/// Runs a whole call on a pooled thread, soon. Never blocks.
pub fn submit(work: impl FnOnce() + Send + 'static) {
    let mut state = STATE.lock();
    if (state.idle > 0 || state.threads < *CORES) && state.has_room_for_call() && state.claim_thread() {
        return state.promise(Box::new(work));
    }
    state.calls.push_back((Instant::now(), Box::new(work)));
    drop(state);
    supervisor::request_tick();
}

/// Runs `work` on a thread of its own right now.
pub fn start(work: impl FnOnce() + Send + 'static) -> Result<(), Errno> {
    let mut state = STATE.lock();
    if !state.claim_thread() {
        drop(state);
        return Err(Errno::EAGAIN);
    }
    state.promise(Box::new(work));
    Ok(())
}

/// Gives threads to calls that have waited too long. Returns whether any are still queued.
pub(crate) fn relieve_queue(now: Instant) -> bool {
    for _ in 0..NEW_THREADS_PER_TICK {
        let mut state = STATE.lock();
        let overdue = state.calls.front().is_some_and(|call| call.0 + PATIENCE <= now);
        if !(overdue && state.has_room_for_call() && state.claim_thread()) {
            break;
        }
        if let Some((_, work)) = state.calls.pop_front() {
            state.promise(work);
        }
        MutexGuard::unlock_fair(state);
    }
    !STATE.lock().calls.is_empty()
}

fn serve() {
    stack::declare(stack::SIZE);
    let mut next = await_promise(STATE.lock());
    while let Some(work) = next {
        // The panic hook has reported it, and the counts must stay right.
        let _ = catch_unwind(AssertUnwindSafe(work));
        let mut state = STATE.lock();
        state.idle += 1;
        if state.has_room_for_call()
            && let Some((_, call)) = state.calls.pop_front()
        {
            state.idle -= 1;
            next = Some(call);
        } else {
            next = await_promise(state);
        }
    }
}

fn await_promise(mut state: MutexGuard<'_, State>) -> Option<Work> {
    if state.promised.is_empty() && !state.lingering && *CORES > 1 {
        state.lingering = true;
        let (seen, until) = (PROMISES.load(Relaxed), Instant::now() + LINGER);
        MutexGuard::unlocked(&mut state, || {
            while PROMISES.load(Relaxed) == seen && Instant::now() < until {
                thread::yield_now();
            }
        });
        // A promise has cleared the flag already, and another thread may have set it since.
        state.lingering &= PROMISES.load(Relaxed) != seen;
    }
    loop {
        if let Some(work) = state.promised.pop_front() {
            return Some(work);
        }
        if WORK_ARRIVED.wait_for(&mut state, IDLE_LIFETIME).timed_out() && state.promised.is_empty() && state.idle > 0 {
            state.idle -= 1;
            state.threads -= 1;
            return None;
        }
    }
}
