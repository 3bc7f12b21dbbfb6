//! `--patch` of `restore`, `checkout` and `reset`: taking hunks back out of the work tree, the index, or both.

use super::{Choice, Piece, Session};
use crate::commands::apply::{Fragment, apply_exactly};
use crate::commands::restore::Restore;
use crate::prelude::*;
use crate::work::scan::Scanner;

/// A patch of `base` that does what `pieces` do. Those that share context become one fragment.
fn fragments(base: &[&[u8]], pieces: &[Piece], undoes: bool) -> Vec<Fragment> {
    let (mut fragments, mut done) = (Vec::<Fragment>::new(), 0);
    for piece in pieces {
        let Some(range) = piece.hunk.as_ref().map(|hunk| if undoes { &hunk.new } else { &hunk.old }) else { continue };
        if fragments.is_empty() || range.start > done {
            let start = range.start + usize::from(!range.is_empty());
            fragments.push(Fragment { starts: [start; 2], ..Fragment::default() });
            done = range.start;
        }
        let Some(fragment) = fragments.last_mut() else { continue };
        for (removed, added) in &piece.replacements {
            // An edited piece may change context that the one before has put in already.
            let shared = done.saturating_sub(removed.start);
            fragment.lines.truncate(fragment.lines.len().saturating_sub(shared));
            let parts =
                [(b' ', &base[done - shared..removed.start]), (b'-', &base[removed.clone()]), (b'+', &lines(added))];
            for (sign, part) in parts {
                fragment.lines.extend(part.iter().map(|line| (sign, line.to_vec(), 0)));
            }
            done = removed.end;
        }
        fragment.lines.extend(base[done.min(range.end)..range.end].iter().map(|line| (b' ', line.to_vec(), 0)));
        done = done.max(range.end);
    }
    fragments
}

/// What the index's own version becomes by a choice that was made of the work tree's. Says why if it does not apply.
fn applied_to_index(
    repo: &Repo,
    index: &Index,
    change: &Change,
    choice: &Choice,
    undoes: bool,
) -> Result<Option<Version>> {
    let (path, staged) = (&change.path, index.version(&change.path, 0));
    let present = if undoes { change.new } else { change.old };
    let refuse = |why: &str| {
        tell!(repo, "error: ", path, ": ", why);
        Ok(None)
    };
    match (staged.exists(), present.exists()) {
        (false, false) => return Ok(Some(choice.version)),
        (true, false) => return refuse("already exists in index"),
        (false, true) => return refuse("does not exist in index"),
        (true, true) => {}
    }
    let (own, working) =
        (repo.contents(staged)?, if undoes { repo.new_contents(change)? } else { repo.contents(present)? });
    if change.status != b'M' || [staged.mode, present.mode].contains(&Mode::Submodule) {
        if own == working {
            return Ok(Some(choice.version));
        }
        tell!(repo, "error: patch failed: ", path, ":1");
        return refuse("patch does not apply");
    }
    let Some(text) = apply_exactly(repo, path, &own, &fragments(&lines(&working), &choice.taken, undoes))? else {
        return refuse("patch does not apply");
    };
    let mode = if choice.version.mode == present.mode { staged.mode } else { choice.version.mode };
    repo.stored(Version { mode, ..staged }, &text).map(Some)
}

/// `change` the other way round.
fn reversed(repo: &Repo, change: Change) -> Result<Change> {
    if change.status == b'U' {
        return Ok(change);
    }
    let mut present = change.new;
    if change.is_on_disk && present.exists() && present.mode != Mode::Submodule {
        present.id = repo.store.imagine(Kind::Blob, repo.new_contents(&change)?.to_vec())?;
    }
    Ok(Change::new(&change.path, present, change.old))
}

pub fn restore(repo: &Repo, paths: &Pathspec, how: &Restore) -> Result<u8> {
    let (mut index, undoes) = (repo.lock_index()?, !how.is_foreign);
    let mut changes = match (how.source, how.to_files) {
        (Some(tree), false) => repo.staged_changes(tree, &index, paths)?,
        (Some(tree), true) => repo.working_changes(tree, &mut index, paths)?,
        (None, _) => repo.unstaged_changes(&mut index, paths)?,
    };
    let wording = match (undoes, how.to_index, how.to_files) {
        (true, _, false) => ("Unstage", ""),
        (true, true, true) => ("Discard", " from index and worktree"),
        (true, false, true) => ("Discard", " from worktree"),
        (false, _, false) => ("Apply", " to index"),
        (false, true, true) => ("Apply", " to index and worktree"),
        (false, false, true) => ("Apply", " to worktree"),
    };
    let (mut session, mut files, mut staged) = (Session::new(repo, wording)?, Vec::new(), Vec::new());
    if !undoes {
        changes = changes.into_iter().map(|change| reversed(repo, change)).collect::<Result<_>>()?;
        session.diff.prefixes.swap(0, 1);
    }
    session.go_through(&changes, undoes, |session, change, choice| {
        let entry = |version| Entry::new(&change.path, version);
        if !how.to_files {
            staged.push(entry(choice.version));
            return Ok(());
        }
        // After `rm --cached` a file shows as deleted, though it is there and may have changes.
        let present = if undoes { change.new } else { change.old };
        if !present.exists() && Scanner::new(repo).stat(&change.path)?.is_some() {
            tell!(repo, "error: ", change.path, ": already exists in working directory");
            return Ok(());
        }
        if how.to_index {
            match applied_to_index(repo, &index, change, &choice, undoes)? {
                Some(version) => staged.push(entry(version)),
                None => {
                    say!(repo, "The selected hunks do not apply to the index!");
                    if !session.confirm("Apply them to the worktree anyway? ")? {
                        return repo.print(b"Nothing was applied.\n\n");
                    }
                }
            }
        }
        files.push(entry(choice.version));
        Ok(())
    })?;
    repo.write_entries(&mut files)?;
    index.entries.iter_mut().for_each(|entry| entry.is_verified = false);
    index.update(staged);
    index.save(repo).map(|()| 0)
}
