//! Which objects others need.

use crate::prelude::*;

/// An object, and what tells which others it may be like.
#[derive(Clone, Copy)]
pub struct Listed {
    pub id: Id,
    pub kind: Kind,
    /// The same for objects at the same path.
    pub place: u64,
}

impl Repo {
    /// `commits` with their trees and blobs, and the other objects among `roots`. What the trees of `known` hold is
    /// left out.
    pub fn objects_of(&self, commits: &[Id], roots: &[Id], known: &[Id]) -> Result<Vec<Listed>> {
        let (mut seen, mut listed) = (HashSet::default(), Vec::new());
        let mut add = |id: Id, kind: Kind, listed: &mut Vec<Listed>| {
            let mut note = |id, kind, path: &[u8]| {
                let place =
                    path.iter().fold(0_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
                seen.insert(id).then(|| listed.push(Listed { id, kind, place })).is_some()
            };
            if note(id, kind, b"") && kind == Kind::Tree {
                self.walk_tree(id, b"", &mut |path, version| {
                    Ok(version.mode != Mode::Submodule && note(version.id, version.mode.kind(), path))
                })?;
            }
            Ok::<_, Error>(())
        };
        known.iter().try_for_each(|&id| add(self.node(id)?.tree, Kind::Tree, &mut Vec::new()))?;
        commits.iter().try_for_each(|&id| add(id, Kind::Commit, &mut listed))?;
        for &root in roots {
            let (mut id, end) = (root, self.peel(root)?);
            while let Some(target) = self.tag_target(id)? {
                add(std::mem::replace(&mut id, target), Kind::Tag, &mut listed)?;
            }
            match self.store.kind(end)? {
                Kind::Commit => {}
                kind => add(end, kind, &mut listed)?,
            }
        }
        commits.iter().try_for_each(|&id| add(self.node(id)?.tree, Kind::Tree, &mut listed))?;
        Ok(listed)
    }

    /// The commits that `wants` reach and `known` do not, and the known commits that are their parents.
    pub fn missing_commits(&self, wants: &[Id], known: &[Id]) -> Result<(Vec<Id>, Vec<Id>)> {
        let known: Vec<Id> = known.iter().copied().filter(|&id| self.store.has(id).unwrap_or(false)).collect();
        let commits = self.commits_between(&known, wants)?;
        self.edge_of(&commits).map(|edge| (commits, edge))
    }

    /// The parents of `commits` that are not among them.
    pub fn edge_of(&self, commits: &[Id]) -> Result<Vec<Id>> {
        let (inside, mut edge): (HashSet<Id>, BTreeSet<Id>) = (commits.iter().copied().collect(), BTreeSet::new());
        for &id in commits {
            edge.extend(self.node(id)?.parents.iter().filter(|parent| !inside.contains(*parent)));
        }
        Ok(edge.into_iter().collect())
    }

    /// All that `wants` need, for someone who has `known` with its history.
    pub fn missing_objects(&self, wants: &[Id], known: &[Id]) -> Result<Vec<Listed>> {
        let (commits, edge) = self.missing_commits(wants, known)?;
        self.objects_of(&commits, wants, &edge)
    }

    /// What keeps objects alive: refs, and in every work tree HEAD, the index and, if `with_logs`, the logs.
    pub fn roots(&self, with_logs: bool) -> Result<Vec<Id>> {
        let mut roots: BTreeSet<Id> = self.refs("refs/")?.into_iter().map(|found| found.1).collect();
        let mut optional = BTreeSet::new();
        for tree in self.work_trees()? {
            let Some(repo) = Self::open(&self.process, &tree.git_dir)? else { continue };
            roots.extend(tree.head);
            for own in crate::refs::PER_WORK_TREE {
                roots.extend(repo.refs(own)?.into_iter().map(|found| found.1));
            }
            let index = repo.index_at(&repo.git_path("index"))?;
            let versions = index
                .entries
                .iter()
                .filter(|entry| !entry.intent_to_add)
                .map(|entry| entry.version)
                .chain(index.resolved.values().flatten().copied());
            optional.extend(
                versions
                    .filter(|version| version.exists() && version.mode != Mode::Submodule)
                    .map(|version| version.id),
            );
            optional.extend(&index.cached_trees);
            for name in if with_logs { crate::commands::reflog::logged_refs(&repo)? } else { Vec::new() } {
                optional.extend(repo.reflog(&name)?.iter().flat_map(|entry| [entry.old, entry.new]));
            }
            for file in [
                "rebase-merge/autostash",
                "rebase-merge/orig-head",
                "rebase-apply/autostash",
                "rebase-apply/orig-head",
                "MERGE_AUTOSTASH",
            ] {
                optional.extend(repo.state_line(file)?.and_then(|line| Id::parse(line.as_bytes())));
            }
        }
        for id in optional {
            roots.extend(self.store.has(id)?.then_some(id));
        }
        Ok(roots.into_iter().collect())
    }
}
