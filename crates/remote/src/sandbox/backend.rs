//! The sandbox as a [`Backend`], with durable jobs.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sunaba_backend::jobs::{Receipt, Runner, Slice, State, Window};
use sunaba_backend::transfer::Bulk;
use sunaba_backend::{
    Backend, Cancel, Capabilities, DirEntry, Error, Exec, FileWriter, Metadata, Output, Remove, Result, Sha256, Staged,
    Stream, WriteOptions,
};

use super::{InUse, Sandbox};
use crate::link::{Size, Terminal, TerminalEvent};
use crate::machine::Watch;
use crate::runtime::now_ms;
use crate::secrets::Secrets;
use crate::service::Status;

/// A job that ends sooner is noticed faster by polling than by its service.
const WATCH_AFTER: Duration = Duration::from_secs(2);

impl Backend for Sandbox {
    fn capabilities(&self) -> Capabilities {
        self.provider.service.capabilities()
    }

    fn exec(&self, exec: &Exec) -> Result<Output> {
        let watch = Watch::new(exec, &self.activity.lock().interrupt.clone());
        std::thread::scope(|scope| {
            if let Some(answer) = &exec.on_overdue {
                let thread = std::thread::Builder::new().name("sunaba-watch".to_owned());
                thread.spawn_scoped(scope, || watch.answer_if_overdue(&**answer))?;
            }
            let output = self.on_machine(|machine| {
                self.activity.lock().scripts += 1;
                let output = machine.exec(&watch);
                self.activity.lock().scripts -= 1;
                self.quiet.notify_all();
                output
            });
            watch.end();
            output
        })
    }

    fn open_read(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        self.on_machine(|machine| Ok(self.holding(machine.open_read(path)?) as _))
    }

    fn open_write(&self, path: &str, options: WriteOptions) -> Result<Box<dyn FileWriter>> {
        self.on_machine(|machine| Ok(self.holding(machine.open_write(path, options)?) as _))
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        self.on_machine(|machine| machine.stat(path, true))
    }

    fn lstat(&self, path: &str) -> Result<Metadata> {
        self.on_machine(|machine| machine.stat(path, false))
    }

    fn read_dir(&self, path: &str) -> Result<Vec<DirEntry>> {
        self.on_machine(|machine| machine.read_dir(path))
    }

    fn mkdir(&self, path: &str, recursive: bool) -> Result<()> {
        self.on_machine(|machine| machine.mkdir(path, recursive))
    }

    fn remove(&self, path: &str, options: Remove) -> Result<()> {
        self.on_machine(|machine| machine.remove(path, options))
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.on_machine(|machine| machine.rename(from, to))
    }

    fn chmod(&self, path: &str, mode: u32) -> Result<()> {
        self.on_machine(|machine| machine.chmod(path, mode))
    }

    fn symlink(&self, target: &str, path: &str) -> Result<()> {
        self.on_machine(|machine| machine.symlink(target, path))
    }

    fn read_link(&self, path: &str) -> Result<String> {
        self.on_machine(|machine| machine.read_link(path))
    }

    fn link(&self, existing: &str, path: &str) -> Result<()> {
        self.on_machine(|machine| machine.hard_link(existing, path))
    }

    fn real_path(&self, path: &str) -> Result<String> {
        self.on_machine(|machine| machine.real_path(path))
    }

    fn set_times(&self, path: &str, accessed: SystemTime, modified: SystemTime) -> Result<()> {
        self.on_machine(|machine| machine.set_times(path, accessed, modified))
    }

    fn close(&self) -> Result<()> {
        self.close_with(None).map_err(|error| self.provider.secrets.redact_error(error))
    }

    fn stat_all(&self, paths: &[&str]) -> Result<Vec<Result<Metadata>>> {
        self.on_machine(|machine| machine.stat_all(paths))
    }

    fn stage(&self, file: &Staged) -> Result<Box<dyn FileWriter>> {
        self.on_machine(|machine| Ok(self.holding(machine.stage(file)?) as _))
    }

    fn commit(&self, files: &[Staged]) -> Result<()> {
        self.on_machine(|machine| machine.commit(files))
    }

    fn checksums(&self, paths: &[&str]) -> Result<Vec<Sha256>> {
        self.on_machine(|machine| machine.checksums(paths))
    }

    fn bulk(&self) -> Option<&dyn Bulk> {
        Some(self)
    }

    fn job_runner(self: Arc<Self>) -> Option<Arc<dyn Runner>> {
        Some(self)
    }
}

impl Runner for Sandbox {
    fn start(&self, label: &str, exec: Exec) -> Result<()> {
        self.on_machine(|machine| machine.start_job(label, &exec))?;
        self.remember(&Receipt { started_ms: Some(now_ms() as u64), ..Receipt::new(label, State::Running) });
        Ok(())
    }

