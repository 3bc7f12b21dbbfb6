//! The one table of file locks, for `flock`, `fcntl` and SQLite in all sandboxes of this host process.
//!
//! On a file of the host each lock is also taken from the system, so that other programs honour it and theirs are
//! honoured here. As on Linux, whole-file locks and byte ranges ignore each other. Nothing here waits: nothing announces
//! that another program has let go, so a caller tries again after [`RETRY`].

mod database;
mod index;
mod ranges;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use sunaba_vfs::OpenFile;

use crate::{Errno, Handle, LockKey, Process};
pub use database::DatabaseLocks;
pub use index::{INDEX_REGION_BYTES, IndexAccess, IndexMap};
pub use ranges::RecordLocks;
pub use sunaba_vfs::{LockKind, RangeLock};

/// How long to wait before asking for a lock again.
pub const RETRY: Duration = Duration::from_millis(5);

/// A whole-file lock belongs to an open file, and ends when the last descriptor of that is closed.
struct WholeLock {
    holder: Weak<dyn OpenFile>,
    kind: LockKind,
}

struct Table {
    whole: BTreeMap<LockKey, Vec<WholeLock>>,
    ranges: BTreeMap<LockKey, Vec<ranges::Holding>>,
}

/// The table is shared by all calls, so none is charged for it.
fn with_table<T>(work: impl FnOnce(&mut Table) -> T) -> T {
    static TABLE: Mutex<Table> = Mutex::new(Table { whole: BTreeMap::new(), ranges: BTreeMap::new() });
    sunaba_meter::exempt(|| work(&mut TABLE.lock()))
}

fn key_of(process: &Process, file: &Handle) -> Result<LockKey, Errno> {
    Ok(process.system().lock_key(&file.metadata()?))
}

/// `flock(2)` without waiting: locks all of `file`, or unlocks it, and returns whether it could.
///
/// As on Linux, a lock that the file has is given up first, even if the new one is refused.
pub fn flock(process: &Process, file: &Handle, kind: Option<LockKind>) -> Result<bool, Errno> {
    // Some may have opened a file of an overlay before it was copied up, and some after.
    let key = file.original().map_or_else(|| key_of(process, file), |(device, inode)| Ok((0, device, inode)))?;
    let holder = Arc::downgrade(file);
    with_table(|table| {
        table.whole.retain(|_, locks| {
            locks.retain(|lock| lock.holder.strong_count() > 0 && !lock.holder.ptr_eq(&holder));
            !locks.is_empty()
        });
        let mut others = table.whole.get(&key).into_iter().flatten();
        let wanted = kind.filter(|kind| !others.any(|other| other.kind.excludes(*kind)));
        if !file.host_locks().map_or(Ok(true), |host| host.set_whole(wanted))? {
            return Ok(false);
        }
        if let Some(kind) = wanted {
            table.whole.entry(key).or_default().push(WholeLock { holder, kind });
        }
        Ok(wanted == kind)
    })
}
