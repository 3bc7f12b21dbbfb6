//! A host folder whose changes stay in memory.
//!
//! What is written goes to an upper, in-memory tree. A lower file that is changed or removed is *hidden*, and what
//! it looked like at that moment is kept, to tell later whether the host has changed it too.

mod changes;

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::directory::{if_present, same_mount};
use crate::image::OverlayImage;
use crate::memory::Node;
use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Quota, Result, Step, path,
};

pub use changes::{Difference, Version};

/// The lower files that are out of sight, by path, as they were then.
pub(crate) type Hidden = BTreeMap<Vec<u8>, Metadata>;

/// Moving a lower directory copies it up, recursively.
const MAX_COPY_DEPTH: usize = 256;

pub(crate) struct Overlay {
    upper: Arc<Node>,
    lower: Arc<dyn Directory>,
    hidden: RwLock<Hidden>,
    /// Held for each change, which takes several steps.
    writing: Mutex<()>,
}

impl Overlay {
    pub(crate) fn new(lower: Arc<dyn Directory>, quota: Arc<Quota>) -> Result<Arc<Self>> {
        let upper = Node::root(quota);
        copy_attributes(&*upper, b".", &lower.stat(b".")?)?;
        Ok(Arc::new(Self { upper, lower, hidden: RwLock::default(), writing: Mutex::new(()) }))
    }

    /// Its changes, if it has any.
    pub(crate) fn capture(&self, target: &[u8]) -> Option<OverlayImage> {
        let _writing = self.writing.lock();
        let image =
            OverlayImage { target: target.to_vec(), upper: self.upper.capture(), hidden: self.hidden.read().clone() };
        (image.upper.len() > 1 || !image.hidden.is_empty()).then_some(image)
    }

    pub(crate) fn restore(&self, image: &OverlayImage) -> Result<()> {
        if image.hidden.keys().any(|hidden| hidden.is_empty() || path::normalize(b"/", hidden)[1..] != hidden[..]) {
            return Err(Errno::EINVAL);
        }
        self.hidden.write().clone_from(&image.hidden);
        self.upper.restore(&image.upper)
    }

    pub(crate) fn root(self: &Arc<Self>) -> Layers {
        Layers { overlay: self.clone(), path: Vec::new(), lower: Some(self.lower.clone()) }
    }
}

fn subdirectory(parent: &dyn Directory, name: &[u8]) -> Result<Arc<dyn Directory>> {
    match parent.descend(name)? {
        Step::Directory(directory) => Ok(directory),
        Step::Symlink(_) => Err(Errno::ENOTDIR),
    }
}

fn copy_attributes(directory: &dyn Directory, name: &[u8], from: &Metadata) -> Result<()> {
    directory.change(name, Change::Mode(from.mode))?;
    directory.change(name, Change::Times { accessed: Some(from.accessed), modified: Some(from.modified) })
}

fn copy_contents(from: &Handle, to: &Handle) -> Result<()> {
    crate::file::copy_contents(from, to, 0..u64::MAX)
}

/// One directory of an overlay, in both layers.
pub(crate) struct Layers {
    overlay: Arc<Overlay>,
    /// From the overlay's root, which is empty.
    path: Vec<u8>,
    lower: Option<Arc<dyn Directory>>,
}

impl Layers {
    /// Looked up each time, because another process may have just made it.
    fn upper(&self) -> Result<Option<Arc<dyn Directory>>> {
        let root: Arc<dyn Directory> = self.overlay.upper.clone();
        if_present(path::components(&self.path).try_fold(root, |parent, name| subdirectory(&*parent, name)))
    }

    /// The lower directory, unless `name` is hidden in it.
    fn lower_for(&self, name: &[u8]) -> Option<&dyn Directory> {
        self.lower.as_deref().filter(|_| !self.overlay.hidden.read().contains_key(&path::join(&self.path, name)))
    }

    /// Asks the upper layer about `name`, and the lower one if the upper does not have it.
    fn read<T>(&self, name: &[u8], ask: impl Fn(&dyn Directory) -> Result<T>) -> Result<T> {
        match self.upper()?.map_or(Err(Errno::ENOENT), |upper| ask(&*upper)) {
            Err(Errno::ENOENT) => ask(self.lower_for(name).ok_or(Errno::ENOENT)?),
            answer => answer,
        }
    }

    fn child(&self, name: &[u8]) -> Result<Self> {
        let lower = match self.lower_for(name).map(|lower| subdirectory(lower, name)) {
            None | Some(Err(Errno::ENOENT | Errno::ENOTDIR)) => None,
            Some(found) => Some(found?),
        };
        Ok(Self { overlay: self.overlay.clone(), path: path::join(&self.path, name), lower })
    }

    /// The upper directory, made with its parents if need be.
    fn make_upper(&self) -> Result<Arc<dyn Directory>> {
        if let Some(upper) = self.upper()? {
            return Ok(upper);
        }
        let mut upper: Arc<dyn Directory> = self.overlay.upper.clone();
        let mut layers = self.overlay.root();
        for name in path::components(&self.path) {
            if if_present(upper.stat(name))?.is_none() {
                let metadata = layers.stat(name)?;
                upper.create(name, NewNode::Directory(metadata.mode))?;
                copy_attributes(&*upper, name, &metadata)?;
            }
            (upper, layers) = (subdirectory(&*upper, name)?, layers.child(name)?);
        }
        Ok(upper)
    }

