//! The interface that a mount implements.

use std::any::Any;
use std::sync::Arc;

use crate::{Change, Errno, FileType, Handle, Metadata, OpenOptions, Result, Unnamed};

/// One name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DirEntry {
    /// The name, never `.` or `..`.
    pub name: Vec<u8>,
    /// The entry's own kind: a link is not followed.
    pub kind: FileType,
}

/// What a path runs into on its way down.
pub enum Step {
    /// A subdirectory.
    Directory(Arc<dyn Directory>),
    /// A symbolic link, with its target.
    Symlink(Vec<u8>),
}

/// Something to create, other than a regular file.
#[derive(Clone, Copy, Debug)]
pub enum NewNode<'a> {
    /// A directory with this mode.
    Directory(u32),
    /// A symbolic link to this target.
    Symlink(&'a [u8]),
    /// A named pipe with this mode.
    Fifo(u32),
}

/// A directory of some mount. A `name` is one component and is never followed if it is a link.
///
/// Only `stat` and `change` are given `.`, for the directory itself. The default methods make a read-only mount.
pub trait Directory: Any + Send + Sync {
    /// Enters `name`. Fails with `ENOTDIR` if it is neither a directory nor a link.
    fn descend(&self, name: &[u8]) -> Result<Step>;

    /// As [`descend`](Self::descend), on the way to a working directory: one that is there needs no rights above it.
    fn descend_again(&self, name: &[u8]) -> Result<Step> {
        self.descend(name)
    }

    /// Describes `name`.
    fn stat(&self, name: &[u8]) -> Result<Metadata>;

    /// The entries, in any order.
    fn list(&self) -> Result<Vec<DirEntry>>;

    /// Opens or creates `name`. Fails with `ELOOP` for a link and `EISDIR` for a directory.
    fn open(&self, name: &[u8], options: &OpenOptions) -> Result<Handle>;

    /// The target of `name`. Fails with `EINVAL` if it is not a link.
    fn read_link(&self, name: &[u8]) -> Result<Vec<u8>> {
        self.stat(name).and(Err(Errno::EINVAL))
    }

    /// Creates `name`, which must not exist.
    fn create(&self, _name: &[u8], _node: NewNode<'_>) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Removes `name`: an empty directory if `directory` is set, otherwise anything but a directory.
    fn remove(&self, _name: &[u8], _directory: bool) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Moves `name` to a directory of the same mount, replacing what is there.
    fn rename(&self, _name: &[u8], _to: &dyn Directory, _new_name: &[u8]) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Lets `name` and a name in a directory of the same mount change places in one step, where the mount can.
    fn exchange(&self, _name: &[u8], _to: &dyn Directory, _other: &[u8]) -> Result<()> {
        Err(Errno::ENOTSUP)
    }

    /// Gives `name` a second name in a directory of the same mount.
    fn link(&self, _name: &[u8], _to: &dyn Directory, _new_name: &[u8]) -> Result<()> {
        Err(Errno::EROFS)
    }

    /// Makes a file that has no name yet, if the mount has such files.
    fn open_unnamed(self: Arc<Self>) -> Result<Option<Box<dyn Unnamed>>> {
        Ok(None)
    }

    /// Gives `to` the host's owner of `from`, which it is about to replace.
    fn copy_owner(&self, _from: &[u8], _to: &[u8]) -> Result<()> {
        Ok(())
    }

    /// Changes the attributes of `name`.
    fn change(&self, _name: &[u8], _change: Change) -> Result<()> {
        Err(Errno::EROFS)
    }
}

/// The other end of a rename or link, as the mount's own type.
pub(crate) fn same_mount<T: Directory>(directory: &dyn Directory) -> Result<&T> {
    (directory as &dyn Any).downcast_ref().ok_or(Errno::EXDEV)
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Errno::ENOENT) => Ok(None),
        other => other.map(Some),
    }
}
