//! `stash`, and the stashes that `--autostash` makes.

use crate::diff::options::{self, DiffOptions};
use crate::merge::MergeOptions;
use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;
use crate::work::scan::Scanner;
use crate::work::untracked::{Ignores, Listing};

const STASH: &str = "refs/stash";
const PUSH: &[&str] = &[FROM_FILE, "k|keep-index S|staged q|quiet u|include-untracked a|all m|message= p|patch"];

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "stash",
    summary: "Put local changes aside, and bring them back",
    usage: "stash [push] [-k] [-S] [-u | -a] [-q] [-m <message>] [--] [<pathspec>...]\nstash list [<log-options>]\nstash show [-u] [<diff-options>] [<stash>]\nstash (pop | apply) [--index] [-q] [<stash>]\nstash drop [-q] [<stash>]\nstash branch <branch> [<stash>]\nstash (clear | create | store <commit> | save [<message>])",
    needs: Needs::WorkTree,
    options: &["+"],
    run,
}];

/// A stash: a commit of the work tree whose parents are HEAD, the index and perhaps the untracked files.
struct Stash {
    name: String,
    id: Id,
    base: Id,
    /// The trees of the base, the index and the work tree.
    trees: [Id; 3],
    untracked: Option<Id>,
}

impl Stash {
    fn find(repo: &Repo, given: &[String]) -> Result<Self> {
        if given.len() > 1 {
            tell!(repo, "Too many revisions specified: '", given.join("' '"), "'");
            return Err(Error::Exit(1));
        }
        let name = match given.first() {
            None if repo.ref_id(STASH)?.is_none() => {
                tell!(repo, "No stash entries found.");
                return Err(Error::Exit(1));
            }
            None => format!("{STASH}@{{0}}"),
            Some(number) if number.parse::<usize>().is_ok() => format!("{STASH}@{{{number}}}"),
            Some(name) => name.clone(),
        };
        let Some(id) = repo.resolve_commit(&name)? else { fail!(1, name, " is not a valid reference") };
        let node = repo.node(id)?;
        let [base, index, ref rest @ ..] = node.parents[..] else { die!("'", name, "' is not a stash-like commit") };
        let untracked = rest.first().map(|&id| repo.tree_of(Some(id))).transpose()?;
        Ok(Self { name, id, base, trees: [repo.node(base)?.tree, repo.node(index)?.tree, node.tree], untracked })
    }

    fn position(&self) -> Result<usize> {
        let selector = crate::history::revision::split_selector(&self.name).filter(|found| found.0.ends_with("stash"));
        selector
            .and_then(|found| found.1.parse().ok())
            .ok_or_else(|| Error::Failed(1, cat!("'", self.name, "' is not a stash reference")))
    }

    fn drop(&self, repo: &Repo, is_quiet: bool) -> Result<u8> {
        let position = self.position()?;
        repo.edit_reflog(STASH, true, |entries| {
            // The reflog is oldest first, and `stash@{0}` is the newest.
            _ = entries.len().checked_sub(position + 1).map(|at| entries.remove(at))
        })?;
        if repo.reflog(STASH)?.is_empty() {
            repo.delete_ref(STASH)?;
        }
        if !is_quiet {
            say!(repo, "Dropped ", self.name, " (", self.id, ")");
        }
        Ok(0)
    }

