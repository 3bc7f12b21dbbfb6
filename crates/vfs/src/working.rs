//! Working directories, which follow a rename.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::path;

/// Where a process is. A rename appends the new path, so that one that is in use stays valid.
pub struct WorkingDirectory {
    path: Box<[u8]>,
    moved: OnceLock<Arc<WorkingDirectory>>,
}

impl WorkingDirectory {
    /// The root, which never moves.
    pub fn root() -> Arc<Self> {
        Self::at(b"/")
    }

    fn at(path: &[u8]) -> Arc<Self> {
        Arc::new(Self { path: path.into(), moved: OnceLock::new() })
    }

    /// The same directory, without its history.
    pub fn latest(self: &Arc<Self>) -> &Arc<Self> {
        let mut latest = self;
        while let Some(next) = latest.moved.get() {
            latest = next;
        }
        latest
    }

    /// Its absolute path now, free of links.
    pub fn path(self: &Arc<Self>) -> &[u8] {
        &self.latest().path
    }
}

impl Drop for WorkingDirectory {
    // Not recursive: a script can rename its directory any number of times.
    fn drop(&mut self) {
        let mut next = self.moved.take();
        while let Some(mut later) = next.and_then(Arc::into_inner) {
            next = later.moved.take();
        }
    }
}

/// The working directories of one filesystem.
#[derive(Default)]
pub(crate) struct WorkingDirectories(Mutex<Vec<Weak<WorkingDirectory>>>);

impl WorkingDirectories {
    pub fn enter(&self, path: &[u8]) -> Arc<WorkingDirectory> {
        let (directory, mut all) = (WorkingDirectory::at(path), self.0.lock());
        if all.len() == all.capacity() {
            all.retain(|each| each.strong_count() > 0);
        }
        all.push(Arc::downgrade(&directory));
        directory
    }

    pub fn follow_rename(&self, from: &[u8], to: &[u8]) {
        self.0.lock().retain_mut(|each| {
            let Some(directory) = each.upgrade() else { return false };
            if path::strip_prefix(&directory.path, from).is_some() {
                let moved = || WorkingDirectory::at(&[to, &directory.path[from.len()..]].concat());
                *each = Arc::downgrade(directory.moved.get_or_init(moved));
            }
            true
        });
    }
}
