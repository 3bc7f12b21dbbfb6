//! Pairs added files with the files that they were renamed or copied from.

use std::cmp::Reverse;

use crate::prelude::*;

/// The score of equal files.
pub const FULL: usize = 60_000;

#[derive(Clone, Copy)]
pub struct Renames {
    pub min_score: usize,
    pub copies: bool,
    /// Files that did not change may be the sources of copies.
    pub from_unchanged: bool,
    /// Beyond its square, only equal files are paired.
    pub limit: usize,
    pub skips_empty: bool,
}

impl Default for Renames {
    fn default() -> Self {
        Self { min_score: FULL / 2, copies: false, from_unchanged: false, limit: 1000, skips_empty: false }
    }
}

/// How many bytes a file has in short pieces with each hash, and in all.
struct Fingerprint(Vec<(u32, usize)>, usize);

impl Fingerprint {
    /// The pieces and the hash are git's, since its scores are printed.
    fn of(data: &[u8]) -> Self {
        let is_text = !is_binary(data);
        let (mut pieces, mut state, mut length) = (Vec::new(), 0_u64, 0);
        for (at, &byte) in data.iter().enumerate() {
            if is_text && byte == b'\r' && data.get(at + 1) == Some(&b'\n') {
                continue;
            }
            state = state.rotate_left(7);
            state = state & !0xffff_ffff | u64::from((state as u32).wrapping_add(byte.into()));
            length += 1;
            if length == 64 || byte == b'\n' || at + 1 == data.len() {
                pieces.push(((state as u32).wrapping_add(((state >> 32) as u32).wrapping_mul(0x61)) % 107_927, length));
                (state, length) = (0, 0);
            }
        }
        pieces.sort_unstable();
        pieces.dedup_by(|next, last| (next.0 == last.0).then(|| last.1 += next.1).is_some());
        Self(pieces, data.len())
    }

    fn score(&self, other: &Self, min_score: usize) -> usize {
        let (larger, difference) = (self.1.max(other.1), self.1.abs_diff(other.1));
        if other.1 == 0 || larger * (FULL - min_score) < difference * FULL {
            return 0;
        }
        self.shared(other) * FULL / larger
    }

    fn shared(&self, other: &Self) -> usize {
        let (mut theirs, mut shared) = (other.0.iter().peekable(), 0);
        for (hash, count) in &self.0 {
            while theirs.next_if(|piece| piece.0 < *hash).is_some() {}
            shared += theirs.peek().filter(|piece| piece.0 == *hash).map_or(0, |piece| piece.1.min(*count));
        }
        shared
    }
}

/// About how many bytes were removed or added.
pub fn changed_bytes(old: &[u8], new: &[u8]) -> usize {
    old.len() + new.len() - 2 * Fingerprint::of(old).shared(&Fingerprint::of(new))
}

struct Pairing<'a> {
    repo: &'a Repo,
    changes: &'a [Change],
    /// How often each change's old file lives on.
    uses: Vec<usize>,
    /// For each addition, its source and score.
    found: HashMap<usize, (usize, usize)>,
    prints: HashMap<usize, Rc<Fingerprint>>,
}