    /// Says whether it went cleanly. If `is_silent`, not even conflicts are reported.
    fn apply(&self, repo: &Repo, with_index: bool, is_quiet: bool, is_silent: bool) -> Result<bool> {
        let ([base, staged, working], all) = (self.trees, Pathspec::default());
        let mut index = lock_resolved_index(repo)?;
        let current = index.tree(repo)?;
        let labels = [
            "Stash base",
            if current == base { "Version stash was based on" } else { "Updated upstream" },
            "Stashed changes",
        ];
        let options = MergeOptions::new(repo, labels.map(|label| cat!(label)), &[])?;
        let restaged =
            (with_index && staged != base).then(|| repo.merge_trees([base, current, staged], &options)).transpose()?;
        if restaged.as_ref().is_some_and(|merged| !merged.is_clean()) {
            fail!(1, "conflicts in index. Try without --index.");
        }
        let merged = repo.merge_trees([base, current, working], &options)?;
        let is_clean = match repo.check_out_merge(&mut index, current, &merged) {
            Err(Error::Exit(_)) => false,
            outcome => {
                outcome?;
                let report = if base == working { &b"Already up to date.\n"[..] } else { &merged.report };
                repo.print(if is_silent || (is_quiet && merged.is_clean() && base != working) { b"" } else { report })?;
                repo.flush()?;
                merged.is_clean()
            }
        };
        match restaged {
            Some(restaged) if is_clean => repo.reset_index(&mut index, restaged.tree, &all)?,
            _ if is_clean => {
                // The merge staged everything. Like git, unstage it again, except for new files, which stay tracked.
                let changes = repo.diff_trees(current, merged.tree, &all)?;
                let mut unstaged = Vec::new();
                for Change { path, old, .. } in changes.iter().filter(|change| change.old.exists()) {
                    if index.below(path).is_empty() && !ancestors(path).any(|above| index.contains(above)) {
                        unstaged.push(Entry::new(path, *old));
                    } else {
                        tell!(repo, "error: '", path, "' appears as both a file and as a directory");
                    }
                }
                index.update(unstaged);
            }
            _ if with_index => tell!(repo, "Index was not unstashed."),
            _ => {}
        }
        index.save(repo)?;
        let (mut files, mut is_complete) = (Vec::new(), true);
        for (path, version) in repo.list_tree(self.untracked.unwrap_or(Id::EMPTY_TREE), &all)? {
            if repo.process.fs().symlink_metadata(&repo.work_path(&path)) == Err(Errno::ENOENT) {
                files.push(Entry::new(&path, version));
            } else {
                tell!(repo, path, " already exists, no checkout");
                is_complete = false;
            }
        }
        repo.write_entries(&mut files)?;
        if !is_complete {
            tell!(repo, "error: could not restore untracked files from stash");
        }
        if !is_quiet {
            repo.git(&["status"])?;
        }
        Ok(is_clean && is_complete)
    }
}

fn lock_resolved_index(repo: &Repo) -> Result<Index> {
    let index = repo.lock_index()?;
    for path in index.unmerged() {
        say!(repo, path, ": needs merge");
    }
    if index.has_conflicts() { fail!(1, "could not write index") } else { Ok(index) }
}

/// What was stashed.
struct Made {
    id: Id,
    title: Vec<u8>,
    tree: Id,
    untracked: Vec<Vec<u8>>,
}

