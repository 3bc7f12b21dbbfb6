//! `--recurse-submodules` of `checkout`, `switch` and `reset`.

use super::module::{is_active, name_of};
use crate::prelude::*;

/// The submodules that are to move with the work tree.
pub enum Followers {
    None,
    Changed(Vec<Vec<u8>>),
    /// Whatever they lose.
    All,
}

fn changed_modules(repo: &Repo, from: Id, to: Id) -> Result<Vec<Change>> {
    let mut changes = repo.diff_trees(from, to, &Pathspec::default())?;
    changes.retain(|change| change.new.mode == Mode::Submodule);
    Ok(changes)
}

/// Fails if the submodule of `change` cannot make it. `above` is the path of `repo` within the outermost repository.
fn rehearse(repo: &Repo, change: &Change, above: &[u8]) -> Result {
    sunaba_process::stack::check()?;
    let (Some(inner), Some(name)) = (repo.nested(&change.path)?, name_of(repo, &change.path)?) else { return Ok(()) };
    if !is_active(repo, &name, &change.path)? {
        return Ok(());
    }
    let (index, head, shown) = (inner.index()?, inner.head_tree()?, cat!(above, change.path, "/"));
    if !inner.staged_changes(head, &index, &Pathspec::default())?.is_empty() {
        fail!(1, "submodule '", change.path, "' has dirty index");
    }
    let attempt = || {
        if !inner.store.has(change.new.id)? {
            die!("failed to unpack tree object ", change.new.id);
        }
        let tree = inner.node(change.new.id)?.tree;
        inner.rehearse_switch(&index, head, tree).map_err(|error| match error {
            Error::Failed(status, text) => Error::Failed(status, text.replacen("'", cat!("'", shown), 1)),
            other => other,
        })?;
        changed_modules(&inner, head, tree)?.iter().try_for_each(|change| rehearse(&inner, change, &shown))
    };
    attempt().map_err(|error| {
        repo.complain(&error);
        Error::Failed(1, cat!("Submodule '", change.path, "' could not be updated."))
    })
}

impl Followers {
    /// To be asked before anything has changed: it fails if one cannot go along from the tree `from` to `to`.
    /// `action` is "checkout" or "reset".
    pub fn find(repo: &Repo, args: &Args, [from, to]: [Id; 2], is_forced: bool, action: &str) -> Result<Self> {
        if !args.flag("recurse-submodules").unwrap_or(repo.config().is_on("submodule.recurse")) {
            return Ok(Self::None);
        }
        if is_forced {
            return Ok(Self::All);
        }
        let (changes, mut stuck) = (changed_modules(repo, from, to)?, Vec::new());
        for change in &changes {
            if let Err(error) = rehearse(repo, change, b"") {
                repo.complain(&error);
                if action == "reset" {
                    fail!(1, "Submodule '", change.path, "' cannot checkout new HEAD.");
                }
                put!(stuck, "\t", change.path, "\n");
            }
        }
        if !stuck.is_empty() {
            fail!(1, "Cannot update submodule:\n", stuck, "\nAborting");
        }
        Ok(Self::Changed(changes.into_iter().map(|change| change.path).collect()))
    }

    /// Whether `path` is one whose commit changes.
    pub fn includes(&self, path: &[u8]) -> bool {
        matches!(self, Self::Changed(paths) if paths.iter().any(|own| own == path))
    }

    /// Brings them to the commits of the index.
    pub fn follow(self, repo: &Repo) -> Result {
        let mut words =
            ["submodule", "update", "-q", "--recursive", "--checkout", "--no-fetch"].map(|word| cat!(word)).to_vec();
        match self {
            Self::None => return Ok(()),
            Self::All => words.push(cat!("--force")),
            Self::Changed(paths) => {
                let count = words.len();
                for path in paths {
                    if name_of(repo, &path)?.map_or(Ok(false), |name| is_active(repo, &name, &path))? {
                        words.push(cat!(":(top,literal)", path));
                    }
                }
                if words.len() == count {
                    return Ok(());
                }
            }
        }
        repo.git(&words).map(drop)
    }
}