impl Pairing<'_> {
    fn name(&self, at: usize) -> &[u8] {
        split_path(&self.changes[at].path).1
    }

    fn record(&mut self, target: usize, source: usize, score: usize) {
        self.uses[source] += 1;
        self.found.insert(target, (source, score));
    }

    fn print(&mut self, at: usize) -> Result<Rc<Fingerprint>> {
        if let Some(print) = self.prints.get(&at) {
            return Ok(print.clone());
        }
        let change = &self.changes[at];
        let data =
            if change.status == b'A' { self.repo.new_contents(change)? } else { self.repo.contents(change.old)? };
        Ok(self.prints.entry(at).or_insert(Rc::new(Fingerprint::of(&data))).clone())
    }

    fn score(&mut self, source: usize, target: usize, min_score: usize) -> Result<usize> {
        self.repo.process.check()?;
        if !self.changes[source].old.mode.is_regular() || !self.changes[target].new.mode.is_regular() {
            return Ok(0);
        }
        Ok(self.print(source)?.score(&*self.print(target)?, min_score))
    }

    fn pair(&mut self, mut sources: Vec<usize>, mut targets: Vec<usize>, settings: Renames) -> Result {
        let mut by_id: HashMap<Id, Vec<usize>> = HashMap::default();
        sources.iter().for_each(|&source| by_id.entry(self.changes[source].old.id).or_default().push(source));
        for &target in &targets {
            let new = self.changes[target].new;
            let equal = by_id.get(&new.id).into_iter().flatten().copied();
            let usable = equal.filter(|&source| {
                self.changes[source].old.mode.is_same_type(new.mode) && (settings.copies || self.uses[source] == 0)
            });
            let merit = |&source: &usize| {
                Reverse(usize::from(self.uses[source] == 0) + usize::from(self.name(source) == self.name(target)))
            };
            if let Some(source) = usable.take(100).min_by_key(merit) {
                self.record(target, source, FULL);
            }
        }
        if settings.min_score >= FULL {
            return Ok(());
        }
        targets.retain(|target| !self.found.contains_key(target));
        if !settings.copies {
            // A name that only one source and one target have is paired first, if they are very alike.
            sources.retain(|&source| self.uses[source] == 0);
            let mut by_name: HashMap<Vec<u8>, Vec<usize>> = HashMap::default();
            sources.iter().chain(&targets).for_each(|&at| by_name.entry(self.name(at).to_vec()).or_default().push(at));
            let needed = settings.min_score.midpoint(FULL);
            for group in by_name.values() {
                if let &[source, target] = &group[..]
                    && self.changes[source].status == b'D'
                    && self.changes[target].status == b'A'
                    && let score = self.score(source, target, needed)?
                    && score >= needed
                {
                    self.record(target, source, score);
                }
            }
            sources.retain(|&source| self.uses[source] == 0);
            targets.retain(|target| !self.found.contains_key(target));
        }
        if settings.limit > 0 && sources.len() * targets.len() > settings.limit.saturating_mul(settings.limit) {
            tell!(self.repo, "warning: exhaustive rename detection was skipped due to too many files.");
            return Ok(());
        }
        let mut candidates = Vec::new();
        for &target in &targets {
            let mut own = Vec::new();
            for &source in &sources {
                let score = self.score(source, target, settings.min_score)?;
                own.extend(
                    (score >= settings.min_score)
                        .then(|| (Reverse((score, self.name(source) == self.name(target))), target, source)),
                );
            }
            self.prints.remove(&target);
            own.sort_unstable();
            candidates.extend(own.into_iter().take(4));
        }
        candidates.sort_unstable();
        for may_reuse in [false, settings.copies] {
            for &(Reverse((score, _)), target, source) in &candidates {
                if !self.found.contains_key(&target) && (may_reuse || self.uses[source] == 0) {
                    self.record(target, source, score);
                }
            }
        }
        Ok(())
    }
}

impl Repo {
    /// `changes` with renames and copies in place of the additions and deletions that make them up.
    pub fn find_renames(
        &self,
        mut changes: Vec<Change>,
        settings: Renames,
        old_tree: Option<Id>,
    ) -> Result<Vec<Change>> {
        let counts = |version: Version| version.exists() && !(settings.skips_empty && version.id == Id::EMPTY_BLOB);
        let targets: Vec<usize> =
            (0..changes.len()).filter(|&at| changes[at].status == b'A' && counts(changes[at].new)).collect();
        if targets.is_empty() {
            return Ok(changes);
        }
        let real = changes.len();
        if let Some(tree) = old_tree.filter(|_| settings.from_unchanged) {
            let changed: HashSet<Vec<u8>> = changes.iter().map(|change| change.path.clone()).collect();
            let unchanged =
                self.list_tree(tree, &Pathspec::default())?.into_iter().filter(|file| !changed.contains(&file.0));
            changes.extend(unchanged.map(|(path, version)| Change::new(&path, version, version)));
        }
        let is_source = |change: &Change| {
            counts(change.old) && (change.status == b'D' || (settings.copies && change.status != b'U'))
        };
        let uses = changes.iter().map(|change| usize::from(change.status != b'D')).collect();
        let mut pairing =
            Pairing { repo: self, changes: &changes, uses, found: HashMap::default(), prints: HashMap::default() };
        pairing.pair((0..changes.len()).filter(|&at| is_source(&changes[at])).collect(), targets, settings)?;

        let mut left = pairing.uses.clone();
        let mut paired = Vec::new();
        for (at, change) in
            changes[..real].iter().enumerate().filter(|(at, change)| change.status != b'D' || pairing.uses[*at] == 0)
        {
            let mut change = change.clone();
            if let Some(&(source, score)) = pairing.found.get(&at) {
                left[source] -= 1;
                (change.from, change.old) = (Some(changes[source].old_path().to_vec()), changes[source].old);
                (change.status, change.similarity) = (if left[source] > 0 { b'C' } else { b'R' }, score * 100 / FULL);
            }
            paired.push(change);
        }
        Ok(paired)
    }

    /// The file of `old` that `path` of `new` was renamed from.
    pub fn renamed_from(&self, old: Id, new: Id, path: &[u8]) -> Result<Option<(Vec<u8>, Version)>> {
        let mut changes = self.diff_trees(old, new, &Pathspec::default())?;
        changes.retain(|change| change.status == b'D' || change.path == path);
        let found =
            self.find_renames(changes, Renames::default(), None)?.into_iter().find(|change| change.status == b'R');
        Ok(found.and_then(|change| Some((change.from?, change.old))))
    }
}
