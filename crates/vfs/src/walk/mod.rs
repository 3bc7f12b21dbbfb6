//! The tree walker: depth first, in order of name, without recursion, and without a `stat` that nobody asks for.
//!
//! It is a cursor and not an iterator, so that the caller can steer it after each `Visit`: pass over a directory,
//! choose and order its entries, or go through a link.

mod pairs;

use std::cell::{Cell, OnceCell};

pub use pairs::{Pair, Pairs, Refusal};

use crate::trail::DEEP;
use crate::{DirEntry, Errno, FileType, Fs, Metadata, Survey};

/// Which symbolic links are followed: `-P`, `-H` and `-L`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Follow {
    /// None.
    #[default]
    Never,
    /// The one that the walk starts at.
    Root,
    /// All. Only this can lead in a circle, so only this looks for loops.
    Always,
}

impl Follow {
    /// Whether a link this deep is followed.
    pub fn at(self, depth: usize) -> bool {
        self == Self::Always || (self == Self::Root && depth == 0)
    }
}

/// What the walk has come to. [`Walk::path`] says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Any file. A directory's contents come next, unless [`Walk::skip`] is called, and then its `Leave`.
    Visit,
    /// The end of a directory.
    Leave,
    /// The directory just visited cannot be listed. Its `Leave` comes next.
    Unreadable(Errno),
    /// In place of `Visit`: the file cannot be described.
    Failed(Errno),
    /// In place of `Visit`: a link to the directory above, whose path is this many bytes of the present one.
    Loop(usize),
}

/// A directory that has been visited and not yet left.
struct Level {
    path_length: usize,
    metadata: Option<Metadata>,
    /// `None` until it is listed.
    entries: Option<Vec<DirEntry>>,
    visited: usize,
    /// Kept by the last level and the first few, since each may hold a descriptor of the host.
    survey: OnceCell<Survey>,
}

/// A cursor over one tree.
pub struct Walk<'p> {
    fs: Fs<'p>,
    follow: Follow,
    path: Vec<u8>,
    levels: Vec<Level>,
    started: bool,
    depth: usize,
    kind: FileType,
    metadata: Cell<Option<Metadata>>,
}

impl<'p> Fs<'p> {
    /// A cursor that stands before `root`.
    pub fn walk(&self, root: &[u8], follow: Follow) -> Walk<'p> {
        Walk {
            fs: self.clone(),
            follow,
            path: root.to_vec(),
            levels: Vec::new(),
            started: false,
            depth: 0,
            kind: FileType::File,
            metadata: Cell::new(None),
        }
    }
}

