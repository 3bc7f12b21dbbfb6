//! Finds the commit that each line of a file came from.

use super::ancestry::Queue;
use crate::diff::{Edit, line_edits, without_common_tail};
use crate::prelude::*;

/// A version of the file. The commit is null for the work tree.
pub struct Origin {
    pub commit: Id,
    pub path: Vec<u8>,
    /// The version before it.
    pub previous: Option<(Id, Vec<u8>)>,
    /// The search stopped here, so the line may be older.
    pub is_boundary: bool,
}

/// A version, and the lines that it may have brought: their numbers in the final file and in it.
struct Suspect {
    path: Vec<u8>,
    version: Version,
    lines: Vec<(usize, usize)>,
}

#[derive(Default)]
pub struct Blame {
    pub options: sunaba_diff::git::Options,
    pub ignored: HashSet<Id>,
    pub first_parent: bool,
    pub shows_root: bool,
    pub since: Option<i64>,
    /// The commits that may be blamed, if not all.
    pub range: Option<HashSet<Id>>,
    /// Whether lines are followed when they move within a file.
    pub follows_moves: bool,
    /// Where else they are looked for: with 1 in the other files that a commit changes, with 2 in all files when the
    /// file is new, and with 3 in all files.
    pub copies: usize,
    /// For `--reverse`, where blame passes from each commit to its children.
    pub children: Option<HashMap<Id, Vec<Id>>>,
    /// The lines that have been passed on from an ignored commit.
    pub guessed: HashSet<usize>,
    pending: HashMap<Id, Vec<Suspect>>,
    queue: Queue,
}

impl Blame {
    fn accuse(&mut self, repo: &Repo, commit: Id, path: &[u8], version: Version, lines: Vec<(usize, usize)>) -> Result {
        if lines.is_empty() {
            return Ok(());
        }
        if !self.pending.contains_key(&commit) {
            self.queue.push(commit, repo.node(commit)?.time * if self.children.is_some() { -1 } else { 1 });
        }
        let suspects = self.pending.entry(commit).or_default();
        match suspects.iter_mut().find(|suspect| suspect.path == path) {
            Some(suspect) => suspect.lines.extend(lines),
            None => suspects.push(Suspect { path: path.to_vec(), version, lines }),
        }
        Ok(())
    }

    /// Takes from `suspect` the lines that `old` already had, or with `guesses` something like them.
    fn inherited(
        &self,
        repo: &Repo,
        suspect: &mut Suspect,
        old: Version,
        guesses: bool,
    ) -> Result<Vec<(usize, usize)>> {
        let texts = [repo.contents(old)?, repo.contents(suspect.version)?];
        let (old, new) = without_common_tail(&texts[0], &texts[1]);
        let (old, new) = (lines(old), lines(new));
        let (edits, mut passed) = (line_edits(repo, &old, &new, self.options)?, Vec::new());
        let alike = guesses.then(|| super::likeness::origins(repo, &edits, &lines(&texts[0]), &new)).transpose()?;
        suspect.lines.retain(|&(line, at)| {
            let source = match edits[..edits.partition_point(|edit| edit.new.start <= at)].last() {
                Some(edit) if at < edit.new.end => alike.as_ref().and_then(|alike| alike.get(&at).copied()),
                edit => Some(edit.map_or(at, |edit| at - edit.new.end + edit.old.end)),
            };
            passed.extend(source.map(|source| (line, source)));
            source.is_none()
        });
        Ok(passed)
    }

    /// Takes from `suspect` each run of lines that stands anywhere in `old` and has at least `weight` letters and
    /// digits.
    fn moved(&self, repo: &Repo, suspect: &mut Suspect, old: Version, weight: usize) -> Result<Vec<(usize, usize)>> {
        let texts = [repo.contents(old)?, repo.contents(suspect.version)?];
        let (old, new, mut passed) = (lines(&texts[0]), lines(&texts[1]), Vec::new());
        suspect.lines.sort_by_key(|line| line.1);
        for run in std::mem::take(&mut suspect.lines).chunk_by(|a, b| a.1 + 1 == b.1) {
            let own = &new[run[0].1..][..run.len()];
            let (mut edits, mut at) = (line_edits(repo, &old, own, self.options)?, (0, 0));
            edits.push(Edit { old: old.len()..old.len(), new: own.len()..own.len() });
            for edit in edits {
                let common = &run[at.1..edit.new.start];
                if own[at.1..edit.new.start].concat().iter().filter(|byte| byte.is_ascii_alphanumeric()).count()
                    >= weight
                {
                    passed.extend(common.iter().zip(at.0..).map(|(line, source)| (line.0, source)));
                } else {
                    suspect.lines.extend(common);
                }
                at = (edit.old.end, edit.new.end);
                suspect.lines.extend(&run[edit.new]);
            }
        }
        Ok(passed)
    }

