//! What a mount puts on the host's disk, and giving it back when files go, whoever removes them.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use cap_std::fs::Dir;
use parking_lot::Mutex;

use super::describe;
use crate::{Metadata, Quota, Result};

/// A full folder is looked through again only after this many times as long as the last look took.
const REST_FACTOR: u32 = 4;
/// One with fewer entries than this is looked through whenever it seems full.
const SMALL_FOLDER: usize = 2000;
/// Each level holds a descriptor. What lies deeper is not looked at, and so not credited.
const MAX_DEPTH: usize = 64;

type Identity = (u64, u64);

/// What the sandbox has to do with one file.
#[derive(Default)]
struct Entry {
    /// The bytes that it has added.
    added: u64,
    /// How often it has the file open for writing. Until that ends, a removed file still takes room and can grow.
    writers: usize,
    /// What to give back then, if the sandbox removed it.
    owed: Option<u64>,
}

#[derive(Default)]
struct Ledger {
    files: HashMap<Identity, Entry>,
    next_look: Option<Instant>,
}

pub(super) struct Space {
    quota: Arc<Quota>,
    root: Arc<Dir>,
    /// Whether the quota covers all that the folder holds, and not only its growth.
    whole: bool,
    ledger: Mutex<Ledger>,
}

fn identity(file: &Metadata) -> Identity {
    (file.device, file.inode)
}

fn contents(file: &Metadata) -> u64 {
    if file.is_file() { file.size } else { 0 }
}

impl Space {
    pub fn new(quota: Arc<Quota>, root: Arc<Dir>, whole: bool) -> Self {
        Self { quota, root, whole, ledger: Mutex::default() }
    }

    /// The ledger outlives the call that adds to it, and the quota bounds it.
    fn edit<T>(&self, edit: impl FnOnce(&mut Ledger) -> T) -> T {
        sunaba_meter::exempt(|| edit(&mut self.ledger.lock()))
    }

    fn claim(&self, bytes: u64) -> Result<()> {
        self.edit(|ledger| {
            if !self.whole || ledger.next_look.is_some() {
                let claimed = self.quota.claim(bytes);
                if claimed.is_ok() || ledger.next_look.is_some_and(|next| Instant::now() < next) {
                    return claimed;
                }
            }
            self.look(ledger);
            self.quota.claim(bytes)
        })
    }

    /// Brings the account in line with what the folder holds now.
    fn look(&self, ledger: &mut Ledger) {
        let (started, mut total, mut count) = (Instant::now(), 0u64, 0);
        let mut present = HashMap::<Identity, u64>::new();
        let is_complete = for_each_file(&self.root, |file| {
            let cost = Quota::ENTRY_COST + contents(file);
            (total, count) = (total.saturating_add(cost), count + 1);
            if ledger.files.contains_key(&identity(file)) {
                *present.entry(identity(file)).or_default() += cost;
            }
        });
        ledger.files.retain(|file, entry| {
            let now = present.get(file).copied().unwrap_or_else(|| {
                let kept = if entry.writers > 0 || !is_complete { entry.added } else { 0 };
                total = total.saturating_add(kept);
                kept
            });
            self.quota.release(entry.added.saturating_sub(now));
            entry.added = entry.added.min(now);
            entry.added > 0 || entry.writers > 0
        });
        if self.whole {
            self.quota.set_used(total);
        }
        let rest = if count < SMALL_FOLDER { 0 } else { REST_FACTOR };
        ledger.next_look = Some(Instant::now() + started.elapsed() * rest);
    }

    /// Does `work`, which adds `bytes` if it succeeds.
    pub fn grow<T>(&self, bytes: u64, work: impl FnOnce() -> io::Result<T>) -> Result<T> {
        if bytes > 0 {
            self.claim(bytes)?;
        }
        Ok(work().inspect_err(|_| self.quota.release(bytes))?)
    }

    /// Notes that the name just paid for is that of `file`.
    pub fn note_created(&self, file: &Metadata) {
        self.edit(|ledger| {
            let entry = ledger.files.entry(identity(file)).or_default();
            // An earlier file with this number is gone, unless two have just created the same one.
            if entry.writers == 0 {
                self.quota.release(std::mem::take(&mut entry.added));
            }
            entry.added += Quota::ENTRY_COST;
        });
    }

    /// Notes that the `bytes` just paid for went into `file`.
    pub fn note_grown(&self, file: &Metadata, bytes: u64) {
        if bytes > 0 {
            self.edit(|ledger| ledger.files.entry(identity(file)).or_default().added += bytes);
        }
    }

    pub fn shrink(&self, file: &Metadata, bytes: u64) {
        self.quota.release(bytes);
        if let Some(entry) = self.ledger.lock().files.get_mut(&identity(file)) {
            entry.added = entry.added.saturating_sub(bytes);
        }
    }

    pub fn open_writer(&self, file: &Metadata) {
        self.edit(|ledger| ledger.files.entry(identity(file)).or_default().writers += 1);
    }

    /// `file` is as it is now.
    pub fn close_writer(&self, file: &Metadata) {
        self.edit(|ledger| {
            let Some(entry) = ledger.files.get_mut(&identity(file)) else { return };
            entry.writers = entry.writers.saturating_sub(1);
            if entry.writers == 0 && (file.links == 0 || entry.owed.is_some()) {
                self.quota.release(std::mem::take(&mut entry.added).max(entry.owed.take().unwrap_or(0)));
            }
            if entry.writers == 0 && entry.added == 0 {
                ledger.files.remove(&identity(file));
            }
        });
    }

    /// Accounts for the removal of one name of `file`.
    pub fn forget(&self, file: &Metadata) {
        if !file.is_dir() && file.links > 1 {
            return self.shrink(file, Quota::ENTRY_COST);
        }
        let cost = Quota::ENTRY_COST + contents(file);
        self.edit(|ledger| match ledger.files.get_mut(&identity(file)) {
            Some(entry) if entry.writers > 0 => entry.owed = Some(cost),
            _ => {
                ledger.files.remove(&identity(file));
                self.quota.release(cost);
            }
        });
    }
}

/// Shows `visit` all that is below `root`, and returns whether nothing was out of reach.
fn for_each_file(root: &Dir, mut visit: impl FnMut(&Metadata)) -> bool {
    let mut open: Vec<_> = root.entries().into_iter().collect();
    let mut is_complete = !open.is_empty();
    while let Some(entries) = open.last_mut() {
        let Some(Ok(entry)) = entries.next() else {
            open.pop();
            continue;
        };
        let Ok(metadata) = cap_fs_ext::DirEntryExt::full_metadata(&entry) else {
            is_complete = false;
            continue;
        };
        visit(&describe(&metadata));
        if metadata.is_dir() {
            let inner = (open.len() < MAX_DEPTH).then(|| entry.open_dir().and_then(|dir| dir.entries()).ok()).flatten();
            is_complete &= inner.is_some();
            open.extend(inner);
        }
    }
    is_complete
}