impl Walk<'_> {
    /// The root as it was given, and the names below it.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// The path from the root, which for the root itself is empty.
    pub fn relative_path(&self) -> &[u8] {
        let rest = self.levels.first().map_or(&[][..], |root| &self.path[root.path_length..]);
        rest.strip_prefix(b"/").unwrap_or(rest)
    }

    /// The last name of the path.
    pub fn name(&self) -> &[u8] {
        crate::path::basename(&self.path)
    }

    /// Zero for the root.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The kind of file. A link that should be followed is still a link if it dangles.
    pub fn kind(&self) -> FileType {
        self.kind
    }

    /// Whether it is a directory, or a link to one that is followed.
    pub fn is_dir(&self) -> bool {
        self.kind == FileType::Directory
    }

    /// The file's record, which is fetched at most once.
    pub fn metadata(&self) -> Result<Metadata, Errno> {
        let metadata = match (self.metadata.get(), self.depth.checked_sub(1)) {
            (Some(known), _) => known,
            (None, None) => self.fs.symlink_metadata(&self.path)?,
            (None, Some(above)) => self.fs.entry_metadata(self.survey(above), &self.path)?,
        };
        self.metadata.set(Some(metadata));
        Ok(metadata)
    }

    /// The directory at `depth`, opened from the one above it if that is at hand.
    fn survey(&self, depth: usize) -> &Survey {
        let path = &self.path[..self.levels[depth].path_length];
        self.levels[depth].survey.get_or_init(|| {
            match self.levels[..depth].last().and_then(|above| above.survey.get()) {
                Some(above) => self.fs.survey_entry(above, path),
                None => self.fs.survey(path),
            }
        })
    }

    /// Passes over the contents of the directory just visited.
    pub fn skip(&mut self) {
        if let Some(level) = self.levels.get_mut(self.depth) {
            (level.metadata, level.entries) = (self.metadata.get(), Some(Vec::new()));
        }
    }

    /// Lists the directory just visited. The walk goes on with what the caller leaves in the list, in that order.
    ///
    /// A failure is not told again as `Unreadable`.
    pub fn entries(&mut self) -> Result<&mut Vec<DirEntry>, Errno> {
        let is_listed = self.levels.get(self.depth).ok_or(Errno::ENOTDIR)?.entries.is_some();
        let listing = (!is_listed).then(|| self.fs.read_surveyed(self.survey(self.depth), &self.path));
        let level = &mut self.levels[self.depth];
        let entries = level.entries.get_or_insert_default();
        if let Some(listing) = listing {
            level.metadata = self.metadata.get();
            *entries = listing?;
        }
        Ok(entries)
    }

    /// Takes the file just visited for a directory, though it may be a link. The caller must watch for loops.
    pub fn enter(&mut self) {
        if self.levels.len() == self.depth {
            let metadata = self.metadata.get();
            self.levels.push(Level {
                path_length: self.path.len(),
                metadata,
                entries: None,
                visited: 0,
                survey: OnceCell::new(),
            });
        }
    }

    /// Passes over the contents of the directory just visited, and its `Leave` too.
    pub fn prune(&mut self) {
        self.levels.truncate(self.depth);
    }

    /// Moves on. Fails only if the process has been killed.
    pub fn advance(&mut self) -> Result<Option<Event>, Errno> {
        self.fs.caller.check()?;
        if !std::mem::replace(&mut self.started, true) {
            return Ok(Some(self.arrive(None).unwrap_or_else(Event::Failed)));
        }
        if self.levels.last().is_some_and(|level| level.entries.is_none())
            && let Err(errno) = self.entries()
        {
            return self.fs.caller.check().map(|()| Some(Event::Unreadable(errno)));
        }
        let Some(level) = self.levels.last_mut() else { return Ok(None) };
        self.path.truncate(level.path_length);
        let Some(entry) = level.entries.as_mut().and_then(|entries| entries.get_mut(level.visited)) else {
            self.metadata.set(level.metadata);
            self.levels.pop();
            self.move_to_top();
            self.kind = FileType::Directory;
            return Ok(Some(Event::Leave));
        };
        if !self.path.ends_with(b"/") {
            self.path.push(b'/');
        }
        self.path.extend_from_slice(&std::mem::take(&mut entry.name));
        level.visited += 1;
        let kind = entry.kind;
        Ok(Some(self.arrive(Some(kind)).unwrap_or_else(Event::Failed)))
    }

    fn move_to_top(&mut self) {
        self.depth = self.levels.len();
        if let Some(above) = self.depth.checked_sub(2).filter(|&above| above >= DEEP) {
            self.levels[above].survey.take();
        }
    }

    fn arrive(&mut self, listed: Option<FileType>) -> Result<Event, Errno> {
        self.move_to_top();
        self.metadata.set(None);
        self.kind = listed.unwrap_or(FileType::File);
        // The search for loops needs each directory's record anyway, and that is newer than the listing.
        if listed.is_none() || (self.is_dir() && self.follow == Follow::Always) {
            self.kind = self.metadata()?.kind;
        }
        if self.kind == FileType::Symlink && self.follow.at(self.depth) {
            match self.fs.metadata(&self.path) {
                Ok(target) => {
                    self.kind = target.kind;
                    self.metadata.set(Some(target));
                }
                Err(Errno::ENOENT | Errno::ENOTDIR) => {}
                Err(errno) => return Err(errno),
            }
        }
        if self.is_dir() {
            if self.follow == Follow::Always {
                let metadata = self.metadata()?;
                let is_same = |level: &&Level| level.metadata.is_some_and(|above| above.is_same_file(&metadata));
                if let Some(above) = self.levels.iter().find(is_same) {
                    return Ok(Event::Loop(above.path_length));
                }
            }
            self.enter();
        }
        Ok(Event::Visit)
    }
}
