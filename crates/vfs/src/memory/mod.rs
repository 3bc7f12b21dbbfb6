//! Files kept in memory, under a quota.

mod contents;
mod directory;
mod layer;
mod tree;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use parking_lot::{Mutex, RwLock};

use crate::file::{Storage, regular};
use crate::pipe::Pipe;
use crate::{Change, Errno, FileType, Handle, Metadata, NewNode, OpenOptions, Quota, Result, Timestamp};
pub(crate) use contents::Contents;
pub(crate) use tree::{Item, Record};

/// Far above host device numbers, yet exact as a JavaScript number.
pub(crate) const FIRST_DEVICE: u64 = 1 << 48;

/// What the nodes of one in-memory filesystem share.
struct Store {
    device: u64,
    next_inode: AtomicU64,
    quota: Arc<Quota>,
    /// Held while names are added, moved or removed, so that no code needs two node locks at once.
    names: Mutex<()>,
}

impl Store {
    fn new(quota: Arc<Quota>) -> Arc<Self> {
        static NEXT_DEVICE: AtomicU64 = AtomicU64::new(FIRST_DEVICE);
        let device = NEXT_DEVICE.fetch_add(1, Relaxed);
        Arc::new(Self { device, next_inode: AtomicU64::new(1), quota, names: Mutex::new(()) })
    }

    fn claim(&self, bytes: u64) -> Result<()> {
        // Files count twice: against their own quota, and towards the total of the whole process.
        self.quota.claim(bytes)?;
        if !sunaba_meter::claim_total(bytes) {
            self.quota.release(bytes);
            return Err(Errno::ENOSPC);
        }
        Ok(())
    }

    fn release(&self, bytes: u64) {
        self.quota.release(bytes);
        sunaba_meter::release_total(bytes);
    }
}

type Entries = BTreeMap<Box<[u8]>, Arc<Node>>;

enum Body {
    File(Contents),
    Directory(Entries),
    Symlink(Box<[u8]>),
    Fifo(Arc<Pipe>),
}

impl Body {
    /// With its mode.
    fn of(node: NewNode<'_>) -> (Self, u32) {
        match node {
            NewNode::Directory(mode) => (Self::Directory(Entries::new()), mode),
            NewNode::Symlink(target) => (Self::Symlink(target.into()), 0o777),
            NewNode::Fifo(mode) => (Self::Fifo(Arc::default()), mode),
        }
    }

    fn kind(&self) -> FileType {
        match self {
            Self::File(_) => FileType::File,
            Self::Directory(_) => FileType::Directory,
            Self::Symlink(_) => FileType::Symlink,
            Self::Fifo(_) => FileType::Fifo,
        }
    }

    /// What the body takes from the quota. Names are paid for by the directory that holds them.
    fn cost(&self) -> u64 {
        match self {
            Self::File(contents) => contents.stored(),
            Self::Directory(entries) => entries.len() as u64 * Quota::ENTRY_COST,
            Self::Symlink(target) => target.len() as u64,
            Self::Fifo(_) => 0,
        }
    }
}

struct State {
    body: Body,
    mode: u32,
    links: u64,
    accessed: Timestamp,
    modified: Timestamp,
    changed: Timestamp,
    created: Timestamp,
    /// The device and inode of the host's file that this is an overlay's copy of.
    original: Option<(u64, u64)>,
}

impl State {
    fn touch(&mut self) {
        self.modified = Timestamp::now();
        self.changed = self.modified;
    }

    fn require(&self, bits: u32) -> Result<()> {
        if self.mode & bits == bits { Ok(()) } else { Err(Errno::EACCES) }
    }

    fn entries(&self) -> Result<&Entries> {
        if let Body::Directory(entries) = &self.body { Ok(entries) } else { Err(Errno::ENOTDIR) }
    }

    fn entries_mut(&mut self) -> Result<&mut Entries> {
        if let Body::Directory(entries) = &mut self.body { Ok(entries) } else { Err(Errno::ENOTDIR) }
    }
}

/// An inode.
pub(crate) struct Node {
    store: Arc<Store>,
    inode: u64,
    kind: FileType,
    state: RwLock<State>,
    /// How often it is open.
    handles: AtomicUsize,
}

/// An open regular file.
struct Opened(Arc<Node>);

impl Drop for Opened {
    fn drop(&mut self) {
        self.0.handles.fetch_sub(1, Relaxed);
    }
}

impl Node {
    /// The root of a new, empty filesystem.
    pub(crate) fn root(quota: Arc<Quota>) -> Arc<Self> {
        let root = Self::with_body(&Store::new(quota), Body::Directory(Entries::new()), 0o755);
        root.state.write().links = 2;
        root
    }

