//! `rebase`. All its state is in `rebase-merge`, in git's own files, so that either git can go on with it.

mod melding;
mod merges;
mod moved_refs;
mod plan;
mod steps;

use self::plan::Step;
pub use self::steps::{author_script, parse_author_script};
use super::{checkout, stash};
use crate::prelude::*;

pub const COMMANDS: &[Builtin] = &[Builtin {
    name: "rebase",
    summary: "Replay commits on another base",
    usage: "rebase [-i] [<options>] [--exec <command>] [--onto <new-base> | --keep-base] [<upstream> [<branch>]]\nrebase [-i] [<options>] [--onto <new-base>] --root [<branch>]\nrebase (--continue | --abort | --skip | --quit | --edit-todo | --show-current-patch)",
    needs: Needs::WorkTree,
    options: &["onto= keep-base no-verify q|quiet v|verbose n|no-stat stat signoff committer-date-is-author-date
        ignore-date|reset-author-date f|no-ff|force-rebase continue skip abort quit edit-todo show-current-patch
        m|merge i|interactive empty= k|keep-empty autosquash update-refs autostash x|exec= fork-point s|strategy=
        X|strategy-option= root reapply-cherry-picks no-gpg-sign r|rebase-merges=?
        ignore-whitespace reschedule-failed-exec allow-empty-message no-rerere-autoupdate"],
    run,
}];

const AUTOSTASH: &str = "rebase-merge/autostash";

/// The files of a rebase that is under way.
struct State<'r> {
    repo: &'r Repo,
}

impl State<'_> {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.repo.read_state(&format!("rebase-merge/{name}"))
    }

    fn line(&self, name: &str) -> Result<String> {
        Ok(self.repo.state_line(&format!("rebase-merge/{name}"))?.unwrap_or_default())
    }

    fn id(&self, name: &str) -> Result<Option<Id>> {
        Ok(Id::parse(self.line(name)?.as_bytes()))
    }

    fn has(&self, name: &str) -> bool {
        self.repo.has_state(&format!("rebase-merge/{name}"))
    }

    fn write(&self, name: &str, data: &[u8]) -> Result {
        self.repo.write_state(&format!("rebase-merge/{name}"), data)
    }

    fn remove(&self, names: &str) -> Result {
        names.split(' ').try_for_each(|name| self.repo.remove_state(&format!("rebase-merge/{name}")))
    }

    /// A line for the reflog.
    fn log(&self, step: &str, text: &[u8]) -> Vec<u8> {
        cat!(self.repo.reflog_action("rebase"), " (", step, "): ", text)
    }

    fn head(&self) -> Result<Id> {
        self.repo.head()?.ok_or_else(|| fatal!("Cannot read HEAD"))
    }

    fn end(&self) -> Result {
        stash::restore_autostash(self.repo, AUTOSTASH)?;
        self.repo.remove_state("rebase-merge REBASE_HEAD refs/rewritten")
    }

    fn abort(&self) -> Result {
        let (repo, branch) = (self.repo, self.line("head-name")?);
        let original = self.id("orig-head")?.ok_or_else(|| fatal!("invalid orig-head"))?;
        let (mut index, tree) = (repo.lock_index()?, repo.node(original)?.tree);
        if let Err(error) = repo.protect_untracked(&mut index, tree) {
            repo.complain(&error);
            die!("could not move back to ", original);
        }
        repo.reset_hard(&mut index, tree)?;
        index.save(repo)?;
        if branch.starts_with("refs/") {
            let log = self.log("abort", &cat!("returning to ", branch));
            repo.write_ref(&branch, original, None, &log)?;
            repo.write_symbolic_ref("HEAD", &branch, Some(&log))?;
        } else {
            repo.write_ref("HEAD", original, None, &self.log("abort", &cat!("returning to ", original)))?;
        }
        stash::abandon_merge(repo).and_then(|()| self.end())
    }
}

/// Fails with `status` if there are local changes, which would stand in the way of `doing`.
pub fn require_clean(repo: &Repo, doing: &str, hint: Option<&str>, status: u8) -> Result {
    let (mut index, all) = (repo.index()?, Pathspec::default());
    let has_unstaged = repo.unstaged_changes(&mut index, &all)?.iter().any(|change| change.new.mode != Mode::Submodule);
    let has_staged = !repo.staged_changes(repo.head_tree()?, &index, &all)?.is_empty();
    if has_unstaged {
        tell!(repo, "error: cannot ", doing, ": You have unstaged changes.");
    }
    if has_staged {
        tell!(
            repo,
            "error: ",
            if has_unstaged { cat!("additionally, your") } else { cat!("cannot ", doing, ": Your") },
            " index contains uncommitted changes."
        );
    }
    match hint {
        _ if !has_unstaged && !has_staged => Ok(()),
        Some(hint) => fail!(status, hint),
        None => Err(Error::Exit(status)),
    }
}

