//! `worktree`.

use super::{branch, checkout};
use crate::prelude::*;
use crate::refs::WorkTree;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "worktree",
    summary: "Keep several work trees of one repository",
    usage: "worktree add [-f] [--detach | --orphan] [(-b | -B) <new-branch>] <path> [<commit>]\nworktree list [--porcelain]\nworktree (remove [-f] | lock [--reason <text>] | unlock) <path>\nworktree move <path> <new-path>\nworktree prune [-n] [-v] [--expire <date>]\nworktree repair [<path>...]",
    needs: Needs::Repository,
    options: &[
        "f|force b= B= d|detach checkout lock reason= q|quiet track porcelain v|verbose n|dry-run z orphan guess-remote expire=",
    ],
    run,
}];

fn link(repo: &Repo, place: &[u8], git_dir: &[u8]) -> Result {
    repo.process.write_file(&cat!(git_dir, "/gitdir"), &cat!(place, "/.git\n"))?;
    Ok(repo.process.write_file(&cat!(place, "/.git"), &cat!("gitdir: ", git_dir, "\n"))?)
}

fn add(repo: &Repo, args: &Args, given: &[u8], start: Option<String>) -> Result<u8> {
    let (fs, is_quiet) = (repo.process.fs(), args.has("quiet"));
    let place = fs.canonicalize(given, sunaba_vfs::Missing::Any)?;
    let (stem, is_branch) = (string(path::basename(&place)), |name: &str| {
        repo.ref_id(&format!("refs/heads/{name}")).map(|id| id.is_some())
    });
    let mut new = args.text("b").or(args.text("B"));
    let mut start = start.map(|name| if name == "-" { "@{-1}".to_owned() } else { name });
    // Without -b, git takes the branch named like the folder, or makes it. A start that names nothing here may be a
    // remote's branch, and then gets a local one that follows it.
    match &start {
        _ if new.is_some() || args.has("detach") => {}
        None if is_branch(&stem)? => start = Some(stem.clone()),
        None => {
            let guesses = args.flag("guess-remote").unwrap_or(repo.config().is_on("worktree.guessremote"));
            start = if guesses { checkout::guess_remote_branch(repo, &stem)? } else { None };
            new = Some(stem.clone());
        }
        Some(name) if repo.resolve(name)?.is_some() => {}
        Some(name) => {
            (new, start) = (Some(name.clone()), checkout::guess_remote_branch(repo, name)?.or(Some(name.clone())))
        }
    }
    if args.has("orphan") && start.is_some() {
        die!("option '--orphan' and commit-ish cannot be used together");
    }
    args.exclusive("orphan detach")?;
    let has_no_commit =
        start.is_none() && new.is_some() && repo.head()?.is_none() && repo.refs("refs/heads/")?.is_empty();
    if has_no_commit && !args.has("orphan") {
        tell!(repo, "No possible source branch, inferring '--orphan'");
    }
    let (start, is_orphan) = (start.unwrap_or_else(|| "HEAD".to_owned()), args.has("orphan") || has_no_commit);
    let id = if is_orphan { Some(Id::NULL) } else { repo.resolve_commit(&start)? };
    let id = id.ok_or_else(|| fatal!("invalid reference: ", start))?;
    let meant = branch::meant(repo, &start)?;
    let name = new.clone().or((is_branch(&meant)? && !args.has("detach")).then_some(meant));
    let full = name.map(|name| format!("refs/heads/{name}"));
    let refuse_if_taken = || match &full {
        Some(full) if !args.has("force") => repo.work_tree_of(full)?.map_or(Ok(()), |tree| {
            Err(fatal!("'", short_name(full), "' is already used by worktree at '", tree.path, "'"))
        }),
        _ => Ok(()),
    };
    let replaced = full.as_ref().filter(|_| args.has("B")).map(|full| repo.ref_id(full)).transpose()?.flatten();
    let what = match (&new, replaced) {
        (Some(new), Some(old)) => {
            refuse_if_taken()?;
            cat!("resetting branch '", new, "'; was at ", repo.abbreviate(old)?)
        }
        (Some(new), None) => cat!("new branch '", new, "'"),
        _ if full.is_some() => cat!("checking out '", start, "'"),
        _ => cat!("detached HEAD ", repo.abbreviate(id)?),
    };
    repo.report(&cat!((!is_quiet).then(|| cat!("Preparing worktree (", what, ")\n"))));
    if fs.symlink_metadata(&place).is_ok() && !fs.read_dir(&place).is_ok_and(|entries| entries.is_empty()) {
        die!("'", given, "' already exists");
    }
    if let Some(tree) = repo.work_trees()?.iter().find(|tree| tree.path == place) {
        let is_locked = lock_reason(repo, tree)?.is_some();
        // One -f replaces a work tree that is missing. If it is also locked, that takes two.
        if args.count("force") <= usize::from(is_locked) {
            let (state, force, others) =
                if is_locked { ("locked", "-f -f", "'unlock' and ") } else { ("already registered", "-f", "") };
            die!(
                "'",
                given,
                "' is a missing but ",
                state,
                " worktree;\nuse 'add ",
                force,
                "' to override, or ",
                others,
                "'prune' or 'remove' to clear"
            );
        }
        forget(repo, tree)?;
    }
    match &new {
        None => refuse_if_taken()?,
        Some(new) if is_orphan => _ = branch::vacant(repo, new, false)?,
        Some(new) => {
            // -f lets two work trees share a branch, but never moves it under the one that has it.
            let movable = branch::movable(repo, new, args.has("B"));
            branch::point(repo, &movable.map_err(|error| Error::Exit(repo.complain(&error) | 255))?, id, &start)?;
            branch::track(repo, new, &start, args.flag("track"), is_quiet)?;
        }
    }
    // This becomes part of ref names such as `worktrees/NAME/HEAD`. Each letter is tried between two others, since the
    // ends of a name have rules of their own.
    let stem: String = stem
        .trim_start_matches('.')
        .chars()
        .map(|letter| if is_ref_name(&format!("a{letter}a")) { letter } else { '-' })
        .collect();
    let numbered = (0..).map(|number: usize| {
        format!("worktrees/{stem}{}", if number > 0 || stem.is_empty() { number.to_string() } else { String::new() })
    });
    let own = numbered.into_iter().find(|name| !repo.has_state(name)).unwrap_or_default();
    repo.write_state(&format!("{own}/commondir"), b"../..\n")?;
    repo.write_state(&format!("{own}/HEAD"), &full.map_or_else(|| cat!(id, "\n"), |full| cat!("ref: ", full, "\n")))?;
    args.has("lock")
        .then(|| repo.write_state(&format!("{own}/locked"), args.value("reason").unwrap_or(b"added with --lock\n")))
        .transpose()?;
    fs.create_dir_all(&place)?;
    link(repo, &place, &repo.git_path(&own))?;
    let Some(linked) = Repo::open(&repo.process, &place)?.filter(|_| !args.denies("checkout") && !is_orphan) else {
        return Ok(0);
    };
    linked.log_ref("HEAD", Id::NULL, id, b"")?;
    linked.git(&["reset", "--hard", "--no-recurse-submodules", if is_quiet { "-q" } else { "--no-quiet" }])?;
    Ok(u8::from(!linked.hook("post-checkout", &[&cat!(Id::NULL), &cat!(id), b"1"])?))
}

