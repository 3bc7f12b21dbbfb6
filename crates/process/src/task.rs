//! The part of a process that other threads see: its identity, its signals, and the waits that they interrupt.

use std::cell::RefCell;
use std::collections::HashSet;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use parking_lot::Mutex;

use crate::admission::MANY_PROCESSES;
use crate::{Args, Call, Disposition, Errno, Signal, Stop, crowd, stack, wait};

/// In `Task::state`: the number of the fatal signal.
const KILLED_BY: u32 = 0xff;
const STOPPED: u32 = 0x100;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Task>>> = const { RefCell::new(None) };
}

/// A process's entry in the process table. It can be shared with other threads and with engines' callbacks.
pub struct Task {
    /// Its key in the call's table.
    serial: u64,
    pid: u32,
    parent_pid: u32,
    group: AtomicU32,
    pub(crate) call: Arc<Call>,
    /// Whether the parent waits for this process, usually beneath it on one stack, and so cannot die before it.
    awaited: AtomicBool,
    /// Whether this process or an ancestor was started with `&`.
    background: AtomicBool,
    /// Whether the script would miss it, if it is killed at the end of the call.
    pub(crate) is_job: AtomicBool,
    listed: AtomicBool,
    state: AtomicU32,
    ignored: AtomicU64,
    caught: AtomicU64,
    pending: AtomicU64,
    watchers: Mutex<Vec<Waker>>,
    pub(crate) args: Mutex<Args>,
    started: Instant,
}

/// Keeps a waker registered with [`Task::watch`].
pub struct Watch {
    task: Arc<Task>,
    waker: Waker,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watchers = self.task.watchers.lock();
        if let Some(index) = watchers.iter().position(|waker| waker.data() == self.waker.data()) {
            watchers.swap_remove(index);
        }
    }
}

impl Task {
    pub(crate) fn new(call: &Arc<Call>, parent: Option<&Task>, args: Args) -> Arc<Self> {
        let pid = call.system.next_pid();
        let task = Arc::new(Self {
            serial: call.next_serial(),
            pid,
            parent_pid: parent.map_or(1, Task::pid),
            group: AtomicU32::new(parent.map_or(pid, Task::group)),
            call: call.clone(),
            awaited: AtomicBool::new(true),
            background: AtomicBool::new(parent.is_some_and(Task::is_background)),
            is_job: AtomicBool::new(false),
            listed: AtomicBool::new(true),
            state: AtomicU32::new(0),
            ignored: AtomicU64::new(parent.map_or(0, |parent| parent.ignored.load(Relaxed))),
            caught: AtomicU64::new(0),
            pending: AtomicU64::new(0),
            watchers: Mutex::default(),
            args: Mutex::new(args),
            started: Instant::now(),
        });
        call.tasks.lock().insert(task.serial, Arc::downgrade(&task));
        // After listing it, so that a kill at this very moment is seen by one side or the other.
        if call.stopped().is_some() || parent.is_some_and(|parent| parent.killed_by().is_some()) {
            task.die(Signal::KILL);
        }
        task
    }

    /// The process that this thread is running, for code that is called without one, such as a mount.
    pub fn current() -> Option<Arc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(crate) fn replace_current(task: Option<Arc<Self>>) -> Option<Arc<Self>> {
        crowd::note_task(task.clone());
        CURRENT.replace(task)
    }

    /// The process id.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The parent's process id.
    pub fn parent_pid(&self) -> u32 {
        self.parent_pid
    }

    /// The process group.
    pub fn group(&self) -> u32 {
        self.group.load(Relaxed)
    }

    /// Makes this process the leader of a new group, which its later children join.
    pub fn lead_group(&self) {
        self.group.store(self.pid, Relaxed);
    }

    /// The command line.
    pub fn args(&self) -> Args {
        self.args.lock().clone()
    }

    /// When it started.
    pub fn started(&self) -> Instant {
        self.started
    }

    /// The call that it belongs to.
    pub fn call(&self) -> &Arc<Call> {
        &self.call
    }

    /// Whether this process or an ancestor was started with `&`.
    pub fn is_background(&self) -> bool {
        self.background.load(Relaxed)
    }

    pub(crate) fn is_awaited(&self) -> bool {
        self.awaited.load(Relaxed)
    }

