//! SQLite's file locks and WAL index, kept in this process for every database that some sandbox has open.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rusqlite::ffi;
use sunaba_process::LockKey;

/// The size of one region of a WAL index.
pub const INDEX_REGION_BYTES: usize = 32768;
const INDEX_LOCKS: usize = ffi::SQLITE_SHM_NLOCK as usize;

const NONE: i32 = ffi::SQLITE_LOCK_NONE;
const SHARED: i32 = ffi::SQLITE_LOCK_SHARED;
const RESERVED: i32 = ffi::SQLITE_LOCK_RESERVED;
const PENDING: i32 = ffi::SQLITE_LOCK_PENDING;
const EXCLUSIVE: i32 = ffi::SQLITE_LOCK_EXCLUSIVE;

type Region = Arc<[AtomicU32]>;

static DATABASES: Mutex<BTreeMap<LockKey, Weak<Mutex<Database>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
struct Database {
    readers: usize,
    /// The level of the one connection that is above `SHARED`, or `NONE`.
    writer: i32,
    index: Vec<Region>,
    index_users: usize,
    index_readers: [usize; INDEX_LOCKS],
    index_writers: u8,
}

/// One connection's locks on a database file. Levels and flags are SQLite's. Dropping it gives everything up.
pub struct Locks {
    identity: LockKey,
    database: Arc<Mutex<Database>>,
    level: i32,
    uses_index: bool,
    index_shared: u8,
    index_exclusive: u8,
}

impl Locks {
    /// A connection to a file that holds nothing yet.
    pub fn new(identity @ (_, _, inode): LockKey) -> Self {
        let mut databases = DATABASES.lock();
        let database = databases.get(&identity).and_then(Weak::upgrade).unwrap_or_default();
        // A file without an inode has no identity to share.
        if inode != 0 {
            databases.insert(identity, Arc::downgrade(&database));
        }
        Self { identity, database, level: NONE, uses_index: false, index_shared: 0, index_exclusive: 0 }
    }

    /// Raises the lock to `level`, and returns whether it could.
    pub fn lock(&mut self, level: i32) -> bool {
        let mut database = self.database.lock();
        if self.level == NONE && level > NONE {
            if database.writer >= PENDING {
                return false;
            }
            database.readers += 1;
            self.level = SHARED;
        }
        if level <= self.level {
            return true;
        }
        if self.level == SHARED && database.writer != NONE {
            return false;
        }
        // A pending writer keeps new readers out while it waits for the present ones.
        self.level = if level >= EXCLUSIVE && database.readers > 1 { PENDING } else { level.min(EXCLUSIVE) };
        database.writer = self.level;
        self.level >= level
    }

    /// Lowers the lock to `SHARED` or to nothing.
    pub fn unlock(&mut self, level: i32) {
        let mut database = self.database.lock();
        if self.level > SHARED {
            database.writer = NONE;
            self.level = SHARED;
        }
        if level == NONE && self.level == SHARED {
            database.readers -= 1;
            self.level = NONE;
        }
    }

    /// Whether any connection is writing or about to.
    pub fn is_reserved(&self) -> bool {
        self.database.lock().writer >= RESERVED
    }

    /// A region of the WAL index, created if `extend` is set. It stays until the index is unmapped.
    pub fn map_index(&mut self, number: usize, extend: bool) -> Option<Arc<[AtomicU32]>> {
        let mut database = self.database.lock();
        database.index_users += usize::from(!std::mem::replace(&mut self.uses_index, true));
        while extend && database.index.len() <= number {
            database.index.push((0..INDEX_REGION_BYTES / 4).map(|_| AtomicU32::new(0)).collect());
        }
        database.index.get(number).cloned()
    }

    /// For a connection that works on a `copy` of a region: publishes where it differs from `shadow`, takes in what
    /// others changed, and makes `shadow` equal to it.
    pub fn exchange_index(&mut self, number: usize, copy: &mut [u8], shadow: &mut [u8]) {
        let Some(region) = self.map_index(number, false) else { return };
        for ((shared, own), old) in region.iter().zip(copy.as_chunks_mut().0).zip(shadow.as_chunks_mut().0) {
            if own == old {
                *own = shared.load(SeqCst).to_ne_bytes();
            } else {
                shared.store(u32::from_ne_bytes(*own), SeqCst);
            }
            *old = *own;
        }
    }

