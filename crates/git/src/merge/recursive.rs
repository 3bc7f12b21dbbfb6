//! `am -3` still merges with git's older `recursive` strategy. It differs from `ort` in its words, in how it stages
//! some conflicts, and in two settings. So the outcome of `ort` is restated here.

use super::{MergeOptions, Merged};
use crate::prelude::*;

/// Sides are numbered 0 for the base, 1 for ours, 2 for theirs.
struct Restatement<'a> {
    repo: &'a Repo,
    labels: &'a [Vec<u8>; 3],
    trees: [Id; 3],
    /// For each side, old paths by new ones.
    sources: [BTreeMap<Vec<u8>, Vec<u8>>; 3],
    /// For each side, new paths by old ones.
    targets: [BTreeMap<Vec<u8>, Vec<u8>>; 3],
    merged: Merged,
    edits: Vec<(Vec<u8>, Version)>,
}

/// Whether the outcome had to be made from both sides, and not just taken from one.
fn needs_merging([base, ours, theirs]: [Version; 3]) -> bool {
    let modes_clash = ours.mode != theirs.mode && ours.mode != base.mode && theirs.mode != base.mode;
    ours.mode.is_same_type(theirs.mode) && (modes_clash || (ours.id != base.id && theirs.id != base.id))
}

impl Restatement<'_> {
    fn file(&self, side: usize, path: &[u8]) -> Result<Version> {
        Ok(Some(self.repo.lookup(self.trees[side], path)?).filter(|found| found.mode != Mode::Tree).unwrap_or_default())
    }

    fn say(&mut self, line: Vec<u8>) {
        put!(self.merged.report, line, "\n");
    }

    /// The name that `ort` has given to the file of `side`, where `path` was taken.
    fn aside(&self, path: &[u8], side: usize) -> Option<Vec<u8>> {
        let stem = cat!(path, "~", self.labels[side].replace("/", "_"));
        self.merged
            .conflicts
            .range(stem.clone()..)
            .next()
            .map(|found| found.0.clone())
            .filter(|name| name.starts_with(&stem))
    }

    /// A file that `side` has where the other has a directory is staged in place, and its copy is left untracked.
    fn meets_directory(&mut self, path: &[u8], side: usize, aside: Vec<u8>) {
        let labels = self.labels;
        let stages = self.merged.conflicts.insert(aside.clone(), [Version::ABSENT; 3]).unwrap_or_default();
        self.merged.conflicts.insert(path.to_vec(), stages);
        let (kept, gone) = (&labels[side], &labels[3 - side]);
        self.say(if stages[0].exists() {
            let what = cat!(path, " deleted in ", gone, " and modified in ", kept);
            cat!("CONFLICT (modify/delete): ", what, ". Version ", kept, " of ", path, " left in tree at ", aside, ".")
        } else {
            let kind = if side == 1 { "file/directory" } else { "directory/file" };
            let what = cat!("There is a directory with name ", path, " in ", gone);
            cat!("CONFLICT (", kind, "): ", what, ". Adding ", path, " as ", aside)
        });
    }

    /// Both sides have something at `path`, from whichever names.
    fn both_have(&mut self, path: &[u8], versions: [Version; 3]) {
        if versions[1] == versions[2] {
            return;
        }
        if !versions[1].mode.is_same_type(versions[2].mode) {
            for aside in [1, 2].map(|side| self.aside(path, side)).into_iter().flatten() {
                self.merged.conflicts.remove(&aside);
                self.edits.push((aside, Version::ABSENT));
            }
            self.edits.push((path.to_vec(), versions[if versions[1].mode.is_regular() { 1 } else { 2 }]));
            self.merged.conflicts.insert(path.to_vec(), versions);
        }
        let merging = needs_merging(versions).then(|| cat!("Auto-merging ", path, "\n"));
        let conflict = |kind| {
            self.merged
                .conflicts
                .contains_key(path)
                .then(|| cat!("CONFLICT (", kind, "): Merge conflict in ", path, "\n"))
        };
        let lines =
            if versions[0].exists() { cat!(merging, conflict("content")) } else { cat!(conflict("add/add"), merging) };
        self.merged.report.extend(lines);
    }

    /// `side` has renamed `old` to `path`.
    fn renamed(&mut self, old: &[u8], path: &[u8], side: usize) -> Result {
        let (labels, other) = (self.labels, 3 - side);
        let mut versions = [self.file(0, old)?; 3];
        versions[side] = self.file(side, path)?;
        let elsewhere = self.targets[other].get(old).cloned();
        versions[other] = self.file(other, elsewhere.as_deref().unwrap_or(old))?;
        match elsewhere {
            Some(twin) if twin == path => self.both_have(path, versions),
            // It is told once, at the name that comes first.
            Some(twin) if &twin[..] > path => {}
            Some(twin) => {
                let [ours, theirs] = if side == 1 { [path, &twin] } else { [&twin[..], path] };
                let first = cat!("\"", old, "\"->\"", ours, "\" in branch \"", labels[1]);
                let second = cat!("\"", old, "\"->\"", theirs, "\" in \"", labels[2]);
                self.say(cat!("CONFLICT (rename/rename): Rename ", first, "\" rename ", second, "\""));
                if needs_merging(versions) {
                    self.say(cat!("Auto-merging ", ours, " and ", theirs, ", both renamed from ", old));
                }
                self.merged.conflicts.entry(ours.to_vec()).or_default()[1] = versions[1];
                self.merged.conflicts.entry(theirs.to_vec()).or_default()[2] = versions[2];
            }
            None if self.file(other, path)?.exists() && self.merged.conflicts.contains_key(path) => {
                self.say(match self.sources[other].get(path) {
                    Some(second) => {
                        let halves = [(old, side), (second, other)]
                            .map(|(from, side)| cat!(from, "->", path, " in ", labels[side]));
                        cat!("CONFLICT (rename/rename): Rename ", halves[0], ". Rename ", halves[1])
                    }
                    None => {
                        let what = cat!(old, "->", path, " in ", labels[side]);
                        cat!("CONFLICT (rename/add): Rename ", what, ".  Added ", path, " in ", labels[other])
                    }
                });
                self.say(cat!("Auto-merging ", path));
            }
            None if versions[other].exists() => self.both_have(path, versions),
            None => {
                let what = cat!(old, " deleted in ", labels[other], " and renamed to ", path, " in ", labels[side]);
                self.meets_deletion("rename", &what, path, side);
                self.merged.conflicts.entry(path.to_vec()).and_modify(|stages| stages[0] = Version::ABSENT);
            }
        }
        Ok(())
    }

    fn meets_deletion(&mut self, change: &str, what: &[u8], path: &[u8], side: usize) {
        let outcome = cat!("Version ", self.labels[side], " of ", path, " left in tree.");
        self.say(cat!("CONFLICT (", change, "/delete): ", what, ". ", outcome));
    }

    fn restate(&mut self, path: &[u8]) -> Result {
        let versions @ [base, ours, theirs] = [self.file(0, path)?, self.file(1, path)?, self.file(2, path)?];
        let (labels, side) = (self.labels, if ours.exists() { 1 } else { 2 });
        let is_one_sided = ours.exists() != theirs.exists();
        if is_one_sided && let Some(aside) = self.aside(path, side) {
            self.meets_directory(path, side, aside);
        } else if let Some((old, side)) =
            [1, 2].iter().find_map(|&side| Some((self.sources[side].get(path)?.clone(), side)))
        {
            self.renamed(&old, path, side)?;
        } else if self.targets.iter().any(|targets| targets.contains_key(path)) {
            // Its new name speaks for it.
        } else if ours.exists() && theirs.exists() {
            if base != ours && base != theirs {
                self.both_have(path, versions);
            }
        } else if is_one_sided && self.merged.conflicts.contains_key(path) {
            let what = cat!(path, " deleted in ", labels[3 - side], " and modified in ", labels[side]);
            self.meets_deletion("modify", &what, path, side);
        } else if base.exists() && ours.exists() {
            self.say(cat!("Removing ", path));
        } else if is_one_sided && !base.exists() {
            for above in ancestors(path) {
                if self.file(3 - side, above)?.exists() {
                    self.say(cat!("Adding ", path));
                }
            }
        }
        Ok(())
    }
}

