//! A mount as `df`, `stat -f` and `find -fstype` describe it: by its quota, never by the host's disk.

use sunaba_vfs::{MountInfo, MountKind};

/// What a name takes from the quota, and so the bytes for each inode.
const ENTRY_COST: u64 = 512;

#[derive(Clone, Copy, Default)]
pub(super) struct Space {
    pub total: u64,
    pub used: u64,
}

impl Space {
    pub fn of(mount: &MountInfo) -> Self {
        Self { total: mount.quota.limit(), used: mount.quota.used() }
    }

    pub fn free(self) -> u64 {
        self.total.saturating_sub(self.used)
    }

    /// The same space, counted in names that would fit.
    pub fn inodes(self) -> Self {
        Self { total: self.total / ENTRY_COST, used: self.used / ENTRY_COST }
    }
}

pub(crate) fn type_name(mount: &MountInfo) -> &'static str {
    match mount.kind {
        MountKind::Memory => "tmpfs",
        MountKind::Devices => "devtmpfs",
        MountKind::ReadOnly | MountKind::ReadWrite => "hostfs",
        MountKind::Overlay => "overlay",
    }
}
