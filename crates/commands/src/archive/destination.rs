//! Where an archive is unpacked. No member can end up outside it, by its name or through a link.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Process, Stream};
use sunaba_vfs::{Change, Missing, Timestamp, path};

pub(super) struct Destination<'p> {
    process: &'p Process,
    root: Vec<u8>,
    /// Set last, because filling a directory changes its time and may need rights that it will not have.
    directories: Vec<(Vec<u8>, u32, Option<Timestamp>)>,
}

/// Whether a member's name has a `..` in it.
pub(super) fn climbs(name: &[u8]) -> bool {
    path::components(name).any(|component| component == b"..")
}

/// What is left of `name` after its leading slashes and its last `..`.
pub(super) fn relative(name: &[u8]) -> &[u8] {
    let mut rest = name;
    while climbs(rest) || rest.starts_with(b"/") {
        rest = rest.split_once_str("/").map_or(b"", |parts| parts.1);
    }
    rest
}

impl<'p> Destination<'p> {
    pub fn new(process: &'p Process, root: &[u8]) -> Result<Self, Errno> {
        Ok(Self {
            process,
            root: process.fs().canonicalize(&path::join(root, b"."), Missing::None)?,
            directories: Vec::new(),
        })
    }

    /// The path for a member, whose parents are made. Its last component is not followed.
    pub fn place(&self, name: &[u8]) -> Result<Vec<u8>, Failure> {
        let (fs, place) = (self.process.fs(), path::normalize(&self.root, relative(name)));
        if place == self.root {
            return Ok(place);
        }
        let parent = fs.canonicalize(path::dirname(&place), Missing::Any)?;
        if path::strip_prefix(&parent, &self.root).is_none() {
            return Err(Failure::new("a symbolic link would lead it out of the target directory"));
        }
        fs.create_dir_all(&parent)?;
        Ok(path::join(&parent, path::basename(&place)))
    }

    /// Removes what is at `place`, so that nothing is written through an old link.
    pub fn clear(&self, place: &[u8]) -> Result<(), Errno> {
        let fs = self.process.fs();
        match fs.remove_file(place) {
            Err(Errno::EISDIR) => fs.remove_dir(place).map_err(|_| Errno::EEXIST),
            Err(Errno::ENOENT) => Ok(()),
            removed => removed,
        }
    }

    pub fn file(
        &self,
        place: &[u8],
        mode: u32,
        modified: Option<Timestamp>,
        fill: impl FnOnce(&mut Stream) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let old = self.process.fs().symlink_metadata(place).ok();
        if old.is_some_and(|old| old.is_dir()) {
            self.clear(place)?;
        }
        let mut draft = self.process.fs().draft(place, mode)?;
        let filled = fill(&mut self.process.draft_stream(&draft)?);
        // What can be had from a damaged archive is kept, but never in place of a whole file.
        if filled.is_ok() || old.is_none() {
            draft.change(Change::Times { accessed: None, modified });
            return filled.and(self.process.commit(draft).map_err(Failure::from));
        }
        filled
    }

    pub fn directory(&mut self, place: &[u8], mode: u32, modified: Option<Timestamp>) -> Result<(), Errno> {
        let fs = self.process.fs();
        if !fs.symlink_metadata(place).is_ok_and(|old| old.is_dir()) {
            self.clear(place)?;
            fs.create_dir(place, 0o777)?;
        }
        self.directories.push((place.to_vec(), mode, modified));
        Ok(())
    }

    pub fn symlink(&self, place: &[u8], target: &[u8], modified: Option<Timestamp>) -> Result<(), Errno> {
        self.clear(place)?;
        self.process.fs().symlink(target, place)?;
        self.process.fs().set_symlink_times(place, None, modified)
    }

    pub fn set_attributes(&self, place: &[u8], mode: u32, modified: Option<Timestamp>) -> Result<(), Errno> {
        self.process.fs().set_times(place, None, modified)?;
        self.process.fs().set_mode(place, mode)
    }

    pub fn finish(&self) -> Result<(), Errno> {
        let fs = self.process.fs();
        // A later member may have put a link in a directory's place.
        let is_still_there = |place: &Vec<u8>| fs.canonicalize(place, Missing::None).is_ok_and(|real| real == *place);
        let mut directories = self.directories.iter().rev().filter(|directory| is_still_there(&directory.0));
        directories.try_for_each(|(place, mode, modified)| self.set_attributes(place, *mode, *modified))
    }
}
