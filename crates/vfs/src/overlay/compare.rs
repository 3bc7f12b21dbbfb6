//! How an overlay differs from its host folder.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::book::{Book, is_unchanged};
use super::plan::{self, Outcome, Selection};
use super::{Cursor, Overlay, ancestors, guards, parent_of};
use crate::draft::is_temporary_name;
use crate::file::regular;
use crate::memory::{Item, Record};
use crate::resolve::MAX_PATH;
use crate::{Directory, Errno, FileType, Handle, Metadata, OpenOptions, Result, bytes_file, path};

/// A script can give a million files a long path at little cost to itself.
const MAX_PATH_BYTES: usize = 256 << 20;

/// One side of a [`Difference`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Version {
    /// The kind of file.
    pub kind: FileType,
    /// The permission bits.
    pub mode: u32,
}

impl Version {
    /// Whether it is a directory.
    pub fn is_directory(self) -> bool {
        self.kind == FileType::Directory
    }

    fn of(file: &Metadata) -> Self {
        Self { kind: file.kind, mode: file.mode }
    }
}

/// One path at which an overlay differs from the host.
pub struct Difference {
    /// From the mount's root.
    pub path: Vec<u8>,
    /// What the host had when the sandbox read or changed it.
    pub before: Option<Version>,
    /// What the sandbox has.
    pub after: Option<Version>,
    /// It cannot be applied without a loss: the host has changed or is using it, or it depends on such a change.
    pub conflict: bool,
    /// The length of the part of `path` that must be named for it to be applied.
    pub(super) guarded: Option<usize>,
    /// What the host had at the comparison.
    pub(super) host: Option<Metadata>,
    pub(super) has_same_contents: bool,
    pub(super) item: Option<Item>,
    lower: Arc<dyn Directory>,
}

fn contents_of(parent: &dyn Directory, name: &[u8], file: &Metadata) -> Result<Option<Handle>> {
    match file.kind {
        FileType::File => parent.open(name, &OpenOptions::READ).map(Some),
        FileType::Symlink => Ok(Some(bytes_file(parent.read_link(name)?))),
        _ => Ok(None),
    }
}

fn are_equal(old: &Handle, new: &Handle) -> Result<bool> {
    let size = old.metadata()?.size;
    if size != new.metadata()?.size {
        return Ok(false);
    }
    let mut left = vec![0; size.min(32 << 10) as usize + 1];
    let (mut right, mut offset) = (left.clone(), 0);
    loop {
        let (count, other) = (old.read_at(&mut left, offset)?, new.read_at(&mut right, offset)?);
        if left[..count] != right[..other] || count == 0 {
            return Ok(count == 0 && other == 0);
        }
        offset += count as u64;
    }
}

impl Difference {
    /// The contents of the host's file or link as it is now.
    pub fn host_contents(&self) -> Result<Option<Handle>> {
        if self.host.is_none_or(|file| file.is_dir()) {
            return Ok(None);
        }
        let mut host = Cursor::new(self.lower.clone());
        let Some(file) = host.stat(&self.path)? else { return Ok(None) };
        contents_of(&*host.directory(parent_of(&self.path))?, path::basename(&self.path), &file)
    }

    /// The contents of the sandbox's file or link.
    pub fn sandbox_contents(&self) -> Option<Handle> {
        match self.item.clone()? {
            Item::File(contents) => Some(regular(contents, &OpenOptions::READ)),
            Item::Symlink(target) => Some(bytes_file(target)),
            _ => None,
        }
    }

    /// Whether the host's git would run it, so that it is applied only when it is named.
    pub fn is_protected(&self) -> bool {
        self.guarded.is_some()
    }

    /// Whether the host has a directory here.
    pub(super) fn was_directory(&self) -> bool {
        self.host.is_some_and(|file| file.is_dir())
    }

    pub(super) fn is_directory(&self) -> bool {
        matches!(self.item, Some(Item::Directory))
    }

    /// Whether a file takes the place of a directory or the reverse, which no rename does.
    pub(super) fn changes_kind(&self) -> bool {
        self.host.is_some() && self.after.is_some() && self.was_directory() != self.is_directory()
    }
}

/// The records below the root with their paths, parents first. What is inside a path that is too long is left out.
pub(super) fn paths_of(records: &[Record]) -> Result<Vec<(Vec<u8>, &Record)>> {
    let (mut found, mut total) = (Vec::<(Vec<u8>, &Record)>::new(), 0);
    let mut places = vec![None::<usize>; records.len()];
    for (index, record) in records.iter().enumerate().skip(1) {
        let parent = if record.parent == 0 { Some(&[][..]) } else { places[record.parent].map(|at| &found[at].0[..]) };
        let Some(parent) = parent.filter(|parent| parent.len() <= MAX_PATH) else { continue };
        let path = path::join(parent, &record.name);
        total += path.len();
        if total > MAX_PATH_BYTES {
            return Err(Errno::E2BIG);
        }
        places[index] = Some(found.len());
        found.push((path, if let Item::Link(first) = record.item { &records[first] } else { record }));
    }
    Ok(found)
}

/// The result of a comparison.
pub(super) struct Comparison {
    /// Sorted by path, so that parents come before their children.
    pub differences: Vec<Difference>,
    /// The other paths that the overlay knows, each with what the host has there.
    pub same: Vec<(Vec<u8>, Option<Metadata>)>,
}

