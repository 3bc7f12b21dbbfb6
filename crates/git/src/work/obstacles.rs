//! What a checkout would lose: changes to tracked files, and untracked files in the way.

use super::scan::Scanner;
use super::untracked::Ignores;
use crate::names::check_path;
use crate::prelude::*;

struct Obstacles<'r> {
    repo: &'r Repo,
    index: &'r Index,
    scanner: Scanner<'r>,
    ignores: Ignores,
    staged: Vec<Vec<u8>>,
    modified: Vec<Vec<u8>>,
    /// Those with untracked files in them.
    directories: Vec<Vec<u8>>,
    overwritten: Vec<Vec<u8>>,
    removed: Vec<Vec<u8>>,
}

impl<'r> Obstacles<'r> {
    fn new(repo: &'r Repo, index: &'r Index) -> Result<Self> {
        let (scanner, ignores) = (Scanner::new(repo), Ignores::standard(repo)?);
        let [staged, modified, directories, overwritten, removed] = Default::default();
        Ok(Self { repo, index, scanner, ignores, staged, modified, directories, overwritten, removed })
    }

    /// Looks at the file of `entry`, which is to become `version`.
    fn check_tracked(&mut self, entry: &Entry, version: Version) -> Result {
        let (repo, index, path) = (self.repo, self.index, &entry.path);
        let is_displaced =
            entry.version.mode != Mode::Submodule && self.scanner.stat(path)?.is_some_and(|found| found.is_dir());
        if is_displaced && !version.exists() && !repo.untracked(index, &Pathspec::literal([path]))?.is_empty() {
            self.directories.push(path.clone());
            return Ok(());
        }
        // A file that has taken the place of a directory above it would be removed to make way.
        if entry.stage == 0 && self.scanner.stat(path)?.is_none() {
            for above in ancestors(path) {
                self.modified.extend(self.scanner.stat(above)?.filter(|found| found.is_file()).map(|_| path.clone()));
            }
        }
        let is_changed =
            entry.stage == 0 && entry.version.mode != Mode::Submodule && self.scanner.stat(path)?.is_some() && {
                self.scanner
                    .version(index, &Entry { assume_unchanged: false, skip_worktree: false, ..entry.clone() })?
                    .0
                    != entry.version
            };
        self.modified.extend(is_changed.then(|| path.clone()));
        Ok(())
    }

    /// Looks for untracked files where `update` goes.
    fn check_untracked(&mut self, update: &Entry) -> Result {
        let (repo, index, Entry { path, version, .. }) = (self.repo, self.index, update);
        match self.scanner.stat(path)? {
            Some(found) if found.is_dir() => {
                let is_lost = version.mode != Mode::Submodule
                    && version.exists()
                    && !repo.untracked(index, &Pathspec::literal([path]))?.is_empty();
                self.directories.extend(is_lost.then(|| path.clone()));
            }
            Some(_) if index.contains(path) || self.ignores.ignores(repo, path, false)? => {}
            Some(_) if version.exists() => self.overwritten.push(path.clone()),
            Some(_) => self.removed.push(path.clone()),
            None => {
                for above in ancestors(path).filter(|above| !index.contains(above)) {
                    if self.scanner.stat(above)?.is_some_and(|found| !found.is_dir())
                        && !self.ignores.ignores(repo, above, false)?
                    {
                        self.overwritten.push(above.to_vec());
                    }
                }
            }
        }
        Ok(())
    }

    /// Fails if there are any. `is_terse` names only the first, as git's commands for scripts do.
    fn refuse(self, action: &str, is_terse: bool) -> Result {
        let before = if action == "checkout" { "switch branches" } else { action };
        let local = (
            cat!("Your local changes to the following files would be overwritten by ", action),
            cat!("Please commit your changes or stash them before you ", before, "."),
        );
        let untracked = |what: &str| {
            (
                cat!("The following untracked working tree files would be ", what, " by ", action),
                cat!("Please move or remove them before you ", before, "."),
            )
        };
        let groups = [
            (self.staged, local.clone(), ["Entry '", "' would be overwritten by merge. Cannot merge."]),
            (self.modified, local, ["Entry '", "' not uptodate. Cannot merge."]),
            (
                self.directories,
                (cat!("Updating the following directories would lose untracked files in them"), Vec::new()),
                ["Updating '", "' would lose untracked files in it"],
            ),
            (
                self.overwritten,
                untracked("overwritten"),
                ["Untracked working tree file '", "' would be overwritten by merge."],
            ),
            (self.removed, untracked("removed"), ["Untracked working tree file '", "' would be removed by merge."]),
        ];
        let mut report = Vec::new();
        for (mut paths, (title, advice), [start, end]) in groups.into_iter().filter(|group| !group.0.is_empty()) {
            if is_terse {
                fail!(1, start, paths[0], end);
            }
            paths.dedup();
            put!(report, "error: ", title, ":\n\t", paths.join(&b"\n\t"[..]), "\n", advice, "\n");
        }
        if !report.is_empty() {
            tell!(self.repo, report, "Aborting");
            return Err(Error::Exit(1));
        }
        Ok(())
    }
}

impl Repo {
    /// Fails if `updates` would lose a local change, or `staged` names one that they would.
    pub fn protect_local_changes(
        &self,
        index: &Index,
        updates: &[Entry],
        staged: Vec<Vec<u8>>,
        action: &str,
    ) -> Result {
        let mut found = Obstacles { staged, ..Obstacles::new(self, index)? };
        let leaving: HashSet<&[u8]> =
            updates.iter().filter(|update| !update.version.exists()).map(|update| &update.path[..]).collect();
        for update @ Entry { path, version, .. } in updates {
            check_path(path, version.mode).map_err(|error| match action {
                "checkout" => Error::Failed(1, error.message().to_vec()),
                _ => error,
            })?;
            if let Some(entry) = index.stages(path).first() {
                found.check_tracked(entry, *version)?;
                continue;
            }
            let below = index.below(path).iter().map(|entry| &entry.path[..]);
            found.staged.extend(
                ancestors(path)
                    .filter(|above| index.contains(above))
                    .chain(below)
                    .filter(|other| version.exists() && !leaving.contains(other))
                    .map(<[u8]>::to_vec),
            );
            found.check_untracked(update)?;
        }
        found.refuse(action, action == "reset")
    }

    /// Fails if a hard reset to `tree` would lose untracked files.
    pub fn protect_untracked(&self, index: &mut Index, tree: Id) -> Result {
        let changes = self.working_changes(tree, index, &Pathspec::default())?;
        let mut found = Obstacles::new(self, index)?;
        for change in changes.iter().filter(|change| change.old.exists()) {
            found.check_untracked(&Entry::new(&change.path, change.old))?;
        }
        found.refuse("reset", false)
    }
}
