//! `checkout` and `switch`.

use super::restore::{self, Restore};
use super::submodule::Followers;
use super::{branch, status};
use crate::diff::options::DiffOptions;
use crate::merge::MergeOptions;
use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;

const SHARED: &str =
    "q|quiet progress m|merge conflict= d|detach t|track=? orphan= guess ignore-other-worktrees recurse-submodules=?";

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "checkout",
        summary: "Switch branches, or restore files",
        usage: "checkout [<options>] [-b <new-branch>] <branch>\ncheckout [<options>] [<tree>] -- <pathspec>...",
        needs: Needs::WorkTree,
        options: &[SHARED, FROM_FILE, "b= B= f|force 2|ours 3|theirs overlay p|patch"],
        run: checkout,
    },
    Builtin {
        name: "switch",
        summary: "Switch branches",
        usage: "switch [<options>] [-c <new-branch>] [<branch>]",
        needs: Needs::WorkTree,
        options: &[SHARED, "c|create= C|force-create= f|discard-changes|force"],
        run: switch,
    },
];

pub const DETACHED: &str = "You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false
";

/// Where to go.
struct Target {
    /// As it was typed.
    name: String,
    id: Option<Id>,
    /// The full name of the branch that it is.
    branch: Option<String>,
    /// The branch to make there.
    new_branch: Option<String>,
}

/// The one remote's branch of this name.
pub fn guess_remote_branch(repo: &Repo, name: &str) -> Result<Option<String>> {
    let mut found = Vec::new();
    for remote in repo.remotes() {
        let tracking = repo.tracking_ref(&remote, &format!("refs/heads/{name}"));
        if let Some(tracking) = tracking.filter(|tracking| matches!(repo.ref_id(tracking), Ok(Some(_)))) {
            if repo.config().text("checkout.defaultremote") == Some(remote) {
                return Ok(Some(tracking));
            }
            found.push(tracking);
        }
    }
    if found.len() > 1 {
        die!("'", name, "' matched multiple (", found.len(), ") remote tracking branches");
    }
    Ok(found.pop())
}

impl Target {
    fn find(repo: &Repo, args: &Args, typed: Option<&[u8]>) -> Result<Option<Self>> {
        let mut new_branch = args.choice("b B create force-create orphan").and_then(|option| args.text(option));
        let Some(typed) = typed.map(|name| if name == b"-" { "@{-1}".to_owned() } else { string(name) }) else {
            return Ok(Some(Self { name: "HEAD".to_owned(), id: repo.head()?, branch: None, new_branch }));
        };
        let name = branch::meant(repo, &typed)?;
        if new_branch.is_none() && args.flag("track").is_some() {
            let short = name.trim_start_matches("refs/").trim_start_matches("remotes/").split_once('/');
            new_branch = Some(short.ok_or_else(|| fatal!("missing branch name; try -b"))?.1.to_owned());
        }
        // A branch wins over a tag of the same name here, though as a revision the tag would.
        let full = format!("refs/heads/{name}");
        if let Some(id) = repo.ref_id(&full)? {
            return Ok(Some(Self { name, id: Some(id), branch: Some(full), new_branch }));
        }
        if let Some(id) = repo.resolve(&name)? {
            return Ok(Some(Self { name, id: Some(repo.peel(id)?), branch: None, new_branch }));
        }
        let may_guess = new_branch.is_none()
            && !args.has("detach")
            && args.flag("guess").or(repo.config().flag("checkout.guess")).unwrap_or(true);
        let Some(remote) = may_guess.then(|| guess_remote_branch(repo, &name)).transpose()?.flatten() else {
            return Ok(None);
        };
        Ok(Some(Self { id: repo.ref_id(&remote)?, name: remote, branch: None, new_branch: Some(name) }))
    }
}

