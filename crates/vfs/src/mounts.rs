//! The mount table.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::devices::Devices;
use crate::memory::Node;
use crate::overlay::Overlay;
use crate::{Directory, Errno, HostFolder, Quota, Result, path};

/// What backs a mount, and where writes to it go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MountKind {
    /// The root, in memory.
    Memory,
    /// `/dev`.
    Devices,
    /// Writes are refused.
    ReadOnly,
    /// Writes reach the host.
    ReadWrite,
    /// Writes stay in memory.
    Overlay,
}

/// One row of the mount table.
#[derive(Clone, Debug)]
pub struct MountInfo {
    /// Where it is mounted.
    pub target: Vec<u8>,
    /// What it is.
    pub kind: MountKind,
    /// What limits writes to it.
    pub quota: Arc<Quota>,
}

pub(crate) struct Mount {
    pub info: MountInfo,
    pub root: Arc<dyn Directory>,
}

/// The mounts at and below one path.
#[derive(Clone, Default)]
pub(crate) struct MountTree {
    pub mount: Option<Arc<Mount>>,
    pub children: Vec<(Box<[u8]>, MountTree)>,
}

impl MountTree {
    fn entry(&mut self, target: &[u8]) -> &mut Self {
        path::components(target).fold(self, |tree, name| {
            let index = tree.children.iter().position(|child| *child.0 == *name).unwrap_or_else(|| {
                tree.children.push((name.into(), Self::default()));
                tree.children.len() - 1
            });
            &mut tree.children[index].1
        })
    }

    fn collect(&self, mounts: &mut Vec<Arc<Mount>>) {
        mounts.extend(self.mount.clone());
        self.children.iter().for_each(|child| child.1.collect(mounts));
    }
}

/// One sandbox's files: an in-memory root, `/dev`, and whatever is mounted.
pub struct FileSystem {
    quota: Arc<Quota>,
    tree: RwLock<Arc<MountTree>>,
}

impl FileSystem {
    /// An empty filesystem that holds at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        let quota = Arc::new(Quota::new(limit));
        let system = Self { quota: quota.clone(), tree: RwLock::default() };
        system.attach(b"/".to_vec(), MountKind::Memory, quota.clone(), Node::root(quota.clone()));
        system.attach(b"/dev".to_vec(), MountKind::Devices, quota, Arc::new(Devices));
        system
    }

    /// Mounts any directory, read-only. Mounts nest, and missing parents of `target` appear by themselves.
    pub fn mount_read_only(&self, target: &[u8], root: Arc<dyn Directory>) -> Result<()> {
        self.attach(checked_target(target)?, MountKind::ReadOnly, self.quota.clone(), root);
        Ok(())
    }

    /// Mounts a host folder, replacing a mount at the same `target`.
    ///
    /// A `ReadWrite` folder may grow by the filesystem's limit, unless it has `max_bytes`, which limits all that the
    /// folder holds.
    pub fn mount_host(&self, target: &[u8], folder: HostFolder, kind: MountKind, max_bytes: Option<u64>) -> Result<()> {
        let target = checked_target(target)?;
        let quota = max_bytes.map_or_else(|| self.quota.clone(), |limit| Arc::new(Quota::new(limit)));
        // A quota of its own even without `max_bytes`: deleting host files must not make room in memory.
        let disk = Arc::new(Quota::new(quota.limit()));
        let host = folder.into_directory(disk.clone(), max_bytes.is_some());
        match kind {
            MountKind::ReadOnly | MountKind::ReadWrite => self.attach(target, kind, disk, host),
            MountKind::Overlay => {
                let root = Arc::new(Overlay::new(host, quota.clone())?.root());
                self.attach(target, kind, quota, root);
            }
            MountKind::Memory | MountKind::Devices => return Err(Errno::EINVAL),
        }
        Ok(())
    }

    /// What limits the files in memory.
    pub fn quota(&self) -> &Quota {
        &self.quota
    }

    /// The mounts, each before those inside it.
    pub fn mounts(&self) -> Vec<MountInfo> {
        let mut mounts = Vec::new();
        self.tree().collect(&mut mounts);
        mounts.iter().map(|mount| mount.info.clone()).collect()
    }

    pub(crate) fn tree(&self) -> Arc<MountTree> {
        self.tree.read().clone()
    }

    fn attach(&self, target: Vec<u8>, kind: MountKind, quota: Arc<Quota>, root: Arc<dyn Directory>) {
        let mut tree = self.tree.write();
        let entry = Arc::make_mut(&mut tree).entry(&target);
        entry.mount = Some(Arc::new(Mount { info: MountInfo { target, kind, quota }, root }));
    }
}

fn checked_target(target: &[u8]) -> Result<Vec<u8>> {
    let normal = path::normalize(b"/", target);
    if normal.len() > crate::resolve::MAX_PATH {
        return Err(Errno::ENAMETOOLONG);
    }
    if path::is_absolute(target) && normal != b"/" && !normal.contains(&0) { Ok(normal) } else { Err(Errno::EINVAL) }
}
