//! Reading, listing and building trees.

use std::cmp::Ordering;

use crate::prelude::*;

/// The default of git's `core.maxTreeDepth`.
const MAX_DEPTH: usize = 2048;

#[derive(Clone, Copy)]
pub struct TreeEntry<'a> {
    pub name: &'a [u8],
    pub version: Version,
}

impl<'a> TreeEntry<'a> {
    /// The first entry of `data`, and its length.
    pub fn parse(data: &'a [u8]) -> Option<(Self, usize)> {
        let space = data.iter().take(8).position(|&byte| byte == b' ')?;
        let end = memchr::memchr(0, data).filter(|&end| end > space + 1)?;
        let version = Version {
            mode: Mode::parse(&data[..space]).filter(|mode| mode.exists())?,
            id: Id::from_bytes(&data[end + 1..])?,
        };
        Some((Self { name: &data[space + 1..end], version }, end + 21))
    }

    /// The order within a tree, where a directory's name ends in a slash.
    pub fn order(&self, other: &Self) -> Ordering {
        let shared = self.name.len().min(other.name.len());
        let next =
            |entry: &Self| entry.name.get(shared).copied().or((entry.version.mode == Mode::Tree).then_some(b'/'));
        self.name[..shared].cmp(&other.name[..shared]).then_with(|| next(self).cmp(&next(other)))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(match self.version.mode {
            Mode::Tree => b"40000 ",
            Mode::Executable => b"100755 ",
            Mode::Link => b"120000 ",
            Mode::Submodule => b"160000 ",
            Mode::File | Mode::Absent => b"100644 ",
        });
        out.extend_from_slice(self.name);
        out.push(0);
        out.extend_from_slice(&self.version.id.0);
    }
}

pub fn corrupt(id: Id) -> Error {
    fatal!("tree ", id, " is corrupt")
}

pub fn entries(id: Id, mut data: &[u8]) -> Result<Vec<TreeEntry<'_>>> {
    let mut entries = Vec::new();
    while !data.is_empty() {
        let (entry, length) = TreeEntry::parse(data).ok_or_else(|| corrupt(id))?;
        entries.push(entry);
        data = &data[length..];
    }
    Ok(entries)
}

/// Fails on the way into a tree that is nested too deeply.
pub fn check_depth(path: &[u8]) -> Result {
    if path.len() > MAX_DEPTH && ancestors(path).count() > MAX_DEPTH {
        die!("exceeded maximum allowed tree depth");
    }
    Ok(sunaba_process::stack::check()?)
}

/// Sees a path and what is there, and says whether to go into it if it is a tree.
pub type Visitor<'a> = &'a mut dyn FnMut(&[u8], Version) -> Result<bool>;

impl Repo {
    /// What `tree` has at `path`.
    pub fn lookup(&self, tree: Id, path: &[u8]) -> Result<Version> {
        let mut found = Version { mode: Mode::Tree, id: tree };
        for name in path::components(path) {
            if found.mode != Mode::Tree {
                return Ok(Version::ABSENT);
            }
            let data = self.store.read_as(found.id, Kind::Tree)?;
            let mut rest = &data[..];
            found = loop {
                if rest.is_empty() {
                    return Ok(Version::ABSENT);
                }
                let (entry, length) = TreeEntry::parse(rest).ok_or_else(|| corrupt(found.id))?;
                if entry.name == name {
                    break entry.version;
                }
                rest = &rest[length..];
            };
        }
        Ok(found)
    }

    /// Visits the entries of `tree` in order, with `prefix` before their paths.
    pub fn walk_tree(&self, tree: Id, prefix: &[u8], visit: Visitor) -> Result {
        check_depth(prefix)?;
        let data = self.store.read_as(tree, Kind::Tree)?;
        let mut path = prefix.to_vec();
        for entry in entries(tree, &data)? {
            path.truncate(prefix.len());
            path.extend_from_slice(entry.name);
            if visit(&path, entry.version)? && entry.version.mode == Mode::Tree {
                path.push(b'/');
                self.walk_tree(entry.version.id, &path, visit)?;
            }
        }
        Ok(())
    }

    /// All but the directories of `tree` that `paths` selects, in the order of the index.
    pub fn list_tree(&self, tree: Id, paths: &Pathspec) -> Result<Vec<(Vec<u8>, Version)>> {
        let mut files = Vec::new();
        self.walk_tree(tree, b"", &mut |path, version| {
            if version.mode != Mode::Tree && paths.matches(path) {
                files.push((path.to_vec(), version));
            }
            Ok(version.mode == Mode::Tree && paths.may_match_below(path))
        })?;
        Ok(files)
    }

    /// Imagines the tree of `files`, which are in the order of the index.
    pub fn build_tree(&self, files: &[(&[u8], Version)]) -> Result<Id> {
        self.build_subtree(files, 0)
    }

    fn build_subtree(&self, mut files: &[(&[u8], Version)], start: usize) -> Result<Id> {
        sunaba_process::stack::check()?;
        let mut data = Vec::new();
        while let Some(&(path, version)) = files.first() {
            let (entry, count) = match path[start..].find_byte(b'/') {
                None => (TreeEntry { name: &path[start..], version }, 1),
                Some(length) => {
                    let directory = &path[..=start + length];
                    let count = files.partition_point(|file| file.0.starts_with(directory)).max(1);
                    let id = self.build_subtree(&files[..count], directory.len())?;
                    (TreeEntry { name: &path[start..start + length], version: Version { mode: Mode::Tree, id } }, count)
                }
            };
            entry.write(&mut data);
            files = &files[count..];
        }
        self.store.imagine(Kind::Tree, data)
    }

    /// Imagines `tree` with files replaced, added or, by an absent version, removed.
    pub fn edit_tree(&self, tree: Id, edits: &[(&[u8], Version)]) -> Result<Id> {
        sunaba_process::stack::check()?;
        let data = self.store.read_as(tree, Kind::Tree)?;
        let mut names: BTreeMap<&[u8], Version> =
            entries(tree, &data)?.iter().map(|entry| (entry.name, entry.version)).collect();
        let mut below: BTreeMap<&[u8], Vec<(&[u8], Version)>> = BTreeMap::new();
        for &(path, version) in edits {
            match path.split_once_str("/") {
                Some((name, rest)) => below.entry(name).or_default().push((rest, version)),
                None if !version.exists() && names.get(path).is_some_and(|old| old.mode == Mode::Tree) => {}
                None => _ = names.insert(path, version),
            }
        }
        for (name, edits) in below {
            let old = names.get(name).filter(|old| old.mode == Mode::Tree).map(|old| old.id);
            match self.edit_tree(old.unwrap_or(Id::EMPTY_TREE), &edits)? {
                Id::EMPTY_TREE if old.is_some() => _ = names.remove(name),
                Id::EMPTY_TREE => {}
                id => _ = names.insert(name, Version { mode: Mode::Tree, id }),
            }
        }
        let mut sorted: Vec<_> = names
            .into_iter()
            .filter(|entry| entry.1.exists())
            .map(|(name, version)| TreeEntry { name, version })
            .collect();
        sorted.sort_by(TreeEntry::order);
        let mut data = Vec::new();
        sorted.iter().for_each(|entry| entry.write(&mut data));
        self.store.imagine(Kind::Tree, data)
    }
}
