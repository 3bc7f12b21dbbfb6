//! What `status` says of HEAD, and of an operation that is under way.

use super::Status;
use crate::prelude::*;

pub struct Report {
    pub text: Vec<u8>,
    pub has_hints: bool,
}

impl Report {
    pub fn line(&mut self, line: &[u8]) {
        put!(self.text, line, "\n");
    }

    pub fn section(&mut self, title: &[u8], hints: &[&str]) {
        self.line(title);
        for hint in hints.iter().filter(|hint| self.has_hints && !hint.is_empty()) {
            put!(self.text, "  (", hint, ")\n");
        }
    }
}

/// The directory of a rebase that is under way.
pub fn rebase_directory(repo: &Repo) -> Option<&'static str> {
    ["rebase-merge", "rebase-apply"]
        .into_iter()
        .find(|name| repo.has_state(name) && !repo.has_state(&format!("{name}/applying")))
}

/// The branch or commit that a file of the repository names, in short.
pub fn named_in(repo: &Repo, file: &str) -> Result<Option<String>> {
    let Some(name) = repo.state_line(file)?.filter(|name| name != "detached HEAD") else { return Ok(None) };
    Id::parse(name.as_bytes()).map_or_else(|| Ok(short_name(&name).to_owned()), |id| repo.abbreviate(id)).map(Some)
}

/// Such as `HEAD detached at v1`, if the log tells.
pub fn detachment(repo: &Repo) -> Result<Option<String>> {
    let arrival = |entry: &crate::refs::LogEntry| {
        Some((string(entry.message.strip_prefix(b"checkout: moving from ")?.split_once_str(" to ")?.1), entry.new))
    };
    let Some((target, id)) = repo.reflog("HEAD")?.iter().rev().find_map(arrival) else { return Ok(None) };
    let name = match &repo.expand_ref(&target)?[..] {
        [(name, found)] if target != "HEAD" && repo.peel(*found)? == id => {
            if name.starts_with("refs/heads/") { name } else { short_name(name) }.to_owned()
        }
        _ => repo.abbreviate(id)?,
    };
    Ok(Some(format!("HEAD detached {} {name}", if repo.head()? == Some(id) { "at" } else { "from" })))
}

pub fn position(repo: &Repo) -> Result<Vec<u8>> {
    Ok(match (repo.branch()?, rebase_directory(repo)) {
        (Some(branch), _) => cat!("On branch ", branch),
        (None, Some(directory)) => {
            let kind = repo.has_state("rebase-merge/interactive").then_some("interactive ");
            cat!(kind, "rebase in progress; onto ", named_in(repo, &format!("{directory}/onto"))?)
        }
        (None, None) => cat!(detachment(repo)?.as_deref().unwrap_or("Not currently on any branch.")),
    })
}

fn steps(repo: &Repo, file: &str) -> Result<Vec<Vec<u8>>> {
    let text = repo.without_comments(&repo.read_state(file)?.unwrap_or_default());
    // As in git, the second word is shortened if it names an object, even where it is a ref to update.
    let shorten = |line: &[u8]| {
        let mut words = line.splitn_str(3, " ");
        let (verb, name, rest) = (words.next().unwrap_or_default(), words.next(), words.next());
        let name = name.filter(|_| !matches!(verb, b"exec" | b"x" | b"label" | b"l"));
        match name.and_then(|name| repo.resolve(name).ok()?) {
            Some(id) => Ok(cat!(verb, " ", repo.abbreviate(id)?, " ", rest)),
            None => Ok(line.to_vec()),
        }
    };
    text.lines().filter(|line| !line.is_empty()).map(shorten).collect()
}

fn describe_steps(repo: &Repo, report: &mut Report) -> Result {
    if !repo.has_state("rebase-merge/interactive") {
        return Ok(());
    }
    let (done, left) = (steps(repo, "rebase-merge/done")?, steps(repo, "rebase-merge/git-rebase-todo")?);
    let plural = |steps: &[Vec<u8>]| (steps.len() != 1).then_some("s");
    report.line(&if done.is_empty() {
        cat!("No commands done.")
    } else {
        cat!("Last command", plural(&done), " done (", counted(done.len(), "command"), " done):")
    });
    done[done.len().saturating_sub(2)..].iter().for_each(|step| report.line(&cat!("   ", step)));
    if done.len() > 2 && report.has_hints {
        report.line(&cat!("  (see more in file ", repo.shown_path(&repo.git_path("rebase-merge/done")), ")"));
    }
    if left.is_empty() {
        report.line(b"No commands remaining.");
    } else {
        let next: Vec<u8> = left.iter().take(2).flat_map(|step| cat!("\n   ", step)).collect();
        report.section(
            &cat!("Next command", plural(&left), " to do (", counted(left.len(), "remaining command"), "):", next),
            &["use \"git rebase --edit-todo\" to view and edit"],
        );
    }
    Ok(())
}

