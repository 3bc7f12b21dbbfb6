//! How an overlay differs from its host folder, and making the host match.

use std::sync::Arc;

use super::{Hidden, Overlay, subdirectory};
use crate::directory::if_present;
use crate::file::regular;
use crate::memory::{Item, Record};
use crate::resolve::MAX_PATH;
use crate::{Change, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Result, bytes_file, path};

/// One side of a [`Difference`].
#[derive(Clone)]
pub struct Version {
    /// The kind of file.
    pub kind: FileType,
    /// The permission bits.
    pub mode: u32,
}

/// One path at which an overlay differs from the host.
pub struct Difference {
    /// From the mount's root.
    pub path: Vec<u8>,
    /// What the host had when the sandbox first changed it.
    pub before: Option<Version>,
    /// What the sandbox has.
    pub after: Option<Version>,
    /// The host has changed it since, so it will not be applied.
    pub conflict: bool,
    item: Option<Item>,
    overlay: Arc<Overlay>,
}

impl Difference {
    /// The contents of the host's file or link as it is now.
    pub fn host_contents(&self) -> Result<Option<Handle>> {
        let Some((parent, file)) = self.overlay.on_host(&self.path)? else { return Ok(None) };
        let name = path::basename(&self.path);
        match file.kind {
            FileType::File => parent.open(name, &OpenOptions::READ).map(Some),
            FileType::Symlink => Ok(Some(bytes_file(parent.read_link(name)?))),
            _ => Ok(None),
        }
    }

    /// The contents of the sandbox's file or link.
    pub fn sandbox_contents(&self) -> Option<Handle> {
        match self.item.clone()? {
            Item::File(contents) => Some(regular(contents, &OpenOptions::READ)),
            Item::Symlink(target) => Some(bytes_file(target)),
            _ => None,
        }
    }

    fn has_same_contents(&self) -> Result<bool> {
        let (Some(old), Some(new)) = (self.host_contents()?, self.sandbox_contents()) else { return Ok(false) };
        let (mut left, mut right, mut offset) = (vec![0; 32 << 10], vec![0; 32 << 10], 0);
        loop {
            let (count, other) = (old.read_at(&mut left, offset)?, new.read_at(&mut right, offset)?);
            if left[..count] != right[..other] || count == 0 {
                return Ok(count == 0 && other == 0);
            }
            offset += count as u64;
        }
    }

    fn was_directory(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.kind == FileType::Directory)
    }

    fn is_directory(&self) -> bool {
        matches!(self.item, Some(Item::Directory))
    }

    /// Whether what the host has must go first, because a rename cannot replace it.
    fn needs_removal(&self) -> bool {
        self.before.is_some() && (self.after.is_none() || self.was_directory() != self.is_directory())
    }

    fn new_mode(&self) -> Change {
        Change::Mode(self.after.as_ref().map_or(0, |after| after.mode))
    }

    fn set_mode(&self, parent: &dyn Directory) -> Result<()> {
        parent.change(path::basename(&self.path), self.new_mode())
    }

    fn write(&self, parent: &dyn Directory) -> Result<()> {
        let name = path::basename(&self.path);
        if self.is_directory() {
            // Its own mode comes last, since that may forbid filling it.
            return if self.was_directory() { Ok(()) } else { parent.create(name, NewNode::Directory(0o700)) };
        }
        let temporary = format!(".sunaba-{:016x}.part", getrandom::u64().map_err(|_| Errno::EIO)?).into_bytes();
        let write = || {
            if let Some(Item::Symlink(target)) = &self.item {
                return parent.create(&temporary, NewNode::Symlink(target));
            }
            let file = parent.open(&temporary, &OpenOptions { mode: 0o600, ..OpenOptions::CREATE_NEW })?;
            self.sandbox_contents().map_or(Ok(()), |contents| super::copy_contents(&contents, &file))?;
            parent.change(&temporary, self.new_mode())
        };
        write().and_then(|()| parent.rename(&temporary, parent, name)).inspect_err(|_| {
            let _ = parent.remove(&temporary, false);
        })
    }
}

fn is_unchanged(then: &Metadata, now: &Metadata) -> bool {
    let stamp = |file: &Metadata| (file.size, file.inode, file.modified, file.changed);
    then.kind == now.kind && (then.is_dir() || stamp(then) == stamp(now))
}

fn paths_of(records: &[Record]) -> Result<Vec<Vec<u8>>> {
    let mut paths: Vec<Vec<u8>> = vec![Vec::new()];
    for record in records.iter().skip(1) {
        let path = path::join(&paths[record.parent], &record.name);
        paths.push(Some(path).filter(|path| path.len() <= MAX_PATH).ok_or(Errno::ENAMETOOLONG)?);
    }
    Ok(paths)
}

impl Overlay {
    fn host_parent(&self, path: &[u8]) -> Result<Arc<dyn Directory>> {
        let mut names = path::components(path);
        names.next_back();
        names.try_fold(self.lower.clone(), |parent, name| subdirectory(&*parent, name))
    }

    /// What the host has at `path` now, and its directory.
    fn on_host(&self, path: &[u8]) -> Result<Option<(Arc<dyn Directory>, Metadata)>> {
        match self.host_parent(path) {
            Err(Errno::ENOENT | Errno::ENOTDIR) => Ok(None),
            Err(errno) => Err(errno),
            Ok(parent) => Ok(if_present(parent.stat(path::basename(path)))?.map(|file| (parent, file))),
        }
    }

    /// The differences, parents before their children.
    pub(crate) fn differences(self: &Arc<Self>) -> Result<Vec<Difference>> {
        let _writing = self.writing.lock();
        self.compare(&self.upper.capture())
    }