    fn status(&self, label: &str) -> Result<Receipt> {
        match self.on_machine(|machine| machine.job(label)) {
            Ok(receipt) => {
                self.remember(&receipt);
                Ok(receipt)
            }
            Err(error) => {
                self.last_receipts().and_then(|all| all.into_iter().find(|job| job.label == label)).ok_or(error)
            }
        }
    }

    fn list(&self) -> Result<Vec<Receipt>> {
        // Looking at a sandbox that was never used must not rent a machine.
        if self.id().is_none() && !self.over.is_cancelled() {
            return Ok(Vec::new());
        }
        let listed = self.on_machine(|machine| machine.jobs());
        listed
            .inspect(|all| all.iter().for_each(|job| self.remember(job)))
            .or_else(|error| self.last_receipts().ok_or(error))
    }

    fn read(&self, label: &str, stream: Stream, window: Window) -> Result<Slice> {
        self.on_machine(|machine| machine.read_log(label, stream, window))
    }

    fn cancel(&self, label: &str) -> Result<()> {
        self.on_machine(|machine| machine.cancel_job(label))
    }

    fn pause(&self, label: &str, waited: Duration, limit: Duration, cancel: &Cancel) {
        let machine = self.life.lock().machine.clone().filter(|_| waited >= WATCH_AFTER);
        let watch = waited.clamp(Duration::from_secs(5), Duration::from_secs(60)).min(limit);
        if !machine.is_some_and(|machine| machine.link.watch_job(label, watch, cancel)) {
            cancel.sleep((waited / 4).clamp(Duration::from_millis(100), Duration::from_secs(15)).min(limit));
        }
    }
}

impl Sandbox {
    /// Opens an interactive shell in the working directory.
    pub fn terminal(&self, size: Size) -> Result<Box<dyn Terminal>> {
        if !self.capabilities().terminal {
            return Err(crate::link::unsupported("a terminal"));
        }
        self.on_machine(|machine| Ok(self.holding(machine.terminal(size)?) as _))
    }

    fn holding<T: ?Sized>(&self, inner: Box<T>) -> Box<Held<T>> {
        Box::new(Held { inner, secrets: self.provider.secrets.clone(), _in_use: self.in_use() })
    }

    fn remember(&self, receipt: &Receipt) {
        self.receipts.lock().insert(receipt.label.clone(), receipt.clone());
    }

    /// What can be said of the jobs when the machine has ended or is paused; otherwise `None`.
    fn last_receipts(&self) -> Option<Vec<Receipt>> {
        let (service, id) = (&self.provider.service, self.id()?);
        let (mut fate, reported) = match service.info(id).ok()?.state {
            Status::Ended | Status::CleanupPending => (State::Lost, service.receipts(id).ok()?),
            Status::Paused => (State::Unknown, None),
            _ => return None,
        };
        let mut receipts = self.receipts.lock().clone();
        if let Some(reported) = reported {
            // This service would know of a lost job, so it has not seen one that it leaves out.
            fate = State::Unknown;
            for receipt in reported {
                if receipts.get(&receipt.label).is_none_or(|seen| seen.state == State::Running) {
                    receipts.insert(receipt.label.clone(), receipt);
                }
            }
        }
        let mut receipts: Vec<Receipt> = receipts.into_values().collect();
        receipts.iter_mut().filter(|job| job.state == State::Running).for_each(|job| job.state = fate);
        receipts.sort_by_key(|job| job.started_ms);
        Some(receipts)
    }
}

/// An open file or terminal: it counts as use of the sandbox, and its errors are redacted.
struct Held<T: ?Sized> {
    inner: Box<T>,
    secrets: Secrets,
    _in_use: InUse,
}

impl<T: ?Sized> Held<T> {
    fn redact(&self, error: impl Into<Error>) -> Error {
        self.secrets.redact_error(error.into())
    }
}

impl Read for Held<dyn Read + Send> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|error| self.redact(error).into())
    }
}

impl Write for Held<dyn FileWriter> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).map_err(|error| self.redact(error).into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush().map_err(|error| self.redact(error).into())
    }
}

impl FileWriter for Held<dyn FileWriter> {
    fn finish(self: Box<Self>) -> Result<()> {
        self.inner.finish().map_err(|error| self.secrets.redact_error(error))
    }
}

impl Terminal for Held<dyn Terminal> {
    fn read(&self) -> Result<TerminalEvent> {
        self.inner.read().map_err(|error| self.redact(error))
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.inner.write(bytes).map_err(|error| self.redact(error))
    }

    fn resize(&self, size: Size) -> Result<()> {
        self.inner.resize(size).map_err(|error| self.redact(error))
    }

    fn close(&self) {
        self.inner.close();
    }
}