fn create(
    repo: &Repo,
    args: &Args,
    index: &mut Index,
    paths: &Pathspec,
    message: Option<&[u8]>,
) -> Result<Option<Made>> {
    let Some(head) = repo.head()? else {
        repo.report(if args.has("quiet") { b"" } else { b"You do not have the initial commit yet\n" });
        return Err(Error::Exit(1));
    };
    if let Some(entry) = index.entries.iter().find(|entry| entry.intent_to_add && paths.matches(&entry.path)) {
        fail!(1, "Entry '", entry.path, "' not uptodate. Cannot merge.\nCannot save the current worktree state");
    }
    let (base, mut untracked) = (repo.node(head)?.tree, Vec::new());
    if args.any("include-untracked all") {
        let mut ignores = if args.has("all") { Ignores::none(repo) } else { Ignores::standard(repo)? };
        untracked = repo.others(index, paths, &mut ignores, Listing::default())?.untracked;
        // These are nested repositories. A stash cannot hold their files, so they must not be removed either.
        untracked.retain(|path| !path.ends_with(b"/"));
    }
    let (staged, unstaged) = (repo.staged_changes(base, index, paths)?, repo.unstaged_changes(index, paths)?);
    if staged.is_empty() && unstaged.is_empty() && untracked.is_empty() {
        return Ok(None);
    }
    let (branch, author, mut scanner) =
        (repo.branch()?.unwrap_or_else(|| "(no branch)".to_owned()), repo.author()?, Scanner::new(repo));
    let (about, mut tree) = (cat!(branch, ": ", repo.one_line(head)?), index.tree(repo)?);
    let mut parents = vec![head, repo.write_commit(tree, &[head], &author, &cat!("index on ", about, "\n"))?];
    let mut with_files = |tree: Id, files: &mut dyn Iterator<Item = &Vec<u8>>| {
        let edits = files
            .map(|path| Ok((path.clone(), scanner.stage(path, index.version(path, 0))?.version)))
            .collect::<Result<Vec<_>>>()?;
        repo.edit_tree(tree, &edits.iter().map(|(path, version)| (&path[..], *version)).collect::<Vec<_>>())
    };
    if args.any("include-untracked all") {
        parents.push(repo.write_commit(
            with_files(Id::EMPTY_TREE, &mut untracked.iter())?,
            &[],
            &author,
            &cat!("untracked files on ", about, "\n"),
        )?);
    }
    if args.has("patch") {
        tree = super::interactive::choose_for_stash(repo, base, paths)?;
    } else if !args.has("staged") {
        // A staged deletion is looked up on disk too: after `rm --cached` the file is still there, and must be saved.
        tree = with_files(
            tree,
            &mut staged.iter().filter(|change| change.status == b'D').chain(&unstaged).map(|change| &change.path),
        )?;
    }
    if tree == base && args.any("staged patch") {
        tell!(repo, if args.has("patch") { "No changes selected" } else { "No staged changes" });
        return Err(Error::Exit(1));
    }
    let title = message.map_or_else(|| cat!("WIP on ", about), |message| cat!("On ", branch, ": ", message));
    let id = repo.write_commit(tree, &parents, &author, &title)?;
    Ok(Some(Made { id, title, tree, untracked }))
}

/// Takes the changes from `base` to `stashed` out of the work tree, leaving its other changes.
fn take_out(repo: &Repo, index: &Index, base: Id, stashed: Id) -> Result {
    let mut working = Index::default();
    working.entries.clone_from(&index.entries);
    repo.stage_tracked(&mut working, &Pathspec::default())?;
    let current = working.tree(repo)?;
    let merged = repo.merge_trees([stashed, current, base], &MergeOptions::default())?;
    if !merged.is_clean() {
        tell!(repo, "Cannot remove worktree changes");
        return Err(Error::Exit(1));
    }
    repo.switch_trees(&mut working, current, merged.tree, "checkout")
}

fn push(repo: &Repo, args: &Args, paths: &Pathspec, message: Option<&[u8]>) -> Result<u8> {
    let tracked = if paths.is_empty() { Index::default() } else { repo.index()? };
    if let Some(pattern) = paths
        .unmatched(tracked.entries.iter().map(|entry| &entry.path[..]))
        .first()
        .filter(|_| !args.any("include-untracked all"))
    {
        fail!(
            1,
            "pathspec ':(prefix:",
            repo.prefix.len(),
            ")",
            pattern.path,
            "' did not match any file(s) known to git\nDid you forget to 'git add'?"
        );
    }
    let mut index = lock_resolved_index(repo)?;
    let Some(made) = create(repo, args, &mut index, paths, message)? else {
        return repo.print(if args.has("quiet") { b"" } else { b"No local changes to save\n" }).map(|()| 0);
    };
    // No file is touched until a ref holds the stash, so a failure from here on cannot lose what it saved.
    repo.update_ref(STASH, made.id, &made.title)?;
    if !args.has("quiet") {
        say!(repo, "Saved working directory and index state ", made.title);
    }
    let (head, staged) = (repo.head_tree()?, index.tree(repo)?);
    made.untracked.iter().try_for_each(|path| repo.remove_working(path))?;
    if args.any("staged patch") {
        take_out(repo, &index, head, made.tree)?;
        index.entries.iter_mut().for_each(|entry| entry.is_verified = false);
        if args.has("staged") && !args.has("keep-index") {
            repo.reset_index(&mut index, head, paths)?;
        }
        index.save(repo)?;
        return if paths.is_empty() && !args.has("patch") { repo.git(&["reset", "--soft"]) } else { Ok(0) };
    }
    let kept = if args.has("keep-index") { staged } else { head };
    let changes = repo.working_changes(kept, &mut index, paths)?;
    repo.reset_index(&mut index, kept, paths)?;
    let returning = repo.unstaged_changes(&mut index, paths)?;
    let updates: BTreeMap<_, _> =
        changes.into_iter().chain(returning).map(|change| (change.path, change.old)).collect();
    repo.check_out(&mut index, updates.iter().map(|(path, version)| Entry::new(path, *version)).collect())?;
    index.save(repo)?;
    // git cleans up with `reset --hard`. This leaves the same traces: `ORIG_HEAD` and a line in HEAD's reflog.
    if paths.is_empty() { repo.git(&["reset", "--soft"]) } else { Ok(0) }
}

