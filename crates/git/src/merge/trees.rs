//! Merges trees with the outcome of git's `ort` strategy. Sides are numbered 0 for the base, 1 for ours, 2 for theirs.

use super::text::Favor;
use super::{MergeOptions, Merged};
use crate::prelude::*;

/// What meets at one path of the result.
#[derive(Clone, Default)]
struct Slot {
    versions: [Version; 3],
    /// Where each came from.
    names: [Vec<u8>; 3],
    /// It is in conflict for where it is, whatever its contents.
    is_disputed: bool,
}

struct Merge<'a> {
    repo: &'a Repo,
    options: &'a MergeOptions,
    trees: [Id; 3],
    slots: BTreeMap<Vec<u8>, Slot>,
    /// For each side, new paths by old ones.
    renames: [BTreeMap<Vec<u8>, Vec<u8>>; 3],
    results: BTreeMap<Vec<u8>, Version>,
    conflicts: BTreeMap<Vec<u8>, [Version; 3]>,
    messages: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Merge<'_> {
    fn note(&mut self, path: &[u8], message: Vec<u8>) {
        put!(*self.messages.entry(path.to_vec()).or_default(), message, "\n");
    }

    fn slot(&mut self, path: &[u8]) -> &mut Slot {
        self.slots
            .entry(path.to_vec())
            .or_insert_with(|| Slot { names: [(); 3].map(|()| path.to_vec()), ..Slot::default() })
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
    fn follow_directories(&mut self) -> Result {
        let (config, labels) = (self.repo.config(), &self.options.labels);
        if self.options.depth > 0 || config.is_off("merge.directoryrenames") {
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
    fn follow_renames(&mut self) -> Result {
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

    /// Merges two files of the same type, and says whether it went cleanly.
    fn merge_contents(&mut self, path: &[u8], slot: &Slot, extra: usize) -> Result<(Version, bool)> {
        let ([base, ours, theirs], options) = (slot.versions, self.options);
        let (mode, mut is_clean) = if ours.mode == theirs.mode || ours.mode == base.mode {
            (theirs.mode, true)
        } else {
            (ours.mode, theirs.mode == base.mode)
        };
        let id = if ours.id == theirs.id || ours.id == base.id {
            theirs.id
        } else if theirs.id == base.id {
            ours.id
        } else if mode.is_regular() {
            let mut named = options.clone();
            if slot.names.iter().any(|name| *name != slot.names[0]) {
                named.labels.iter_mut().zip(&slot.names).for_each(|(label, name)| put!(*label, ":", name));
            }
            let data = [
                self.repo.contents(if base.mode.is_regular() { base } else { Version::ABSENT })?,
                self.repo.contents(ours)?,
                self.repo.contents(theirs)?,
            ];
            let merged =
                self.repo.merge_file(path, data.each_ref().map(|data| &data[..]), &named, extra + 2 * options.depth)?;
            if merged.is_binary && !merged.is_clean {
                self.note(
                    path,
                    cat!(
                        "warning: Cannot merge binary files: ",
                        path,
                        " (",
                        named.labels[1],
                        " vs. ",
                        named.labels[2],
                        ")"
                    ),
                );
            }
            self.note(path, cat!("Auto-merging ", path));
            is_clean &= merged.is_clean;
            self.repo.store.write(Kind::Blob, &merged.data)?
        } else if options.depth > 0 {
            return Ok((base, false));
        } else {
            is_clean &= options.favor.is_some() && mode == Mode::Link;
            if is_clean && options.favor == Some(Favor::Theirs) { theirs.id } else { ours.id }
        };
        Ok((Version { mode, id }, is_clean))
    }

    /// A free path beside `path`, for the file of `side`.
    fn aside(&self, path: &[u8], side: usize) -> Result<Vec<u8>> {
        let stem = cat!(path, "~", self.options.labels[side].replace("/", "_"));
        let (mut name, mut number) = (stem.clone(), 0);
        while self.slots.contains_key(&name) || self.repo.lookup(self.trees[1], &name)?.exists() {
            name = cat!(stem, "_", number);
            number += 1_usize;
        }
        Ok(name)
    }

    fn resolve(&mut self, mut path: Vec<u8>, slot: &Slot) -> Result {
        let ([base, ours, theirs], labels) = (slot.versions, &self.options.labels);
        let is_one_sided = ours.exists() != theirs.exists();
        let plain = if slot.is_disputed && is_one_sided && base.exists() {
            None
        } else if ours == theirs || base == theirs {
            Some(ours)
        } else {
            (base == ours).then_some(theirs)
        };
        let present = if ours.exists() { 1 } else { 2 };
        let mut is_clean = !slot.is_disputed;
        let directory = cat!(path, "/");
        let is_directory = self
            .results
            .range(directory.clone()..)
            .take_while(|found| found.0.starts_with(&directory))
            .any(|found| found.1.exists());
        if is_directory && plain.is_none_or(Version::exists) {
            let side = if self.repo.lookup(self.trees[1], &path)?.mode == Mode::Tree { 2 } else { 1 };
            let new = self.aside(&path, side)?;
            self.note(
                &new,
                cat!(
                    "CONFLICT (file/directory): directory in the way of ",
                    path,
                    " from ",
                    labels[side],
                    "; moving it to ",
                    new,
                    " instead."
                ),
            );
            self.results.insert(std::mem::replace(&mut path, new), Version::ABSENT);
            is_clean = false;
        }
        let result = if let Some(version) = plain {
            version
        } else if is_one_sided {
            if !slot.is_disputed || base.id != slot.versions[present].id {
                let (kept, gone) = (&labels[present], &labels[3 - present]);
                self.note(
                    &path,
                    cat!(
                        "CONFLICT (modify/delete): ",
                        path,
                        " deleted in ",
                        gone,
                        " and modified in ",
                        kept,
                        ".  Version ",
                        kept,
                        " of ",
                        path,
                        " left in tree."
                    ),
                );
            }
            is_clean = false;
            slot.versions[if self.options.depth > 0 { 0 } else { present }]
        } else if ours.mode.is_same_type(theirs.mode) {
            let (merged, went_well) = self.merge_contents(&path, slot, 0)?;
            if !went_well {
                let reason = if merged.mode == Mode::Submodule {
                    "submodule"
                } else if base.exists() {
                    "content"
                } else {
                    "add/add"
                };
                self.note(&path, cat!("CONFLICT (", reason, "): Merge conflict in ", path));
            }
            is_clean &= went_well;
            merged
        } else {
            let moves = [false, !theirs.mode.is_regular(), !ours.mode.is_regular()];
            let how_many = if moves[1] && moves[2] { "both" } else { "one" };
            self.note(
                &path,
                cat!(
                    "CONFLICT (distinct types): ",
                    path,
                    " had different types on each side; renamed ",
                    how_many,
                    " of them so each can be recorded somewhere."
                ),
            );
            self.results.insert(path.clone(), Version::ABSENT);
            for side in [1, 2] {
                let (place, version) =
                    (if moves[side] { self.aside(&path, side)? } else { path.clone() }, slot.versions[side]);
                let stages = [0, 1, 2].map(|stage| {
                    Some(slot.versions[stage]).filter(|other| other.mode.is_same_type(version.mode)).unwrap_or_default()
                });
                self.conflicts.insert(place.clone(), stages);
                self.results.insert(place, version);
            }
            return Ok(());
        };
        if !is_clean {
            let is_settled = plain.is_some() && ours.exists() && theirs.exists() && !slot.is_disputed;
            let side = if self.repo.lookup(self.trees[1], &directory)?.mode == Mode::Tree { 2 } else { 1 };
            self.conflicts.insert(
                path.clone(),
                if is_settled {
                    [0, 1, 2].map(|stage| if stage == side { result } else { Version::ABSENT })
                } else {
                    slot.versions
                },
            );
        }
        self.results.insert(path, result);
        Ok(())
    }
}

impl Repo {
    pub fn merge_trees(&self, trees: [Id; 3], options: &MergeOptions) -> Result<Merged> {
        let (slots, renames, results, conflicts, messages) = Default::default();
        let mut merge = Merge { repo: self, options, trees, slots, renames, results, conflicts, messages };
        for side in [1, 2] {
            let changes = self.diff_trees(trees[0], trees[side], &Pathspec::default())?;
            for change in &changes {
                if !merge.slots.contains_key(&change.path) {
                    merge.slot(&change.path).versions = [change.old; 3];
                }
                merge.slot(&change.path).versions[side] = change.new;
            }
            if let Some(settings) = options.renames {
                merge.renames[side] = self
                    .find_renames(changes, settings, None)?
                    .into_iter()
                    .filter_map(|change| Some((change.from?, change.path)))
                    .collect();
            }
        }
        merge.follow_directories()?;
        merge.follow_renames()?;
        // What lies in a directory is settled before a file of the directory's name.
        for (path, slot) in merge.slots.clone().into_iter().rev() {
            self.process.check()?;
            merge.resolve(path, &slot)?;
        }
        let edits: Vec<_> = merge.results.iter().map(|(path, version)| (&path[..], *version)).collect();
        Ok(Merged {
            tree: self.edit_tree(trees[1], &edits)?,
            conflicts: merge.conflicts,
            report: merge.messages.into_values().flatten().collect(),
        })
    }
}
