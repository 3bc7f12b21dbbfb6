//! The one thread that watches the clock, so that running code only ever tests a flag.
//!
//! It ticks quickly while calls or pipelines are starting, then sleeps until the next deadline, and ends when idle.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::wait::lock_without_yielding;
use crate::{Call, crowd, pool};

pub(crate) const TICK: Duration = Duration::from_millis(2);
/// Ticking goes on this long after the last request, so that a stream of requests wakes nobody.
const AFTERGLOW: Duration = Duration::from_millis(40);
/// How often a crowd of threads is looked at when nothing else happens.
const PATROL: Duration = Duration::from_millis(10);
const IDLE_LIFETIME: Duration = Duration::from_secs(2);

#[derive(PartialEq)]
enum Mode {
    Absent,
    Ticking,
    Sleeping,
}

struct State {
    calls: BTreeMap<u64, Arc<Call>>,
    requested: bool,
    mode: Mode,
}

static STATE: Mutex<State> = Mutex::new(State { calls: BTreeMap::new(), requested: false, mode: Mode::Absent });
static REQUESTED: Condvar = Condvar::new();

impl State {
    fn request(&mut self) {
        self.requested = true;
        match self.mode {
            Mode::Ticking => {}
            Mode::Sleeping => drop(REQUESTED.notify_one()),
            Mode::Absent => match thread::Builder::new().name("sunaba-clock".into()).spawn(supervise) {
                Ok(_) => self.mode = Mode::Ticking,
                Err(error) => tracing::error!(%error, "cannot start the thread that enforces deadlines"),
            },
        }
    }
}

/// Asks for a look at the queue and the deferred stages within a tick.
pub(crate) fn request_tick() {
    lock_without_yielding(&STATE).request();
}

/// Starts to enforce the deadline of `call`. Returns false if there is no thread to do it.
pub(crate) fn watch(call: &Arc<Call>) -> bool {
    let mut state = STATE.lock();
    state.calls.insert(call.id, call.clone());
    state.request();
    state.mode != Mode::Absent
}

pub(crate) fn forget(call: &Call) {
    STATE.lock().calls.remove(&call.id);
}

fn supervise() {
    let mut last_request = Instant::now();
    let mut state = STATE.lock();
    loop {
        let now = Instant::now();
        let requested = std::mem::take(&mut state.requested);
        let calls: Vec<_> = state.calls.values().cloned().collect();
        let (queued, next_visit) = MutexGuard::unlocked(&mut state, || {
            let load = pool::take_round(now);
            let patrol = load.is_crowded.then(|| now + PATROL);
            (load.has_queue, calls.into_iter().filter_map(|call| call.visit(now)).chain(patrol).min())
        });
        if requested || queued || crowd::any_benched() {
            last_request = now;
        }
        if state.requested || now < last_request + AFTERGLOW {
            MutexGuard::unlocked(&mut state, || thread::sleep(TICK));
            continue;
        }
        state.mode = Mode::Sleeping;
        REQUESTED.wait_until(&mut state, next_visit.unwrap_or(now + IDLE_LIFETIME));
        if state.calls.is_empty() && !state.requested {
            state.mode = Mode::Absent;
            return;
        }
        state.mode = Mode::Ticking;
    }
}
