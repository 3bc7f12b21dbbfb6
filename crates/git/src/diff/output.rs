//! From a list of changes to what is printed: pairing, filters, and each format in turn.

use super::options::{DiffOptions, Pickaxe};
use super::stat;
use crate::prelude::*;

impl DiffOptions {
    fn is_picked(&self, repo: &Repo, change: &Change, pickaxe: &Pickaxe) -> Result<bool> {
        match pickaxe {
            Pickaxe::Object(id) => Ok(change.old.id == *id || change.new.id == *id),
            _ if change.old.id == change.new.id => Ok(false),
            Pickaxe::Count(regex) => {
                let [old, new] = repo
                    .both_contents(change)?
                    .map(|text| regex.matches(&text).try_fold(0, |count, found| found.map(|_| count + 1)));
                Ok(old? != new?)
            }
            Pickaxe::Lines(regex) => {
                let texts = repo.both_contents(change)?;
                if !self.as_text && repo.is_binary_diff(&change.path, &texts)? {
                    return Ok(false);
                }
                let (old, new) = (lines(&texts[0]), lines(&texts[1]));
                let edits = super::line_edits(repo, &old, &new, Default::default())?;
                let mut changed = edits.into_iter().flat_map(|edit| old[edit.old].iter().chain(&new[edit.new]));
                Ok(changed.try_fold(false, |found, line| if found { Ok(true) } else { regex.is_match(chomp(line)) })?)
            }
        }
    }

    /// Reverses, pairs and filters changes as the options say.
    pub fn refine(&self, repo: &Repo, mut changes: Vec<Change>, old_tree: Option<Id>) -> Result<Vec<Change>> {
        let is_skipped = |change: &Change| {
            self.filter.skips_submodules && [change.old.mode, change.new.mode].contains(&Mode::Submodule)
        };
        changes.retain(|change| change.path.starts_with(&self.relative) && !is_skipped(change));
        for change in changes.iter_mut().filter(|change| self.is_reversed && change.status != b'U') {
            if change.is_on_disk {
                repo.store.imagine(Kind::Blob, Rc::unwrap_or_clone(repo.new_contents(change)?))?;
            }
            let from = change.from.is_some().then(|| change.path.clone());
            *change = Change { from, ..Change::new(change.old_path(), change.new, change.old) };
        }
        if let Some(renames) = self.renames {
            changes = repo.find_renames(changes, renames, old_tree)?;
        }
        if let Some(pickaxe) = &self.filter.pickaxe {
            let picked =
                changes.iter().map(|change| self.is_picked(repo, change, pickaxe)).collect::<Result<Vec<_>>>()?;
            let keeps_all = self.filter.keeps_all && picked.contains(&true);
            changes = changes.into_iter().zip(picked).filter(|pair| pair.1 || keeps_all).map(|pair| pair.0).collect();
        }
        let statuses = &self.filter.statuses;
        let names_none = !statuses.iter().any(u8::is_ascii_uppercase);
        changes.retain(|change| {
            (names_none || statuses.contains(&change.status)) && !statuses.contains(&change.status.to_ascii_lowercase())
        });
        if !self.filter.order.is_empty() {
            let names = |pattern: &Vec<u8>, path: &[u8]| {
                ancestors(path).chain([path]).any(|path| fnmatch(pattern, path, false))
            };
            changes.sort_by_cached_key(|change| {
                self.filter.order.iter().take_while(|pattern| !names(pattern, &change.path)).count()
            });
        }
        if let Some((first, rotates)) = &self.filter.first {
            let before: Vec<_> =
                changes.drain(..changes.iter().position(|change| change.path >= *first).unwrap_or(0)).collect();
            changes.extend(before.into_iter().filter(|_| *rotates));
        }
        Ok(changes)
    }

    /// The old and the new path, as they are shown.
    pub fn names<'a>(&self, change: &'a Change) -> [&'a [u8]; 2] {
        [change.old_path(), &change.path].map(|path| path.strip_prefix(&self.relative[..]).unwrap_or(path))
    }

    fn listing(&self, repo: &Repo, change: &Change) -> Result<Vec<u8>> {
        let ([old, new], tab) = (self.names(change), if self.nul { "\0" } else { "\t" });
        let mut out = Vec::new();
        if self.raw {
            let short = |id| repo.abbreviate_to(id, self.abbrev);
            let old = if change.status == b'U' && change.is_on_disk { Version::ABSENT } else { change.old };
            put!(
                out,
                ":",
                old.mode,
                " ",
                change.new.mode,
                " ",
                short(old.id)?,
                " ",
                short(if change.is_on_disk { Id::NULL } else { change.new.id })?,
                " "
            );
        }
        if self.only != Some("name-only") {
            put!(out, change.status as char, (change.similarity > 0).then(|| format!("{:03}", change.similarity)), tab);
            if matches!(change.status, b'R' | b'C') {
                put!(out, if self.nul { old.to_vec() } else { repo.quote(old) }, tab);
            } else {
                return Ok(cat!(out, repo.listed(if change.old.exists() { old } else { new }, self.nul)));
            }
        }
        Ok(cat!(out, repo.listed(new, self.nul)))
    }

    /// Gives `out` each format in turn, and says whether `--check` found a fault.
    pub fn write(&self, repo: &Repo, changes: &[Change], out: &mut dyn FnMut(&[u8]) -> Result) -> Result<bool> {
        let (mut head, mut has_faults) = (Vec::new(), false);
        for change in changes.iter().filter(|_| self.raw || self.only.is_some()) {
            head.extend(if self.only == Some("check") {
                self.check(repo, change)?
            } else {
                self.listing(repo, change)?
            });
            has_faults = self.only == Some("check") && !head.is_empty();
        }
        if self.counts_lines() {
            head.extend(stat::all(repo, self, changes)?);
        }
        let mut unseparated = 0;
        if let Some(parameters) = &self.dirstat {
            let text = stat::by_directory(repo, self, changes, parameters)?;
            // Alone, this is followed by no blank line.
            unseparated = if parameters.contains("lines") { 0 } else { text.len() };
            head.extend(text);
        }
        for change in changes.iter().filter(|_| self.summary) {
            head.extend(stat::summary(repo, change));
        }
        put!(head, (self.patch && head.len() > unseparated).then_some(if self.nul { "\0" } else { "\n" }));
        out(&head)?;
        if let Some(style) = self.moved.filter(|_| self.patch) {
            return out(&self.with_moves(repo, changes, style)?).map(|()| has_faults);
        }
        for change in changes.iter().filter(|_| self.patch) {
            out(&self.file_patch(repo, change)?)?;
        }
        Ok(has_faults)
    }

    pub fn text(&self, repo: &Repo, changes: &[Change]) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        self.write(repo, changes, &mut |piece| {
            text.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(text)
    }

    /// The changes between two trees, as text.
    pub fn between(&self, repo: &Repo, old: Id, new: Id) -> Result<Vec<u8>> {
        self.text(repo, &self.refine(repo, repo.diff_trees(old, new, &Pathspec::default())?, Some(old))?)
    }
}
