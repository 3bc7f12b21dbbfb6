//! One sandbox, as its processes see it.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sunaba_vfs::{FileSystem, Metadata};

use crate::child::Ending;
use crate::{Call, Process, Registry, Signal, Task};

/// The name of the one user, and of that user's group.
pub const USER_NAME: &str = "user";
/// The machine's name.
pub const HOST_NAME: &str = "sandbox";
/// What `uname -r` prints.
pub const KERNEL_RELEASE: &str = "6.1.0-sunaba";

/// Sees a command's final arguments before it runs, and may refuse it with a reason.
pub type Approver = Arc<dyn Fn(&Process, &[Vec<u8>]) -> Result<(), String> + Send + Sync>;

/// A setting of an engine.
pub type Extension = Arc<dyn Any + Send + Sync>;

/// What a lock is on: the sandbox that it is confined to or else 0, a device and an inode.
pub type LockKey = (usize, u64, u64);

/// A filesystem, the programs on it, and the processes that are running.
pub struct System {
    /// The files.
    pub fs: FileSystem,
    /// The programs in `/usr/bin`.
    pub registry: Arc<Registry>,
    /// How many background jobs and pipeline stages may run at once.
    pub max_processes: usize,
    /// Asked before each command, if set.
    pub approver: Option<Approver>,
    /// Settings of engines, found by type with [`Process::extension`].
    pub extensions: Vec<Extension>,
    pub(crate) concurrent: AtomicUsize,
    pub(crate) calls: Mutex<BTreeMap<u64, Weak<Call>>>,
    /// Calls that have been announced as over, and are not yet.
    pub(crate) overdue: Mutex<Vec<Arc<Ending>>>,
    booted: Instant,
    pids: AtomicU32,
    ports: std::sync::OnceLock<Arc<crate::socket::Ports>>,
}

impl System {
    /// A system whose `/usr/bin` shows `registry`.
    pub fn new(fs: FileSystem, registry: Arc<Registry>, max_processes: usize) -> sunaba_vfs::Result<Self> {
        let booted = Instant::now();
        fs.mount_read_only(b"/usr/bin", registry.clone())?;
        fs.mount_read_only(b"/proc", Arc::new(crate::procfs::Folder::root(booted)))?;
        Ok(Self {
            fs,
            registry,
            max_processes,
            approver: None,
            extensions: Vec::new(),
            concurrent: AtomicUsize::new(0),
            calls: Mutex::default(),
            overdue: Mutex::default(),
            booted,
            pids: AtomicU32::new(0),
            ports: Default::default(),
        })
    }

    /// How long it has existed.
    pub fn uptime(&self) -> Duration {
        self.booted.elapsed()
    }

    /// The setting of type `T`, if there is one.
    pub fn extension<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.extensions.iter().find_map(|extension| extension.clone().downcast().ok())
    }

    /// Names `file` in a table of locks. Sandboxes that mount one host folder meet there, but not on `/dev/null`.
    pub fn lock_key(&self, file: &Metadata) -> LockKey {
        let sandbox = if file.is_built_in() { std::ptr::from_ref(self).addr() } else { 0 };
        (sandbox, file.device, file.inode)
    }

    /// The running processes of all calls.
    pub fn tasks(&self) -> Vec<Arc<Task>> {
        self.running_calls().iter().flat_map(|call| call.tasks()).collect()
    }

    /// The running process with this pid.
    pub fn task(&self, pid: u32) -> Option<Arc<Task>> {
        self.tasks().into_iter().find(|task| task.pid() == pid)
    }

    /// Signals every member of a process group, and returns whether it has any.
    pub fn signal_group(&self, group: u32, signal: Signal) -> bool {
        let members: Vec<_> = self.tasks().into_iter().filter(|task| task.group() == group).collect();
        members.iter().for_each(|task| task.signal(signal));
        !members.is_empty()
    }

    fn running_calls(&self) -> Vec<Arc<Call>> {
        self.calls.lock().values().filter_map(Weak::upgrade).collect()
    }

    pub(crate) fn ports(&self) -> Arc<crate::socket::Ports> {
        self.ports.get_or_init(Arc::default).clone()
    }

    pub(crate) fn next_pid(&self) -> u32 {
        100 + self.pids.fetch_add(1, Relaxed) % (1 << 22)
    }
}
