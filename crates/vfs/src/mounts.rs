//! The mount table.

use std::sync::Arc;

use parking_lot::RwLock;

use crate::devices::Devices;
use crate::host::Allowance;
use crate::memory::Node;
use crate::overlay::Overlay;
use crate::trail::Trails;
use crate::working::WorkingDirectories;
use crate::{Difference, Directory, Errno, Handle, HostFolder, Image, Outcome, Quota, Result, Selection, path};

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
    overlay: Option<Arc<Overlay>>,
}

impl Mount {
    fn new(target: Vec<u8>, kind: MountKind, quota: Arc<Quota>, root: Arc<dyn Directory>) -> Self {
        Self { info: MountInfo { target, kind, quota }, root, overlay: None }
    }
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

    /// The innermost mount that holds `path`.
    pub fn mount_at(&self, path: &[u8]) -> Option<&Mount> {
        let (mut tree, mut mount) = (self, self.mount.as_deref());
        for name in path::components(path) {
            let Some((_, child)) = tree.children.iter().find(|child| *child.0 == *name) else { break };
            (tree, mount) = (child, child.mount.as_deref().or(mount));
        }
        mount
    }

    fn collect(&self, mounts: &mut Vec<Arc<Mount>>) {
        mounts.extend(self.mount.clone());
        self.children.iter().for_each(|child| child.1.collect(mounts));
    }
}

/// One sandbox's files: an in-memory root, `/dev`, and whatever is mounted.
pub struct FileSystem {
    quota: Arc<Quota>,
    root: Arc<Node>,
    descriptors: Arc<Allowance>,
    pub(crate) trails: Trails,
    pub(crate) working: WorkingDirectories,
    tree: RwLock<Arc<MountTree>>,
}

impl FileSystem {
    /// An empty filesystem that holds at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        let quota = Arc::new(Quota::new(limit));
        let system = Self {
            quota: quota.clone(),
            root: Node::root(quota.clone()),
            descriptors: Arc::default(),
            trails: Trails::default(),
            working: WorkingDirectories::default(),
            tree: RwLock::default(),
        };
        system.attach(Mount::new(b"/".to_vec(), MountKind::Memory, quota.clone(), system.root.clone()));
        system.attach(Mount::new(b"/dev".to_vec(), MountKind::Devices, quota, Arc::new(Devices)));
        system
    }

    /// Mounts any directory, read-only. Mounts nest, and missing parents of `target` appear by themselves.
    pub fn mount_read_only(&self, target: &[u8], root: Arc<dyn Directory>) -> Result<()> {
        self.attach(Mount::new(checked_target(target)?, MountKind::ReadOnly, self.quota.clone(), root));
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
        let host = folder.into_directory(disk.clone(), max_bytes.is_some(), self.descriptors.clone());
        match kind {
            MountKind::ReadOnly | MountKind::ReadWrite => self.attach(Mount::new(target, kind, disk, host)),
            MountKind::Overlay => {
                let overlay = Overlay::new(host, quota.clone())?;
                let mount = Mount::new(target, kind, quota, Arc::new(overlay.root()));
                self.attach(Mount { overlay: Some(overlay), ..mount });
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
        self.all_mounts().iter().map(|mount| mount.info.clone()).collect()
    }

    /// The files in memory as they are now: the root's, and the changes in overlays.
    pub fn capture(&self, cwd: &[u8]) -> Image {
        let mounts = self.all_mounts();
        let overlays = mounts.iter().filter_map(|mount| mount.overlay.as_ref()?.capture(&mount.info.target)).collect();
        Image { cwd: cwd.to_vec(), root: self.root.capture(), overlays }
    }

    /// Replaces the files in memory with those of `image`, whose overlays must be mounted.
    pub fn restore(&self, image: &Image) -> Result<()> {
        self.root.restore(&image.root)?;
        image.overlays.iter().try_for_each(|saved| self.overlay(&saved.target)?.restore(saved))
    }

    /// How the overlay at `target` differs from its host folder, parents before their children.
    pub fn differences(&self, target: &[u8]) -> Result<Vec<Difference>> {
        self.overlay(target)?.differences()
    }

    /// Opens the file at `path` from the root of the overlay at `target`, for a reader other than the sandbox.
    pub fn peek(&self, target: &[u8], path: &[u8]) -> Result<Handle> {
        self.overlay(target)?.peek(path)
    }

    /// Writes the selected changes of the overlay at `target` to its host folder, and tells how each went.
    pub fn apply_differences(&self, target: &[u8], selection: &Selection) -> Result<Vec<(Difference, Outcome)>> {
        self.forget_directories();
        self.overlay(target)?.apply(selection)
    }

    /// Forgets the selected changes of the overlay at `target`.
    pub fn discard_differences(&self, target: &[u8], selection: &Selection) -> Result<()> {
        self.overlay(target)?.discard(selection).inspect(|()| self.forget_directories())
    }

    /// Closes the deep directories that were kept open to be found quickly. For the end of a call.
    pub fn forget_directories(&self) {
        self.trails.forget(b"");
    }

    fn overlay(&self, target: &[u8]) -> Result<Arc<Overlay>> {
        let mount = self.all_mounts().into_iter().find(|mount| mount.info.target == target);
        mount.and_then(|mount| mount.overlay.clone()).ok_or(Errno::ENOENT)
    }

    fn all_mounts(&self) -> Vec<Arc<Mount>> {
        let mut mounts = Vec::new();
        self.tree().collect(&mut mounts);
        mounts
    }

    pub(crate) fn tree(&self) -> Arc<MountTree> {
        self.tree.read().clone()
    }

    fn attach(&self, mount: Mount) {
        let mut tree = self.tree.write();
        let entry = Arc::make_mut(&mut tree).entry(&mount.info.target);
        entry.mount = Some(Arc::new(mount));
        self.forget_directories();
    }
}

fn checked_target(target: &[u8]) -> Result<Vec<u8>> {
    let normal = path::normalize(b"/", target);
    if normal.len() > crate::resolve::MAX_PATH {
        return Err(Errno::ENAMETOOLONG);
    }
    if path::is_absolute(target) && normal != b"/" && !normal.contains(&0) { Ok(normal) } else { Err(Errno::EINVAL) }
}
