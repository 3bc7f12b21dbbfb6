//! What renamed files and directories mean for a merge.

use super::{Merge, Slot};
use crate::diff::renames::{FULL, Renames};
use crate::prelude::*;

impl Merge<'_> {
    /// Pairs the files that `side` has removed with those that it has added. As in git, a file that was changed as well
    /// is looked for only if the other side has touched it, or has added to a directory that went with it.
    pub(super) fn find_renames(&mut self, side: usize, changes: Vec<Change>) -> Result {
        let mut lost = HashSet::default();
        let added = self.slots.iter().filter(|(_, slot)| {
            slot.versions[3 - side].exists() && !slot.versions[0].exists() && !slot.versions[side].exists()
        });
        for directory in added.filter_map(|(path, _)| ancestors(path).next_back()).collect::<HashSet<_>>() {
            if self.repo.lookup(self.trees[side], directory)?.mode != Mode::Tree {
                lost.insert(directory);
            }
        }
        let matters = |change: &Change| {
            self.slots[&change.path].versions[3 - side] != change.old
                || ancestors(&change.path).any(|above| lost.contains(above))
        };
        self.seeks_renames[side] = changes.iter().any(|change| change.status == b'D' && matters(change));
        let Some(settings) = self.options.renames.filter(|_| self.seeks_renames[side]) else { return Ok(()) };
        let exact = self.repo.find_renames(changes, Renames { min_score: FULL, ..settings }, None)?;
        let (mut paired, mut rest): (Vec<_>, Vec<_>) = exact.into_iter().partition(|change| change.from.is_some());
        rest.retain(|change| change.status != b'D' || matters(change));
        paired.extend(self.repo.find_renames(rest, settings, None)?);
        self.renames[side] = paired.into_iter().filter_map(|change| Some((change.from?, change.path))).collect();
        Ok(())
    }
    /// Where `side` has moved directories that it no longer has: to where most of their files went.
    fn moved_directories(&self, side: usize) -> Result<BTreeMap<Vec<u8>, Vec<u8>>> {
        let mut votes: BTreeMap<&[u8], BTreeMap<&[u8], usize>> = BTreeMap::new();
        for (old, new) in &self.renames[side] {
            let mut targets = ancestors(new).rev().chain([&b""[..]]);
            for from in ancestors(old).rev() {
                let Some(to) = targets.next() else { break };
                *votes.entry(from).or_default().entry(to).or_default() += 1;
                if split_path(from).1 != split_path(to).1 {
                    break;
                }
            }
        }
        let mut moved = BTreeMap::new();
        for (from, targets) in votes {
            let most = targets.values().max();
            if let [(to, _)] = targets.iter().filter(|target| Some(target.1) == most).collect::<Vec<_>>()[..]
                && self.repo.lookup(self.trees[side], from)?.mode != Mode::Tree
            {
                moved.insert(from.to_vec(), to.to_vec());
            }
        }
        Ok(moved)
    }

    /// Moves what one side has added to a directory that the other has renamed.
    pub(super) fn follow_directories(&mut self) -> Result {
        let (config, labels) = (self.repo.config(), &self.options.labels);
        if self.options.depth > 0 || self.options.ignores_directories || config.is_off("merge.directoryrenames") {
            return Ok(());
        }
        let moved = [BTreeMap::new(), self.moved_directories(1)?, self.moved_directories(2)?];
        for (side, other) in [(1, 2), (2, 1)].into_iter().filter(|sides| !moved[sides.1].is_empty()) {
            let is_added = |slot: &Slot| {
                slot.versions[side].exists() && !slot.versions[0].exists() && !slot.versions[other].exists()
            };
            let added: Vec<Vec<u8>> =
                self.slots.iter().filter(|slot| is_added(slot.1)).map(|slot| slot.0.clone()).collect();
            // A directory counts as renamed only if a file was added to it directly.
            let used: HashSet<&[u8]> = added.iter().filter_map(|path| ancestors(path).next_back()).collect();
            for path in &added {
                let is_used = |from: &[u8]| {
                    used.iter().any(|directory| *directory == from) || ancestors(from).any(|above| used.contains(above))
                };
                let Some((from, to)) = ancestors(path).rev().find_map(|from| moved[other].get_key_value(from)) else {
                    continue;
                };
                let target = path::join(to, &path[from.len() + 1..]);
                if !is_used(from)
                    || moved[side].contains_key(to)
                    || self.repo.lookup(self.trees[side], &target)?.exists()
                {
                    continue;
                }
                let version = std::mem::take(&mut self.slot(path).versions[side]);
                let is_disputed = !config.is_on("merge.directoryrenames");
                let slot = self.slot(&target);
                (slot.versions[side], slot.names[side], slot.is_disputed) = (version, path.clone(), is_disputed);
                let renamed = self.renames[side].iter_mut().find(|rename| rename.1 == path);
                let what = renamed.as_ref().map_or_else(
                    || cat!(path, " added in ", labels[side]),
                    |rename| cat!(rename.0, " renamed to ", path, " in ", labels[side], ","),
                );
                renamed.into_iter().for_each(|rename| rename.1.clone_from(&target));
                let place = cat!(what, " inside a directory that was renamed in ", labels[other]);
                self.note(
                    &target,
                    match is_disputed {
                        true => cat!(
                            "CONFLICT (file location): ",
                            place,
                            ", suggesting it should perhaps be moved to ",
                            target,
                            "."
                        ),
                        false => cat!("Path updated: ", place, "; moving it to ", target, "."),
                    },
                );
            }
        }
        Ok(())
    }

    /// Brings the versions of each renamed file together at its new path.
    pub(super) fn follow_renames(&mut self) -> Result {
        let (renames, labels) = (std::mem::take(&mut self.renames), &self.options.labels);
        for (side, other, old, new) in [(1, 2), (2, 1)]
            .into_iter()
            .flat_map(|(side, other)| renames[side].iter().map(move |(old, new)| (side, other, old, new)))
        {
            let source = self.slot(old).clone();
            let mut moved = source.clone();
            (moved.versions[side], moved.names[side]) =
                (self.slot(new).versions[side], self.slot(new).names[side].clone());
            let collides = self.slot(new).versions[other].exists();
            match renames[other].get(old) {
                Some(_) if side == 2 => {}
                Some(theirs) if theirs == new => {
                    (self.slot(new).versions[0], self.slot(new).names[0]) = (source.versions[0], old.clone())
                }
                Some(theirs) => {
                    (moved.versions[2], moved.names[2]) = (self.slot(theirs).versions[2], theirs.clone());
                    let (merged, is_clean) = self.merge_contents(old, &moved, 1)?;
                    for (side, path) in [(1, new), (2, theirs)] {
                        let kept = if !is_clean && merged == moved.versions[1] { moved.versions[side] } else { merged };
                        (self.slot(path).versions[side], self.slot(path).is_disputed) = (kept, true);
                    }
                    self.slot(old).is_disputed = true;
                    self.note(
                        old,
                        cat!(
                            "CONFLICT (rename/rename): ",
                            old,
                            " renamed to ",
                            new,
                            " in ",
                            labels[1],
                            " and to ",
                            theirs,
                            " in ",
                            labels[2],
                            "."
                        ),
                    );
                }
                None if !source.versions[other].exists() => {
                    if !collides {
                        self.slot(new).versions[0] = source.versions[0];
                    }
                    self.slot(new).is_disputed = true;
                    self.note(
                        new,
                        cat!(
                            "CONFLICT (rename/delete): ",
                            old,
                            " renamed to ",
                            new,
                            " in ",
                            labels[side],
                            ", but deleted in ",
                            labels[other],
                            "."
                        ),
                    );
                }
                None if !source.versions[other].mode.is_same_type(moved.versions[side].mode) => {
                    (self.slot(new).versions[0], self.slot(old).versions[0]) = (source.versions[0], Version::ABSENT);
                    self.slot(new).is_renamed = true;
                }
                None => {
                    if collides {
                        let (merged, is_clean) = self.merge_contents(old, &moved, 1)?;
                        self.slot(new).versions[side] = merged;
                        if !is_clean {
                            let rest = " has content conflicts AND collides with another path; this may result in nested conflict markers.";
                            self.note(
                                new,
                                cat!("CONFLICT (rename involved in collision): rename of ", old, " -> ", new, rest),
                            );
                        }
                    } else {
                        *self.slot(new) = Slot { is_disputed: self.slot(new).is_disputed, ..moved };
                    }
                    self.slot(old).versions = Default::default();
                }
            }
        }
        Ok(())
    }
}