    pub(crate) fn detach(&self, background: bool) {
        self.awaited.store(false, Relaxed);
        self.background.fetch_or(background, Relaxed);
    }

    pub(crate) fn unlist(&self) {
        if self.listed.swap(false, Relaxed) {
            self.call.tasks.lock().remove(&self.serial);
        }
    }

    /// Fails with `ECANCELED` if the process has been killed, and waits while it is stopped or benched. It costs three loads.
    #[inline]
    pub fn check(self: &Arc<Self>) -> Result<(), Errno> {
        let is_calm = self.state.load(Relaxed) == 0 && !self.call.meter.exceeded() && !crowd::any_benched();
        if is_calm { Ok(()) } else { self.attend() }
    }

    #[cold]
    fn attend(self: &Arc<Self>) -> Result<(), Errno> {
        // An engine that bounds its own recursion never asks. Its stacks add up only if its threads wait or take turns.
        stack::remaining();
        if self.call.meter.exceeded() {
            self.call.stop(Stop::Memory);
        }
        if self.is_stopped() {
            let _watch = wait::with_waker(|waker| self.watch(waker.clone()));
            while self.is_stopped() {
                wait::park(None);
            }
        }
        if crowd::is_benched() {
            let _watch = wait::with_waker(|waker| self.watch(waker.clone()));
            // One killed process ends at once. Hundreds at once would keep the host from hearing that they were killed.
            let is_one_of_many = || self.call.system.concurrent.load(Relaxed) > MANY_PROCESSES;
            while crowd::is_benched() && (self.killed_by().is_none() || is_one_of_many()) {
                crowd::sit_out();
            }
            // This sleep may have used up a wake that was meant for the caller's next one.
            std::thread::current().unpark();
        }
        if self.killed_by().is_some() { Err(Errno::ECANCELED) } else { Ok(()) }
    }

    /// Whether the process is suspended by `SIGSTOP` or its like.
    pub fn is_stopped(&self) -> bool {
        self.state.load(SeqCst) == STOPPED
    }

    /// The signal that is ending the process. A stopped call counts as `KILL`.
    pub fn killed_by(&self) -> Option<Signal> {
        Signal::from_number(self.state.load(SeqCst) & KILLED_BY)
    }

    /// Takes back any fatal signal but `KILL`, and returns it, so that a shell can run its EXIT trap first.
    pub fn revive(&self) -> Option<Signal> {
        let signal = self.killed_by().filter(|&signal| signal != Signal::KILL)?;
        self.state.compare_exchange(signal.number().into(), 0, SeqCst, SeqCst).ok().map(|_| signal)
    }

    /// What the process does about `signal`.
    pub fn disposition(&self, signal: Signal) -> Disposition {
        if self.caught.load(Relaxed) & signal.bit() != 0 {
            Disposition::Catch
        } else if self.ignored.load(Relaxed) & signal.bit() != 0 {
            Disposition::Ignore
        } else {
            Disposition::Default
        }
    }

    /// Sets what the process does about `signal`. `KILL` and `STOP` cannot be changed.
    pub fn set_disposition(&self, signal: Signal, disposition: Disposition) {
        for (set, meaning) in [(&self.caught, Disposition::Catch), (&self.ignored, Disposition::Ignore)] {
            if disposition == meaning && signal != Signal::KILL && signal != Signal::STOP {
                set.fetch_or(signal.bit(), Relaxed);
            } else {
                set.fetch_and(!signal.bit(), Relaxed);
            }
        }
    }

    pub(crate) fn forget_handlers(&self) {
        self.caught.store(0, Relaxed);
    }

    /// Whether a caught signal awaits [`take_caught`](Self::take_caught).
    #[inline]
    pub fn has_caught(&self) -> bool {
        self.pending.load(Relaxed) != 0
    }

    /// The next caught signal.
    pub fn take_caught(&self) -> Option<Signal> {
        let signal = Signal::from_number(self.pending.load(SeqCst).trailing_zeros() + 1)?;
        self.pending.fetch_and(!signal.bit(), SeqCst);
        Some(signal)
    }

