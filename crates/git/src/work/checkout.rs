//! Brings the index and the work tree from one tree to another.

use sunaba_process::OpenOptions;

use super::scan::Scanner;
use crate::names::check_path;
use crate::prelude::*;

impl Repo {
    /// Removes a tracked file, and the directories that this leaves empty. It never goes through a link.
    pub fn remove_working(&self, path: &[u8]) -> Result {
        check_path(path, Mode::Absent)?;
        let fs = self.process.fs();
        match Scanner::new(self).stat(path)? {
            Some(found) if found.is_dir() => _ = fs.remove_dir(&self.work_path(path)),
            Some(_) => fs
                .remove_file(&self.work_path(path))
                .map_err(|errno| fatal!("unable to unlink '", path, "': ", errno))?,
            None => {}
        }
        let unused = ancestors(path).rev().take_while(|directory| !is_below(&self.prefix, directory));
        let _ = unused.map(|directory| self.work_path(directory)).try_for_each(|directory| fs.remove_dir(&directory));
        Ok(())
    }

    /// Makes the directories above `path`, in place of any file or link. Those above `done` are known to be there.
    fn make_parents(&self, path: &[u8], done: &[u8]) -> Result {
        let fs = self.process.fs();
        for directory in ancestors(path).filter(|directory| !is_below(done, directory)) {
            let full = self.work_path(directory);
            match if_present(fs.symlink_metadata(&full), directory)? {
                Some(found) if found.is_dir() => continue,
                Some(_) => fs.remove_file(&full)?,
                None => {}
            }
            fs.create_dir(&full, 0o777)
                .map_err(|errno| fatal!("cannot create directory at '", directory, "': ", errno))?;
        }
        Ok(())
    }

    /// Puts `data` at `path`, in place of whatever is there. A file that is replaced stays whole until then.
    pub fn write_working(
        &self,
        path: &[u8],
        mode: Mode,
        data: Rc<Vec<u8>>,
        previous: &[u8],
    ) -> Result<sunaba_vfs::Metadata> {
        check_path(path, mode)?;
        self.make_parents(path, previous)?;
        self.write_file_at(&self.work_path(path), path, mode, data)
    }

    /// Writes at `full` the file that is tracked as `path`.
    pub fn write_file_at(
        &self,
        full: &[u8],
        path: &[u8],
        mode: Mode,
        data: Rc<Vec<u8>>,
    ) -> Result<sunaba_vfs::Metadata> {
        let fs = self.process.fs();
        let data = if mode.is_regular() { self.to_working(path, data)? } else { data };
        let is_link = mode == Mode::Link && !self.config().is_off("core.symlinks");
        let write = || {
            let old = fs.symlink_metadata(full).ok();
            match old {
                Some(old) if old.is_dir() && mode == Mode::Submodule => return Ok(old),
                Some(old) if old.is_dir() || is_link || mode == Mode::Submodule => fs.remove_all(full)?,
                _ => {}
            }
            let bits = if mode == Mode::Executable { 0o777 } else { 0o666 };
            match mode {
                Mode::Submodule => fs.create_dir(full, 0o777)?,
                _ if is_link => fs.symlink(&data, full)?,
                _ if old.is_none() => {
                    self.process.open(full, &OpenOptions { mode: bits, ..OpenOptions::CREATE_NEW })?.write_all(&data)?
                }
                _ => {
                    let draft = fs.draft(full, bits & !self.process.umask)?;
                    self.process.draft_stream(&draft)?.write_all(&data)?;
                    self.process.commit(draft)?;
                }
            }
            fs.symlink_metadata(full)
        };
        write().map_err(|errno| fatal!("unable to create file ", path, ": ", errno))
    }

    /// Makes the work tree agree with `entries`, which learn how their files look. An absent version removes.
    pub fn write_entries(&self, entries: &mut [Entry]) -> Result {
        for entry in entries.iter() {
            check_path(&entry.path, entry.version.mode)?;
            self.assume_attributes(&entry.path, entry.version)?;
        }
        for entry in entries.iter().filter(|entry| !entry.version.exists() && !entry.skip_worktree) {
            self.remove_working(&entry.path)?;
        }
        let mut previous = Vec::new();
        for entry in entries.iter_mut().filter(|entry| entry.version.exists() && !entry.skip_worktree) {
            let data = if entry.version.mode == Mode::Submodule {
                Rc::default()
            } else {
                self.store.blob(entry.version.id)?
            };
            entry.mark_verified(&self.write_working(&entry.path, entry.version.mode, data, &previous)?);
            previous.clone_from(&entry.path);
        }
        Ok(())
    }

    /// Sets versions in the index and in the work tree.
    pub fn check_out(&self, index: &mut Index, mut updates: Vec<Entry>) -> Result {
        if let Some(sparse) = super::sparse::Sparse::of(self)? {
            for update in &mut updates {
                let known = index.get(&update.path).map(|entry| entry.skip_worktree);
                update.skip_worktree =
                    known.unwrap_or_else(|| !index.contains(&update.path) && !sparse.includes(&update.path));
            }
        }
        self.write_entries(&mut updates)?;
        index.update(updates);
        Ok(())
    }

