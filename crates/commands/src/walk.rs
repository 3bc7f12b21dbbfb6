//! The tree walker: depth first, in order of name, without recursion, and without a `stat` that nobody asks for.

use std::cell::{Cell, OnceCell};

use sunaba_process::{Errno, Process};
use sunaba_vfs::{DirEntry, FileType, Fs, Metadata, Survey};

/// Which symbolic links are followed: `-P`, `-H` and `-L`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Follow {
    #[default]
    Never,
    Root,
    Always,
}

impl Follow {
    pub fn at(self, depth: usize) -> bool {
        self == Self::Always || (self == Self::Root && depth == 0)
    }
}

/// What the walk has come to. [`Walk::path`] says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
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
    entries: Option<std::vec::IntoIter<DirEntry>>,
}

/// A cursor over one tree.
pub(crate) struct Walk<'p> {
    process: &'p Process,
    fs: Fs<'p>,
    follow: Follow,
    path: Vec<u8>,
    levels: Vec<Level>,
    started: bool,
    depth: usize,
    kind: FileType,
    metadata: Cell<Option<Metadata>>,
    /// The directory that holds the present file. Only one is kept, however deep the walk is.
    parent: OnceCell<Survey>,
}

impl<'p> Walk<'p> {
    pub fn new(process: &'p Process, root: &[u8], follow: Follow) -> Self {
        Self {
            process,
            fs: process.fs(),
            follow,
            path: root.to_vec(),
            levels: Vec::new(),
            started: false,
            depth: 0,
            kind: FileType::File,
            metadata: Cell::new(None),
            parent: OnceCell::new(),
        }
    }

    /// The root as it was given, and the names below it.
    pub fn path(&self) -> &[u8] {
        &self.path
    }

    /// Zero for the root.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The kind of file. A link that should be followed is still a link if it dangles.
    pub fn kind(&self) -> FileType {
        self.kind
    }

    pub fn is_dir(&self) -> bool {
        self.kind == FileType::Directory
    }

    /// The file's record, which is fetched at most once.
    pub fn metadata(&self) -> Result<Metadata, Errno> {
        let metadata = match (self.metadata.get(), self.depth.checked_sub(1)) {
            (Some(known), _) => known,
            (None, None) => self.fs.symlink_metadata(&self.path)?,
            (None, Some(above)) => {
                let parent = self.parent.get_or_init(|| self.fs.survey(&self.path[..self.levels[above].path_length]));
                self.fs.entry_metadata(parent, &self.path)?
            }
        };
        self.metadata.set(Some(metadata));
        Ok(metadata)
    }

    /// Passes over the contents of the directory just visited.
    pub fn skip(&mut self) {
        if let Some(level) = self.levels.get_mut(self.depth) {
            (level.metadata, level.entries) = (self.metadata.get(), Some(Vec::new().into_iter()));
        }
    }

    /// Passes over the contents of the directory just visited, and its `Leave` too.
    pub fn prune(&mut self) {
        self.levels.truncate(self.depth);
    }

    /// Moves on. Fails only if the process has been killed.
    pub fn advance(&mut self) -> Result<Option<Event>, Errno> {
        self.process.check()?;
        if !std::mem::replace(&mut self.started, true) {
            return Ok(Some(self.arrive(None).unwrap_or_else(Event::Failed)));
        }
        let Some(level) = self.levels.last_mut() else { return Ok(None) };
        self.path.truncate(level.path_length);
        if level.entries.is_none() {
            level.metadata = self.metadata.get();
            level.entries = Some(Vec::new().into_iter());
            match self.fs.read_dir(&self.path) {
                Ok(entries) => level.entries = Some(entries.into_iter()),
                Err(errno) => return Ok(Some(Event::Unreadable(errno))),
            }
        }
        let Some(entry) = level.entries.as_mut().and_then(Iterator::next) else {
            self.metadata.set(level.metadata);
            self.levels.pop();
            self.move_to_top();
            self.kind = FileType::Directory;
            return Ok(Some(Event::Leave));
        };
        if !self.path.ends_with(b"/") {
            self.path.push(b'/');
        }
        self.path.extend_from_slice(&entry.name);
        Ok(Some(self.arrive(Some(entry.kind)).unwrap_or_else(Event::Failed)))
    }

    fn move_to_top(&mut self) {
        if std::mem::replace(&mut self.depth, self.levels.len()) != self.depth {
            self.parent.take();
        }
    }

    fn arrive(&mut self, listed: Option<FileType>) -> Result<Event, Errno> {
        self.move_to_top();
        self.metadata.set(None);
        self.kind = listed.map_or_else(|| self.metadata().map(|metadata| metadata.kind), Ok)?;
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
            self.levels.push(Level { path_length: self.path.len(), metadata: self.metadata.get(), entries: None });
        }
        Ok(Event::Visit)
    }
}
