//! Aligns two sequences as GNU diff does.

use std::ops::Range;

use sunaba_vfs::Errno;

use crate::Check;
use crate::search::{Effort, search};

/// For each item of each side, whether it is changed. Items are numbers below `classes`.
pub fn align(sides: [&[u32]; 2], classes: usize, minimal: bool, check: Check) -> Result<[Vec<bool>; 2], Errno> {
    let mut changed = [0, 1].map(|side| {
        if minimal { vec![false; sides[side].len()] } else { set_aside(sides[side], sides[1 - side], classes) }
    });
    search(sides, &mut changed, minimal, Effort::Gnu, check)?;
    let [first, second] = &mut changed;
    slide(sides[0], first, second, check)?;
    slide(sides[1], second, first, check)?;
    Ok(changed)
}

#[derive(Clone, Copy, PartialEq)]
enum Matches {
    None,
    Few,
    Many,
}

/// Marks what the search need not see: items with no match, and very common ones that lie deep among those.
fn set_aside(items: &[u32], other: &[u32], classes: usize) -> Vec<bool> {
    let mut counts = vec![0_usize; classes];
    other.iter().for_each(|&item| counts[item as usize] += 1);
    let many = 5 * rough_root(items.len() / 64);
    let rate = |&item: &u32| match counts[item as usize] {
        0 => Matches::None,
        count if count > many => Matches::Many,
        _ => Matches::Few,
    };
    let mut marks: Vec<_> = items.iter().map(rate).collect();
    for run in marks.split_mut(|&mark| mark == Matches::Few) {
        let start = run.iter().position(|&mark| mark == Matches::None).unwrap_or(run.len());
        let end = run.iter().rposition(|&mark| mark == Matches::None).map_or(start, |last| last + 1);
        run[..start].fill(Matches::Few);
        run[end..].fill(Matches::Few);
        let run = &mut run[start..end];
        let common = run.iter().filter(|&&mark| mark == Matches::Many).count();
        let longest = if common * 4 > run.len() { 0 } else { rough_root(run.len() / 4) };
        for stretch in run.split_mut(|&mark| mark == Matches::None).filter(|stretch| stretch.len() > longest) {
            stretch.fill(Matches::Few);
        }
        keep_near_edge(run.iter_mut());
        keep_near_edge(run.iter_mut().rev());
    }
    marks.into_iter().map(|mark| mark != Matches::Few).collect()
}

/// The square root, rounded down to a power of two.
fn rough_root(number: usize) -> usize {
    1 << (number.max(1).ilog2() / 2)
}

/// Keeps common items until three unmatched ones in a row, or one that is eight items in.
fn keep_near_edge<'a>(marks: impl Iterator<Item = &'a mut Matches>) {
    let mut streak = 0;
    for (depth, mark) in marks.enumerate() {
        if *mark != Matches::None {
            (*mark, streak) = (Matches::Few, 0);
        } else if depth >= 8 || streak == 2 {
            return;
        } else {
            streak += 1;
        }
    }
}

/// Moves each run of changes over equal items: to join other runs, then to face a change on the other side if it
/// can, or else as far down as it goes.
fn slide(items: &[u32], changed: &mut [bool], other: &[bool], check: Check) -> Result<(), Errno> {
    // A gap is the place between two unchanged items; both sides have the same number of them.
    let faces_change: Vec<bool> = other.split(|&changed| !changed).map(|gap| !gap.is_empty()).collect();
    let (mut at, mut gap) = (0, 0);
    let step_up = |run: &mut Range<usize>, changed: &mut [bool], gap: &mut usize| {
        *run = run.start - 1..run.end - 1;
        changed.swap(run.start, run.end);
        *gap -= 1;
    };
    while at < items.len() {
        if !changed[at] {
            (at, gap) = (at + 1, gap + 1);
            continue;
        }
        let end_from = |changed: &[bool], from: usize| from + changed[from..].iter().take_while(|&&is| is).count();
        let mut run = at..end_from(changed, at);
        let facing = loop {
            check()?;
            let length = run.len();
            while run.start > 0 && items[run.start - 1] == items[run.end - 1] {
                step_up(&mut run, changed, &mut gap);
                run.start -= changed[..run.start].iter().rev().take_while(|&&is| is).count();
            }
            let mut facing = faces_change[gap].then_some(gap);
            while run.end < items.len() && items[run.start] == items[run.end] {
                changed.swap(run.start, run.end);
                run = run.start + 1..end_from(changed, run.end);
                gap += 1;
                facing = faces_change[gap].then_some(gap).or(facing);
            }
            if run.len() == length {
                break facing;
            }
        };
        while facing.is_some_and(|facing| facing < gap) {
            step_up(&mut run, changed, &mut gap);
        }
        at = run.end;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn longest_common(old: &[u32], new: &[u32]) -> usize {
        let mut row = vec![0; new.len() + 1];
        for item in old {
            let above = row.clone();
            for (at, other) in new.iter().enumerate() {
                row[at + 1] = if item == other { above[at] + 1 } else { row[at].max(above[at + 1]) };
            }
        }
        row[new.len()]
    }

    #[test]
    fn what_is_left_is_common_and_longest_when_asked() -> Result<(), Errno> {
        let mut random = fastrand::Rng::with_seed(1);
        for round in 0..2000 {
            let classes = random.u32(1..30);
            let sides = [(); 2].map(|()| (0..random.usize(..40)).map(|_| random.u32(..classes)).collect::<Vec<_>>());
            let minimal = round % 2 == 0;
            let changed = align([&sides[0], &sides[1]], classes as usize, minimal, &|| Ok(()))?;
            let [old, new] = [0, 1].map(|side| {
                sides[side].iter().zip(&changed[side]).filter(|(_, is)| !**is).map(|(item, _)| item).collect::<Vec<_>>()
            });
            assert_eq!(old, new);
            assert!(!minimal || old.len() == longest_common(&sides[0], &sides[1]));
        }
        Ok(())
    }
}
