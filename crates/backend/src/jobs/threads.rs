//! Jobs as long calls on threads of this process. They end when the sandbox closes.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::task::Wake;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::{Condvar, Mutex};

use super::{MAX_LOG_BYTES, Receipt, Runner, Slice, State, Window, label_used, no_such_job};
use crate::{Backend, Cancel, Error, ErrorKind, Exec, Output, Result, Stopped, Stream};

/// How much of the end of each stream is kept.
const KEPT_BYTES: usize = 4 << 20;
/// How many jobs keep their logs once they have ended. Receipts are kept for all.
const KEPT_LOGS: usize = 32;
const MAX_RUNNING: usize = 64;

pub(super) struct Threads {
    backend: Arc<dyn Backend>,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    by_label: HashMap<String, (usize, Arc<Job>)>,
    /// Those that are running or still have their logs, oldest first.
    recent: Vec<Arc<Job>>,
    closed: bool,
}

struct Job {
    cancel: Cancel,
    receipt: Mutex<Receipt>,
    changed: Condvar,
    logs: [Mutex<Log>; 2],
}

#[derive(Default)]
struct Log {
    dropped: u64,
    kept: VecDeque<u8>,
}

impl Threads {
    pub(super) fn new(backend: Arc<dyn Backend>) -> Self {
        Self { backend, table: Mutex::default() }
    }

    fn job(&self, label: &str) -> Result<Arc<Job>> {
        self.table.lock().by_label.get(label).map(|(_, job)| job.clone()).ok_or_else(|| no_such_job(label))
    }

    /// Lists a new job, unless `begin` fails.
    fn add<T>(&self, label: &str, begin: impl FnOnce(Arc<Job>) -> Result<T>) -> Result<T> {
        let mut table = self.table.lock();
        if table.closed {
            return Err(Error::closed());
        }
        if table.by_label.contains_key(label) {
            return Err(label_used(label));
        }
        if table.forget_old_logs() >= MAX_RUNNING {
            return Err(Error::new(ErrorKind::Permission, format!("{MAX_RUNNING} jobs are already running"))
                .with_hint("Wait for one to end, or cancel one."));
        }
        let job = Arc::new(Job {
            cancel: Cancel::new(),
            receipt: Mutex::new(Receipt { started_ms: Some(now_ms()), ..Receipt::new(label, State::Running) }),
            changed: Condvar::new(),
            logs: Default::default(),
        });
        let begun = begin(job.clone())?;
        let order = table.by_label.len();
        table.by_label.insert(label.to_owned(), (order, job.clone()));
        table.recent.push(job);
        Ok(begun)
    }
}

impl Runner for Threads {
    fn start(&self, label: &str, exec: Exec) -> Result<()> {
        let backend = self.backend.clone();
        self.add(label, |job| {
            let thread = std::thread::Builder::new().name("sunaba-job".to_owned());
            let started = thread.spawn(move || job.run(&*backend, exec));
            started.map(drop).map_err(|error| Error::internal(format!("cannot start a thread for the job: {error}")))
        })
    }

    fn adopt(&self, label: &str, exec: Exec) -> Option<Exec> {
        self.add(label, |job| Ok(job.settings(exec))).ok()
    }

    fn takes_any_letters(&self) -> bool {
        true
    }

    fn status(&self, label: &str) -> Result<Receipt> {
        Ok(self.job(label)?.receipt.lock().clone())
    }

    fn list(&self) -> Result<Vec<Receipt>> {
        let mut jobs: Vec<_> = self.table.lock().by_label.values().cloned().collect();
        jobs.sort_by_key(|(order, _)| *order);
        Ok(jobs.iter().map(|(_, job)| job.receipt.lock().clone()).collect())
    }

    fn read(&self, label: &str, stream: Stream, window: Window) -> Result<Slice> {
        let job = self.job(label)?;
        let log = job.logs[stream as usize].lock();
        let size = log.dropped + log.kept.len() as u64;
        let start = window.start(size).max(log.dropped);
        let bytes = log.kept.range((start - log.dropped) as usize..).take(MAX_LOG_BYTES).copied().collect();
        Ok(Slice { start, bytes, size })
    }

