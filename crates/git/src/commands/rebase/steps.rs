//! Carrying out the list of a rebase, stopping and going on.

use super::State;
use super::melding::CHAIN_FILES;
use super::plan::Step;
use crate::commands::commit::explain_empty_pick;
use crate::commands::pick::{fast_forward, replay, review_message};
use crate::diff::options::DiffOptions;
use crate::prelude::*;
use crate::text::shell_quote;

const RESOLVE: &[u8] = b"Resolve all conflicts manually, mark them as resolved with
\"git add/rm <conflicted_files>\", then run \"git rebase --continue\".
You can instead skip this commit: run \"git rebase --skip\".
To abort and get back to the state before \"git rebase\", run \"git rebase --abort\".";

const PLEASE_MEND: &str = "error: please fix this using 'git rebase --edit-todo'.";

const STAGED: &str = "you have staged changes in your working tree
If these changes are meant to be squashed into the previous commit, run:

  git commit --amend \n
If they are meant to go into a new commit, run:

  git commit \n
In both cases, once you're done, continue with:

  git rebase --continue
";

/// Sends standard output where standard error goes.
fn to_errors(process: &mut sunaba_process::Process) -> Result {
    process.set_descriptor(1, process.descriptor(2).ok().cloned());
    Ok(())
}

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
        // `squash-onto` is the stand-in that `--root` starts from. The first commit replaces it, and so is a root.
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

    /// Runs `commit` with `options`, for all that it does around an editor. Says whether a commit was made.
    pub fn commit_by_command(&self, step: &str, author: &Signature, options: &[&[u8]]) -> Result<bool> {
        let date = cat!("@", if self.has("ignore_date") { self.repo.now() } else { author.time });
        let prepare = |process: &mut sunaba_process::Process| {
            process.env.set("GIT_REFLOG_ACTION", cat!(self.repo.reflog_action("rebase"), " (", step, ")"));
            process.env.set("GIT_AUTHOR_NAME", &author.name[..]);
            process.env.set("GIT_AUTHOR_EMAIL", &author.email[..]);
            process.env.set("GIT_AUTHOR_DATE", &date[..]);
            if self.has("cdate_is_adate") {
                process.env.set("GIT_COMMITTER_DATE", &date[..]);
            }
            Ok(())
        };
        let words = [&[&b"commit"[..], b"--allow-empty", b"--no-gpg-sign"], options].concat();
        self.repo.apart(prepare, |repo| Ok(repo.git(&words).unwrap_or_else(|error| repo.complain(&error)) == 0))
    }

    /// Notes for the `post-rewrite` hook that `old` has become HEAD, or will once its chain of fixups has ended.
    fn note_rewritten(&self, old: Id, is_last: bool) -> Result {
        let pending = cat!(self.read("rewritten-pending")?, old, "\n");
        if !is_last {
            return self.write("rewritten-pending", &pending);
        }
        self.repo.append_state("rebase-merge/rewritten-list", &pending.replace("\n", cat!(" ", self.head()?, "\n")))?;
        self.remove("rewritten-pending")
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
        let mut text = if step.melds() { self.extend_chain(step, commit)? } else { commit.message().to_vec() };
        if self.has("signoff") && !step.melds() {
            repo.sign_off(&mut text)?;
        }
        // Only a commit that has become empty counts. One that was empty from the start is kept.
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
            return Ok(None);
        }
        let goes_well = merged.is_clean() && !is_redundant;
        if goes_well && !step.melds() {
            let text = review_message(repo, &text, false)?;
            return self.commit(merged.tree, commit.author(), &text, false, step.verb).map(|_| None);
        }
        let is_emptied = goes_well && self.would_be_emptied(merged.tree, commit)?;
        if goes_well && !is_emptied && self.meld(step, merged.tree, &text, is_last)? {
            return Ok(None);
        }
        let short = repo.abbreviate(commit.id)?;
        put!(text, (!step.melds()).then(|| merged.conflict_note(repo)));
        self.stop_at(commit, &text, step.melds())?;
        repo.write_state("MERGE_MSG", &text)?;
        if is_emptied {
            // `commit` refuses, and says why.
            let words = ["commit", "-n", "--amend", "--no-edit"];
            if is_last && !self.has("message-fixup") {
                repo.git(&words)?
            } else {
                repo.apart(to_errors, |repo| repo.git(&words))?
            };
        } else if !merged.is_clean() {
            repo.print(&merged.report).and_then(|()| repo.flush())?;
            tell!(repo, "error: could not apply ", short, "... ", first_line(commit.message()));
            repo.advise("mergeConflict", RESOLVE);
        } else if is_redundant {
            repo.write_ref("CHERRY_PICK_HEAD", commit.id, None, b"")?;
            explain_empty_pick(repo);

            repo.apart(to_errors, |repo| repo.git(&["status", "--long"]))?;
        }
        tell!(repo, "Could not apply ", short, "... ", step.rest);
        Ok(Some(1))
    }

    /// Whether melding `commit`, which gives `tree`, undoes all that HEAD has changed.
    fn would_be_emptied(&self, tree: Id, commit: &Commit) -> Result<bool> {
        let (repo, head) = (self.repo, self.repo.node(self.head()?)?);
        let is_empty = commit.tree == repo.tree_of(commit.parents.first().copied())?;
        Ok(!is_empty
            && tree != head.tree
            && head.parents.len() < 2
            && tree == repo.tree_of(head.parents.first().copied())?)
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
                "update-ref" => self.note_move(&string(&step.rest))?,
                _ => {}
            }
            return Ok((step.verb == "break").then_some(0));
        };
        if let Some(status) = self.apply(step, &commit, is_last)? {
            return Ok(Some(status));
        }
        let made = repo.commit(self.head()?)?;
        if step.verb == "reword" && !self.commit_by_command("reword", &made.author(), &[b"--amend", b"-e"])? {
            self.stop_at(&commit, made.message(), true)?;
            self.tell_of_amending();
            return Ok(Some(1));
        } else if step.verb == "edit" {
            self.stop_at(&commit, made.message(), true)?;
            tell!(repo, "Stopped at ", repo.abbreviate(commit.id)?, "...  ", step.rest);
            self.tell_of_amending();
            return Ok(Some(0));
        }
        self.note_rewritten(commit.id, is_last).map(|()| None)
    }

    fn tell_of_amending(&self) {
        tell!(self.repo, "You can amend the commit now, with\n\n  git commit --amend \n");
        tell!(self.repo, "Once you are satisfied with your changes, run\n\n  git rebase --continue");
    }

    fn finish(&self) -> Result<u8> {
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
            crate::commands::notes::after_rewrite(repo, "rebase", &list)?;
        }
        crate::commands::stash::restore_autostash(repo, super::AUTOSTASH)?;
        if !is_quiet {
            tell!(repo, "Successfully rebased and updated ", branch, ".");
        }
        let has_moved_all = self.make_moves()?;
        self.end().map(|()| u8::from(!has_moved_all))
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
            // The lists are written before the step runs, so that `--continue` goes on after it if it stops.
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
                // The command may have edited the list.
                Ok(None) if step.verb == "exec" => steps = self.read_todo(PLEASE_MEND)?,
                Ok(None) => {}
                Ok(Some(status)) if step.verb == "exec" && self.has("reschedule-failed-exec") => {
                    return self.write_todo(&[vec![step], steps].concat()).map(|()| status);
                }
                Ok(Some(status)) => return Ok(status),
                // Unlike a conflict, this leaves nothing to finish by hand. The step must run again, or it is lost.
                Err(error) => {
                    repo.complain(&error);
                    let line = step.text(repo, false)?;
                    self.write_todo(&[vec![step], steps].concat())?;
                    repo.hint(&cat!("Could not execute the todo command\n\n    ", line, "\nIt has been rescheduled; To edit the command before continuing, please\nedit the todo list first:\n\n    git rebase --edit-todo\n    git rebase --continue"));
                    return Ok(1);
                }
            }
        }
        self.finish()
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
        let (steps, tree, amended) = (self.read_todo(PLEASE_MEND)?, index.tree(repo)?, self.id("amend")?);
        let (stopped, goes_on) = (self.id("stopped-sha")?, steps.first().is_some_and(Step::melds));
        if tree != head.tree || (repo.has_state("MERGE_HEAD") && self.has("message")) {
            // HEAD has moved since the stop, so amending would put what is staged into some other commit.
            if amended.is_some_and(|id| id != head.id) {
                fail!(
                    1,
                    "\nYou have uncommitted changes in your working tree. Please, commit them\nfirst and then run 'git rebase --continue' again."
                );
            }
            let author = self.read("author-script")?.and_then(|script| parse_author_script(repo, &script));
            let Some(author) = author.filter(|_| self.has("message")) else { fail!(1, STAGED) };
            let file = repo.git_path("rebase-merge/message");
            let amend: &[u8] = if amended.is_some() { b"--amend" } else { b"--no-amend" };
            repo.remove_state("CHERRY_PICK_HEAD")?;
            if !self.commit_by_command("continue", &author, &[b"-n", b"-e", amend, b"-F", &file])? {
                fail!(1, "could not commit staged changes.");
            }
            self.remove(CHAIN_FILES)?;
        } else if amended == Some(head.id) && stopped.is_some() && self.has("current-fixups") {
            repo.remove_state("MERGE_MSG")?;
            self.shorten_chain(goes_on)?;
        } else if !goes_on {
            self.remove(CHAIN_FILES)?;
        }
        stopped.map_or(Ok(()), |old| self.note_rewritten(old, !goes_on))?;
        repo.clear_merge_state()?;
        self.perform(steps)
    }
}