    /// A node with no name yet. The body's cost must have been claimed.
    fn with_body(store: &Arc<Store>, body: Body, mode: u32) -> Arc<Self> {
        let now = Timestamp::now();
        let kind = body.kind();
        // A directory's own `.` is a link before it has a name.
        let links = u64::from(kind == FileType::Directory);
        let state =
            State { body, mode, links, accessed: now, modified: now, changed: now, created: now, original: None };
        let inode = store.next_inode.fetch_add(1, Relaxed);
        Arc::new(Self { store: store.clone(), inode, kind, state: RwLock::new(state), handles: AtomicUsize::new(0) })
    }

    /// Opens a regular file, whatever its mode.
    pub(crate) fn handle(self: &Arc<Self>, options: &OpenOptions) -> Handle {
        self.handles.fetch_add(1, Relaxed);
        regular(Opened(self.clone()), options)
    }

    fn set_len(&self, length: u64) -> Result<()> {
        self.edit(|contents| {
            Contents::set_len(contents, &self.store, length);
            Ok(())
        })
    }

    fn describe(&self) -> Metadata {
        let state = self.state.read();
        let (size, stored) = match &state.body {
            Body::File(contents) => (contents.len(), contents.stored()),
            Body::Directory(_) => (4096, 4096),
            Body::Symlink(target) => (target.len() as u64, 0),
            Body::Fifo(_) => (0, 0),
        };
        Metadata {
            kind: self.kind,
            mode: state.mode,
            size,
            blocks: stored.div_ceil(4096) * 8,
            links: state.links,
            device: self.store.device,
            inode: self.inode,
            accessed: state.accessed,
            modified: state.modified,
            changed: state.changed,
            created: state.created,
        }
    }

    fn apply(&self, change: Change) {
        let mut state = self.state.write();
        match change {
            Change::Mode(mode) => state.mode = mode & 0o7777,
            Change::Times { accessed, modified } => {
                state.accessed = accessed.unwrap_or(state.accessed);
                state.modified = modified.unwrap_or(state.modified);
            }
        }
        state.changed = Timestamp::now();
    }

    fn edit<T>(&self, edit: impl FnOnce(&mut Contents) -> Result<T>) -> Result<T> {
        let mut state = self.state.write();
        let Body::File(contents) = &mut state.body else { return Err(Errno::EINVAL) };
        let result = edit(contents)?;
        state.touch();
        Ok(result)
    }

    /// Gives the body's space back and moves its children to `orphans`.
    fn empty_into(&mut self, orphans: &mut Vec<Arc<Node>>) {
        let body = std::mem::replace(&mut self.state.get_mut().body, Body::Directory(Entries::new()));
        self.store.release(body.cost());
        match body {
            Body::Directory(entries) => orphans.extend(entries.into_values()),
            other => sunaba_meter::exempt(|| drop(other)),
        }
    }
}

/// A file in memory that belongs to no filesystem, and holds at most `limit` bytes.
pub fn memory_file(limit: u64) -> Handle {
    let node = Node::with_body(&Store::new(Arc::new(Quota::new(limit))), Body::File(Contents::default()), 0o600);
    node.handle(&OpenOptions::READ_WRITE)
}

impl Drop for Node {
    // Not recursive: `mv` can nest directories deeper than any stack.
    fn drop(&mut self) {
        let mut orphans = Vec::new();
        self.empty_into(&mut orphans);
        while let Some(orphan) = orphans.pop() {
            // One that is still open or linked elsewhere lives on, and gives its space back when its last holder goes.
            if let Some(mut node) = Arc::into_inner(orphan) {
                node.empty_into(&mut orphans);
            }
        }
    }
}

impl Storage for Opened {
    fn metadata(&self) -> Result<Metadata> {
        Ok(self.0.describe())
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        match &self.0.state.read().body {
            Body::File(contents) => Ok(contents.read_at(buffer, offset)),
            _ => Err(Errno::EINVAL),
        }
    }

    fn write_at(&self, data: &[u8], offset: Option<u64>) -> Result<u64> {
        // An append finds the end under the same lock as it writes, so two writers never overwrite each other.
        self.0.edit(|contents| Contents::write_at(contents, &self.0.store, data, offset.unwrap_or(contents.len())))
    }

    fn set_len(&self, length: u64) -> Result<()> {
        self.0.set_len(length)
    }

    fn reopen(&self, options: &OpenOptions) -> Result<Option<Handle>> {
        self.0.clone().open_existing(options).map(Some)
    }

    fn original(&self) -> Option<(u64, u64)> {
        self.0.state.read().original
    }
}
