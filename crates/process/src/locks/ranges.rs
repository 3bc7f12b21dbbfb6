//! Locks on byte ranges.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use sunaba_vfs::{HostLocks, LockKind, RangeLock};

use super::{key_of, with_table};
use crate::{Errno, Handle, LockKey, Process};

/// How many ranges may be locked in one file. The host's kernel holds them too, and searches them one by one.
const MAX_RANGES: usize = 2048;
const EVERYTHING: Range<u64> = 0..RangeLock::END;

/// One range in the table.
pub(super) struct Holding {
    owner: u64,
    /// The address of the open file that holds it in the host's eyes.
    through: usize,
    lock: RangeLock,
}

/// One owner's ranges in one file. Dropping it gives them up.
pub(super) struct Owner {
    number: u64,
    key: LockKey,
    file: Handle,
}

impl Owner {
    pub fn new(key: LockKey, file: Handle) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { number: NEXT.fetch_add(1, Relaxed), key, file }
    }

    pub fn file(&self) -> &Handle {
        &self.file
    }

    fn address(&self) -> usize {
        Arc::as_ptr(&self.file).cast::<()>().addr()
    }

    fn blocker<'t>(&self, holdings: &'t [Holding], wanted: &RangeLock) -> Option<&'t RangeLock> {
        let mut others = holdings.iter().filter(|each| each.owner != self.number).map(|each| &each.lock);
        others.find(|lock| lock.overlaps(&wanted.bytes) && lock.kind.excludes(wanted.kind))
    }

    /// Somebody else's lock that stands in the way of `wanted`.
    pub fn conflict(&self, wanted: &RangeLock) -> Result<Option<RangeLock>, Errno> {
        match with_table(|table| self.blocker(table.ranges.get(&self.key)?, wanted).cloned()) {
            None => self.file.host_locks().map_or(Ok(None), |host| host.conflict(wanted)),
            found => Ok(found),
        }
    }

    /// Locks or unlocks `bytes`, and returns whether it could. If not, nothing changes.
    pub fn set(&self, bytes: Range<u64>, kind: Option<LockKind>) -> Result<bool, Errno> {
        if bytes.is_empty() || bytes.end > RangeLock::END {
            return Err(Errno::EINVAL);
        }
        with_table(|table| {
            let holdings = table.ranges.entry(self.key).or_default();
            let granted = self.set_in(holdings, bytes, kind);
            if holdings.is_empty() {
                table.ranges.remove(&self.key);
            }
            granted
        })
    }

    fn set_in(&self, holdings: &mut Vec<Holding>, bytes: Range<u64>, kind: Option<LockKind>) -> Result<bool, Errno> {
        let wanted = kind.map(|kind| RangeLock { bytes: bytes.clone(), kind });
        if wanted.as_ref().is_some_and(|wanted| self.blocker(holdings, wanted).is_some()) {
            return Ok(false);
        }
        let is_own = |each: &Holding| each.owner == self.number && each.lock.overlaps(&bytes);
        let splits = |each: &Holding| is_own(each) && each.lock.without(&bytes).count() == 2;
        if holdings.len() >= MAX_RANGES && (kind.is_some() || holdings.iter().any(splits)) {
            return Err(Errno::ENOLCK);
        }
        match self.file.host_locks() {
            Some(host) if kind.is_some() && !host.set_range(bytes.clone(), kind)? => return Ok(false),
            Some(host) if kind.is_none() => self.release_on_host(host, holdings, &bytes)?,
            _ => {}
        }
        let old: Vec<_> = holdings.extract_if(.., |each| is_own(each)).collect();
        let new = old.iter().flat_map(|each| each.lock.without(&bytes)).chain(wanted);
        holdings.extend(new.map(|lock| Holding { owner: self.number, through: self.address(), lock }));
        Ok(true)
    }

    /// Processes that inherited one open file are one owner to the host, so what the others hold must stay.
    fn release_on_host(&self, host: &dyn HostLocks, holdings: &[Holding], bytes: &Range<u64>) -> Result<(), Errno> {
        let mut free = vec![RangeLock { bytes: bytes.clone(), kind: LockKind::Shared }];
        for other in holdings.iter().filter(|each| each.owner != self.number && each.through == self.address()) {
            free = free.iter().flat_map(|part| part.without(&other.lock.bytes)).collect();
        }
        free.into_iter().try_for_each(|part| host.set_range(part.bytes, None).map(drop))
    }

    fn held(&self) -> Vec<RangeLock> {
        let mut held = Vec::new();
        with_table(|table| {
            let own = table.ranges.get(&self.key).into_iter().flatten().filter(|each| each.owner == self.number);
            held.extend(own.map(|each| each.lock.clone()));
        });
        held
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        with_table(|table| {
            let Some(holdings) = table.ranges.get_mut(&self.key) else { return };
            if let Some(host) = self.file.host_locks() {
                // If the host refuses, closing the file lets go.
                let _ = self.release_on_host(host, holdings, &EVERYTHING);
            }
            holdings.retain(|each| each.owner != self.number);
            if holdings.is_empty() {
                table.ranges.remove(&self.key);
            }
        });
    }
}

