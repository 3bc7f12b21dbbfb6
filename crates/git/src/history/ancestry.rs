//! What commits have in common.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::prelude::*;

/// Commits, newest first, and among equals the first that came.
#[derive(Default)]
pub struct Queue {
    heap: BinaryHeap<(i64, Reverse<u64>, Id)>,
    arrivals: u64,
}

impl Queue {
    pub fn push(&mut self, id: Id, time: i64) {
        self.arrivals += 1;
        self.heap.push((time, Reverse(self.arrivals), id));
    }

    pub fn pop(&mut self) -> Option<Id> {
        self.heap.pop().map(|entry| entry.2)
    }

    pub fn newest_time(&self) -> Option<i64> {
        self.heap.peek().map(|entry| entry.0)
    }

    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.heap.iter().map(|entry| entry.2)
    }
}

const OURS: u8 = 1;
const THEIRS: u8 = 2;
const STALE: u8 = 4;
const FOUND: u8 = 8;

impl Repo {
    /// Common ancestors of `one` and any of `others`. With skewed clocks, some may be ancestors of the rest.
    fn common_ancestors(&self, one: Id, others: &[Id]) -> Result<Vec<Id>> {
        let (mut marks, mut queue, mut found) = (HashMap::<Id, u8>::default(), Queue::default(), Vec::new());
        for (id, mark) in [(one, OURS)].into_iter().chain(others.iter().map(|&id| (id, THEIRS))) {
            *marks.entry(id).or_default() |= mark;
            queue.push(id, self.node(id)?.time);
        }
        while queue.ids().any(|id| marks[&id] & STALE == 0) {
            let Some(id) = queue.pop() else { break };
            let mut passed = marks[&id] & !FOUND;
            if passed == OURS | THEIRS {
                found.extend((marks.insert(id, passed | FOUND) == Some(passed)).then_some(id));
                passed |= STALE;
            }
            for &parent in &self.node(id)?.parents {
                let mark = marks.entry(parent).or_default();
                if *mark & passed != passed {
                    *mark |= passed;
                    queue.push(parent, self.node(parent)?.time);
                }
            }
        }
        found.retain(|id| marks[id] & STALE == 0);
        Ok(found)
    }

    /// The best common ancestors of `one` and any of `others`, newest first.
    pub fn merge_bases(&self, one: Id, others: &[Id]) -> Result<Vec<Id>> {
        self.independent(&self.common_ancestors(one, others)?)
    }

    /// Those of `commits` that are not ancestors of another, each once.
    pub fn independent(&self, commits: &[Id]) -> Result<Vec<Id>> {
        let mut kept = Vec::new();
        for &id in commits {
            let others: Vec<Id> = commits.iter().copied().filter(|&other| other != id).collect();
            if !kept.contains(&id) && (others.is_empty() || !self.common_ancestors(id, &others)?.contains(&id)) {
                kept.push(id);
            }
        }
        Ok(kept)
    }

    /// A commit is its own ancestor.
    pub fn is_ancestor(&self, ancestor: Id, descendant: Id) -> Result<bool> {
        Ok(ancestor == descendant || self.common_ancestors(ancestor, &[descendant])?.contains(&ancestor))
    }

    /// The commits that `tips` reach and `hidden` do not, newest first.
    pub fn commits_between(&self, hidden: &[Id], tips: &[Id]) -> Result<Vec<Id>> {
        super::walk::Walk::new(self, &super::selection::Selection::between(hidden, tips))?.collect()
    }

    /// How many commits only `ours` has, and only `theirs`.
    pub fn ahead_and_behind(&self, ours: Id, theirs: Id) -> Result<(usize, usize)> {
        Ok((self.commits_between(&[theirs], &[ours])?.len(), self.commits_between(&[ours], &[theirs])?.len()))
    }
}
