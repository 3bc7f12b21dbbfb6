//! Names in an in-memory directory, with the permission checks that Linux makes for a file's owner.

use std::sync::Arc;

use super::{Body, Node};
use crate::directory::{if_present, same_mount};
use crate::metadata::{READ, SEARCH, WRITE};
use crate::{
    Change, DirEntry, Directory, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Quota, Result, Step,
    Timestamp, Unnamed,
};

const SET_GROUP_ID: u32 = 0o2000;

impl Node {
    fn child(&self, name: &[u8]) -> Result<Arc<Node>> {
        let state = self.state.read();
        state.require(SEARCH)?;
        state.entries()?.get(name).cloned().ok_or(Errno::ENOENT)
    }

    pub(crate) fn is_directory(&self) -> bool {
        self.kind == FileType::Directory
    }

    pub(super) fn require_writable(&self) -> Result<()> {
        let state = self.state.read();
        if state.links == 0 { Err(Errno::ENOENT) } else { state.require(WRITE | SEARCH) }
    }

    fn require_vacant(&self, name: &[u8]) -> Result<()> {
        if if_present(self.child(name))?.is_some() { Err(Errno::EEXIST) } else { self.require_writable() }
    }

    /// Checks that this node may be unlinked by something that is, or is not, meant for a directory.
    fn require_removable(&self, as_directory: bool) -> Result<()> {
        match (&self.state.read().body, as_directory) {
            (Body::Directory(entries), true) if !entries.is_empty() => Err(Errno::ENOTEMPTY),
            (Body::Directory(_), false) => Err(Errno::EISDIR),
            (Body::Directory(_), true) | (_, false) => Ok(()),
            (_, true) => Err(Errno::ENOTDIR),
        }
    }

    /// Points `name` at `node`, or at nothing, and returns the node that it named. Only this directory is updated.
    pub(super) fn set_entry(&self, name: &[u8], node: Option<Arc<Node>>) -> Result<Option<Arc<Node>>> {
        let subdirectories = |node: &Option<Arc<Node>>| u64::from(node.as_deref().is_some_and(Node::is_directory));
        let mut state = self.state.write();
        state.links += subdirectories(&node);
        let old = match node {
            Some(node) => state.entries_mut()?.insert(name.into(), node),
            None => state.entries_mut()?.remove(name),
        };
        state.links -= subdirectories(&old);
        state.touch();
        Ok(old)
    }

    pub(super) fn add_name(&self, name: &[u8], node: &Arc<Node>) -> Result<()> {
        self.store.claim(Quota::ENTRY_COST)?;
        self.set_entry(name, Some(node.clone()))?;
        let mut state = node.state.write();
        state.links += 1;
        state.changed = Timestamp::now();
        Ok(())
    }

    pub(super) fn lose_name(&self) {
        self.store.release(Quota::ENTRY_COST);
        let mut state = self.state.write();
        state.links = if self.is_directory() { 0 } else { state.links - 1 };
        state.changed = Timestamp::now();
    }

    fn add(&self, name: &[u8], body: Body, mode: u32) -> Result<Arc<Node>> {
        let _names = self.store.names.lock();
        self.require_vacant(name)?;
        self.store.claim(body.cost())?;
        let node = Node::with_body(&self.store, body, mode & 0o7777);
        self.add_name(name, &node)?;
        Ok(node)
    }

    pub(super) fn open_existing(self: Arc<Self>, options: &OpenOptions) -> Result<Handle> {
        let state = self.state.read();
        let allowed = state.require(options.permission_bits());
        match &state.body {
            Body::Symlink(_) => return Err(Errno::ELOOP),
            Body::Directory(_) => return Err(Errno::EISDIR),
            Body::Fifo(pipe) => return allowed.map(|()| pipe.open(options.read, options.write)),
            Body::File(_) => allowed?,
        }
        drop(state);
        if options.truncate && options.write {
            self.set_len(0)?;
        }
        Ok(self.handle(options))
    }

    /// A file that [`attach`](Self::attach) can give a name in this directory.
    pub(crate) fn unnamed_file(&self) -> Result<Arc<Node>> {
        self.require_writable()?;
        Ok(Node::with_body(&self.store, Body::File(Default::default()), 0o600))
    }