    /// Takes or gives up `count` locks of the WAL index from `first` on, and returns whether it could.
    pub fn lock_index(&mut self, first: usize, count: usize, flags: i32) -> bool {
        let mut database = self.database.lock();
        let slots = first.min(INDEX_LOCKS)..first.saturating_add(count).min(INDEX_LOCKS);
        let wanted = slots.clone().fold(0u8, |mask, slot| mask | 1 << slot);
        let holds = |slot: usize| usize::from(self.index_shared >> slot & 1);
        if flags & ffi::SQLITE_SHM_UNLOCK != 0 {
            slots.for_each(|slot| database.index_readers[slot] -= holds(slot));
            database.index_writers &= !(wanted & self.index_exclusive);
            self.index_shared &= !wanted;
            self.index_exclusive &= !wanted;
        } else if database.index_writers & wanted & !self.index_exclusive != 0 {
            return false;
        } else if flags & ffi::SQLITE_SHM_SHARED != 0 {
            slots.for_each(|slot| database.index_readers[slot] += 1 - holds(slot));
            self.index_shared |= wanted;
        } else if slots.into_iter().any(|slot| database.index_readers[slot] > holds(slot)) {
            return false;
        } else {
            database.index_writers |= wanted;
            self.index_exclusive |= wanted;
        }
        true
    }

    /// Leaves the WAL index. The last to leave discards it, and the next connection rebuilds it from the log.
    pub fn unmap_index(&mut self) {
        self.lock_index(0, INDEX_LOCKS, ffi::SQLITE_SHM_UNLOCK);
        let mut database = self.database.lock();
        database.index_users -= usize::from(std::mem::take(&mut self.uses_index));
        if database.index_users == 0 {
            database.index.clear();
        }
    }
}

impl Drop for Locks {
    fn drop(&mut self) {
        self.unmap_index();
        self.unlock(NONE);
        // Letting go under the table's lock makes sure that the last connection sees that it is the last.
        let mut databases = DATABASES.lock();
        if Arc::into_inner(std::mem::take(&mut self.database)).is_some() {
            databases.remove(&self.identity);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn connect(inode: u64) -> Locks {
        Locks::new((0, 0, inode))
    }

    #[test]
    fn random_requests_never_give_two_writers_or_a_reader_beside_an_exclusive_one() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut connections: Vec<_> = (0..3).map(|_| connect(1)).collect();
        let mut exclusive_seen = 0;
        for _ in 0..5000 {
            let connection = &mut connections[random.usize(..3)];
            match random.u8(..6) {
                0 => *connection = connect(1),
                1 | 2 => connection.unlock(random.i32(NONE..=SHARED)),
                _ => drop(connection.lock([SHARED, RESERVED, EXCLUSIVE][random.usize(..3)])),
            }
            let at_least = |level| connections.iter().filter(|other| other.level >= level).count();
            assert!(at_least(RESERVED) <= 1);
            assert!(at_least(EXCLUSIVE) == 0 || at_least(SHARED) == 1);
            assert_eq!(connections[0].is_reserved(), at_least(RESERVED) == 1);
            exclusive_seen += at_least(EXCLUSIVE);
        }
        assert!(exclusive_seen > 50);
        drop(connections);
        assert!(!DATABASES.lock().contains_key(&(0, 0, 1)));
    }

    #[test]
    fn index_locks_conflict_and_end_with_their_connection() {
        let (mut reader, mut writer) = (connect(2), connect(2));
        let exclusive = ffi::SQLITE_SHM_LOCK | ffi::SQLITE_SHM_EXCLUSIVE;
        assert!(reader.lock_index(3, 1, ffi::SQLITE_SHM_LOCK | ffi::SQLITE_SHM_SHARED));
        assert!(!writer.lock_index(2, 2, exclusive));
        assert!(writer.lock_index(0, 1, exclusive) && !reader.lock_index(0, 1, exclusive));
        drop(reader);
        assert!(writer.lock_index(2, 2, exclusive));
    }

    #[test]
    fn copies_of_the_index_merge_word_by_word() {
        let mut sides = [3, 3].map(|inode| (connect(inode), [0; 8], [0; 8]));
        for (word, (locks, copy, _)) in sides.iter_mut().enumerate() {
            locks.map_index(0, true);
            copy[word * 4] = 7;
        }
        for side in [0, 1, 0] {
            let (locks, copy, shadow) = &mut sides[side];
            locks.exchange_index(0, copy, shadow);
        }
        assert!(sides.iter().all(|side| side.1 == [7, 0, 0, 0, 7, 0, 0, 0]));
    }
}
