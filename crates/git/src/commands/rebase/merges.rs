//! `--rebase-merges`: lists that keep the shape of history, with `label`, `reset` and `merge`.

use super::State;
use super::plan::Step;
use crate::commands::pick::{fast_forward, review_message};
use crate::merge::MergeOptions;
use crate::prelude::*;

#[derive(Default)]
struct Labels(HashMap<Id, String>);

impl Labels {
    fn give(&mut self, id: Id, wish: &[u8]) -> String {
        let stem = string(wish)
            .split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("-");
        let names = (1..).map(|number: usize| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
        let free = names.into_iter().find(|name| {
            !name.is_empty() && name != "onto" && !self.0.values().any(|taken| taken.eq_ignore_ascii_case(name))
        });
        self.0.entry(id).or_insert(free.unwrap_or_default()).clone()
    }
}

fn plain(verb: &'static str, rest: Vec<u8>) -> Step {
    Step { verb, rest, ..Step::default() }
}

/// Lays out `commits`, oldest first, a line of history at a time. Of the ordinary ones, only `picks` are kept.
pub fn lay_out(
    repo: &Repo,
    commits: &[Id],
    picks: Vec<Step>,
    base: Option<Id>,
    moves_cousins: bool,
) -> Result<Vec<Step>> {
    let inside: HashSet<Id> = commits.iter().copied().collect();
    let mut steps: HashMap<Id, Step> = picks.into_iter().filter_map(|step| Some((step.id?, step))).collect();
    let (mut labels, mut tips, mut has_child) = (Labels::default(), Vec::new(), HashSet::default());
    labels.0.extend(base.map(|id| (id, "onto".to_owned())));
    for commit in commits.iter().map(|&id| repo.commit(id)) {
        let commit = commit?;
        let [_, ref others @ ..] = commit.parents[..] else { continue };
        let (subject, mut names) = (commit.subject(), Vec::new());
        let wish = subject
            .strip_prefix(b"Merge ")
            .and_then(|rest| rest.split_str("'").nth(1).or(rest.split_once_str(" from ").map(|parts| parts.1)))
            .unwrap_or(&subject);
        for &other in others {
            tips.extend(inside.contains(&other).then_some(other));
            names.push(if inside.contains(&other) || Some(other) == base {
                labels.give(other, wish)
            } else {
                repo.abbreviate(other)?
            });
        }
        if !others.is_empty() {
            steps.insert(
                commit.id,
                Step {
                    verb: "merge",
                    flag: Some("-C".to_owned()),
                    id: Some(commit.id),
                    rest: cat!(names.join(" "), " # ", subject),
                },
            );
        }
    }
    for &id in commits {
        for &parent in repo.node(id)?.parents.iter().filter(|parent| inside.contains(*parent)) {
            if !has_child.insert(parent) {
                labels.give(parent, b"branch-point");
            }
        }
    }
    let (mut list, mut shown) = (vec![plain("label", cat!("onto"))], HashSet::default());
    for tip in tips.into_iter().chain(commits.last().copied()) {
        let (mut line, mut next) = (Vec::new(), Some(tip));
        while let Some(id) = next.filter(|id| inside.contains(id) && shown.insert(*id)) {
            line.push(id);
            next = repo.node(id)?.parents.first().copied();
        }
        if !line.is_empty() {
            let title = labels.0.get(&tip).map(|label| repo.commented(&cat!("Branch ", label)));
            list.push(Step::remark(cat!("\n", title)));
        }
        match next.filter(|id| Some(*id) != base && (!moves_cousins || inside.contains(id))) {
            _ if line.is_empty() => {}
            Some(id) => list.push(plain(
                "reset",
                cat!(
                    labels.0.get(&id).cloned().map_or_else(|| repo.abbreviate(id), Ok)?,
                    " # ",
                    repo.commit(id)?.subject()
                ),
            )),
            None if next.is_none() && !moves_cousins => list.push(plain("reset", cat!("[new root]"))),
            None => list.push(plain("reset", cat!("onto"))),
        }
        for id in line.iter().rev() {
            list.extend(steps.remove(id).into_iter().chain(labels.0.get(id).map(|label| plain("label", cat!(label)))));
        }
    }
    Ok(list)
}

impl State<'_> {
    /// The commits that the words of a step name, before any `#`.
    fn labelled(&self, step: &Step) -> Result<Vec<(String, Id)>> {
        let find = |word: &[u8]| {
            let found =
                self.repo.ref_id(&format!("refs/rewritten/{}", string(word)))?.or(self.repo.resolve_commit(word)?);
            Ok((string(word), found.ok_or_else(|| Error::Failed(1, cat!("could not resolve '", word, "'")))?))
        };
        fields(&step.rest).take_while(|word| word != b"#").map(find).collect()
    }

