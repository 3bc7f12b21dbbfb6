//! One directory of an overlay, in both layers.

use std::sync::Arc;

use parking_lot::Mutex;

use super::book::is_unchanged;
use super::{Overlay, guards, subdirectory};
use crate::directory::{if_present, same_mount};
use crate::file::copy_contents;
use crate::memory::Node;
use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Result, Step, Unnamed, path,
};

/// Moving a lower directory copies it up, recursively.
const MAX_COPY_DEPTH: usize = 256;

/// A directory as it was found in one epoch. Its methods take no lock but the book's.
#[derive(Clone)]
struct View {
    overlay: Arc<Overlay>,
    /// From the overlay's root, which is empty.
    path: Arc<[u8]>,
    upper: Option<Arc<Node>>,
    lower: Option<Arc<dyn Directory>>,
}

/// A directory that finds itself again when the epoch has changed.
pub(crate) struct Layers {
    overlay: Arc<Overlay>,
    found: Mutex<(u64, View)>,
}

impl View {
    fn root(overlay: &Arc<Overlay>) -> Self {
        let (upper, lower) = (Some(overlay.upper.clone()), Some(overlay.lower.clone()));
        Self { overlay: overlay.clone(), path: Arc::default(), upper, lower }
    }

    fn path_of(&self, name: &[u8]) -> Vec<u8> {
        path::join(&self.path, name)
    }

    /// If it was missing, another process may have just made it.
    fn upper(&self) -> Option<Arc<Node>> {
        let known = self.upper.clone().filter(|upper| !upper.is_removed());
        known.or_else(|| self.overlay.upper_at(&self.path).filter(|upper| upper.is_directory()))
    }

    fn hidden(&self, name: &[u8]) -> Option<Metadata> {
        let book = self.overlay.book.read();
        if book.hidden.is_empty() { None } else { book.hidden.get(&self.path_of(name)).copied() }
    }

    /// The lower directory, unless `name` is hidden in it.
    fn lower_for(&self, name: &[u8]) -> Option<&dyn Directory> {
        self.lower.as_deref().filter(|_| self.hidden(name).is_none())
    }

