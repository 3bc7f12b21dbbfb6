//! The index: what the next commit will hold, and how each file looked when it was last read.

use std::ops::Range;

use sunaba_vfs::{Metadata, Timestamp};

use super::index_file;
use crate::lock::Lock;
use crate::prelude::*;

/// The fields of `stat` that an entry keeps, cut to 32 bits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stat {
    pub changed: [u32; 2],
    pub modified: [u32; 2],
    /// Device, inode, user and group. They are kept for the host's git, which sees other values than we do.
    pub identity: [u32; 4],
    pub size: u32,
}

fn clipped(time: Timestamp) -> [u32; 2] {
    [time.seconds as u32, time.nanos]
}

impl Stat {
    pub fn of(file: &Metadata) -> Self {
        let identity = [0, file.inode as u32, sunaba_vfs::USER_ID, sunaba_vfs::USER_ID];
        Self { changed: clipped(file.changed), modified: clipped(file.modified), identity, size: file.size as u32 }
    }

    pub fn agrees_with(&self, file: &Metadata) -> bool {
        (self.modified, self.changed, self.size) == (clipped(file.modified), clipped(file.changed), file.size as u32)
    }
}

#[derive(Clone, Default)]
pub struct Entry {
    pub path: Vec<u8>,
    pub version: Version,
    /// 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
    pub stage: u8,
    pub stat: Stat,
    pub assume_unchanged: bool,
    pub skip_worktree: bool,
    pub intent_to_add: bool,
    /// This command has seen that the file holds this version.
    pub is_verified: bool,
}

impl Entry {
    pub fn new(path: &[u8], version: Version) -> Self {
        Self { path: path.to_vec(), version, ..Self::default() }
    }

    /// Whether its file need not be looked at.
    pub fn is_taken_on_trust(&self) -> bool {
        self.is_verified || self.assume_unchanged || self.skip_worktree
    }

    pub fn mark_verified(&mut self, file: &Metadata) {
        (self.stat, self.is_verified) = (Stat::of(file), true);
    }
}

#[derive(Default)]
pub struct Index {
    /// By path and stage.
    pub entries: Vec<Entry>,
    /// The stages of conflicts that have been resolved, for `checkout -m`.
    pub resolved: BTreeMap<Vec<u8>, [Version; 3]>,
    /// When the file was written. An entry as new as that may have changed unseen.
    pub written: [u32; 2],
    /// Whether saving would spare the next command some reading.
    pub is_refreshed: bool,
    /// Whether the file had the compressed paths of version 4.
    pub is_compressed: bool,
    /// The trees that the host's git has noted in the file, and expects to find as long as it is not rewritten.
    pub cached_trees: Vec<Id>,
    lock: Option<Lock>,
}

impl Index {
    fn range(&self, path: &[u8]) -> Range<usize> {
        let start = self.entries.partition_point(|entry| &entry.path[..] < path);
        start..start + self.entries[start..].iter().take_while(|entry| entry.path == path).count()
    }

    /// Whether an unchanged `stat` would prove that the entry's file is unchanged. A size of zero can mark a doubt.
    pub fn can_go_by_stat(&self, entry: &Entry) -> bool {
        entry.stat.modified < self.written
            && (entry.stat.size > 0 || entry.version.id == Id::EMPTY_BLOB)
            && entry.version.mode != Mode::Submodule
            && !entry.intent_to_add
    }

    /// The entries of one path.
    pub fn stages(&self, path: &[u8]) -> &[Entry] {
        &self.entries[self.range(path)]
    }

    pub fn get(&self, path: &[u8]) -> Option<&Entry> {
        self.stages(path).first().filter(|entry| entry.stage == 0)
    }

    pub fn get_mut(&mut self, path: &[u8]) -> Option<&mut Entry> {
        let range = self.range(path);
        self.entries[range].first_mut().filter(|entry| entry.stage == 0)
    }

    pub fn version(&self, path: &[u8], stage: u8) -> Version {
        self.stages(path).iter().find(|entry| entry.stage == stage).map_or(Version::ABSENT, |entry| entry.version)
    }

    pub fn contains(&self, path: &[u8]) -> bool {
        !self.range(path).is_empty()
    }

