//! Calls by path, as one process makes them.

use std::sync::Arc;

use crate::directory::if_present;
use crate::file::OpenDirectory;
use crate::mounts::MountTree;
use crate::resolve::{Last, MAX_PATH, Place, add_mount_points, resolve};
use crate::walk::{Event, Follow};
use crate::{
    Change, DirEntry, Directory, Draft, Errno, FileSystem, Handle, Metadata, MountInfo, MountKind, NewNode,
    OpenOptions, Result, Timestamp, WorkingDirectory, path,
};

/// What the filesystem needs to know of the process that calls it.
pub trait Caller {
    /// Where relative paths start.
    fn cwd(&self) -> &[u8];
    /// The mode bits that new files do not get.
    fn umask(&self) -> u32;
    /// The open descriptors, for `/dev/fd`.
    fn descriptors(&self) -> Vec<(u32, Handle)>;
    /// Fails if the process has been killed.
    fn check(&self) -> Result<()>;
}

/// A kind of access to test for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading.
    Read = 0o400,
    /// Writing.
    Write = 0o200,
    /// Running a file or entering a directory.
    Execute = 0o100,
}

/// Which components [`Fs::canonicalize`] lets be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Missing {
    /// None, as `realpath -e`.
    None,
    /// The last, as `realpath`.
    Last,
    /// Any, as `realpath -m`.
    Any,
}

/// The filesystem as one process sees it. Every call fails with `ECANCELED` once that process is killed.
#[derive(Clone)]
pub struct Fs<'a> {
    system: &'a FileSystem,
    tree: Arc<MountTree>,
    pub(crate) caller: &'a dyn Caller,
}

/// The result of [`Fs::survey`]. It is empty where the directory alone cannot answer, as above a mount.
pub struct Survey(Option<Arc<dyn Directory>>);

impl FileSystem {
    /// The view of `caller`.
    pub fn view<'a>(&'a self, caller: &'a dyn Caller) -> Fs<'a> {
        Fs { system: self, tree: self.tree(), caller }
    }
}

/// A trailing slash says that the path is a directory's.
fn names_directory(path: &[u8]) -> bool {
    path.ends_with(b"/")
}

fn require_writable(place: &Place<'_>) -> Result<()> {
    if place.is_read_only() { Err(Errno::EROFS) } else { Ok(()) }
}