fn describe_rebase(repo: &Repo, directory: &str, status: &Status, report: &mut Report) -> Result {
    describe_steps(repo, report)?;
    let onto = named_in(repo, &format!("{directory}/onto"))?;
    let what =
        named_in(repo, &format!("{directory}/head-name"))?.map(|branch| cat!(" branch '", branch, "' on '", onto, "'"));
    let during = what.as_ref().map_or_else(|| cat!("during a rebase"), |what| cat!("while rebasing", what));
    let is_split = !status.unstaged.is_empty()
        && repo
            .state_line("rebase-merge/amend")?
            .is_some_and(|id| repo.head().ok().flatten() != Id::parse(id.as_bytes()));
    if !status.conflicts.is_empty() {
        let hints = [
            "fix conflicts and then run \"git rebase --continue\"",
            "use \"git rebase --skip\" to skip this patch",
            "use \"git rebase --abort\" to check out the original branch",
        ];
        report.section(&cat!("You are currently rebasing", what, "."), &hints);
    } else if directory == "rebase-apply" || repo.has_state("MERGE_MSG") {
        report.section(
            &cat!("You are currently rebasing", what, "."),
            &["all conflicts fixed: run \"git rebase --continue\""],
        );
    } else if is_split {
        report.section(
            &cat!("You are currently splitting a commit ", during, "."),
            &["Once your working directory is clean, run \"git rebase --continue\""],
        );
    } else {
        let hints = [
            "use \"git commit --amend\" to amend the current commit",
            "use \"git rebase --continue\" once you are satisfied with your changes",
        ];
        report.section(&cat!("You are currently editing a commit ", during, "."), &hints);
    }
    Ok(())
}

/// The command whose list of commits is not finished.
pub fn sequence_in_progress(repo: &Repo) -> Result<Option<&'static str>> {
    Ok(repo
        .read_state("sequencer/todo")?
        .map(|todo| if todo.starts_with(b"revert") { "revert" } else { "cherry-pick" }))
}

pub fn describe(repo: &Repo, status: &Status, report: &mut Report) -> Result {
    let (has_conflicts, is_merging, rebase) =
        (!status.conflicts.is_empty(), repo.has_state("MERGE_HEAD"), rebase_directory(repo));
    let is_busy = is_merging || rebase.is_some() || repo.has_state("rebase-apply");
    if is_merging {
        if repo.has_state("rebase-merge/interactive") {
            describe_steps(repo, report)?;
            report.line(b"");
        }
        match has_conflicts {
            true => report.section(
                b"You have unmerged paths.",
                &["fix conflicts and run \"git commit\"", "use \"git merge --abort\" to abort the merge"],
            ),
            false => report
                .section(b"All conflicts fixed but you are still merging.", &["use \"git commit\" to conclude merge"]),
        }
    } else if let Some(directory) = rebase {
        describe_rebase(repo, directory, status, report)?;
    } else if is_busy {
        let hints = [
            "fix conflicts and then run \"git am --continue\"",
            "use \"git am --skip\" to skip this patch",
            "use \"git am --abort\" to restore the original branch",
        ];
        report.section(b"You are in the middle of an am session.", &hints);
    }
    if is_busy {
        report.line(b"");
    }
    for (command, file, title, doing) in [
        ("cherry-pick", "CHERRY_PICK_HEAD", "Cherry-pick", "cherry-picking"),
        ("revert", "REVERT_HEAD", "Revert", "reverting"),
    ] {
        let commit = named_in(repo, file)?;
        if (commit.is_none() && sequence_in_progress(repo)? != Some(command)) || (is_busy && command == "cherry-pick") {
            continue;
        }
        let lead = if has_conflicts {
            "fix conflicts and "
        } else if commit.is_some() {
            "all conflicts fixed: "
        } else {
            ""
        };
        let title = commit.map_or_else(
            || cat!(title, " currently in progress."),
            |commit| cat!("You are currently ", doing, " commit ", commit, "."),
        );
        let hints = [
            format!("{lead}run \"git {command} --continue\"{}", if lead.is_empty() { " to continue" } else { "" }),
            format!("use \"git {command} --skip\" to skip this patch"),
            format!("use \"git {command} --abort\" to cancel the {command} operation"),
        ];
        report.section(&title, &hints.each_ref().map(String::as_str));
        report.line(b"");
    }
    if repo.has_state("BISECT_LOG") {
        let start = named_in(repo, "BISECT_START")?.map(|branch| cat!(", started from branch '", branch, "'"));
        report.section(
            &cat!("You are currently bisecting", start, "."),
            &["use \"git bisect reset\" to get back to the original branch"],
        );
        report.line(b"");
    }
    Ok(())
}