    pub fn label(&self, step: &Step) -> Result {
        self.repo.write_ref(
            &format!("refs/rewritten/{}", string(fields(&step.rest).next().unwrap_or_default())),
            self.head()?,
            None,
            b"",
        )
    }

    pub fn reset(&self, step: &Step) -> Result {
        if step.rest.starts_with(b"[new root]") {
            // A commit on this placeholder gets no parent.
            let root = self.repo.write_commit(Id::EMPTY_TREE, &[], &self.repo.author()?, b"")?;
            let root = self.id("squash-onto")?.unwrap_or(root);
            self.write("squash-onto", &cat!(root, "\n"))?;
            return fast_forward(self.repo, root, &self.log("reset", b"'[new root]'"));
        }
        let [(name, id)] = &self.labelled(step)?[..] else { fail!(1, "reset needs one label") };
        fast_forward(self.repo, *id, &self.log("reset", &cat!("'", name, "'")))
    }

    /// The status to stop with, if the merge has conflicts.
    pub fn merge(&self, step: &Step) -> Result<Option<u8>> {
        let (repo, head) = (self.repo, self.head()?);
        let [(name, theirs)] = &self.labelled(step)?[..] else {
            fail!(1, "rebasing a merge of more than two is not supported here")
        };
        let original = step.id.map(|id| repo.commit(id)).transpose()?;
        if let Some(same) = original.as_ref().filter(|commit| commit.parents == [head, *theirs] && !self.has("force")) {
            return fast_forward(repo, same.id, &cat!(repo.reflog_action("rebase"), ": fast-forward")).map(|()| None);
        }
        if repo.is_ancestor(*theirs, head)? {
            return Ok(None);
        }
        let text =
            original.as_ref().map_or_else(|| cat!("Merge branch '", name, "'\n"), |commit| commit.message().to_vec());
        let author = original.as_ref().map_or_else(|| repo.author(), |commit| Ok(commit.author()))?;
        let merged = repo.merge_commits(
            head,
            *theirs,
            &MergeOptions::new(repo, [Vec::new(), cat!("HEAD"), cat!("refs/rewritten/", name)], &[])?,
        )?;
        let mut index = repo.lock_index()?;
        repo.check_out_merge(&mut index, repo.node(head)?.tree, &merged).and_then(|()| index.save(repo))?;
        repo.write_state("MERGE_HEAD", &cat!(theirs))?;
        if merged.is_clean() {
            self.commit(
                merged.tree,
                author,
                &review_message(repo, &text, step.flag.as_deref() == Some("-c"))?,
                false,
                "pick",
            )?;
            return repo.clear_merge_state().map(|()| None);
        }
        repo.write_state("MERGE_MODE", b"no-ff")?;
        repo.write_state("MERGE_MSG", &text)?;
        self.write("message", &text)?;
        self.write("author-script", &super::author_script(&author))?;
        repo.print(&merged.report).and_then(|()| repo.flush())?;
        tell!(repo, "Could not apply ", step.id.map(|id| repo.abbreviate(id)).transpose()?, "... ", step.rest);
        Ok(Some(1))
    }
}
