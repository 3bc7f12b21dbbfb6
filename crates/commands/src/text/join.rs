//! `join`.

use std::cmp::Ordering;
use std::ops::Range;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process, Reader};
use sunaba_text::quote;

use super::common::{self, ZERO_TERMINATED};
use super::sorted::{self, OrderCheck};

pub(super) const COMMAND: Command = Command::new(
    "join",
    "Pair the lines of two sorted files that have the same key field.",
    "[OPTION]... FILE1 FILE2",
    run,
)
.options(&[
    Opt::value("1", "", "FIELD", "the key field of the first file"),
    Opt::value("2", "", "FIELD", "the key field of the second file"),
    Opt::value("j", "", "FIELD", "the key field of both"),
    Opt::value("t", "", "CHAR", "fields are separated by CHAR, not by blanks"),
    Opt::value("a", "", "1|2", "also print the unpaired lines of that file"),
    Opt::value("v", "", "1|2", "print only the unpaired lines of that file"),
    Opt::value("o", "", "FORMAT", "print these fields, each FILE.FIELD or 0 for the key; or 'auto'"),
    Opt::value("e", "", "TEXT", "print TEXT for a field that is missing or empty"),
    Opt::flag("i", "ignore-case", "treat upper and lower case as equal"),
    Opt::flag("", "header", "pair the first lines, whatever their keys"),
    sorted::CHECK_ORDER,
    sorted::NO_CHECK_ORDER,
    ZERO_TERMINATED,
]);

#[derive(Default)]
struct Settings<'a> {
    keys: [Option<usize>; 2],
    separator: Option<u8>,
    unpaired: [bool; 2],
    hide_pairs: bool,
    /// Each is a side and a field, or `None` for the key.
    format: Vec<Option<(usize, usize)>>,
    /// With `-o auto`, the number of fields in the first line of each file.
    field_counts: Option<[usize; 2]>,
    filler: &'a [u8],
    ignore_case: bool,
    terminator: u8,
}

#[derive(Default)]
struct Record {
    text: Vec<u8>,
    fields: Vec<Range<usize>>,
}

struct Side<'a> {
    name: &'a [u8],
    input: Reader<'a>,
    line_number: u64,
    previous_key: Vec<u8>,
}

struct Join<'a> {
    process: &'a Process,
    settings: Settings<'a>,
    sides: [Side<'a>; 2],
    order: OrderCheck,
    /// Records that are done with, kept for their buffers.
    spare: Vec<Record>,
}

fn field_number(text: &[u8], most: usize) -> Result<usize, Failure> {
    let number = common::saturating(text).filter(|number| (1..=most).contains(number));
    Ok(number.ok_or_else(|| Failure::new(format_args!("invalid field number: {}", quote::curly(text))))? - 1)
}

fn format_item(text: &[u8]) -> Result<Option<(usize, usize)>, Failure> {
    match text {
        b"0" => Ok(None),
        [file @ (b'1' | b'2'), b'.', field @ ..] => Ok(Some(((file - b'1').into(), field_number(field, usize::MAX)?))),
        [b'0'..=b'2', ..] => Err(Failure::new(format_args!("invalid field specifier: {}", quote::curly(text)))),
        _ => Err(Failure::new(format_args!("invalid file number in field spec: {}", quote::curly(text)))),
    }
}

