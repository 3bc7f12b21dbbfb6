//! The one thread that watches the clock, so that running code only ever tests a flag.
//!
//! It ticks quickly while calls or pipelines are starting, then sleeps until the next deadline, and ends when idle.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::wait::lock_without_yielding;
use crate::{Call, admission, crowd, pool};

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
            // Deadlines first: what follows takes longer the more processes there are.
            let next_stop = calls.iter().filter_map(|call| call.enforce(now)).chain(admission::visit(now)).min();
            let load = pool::take_round(now);
            let more_stages = calls.iter().filter(|call| call.launch_overdue_stages(now)).count() > 0;
            let patrol = load.is_crowded.then(|| now + PATROL);
            // The last reference to a sandbox may be here, and freeing it needs this lock.
            drop(calls);
            (load.has_queue || more_stages, next_stop.into_iter().chain(patrol).min())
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
        if state.calls.is_empty() && next_visit.is_none() && !state.requested {
            state.mode = Mode::Absent;
            return;
        }
        state.mode = Mode::Ticking;
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::call::tests::call;
    use crate::{Exit, Signal, Stage, Stop, run_pipeline};

    #[test]
    fn a_deadline_is_kept_after_the_ticking_has_stopped() {
        let call = call(Some(AFTERGLOW * 3));
        let exit = call.run(|process| process.sleep(Duration::from_secs(600)).is_ok().into());
        assert_eq!((exit, call.stopped()), (Exit::Signal(Signal::KILL), Some(Stop::Timeout)));
        assert!(!STATE.lock().calls.contains_key(&call.id));
    }

    #[test]
    fn a_call_whose_time_is_up_never_begins() {
        let (call, mut began) = (call(Some(Duration::ZERO)), false);
        call.run(|_| std::mem::replace(&mut began, true).into());
        assert_eq!((began, call.stopped()), (false, Some(Stop::Timeout)));
    }

    #[test]
    fn a_stage_gets_a_thread_while_the_one_before_it_computes() {
        let (begin, began) = mpsc::channel();
        let exit = call(None).run(|process| {
            // This wait is not one of the task's, which would start the next stage by itself.
            let first = Stage::new(process.fork(), move |_| began.recv_timeout(Duration::from_secs(60)).is_ok().into());
            let second = Stage::new(process.fork(), move |_| begin.send(()).is_ok().into());
            run_pipeline(process, vec![first, second]).unwrap().iter().map(|exit| exit.status()).sum()
        });
        assert_eq!(exit, Exit::Status(2));
    }
}