fn lock_reason(repo: &Repo, tree: &WorkTree) -> Result<Option<Vec<u8>>> {
    Ok(repo.read_optional(&cat!(tree.git_dir, "/locked"))?.map(|text| text.trim_ascii().to_vec()))
}

/// Whether its directory is gone. One whose parent is not here either may be on the host, outside every mount.
fn is_prunable(repo: &Repo, tree: &WorkTree) -> Result<bool> {
    let exists = |path: &[u8]| repo.process.fs().symlink_metadata(path).is_ok();
    let is_shared = repo.process.fs().mount_of(&repo.common_dir)?.kind != sunaba_vfs::MountKind::Memory;
    let is_in_sight = !is_shared
        || repo
            .process
            .fs()
            .mount_of(path::dirname(&tree.path))
            .is_ok_and(|mount| mount.kind != sunaba_vfs::MountKind::Memory);
    Ok(tree.git_dir != repo.common_dir
        && !exists(&cat!(tree.path, "/.git"))
        && is_in_sight
        && lock_reason(repo, tree)?.is_none())
}

fn list(repo: &Repo, args: &Args, trees: &[WorkTree]) -> Result {
    let width = trees.iter().map(|tree| sunaba_text::utf8::width(&tree.path)).max().unwrap_or(0);
    for tree in trees {
        let (is_bare, head) =
            (tree.git_dir == repo.common_dir && repo.config().is_on("core.bare"), tree.head.unwrap_or_default());
        let (lock, is_prunable) = (lock_reason(repo, tree)?, is_prunable(repo, tree)?);
        if args.has("porcelain") {
            let state = if is_bare {
                cat!("bare")
            } else {
                cat!(
                    "HEAD ",
                    head,
                    "\n",
                    tree.branch.as_ref().map_or_else(|| cat!("detached"), |name| cat!("branch ", name))
                )
            };
            let lock = lock.map(|reason| cat!("locked", (!reason.is_empty()).then_some(" "), reason, "\n"));
            let prunable = is_prunable.then_some("prunable gitdir file points to non-existent location\n");
            let text = cat!("worktree ", tree.path, "\n", state, "\n", lock, prunable, "\n");
            repo.print(&if args.has("z") { text.replace("\n", "\0") } else { text })?;
        } else {
            let state = if is_bare {
                cat!("(bare)")
            } else {
                cat!(
                    repo.abbreviate(head)?,
                    " ",
                    tree.branch
                        .as_ref()
                        .map_or_else(|| cat!("(detached HEAD)"), |name| cat!("[", short_name(name), "]"))
                )
            };
            let lock = lock.map(|reason| {
                if args.has("verbose") && !reason.is_empty() { cat!("\n\tlocked: ", reason) } else { cat!(" locked") }
            });
            let prunable = if args.has("verbose") {
                "\n\tprunable: gitdir file points to non-existent location"
            } else {
                " prunable"
            };
            say!(repo, tree.path, padding(&tree.path, width + 2), state, lock, is_prunable.then_some(prunable));
        }
    }
    Ok(())
}

