//! `submodule add`.

use super::module::Module;
use super::url;
use crate::prelude::*;

/// Fails if something that is at `path`, or in `.gitmodules`, would be lost.
fn require_room(repo: &Repo, args: &Args, path: &[u8]) -> Result {
    let (index, fs) = (repo.index()?, repo.process.fs());
    let is_declared = index.contains(b".gitmodules") || repo.lookup(repo.head_tree()?, b".gitmodules")?.exists();
    if is_declared && fs.symlink_metadata(&repo.work_path(b".gitmodules")).is_err() {
        die!("please make sure that the .gitmodules file is in the working tree");
    }
    match index.stages(path).first().or(index.below(path).first()) {
        Some(_) if !args.has("force") => die!("'", path, "' already exists in the index"),
        Some(entry) if entry.version.mode != Mode::Submodule || entry.path != path => {
            die!("'", path, "' already exists in the index and is not a submodule")
        }
        _ => {}
    }
    let inner = repo.nested(path)?;
    if inner.as_ref().map(Repo::head).transpose()? == Some(None) {
        die!("'", path, "' does not have a commit checked out");
    }
    let is_directory = fs.metadata(&repo.work_path(path)).is_ok_and(|found| found.is_dir());
    if !args.has("force") && crate::work::untracked::Ignores::standard(repo)?.ignores(repo, path, is_directory)? {
        crate::commands::add::report_ignored(repo, &BTreeSet::from([path.to_vec()]));
        return Err(Error::Exit(1));
    }
    if is_directory && inner.is_none() {
        die!("'", path, "' already exists and is not a valid git repo");
    }
    Ok(())
}

/// Fills its folder from `resolved`, or from the git directory that it had before.
fn populate(repo: &Repo, args: &Args, module: &Module, resolved: &str) -> Result {
    let is_kept = repo.process.fs().metadata(&repo.git_path(&format!("modules/{}", module.name))).is_ok();
    if is_kept && !args.has("force") {
        die!(
            "A git directory for '",
            module.name,
            "' is found locally.\nIf you want to reuse this local git directory instead of cloning again from\n  ",
            resolved,
            "\nuse the '--force' option. If the local git directory is not the correct repo\nor you are unsure what this means choose another name with the '--name' option."
        );
    }
    let inner = module.fetch(repo, args, resolved)?;
    if is_kept {
        say!(repo, "Reactivating local git directory for submodule '", module.name, "'");
        match args.text("branch") {
            Some(branch) => inner.git(&["checkout", "-f", "-q", "-B", &branch, &format!("origin/{branch}")])?,
            None => inner.git(&["checkout", "-f", "-q"])?,
        };
    }
    Ok(())
}

pub fn add(repo: &Repo, args: &Args, given: &str, place: Option<&String>) -> Result {
    if url::is_relative(given) && !repo.prefix.is_empty() {
        die!("Relative path can only be used from the toplevel of the working tree");
    }
    if !url::is_relative(given) && !given.starts_with('/') && !given.contains(':') {
        die!("repo URL: '", given, "' must be absolute or begin with ./|../");
    }
    let stem = given.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/');
    let stem = stem.rsplit(['/', ':']).next().unwrap_or_default();
    let path = path::trim_trailing_slashes(&repo.tracked_path(place.map_or(stem, String::as_str).as_bytes())?).to_vec();
    require_room(repo, args, &path)?;
    let module = Module { name: args.text("name").unwrap_or_else(|| string(&path)), path, ..Module::default() };
    let resolved = url::resolve(repo, given)?;
    match repo.nested(&module.path)? {
        Some(_) => say!(repo, "Adding existing repo at '", module.path, "' to the index"),
        None => populate(repo, args, &module, &resolved)?,
    }
    repo.set_config(&module.key("url"), Some(&resolved))?;
    if repo.config().get("submodule.active").is_none() || !module.is_active(repo)? {
        repo.set_config(&module.key("active"), Some("true"))?;
    }
    module.declare(repo, "path", Some(&module.path))?;
    module.declare(repo, "url", Some(given.as_bytes()))?;
    args.value("branch").map_or(Ok(()), |branch| module.declare(repo, "branch", Some(branch)))?;
    let (folder, file) = (repo.work_path(&module.path), repo.work_path(b".gitmodules"));
    repo.git(&[&b"add"[..], b"--no-warn-embedded-repo", b"-f", &folder, &file]).map(drop)
}
