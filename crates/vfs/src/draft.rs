//! The one way to rewrite a file: the new contents take its place only when they are whole.

use std::sync::Arc;

use crate::directory::if_present;
use crate::file::copy_contents;
use crate::{Change, Directory, Errno, Handle, OpenOptions, Result};

/// A file that has no name yet, and so leaves nothing behind even if the host process is killed.
pub trait Unnamed: Send + Sync {
    /// The file, open for reading and writing.
    fn file(&self) -> Handle;

    /// Gives it a name that is free, in the directory that made it.
    fn link(&self, name: &[u8]) -> Result<()>;
}

/// What a commit does.
enum Destination {
    /// Renames the draft to this name in its directory.
    Name(Vec<u8>),
    /// Copies the draft into this file, which a rename would part from its other names, or cannot reach.
    Contents(Handle),
    /// Nothing: the draft is the device or pipe itself, or only room to work in.
    None,
}

/// New contents for a file. Dropping it without [`commit`](Self::commit), also after a kill, leaves nothing behind.
pub struct Draft {
    file: Handle,
    directory: Arc<dyn Directory>,
    unnamed: Option<Box<dyn Unnamed>>,
    /// The name that it has in `directory` meanwhile, if any.
    temporary: Option<Vec<u8>>,
    changes: Vec<Change>,
    destination: Destination,
}

/// A name that no other sandbox in a shared folder picks.
pub(crate) fn temporary_name() -> Result<Vec<u8>> {
    Ok(format!(".sunaba-{:016x}.part", getrandom::u64().map_err(|_| Errno::EIO)?).into_bytes())
}

pub(crate) fn is_temporary_name(name: &[u8]) -> bool {
    name.starts_with(b".sunaba-") && name.ends_with(b".part")
}

impl Draft {
    /// Room in `directory` that is never committed.
    pub(crate) fn scratch(directory: Arc<dyn Directory>) -> Result<Self> {
        let (file, unnamed, temporary) = match directory.clone().open_unnamed()? {
            Some(unnamed) => (unnamed.file(), Some(unnamed), None),
            None => {
                let name = temporary_name()?;
                let options = OpenOptions { read: true, mode: 0o600, ..OpenOptions::CREATE_NEW };
                (directory.open(&name, &options)?, None, Some(name))
            }
        };
        Ok(Self { file, directory, unnamed, temporary, changes: Vec::new(), destination: Destination::None })
    }

    /// A file that is to be `name` in `directory`.
    pub(crate) fn new(directory: Arc<dyn Directory>, name: &[u8], mode: u32) -> Result<Self> {
        let mut draft = Self::scratch(directory)?;
        draft.destination = Destination::Name(name.to_vec());
        draft.change(Change::Mode(mode));
        Ok(draft)
    }

    /// Makes the commit copy into `target`.
    pub(crate) fn bound_for(mut self, target: Handle) -> Self {
        self.destination = Destination::Contents(target);
        self
    }

    /// No draft at all, for what has no contents to keep.
    pub(crate) fn direct(directory: Arc<dyn Directory>, file: Handle) -> Self {
        Self { file, directory, unnamed: None, temporary: None, changes: Vec::new(), destination: Destination::None }
    }

    /// Where to write. It can be read back and sought in, unless the target is a device or a pipe.
    pub fn file(&self) -> &Handle {
        &self.file
    }

    /// Sets the mode or times that the file has when it appears.
    pub fn change(&mut self, change: Change) {
        self.changes.push(change);
    }

    /// Puts the new contents in place. A kill does not interrupt it, so look for one first.
    pub fn commit(mut self) -> Result<()> {
        match std::mem::replace(&mut self.destination, Destination::None) {
            Destination::None => Ok(()),
            Destination::Contents(target) => overwrite(&self.file, &target),
            Destination::Name(name) => {
                if let Some(unnamed) = self.unnamed.take() {
                    let temporary = temporary_name()?;
                    unnamed.link(&temporary)?;
                    self.temporary = Some(temporary);
                }
                let temporary = self.temporary.as_deref().ok_or(Errno::EINVAL)?;
                if_present(self.directory.copy_owner(&name, temporary))?;
                self.changes.iter().try_for_each(|&change| self.directory.change(temporary, change))?;
                self.directory.rename(temporary, &*self.directory, &name)?;
                self.temporary = None;
                Ok(())
            }
        }
    }
}

/// Copies what lengthens `target` first, so that a full disk is found while the old contents are still whole.
fn overwrite(draft: &Handle, target: &Handle) -> Result<()> {
    let (old, new) = (target.metadata()?.size, draft.metadata()?.size);
    copy_contents(draft, target, old..new).inspect_err(|_| _ = target.set_len(old))?;
    copy_contents(draft, target, 0..old.min(new))?;
    target.set_len(new)
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(temporary) = &self.temporary {
            // The failure that brought us here is the one to report.
            let _ = self.directory.remove(temporary, false);
        }
    }
}
