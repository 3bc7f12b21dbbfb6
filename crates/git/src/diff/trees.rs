//! Compares two trees, entering only what differs.

use std::cmp::Ordering;

use crate::prelude::*;
use crate::store::tree::{TreeEntry, check_depth, corrupt};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Depth {
    #[default]
    Files,
    /// A directory that differs is one change.
    Top,
    /// Files, and the directories that hold them.
    All,
}

/// Takes a change, and says whether to go on.
type Sink<'a> = &'a mut dyn FnMut(Change) -> bool;

impl Repo {
    fn compare_below(&self, ids: [Id; 2], prefix: &[u8], paths: &Pathspec, depth: Depth, sink: Sink) -> Result<bool> {
        check_depth(prefix)?;
        let data = [self.store.read_as(ids[0], Kind::Tree)?, self.store.read_as(ids[1], Kind::Tree)?];
        let mut rest = [&data[0][..], &data[1][..]];
        loop {
            let parse = |side: usize| {
                (!rest[side].is_empty())
                    .then(|| TreeEntry::parse(rest[side]).ok_or_else(|| corrupt(ids[side])))
                    .transpose()
            };
            let old = parse(0)?;
            if let Some((_, length)) = old.filter(|old| rest[1].starts_with(&rest[0][..old.1])) {
                rest = rest.map(|rest| &rest[length..]);
                continue;
            }
            let (old, new) = match (old, parse(1)?) {
                (Some(old), Some(new)) => match old.0.order(&new.0) {
                    Ordering::Less => (Some(old), None),
                    Ordering::Greater => (None, Some(new)),
                    Ordering::Equal => (Some(old), Some(new)),
                },
                either => either,
            };
            let Some((entry, _)) = old.or(new) else { return Ok(true) };
            rest = [(rest[0], old), (rest[1], new)].map(|(rest, found)| &rest[found.map_or(0, |found| found.1)..]);
            let [old, new] = [old, new].map(|found| found.map_or(Version::ABSENT, |found| found.0.version));
            let (path, is_tree) = ([prefix, entry.name].concat(), entry.version.mode == Mode::Tree);
            if old == new || !(if is_tree { paths.may_match_below(&path) } else { paths.matches(&path) }) {
                continue;
            }
            if (!is_tree || depth != Depth::Files) && !sink(Change::new(&path, old, new)) {
                return Ok(false);
            }
            let below = [old, new].map(|version| if version.exists() { version.id } else { Id::EMPTY_TREE });
            if is_tree && depth != Depth::Top && !self.compare_below(below, &cat!(path, "/"), paths, depth, sink)? {
                return Ok(false);
            }
        }
    }

    pub fn compare_trees(&self, old: Id, new: Id, paths: &Pathspec, depth: Depth) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        if old != new {
            self.compare_below([old, new], b"", paths, depth, &mut |change| {
                changes.push(change);
                true
            })?;
        }
        Ok(changes)
    }

    /// The files that differ, in the order of the index.
    pub fn diff_trees(&self, old: Id, new: Id, paths: &Pathspec) -> Result<Vec<Change>> {
        self.compare_trees(old, new, paths, Depth::Files)
    }

    pub fn trees_differ(&self, old: Id, new: Id, paths: &Pathspec) -> Result<bool> {
        Ok(old != new && !self.compare_below([old, new], b"", paths, Depth::Files, &mut |_| false)?)
    }
}
