//! A cache of bounded size.

use std::hash::Hash;

use crate::prelude::*;

/// Two generations: when the young one is full the old one is dropped, so what was used lately stays.
pub struct Cache<K, V> {
    young: HashMap<K, (V, usize)>,
    old: HashMap<K, (V, usize)>,
    size: usize,
    capacity: usize,
}

/// What an entry costs besides its data.
const OVERHEAD: usize = 128;

impl<K: Hash + Eq + Copy, V: Clone> Cache<K, V> {
    pub fn new(bytes: usize) -> Self {
        Self { young: HashMap::default(), old: HashMap::default(), size: 0, capacity: bytes / 2 }
    }

    pub fn get(&mut self, key: K) -> Option<V> {
        if let Some(found) = self.young.get(&key) {
            return Some(found.0.clone());
        }
        let (value, size) = self.old.remove(&key)?;
        self.insert(key, value.clone(), size);
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V, size: usize) {
        if size > self.capacity {
            return;
        }
        if self.size + size > self.capacity {
            self.old = std::mem::take(&mut self.young);
            self.size = 0;
        }
        self.size += size + OVERHEAD;
        self.young.insert(key, (value, size));
    }
}
