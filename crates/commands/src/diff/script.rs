//! From two texts to the list of changes between them.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashMap;
use sunaba_diff::gnu::align;
use sunaba_process::{Failure, Process};

use super::settings::{Settings, Spacing};
use super::{is_space, split_lines, without_newline};

/// Old lines, and the new lines that replace them. One of the two may be empty.
pub(super) struct Change {
    pub spans: [Range<usize>; 2],
    /// Whether `-B` or `-I` covers all of its lines.
    pub ignored: bool,
}

/// The old and the new lines, and how they differ.
pub(super) struct Script<'a> {
    pub lines: [Vec<&'a [u8]>; 2],
    pub changes: Vec<Change>,
}

/// About what the table of lines and the search need for each line.
const BYTES_PER_LINE: usize = 96;

impl<'a> Script<'a> {
    pub fn new(process: &Process, settings: &Settings, texts: [&'a [u8]; 2]) -> Result<Self, Failure> {
        let lines = [split_lines(process, texts[0])?, split_lines(process, texts[1])?];
        let [old, new] = &lines;
        let horizon = settings.horizon.max(settings.context);
        let head = old.iter().zip(new).take_while(|(a, b)| a == b).count().saturating_sub(horizon);
        let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
        let tail = tails.take_while(|(a, b)| a == b).count().saturating_sub(horizon);
        let middles = [&old[head..old.len() - tail], &new[head..new.len() - tail]];
        process.reserve((middles[0].len() + middles[1].len()).saturating_mul(BYTES_PER_LINE))?;

        let mut classes: HashMap<Cow<[u8]>, u32> = HashMap::default();
        classes.reserve(middles[0].len());
        let mut numbered = [Vec::new(), Vec::new()];
        for (numbers, middle) in numbered.iter_mut().zip(middles) {
            for line in middle {
                process.check()?;
                let next = classes.len() as u32;
                numbers.push(*classes.entry(key(settings, line)).or_insert(next));
            }
        }
        let changed = align([&numbered[0], &numbered[1]], classes.len(), settings.minimal, &|| process.check())?;

        let mut changes = Vec::new();
        let mut at = [head; 2];
        let gaps = |side: usize| changed[side].split(|&is| !is).map(<[bool]>::len);
        for (removed, added) in gaps(0).zip(gaps(1)) {
            let spans = [at[0]..at[0] + removed, at[1]..at[1] + added];
            at = [spans[0].end + 1, spans[1].end + 1];
            if removed + added > 0 {
                let ignored = all_ignored(settings, old[spans[0].clone()].iter().chain(&new[spans[1].clone()]))?;
                changes.push(Change { spans, ignored });
            }
        }
        Ok(Self { lines, changes })
    }

    /// The changes that count.
    pub fn shown(&self) -> impl DoubleEndedIterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.ignored)
    }

    /// The whole of both files, as pairs of a common stretch and the change after it. The last change is empty.
    pub fn stretches(&self) -> impl Iterator<Item = [[Range<usize>; 2]; 2]> {
        let end = self.lines.each_ref().map(|lines| lines.len()..lines.len());
        self.shown().map(|change| change.spans.clone()).chain([end]).scan([0; 2], |at, spans| {
            let common = [at[0]..spans[0].start, at[1]..spans[1].start];
            *at = [spans[0].end, spans[1].end];
            Some([common, spans])
        })
    }
}

fn all_ignored<'a>(settings: &Settings, lines: impl Iterator<Item = &'a &'a [u8]>) -> Result<bool, Failure> {
    for line in lines.map(|line| without_newline(line)) {
        let spaces_are_blank = settings.trim_ends || settings.spacing != Spacing::Exact;
        let blank = settings.ignore_blank && line.iter().all(|&byte| spaces_are_blank && is_space(byte));
        let matching = || settings.ignore.as_ref().map_or(Ok(false), |regex| regex.is_match(line));
        if !blank && !matching().map_err(Failure::new)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// What is compared in place of a line.
fn key<'a>(settings: &Settings, mut line: &'a [u8]) -> Cow<'a, [u8]> {
    if settings.trim_ends || settings.spacing != Spacing::Exact {
        line = &line[..line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)];
    }
    let mut key = Cow::Borrowed(line);
    match settings.spacing {
        Spacing::Ignored => key.to_mut().retain(|&byte| !is_space(byte)),
        Spacing::Squeezed => {
            key = line.iter().map(|&byte| if is_space(byte) { b' ' } else { byte }).collect();
            key.to_mut().dedup_by(|a, b| *a == b' ' && *b == b' ');
        }
        Spacing::Exact if settings.ignore_tabs && line.contains(&b'\t') => {
            let mut expanded = Vec::new();
            for &byte in line {
                let stop = (expanded.len() / settings.tab_size + 1) * settings.tab_size;
                if byte == b'\t' { expanded.resize(stop, b' ') } else { expanded.push(byte) }
            }
            key = expanded.into();
        }
        Spacing::Exact => {}
    }
    if settings.ignore_case {
        key.to_mut().make_ascii_lowercase();
    }
    key
}
