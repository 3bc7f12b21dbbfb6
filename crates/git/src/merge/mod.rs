//! Three-way merges of texts, trees and commits.

mod recursive;
pub mod text;
pub mod trees;

use sunaba_diff::git::Algorithm;

use self::text::{Favor, Style};
use crate::diff::options::{algorithm, ignored_space, parse_score};
use crate::diff::renames::Renames;
use crate::prelude::*;

#[derive(Clone, Default)]
pub struct MergeOptions {
    /// The names of the base, ours and theirs.
    pub labels: [Vec<u8>; 3],
    pub style: Style,
    pub favor: Option<Favor>,
    pub lines: sunaba_diff::git::Options,
    pub renames: Option<Renames>,
    /// Whether renamed directories go unnoticed, whatever is configured.
    pub ignores_directories: bool,
    /// How deep in the merging of merge bases this is.
    pub depth: usize,
}

impl MergeOptions {
    /// `extra` has the values of `-X`.
    pub fn new(repo: &Repo, labels: [Vec<u8>; 3], extra: &[String]) -> Result<Self> {
        let config = repo.config();
        let mut options = Self { labels, style: Style::configured(repo)?, ..Self::default() };
        options.lines.algorithm = config.get("diff.algorithm").map_or(Ok(Algorithm::Histogram), algorithm)?;
        let renames = Renames { limit: 7000, skips_empty: true, ..Renames::default() };
        options.renames =
            config.flag("merge.renames").or(config.flag("diff.renames")).unwrap_or(true).then_some(renames);
        for word in extra {
            match word.split_once('=').unwrap_or((word, "")) {
                ("ours", _) => options.favor = Some(Favor::Ours),
                ("theirs", _) => options.favor = Some(Favor::Theirs),
                (name @ ("patience" | "histogram"), _) | ("diff-algorithm", name) => {
                    options.lines.algorithm = algorithm(name.as_bytes())?
                }
                ("no-renames", _) => options.renames = None,
                ("find-renames" | "rename-threshold", score) => {
                    options.renames = Some(Renames { min_score: parse_score(score)?, ..renames })
                }
                (name, _) => {
                    options.lines.ignore = options
                        .lines
                        .ignore
                        .max(ignored_space(name).ok_or_else(|| fatal!("unknown strategy option: -X", word))?)
                }
            }
        }
        Ok(options)
    }
}

#[derive(Default)]
pub struct Merged {
    /// With conflict markers in its files. It is only imagined.
    pub tree: Id,
    /// The base, ours and theirs of each path in conflict.
    pub conflicts: BTreeMap<Vec<u8>, [Version; 3]>,
    /// The lines that tell what happened.
    pub report: Vec<u8>,
    /// The same lines, by path.
    pub messages: BTreeMap<Vec<u8>, Vec<u8>>,
}

impl Merged {
    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }

    /// The comment that lists the conflicts in `MERGE_MSG`.
    pub fn conflict_note(&self, repo: &Repo) -> Vec<u8> {
        let paths: Vec<u8> = self.conflicts.keys().flat_map(|path| cat!("\t", path, "\n")).collect();
        cat!((!self.is_clean()).then(|| cat!("\n", repo.commented(&cat!("Conflicts:\n", paths)))))
    }
}

impl Repo {
    /// Merges two commits. Several bases are first merged into one.
    pub fn merge_commits(&self, ours: Id, theirs: Id, options: &MergeOptions) -> Result<Merged> {
        self.merge_into(&[ours], self.node(ours)?.tree, theirs, options)
    }

    /// Merges `theirs` into `tree`, which is itself the merge of `ours`.
    pub fn merge_into(&self, ours: &[Id], tree: Id, theirs: Id, options: &MergeOptions) -> Result<Merged> {
        sunaba_process::stack::check()?;
        let mut bases =
            if let [one] = ours { self.merge_bases(*one, &[theirs])? } else { self.merge_bases(theirs, ours)? };
        bases.reverse();
        let mut base = self.tree_of(bases.first().copied())?;
        for at in 1..bases.len() {
            let labels = [Vec::new(), cat!("Temporary merge branch 1"), cat!("Temporary merge branch 2")];
            base = self
                .merge_into(
                    &bases[..at],
                    base,
                    bases[at],
                    &MergeOptions { labels, favor: None, depth: options.depth + 1, ..options.clone() },
                )?
                .tree;
        }
        let mut options = options.clone();
        options.labels[0] = match bases[..] {
            [] => cat!("empty tree"),
            [only] => cat!(self.abbreviate(only)?),
            _ => cat!("merged common ancestors"),
        };
        self.merge_trees([base, tree, self.node(theirs)?.tree], &options)
    }

    /// Takes the work tree and the index from the tree `ours` to the outcome of a merge, conflicts and all.
    pub fn check_out_merge(&self, index: &mut Index, ours: Id, merged: &Merged) -> Result {
        self.switch_trees(index, ours, merged.tree, "merge")?;
        index.update(merged.conflicts.iter().flat_map(|(path, versions)| Index::conflict(path, *versions)).collect());
        self.write_state("AUTO_MERGE", &cat!(self.store.realize(merged.tree)?, "\n"))
    }

    /// Forgets a merge, or the picking of one commit, that is under way.
    pub fn clear_merge_state(&self) -> Result {
        let was_picking = self.has_state("CHERRY_PICK_HEAD") || self.has_state("REVERT_HEAD");
        if was_picking && self.read_state("sequencer/todo")?.is_some_and(|todo| todo.lines().count() <= 1) {
            self.remove_state("sequencer")?;
        }
        self.remove_state("MERGE_HEAD MERGE_RR MERGE_MSG MERGE_MODE AUTO_MERGE SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD")
    }
}