    /// Passes what it can to `parents`, and returns the first version among them.
    fn pass(
        &mut self,
        repo: &Repo,
        commit: Id,
        tree: Id,
        parents: &[Id],
        suspect: &mut Suspect,
    ) -> Result<Option<(Id, Vec<u8>)>> {
        let mut sources = Vec::new();
        for &parent in parents {
            let old_tree = repo.node(parent)?.tree;
            let same = Some(repo.lookup(old_tree, &suspect.path)?)
                .filter(|found| found.exists() && found.mode.kind() == Kind::Blob);
            let found = if let Some(version) = same {
                Some((suspect.path.clone(), version))
            } else {
                repo.renamed_from(old_tree, tree, &suspect.path)?
            };
            let Some((path, version)) = found else { continue };
            if version.id == suspect.version.id {
                return self.accuse(repo, parent, &path, version, std::mem::take(&mut suspect.lines)).map(|()| None);
            }
            sources.push((parent, path, version));
        }
        for guesses in [false, true].into_iter().take(1 + usize::from(self.ignored.contains(&commit))) {
            for (parent, path, version) in &sources {
                let passed = self.inherited(repo, suspect, *version, guesses)?;
                self.guessed.extend(passed.iter().filter(|_| guesses).map(|line| line.0));
                self.accuse(repo, *parent, path, *version, passed)?;
            }
        }
        for (parent, path, version) in if self.follows_moves { &sources[..] } else { &[] } {
            let passed = self.moved(repo, suspect, *version, 20)?;
            self.accuse(repo, *parent, path, *version, passed)?;
        }
        for &parent in if self.copies > 0 { parents } else { &[] } {
            let (old_tree, all) = (repo.node(parent)?.tree, Pathspec::default());
            let is_new = !sources.iter().any(|source| source.0 == parent && source.1 == suspect.path);
            let files = if suspect.lines.is_empty() {
                break;
            } else if self.copies > 2 || (self.copies == 2 && is_new) {
                repo.list_tree(old_tree, &all)?
            } else {
                repo.diff_trees(old_tree, tree, &all)?.into_iter().map(|change| (change.path, change.old)).collect()
            };
            for (path, version) in files.into_iter().filter(|file| file.1.mode.is_regular()) {
                let passed = self.moved(repo, suspect, version, 40)?;
                self.accuse(repo, parent, &path, version, passed)?;
            }
        }
        Ok(sources.into_iter().next().map(|source| (source.0, source.1)))
    }

    /// The origin of each of `wanted`, and its number there. `start` is a commit, or the tree and parents of the work
    /// tree.
    pub fn run(
        &mut self,
        repo: &Repo,
        start: std::result::Result<Id, (Id, Vec<Id>)>,
        path: &[u8],
        version: Version,
        wanted: Vec<usize>,
    ) -> Result<BTreeMap<usize, (Rc<Origin>, usize)>> {
        let mut found = BTreeMap::new();
        let mut convict = |commit, suspect: Suspect, previous, is_boundary| {
            let origin = (!suspect.lines.is_empty())
                .then(|| Rc::new(Origin { commit, path: suspect.path, previous, is_boundary }));
            found.extend(suspect.lines.into_iter().filter_map(|(line, at)| Some((line, (origin.clone()?, at)))));
        };
        let mut first =
            Suspect { path: path.to_vec(), version, lines: wanted.into_iter().map(|line| (line, line)).collect() };
        match start {
            Ok(commit) => self.accuse(repo, commit, path, version, first.lines)?,
            Err((tree, parents)) => {
                let previous = self.pass(repo, Id::NULL, tree, &parents, &mut first)?;
                convict(Id::NULL, first, previous, false);
            }
        }
        while let Some(commit) = self.queue.pop() {
            let node = repo.node(commit)?;
            let is_outside = self.range.as_ref().is_some_and(|range| !range.contains(&commit))
                || self.since.is_some_and(|since| node.time < since);
            let parents = &node.parents[..node.parents.len().min(if is_outside {
                0
            } else if self.first_parent {
                1
            } else {
                usize::MAX
            })];
            let next =
                self.children.as_ref().map_or(parents, |all| all.get(&commit).map_or(&[], Vec::as_slice)).to_vec();
            for mut suspect in self.pending.remove(&commit).unwrap_or_default() {
                let previous = self.pass(repo, commit, node.tree, &next, &mut suspect)?;
                convict(commit, suspect, previous, is_outside || (parents.is_empty() && !self.shows_root));
            }
        }
        Ok(found)
    }
}