fn forget(repo: &Repo, tree: &WorkTree) -> Result {
    repo.process.fs().remove_all(&tree.git_dir)?;
    let _ = repo.process.fs().remove_dir(&repo.git_path("worktrees"));
    Ok(())
}

/// Something else may be at its path by now. Not even --force moves or deletes that.
fn open(repo: &Repo, tree: &WorkTree, verb: &str) -> Result<Repo> {
    let linked = Repo::open(&repo.process, &tree.path)?.filter(|linked| linked.git_dir == tree.git_dir);
    linked.ok_or_else(|| {
        fatal!("validation failed, cannot ", verb, " working tree: '", tree.path, "/.git' does not point back")
    })
}

/// Their git directories lie in the work tree's own and are linked by relative paths. A move would break the links,
/// and a removal lose commits that may be nowhere else.
fn refuse_submodules(linked: &Repo) -> Result {
    let is_checked_out =
        |entry: &Entry| entry.version.mode == Mode::Submodule && matches!(linked.nested(&entry.path), Ok(Some(_)));
    if linked.has_state("modules") || linked.index()?.entries.iter().any(is_checked_out) {
        die!("working trees containing submodules cannot be moved or removed");
    }
    Ok(())
}

fn relocate(repo: &Repo, tree: &WorkTree, given: &[u8]) -> Result {
    let fs = repo.process.fs();
    let mut target = fs.canonicalize(given, sunaba_vfs::Missing::Any)?;
    if fs.metadata(&target).is_ok_and(|found| found.is_dir()) {
        target = path::join(&target, path::basename(&tree.path));
    }
    refuse_submodules(&open(repo, tree, "move")?)?;
    fs.rename(&tree.path, &target)
        .map_err(|errno| fatal!("failed to move '", tree.path, "' to '", target, "': ", errno))?;
    link(repo, &target, &tree.git_dir)
}

fn remove(repo: &Repo, args: &Args, tree: &WorkTree, given: &[u8]) -> Result {
    if repo.process.fs().symlink_metadata(&tree.path).is_ok() {
        let linked = open(repo, tree, "remove")?;
        let (mut index, all) = (linked.index()?, Pathspec::default());
        if !args.has("force") {
            refuse_submodules(&linked)?;
        }
        let is_clean = linked.staged_changes(linked.head_tree()?, &index, &all)?.is_empty()
            && linked.unstaged_changes(&mut index, &all)?.is_empty()
            && linked.untracked(&index, &all)?.is_empty();
        if !is_clean && !args.has("force") {
            die!("'", given, "' contains modified or untracked files, use --force to delete it");
        }
        repo.process.fs().remove_all(&tree.path)?;
    }
    forget(repo, tree)
}

