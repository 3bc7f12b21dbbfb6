//! Compares tracked files with the index, reading only those whose `stat` has changed.

use sunaba_process::OpenOptions;
use sunaba_vfs::Metadata;

use super::lookup::{Abilities, Lookup};
use super::preload::Preload;
use crate::names::check_path;
use crate::prelude::*;

/// A larger file is hashed and stored a block at a time.
const LARGE: u64 = 4 << 20;

/// Looks at files of the work tree, fastest in the order of the index.
pub struct Scanner<'r> {
    repo: &'r Repo,
    lookup: Lookup<'r>,
    abilities: Abilities,
}

impl<'r> Scanner<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, lookup: Lookup::new(repo.process.fs(), repo.work_path(b"")), abilities: Abilities::of(repo) }
    }

    /// Describes what is at `path`, unless a link or a file stands in for a directory above it.
    pub fn stat(&mut self, path: &[u8]) -> Result<Option<Metadata>> {
        self.lookup.stat(path)
    }

    /// The mode that `file` would be staged with, in place of `staged`.
    pub fn mode(&self, file: &Metadata, staged: Mode) -> Mode {
        self.abilities.mode(file, staged)
    }

    /// What the work tree has for `entry`, and the file if it had to be read.
    pub fn version(&mut self, index: &Index, entry: &Entry) -> Result<(Version, Option<Metadata>)> {
        if entry.is_taken_on_trust() {
            return Ok((entry.version, None));
        }
        let Some(file) = self.stat(&entry.path)? else { return Ok((Version::ABSENT, None)) };
        let mode = self.mode(&file, entry.version.mode);
        if mode == entry.version.mode && index.can_go_by_stat(entry) && entry.stat.agrees_with(&file) {
            return Ok((entry.version, None));
        }
        Ok((
            self.repo.hash_file(&entry.path, &file, mode, entry.version, false)?,
            Some(file).filter(|file| !file.is_dir()),
        ))
    }

    /// An entry for the file at `path` as it is now, with its contents stored. It is absent if there is no file.
    pub fn stage(&mut self, path: &[u8], staged: Version) -> Result<Entry> {
        let mut entry = Entry::new(path, Version::ABSENT);
        if let Some(file) = self.stat(path)? {
            let mode = self.mode(&file, staged.mode);
            check_path(path, mode)?;
            entry.version = self.repo.hash_file(path, &file, mode, staged, true)?;
            entry.mark_verified(&file);
        }
        Ok(entry)
    }
}

impl Repo {
    /// The contents that a file or link of the work tree would be stored with.
    pub fn read_working(&self, path: &[u8], mode: Mode, staged: Version, warns: bool) -> Result<Vec<u8>> {
        let full = self.work_path(path);
        let read = || self.process.read_file(&full).map_err(|errno| fatal!("open(\"", path, "\"): ", errno));
        if mode == Mode::Link {
            self.process.fs().read_link(&full).or_else(|_| read())
        } else {
            self.to_stored(path, read()?, staged, warns)
        }
    }

    fn hash_file(&self, path: &[u8], file: &Metadata, mode: Mode, staged: Version, stores: bool) -> Result<Version> {
        let id = match mode {
            Mode::Absent => Id::NULL,
            Mode::Submodule => match self.nested(path)?.map(|nested| nested.head()).transpose()?.flatten() {
                Some(head) => head,
                None => return Ok(if staged.mode == mode { staged } else { Version::ABSENT }),
            },
            _ if file.size > LARGE && !self.conversion(path)?.is_needed() => {
                let stream = self.process.open(&self.work_path(path), &OpenOptions::READ)?;
                if stores {
                    self.store.write_stream(stream)?
                } else {
                    crate::store::loose::hash_stream(stream, |_| Ok(()))?
                }
            }
            _ if stores => self.store.write(Kind::Blob, &self.read_working(path, mode, staged, true)?)?,
            _ => Id::of(Kind::Blob, &self.read_working(path, mode, staged, false)?)?,
        };
        Ok(Version { mode, id })
    }