/// Carries local changes over by a three-way merge.
fn merge_changes(repo: &Repo, args: &Args, index: &mut Index, old: Id, new: Id, labels: [Vec<u8>; 3]) -> Result {
    let staged = repo.staged_changes(old, index, &Pathspec::default())?;
    if !staged.is_empty() {
        die!(
            "cannot continue with staged changes in the following files:\n",
            staged.iter().map(|change| &change.path[..]).collect::<Vec<_>>().join(&b' ')
        );
    }
    // Staging turns the local changes into a tree to merge. The index is reset below, so they end up unstaged again.
    repo.stage_tracked(index, &Pathspec::default())?;
    let (local, mut options) = (index.tree(repo)?, MergeOptions::new(repo, labels, &[])?);
    options.style = args.value("conflict").map_or(Ok(options.style), crate::merge::text::Style::parse)?;
    let merged = repo.merge_trees([old, new, local], &options)?;
    repo.switch_trees(index, local, merged.tree, "checkout")?;
    repo.reset_index(index, new, &Pathspec::default())?;
    index.update(merged.conflicts.iter().flat_map(|(path, versions)| Index::conflict(path, *versions)).collect());
    Ok(())
}

fn move_files(repo: &Repo, args: &Args, old: Id, new: Id, target: &Target) -> Result<Followers> {
    let followers = Followers::find(repo, args, [old, new], args.has("force"), "checkout")?;
    let mut index = repo.lock_index()?;
    if args.has("force") {
        repo.reset_hard(&mut index, new)?;
        return index.save(repo).map(|()| followers);
    }
    if index.has_conflicts() {
        for path in index.unmerged() {
            say!(repo, path, ": needs merge");
        }
        fail!(1, "you need to resolve your current index first");
    }
    let changed: HashSet<Vec<u8>> = if args.any("merge conflict") {
        repo.diff_trees(old, new, &Pathspec::default())?.into_iter().map(|change| change.path).collect()
    } else {
        HashSet::default()
    };
    if !changed.is_empty()
        && repo.unstaged_changes(&mut index, &Pathspec::default())?.iter().any(|change| changed.contains(&change.path))
    {
        let from = repo.branch()?.map_or_else(|| repo.abbreviate(repo.head()?.unwrap_or_default()), Ok)?;
        merge_changes(repo, args, &mut index, old, new, [cat!(from), cat!(target.name), cat!("local")])?;
    } else {
        repo.switch_trees(&mut index, old, new, "checkout")?;
    }
    let mut local =
        if args.has("quiet") { Vec::new() } else { repo.working_changes(new, &mut index, &Pathspec::default())? };
    local.retain(|change| !followers.includes(&change.path));
    index.save(repo)?;
    repo.print(&DiffOptions { only: Some("name-status"), ..DiffOptions::default() }.text(repo, &local)?)?;
    Ok(followers)
}

fn warn_of_orphans(repo: &Repo, old: Id, new: Option<Id>) -> Result {
    let mut selection = crate::history::selection::Selection::between(new.as_slice(), &[old]);
    selection.add_refs(repo, "refs/", None, true)?;
    let lost = crate::history::walk::Walk::new(repo, &selection)?.collect::<Result<Vec<_>>>()?;
    if lost.is_empty() {
        tell!(repo, "Previous HEAD position was ", repo.one_line(old)?);
        return Ok(());
    }
    tell!(
        repo,
        "Warning: you are leaving ",
        counted(lost.len(), "commit"),
        " behind, not connected to\nany of your branches:\n"
    );
    // git lists four, but shows a fifth rather than say "1 more".
    for &id in &lost[..if lost.len() > 5 { 4 } else { lost.len() }] {
        tell!(repo, "  ", repo.one_line(id)?);
    }
    tell!(repo, (lost.len() > 5).then(|| cat!(" ... and ", lost.len() - 4, " more.\n")));
    if repo.wants_advice("detachedHead") {
        let them = if lost.len() == 1 { "it" } else { "them" };
        tell!(
            repo,
            "If you want to keep ",
            them,
            " by creating a new branch, this may be a good time\nto do so with:\n\n git branch <new-branch-name> ",
            repo.abbreviate(old)?,
            "\n"
        );
    }
    Ok(())
}

/// Fails if another work tree has the branch.
pub fn refuse_if_elsewhere(repo: &Repo, full: &str) -> Result {
    match repo.work_tree_of(full)?.filter(|tree| tree.git_dir != repo.git_dir) {
        Some(tree) => die!("'", short_name(full), "' is already used by worktree at '", tree.path, "'"),
        None => Ok(()),
    }
}