/// The `fcntl` and `lockf` locks of one process. Dropping it gives them up.
#[derive(Default)]
pub struct RecordLocks(BTreeMap<LockKey, Owner>);

impl RecordLocks {
    /// `F_SETLK`: locks or unlocks `bytes` of `file`, and returns whether it could.
    pub fn set(
        &mut self,
        process: &Process,
        file: &Handle,
        bytes: Range<u64>,
        kind: Option<LockKind>,
    ) -> Result<bool, Errno> {
        let key = key_of(process, file)?;
        let owner = self.0.entry(key).or_insert_with(|| Owner::new(key, file.clone()));
        match owner.set(bytes.clone(), kind) {
            // The descriptor that holds our locks is not open for this kind, so they move to the one that is.
            Err(Errno::EBADF) if !Arc::ptr_eq(&owner.file, file) => {
                let (heir, held) = (Owner::new(key, file.clone()), owner.held());
                for lock in held {
                    if !heir.set(lock.bytes, Some(lock.kind))? {
                        return Err(Errno::ENOLCK);
                    }
                }
                *owner = heir;
                owner.set(bytes, kind)
            }
            answer => answer,
        }
    }

    /// `F_GETLK`: another process's lock that stands in the way of `wanted`.
    pub fn conflict(&self, process: &Process, file: &Handle, wanted: &RangeLock) -> Result<Option<RangeLock>, Errno> {
        let key = key_of(process, file)?;
        match self.0.get(&key) {
            Some(owner) => owner.conflict(wanted),
            None => Owner::new(key, file.clone()).conflict(wanted),
        }
    }

    /// To be called when the process closes any descriptor: POSIX ends all its locks on that file.
    pub fn closed(&mut self, process: &Process, file: &Handle) {
        if !self.0.is_empty()
            && let Ok(key) = key_of(process, file)
        {
            self.0.remove(&key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_agree_with_a_lock_on_each_byte() {
        let mut random = fastrand::Rng::with_seed(1);
        let (key, file) = ((1, 0, 1), sunaba_vfs::memory_file(0));
        let owners: Vec<_> = (0..3).map(|_| Owner::new(key, file.clone())).collect();
        let mut model = [[None::<LockKind>; 12]; 3];
        for _ in 0..5000 {
            let (who, start) = (random.usize(..3), random.usize(..12));
            let end = random.usize(start + 1..=12);
            let kind = [None, None, Some(LockKind::Shared), Some(LockKind::Exclusive)][random.usize(..4)];
            let mut others = (0..3).filter(|&other| other != who).flat_map(|other| &model[other][start..end]);
            let is_free = !others.any(|held| held.zip(kind).is_some_and(|(held, kind)| held.excludes(kind)));
            assert_eq!(owners[who].set(start as u64..end as u64, kind), Ok(is_free));
            if is_free {
                model[who][start..end].fill(kind);
            }
        }
        drop(owners);
        assert!(with_table(|table| !table.ranges.contains_key(&key)));
    }
}