    pub(crate) fn attach(&self, name: &[u8], node: &Arc<Node>) -> Result<()> {
        let _names = self.store.names.lock();
        self.require_vacant(name)?;
        self.add_name(name, node)
    }

    fn link_target(&self) -> Option<Vec<u8>> {
        if let Body::Symlink(target) = &self.state.read().body { Some(target.to_vec()) } else { None }
    }
}

impl Directory for Node {
    fn descend(&self, name: &[u8]) -> Result<Step> {
        let child = self.child(name)?;
        if child.is_directory() {
            return Ok(Step::Directory(child));
        }
        child.link_target().map(Step::Symlink).ok_or(Errno::ENOTDIR)
    }

    fn descend_again(&self, name: &[u8]) -> Result<Step> {
        self.lookup(name)
            .filter(|child| child.is_directory())
            .map_or_else(|| self.descend(name), |child| Ok(Step::Directory(child)))
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        Ok(if name == b"." { self.describe() } else { self.child(name)?.describe() })
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        let state = self.state.read();
        state.require(READ)?;
        Ok(state.entries()?.iter().map(|(name, node)| DirEntry { name: name.to_vec(), kind: node.kind }).collect())
    }

    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle> {
        loop {
            match self.child(name) {
                Ok(_) if options.create && options.exclusive => return Err(Errno::EEXIST),
                Ok(node) => return node.open_existing(options),
                Err(Errno::ENOENT) if options.create => {}
                Err(errno) => return Err(errno),
            }
            match self.add(name, Body::File(Default::default()), options.mode) {
                // Another process was quicker.
                Err(Errno::EEXIST) => {}
                created => return Ok(created?.handle(options)),
            }
        }
    }

    fn open_unnamed(self: Arc<Self>) -> Result<Option<Box<dyn Unnamed>>> {
        Ok(Some(Box::new(UnnamedFile { node: self.unnamed_file()?, directory: self })))
    }

    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        self.child(name)?.link_target().ok_or(Errno::EINVAL)
    }

    fn create(&self, name: &[u8], node: NewNode<'_>) -> Result<()> {
        let (body, mode) = Body::of(node);
        let inherited = if matches!(node, NewNode::Directory(_)) { self.state.read().mode & SET_GROUP_ID } else { 0 };
        self.add(name, body, mode | inherited).map(drop)
    }

    fn remove(&self, name: &[u8], directory: bool) -> Result<()> {
        let _names = self.store.names.lock();
        let child = self.child(name)?;
        self.require_writable()?;
        child.require_removable(directory)?;
        self.set_entry(name, None)?;
        child.lose_name();
        Ok(())
    }

    fn rename(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Node = same_mount(to)?;
        let _names = self.store.names.lock();
        let moved = self.child(name)?;
        self.require_writable()?;
        to.require_writable()?;
        if let Some(replaced) = if_present(to.child(new_name))? {
            if Arc::ptr_eq(&moved, &replaced) {
                return Ok(());
            }
            replaced.require_removable(moved.is_directory())?;
        }
        moved.state.write().changed = Timestamp::now();
        if let Some(replaced) = to.set_entry(new_name, Some(moved))? {
            replaced.lose_name();
        }
        self.set_entry(name, None).map(drop)
    }

    fn link(&self, name: &[u8], to: &dyn Directory, new_name: &[u8]) -> Result<()> {
        let to: &Node = same_mount(to)?;
        let _names = self.store.names.lock();
        let node = self.child(name)?;
        to.require_vacant(new_name)?;
        if node.is_directory() { Err(Errno::EPERM) } else { to.add_name(new_name, &node) }
    }

    fn change(&self, name: &[u8], change: Change) -> Result<()> {
        if name == b"." {
            self.apply(change);
        } else {
            self.child(name)?.apply(change);
        }
        Ok(())
    }
}

struct UnnamedFile {
    directory: Arc<Node>,
    node: Arc<Node>,
}

impl Unnamed for UnnamedFile {
    fn file(&self) -> Handle {
        self.node.handle(&OpenOptions::READ_WRITE)
    }

    fn link(&self, name: &[u8]) -> Result<()> {
        self.directory.attach(name, &self.node)
    }
}
