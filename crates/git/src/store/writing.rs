//! Adding objects, so that nothing stored names what is missing or about to be pruned.

use sunaba_vfs::{MountKind, Timestamp};

use super::{Object, Store, loose, tree};
use crate::prelude::*;

impl Store {
    /// Whether `path` is there and counts as new from now on.
    fn touch(&self, path: &[u8]) -> bool {
        let fs = self.process.fs();
        match fs.mount_of(path).map(|mount| mount.kind) {
            // An overlay would copy the whole file, and what it keeps does not reach a `gc` of the host.
            Ok(MountKind::Overlay | MountKind::ReadOnly) => true,
            Ok(_) => fs.set_times(path, None, Some(Timestamp::now())).is_ok(),
            Err(_) => false,
        }
    }

    /// Whether the object is stored. If so its time is renewed, as git does: a `gc` that is running may have found it
    /// old and unreachable.
    pub(super) fn freshen(&self, id: Id) -> Result<bool> {
        if let Some((pack, _)) = self.find_packed(id)? {
            // A cruft pack has a time for each object, and its own does not count.
            let is_cruft = || self.process.fs().metadata(&pack.file("mtimes")).is_ok();
            if pack.is_freshened.get() || (!is_cruft() && self.touch(&pack.file("pack"))) {
                pack.is_freshened.set(true);
                return Ok(true);
            }
        }
        Ok(self.directories.iter().any(|directory| self.touch(&loose::loose_path(directory, id))))
    }

    pub fn write(&self, kind: Kind, data: &[u8]) -> Result<Id> {
        let id = Id::of(kind, data)?;
        if self.freshen(id)? { Ok(id) } else { self.write_loose(id, kind, data) }
    }

    /// Makes an object readable by this command, without storing it.
    pub fn imagine(&self, kind: Kind, data: Vec<u8>) -> Result<Id> {
        let id = Id::of(kind, &data)?;
        self.imagined.borrow_mut().insert(id, Object { kind, data: Rc::new(data) });
        Ok(id)
    }

    /// Whether a new tree may name the object: it is here, or a partial clone's remote has promised it.
    fn can_name(&self, id: Id) -> Result<bool> {
        // One listing answers for many objects, as a first commit needs.
        Ok(self.find_packed(id)?.is_some()
            || self.loose_ids(id.0[0])?.contains(&id)
            || self.has(id)?
            || self.packs()?.iter().any(|pack| self.process.fs().metadata(&pack.file("promisor")).is_ok()))
    }

    /// Stores a tree that was imagined, and what is imagined in it. Each is stored after all that it names.
    pub fn realize(&self, id: Id) -> Result<Id> {
        self.realize_at(id, b"").and(Ok(id))
    }

    fn realize_at(&self, id: Id, directory: &[u8]) -> Result<bool> {
        sunaba_process::stack::check()?;
        let Some(object) = self.imagined.borrow().get(&id).cloned() else { return Ok(false) };
        if self.freshen(id)? {
            return Ok(true);
        }
        let entries = if object.kind == Kind::Tree { tree::entries(id, &object.data)? } else { Vec::new() };
        for tree::TreeEntry { name, version } in entries {
            if version.mode != Mode::Submodule
                && !self.realize_at(version.id, &[directory, name, b"/"].concat())?
                && !self.can_name(version.id)?
            {
                let entry = cat!(version.mode, " ", version.id, " for '", directory, name, "'");
                fail!(128, "invalid object ", entry, "\nerror: Error building trees");
            }
        }
        self.write_loose(id, object.kind, &object.data).and(Ok(true))
    }
}
