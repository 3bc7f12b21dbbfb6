//! The threads that run scripts, shared by all sandboxes. They are made on demand and end when idle.
//!
//! The pool has no limit of its own, so a request to stop or close always finds a thread. What scripts may take is
//! settled before they get here, in [`admission`](crate::admission).

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::crowd::{self, Crowd};
use crate::wait::lock_without_yielding;
use crate::{Errno, stack, supervisor};

type Work = Box<dyn FnOnce() + Send>;

const IDLE_LIFETIME: Duration = Duration::from_secs(2);
/// A thread looks for more work this long before it sleeps: calls tend to follow each other, and waking costs more.
const LINGER: Duration = Duration::from_micros(60);
/// A queued call that has waited this long is behind calls that spin or sleep, and gets a new thread.
const PATIENCE: Duration = Duration::from_millis(2);
/// New threads in a round, for each core. It keeps a burst of short calls from making a thread each.
const GROWTH: usize = 2;
/// A queue that gives each core this many calls in a round is only long: more threads would not shorten it.
const BRISK_PACE: usize = 4;

struct State {
    /// Work that a thread has been set aside for.
    promised: VecDeque<Work>,
    calls: VecDeque<(Instant, Work)>,
    /// Since the supervisor's last round: new calls, and queued ones that threads have come back for.
    submitted: usize,
    taken: usize,
    threads: usize,
    /// Threads that are free and not set aside.
    idle: usize,
    lingering: bool,
}

static STATE: Mutex<State> = Mutex::new(State {
    promised: VecDeque::new(),
    calls: VecDeque::new(),
    submitted: 0,
    taken: 0,
    threads: 0,
    idle: 0,
    lingering: false,
});
static CROWD: Mutex<Crowd> = Mutex::new(Crowd::new());
static WORK_ARRIVED: Condvar = Condvar::new();
/// Counts promises, for a lingering thread to watch without the lock.
static PROMISES: AtomicUsize = AtomicUsize::new(0);
pub(crate) static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

impl State {
    fn is_crowded(&self) -> bool {
        self.threads - self.idle > *CORES + 1
    }

    fn promise(&mut self, work: Work) {
        self.promised.push_back(work);
        PROMISES.fetch_add(1, Relaxed);
        if !std::mem::take(&mut self.lingering) {
            WORK_ARRIVED.notify_one();
        }
    }
}

/// Sets a thread aside for work that the caller then promises.
fn claim_thread(state: &mut MutexGuard<'_, State>) -> bool {
    if state.idle > 0 {
        state.idle -= 1;
        return true;
    }
    state.threads += 1;
    // This is slow, and the host's thread needs the lock for each call.
    let builder = thread::Builder::new().name("sunaba".into()).stack_size(stack::SIZE);
    let started = MutexGuard::unlocked(state, || builder.spawn(|| sunaba_meter::with_spares(serve)).is_ok());
    state.threads -= usize::from(!started);
    started
}

/// Whether the caller could spin without keeping a pooled thread from a core.
pub fn has_spare_core() -> bool {
    let state = lock_without_yielding(&STATE);
    state.threads - state.idle < *CORES
}

/// Runs a whole call on a pooled thread, soon. Never blocks.
pub fn submit(work: impl FnOnce() + Send + 'static) {
    let mut state = lock_without_yielding(&STATE);
    state.submitted += 1;
    // When the cores are taken, each thread that is woken pushes the caller off its own. One can take calls in turn.
    let can_follow = crowd::any_benched() && !(state.promised.is_empty() && state.calls.is_empty());
    if !can_follow && (state.idle > 0 || state.threads < *CORES) && claim_thread(&mut state) {
        return state.promise(Box::new(work));
    }
    state.calls.push_back((Instant::now(), Box::new(work)));
    drop(state);
    supervisor::request_tick();
}

/// Runs `work` on a thread of its own right now.
pub fn start(work: impl FnOnce() + Send + 'static) -> Result<(), Errno> {
    let mut state = STATE.lock();
    if !claim_thread(&mut state) {
        drop(state);
        return Err(Errno::EAGAIN);
    }
    state.promise(Box::new(work));
    if state.is_crowded() {
        drop(state);
        supervisor::request_tick();
    }
    Ok(())
}