    /// Asks the upper layer about `name`, and the lower one if the upper does not have it.
    fn read<T>(&self, name: &[u8], ask: impl Fn(&dyn Directory) -> Result<T>) -> Result<T> {
        let ask_upper = || self.upper().map_or(Err(Errno::ENOENT), |upper| ask(&*upper));
        match ask_upper() {
            // If it is hidden, it may have been copied up this instant.
            Err(Errno::ENOENT) => self.lower_for(name).map_or_else(ask_upper, &ask),
            answer => answer,
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        self.read(name, |layer| layer.stat(name))
    }

    fn child(&self, name: &[u8]) -> Result<Self> {
        let lower = self.lower.as_deref().filter(|_| self.hidden(name).is_none_or(|then| then.is_dir()));
        let lower = match lower.map(|lower| subdirectory(lower, name)) {
            None | Some(Err(Errno::ENOENT | Errno::ENOTDIR)) => None,
            Some(found) => Some(found?),
        };
        let upper = self.upper().and_then(|upper| upper.lookup(name)).filter(|node| node.is_directory());
        Ok(Self { overlay: self.overlay.clone(), path: self.path_of(name).into(), upper, lower })
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let mut entries = match &self.lower {
            Some(lower) => lower.list()?,
            None => Vec::new(),
        };
        entries.retain(|entry| self.hidden(&entry.name).is_none());
        let Some(upper) = self.upper() else { return Ok(entries) };
        entries.splice(..0, upper.list()?);
        if self.lower.is_some() {
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
        }
        Ok(entries)
    }

    fn open_to_read(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        let opened = self.read(name, |layer| layer.open(name, options));
        match &opened {
            Ok(file) if file.host_locks().is_some() => {
                self.require_same_database(name)?;
                self.overlay.reads.note(&self.path_of(name), file.metadata()?, Some(file));
            }
            Err(Errno::ENOENT) => drop(self.overlay.reads.take(&self.path_of(name))),
            _ => {}
        }
        opened
    }

    /// The host's journal does not fit a copy of the database that the host has changed since.
    fn require_same_database(&self, name: &[u8]) -> Result<()> {
        let Some((database, lower)) = guards::database_of(name).zip(self.lower.as_deref()) else { return Ok(()) };
        let is_copied = self.upper().is_some_and(|upper| upper.lookup(database).is_some());
        match (self.hidden(database), if_present(lower.stat(database))?) {
            (Some(then), Some(now)) if is_copied && !is_unchanged(&then, &now) => Err(Errno::EBUSY),
            _ => Ok(()),
        }
    }

    /// The upper directory, made with its parents if need be.
    fn make_upper(&self) -> Result<Arc<Node>> {
        if let Some(upper) = self.upper() {
            return Ok(upper);
        }
        let mut view = Self::root(&self.overlay);
        for name in path::components(&self.path) {
            if !view.stat(name)?.is_dir() {
                return Err(Errno::ENOENT);
            }
            view.copy_up(name, false)?;
            view = view.child(name)?;
        }
        view.upper.ok_or(Errno::ENOENT)
    }

    /// Notes what the host has at `name`, or had when the sandbox read it, and puts that out of sight.
    fn hide_as(&self, name: &[u8], now: Option<Metadata>) {
        let path = self.path_of(name);
        let read = self.overlay.reads.take(&path).filter(|_| now.is_none_or(|now| !now.is_dir()));
        if let Some(known) = read.or(now) {
            self.overlay.book.write().hidden.entry(path).or_insert(known);
        }
    }

    fn lower_stat(&self, name: &[u8]) -> Result<Option<Metadata>> {
        self.lower_for(name).map_or(Ok(None), |lower| if_present(lower.stat(name)))
    }

    /// What a change of `name` has to hide. If both sides made a file of that name, it must stay a conflict.
    fn beneath(&self, name: &[u8]) -> Result<Option<Metadata>> {
        let is_own = self.upper().is_some_and(|upper| upper.lookup(name).is_some());
        if is_own { Ok(None) } else { self.lower_stat(name) }
    }

    /// Brings `name` into the upper layer, if it exists, and returns the upper directory.
    fn copy_up(&self, name: &[u8], with_contents: bool) -> Result<Arc<Node>> {
        let upper = self.make_upper()?;
        let (Some(metadata), Some(lower)) = (self.beneath(name)?, self.lower.as_deref()) else { return Ok(upper) };
        let node = match metadata.kind {
            FileType::Directory => upper.sibling(NewNode::Directory(0))?,
            FileType::Symlink => upper.sibling(NewNode::Symlink(&lower.read_link(name)?))?,
            FileType::File => {
                let node = upper.copy_of(&metadata);
                if with_contents {
                    let source = lower.open(name, &OpenOptions::READ)?;
                    copy_contents(&source, &node.handle(&OpenOptions::WRITE), 0..u64::MAX)?;
                    guards::require_steady(&source, &metadata)?;
                    self.require_same_database(name)?;
                }
                node
            }
            _ => return Err(Errno::ENXIO),
        };
        node.resemble(&metadata);
        upper.graft(name, &node)?;
        self.hide_as(name, Some(metadata));
        Ok(upper)
    }

    /// Brings `name` and all below it into the upper layer, so that it can be moved.
    fn copy_up_tree(&self, name: &[u8], depth: usize) -> Result<Arc<Node>> {
        if depth > MAX_COPY_DEPTH {
            return Err(Errno::EXDEV);
        }
        let upper = self.copy_up(name, true)?;
        if self.stat(name)?.is_dir() {
            let child = self.child(name)?;
            if child.lower.is_some() {
                child.list()?.iter().try_for_each(|entry| child.copy_up_tree(&entry.name, depth + 1).map(drop))?;
            }
        } else if self.hidden(name).is_some() {
            self.overlay.book.write().moves.insert((self.path_of(name), self.path_of(name)));
        }
        Ok(upper)
    }

    fn require_vacant(&self, name: &[u8]) -> Result<()> {
        if if_present(self.stat(name))?.is_some() { Err(Errno::EEXIST) } else { Ok(()) }
    }

    fn require_removable(&self, name: &[u8], as_directory: bool) -> Result<()> {
        match (self.stat(name)?.is_dir(), as_directory) {
            (true, true) => {
                // The upper layer tests its own directories, also those that may not be listed.
                let child = self.child(name)?;
                let entries = child.lower.as_ref().map_or(Ok(Vec::new()), |lower| lower.list())?;
                if entries.iter().any(|entry| child.hidden(&entry.name).is_none()) {
                    Err(Errno::ENOTEMPTY)
                } else {
                    Ok(())
                }
            }
            (true, false) => Err(Errno::EISDIR),
            (false, true) => Err(Errno::ENOTDIR),
            (false, false) => Ok(()),
        }
    }

    fn open_to_write(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        match if_present(self.stat(name))? {
            Some(_) if options.create && options.exclusive => Err(Errno::EEXIST),
            Some(metadata) if metadata.is_symlink() => Err(Errno::ELOOP),
            Some(metadata) if metadata.is_dir() => Err(Errno::EISDIR),
            Some(metadata) if !metadata.mode & options.permission_bits() != 0 => Err(Errno::EACCES),
            Some(_) => self.copy_up(name, !(options.truncate && options.write))?.open(name, options),
            None if !options.create => Err(Errno::ENOENT),
            None => self.make_upper()?.open(name, options).inspect(|_| self.hide_as(name, None)),
        }
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        self.require_removable(name, directory)?;
        let (upper, beneath) = (self.make_upper()?, self.beneath(name)?);
        if beneath.is_some() {
            upper.note_removal()?;
            self.hide_as(name, beneath);
            Ok(())
        } else {
            upper.remove(name, directory)
        }
    }

    /// Returns whether a directory moved.
    fn rename(&self, name: &[u8], to: &Self, new_name: &[u8]) -> Result<bool> {
        let moved = self.stat(name)?;
        if if_present(to.stat(new_name))?.is_some_and(|replaced| replaced.is_same_file(&moved)) {
            return Ok(false);
        }
        if_present(to.require_removable(new_name, moved.is_dir()))?;
        let replaced = to.beneath(new_name)?;
        self.copy_up_tree(name, 0)?.rename(name, &*to.make_upper()?, new_name)?;
        to.hide_as(new_name, replaced);
        self.overlay.book.write().follow_rename(&self.path_of(name), &to.path_of(new_name));
        Ok(moved.is_dir())
    }
}

impl Layers {
    pub(super) fn root(overlay: &Arc<Overlay>) -> Self {
        Self::new(*overlay.epoch.read(), View::root(overlay))
    }

