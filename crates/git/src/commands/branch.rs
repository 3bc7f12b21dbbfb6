//! `branch`.

use super::ref_list::{self, FILTERS, Lister};
use super::status::{Tracking, progress};
use crate::prelude::*;
use crate::refs::Target;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "branch",
    summary: "List, create, rename or delete branches",
    usage: "branch [<options>] [-r | -a] [--list] [<pattern>...]\nbranch [-f] [--track] <name> [<start-point>]\nbranch [-r] (-d | -D) <name>...\nbranch (-m | -M | -c | -C) [<old>] <new>\nbranch (-u <upstream> | --unset-upstream) [<name>]",
    needs: Needs::Repository,
    options: &[
        ref_list::OPTIONS,
        "v|verbose q|quiet t|track=? u|set-upstream-to= unset-upstream r|remotes a|all abbrev=? d|delete D m|move M
        c|copy C l|list show-current create-reflog f|force edit-description",
    ],
    run,
}];

/// The branch that the user means by `name`, which may be `@{-1}`.
pub fn meant(repo: &Repo, name: &str) -> Result<String> {
    Ok(repo
        .expand_branch(name)?
        .filter(|_| name != "@")
        .map_or_else(|| name.to_owned(), |full| short_name(&full).to_owned()))
}

/// The full name for a branch that is about to be made, or if `is_forced` moved.
pub fn vacant(repo: &Repo, name: &str, is_forced: bool) -> Result<String> {
    let full = format!("refs/heads/{name}");
    if !is_ref_name(&full) || name.starts_with('-') || name == "HEAD" {
        tell!(repo, "fatal: '", name, "' is not a valid branch name");
        repo.advise("refSyntax", b"See `man git check-ref-format`");
        return Err(Error::Exit(128));
    }
    if !is_forced && repo.ref_id(&full)?.is_some() {
        die!("a branch named '", name, "' already exists");
    }
    Ok(full)
}

/// As [`vacant`], and no work tree may be using the branch.
pub fn movable(repo: &Repo, name: &str, is_forced: bool) -> Result<String> {
    let full = vacant(repo, name, is_forced)?;
    // A branch with no commit yet may be made while it is checked out.
    match repo.work_tree_of(&full)?.filter(|tree| tree.head.is_some()) {
        Some(tree) => die!("cannot force update the branch '", name, "' used by worktree at '", tree.path, "'"),
        None => Ok(full),
    }
}

/// Makes `branch` follow the ref `merge` of `remote`.
pub fn set_upstream(repo: &Repo, branch: &str, remote: &str, merge: &str, is_quiet: bool) -> Result {
    repo.set_config(&format!("branch.{branch}.remote"), Some(remote))?;
    repo.set_config(&format!("branch.{branch}.merge"), Some(merge))?;
    if !is_quiet {
        say!(
            repo,
            "branch '",
            branch,
            "' set up to track '",
            (remote != ".").then(|| cat!(remote, "/")),
            short_name(merge),
            "'."
        );
    }
    Ok(())
}

/// The remote and the ref there that following `start` would mean.
pub fn followed(repo: &Repo, start: &str) -> Result<Option<(String, String)>> {
    let Some(full) = repo.full_ref_name(start)?.map(|name| repo.follow_ref(&name)).transpose()?.map(|found| found.0)
    else {
        return Ok(None);
    };
    Ok(repo.tracked_ref(&full).or_else(|| full.starts_with("refs/heads/").then(|| (".".to_owned(), full))))
}

/// Makes a new branch follow where it started: by default, only a remote's branch.
pub fn track(repo: &Repo, branch: &str, start: &str, is_wanted: Option<bool>, is_quiet: bool) -> Result {
    if is_wanted.is_none() && repo.config().get("branch.autosetupmerge") == Some(b"inherit") {
        return inherit(repo, branch, start, is_quiet);
    }
    let config = repo.config();
    let setting = config.get("branch.autosetupmerge");
    match (followed(repo, start)?, is_wanted) {
        (None, Some(true)) => die!("cannot set up tracking information; starting point '", start, "' is not a branch"),
        (None, _) | (_, Some(false)) => Ok(()),
        (Some((remote, _)), None)
            if config.is_off("branch.autosetupmerge") || (remote == "." && setting != Some(b"always")) =>
        {
            Ok(())
        }
        (Some((_, merge)), None) if setting == Some(b"simple") && short_name(&merge) != branch => Ok(()),
        (Some((remote, merge)), _) if remote == "." && short_name(&merge) == branch => {
            tell!(repo, "warning: not setting branch '", branch, "' as its own upstream");
            Ok(())
        }
        (Some((remote, merge)), _) => set_upstream(repo, branch, &remote, &merge, is_quiet),
    }
}

