//! Sorts byte strings seven bytes at a time, so that comparisons are of integers that sit side by side.

use std::ops::Range;

use sunaba_process::{Errno, Process};

/// Longer slices are split first, so that a kill is noticed in time.
const LONGEST_SORT: usize = 1 << 19;
/// Shorter slices are not worth loading chunks for.
const SHORTEST_CHUNKED: usize = 8;
const CHUNK: usize = 7;

/// Strings stored end to end, each followed by `gap` bytes that are not part of it.
#[derive(Clone, Copy)]
pub(super) struct Strings<'a> {
    pub bytes: &'a [u8],
    pub starts: &'a [usize],
    pub gap: usize,
}

impl<'a> Strings<'a> {
    #[inline]
    pub fn get(self, index: usize) -> &'a [u8] {
        &self.bytes[self.starts[index]..self.starts[index + 1] - self.gap]
    }

    /// A bit for each of up to 64 strings that sorts before string `edge`. One integer decides for most.
    #[inline]
    pub fn below(self, indexes: Range<usize>, edge: usize) -> u64 {
        let limit = self.chunk(edge, 0);
        indexes.rfold(0, |bits, index| {
            let chunk = self.chunk(index, 0);
            bits << 1 | u64::from(if chunk == limit { self.get(index) < self.get(edge) } else { chunk < limit })
        })
    }

    /// Seven bytes of a string from `depth` on, then how many it has left, counted up to eight.
    #[inline(always)]
    fn chunk(self, index: usize, depth: usize) -> u64 {
        let start = self.starts[index] + depth;
        let left = self.starts[index + 1] - self.gap - start;
        let rest = &self.bytes[start..];
        let near_end = || (u128::from_be_bytes(sunaba_text::scan::padded(rest)) >> 64) as u64;
        rest.first_chunk().map_or_else(near_end, |word| u64::from_be_bytes(*word))
            & !(u64::MAX >> (8 * left.min(CHUNK)))
            | left.min(CHUNK + 1) as u64
    }
}

pub(super) struct Entry {
    chunk: u64,
    pub index: usize,
}

impl Entry {
    #[inline]
    pub fn new(index: usize) -> Self {
        Self { chunk: 0, index }
    }
}

/// Sorts `entries` by their `strings`, and lets `break_tie` order each run of equal ones.
pub(super) fn sort(
    process: &Process,
    entries: &mut [Entry],
    strings: Strings<'_>,
    break_tie: &mut dyn FnMut(&mut [Entry]) -> Result<(), Errno>,
) -> Result<(), Errno> {
    let mut pending = Vec::new();
    let mut next = Some((entries, 0));
    while let Some((entries, depth)) = next {
        process.check()?;
        if entries.len() < SHORTEST_CHUNKED {
            let rest = |entry: &Entry| &strings.get(entry.index)[depth..];
            entries.sort_unstable_by_key(rest);
            entries
                .chunk_by_mut(|a, b| rest(a) == rest(b))
                .filter(|run| run.len() > 1)
                .try_for_each(&mut *break_tie)?;
        } else {
            entries.iter_mut().for_each(|entry| entry.chunk = strings.chunk(entry.index, depth));
            sort_chunks(process, entries)?;
            for run in entries.chunk_by_mut(|a, b| a.chunk == b.chunk).filter(|run| run.len() > 1) {
                if usize::from(run[0].chunk as u8) > CHUNK {
                    pending.push((run, depth + CHUNK))
                } else {
                    break_tie(run)?
                }
            }
        }
        next = pending.pop();
    }
    Ok(())
}

fn sort_chunks(process: &Process, entries: &mut [Entry]) -> Result<(), Errno> {
    process.check()?;
    if entries.len() <= LONGEST_SORT {
        entries.sort_unstable_by_key(|entry| entry.chunk);
    } else if !entries.is_sorted_by_key(|entry| entry.chunk) {
        let (lower, _, upper) = entries.select_nth_unstable_by_key(entries.len() / 2, |entry| entry.chunk);
        sort_chunks(process, lower)?;
        sort_chunks(process, upper)?;
    }
    Ok(())
}