    fn new(epoch: u64, view: View) -> Self {
        Self { overlay: view.overlay.clone(), found: Mutex::new((epoch, view)) }
    }

    fn view(&self, epoch: u64) -> Result<View> {
        let mut found = self.found.lock();
        if found.0 != epoch {
            let descend =
                |view: View, name| if view.stat(name)?.is_dir() { view.child(name) } else { Err(Errno::ENOENT) };
            let view = path::components(&found.1.path).try_fold(View::root(&self.overlay), descend)?;
            *found = (epoch, view);
        }
        Ok(found.1.clone())
    }

    fn reading<T>(&self, work: impl FnOnce(&View, u64) -> Result<T>) -> Result<T> {
        let epoch = self.overlay.epoch.read();
        work(&self.view(*epoch)?, *epoch)
    }

    /// Only a writer changes the epoch, so it need not be held.
    fn writing<T>(&self, work: impl FnOnce(&View, u64) -> Result<T>) -> Result<T> {
        let _writing = self.overlay.writing.lock();
        let epoch = *self.overlay.epoch.read();
        work(&self.view(epoch)?, epoch)
    }
}

impl Directory for Layers {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        self.reading(|view, epoch| match view.stat(name)?.kind {
            FileType::Directory => Ok(Step::Directory(Arc::new(Self::new(epoch, view.child(name)?)))),
            FileType::Symlink => view.read(name, |layer| layer.read_link(name)).map(Step::Symlink),
            _ => Err(Errno::ENOTDIR),
        })
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        self.reading(|view, _| view.stat(name))
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        self.reading(|view, _| view.list())
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        if options.write || options.create {
            self.writing(|view, _| view.open_to_write(name, options))
        } else {
            self.reading(|view, _| view.open_to_read(name, options))
        }
    }

    fn open_unnamed(self: Arc<Self>) -> Result<Option<Box<dyn Unnamed>>> {
        let node = self.writing(|view, _| view.make_upper()?.unnamed_file())?;
        Ok(Some(Box::new(UnnamedFile { directory: self, node })))
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        self.reading(|view, _| view.read(name, |layer| layer.read_link(name)))
    }

    fn create(&self, name: &[u8], node: NewNode<'_>) -> Result<()> {
        self.writing(|view, _| {
            view.require_vacant(name)?;
            view.make_upper()?.create(name, node)
        })
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        self.writing(|view, _| view.remove(name, directory))
    }

    fn rename(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        self.writing(|view, epoch| {
            if view.rename(name, &to.view(epoch)?, new_name)? {
                *self.overlay.epoch.write() += 1;
            }
            Ok(())
        })
    }

    fn link(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        self.writing(|view, epoch| {
            let to = to.view(epoch)?;
            to.require_vacant(new_name)?;
            view.copy_up(name, true)?.link(name, &*to.make_upper()?, new_name)
        })
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        self.writing(|view, _| {
            if name == b"." { view.make_upper()? } else { view.copy_up(name, true)? }.change(name, change)
        })
    }
}

struct UnnamedFile {
    directory: Arc<Layers>,
    node: Arc<Node>,
}

impl Unnamed for UnnamedFile {
    fn file(&self) -> Handle {
        self.node.handle(&OpenOptions::READ_WRITE)
    }

    fn link(&self, name: &[u8]) -> Result<()> {
        self.directory.writing(|view, _| view.make_upper()?.attach(name, &self.node))
    }
}
