//! The state that a kernel would keep for the program: its descriptors, directory and children.

use std::collections::BTreeMap;
use std::time::Instant;

use sunaba_process::{Child, Errno, Handle, LockKey, Process, Signal};
use sunaba_sqlite::Locks;
use sunaba_text::time::{self, jiff::tz::TimeZone};
use sunaba_vfs::{Caller, path};

use crate::calls::Resources;

/// What a process's table does not record about a descriptor.
#[derive(Default)]
pub struct Details {
    /// The absolute path that it was opened by.
    pub path: Option<Vec<u8>>,
    pub nonblocking: bool,
    pub write_only: bool,
    /// A socket is a pipe to read from, and this other one to write to.
    pub sends_through: Option<u32>,
    pub database: Option<Locks>,
    pub file_lock: Option<Locks>,
}

pub struct Kernel {
    pub process: Process,
    details: BTreeMap<u32, Details>,
    pub zone: TimeZone,
    pub children: Vec<Child>,
    /// The process that will send `SIGALRM`, and when.
    pub alarm: Option<(Child, Instant)>,
    pub resources: Resources,
}

fn close_all(process: &mut Process) {
    for (number, _) in process.descriptors() {
        process.set_descriptor(number, None);
    }
}

impl Kernel {
    /// Takes the descriptors of `process`, so that the program's `close` is the last. It keeps standard error.
    pub fn take_over(process: &mut Process) -> Self {
        let (shared, errors) = (process.share(), process.descriptor(2).ok().cloned());
        close_all(process);
        process.set_descriptor(2, errors);
        Self {
            process: shared,
            details: BTreeMap::new(),
            zone: time::zone(None),
            children: Vec::new(),
            alarm: None,
            resources: Resources::default(),
        }
    }

    pub fn shut_down(&mut self) {
        self.cancel_alarm();
        self.details.clear();
        self.resources = Resources::default();
        close_all(&mut self.process);
    }

    /// Returns when the alarm would have rung.
    pub fn cancel_alarm(&mut self) -> Option<Instant> {
        let (timer, due) = self.alarm.take()?;
        timer.task().signal(Signal::KILL);
        Some(due)
    }

    /// A child process with no descriptors.
    pub fn fork(&self) -> Process {
        let mut child = self.process.fork();
        close_all(&mut child);
        child
    }

    pub fn file(&self, fd: u32) -> Result<Handle, Errno> {
        self.process.descriptor(fd).cloned()
    }

    pub fn lock_key(&self, fd: u32) -> Result<LockKey, Errno> {
        Ok(self.process.system().lock_key(&self.file(fd)?.metadata()?))
    }

    pub fn details(&mut self, fd: u32) -> Result<&mut Details, Errno> {
        self.process.descriptor(fd)?;
        Ok(self.details.entry(fd).or_default())
    }

    /// Gives `file` the descriptor `fd`, or the lowest that is free.
    pub fn install(&mut self, fd: Option<u32>, file: Handle, details: Details) -> Result<u32, Errno> {
        let number = self.process.free_descriptor(fd.unwrap_or(0)).map(|free| fd.unwrap_or(free))?;
        self.process.set_descriptor(number, Some(file));
        self.details.insert(number, details);
        Ok(number)
    }

    pub fn close(&mut self, fd: u32) -> Result<(), Errno> {
        self.details.remove(&fd);
        self.process.set_descriptor(fd, None).map(drop).ok_or(Errno::EBADF)
    }

    /// `name` as seen from the open `directory`, or without a name the path of that descriptor itself.
    pub fn resolve(&mut self, directory: Option<u32>, name: Option<Vec<u8>>) -> Result<Vec<u8>, Errno> {
        let Some(fd) = directory.filter(|_| !name.as_deref().is_some_and(path::is_absolute)) else {
            return name.ok_or(Errno::EBADF);
        };
        let base = self.details(fd)?.path.clone().ok_or(Errno::EINVAL)?;
        Ok(name.map(|name| path::join(&base, &name)).unwrap_or(base))
    }
}
