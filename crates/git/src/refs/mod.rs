//! Refs, loose and packed.

mod log;
mod tracking;
mod work_trees;

use sunaba_vfs::Timestamp;
use sunaba_vfs::walk::{Event, Follow};

pub use self::log::LogEntry;
pub use self::tracking::map_refspec;
pub use self::work_trees::WorkTree;
use crate::lock::{Lock, Temporary, unique_path};
use crate::prelude::*;

#[derive(Clone, PartialEq)]
pub enum Target {
    Id(Id),
    Symbolic(String),
}

/// `packed-refs` as last read, and how the file looked then.
#[derive(Default)]
pub struct Packed {
    stamp: Option<(Timestamp, u64, u64)>,
    refs: Rc<BTreeMap<String, Id>>,
}

/// Where a short name is looked for, in order.
const RULES: [(&str, &str); 6] = [
    ("", ""),
    ("refs/", ""),
    ("refs/tags/", ""),
    ("refs/heads/", ""),
    ("refs/remotes/", ""),
    ("refs/remotes/", "/HEAD"),
];

/// The refs that each work tree has to itself, besides `HEAD` and its like.
pub const PER_WORK_TREE: [&str; 3] = ["refs/bisect/", "refs/worktree/", "refs/rewritten/"];

/// A name without `refs/heads/`, `refs/tags/` or `refs/remotes/`.
pub fn short_name(name: &str) -> &str {
    ["refs/heads/", "refs/tags/", "refs/remotes/"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
}

/// Whether `name` can be a ref's file, and no other file of the repository.
fn is_storable(name: &str) -> bool {
    is_ref_name(name)
        && (name.starts_with("refs/") || name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'))
}

impl Repo {
    pub fn packed_refs(&self) -> Result<Rc<BTreeMap<String, Id>>> {
        let path = self.git_path("packed-refs");
        let stamp =
            if_present(self.process.fs().metadata(&path), &path)?.map(|file| (file.modified, file.size, file.inode));
        if stamp != self.packed_refs.borrow().stamp {
            let mut refs = BTreeMap::new();
            for line in
                self.read_optional(&path)?.unwrap_or_default().lines().filter(|line| !matches!(line, [b'#' | b'^', ..]))
            {
                let parsed = line
                    .split_once_str(" ")
                    .and_then(|(id, name)| Some((str::from_utf8(name).ok()?.to_owned(), Id::parse(id)?)));
                refs.extend([parsed.ok_or_else(|| fatal!("unexpected line in ", path, ": ", line))?]);
            }
            self.packed_refs.replace(Packed { stamp, refs: Rc::new(refs) });
        }
        Ok(self.packed_refs.borrow().refs.clone())
    }

    pub fn lock_packed_refs(&self) -> Result<Lock> {
        Lock::new(&self.process, &self.git_path("packed-refs"), 1000)
    }

    pub fn write_packed_refs(&self, lock: Lock, refs: &BTreeMap<String, Id>) -> Result {
        let mut text = cat!("# pack-refs with: peeled fully-peeled sorted \n");
        for (name, &id) in refs {
            put!(
                text,
                id,
                " ",
                name,
                "\n",
                Some(self.peel(id)?).filter(|&peeled| peeled != id).map(|peeled| cat!("^", peeled, "\n"))
            );
        }
        lock.commit(&text)
    }

    /// The file of a name such as `main-worktree/HEAD` or `worktrees/NAME/HEAD`.
    fn in_other_work_tree(&self, name: &str) -> Option<Vec<u8>> {
        let main = name.strip_prefix("main-worktree/");
        let own = main.or_else(|| Some(name.strip_prefix("worktrees/")?.split_once('/')?.1))?;
        (self.exists() && is_ref_name(name) && is_storable(own))
            .then(|| cat!(self.common_dir, "/", main.unwrap_or(name)))
    }

    pub fn read_ref(&self, name: &str) -> Result<Option<Target>> {
        let path = match self.in_other_work_tree(name) {
            Some(path) => path,
            None if self.exists() && is_storable(name) => self.git_path(name),
            None => return Ok(None),
        };
        let Some(text) = self.read_optional(&path)? else {
            return Ok(self.packed_refs()?.get(name).copied().map(Target::Id));
        };
        if let Some(target) = text.strip_prefix(b"ref:") {
            return Ok(Some(Target::Symbolic(string(target.trim_ascii()))));
        }
        let id = fields(&text).next().and_then(Id::parse);
        if id.is_none() && name.starts_with("refs/") {
            tell!(self, "warning: ignoring broken ref ", name);
        }
        Ok(id.map(Target::Id))
    }

    /// Follows symbolic refs to the last name, and its value if it has one.
    pub fn follow_ref(&self, name: &str) -> Result<(String, Option<Id>)> {
        let mut name = name.to_owned();
        for _ in 0..6 {
            match self.read_ref(&name)? {
                Some(Target::Symbolic(target)) => name = target,
                Some(Target::Id(id)) => return Ok((name, Some(id))),
                None => return Ok((name, None)),
            }
        }
        die!("the symbolic ref ", name, " leads back to itself")
    }

    pub fn ref_id(&self, name: &str) -> Result<Option<Id>> {
        Ok(self.follow_ref(name)?.1)
    }

    /// The current commit, unless the branch is unborn.
    pub fn head(&self) -> Result<Option<Id>> {
        self.ref_id("HEAD")
    }

    pub fn head_tree(&self) -> Result<Id> {
        self.tree_of(self.head()?)
    }

    /// The full name of the current branch, unless HEAD is detached.
    pub fn head_ref(&self) -> Result<Option<String>> {
        Ok(Some(self.follow_ref("HEAD")?.0).filter(|name| name != "HEAD"))
    }

    /// The current branch, without `refs/heads/`.
    pub fn branch(&self) -> Result<Option<String>> {
        Ok(self.head_ref()?.map(|name| short_name(&name).to_owned()))
    }

    /// The names of the files below a directory of the repository, such as `refs/`.
    pub fn files_below(&self, directory: &str) -> Result<Vec<String>> {
        let (mut names, mut walk) = (Vec::new(), self.process.fs().walk(&self.git_path(directory), Follow::Never));
        while let Some(event) = walk.advance()? {
            match event {
                Event::Failed(errno) | Event::Unreadable(errno) => _ = if_present::<()>(Err(errno), walk.path())?,
                Event::Visit if !walk.is_dir() => match str::from_utf8(walk.relative_path()) {
                    Ok(name) => names.push(format!("{directory}{name}")),
                    Err(_) => die!("ref names that are not UTF-8 are not supported here: ", walk.path()),
                },
                _ => {}
            }
        }
        Ok(names)
    }

    /// The refs below `prefix`, which ends in a slash, in order.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, Id)>> {
        let mut names = self.files_below(prefix)?;
        if prefix == "refs/" && self.git_dir != self.common_dir {
            for own in PER_WORK_TREE {
                names.extend(self.files_below(own)?);
            }
        }
        // Loose refs first: packing moves them the other way.
        let mut refs = BTreeMap::new();
        for name in names {
            refs.extend(self.ref_id(&name)?.map(|id| (name, id)));
        }
        for (name, id) in self.packed_refs()?.range(prefix.to_owned()..).take_while(|found| found.0.starts_with(prefix))
        {
            refs.entry(name.clone()).or_insert(*id);
        }
        Ok(refs.into_iter().collect())
    }

    /// The refs that a short name could mean, best first.
    pub fn expand_ref(&self, short: &str) -> Result<Vec<(String, Id)>> {
        let mut found = Vec::new();
        for name in RULES.iter().map(|(before, after)| format!("{before}{short}{after}")) {
            found.extend(self.ref_id(&name)?.map(|id| (name, id)));
        }
        Ok(found)
    }

    /// The shortest name that means only this ref.
    pub fn shorten_ref(&self, name: &str) -> Result<String> {
        for (before, after) in RULES[1..].iter().rev() {
            if let Some(short) = name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after))
                && self.expand_ref(short)?.iter().all(|found| found.0 == name)
            {
                return Ok(short.to_owned());
            }
        }
        Ok(name.to_owned())
    }

    /// Removes a directory that holds only directories, as packing or deleting refs can leave.
    fn remove_if_hollow(&self, directory: &[u8]) {
        let fs = self.process.fs();
        let mut walk = fs.walk(directory, Follow::Never);
        while let Ok(Some(event)) = walk.advance() {
            if event == Event::Leave && fs.remove_dir(walk.path()).is_err() {
                break;
            }
        }
    }

    /// A ref, other than `leaving`, that `name` would be the directory of, or that would be a directory of `name`.
    pub fn ref_in_the_way(&self, name: &str, leaving: Option<&str>) -> Result<Option<String>> {
        let mut others: Vec<_> = self.refs(&format!("{name}/"))?.into_iter().map(|found| found.0).collect();
        for (slash, _) in name.match_indices('/').skip(1) {
            others.extend(self.read_ref(&name[..slash])?.map(|_| name[..slash].to_owned()));
        }
        Ok(others.into_iter().find(|other| Some(&**other) != leaving))
    }

    fn lock_ref(&self, name: &str) -> Result<Lock> {
        if !is_storable(name) {
            die!("refusing to update ref with bad name '", name, "'");
        }
        let path = self.git_path(name);
        if name.starts_with("refs/") && self.read_ref(name)?.is_none() {
            if let Some(other) = self.ref_in_the_way(name, None)? {
                die!("cannot lock ref '", name, "': '", other, "' exists; cannot create '", name, "'");
            }
            self.remove_if_hollow(&path);
            self.remove_if_hollow(&self.git_path(&format!("logs/{name}")));
        }
        Lock::new(&self.process, &path, 100).map_err(|error| fatal!("cannot lock ref '", name, "': ", error.message()))
    }

    /// Sets the ref that `name` leads to.
    pub fn update_ref(&self, name: &str, new: Id, message: &[u8]) -> Result {
        self.write_ref(&self.follow_ref(name)?.0, new, None, message)
    }

    /// Sets `name` itself, if it still has the value `expected`: the null id for none.
    pub fn write_ref(&self, name: &str, new: Id, expected: Option<Id>, message: &[u8]) -> Result {
        let mut lock = self.lock_ref(name)?;
        let (last, old) = self.follow_ref(name)?;
        let old = old.unwrap_or_default();
        match expected.filter(|&expected| expected != old) {
            Some(Id::NULL) => die!("cannot lock ref '", name, "': reference already exists"),
            Some(expected) => die!("cannot lock ref '", name, "': is at ", old, " but expected ", expected),
            None => {}
        }
        let is_change = old != new || last != name;
        lock.fill(&cat!(new, "\n"))?;
        if is_change {
            self.log_ref(name, old, new, message)?;
        }
        if name.starts_with("refs/") && self.head_ref()?.as_deref() == Some(name) {
            self.log_ref("HEAD", old, new, message)?;
        }
        if is_change { lock.finish() } else { Ok(()) }
    }

    pub fn write_symbolic_ref(&self, name: &str, target: &str, message: Option<&[u8]>) -> Result {
        let lock = self.lock_ref(name)?;
        if let Some((message, new)) = message.zip(self.ref_id(target)?) {
            self.log_ref(name, self.ref_id(name)?.unwrap_or_default(), new, message)?;
        }
        lock.commit(&cat!("ref: ", target, "\n"))
    }

    /// Removes `name` itself, and its log.
    pub fn delete_ref(&self, name: &str) -> Result {
        if self.read_ref(name)?.is_none() {
            return Ok(());
        }
        let lock = self.lock_ref(name)?;
        // The packed value goes first, or it would show through for a moment. The lock is held until the loose one is
        // gone too, or another git could pack it again.
        let packed_lock = self.lock_packed_refs()?;
        if self.packed_refs()?.contains_key(name) {
            let (mut kept, mut is_dropped) = (Vec::new(), false);
            for line in self.read_state("packed-refs")?.unwrap_or_default().lines_with_terminator() {
                is_dropped =
                    if line.starts_with(b"^") { is_dropped } else { chomp(line).get(41..) == Some(name.as_bytes()) };
                kept.extend(if is_dropped { &[] } else { line });
            }
            let (draft, stream) =
                Temporary::create(&self.process, unique_path(&self.process, &self.common_dir, "tmp_refs_"), 0o666)?;
            stream.write_all(&kept)?;
            drop(stream);
            draft.rename(&self.git_path("packed-refs"))?;
        }
        let files = [name.to_owned(), format!("logs/{name}")];
        for path in files.iter().map(|file| self.git_path(file)) {
            if_present(self.process.fs().remove_file(&path), &path)?;
        }
        drop((packed_lock, lock));
        for (file, kept) in files.iter().zip([2, 3]) {
            let directories: Vec<_> = file.match_indices('/').skip(kept).collect();
            let _ = directories
                .iter()
                .rev()
                .try_for_each(|(slash, _)| self.process.fs().remove_dir(&self.git_path(&file[..*slash])));
        }
        Ok(())
    }
}
