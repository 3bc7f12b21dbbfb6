//! One `exec`: its limits, its processes and its end.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use sunaba_meter::Meter;

use crate::admission::{Kind, Seat};
use crate::child::Ending;
use crate::pipeline::Deferred;
use crate::{Args, Errno, Exit, Process, Signal, System, Task, pool, stack, supervisor};

/// How long background jobs may go on after the script, so that `echo done &` is not lost.
const BACKGROUND_GRACE: Duration = Duration::from_millis(50);

/// How often a call that is kept for its background processes looks whether any is left.
const BACKGROUND_PATROL: Duration = Duration::from_secs(1);

/// A stopped call that has not ended after this long is in a step that cannot be interrupted, or short of a core.
const OVERDUE_AFTER: Duration = Duration::from_millis(40);

/// The most threads that the supervisor starts for one call in a round, so that a storm cannot keep it from the clock.
const STAGES_PER_ROUND: usize = 16;

/// What one call may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Time on the wall clock.
    pub timeout: Option<Duration>,
    /// Heap and stack bytes, apart from files.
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
    pub(crate) meter: Arc<Meter>,
    deadline: Mutex<Option<Instant>>,
    stopped: OnceLock<(Stop, Instant)>,
    when_overdue: Mutex<Option<Box<dyn FnOnce() + Send>>>,
    ending: Arc<Ending>,
    /// In order of creation, so parents come before their children.
    pub(crate) tasks: Mutex<BTreeMap<u64, Weak<Task>>>,
    /// Pipeline stages that have no thread yet, oldest first.
    pub(crate) deferred: Mutex<BTreeMap<u64, Arc<Deferred>>>,
    serials: AtomicU64,
    abandoned: Mutex<Vec<Args>>,
    /// How the background process that ended last did so.
    pub(crate) last_background_exit: Mutex<Option<Exit>>,
    threads: Mutex<usize>,
    thread_ended: Condvar,
}

impl Call {
    /// A call whose time starts now.
    pub fn new(system: &Arc<System>, limits: Limits) -> Arc<Self> {
        let deadline = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        Self::with_meter(system, deadline, Arc::new(Meter::new(limits.memory)))
    }

