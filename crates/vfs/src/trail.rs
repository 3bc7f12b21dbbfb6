//! Short cuts into deep directories. Without them a walk by path takes time by the square of its depth.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::Directory;

/// Paths that are less deep are always resolved afresh.
pub(crate) const DEEP: usize = 16;
/// Each stop may hold a descriptor of the host, so only these are kept: the nearest few, and every so many.
const NEAR: usize = 4;
const STRIDE: usize = 32;
/// A copy goes down two trees at once.
const MAX_CHAINS: usize = 3;
/// Nothing tells of a directory that the host moves.
const LIFETIME: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(crate) struct Stop {
    /// How much of the chain's path leads here.
    pub length: usize,
    pub depth: usize,
    pub directory: Arc<dyn Directory>,
}

/// Some of the directories on one path, which is free of links.
#[derive(Default)]
pub(crate) struct Chain {
    path: Vec<u8>,
    stops: Vec<Stop>,
}

fn starts_with_names(path: &[u8], start: &[u8]) -> bool {
    path.strip_prefix(start).is_some_and(|rest| rest.first().is_none_or(|&next| next == b'/'))
}

impl Chain {
    /// The last stop after `start` on the way to `start` + `rest`.
    pub fn nearest(&self, start: &[u8], rest: &[u8]) -> Option<&Stop> {
        let onward = self.path.strip_prefix(start)?;
        let mut stops = self.stops.iter().rev().take_while(|stop| stop.length > start.len());
        stops.find(|stop| starts_with_names(rest, &onward[..stop.length - start.len()]))
    }

    pub fn note(&mut self, path: &[u8], depth: usize, directory: Arc<dyn Directory>) {
        if !starts_with_names(&self.path, path) {
            let kept = self.nearest(b"", path).map_or(0, |stop| stop.length);
            self.stops.retain(|stop| stop.length <= kept);
            self.path = path.to_vec();
        }
        let is_useful = |stop: &Stop| stop.depth.is_multiple_of(STRIDE) || stop.depth.abs_diff(depth) <= NEAR;
        self.stops.retain(|stop| stop.depth != depth && is_useful(stop));
        let at = self.stops.partition_point(|stop| stop.depth < depth);
        self.stops.insert(at, Stop { length: path.len(), depth, directory });
    }

    /// Drops the stops at and below `path`.
    pub fn forget(&mut self, path: &[u8]) {
        if starts_with_names(&self.path, path) {
            self.stops.retain(|stop| stop.length < path.len());
        }
    }
}

/// The chains of one filesystem.
#[derive(Default)]
pub(crate) struct Trails {
    chains: Mutex<Vec<(Instant, Chain)>>,
    is_used: AtomicBool,
    /// Counts what was forgotten, so that a walk that began earlier notes nothing.
    generation: AtomicU64,
}

impl Trails {
    pub fn generation(&self) -> u64 {
        self.generation.load(SeqCst)
    }

    pub fn is_used(&self) -> bool {
        self.is_used.load(SeqCst)
    }

    pub fn nearest(&self, start: &[u8], rest: &[u8]) -> Option<Stop> {
        let mut chains = self.chains.lock();
        chains.retain(|(born, _)| born.elapsed() < LIFETIME);
        chains.iter().filter_map(|(_, chain)| chain.nearest(start, rest)).max_by_key(|stop| stop.length).cloned()
    }

    pub fn note(&self, generation: u64, path: &[u8], depth: usize, directory: Arc<dyn Directory>) {
        let mut chains = self.chains.lock();
        self.is_used.store(true, SeqCst);
        if generation != self.generation() {
            return;
        }
        let parent = crate::path::dirname(path);
        if let Some((_, chain)) = chains.iter_mut().find(|(_, chain)| starts_with_names(&chain.path, parent)) {
            return chain.note(path, depth, directory);
        }
        chains.truncate(MAX_CHAINS - 1);
        chains.insert(0, (Instant::now(), Chain::default()));
        chains[0].1.note(path, depth, directory);
    }

    /// Drops what leads through `path`. The empty path stands for all.
    pub fn forget(&self, path: &[u8]) {
        self.generation.fetch_add(1, SeqCst);
        if self.is_used() {
            let mut chains = self.chains.lock();
            chains.iter_mut().for_each(|(_, chain)| chain.forget(path));
            chains.retain(|(_, chain)| !chain.stops.is_empty());
            self.is_used.store(!chains.is_empty(), SeqCst);
        }
    }
}
