//! Carrying out the list of a rebase, stopping and going on.

use super::State;
use super::plan::Step;
use crate::commands::commit::{explain_empty_pick, print_summary};
use crate::commands::pick::{fast_forward, replay, review_message};
use crate::diff::options::DiffOptions;
use crate::prelude::*;
use crate::text::shell_quote;

const RESOLVE: &[u8] = b"Resolve all conflicts manually, mark them as resolved with
\"git add/rm <conflicted_files>\", then run \"git rebase --continue\".
You can instead skip this commit: run \"git rebase --skip\".
To abort and get back to the state before \"git rebase\", run \"git rebase --abort\".";

pub fn author_script(author: &Signature) -> Vec<u8> {
    cat!(
        "GIT_AUTHOR_NAME=",
        shell_quote(&author.name),
        "\nGIT_AUTHOR_EMAIL=",
        shell_quote(&author.email),
        "\nGIT_AUTHOR_DATE=",
        shell_quote(&cat!("@", author.time)),
        "\n"
    )
}

pub fn parse_author_script(repo: &Repo, script: &[u8]) -> Option<Signature> {
    let words = crate::launch::split_words(script)?;
    let value = |name: &str| words.iter().find_map(|word| word.strip_prefix(&cat!("GIT_AUTHOR_", name, "=")[..]));
    Some(Signature {
        name: value("NAME")?.to_vec(),
        email: value("EMAIL")?.to_vec(),
        time: repo.parse_date(value("DATE")?, false)?,
    })
}

