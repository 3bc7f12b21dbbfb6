//! The list of things that a rebase will do.

use super::{Job, State};
use crate::history::selection::{Order, Selection};
use crate::history::walk::{EQUIVALENT, Walk};
use crate::prelude::*;

/// Each verb, its abbreviation, and whether a commit follows.
const VERBS: [(&str, &str, bool); 13] = [
    ("pick", "p", true),
    ("reword", "r", true),
    ("edit", "e", true),
    ("squash", "s", true),
    ("fixup", "f", true),
    ("drop", "d", true),
    ("label", "l", false),
    ("reset", "t", false),
    ("merge", "m", false),
    ("exec", "x", false),
    ("break", "b", false),
    ("update-ref", "u", false),
    ("noop", "noop", false),
];

const HELP: &[u8] = b"
Commands:
p, pick <commit> = use commit
r, reword <commit> = use commit, but edit the commit message
e, edit <commit> = use commit, but stop for amending
s, squash <commit> = use commit, but meld into previous commit
f, fixup [-C | -c] <commit> = like \"squash\" but keep only the previous
                   commit's log message, or with -C only this one's
x, exec <command> = run command (the rest of the line) using shell
b, break = stop here (continue rebase later with 'git rebase --continue')
d, drop <commit> = remove commit
l, label <label> = give the current HEAD a name
t, reset <label> = go back to a label
m, merge [-C <commit> | -c <commit>] <label> = merge a label, with the message of <commit>
u, update-ref <ref> = set <ref> to this position when the rebase ends

These lines can be re-ordered; they are executed from top to bottom.

If you remove a line here THAT COMMIT WILL BE LOST.

However, if you remove everything, the rebase will be aborted.

";

#[derive(Clone, Default)]
pub struct Step {
    pub verb: &'static str,
    /// `-C` or `-c`, after `fixup` or `merge`.
    pub flag: Option<String>,
    pub id: Option<Id>,
    /// The subject, command or ref.
    pub rest: Vec<u8>,
}

impl Step {
    pub fn melds(&self) -> bool {
        matches!(self.verb, "squash" | "fixup")
    }

    pub fn text(&self, repo: &Repo, is_short: bool) -> Result<Vec<u8>> {
        let id = self.id.map(|id| repo.abbreviate_to(id, (!is_short).then_some(40))).transpose()?;
        let words = [
            Some(cat!(self.verb)),
            self.flag.as_ref().map(|flag| cat!(flag)),
            id.map(String::into_bytes),
            Some(self.rest.clone()).filter(|rest| !rest.is_empty()),
        ];
        Ok(cat!(words.into_iter().flatten().collect::<Vec<_>>().join(&b' '), "\n"))
    }

    fn parse(repo: &Repo, mut line: &[u8]) -> Result<Self> {
        let has_flag = matches!(fields(line).nth(1), Some(b"-C" | b"-c"));
        let mut word = || {
            let (word, rest) = line.split_at(line.find_byteset(b" \t").unwrap_or(line.len()));
            line = rest.trim_ascii_start();
            string(word)
        };
        let given = word();
        let Some(&(verb, _, takes_commit)) = VERBS.iter().find(|verb| verb.0 == given || verb.1 == given) else {
            fail!(1, "invalid command '", given, "'")
        };
        let mut step = Self { verb, ..Self::default() };
        step.flag = (has_flag && matches!(verb, "fixup" | "merge")).then(&mut word);
        if takes_commit || step.flag.is_some() {
            let name = word();
            step.id = Some(
                repo.resolve_commit(&name)?.ok_or_else(|| Error::Failed(1, cat!("could not parse '", name, "'")))?,
            );
        }
        Ok(Self { rest: line.to_vec(), ..step })
    }
}

