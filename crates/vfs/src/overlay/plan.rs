//! Which differences may be applied, and in which order, so that no file is ever without a name on the host.

use super::book::Moves;
use super::compare::{Difference, position};
use super::{guards, is_within, parent_of};
use crate::Errno;
use crate::resolve::MAX_PATH;

/// Which changes of an overlay are meant.
pub enum Selection {
    /// All of them.
    Everything,
    /// Those at or below these paths, which start at the overlay's root, without a slash.
    Paths(std::collections::BTreeSet<Vec<u8>>),
}

impl Selection {
    /// The length of the longest selected path that covers `path`.
    fn named_part(&self, path: &[u8]) -> Option<usize> {
        let Self::Paths(paths) = self else { return Some(0) };
        let mut prefixes = [path].into_iter().chain(super::ancestors(path)).chain([&[][..]]);
        prefixes.find(|prefix| paths.contains(*prefix)).map(<[u8]>::len)
    }

    pub(super) fn covers(&self, path: &[u8]) -> bool {
        self.named_part(path).is_some()
    }
}

/// What became of a difference. All but `Applied` stay in the overlay.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The host has it.
    Applied,
    /// It would have lost something.
    Conflict,
    /// It is protected, and was not named.
    Withheld,
    /// It was not asked for.
    Unselected,
    /// The host refused it.
    Failed(Errno),
}

/// Pairs of differences, where the first replaces or removes a file that was moved to the second.
pub(super) fn moved(differences: &[Difference], moves: &Moves) -> Vec<(usize, usize)> {
    let pair = |(target, source): &(Vec<u8>, Vec<u8>)| {
        // What is too deep to be listed is stood for by the listed directory that it is in.
        let too_long = memchr::memchr_iter(b'/', target).find(|&slash| slash > MAX_PATH);
        let target = position(differences, &target[..too_long.unwrap_or(target.len())])?;
        let source = position(differences, source)?;
        (source != target && differences[target].after.is_some()).then_some((source, target))
    };
    moves.iter().filter_map(pair).collect()
}

/// Pairs of differences, where the first must not be applied without the second.
fn needs(differences: &[Difference], moves: &Moves) -> Vec<(usize, usize)> {
    let mut pairs = moved(differences, moves);
    for (index, each) in differences.iter().enumerate() {
        if let Some(at) = position(differences, parent_of(&each.path)) {
            let parent = &differences[at];
            // A directory cannot go while something in it stays, nor be filled if it cannot be made.
            if !parent.is_directory() {
                pairs.push((at, index));
            } else if !parent.was_directory() && each.after.is_some() {
                pairs.push((index, at));
            }
        }
        // A database and its journal only make sense together.
        if let Some(database) = guards::database_of(&each.path) {
            let group = guards::COMPANIONS.into_iter().chain([&b""[..]]).map(|ending| [database, ending].concat());
            let others = group.filter_map(|path| position(differences, &path));
            pairs.extend(others.flat_map(|other| [(index, other), (other, index)]));
        }
    }
    pairs
}

/// For each difference, `Applied` if it is to be tried, or else why not.
pub(super) fn decide(differences: &[Difference], moves: &Moves, selection: &Selection) -> Vec<Outcome> {
    let mut named: Vec<_> = differences.iter().map(|each| selection.named_part(&each.path)).collect();
    // A selected file brings along the directories that it needs, and a database its journal.
    for (index, each) in differences.iter().enumerate().rev() {
        let database = guards::database_of(&each.path).and_then(|path| position(differences, path));
        named[index] = named[index].or(database.and_then(|at| named[at]));
        if named[index].is_some()
            && each.after.is_some()
            && let Some(parent) =
                position(differences, parent_of(&each.path)).filter(|&at| !differences[at].was_directory())
        {
            named[parent] = named[parent].max(named[index]);
        }
    }
    let judge = |(each, named): (&Difference, Option<usize>)| match named {
        None => Outcome::Unselected,
        Some(_) if each.conflict => Outcome::Conflict,
        Some(length) if each.guarded.is_some_and(|guarded| length < guarded) => Outcome::Withheld,
        Some(_) => Outcome::Applied,
    };
    let mut outcomes: Vec<_> = differences.iter().zip(named).map(judge).collect();
    hold_dead_ends(differences, &mut outcomes);
    // What would empty a repository for a protected replacement waits with it.
    for (at, root) in differences.iter().enumerate().filter(|(_, root)| root.changes_kind()) {
        if outcomes[at] == Outcome::Withheld {
            for index in inside(differences, at).filter(|&index| is_within(&differences[index].path, &root.path)) {
                outcomes[index] = Outcome::Withheld;
            }
        }
    }

    let dependants =
        grouped(differences.len(), needs(differences, moves).into_iter().map(|(first, second)| (second, first)));
    let mut blocked: Vec<_> = (0..outcomes.len()).filter(|&index| outcomes[index] != Outcome::Applied).collect();
    while let Some(blocker) = blocked.pop() {
        for &index in &dependants[blocker] {
            if outcomes[index] == Outcome::Applied {
                outcomes[index] =
                    if outcomes[blocker] == Outcome::Withheld { Outcome::Withheld } else { Outcome::Conflict };
                blocked.push(index);
            }
        }
    }
    outcomes
}

/// Holds the new directories that lead to nothing but a path that is too long. Few tools could even remove them.
fn hold_dead_ends(differences: &[Difference], outcomes: &mut [Outcome]) {
    let mut is_dead_end: Vec<_> = differences.iter().map(|each| each.path.len() > MAX_PATH).collect();
    let mut is_used = vec![false; differences.len()];
    for (index, each) in differences.iter().enumerate().rev() {
        if is_dead_end[index] && !is_used[index] && each.host.is_none() && outcomes[index] == Outcome::Applied {
            outcomes[index] = Outcome::Conflict;
        }
        if let Some(parent) = position(differences, parent_of(&each.path)) {
            is_dead_end[parent] |= is_dead_end[index];
            is_used[parent] |= outcomes[index] == Outcome::Applied;
        }
    }
}

/// The differences inside the directory at `index`.
pub(super) fn inside(differences: &[Difference], index: usize) -> std::ops::Range<usize> {
    // `0` is the byte after `/`.
    let [start, end] = [b"/", b"0"].map(|ending| {
        let bound = [&differences[index].path[..], ending].concat();
        differences.partition_point(|each| each.path < bound)
    });
    start..end
}

/// For each number below `count`, the second halves of the pairs that start with it.
pub(super) fn grouped(count: usize, pairs: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); count];
    pairs.for_each(|(first, second)| groups[first].push(second));
    groups
}

/// Orders `steps` so that each comes after those that it waits for, as far as there is no circle.
pub(super) fn order(steps: impl Iterator<Item = usize>, waits_for: &[Vec<usize>]) -> Vec<usize> {
    let (mut is_visited, mut ordered) = (vec![false; waits_for.len()], Vec::new());
    let mut stack = Vec::new();
    for start in steps {
        if !std::mem::replace(&mut is_visited[start], true) {
            stack.push((start, waits_for[start].iter()));
        }
        while let Some((step, rest)) = stack.last_mut() {
            match rest.next() {
                Some(&next) if !std::mem::replace(&mut is_visited[next], true) => {
                    stack.push((next, waits_for[next].iter()))
                }
                Some(_) => {}
                None => {
                    ordered.push(*step);
                    stack.pop();
                }
            }
        }
    }
    ordered
}
