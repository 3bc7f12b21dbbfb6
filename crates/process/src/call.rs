//! One `exec`: its limits, its processes and its end.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use sunaba_meter::Meter;

use crate::pipeline::Deferred;
use crate::{Errno, Exit, Process, Signal, System, Task, pool, supervisor};

/// How long background jobs may go on after the script, so that `echo done &` is not lost.
const BACKGROUND_GRACE: Duration = Duration::from_millis(50);

/// What one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Time on the wall clock.
    pub timeout: Option<Duration>,
    /// Heap bytes, apart from files.
    pub memory: u64,
}

/// Why a call was cut short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The deadline passed.
    Timeout,
    /// The caller gave up.
    Aborted,
    /// It printed too much.
    Output,
    /// It held too much memory.
    Memory,
}

/// The processes started by one `exec`.
pub struct Call {
    pub(crate) id: u64,
    pub(crate) system: Arc<System>,
    pub(crate) meter: Meter,
    deadline: Option<Instant>,
    stopped: OnceLock<Stop>,
    /// In order of creation, so parents come before their children.
    pub(crate) tasks: Mutex<Vec<Weak<Task>>>,
    /// Pipeline stages that have no thread yet.
    pub(crate) deferred: Mutex<Vec<Arc<Deferred>>>,
    threads: Mutex<usize>,
    thread_ended: Condvar,
}

impl Call {
    /// A call whose time starts now.
    pub fn new(system: &Arc<System>, limits: Limits) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            system: system.clone(),
            meter: Meter::new(limits.memory),
            deadline: limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
            stopped: OnceLock::new(),
            tasks: Mutex::default(),
            deferred: Mutex::default(),
            threads: Mutex::new(0),
            thread_ended: Condvar::new(),
        })
    }

    /// Runs `body` on this thread as the call's first process, and returns when all of its processes have ended.
    ///
    /// That process starts in `/`, with no environment and no descriptors.
    pub fn run(self: &Arc<Self>, body: impl FnOnce(&mut Process) -> u8) -> Exit {
        self.system.calls.lock().insert(self.id, Arc::downgrade(self));
        if !supervisor::watch(self) {
            self.stop(Stop::Aborted);
        }
        let exit = self.meter.measure(|| Process::first(self).run(body));
        self.await_threads();
        supervisor::forget(self);
        self.system.calls.lock().remove(&self.id);
        exit
    }

    fn await_threads(&self) {
        let mut threads = self.threads.lock();
        if *threads == 0 {
            return;
        }
        self.thread_ended.wait_while_for(&mut threads, |threads| *threads > 0, BACKGROUND_GRACE);
        while *threads > 0 {
            drop(threads);
            self.tasks().iter().filter(|task| task.is_background()).for_each(|task| task.die(Signal::KILL));
            threads = self.threads.lock();
            // A process substitution that is still running may start another background job.
            self.thread_ended.wait_while_for(&mut threads, |threads| *threads > 0, BACKGROUND_GRACE);
        }
    }

    /// Kills all of the call's processes. The first reason stands.
    pub fn stop(&self, reason: Stop) {
        if self.stopped.set(reason).is_ok() {
            self.tasks().iter().for_each(|task| task.die(Signal::KILL));
        }
    }

    /// Why the call was stopped, if it was.
    pub fn stopped(&self) -> Option<Stop> {
        self.stopped.get().copied()
    }

    /// The sandbox that it runs in.
    pub fn system(&self) -> &Arc<System> {
        &self.system
    }

    /// When the call will be stopped.
    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub(crate) fn tasks(&self) -> Vec<Arc<Task>> {
        self.tasks.lock().iter().filter_map(Weak::upgrade).collect()
    }

    /// Runs `work` beside the caller, within the sandbox's limit on processes. `after` runs once its place is free.
    pub(crate) fn start_thread<T>(
        self: &Arc<Self>,
        work: impl FnOnce() -> T + Send + 'static,
        after: impl FnOnce(T) + Send + 'static,
    ) -> Result<(), Errno> {
        let system = &self.system;
        let one_more = |count: usize| (count < system.max_processes).then_some(count + 1);
        system.concurrent.fetch_update(Relaxed, Relaxed, one_more).map_err(|_| Errno::EAGAIN)?;
        *self.threads.lock() += 1;
        let place = Place(self.clone());
        pool::start(move || {
            let result = place.0.meter.measure(work);
            drop(place);
            after(result);
        })
    }

    /// Gives threads to the deferred stages that were made before `made_before`, or to all.
    pub(crate) fn launch_deferred(self: &Arc<Self>, made_before: Option<Instant>) {
        let is_due = |stage: &mut Arc<Deferred>| made_before.is_none_or(|limit| stage.made <= limit);
        let due: Vec<_> = self.deferred.lock().extract_if(.., is_due).collect();
        due.into_iter().for_each(|stage| stage.launch(self));
    }

    /// The supervisor's round. Returns when the next one is needed.
    pub(crate) fn visit(self: &Arc<Self>, now: Instant) -> Option<Instant> {
        self.launch_deferred(now.checked_sub(supervisor::TICK));
        if self.deadline? <= now {
            self.stop(Stop::Timeout);
            return None;
        }
        self.deadline
    }
}

/// One thread's share of the limits, given back on drop.
struct Place(Arc<Call>);

impl Drop for Place {
    fn drop(&mut self) {
        self.0.system.concurrent.fetch_sub(1, Relaxed);
        *self.0.threads.lock() -= 1;
        self.0.thread_ended.notify_all();
    }
}
