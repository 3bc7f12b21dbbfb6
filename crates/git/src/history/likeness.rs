//! For `blame --ignore-rev`: which old line each changed line is a new form of. The scores are git's.

use std::ops::Range;

use crate::diff::Edit;
use crate::prelude::*;

/// How far from its expected place a line is looked for within its hunk.
const REACH: usize = 10;
/// The pairs that a line must share with one from anywhere in the file.
const ENOUGH: usize = 10;

/// How often a line has each pair of neighbouring characters, with case and white space evened out.
struct Pairs(HashMap<[u8; 2], usize>);

impl Pairs {
    fn of(line: &[u8]) -> Self {
        let even = line.iter().map(|byte| if byte.is_ascii_whitespace() { 0 } else { byte.to_ascii_lowercase() });
        let (even, mut counts): (Vec<u8>, _) = ([0].into_iter().chain(even).chain([0]).collect(), HashMap::default());
        even.windows(2)
            .filter(|pair| *pair != [0, 0])
            .for_each(|pair| *counts.entry([pair[0], pair[1]]).or_default() += 1);
        Self(counts)
    }

    fn shared(&self, other: &Self) -> usize {
        self.0.iter().filter_map(|(pair, count)| Some(other.0.get(pair)?.min(count))).sum()
    }

    fn remove(&mut self, other: &Self) {
        self.0
            .iter_mut()
            .for_each(|(pair, count)| *count = count.saturating_sub(other.0.get(pair).copied().unwrap_or(0)));
    }
}

#[derive(Clone, Copy)]
struct Guess {
    /// The best old line and the next best.
    lines: [usize; 2],
    /// Zero if nothing is alike.
    certainty: usize,
}

fn guess(own: &Pairs, old: &[Pairs], within: &Range<usize>, expected: usize, reach: usize) -> Guess {
    let mut best = [(0, within.start); 2];
    let near = within.start.max(expected.saturating_sub(reach))..within.end.min(expected + reach + 1);
    for line in near {
        let score = own.shared(&old[line]) * (1000 - line.abs_diff(expected));
        if score > best[0].0 {
            best = [(score, line), best[0]];
        } else if score > best[1].0 {
            best[1] = (score, line);
        }
    }
    Guess { lines: best.map(|found| found.1), certainty: 2 * best[0].0 - best[1].0 }
}

/// Settles the most certain line first. Those before and after it must then keep to their side of its match.
fn match_hunk(repo: &Repo, edit: &Edit, old: &mut [Pairs], new: &[Pairs]) -> Result<Vec<Option<usize>>> {
    let mut guesses: Vec<Option<Guess>> = vec![None; new.len()];
    let reach = REACH.min(edit.old.len().saturating_sub(1));
    let affected = ((2 * reach + 1) * new.len()).saturating_sub(1) / edit.old.len().max(1);
    let mut pending = vec![(edit.old.clone(), 0..new.len())];
    while let Some((within, lines)) = pending.pop() {
        repo.process.check()?;
        let mut surest = (0, 0, 0);
        for at in lines.clone() {
            let expected = edit.old.start + (at * 2 + 1) * edit.old.len() / (new.len() * 2);
            let found = *guesses[at].get_or_insert_with(|| guess(&new[at], old, &within, expected, reach));
            if found.certainty > surest.0 {
                surest = (found.certainty, at, found.lines[0]);
            }
        }
        let (1.., at, source) = surest else { continue };
        old[source].remove(&new[at]);
        for other in (lines.start.max(at.saturating_sub(affected))..lines.end.min(at + affected + 1))
            .filter(|&other| other != at)
        {
            let crosses = |&line: &usize| if other < at { line >= source } else { line <= source };
            guesses[other].take_if(|found| found.certainty > 0 && found.lines.iter().any(crosses));
        }
        pending.extend([(source..within.end, at + 1..lines.end), (within.start..source + 1, lines.start..at)]);
    }
    Ok(guesses.into_iter().map(|found| found.filter(|found| found.certainty > 0).map(|found| found.lines[0])).collect())
}

/// For the new lines of `edits` that are like an old one, that line.
pub fn origins(repo: &Repo, edits: &[Edit], old: &[&[u8]], new: &[&[u8]]) -> Result<HashMap<usize, usize>> {
    repo.process.reserve(old.iter().chain(new).map(|line| line.len() * 32).sum())?;
    let (mut old, mut origins): (Vec<Pairs>, _) =
        (old.iter().map(|line| Pairs::of(line)).collect(), HashMap::default());
    for edit in edits {
        let own: Vec<Pairs> = new[edit.new.clone()].iter().map(|line| Pairs::of(line)).collect();
        for ((at, pairs), near) in edit.new.clone().zip(&own).zip(match_hunk(repo, edit, &mut old, &own)?) {
            repo.process.check()?;
            let anywhere = || {
                let scored = old
                    .iter()
                    .enumerate()
                    .map(|(line, other)| (pairs.shared(other), std::cmp::Reverse(line.abs_diff(at)), line));
                scored.max().filter(|found| found.0 >= ENOUGH).map(|found| found.2)
            };
            origins.extend(near.or_else(anywhere).map(|line| (at, line)));
        }
    }
    Ok(origins)
}
