//! A submodule's folder: what it holds, and emptying it without losing its git directory.

use super::module::{Module, name_of};
use crate::prelude::*;

/// The entries of `index`, with those of each submodule that is checked out in place of its own.
pub fn all_entries(repo: &Repo, index: &Index) -> Result<Vec<Entry>> {
    sunaba_process::stack::check()?;
    let mut all = Vec::new();
    for entry in &index.entries {
        match (entry.version.mode == Mode::Submodule).then(|| repo.nested(&entry.path)).transpose()?.flatten() {
            Some(inner) => {
                let below = all_entries(&inner, &inner.index()?)?.into_iter();
                all.extend(below.map(|own| Entry { path: cat!(entry.path, "/", own.path), ..own }));
            }
            None => all.push(entry.clone()),
        }
    }
    Ok(all)
}

/// Whether a submodule has staged, changed or untracked files.
pub fn has_changes(repo: &Repo, path: &[u8]) -> Result<bool> {
    sunaba_process::stack::check()?;
    let Some(inner) = repo.nested(path)? else {
        return Ok(repo.process.fs().read_dir(&repo.work_path(path)).is_ok_and(|found| !found.is_empty()));
    };
    let (mut index, all) = (inner.index()?, Pathspec::default());
    for entry in index.entries.iter().filter(|entry| entry.version.mode == Mode::Submodule) {
        if has_changes(&inner, &entry.path)? {
            return Ok(true);
        }
    }
    Ok(!inner.unstaged_changes(&mut index, &all)?.is_empty()
        || !inner.staged_changes(inner.head_tree()?, &index, &all)?.is_empty()
        || !inner.untracked(&index, &all)?.is_empty())
}

/// Moves a git directory inside a submodule's folder into the repository's own, where it outlives the folder.
pub fn absorb(repo: &Repo, path: &[u8]) -> Result {
    sunaba_process::stack::check()?;
    let (place, fs) = (repo.work_path(path), repo.process.fs());
    let link = cat!(place, "/.git");
    if fs.canonicalize(&place, sunaba_vfs::Missing::Any).is_ok_and(|real| real != place) {
        die!("expected submodule path '", path, "' not to be a symbolic link");
    }
    // The innermost go first: their git directories move into this one, and then along with it.
    if let Some(inner) = repo.nested(path)? {
        for entry in inner.index()?.entries.iter().filter(|entry| entry.version.mode == Mode::Submodule) {
            absorb(&inner, &entry.path)?;
        }
    }
    if !fs.symlink_metadata(&link).is_ok_and(|found| found.is_dir()) {
        return Ok(());
    }
    // The name becomes a path below `modules`, and `.gitmodules` may be a stranger's.
    let Some(name) = name_of(repo, path)?.filter(|name| is_safe_path(name.as_bytes())) else {
        die!("could not lookup name for submodule '", path, "'")
    };
    let kept = repo.git_path(&format!("modules/{name}"));
    tell!(repo, "Migrating git directory of '", path, "' from\n'", link, "' to\n'", kept, "'");
    fs.create_dir_all(path::dirname(&kept))?;
    fs.rename(&link, &kept)?;
    connect(repo, &place, &kept)
}

/// Makes the folder `place` and `git_dir` name each other.
pub fn connect(repo: &Repo, place: &[u8], git_dir: &[u8]) -> Result {
    repo.process.write_file(&cat!(place, "/.git"), &cat!("gitdir: ", relative(git_dir, &cat!(place, "/")), "\n"))?;
    repo.edit_config_file(&cat!(git_dir, "/config"), |file| {
        file.replace("core.worktree", Some(&relative(place, &cat!(git_dir, "/"))), &|_| true).map(drop)
    })
}

/// For the submodule at `path` and those in it, the way from `path` to the folder, and the git directory if that
/// lies outside. The links between the two are relative, so they break when the folder moves.
pub fn outer_git_directories(repo: &Repo, path: &[u8]) -> Result<Vec<(Vec<u8>, Vec<u8>)>> {
    sunaba_process::stack::check()?;
    let Some(inner) = repo.nested(path)?.filter(|inner| !is_below(&inner.git_dir, &repo.work_path(path))) else {
        return Ok(Vec::new());
    };
    let mut found = vec![(Vec::new(), inner.git_dir.clone())];
    for entry in inner.index()?.entries.iter().filter(|entry| entry.version.mode == Mode::Submodule) {
        let below = outer_git_directories(&inner, &entry.path)?.into_iter();
        found.extend(below.map(|(way, git_dir)| (cat!("/", entry.path, way), git_dir)));
    }
    Ok(found)
}

/// Changes a submodule's path in `.gitmodules`. Says whether it was there.
pub fn declare_move(repo: &Repo, from: &[u8], to: &[u8]) -> Result<bool> {
    let Some(name) = name_of(repo, from)? else { return Ok(false) };
    Module { name, ..Module::default() }.declare(repo, "path", Some(to)).map(|()| true)
}

/// Removes a submodule's folder and its section of `.gitmodules`. Says whether it had a section.
pub fn remove(repo: &Repo, path: &[u8]) -> Result<bool> {
    let (name, place) = (name_of(repo, path)?, repo.work_path(path));
    if_present(repo.process.fs().remove_all(&place), &place)?;
    let Some(name) = name else { return Ok(false) };
    let section = format!("submodule.{name}");
    repo.edit_config_file(&repo.work_path(b".gitmodules"), |file| file.rename_section(&section, None))
}

impl Module {
    /// Empties its folder and forgets its URL. Its git directory is kept.
    pub fn unregister(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        let (place, fs) = (repo.work_path(&self.path), repo.process.fs());
        // A git directory inside the folder would be deleted with it, and unpushed commits too.
        absorb(repo, &self.path)?;
        // What `rm` would refuse to lose: changes in the folder, and a commit of it that HEAD does not record.
        let would_remove = || {
            let status = repo.git(&[&b"rm"[..], b"-qn", &cat!(":(top,literal)", self.path)]);
            status.unwrap_or_else(|error| repo.complain(&error)) == 0
        };
        if !args.has("force") && fs.metadata(&place).is_ok() && !would_remove() {
            die!("Submodule work tree '", shown, "' contains local modifications; use '-f' to discard them");
        }
        let mut said =
            cat!(if_present(fs.remove_all(&place), &place)?.map(|()| cat!("Cleared directory '", shown, "'\n")));
        fs.create_dir_all(&place)?;
        let kept = format!("modules/{}/config", self.name);
        if is_safe_path(self.name.as_bytes()) && repo.has_state(&kept) {
            repo.edit_config_file(&repo.git_path(&kept), |file| file.replace("core.worktree", None, &|_| true))?;
        }
        if repo.edit_config(|file| file.rename_section(&format!("submodule.{}", self.name), None))? {
            put!(said, "Submodule '", self.name, "' (", self.url, ") unregistered for path '", shown, "'\n");
        }
        if args.has("quiet") { Ok(()) } else { repo.print(&said) }
    }
}