    fn hide(&self, name: &[u8]) -> Result<()> {
        if let Some(metadata) = self.lower_for(name).map_or(Ok(None), |lower| if_present(lower.stat(name)))? {
            self.overlay.hidden.write().insert(path::join(&self.path, name), metadata);
        }
        Ok(())
    }

    /// Brings `name` into the upper layer, if it exists, and returns the upper directory.
    fn copy_up(&self, name: &[u8], with_contents: bool) -> Result<Arc<dyn Directory>> {
        let upper = self.make_upper()?;
        let Some(lower) = self.lower_for(name) else { return Ok(upper) };
        let (None, Some(metadata)) = (if_present(upper.stat(name))?, if_present(lower.stat(name))?) else {
            return Ok(upper);
        };
        match metadata.kind {
            FileType::Directory => return self.child(name)?.make_upper().and(Ok(upper)),
            FileType::Symlink => upper.create(name, NewNode::Symlink(&lower.read_link(name)?))?,
            _ => {
                let source = lower.open(name, &OpenOptions::READ)?;
                let copy = upper.open(name, &OpenOptions::CREATE_NEW)?;
                if with_contents && let Err(errno) = copy_contents(&source, &copy) {
                    return upper.remove(name, false).and(Err(errno));
                }
            }
        }
        copy_attributes(&*upper, name, &metadata)?;
        self.overlay.hidden.write().insert(path::join(&self.path, name), metadata);
        Ok(upper)
    }

    /// Brings `name` and all below it into the upper layer, so that it can be moved.
    fn copy_up_tree(&self, name: &[u8], depth: usize) -> Result<Arc<dyn Directory>> {
        if depth > MAX_COPY_DEPTH {
            return Err(Errno::EXDEV);
        }
        let upper = self.copy_up(name, true)?;
        if self.stat(name)?.is_dir()
            && let child = self.child(name)?
            && child.lower.is_some()
        {
            for entry in child.list()? {
                child.copy_up_tree(&entry.name, depth + 1)?;
                child.hide(&entry.name)?;
            }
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
                if child.lower.is_some() && !child.list()?.is_empty() { Err(Errno::ENOTEMPTY) } else { Ok(()) }
            }
            (true, false) => Err(Errno::EISDIR),
            (false, true) => Err(Errno::ENOTDIR),
            (false, false) => Ok(()),
        }
    }
}

impl Directory for Layers {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        match self.stat(name)?.kind {
            FileType::Directory => Ok(Step::Directory(Arc::new(self.child(name)?))),
            FileType::Symlink => self.read_link(name).map(Step::Symlink),
            _ => Err(Errno::ENOTDIR),
        }
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        self.read(name, |layer| layer.stat(name))
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let mut entries = self.upper()?.map_or(Ok(Vec::new()), |upper| upper.list())?;
        if let Some(lower) = &self.lower {
            entries.extend(lower.list()?.into_iter().filter(|entry| self.lower_for(&entry.name).is_some()));
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
        }
        Ok(entries)
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        if !options.write && !options.create {
            return self.read(name, |layer| layer.open(name, options));
        }
        let _writing = self.overlay.writing.lock();
        match if_present(self.stat(name))? {
            Some(_) if options.create && options.exclusive => Err(Errno::EEXIST),
            Some(metadata) if metadata.is_symlink() => Err(Errno::ELOOP),
            Some(metadata) if metadata.is_dir() => Err(Errno::EISDIR),
            Some(metadata) if options.write && metadata.mode & 0o200 == 0 => Err(Errno::EACCES),
            _ => self.copy_up(name, !(options.truncate && options.write))?.open(name, options),
        }
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        self.read(name, |layer| layer.read_link(name))
    }

    fn create(&self, name: &[u8], node: NewNode<'_>) -> Result<()> {
        let _writing = self.overlay.writing.lock();
        self.require_vacant(name)?;
        self.make_upper()?.create(name, node)
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        let _writing = self.overlay.writing.lock();
        self.require_removable(name, directory)?;
        if let Some(upper) = self.upper()? {
            if_present(upper.remove(name, directory))?;
        }
        self.hide(name)
    }

    fn rename(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let _writing = self.overlay.writing.lock();
        let moved = self.stat(name)?;
        if if_present(to.stat(new_name))?.is_some_and(|replaced| replaced.is_same_file(&moved)) {
            return Ok(());
        }
        if_present(to.require_removable(new_name, moved.is_dir()))?;
        self.copy_up_tree(name, 0)?.rename(name, &*to.make_upper()?, new_name)?;
        self.hide(name)?;
        to.hide(new_name)
    }

    fn link(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Self = same_mount(to)?;
        let _writing = self.overlay.writing.lock();
        to.require_vacant(new_name)?;
        self.copy_up(name, true)?.link(name, &*to.make_upper()?, new_name)
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        let _writing = self.overlay.writing.lock();
        if name == b"." { self.make_upper()? } else { self.copy_up(name, true)? }.change(name, change)
    }
}