/// What to say when a branch has no upstream for `command` to use.
pub fn missing_upstream(repo: &Repo, verb: &str, command: &str, operands: &str) -> Result<Vec<u8>> {
    let (branch, remotes) = (repo.branch()?, repo.remotes());
    let remote = if remotes.len() == 1 { &remotes[0] } else { "<remote>" };
    let lead = if branch.is_some() {
        "There is no tracking information for the current branch."
    } else {
        "You are not currently on a branch."
    };
    let advice = branch.map(|branch| cat!("If you wish to set tracking information for this branch you can do so with:\n\n    git branch --set-upstream-to=", remote, "/<branch> ", branch, "\n\n"));
    Ok(cat!(
        lead,
        "\nPlease specify which branch you want to ",
        verb,
        ".\nSee git-",
        command,
        "(1) for details.\n\n    git ",
        command,
        " ",
        operands,
        "\n\n",
        advice
    ))
}

/// What is to be replayed, and where.
struct Job {
    /// The full name of the branch, unless HEAD is detached.
    branch: Option<String>,
    tip: Id,
    upstream: Option<Id>,
    fork_point: Option<Id>,
    onto: Id,
    onto_name: String,
}

impl Job {
    fn parse(repo: &Repo, args: &Args) -> Result<Self> {
        let mut words = args.words().into_iter();
        let upstream_name = match if args.has("root") { None } else { words.next() } {
            Some(name) => Some(if name == "-" { "@{-1}".to_owned() } else { name }),
            None if args.has("root") => None,
            None => match repo.branch()?.and_then(|branch| repo.upstream(&branch)) {
                None => {
                    return repo
                        .print(&missing_upstream(repo, "rebase against", "rebase", "'<branch>'")?)
                        .and(Err(Error::Exit(1)));
                }
                found => found,
            },
        };
        let upstream = upstream_name
            .as_ref()
            .map(|name| repo.resolve_commit(name)?.ok_or_else(|| fatal!("invalid upstream '", name, "'")))
            .transpose()?;
        let (branch, tip) = match words.next() {
            None => (repo.head_ref()?, repo.head()?.ok_or_else(|| fatal!("Could not resolve HEAD to a commit"))?),
            Some(name) => match repo.ref_id(&format!("refs/heads/{name}"))? {
                Some(id) => (Some(format!("refs/heads/{name}")), id),
                None => {
                    (None, repo.resolve_commit(&name)?.ok_or_else(|| fatal!("no such branch/commit '", name, "'"))?)
                }
            },
        };
        branch.as_ref().map_or(Ok(()), |branch| checkout::refuse_if_elsewhere(repo, branch))?;
        let base = |name: &str| match name.split_once("...") {
            Some((one, other)) => {
                let [one, other] =
                    [one, other].map(|name| repo.commit_named(if name.is_empty() { "HEAD" } else { name }));
                repo.merge_bases(one?, &[other?])?
                    .pop()
                    .ok_or_else(|| fatal!("'", name, "': need exactly one merge base"))
            }
            None => repo.resolve_commit(name)?.ok_or_else(|| fatal!("Does not point to a valid commit '", name, "'")),
        };
        let onto_name = args.text("onto").or_else(|| {
            upstream_name.clone().map(|name| if args.has("keep-base") { format!("{name}...{tip}") } else { name })
        });
        let onto =
            onto_name.as_deref().map_or_else(|| repo.write_commit(Id::EMPTY_TREE, &[], &repo.author()?, b""), base)?;
        let uses_fork_point = args.flag("fork-point").unwrap_or(args.operands().is_empty() && !args.has("keep-base"));
        let fork_point = upstream_name
            .filter(|_| uses_fork_point)
            .map(|name| super::refs::fork_point(repo, &name, tip))
            .transpose()?
            .flatten();
        Ok(Self { branch, tip, upstream, fork_point, onto, onto_name: onto_name.unwrap_or_else(|| onto.to_string()) })
    }

    /// Whether replaying would give the same commits.
    fn is_done(&self, repo: &Repo) -> Result<bool> {
        let Some(upstream) = self.upstream else { return Ok(false) };
        let is_based = repo.merge_bases(upstream, &[self.tip])? == [self.onto]
            && self.fork_point.is_none_or(|fork| fork == self.onto);
        Ok(is_based
            && repo
                .commits_between(&[self.onto], &[self.tip])?
                .iter()
                .all(|&id| repo.node(id).is_ok_and(|node| node.parents.len() == 1)))
    }

