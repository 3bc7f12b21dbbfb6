//! `submodule`.

use crate::config::{Config, File};
use crate::prelude::*;
use crate::programs::Run;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "submodule",
    summary: "Keep other repositories inside this one",
    usage: "submodule [status | init | sync] [--recursive] [<path>...]\nsubmodule update [--init] [--remote] [--recursive] [--checkout | --merge | --rebase] [-f] [--depth <depth>] [<path>...]\nsubmodule add [-f] [-b <branch>] <repository> [<path>]\nsubmodule foreach [--recursive] <command>\nsubmodule deinit [-f] (--all | <path>...)\nsubmodule set-url <path> <url>\nsubmodule set-branch (-b <branch> | -d) <path>\nsubmodule absorbgitdirs [<path>...]",
    needs: Needs::WorkTree,
    options: &["q|quiet init recursive depth= b|branch= name= f|force checkout merge rebase j|jobs=
        remote N|no-fetch cached all d|default progress"],
    run: |repo, args| run(repo, args, b""),
}];

struct Module {
    name: String,
    path: Vec<u8>,
    /// As `.gitmodules` has it.
    url: String,
    /// How `.gitmodules` wants it updated.
    method: Option<String>,
    /// What `update --remote` follows.
    branch: Option<String>,
    commit: Id,
}

/// A URL that starts with `./` or `../` is seen from the repository's own remote.
fn absolute_url(repo: &Repo, url: &str) -> Result<String> {
    let own = repo
        .config()
        .text(&format!("remote.{}.url", repo.default_remote()?))
        .unwrap_or_else(|| string(&repo.work_path(b"")));
    let (mut base, mut rest) = (own.trim_end_matches('/'), url);
    while let Some((step @ ("." | ".."), after)) = rest.split_once('/') {
        (base, rest) = (base.rsplit_once('/').filter(|_| step == "..").map_or(base, |parts| parts.0), after);
    }
    Ok(if rest == url { url.to_owned() } else { format!("{base}/{rest}") })
}

fn modules(repo: &Repo, paths: &Pathspec) -> Result<Vec<Module>> {
    let settings = File::parse(
        repo.read_control_file(&repo.work_path(b".gitmodules"))?.unwrap_or_default(),
        b".gitmodules",
        "local",
    )?
    .settings;
    let (declared, index) = (Config { settings }, repo.index()?);
    let describe = |entry: &Entry| {
        let name = declared
            .settings
            .iter()
            .filter(|setting| setting.bytes() == entry.path)
            .find_map(|setting| setting.key.strip_prefix("submodule.")?.strip_suffix(".path"));
        let name =
            name.ok_or_else(|| fatal!("no submodule mapping found in .gitmodules for path '", entry.path, "'"))?;
        let key = format!("submodule.{name}.update");
        let method = declared.text(&key);
        if method.as_deref().is_some_and(|method| !matches!(method, "checkout" | "merge" | "rebase" | "none")) {
            die!("invalid value for '", key, "'");
        }
        Ok(Module {
            method,
            branch: declared.text(&format!("submodule.{name}.branch")),
            name: name.to_owned(),
            path: entry.path.clone(),
            url: declared.text(&format!("submodule.{name}.url")).unwrap_or_default(),
            commit: entry.version.id,
        })
    };
    index
        .entries
        .iter()
        .filter(|entry| entry.version.mode == Mode::Submodule && entry.stage == 0 && paths.matches(&entry.path))
        .map(describe)
        .collect()
}