/// `empties` leaves no file behind, for `switch --orphan`.
fn go(repo: &Repo, args: &Args, target: &Target, empties: bool) -> Result<u8> {
    args.exclusive("force merge")?;
    let (old_branch, old, is_quiet) = (repo.head_ref()?, repo.head()?, args.has("quiet"));
    if target.id.map(|id| repo.store.kind(id)).transpose()?.is_some_and(|kind| kind != Kind::Commit) {
        die!("Cannot switch branch to a non-commit '", target.name, "'");
    }
    let created =
        target.new_branch.as_ref().map(|name| branch::vacant(repo, name, args.any("B force-create"))).transpose()?;
    let branch = created.clone().or(target.branch.clone().filter(|_| !args.has("detach")));
    if let Some(full) = branch.as_ref().filter(|_| !args.has("ignore-other-worktrees")) {
        refuse_if_elsewhere(repo, full)?;
    }
    if target.id.is_none() && branch.is_none() {
        die!("You are on a branch yet to be born");
    }
    if args.has("track") && branch::followed(repo, &target.name)?.is_none() {
        die!("cannot set up tracking information; starting point '", target.name, "' is not a branch");
    }
    let only_names = created.is_some()
        && target.name == "HEAD"
        && !args.any("force orphan B force-create merge")
        && repo.has_state("index");
    // Files move before any ref does: if local changes are in the way, no branch is made and HEAD stays.
    let followers = if target.id.is_some() && !only_names {
        move_files(repo, args, repo.tree_of(old)?, repo.tree_of(target.id.filter(|_| !empties))?, target)?
    } else {
        Followers::None
    };
    if let Some(old) = old.filter(|&old| old_branch.is_none() && !is_quiet && Some(old) != target.id) {
        warn_of_orphans(repo, old, target.id)?;
    }
    let mut existed = false;
    if let Some((full, id)) = created.as_ref().zip(target.id).filter(|_| !args.has("orphan")) {
        existed = branch::point(repo, full, id, &target.name)?;
        branch::track_as_asked(repo, args, short_name(full), &target.name)?;
    }
    let from = old_branch.as_deref().map_or_else(|| cat!(old), |name| cat!(short_name(name)));
    let message = cat!("checkout: moving from ", from, " to ", target.new_branch.as_ref().unwrap_or(&target.name));
    let message = repo.env("GIT_REFLOG_ACTION").unwrap_or(&message);
    let mut said = Vec::new();
    match (&branch, target.id) {
        (Some(full), _) => {
            repo.write_symbolic_ref("HEAD", full, Some(message))?;
            let what = match (old_branch.as_ref() == Some(full) && old.is_some(), created.is_some()) {
                (true, true) => "Reset branch",
                (true, false) => "Already on",
                (false, true) if existed => "Switched to and reset branch",
                (false, true) => "Switched to a new branch",
                (false, false) => "Switched to branch",
            };
            put!(said, what, " '", short_name(full), "'\n");
        }
        // A plain `git checkout HEAD` stays on the branch.
        (None, Some(id)) if target.name != "HEAD" || args.has("detach") => {
            repo.write_ref("HEAD", id, None, message)?;
            let explains = old_branch.is_some() && !args.has("detach") && repo.wants_advice("detachedHead");
            put!(
                said,
                explains.then(|| cat!("Note: switching to '", target.name, "'.\n\n", DETACHED, "\n")),
                "HEAD is now at ",
                repo.one_line(id)?,
                "\n"
            );
        }
        _ => {}
    }
    if !is_quiet {
        repo.report(&said);
    }
    super::stash::abandon_merge(repo)?;
    followers.follow(repo)?;
    if let Some(name) = repo.branch()?.filter(|_| !is_quiet && (created.is_none() || existed))
        && let Some(tracking) = status::Tracking::of(repo, &name)?
    {
        repo.print(tracking.sentences(repo.wants_advice("statusHints")).as_bytes())?;
    }
    Ok(u8::from(
        !repo.hook("post-checkout", &[&cat!(old.unwrap_or_default()), &cat!(target.id.unwrap_or_default()), b"1"])?,
    ))
}

/// Fails where one option would make another meaningless.
fn refuse_contradictions(args: &Args) -> Result {
    args.exclusive("b B create force-create orphan detach")?;
    args.exclusive("orphan track")?;
    args.value("conflict").map(crate::merge::text::Style::parse).transpose().map(drop)
}

