//! Files of the host that need more care than others: live databases, and what the host's git would run.

use super::book::is_unchanged;
use super::{Cursor, parent_of};
use crate::host::DATABASE_HEADER;
use crate::{Errno, Handle, LockKind, Metadata, RangeLock, Result, path};

/// The files that SQLite keeps beside a database.
pub(super) const COMPANIONS: [&[u8]; 3] = [b"-wal", b"-shm", b"-journal"];

/// What, in a repository's directory, makes git run programs or look for such settings elsewhere.
const GIT_SETTINGS: [&[u8]; 4] = [b"hooks", b"config", b"config.worktree", b"commondir"];

/// The database that `path` would be a companion of.
pub(super) fn database_of(path: &[u8]) -> Option<&[u8]> {
    COMPANIONS.iter().find_map(|ending| path.strip_suffix(*ending)).filter(|name| !name.is_empty())
}

fn is_locked_against(file: &Handle, kind: LockKind, start: u64) -> bool {
    let wanted = RangeLock { bytes: start..RangeLock::END, kind };
    file.host_locks().is_some_and(|locks| locks.conflict(&wanted).is_ok_and(|found| found.is_some()))
}

/// Whether a program has a lock in `file`. It would go on with the old file if that were replaced.
pub(super) fn is_in_use(file: &Handle) -> bool {
    is_locked_against(file, LockKind::Exclusive, 0)
}

/// Fails if `source`, which has just been copied, is a database that was being written meanwhile.
pub(super) fn require_steady(source: &Handle, before: &Metadata) -> Result<()> {
    /// Where the bytes start that a writer holds only while the file is half written.
    const COMMITTING: u64 = 0x4000_0002;
    let mut header = [0; DATABASE_HEADER.len()];
    source.read_at(&mut header, 0)?;
    let is_torn = header == DATABASE_HEADER
        && (is_locked_against(source, LockKind::Shared, COMMITTING) || !is_unchanged(before, &source.metadata()?));
    if is_torn { Err(Errno::EBUSY) } else { Ok(()) }
}

/// If `path` is in the hooks or the config of a repository that the host has: the part of it that names those.
pub(super) fn git_setting<'p>(host: &mut Cursor, path: &'p [u8]) -> Option<&'p [u8]> {
    let ends = memchr::memchr_iter(b'/', path).chain([path.len()]);
    ends.map(|end| &path[..end]).find(|prefix| {
        let name = path::basename(prefix);
        GIT_SETTINGS.iter().any(|setting| name.eq_ignore_ascii_case(setting)) && is_repository(host, parent_of(prefix))
    })
}

/// Whether `path` is what leads git from a work tree to its repository.
pub(super) fn is_git_entry(path: &[u8]) -> bool {
    path::basename(path).eq_ignore_ascii_case(b".git")
}

fn is_repository(host: &mut Cursor, directory: &[u8]) -> bool {
    let mut has = |path: &[u8]| host.stat(path).is_ok_and(|found| found.is_some());
    let inside = |name: &[u8]| path::join(directory, name);
    is_git_entry(directory) && has(directory)
        || has(&inside(b"HEAD")) && (has(&inside(b"objects")) || has(&inside(b"commondir")))
}
