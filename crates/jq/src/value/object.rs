//! Objects: entries in insertion order, with a hash index once there are many.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::{Layout, Str, Value, release};

/// Up to this many keys, a scan is faster than hashing.
const SCAN_LIMIT: usize = 24;

/// A map from strings to values that remembers insertion order.
#[derive(Clone, Default)]
pub(crate) struct Object {
    entries: Vec<(Str, Value)>,
    index: Option<Box<Index>>,
    pub layout: Option<Rc<Layout>>,
}

#[derive(Clone, Default)]
struct Index {
    positions: HashTable<usize>,
    hasher: RandomState,
}

impl Index {
    fn add(&mut self, entries: &[(Str, Value)], position: usize) {
        let hash = |&position: &usize| self.hasher.hash_one(&*entries[position].0);
        self.positions.insert_unique(hash(&position), position, hash);
    }
}

impl Object {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), index: None, layout: None }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn entries(&self) -> &[(Str, Value)] {
        &self.entries
    }

    pub fn sorted_entries(&self) -> Vec<&(Str, Value)> {
        let mut entries: Vec<_> = self.entries.iter().collect();
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        entries
    }

    #[inline]
    pub fn position(&self, key: &Str) -> Option<usize> {
        match &self.index {
            None => self.entries.iter().position(|entry| entry.0 == *key),
            Some(index) => {
                index.positions.find(index.hasher.hash_one(&**key), |&at| self.entries[at].0 == *key).copied()
            }
        }
    }

    #[inline]
    pub fn get(&self, key: &Str) -> Option<&Value> {
        self.position(key).map(|at| &self.entries[at].1)
    }

    pub fn get_mut(&mut self, key: &Str) -> Option<&mut Value> {
        self.position(key).map(|at| &mut self.entries[at].1)
    }

    /// The value under a key that the code names.
    pub fn field(&self, key: &str) -> Option<&Value> {
        self.get(&key.into())
    }

    /// The place for a key's value, which starts as null if the key is new.
    pub fn slot(&mut self, key: &Str) -> &mut Value {
        let at = self.position(key).unwrap_or_else(|| self.push(key.clone(), Value::Null));
        &mut self.entries[at].1
    }

    #[inline]
    pub fn insert(&mut self, key: Str, value: Value) {
        match self.position(&key) {
            Some(at) => self.entries[at].1 = value,
            None => _ = self.push(key, value),
        }
    }

    #[inline]
    fn push(&mut self, key: Str, value: Value) -> usize {
        let at = self.entries.len();
        self.entries.push((key, value));
        match &mut self.index {
            Some(index) => index.add(&self.entries, at),
            None if at >= SCAN_LIMIT => self.reindex(),
            None => {}
        }
        at
    }

    /// Removes the entries at these ascending, distinct positions.
    pub fn remove_positions(&mut self, positions: &[usize]) {
        if let ([removed], Some(index)) = (positions, &mut self.index) {
            // Renumbering is much cheaper than hashing every key again.
            index.positions.retain(|at| {
                let keep = at != removed;
                *at -= usize::from(*at > *removed);
                keep
            });
            self.entries.remove(*removed);
        } else if !positions.is_empty() {
            super::remove_positions(&mut self.entries, positions);
            self.reindex();
        }
    }

    fn reindex(&mut self) {
        self.index = (self.entries.len() > SCAN_LIMIT).then(|| {
            let mut index = Box::<Index>::default();
            (0..self.entries.len()).for_each(|at| index.add(&self.entries, at));
            index
        });
    }
}

/// Of equal keys, the first gives the place and the last the value.
impl From<Vec<(Str, Value)>> for Object {
    #[inline]
    fn from(entries: Vec<(Str, Value)>) -> Self {
        let is_new = |at: usize| entries[..at].iter().all(|earlier| earlier.0 != entries[at].0);
        if entries.len() <= SCAN_LIMIT && (1..entries.len()).all(is_new) {
            Self { entries, index: None, layout: None }
        } else {
            entries.into_iter().collect()
        }
    }
}

impl<K: Into<Str>> FromIterator<(K, Value)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut object = Self::with_capacity(entries.size_hint().0);
        entries.for_each(|(key, value)| object.insert(key.into(), value));
        object
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        release(self.entries.iter_mut().map(|entry| &mut entry.1));
    }
}
