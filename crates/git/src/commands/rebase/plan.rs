//! The list of things that a rebase will do.

use super::{Job, State};
use crate::history::pretty::{Pretty, Shown};
use crate::history::selection::{Order, Selection};
use crate::history::walk::{EQUIVALENT, Walk};
use crate::prelude::*;

/// The verb of a blank line or a comment, which only the editor sees.
const REMARK: &str = "#";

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
                   commit's log message, unless -C is used, in which case
                   keep only this commit's message; -c is same as -C but
                   opens the editor
x, exec <command> = run command (the rest of the line) using shell
b, break = stop here (continue rebase later with 'git rebase --continue')
d, drop <commit> = remove commit
l, label <label> = label current HEAD with a name
t, reset <label> = reset HEAD to a label
m, merge [-C <commit> | -c <commit>] <label> [# <oneline>]
        create a merge commit using the original merge commit's
        message (or the oneline, if no original merge commit was
        specified); use -c <commit> to reword the commit message
u, update-ref <ref> = track a placeholder for the <ref> to be updated
                      to this position in the new commits. The <ref> is
                      updated at the end of the rebase

These lines can be re-ordered; they are executed from top to bottom.

";

const HOW_TO_MEND: &str = "You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.
Or you can abort the rebase with 'git rebase --abort'.";

const ABOUT_DROPPING: &str = "To avoid this message, use \"drop\" to explicitly remove a commit.

Use 'git config rebase.missingCommitsCheck' to change the level of warnings.
The possible behaviours are: ignore, warn, error.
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
    pub fn remark(lines: Vec<u8>) -> Self {
        Self { verb: REMARK, rest: lines, ..Self::default() }
    }

    pub fn is_remark(&self) -> bool {
        self.verb == REMARK
    }

    pub fn melds(&self) -> bool {
        matches!(self.verb, "squash" | "fixup")
    }

    pub fn text(&self, repo: &Repo, is_short: bool) -> Result<Vec<u8>> {
        let id = self.id.map(|id| repo.abbreviate_to(id, (!is_short).then_some(40))).transpose()?;
        if self.is_remark() {
            return Ok(self.rest.clone());
        }
        let is_letter = is_short && repo.config().is_on("rebase.abbreviatecommands");
        let verb = VERBS.iter().find(|verb| is_letter && verb.0 == self.verb).map_or(self.verb, |verb| verb.1);
        let words = [
            Some(cat!(verb)),
            self.flag.as_ref().map(|flag| cat!(flag)),
            id.map(String::into_bytes),
            Some(self.rest.clone()).filter(|rest| !rest.is_empty()),
        ];
        Ok(cat!(
            words.into_iter().flatten().collect::<Vec<_>>().join(&b' '),
            "\n",
            (is_short && self.verb == "update-ref").then_some("\n")
        ))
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
        match verb {
            "label" | "reset" | "exec" | "update-ref" if line.is_empty() => fail!(1, "missing arguments for ", verb),
            "break" | "noop" if !line.is_empty() => fail!(1, verb, " does not accept arguments: '", line, "'"),
            "update-ref" if !line.starts_with(b"refs/") || !is_ref_name(&string(line)) => {
                fail!(1, "update-ref requires a fully qualified refname e.g. refs/heads/", line)
            }
            _ => Ok(Self { rest: line.to_vec(), ..step }),
        }
    }
}