    /// Makes the index agree with `tree` where `paths` says.
    pub fn reset_index(&self, index: &mut Index, tree: Id, paths: &Pathspec) -> Result {
        let announced = index.entries.iter().filter(|entry| entry.intent_to_add && paths.matches(&entry.path));
        let mut updates: Vec<_> = announced.map(|entry| Entry::new(&entry.path, Version::ABSENT)).collect();
        let sparse = super::sparse::Sparse::of(self)?;
        for change in self.staged_changes(tree, index, paths)? {
            check_path(&change.path, change.old.mode)?;
            let is_left_out = || sparse.as_ref().is_some_and(|sparse| !sparse.includes(&change.path));
            updates.push(Entry {
                skip_worktree: index.get(&change.path).map_or_else(is_left_out, |entry| entry.skip_worktree),
                ..Entry::new(&change.path, change.old)
            });
        }
        index.update(updates);
        if paths.is_empty() {
            index.resolved.clear();
        }
        Ok(())
    }

    /// Makes the index and the tracked files agree with `tree`, whatever is lost, but for changes to skipped files.
    pub fn reset_hard(&self, index: &mut Index, tree: Id) -> Result {
        let all = Pathspec::default();
        let mut wanted: BTreeMap<_, _> =
            self.unstaged_changes(index, &all)?.into_iter().map(|change| (change.path, change.old)).collect();
        wanted.extend(
            index.entries.iter().filter(|entry| entry.intent_to_add).map(|entry| (entry.path.clone(), Version::ABSENT)),
        );
        wanted.extend(self.staged_changes(tree, index, &all)?.into_iter().map(|change| (change.path, change.old)));
        let mut scanner = Scanner::new(self);
        for entry in wanted.keys().filter_map(|path| index.get(path)).filter(|entry| entry.skip_worktree) {
            let found = scanner.version(index, &Entry::new(&entry.path, entry.version))?.0;
            if found.exists() && found != entry.version {
                fail!(128, "Entry '", entry.path, "' not uptodate. Cannot merge.");
            }
        }
        self.check_out(index, wanted.iter().map(|(path, version)| Entry::new(path, *version)).collect())?;
        index.resolved.clear();
        Ok(())
    }

    /// Goes from the tree `from` to `to`, keeping local changes. If one would be lost, nothing is changed, and the
    /// error has status 1. `action` is "checkout", "merge" or "reset".
    pub fn switch_trees(&self, index: &mut Index, from: Id, to: Id, action: &str) -> Result {
        let (updates, staged) = self.plan_switch(index, from, to)?;
        self.check_out_safely(index, updates, staged, action)
    }

    /// Fails where [`switch_trees`](Self::switch_trees) would for "reset", but changes nothing.
    pub fn rehearse_switch(&self, index: &Index, from: Id, to: Id) -> Result {
        let (updates, staged) = self.plan_switch(index, from, to)?;
        self.protect_local_changes(index, &updates, staged, "reset")
    }

    /// What to check out, and the paths at which a staged change is in the way.
    fn plan_switch(&self, index: &Index, from: Id, to: Id) -> Result<(Vec<Entry>, Vec<Vec<u8>>)> {
        // A fresh clone has no index, which is not a wish to delete everything.
        let from = if index.entries.is_empty() && index.written == [0; 2] { Id::EMPTY_TREE } else { from };
        let (mut updates, mut staged) = (Vec::new(), Vec::new());
        for change in self.diff_trees(from, to, &Pathspec::default())? {
            match index.stages(&change.path).first().map_or(Version::ABSENT, |entry| entry.version) {
                current if current == change.new => {}
                current if current == change.old => updates.push(Entry::new(&change.path, change.new)),
                _ => staged.push(change.path),
            }
        }
        Ok((updates, staged))
    }

    /// As [`check_out`](Self::check_out), unless a local change would be lost or `staged` names one that would.
    pub fn check_out_safely(
        &self,
        index: &mut Index,
        updates: Vec<Entry>,
        staged: Vec<Vec<u8>>,
        action: &str,
    ) -> Result {
        self.protect_local_changes(index, &updates, staged, action)?;
        self.check_out(index, updates)?;
        index.resolved.clear();
        Ok(())
    }

    /// As `reset --merge`: drops what is staged or in conflict, and keeps changes that are only in the work tree.
    pub fn reset_merge(&self, index: &mut Index, tree: Id) -> Result {
        let updates = self
            .staged_changes(tree, index, &Pathspec::default())?
            .iter()
            .map(|change| Entry::new(&change.path, change.old))
            .collect();
        self.check_out_safely(index, updates, Vec::new(), "reset")
    }
}
