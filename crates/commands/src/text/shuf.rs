//! `shuf`.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Output, Process, Reader};
use sunaba_text::{number, quote, scan, size};

use super::common::{self, ZERO_TERMINATED};
use crate::report;

pub(super) const COMMAND: Command = Command::new(
    "shuf",
    "Print lines in random order.",
    "[OPTION]... [FILE]\n-e [OPTION]... [WORD]...\n-i LOW-HIGH [OPTION]...",
    run,
)
.options(&[
    Opt::flag("e", "echo", "the operands are the lines"),
    Opt::value("i", "input-range", "LOW-HIGH", "these numbers are the lines"),
    Opt::value("n", "head-count", "COUNT", "print at most COUNT lines"),
    Opt::flag("r", "repeat", "pick each line afresh, without end unless -n is given"),
    Opt::value("o", "output", "FILE", "write to FILE"),
    Opt::value("", "random-source", "FILE", "take the random bytes from FILE"),
    ZERO_TERMINATED,
]);

/// With `-n`, a larger file is sampled as it is read.
const LARGEST_READ_WHOLE: u64 = 8 << 20;

/// Draws numbers from random bytes just as GNU does, so that one `--random-source` gives the same order.
struct Random<'a> {
    source: Option<(&'a [u8], Reader<'a>)>,
    keys: RandomState,
    draws: u64,
    /// What earlier draws left over: a number that is uniform up to `spare_max`.
    spare: u64,
    spare_max: u64,
}

enum Lines<'a> {
    Listed(Vec<&'a [u8]>),
    Numbers { low: u64, count: u64 },
}

impl Random<'_> {
    fn byte(&mut self) -> Result<u8, Failure> {
        let Some((name, source)) = &mut self.source else {
            self.draws += 1;
            return Ok(self.keys.hash_one(self.draws) as u8);
        };
        let byte = source.fill().map_err(common::about(name))?.first().copied();
        source.consume(1);
        byte.ok_or_else(|| Failure::new(format_args!("{}: end of file", quote::curly(name))))
    }

    fn below(&mut self, choices: u64) -> Result<u64, Failure> {
        loop {
            while self.spare_max < choices - 1 {
                self.spare = self.spare << 8 | u64::from(self.byte()?);
                self.spare_max = self.spare_max << 8 | 0xff;
            }
            let excess = self.spare_max - (choices - 1);
            let (unusable, choice) = (excess % choices, self.spare % choices);
            if self.spare <= self.spare_max - unusable {
                (self.spare, self.spare_max) = (self.spare / choices, excess / choices);
                return Ok(choice);
            }
            (self.spare, self.spare_max) = (choice, unusable - 1);
        }
    }

    /// Keeps a fair sample of `count` lines.
    fn sample(&mut self, input: &mut Reader<'_>, count: u64, terminator: u8) -> Result<Vec<u8>, Failure> {
        let mut kept: Vec<Vec<u8>> = Vec::new();
        for seen in 0.. {
            let slot = if seen < count { seen } else { self.below(seen + 1)? };
            let Some(line) = input.next_record(terminator)? else { break };
            match kept.get_mut(slot as usize) {
                Some(replaced) => line.clone_into(replaced),
                None if seen < count => kept.push(line.into()),
                None => {}
            }
        }
        Ok(kept.iter().flat_map(|line| line.iter().chain([&terminator])).copied().collect())
    }
}