    fn save(&self, state: &State, args: &Args) -> Result {
        state.write("head-name", &cat!(self.branch.as_deref().unwrap_or("detached HEAD"), "\n"))?;
        state.write("onto", &cat!(self.onto, "\n"))?;
        state.write("orig-head", &cat!(self.tip, "\n"))?;
        let empty = args.value("empty").unwrap_or(if args.has("interactive") {
            b"stop"
        } else if args.has("exec") {
            b"keep"
        } else {
            b"drop"
        });
        let reschedules =
            args.flag("reschedule-failed-exec").unwrap_or(state.repo.config().is_on("rebase.reschedulefailedexec"));
        let marks = [
            ("interactive", true),
            ("reschedule-failed-exec", reschedules),
            ("no-reschedule-failed-exec", !reschedules),
            ("quiet", args.has("quiet")),
            ("verbose", args.has("verbose")),
            ("signoff", args.has("signoff")),
            ("drop_redundant_commits", empty == b"drop"),
            ("keep_redundant_commits", empty == b"keep"),
            ("force", args.has("force-rebase")),
            ("cdate_is_adate", args.has("committer-date-is-author-date")),
            ("ignore_date", args.has("reset-author-date")),
        ];
        marks.iter().filter(|mark| mark.1).try_for_each(|mark| state.write(mark.0, b""))?;
        let mut extra = args.values("strategy-option");
        extra.extend(args.has("ignore-whitespace").then_some(&b"ignore-space-change"[..]));
        if !extra.is_empty() {
            state.write("strategy", b"ort\n")?;
            state.write(
                "strategy_opts",
                &extra.iter().flat_map(|option| cat!(" \"", option, "\"")).collect::<Vec<_>>(),
            )?;
        }
        if args.has("root") && !args.has("onto") { state.write("squash-onto", &cat!(self.onto, "\n")) } else { Ok(()) }
    }
}

fn begin(state: &State, args: &Args, job: &Job) -> Result<Option<Vec<Step>>> {
    let repo = state.repo;
    if args.flag("autostash").unwrap_or(repo.config().is_on("rebase.autostash")) {
        stash::autostash(repo, AUTOSTASH)?;
    }
    repo.index()?.unmerged().iter().try_for_each(|path| repo.print(&cat!(path, ": needs merge\n")))?;
    repo.flush()?;
    require_clean(repo, "rebase", Some("Please commit or stash them."), 1)?;
    let is_forced = args.any("force-rebase signoff committer-date-is-author-date reset-author-date");
    if !args.any("interactive exec autosquash") && job.is_done(repo)? {
        let name = job
            .branch
            .as_deref()
            .map_or_else(|| "HEAD".to_owned(), |name| format!("Current branch {}", short_name(name)));
        if !is_forced && (repo.head_ref()?, repo.head()?) != (job.branch.clone(), Some(job.tip)) {
            repo.git(&[
                "checkout",
                "-q",
                &job.branch.as_deref().map_or_else(|| job.tip.to_string(), |name| short_name(name).to_owned()),
            ])?;
        }
        if !args.has("quiet") {
            say!(repo, name, " is up to date", is_forced.then_some(", rebase forced"), ".");
            repo.flush()?;
        }
        if !is_forced {
            return Ok(None);
        }
    }
    if !args.has("no-verify") && !repo.hook("pre-rebase", &args.operands())? {
        die!("The pre-rebase hook refused to rebase.");
    }
    let shows_stat = args.any("stat verbose") || (repo.config().is_on("rebase.stat") && !args.any("no-stat quiet"));
    if let Some(base) = repo.merge_bases(job.onto, &[job.tip])?.pop().filter(|_| shows_stat) {
        repo.print(&cat!(args.has("verbose").then(|| cat!("Changes from ", base, " to ", job.onto, ":\n"))))?;
        repo.print(&crate::diff::options::DiffOptions::default().with_stat().between(
            repo,
            repo.node(base)?.tree,
            repo.node(job.onto)?.tree,
        )?)?;
    }
    job.save(state, args)?;
    let mut steps = plan::make(repo, args, job)?;
    if args.has("interactive") {
        match state.edit_todo(Some(&steps), Some(job))? {
            Ok(edited) if edited.is_empty() => fail!(1, "nothing to do"),
            Ok(edited) => steps = edited,
            // The list can be mended, so the rebase stays begun.
            Err(error) => return state.detach(job, job.onto).and(Err(error)),
        }
    }
    steps.retain(|step| !step.is_remark());
    state.plan_moves(&steps)?;
    let mut start = job.onto;
    // What would change nothing is done at once: leading drops, and picks that are in place.
    while let Some(step) = steps.first().filter(|_| !is_forced) {
        let id = match (step.verb, step.id) {
            ("drop", _) => start,
            ("pick", Some(id)) if repo.node(id)?.parents == [start] => id,
            _ => break,
        };
        repo.append_state("rebase-merge/done", &steps.remove(0).text(repo, false)?)?;
        start = id;
        if steps.first().is_some_and(Step::melds) {
            state.write("rewritten-pending", &cat!(id, "\n"))?;
        }
    }
    state.write_todo(&steps)?;
    state.detach(job, start).map(|()| Some(steps))
}