    /// The entries inside a directory.
    pub fn below(&self, directory: &[u8]) -> &[Entry] {
        let prefix = [directory, b"/"].concat();
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    /// The paths in conflict.
    pub fn unmerged(&self) -> Vec<Vec<u8>> {
        let mut paths: Vec<_> =
            self.entries.iter().filter(|entry| entry.stage > 0).map(|entry| entry.path.clone()).collect();
        paths.dedup();
        paths
    }

    pub fn has_conflicts(&self) -> bool {
        self.entries.iter().any(|entry| entry.stage > 0)
    }

    /// Replaces all that each path has, and what is in its way as a file or a directory. An absent version removes.
    pub fn update(&mut self, updates: Vec<Entry>) {
        if updates.is_empty() {
            return;
        }
        // Entries are only marked at first, since the searches need the list sorted and whole.
        let mut is_dropped = vec![false; self.entries.len()];
        for update in &updates {
            is_dropped[self.range(&update.path)].fill(true);
            if update.stage > 0 {
                continue;
            }
            if self.stages(&update.path).first().is_some_and(|entry| entry.stage > 0) {
                self.resolved.insert(update.path.clone(), [1, 2, 3].map(|stage| self.version(&update.path, stage)));
            }
            let below = self.below(&update.path).iter().map(|entry| &entry.path[..]);
            for path in ancestors(&update.path).chain(below).filter(|_| update.version.exists()) {
                self.range(path).for_each(|at| is_dropped[at] |= self.entries[at].stage == 0);
            }
        }
        let mut is_dropped = is_dropped.into_iter();
        self.entries.retain(|_| is_dropped.next() != Some(true));
        // Reversed, because the sort is stable and `dedup_by` keeps the first: of two updates of a path, the last wins.
        self.entries.extend(updates.into_iter().rev().filter(|entry| entry.version.exists()));
        self.entries.sort_by(|a, b| (&a.path, a.stage).cmp(&(&b.path, b.stage)));
        self.entries.dedup_by(|a, b| a.path == b.path && a.stage == b.stage);
    }

    /// Puts `path` in conflict, with its base, ours and theirs.
    pub fn conflict(path: &[u8], versions: [Version; 3]) -> impl Iterator<Item = Entry> {
        (1..).zip(versions).map(move |(stage, version)| Entry { stage, ..Entry::new(path, version) })
    }

    /// Imagines the tree of what is staged. Conflicts and files that are only announced are left out.
    pub fn tree(&self, repo: &Repo) -> Result<Id> {
        let staged = self.entries.iter().filter(|entry| entry.stage == 0 && !entry.intent_to_add);
        repo.build_tree(&staged.map(|entry| (&entry.path[..], entry.version)).collect::<Vec<_>>())
    }

    /// An entry whose file changed in the second that it was read in would look clean to git in a later index.
    fn forget_doubtful_stats(&mut self, repo: &Repo) -> Result {
        let mut scanner = super::scan::Scanner::new(repo);
        for at in 0..self.entries.len() {
            let entry = &self.entries[at];
            if !entry.is_verified
                && entry.stat.modified[0] >= self.written[0].max(1)
                && scanner.version(self, entry)?.0 != entry.version
            {
                self.entries[at].stat.size = 0;
            }
        }
        Ok(())
    }

    /// Writes the index into its lock, where a hook can see it, and returns that path.
    pub fn stage(&mut self, repo: &Repo) -> Result<Vec<u8>> {
        if repo.top.is_some() {
            self.forget_doubtful_stats(repo)?;
        }
        // Such an entry names the empty blob, which must then exist.
        if self.entries.iter().any(|entry| entry.intent_to_add) {
            repo.store.write(Kind::Blob, b"")?;
        }
        let data = index_file::write(self)?;
        let lock = match &mut self.lock {
            Some(lock) => lock,
            unlocked => unlocked.insert(Lock::new(&repo.process, &repo.index_path(), 0)?),
        };
        lock.fill(&data)?;
        Ok(lock.path().to_vec())
    }

    /// Writes the index and unlocks it.
    pub fn save(&mut self, repo: &Repo) -> Result {
        self.stage(repo).and_then(|_| self.finish())
    }

    /// Puts in place what [`stage`](Self::stage) has written.
    pub fn finish(&mut self) -> Result {
        self.lock.take().map_or(Ok(()), Lock::finish)
    }

    /// Saves what was learnt about files, if the index is writable, free and still as it was read.
    pub fn save_if_useful(&mut self, repo: &Repo) {
        if self.is_refreshed && repo.env("GIT_OPTIONAL_LOCKS") != Some(b"0") {
            self.lock = Lock::new(&repo.process, &repo.index_path(), 0).ok();
            if self.lock.is_some()
                && repo
                    .process
                    .fs()
                    .metadata(&repo.index_path())
                    .is_ok_and(|file| clipped(file.modified) == self.written)
            {
                // A full disk must not fail a command that only looks.
                let _ = self.save(repo);
            }
            self.lock = None;
        }
    }
}

impl Repo {
    pub fn index_path(&self) -> Vec<u8> {
        self.env("GIT_INDEX_FILE").map_or_else(|| self.git_path("index"), |path| self.work_path(path))
    }

    pub fn index_at(&self, path: &[u8]) -> Result<Index> {
        let Some(file) = if_present(self.process.open(path, &sunaba_process::OpenOptions::READ), path)? else {
            return Ok(Index::default());
        };
        let mut index = Index { written: clipped(file.metadata()?.modified), ..Index::default() };
        let shared = |id: Id| {
            let path = cat!(self.git_dir, "/sharedindex.", id);
            self.process.read_file(&path).map_err(|errno| fatal!(path, ": index file open failed: ", errno))
        };
        index_file::read(&self.process.reader(file).read_all()?, &mut index, &shared)?;
        Ok(index)
    }

    /// The index, to look at.
    pub fn index(&self) -> Result<Index> {
        self.index_at(&self.index_path()).inspect(|index| self.attributes.note_staged(index))
    }

    /// The index, to change and [`save`](Index::save).
    pub fn lock_index(&self) -> Result<Index> {
        // Locked before it is read, or what another git wrote in between would be lost.
        let lock = Some(Lock::new(&self.process, &self.index_path(), 0)?);
        Ok(Index { lock, ..self.index()? })
    }

    /// An index that holds `tree` and knows nothing of the work tree.
    pub fn index_of(&self, tree: Id) -> Result<Index> {
        let mut index = Index::default();
        index.update(
            self.list_tree(tree, &Pathspec::default())?
                .iter()
                .map(|(path, version)| Entry::new(path, *version))
                .collect(),
        );
        Ok(index)
    }

    /// Fails as git does when `action`, such as "Committing", needs the conflicts resolved first.
    pub fn refuse_conflicts(&self, index: &Index, action: &str) -> Result {
        if !index.has_conflicts() {
            return Ok(());
        }
        tell!(self, "error: ", action, " is not possible because you have unmerged files.");
        if self.wants_advice("resolveConflict") {
            self.hint(b"Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a commit.");
        }
        die!("Exiting because of an unresolved conflict.")
    }
}