impl Lines<'_> {
    fn range(text: &[u8]) -> Result<Self, Failure> {
        let parse = || {
            let (low, high) = text.split_once_str("-")?;
            let (low, high) = (size::parse(low, 10, "").ok()?, size::parse(high, 10, "").ok()?);
            Some(Self::Numbers { low, count: u64::try_from(i128::from(high) + 1 - i128::from(low)).ok()? })
        };
        parse().ok_or_else(|| Failure::new(format_args!("invalid input range: {}", quote::curly(text))))
    }

    fn count(&self) -> u64 {
        match self {
            Self::Listed(lines) => lines.len() as u64,
            Self::Numbers { count, .. } => *count,
        }
    }

    fn print(&self, out: Output<'_>, index: u64, terminator: u8) -> Result<(), Failure> {
        match self {
            Self::Listed(lines) => out.write_line(lines[index as usize], terminator),
            Self::Numbers { low, .. } => out.append(|out| {
                number::push_unsigned(out, low + index);
                out.push(terminator);
            }),
        }
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let value = |name| args.last(name).map(|option| option.bytes());
    let mut limit = None;
    for text in args.options.iter().filter(|option| option.name == "head-count").map(|option| option.bytes()) {
        let count = common::saturating(text)
            .ok_or_else(|| Failure::new(format_args!("invalid line count: {}", quote::curly(text))))?;
        limit = Some(limit.unwrap_or(u64::MAX).min(count as u64));
    }
    let range = value("input-range").map(Lines::range).transpose()?;
    let (echo, repeat, terminator) = (args.has("echo"), args.has("repeat"), common::terminator(&args));
    for (name, what) in [("output", "output files"), ("random-source", "random sources")] {
        if args.options.iter().any(|option| option.name == name && option.value != value(name)) {
            return Err(Failure::new(format_args!("multiple {what} specified")));
        }
    }
    if args.options.iter().filter(|option| option.name == "input-range").count() > 1 {
        return Err(Failure::new("multiple -i options specified"));
    } else if echo && range.is_some() {
        return Err(Failure::usage("cannot combine -e and -i options"));
    }
    report::at_most(if echo { usize::MAX } else { range.is_none().into() }, &args.operands)?;
    let source =
        value("random-source").map(|name| common::open(process, name).map(|source| (name, source))).transpose()?;
    let mut random = Random { source, keys: RandomState::new(), draws: 0, spare: 0, spare_max: 0 };

    let text;
    let lines = match range {
        Some(range) => range,
        None if echo || limit == Some(0) => Lines::Listed(args.operands.clone()),
        None => {
            let mut input = common::open(process, common::or_stdin(&args.operands)[0])?;
            let is_small =
                input.stream().metadata().is_ok_and(|file| file.is_file() && file.size <= LARGEST_READ_WHOLE);
            text = match limit {
                Some(count) if !repeat && !is_small => random.sample(&mut input, count, terminator)?,
                _ => input.read_all()?,
            };
            process.reserve(scan::count(&text, terminator) * size_of::<&[u8]>())?;
            Lines::Listed(common::records(&text, terminator).collect())
        }
    };
    let (total, limit) = (lines.count(), limit.unwrap_or(u64::MAX));
    common::with_output(process, value("output"), common::about(value("output").unwrap_or_default()), |out| {
        if !repeat {
            permute(process, &mut random, total, limit.min(total), |index| lines.print(out, index, terminator))
        } else if total == 0 && limit > 0 {
            Err(Failure::new("no lines to repeat"))
        } else {
            (0..limit).try_for_each(|_| lines.print(out, random.below(total)?, terminator))
        }
    })?;
    Ok(0)
}

/// Gives the first `count` of a shuffle of `0..total`.
fn permute(
    process: &Process,
    random: &mut Random<'_>,
    total: u64,
    count: u64,
    mut emit: impl FnMut(u64) -> Result<(), Failure>,
) -> Result<(), Failure> {
    if count < total / 8 {
        // Only the places that were swapped are stored.
        let mut moved = HashMap::new();
        return (0..count).try_for_each(|place| {
            let other = place + random.below(total - place)?;
            let here = moved.remove(&place).unwrap_or(place);
            emit(if other == place { here } else { moved.insert(other, here).unwrap_or(other) })
        });
    }
    process.reserve(usize::try_from(total).unwrap_or(usize::MAX).saturating_mul(size_of::<u64>()))?;
    let mut order: Vec<u64> = (0..total).collect();
    for place in 0..count {
        process.check()?;
        order.swap(place as usize, (place + random.below(total - place)?) as usize);
    }
    order.into_iter().take(count as usize).try_for_each(emit)
}
