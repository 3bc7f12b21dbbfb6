//! `--update-refs`. The file `update-refs` has three lines for each ref: its name, where it was, and where it will be.

use super::plan::Step;
use super::{Job, State};
use crate::prelude::*;

/// Puts an `update-ref` after each commit for the other branches that point at it.
pub(super) fn with_ref_updates(repo: &Repo, job: &Job, picks: Vec<Step>) -> Result<Vec<Step>> {
    let (branches, mut steps) = (repo.refs("refs/heads/")?, Vec::new());
    for step in picks {
        let commit = step.id;
        steps.push(step);
        for (name, _) in
            branches.iter().rev().filter(|(name, id)| commit == Some(*id) && Some(name) != job.branch.as_ref())
        {
            steps.push(match repo.work_tree_of(name)? {
                Some(tree) => Step::remark(repo.commented(&cat!("Ref ", name, " checked out at '", tree.path, "'"))),
                None => Step { verb: "update-ref", rest: cat!(name), ..Step::default() },
            });
        }
    }
    Ok(steps)
}

type Moves = BTreeMap<String, [Id; 2]>;

impl State<'_> {
    fn moves(&self) -> Result<Moves> {
        let text = self.read("update-refs")?.unwrap_or_default();
        let parse = |lines: &[&[u8]]| Some((string(lines[0]), [Id::parse(lines[1])?, Id::parse(lines[2])?]));
        Ok(text.lines().collect::<Vec<_>>().chunks_exact(3).filter_map(parse).collect())
    }

    fn write_moves(&self, moves: &Moves) -> Result {
        let text: Vec<u8> =
            moves.iter().flat_map(|(name, [old, new])| cat!(name, "\n", old, "\n", new, "\n")).collect();
        if text.is_empty() { self.remove("update-refs") } else { self.write("update-refs", &text) }
    }

    /// Notes where the refs of a new list are now, so that one which is moved meanwhile is not overwritten.
    pub fn plan_moves(&self, steps: &[Step]) -> Result {
        let names: Vec<_> =
            steps.iter().filter(|step| step.verb == "update-ref").map(|step| string(&step.rest)).collect();
        let mut moves = self.moves()?;
        moves.retain(|name, [_, new]| !new.is_null() || names.contains(name));
        for name in names {
            let old = self.repo.ref_id(&name)?.unwrap_or_default();
            moves.entry(name).or_insert([old, Id::NULL]);
        }
        self.write_moves(&moves)
    }

    pub fn note_move(&self, name: &str) -> Result {
        let (mut moves, old) = (self.moves()?, self.repo.ref_id(name)?.unwrap_or_default());
        moves.entry(name.to_owned()).or_insert([old; 2])[1] = self.head()?;
        self.write_moves(&moves)
    }

    /// Moves the refs, and says whether all could be.
    pub fn make_moves(&self) -> Result<bool> {
        let (repo, mut made, mut failed) = (self.repo, Vec::new(), Vec::new());
        for (name, [old, new]) in self.moves()?.into_iter().filter(|(_, [_, new])| !new.is_null()) {
            match repo.write_ref(&name, new, Some(old), b"rewritten during rebase") {
                Ok(()) => put!(made, "\t", name, "\n"),
                Err(error) => {
                    tell!(repo, "error: update_ref failed for ref '", name, "': ", error.message());
                    put!(failed, "\t", name, "\n");
                }
            }
        }
        if !self.has("quiet") && made.len() + failed.len() > 0 {
            let failures = (!failed.is_empty()).then_some("Failed to update the following refs with --update-refs:\n");
            repo.report(&cat!("Updated the following refs with --update-refs:\n", made, failures, failed));
        }
        Ok(failed.is_empty())
    }
}
