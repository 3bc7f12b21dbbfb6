//! Turns a path into a directory and a name, following links and crossing mounts.

use std::sync::Arc;

use crate::devices::Descriptors;
use crate::mounts::{Mount, MountTree};
use crate::trail::{DEEP, Trails};
use crate::{
    Caller, DirEntry, Directory, Errno, FileType, Handle, Metadata, MountKind, OpenOptions, Result, Step, Timestamp,
    path,
};

pub(crate) const MAX_PATH: usize = 4095;
const MAX_NAME: usize = 255;
const MAX_LINKS: u32 = 40;

/// A directory on the way down.
struct Level<'t> {
    directory: Arc<dyn Directory>,
    mount: &'t Mount,
    /// The mounts below here, if any.
    below: Option<&'t MountTree>,
}

/// Where a path leads. The name need not exist.
pub(crate) struct Place<'t> {
    pub directory: Arc<dyn Directory>,
    pub mount: &'t Mount,
    /// Set if the path leads to `directory` itself and there are mounts below it.
    pub below: Option<&'t MountTree>,
    /// Free of links, and empty for the root.
    path: Vec<u8>,
    /// Zero if the path leads to `directory` itself: it ends in `.` or `..`, or is a mount point or above one.
    name_length: usize,
}

impl Place<'_> {
    /// The name within `directory`, which is `.` for the directory itself.
    pub fn name(&self) -> &[u8] {
        if self.is_itself() { b"." } else { &self.path[self.path.len() - self.name_length..] }
    }

    pub fn is_itself(&self) -> bool {
        self.name_length == 0
    }

    pub fn stat(&self) -> Result<Metadata> {
        self.directory.stat(self.name())
    }

    pub fn is_read_only(&self) -> bool {
        self.mount.info.kind == MountKind::ReadOnly
    }

    pub fn path(&self) -> &[u8] {
        if self.path.is_empty() { b"/" } else { &self.path }
    }
}

/// What to do about the last name of a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Last {
    /// Take it as it is.
    Keep,
    /// Follow it if it is a link.
    Follow,
    /// Go into it: it must be a directory, or a link to one.
    Enter,
}

struct Walk<'t, 'c> {
    caller: &'c dyn Caller,
    tree: &'t MountTree,
    trails: &'c Trails,
    generation: u64,
    here: Level<'t>,
    /// The nearest directories above. Each may hold a descriptor of the host, so a deep walk lets the others go.
    above: Vec<Level<'t>>,
    depth: usize,
    path: Vec<u8>,
    links: u32,
    /// Whether the walk is only finding again where it has been.
    is_retracing: bool,
}

pub(crate) fn resolve<'t>(
    tree: &'t MountTree,
    trails: &Trails,
    caller: &dyn Caller,
    target: &[u8],
    last: Last,
) -> Result<Place<'t>> {
    caller.check()?;
    match target.len() {
        0 => return Err(Errno::ENOENT),
        1..=MAX_PATH if target.contains(&0) => return Err(Errno::EINVAL),
        1..=MAX_PATH => {}
        _ => return Err(Errno::ENAMETOOLONG),
    }
    let mount = tree.mount.as_deref().ok_or(Errno::ENOENT)?;
    let mut walk = Walk {
        caller,
        tree,
        trails,
        generation: trails.generation(),
        here: Level { directory: mount.root.clone(), mount, below: Some(tree) },
        above: Vec::with_capacity(8),
        depth: 0,
        path: Vec::with_capacity(128),
        links: 0,
        is_retracing: true,
    };
    if !path::is_absolute(target) {
        walk.follow(caller.cwd(), Last::Enter)?;
    }
    walk.is_retracing = false;
    let name_length = walk.follow(target, last)?;
    let Level { directory, mount, below } = walk.here;
    Ok(Place { directory, mount, below: below.filter(|_| name_length == 0), path: walk.path, name_length })
}

