//! Sorts lines that are in memory. Many are shared out among the cores, by ranges of keys.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;
use std::sync::Arc;

use sunaba_process::{Errno, Failure, Output, Process};

use super::order::{self, Entry, Strings};
use super::settings::Settings;

const FEWEST_SHARED: usize = 30_000;
/// How many keys are looked at to find ranges of about the same size.
const SAMPLE: usize = 256;

/// Lines with their encoded keys.
struct Table {
    text: Vec<u8>,
    starts: Vec<usize>,
    /// The bytes and their starts, unless each line is its own key.
    keys: Option<(Vec<u8>, Vec<usize>)>,
    keeps_input_order: bool,
    reverse: bool,
    unique: bool,
}

/// Writes the lines of `text` in order. `print` writes one, and matters only under `--debug`.
pub(super) fn sort(
    process: &Process,
    settings: &Settings<'_>,
    text: Vec<u8>,
    out: Output<'_>,
    print: impl Fn(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let table = Arc::new(Table::new(process, settings, text)?);
    let mut cuts = table.cuts(if table.len() < FEWEST_SHARED || settings.debug { 1 } else { process.cores() });
    if table.is_backwards() {
        cuts.reverse();
    }
    let offload = |&cut| {
        let table = table.clone();
        process.offload(move |helper| table.gather(helper, cut))
    };
    let others: Vec<_> = cuts[1..].iter().map(offload).collect();
    table.order(process, cuts[0])?.iter().try_for_each(|entry| print(table.lines().get(entry.index)))?;
    others.into_iter().try_for_each(|other| out.write_all(&other.join(process)?))
}

/// A range of keys, by the lines that have those at its ends.
type Cut = (Bound<usize>, Bound<usize>);

impl Table {
    fn new(process: &Process, settings: &Settings<'_>, text: Vec<u8>) -> Result<Self, Errno> {
        let count = memchr::memchr_iter(settings.terminator, &text).count();
        process.reserve(count.saturating_mul(size_of::<Entry>() + 2 * size_of::<usize>()))?;
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        starts.extend(memchr::memchr_iter(settings.terminator, &text).map(|end| end + 1));
        let (keeps_input_order, reverse, unique) = (settings.keeps_input_order(), settings.reverse, settings.unique);
        let mut table = Self { text, starts, keys: None, keeps_input_order, reverse, unique };
        if !settings.keys.is_empty() {
            let (mut bytes, mut starts) = (Vec::new(), Vec::with_capacity(count + 1));
            starts.push(0);
            for index in 0..count {
                settings.encode(process, table.lines().get(index), &mut bytes)?;
                starts.push(bytes.len());
            }
            table.keys = Some((bytes, starts));
        }
        Ok(table)
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    fn lines(&self) -> Strings<'_> {
        Strings { bytes: &self.text, starts: &self.starts, gap: 1 }
    }

    fn keys(&self) -> Strings<'_> {
        self.keys.as_ref().map_or_else(|| self.lines(), |(bytes, starts)| Strings { bytes, starts, gap: 0 })
    }

    /// An encoded key has its direction in it, but a plain line does not.
    fn is_backwards(&self) -> bool {
        self.reverse && self.keys.is_none()
    }

    /// Equal keys fall into one range, so ties are settled there.
    fn cuts(&self, count: usize) -> Vec<Cut> {
        if count == 1 {
            return vec![(Unbounded, Unbounded)];
        }
        let mut sample: Vec<_> = (0..SAMPLE).map(|step| step * (self.len() / SAMPLE)).collect();
        sample.sort_unstable_by_key(|&index| self.keys().get(index));
        let edge = |cut: usize| sample.get(cut * SAMPLE / count).filter(|_| cut > 0).copied();
        (0..count)
            .map(|cut| (edge(cut).map_or(Unbounded, Included), edge(cut + 1).map_or(Unbounded, Excluded)))
            .collect()
    }

    /// The sorted lines of `cut`, with their terminators.
    fn gather(&self, process: &Process, cut: Cut) -> Result<Vec<u8>, Errno> {
        let (entries, lines) = (self.order(process, cut)?, Strings { gap: 0, ..self.lines() });
        let mut text = Vec::new();
        for entry in entries {
            process.check()?;
            text.extend_from_slice(lines.get(entry.index));
        }
        Ok(text)
    }

    fn order(&self, process: &Process, (low, high): Cut) -> Result<Vec<Entry>, Errno> {
        let (lines, keys) = (self.lines(), self.keys());
        let range = (low.map(|index| keys.rank(index)), high.map(|index| keys.rank(index)));
        let mut entries = Vec::with_capacity(if (low, high) == (Unbounded, Unbounded) { self.len() } else { 0 });
        for index in 0..self.len() {
            process.check()?;
            if range.contains(&keys.rank(index)) {
                entries.push(Entry::new(index));
            }
        }
        order::sort(process, &mut entries, keys, &mut |equal| {
            if self.keys.is_none() {
            } else if self.keeps_input_order {
                equal.sort_unstable_by_key(|entry| entry.index);
            } else {
                order::sort(process, equal, lines, &mut |_| Ok(()))?;
                if self.reverse {
                    equal.reverse();
                }
            }
            Ok(())
        })?;
        if self.is_backwards() {
            entries.reverse();
        }
        if self.unique {
            entries.dedup_by_key(|entry| keys.get(entry.index));
        }
        Ok(entries)
    }
}
