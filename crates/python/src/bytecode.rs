//! The compiled modules of folders where Python cannot write its `__pycache__`, kept between a sandbox's commands.
//!
//! A script can store anything under any key, so an entry is only ever given back to the sandbox that stored it.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Settings;

const MOST_IN_ALL: usize = 64 << 20;
const MOST_FOR_ONE: usize = 32 << 20;
/// What an entry takes besides its key and code.
const OVERHEAD: usize = 128;

static KEPT: Mutex<Shelves> = Mutex::new(Shelves::new(MOST_IN_ALL, MOST_FOR_ONE));

/// The address of a sandbox's [`Settings`], which empties the shelf before the address can be another's.
type Owner = usize;

#[derive(Default)]
struct Shelf {
    modules: BTreeMap<Box<[u8]>, Arc<[u8]>>,
    bytes: usize,
    last_use: u64,
}

struct Shelves {
    by_owner: BTreeMap<Owner, Shelf>,
    bytes: usize,
    uses: u64,
    most_in_all: usize,
    most_for_one: usize,
}

impl Shelves {
    const fn new(most_in_all: usize, most_for_one: usize) -> Self {
        Self { by_owner: BTreeMap::new(), bytes: 0, uses: 0, most_in_all, most_for_one }
    }

    fn find(&mut self, owner: Owner, key: &[u8]) -> Option<Arc<[u8]>> {
        let shelf = self.by_owner.get_mut(&owner)?;
        self.uses += 1;
        shelf.last_use = self.uses;
        shelf.modules.get(key).cloned()
    }

    /// Shelves go whole: a sandbox imports the same modules in the same order, so half of one would help little.
    fn keep(&mut self, owner: Owner, key: &[u8], code: &[u8]) {
        let size = key.len() + code.len() + OVERHEAD;
        if size > self.most_for_one || self.find(owner, key).is_some() {
            return;
        }
        if self.by_owner.get(&owner).is_some_and(|shelf| shelf.bytes + size > self.most_for_one) {
            self.empty(owner);
        }
        while self.bytes + size > self.most_in_all {
            let Some((&idlest, _)) = self.by_owner.iter().min_by_key(|(_, shelf)| shelf.last_use) else { return };
            self.empty(idlest);
        }
        let shelf = self.by_owner.entry(owner).or_default();
        shelf.modules.insert(key.into(), code.into());
        self.uses += 1;
        shelf.last_use = self.uses;
        shelf.bytes += size;
        self.bytes += size;
    }

    fn empty(&mut self, owner: Owner) {
        self.bytes -= self.by_owner.remove(&owner).map_or(0, |shelf| shelf.bytes);
    }
}

impl Settings {
    /// The shelves outlast calls and have their own bound, so no call is charged for them.
    fn with_shelves<T>(&self, work: impl FnOnce(&mut Shelves, Owner) -> T) -> T {
        sunaba_meter::exempt(|| work(&mut KEPT.lock(), std::ptr::from_ref(self).addr()))
    }

    pub(crate) fn find_bytecode(&self, key: &[u8]) -> Option<Arc<[u8]>> {
        self.with_shelves(|shelves, owner| shelves.find(owner, key))
    }

    pub(crate) fn keep_bytecode(&self, key: &[u8], code: &[u8]) {
        self.with_shelves(|shelves, owner| shelves.keep(owner, key, code));
    }
}

impl Drop for Settings {
    fn drop(&mut self) {
        self.with_shelves(Shelves::empty);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: [u8; 1000 - OVERHEAD - 1] = [7; _];

    #[test]
    fn an_entry_is_only_its_owners() {
        let mut shelves = Shelves::new(4000, 2000);
        shelves.keep(1, b"a", &CODE);
        assert_eq!(shelves.find(1, b"a").as_deref(), Some(&CODE[..]));
        assert_eq!(shelves.find(2, b"a"), None);
        shelves.empty(1);
        assert_eq!((shelves.find(1, b"a"), shelves.bytes), (None, 0));
    }

    #[test]
    fn the_idlest_shelf_makes_room_and_no_bound_is_passed() {
        let mut shelves = Shelves::new(3000, 2000);
        (1..=3).for_each(|owner| shelves.keep(owner, b"a", &CODE));
        shelves.find(1, b"a");
        shelves.keep(4, b"a", &CODE);
        assert!(shelves.by_owner.keys().eq(&[1, 3, 4]));
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            shelves.keep(random.usize(..4), &[random.u8(..8)], &vec![0; random.usize(..2500)]);
            let sizes = || shelves.by_owner.values().map(|shelf| shelf.bytes);
            assert!(
                sizes().all(|bytes| bytes <= 2000) && shelves.bytes <= 3000 && sizes().sum::<usize>() == shelves.bytes
            );
        }
    }
}
