//! Aligns two texts as git does.

mod anchors;
mod hunks;
mod slide;

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use sunaba_vfs::Errno;

pub use self::hunks::{Hunk, hunks, push_line};
use crate::Check;
use crate::search::{Effort, search};

/// The values of `--diff-algorithm`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// A short script, found quickly.
    #[default]
    Myers,
    /// The shortest script.
    Minimal,
    /// Lines that occur once on each side are matched first.
    Patience,
    /// The rarest lines are matched first.
    Histogram,
}

/// Which white space does not count. Each includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ignore {
    /// All of it counts.
    #[default]
    Nothing,
    /// A carriage return before a newline.
    FinalCr,
    /// All at the end of a line.
    Trailing,
    /// The length of a run.
    Amount,
    /// All of it.
    All,
}

/// How to compare.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The search.
    pub algorithm: Algorithm,
    /// The white space that does not count.
    pub ignore: Ignore,
    /// Whether a change that could stand in several places is put where indentation suggests.
    pub by_indent: bool,
}

/// Old lines, and the new lines that replace them. One of the two may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The lines removed.
    pub old: Range<usize>,
    /// The lines added.
    pub new: Range<usize>,
}

impl Ignore {
    /// What is compared in place of `line`.
    pub fn key(self, line: &[u8]) -> Cow<'_, [u8]> {
        match self {
            Self::Nothing => line.into(),
            Self::FinalCr => line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line).into(),
            Self::Trailing => line.trim_ascii_end().into(),
            Self::Amount => {
                let spaced =
                    line.trim_ascii_end().iter().map(|&byte| if byte.is_ascii_whitespace() { b' ' } else { byte });
                let mut key: Vec<u8> = spaced.collect();
                key.dedup_by(|a, b| *a == b' ' && *b == b' ');
                key.into()
            }
            Self::All => line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect(),
        }
    }
}

/// The changes from `old` to `new`, in order.
pub fn edits(old: &[&[u8]], new: &[&[u8]], options: Options, check: Check) -> Result<Vec<Edit>, Errno> {
    let mut classes: HashMap<Cow<[u8]>, u32> = HashMap::default();
    classes.reserve(old.len());
    let mut numbered = [Vec::with_capacity(old.len()), Vec::with_capacity(new.len())];
    // Lines that both sides begin or end with are looked up once.
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    for (side, lines) in [old, &new[head..new.len() - tail]].into_iter().enumerate() {
        for line in lines {
            check()?;
            let next = classes.len() as u32;
            numbered[side].push(*classes.entry(options.ignore.key(line)).or_insert(next));
        }
    }
    let [first, middle] = numbered;
    let second = [&first[..head], &middle, &first[old.len() - tail..]].concat();
    let sides = [&first[..], &second[..]];
    let [mut removed, mut added] = match options.algorithm {
        Algorithm::Myers | Algorithm::Minimal => myers(sides, options.algorithm == Algorithm::Minimal, check)?,
        Algorithm::Patience => anchors::align(sides, anchors::unique_lines, check)?,
        Algorithm::Histogram => anchors::align(sides, anchors::rarest_stretch, check)?,
    };
    slide::compact(sides[0], options.by_indent.then_some(old), &mut removed, &added, check)?;
    slide::compact(sides[1], options.by_indent.then_some(new), &mut added, &removed, check)?;

    let (mut edits, mut at) = (Vec::new(), (0, 0));
    for (removed, added) in removed.split(|&is| !is).zip(added.split(|&is| !is)) {
        let edit = Edit { old: at.0..at.0 + removed.len(), new: at.1..at.1 + added.len() };
        at = (edit.old.end + 1, edit.new.end + 1);
        if removed.len() + added.len() > 0 {
            edits.push(edit);
        }
    }
    Ok(edits)
}

fn myers(sides: [&[u32]; 2], minimal: bool, check: Check) -> Result<[Vec<bool>; 2], Errno> {
    let [old, new] = sides;
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middles = sides.map(|side| &side[head..side.len() - tail]);
    let mut changed = [0, 1].map(|side| set_aside(middles[side], sides[side].len(), sides[1 - side]));
    search(middles, &mut changed, minimal, Effort::Git, check)?;
    Ok(changed.map(|middle| [vec![false; head], middle, vec![false; tail]].concat()))
}

/// Marks what the search need not see: items with no match, and very common ones that stand among those.
fn set_aside(items: &[u32], whole_length: usize, other: &[u32]) -> Vec<bool> {
    const WINDOW: usize = 100;
    let mut counts: HashMap<u32, usize> = items.iter().map(|&item| (item, 0)).collect();
    for item in other {
        if let Some(count) = counts.get_mut(item) {
            *count += 1;
        }
    }
    let many = (2 << (whole_length.max(1).ilog2() / 2)).min(1024);
    let matches: Vec<usize> = items.iter().map(|item| counts[item]).collect();
    let tally = |neighbours: &mut dyn Iterator<Item = &usize>| {
        let run = neighbours.take(WINDOW).take_while(|&&count| count == 0 || count >= many);
        run.fold(
            (0, 1),
            |(unmatched, common), &count| if count == 0 { (unmatched + 1, common) } else { (unmatched, common + 1) },
        )
    };
    let is_aside = |at: usize| {
        if matches[at] < many {
            return matches[at] == 0;
        }
        let (before, after) = (tally(&mut matches[..at].iter().rev()), tally(&mut matches[at + 1..].iter()));
        before.0 > 0 && after.0 > 0 && (before.1 + after.1) * 3 < before.0 + after.0
    };
    (0..items.len()).map(is_aside).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_turn_the_old_into_the_new() -> Result<(), Errno> {
        let words: [&[u8]; 6] = [b"a\n", b"  b\n", b"\n", b"}\n", b"\tc\n", b"d\n"];
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let [old, new] =
                [(); 2].map(|()| (0..random.usize(..30)).map(|_| words[random.usize(..6)]).collect::<Vec<_>>());
            let algorithm =
                [Algorithm::Myers, Algorithm::Minimal, Algorithm::Patience, Algorithm::Histogram][round % 4];
            let mut patched = old.clone();
            for edit in edits(&old, &new, Options { algorithm, by_indent: true, ..Options::default() }, &|| Ok(()))?
                .into_iter()
                .rev()
            {
                patched.splice(edit.old, new[edit.new].iter().copied());
            }
            assert_eq!(patched, new);
        }
        Ok(())
    }
}
