//! Sorts lines that are in memory. Many are shared out among the cores, by ranges of keys.

use std::sync::Arc;

use sunaba_process::{Errno, Failure, InOrder, Output, Process};
use sunaba_text::scan;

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
    let mut others = InOrder::new(process);
    for &cut in &cuts[1..] {
        let table = table.clone();
        others.push(move |helper| table.gather(helper, cut));
    }
    table.order(process, cuts[0])?.iter().try_for_each(|entry| print(table.lines().get(entry.index)))?;
    while let Some(lines) = others.pop()? {
        out.write_all(&lines)?;
    }
    Ok(())
}

/// A range of keys, by the line that has its first and the line that has the next range's first.
type Cut = (Option<usize>, Option<usize>);

impl Table {
    fn new(process: &Process, settings: &Settings<'_>, text: Vec<u8>) -> Result<Self, Errno> {
        let count = scan::count(&text, settings.terminator);
        process.reserve(count.saturating_mul(size_of::<Entry>() + 2 * size_of::<usize>()))?;
        let mut starts = Vec::with_capacity(count + 1);
        starts.push(0);
        scan::positions(&text, settings.terminator).for_each(|end| starts.push(end + 1));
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
            return vec![(None, None)];
        }
        let mut sample: Vec<_> = (0..SAMPLE).map(|step| step * (self.len() / SAMPLE)).collect();
        sample.sort_unstable_by_key(|&index| self.keys().get(index));
        let edge = |cut: usize| sample.get(cut * SAMPLE / count).filter(|_| cut > 0).copied();
        (0..count).map(|cut| (edge(cut), edge(cut + 1))).collect()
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
        // A bit for each line, since a branch on whether it belongs here would be a toss of a coin.
        let inside = |first: usize| {
            let lines = first..self.len().min(first + scan::STRIDE);
            let below = |edge| keys.below(lines.clone(), edge);
            let all = u64::MAX >> (scan::STRIDE - lines.len());
            if process.check().is_err() { 0 } else { high.map_or(all, below) & !low.map_or(0, below) }
        };
        let mut entries = Vec::new();
        match (low, high) {
            (None, None) => entries.extend((0..self.len()).map(Entry::new)),
            _ => scan::set_bits(self.len(), inside).for_each(|index| entries.push(Entry::new(index))),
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