impl<'a> Settings<'a> {
    fn from_args(args: &mut Parsed<'a>) -> Result<Self, Failure> {
        let mut settings = Self { terminator: common::terminator(args), ..Self::default() };
        // In the old syntax, `-j1 N` and `-j2 N` name one file's key, and the items of `-o` can be separate words.
        let mut surplus = args.operands.len().saturating_sub(2);
        let mut take_surplus = |operands: &mut Vec<&'a [u8]>, fits: &dyn Fn(&[u8]) -> bool| {
            let index = operands.iter().position(|operand| fits(operand)).filter(|_| surplus > 0)?;
            surplus -= 1;
            Some(operands.remove(index))
        };
        for option in &args.options {
            let text = option.bytes();
            match option.name {
                "j" if matches!(text, b"1" | b"2")
                    && let Some(field) =
                        take_surplus(&mut args.operands, &|word| common::saturating(word).is_some()) =>
                {
                    settings.set_key((text[0] - b'1').into(), field)?;
                }
                "j" => (0..2).try_for_each(|side| settings.set_key(side, text))?,
                "1" | "2" => settings.set_key((option.name == "2").into(), text)?,
                "a" | "v" => {
                    settings.unpaired[field_number(text, 2)?] = true;
                    settings.hide_pairs |= option.name == "v";
                }
                "o" if text == b"auto" => settings.field_counts = Some([0; 2]),
                "o" => {
                    let more =
                        std::iter::from_fn(|| take_surplus(&mut args.operands, &|word| format_item(word).is_ok()));
                    for item in text.split(|byte| b", \t".contains(byte)).chain(more) {
                        settings.format.push(format_item(item)?);
                    }
                }
                "e" => settings.filler = text,
                "ignore-case" => settings.ignore_case = true,
                "t" => {
                    let separator = match text {
                        [] => b'\n',
                        b"\\0" => 0,
                        &[byte] => byte,
                        _ => return Err(Failure::new(format_args!("multi-character tab {}", quote::curly(text)))),
                    };
                    if settings.separator.replace(separator).is_some_and(|earlier| earlier != separator) {
                        return Err(Failure::new("incompatible tabs"));
                    }
                }
                _ => {}
            }
        }
        Ok(settings)
    }

    fn set_key(&mut self, side: usize, text: &[u8]) -> Result<(), Failure> {
        let field = field_number(text, usize::MAX)?;
        match self.keys[side].replace(field) {
            Some(earlier) if earlier != field => {
                Err(Failure::new(format_args!("incompatible join fields {}, {}", earlier + 1, field + 1)))
            }
            _ => Ok(()),
        }
    }

    fn key<'r>(&self, side: usize, record: &'r Record) -> &'r [u8] {
        record.field(self.keys[side].unwrap_or(0))
    }

    fn compare(&self, first: &[u8], second: &[u8]) -> Ordering {
        if self.ignore_case {
            first.iter().map(u8::to_ascii_uppercase).cmp(second.iter().map(u8::to_ascii_uppercase))
        } else {
            first.cmp(second)
        }
    }

    fn push_row(&self, out: &mut Vec<u8>, records: [Option<&Record>; 2]) {
        let key = (0..2).find_map(|side| Some(self.key(side, records[side]?))).unwrap_or_default();
        let field = |side: usize, index| records[side].map_or(&[][..], |record| record.field(index));
        let mut push = |text: &[u8]| {
            out.extend_from_slice(if text.is_empty() { self.filler } else { text });
            out.push(self.separator.unwrap_or(b' '));
        };
        self.format.iter().for_each(|item| push(item.map_or(key, |(side, index)| field(side, index))));
        if self.format.is_empty() {
            push(key);
            for (side, record) in records.into_iter().enumerate() {
                let count =
                    self.field_counts.map_or(record.map_or(0, |record| record.fields.len()), |counts| counts[side]);
                (0..count)
                    .filter(|&index| index != self.keys[side].unwrap_or(0))
                    .for_each(|index| push(field(side, index)));
            }
        }
        out.pop();
        out.push(self.terminator);
    }
}

impl Record {
    fn set(&mut self, line: &[u8], separator: Option<u8>) {
        line.clone_into(&mut self.text);
        self.fields.clear();
        let mut start = if separator.is_none() { common::skip(line, 0, true) } else { 0 };
        if start == line.len() {
            return;
        }
        loop {
            let end = match separator {
                None => common::skip(line, start, false),
                Some(b'\n') => line.len(),
                Some(separator) => line[start..].find_byte(separator).map_or(line.len(), |len| start + len),
            };
            self.fields.push(start..end);
            if end == line.len() {
                return;
            }
            start = if separator.is_none() { common::skip(line, end, true) } else { end + 1 };
        }
    }

