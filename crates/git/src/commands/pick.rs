//! `cherry-pick` and `revert`.

use super::status::progress::sequence_in_progress;
use super::{commit, stash};
use crate::args::Item;
use crate::history::pretty::{Pretty, Shown};
use crate::history::selection::Selection;
use crate::history::walk::Walk;
use crate::merge::{MergeOptions, Merged};
use crate::message;
use crate::prelude::*;

const OPTIONS: &str =
    "quit continue abort skip n|no-commit e|edit s|signoff m|mainline= strategy= X|strategy-option= no-gpg-sign
    cleanup= no-rerere-autoupdate";

/// The options of `log` that choose commits here too.
const CHOOSING: &str = "# max-count= no-merges first-parent stdin author= grep= after|since= before|until= not reverse";

pub const COMMANDS: &[Builtin] = &[
    Builtin {
        name: "cherry-pick",
        summary: "Repeat the changes of commits here",
        usage: "cherry-pick [-n] [-x] [-m <parent>] [<options>] <commit>...\ncherry-pick (--continue | --skip | --abort | --quit)",
        needs: Needs::WorkTree,
        options: &[OPTIONS, "x ff allow-empty allow-empty-message keep-redundant-commits empty=", CHOOSING],
        run: |repo, args| Sequence { repo, args: args.clone(), command: "cherry-pick" }.run(),
    },
    Builtin {
        name: "revert",
        summary: "Undo the changes of commits with new ones",
        usage: "revert [-n] [--no-edit] [-m <parent>] [<options>] <commit>...\nrevert (--continue | --skip | --abort | --quit)",
        needs: Needs::WorkTree,
        options: &[OPTIONS, "reference", CHOOSING],
        run: |repo, args| Sequence { repo, args: args.clone(), command: "revert" }.run(),
    },
];

/// Each option that `sequencer/opts` keeps, and its key there.
const SAVED: [(&str, &str); 12] = [
    ("cleanup", "default-msg-cleanup"),
    ("no-commit", "no-commit"),
    ("edit", "edit"),
    ("signoff", "signoff"),
    ("x", "record-origin"),
    ("ff", "allow-ff"),
    ("mainline", "mainline"),
    ("strategy-option", "strategy-option"),
    ("allow-empty", "allow-empty"),
    ("allow-empty-message", "allow-empty-message"),
    ("keep-redundant-commits", "keep-redundant-commits"),
    ("empty", "empty"),
];

/// Merges into the index and the work tree what `commit` changes since `parent`, or the opposite.
pub fn replay(repo: &Repo, commit: &Commit, parent: Option<Id>, undoes: bool, extra: &[String]) -> Result<Merged> {
    let name = cat!(repo.abbreviate(commit.id)?, " (", first_line(commit.message()), ")");
    let mut index = repo.lock_index()?;
    let ours = index.tree(repo)?;
    let (mut trees, mut labels) = (
        [repo.tree_of(parent)?, ours, commit.tree],
        [if parent.is_some() { cat!("parent of ", name) } else { cat!("(empty tree)") }, cat!("HEAD"), name],
    );
    if undoes {
        trees.swap(0, 2);
        labels.swap(0, 2);
    }
    let merged = repo.merge_trees(trees, &MergeOptions::new(repo, labels, extra)?)?;
    repo.check_out_merge(&mut index, ours, &merged)?;
    index.save(repo).map(|()| merged)
}

/// Runs the hooks that see the message of a commit that git makes by itself, and the editor if it `edits`.
pub fn review_message(repo: &Repo, text: &[u8], edits: bool) -> Result<Vec<u8>> {
    if !edits && !repo.has_hook("prepare-commit-msg") {
        return Ok(text.to_vec());
    }
    let text = commit::finish_message(
        repo,
        "COMMIT_EDITMSG",
        text,
        edits.then(|| commit::editing_notes(repo)).as_deref(),
        &[b"message"],
        edits,
        &[],
    )?;
    match if edits { repo.without_comments(&text) } else { text } {
        text if text.is_empty() && edits => fail!(1, "Aborting commit due to empty commit message."),
        text => Ok(text),
    }
}

