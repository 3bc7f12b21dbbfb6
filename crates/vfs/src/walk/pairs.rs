//! Two trees side by side, for comparing them.

use std::collections::BTreeMap;

use crate::{Errno, Fs, path};

/// A name that one tree has, or both.
#[derive(Debug)]
pub struct Pair {
    /// Where it is in each tree, or would be.
    pub paths: [Vec<u8>; 2],
    /// Which trees have it.
    pub present: [bool; 2],
}

/// Why two directories were not entered, and for which side.
#[derive(Debug)]
pub enum Refusal {
    /// Neither leads anywhere new.
    Loop(usize),
    /// It cannot be listed.
    Unreadable(usize, Errno),
}

struct Level {
    paths: [Vec<u8>; 2],
    identities: [Option<(u64, u64)>; 2],
    /// What is left, last first.
    names: Vec<[Option<Vec<u8>>; 2]>,
}

/// A cursor over two trees, depth first. It goes only into the directories that the caller [enters](Self::enter).
pub struct Pairs<'p> {
    fs: Fs<'p>,
    levels: Vec<Level>,
}

impl<'p> Fs<'p> {
    /// A cursor that has entered nothing yet.
    pub fn pairs(&self) -> Pairs<'p> {
        Pairs { fs: self.clone(), levels: Vec::new() }
    }
}

impl Pairs<'_> {
    /// The directories that hold the last pair. There are none above the roots.
    pub fn parents(&self) -> Option<&[Vec<u8>; 2]> {
        self.levels.last().map(|level| &level.paths)
    }

    /// Has the entries of `directories` come next. A side that is not present counts as empty.
    ///
    /// Names are paired and ordered by their `key`, and one that has none is left out.
    pub fn enter(&mut self, directories: Pair, key: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Result<(), Refusal> {
        let Pair { paths, present } = directories;
        let (mut identities, mut groups) = ([None; 2], BTreeMap::<_, [Vec<_>; 2]>::new());
        for side in (0..2).filter(|&side| present[side]) {
            let unreadable = |errno| Refusal::Unreadable(side, errno);
            identities[side] = self.fs.metadata(&paths[side]).map_err(unreadable)?.identity();
            for entry in self.fs.read_dir(&paths[side]).map_err(unreadable)? {
                if let Some(key) = key(&entry.name) {
                    groups.entry(key).or_default()[side].push(entry.name);
                }
            }
        }
        // While one side still leads somewhere new, the walk ends with that side.
        let is_above = |side: usize| self.levels.iter().any(|up| up.identities[side] == identities[side]);
        let is_old = |side: usize| !present[side] || (identities[side].is_some() && is_above(side));
        if is_old(0) && is_old(1) {
            return Err(Refusal::Loop((!present[0]).into()));
        }
        let pair_up = |[old, new]: [Vec<Vec<u8>>; 2]| {
            (0..old.len().max(new.len())).map(move |at| [old.get(at).cloned(), new.get(at).cloned()])
        };
        self.levels.push(Level { paths, identities, names: groups.into_values().flat_map(pair_up).rev().collect() });
        Ok(())
    }

    /// Moves on. Fails only if the process has been killed.
    pub fn advance(&mut self) -> Result<Option<Pair>, Errno> {
        self.fs.caller.check()?;
        while let Some(level) = self.levels.last_mut() {
            if let Some(names) = level.names.pop() {
                let name = |side: usize| names[side].as_deref().or(names[1 - side].as_deref()).unwrap_or_default();
                let paths = [0, 1].map(|side| path::join(&level.paths[side], name(side)));
                return Ok(Some(Pair { paths, present: names.map(|name| name.is_some()) }));
            }
            self.levels.pop();
        }
        Ok(None)
    }
}