fn show(repo: &Repo, args: &Args) -> Result<u8> {
    let (stash, mut options) = (Stash::find(repo, &args.words())?, DiffOptions::configured(repo)?.parse(repo, args)?);
    if args.items.iter().all(|item| item.name.is_empty() || item.name.ends_with("untracked")) {
        (options.stat, options.patch) =
            ((!repo.config().is_off("stash.showstat")).then(Default::default), repo.config().is_on("stash.showpatch"));
    }
    options.default_to_patch(true);
    let mut changes = if args.has("only-untracked") {
        Vec::new()
    } else {
        repo.diff_trees(stash.trees[0], stash.trees[2], &Pathspec::default())?
    };
    let includes = args.flag("include-untracked").unwrap_or(repo.config().is_on("stash.showincludeuntracked"));
    if let Some(tree) = stash.untracked.filter(|_| includes || args.has("only-untracked")) {
        changes.extend(repo.diff_trees(Id::EMPTY_TREE, tree, &Pathspec::default())?);
        changes.sort_by(|a, b| a.path.cmp(&b.path));
    }
    super::diff::show(repo, args, &options, changes, None)
}

/// Puts local changes aside, noting the stash in `file`.
pub fn autostash(repo: &Repo, file: &str) -> Result {
    let mut index = lock_resolved_index(repo)?;
    let Some(made) = create(repo, &Args::default(), &mut index, &Pathspec::default(), Some(b"autostash"))? else {
        return Ok(());
    };
    // A directory in the place of a tracked file is in no stash, and the reset would remove it. A file that is
    // left after `rm --cached` is in this one, and so counts as tracked.
    let mut saved = Index::default();
    saved.entries.clone_from(&index.entries);
    let dropped = repo.staged_changes(repo.head_tree()?, &index, &Pathspec::default())?.into_iter();
    saved.update(
        dropped.filter(|change| change.status == b'D').map(|change| Entry::new(&change.path, change.old)).collect(),
    );
    if let Err(error) = repo.protect_untracked(&mut saved, repo.head_tree()?) {
        repo.complain(&error);
        die!("could not reset --hard");
    }
    // A squash that was never committed leaves its autostash here, and nothing else refers to that.
    keep_autostash(repo, file)?;
    repo.write_state(file, &cat!(made.id, "\n"))?;
    say!(repo, "Created autostash: ", repo.abbreviate(made.id)?);
    repo.flush()?;
    repo.reset_hard(&mut index, repo.head_tree()?)?;
    index.save(repo)
}

fn finish_autostash(repo: &Repo, file: &str, applies: bool) -> Result {
    let Some(id) = repo.state_line(file)? else { return Ok(()) };
    let stash = Stash::find(repo, &[format!("{id}^0")])?;
    if applies && stash.apply(repo, false, true, true).unwrap_or(false) {
        tell!(repo, "Applied autostash.");
    } else {
        repo.update_ref(STASH, stash.id, b"autostash")?;
        let what = if applies {
            "Applying autostash resulted in conflicts."
        } else {
            "Autostash exists; creating a new stash entry."
        };
        tell!(
            repo,
            what,
            "\nYour changes are safe in the stash.\nYou can run \"git stash pop\" or \"git stash drop\" at any time."
        );
    }
    repo.remove_state(file)
}