impl State<'_> {
    fn detach(&self, job: &Job, at: Id) -> Result {
        let (repo, old) = (self.repo, self.head()?);
        let mut index = repo.lock_index()?;
        if repo
            .switch_trees(&mut index, repo.head_tree()?, repo.node(at)?.tree, "checkout")
            .inspect_err(|error| _ = repo.complain(error))
            .is_err()
        {
            fail!(1, "could not detach HEAD");
        }
        index.save(repo)?;
        repo.write_ref("ORIG_HEAD", job.tip, None, b"")?;
        repo.write_ref("HEAD", at, None, &self.log("start", &cat!("checkout ", job.onto_name)))?;
        self.write(
            "end",
            &cat!(
                self.read("git-rebase-todo")?.unwrap_or_default().lines().count()
                    + self.read("done")?.unwrap_or_default().lines().count(),
                "\n"
            ),
        )?;
        repo.hook("post-checkout", &[&cat!(old), &cat!(at), b"1"]).map(drop)
    }
}

fn refuse_bad_values(args: &Args) -> Result {
    if args.operands().len() > 2 - usize::from(args.has("root")) {
        return Err(args.misuse(b"too many arguments"));
    }
    if let Some(other) = args.text("empty").filter(|mode| !matches!(&**mode, "drop" | "keep" | "stop" | "ask")) {
        die!("unrecognized empty type '", other, "'; valid values are \"drop\", \"keep\", and \"stop\".");
    }
    if let Some(other) =
        args.text("rebase-merges").filter(|mode| !matches!(&**mode, "rebase-cousins" | "no-rebase-cousins"))
    {
        die!("Unknown rebase-merges mode: ", other);
    }
    match args.values("exec").into_iter().find(|command| command.contains(&b'\n') || command.trim_ascii().is_empty()) {
        Some(command) if command.contains(&b'\n') => fail!(1, "exec commands cannot contain newlines"),
        Some(_) => fail!(1, "empty exec command"),
        None => args.exclusive("keep-base onto").and_then(|()| args.exclusive("keep-base root")),
    }
}

fn run(repo: &Repo, args: &Args) -> Result<u8> {
    let state = State { repo };
    if repo.has_state("rebase-apply") {
        die!(if repo.has_state("rebase-apply/applying") {
            "It looks like 'git am' is in progress. Cannot rebase."
        } else {
            "a rebase begun with --apply is not supported here"
        });
    }
    match (args.choice("continue skip abort quit edit-todo show-current-patch"), state.has("")) {
        (Some(_), false) => die!("no rebase in progress"),
        (Some("continue"), _) => state.resume(),
        (Some("skip"), _) => {
            let mut index = repo.lock_index()?;
            if let Err(error) = repo.protect_untracked(&mut index, repo.head_tree()?) {
                repo.complain(&error);
                die!("could not discard worktree changes");
            }
            repo.reset_hard(&mut index, repo.head_tree()?).and_then(|()| index.save(repo))?;
            stash::abandon_merge(repo).and_then(|()| state.resume())
        }
        (Some("abort"), _) => state.abort().map(|()| 0),
        (Some("quit"), _) => stash::keep_autostash(repo, AUTOSTASH).and_then(|()| state.end()).map(|()| 0),
        (Some("edit-todo"), _) => {
            state.write_todo(&state.edit_todo(state.read_todo("").ok().as_deref(), None)??).map(|()| 0)
        }
        (Some(_), _) => repo.git(&["show", "REBASE_HEAD", "--"]),
        (None, true) => die!(
            "It seems that there is already a rebase-merge directory, and\nI wonder if you are in the middle of another rebase.  If that is the\ncase, please try\n\tgit rebase (--continue | --abort | --skip)\nIf that is not the case, please\n\trm -fr \"",
            repo.shown_path(&repo.git_path("rebase-merge")),
            "\"\nand run me again.  I am stopping in case you still have something\nvaluable there.\n"
        ),
        (None, false) => {
            super::commit::refuse_signing(repo, args, "commit.gpgsign")?;
            if let Some(strategy) = args.text("strategy").filter(|name| name != "ort" && name != "recursive") {
                die!("--strategy=", strategy, " is not supported here");
            }
            refuse_bad_values(args)?;
            let job = Job::parse(repo, args)?;
            match begin(&state, args, &job) {
                Ok(Some(steps)) => state.perform(steps),
                outcome if state.has("end") => outcome.map(|_| 0),
                outcome => state.end().and(outcome).map(|_| 0),
            }
        }
    }
}