/// What the pool is like after a round.
pub(crate) struct Load {
    /// Enough threads are at work for their turns to matter.
    pub is_crowded: bool,
    pub has_queue: bool,
}

/// The supervisor's round: shares the cores out until the next one, and gives threads to calls that wait.
pub(crate) fn take_round(now: Instant) -> Load {
    let mut state = STATE.lock();
    // One more than the cores keeps them busy while a stage waits. A host that is making many calls needs a core itself.
    let host_is_busy = std::mem::take(&mut state.submitted) > 1 || !state.calls.is_empty();
    let places = if host_is_busy { (*CORES - 1).max(1) } else { *CORES + 1 };
    let is_brisk = std::mem::take(&mut state.taken) >= *CORES * BRISK_PACE;
    drop(state);
    let is_full = CROWD.lock().take_turns(places);
    if !is_full && !is_brisk {
        relieve_queue(now);
    }
    let state = STATE.lock();
    Load { is_crowded: state.is_crowded(), has_queue: !state.calls.is_empty() }
}

fn relieve_queue(now: Instant) {
    for _ in 0..*CORES * GROWTH {
        let mut state = STATE.lock();
        let overdue = state.calls.front().is_some_and(|call| call.0 + PATIENCE <= now);
        if !(overdue && claim_thread(&mut state)) {
            break;
        }
        if let Some((_, work)) = state.calls.pop_front() {
            state.promise(work);
        } else {
            state.idle += 1;
        }
        MutexGuard::unlock_fair(state);
    }
}

fn serve() {
    stack::declare(stack::SIZE);
    CROWD.lock().join();
    let mut next = await_promise(STATE.lock());
    while let Some(work) = next {
        // The panic hook has reported it, and the counts must stay right.
        let _ = catch_unwind(AssertUnwindSafe(work));
        let mut state = STATE.lock();
        if stack::is_worn() {
            // Only the end of the thread gives its stack's pages back, and no call is charged for them any longer.
            state.threads -= 1;
            break;
        }
        if let Some((_, call)) = state.calls.pop_front() {
            state.taken += 1;
            next = Some(call);
        } else {
            state.idle += 1;
            next = await_promise(state);
        }
    }
    CROWD.lock().leave();
}

fn await_promise(mut state: MutexGuard<'_, State>) -> Option<Work> {
    if state.promised.is_empty() && !state.lingering && *CORES > 1 && !crowd::any_benched() {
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

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Barrier, mpsc};

    use super::*;

    const PATIENT: Duration = Duration::from_secs(60);

    #[test]
    fn work_that_blocks_does_not_hold_up_the_queue() {
        let count = *CORES * 4 + 8;
        let (all_running, (done, finished)) = (Arc::new(Barrier::new(count)), mpsc::channel());
        for _ in 0..count {
            let (all_running, done) = (all_running.clone(), done.clone());
            submit(move || done.send(all_running.wait()).unwrap());
        }
        assert!((0..count).all(|_| finished.recv_timeout(PATIENT).is_ok()));
    }

    #[test]
    fn work_goes_on_after_panics() {
        (0..*CORES * 2).for_each(|_| submit(|| std::panic::resume_unwind(Box::new(()))));
        let (done, finished) = mpsc::channel();
        submit(move || done.send(stack::is_pooled()).unwrap());
        assert_eq!(finished.recv_timeout(PATIENT), Ok(true));
    }

    #[test]
    fn a_thread_that_recursed_deeply_is_not_used_again() {
        struct Farewell(mpsc::Sender<()>);
        impl Drop for Farewell {
            fn drop(&mut self) {
                self.0.send(()).unwrap();
            }
        }
        thread_local!(static FAREWELL: std::cell::OnceCell<Farewell> = const { std::cell::OnceCell::new() });
        fn descend() {
            let frame = std::hint::black_box([0u8; 4096]);
            if stack::remaining() > stack::SIZE / 2 {
                descend();
            }
            std::hint::black_box(&frame);
        }
        let (farewell, ended) = mpsc::channel();
        let work = move || {
            descend();
            assert!(stack::is_worn() && FAREWELL.with(|cell| cell.set(Farewell(farewell)).is_ok()));
        };
        start(work).unwrap();
        assert_eq!(ended.recv_timeout(PATIENT), Ok(()));
    }
}
