//! What a file of the host is asked so that other programs see a lock. The table of locks is in `sunaba-process`.

use std::ops::Range;

/// Whom a lock keeps out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockKind {
    /// Those who want an exclusive lock.
    Shared,
    /// Everybody.
    Exclusive,
}

impl LockKind {
    /// Whether two owners cannot hold these on one byte.
    pub fn excludes(self, other: Self) -> bool {
        self == Self::Exclusive || other == Self::Exclusive
    }
}

/// A lock on some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeLock {
    /// The bytes. An end of [`RangeLock::END`] covers all that the file may grow to.
    pub bytes: Range<u64>,
    /// Whom it keeps out.
    pub kind: LockKind,
}

impl RangeLock {
    /// One past the last byte that can be locked.
    pub const END: u64 = i64::MAX as u64;

    /// Whether it has a byte in common with `bytes`.
    pub fn overlaps(&self, bytes: &Range<u64>) -> bool {
        self.bytes.start < bytes.end && bytes.start < self.bytes.end
    }

    /// What is left of it on either side of `bytes`.
    pub fn without(&self, bytes: &Range<u64>) -> impl Iterator<Item = Self> + use<> {
        let (Range { start, end }, kind) = (self.bytes.clone(), self.kind);
        let sides = [start..end.min(bytes.start), start.max(bytes.end)..end];
        sides.into_iter().filter(|side| !side.is_empty()).map(move |bytes| Self { bytes, kind })
    }
}

/// The system's locks on one open file of the host. They belong to that open file and end with it. Nothing waits.
pub trait HostLocks {
    /// Locks the whole file as `flock` does, or unlocks it, and returns whether it could.
    fn set_whole(&self, kind: Option<LockKind>) -> crate::Result<bool>;

    /// Locks `bytes` as `fcntl` does, or unlocks them, and returns whether it could.
    fn set_range(&self, bytes: Range<u64>, kind: Option<LockKind>) -> crate::Result<bool>;

    /// Somebody else's lock that stands in the way of `wanted`.
    fn conflict(&self, wanted: &RangeLock) -> crate::Result<Option<RangeLock>>;
}