/// Makes a new branch follow what the branch `start` follows.
fn inherit(repo: &Repo, branch: &str, start: &str, is_quiet: bool) -> Result {
    let start = if start == "HEAD" { repo.branch()?.unwrap_or_default() } else { short_name(start).to_owned() };
    let [remote, merge] = ["remote", "merge"].map(|key| repo.config().text(&format!("branch.{start}.{key}")));
    let Some((remote, merge)) = remote.zip(merge) else {
        tell!(repo, "warning: asked to inherit tracking from '", start, "', but no remote is set");
        return Ok(());
    };
    set_upstream(repo, branch, &remote, &merge, is_quiet)
}

/// As `--track` and `--quiet` say.
pub fn track_as_asked(repo: &Repo, args: &Args, branch: &str, start: &str) -> Result {
    match args.value("track") {
        Some(b"inherit") => inherit(repo, branch, start, args.has("quiet")),
        None | Some(b"direct") => track(repo, branch, start, args.flag("track"), args.has("quiet")),
        Some(_) => fail!(129, "option `--track' expects \"direct\" or \"inherit\""),
    }
}

/// Makes or moves a branch, and says whether it was there.
pub fn point(repo: &Repo, full: &str, id: Id, start: &str) -> Result<bool> {
    let existed = repo.ref_id(full)?.is_some();
    repo.write_ref(
        full,
        id,
        (!existed).then_some(Id::NULL),
        &cat!(if existed { "branch: Reset to " } else { "branch: Created from " }, start),
    )?;
    Ok(existed)
}

fn create(repo: &Repo, args: &Args, name: &str, start: Option<&String>) -> Result {
    let full = movable(repo, name, args.has("force"))?;
    let start = start.cloned().or(repo.branch()?).unwrap_or_else(|| "HEAD".to_owned());
    let id = repo.resolve_commit(&start)?.ok_or_else(|| fatal!("not a valid object name: '", start, "'"))?;
    point(repo, &full, id, &start)?;
    track_as_asked(repo, args, name, &start)
}

fn delete(repo: &Repo, args: &Args, name: &str) -> Result {
    let (prefix, noun) =
        if args.has("remotes") { ("refs/remotes/", "remote-tracking branch") } else { ("refs/heads/", "branch") };
    let full = format!("{prefix}{name}");
    let Some(id) = repo.ref_id(&full)? else { fail!(1, noun, " '", name, "' not found") };
    if let Some(tree) = repo.work_tree_of(&full)? {
        fail!(1, "cannot delete branch '", name, "' used by worktree at '", tree.path, "'");
    }
    // Deleting another name for a branch loses nothing.
    let alias = if let Some(Target::Symbolic(target)) = repo.read_ref(&full)? { Some(target) } else { None };
    if alias.is_none() && !args.any("D force remotes") {
        let is_in = |tip: Option<Id>| tip.map_or(Ok(false), |tip| repo.is_ancestor(id, tip));
        // git judges by the branch's upstream, and by HEAD only if there is none. It warns where the two disagree.
        let upstream = repo.upstream(name).filter(|upstream| matches!(repo.ref_id(upstream), Ok(Some(_))));
        let in_head = is_in(repo.head()?)?;
        let is_merged = upstream.as_ref().map_or(Ok(in_head), |upstream| is_in(repo.ref_id(upstream)?))?;
        match (is_merged, in_head) {
            (true, false) => tell!(
                repo,
                "warning: deleting branch '",
                name,
                "' that has been merged to\n         '",
                upstream,
                "', but not yet merged to HEAD"
            ),
            (false, true) => tell!(
                repo,
                "warning: not deleting branch '",
                name,
                "' that is not yet merged to\n         '",
                upstream,
                "', even though it is merged to HEAD"
            ),
            _ => {}
        }
        if !is_merged {
            tell!(repo, "error: the branch '", name, "' is not fully merged");
            repo.advise(
                "forceDeleteBranch",
                &cat!("If you are sure you want to delete it, run 'git branch -D ", name, "'"),
            );
            return Err(Error::Exit(1));
        }
    }
    repo.delete_ref(&full)?;
    if !args.has("remotes") {
        repo.edit_config(|file| file.rename_section(&format!("branch.{name}"), None))?;
    }
    if !args.has("quiet") {
        say!(repo, "Deleted ", noun, " ", name, " (was ", alias.map_or_else(|| repo.abbreviate(id), Ok)?, ").");
    }
    Ok(())
}

