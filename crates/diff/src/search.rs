//! The linear-space search of Myers, "An O(ND) Difference Algorithm and Its Variations".

use sunaba_vfs::Errno;

use crate::Check;

/// The length of a common stretch that git takes for a sign of being on the right path.
const SNAKE: isize = 20;

/// Whose rules say when to stop looking for the shortest path. The value is the fewest edits that are tried.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    Gnu = 4096,
    Git = 256,
}

/// Marks the items that are not common to both sides. Those that are marked already take no part.
pub(crate) fn search(
    sides: [&[u32]; 2],
    changed: &mut [Vec<bool>; 2],
    minimal: bool,
    effort: Effort,
    check: Check,
) -> Result<(), Errno> {
    let kept = [0, 1].map(|side| (0..sides[side].len()).filter(|&at| !changed[side][at]).collect::<Vec<_>>());
    let [old, new] = [0, 1].map(|side| kept[side].iter().map(|&at| sides[side][at]).collect::<Vec<_>>());
    let diagonals = old.len() + new.len() + 3;
    let mut search = Search {
        forward: vec![0; diagonals],
        backward: vec![0; diagonals],
        patience: (2 << (diagonals.ilog2() / 2)).max(effort as usize),
        effort,
        check,
    };
    let mut pending = vec![(0..old.len(), 0..new.len(), minimal)];
    while let Some((mut xs, mut ys, exact)) = pending.pop() {
        while !xs.is_empty() && !ys.is_empty() && old[xs.start] == new[ys.start] {
            (xs.start, ys.start) = (xs.start + 1, ys.start + 1);
        }
        while !xs.is_empty() && !ys.is_empty() && old[xs.end - 1] == new[ys.end - 1] {
            (xs.end, ys.end) = (xs.end - 1, ys.end - 1);
        }
        if xs.is_empty() || ys.is_empty() {
            xs.for_each(|at| changed[0][kept[0][at]] = true);
            ys.for_each(|at| changed[1][kept[1][at]] = true);
            continue;
        }
        let ((x, y), [before, after]) = search.middle(&old[xs.clone()], &new[ys.clone()], exact)?;
        let (x, y) = (xs.start + x as usize, ys.start + y as usize);
        pending.push((x..xs.end, y..ys.end, after));
        pending.push((xs.start..x, ys.start..y, before));
    }
    Ok(())
}

struct Search<'a> {
    /// The furthest `x` reached on each diagonal `x - y`, from the start and from the end.
    forward: Vec<isize>,
    backward: Vec<isize>,
    /// The number of edits after which a good split will do in place of the best.
    patience: usize,
    effort: Effort,
    check: Check<'a>,
}

impl Search<'_> {
    /// A point on a short path through the edit graph, and whether each half is cheap enough to solve exactly.
    fn middle(&mut self, old: &[u32], new: &[u32], exact: bool) -> Result<((isize, isize), [bool; 2]), Errno> {
        let (width, height) = (old.len() as isize, new.len() as isize);
        let slot = |diagonal: isize| (diagonal + height + 1) as usize;
        let widen = |(low, high): (isize, isize), reach: &mut [isize], unreached: isize| {
            if low > -height {
                reach[slot(low - 2)] = unreached;
            }
            if high < width {
                reach[slot(high + 2)] = unreached;
            }
            (if low > -height { low - 1 } else { low + 1 }, if high < width { high + 1 } else { high - 1 })
        };
        let each = |(low, high): (isize, isize)| (0..(high - low) / 2 + 1).map(move |step| high - 2 * step);
        let (forward, backward) = (&mut self.forward[..], &mut self.backward[..]);
        let last = width - height;
        let (mut ahead, mut behind) = ((0, 0), (last, last));
        (forward[slot(0)], backward[slot(last)]) = (0, width);
        let mut edits = 0;
        while exact || edits < self.patience {
            (self.check)()?;
            edits += 1;
            let mut saw_snake = false;
            ahead = widen(ahead, forward, -1);
            for diagonal in each(ahead) {
                let at = slot(diagonal);
                let from = (forward[at - 1] + 1).max(forward[at + 1]);
                let mut x = from;
                while x < width && x - diagonal < height && old[x as usize] == new[(x - diagonal) as usize] {
                    x += 1;
                }
                forward[at] = x;
                saw_snake |= x - from > SNAKE;
                if last & 1 == 1 && behind.0 <= diagonal && diagonal <= behind.1 && backward[at] <= x {
                    return Ok(((x, x - diagonal), [true; 2]));
                }
            }
            behind = widen(behind, backward, isize::MAX);
            for diagonal in each(behind) {
                let at = slot(diagonal);
                let from = backward[at - 1].min(backward[at + 1] - 1);
                let mut x = from;
                while x > 0 && x > diagonal && old[x as usize - 1] == new[(x - diagonal) as usize - 1] {
                    x -= 1;
                }
                backward[at] = x;
                saw_snake |= from - x > SNAKE;
                if last & 1 == 0 && ahead.0 <= diagonal && diagonal <= ahead.1 && x <= forward[at] {
                    return Ok(((x, x - diagonal), [true; 2]));
                }
            }
            if exact || !saw_snake || self.effort != Effort::Git || edits <= Effort::Git as usize {
                continue;
            }
            // git settles for a long common stretch that is far from the corner, for what it cost to get there.
            let snake_at = |x: isize, y: isize| {
                let stretch = |start: isize| start as usize..(start + SNAKE) as usize;
                x >= 0 && y >= 0 && old.get(stretch(x)).is_some_and(|items| Some(items) == new.get(stretch(y)))
            };
            let front = each(ahead).map(|on| (forward[slot(on)], forward[slot(on)] - on, on.abs()));
            let front = front.filter(|&(x, y, _)| x < width && y < height && snake_at(x - SNAKE, y - SNAKE));
            let back = each(behind).map(|on| (backward[slot(on)], backward[slot(on)] - on, (on - last).abs()));
            let back = back.filter(|&(x, y, _)| x > 0 && y > 0 && snake_at(x, y));
            let best = [
                (front.map(|(x, y, off)| (x + y - off, (x, y))).min_by_key(|found| -found.0), [true, false]),
                (
                    back.map(|(x, y, off)| (width - x + height - y - off, (x, y))).min_by_key(|found| -found.0),
                    [false, true],
                ),
            ];
            for (found, halves) in best {
                if let Some((_, point)) = found.filter(|found| found.0 > 4 * edits as isize) {
                    return Ok((point, halves));
                }
            }
        }
        let point = |diagonal: isize, x: isize| {
            let x = x.clamp(diagonal.max(0), width.min(height + diagonal));
            (x, x - diagonal)
        };
        let front = each(ahead).map(|on| point(on, forward[slot(on)])).min_by_key(|(x, y)| -x - y).unwrap_or_default();
        let back = each(behind).map(|on| point(on, backward[slot(on)])).min_by_key(|(x, y)| x + y).unwrap_or_default();
        let front_got_further = front.0 + front.1 > width + height - back.0 - back.1;
        Ok(if front_got_further { (front, [true, false]) } else { (back, [false, true]) })
    }
}
