//! Cloning a submodule, and bringing it to a commit.

use super::module::Module;
use super::url;
use crate::prelude::*;
use crate::programs::Run;

impl Module {
    /// The tip of the branch that it follows at its remote.
    fn latest(&self, repo: &Repo, args: &Args, inner: &Repo, shown: &[u8]) -> Result<Id> {
        if !args.has("no-fetch") && inner.git(&["fetch"])? != 0 {
            die!("Unable to fetch in submodule path '", shown, "'");
        }
        let branch = repo.config().text(&self.key("branch")).or_else(|| self.branch.clone());
        let branch = if branch.as_deref() == Some(".") { repo.branch()? } else { branch };
        let name = format!("refs/remotes/{}/{}", url::remote_of(inner)?, branch.as_deref().unwrap_or("HEAD"));
        inner.ref_id(&name)?.ok_or_else(|| fatal!("Unable to find ", name, " revision in submodule path '", shown, "'"))
    }

    /// Clones it, and moves its git directory into the repository's own.
    pub fn fetch(&self, repo: &Repo, args: &Args, url: &str) -> Result<Repo> {
        let (place, fs) = (repo.work_path(&self.path), repo.process.fs());
        let is_behind_link = fs.canonicalize(&place, sunaba_vfs::Missing::Any)? != place;
        if !is_safe_path(self.name.as_bytes()) || !is_safe_path(&self.path) || is_behind_link {
            die!("'", self.name, "' is not a valid submodule name or path");
        }
        let (kept, link) = (repo.git_path(&format!("modules/{}", self.name)), cat!(place, "/.git"));
        let failure = || fatal!("clone of '", url, "' into submodule path '", place, "' failed");
        // One that `deinit` or `rm` has left is used again, with the commits that were made in it.
        if fs.metadata(&kept).is_err() {
            let passed = args
                .items
                .iter()
                .filter(|item| item.on && matches!(item.name, "quiet" | "depth" | "branch"))
                .map(|item| cat!("--", item.name, item.value.as_ref().map(|value| cat!("=", value))));
            let words: Vec<_> =
                [cat!("clone")].into_iter().chain(passed).chain([cat!("--"), cat!(url), place.clone()]).collect();
            if repo.git(&words).unwrap_or_else(|error| repo.complain(&error)) != 0 {
                return Err(failure());
            }
            fs.create_dir_all(path::dirname(&kept))?;
            fs.rename(&link, &kept)?;
        }
        fs.create_dir_all(&place)?;
        super::connect(repo, &place, &kept)?;
        repo.nested(&self.path)?.ok_or_else(failure)
    }

    /// As git does, tries twice.
    fn fetch_for_update(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result<Repo> {
        let url = repo.config().text(&self.key("url")).map_or_else(|| self.declared_url(repo, shown), Ok)?;
        let attempt = |outlook: &str| {
            self.fetch(repo, args, &url).map_err(|error| {
                repo.complain(&error);
                tell!(repo, "Failed to clone '", self.path, "'", outlook);
                Error::Exit(1)
            })
        };
        attempt(". Retry scheduled").or_else(|_| attempt(" a second time, aborting"))
    }

    /// `is_asked_for` if paths were given, and it is among them.
    pub fn update(&self, repo: &Repo, args: &Args, shown: &[u8], is_asked_for: bool) -> Result {
        if self.is_in_conflict {
            tell!(repo, "Skipping unmerged submodule ", shown);
            return Ok(());
        }
        let method = args
            .choice("checkout merge rebase")
            .map(str::to_owned)
            .or_else(|| repo.config().text(&self.key("update")))
            .or_else(|| self.method.clone());
        let method = method.as_deref().unwrap_or("checkout");
        if method == "none" {
            tell!(repo, "Skipping submodule '", shown, "'");
            return Ok(());
        }
        if !matches!(method, "checkout" | "merge" | "rebase") && !method.starts_with('!') {
            die!("Invalid update mode '", method, "' configured for submodule path '", shown, "'");
        }
        if !self.is_active(repo)? {
            if is_asked_for {
                tell!(repo, "Submodule path '", shown, "' not initialized\nMaybe you want to use 'update --init'?");
            }
            return Ok(());
        }
        let known = repo.nested(&self.path)?;
        let is_new = known.is_none();
        let inner = known.map_or_else(|| self.fetch_for_update(repo, args, shown), Ok)?;
        // A git directory that is used again may be at the right commit already, while its folder has no files.
        let is_forced = is_new || args.has("force");
        let wanted = if args.has("remote") { self.latest(repo, args, &inner, shown)? } else { self.commit };
        let commit = wanted.to_string();
        if !is_forced && inner.head()? == Some(wanted) {
            return Ok(());
        }
        // A commit that no branch of the remote reaches comes only when it is asked for by id.
        for fetch in [&["fetch"][..], &["fetch", &url::remote_of(&inner)?, &commit]] {
            (!inner.store.has(wanted)? && !args.has("no-fetch")).then(|| inner.git(fetch)).transpose()?;
        }
        let step = |words: &[&str]| match inner.git(words)? {
            0 => Ok(()),
            status => {
                tell!(repo, "fatal: Unable to ", words[0], " '", commit, "' in submodule path '", shown, "'");
                Err(Error::Exit(status))
            }
        };
        let done = if let Some(command) = method.strip_prefix('!') {
            if inner.run_shell(command.as_bytes(), &[commit.as_bytes()], Run::default())? != 0 {
                die!("Execution of '", command, " ", commit, "' failed in submodule path '", shown, "'");
            }
            cat!("'", command, " ")
        } else if is_new || method == "checkout" {
            step(&["checkout", "-q", if is_forced { "-f" } else { "--detach" }, &commit])?;
            cat!("checked out '")
        } else {
            let quiet = args.has("quiet").then_some("--quiet");
            step(&[method].into_iter().chain(quiet).chain([&*commit]).collect::<Vec<_>>())?;
            cat!(if method == "merge" { "merged in '" } else { "rebased into '" })
        };
        repo.print(&cat!((!args.has("quiet")).then(|| cat!("Submodule path '", shown, "': ", done, commit, "'\n"))))
    }
}