/// Gives a ref and its log another name.
pub fn move_ref(repo: &Repo, from: &str, to: &str, keeps_old: bool, message: &[u8]) -> Result {
    let (Some(id), log) = (repo.ref_id(from)?, repo.read_state(&format!("logs/{from}"))?) else { return Ok(()) };
    if matches!(repo.read_ref(from)?, Some(Target::Symbolic(_))) {
        let doing = if keeps_old { "copying" } else { "renaming" };
        fail!(1, "refname ", from, " is a symbolic ref, ", doing, " it is not supported");
    }
    if let Some(other) = repo.ref_in_the_way(to, (!keeps_old).then_some(from))? {
        fail!(1, "'", other, "' exists; cannot create '", to, "'");
    }
    // One name may be a directory of the other, and then the old one must go first.
    let is_nested =
        !keeps_old && (is_below(from.as_bytes(), to.as_bytes()) || is_below(to.as_bytes(), from.as_bytes()));
    if is_nested {
        repo.delete_ref(from)?;
    }
    let put_back = || {
        repo.write_ref(from, id, None, message)?;
        log.as_ref().map_or(Ok(()), |log| repo.write_state(&format!("logs/{from}"), log))
    };
    repo.write_ref(to, id, None, message).inspect_err(|_| _ = is_nested.then(put_back))?;
    if let Some(log) = log {
        repo.write_state(&format!("logs/{to}"), &log)?;
        repo.log_ref(to, id, id, message)?;
    }
    if keeps_old || from == to { Ok(()) } else { repo.delete_ref(from) }
}

fn copy_settings(repo: &Repo, old: &str, new: &str) -> Result {
    let section = format!("branch.{old}");
    repo.edit_config(|file| {
        for setting in file.settings.clone() {
            if let Some((_, key)) = setting.key.rsplit_once('.').filter(|parts| parts.0 == section) {
                file.add(&format!("branch.{new}.{key}"), setting.value.as_deref().unwrap_or(b"true"))?;
            }
        }
        Ok(())
    })
}

fn rename(repo: &Repo, args: &Args, old: &str, new: &str) -> Result {
    let (copies, from) = (args.any("copy C"), format!("refs/heads/{old}"));
    let (id, is_current) = (repo.ref_id(&from)?, repo.head_ref()?.as_ref() == Some(&from));
    if id.is_none() && (copies || !is_current) {
        die!(if is_current {
            cat!("no commit on branch '", old, "' yet")
        } else {
            cat!("no branch named '", old, "'")
        });
    }
    // A rebase or a bisection has detached HEAD, and will return to the branch by its old name.
    for tree in repo.work_trees()?.iter().filter(|tree| tree.branch.is_none()) {
        if let Some(work) = repo.work_on(tree, &from) {
            die!("branch ", from, " is being ", work, " at ", tree.path);
        }
    }
    let to = if old == new { vacant(repo, new, true)? } else { movable(repo, new, args.any("M C force"))? };
    let message = cat!("Branch: ", if copies { "copied " } else { "renamed " }, from, " to ", to);
    if let Err(error) = move_ref(repo, &from, &to, copies, &message) {
        tell!(repo, "error: ", error.message());
        die!("branch ", if copies { "copy" } else { "rename" }, " failed");
    }
    if copies {
        return if old == new { Ok(()) } else { copy_settings(repo, old, new) };
    }
    for tree in repo.work_trees()?.iter().filter(|tree| tree.branch.as_ref() == Some(&from)) {
        crate::lock::Lock::new(&repo.process, &cat!(tree.git_dir, "/HEAD"), 100)?.commit(&cat!("ref: ", to, "\n"))?;
    }
    if let Some(id) = id.filter(|_| is_current) {
        // git logs a rename twice for HEAD: as the end of the old branch, and as the start of the new.
        repo.log_ref("HEAD", id, Id::NULL, &message)?;
        repo.log_ref("HEAD", Id::NULL, id, &message)?;
    }
    repo.edit_config(|file| file.rename_section(&format!("branch.{old}"), Some(&format!("branch.{new}"))).map(drop))
}

