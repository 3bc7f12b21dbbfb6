//! SQLite's five levels of lock, as the byte ranges that every other build of SQLite takes.

use std::ops::Range;

use sunaba_vfs::{LockKind, RangeLock};

use super::index::{Index, IndexMap};
use super::key_of;
use super::ranges::Owner;
use crate::{Errno, Handle, LockKey, Process};

const NONE: i32 = 0;
const SHARED: i32 = 1;
const RESERVED: i32 = 2;
const PENDING: i32 = 3;
const EXCLUSIVE: i32 = 4;

const FIRST_BYTE: u64 = 0x4000_0000;
const PENDING_BYTE: Range<u64> = FIRST_BYTE..FIRST_BYTE + 1;
const RESERVED_BYTE: Range<u64> = FIRST_BYTE + 1..FIRST_BYTE + 2;
const SHARED_BYTES: Range<u64> = FIRST_BYTE + 2..FIRST_BYTE + 512;

/// One connection's locks on a database file, and its use of the WAL index. Dropping it gives everything up.
///
/// Levels and flags are SQLite's own numbers. `Ok(false)` is `SQLITE_BUSY`.
pub struct DatabaseLocks {
    owner: Owner,
    level: i32,
    index_path: Vec<u8>,
    index: Option<Index>,
}

impl DatabaseLocks {
    /// A connection that holds nothing yet. `path` is the database's, absolute and free of links.
    pub fn new(process: &Process, file: Handle, path: &[u8]) -> Result<Self, Errno> {
        Ok(Self::with_key(key_of(process, &file)?, file, path))
    }

    fn with_key(key: LockKey, file: Handle, path: &[u8]) -> Self {
        Self { owner: Owner::new(key, file), level: NONE, index_path: [path, b"-shm"].concat(), index: None }
    }

    /// `xLock`: raises the lock to `level`.
    pub fn lock(&mut self, level: i32) -> Result<bool, Errno> {
        if self.level == NONE && level > NONE {
            // A pending writer keeps new readers out while it waits for the present ones.
            if !self.owner.set(PENDING_BYTE, Some(LockKind::Shared))? {
                return Ok(false);
            }
            let granted = self.owner.set(SHARED_BYTES, Some(LockKind::Shared));
            self.owner.set(PENDING_BYTE, None)?;
            if !granted? {
                return Ok(false);
            }
            self.level = SHARED;
        }
        // To roll a journal back, SQLite goes from SHARED straight to EXCLUSIVE, and must not seem to be a writer.
        let steps: &[_] = match level {
            RESERVED => &[(RESERVED, RESERVED_BYTE)],
            _ => &[(PENDING, PENDING_BYTE), (EXCLUSIVE, SHARED_BYTES)],
        };
        for (step, bytes) in steps {
            if self.level < *step && *step <= level {
                if !self.owner.set(bytes.clone(), Some(LockKind::Exclusive))? {
                    return Ok(false);
                }
                self.level = *step;
            }
        }
        Ok(true)
    }

    /// `xUnlock`: lowers the lock to `SHARED` or to nothing.
    pub fn unlock(&mut self, level: i32) -> Result<(), Errno> {
        if self.level <= level {
            return Ok(());
        }
        if level > NONE && self.level == EXCLUSIVE && !self.owner.set(SHARED_BYTES, Some(LockKind::Shared))? {
            return Err(Errno::ENOLCK);
        }
        self.owner.set(FIRST_BYTE..if level > NONE { SHARED_BYTES.start } else { SHARED_BYTES.end }, None)?;
        self.level = level.clamp(NONE, SHARED);
        Ok(())
    }

    /// `xCheckReservedLock`: whether any connection is writing or about to.
    pub fn is_reserved(&self) -> Result<bool, Errno> {
        let wanted = RangeLock { bytes: RESERVED_BYTE, kind: LockKind::Shared };
        Ok(self.level > SHARED || self.owner.conflict(&wanted)?.is_some())
    }

    /// `xShmMap`: makes sure of a region of the WAL index, which is created if `extend` is set.
    ///
    /// `EAGAIN` is `SQLITE_BUSY`: another connection is setting the index up, or holds it in a way that cannot be shared.
    pub fn map_index(&mut self, process: &Process, region: usize, extend: bool) -> Result<IndexMap, Errno> {
        if self.index.is_none() {
            self.index = Some(Index::open(process, &self.index_path, self.owner.file().metadata()?.mode)?);
        }
        self.index.as_mut().ok_or(Errno::EINVAL)?.map(region, extend)
    }

    /// For a connection that works on a `copy` of a region: publishes where it differs from `shadow`, takes in what
    /// others changed, and makes `shadow` equal to it.
    ///
    /// To be called for a region once it is mapped, and for all regions, the highest first, at each barrier, before each
    /// unlock of the index and after each lock of it that was granted.
    pub fn exchange_index(&mut self, region: usize, copy: &mut [u8], shadow: &mut [u8]) -> Result<(), Errno> {
        self.index.as_ref().ok_or(Errno::EINVAL)?.exchange(region, copy, shadow)
    }

    /// `xShmLock`: takes or gives up `count` locks of the WAL index from `first` on.
    pub fn lock_index(&mut self, first: usize, count: usize, flags: i32) -> Result<bool, Errno> {
        self.index.as_ref().ok_or(Errno::EINVAL)?.lock(first, count, flags)
    }

    /// `xShmUnmap`: leaves the WAL index, and with `delete` removes its file.
    pub fn unmap_index(&mut self, process: &Process, delete: bool) {
        if self.index.take().is_some() && delete {
            // One that stays is emptied by the next connection.
            let _ = process.fs().remove_file(&self.index_path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_requests_never_give_two_writers_or_a_reader_beside_an_exclusive_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let connect = || DatabaseLocks::with_key((2, 0, 1), sunaba_vfs::memory_file(0), b"/db");
        let mut connections = [connect(), connect(), connect()];
        let mut exclusive_seen = 0;
        for _ in 0..5000 {
            let connection = &mut connections[random.usize(..3)];
            match random.u8(..6) {
                0 => *connection = connect(),
                1 | 2 => connection.unlock(random.i32(NONE..=SHARED)).unwrap(),
                // As a writer does: one level after the other.
                _ => drop(
                    [SHARED, RESERVED, EXCLUSIVE][..random.usize(1..=3)]
                        .iter()
                        .all(|&level| connection.lock(level).unwrap()),
                ),
            }
            let at_least = |level| connections.iter().filter(|other| other.level >= level).count();
            assert!(at_least(RESERVED) <= 1);
            assert!(at_least(EXCLUSIVE) == 0 || at_least(SHARED) == 1);
            assert_eq!(connections[0].is_reserved(), Ok(at_least(RESERVED) == 1));
            exclusive_seen += at_least(EXCLUSIVE);
        }
        assert!(exclusive_seen > 50);
    }
}