impl<'t> Walk<'t, '_> {
    /// Walks `target`, and returns the length of the last name if it was not entered.
    fn follow(&mut self, target: &[u8], last: Last) -> Result<usize> {
        if path::is_absolute(target) && self.depth > 0 {
            let mount = self.tree.mount.as_deref().ok_or(Errno::ENOENT)?;
            self.here = Level { directory: mount.root.clone(), mount, below: Some(self.tree) };
            self.above.clear();
            self.path.clear();
            self.depth = 0;
        }
        let target = if self.trails.is_used() { self.skip_ahead(target, last) } else { target };
        let mut names = path::components(target).peekable();
        while let Some(name) = names.next() {
            let action = if names.peek().is_some() { Last::Enter } else { last };
            match name {
                b"." => continue,
                b".." => {
                    self.go_up()?;
                    continue;
                }
                _ if name.len() > MAX_NAME || self.path.len() + name.len() >= MAX_PATH => {
                    return Err(Errno::ENAMETOOLONG);
                }
                _ if self.cross_mount(name) => continue,
                _ => {}
            }
            let link = match action {
                Last::Enter => match self.descend(name)? {
                    Step::Symlink(link) => Some(link),
                    Step::Directory(directory) => {
                        self.go_down(name, Level { directory, mount: self.here.mount, below: None });
                        continue;
                    }
                },
                Last::Follow => self.here.directory.read_link(name).ok(),
                Last::Keep => None,
            };
            let Some(link) = link else {
                path::push(&mut self.path, name);
                return Ok(name.len());
            };
            self.links += 1;
            if self.links > MAX_LINKS {
                return Err(Errno::ELOOP);
            }
            if let length @ 1.. = self.follow(&link, action)? {
                // A link that ends in a slash must lead to a directory, if to anything.
                let name = &self.path[self.path.len() - length..];
                if link.ends_with(b"/") && self.here.directory.stat(name).is_ok_and(|file| !file.is_dir()) {
                    return Err(Errno::ENOTDIR);
                }
                return Ok(length);
            }
        }
        Ok(0)
    }

    fn descend(&self, name: &[u8]) -> Result<Step> {
        if self.is_retracing { self.here.directory.descend_again(name) } else { self.here.directory.descend(name) }
    }

    /// Goes as far along `target` as an earlier walk has left a trail, and returns the rest.
    fn skip_ahead<'p>(&mut self, target: &'p [u8], last: Last) -> &'p [u8] {
        let names = target.strip_prefix(b"./").or(target.strip_prefix(b"/")).unwrap_or(target);
        let entered = if last == Last::Enter { names } else { path::dirname(names) };
        let Some(stop) = self.trails.nearest(&self.path, &[b"/", entered].concat()) else { return target };
        let (skipped, rest) = names.split_at(stop.length - self.path.len() - 1);
        path::push(&mut self.path, skipped);
        let mount = self.tree.mount_at(&self.path).unwrap_or(self.here.mount);
        (self.here, self.depth) = (Level { directory: stop.directory, mount, below: None }, stop.depth);
        self.above.clear();
        rest
    }

    fn go_up(&mut self) -> Result<()> {
        if let Some(level) = self.above.pop() {
            (self.here, self.depth) = (level, self.depth - 1);
            path::pop(&mut self.path);
        } else if self.depth > 0 {
            self.caller.check()?;
            let parent = path::dirname(&self.path).to_vec();
            self.follow(&parent, Last::Enter)?;
        }
        Ok(())
    }

    fn go_down(&mut self, name: &[u8], level: Level<'t>) {
        if self.above.len() >= DEEP {
            self.above.drain(..DEEP / 2);
        }
        self.above.push(std::mem::replace(&mut self.here, level));
        path::push(&mut self.path, name);
        self.depth += 1;
        if self.depth >= DEEP && self.here.below.is_none() {
            self.trails.note(self.generation, &self.path, self.depth, self.here.directory.clone());
        }
    }

    /// Enters `name` if it is a mount point or leads to one.
    fn cross_mount(&mut self, name: &[u8]) -> bool {
        let Some(tree) = self.here.below else { return false };
        let mount = self.here.mount;
        if mount.info.kind == MountKind::Devices && name == b"fd" {
            let directory = Arc::new(Descriptors(self.caller.descriptors()));
            self.go_down(name, Level { directory, mount, below: None });
            return true;
        }
        let exact = tree.children.iter().find(|child| *child.0 == *name);
        let Some((name, below)) = exact.or_else(|| tree.children.iter().find(|child| self.is_alias(name, &child.0)))
        else {
            return false;
        };
        let level = match below.mount.as_deref() {
            Some(mount) => Level { directory: mount.root.clone(), mount, below: Some(below) },
            None => match self.here.directory.descend(name) {
                Ok(Step::Directory(directory)) => Level { directory, mount, below: Some(below) },
                _ => Level { directory: Arc::new(Passage), mount, below: Some(below) },
            },
        };
        self.go_down(name, level);
        true
    }

    /// Whether the host takes `name` for `mounted`: by case, Unicode form or short name. Otherwise `SECRET` would
    /// lead under a read-only mount at `secret`.
    fn is_alias(&self, name: &[u8], mounted: &[u8]) -> bool {
        let directory = &self.here.directory;
        let suspect = name.eq_ignore_ascii_case(mounted) || name.contains(&b'~') || !name.is_ascii();
        suspect
            && directory.stat(name).is_ok_and(|one| directory.stat(mounted).is_ok_and(|other| one.is_same_file(&other)))
    }
}

/// Adds what is mounted in a directory to its listing.
pub(crate) fn add_mount_points(place: &Place<'_>, entries: &mut Vec<DirEntry>) {
    let Some(tree) = place.below else { return };
    let descriptors = (place.mount.info.kind == MountKind::Devices).then_some(&b"fd"[..]);
    for name in tree.children.iter().map(|child| &*child.0).chain(descriptors) {
        entries.retain(|entry| entry.name != name);
        entries.push(DirEntry { name: name.to_vec(), kind: FileType::Directory });
    }
}

/// A directory that exists only because something is mounted below it.
struct Passage;

impl Directory for Passage {
    fn descend(&self, _: &[u8]) -> Result<Step> {
        Err(Errno::ENOENT)
    }

    fn stat(&self, name: &[u8]) -> Result<Metadata> {
        let metadata = Metadata::synthetic(FileType::Directory, 0o555, 4096, Timestamp::default());
        if name == b"." { Ok(metadata) } else { Err(Errno::ENOENT) }
    }

    fn list(&self) -> Result<Vec<DirEntry>> {
        Ok(Vec::new())
    }

    fn open(&self, _: &[u8], options: &OpenOptions) -> Result<Handle> {
        Err(if options.create { Errno::EROFS } else { Errno::ENOENT })
    }
}
