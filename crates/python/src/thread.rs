//! One Python thread, and the waits in which it lets the others run.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;
use sunaba_process::{Errno, Process};
use sunaba_sqlite::Files;
use sunaba_wasm::View;

use crate::interpreter::Interpreter;
use crate::kernel::Kernel;
use crate::scheduler::Bell;
use crate::thread_time;

/// How long a thread waits for its turn before it asks the running one to give way: CPython's own interval.
const PATIENCE: Duration = Duration::from_millis(5);

/// Where a thread other than the main one starts.
#[derive(Clone, Copy)]
pub struct Start {
    /// The address of the guest's record of the thread.
    pub record: u32,
    pub stack_top: u32,
}

pub struct Thread {
    pub interpreter: Arc<Interpreter>,
    pub start: Option<Start>,
    pub bell: Arc<Bell>,
    /// What the last call left for `take`.
    pub reply: Vec<u8>,
    /// Whether a signal was delivered since the last wait. Python may not have run its handler yet.
    pub was_signalled: bool,
    /// The processor time of the host's thread when this one's turn began, if it has it.
    turn: Option<Duration>,
    /// The processor time of its earlier turns.
    pub busy_time: Duration,
}

impl Thread {
    pub fn new(interpreter: &Arc<Interpreter>, start: Option<Start>) -> Self {
        let bell = interpreter.scheduler.add();
        let (interpreter, busy_time) = (interpreter.clone(), Duration::ZERO);
        Self { interpreter, start, bell, reply: Vec::new(), was_signalled: false, turn: None, busy_time }
    }

    pub fn this_turn(&self) -> Duration {
        self.turn.map(|start| thread_time::used().saturating_sub(start)).unwrap_or_default()
    }

    fn end_turn(&mut self) {
        let length = self.this_turn();
        self.turn = None;
        self.busy_time += length;
        *self.interpreter.busy_time.lock() += length;
    }

    pub fn memory(&mut self) -> Result<View<'_>, Errno> {
        if self.turn.is_none() {
            return Err(Errno::ECANCELED);
        }
        // SAFETY: it is this thread's turn, and the borrow keeps it from ending the turn or running guest code.
        Ok(unsafe { self.interpreter.memory.view() })
    }

    pub fn kernel(&self) -> MutexGuard<'_, Kernel> {
        self.interpreter.kernel.lock()
    }

    pub fn await_turn(&mut self) -> Result<(), Errno> {
        let interpreter = &*self.interpreter;
        while !interpreter.scheduler.ask_for_turn(&self.bell) {
            interpreter.check()?;
            if interpreter.task.wait_until(Some(Instant::now() + PATIENCE), |waker| self.bell.poll(waker))?.is_none() {
                interpreter.impatient.store(true, Relaxed);
                interpreter.runtime.guest.tick();
            }
        }
        interpreter.impatient.store(false, Relaxed);
        self.turn = Some(thread_time::used());
        interpreter.check()
    }

    /// Calls `poll` during this thread's turns until it is ready. Gives `None` at `deadline`, after letting others run.
    ///
    /// On the main thread, a signal that Python handles ends the wait with `EINTR`.
    pub fn wait_until<T>(
        &mut self,
        deadline: Option<Instant>,
        mut poll: impl FnMut(&mut Self, &Waker) -> Poll<Result<T, Errno>>,
    ) -> Result<Option<T>, Errno> {
        let (waker, task) = (Waker::from(self.bell.clone()), self.interpreter.task.clone());
        let is_main = self.start.is_none();
        let signalled = || is_main && task.has_caught();
        let mut expired = false;
        loop {
            self.interpreter.check()?;
            if let Poll::Ready(result) = poll(self, &waker) {
                return result.map(Some);
            }
            if std::mem::take(&mut self.was_signalled) || signalled() {
                // The guest learns of the signal when it looks up, which this makes it do at once.
                self.interpreter.runtime.guest.tick();
                return Err(Errno::EINTR);
            }
            if expired {
                return Ok(None);
            }
            self.interpreter.memory.settle();
            self.end_turn();
            self.interpreter.scheduler.leave_queue(&self.bell);
            task.wait_until(deadline, |waker| if signalled() { Poll::Ready(()) } else { self.bell.poll(waker) })?;
            self.await_turn()?;
            expired = deadline.is_some_and(|deadline| deadline <= Instant::now());
        }
    }

    /// Waits for a transfer on `fd`, unless it is non-blocking.
    pub fn transfer<T>(
        &mut self,
        fd: u32,
        mut poll: impl FnMut(&mut Self, &Waker) -> Poll<Result<T, Errno>>,
    ) -> Result<T, Errno> {
        let nonblocking = self.kernel().details(fd)?.nonblocking;
        self.wait(|thread, waker| match poll(thread, waker) {
            Poll::Pending if nonblocking => Poll::Ready(Err(Errno::EAGAIN)),
            other => other,
        })
    }

    pub fn wait<T>(&mut self, poll: impl FnMut(&mut Self, &Waker) -> Poll<Result<T, Errno>>) -> Result<T, Errno> {
        self.wait_until(None, poll)?.ok_or(Errno::ETIMEDOUT)
    }
}

impl sunaba_sqlite::Client for Thread {
    fn with_files<T>(&mut self, work: impl FnOnce(&mut Files, &Process) -> T) -> T {
        let Kernel { databases, table, .. } = &mut *self.kernel();
        work(databases, &table.process)
    }

    fn pause(&mut self, duration: Duration) -> Result<(), Errno> {
        match self.wait_until(Instant::now().checked_add(duration), |_, _| Poll::<Result<(), Errno>>::Pending) {
            Ok(_) | Err(Errno::EINTR) => Ok(()),
            Err(errno) => Err(errno),
        }
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.end_turn();
        self.interpreter.scheduler.remove(&self.bell);
    }
}
