//! What has changed inside a submodule.

use super::options::DiffOptions;
use crate::history::selection::Selection;
use crate::history::walk::{LEFT, Walk};
use crate::prelude::*;

impl Repo {
    /// Marks, or adds to `changes`, the submodules whose tracked files differ from their own HEAD.
    pub fn add_dirty_submodules(&self, index: &Index, paths: &Pathspec, changes: &mut Vec<Change>) -> Result {
        sunaba_process::stack::check()?;
        let is_chosen =
            |entry: &&Entry| entry.version.mode == Mode::Submodule && entry.stage == 0 && paths.matches(&entry.path);
        for entry in index.entries.iter().filter(is_chosen) {
            let Some(inner) = self.nested(&entry.path)? else { continue };
            if !inner.is_dirty()? {
                continue;
            }
            let at = changes.partition_point(|change| change.path < entry.path);
            if changes.get(at).is_none_or(|change| change.path != entry.path) {
                changes.insert(at, Change::new(&entry.path, entry.version, entry.version));
            }
            changes[at].is_dirty = true;
        }
        Ok(())
    }

    /// Whether any tracked file differs from HEAD.
    pub fn is_dirty(&self) -> Result<bool> {
        let (mut index, all) = (self.index()?, Pathspec::default());
        let mut changes = self.working_changes(self.head_tree()?, &mut index, &all)?;
        self.add_dirty_submodules(&index, &all, &mut changes).map(|()| !changes.is_empty())
    }
}

impl DiffOptions {
    /// `--submodule=log`, or if `shows_patch` `--submodule=diff`.
    pub(super) fn submodule_report(&self, repo: &Repo, change: &Change, shows_patch: bool) -> Result<Vec<u8>> {
        sunaba_process::stack::check()?;
        let (path, [old, new]) = (&change.path, [change.old.id, change.new.id]);
        let mut out = cat!(change.is_dirty.then(|| cat!("Submodule ", path, " contains modified content\n")));
        let inner =
            repo.nested(path)?.filter(|inner| [old, new].iter().all(|&id| id.is_null() || inner.node(id).is_ok()));
        if old != new {
            let both = inner.as_ref().filter(|_| !old.is_null() && !new.is_null());
            let base =
                both.map(|inner| inner.merge_bases(old, &[new])).transpose()?.and_then(|bases| bases.first().copied());
            let ending = match base {
                _ if old.is_null() => " (new submodule)",
                _ if new.is_null() => " (submodule deleted)",
                _ if inner.is_none() => " (commits not present)",
                Some(base) if base == new => " (rewind):",
                _ => ":",
            };
            let dots = if base == Some(old) || base == Some(new) { ".." } else { "..." };
            put!(out, "Submodule ", path, " ", repo.abbreviate(old)?, dots, repo.abbreviate(new)?, ending, "\n");
            if let Some(inner) = both.filter(|_| !shows_patch) {
                let mut selection = Selection { first_parent: true, ..Selection::default() };
                selection.add_word(inner, &cat!(old, "...", new), false)?;
                let mut walk = Walk::new(inner, &selection)?;
                while let Some(id) = walk.next().transpose()? {
                    put!(out, if walk.is(id, LEFT) { "  < " } else { "  > " }, inner.commit(id)?.subject(), "\n");
                }
            }
        }
        if let Some(inner) = inner.filter(|_| shows_patch) {
            let ([from, to], all) =
                ([old, new].map(|id| inner.tree_of(Some(id).filter(|id| !id.is_null()))), Pathspec::default());
            let changes = match change.is_dirty {
                true => inner.working_changes(from?, &mut inner.index()?, &all)?,
                false => inner.diff_trees(from?, to?, &all)?,
            };
            let prefixes = self.prefixes.clone().map(|prefix| cat!(prefix, path, "/"));
            let options = Self { patch: true, prefixes, submodules: self.submodules.clone(), ..Self::default() };
            out.extend(options.text(&inner, &options.refine(&inner, changes, None)?)?);
        }
        Ok(out)
    }
}