fn detached_label(repo: &Repo) -> Result<String> {
    let rebased = progress::rebase_directory(repo)
        .map(|directory| progress::named_in(repo, &format!("{directory}/head-name")))
        .transpose()?
        .flatten();
    Ok(match (rebased, progress::named_in(repo, "BISECT_START")?) {
        (Some(branch), _) => format!("(no branch, rebasing {branch})"),
        (_, Some(branch)) => format!("(no branch, bisect started on {branch})"),
        _ => format!("({})", progress::detachment(repo)?.as_deref().unwrap_or("no branch")),
    })
}

fn list(repo: &Repo, args: &Args) -> Result {
    let (lister, current, mut refs) = (Lister::new(repo, args)?, repo.head_ref()?, Vec::new());
    let has_local = args.choice("all remotes") != Some("remotes");
    for (prefix, _) in
        [("refs/heads/", has_local), ("refs/remotes/", args.any("all remotes"))].into_iter().filter(|kind| kind.1)
    {
        refs.extend(repo.refs(prefix)?.into_iter().filter(|found| lister.is_named(&found.0)));
    }
    let mut refs = lister.select(refs, "branch.sort")?;
    if let Some(head) = repo.head()?.filter(|_| has_local && current.is_none() && lister.is_named("HEAD")) {
        refs.splice(..0, lister.select(vec![(detached_label(repo)?, head)], "")?);
    }
    if args.has("format") {
        return lister.print(&refs, b"");
    }
    let label =
        |name: &str| cat!((has_local && name.starts_with("refs/remotes/")).then_some("remotes/"), short_name(name));
    let width = refs.iter().map(|found| sunaba_text::utf8::width(&label(&found.0))).max().unwrap_or(0);
    let (trees, verbosity) = (repo.work_trees()?, args.count("verbose"));
    for (name, id) in &refs {
        // The label of a detached HEAD stands in the list as if it were a ref.
        let is_current = name.starts_with('(') || current.as_ref() == Some(name);
        let elsewhere = trees.iter().find(|tree| !is_current && tree.branch.as_ref() == Some(name));
        let (mark, codes) = match elsewhere {
            _ if is_current => ("* ", "32"),
            Some(_) => ("+ ", "36"),
            None => ("  ", if name.starts_with("refs/remotes/") { "31" } else { "" }),
        };
        let text = cat!(label(name), (verbosity > 0).then(|| padding(&label(name), width)));
        let mut line = cat!(mark, crate::color::paint(crate::color::is_wanted(repo, args, "branch"), codes, &text));
        let target = lister.atom("symref:short", name, *id)?;
        if !target.is_empty() {
            put!(line, " -> ", target);
        } else if verbosity > 0 {
            let digits = if args.denies("abbrev") { Some(40) } else { args.number("abbrev")? };
            put!(
                line,
                " ",
                repo.abbreviate_to(*id, digits)?,
                " ",
                elsewhere.filter(|_| verbosity > 1).map(|tree| cat!("(", tree.path, ") "))
            );
            if let Some(tracking) =
                name.strip_prefix("refs/heads/").map(|branch| Tracking::of(repo, branch)).transpose()?.flatten()
            {
                let parts = [if verbosity > 1 { tracking.name.clone() } else { String::new() }, tracking.distance()];
                let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
                put!(line, (!parts.is_empty()).then(|| cat!("[", parts.join(": "), "] ")));
            }
            line.extend(repo.commit(*id)?.subject());
        }
        say!(repo, line);
    }
    Ok(())
}