/// Moves each `fixup!`, `squash!` and `amend!` commit behind the one that it names.
fn autosquash(repo: &Repo, picks: Vec<Step>) -> Result<Vec<Vec<Step>>> {
    let mut groups: Vec<Vec<Step>> = Vec::new();
    for mut step in picks {
        if step.id.is_none() {
            groups.push(vec![step]);
            continue;
        }
        let subject = step.rest.clone();
        let mut target = &subject[..];
        // Marks can pile up, as in `squash! fixup! Subject`. The first gives the verb, and the rest are skipped.
        while let Some(rest) =
            ["fixup! ", "squash! ", "amend! "].iter().find_map(|mark| target.strip_prefix(mark.as_bytes()))
        {
            target = rest.trim_ascii_start();
        }
        let named = if target == subject || target.contains(&b' ') { None } else { repo.resolve_commit(target)? };
        let find = |test: &dyn Fn(&Step) -> bool| {
            groups.iter().position(|group| group[0].id.is_some() && group.iter().any(test))
        };
        // The best match wins: the whole subject, then a commit's name, then the start of a subject.
        let found = find(&|other| other.rest == target)
            .or_else(|| find(&|other| named.is_some() && other.id == named))
            .or_else(|| find(&|other| other.rest.starts_with(target)));
        match found.filter(|_| target != subject) {
            Some(at) => {
                (step.verb, step.flag) = (
                    if subject.starts_with(b"squash!") { "squash" } else { "fixup" },
                    subject.starts_with(b"amend!").then(|| "-C".to_owned()),
                );
                groups[at].push(step);
            }
            None => groups.push(vec![step]),
        }
    }
    Ok(groups)
}

/// Puts an `update-ref` after each commit for the other branches that point at it.
fn with_ref_updates(repo: &Repo, job: &Job, picks: Vec<Step>) -> Result<Vec<Step>> {
    let (branches, mut steps) = (repo.refs("refs/heads/")?, Vec::new());
    for step in picks {
        let commit = step.id;
        steps.push(step);
        for (name, id) in &branches {
            if commit == Some(*id) && Some(name) != job.branch.as_ref() && repo.work_tree_of(name)?.is_none() {
                steps.push(Step { verb: "update-ref", rest: cat!(name), ..Step::default() });
            }
        }
    }
    Ok(steps)
}

pub(super) fn make(repo: &Repo, args: &Args, job: &Job) -> Result<Vec<Step>> {
    let mut selection = Selection {
        order: Order::Topological,
        reverse: true,
        max_parents: Some(1),
        only_left: Some(false),
        ..Selection::default()
    };
    selection.cherry = (!args.flag("reapply-cherry-picks").unwrap_or(args.has("keep-base"))).then_some(false);
    selection.add_word(repo, &cat!(job.upstream.unwrap_or(job.onto), "...", job.tip), false)?;
    job.fork_point.into_iter().for_each(|id| selection.add(id, "", true));
    let (mut walk, mut picks, mut has_skipped) = (Walk::new(repo, &selection)?, Vec::new(), false);
    while let Some(id) = walk.next().transpose()? {
        let commit = repo.commit(id)?;
        let is_empty = commit.tree == repo.tree_of(commit.parents.first().copied())?;
        // All empty commits have the same patch, so one upstream does not make this one a duplicate.
        if !is_empty && walk.is(id, EQUIVALENT) {
            has_skipped = !args.has("quiet");
            repo.report(&cat!(has_skipped.then_some(cat!(
                "warning: skipped previously applied commit ",
                repo.abbreviate(id)?,
                "\n"
            ))));
        } else if !is_empty || !args.denies("keep-empty") {
            picks.push(Step {
                verb: "pick",
                flag: None,
                id: Some(id),
                rest: cat!(commit.subject(), is_empty.then_some(" # empty")),
            });
        }
    }
    if has_skipped {
        repo.advise("skippedCherryPicks", b"use --reapply-cherry-picks to include skipped commits");
    }
    if args.has("rebase-merges") {
        let all = Walk::new(repo, &Selection { max_parents: None, ..selection })?.collect::<Result<Vec<_>>>()?;
        let base = job
            .upstream
            .map(|upstream| repo.merge_bases(upstream, &[job.tip]))
            .transpose()?
            .and_then(|bases| bases.first().copied());
        picks = super::merges::lay_out(repo, &all, picks, job.fork_point.or(base))?;
    }
    let config = repo.config();
    // Before fixups move: a branch that ends in one keeps its place, and so all of its commits.
    if args.flag("update-refs").unwrap_or(config.is_on("rebase.updaterefs")) {
        picks = with_ref_updates(repo, job, picks)?;
    }
    let groups = match args.flag("autosquash").unwrap_or(args.has("interactive") && config.is_on("rebase.autosquash")) {
        true => autosquash(repo, picks)?,
        false => picks.into_iter().map(|step| vec![step]).collect(),
    };
    let mut steps = Vec::new();
    for group in groups {
        // These follow a whole group, so that they see a commit only once its fixups are in it.
        let commands = if group[0].id.is_some() { args.values("exec") } else { Vec::new() };
        steps.extend(group);
        steps.extend(commands.into_iter().map(|rest| Step { verb: "exec", rest: rest.to_vec(), ..Step::default() }));
    }
    steps.extend(steps.is_empty().then(|| Step { verb: "noop", ..Step::default() }));
    Ok(steps)
}