impl State<'_> {
    /// Commits `tree` on HEAD, or in its place. `step` names it in the reflog.
    pub fn commit(&self, tree: Id, mut author: Signature, text: &[u8], amends: bool, step: &str) -> Result<Id> {
        let (repo, head) = (self.repo, self.head()?);
        let parents =
            if amends || Some(head) == self.id("squash-onto")? { repo.node(head)?.parents.clone() } else { vec![head] };
        let parents = [parents, Vec::from_iter(repo.ref_id("MERGE_HEAD")?)].concat();
        let mut committer = repo.committer()?;
        if self.has("ignore_date") {
            author.time = repo.now();
        }
        if self.has("cdate_is_adate") {
            committer.time = author.time;
        }
        let id = repo.write_commit_as(tree, &parents, [&author, &committer], text)?;
        repo.write_ref("HEAD", id, Some(head), &self.log(step, first_line(text)))?;
        repo.hook("post-commit", &[]).map(|_| id)
    }

    /// Leaves what `--continue` and the user need to finish with `commit`.
    fn stop_at(&self, commit: &Commit, text: &[u8], amends: bool) -> Result {
        let (repo, patch) = (self.repo, DiffOptions { patch: true, ..DiffOptions::default() });
        self.write("stopped-sha", &cat!(commit.id, "\n"))?;
        self.write("message", text)?;
        self.write("author-script", &author_script(&commit.author()))?;
        self.write("patch", &patch.between(repo, repo.tree_of(commit.parents.first().copied())?, commit.tree)?)?;
        if amends {
            self.write("amend", &cat!(self.head()?, "\n"))?;
        }
        repo.write_ref("REBASE_HEAD", commit.id, None, b"")
    }

    /// The message so far of a chain of squashes and fixups, with `commit` added.
    fn melded_message(&self, step: &Step, commit: &Commit) -> Result<Vec<u8>> {
        let (repo, chain) = (self.repo, self.read("current-fixups")?.unwrap_or_default());
        let (number, note) = (chain.lines().count() + 2, |text: Vec<u8>| repo.commented(&text));
        let mut earlier = match self.read("message-squash")?.filter(|_| number > 2) {
            Some(text) => text[first_line(&text).len()..].to_vec(),
            None => {
                cat!("\n", note(cat!("This is the 1st commit message:")), "\n", repo.commit(self.head()?)?.message())
            }
        };
        let mark = repo.comment_mark();
        if step.flag.is_some() && !chain.contains_str("squash") {
            earlier = earlier
                .lines_with_terminator()
                .flat_map(|line| {
                    if line == b"\n" || line.starts_with(mark.as_bytes()) { line.to_vec() } else { note(line.to_vec()) }
                })
                .collect();
        }
        let own = if step.verb == "fixup" && step.flag.is_none() {
            cat!(note(cat!("The commit message #", number, " will be skipped:")), "\n", note(commit.message().to_vec()))
        } else {
            let is_marked =
                ["fixup!", "squash!", "amend!"].iter().any(|mark| commit.message().starts_with(mark.as_bytes()));
            let (subject, body) = commit.message().split_at(if is_marked {
                crate::store::object::split(commit.message()).0.len()
            } else {
                0
            });
            cat!(note(cat!("This is the commit message #", number, ":")), "\n", note(subject.to_vec()), body)
        };
        let text = cat!(mark, " This is a combination of ", number, " commits.", earlier, "\n", own);
        self.write("message-squash", &text)?;
        self.write("current-fixups", &cat!(chain, (number > 2).then_some("\n"), step.verb, " ", commit.id))?;
        Ok(text)
    }

    fn meld(&self, step: &Step, tree: Id, text: &[u8], is_last: bool) -> Result {
        let (repo, head) = (self.repo, self.repo.commit(self.head()?)?);
        let edits = is_last
            && (self.read("current-fixups")?.is_some_and(|chain| chain.contains_str("squash"))
                || step.flag.as_deref() == Some("-c"));
        // Lines of the first message that look like comments must survive a plain fixup.
        let text = match () {
            () if edits => review_message(repo, text, true)?,
            () if step.verb == "fixup" && step.flag.is_none() => head.message().to_vec(),
            () => repo.without_comments(text),
        };
        let id = self.commit(tree, head.author(), &text, true, step.verb)?;
        if is_last {
            self.remove("current-fixups message-squash message-fixup")?;
        }
        if edits { print_summary(repo, id, false, true) } else { Ok(()) }
    }

    /// The status to stop with, if the rebase cannot go on.
    fn apply(&self, step: &Step, commit: &Commit, is_last: bool) -> Result<Option<u8>> {
        let (repo, head, parent) = (self.repo, self.head()?, commit.parents.first().copied());
        if commit.parents.len() > 1 {
            fail!(1, "'", step.verb, "' does not accept merge commits");
        }
        let is_in_place = parent.or(self.id("squash-onto")?) == Some(head);
        if is_in_place
            && !step.melds()
            && !["force", "signoff", "cdate_is_adate", "ignore_date"].iter().any(|mark| self.has(mark))
        {
            return fast_forward(repo, commit.id, &cat!(repo.reflog_action("rebase"), ": fast-forward")).map(|()| None);
        }
        let extra = crate::launch::split_words(&self.read("strategy_opts")?.unwrap_or_default()).unwrap_or_default();
        let merged = replay(
            repo,
            commit,
            parent,
            false,
            &extra.iter().map(|word| string(word).trim_start_matches("--").to_owned()).collect::<Vec<_>>(),
        )?;
        let mut text = if step.melds() { self.melded_message(step, commit)? } else { commit.message().to_vec() };
        if self.has("signoff") && !step.melds() {
            repo.sign_off(&mut text)?;
        }
        let is_redundant = !step.melds()
            && merged.tree == repo.node(head)?.tree
            && commit.tree != repo.tree_of(parent)?
            && !self.has("keep_redundant_commits");
        if merged.is_clean() && is_redundant && self.has("drop_redundant_commits") {
            tell!(
                repo,
                "dropping ",
                commit.id,
                " ",
                first_line(commit.message()),
                " -- patch contents already upstream"
            );
        } else if !merged.is_clean() || is_redundant {
            let short = repo.abbreviate(commit.id)?;
            self.stop_at(commit, &text, step.melds())?;
            repo.write_state("MERGE_MSG", &cat!(text, merged.conflict_note(repo)))?;
            if merged.is_clean() {
                repo.write_ref("CHERRY_PICK_HEAD", commit.id, None, b"")?;
                explain_empty_pick(repo);
                repo.git(&["status"])?;
            } else {
                repo.print(&merged.report).and_then(|()| repo.flush())?;
                tell!(repo, "error: could not apply ", short, "... ", first_line(commit.message()));
                repo.advise("mergeConflict", RESOLVE);
            }
            tell!(repo, "Could not apply ", short, "... ", step.rest);
            return Ok(Some(1));
        } else if step.melds() {
            self.meld(step, merged.tree, &text, is_last)?;
        } else {
            self.commit(merged.tree, commit.author(), &review_message(repo, &text, false)?, false, step.verb)?;
        }
        Ok(None)
    }

    fn execute(&self, command: &[u8]) -> Result<Option<u8>> {
        let repo = self.repo;
        repo.report(&cat!((!self.has("quiet")).then(|| cat!("Executing: ", command, "\n"))));
        let status = repo.run_shell(command, &[], Default::default())?;
        let is_dirty = super::require_clean(repo, "rebase", None, 1).is_err();
        let next = "\n\n  git rebase --continue\n\n";
        if status != 0 {
            tell!(
                repo,
                "warning: execution failed: ",
                command,
                "\n",
                is_dirty.then_some("and made changes to the index and/or the working tree.\n"),
                "You can fix the problem, and then run",
                next
            );
        } else if is_dirty {
            tell!(
                repo,
                "warning: execution succeeded: ",
                command,
                "\nbut left changes to the index and/or the working tree.\nCommit or stash your changes, and then run",
                next
            );
        }
        Ok((status != 0 || is_dirty).then_some(1))
    }

    /// The refs to move at the end: each with its old and new value.
    fn moved_refs(&self) -> Result<Vec<(String, Id, Id)>> {
        let text = self.read("update-refs")?.unwrap_or_default();
        Ok(text
            .lines()
            .collect::<Vec<_>>()
            .chunks_exact(3)
            .filter_map(|lines| Some((string(lines[0]), Id::parse(lines[1])?, Id::parse(lines[2])?)))
            .collect())
    }

    fn step(&self, step: &Step, is_last: bool) -> Result<Option<u8>> {
        let repo = self.repo;
        let Some(commit) =
            step.id.filter(|_| !matches!(step.verb, "drop" | "merge")).map(|id| repo.commit(id)).transpose()?
        else {
            match step.verb {
                "exec" => return self.execute(&step.rest),
                "merge" => return self.merge(step),
                "label" => self.label(step)?,
                "reset" => self.reset(step)?,
                "break" => tell!(repo, "Stopped at ", repo.one_line(self.head()?)?.replacen(" ", " (", 1), ")"),
                "update-ref" => {
                    let name = string(&step.rest);
                    let others = self.moved_refs()?.into_iter().filter(|moved| moved.0 != name);
                    let mut all: Vec<_> =
                        others.chain([(name.clone(), repo.ref_id(&name)?.unwrap_or_default(), self.head()?)]).collect();
                    all.sort();
                    self.write(
                        "update-refs",
                        &all.into_iter()
                            .flat_map(|(name, old, new)| cat!(name, "\n", old, "\n", new, "\n"))
                            .collect::<Vec<_>>(),
                    )?;
                }
                _ => {}
            }
            return Ok((step.verb == "break").then_some(0));
        };
        if let Some(status) = self.apply(step, &commit, is_last)? {
            return Ok(Some(status));
        }
        repo.append_state("rebase-merge/rewritten-list", &cat!(commit.id, " ", self.head()?, "\n"))?;
        let made = repo.commit(self.head()?)?;
        if step.verb == "reword" {
            match review_message(repo, made.message(), true) {
                Ok(text) => {
                    print_summary(repo, self.commit(made.tree, made.author(), &text, true, "reword")?, false, true)?
                }
                Err(error) => {
                    return self.stop_at(&commit, made.message(), true).map(|()| Some(repo.complain(&error).min(1)));
                }
            }
        } else if step.verb == "edit" {
            self.stop_at(&commit, made.message(), true)?;
            tell!(
                repo,
                "Stopped at ",
                repo.abbreviate(commit.id)?,
                "...  ",
                step.rest,
                "\nYou can amend the commit now, with\n\n  git commit --amend \n"
            );
            tell!(repo, "Once you are satisfied with your changes, run\n\n  git rebase --continue");
            return Ok(Some(0));
        }
        Ok(None)
    }

    fn finish(&self) -> Result {
        let (repo, branch, head, is_quiet) = (self.repo, self.line("head-name")?, self.head()?, self.has("quiet"));
        if branch.starts_with("refs/") {
            repo.write_ref(
                &branch,
                head,
                self.id("orig-head")?,
                &self.log("finish", &cat!(branch, " onto ", self.line("onto")?)),
            )?;
            repo.write_symbolic_ref("HEAD", &branch, Some(&self.log("finish", &cat!("returning to ", branch))))?;
        }
        if self.has("verbose") {
            repo.print(&DiffOptions { stat: Some(Default::default()), ..DiffOptions::default() }.between(
                repo,
                repo.tree_of(self.id("orig-head")?)?,
                repo.node(head)?.tree,
            )?)?;
        }
        if let Some(list) = self.read("rewritten-list")? {
            repo.hook_with(
                "post-rewrite",
                &[b"rebase"],
                crate::programs::Run { input: Some(&list), ..Default::default() },
            )?;
        }
        let mut moved = self.moved_refs()?;
        moved.retain(|moved| !moved.2.is_null());
        moved.sort();
        moved
            .iter()
            .try_for_each(|(name, old, new)| repo.write_ref(name, *new, Some(*old), b"rewritten during rebase"))?;
        self.end()?;
        if !is_quiet {
            tell!(repo, "Successfully rebased and updated ", branch, ".");
            repo.report(&cat!((!moved.is_empty()).then_some("Updated the following refs with --update-refs:\n")));
            moved.iter().for_each(|moved| tell!(repo, "\t", moved.0));
        }
        Ok(())
    }

    pub fn perform(&self, mut steps: Vec<Step>) -> Result<u8> {
        let repo = self.repo;
        let mut done = repo
            .without_comments(&self.read("done")?.unwrap_or_default())
            .lines()
            .filter(|line| !line.is_empty())
            .count();
        while !steps.is_empty() {
            let step = steps.remove(0);
            done += 1;
            self.write_todo(&steps)?;
            repo.append_state("rebase-merge/done", &step.text(repo, false)?)?;
            self.write("msgnum", &cat!(done, "\n"))?;
            self.remove("message author-script amend stopped-sha patch")?;
            repo.remove_state("REBASE_HEAD MERGE_MSG CHERRY_PICK_HEAD AUTO_MERGE")?;
            if !self.has("quiet") && step.verb != "noop" {
                repo.report(&cat!(
                    "Rebasing (",
                    done,
                    "/",
                    done + steps.len(),
                    ")",
                    if self.has("verbose") { "\n" } else { "\r" }
                ));
            }
            match self.step(&step, !steps.first().is_some_and(Step::melds)) {
                Ok(None) if step.verb == "exec" => steps = self.read_todo()?,
                Ok(None) => {}
                Ok(Some(status)) => return Ok(status),
                Err(error) => {
                    repo.complain(&error);
                    let line = step.text(repo, false)?;
                    self.write_todo(&[vec![step], steps].concat())?;
                    repo.hint(&cat!("Could not execute the todo command\n\n    ", line, "\nIt has been rescheduled; To edit the command before continuing, please\nedit the todo list first:\n\n    git rebase --edit-todo\n    git rebase --continue"));
                    return Ok(1);
                }
            }
        }
        self.finish().map(|()| 0)
    }

    /// Commits what the user has staged for the step that stopped, and goes on.
    pub fn resume(&self) -> Result<u8> {
        let (repo, head) = (self.repo, self.repo.commit(self.head()?)?);
        let mut index = repo.index()?;
        if repo
            .unstaged_changes(&mut index, &Pathspec::default())?
            .iter()
            .any(|change| change.new.mode != Mode::Submodule)
        {
            index.unmerged().iter().try_for_each(|path| repo.print(&cat!(path, ": needs merge\n")))?;
            say!(repo, "You must edit all merge conflicts and then\nmark them as resolved using git add");
            return Ok(1);
        }
        let (steps, tree, amended) = (self.read_todo()?, index.tree(repo)?, self.id("amend")?);
        if tree != head.tree || repo.has_state("MERGE_HEAD") {
            if amended.is_some_and(|id| id != head.id) {
                fail!(
                    1,
                    "\nYou have uncommitted changes in your working tree. Please, commit them\nfirst and then run 'git rebase --continue' again."
                );
            }
            let Some((text, author)) = self
                .read("message")?
                .zip(self.read("author-script")?.and_then(|script| parse_author_script(repo, &script)))
            else {
                fail!(
                    1,
                    "you have staged changes in your working tree. Commit them, or add them to the last\ncommit with 'git commit --amend', and then run 'git rebase --continue'."
                )
            };
            let author = if amended.is_some() { head.author() } else { author };
            let id = self.commit(tree, author, &review_message(repo, &text, true)?, amended.is_some(), "continue")?;
            print_summary(repo, id, false, amended.is_some())?;
        }
        if tree == head.tree || !steps.first().is_some_and(Step::melds) {
            self.remove("current-fixups message-squash message-fixup")?;
        }
        repo.clear_merge_state()?;
        self.perform(steps)
    }
}