/// Where `path` is among sorted differences.
pub(super) fn position(differences: &[Difference], path: &[u8]) -> Option<usize> {
    differences.binary_search_by(|each| each.path[..].cmp(path)).ok()
}

impl Overlay {
    /// The differences, parents before their children.
    pub(crate) fn differences(&self) -> Result<Vec<Difference>> {
        let _writing = self.writing.lock();
        let book = self.book.read();
        let mut differences = self.compare(&self.upper.capture(), &book)?.differences;
        let outcomes = plan::decide(&differences, &book.moves, &Selection::Everything);
        differences.iter_mut().zip(outcomes).for_each(|(each, outcome)| each.conflict |= outcome == Outcome::Conflict);
        Ok(differences)
    }

    pub(super) fn compare(&self, records: &[Record], book: &Book) -> Result<Comparison> {
        let mut known: BTreeMap<_, _> = book.hidden.keys().map(|path| (path.clone(), None)).collect();
        // A draft has such a name for the instant before it is renamed.
        let is_change = |(path, record): &(Vec<u8>, &Record)| {
            !(matches!(record.item, Item::Fifo) || record.is_open && is_temporary_name(path::basename(path)))
        };
        known.extend(paths_of(records)?.into_iter().filter(is_change).map(|(path, record)| (path, Some(record))));

        let (mut host, mut differences, mut same) = (self.host(), Vec::new(), Vec::new());
        for (path, record) in known {
            let after = record.map(|record| Version { kind: record.item.kind(), mode: record.mode });
            let mut each = Difference {
                before: book.hidden.get(&path).map(Version::of),
                path,
                after,
                conflict: false,
                guarded: None,
                host: None,
                has_same_contents: false,
                item: record.map(|record| record.item.clone()),
                lower: self.lower.clone(),
            };
            match examine(&mut each, &mut host, book) {
                Ok(true) => differences.push(each),
                Ok(false) => same.push((each.path, each.host)),
                // One path that the host cannot hold or show must not keep the others back.
                Err(_) => differences.push(Difference { conflict: true, ..each }),
            }
        }
        drop_untouched_directories(&mut differences, &mut same);
        guard_repositories(&mut differences, &mut host);
        Ok(Comparison { differences, same })
    }
}

/// Fills in what the host has, and returns whether there is a difference.
fn examine(each: &mut Difference, host: &mut Cursor, book: &Book) -> Result<bool> {
    if each.path.len() > MAX_PATH {
        return Err(Errno::ENAMETOOLONG);
    }
    let (then, now) = (book.hidden.get(&each.path), host.stat(&each.path)?);
    each.host = now;
    each.conflict = then.zip(now).map_or(then.is_some() || now.is_some(), |(then, now)| !is_unchanged(then, &now));
    let Some(now) = now else { return Ok(each.after.is_some()) };
    if now.is_dir() && each.is_directory() {
        // If the sandbox left its mode alone, the host's stands.
        return Ok(each.after != Some(Version::of(&now)) && each.after != each.before);
    }
    if now.is_dir() {
        let entries = host.directory(&each.path)?.list()?;
        each.conflict |= entries.iter().any(|entry| !book.hidden.contains_key(&path::join(&each.path, &entry.name)));
        return Ok(true);
    }
    let old = match contents_of(&*host.directory(parent_of(&each.path))?, path::basename(&each.path), &now) {
        Err(Errno::EACCES) => None,
        old => old?,
    };
    if let (Some(old), Some(new)) = (&old, each.sandbox_contents()) {
        each.has_same_contents = each.after.is_some_and(|after| after.kind == now.kind) && are_equal(old, &new)?;
    }
    if each.has_same_contents && (now.is_symlink() || each.after == Some(Version::of(&now))) {
        return Ok(false);
    }
    each.conflict |= old.as_ref().is_some_and(guards::is_in_use);
    Ok(true)
}

/// A directory that the host has removed is no change of the sandbox's, unless that put something into it.
fn drop_untouched_directories(differences: &mut Vec<Difference>, same: &mut Vec<(Vec<u8>, Option<Metadata>)>) {
    let is_untouched = |each: &Difference| each.is_directory() && each.before == each.after;
    let mut is_needed: Vec<_> = differences.iter().map(|each| !is_untouched(each)).collect();
    for (index, each) in differences.iter().enumerate().rev() {
        if is_needed[index]
            && let Some(parent) = position(differences, parent_of(&each.path))
        {
            is_needed[parent] = true;
        }
    }
    let mut is_needed = is_needed.into_iter();
    same.extend(differences.extract_if(.., |_| is_needed.next() == Some(false)).map(|each| (each.path, each.host)));
}

fn guard_repositories(differences: &mut [Difference], host: &mut Cursor) {
    for index in 0..differences.len() {
        let each = &differences[index];
        let is_gone = |path: &[u8]| position(differences, path).is_some_and(|at| differences[at].after.is_none());
        let redirects = guards::is_git_entry(&each.path)
            && each.host.is_some()
            && each.after.is_some()
            && !(each.was_directory() && each.is_directory());
        let guarded = match guards::git_setting(host, &each.path) {
            _ if redirects => Some(each.path.len()),
            // Removing a whole repository leaves nothing to run.
            Some(setting) if !ancestors(setting).next().is_some_and(is_gone) => Some(setting.len()),
            _ => None,
        };
        differences[index].guarded = guarded;
    }
}