/// Moves HEAD, the index and the work tree to a commit, keeping local changes.
pub fn fast_forward(repo: &Repo, to: Id, log: &[u8]) -> Result {
    let mut index = repo.lock_index()?;
    repo.switch_trees(&mut index, repo.head_tree()?, repo.node(to)?.tree, "merge")?;
    index.save(repo)?;
    repo.update_ref("HEAD", to, log)
}

struct Sequence<'r> {
    repo: &'r Repo,
    args: Args,
    command: &'static str,
}

impl Sequence<'_> {
    fn parent(&self, commit: &Commit) -> Result<Option<Id>> {
        match (self.args.number::<usize>("mainline")?, commit.parents.len()) {
            (None, 2..) => fail!(128, "commit ", commit.id, " is a merge but no -m option was given."),
            (Some(number), count) if !(1..=count.max(1)).contains(&number) => {
                fail!(128, "commit ", commit.id, " does not have parent ", number)
            }
            (number, _) => Ok(commit.parents.get(number.unwrap_or(1) - 1).copied()),
        }
    }

    fn message(&self, commit: &Commit, parent: Option<Id>) -> Result<Vec<u8>> {
        let mut text = commit.message().to_vec();
        if self.command == "revert" {
            let subject = first_line(&text);
            // Reverting a revert gives `Reapply "..."`. As in git, a subject with nested reverts is only wrapped again.
            let title = subject
                .strip_prefix(b"Revert \"")
                .filter(|rest| !rest.starts_with(b"Revert \""))
                .map_or_else(|| cat!("Revert \"", subject, "\""), |rest| cat!("Reapply \"", rest));
            let is_cited = self.args.flag("reference").unwrap_or(self.repo.config().is_on("revert.reference"));
            let name = |id: Id| {
                let mut pretty = Pretty::default();
                pretty.set_format(self.repo, if is_cited { b"reference" } else { b"%H" }, 0)?;
                pretty.body(self.repo, &Shown::new(self.repo.commit(id)?))
            };
            let undone = parent.filter(|_| commit.parents.len() > 1).map(name).transpose()?;
            text = cat!(
                if is_cited { cat!("# *** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***") } else { title },
                "\n\nThis reverts commit ",
                name(commit.id)?,
                undone.map(|parent| cat!(", reversing\nchanges made to ", parent)),
                ".\n"
            );
        } else if self.args.has("x") {
            crate::trailers::append(&mut text, &cat!("(cherry picked from commit ", commit.id, ")"));
        }
        if self.args.has("signoff") {
            self.repo.sign_off(&mut text)?;
        }
        Ok(text)
    }

    fn require_clean_index(&self, head: Option<Id>) -> Result {
        let (repo, index) = (self.repo, self.repo.index()?);
        repo.refuse_conflicts(&index, if self.command == "revert" { "Reverting" } else { "Cherry-picking" })
            .map_err(|_| Error::Exit(128))?;
        if !self.args.has("no-commit") && index.tree(repo)? != repo.tree_of(head)? {
            fail!(
                128,
                "your local changes would be overwritten by ",
                self.command,
                ".\nhint: commit your changes or stash them to proceed."
            );
        }
        Ok(())
    }

    /// Says whether to go on to the next.
    fn pick(&self, id: Id) -> Result<bool> {
        let (repo, args, command, undoes) = (self.repo, &self.args, self.command, self.command == "revert");
        let (commit, head, commits) = (repo.commit(id)?, repo.head()?, !args.has("no-commit"));
        self.require_clean_index(head)?;
        let parent = self.parent(&commit)?;
        if args.has("ff") && parent == head {
            return fast_forward(repo, id, &cat!(command, ": fast-forward")).map(|()| true);
        }
        let merged = replay(
            repo,
            &commit,
            parent,
            undoes,
            &args.values("strategy-option").into_iter().map(string).collect::<Vec<_>>(),
        )?;
        let text = self.message(&commit, parent)?;
        repo.print(&merged.report).and_then(|()| repo.flush())?;
        repo.write_state("MERGE_MSG", &cat!(text, merged.conflict_note(repo)))?;
        // As in git, `revert -n` leaves `REVERT_HEAD`, but `cherry-pick -n` leaves no `CHERRY_PICK_HEAD`.
        if if undoes { !commits || !merged.is_clean() } else { commits } {
            repo.write_ref(if undoes { "REVERT_HEAD" } else { "CHERRY_PICK_HEAD" }, id, None, b"")?;
        }
        if !merged.is_clean() {
            tell!(
                repo,
                "error: could not ",
                if undoes { "revert " } else { "apply " },
                repo.abbreviate(id)?,
                "... ",
                first_line(commit.message())
            );
            let advice = match commits {
                true => {
                    "After resolving the conflicts, mark them with\n\"git add/rm <pathspec>\", then run\n\"git @ --continue\".\nYou can instead skip this commit with \"git @ --skip\".\nTo abort and get back to the state before \"git @\",\nrun \"git @ --abort\"."
                }
                false => {
                    "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'"
                }
            };
            repo.advise("mergeConflict", advice.replace('@', command).as_bytes());
        }
        if !merged.is_clean() || !commits {
            return Ok(merged.is_clean());
        }
        let was_empty = commit.tree == repo.tree_of(parent)?;
        let may_be_empty = args.has("keep-redundant-commits")
            || args.value("empty") == Some(b"keep")
            || (was_empty && args.has("allow-empty"));
        if merged.tree == repo.tree_of(head)? && !may_be_empty {
            if !was_empty && args.value("empty") == Some(b"drop") {
                tell!(repo, "dropping ", id, " ", first_line(commit.message()), " -- patch contents already upstream");
                return repo.remove_state("CHERRY_PICK_HEAD MERGE_MSG").map(|()| true);
            }
            // `commit` refuses the empty commit, and prints the status and the advice on how to go on.
            return Ok(repo.git(&["commit", "-n", "--no-edit"])? == 0);
        }
        if args.has("edit") {
            let mut words = vec![cat!("commit"), cat!("-n"), cat!("-e"), cat!("--allow-empty"), cat!("--no-gpg-sign")];
            words.extend(args.value("cleanup").map(|mode| cat!("--cleanup=", mode)));
            let repo = repo.acting_as(&repo.reflog_action(command))?;
            return Ok(repo.git(&words).unwrap_or_else(|error| repo.complain(&error)) == 0);
        }
        let text = match (review_message(repo, &text, false)?, args.value("cleanup")) {
            (text, None | Some(b"verbatim")) => text,
            (text, Some(b"strip")) => repo.without_comments(&text),
            (text, Some(b"default" | b"whitespace" | b"scissors")) => message::tidy(&text, None),
            (_, Some(other)) => die!("Invalid cleanup mode ", other),
        };
        let new = repo.write_commit(
            merged.tree,
            head.as_slice(),
            &if undoes { repo.author()? } else { commit.author() },
            &text,
        )?;
        repo.write_ref(
            &repo.follow_ref("HEAD")?.0,
            new,
            Some(head.unwrap_or_default()),
            &cat!(repo.reflog_action(command), ": ", first_line(&text)),
        )?;
        repo.remove_state("CHERRY_PICK_HEAD MERGE_MSG")?;
        repo.hook("post-commit", &[])?;
        commit::print_summary(repo, new, false, true).map(|()| true)
    }

    fn pick_all(&self, commits: &[Id], is_saved: bool) -> Result<u8> {
        let repo = self.repo;
        let line =
            |&id: &Id| Ok(cat!(if self.command == "revert" { "revert " } else { "pick " }, repo.one_line(id)?, "\n"));
        let todo = commits.iter().map(line).collect::<Result<Vec<_>>>()?;
        for (at, &id) in commits.iter().enumerate() {
            if is_saved {
                // Saved before each pick, with that pick as the first line, which `resume` relies on.
                repo.write_state("sequencer/todo", &todo[at..].concat())?;
                repo.write_state("sequencer/abort-safety", &cat!(repo.head()?, "\n"))?;
            }
            match self.pick(id) {
                Ok(true) => {}
                Ok(false) => return Ok(1),
                Err(error) => {
                    repo.complain(&error);
                    die!(self.command, " failed");
                }
            }
        }
        if is_saved {
            repo.remove_state("sequencer")?;
        }
        Ok(0)
    }

    fn start(&self) -> Result<u8> {
        let (repo, mut args) = (self.repo, self.args.clone());
        commit::refuse_signing(repo, &args, "commit.gpgsign")?;
        if args.operands().is_empty() && !args.has("stdin") {
            return Err(args.misuse(b"a commit is needed"));
        }
        if let Some(strategy) = args.text("strategy").filter(|name| name != "ort" && name != "recursive") {
            die!("--strategy=", strategy, " is not supported here");
        }
        args.items.retain(|item| item.name.is_empty() || CHOOSING.split([' ', '|', '=']).any(|name| name == item.name));
        args.items.iter_mut().filter(|item| item.bytes() == b"-").for_each(|item| item.value = Some(cat!("@{-1}")));
        args.items.push(Item { name: "--", value: None, on: true });
        let selection = Selection::parse(repo, &args)?;
        let is_range = selection.max_count.is_some() || selection.starts.iter().any(|start| start.is_hidden);
        // A range is picked oldest first but reverted newest first. Commits named one by one keep the order given.
        let commits = Walk::new(
            repo,
            &Selection {
                no_walk: (!is_range).then_some(false),
                reverse: selection.reverse ^ (is_range && self.command != "revert"),
                ..selection
            },
        )?
        .collect::<Result<Vec<_>>>()?;
        let is_saved = is_range || commits.len() > 1;
        if commits.is_empty() {
            tell!(repo, "error: empty commit set passed");
            die!(self.command, " failed");
        }
        if is_saved {
            if let Some(other) = sequence_in_progress(repo)? {
                tell!(
                    repo,
                    "error: ",
                    other,
                    " is already in progress\nhint: try \"git ",
                    other,
                    " (--continue | --abort | --quit)\""
                );
                die!(self.command, " failed");
            }
            repo.write_state("sequencer/head", &cat!(repo.head()?.unwrap_or_default(), "\n"))?;
            let saved = self
                .args
                .items
                .iter()
                .filter_map(|item| Some((SAVED.iter().find(|saved| saved.0 == item.name)?.1, item)));
            let lines: Vec<u8> = saved
                .flat_map(|(key, item)| {
                    cat!("\t", key, " = ", item.value.clone().unwrap_or_else(|| cat!(item.on)), "\n")
                })
                .collect();
            repo.write_state("sequencer/opts", &cat!("[options]\n", lines))?;
        }
        self.pick_all(&commits, is_saved)
    }

    /// Goes on after the first line of the saved list, which is done or skipped.
    fn resume(&mut self) -> Result<u8> {
        let repo = self.repo;
        let Some(todo) = repo.read_state("sequencer/todo")? else { return Ok(0) };
        // Checked before the list moves on, or `--skip` and `--abort` would take the user's work for a pick's.
        self.require_clean_index(repo.head()?).map_err(|error| {
            repo.complain(&error);
            fatal!(self.command, " failed")
        })?;
        for setting in
            crate::config::File::parse(repo.read_state("sequencer/opts")?.unwrap_or_default(), b"opts", "local")?
                .settings
        {
            let name = SAVED.iter().find(|saved| setting.key.strip_prefix("options.") == Some(saved.1));
            self.args.items.extend(name.map(|saved| Item {
                name: saved.0,
                on: setting.bytes() != b"false",
                value: setting.value,
            }));
        }
        let commits = todo
            .lines()
            .skip(1)
            .filter_map(|line| fields(line).nth(1))
            .map(|name| repo.commit_named(name))
            .collect::<Result<Vec<_>>>()?;
        self.pick_all(&commits, true)
    }

    fn refuse(&self, why: &[u8]) -> Error {
        tell!(self.repo, "error: ", why);
        fatal!(self.command, " failed")
    }

    /// Whether the user has moved HEAD since the sequence stopped, so that a reset could drop their work.
    fn has_moved(&self) -> Result<bool> {
        let stopped_at = self.repo.state_line("sequencer/abort-safety")?.and_then(|id| Id::parse(id.as_bytes()));
        Ok(stopped_at != self.repo.head()?)
    }

    fn skip(&self) -> Result {
        let (repo, command) = (self.repo, self.command);
        if !repo.has_state(if command == "revert" { "REVERT_HEAD" } else { "CHERRY_PICK_HEAD" }) {
            if sequence_in_progress(repo)? != Some(command) {
                return Err(self.refuse(&cat!("no ", command, " in progress")));
            }
            if self.has_moved()? {
                let error = self.refuse(b"there is nothing to skip");
                if repo.wants_advice("resolveConflict") {
                    repo.hint(&cat!("have you committed already?\ntry \"git ", command, " --continue\""));
                }
                return Err(error);
            }
        }
        match repo.git(&["reset", "--merge", &repo.head()?.unwrap_or_default().to_string()])? {
            0 => Ok(()),
            _ => Err(self.refuse(b"failed to skip the commit")),
        }
    }

    /// `start` is where the sequence began. A single pick has none.
    fn abort(&self, start: Option<String>) -> Result<u8> {
        let (repo, is_sequence) = (self.repo, start.is_some());
        let target = start.or(repo.head()?.map(|id| id.to_string())).unwrap_or_default();
        if is_sequence && self.has_moved()? {
            tell!(repo, "warning: You seem to have moved HEAD. Not rewinding, check your HEAD!");
        } else if let status @ 1.. = repo.git(&["reset", "--merge", &target])? {
            return if is_sequence { Err(fatal!(self.command, " failed")) } else { Ok(status) };
        }
        repo.remove_state("sequencer").map(|()| 0)
    }

    fn run(mut self) -> Result<u8> {
        let repo = self.repo;
        let Some(action) = self.args.choice("quit continue abort skip") else { return self.start() };
        let (is_stopped, start) =
            (repo.has_state("CHERRY_PICK_HEAD") || repo.has_state("REVERT_HEAD"), repo.state_line("sequencer/head")?);
        match action {
            "quit" => return repo.remove_state("sequencer").and_then(|()| stash::abandon_merge(repo)).map(|()| 0),
            "skip" => self.skip()?,
            _ if !is_stopped && start.is_none() => return Err(self.refuse(b"no cherry-pick or revert in progress")),
            "abort" => return self.abort(start),
            _ if sequence_in_progress(repo)?.is_some_and(|other| other != self.command) => {
                return Err(self.refuse(&cat!(
                    "cannot ",
                    self.command,
                    " during a ",
                    sequence_in_progress(repo)?,
                    "."
                )));
            }
            _ if is_stopped
                && repo.git(&[
                    "commit",
                    if self.args.has("edit") { "--edit" } else { "--no-edit" },
                    "--cleanup=strip",
                ])? != 0 =>
            {
                return Ok(1);
            }
            _ => {}
        }
        self.resume()
    }
}