fn checkout(repo: &Repo, args: &Args) -> Result<u8> {
    refuse_contradictions(args)?;
    let (words, dashes) = (args.operands(), args.dashes());
    if let Some(count @ 2..) = dashes {
        die!("only one reference expected, ", count, " given.");
    }
    let first = words.first().copied().filter(|_| dashes != Some(0));
    let found = Target::find(repo, args, first)?
        .filter(|target| first.is_none() || target.new_branch.is_none() || words.len() == 1);
    let rest = &words[usize::from(first.is_some() && found.is_some())..];
    let new_branch = args.choice("b B orphan").and_then(|option| args.value(option));
    match found {
        None if dashes.is_some() => die!("invalid reference: ", first),
        Some(target) if rest.is_empty() && !args.any("patch pathspec-from-file") => {
            if args.any("ours theirs") {
                die!("'--ours/--theirs' needs the paths to check out");
            }
            let is_guessed = target.new_branch.is_some() && new_branch.is_none() && args.flag("track").is_none();
            if is_guessed
                && dashes.is_none()
                && repo.process.fs().symlink_metadata(&repo.work_path(&cat!(repo.prefix, first))).is_ok()
            {
                die!(
                    "'",
                    first,
                    "' could be both a local file and a tracking branch.\nPlease use -- (and optionally --no-guess) to disambiguate"
                );
            }
            go(repo, args, &target, false)
        }
        _ if new_branch.is_some() && words.len() == 1 => {
            die!("'", words[0], "' is not a commit and a branch '", new_branch, "' cannot be created from it")
        }
        _ if new_branch.is_some() => {
            die!("Cannot update paths and switch to branch '", new_branch, "' at the same time.")
        }
        _ if args.has("detach") => die!("git checkout: --detach does not take a path argument '", rest.first(), "'"),
        found => {
            let source = found.and_then(|target| target.id).filter(|_| first.is_some());
            let source = source
                .map(|id| repo.peel_to(id, Kind::Tree)?.ok_or_else(|| fatal!("reference is not a tree: ", first)))
                .transpose()?;
            let how = Restore {
                source,
                is_foreign: source.and(first).is_some_and(restore::is_foreign),
                to_index: source.is_some(),
                to_files: true,
                removes: args.denies("overlay"),
                counts: dashes.is_none() && !args.has("quiet"),
            };
            restore::restore(repo, args, &repo.pathspec_from(args, rest)?, &how)
        }
    }
}

fn switch(repo: &Repo, args: &Args) -> Result<u8> {
    refuse_contradictions(args)?;
    let words = args.operands();
    let typed = match words[..] {
        [_] if args.has("orphan") => die!("'--orphan' cannot take <start-point>"),
        [] if !args.any("create force-create orphan detach") => die!("missing branch or commit argument"),
        [_, _, ..] => die!("only one reference expected"),
        _ => words.first().copied(),
    };
    let target = Target::find(repo, args, typed)?.ok_or_else(|| fatal!("invalid reference: ", typed))?;
    if target.branch.is_none() && target.new_branch.is_none() && !args.has("detach") {
        let full = repo.full_ref_name(&target.name)?.unwrap_or_default();
        let kind = if full.starts_with("refs/tags/") {
            "tag "
        } else if full.starts_with("refs/remotes/") {
            "remote branch "
        } else {
            "commit "
        };
        tell!(repo, "fatal: a branch is expected, got ", kind, "'", target.name, "'");
        repo.hint(b"If you want to detach HEAD at the commit, try again with the --detach option.");
        return Ok(128);
    }
    for (file, doing, command) in [
        ("MERGE_HEAD", "merging", "merge"),
        ("rebase-apply/applying", "in the middle of an am session", "am"),
        ("rebase-merge", "rebasing", "rebase"),
        ("CHERRY_PICK_HEAD", "cherry-picking", "cherry-pick"),
        ("REVERT_HEAD", "reverting", "revert"),
    ] {
        if repo.has_state(file) {
            die!(
                "cannot switch branch ",
                (command != "am").then_some("while "),
                doing,
                "\nConsider \"git ",
                command,
                " --quit\" or \"git worktree add\"."
            );
        }
    }
    go(repo, args, &target, args.has("orphan"))
}