    fn field(&self, index: usize) -> &[u8] {
        self.fields.get(index).map_or(&[], |span| &self.text[span.clone()])
    }
}

fn run(process: &mut Process) -> Outcome {
    let mut args = process.parse_args()?;
    let settings = Settings::from_args(&mut args)?;
    let [first, second] = sorted::two_operands(&args)?.map(|name| {
        common::open(process, name).map(|input| Side { name, input, line_number: 0, previous_key: Vec::new() })
    });
    let mut join =
        Join { process, settings, sides: [first?, second?], order: OrderCheck::from_args(&args), spare: Vec::new() };
    join.run(args.has("header"))?;
    join.order.conclude()
}

impl Join<'_> {
    fn read(&mut self, side: usize) -> Result<Option<Record>, Failure> {
        let Side { name, input, line_number, previous_key } = &mut self.sides[side];
        let Some(line) = input.next_record(self.settings.terminator).map_err(common::about(name))? else {
            return Ok(None);
        };
        let mut record = self.spare.pop().unwrap_or_default();
        record.set(line, self.settings.separator);
        *line_number += 1;
        let key = self.settings.key(side, &record);
        if self.settings.compare(previous_key, key).is_gt() {
            self.order.complain(
                self.process,
                side,
                format_args!("{}:{line_number}: is not sorted: {}", name.as_bstr(), line.as_bstr()),
            )?;
        }
        key.clone_into(previous_key);
        Ok(Some(record))
    }

    fn print(&self, records: [Option<&Record>; 2]) -> Result<(), Failure> {
        self.process.stdout().append(|out| self.settings.push_row(out, records))
    }

    /// Prints a record that has no partner, if that is wanted, and gives the next one of its file.
    fn pass_over(&mut self, side: usize, record: Record) -> Result<Option<Record>, Failure> {
        if self.settings.unpaired[side] {
            self.print([0, 1].map(|which| (which == side).then_some(&record)))?;
        }
        self.spare.push(record);
        self.read(side)
    }

    fn run(&mut self, header: bool) -> Result<(), Failure> {
        let mut heads = [self.read(0)?, self.read(1)?];
        if let Some(counts) = &mut self.settings.field_counts {
            *counts = heads.each_ref().map(|head| head.as_ref().map_or(0, |head| head.fields.len()));
        }
        if header && heads.iter().any(Option::is_some) {
            self.print(heads.each_ref().map(Option::as_ref))?;
            self.sides.iter_mut().for_each(|side| side.previous_key.clear());
            heads = [self.read(0)?, self.read(1)?];
        }
        let mut groups = [Vec::new(), Vec::new()];
        let mut key = Vec::new();
        while let [Some(first), Some(second)] = &heads {
            let order = self.settings.compare(self.settings.key(0, first), self.settings.key(1, second));
            if order.is_ne() {
                let side = usize::from(order.is_gt());
                heads[side] = self.pass_over(side, heads[side].take().unwrap_or_default())?;
                self.order.seen_unpaired = true;
                continue;
            }
            self.settings.key(0, first).clone_into(&mut key);
            // Each record of a key pairs with each of the other file, so both runs are held whole.
            for side in 0..2 {
                while let Some(record) =
                    heads[side].take_if(|head| self.settings.compare(self.settings.key(side, head), &key).is_eq())
                {
                    groups[side].push(record);
                    heads[side] = self.read(side)?;
                }
            }
            for first in groups[0].iter().filter(|_| !self.settings.hide_pairs) {
                groups[1].iter().try_for_each(|second| self.print([Some(first), Some(second)]))?;
            }
            groups.iter_mut().for_each(|group| self.spare.append(group));
        }
        for (side, mut head) in heads.into_iter().enumerate() {
            // The rest of a file is read only to be printed, or to have its order checked.
            while let Some(record) = head.filter(|_| self.settings.unpaired[side] || self.order.minds(side)) {
                head = self.pass_over(side, record)?;
            }
        }
        Ok(())
    }
}
