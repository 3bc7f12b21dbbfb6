//! Finds the unchanged files of a large work tree on several cores, as git's `core.preloadIndex` does.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use sunaba_process::{InOrder, Process};
use sunaba_vfs::MountKind;

use super::index::Stat;
use super::lookup::{Abilities, Lookup};
use crate::prelude::*;

/// About a millisecond of system calls, which is worth waking a thread for.
const FILES_PER_HELPER: usize = 1000;
/// How many files a thread takes at a time.
const BATCH: usize = 128;

struct Expected {
    /// In the index.
    position: usize,
    /// In `Job::paths`.
    path: Range<usize>,
    stat: Stat,
    mode: Mode,
}

struct Job {
    top: Vec<u8>,
    abilities: Abilities,
    paths: Vec<u8>,
    files: Vec<Expected>,
    /// The first file that no thread has taken.
    next: AtomicUsize,
}

impl Job {
    /// Takes batches until none is left, and gives the positions of the files that are as expected. The others, and
    /// any error, are met again by the scan that follows.
    fn work(&self, process: &Process) -> std::result::Result<Vec<usize>, Errno> {
        let (mut lookup, mut unchanged) = (Lookup::new(process.fs(), self.top.clone()), Vec::new());
        while let Some(rest @ [_, ..]) = self.files.get(self.next.fetch_add(BATCH, Relaxed)..) {
            process.check()?;
            for expected in rest.iter().take(BATCH) {
                if let Ok(Some(file)) = lookup.stat(&self.paths[expected.path.clone()])
                    && self.abilities.mode(&file, expected.mode) == expected.mode
                    && expected.stat.agrees_with(&file)
                {
                    unchanged.push(expected.position);
                }
            }
        }
        Ok(unchanged)
    }
}

/// Work that goes on while its owner does something else. The index must keep its entries until it is finished.
pub struct Preload<'p> {
    job: Arc<Job>,
    helpers: InOrder<'p, Vec<usize>>,
}

impl<'p> Preload<'p> {
    /// Nothing is started for a small tree, one in memory, or a job that has only one core.
    pub fn start(repo: &'p Repo, index: &Index, paths: &Pathspec) -> Option<Self> {
        let top = repo.top.as_ref().filter(|_| index.entries.len() >= FILES_PER_HELPER)?;
        let is_on_host = repo.process.fs().mount_of(top).is_ok_and(|mount| mount.kind != MountKind::Memory);
        if !is_on_host || repo.config().is_off("core.preloadindex") || repo.process.cores() == 1 {
            return None;
        }
        let (mut joined, mut files) = (Vec::new(), Vec::with_capacity(index.entries.len()));
        for (position, entry) in index.entries.iter().enumerate() {
            if entry.stage == 0
                && !entry.is_taken_on_trust()
                && index.can_go_by_stat(entry)
                && paths.matches(&entry.path)
            {
                let path = joined.len()..joined.len() + entry.path.len();
                joined.extend_from_slice(&entry.path);
                files.push(Expected { position, path, stat: entry.stat, mode: entry.version.mode });
            }
        }
        let wanted = (files.len() / FILES_PER_HELPER).min(repo.process.cores() - 1);
        let (abilities, next) = (Abilities::of(repo), AtomicUsize::new(0));
        let job = Arc::new(Job { top: top.clone(), abilities, paths: joined, files, next });
        let mut helpers = InOrder::new(&repo.process);
        for job in std::iter::repeat_n(job.clone(), wanted) {
            helpers.push(move |helper| job.work(helper));
        }
        Some(Self { job, helpers })
    }

    /// Joins in, and then marks the entries whose files are unchanged.
    pub fn finish(mut self, repo: &Repo, index: &mut Index) -> Result {
        let mut unchanged = self.job.work(&repo.process)?;
        while let Some(found) = self.helpers.pop()? {
            unchanged.extend(found);
        }
        unchanged.into_iter().for_each(|position| index.entries[position].is_verified = true);
        Ok(())
    }
}