/// The name that `.gitmodules` gives to the submodule at `path`.
fn name_of(repo: &Repo, path: &[u8]) -> Result<Option<String>> {
    let text = repo.read_control_file(&repo.work_path(b".gitmodules"))?.unwrap_or_default();
    let settings = File::parse(text, b".gitmodules", "local")?.settings;
    let mut keys = settings.iter().filter(|setting| setting.bytes() == path).map(|setting| &setting.key);
    Ok(keys.find_map(|key| key.strip_prefix("submodule.")?.strip_suffix(".path")).map(str::to_owned))
}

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
    repo.process.write_file(&link, &cat!("gitdir: ", relative(&kept, &cat!(place, "/")), "\n"))?;
    repo.edit_config_file(&cat!(kept, "/config"), |file| {
        file.replace("core.worktree", Some(&relative(&place, &cat!(kept, "/"))), &|_| true).map(drop)
    })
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
    fn registered_url(&self, repo: &Repo) -> Option<String> {
        repo.config().text(&format!("submodule.{}.url", self.name))
    }

    fn register(&self, repo: &Repo) -> Result<String> {
        let url = absolute_url(repo, &self.url)?;
        repo.set_config(&format!("submodule.{}.active", self.name), Some("true"))?;
        repo.set_config(&format!("submodule.{}.url", self.name), Some(&url))?;
        let key = format!("submodule.{}.update", self.name);
        if self.method.is_some() && repo.config().get(&key).is_none() {
            repo.set_config(&key, self.method.as_deref())?;
        }
        Ok(url)
    }

    /// Sets one of its keys in `.gitmodules`.
    fn declare(&self, repo: &Repo, key: &str, value: Option<&[u8]>) -> Result {
        let key = format!("submodule.{}.{key}", self.name);
        repo.edit_config_file(&repo.work_path(b".gitmodules"), |file| file.replace(&key, value, &|_| true).map(drop))
    }

    /// Empties its folder and forgets its URL. Its git directory is kept.
    fn unregister(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        let (place, fs) = (repo.work_path(&self.path), repo.process.fs());
        // A git directory inside the folder would be deleted with it, and unpushed commits too.
        absorb(repo, &self.path)?;
        let has_moved = repo
            .nested(&self.path)?
            .map(|inner| inner.head())
            .transpose()?
            .is_some_and(|head| head != Some(self.commit));
        if !args.has("force") && (has_moved || has_changes(repo, &self.path)?) {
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

    /// The tip of the branch that it follows at its remote.
    fn latest(&self, repo: &Repo, args: &Args, inner: &Repo, shown: &[u8]) -> Result<Id> {
        if !args.has("no-fetch") && inner.git(&["fetch"])? != 0 {
            die!("Unable to fetch in submodule path '", shown, "'");
        }
        let branch = repo.config().text(&format!("submodule.{}.branch", self.name)).or_else(|| self.branch.clone());
        let branch = if branch.as_deref() == Some(".") { repo.branch()? } else { branch };
        let name = format!("refs/remotes/{}/{}", inner.default_remote()?, branch.as_deref().unwrap_or("HEAD"));
        inner.ref_id(&name)?.ok_or_else(|| fatal!("Unable to find ", name, " revision in submodule path '", shown, "'"))
    }

    /// Clones it, and moves its git directory into the repository's own.
    fn fetch(&self, repo: &Repo, args: &Args, url: &str) -> Result<Repo> {
        let (place, fs) = (repo.work_path(&self.path), repo.process.fs());
        let is_behind_link = fs.canonicalize(&place, sunaba_vfs::Missing::Any)? != place;
        if !is_safe_path(self.name.as_bytes()) || !is_safe_path(&self.path) || is_behind_link {
            die!("'", self.name, "' is not a valid submodule name or path");
        }
        let (kept, link) = (repo.git_path(&format!("modules/{}", self.name)), cat!(place, "/.git"));
        // One that `deinit` or `rm` has left is used again, with the commits that were made in it.
        if fs.metadata(&kept).is_err() {
            let passed = args
                .items
                .iter()
                .filter(|item| item.on && matches!(item.name, "quiet" | "depth" | "branch"))
                .map(|item| cat!("--", item.name, item.value.as_ref().map(|value| cat!("=", value))));
            repo.git(
                &[cat!("clone")]
                    .into_iter()
                    .chain(passed)
                    .chain([cat!("--"), cat!(url), place.clone()])
                    .collect::<Vec<_>>(),
            )?;
            fs.create_dir_all(path::dirname(&kept))?;
            fs.rename(&link, &kept)?;
        }
        fs.create_dir_all(&place)?;
        repo.process.write_file(&link, &cat!("gitdir: ", relative(&kept, &cat!(place, "/")), "\n"))?;
        repo.edit_config_file(&cat!(kept, "/config"), |file| {
            file.replace("core.worktree", Some(&relative(&place, &cat!(kept, "/"))), &|_| true)
        })?;
        repo.nested(&self.path)?.ok_or_else(|| fatal!("clone of '", url, "' into submodule path '", place, "' failed"))
    }

    fn update(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        let method = args
            .choice("checkout merge rebase")
            .map(str::to_owned)
            .or_else(|| repo.config().text(&format!("submodule.{}.update", self.name)))
            .or_else(|| self.method.clone());
        let method = method.as_deref().unwrap_or("checkout");
        if method == "none" {
            tell!(repo, "Skipping submodule '", shown, "'");
            return Ok(());
        }
        if !matches!(method, "checkout" | "merge" | "rebase") && !method.starts_with('!') {
            die!("Invalid update mode '", method, "' configured for submodule path '", shown, "'");
        }
        let Some(url) = self.registered_url(repo) else { return Ok(()) };
        let known = repo.nested(&self.path)?;
        let is_new = known.is_none();
        let inner = known.map_or_else(|| self.fetch(repo, args, &url), Ok)?;
        // A git directory that is used again may be at the right commit already, while its folder has no files.
        let is_forced = is_new || args.has("force");
        let wanted = if args.has("remote") { self.latest(repo, args, &inner, shown)? } else { self.commit };
        let commit = wanted.to_string();
        if !is_forced && inner.head()? == Some(wanted) {
            return Ok(());
        }
        // A commit that no branch of the remote reaches comes only when it is asked for by id.
        for fetch in [&["fetch"][..], &["fetch", "origin", &commit]] {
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

    fn status(&self, repo: &Repo, args: &Args, shown: &[u8]) -> Result {
        let Some(inner) = repo.nested(&self.path)? else {
            return repo.print(&cat!("-", self.commit, " ", shown, "\n"));
        };
        let is_current = inner.head()? == Some(self.commit);
        let head = if args.has("cached") { self.commit } else { inner.head()?.unwrap_or_default() };
        let tries = [&[][..], &["--tags"], &["--all", "--always"]]
            .map(|words| words.iter().map(|word| cat!(word)).collect::<Vec<_>>());
        let name = tries.iter().find_map(|words| {
            super::describe::nearest(&inner, &Args::parse(&["tags all always"], "", words).ok()?, head).ok()
        });
        repo.print(&cat!(
            if is_current { " " } else { "+" },
            head,
            " ",
            shown,
            name.map(|name| cat!(" (", name, ")")),
            "\n"
        ))
    }
}

fn add(repo: &Repo, args: &Args, url: &str, place: Option<&String>) -> Result {
    let stem = url.trim_end_matches('/').trim_end_matches(".git").rsplit('/').next().unwrap_or_default();
    let path = path::trim_trailing_slashes(&repo.tracked_path(place.map_or(stem, String::as_str).as_bytes())?).to_vec();
    if repo.index().map(|index| index.contains(&path) || !index.below(&path).is_empty())? {
        die!("'", path, "' already exists in the index");
    }
    let module = Module {
        name: args.text("name").unwrap_or_else(|| string(&path)),
        path,
        url: url.to_owned(),
        method: None,
        branch: None,
        commit: Id::NULL,
    };
    if repo.nested(&module.path)?.is_none() {
        let is_kept = repo.process.fs().metadata(&repo.git_path(&format!("modules/{}", module.name))).is_ok();
        if is_kept && !args.has("force") {
            die!(
                "A git directory for '",
                module.name,
                "' is found locally.\nIf you want to reuse this local git directory instead of cloning again from\n  ",
                url,
                "\nuse the '--force' option. If the local git directory is not the correct repo\nor you are unsure what this means choose another name with the '--name' option."
            );
        }
        let inner = module.fetch(repo, args, &absolute_url(repo, url)?)?;
        if is_kept {
            say!(repo, "Reactivating local git directory for submodule '", module.name, "'");
            match args.text("branch") {
                Some(branch) => inner.git(&["checkout", "-f", "-q", "-B", &branch, &format!("origin/{branch}")])?,
                None => inner.git(&["checkout", "-f", "-q"])?,
            };
        }
    }
    module.register(repo)?;
    let (file, settings) = (
        repo.work_path(b".gitmodules"),
        [("path", Some(&module.path[..])), ("url", Some(url.as_bytes())), ("branch", args.value("branch"))],
    );
    repo.edit_config_file(&file, |file| {
        settings.iter().try_for_each(|(key, value)| {
            file.replace(&format!("submodule.{}.{key}", module.name), *value, &|_| true).map(drop)
        })
    })?;
    repo.git(&[&b"add"[..], b"--no-warn-embedded-repo", b"-f", &repo.work_path(&module.path), &file]).map(drop)
}

/// Brings the submodules to the commits of the index, if `--recurse-submodules` or the configuration asks for it.
pub fn follow(repo: &Repo, args: &Args, is_forced: bool) -> Result {
    if !args.flag("recurse-submodules").unwrap_or(repo.config().is_on("submodule.recurse")) {
        return Ok(());
    }
    let force = if is_forced { "--force" } else { "--no-force" };
    repo.git(&["submodule", "update", "-q", "--recursive", "--checkout", "--no-fetch", force]).map(drop)
}

/// `above` is the path of `repo` within the outermost repository.
fn run(repo: &Repo, args: &Args, above: &[u8]) -> Result<u8> {
    sunaba_process::stack::check()?;
    let (words, operands) = (args.words(), args.operands());
    let (verb, rest) = (words.first().map_or("status", String::as_str), operands.get(1..).unwrap_or_default());
    match (verb, &words[..]) {
        ("add", [_, _, _, _, ..]) => return Err(args.misuse(b"too many arguments")),
        ("add", [_, url, place @ ..]) => return add(repo, args, url, place.first()).map(|()| 0),
        ("deinit", [_]) if !args.has("all") => die!("Use '--all' if you really want to deinitialize all submodules"),
        ("set-branch", _) if !args.any("branch default") => die!("--branch or --default required"),
        ("set-url", [_, place, url]) => {
            let found = modules(repo, &repo.pathspec(&rest[..1])?)?.pop();
            let module =
                found.ok_or_else(|| fatal!("no submodule mapping found in .gitmodules for path '", place, "'"))?;
            module.declare(repo, "url", Some(url.as_bytes()))?;
            return repo.git(&["submodule", "sync", if args.has("quiet") { "-q" } else { "--no-quiet" }, "--", place]);
        }
        ("status" | "init" | "sync" | "update" | "foreach" | "deinit" | "absorbgitdirs", _)
        | ("set-branch", [_, _]) => {}
        _ => return Err(args.misuse(&cat!("'submodule ", verb, "' is not supported here"))),
    }
    let paths = repo.pathspec(if verb == "foreach" || !above.is_empty() { &[] } else { rest })?;
    paths.require_matches(repo, repo.index()?.entries.iter().map(|entry| &entry.path[..]))?;
    let modules = modules(repo, &paths)?;
    let shown = |module: &Module| cat!(above, relative(&module.path, &repo.prefix));
    for module in
        modules.iter().filter(|module| (verb == "init" || args.has("init")) && module.registered_url(repo).is_none())
    {
        let url = crate::share::anonymous(&module.register(repo)?);
        repo.report(&cat!((!args.has("quiet")).then(|| cat!(
            "Submodule '",
            module.name,
            "' (",
            url,
            ") registered for path '",
            shown(module),
            "'\n"
        ))));
    }
    for module in &modules {
        match (verb, repo.nested(&module.path)?) {
            ("status", _) => module.status(repo, args, &shown(module))?,
            ("deinit", _) => module.unregister(repo, args, &shown(module))?,
            ("absorbgitdirs", _) => absorb(repo, &module.path)?,
            ("set-branch", _) => module.declare(repo, "branch", args.value("branch"))?,
            ("update", _) => module.update(repo, args, &shown(module))?,
            ("sync", inner) if module.registered_url(repo).is_some() => {
                if !args.has("quiet") {
                    say!(repo, "Synchronizing submodule url for '", shown(module), "'");
                }
                let url = module.register(repo)?;
                inner.map_or(Ok(()), |inner| inner.set_config("remote.origin.url", Some(&url)))?;
            }
            ("foreach", Some(inner)) => {
                repo.print(&cat!((!args.has("quiet")).then(|| cat!("Entering '", shown(module), "'\n"))))?;
                let (commit, top, display) = (cat!(module.commit), repo.work_path(b""), shown(module));
                let env = [
                    ("name", module.name.as_bytes()),
                    ("sm_path", &module.path),
                    ("path", &module.path),
                    ("displaypath", &display),
                    ("sha1", &commit),
                    ("toplevel", path::trim_trailing_slashes(&top)),
                ];
                if inner.run_shell(
                    rest.first().copied().unwrap_or(b":"),
                    rest.get(1..).unwrap_or_default(),
                    Run { env: &env, ..Run::default() },
                )? != 0
                {
                    die!("run_command returned non-zero status for ", display, "\n.");
                }
            }
            _ => {}
        }
        if let Some(inner) = repo.nested(&module.path)?.filter(|_| args.has("recursive")) {
            run(&inner, args, &cat!(shown(module), "/"))?;
        }
    }
    Ok(0)
}