    /// The repository whose work tree is the directory `path` of ours.
    pub fn nested(&self, path: &[u8]) -> Result<Option<Self>> {
        // These speak of our repository. A commit hook has one set, and the nested one would write our index.
        const OURS: [&str; 3] = ["GIT_INDEX_FILE", "GIT_DIR", "GIT_WORK_TREE"];
        let mut process = self.process.clone();
        if OURS.iter().any(|name| self.env(name).is_some()) {
            self.flush()?;
            let mut own = self.process.share();
            OURS.iter().for_each(|name| own.env.remove(name));
            process = Rc::new(own);
        }
        Ok(Self::open(&process, &self.work_path(path)).ok().flatten().filter(|nested| nested.top.is_some()))
    }

    /// How the work tree differs from the index, which learns what it can. A conflict is one change with status `U`.
    pub fn unstaged_changes(&self, index: &mut Index, paths: &Pathspec) -> Result<Vec<Change>> {
        Preload::start(self, index, paths).map_or(Ok(()), |preload| preload.finish(self, index))?;
        let (mut scanner, mut changes) = (Scanner::new(self), Vec::<Change>::new());
        for at in 0..index.entries.len() {
            let entry = &index.entries[at];
            if (entry.is_verified && entry.stage == 0 && !entry.intent_to_add)
                || !paths.matches(&entry.path)
                || (entry.stage > 0 && changes.last().is_some_and(|last| last.path == entry.path))
            {
                continue;
            }
            if entry.stage > 0 {
                let ours = Entry::new(&entry.path, index.version(&entry.path, 2));
                let new = scanner.version(index, &ours)?.0;
                changes.push(Change { status: b'U', is_on_disk: true, ..Change::new(&entry.path, ours.version, new) });
                continue;
            }
            let (new, file) = scanner.version(index, entry)?;
            let old = if entry.intent_to_add && new.exists() { Version::ABSENT } else { entry.version };
            if old != new {
                changes.push(Change { is_on_disk: true, ..Change::new(&entry.path, old, new) });
            } else if let Some(file) = file {
                index.entries[at].mark_verified(&file);
                index.is_refreshed = true;
            } else {
                index.entries[at].is_verified = !entry.assume_unchanged && !entry.skip_worktree;
            }
        }
        Ok(changes)
    }

    /// How the index differs from `tree`. A conflict is one change with status `U`.
    pub fn staged_changes(&self, tree: Id, index: &Index, paths: &Pathspec) -> Result<Vec<Change>> {
        let mut changes = self.diff_trees(tree, index.tree(self)?, paths)?;
        let unmerged = index.unmerged();
        if !unmerged.is_empty() {
            changes.retain(|change| unmerged.binary_search(&change.path).is_err());
            for path in unmerged.iter().filter(|path| paths.matches(path)) {
                let old = Some(self.lookup(tree, path)?).filter(|old| old.mode != Mode::Tree).unwrap_or_default();
                changes.push(Change { status: b'U', ..Change::new(path, old, Version::ABSENT) });
            }
            changes.sort_by(|a, b| a.path.cmp(&b.path));
        }
        Ok(changes)
    }

    /// How the tracked files of the work tree differ from `tree`.
    pub fn working_changes(&self, tree: Id, index: &mut Index, paths: &Pathspec) -> Result<Vec<Change>> {
        let mut changes: BTreeMap<_, _> =
            self.staged_changes(tree, index, paths)?.into_iter().map(|change| (change.path.clone(), change)).collect();
        for change in self.unstaged_changes(index, paths)? {
            let old = changes.get(&change.path).map_or(
                if index.get(&change.path).is_some_and(|entry| entry.intent_to_add) {
                    Version::ABSENT
                } else {
                    change.old
                },
                |staged| staged.old,
            );
            changes
                .insert(change.path.clone(), Change { is_on_disk: true, ..Change::new(&change.path, old, change.new) });
        }
        Ok(changes.into_values().filter(|change| change.old != change.new).collect())
    }

    /// Stages every change to the tracked files that `paths` selects, and returns those changes.
    pub fn stage_tracked(&self, index: &mut Index, paths: &Pathspec) -> Result<Vec<Change>> {
        let changes = self.unstaged_changes(index, paths)?;
        let mut scanner = Scanner::new(self);
        let updates = changes.iter().map(|change| scanner.stage(&change.path, change.old)).collect::<Result<_>>()?;
        index.update(updates);
        Ok(changes)
    }
}
