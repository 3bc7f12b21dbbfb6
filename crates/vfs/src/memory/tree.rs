//! An in-memory filesystem as a flat list: what forks, snapshots and an overlay's changes are made from.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Body, Contents, Entries, Node};
use crate::{Errno, FileType, Result, Timestamp};

#[derive(Clone)]
pub(crate) enum Item {
    Directory,
    /// Shares its bytes with the file.
    File(Contents),
    Symlink(Box<[u8]>),
    Fifo,
    /// Another name of the earlier record at this index.
    Link(usize),
}

#[derive(Clone)]
pub(crate) struct Record {
    /// The index of an earlier record. The first record is the root, and has no parent or name.
    pub parent: usize,
    pub name: Box<[u8]>,
    pub item: Item,
    pub mode: u32,
    pub accessed: Timestamp,
    pub modified: Timestamp,
    /// Whether some process had the file open. It is not stored.
    pub is_open: bool,
}

impl Item {
    pub fn kind(&self) -> FileType {
        match self {
            Self::Directory => FileType::Directory,
            Self::Symlink(_) => FileType::Symlink,
            Self::Fifo => FileType::Fifo,
            Self::File(_) | Self::Link(_) => FileType::File,
        }
    }
}

impl Node {
    /// This directory and all below it, whatever their permissions.
    pub(crate) fn capture(self: &Arc<Self>) -> Vec<Record> {
        let _names = self.store.names.lock();
        let mut queue = std::collections::VecDeque::from([(0, Box::default(), self.clone())]);
        let (mut records, mut linked) = (Vec::new(), HashMap::new());
        while let Some((parent, name, node)) = queue.pop_front() {
            let (index, state) = (records.len(), node.state.read());
            // Before the contents: once it is closed, nothing is still to be written.
            let is_open = node.handles.load(Relaxed) > 0;
            let first = if state.links > 1 { *linked.entry(node.inode).or_insert(index) } else { index };
            let item = match &state.body {
                _ if first != index => Item::Link(first),
                Body::File(contents) => Item::File(contents.clone()),
                Body::Symlink(target) => Item::Symlink(target.clone()),
                Body::Fifo(_) => Item::Fifo,
                Body::Directory(entries) => {
                    queue.extend(entries.iter().map(|(name, child)| (index, name.clone(), child.clone())));
                    Item::Directory
                }
            };
            records.push(Record {
                parent,
                name,
                item,
                mode: state.mode,
                accessed: state.accessed,
                modified: state.modified,
                is_open,
            });
        }
        records
    }

    /// Replaces all in this directory with `records`. Fails with `EINVAL` if they are not a tree.
    pub(crate) fn restore(self: &Arc<Self>, records: &[Record]) -> Result<()> {
        let _names = self.store.names.lock();
        let old = {
            let mut state = self.state.write();
            self.store.release(state.body.cost());
            state.links = 2;
            std::mem::replace(&mut state.body, Body::Directory(Entries::new()))
        };
        drop(old);

        let mut nodes = vec![self.clone()];
        for record in records.iter().skip(1) {
            let body = match &record.item {
                Item::Directory => Ok(Body::Directory(Entries::new())),
                Item::File(contents) => Ok(Body::File(contents.clone())),
                Item::Symlink(target) => Ok(Body::Symlink(target.clone())),
                Item::Fifo => Ok(Body::Fifo(Arc::default())),
                Item::Link(first) => Err(nodes.get(*first).filter(|node| !node.is_directory()).ok_or(Errno::EINVAL)?),
            };
            let node = match body {
                Ok(body) => self.store.claim(body.cost()).map(|()| Node::with_body(&self.store, body, 0))?,
                Err(existing) => existing.clone(),
            };
            let is_free = |parent: &&Arc<Node>| {
                parent.state.read().entries().is_ok_and(|names| !names.contains_key(&record.name))
            };
            let is_name =
                !matches!(&*record.name, b"" | b"." | b"..") && !record.name.iter().any(|byte| b"/\0".contains(byte));
            nodes
                .get(record.parent)
                .filter(is_free)
                .filter(|_| is_name)
                .ok_or(Errno::EINVAL)?
                .add_name(&record.name, &node)?;
            nodes.push(node);
        }
        // Last, because adding a name touches its directory.
        for (node, record) in nodes.iter().zip(records) {
            let mut state = node.state.write();
            (state.mode, state.accessed, state.modified) = (record.mode & 0o7777, record.accessed, record.modified);
        }
        Ok(())
    }
}
