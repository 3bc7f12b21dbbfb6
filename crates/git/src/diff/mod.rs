//! What changed between two sets of files, and the ways to show it.

pub mod combined;
pub mod functions;
mod moved;
pub mod options;
mod output;
pub mod patch;
pub mod renames;
pub mod stat;
mod submodule;
pub mod trees;
pub mod whitespace;
pub mod words;

pub use sunaba_diff::git::Edit;

use crate::prelude::*;

/// About what the table of lines and the search need for each line.
const BYTES_PER_LINE: usize = 96;

/// One file that differs.
#[derive(Clone)]
pub struct Change {
    pub path: Vec<u8>,
    /// The old path, if it is another.
    pub from: Option<Vec<u8>>,
    pub old: Version,
    pub new: Version,
    /// One of `ADMTRCU`.
    pub status: u8,
    /// For a rename or copy, the percentage that is the same.
    pub similarity: usize,
    /// The new contents are in the work tree, and perhaps not stored.
    pub is_on_disk: bool,
    /// It is a submodule whose own files have changed.
    pub is_dirty: bool,
}

impl Change {
    pub fn new(path: &[u8], old: Version, new: Version) -> Self {
        let status = match (old.exists(), new.exists()) {
            (false, _) => b'A',
            (_, false) => b'D',
            _ if old.mode.is_same_type(new.mode) => b'M',
            _ => b'T',
        };
        Self { path: path.to_vec(), from: None, old, new, status, similarity: 0, is_on_disk: false, is_dirty: false }
    }

    pub fn old_path(&self) -> &[u8] {
        self.from.as_deref().unwrap_or(&self.path)
    }
}

pub fn line_edits(repo: &Repo, old: &[&[u8]], new: &[&[u8]], options: sunaba_diff::git::Options) -> Result<Vec<Edit>> {
    repo.process.reserve((old.len() + new.len()).saturating_mul(BYTES_PER_LINE))?;
    Ok(sunaba_diff::git::edits(old, new, options, &|| repo.process.check())?)
}

/// Both texts without most of what they end with in common. git does this when it shows no context.
pub fn without_common_tail<'a>(old: &'a [u8], new: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let blocks = old.rchunks_exact(1024).zip(new.rchunks_exact(1024)).take_while(|(a, b)| a == b).count();
    let tail = &old[old.len() - blocks * 1024..];
    let cut = tail.len() - tail.find_byte(b'\n').map_or(tail.len(), |end| end + 1);
    (&old[..old.len() - cut], &new[..new.len() - cut])
}

impl Repo {
    /// What a diff compares for a stored version.
    pub fn contents(&self, version: Version) -> Result<Rc<Vec<u8>>> {
        match version.mode {
            Mode::Absent | Mode::Tree => Ok(Rc::default()),
            Mode::Submodule => Ok(Rc::new(cat!("Subproject commit ", version.id, "\n"))),
            _ => self.store.blob(version.id),
        }
    }

    pub fn new_contents(&self, change: &Change) -> Result<Rc<Vec<u8>>> {
        if change.is_on_disk && change.new.exists() && change.new.mode != Mode::Submodule {
            return self.read_working(&change.path, change.new.mode, change.old, false).map(Rc::new);
        }
        if change.is_dirty {
            return Ok(Rc::new(cat!("Subproject commit ", change.new.id, "-dirty\n")));
        }
        self.contents(change.new)
    }

    pub fn both_contents(&self, change: &Change) -> Result<[Rc<Vec<u8>>; 2]> {
        Ok([self.contents(change.old)?, self.new_contents(change)?])
    }

    /// Whether a diff of `path` says only that the files differ.
    pub fn is_binary_diff(&self, path: &[u8], texts: &[Rc<Vec<u8>>]) -> Result<bool> {
        use crate::work::attributes::State;
        let by_contents = || texts.iter().any(|text| is_binary(text));
        Ok(match self.attributes_of(path)?.get("diff") {
            State::Set => false,
            State::Unset => true,
            State::Value(driver) => self.config().flag(&format!("diff.{driver}.binary")).unwrap_or_else(by_contents),
            State::Unspecified => by_contents(),
        })
    }

    /// What a commit changes, apart from white space and line numbers. A merge has no such id.
    pub fn patch_id(&self, id: Id, paths: &Pathspec) -> Result<Option<Id>> {
        let node = self.node(id)?;
        if node.parents.len() > 1 {
            return Ok(None);
        }
        let changes = self.diff_trees(self.tree_of(node.parents.first().copied())?, node.tree, paths)?;
        let text = options::DiffOptions { patch: true, binary: true, ..Default::default() }.text(self, &changes)?;
        let kept = text.lines().filter(|line| !line.starts_with(b"@@ ") && !line.starts_with(b"index "));
        Ok(Some(Id::checksum(&kept.flatten().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>())?))
    }
}
