//! Running a forked process, here or on another thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use crate::{Errno, Process, Signal, Stop, Task};

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// By itself, with this status.
    Status(u8),
    /// By a signal.
    Signal(Signal),
}

impl Exit {
    /// What `$?` would be.
    pub fn status(self) -> u8 {
        match self {
            Self::Status(status) => status,
            Self::Signal(signal) => 128 + signal.number(),
        }
    }
}

/// Where one thread leaves an exit for others.
#[derive(Default)]
pub(crate) struct Ending(Mutex<(Option<Exit>, Vec<Waker>)>);

impl Ending {
    pub(crate) fn set(&self, exit: Exit) {
        let mut state = self.0.lock();
        state.0 = Some(exit);
        state.1.drain(..).for_each(Waker::wake);
    }

    pub(crate) fn poll(&self, waker: &Waker) -> Poll<Exit> {
        let (exit, waiting) = &mut *self.0.lock();
        if exit.is_none() && !waiting.iter().any(|other| other.will_wake(waker)) {
            waiting.push(waker.clone());
        }
        exit.map_or(Poll::Pending, Poll::Ready)
    }
}

/// A process that runs beside its parent. Dropping the handle leaves it running.
#[derive(Clone)]
pub struct Child {
    task: Arc<Task>,
    ending: Arc<Ending>,
}

impl Child {
    /// Its pid and signals.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// How it ended, if it has.
    pub fn exit(&self) -> Option<Exit> {
        self.ending.0.lock().0
    }

    /// Ready when it has ended, inside [`Task::wait`].
    pub fn poll(&self, waker: &Waker) -> Poll<Exit> {
        self.ending.poll(waker)
    }

    /// Makes `parent` wait for it.
    pub fn wait(&self, parent: &Process) -> Result<Exit, Errno> {
        parent.flush_quietly();
        parent.task.wait(|waker| self.poll(waker))
    }
}

impl Process {
    /// Runs `body` as this forked process on the calling thread, then closes its descriptors.
    ///
    /// A panic ends only this process, as `SIGABRT` would. Refused memory stops the call.
    pub fn run(mut self, body: impl FnOnce(&mut Process) -> u8) -> Exit {
        let task = self.task.clone();
        let outer = Task::replace_current(Some(task.clone()));
        let whole_life = || {
            let status = body(&mut self);
            self.flush_quietly();
            status
        };
        let status = catch_unwind(AssertUnwindSafe(whole_life)).unwrap_or_else(|panic| {
            if panic.is::<sunaba_meter::Refused>() {
                task.call.stop(Stop::Memory);
                return Exit::Signal(Signal::KILL).status();
            }
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let text = text.unwrap_or("unknown cause");
            tracing::error!(command = %String::from_utf8_lossy(self.name()), "a command panicked: {text}");
            self.warn(format_args!("internal error (a bug in sunaba): {text}"));
            Exit::Signal(Signal::ABRT).status()
        });
        drop(self);
        if task.call.meter.exceeded() {
            task.call.stop(Stop::Memory);
        }
        Task::replace_current(outer);
        let exit = task.killed_by().map_or(Exit::Status(status), Exit::Signal);
        if task.is_job.load(Relaxed) {
            *task.call.last_background_exit.lock() = Some(exit);
        }
        task.unlist();
        exit
    }

    /// Runs `body` as this forked process on a thread of its own, as `&` does. It is killed when the call ends.
    ///
    /// Fails with `EAGAIN` at the limit on processes.
    pub fn start(self, body: impl FnOnce(&mut Process) -> u8 + Send + 'static) -> Result<Child, Errno> {
        self.task.is_job.store(true, Relaxed);
        self.start_helper(body)
    }

    /// As [`start`](Self::start), for a timer or a thread, whose end with the call is not worth a word.
    pub fn start_helper(self, body: impl FnOnce(&mut Process) -> u8 + Send + 'static) -> Result<Child, Errno> {
        self.task.detach(true);
        self.start_thread(body)
    }

    /// As [`start`](Self::start), but the call waits for it, as the output of `tee >(sort)` needs.
    pub fn start_attached(self, body: impl FnOnce(&mut Process) -> u8 + Send + 'static) -> Result<Child, Errno> {
        self.task.detach(false);
        self.start_thread(body)
    }

    fn start_thread(self, body: impl FnOnce(&mut Process) -> u8 + Send + 'static) -> Result<Child, Errno> {
        self.check()?;
        let child = Child { task: self.task.clone(), ending: Arc::default() };
        let ending = child.ending.clone();
        child.task.call.start_thread(move || self.run(body), move |exit| ending.set(exit))?;
        Ok(child)
    }
}
