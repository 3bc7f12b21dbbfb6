//! The host's descriptors: how many sandboxes may hold, and closing them without harm.
//!
//! When a process closes any descriptor of a file, POSIX drops all of its `fcntl` locks on that file. The embedder may
//! have a database open in this very process, so even `cat` could unlock it. Such a descriptor is therefore *parked*:
//! kept open, and used again, until nothing else in the process has the file open.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use cap_std::fs::File;
use parking_lot::Mutex;

use super::{describe, platform};
use crate::{Errno, Metadata, Result};

/// For all sandboxes together. The other half is the embedder's.
static TOTAL_LIMIT: LazyLock<usize> = LazyLock::new(|| (platform::descriptor_limit() / 2).min(1 << 16));
static TOTAL: AtomicUsize = AtomicUsize::new(0);
const SANDBOX_LIMIT: usize = 4096;

const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

static PARKED: Mutex<Vec<Parked>> = Mutex::new(Vec::new());
static PARKED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// How many descriptors one sandbox holds.
#[derive(Default)]
pub(crate) struct Allowance(AtomicUsize);

/// The right to hold one descriptor.
pub(super) struct Ticket(Arc<Allowance>);

impl Allowance {
    pub(super) fn take(self: &Arc<Self>) -> Result<Ticket> {
        let (own, total) = (self.0.fetch_add(1, Relaxed), TOTAL.fetch_add(1, Relaxed));
        let ticket = Ticket(self.clone());
        if own >= SANDBOX_LIMIT.min(*TOTAL_LIMIT / 2) {
            return Err(Errno::EMFILE);
        }
        if total + PARKED_COUNT.load(Relaxed) >= *TOTAL_LIMIT { Err(Errno::ENFILE) } else { Ok(ticket) }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Relaxed);
        TOTAL.fetch_sub(1, Relaxed);
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        sweep(Duration::ZERO);
    }
}

/// What a descriptor was opened for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Access {
    pub read: bool,
    pub write: bool,
    pub append: bool,
}

struct Parked {
    file: File,
    identity: Metadata,
    access: Access,
    checked: Instant,
}

/// An open file of the host.
pub(super) struct Descriptor {
    /// Only `drop` takes it.
    file: Option<File>,
    pub access: Access,
    /// Set if others are likely to lock the file, so that finding no lock at this instant proves little.
    pub is_contended: AtomicBool,
    _ticket: Ticket,
}

impl Descriptor {
    pub fn new(file: File, access: Access, ticket: Ticket) -> Self {
        Self { file: Some(file), access, is_contended: AtomicBool::new(false), _ticket: ticket }
    }

    /// A parked descriptor of `file`, or else the ticket back.
    pub fn reuse(file: &Metadata, access: Access, ticket: Ticket) -> Result<Self, Ticket> {
        if PARKED_COUNT.load(Relaxed) == 0 {
            return Err(ticket);
        }
        let mut parked = PARKED.lock();
        let Some(index) = parked.iter().position(|each| each.access == access && each.identity.is_same_file(file))
        else {
            return Err(ticket);
        };
        PARKED_COUNT.fetch_sub(1, Relaxed);
        let descriptor = Self::new(parked.swap_remove(index).file, access, ticket);
        descriptor.is_contended.store(true, Relaxed);
        Ok(descriptor)
    }

    pub fn file(&self) -> Result<&File> {
        self.file.as_ref().ok_or(Errno::EBADF)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        sweep(SWEEP_INTERVAL);
        let Some(file) = self.file.take() else { return };
        if platform::closing_may_unlock(&file, self.is_contended.load(Relaxed))
            && let Ok(metadata) = file.metadata()
        {
            platform::unlock_all(&file);
            let parked = Parked { file, identity: describe(&metadata), access: self.access, checked: Instant::now() };
            PARKED_COUNT.fetch_add(1, Relaxed);
            sunaba_meter::exempt(|| PARKED.lock().push(parked));
        }
    }
}

/// Closes the parked descriptors that have become harmless, among those not looked at for `interval`.
fn sweep(interval: Duration) {
    if PARKED_COUNT.load(Relaxed) == 0 {
        return;
    }
    let now = Instant::now();
    PARKED.lock().retain_mut(|each| {
        if now.saturating_duration_since(each.checked) < interval {
            return true;
        }
        each.checked = now;
        let stays = platform::closing_may_unlock(&each.file, true);
        PARKED_COUNT.fetch_sub(usize::from(!stays), Relaxed);
        stays
    });
}
