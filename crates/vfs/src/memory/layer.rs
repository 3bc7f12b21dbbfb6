//! What an overlay does to its upper tree. Bringing a file up or dropping it is no change that permissions could forbid.

use std::sync::Arc;

use super::{Body, Contents, Node};
use crate::{FileType, Metadata, NewNode, Result};

impl Node {
    pub(crate) fn lookup(&self, name: &[u8]) -> Option<Arc<Node>> {
        self.state.read().entries().ok()?.get(name).cloned()
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.state.read().links == 0
    }

    pub(crate) fn is_fifo(&self) -> bool {
        self.kind == FileType::Fifo
    }

    pub(crate) fn has_entries(&self) -> bool {
        self.state.read().entries().is_ok_and(|entries| !entries.is_empty())
    }

    /// A node of the same filesystem that has no name yet.
    pub(crate) fn sibling(&self, node: NewNode<'_>) -> Result<Arc<Node>> {
        let (body, mode) = Body::of(node);
        self.store.claim(body.cost())?;
        Ok(Node::with_body(&self.store, body, mode))
    }

    /// An empty file without a name, which is to stand in for `original`.
    pub(crate) fn copy_of(&self, original: &Metadata) -> Arc<Node> {
        let node = Node::with_body(&self.store, Body::File(Contents::default()), 0o600);
        node.state.write().original = Some((original.device, original.inode));
        node
    }

    /// Takes on the mode and times of `file`.
    pub(crate) fn resemble(&self, file: &Metadata) {
        let mut state = self.state.write();
        (state.mode, state.accessed, state.modified) = (file.mode & 0o7777, file.accessed, file.modified);
    }

    /// Gives `node` a name that is free.
    pub(crate) fn graft(&self, name: &[u8], node: &Arc<Node>) -> Result<()> {
        let (_names, before) = (self.store.names.lock(), self.describe());
        self.add_name(name, node).inspect(|()| self.resemble(&before))
    }

    /// Removes `name` with all below it.
    pub(crate) fn evict(&self, name: &[u8]) {
        let (_names, before) = (self.store.names.lock(), self.describe());
        if let Ok(Some(node)) = self.set_entry(name, None) {
            node.lose_name();
            self.resemble(&before);
        }
    }

    /// Acts as if an entry that only the lower layer has were removed.
    pub(crate) fn note_removal(&self) -> Result<()> {
        self.require_writable().inspect(|()| self.state.write().touch())
    }
}
