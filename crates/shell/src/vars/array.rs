//! Indexed and associative arrays.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::string::Str;

/// A vector until the first gap appears, an ordered map from then on.
#[derive(Clone)]
pub enum Indexed {
    Dense(Vec<Str>),
    Sparse(BTreeMap<i64, Str>),
}

impl Default for Indexed {
    fn default() -> Indexed {
        Indexed::Dense(Vec::new())
    }
}

impl Indexed {
    pub fn len(&self) -> usize {
        match self {
            Indexed::Dense(items) => items.len(),
            Indexed::Sparse(items) => items.len(),
        }
    }

    /// One past the highest index.
    pub fn end(&self) -> i64 {
        match self {
            Indexed::Dense(items) => items.len() as i64,
            Indexed::Sparse(items) => items.last_key_value().map_or(0, |(index, _)| index.saturating_add(1)),
        }
    }

    pub fn get(&self, index: i64) -> Option<&Str> {
        match self {
            Indexed::Dense(items) => items.get(usize::try_from(index).ok()?),
            Indexed::Sparse(items) => items.get(&index),
        }
    }

    /// The element at `index`, created empty if there is none.
    pub fn slot(&mut self, index: i64) -> &mut Str {
        if index > self.end() {
            self.make_sparse();
        }
        match self {
            Indexed::Dense(items) => {
                if index as usize == items.len() {
                    items.push(Str::EMPTY);
                }
                &mut items[index as usize]
            }
            Indexed::Sparse(items) => items.entry(index).or_default(),
        }
    }

    pub fn remove(&mut self, index: i64) {
        if index < self.end() - 1 {
            self.make_sparse();
        }
        match self {
            Indexed::Dense(items) => items.truncate(index as usize),
            Indexed::Sparse(items) => drop(items.remove(&index)),
        }
    }

    fn make_sparse(&mut self) {
        if let Indexed::Dense(items) = self {
            *self = Indexed::Sparse((0..).zip(std::mem::take(items)).collect());
        }
    }

    /// The elements from index `start` on.
    pub fn iter_from(&self, start: i64) -> Box<dyn Iterator<Item = (i64, &Str)> + '_> {
        match self {
            Indexed::Dense(items) => Box::new((start..).zip(items.get(start as usize..).unwrap_or_default())),
            Indexed::Sparse(items) => Box::new(items.range(start..).map(|(index, item)| (*index, item))),
        }
    }

    pub fn values(&self) -> Vec<Str> {
        match self {
            Indexed::Dense(items) => items.clone(),
            Indexed::Sparse(items) => items.values().cloned().collect(),
        }
    }
}

/// A map that iterates as bash's chained hash table does, since scripts print that order.
///
/// Only the order is modelled: by bucket, and newest first within a bucket.
#[derive(Clone)]
pub struct Assoc {
    items: HashMap<Str, Aged>,
    buckets: u32,
    clock: u64,
}

#[derive(Clone)]
struct Aged {
    value: Str,
    inserted: u64,
}

impl Default for Assoc {
    fn default() -> Assoc {
        Assoc::with_buckets(1024)
    }
}

/// Where bash's tables put a key: by 32-bit FNV-1 over signed bytes.
pub fn bucket_of(key: &[u8], buckets: u32) -> u32 {
    key.iter().fold(2_166_136_261, |hash: u32, &byte| hash.wrapping_mul(16_777_619) ^ byte as i8 as u32) & (buckets - 1)
}

impl Assoc {
    pub fn with_buckets(buckets: u32) -> Assoc {
        Assoc { items: HashMap::default(), buckets, clock: 0 }
    }

    /// An empty map that orders its keys as this one does.
    pub fn emptied(&self) -> Assoc {
        Assoc::with_buckets(self.buckets)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn get(&self, key: &[u8]) -> Option<&Str> {
        self.items.get(key).map(|item| &item.value)
    }

    /// The element at `key`, created empty if there is none.
    pub fn slot(&mut self, key: &Str) -> &mut Str {
        if self.items.len() >= self.buckets as usize * 2 && !self.items.contains_key(key) {
            self.grow();
        }
        self.clock += 1;
        &mut self.items.entry(key.clone()).or_insert(Aged { value: Str::EMPTY, inserted: self.clock }).value
    }

    /// bash moves the entries in iteration order, which reverses each chain.
    fn grow(&mut self) {
        for item in self.items.values_mut() {
            item.inserted = self.clock - item.inserted;
        }
        self.buckets = self.buckets.saturating_mul(4);
    }

    pub fn remove(&mut self, key: &[u8]) {
        self.items.remove(key);
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Str, &Str)> {
        let mut entries: Vec<_> = self.items.iter().collect();
        entries.sort_by_cached_key(|(key, item)| (bucket_of(key, self.buckets), Reverse(item.inserted)));
        entries.into_iter().map(|(key, item)| (key, &item.value))
    }
}
