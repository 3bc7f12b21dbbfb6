//! A budget of bytes.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::{Errno, Result};

/// How much a filesystem may hold, and how much it does.
#[derive(Debug)]
pub struct Quota {
    limit: AtomicU64,
    used: AtomicU64,
}

impl Quota {
    /// What a name costs apart from its contents, so that empty files cannot fill the host either.
    pub(crate) const ENTRY_COST: u64 = 512;

    pub(crate) fn new(limit: u64) -> Self {
        Self { limit: AtomicU64::new(limit), used: AtomicU64::new(0) }
    }

    /// The most that fits.
    pub fn limit(&self) -> u64 {
        self.limit.load(Relaxed)
    }

    /// Sets the limit to `room` more than is taken.
    pub fn set_room(&self, room: u64) {
        self.limit.store(self.used().saturating_add(room), Relaxed);
    }

    /// What is taken.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub(crate) fn claim(&self, bytes: u64) -> Result<()> {
        let fits = |used: u64| used.checked_add(bytes).filter(|&total| bytes == 0 || total <= self.limit());
        self.used.fetch_update(Relaxed, Relaxed, fits).map(drop).map_err(|_| Errno::ENOSPC)
    }

    pub(crate) fn release(&self, bytes: u64) {
        let _ = self.used.fetch_update(Relaxed, Relaxed, |used| Some(used.saturating_sub(bytes)));
    }

    pub(crate) fn set_used(&self, bytes: u64) {
        self.used.store(bytes, Relaxed);
    }
}