    /// Sends `signal`. If it is fatal, the processes that this one is waiting for get it too.
    pub fn signal(&self, signal: Signal) {
        if signal == Signal::CONT {
            self.state.fetch_and(!STOPPED, SeqCst);
        }
        match self.disposition(signal) {
            Disposition::Catch => drop(self.pending.fetch_or(signal.bit(), SeqCst)),
            Disposition::Ignore => {}
            Disposition::Default if signal.is_harmless() => {}
            Disposition::Default if signal.stops() => drop(self.state.compare_exchange(0, STOPPED, SeqCst, SeqCst)),
            Disposition::Default => return self.die_with_dependants(signal),
        }
        self.wake();
    }

    fn die_with_dependants(&self, signal: Signal) {
        self.die(signal);
        let mut dying = HashSet::from([self.pid]);
        for task in self.call.tasks() {
            if !task.awaited.load(Relaxed) || !dying.contains(&task.parent_pid) {
                continue;
            }
            if task.disposition(signal) == Disposition::Catch {
                task.signal(signal);
            } else {
                task.die(signal);
                dying.insert(task.pid);
            }
        }
    }

    pub(crate) fn die(&self, signal: Signal) {
        let fatal = |state| (state & KILLED_BY == 0 || signal == Signal::KILL).then_some(signal.number().into());
        let _ = self.state.fetch_update(SeqCst, SeqCst, fatal);
        self.wake();
    }

    pub(crate) fn wake(&self) {
        self.watchers.lock().iter().for_each(Waker::wake_by_ref);
    }

    /// Wakes `waker`, from the sender's thread, at every signal and kill for as long as the result is kept.
    pub fn watch(self: &Arc<Self>, waker: Waker) -> Watch {
        self.watchers.lock().push(waker.clone());
        Watch { task: self.clone(), waker }
    }

    /// Calls `poll` until it is ready, sleeping in between. Gives `None` at `deadline`, and fails if killed.
    ///
    /// A caught signal causes another poll, so `poll` can end the wait by testing [`has_caught`](Self::has_caught).
    pub fn wait_until<T>(
        self: &Arc<Self>,
        deadline: Option<Instant>,
        mut poll: impl FnMut(&Waker) -> Poll<T>,
    ) -> Result<Option<T>, Errno> {
        wait::with_waker(|waker| {
            let mut watch = None;
            loop {
                self.check()?;
                if let Poll::Ready(value) = poll(waker) {
                    return Ok(Some(value));
                }
                if watch.is_none() {
                    // What we wait for may have to come from a pipeline stage that has not started.
                    self.call.launch_stages();
                    stack::remaining();
                    watch = Some(self.watch(waker.clone()));
                } else if !wait::park(deadline) {
                    return Ok(None);
                }
            }
        })
    }

    /// [`wait_until`](Self::wait_until) with no deadline.
    pub fn wait<T>(self: &Arc<Self>, poll: impl FnMut(&Waker) -> Poll<T>) -> Result<T, Errno> {
        self.wait_until(None, poll)?.ok_or(Errno::ETIMEDOUT)
    }

    /// Drives `future` on this thread, and drops it if the process is killed.
    pub fn block_on<T>(self: &Arc<Self>, future: impl Future<Output = T>) -> Result<T, Errno> {
        let mut future = pin!(future);
        self.wait(|waker| future.as_mut().poll(&mut Context::from_waker(waker)))
    }

    /// To be called before allocating a size that a script chose. Stops the call if `bytes` more do not fit.
    ///
    /// A small size is not weighed, but is refused once the limit has been passed, so that many cannot add up.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Errno> {
        let meter = &self.call.meter;
        if !meter.exceeded() && (bytes < 1 << 16 || meter.has_room(bytes)) {
            return Ok(());
        }
        self.call.stop(Stop::Memory);
        Err(Errno::ECANCELED)
    }

    /// How many bytes the call holds.
    pub fn memory_used(&self) -> usize {
        self.call.meter.used()
    }

    /// How many more bytes the call may allocate.
    pub fn memory_left(&self) -> usize {
        self.call.meter.remaining()
    }

    /// Runs `work` with this thread's allocations charged to the call.
    pub fn measure<T>(&self, work: impl FnOnce() -> T) -> T {
        self.call.meter.measure(work)
    }

    /// Charges the call for memory that Rust's allocator does not see. A negative amount gives it back.
    pub fn charge_memory(&self, bytes: isize) {
        self.call.meter.add(bytes);
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.unlist();
    }
}