impl Fs<'_> {
    fn place(&self, path: &[u8], last: Last) -> Result<Place<'_>> {
        resolve(&self.tree, &self.system.trails, self.caller, path, last)
    }

    /// The place of something that should exist.
    fn existing(&self, path: &[u8], last: Last) -> Result<Place<'_>> {
        self.place(path, if names_directory(path) { Last::Enter } else { last })
    }

    /// The place of something that is about to be made.
    fn vacant(&self, path: &[u8], directory: bool) -> Result<Place<'_>> {
        let place = self.place(path, Last::Keep)?;
        let misnamed = names_directory(path) && !directory;
        if place.is_itself() || ((place.is_read_only() || misnamed) && place.stat().is_ok()) {
            return Err(Errno::EEXIST);
        }
        if misnamed { Err(Errno::ENOENT) } else { require_writable(&place).and(Ok(place)) }
    }

    /// Describes a file, following links.
    pub fn metadata(&self, path: &[u8]) -> Result<Metadata> {
        match self.symlink_metadata(path)? {
            link if link.is_symlink() => self.existing(path, Last::Follow)?.stat(),
            metadata => Ok(metadata),
        }
    }

    /// Describes a file, or the link itself.
    pub fn symlink_metadata(&self, path: &[u8]) -> Result<Metadata> {
        self.existing(path, Last::Keep)?.stat()
    }

    /// Tests the owner's permission bit, and for writing also the mount.
    pub fn access(&self, path: &[u8], access: Access) -> Result<()> {
        let place = self.existing(path, Last::Follow)?;
        let mode = place.stat()?.mode;
        if access == Access::Write {
            require_writable(&place)?;
        }
        if mode & access as u32 == 0 { Err(Errno::EACCES) } else { Ok(()) }
    }

    /// A directory's entries, sorted by name.
    pub fn read_dir(&self, path: &[u8]) -> Result<Vec<DirEntry>> {
        let place = self.place(path, Last::Enter)?;
        let mut entries = place.directory.list()?;
        add_mount_points(&place, &mut entries);
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// Resolves a directory once, to describe many of its entries. On a host folder it holds a descriptor.
    pub fn survey(&self, path: &[u8]) -> Survey {
        let is_plain = |place: &Place<'_>| {
            place.mount.info.kind != MountKind::Devices && place.below.is_none_or(|tree| tree.children.is_empty())
        };
        Survey(self.place(path, Last::Enter).ok().filter(is_plain).map(|place| place.directory))
    }

    /// As [`survey`](Self::survey), for the path of a directory inside the surveyed one.
    pub fn survey_entry(&self, survey: &Survey, path: &[u8]) -> Survey {
        match (&survey.0, path::basename(path)) {
            (Some(directory), name) if !matches!(name, b"." | b".." | b"/" | b"") && path.len() <= MAX_PATH => {
                match directory.descend(name) {
                    Ok(crate::Step::Directory(inner)) => Survey(Some(inner)),
                    _ => self.survey(path),
                }
            }
            _ => self.survey(path),
        }
    }

    /// As [`survey_entry`](Self::survey_entry), but nothing for a file or a link, even a link to a directory.
    pub fn survey_if_directory(&self, survey: &Survey, path: &[u8]) -> Result<Option<Survey>> {
        let name = path::basename(path);
        let plain = survey.0.as_ref().filter(|_| !matches!(name, b"." | b".." | b"/" | b"") && path.len() <= MAX_PATH);
        match plain.map(|directory| directory.descend(name)) {
            Some(Ok(crate::Step::Directory(inner))) => Ok(Some(Survey(Some(inner)))),
            _ => Ok(self.entry_metadata(survey, path)?.is_dir().then(|| self.survey(path))),
        }
    }

    /// As [`read_dir`](Self::read_dir), for the path of the surveyed directory.
    pub fn read_surveyed(&self, survey: &Survey, path: &[u8]) -> Result<Vec<DirEntry>> {
        let Some(directory) = &survey.0 else { return self.read_dir(path) };
        let mut entries = self.caller.check().and_then(|()| directory.list())?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    /// As [`symlink_metadata`](Self::symlink_metadata), for the path of an entry of the surveyed directory.
    pub fn entry_metadata(&self, survey: &Survey, path: &[u8]) -> Result<Metadata> {
        match (&survey.0, path::basename(path)) {
            (None, _) | (_, b"." | b".." | b"/" | b"") => self.symlink_metadata(path),
            (Some(directory), name) => self.caller.check().and_then(|()| directory.stat(name)),
        }
    }

    /// A link's target.
    pub fn read_link(&self, path: &[u8]) -> Result<Vec<u8>> {
        let place = self.existing(path, Last::Keep)?;
        if place.is_itself() { Err(Errno::EINVAL) } else { place.directory.read_link(place.name()) }
    }

    /// The absolute path without links, `.` or `..`.
    pub fn canonicalize(&self, path: &[u8], missing: Missing) -> Result<Vec<u8>> {
        if missing == Missing::Any {
            return self.canonicalize_loosely(path);
        }
        let place = self.place(path, Last::Follow)?;
        match place.stat() {
            Ok(metadata) if names_directory(path) && !metadata.is_dir() => return Err(Errno::ENOTDIR),
            Err(errno) if (errno, missing) != (Errno::ENOENT, Missing::Last) => return Err(errno),
            _ => {}
        }
        Ok(place.path().to_vec())
    }

    fn canonicalize_loosely(&self, target: &[u8]) -> Result<Vec<u8>> {
        if target.is_empty() || target.len() > MAX_PATH {
            return Err(if target.is_empty() { Errno::ENOENT } else { Errno::ENAMETOOLONG });
        }
        let reversed = |path: &[u8]| path::components(path).rev().map(<[u8]>::to_vec).collect::<Vec<_>>();
        let mut pending = reversed(&path::join(self.caller.cwd(), target));
        let mut resolved = b"/".to_vec();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            self.caller.check()?;
            let next = path::normalize(&resolved, &name);
            match self.read_link(&next) {
                // A loop of links is left as it stands.
                Ok(link) if links < 40 => {
                    links += 1;
                    pending.extend(reversed(&link));
                    if path::is_absolute(&link) {
                        resolved.truncate(1);
                    }
                }
                _ => resolved = next,
            }
        }
        Ok(resolved)
    }

    /// The mount that holds `path`.
    pub fn mount_of(&self, path: &[u8]) -> Result<MountInfo> {
        let place = self.existing(path, Last::Follow)?;
        place.stat().map(|_| place.mount.info.clone())
    }

    /// Opens a file without waiting for a FIFO's other end. Commands use `Process::open`, which does wait.
    pub fn open_handle(&self, path: &[u8], options: &OpenOptions) -> Result<Handle> {
        if options.create && names_directory(path) {
            return self.place(path, Last::Keep).and(Err(Errno::EISDIR));
        }
        let options = OpenOptions { mode: options.mode & !self.caller.umask(), ..*options };
        match open_at(&self.existing(path, Last::Keep)?, &options) {
            Err(Errno::ELOOP) if !options.no_follow => open_at(&self.existing(path, Last::Follow)?, &options),
            opened => opened,
        }
    }

    /// Starts a file with exactly `mode`, which a commit renames to `path`. A link at `path` is replaced, not followed.
    pub fn draft(&self, path: &[u8], mode: u32) -> Result<Draft> {
        let place = self.place(path, Last::Keep)?;
        if place.is_itself() || names_directory(path) {
            return Err(Errno::EISDIR);
        }
        require_writable(&place)?;
        Draft::new(place.directory.clone(), place.name(), mode)
    }

    /// Starts what `> path` would write: links are followed, and the file keeps its mode and its other names.
    ///
    /// A device or pipe is written directly, and opened without waiting.
    pub fn draft_over(&self, path: &[u8]) -> Result<Draft> {
        let place = self.existing(path, Last::Follow)?;
        let old = if_present(place.stat())?;
        let beside = |mode| Draft::new(place.directory.clone(), place.name(), mode);
        if place.mount.info.kind == MountKind::Devices || old.is_some_and(|old| !old.is_file()) {
            return Ok(Draft::direct(place.directory.clone(), self.open_handle(path, &OpenOptions::WRITE)?));
        }
        require_writable(&place)?;
        let Some(old) = old else { return beside(0o666 & !self.caller.umask()) };
        self.access(path, Access::Write)?;
        let draft = match beside(old.mode) {
            Ok(draft) if old.links <= 1 => return Ok(draft),
            Err(Errno::EACCES) => self.scratch(b"/tmp").map_err(|_| Errno::EACCES)?,
            draft => draft?,
        };
        Ok(draft.bound_for(open_at(&place, &OpenOptions { truncate: false, ..OpenOptions::WRITE })?))
    }

    /// Room to work in: a file in `directory` that is gone when it is dropped.
    pub fn scratch(&self, directory: &[u8]) -> Result<Draft> {
        let place = self.place(directory, Last::Enter)?;
        require_writable(&place)?;
        Draft::scratch(place.directory)
    }

    fn create(&self, path: &[u8], node: NewNode<'_>) -> Result<()> {
        let place = self.vacant(path, matches!(node, NewNode::Directory(_)))?;
        place.directory.create(place.name(), node)
    }

    /// Makes a directory with `mode` less the umask.
    pub fn create_dir(&self, path: &[u8], mode: u32) -> Result<()> {
        self.create(path, NewNode::Directory(mode & !self.caller.umask()))
    }

    /// Makes a directory and its missing parents. One that exists is no error.
    pub fn create_dir_all(&self, path: &[u8]) -> Result<()> {
        let make = |path: &[u8]| match self.create_dir(path, 0o777) {
            Err(Errno::EEXIST) if self.metadata(path).is_ok_and(|metadata| metadata.is_dir()) => Ok(()),
            made => made,
        };
        match make(path) {
            Err(Errno::ENOENT) => {}
            made => return made,
        }
        memchr::memchr_iter(b'/', path).filter(|&end| end > 0).try_for_each(|end| make(&path[..end]))?;
        make(path)
    }

    /// Makes a named pipe with `mode` less the umask.
    pub fn create_fifo(&self, path: &[u8], mode: u32) -> Result<()> {
        self.create(path, NewNode::Fifo(mode & !self.caller.umask()))
    }

    /// Makes `link` point to `target`.
    pub fn symlink(&self, target: &[u8], link: &[u8]) -> Result<()> {
        match target.len() {
            0 => Err(Errno::ENOENT),
            1..=MAX_PATH if target.contains(&0) => Err(Errno::EINVAL),
            1..=MAX_PATH => self.create(link, NewNode::Symlink(target)),
            _ => Err(Errno::ENAMETOOLONG),
        }
    }

    /// Gives `original`, which is not followed, a second name in the same mount.
    pub fn hard_link(&self, original: &[u8], link: &[u8]) -> Result<()> {
        let from = self.existing(original, Last::Keep)?;
        let is_directory = from.stat()?.is_dir();
        let to = self.vacant(link, false)?;
        if is_directory && to.stat().is_ok() {
            return Err(Errno::EEXIST);
        }
        if !std::ptr::eq(from.mount, to.mount) {
            return Err(Errno::EXDEV);
        }
        if is_directory { Err(Errno::EPERM) } else { from.directory.link(from.name(), &*to.directory, to.name()) }
    }

    /// Removes anything but a directory.
    pub fn remove_file(&self, path: &[u8]) -> Result<()> {
        let place = self.place(path, Last::Keep)?;
        if place.is_itself() || names_directory(path) {
            return Err(if place.stat()?.is_dir() { Errno::EISDIR } else { Errno::ENOTDIR });
        }
        remove_at(&place, false)
    }

    /// Removes an empty directory.
    pub fn remove_dir(&self, path: &[u8]) -> Result<()> {
        let place = self.place(path, Last::Keep)?;
        match path::basename(path) {
            b"." => Err(Errno::EINVAL),
            b".." => Err(Errno::ENOTEMPTY),
            _ if place.is_itself() => Err(Errno::EBUSY),
            _ => self.moving(&place, || remove_at(&place, true)),
        }
    }

    /// Removes a file or a whole tree, without following links. Stops at the first error.
    pub fn remove_all(&self, path: &[u8]) -> Result<()> {
        // With a trailing slash, the walk would go through a link.
        if !self.symlink_metadata(path::trim_trailing_slashes(path))?.is_dir() {
            return self.remove_file(path);
        }
        let mut walk = self.walk(path, Follow::Never);
        while let Some(event) = walk.advance()? {
            match event {
                Event::Visit if walk.is_dir() => {}
                Event::Visit | Event::Loop(_) => self.remove_file(walk.path())?,
                Event::Leave => self.remove_dir(walk.path())?,
                Event::Unreadable(errno) | Event::Failed(errno) => return Err(errno),
            }
        }
        Ok(())
    }

    /// Moves a file or directory within one mount; between mounts it fails with `EXDEV`.
    pub fn rename(&self, from: &[u8], to: &[u8]) -> Result<()> {
        let (source, target) = (self.place(from, Last::Keep)?, self.place(to, Last::Keep)?);
        if source.is_itself() || target.is_itself() {
            return Err(Errno::EBUSY);
        }
        let moved = source.stat()?;
        if !std::ptr::eq(source.mount, target.mount) {
            return Err(Errno::EXDEV);
        }
        require_writable(&source)?;
        if !moved.is_dir() && (names_directory(from) || names_directory(to)) {
            return Err(Errno::ENOTDIR);
        }
        match path::strip_prefix(target.path(), source.path()) {
            Some([]) => Ok(()),
            Some(_) => Err(Errno::EINVAL),
            None if !moved.is_dir() => source.directory.rename(source.name(), &*target.directory, target.name()),
            // Its `..` would have to change.
            None if moved.mode & Access::Write as u32 == 0
                && path::dirname(source.path()) != path::dirname(target.path()) =>
            {
                Err(Errno::EACCES)
            }
            None => {
                let rename = || source.directory.rename(source.name(), &*target.directory, target.name());
                self.moving(&source, || self.moving(&target, rename))?;
                self.system.working.follow_rename(source.path(), target.path());
                Ok(())
            }
        }
    }

    /// Does `work`, after which no short cut through `place` holds. Windows also wants the directory closed before.
    fn moving(&self, place: &Place<'_>, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.system.trails.forget(place.path());
        let result = work();
        self.system.trails.forget(place.path());
        result
    }

    /// The directory at `path`, for a process to work in.
    pub fn enter(&self, path: &[u8]) -> Result<Arc<WorkingDirectory>> {
        let place = self.place(path, Last::Enter)?;
        if place.stat()?.mode & Access::Execute as u32 == 0 {
            return Err(Errno::EACCES);
        }
        Ok(self.system.working.enter(place.path()))
    }

    /// Sets permission bits, following links.
    pub fn set_mode(&self, path: &[u8], mode: u32) -> Result<()> {
        self.change(path, Last::Follow, Change::Mode(mode))
    }

    /// Sets the times that are given, following links.
    pub fn set_times(&self, path: &[u8], accessed: Option<Timestamp>, modified: Option<Timestamp>) -> Result<()> {
        self.change(path, Last::Follow, Change::Times { accessed, modified })
    }

    /// Sets the times that are given, on a link itself.
    pub fn set_symlink_times(
        &self,
        path: &[u8],
        accessed: Option<Timestamp>,
        modified: Option<Timestamp>,
    ) -> Result<()> {
        self.change(path, Last::Keep, Change::Times { accessed, modified })
    }

    fn change(&self, path: &[u8], last: Last, change: Change) -> Result<()> {
        let place = self.existing(path, last)?;
        if place.is_read_only() {
            return place.stat().and(Err(Errno::EROFS));
        }
        let apply = || place.directory.change(place.name(), change);
        if matches!(change, Change::Mode(_)) { self.moving(&place, apply) } else { apply() }
    }
}

fn remove_at(place: &Place<'_>, directory: bool) -> Result<()> {
    if place.is_read_only() {
        place.stat().and(Err(Errno::EROFS))
    } else {
        place.directory.remove(place.name(), directory)
    }
}

fn open_at(place: &Place<'_>, options: &OpenOptions) -> Result<Handle> {
    let changes = options.write || options.create;
    let opened = if place.is_itself() {
        Err(if options.exclusive { Errno::EEXIST } else { Errno::EISDIR })
    } else if changes && place.is_read_only() {
        Err(match if_present(place.stat())? {
            Some(_) if options.exclusive => Errno::EEXIST,
            Some(metadata) if metadata.is_symlink() => Errno::ELOOP,
            Some(metadata) if metadata.is_dir() => Errno::EISDIR,
            None if !options.create => Errno::ENOENT,
            _ => Errno::EROFS,
        })
    } else {
        place.directory.open(place.name(), options)
    };
    match opened {
        Err(Errno::EISDIR) if !changes => match place.stat()? {
            directory if directory.mode & Access::Read as u32 == 0 => Err(Errno::EACCES),
            directory => Ok(Arc::new(OpenDirectory(directory))),
        },
        opened => opened,
    }
}
