//! `reset`.

use super::submodule::Followers;
use crate::prelude::*;
use crate::work::pathspec::FROM_FILE;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "reset",
    summary: "Move the current branch, or unstage files",
    usage: "reset [--mixed | --soft | --hard | --merge | --keep] [-q] [<commit>]\nreset [-q] [<tree>] [--] <pathspec>...",
    needs: Needs::Repository,
    options: &[FROM_FILE, "q|quiet refresh mixed soft hard merge keep N|intent-to-add p|patch recurse-submodules=?"],
    run,
}];

fn reset_mixed(repo: &Repo, args: &Args, index: &mut Index, tree: Id, paths: &Pathspec) -> Result {
    let added = if args.has("intent-to-add") { repo.staged_changes(tree, index, paths)? } else { Vec::new() };
    repo.reset_index(index, tree, paths)?;
    let announce = |change: &Change| Entry {
        intent_to_add: true,
        ..Entry::new(&change.path, Version { id: Id::EMPTY_BLOB, ..change.new })
    };
    index.update(added.iter().filter(|change| change.status == b'A').map(announce).collect());
    let changes = if args.denies("refresh") { Vec::new() } else { repo.unstaged_changes(index, &Pathspec::default())? };
    for (number, change) in changes.iter().enumerate().filter(|_| !args.has("quiet")) {
        // Unlike `status`, this counts a file as deleted only if nothing has taken its place, or its directory's.
        let found = (change.status == b'D').then(|| repo.process.fs().symlink_metadata(&repo.work_path(&change.path)));
        let status = match found {
            Some(Ok(found)) if found.is_dir() => 'T',
            Some(Err(Errno::ENOTDIR)) => 'M',
            _ => change.status as char,
        };
        say!(repo, (number == 0).then_some("Unstaged changes after reset:\n"), status, "\t", change.path);
    }
    Ok(())
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let words = args.operands();
    let names_revision = match (args.dashes(), words.first()) {
        (Some(count), _) => count > 0,
        (None, None) => false,
        (None, Some(first))
            if repo.resolve_as(first, if words.len() == 1 { Kind::Commit } else { Kind::Tree })?.is_some() =>
        {
            repo.verify_not_path(first).map(|()| true)?
        }
        (None, Some(first)) => repo.verify_path(first, true).map(|()| false)?,
    };
    let name = if names_revision { words[0] } else { b"HEAD" };
    let paths = repo.pathspec_from(args, &words[usize::from(names_revision)..])?;
    let (mode, old) = (args.choice("mixed soft hard merge keep").unwrap_or("mixed"), repo.head()?);
    let (kind, noun) = if paths.is_empty() { (Kind::Commit, "revision") } else { (Kind::Tree, "tree") };
    let target = repo.resolve_as(name, kind)?;
    if target.is_none() && name != b"HEAD" {
        die!("Failed to resolve '", name, "' as a valid ", noun, ".");
    }
    let tree = if paths.is_empty() { repo.tree_of(target)? } else { target.unwrap_or(Id::EMPTY_TREE) };
    if args.has("patch") {
        return super::interactive::restore(
            repo,
            &paths,
            &super::restore::Restore {
                source: Some(tree),
                is_foreign: super::restore::is_foreign(name),
                to_index: true,
                to_files: false,
                removes: true,
                counts: false,
            },
        );
    }
    if !paths.is_empty() && mode != "mixed" {
        die!("Cannot do ", mode, " reset with paths.");
    }
    if matches!(mode, "soft" | "keep") && (repo.has_state("MERGE_HEAD") || repo.index()?.has_conflicts()) {
        die!("Cannot do a ", mode, " reset in the middle of a merge.");
    }
    let mut followers = Followers::None;
    if mode != "soft" {
        repo.require_work_tree()?;
        let mut index = repo.lock_index()?;
        let mut move_files = || {
            if mode != "mixed" {
                // `--hard` must not read HEAD's commit: it is the way out when that is lost.
                let from = match mode {
                    "merge" => index.tree(repo)?,
                    "keep" => repo.tree_of(old)?,
                    _ => tree,
                };
                followers = Followers::find(repo, args, [from, tree], mode == "hard", "reset")?;
            }
            match mode {
                "hard" => repo.reset_hard(&mut index, tree),
                "merge" => repo.reset_merge(&mut index, tree),
                "keep" => repo
                    .switch_trees(&mut index, repo.tree_of(old)?, tree, "reset")
                    .and_then(|()| repo.reset_index(&mut index, tree, &paths)),
                _ => reset_mixed(repo, args, &mut index, tree, &paths),
            }
        };
        let outcome = move_files();
        if let Err(error @ Error::Failed(..)) = &outcome {
            repo.complain(error);
            die!("Could not reset index file to revision '", name, "'.");
        }
        outcome.and_then(|()| index.save(repo))?;
    }
    if !paths.is_empty() {
        return Ok(0);
    }
    if let Some(id) = target {
        old.map_or(Ok(()), |old| repo.write_ref("ORIG_HEAD", old, None, b""))?;
        let message = repo
            .env("GIT_REFLOG_ACTION")
            .map_or_else(|| cat!("reset: moving to ", name), |action| cat!(action, ": updating HEAD"));
        repo.update_ref("HEAD", id, &message)?;
        if mode == "hard" && !args.has("quiet") {
            say!(repo, "HEAD is now at ", repo.abbreviate(id)?, " ", repo.commit(id)?.subject());
        }
    }
    followers.follow(repo)?;
    super::stash::abandon_merge(repo).map(|()| 0)
}
