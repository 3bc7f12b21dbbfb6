//! Moves each run of changes over equal lines, to where git would show it.

use std::ops::Range;

use sunaba_vfs::Errno;

use crate::Check;

/// Runs join others if they can, then face a change on the other side, then follow the indentation of `lines`.
pub(super) fn compact(
    items: &[u32],
    lines: Option<&[&[u8]]>,
    changed: &mut [bool],
    other: &[bool],
    check: Check,
) -> Result<(), Errno> {
    // A gap is the place between two unchanged items; both sides have the same number of them.
    let faces_change: Vec<bool> = other.split(|&changed| !changed).map(|gap| !gap.is_empty()).collect();
    let end_from = |changed: &[bool], from: usize| from + changed[from..].iter().take_while(|&&is| is).count();
    let step_up = |run: &mut Range<usize>, changed: &mut [bool], gap: &mut usize| {
        *run = run.start - 1..run.end - 1;
        changed.swap(run.start, run.end);
        run.start -= changed[..run.start].iter().rev().take_while(|&&is| is).count();
        *gap -= 1;
    };
    let (mut at, mut gap) = (0, 0);
    while at < items.len() {
        if !changed[at] {
            (at, gap) = (at + 1, gap + 1);
            continue;
        }
        let mut run = at..end_from(changed, at);
        let (earliest, facing) = loop {
            check()?;
            let length = run.len();
            while run.start > 0 && items[run.start - 1] == items[run.end - 1] {
                step_up(&mut run, changed, &mut gap);
            }
            let (earliest, mut facing) = (run.end, faces_change[gap].then_some(run.end));
            while run.end < items.len() && items[run.start] == items[run.end] {
                changed.swap(run.start, run.end);
                run = run.start + 1..end_from(changed, run.end);
                gap += 1;
                facing = faces_change[gap].then_some(run.end).or(facing);
            }
            if run.len() == length {
                break (earliest, facing);
            }
        };
        let by_indent = || lines.filter(|_| earliest < run.end).map(|lines| best_end(lines, &run, earliest));
        let end = facing.or_else(by_indent).unwrap_or(run.end);
        while run.end > end {
            step_up(&mut run, changed, &mut gap);
        }
        at = run.end;
    }
    Ok(())
}

fn best_end(lines: &[&[u8]], run: &Range<usize>, earliest: usize) -> usize {
    let first = earliest.max(run.start.saturating_sub(1)).max(run.end.saturating_sub(100));
    let scored = (first..=run.end).map(|end| {
        let (top, bottom) = (score(lines, end - run.len()), score(lines, end));
        (end, top.0 + bottom.0, top.1 + bottom.1)
    });
    let best =
        scored.reduce(|best, next| if 60 * (next.1 - best.1).signum() + next.2 - best.2 <= 0 { next } else { best });
    best.map_or(run.end, |best| best.0)
}

/// The width of a line's indentation, unless it is blank.
fn indent(line: &[u8]) -> Option<i32> {
    let mut width = 0;
    for byte in line {
        match byte {
            b' ' => width += 1,
            b'\t' => width += 8 - width % 8,
            b'\n' | b'\r' => {}
            _ => return Some(width),
        }
        if width >= 200 {
            return Some(200);
        }
    }
    None
}

/// The number of blank lines that come first, and the indentation after them.
fn past_blanks<'a>(lines: impl Iterator<Item = &'a &'a [u8]>) -> (i32, Option<i32>) {
    let mut blanks = 0;
    for line in lines {
        if let Some(width) = indent(line) {
            return (blanks, Some(width));
        }
        blanks += 1;
        if blanks == 20 {
            return (blanks, Some(0));
        }
    }
    (blanks, None)
}

/// How bad it is to cut before line `at`: its indentation, and a penalty. The weights are git's.
fn score(lines: &[&[u8]], at: usize) -> (i32, i32) {
    let own = lines.get(at).and_then(|line| indent(line));
    let (blanks_before, before) = past_blanks(lines[..at].iter().rev());
    let (blanks_after, after) = past_blanks(lines.iter().skip(at + 1));
    let blanks_after = if own.is_none() { blanks_after + 1 } else { 0 };
    let blanks = blanks_before + blanks_after;
    let width = own.or(after);
    let [plain, spaced] = match (width, before) {
        (Some(width), Some(before)) if width > before => [-4, 10],
        (Some(width), Some(before)) if width < before && after.is_some_and(|after| after > width) => [24, 17],
        (Some(width), Some(before)) if width < before => [23, 17],
        _ => [0, 0],
    };
    let edges = i32::from(at == 0) + if at >= lines.len() { 21 } else { 0 };
    (width.unwrap_or(-1), edges - 30 * blanks + 6 * blanks_after + if blanks > 0 { spaced } else { plain })
}
