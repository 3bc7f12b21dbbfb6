//! The work trees of a repository, and the branches that they hold.

use crate::prelude::*;

impl Repo {
    /// The main work tree and then the linked ones.
    pub fn work_trees(&self) -> Result<Vec<WorkTree>> {
        let main = self.common_dir.strip_suffix(b"/.git").unwrap_or(&self.common_dir);
        let mut places = vec![(self.common_dir.clone(), main.to_vec())];
        let linked = self.git_path("worktrees/");
        for entry in if_present(self.process.fs().read_dir(&linked), &linked)?.unwrap_or_default() {
            let git_dir = cat!(linked, entry.name);
            if let Some(file) = self.read_optional(&cat!(git_dir, "/gitdir"))? {
                places.push((git_dir, path::dirname(file.trim_ascii()).to_vec()));
            }
        }
        places[1..].sort_by(|a, b| a.1.cmp(&b.1));
        let describe = |(git_dir, path): (Vec<u8>, Vec<u8>)| {
            let is_bare = git_dir == self.common_dir && self.config().is_on("core.bare");
            let head = self.read_optional(&cat!(git_dir, "/HEAD"))?.unwrap_or_default();
            let branch = head.strip_prefix(b"ref:").filter(|_| !is_bare).map(|name| string(name.trim_ascii()));
            let head = branch.as_ref().map_or(Ok(Id::parse(head.trim_ascii())), |name| self.ref_id(name))?;
            Ok(WorkTree { git_dir, path, branch, head })
        };
        places.into_iter().map(describe).collect()
    }

    /// What `tree` is in the middle of doing to the branch `name`, a full name: "rebased" or "bisected".
    pub fn work_on(&self, tree: &WorkTree, name: &str) -> Option<&'static str> {
        let holds = |file: &str, name: &str| {
            self.process
                .read_file(&cat!(tree.git_dir, "/", file))
                .is_ok_and(|text| text.trim_ascii() == name.as_bytes())
        };
        let moved = self.process.read_file(&cat!(tree.git_dir, "/rebase-merge/update-refs")).unwrap_or_default();
        if moved.lines().any(|line| line == name.as_bytes())
            || holds("rebase-merge/head-name", name)
            || holds("rebase-apply/head-name", name)
        {
            return Some("rebased");
        }
        holds("BISECT_START", name.strip_prefix("refs/heads/")?).then_some("bisected")
    }

    /// The work tree that has the branch `name`, a full name, checked out, or is rebasing or bisecting it.
    pub fn work_tree_of(&self, name: &str) -> Result<Option<WorkTree>> {
        Ok(self
            .work_trees()?
            .into_iter()
            .find(|tree| tree.branch.as_deref() == Some(name) || self.work_on(tree, name).is_some()))
    }
}

pub struct WorkTree {
    pub git_dir: Vec<u8>,
    pub path: Vec<u8>,
    /// A full name.
    pub branch: Option<String>,
    pub head: Option<Id>,
}
