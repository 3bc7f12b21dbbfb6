//! SQLite's WAL index: the `-shm` file, which other programs map into memory.
//!
//! Here it is read and written instead, since a script could cut a mapped file short and so crash the host. That is
//! the same to the others wherever reads and writes go through the pages that they map, as on Linux and macOS.
//! Windows does not promise that, and its locks keep reads out. There the sandboxes keep other programs away from the
//! file while they use it, and share an index in memory.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use sunaba_vfs::{LockKind, RangeLock};

use super::key_of;
use super::ranges::Owner;
use crate::{Errno, Handle, LockKey, OpenOptions, Process};

/// The size of one region of a WAL index.
pub const INDEX_REGION_BYTES: usize = 32768;

const SHARES_WITH_HOST: bool = cfg!(unix);
const MAX_PRIVATE_BYTES: u64 = 64 << 20;

const FIRST_LOCK: u64 = 120;
const LOCK_COUNT: usize = 8;
/// Every user shares a lock on this byte, so whoever finds it free knows that the contents are stale.
const IN_USE: Range<u64> = 128..129;

const UNLOCK: i32 = 1;
const SHARED: i32 = 4;

/// What a connection may do with the index, which is what `xShmMap` returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexAccess {
    /// `SQLITE_OK`.
    ReadWrite,
    /// `SQLITE_READONLY`: others keep it up to date.
    ReadOnly,
    /// `SQLITE_READONLY_CANTINIT`: nobody does, so SQLite builds one of its own.
    Unreliable,
}

/// The answer to `xShmMap`.
#[derive(Clone, Copy, Debug)]
pub struct IndexMap {
    /// Whether the region exists.
    pub present: bool,
    /// What may be done with it.
    pub access: IndexAccess,
}

/// An index in memory, and the lock that keeps other programs from the real one.
struct Private {
    file: Handle,
    _guard: Owner,
}

/// One connection's use of an index.
pub(super) struct Index {
    /// None if there is no file, and none can be made.
    owner: Option<Owner>,
    access: IndexAccess,
    _private: Option<Arc<Private>>,
}

impl Index {
    pub fn open(process: &Process, path: &[u8], mode: u32) -> Result<Self, Errno> {
        let open =
            |options| process.fs().open_handle(path, &OpenOptions { mode: mode & 0o777, no_follow: true, ..options });
        let unreliable = |owner| Self { owner, access: IndexAccess::Unreliable, _private: None };
        let (mut file, is_writable) = match open(OpenOptions::READ_WRITE) {
            Err(Errno::EACCES | Errno::EROFS) => match open(OpenOptions::READ) {
                Err(Errno::ENOENT) => return Ok(unreliable(None)),
                file => (file?, false),
            },
            file => (file?, true),
        };
        let mut private = None;
        if !SHARES_WITH_HOST && file.host_locks().is_some() {
            file = private.insert(Private::of(key_of(process, &file)?, file)?).file.clone();
        } else if !is_writable {
            return Ok(unreliable(Some(Owner::new(key_of(process, &file)?, file))));
        }
        let owner = Owner::new(key_of(process, &file)?, file);
        match owner.conflict(&RangeLock { bytes: IN_USE, kind: LockKind::Exclusive })? {
            Some(other) if other.kind == LockKind::Shared => {}
            None if owner.set(IN_USE, Some(LockKind::Exclusive))? => owner.file().set_len(0)?,
            _ => return Err(Errno::EAGAIN),
        }
        if !owner.set(IN_USE, Some(LockKind::Shared))? {
            return Err(Errno::EAGAIN);
        }
        Ok(Self { owner: Some(owner), access: IndexAccess::ReadWrite, _private: private })
    }

    pub fn map(&mut self, region: usize, extend: bool) -> Result<IndexMap, Errno> {
        let Some(owner) = &self.owner else { return Ok(IndexMap { present: false, access: self.access }) };
        if self.access == IndexAccess::Unreliable {
            match owner.conflict(&RangeLock { bytes: IN_USE, kind: LockKind::Exclusive })? {
                None => return Ok(IndexMap { present: false, access: self.access }),
                Some(_) if owner.set(IN_USE, Some(LockKind::Shared))? => self.access = IndexAccess::ReadOnly,
                Some(_) => return Err(Errno::EAGAIN),
            }
        }
        let (size, end) = (owner.file().metadata()?.size, offset_of(region)? + INDEX_REGION_BYTES as u64);
        let extends = size < end && extend && self.access == IndexAccess::ReadWrite;
        if extends {
            // Zeros, not a hole: a program that has the file mapped would crash if the disk had no room for a page.
            let zeros = vec![0; INDEX_REGION_BYTES];
            for start in (size..end).step_by(INDEX_REGION_BYTES) {
                owner.file().write_at(&zeros[..(end - start).min(INDEX_REGION_BYTES as u64) as usize], start)?;
            }
        }
        Ok(IndexMap { present: size >= end || extends, access: self.access })
    }