    fn compare(self: &Arc<Self>, records: &[Record]) -> Result<Vec<Difference>> {
        let hidden = self.hidden.read();
        let mut upper: std::collections::BTreeMap<_, _> = hidden.keys().map(|path| (path.clone(), None)).collect();
        let stored = paths_of(records)?.into_iter().zip(records).skip(1);
        upper.extend(stored.map(|(path, record)| {
            (path, Some(if let Item::Link(first) = record.item { &records[first] } else { record }))
        }));

        let mut found = Vec::new();
        for (path, record) in upper {
            found.extend(self.compare_one(
                &hidden,
                path,
                record.filter(|record| !matches!(record.item, Item::Fifo)),
            )?);
        }
        // A directory cannot go while something in it must stay, nor be filled if it cannot be made.
        let conflicts: Vec<_> = found.iter().filter(|each| each.conflict).map(|each| each.path.clone()).collect();
        for each in &mut found {
            let blocks = |other: &Vec<u8>| {
                path::strip_prefix(other, &each.path).is_some() && each.needs_removal()
                    || path::strip_prefix(&each.path, other).is_some() && each.after.is_some()
            };
            each.conflict |= conflicts.iter().any(blocks);
        }
        Ok(found)
    }

    fn compare_one(
        self: &Arc<Self>,
        hidden: &Hidden,
        path: Vec<u8>,
        record: Option<&Record>,
    ) -> Result<Option<Difference>> {
        let host = self.on_host(&path)?;
        let now = host.as_ref().map(|found| &found.1);
        let after = record.map(|record| {
            let kind = match record.item {
                Item::Directory => FileType::Directory,
                Item::Symlink(_) => FileType::Symlink,
                _ => FileType::File,
            };
            Version { kind, mode: record.mode }
        });
        // A directory that both layers have is not hidden.
        let is_directory = after.as_ref().is_some_and(|after| after.kind == FileType::Directory);
        let then = hidden.get(&path).or(now.filter(|now| now.is_dir() && is_directory));
        let mut conflict = match (then, now) {
            (Some(then), Some(now)) => !is_unchanged(then, now),
            (None, None) => false,
            _ => true,
        };
        if let (Some((parent, _)), true, false) = (&host, now.is_some_and(Metadata::is_dir), is_directory) {
            let entries = subdirectory(&**parent, path::basename(&path))?.list()?;
            conflict |= entries.iter().any(|entry| !hidden.contains_key(&path::join(&path, &entry.name)));
        }
        let before = then.map(|then| Version { kind: then.kind, mode: then.mode });
        let item = record.map(|record| record.item.clone());
        let difference = Difference { path, before, after, conflict, item, overlay: self.clone() };
        let is_same = match (now, &difference.after) {
            (None, None) => true,
            (Some(now), Some(after)) if (now.kind, now.mode) == (after.kind, after.mode) => {
                is_directory || difference.has_same_contents()?
            }
            _ => then.is_none() && record.is_none(),
        };
        Ok((!is_same).then_some(difference))
    }

    /// Writes the differences that are no conflict to the host, and returns all with how each went.
    pub(crate) fn apply(self: &Arc<Self>) -> Result<Vec<(Difference, Result<()>)>> {
        let _writing = self.writing.lock();
        let records = self.upper.capture();
        let mut outcomes: Vec<_> = self.compare(&records)?.into_iter().map(|each| (each, Ok(()))).collect();
        let attempt = |(each, outcome): &mut (Difference, Result<()>), step: fn(&Difference, &dyn Directory) -> _| {
            if !each.conflict && outcome.is_ok() {
                *outcome = self.host_parent(&each.path).and_then(|parent| step(each, &*parent));
            }
        };
        for entry in outcomes.iter_mut().rev().filter(|entry| entry.0.needs_removal()) {
            attempt(entry, |each, parent| parent.remove(path::basename(&each.path), each.was_directory()));
        }
        for entry in outcomes.iter_mut().filter(|entry| entry.0.after.is_some()) {
            attempt(entry, Difference::write);
        }
        for entry in outcomes.iter_mut().rev().filter(|entry| entry.0.is_directory()) {
            attempt(entry, Difference::set_mode);
        }
        let left = outcomes.iter().filter(|(each, outcome)| each.conflict || outcome.is_err());
        self.keep_only(&records, &left.map(|(each, _)| &each.path[..]).collect::<Vec<_>>())?;
        Ok(outcomes)
    }

    /// Forgets all changes.
    pub(crate) fn discard(&self) -> Result<()> {
        let _writing = self.writing.lock();
        self.hidden.write().clear();
        self.upper.restore(&[])
    }

    /// Forgets all changes but those at `kept`, which is sorted.
    fn keep_only(&self, records: &[Record], kept: &[&[u8]]) -> Result<()> {
        let is_kept = |path: &[u8]| kept.binary_search(&path).is_ok();
        self.hidden.write().retain(|path, _| is_kept(path));
        let mut needed: Vec<_> = paths_of(records)?.iter().map(|path| path.is_empty() || is_kept(path)).collect();
        for index in (0..records.len()).rev() {
            needed[records[index].parent] |= needed[index];
        }
        let (mut remaining, mut new_index) = (Vec::new(), Vec::new());
        for (record, needed) in records.iter().zip(needed) {
            new_index.push(remaining.len());
            if needed {
                let item = if let Item::Link(first) = record.item { &records[first].item } else { &record.item };
                remaining.push(Record { parent: new_index[record.parent], item: item.clone(), ..record.clone() });
            }
        }
        self.upper.restore(&remaining)
    }
}
