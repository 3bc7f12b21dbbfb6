//! Merges trees with the outcome of git's `ort` strategy. Sides are numbered 0 for the base, 1 for ours, 2 for theirs.

mod renames;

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
    /// A rename has brought its versions together, so equal ones do not settle it.
    is_renamed: bool,
}

struct Merge<'a> {
    repo: &'a Repo,
    options: &'a MergeOptions,
    trees: [Id; 3],
    slots: BTreeMap<Vec<u8>, Slot>,
    /// For each side, new paths by old ones.
    renames: [BTreeMap<Vec<u8>, Vec<u8>>; 3],
    /// For each side, whether it has removed a file whose new place would matter.
    seeks_renames: [bool; 3],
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
        let plain = if (slot.is_disputed || slot.is_renamed) && is_one_sided && base.exists() {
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
        let side = if is_directory && self.repo.lookup(self.trees[1], &path)?.mode == Mode::Tree { 2 } else { 1 };
        // git also tells of a file that the directory has simply replaced, if it had to look inside for renames.
        let is_told = is_one_sided && self.seeks_renames[3 - side];
        let is_displaced = is_directory && plain.is_none_or(Version::exists);
        if is_displaced || (is_directory && is_told) {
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
            is_clean = !is_displaced;
        }
        let mut is_settled = plain.is_some() && ours.exists() && theirs.exists() && !slot.is_disputed;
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
            is_settled = went_well && is_displaced;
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
        let (slots, renames, seeks_renames, results, conflicts, messages) = Default::default();
        let mut merge =
            Merge { repo: self, options, trees, slots, renames, seeks_renames, results, conflicts, messages };
        let mut each = Vec::new();
        for side in [1, 2] {
            let changes = self.diff_trees(trees[0], trees[side], &Pathspec::default())?;
            for change in &changes {
                if !merge.slots.contains_key(&change.path) {
                    merge.slot(&change.path).versions = [change.old; 3];
                }
                merge.slot(&change.path).versions[side] = change.new;
            }
            each.push(changes);
        }
        (1..).zip(each).try_for_each(|(side, changes)| merge.find_renames(side, changes))?;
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
            report: merge.messages.values().flatten().copied().collect(),
            messages: merge.messages,
        })
    }
}