const NO_UPSTREAM: &[u8] = b"\nIf you are planning on basing your work on an upstream
branch that already exists at the remote, you may need to
run \"git fetch\" to retrieve it.

If you are planning to push out a new local branch that
will track its remote counterpart, you may want to use
\"git push -u\" to set the upstream config as you push.";

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    if args.typed.iter().any(|word| word == b"--set-upstream") {
        die!("the '--set-upstream' option is no longer supported. Please use '--track' or '--set-upstream-to' instead");
    }
    let words = args.words();
    let named = |at: Option<&String>| match at.filter(|&name| name != "HEAD") {
        Some(name) => meant(repo, name),
        None => repo.branch()?.ok_or_else(|| fatal!("HEAD does not point to any branch")),
    };
    let actions =
        ["delete D", "move M", "copy C", "set-upstream-to", "unset-upstream", "show-current", "edit-description"];
    if actions.iter().filter(|names| args.any(names)).count() + usize::from(args.has("list") || args.any(FILTERS)) > 1 {
        return Err(args.misuse(b"only one action can be given"));
    }
    if args.any("delete D") && args.has("all") {
        die!("cannot use -a with -d");
    }
    if args.any("delete D move M copy C") && words.is_empty() {
        die!("branch name required");
    }
    if args.any("delete D") {
        return Ok(words
            .iter()
            .map(|name| {
                meant(repo, name)
                    .and_then(|name| delete(repo, args, &name))
                    .map_or_else(|error| repo.complain(&error), |()| 0)
            })
            .max()
            .unwrap_or(0));
    } else if args.any("move M copy C") {
        match &words[..] {
            [_] if repo.branch()?.is_none() => die!("cannot rename the current branch while not on any"),
            [new] => rename(repo, args, &named(None)?, new)?,
            [old, new] => rename(repo, args, &meant(repo, old)?, new)?,
            _ => die!("too many arguments for a rename operation"),
        }
    } else if args.has("edit-description") {
        let branch = named(words.first())?;
        if repo.ref_id(&format!("refs/heads/{branch}"))?.is_none() {
            fail!(1, "no branch named '", branch, "'");
        }
        let key = format!("branch.{branch}.description");
        let notes = cat!(
            "Please edit the description for the branch\n  ",
            branch,
            "\nLines starting with '",
            repo.comment_mark(),
            "' will be stripped."
        );
        let text = cat!(repo.config().get(&key).map(chomp), "\n", repo.commented(&notes));
        let text = string(&repo.without_comments(&repo.edit_state("EDIT_DESCRIPTION", &text)?));
        repo.set_config(&key, Some(&*text).filter(|text| !text.is_empty()))?;
    } else if args.has("show-current") {
        repo.print(&cat!(repo.branch()?.map(|name| name + "\n")))?;
    } else if let Some(upstream) = args.text("set-upstream-to") {
        let branch = named(words.first())?;
        if repo.ref_id(&format!("refs/heads/{branch}"))?.is_none() {
            die!("branch '", branch, "' does not exist");
        }
        if repo.resolve(&upstream)?.is_none() {
            tell!(repo, "fatal: the requested upstream branch '", upstream, "' does not exist");
            repo.advise("setUpstreamFailure", NO_UPSTREAM);
            return Ok(128);
        }
        track(repo, &branch, &upstream, Some(true), args.has("quiet"))?;
    } else if args.has("unset-upstream") {
        let branch = named(words.first())?;
        if repo.config().get(&format!("branch.{branch}.merge")).is_none() {
            die!("branch '", branch, "' has no upstream information");
        }
        ["remote", "merge"].iter().try_for_each(|key| repo.set_config(&format!("branch.{branch}.{key}"), None))?;
    } else if words.is_empty() || args.has("list") || args.any(FILTERS) {
        list(repo, args)?;
    } else if args.any("all remotes") {
        die!(
            "the -a, and -r, options to 'git branch' do not take a branch name.\nDid you mean to use: -a|-r --list <pattern>?"
        );
    } else if words.len() > 2 {
        return Err(args.misuse(b"too many arguments"));
    } else {
        create(repo, args, &words[0], words.get(1))?;
    }
    Ok(0)
}