impl Repo {
    /// As [`merge_trees`](Self::merge_trees). A conflict with no stages is a file that is written but not tracked.
    pub fn merge_trees_recursively(&self, trees: [Id; 3], options: &MergeOptions) -> Result<Merged> {
        let mut older = MergeOptions { ignores_directories: true, ..options.clone() };
        if self.config().get("diff.algorithm").is_none() {
            older.lines.algorithm = sunaba_diff::git::Algorithm::Myers;
        }
        let mut merged = self.merge_trees(trees, &older)?;
        let report = std::mem::take(&mut merged.report);
        report.lines_with_terminator().filter(|line| line.starts_with(b"warning: ")).for_each(|line| self.report(line));
        let (sources, targets, edits) = Default::default();
        let mut all = Restatement { repo: self, labels: &options.labels, trees, sources, targets, merged, edits };
        let mut paths = BTreeSet::new();
        for side in [1, 2] {
            let changes = self.diff_trees(trees[0], trees[side], &Pathspec::default())?;
            paths.extend(changes.iter().map(|change| change.path.clone()));
            let renames = options.renames.map(|settings| self.find_renames(changes, settings, None)).transpose()?;
            for (old, new) in renames.into_iter().flatten().filter_map(|change| Some((change.from?, change.path))) {
                all.sources[side].insert(new.clone(), old.clone());
                all.targets[side].insert(old, new);
            }
        }
        paths.iter().rev().try_for_each(|path| all.restate(path))?;
        let edits: Vec<_> = all.edits.iter().map(|(path, version)| (&path[..], *version)).collect();
        Ok(Merged { tree: self.edit_tree(all.merged.tree, &edits)?, ..all.merged })
    }
}