    fn cancel(&self, label: &str) -> Result<()> {
        let job = self.job(label)?;
        job.cancel.cancel();
        job.join();
        Ok(())
    }

    fn pause(&self, label: &str, _waited: Duration, limit: Duration, cancel: &Cancel) {
        let Ok(job) = self.job(label) else { return };
        let _registration = cancel.register(job.clone().into());
        let waiting = |receipt: &mut Receipt| receipt.state == State::Running && !cancel.is_cancelled();
        job.changed.wait_while_for(&mut job.receipt.lock(), waiting, limit);
    }

    fn close(&self) {
        let jobs = {
            let mut table = self.table.lock();
            table.closed = true;
            table.recent.clone()
        };
        jobs.iter().for_each(|job| job.cancel.cancel());
        jobs.iter().for_each(|job| job.join());
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.table.get_mut().recent.iter().for_each(|job| job.cancel.cancel());
    }
}

impl Table {
    /// Returns how many jobs are running.
    fn forget_old_logs(&mut self) -> usize {
        let running = self.recent.iter().filter(|job| job.is_running()).count();
        let excess = (self.recent.len() - running).saturating_sub(KEPT_LOGS);
        for job in self.recent.extract_if(.., |job| !job.is_running()).take(excess) {
            for log in &job.logs {
                let mut log = log.lock();
                log.dropped += std::mem::take(&mut log.kept).len() as u64;
            }
        }
        running
    }
}

impl Job {
    /// `exec`, with its output, its cancelling and an early end tied to this job.
    fn settings(self: &Arc<Self>, exec: Exec) -> Exec {
        let (job, overdue) = (self.clone(), self.clone());
        Exec {
            max_output_bytes: None,
            cancel: self.cancel.clone(),
            on_output: Some(Arc::new(move |stream, bytes| job.log(stream, bytes))),
            // So that `cancel` and `close` need not wait for a step that cannot be interrupted.
            on_overdue: Some(Arc::new(move |output| overdue.end(Ok(output)))),
            ..exec
        }
    }

    fn run(self: Arc<Self>, backend: &dyn Backend, exec: Exec) {
        let exec = self.settings(exec);
        let result = catch_unwind(AssertUnwindSafe(|| backend.exec(&exec)));
        self.end(result.unwrap_or_else(|_| Err(Error::internal("the backend panicked"))));
    }

    /// The first result stands.
    fn end(&self, result: Result<Output>) {
        if !self.is_running() {
            return;
        }
        let (state, exit_code) = match result {
            Ok(output) if output.stopped == Some(Stopped::Aborted) => (State::Cancelled, None),
            Ok(output) => (State::Finished, Some(output.exit_code)),
            Err(error) => {
                self.log(Stream::Stderr, format!("sunaba: {error}\n").as_bytes());
                (State::Finished, Some(126))
            }
        };
        let mut receipt = self.receipt.lock();
        (receipt.state, receipt.exit_code, receipt.finished_ms) = (state, exit_code, Some(now_ms()));
        self.changed.notify_all();
    }

    fn log(&self, stream: Stream, bytes: &[u8]) {
        let mut log = self.logs[stream as usize].lock();
        for block in bytes.chunks(KEPT_BYTES) {
            let excess = (log.kept.len() + block.len()).saturating_sub(KEPT_BYTES);
            log.kept.drain(..excess);
            log.dropped += excess as u64;
            log.kept.extend(block);
        }
    }

    fn is_running(&self) -> bool {
        self.receipt.lock().state == State::Running
    }

    fn join(&self) {
        self.changed.wait_while(&mut self.receipt.lock(), |receipt| receipt.state == State::Running);
    }
}

/// Wakes those who wait for the job, so that they look at their own cancel token.
impl Wake for Job {
    fn wake(self: Arc<Self>) {
        let _receipt = self.receipt.lock();
        self.changed.notify_all();
    }
}

fn now_ms() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}