/// Moves each `fixup!`, `squash!` and `amend!` commit behind the one that it names.
fn autosquash(repo: &Repo, picks: Vec<Step>) -> Result<Vec<Vec<Step>>> {
    let (mut groups, mut subjects) = (Vec::<Vec<Step>>::new(), HashMap::default());
    for mut step in picks {
        let Some(id) = step.id else {
            groups.push(vec![step]);
            continue;
        };
        let subject = repo.commit(id)?.subject();
        subjects.insert(step.id, subject.clone());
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
        let found = find(&|other| subjects[&other.id] == target)
            .or_else(|| find(&|other| named.is_some() && other.id == named))
            .or_else(|| find(&|other| subjects[&other.id].starts_with(target)));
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

pub fn keeps_merges(repo: &Repo, args: &Args) -> bool {
    let config = repo.config();
    args.flag("rebase-merges")
        .unwrap_or(config.get("rebase.rebasemerges").is_some() && !config.is_off("rebase.rebasemerges"))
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
    let mut pretty = Pretty::default();
    let format = repo.config().text("rebase.instructionformat").filter(|format| !format.is_empty());
    pretty.set_format(repo, &cat!("format:", format.as_deref().unwrap_or("%s")), 0)?;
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
                rest: cat!(first_line(&pretty.body(repo, &Shown::new(commit))?), is_empty.then_some(" # empty"))
                    .trim_ascii_start()
                    .to_vec(),
            });
        }
    }
    if has_skipped {
        repo.advise("skippedCherryPicks", b"use --reapply-cherry-picks to include skipped commits");
    }
    if keeps_merges(repo, args) {
        let all = Walk::new(repo, &Selection { max_parents: None, ..selection })?.collect::<Result<Vec<_>>>()?;
        let base = job
            .upstream
            .map(|upstream| repo.merge_bases(upstream, &[job.tip]))
            .transpose()?
            .and_then(|bases| bases.first().copied());
        let mode = args.text("rebase-merges").or_else(|| repo.config().text("rebase.rebasemerges"));
        let moves_cousins = mode.as_deref() == Some("rebase-cousins") || (args.has("root") && args.has("onto"));
        picks = super::merges::lay_out(repo, &all, picks, job.fork_point.or(base), moves_cousins)?;
    }
    let config = repo.config();
    // Before fixups move: a branch that ends in one keeps its place, and so all of its commits.
    if args.flag("update-refs").unwrap_or(config.is_on("rebase.updaterefs")) {
        picks = super::moved_refs::with_ref_updates(repo, job, picks)?;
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

    /// `advice` is what to say after the faults of a list that cannot be read.
    pub fn read_todo(&self, advice: &str) -> Result<Vec<Step>> {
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
            repo.report(&cat!((!advice.is_empty()).then(|| cat!(advice, "\n"))));
            return Err(Error::Exit(1));
        }
        Ok(steps)
    }

    /// Warns or fails, as configured, if `after` has lost commits of `before`.
    fn check_dropped(&self, before: &[Step], after: &[Step]) -> Result {
        let (repo, level) = (self.repo, self.repo.config().text("rebase.missingcommitscheck").unwrap_or_default());
        let is_dropped = |step: &&Step| after.iter().all(|other| other.id != step.id);
        let mut list = Vec::new();
        for (id, step) in before.iter().rev().filter(is_dropped).filter_map(|step| Some((step.id?, step))) {
            put!(list, " - ", repo.abbreviate(id)?, " ", step.rest, "\n");
        }
        if list.is_empty() || after.is_empty() || !matches!(&*level, "warn" | "error") {
            return Ok(());
        }
        tell!(repo, "Warning: some commits may have been dropped accidentally.");
        tell!(repo, "Dropped commits (newer to older):\n", list, ABOUT_DROPPING, "\n", HOW_TO_MEND);
        if level == "error" { Err(Error::Exit(1)) } else { Ok(()) }
    }

    /// Writes the list as the editor is to see it. `job` is given for the first time.
    fn offer(&self, steps: &[Step], job: Option<&Job>) -> Result {
        let repo = self.repo;
        let list = steps.iter().map(|step| step.text(repo, true)).collect::<Result<Vec<_>>>()?.concat();
        let removing = match repo.config().get("rebase.missingcommitscheck") {
            Some(b"error") => "Do not remove any line. Use 'drop' explicitly to remove a commit.\n\n",
            _ => "If you remove a line here THAT COMMIT WILL BE LOST.\n\n",
        };
        let notes = if let Some(job) = job {
            let (onto, tip) = (repo.abbreviate(job.onto)?, repo.abbreviate(job.tip)?);
            let from = job.upstream.map(|id| repo.abbreviate(id)).transpose()?.map(|id| id + "..");
            let count = counted(steps.iter().filter(|step| !step.is_remark()).count(), "command");
            let last = "However, if you remove everything, the rebase will be aborted.\n\n";
            cat!("Rebase ", from, tip, " onto ", onto, " (", count, ")\n", HELP, removing, last)
        } else {
            let editing = "You are editing the todo file of an ongoing interactive rebase.\n";
            cat!(HELP, removing, editing, "To continue rebase after editing, run:\n    git rebase --continue\n\n")
        };
        self.write("git-rebase-todo", &cat!(list, job.map(|_| "\n"), repo.commented(&notes)))
    }

    /// Lets the sequence editor change `steps`, or if there are none the file as it is. The inner error is for a list
    /// that cannot be used.
    pub fn edit_todo(&self, steps: Option<&[Step]>, job: Option<&Job>) -> Result<Result<Vec<Step>>> {
        let repo = self.repo;
        steps.map_or(Ok(()), |steps| self.offer(steps, job))?;
        repo.edit_with(repo.sequence_editor(), &repo.git_path("rebase-merge/git-rebase-todo"))?;
        Ok(self.read_todo(HOW_TO_MEND).and_then(|edited| {
            self.check_dropped(steps.unwrap_or_default(), &edited)?;
            self.plan_moves(&edited).map(|()| edited)
        }))
    }
}
