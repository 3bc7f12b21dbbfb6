//! What `sort`'s command line asks for.

use std::hash::{BuildHasher, RandomState};

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Parsed, Process};
use sunaba_text::{number, quote, size};

use super::key::{Key, Letters};
use crate::text::common;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Check {
    Diagnose,
    Quiet,
}

#[derive(Default)]
pub(super) struct Settings<'a> {
    /// Empty when whole lines are compared as they are.
    pub keys: Vec<Key>,
    pub separator: Option<u8>,
    pub terminator: u8,
    /// Applies to the comparison of whole lines; keys have their own.
    pub reverse: bool,
    pub unique: bool,
    pub debug: bool,
    pub check: Option<Check>,
    pub output: Option<&'a [u8]>,
    stable: bool,
    seed: u64,
}

const ORDERS: [(&str, u8); 6] = [
    ("general-numeric", b'g'),
    ("human-numeric", b'h'),
    ("month", b'M'),
    ("numeric", b'n'),
    ("random", b'R'),
    ("version", b'V'),
];

impl<'a> Settings<'a> {
    pub fn from_args(process: &Process, args: &Parsed<'a>) -> Result<Self, Failure> {
        let mut settings = Self { terminator: common::terminator(args), ..Self::default() };
        let mut global = Letters::default();
        for option in &args.options {
            let text = option.bytes();
            let invalid = || Failure::new(format_args!("invalid {} argument '{}'", option.spelling(), text.as_bstr()));
            match option.name {
                "key" => settings.keys.push(Key::parse(text)?),
                "field-separator" => set_once(&mut settings.separator, parse_separator(text)?, "incompatible tabs")?,
                "output" => set_once(&mut settings.output, text, "multiple output files specified")?,
                "c" | "C" | "check" => {
                    let choices =
                        [("quiet", Check::Quiet), ("silent", Check::Quiet), ("diagnose-first", Check::Diagnose)];
                    let default = if option.name == "C" { Check::Quiet } else { Check::Diagnose };
                    let mode = if option.value.is_some() { option.choose(&choices)? } else { default };
                    set_once(&mut settings.check, mode, "options '-cC' are incompatible")?;
                }
                "ignore-leading-blanks" => (global.start_blanks, global.end_blanks) = (true, true),
                "dictionary-order" => global.dictionary = true,
                "ignore-case" => global.fold = true,
                "ignore-nonprinting" => global.printable = true,
                "reverse" => global.reverse = true,
                "sort" => drop(global.set(option.choose(&ORDERS)?, false)),
                "stable" => settings.stable = true,
                "unique" => settings.unique = true,
                "debug" => settings.debug = true,
                "buffer-size" => drop(
                    size::parse(text.strip_suffix(b"%").unwrap_or(text), 10, "bEgGkKmMPtTYZ").map_err(|_| invalid())?,
                ),
                "compress-program" | "random-source"
                    if args.last(option.name).is_some_and(|last| last.value != option.value) =>
                {
                    return Err(Failure::new(format_args!("multiple {}s specified", option.name.replace('-', " "))));
                }
                "parallel" | "batch-size" => match common::saturating(text).ok_or_else(invalid)? {
                    0 if option.name == "parallel" => return Err(Failure::new("number in parallel must be nonzero")),
                    0 | 1 if option.name == "batch-size" => return Err(invalid()),
                    _ => {}
                },
                name => {
                    if let Some(&(_, letter)) =
                        ORDERS.iter().find(|(order, _)| name.strip_suffix("-sort") == Some(order))
                    {
                        global.set(letter, false);
                    }
                }
            }
        }
        for key in settings.keys.iter_mut().filter(|key| key.letters == Letters::default()) {
            key.letters = global;
        }
        settings.reverse = global.reverse;
        if settings.keys.is_empty() && (Letters { reverse: false, ..global }) != Letters::default() {
            settings.keys.push(Key::whole_line(global));
        }
        settings.keys.iter().try_for_each(|key| key.letters.check())?;
        if settings.debug && (settings.check.is_some() || settings.output.is_some()) {
            return Err(Failure::new(format_args!(
                "options '-{} --debug' are incompatible",
                if settings.check.is_some() { 'c' } else { 'o' }
            )));
        }
        if settings.keys.iter().any(|key| key.letters.random) {
            settings.seed = match args.last("random-source").map(|option| option.bytes()) {
                Some(name) => {
                    let mut source = process.input(name).map_err(super::failed("open failed", name))?;
                    source.fill()?.iter().take(16).fold(0, |seed: u64, &byte| seed.rotate_left(7) ^ u64::from(byte))
                }
                None => RandomState::new().hash_one(()),
            };
        }
        Ok(settings)
    }

    /// Whether lines with equal keys are equal, rather than compared whole as a last resort.
    pub fn keeps_input_order(&self) -> bool {
        self.stable || self.unique
    }

    #[inline]
    pub fn encode(&self, process: &Process, line: &[u8], out: &mut Vec<u8>) -> Result<(), Errno> {
        let encode = |key: &Key| process.check().map(|()| key.encode(line, self.separator, self.seed, out));
        self.keys.iter().try_for_each(encode)
    }
}

fn set_once<T: PartialEq>(slot: &mut Option<T>, value: T, conflict: &str) -> Result<(), Failure> {
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(Failure::new(conflict));
    }
    *slot = Some(value);
    Ok(())
}

fn parse_separator(text: &[u8]) -> Result<u8, Failure> {
    match text {
        [] => Err(Failure::new("empty tab")),
        b"\\0" => Ok(0),
        &[byte] => Ok(byte),
        _ => Err(Failure::new(format_args!("multi-character tab {}", quote::curly(text)))),
    }
}

/// Rewrites keys in the old form `+POS1 [-POS2]`, which count from zero.
pub(super) fn modernize(args: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let position = |arg: &[u8], sign: u8| {
        let (field, len) = number::digits(arg.strip_prefix(&[sign])?, 10, 9);
        let rest = Some(&arg[1 + len..]).filter(|_| len > 0)?;
        let (offset, len) = rest.strip_prefix(b".").map_or((0, 0), |digits| number::digits(digits, 10, 9));
        let letters = &rest[len + usize::from(len > 0)..];
        letters
            .iter()
            .all(|&letter| Letters::default().set(letter, false))
            .then(|| (field, offset, letters.as_bstr().to_string()))
    };
    args.iter().find_map(|arg| position(arg, b'+'))?;
    let mut modern: Vec<Vec<u8>> = Vec::new();
    let mut rest = args.iter().peekable();
    while let Some(arg) = rest.next() {
        let is_value =
            modern.last().is_some_and(|last| matches!(last[..], [b'-', .., b'o' | b'k' | b't' | b'T' | b'S']));
        let Some((field, offset, letters)) =
            position(arg, b'+').filter(|_| !is_value && !modern.iter().any(|arg| arg == b"--"))
        else {
            modern.push(arg.clone());
            continue;
        };
        let end = match rest.next_if(|next| position(next, b'-').is_some()).and_then(|end| position(end, b'-')) {
            Some((field, 0, letters)) => format!(",{}{letters}", field.max(1)),
            Some((field, offset, letters)) => format!(",{}.{offset}{letters}", field + 1),
            None => String::new(),
        };
        modern.push(format!("-k{}.{}{letters}{end}", field + 1, offset + 1).into_bytes());
    }
    Some(modern)
}