/// Mends the links in both directions, after the repository or the work trees at `moved` were moved by hand.
fn repair(repo: &Repo, moved: &[&[u8]]) -> Result {
    let fs = repo.process.fs();
    let here = repo.top.as_deref().filter(|_| moved.is_empty() && repo.git_dir != repo.common_dir);
    for given in moved.iter().copied().chain(here) {
        let place = fs.canonicalize(given, sunaba_vfs::Missing::Any)?;
        let text = repo.read_optional(&cat!(place, "/.git"))?.unwrap_or_default();
        let named = text
            .trim_ascii()
            .strip_prefix(b"gitdir: ")
            .map(|old| format!("worktrees/{}/gitdir", string(path::basename(old))));
        let Some(name) = named.filter(|name| repo.has_state(name)) else {
            fail!(1, "unable to locate repository; .git file broken: ", place, "/.git")
        };
        if repo.read_state(&name)? != Some(cat!(place, "/.git\n")) {
            tell!(repo, "repair: gitdir incorrect: ", repo.git_path(&name));
            repo.write_state(&name, &cat!(place, "/.git\n"))?;
        }
    }
    for tree in repo.work_trees()?.iter().skip(1).filter(|tree| fs.metadata(&tree.path).is_ok()) {
        let file = cat!(tree.path, "/.git");
        let is_sound =
            matches!(crate::repo::git_directory(&repo.process, &file), Ok(Some(found)) if found.0 == tree.git_dir);
        if !is_sound && !fs.metadata(&file).is_ok_and(|found| found.is_dir()) {
            tell!(repo, "repair: .git file broken: ", tree.path);
            link(repo, &tree.path, &tree.git_dir)?;
        }
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let (trees, fs) = (repo.work_trees()?, repo.process.fs());
    match args.operands()[..] {
        [b"add", place, ref start @ ..] if start.len() < 2 => {
            return add(repo, args, place, start.first().map(|name| string(name)));
        }
        [b"list"] => list(repo, args, &trees)?,
        [b"repair", ref moved @ ..] => repair(repo, moved)?,
        [b"prune"] => {
            let limit = super::reflog::expiry(repo, args.value("expire").unwrap_or(b"now"))?;
            let is_old = |tree: &WorkTree| {
                fs.metadata(&cat!(tree.git_dir, "/index")).ok().is_none_or(|file| file.modified.seconds <= limit)
            };
            for tree in trees.iter().filter(|tree| is_prunable(repo, tree).unwrap_or(false) && is_old(tree)) {
                repo.report(&cat!(args.any("verbose dry-run").then(|| cat!(
                    "Removing worktrees/",
                    path::basename(&tree.git_dir),
                    ": gitdir file points to non-existent location\n"
                ))));
                (!args.has("dry-run")).then(|| forget(repo, tree)).transpose()?;
            }
        }
        [verb @ (b"remove" | b"move" | b"lock" | b"unlock"), given, ref rest @ ..]
            if rest.len() == usize::from(verb == b"move") =>
        {
            if args.has("dry-run") {
                return Err(args.misuse(b"unknown option `dry-run'"));
            }
            let place = fs.canonicalize(given, sunaba_vfs::Missing::Any)?;
            // As in git, the end of a path names a work tree too, if only one ends so.
            let mut by_ending = trees.iter().filter(|tree| tree.path.ends_with(&cat!("/", given)));
            let tree = trees
                .iter()
                .find(|tree| tree.path == place)
                .or_else(|| by_ending.next().filter(|_| by_ending.next().is_none()));
            let tree = tree.ok_or_else(|| fatal!("'", given, "' is not a working tree"))?;
            let lock = cat!(tree.git_dir, "/locked");
            match (verb, lock_reason(repo, tree)?) {
                (b"lock" | b"unlock", _) if tree.git_dir == repo.common_dir => {
                    die!("The main working tree cannot be locked or unlocked")
                }
                _ if tree.git_dir == repo.common_dir => die!("'", given, "' is a main working tree"),
                (b"lock", Some(reason)) => {
                    die!("'", given, "' is already locked", (!reason.is_empty()).then(|| cat!(", reason: ", reason)))
                }
                (b"lock", None) => repo.process.write_file(&lock, args.value("reason").unwrap_or_default())?,
                (b"unlock", None) => die!("'", given, "' is not locked"),
                (b"unlock", Some(_)) => fs.remove_file(&lock)?,
                (_, Some(reason)) if args.count("force") < 2 => {
                    die!(
                        "cannot ",
                        verb,
                        " a locked working tree",
                        if reason.is_empty() { cat!(";") } else { cat!(", lock reason: ", reason) },
                        "\nuse '",
                        verb,
                        " -f -f' to override or unlock first"
                    )
                }
                (b"remove", _) => remove(repo, args, tree, given)?,
                _ => relocate(repo, tree, rest[0])?,
            }
        }
        _ => return Err(args.misuse(b"need a subcommand")),
    }
    Ok(0)
}