    pub fn exchange(&self, region: usize, copy: &mut [u8], shadow: &mut [u8]) -> Result<(), Errno> {
        let (file, offset) = (self.owner.as_ref().ok_or(Errno::EINVAL)?.file(), offset_of(region)?);
        if copy.len() != INDEX_REGION_BYTES || shadow.len() != INDEX_REGION_BYTES {
            return Err(Errno::EINVAL);
        }
        // Only words that changed: their neighbours may be another connection's to write.
        for run in changed_words(copy, shadow) {
            file.write_at(&copy[run.clone()], offset + run.start as u64)?;
        }
        if file.read_at(shadow, offset)? < shadow.len() {
            return Err(Errno::EIO);
        }
        copy.copy_from_slice(shadow);
        Ok(())
    }

    pub fn lock(&self, first: usize, count: usize, flags: i32) -> Result<bool, Errno> {
        let end = first.checked_add(count).filter(|&end| end <= LOCK_COUNT).ok_or(Errno::EINVAL)?;
        let kind = if flags & SHARED != 0 { LockKind::Shared } else { LockKind::Exclusive };
        let (bytes, kind) = (FIRST_LOCK + first as u64..FIRST_LOCK + end as u64, (flags & UNLOCK == 0).then_some(kind));
        match &self.owner {
            Some(_) if kind == Some(LockKind::Exclusive) && self.access != IndexAccess::ReadWrite => Ok(false),
            Some(owner) => owner.set(bytes, kind),
            None => Ok(true),
        }
    }
}

impl Private {
    fn of(key: LockKey, real: Handle) -> Result<Arc<Self>, Errno> {
        static OPEN: Mutex<BTreeMap<LockKey, Weak<Private>>> = Mutex::new(BTreeMap::new());
        let mut open = OPEN.lock();
        open.retain(|_, private| private.strong_count() > 0);
        if let Some(private) = open.get(&key).and_then(Weak::upgrade) {
            return Ok(private);
        }
        let guard = Owner::new(key, real);
        if !guard.set(FIRST_LOCK..IN_USE.end, Some(LockKind::Exclusive))? {
            return Err(Errno::EAGAIN);
        }
        let private = Arc::new(Self { file: sunaba_vfs::memory_file(MAX_PRIVATE_BYTES), _guard: guard });
        open.insert(key, Arc::downgrade(&private));
        Ok(private)
    }
}

fn offset_of(region: usize) -> Result<u64, Errno> {
    u32::try_from(region).map(|region| u64::from(region) * INDEX_REGION_BYTES as u64).map_err(|_| Errno::EINVAL)
}

/// The runs of four-byte words in which `copy` differs from `shadow`.
fn changed_words(copy: &[u8], shadow: &[u8]) -> Vec<Range<usize>> {
    const BLOCK: usize = 256;
    let mut runs: Vec<Range<usize>> = Vec::new();
    let differs = |start: &usize, length: usize| copy[*start..start + length] != shadow[*start..start + length];
    let blocks = (0..copy.len()).step_by(BLOCK).filter(|start| differs(start, BLOCK));
    for start in blocks.flat_map(|block| (block..block + BLOCK).step_by(4)).filter(|start| differs(start, 4)) {
        match runs.last_mut() {
            Some(run) if run.end == start => run.end += 4,
            _ => runs.push(start..start + 4),
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_of_the_index_merge_word_by_word() {
        let file = sunaba_vfs::memory_file(1 << 20);
        let mut sides = [0, 1].map(|word| {
            let owner = Some(Owner::new((3, 0, 1), file.clone()));
            let mut index = Index { owner, access: IndexAccess::ReadWrite, _private: None };
            assert!(index.map(0, true).unwrap().present);
            let mut copy = vec![0; INDEX_REGION_BYTES];
            copy[word * 4] = 7;
            (index, copy, vec![0; INDEX_REGION_BYTES])
        });
        for side in [0, 1, 0] {
            let (index, copy, shadow) = &mut sides[side];
            index.exchange(0, copy, shadow).unwrap();
        }
        assert!(sides.iter().all(|side| side.1[..8] == [7, 0, 0, 0, 7, 0, 0, 0]));
    }
}
