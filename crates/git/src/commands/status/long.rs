//! The format of `status` that is meant to be read.

use super::progress::{self, Report};
use super::{Occasion, Status, Tracking, conflict_kind};
use crate::diff::options::DiffOptions;
use crate::prelude::*;

fn label(change: &Change) -> &'static str {
    match change.status {
        b'A' => "new file:",
        b'C' => "copied:",
        b'D' => "deleted:",
        b'R' => "renamed:",
        b'T' => "typechange:",
        _ => "modified:",
    }
}

impl Status {
    fn lists(&self, repo: &Repo, report: &mut Report) {
        let name = |path: &[u8]| {
            if repo.config().is_off("status.relativepaths") { repo.quote(path) } else { repo.display(path) }
        };
        let item = |codes, text: Vec<u8>| cat!("\t", crate::color::paint(self.is_colored, codes, &text));
        let list = |report: &mut Report, changes: &[Change], is_staged: bool| {
            for change in changes {
                let note = self.submodules.get(&change.path).filter(|_| !is_staged).map(|state| {
                    let words = ["new commits", "modified content", "untracked content"]
                        .into_iter()
                        .zip(state)
                        .filter(|word| *word.1);
                    cat!(" (", words.map(|word| word.0).collect::<Vec<_>>().join(", "), ")")
                });
                let text = cat!(
                    format!("{:12}", label(change)),
                    change.from.as_ref().map(|from| cat!(name(from), " -> ")),
                    name(&change.path)
                );
                report.line(&cat!(item(if is_staged { "32" } else { "31" }, text), note));
            }
            report.line(b"");
        };
        let unstage = match self.base {
            _ if repo.has_state("MERGE_HEAD") || repo.has_state("CHERRY_PICK_HEAD") => "",
            None => "use \"git rm --cached <file>...\" to unstage",
            Some(_) if self.is_amending => "use \"git restore --source=HEAD^1 --staged <file>...\" to unstage",
            Some(_) => "use \"git restore --staged <file>...\" to unstage",
        };
        if !self.staged.is_empty() {
            report.section(b"Changes to be committed:", &[unstage]);
            list(report, &self.staged, true);
        }
        if !self.conflicts.is_empty() {
            let all =
                |kinds: &[&str]| self.conflicts.iter().all(|conflict| kinds.contains(&conflict_kind(&conflict.1).0));
            let resolve = match () {
                () if all(&["UU", "AA", "AU", "UA"]) => "use \"git add <file>...\" to mark resolution",
                () if all(&["DD"]) => "use \"git rm <file>...\" to mark resolution",
                () => "use \"git add/rm <file>...\" as appropriate to mark resolution",
            };
            report.section(b"Unmerged paths:", &[unstage, resolve]);
            self.conflicts.iter().for_each(|(path, stages)| {
                report.line(&item("31", cat!(format!("{:17}", conflict_kind(stages).1), name(path))))
            });
            report.line(b"");
        }
        if !self.unstaged.is_empty() {
            let verb = if self.unstaged.iter().any(|change| change.status == b'D') { "add/rm" } else { "add" };
            let update = format!("use \"git {verb} <file>...\" to update what will be committed");
            let inside = if self.submodules.values().any(|state| state[1] || state[2]) {
                "commit or discard the untracked or modified content in submodules"
            } else {
                ""
            };
            report.section(
                b"Changes not staged for commit:",
                &[&update, "use \"git restore <file>...\" to discard changes in working directory", inside],
            );
            list(report, &self.unstaged, false);
        }
        for (title, verb, paths) in
            [("Untracked", "add", &self.others.untracked), ("Ignored", "add -f", &self.others.ignored)]
        {
            if !paths.is_empty() {
                report.section(
                    &cat!(title, " files:"),
                    &[&format!("use \"git {verb} <file>...\" to include in what will be committed")],
                );
                paths.iter().for_each(|path| report.line(&item("31", name(path))));
                report.line(b"");
            }
        }
    }

    pub fn long(&self, repo: &Repo, args: &Args, occasion: Occasion) -> Result<Vec<u8>> {
        let mut report =
            Report { text: Vec::new(), has_hints: occasion != Occasion::Template && repo.wants_advice("statusHints") };
        report.line(&progress::position(repo)?);
        if let Some(tracking) = repo
            .branch()?
            .map(|branch| Tracking::of(repo, &branch))
            .transpose()?
            .flatten()
            .filter(|_| self.base.is_some())
        {
            let has_diverged = matches!(tracking.counts, Some((1.., 1..)));
            report.line(
                tracking
                    .sentences(repo.wants_advice("statusHints") && !(has_diverged && occasion != Occasion::Status))
                    .as_bytes(),
            );
        }
        progress::describe(repo, self, &mut report)?;
        if let Some(share) = self.present {
            report.line(&cat!("You are in a sparse checkout with ", share, "% of tracked files present.\n"));
        }
        if self.base.is_none() {
            report.line(if occasion == Occasion::Status { b"\nNo commits yet\n" } else { b"\nInitial commit\n" });
        }
        self.lists(repo, &mut report);
        let can_commit = !self.staged.is_empty() || (repo.has_state("MERGE_HEAD") && self.conflicts.is_empty());
        let mut sentence = |text: &str, hint: &str| {
            report.line(&cat!(text, (report.has_hints && !hint.is_empty()).then(|| format!(" ({hint})"))))
        };
        match () {
            () if can_commit && !self.lists_untracked => {
                sentence("Untracked files not listed", "use -u option to show untracked files")
            }
            () if can_commit => {}
            () if self.is_amending => sentence("No changes", ""),
            () if occasion == Occasion::Template => {}
            () if !self.unstaged.is_empty() || !self.conflicts.is_empty() => {
                sentence("no changes added to commit", "use \"git add\" and/or \"git commit -a\"")
            }
            () if !self.others.untracked.is_empty() => {
                sentence("nothing added to commit but untracked files present", "use \"git add\" to track")
            }
            () if self.base.is_none() => {
                sentence("nothing to commit", "create/copy files and use \"git add\" to track")
            }
            () if !self.lists_untracked => sentence("nothing to commit", "use -u to show untracked files"),
            () => sentence("nothing to commit, working tree clean", ""),
        }
        if args.has("verbose") && occasion != Occasion::Template {
            let is_twice = args.count("verbose") > 1;
            let patch = |prefixes: [&str; 2], changes| {
                DiffOptions { patch: true, prefixes: prefixes.map(|prefix| cat!(prefix)), ..DiffOptions::default() }
                    .text(repo, changes)
            };
            let mut text = cat!(
                (is_twice && can_commit).then_some("Changes to be committed:\n"),
                patch(if is_twice { ["c/", "i/"] } else { ["a/", "b/"] }, &self.staged)?
            );
            if is_twice && !self.unstaged.is_empty() {
                put!(text, "-".repeat(50), "\nChanges not staged for commit:\n", patch(["i/", "w/"], &self.unstaged)?);
            }
            let at = if can_commit {
                report.text.len()
            } else {
                chomp(&report.text).rfind_byte(b'\n').map_or(0, |end| end + 1)
            };
            report.text.splice(at..at, text);
        }
        match if args.flag("show-stash").unwrap_or(repo.config().is_on("status.showstash")) {
            repo.reflog("refs/stash")?.len()
        } else {
            0
        } {
            0 => {}
            count => {
                report.line(&cat!("Your stash currently has ", count, if count == 1 { " entry" } else { " entries" }))
            }
        }
        Ok(report.text)
    }
}
