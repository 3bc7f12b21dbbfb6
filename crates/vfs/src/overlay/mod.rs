//! A host folder whose changes stay in memory.
//!
//! What is written goes to an upper, in-memory tree. A lower file that is changed or removed is *hidden*, and what it
//! looked like when the sandbox last read it is kept, to tell later whether the host has changed it too. A directory that
//! both layers have is noted likewise, but its lower entries still show.

mod apply;
mod book;
mod compare;
mod guards;
mod layers;
mod plan;
mod settle;

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use crate::image::OverlayImage;
use crate::memory::Node;
use crate::trail::Chain;
use crate::{Directory, Errno, FileType, Handle, Metadata, OpenOptions, Quota, Result, Step, path};
use book::{Book, Reads};
pub(crate) use book::{Hidden, Moves};
pub use compare::{Difference, Version};
use layers::Layers;
pub use plan::{Outcome, Selection};

pub(crate) struct Overlay {
    upper: Arc<Node>,
    lower: Arc<dyn Directory>,
    book: RwLock<Book>,
    reads: Reads,
    /// Held for each change, which takes several steps.
    writing: Mutex<()>,
    /// Counts the times that directories may have changed layer or place. Readers hold it, so that they see no file
    /// between the layers.
    epoch: RwLock<u64>,
}

impl Overlay {
    pub(crate) fn new(lower: Arc<dyn Directory>, quota: Arc<Quota>) -> Result<Arc<Self>> {
        let upper = Node::root(quota);
        upper.resemble(&lower.stat(b".")?);
        let (book, reads, writing, epoch) = Default::default();
        Ok(Arc::new(Self { upper, lower, book, reads, writing, epoch }))
    }

    /// Its changes, if it has any.
    pub(crate) fn capture(&self, target: &[u8]) -> Option<OverlayImage> {
        let _writing = self.writing.lock();
        let Book { hidden, moves } = self.book.read().clone();
        let image = OverlayImage { target: target.to_vec(), upper: self.upper.capture(), hidden, moves: Some(moves) };
        (image.upper.len() > 1 || !image.hidden.is_empty()).then_some(image)
    }

    pub(crate) fn restore(&self, image: &OverlayImage) -> Result<()> {
        if image.hidden.keys().any(|hidden| hidden.is_empty() || path::normalize(b"/", hidden)[1..] != hidden[..]) {
            return Err(Errno::EINVAL);
        }
        self.upper.restore(&image.upper)?;
        let mut book = Book { hidden: image.hidden.clone(), moves: image.moves.clone().unwrap_or_default() };
        if image.moves.is_none() {
            // Version 1 did not note the directories that both layers have.
            let mut host = self.host();
            for (path, _) in compare::paths_of(&self.upper.capture())?
                .into_iter()
                .filter(|entry| entry.1.item.kind() == FileType::Directory)
            {
                if let Ok(Some(directory)) = host.stat(&path).map(|found| found.filter(Metadata::is_dir)) {
                    book.hidden.entry(path).or_insert(directory);
                }
            }
        }
        *self.book.write() = book;
        *self.epoch.write() += 1;
        Ok(())
    }

    pub(crate) fn root(self: &Arc<Self>) -> Layers {
        Layers::root(self)
    }

    /// Opens a regular file for a reader other than the sandbox, so that no later edit is taken to be made from it.
    pub(crate) fn peek(&self, path: &[u8]) -> Result<Handle> {
        let _epoch = self.epoch.read();
        match self.upper_at(path) {
            Some(node) => Ok(node.handle(&OpenOptions::READ)),
            None if self.book.read().hidden.contains_key(path) => Err(Errno::ENOENT),
            None => self.host().directory(parent_of(path))?.open(path::basename(path), &OpenOptions::READ),
        }
    }

    fn host(&self) -> Cursor {
        Cursor::new(self.lower.clone())
    }

    /// The upper layer's node at `path`, whatever the permissions.
    fn upper_at(&self, path: &[u8]) -> Option<Arc<Node>> {
        path::components(path).try_fold(self.upper.clone(), |parent, name| parent.lookup(name))
    }
}

fn subdirectory(parent: &dyn Directory, name: &[u8]) -> Result<Arc<dyn Directory>> {
    match parent.descend(name)? {
        Step::Directory(directory) => Ok(directory),
        Step::Symlink(_) => Err(Errno::ENOTDIR),
    }
}

/// The directory that holds `path`, which is empty for the top.
fn parent_of(path: &[u8]) -> &[u8] {
    &path[..memchr::memrchr(b'/', path).unwrap_or(0)]
}

/// The directories that `path` is in, the nearest first, without the top.
fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    memchr::memrchr_iter(b'/', path).map(|slash| &path[..slash])
}

/// Whether `path` is `base` or inside it. All is inside the empty path.
fn is_within(path: &[u8], base: &[u8]) -> bool {
    base.is_empty() || path::strip_prefix(path, base).is_some()
}

/// Finds directories by their paths from a root. Neighbouring paths cost little, however deep they are.
struct Cursor {
    root: Arc<dyn Directory>,
    chain: Chain,
}

impl Cursor {
    fn new(root: Arc<dyn Directory>) -> Self {
        Self { root, chain: Chain::default() }
    }

    fn directory(&mut self, path: &[u8]) -> Result<Arc<dyn Directory>> {
        let (mut directory, mut depth, mut reached) = match self.chain.nearest(b"", path) {
            Some(stop) => (stop.directory.clone(), stop.depth, stop.length),
            None => (self.root.clone(), 0, 0),
        };
        for name in path::components(&path[reached..]) {
            directory = subdirectory(&*directory, name)?;
            (depth, reached) = (depth + 1, reached + usize::from(reached > 0) + name.len());
            self.chain.note(&path[..reached], depth, directory.clone());
        }
        Ok(directory)
    }

    /// Describes what is at `path` now, if anything.
    fn stat(&mut self, path: &[u8]) -> Result<Option<Metadata>> {
        match self.directory(parent_of(path)).and_then(|parent| parent.stat(path::basename(path))) {
            Err(Errno::ENOENT | Errno::ENOTDIR) => Ok(None),
            found => found.map(Some),
        }
    }
}