pub fn restore_autostash(repo: &Repo, file: &str) -> Result {
    finish_autostash(repo, file, true)
}

/// Moves the stash that `file` notes to the list.
pub fn keep_autostash(repo: &Repo, file: &str) -> Result {
    finish_autostash(repo, file, false)
}

/// Gives up a merge or a pick that is under way. What the merge had put aside moves to the list.
pub fn abandon_merge(repo: &Repo) -> Result {
    repo.clear_merge_state().and_then(|()| keep_autostash(repo, "MERGE_AUTOSTASH"))
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let mut words = args.raw_operands();
    let verb = if words.first().is_none_or(|first| first.starts_with(b"-")) {
        "push".to_owned()
    } else {
        string(&words.remove(0))
    };
    let options: &[&str] = match &*verb {
        "push" | "save" => PUSH,
        "show" => &["u|include-untracked only-untracked", options::OPTIONS],
        "list" if repo.ref_id(STASH)?.is_none() => return Ok(0),
        "list" => {
            return repo.git(
                &[
                    ["log", "--format=%gd: %gs", "-g", "--first-parent"].map(|word| cat!(word)).to_vec(),
                    words,
                    vec![cat!(STASH), cat!("--")],
                ]
                .concat(),
            );
        }
        _ => &["q|quiet index m|message="],
    };
    let args = &Args::parse(options, args.usage, &words)?;
    let (words, is_quiet) = (args.words(), args.has("quiet"));
    let joined = Some(args.operands().join(&b' ')).filter(|text| !text.is_empty());
    match (&*verb, &words[..]) {
        ("push", _) => push(repo, args, &repo.pathspec_from(args, &args.operands())?, args.value("message")),
        ("save", _) => push(repo, args, &Pathspec::default(), joined.as_deref().or(args.value("message"))),
        ("show", _) => show(repo, args),
        ("clear", []) => repo.delete_ref(STASH).map(|()| 0),
        ("clear", _) => fail!(1, "git stash clear with arguments is unimplemented"),
        ("drop", _) => Stash::find(repo, &words)?.drop(repo, is_quiet),
        ("apply", _) => Ok(u8::from(!Stash::find(repo, &words)?.apply(repo, args.has("index"), is_quiet, false)?)),
        ("pop", _) => {
            let stash = Stash::find(repo, &words)?;
            stash.position()?;
            if stash.apply(repo, args.has("index"), is_quiet, false).unwrap_or_else(|error| repo.complain(&error) == 0)
            {
                return stash.drop(repo, is_quiet);
            }
            say!(repo, "The stash entry is kept in case you need it again.");
            Ok(1)
        }
        ("branch", [name, rest @ ..]) => {
            let stash = Stash::find(repo, rest)?;
            match repo.git(&["checkout", "-b", name, &stash.base.to_string()])? == 0
                && stash.apply(repo, true, false, false)?
            {
                true if stash.position().is_ok() => stash.drop(repo, false),
                is_clean => Ok(u8::from(!is_clean)),
            }
        }
        ("create", _) => {
            let made = create(
                repo,
                &Args::default(),
                &mut lock_resolved_index(repo)?,
                &Pathspec::default(),
                joined.as_deref(),
            )?;
            repo.print(&cat!(made.map(|made| cat!(made.id, "\n")))).map(|()| 0)
        }
        ("store", [_]) => {
            let message = args.value("message").unwrap_or(b"Created via \"git stash store\".");
            repo.update_ref(STASH, Stash::find(repo, &words)?.id, message).map(|()| 0)
        }
        ("store", _) => {
            repo.report(if is_quiet { b"" } else { b"\"git stash store\" requires one <commit> argument\n" });
            Ok(1)
        }
        ("branch", _) => {
            tell!(repo, "No branch name specified");
            Ok(1)
        }
        _ => die!("subcommand wasn't specified; 'push' can't be assumed due to unexpected token '", verb, "'"),
    }
}