impl State<'_> {
    pub fn write_todo(&self, steps: &[Step]) -> Result {
        self.write(
            "git-rebase-todo",
            &steps.iter().map(|step| step.text(self.repo, false)).collect::<Result<Vec<_>>>()?.concat(),
        )
    }

    pub fn read_todo(&self) -> Result<Vec<Step>> {
        let (repo, mut steps, mut is_sound) = (self.repo, Vec::new(), true);
        let (text, mark) = (self.read("git-rebase-todo")?.unwrap_or_default(), repo.comment_mark());
        for (number, line) in (1_usize..)
            .zip(without_bom(&text).lines().map(<[u8]>::trim_ascii))
            .filter(|(_, line)| !line.is_empty() && !line.starts_with(mark.as_bytes()))
        {
            match Step::parse(repo, line) {
                Ok(step)
                    if step.melds()
                        && !self.has("done")
                        && steps.iter().all(|step: &Step| matches!(step.verb, "drop" | "noop")) =>
                {
                    tell!(repo, "error: cannot '", step.verb, "' without a previous commit");
                    is_sound = false;
                }
                Ok(step) => steps.push(step),
                Err(error) => {
                    tell!(repo, "error: ", error.message(), "\nerror: invalid line ", number, ": ", line);
                    is_sound = false;
                }
            }
        }
        if !is_sound {
            tell!(
                repo,
                "You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\nOr you can abort the rebase with 'git rebase --abort'."
            );
            return Err(Error::Exit(1));
        }
        Ok(steps)
    }

    /// Lets the sequence editor change the list. The inner error is for a list that cannot be read.
    pub fn edit_todo(&self, job: Option<&Job>) -> Result<Result<Vec<Step>>> {
        let repo = self.repo;
        if let Some(job) = job {
            let steps = self.read_todo()?;
            let (onto, tip) = (repo.abbreviate(job.onto)?, repo.abbreviate(job.tip)?);
            let from = job.upstream.map(|id| repo.abbreviate(id)).transpose()?.map(|id| id + "..");
            let notes = cat!("Rebase ", from, tip, " onto ", onto, " (", counted(steps.len(), "command"), ")\n", HELP);
            self.write(
                "git-rebase-todo",
                &cat!(
                    steps.iter().map(|step| step.text(repo, true)).collect::<Result<Vec<_>>>()?.concat(),
                    "\n",
                    repo.commented(&notes)
                ),
            )?;
        }
        let editor = repo
            .env("GIT_SEQUENCE_EDITOR")
            .map(<[u8]>::to_vec)
            .or_else(|| repo.config().get("sequence.editor").map(<[u8]>::to_vec));
        repo.edit_with(editor.or_else(|| repo.editor()), &repo.git_path("rebase-merge/git-rebase-todo"))?;
        Ok(self.read_todo())
    }
}