    /// A call whose time has already begun, and whose meter may hold what earlier calls left.
    pub fn with_meter(system: &Arc<System>, deadline: Option<Instant>, meter: Arc<Meter>) -> Arc<Self> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Relaxed),
            system: system.clone(),
            meter,
            deadline: Mutex::new(deadline),
            stopped: OnceLock::new(),
            when_overdue: Mutex::default(),
            ending: Arc::default(),
            tasks: Mutex::default(),
            deferred: Mutex::default(),
            serials: AtomicU64::new(0),
            abandoned: Mutex::default(),
            last_background_exit: Mutex::default(),
            threads: Mutex::new(0),
            thread_ended: Condvar::new(),
        })
    }

    /// Has `announce` run, on another thread, if the call is slow to end after a stop.
    ///
    /// Killed processes can start no I/O, so the caller may be told that the call is over. What they still hold, such as
    /// locks, stays hidden: later calls on the sandbox wait for this one before they begin.
    pub fn when_overdue(&self, announce: impl FnOnce() + Send + 'static) {
        *self.when_overdue.lock() = Some(Box::new(announce));
    }

    /// Runs `body` on this thread as the call's first process, and returns when all of its processes have ended.
    ///
    /// That process starts in `/`, with no environment and no descriptors.
    pub fn run(self: &Arc<Self>, body: impl FnOnce(&mut Process) -> u8) -> Exit {
        self.run_keeping(body, |_| false)
    }

    /// As [`run`](Self::run), but asks `keep`, with the first process's exit, before it kills background processes. If
    /// that says yes, they run to their end, and the exit is that of the last.
    pub fn run_keeping(
        self: &Arc<Self>,
        body: impl FnOnce(&mut Process) -> u8,
        keep: impl FnOnce(Exit) -> bool,
    ) -> Exit {
        self.system.calls.lock().insert(self.id, Arc::downgrade(self));
        if !supervisor::watch(self) {
            self.stop(Stop::Aborted);
        }
        self.stop_if_late(Instant::now());
        let in_turn = |process: &mut Process| self.await_overdue(process).map_or(1, |()| body(process));
        let exit = stack::measure(&self.meter, || Process::first(self).run(in_turn));
        self.allow_grace();
        let is_kept = self.has_background() && keep(exit);
        if is_kept {
            self.await_background();
            self.allow_grace();
        }
        self.await_threads();
        let exit = self.last_background_exit.lock().filter(|_| is_kept).unwrap_or(exit);
        drop(self.when_overdue.lock().take());
        supervisor::forget(self);
        self.system.fs.forget_directories();
        self.system.calls.lock().remove(&self.id);
        self.system.overdue.lock().retain(|ending| !Arc::ptr_eq(ending, &self.ending));
        self.ending.set(exit);
        exit
    }

    fn await_overdue(&self, process: &Process) -> Result<(), Errno> {
        let overdue = self.system.overdue.lock().clone();
        overdue.iter().try_for_each(|ending| process.task.wait(|waker| ending.poll(waker)).map(drop))?;
        process.check()
    }

    fn allow_grace(&self) {
        let mut threads = self.threads.lock();
        if *threads > 0 {
            self.thread_ended.wait_while_for(&mut threads, |threads| *threads > 0, BACKGROUND_GRACE);
        }
    }

    /// Whether a background process is alive. Timers and other helpers do not count.
    fn has_background(&self) -> bool {
        let is_alive = |task: &Arc<Task>| task.is_job.load(Relaxed) && task.killed_by().is_none();
        *self.threads.lock() > 0 && self.tasks().iter().any(is_alive)
    }

    fn await_background(&self) {
        loop {
            let before = *self.threads.lock();
            if !self.has_background() {
                return;
            }
            // One thread may end as another starts, so the count alone could sleep through a change.
            self.thread_ended.wait_while_for(&mut self.threads.lock(), |now| *now == before, BACKGROUND_PATROL);
        }
    }

    fn await_threads(&self) {
        let mut threads = self.threads.lock();
        while *threads > 0 {
            drop(threads);
            self.kill_background();
            threads = self.threads.lock();
            // A process substitution that is still running may start another background job.
            self.thread_ended.wait_while_for(&mut threads, |threads| *threads > 0, BACKGROUND_GRACE);
        }
    }

    fn kill_background(&self) {
        let tasks: Vec<_> = self.tasks().into_iter().filter(|task| task.is_background()).collect();
        // A subshell has the command line of its shell. The program that it is waiting for says more.
        let mut doing: HashMap<u32, Args> = HashMap::new();
        for task in tasks.iter().rev().filter(|task| task.killed_by().is_none()) {
            let args = doing.remove(&task.pid()).unwrap_or_else(|| task.args());
            if task.is_awaited() {
                doing.insert(task.parent_pid(), args);
            } else if task.is_job.load(Relaxed) {
                self.abandoned.lock().push(args);
            }
        }
        tasks.iter().for_each(|task| task.die(Signal::KILL));
    }

    /// What each background process was running when the end of the call killed it, oldest first.
    pub fn abandoned(&self) -> Vec<Args> {
        self.abandoned.lock().iter().rev().cloned().collect()
    }

    /// Kills all of the call's processes. The first reason stands.
    pub fn stop(&self, reason: Stop) {
        if self.stopped.set((reason, Instant::now())).is_ok() {
            self.tasks().iter().for_each(|task| task.die(Signal::KILL));
            supervisor::request_tick();
        }
    }

    /// Why the call was stopped, if it was.
    pub fn stopped(&self) -> Option<Stop> {
        self.stopped.get().map(|stopped| stopped.0)
    }

    /// The sandbox that it runs in.
    pub fn system(&self) -> &Arc<System> {
        &self.system
    }

    /// When the call will be stopped.
    pub fn deadline(&self) -> Option<Instant> {
        *self.deadline.lock()
    }

    /// Moves the deadline of a running call.
    pub fn set_deadline(&self, deadline: Option<Instant>) {
        *self.deadline.lock() = deadline;
        supervisor::request_tick();
    }

    pub(crate) fn tasks(&self) -> Vec<Arc<Task>> {
        self.tasks.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub(crate) fn next_serial(&self) -> u64 {
        self.serials.fetch_add(1, Relaxed)
    }

    /// Runs `work` beside the caller, within the sandbox's limit on processes. `after` runs once its place is free.
    pub(crate) fn start_thread<T>(
        self: &Arc<Self>,
        work: impl FnOnce() -> T + Send + 'static,
        after: impl FnOnce(T) + Send + 'static,
    ) -> Result<(), Errno> {
        let system = &self.system;
        let seat = Seat::take(Kind::Process(system.concurrent.load(Relaxed))).ok_or(Errno::EAGAIN)?;
        let one_more = |count: usize| (count < system.max_processes).then_some(count + 1);
        system.concurrent.fetch_update(Relaxed, Relaxed, one_more).map_err(|_| Errno::EAGAIN)?;
        *self.threads.lock() += 1;
        let place = Place(self.clone());
        pool::start(move || {
            let result = stack::measure(&place.0.meter, work);
            drop((seat, place));
            after(result);
        })
    }

    /// Gives threads to all deferred stages.
    pub(crate) fn launch_stages(self: &Arc<Self>) {
        let stages = std::mem::take(&mut *self.deferred.lock());
        stages.into_values().for_each(|stage| stage.launch(self));
    }

    /// Gives threads to stages that have waited for a tick. Returns whether more may be due.
    pub(crate) fn launch_overdue_stages(self: &Arc<Self>, now: Instant) -> bool {
        for _ in 0..STAGES_PER_ROUND {
            let mut stages = self.deferred.lock();
            let Some(oldest) = stages.first_entry() else { return false };
            if now < oldest.get().made + supervisor::TICK {
                return true;
            }
            let stage = oldest.remove();
            drop(stages);
            stage.launch(self);
        }
        true
    }

    fn stop_if_late(&self, now: Instant) {
        if self.deadline().is_some_and(|deadline| deadline <= now) {
            self.stop(Stop::Timeout);
        }
    }

    /// The supervisor's look at the clock and the meter. Returns when the next one is needed.
    pub(crate) fn enforce(&self, now: Instant) -> Option<Instant> {
        if self.meter.exceeded() {
            self.stop(Stop::Memory);
        }
        self.stop_if_late(now);
        let Some(&(_, stopped_at)) = self.stopped.get() else { return self.deadline() };
        if now < stopped_at + OVERDUE_AFTER {
            return Some(stopped_at + OVERDUE_AFTER);
        }
        // Under this lock, so that a call that is just ending finds itself in the list.
        let mut when_overdue = self.when_overdue.lock();
        let announce = when_overdue.take()?;
        self.system.overdue.lock().push(self.ending.clone());
        // Without a thread to spare, the caller hears when the call ends.
        let _ = pool::start(announce);
        None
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

#[cfg(test)]
pub(crate) mod tests {
    use std::sync::atomic::AtomicBool;
    use std::sync::mpsc;
    use std::thread;

    use sunaba_vfs::FileSystem;

    use super::*;
    use crate::{Catalog, Registry};

    fn system() -> Arc<System> {
        let registry = Arc::new(Registry::new(Arc::new(Catalog::new([])), Default::default()));
        Arc::new(System::new(FileSystem::new(1 << 20), registry, 4).unwrap())
    }

    /// A call in an empty sandbox of its own.
    pub(crate) fn call(timeout: Option<Duration>) -> Arc<Call> {
        Call::new(&system(), Limits { timeout, memory: 1 << 30 })
    }

    #[test]
    fn a_call_that_ignores_its_deadline_is_announced_and_holds_later_calls_back() {
        let system = system();
        let call = |timeout: Option<u64>| {
            Call::new(&system, Limits { timeout: timeout.map(Duration::from_millis), memory: 1 << 30 })
        };
        let (stuck, released) = (call(None), AtomicBool::new(false));
        let ((announce, announced), (release, waiting)) = (mpsc::channel(), mpsc::channel::<()>());
        stuck.when_overdue(move || announce.send(()).unwrap());
        thread::scope(|scope| {
            scope.spawn(|| {
                stuck.run(move |process| {
                    process.task.call.stop(Stop::Timeout);
                    waiting.recv().is_err().into()
                })
            });
            announced.recv_timeout(Duration::from_secs(60)).unwrap();
            let patient = scope.spawn(|| call(None).run(|_| released.load(Relaxed).into()));
            let (impatient, mut began) = (call(Some(20)), false);
            impatient.run(|_| {
                began = true;
                0
            });
            released.store(true, Relaxed);
            drop(release);
            assert_eq!((impatient.stopped(), began), (Some(Stop::Timeout), false));
            assert_eq!(patient.join().unwrap(), Exit::Status(1));
        });
    }
}
