//! Sort keys: where they lie in a line, and their encoding as bytes that sort plainly.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use sunaba_process::Failure;
use sunaba_text::{LongDouble, number, quote, version};

use crate::text::common::{is_blank, skip, skip_fields};

const MONTHS: [&[u8; 3]; 12] =
    [b"JAN", b"FEB", b"MAR", b"APR", b"MAY", b"JUN", b"JUL", b"AUG", b"SEP", b"OCT", b"NOV", b"DEC"];

/// The ordering letters, as they apply to one key.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Letters {
    pub start_blanks: bool,
    pub end_blanks: bool,
    pub dictionary: bool,
    pub fold: bool,
    pub general: bool,
    pub human: bool,
    pub printable: bool,
    pub month: bool,
    pub numeric: bool,
    pub random: bool,
    pub reverse: bool,
    pub version: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Key {
    /// Fields and then bytes to skip.
    start: (usize, usize),
    /// Fields to skip, and bytes to take: all of the field if 0.
    end: Option<(usize, usize)>,
    pub letters: Letters,
}

impl Letters {
    /// Sets a letter, if it is one. `b` is set for the start of the key, or for its end.
    pub fn set(&mut self, letter: u8, at_end: bool) -> bool {
        *match letter {
            b'b' if at_end => &mut self.end_blanks,
            b'b' => &mut self.start_blanks,
            b'd' => &mut self.dictionary,
            b'f' => &mut self.fold,
            b'g' => &mut self.general,
            b'h' => &mut self.human,
            b'i' => &mut self.printable,
            b'M' => &mut self.month,
            b'n' => &mut self.numeric,
            b'R' => &mut self.random,
            b'r' => &mut self.reverse,
            b'V' => &mut self.version,
            _ => return false,
        } = true;
        true
    }

    pub fn check(self) -> Result<(), Failure> {
        let textual = self.version || self.random || self.dictionary || self.printable;
        if [self.numeric, self.general, self.human, self.month, textual].into_iter().filter(|&is| is).count() < 2 {
            return Ok(());
        }
        // `-d` overrides `-i`, so GNU sort leaves the `i` out of this message.
        let printable = self.printable && !self.dictionary;
        let set = [
            self.dictionary,
            self.fold,
            self.general,
            self.human,
            printable,
            self.month,
            self.numeric,
            self.random,
            self.version,
        ];
        let letters: String =
            "dfghiMnRV".chars().zip(set).filter_map(|(letter, is_set)| is_set.then_some(letter)).collect();
        Err(Failure::new(format_args!("options '-{letters}' are incompatible")))
    }

    fn keeps(self, byte: u8) -> bool {
        if self.dictionary {
            byte.is_ascii_alphanumeric() || is_blank(byte)
        } else {
            !self.printable || matches!(byte, b' '..=b'~')
        }
    }
}

impl Key {
    pub fn whole_line(letters: Letters) -> Self {
        Self { letters, ..Self::default() }
    }

    pub fn parse(text: &[u8]) -> Result<Self, Failure> {
        let invalid = |why| Failure::new(format_args!("{why}: invalid field specification {}", quote::curly(text)));
        let count = |rest: &mut &[u8], place| match number::integer_prefix(rest, 10) {
            number if number.len == 0 || rest.starts_with(b"-") => Err(Failure::new(format_args!(
                "invalid number {place}: invalid count at start of {}",
                quote::curly(rest)
            ))),
            number => {
                *rest = &rest[number.len..];
                Ok(usize::try_from(number.value).unwrap_or(usize::MAX))
            }
        };
        let mut key = Self::default();
        let mut rest = text;
        for (at_end, place) in [(false, "at field start"), (true, "after ','")] {
            let field = count(&mut rest, place)?.checked_sub(1).ok_or_else(|| invalid("field number is zero"))?;
            let mut offset = usize::from(!at_end);
            if let Some(after) = rest.strip_prefix(b".") {
                rest = after;
                offset = count(&mut rest, "after '.'")?;
            }
            if at_end {
                key.end = Some((field, offset));
            } else {
                key.start = (field, offset.checked_sub(1).ok_or_else(|| invalid("character offset is zero"))?);
            }
            rest = &rest[rest.iter().take_while(|&&letter| key.letters.set(letter, at_end)).count()..];
            match rest.strip_prefix(b",") {
                Some(after) if !at_end => rest = after,
                _ => break,
            }
        }
        if rest.is_empty() { Ok(key) } else { Err(invalid("stray character in field spec")) }
    }

    /// Where the key lies in `line`.
    #[inline]
    pub fn span(&self, line: &[u8], separator: Option<u8>) -> Range<usize> {
        let field_end = |start: usize, separator| {
            line[start..].iter().position(|&byte| byte == separator).map_or(line.len(), |len| start + len)
        };
        let field_start = |fields: usize| match separator {
            None => skip_fields(line, fields),
            Some(separator) => (0..fields)
                .try_fold(0, |at, _| Some(field_end(at, separator) + 1).filter(|&next| next <= line.len()))
                .unwrap_or(line.len()),
        };
        let within = |start, blanks, offset: usize| {
            offset.saturating_add(if blanks { skip(line, start, true) } else { start }).min(line.len())
        };
        let first = field_start(self.start.0);
        let start = within(first, self.letters.start_blanks, self.start.1);
        let end = self.end.map_or(line.len(), |(fields, offset)| {
            let last = if fields == self.start.0 { first } else { field_start(fields) };
            match separator {
                _ if offset > 0 => within(last, self.letters.end_blanks, offset),
                Some(separator) => field_end(last, separator),
                None => skip(line, skip(line, last, true), false),
            }
        });
        start..end.max(start)
    }

    /// Appends the key of `line`. No encoding is a prefix of another, so keys can follow each other.
    #[inline]
    pub fn encode(&self, line: &[u8], separator: Option<u8>, seed: u64, out: &mut Vec<u8>) {
        let letters = self.letters;
        let text = &line[self.span(line, separator)];
        let start = out.len();
        let cleaned = || {
            text.iter()
                .filter(|&&byte| letters.keeps(byte))
                .map(|byte| if letters.fold { byte.to_ascii_uppercase() } else { *byte })
        };
        if letters.numeric || letters.human {
            let number = Decimal::parse(text);
            if letters.human {
                let unit = text
                    .get(number.len)
                    .map_or(0, |&unit| unit_rank(if letters.fold { unit.to_ascii_uppercase() } else { unit }));
                // `-h` orders by sign and unit before the digits, so 5000 comes before 2K. The 16 keeps it positive.
                out.push((16 + number.sign() * unit as i8) as u8);
            }
            number.encode(out);
        } else if letters.general {
            match LongDouble::parse_prefix(text) {
                // What is no number sorts before every number, even minus infinity.
                (_, 0) => out.push(0),
                (value, _) => out.extend([1].into_iter().chain(value.sort_key())),
            }
        } else if letters.month {
            out.push(month(text).map_or(0, |index| index as u8 + 1));
        } else if letters.random {
            let mut hasher = DefaultHasher::new();
            seed.hash(&mut hasher);
            cleaned().for_each(|byte| hasher.write_u8(byte));
            out.extend(hasher.finish().to_be_bytes());
        } else if letters.version {
            version::push_key(out, &cleaned().collect::<Vec<_>>());
        } else {
            // A 0 ends the key, so the bytes 0 and 1 are escaped as 1 1 and 1 2, which keeps their order.
            if letters.dictionary || letters.printable || text.iter().fold(false, |low, &byte| low | (byte < 2)) {
                cleaned().for_each(|byte| if byte < 2 { out.extend([1, byte + 1]) } else { out.push(byte) });
            } else if letters.fold {
                out.extend(text.iter().map(u8::to_ascii_uppercase));
            } else {
                out.extend_from_slice(text);
            }
            out.push(0);
        }
        if letters.reverse {
            invert(&mut out[start..]);
        }
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}

pub(super) fn unit_rank(unit: u8) -> usize {
    b"KMGTPEZY".iter().position(|&known| known == unit || unit == b'k').map_or(0, |index| index + 1)
}

pub(super) fn month(text: &[u8]) -> Option<usize> {
    let name = text[skip(text, 0, true)..].get(..3)?;
    MONTHS.iter().position(|month| month.eq_ignore_ascii_case(name))
}

/// A number as `sort -n` reads it, without the zeros that mean nothing.
pub(super) struct Decimal<'a> {
    negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    /// The bytes that it takes, blanks included.
    pub len: usize,
}

impl<'a> Decimal<'a> {
    #[inline]
    pub fn parse(text: &'a [u8]) -> Self {
        let start = skip(text, 0, true);
        let negative = text.get(start) == Some(&b'-');
        let digits_from =
            |at: usize| &text[at..at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count()];
        let whole = digits_from(start + usize::from(negative));
        let point = start + usize::from(negative) + whole.len();
        let has_point = text.get(point) == Some(&b'.');
        let fraction = if has_point { digits_from(point + 1) } else { &[] };
        Self {
            negative,
            len: point + usize::from(has_point) + fraction.len(),
            whole: &whole[whole.iter().take_while(|&&digit| digit == b'0').count()..],
            fraction: &fraction[..fraction.iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)],
        }
    }

    fn sign(&self) -> i8 {
        match self.negative {
            _ if self.whole.is_empty() && self.fraction.is_empty() => 0,
            true => -1,
            false => 1,
        }
    }

    /// The sign, the length of the whole part, then two digits to a byte and a zero half-byte to end them.
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        out.push((1 + self.sign()) as u8);
        let start = out.len();
        version::push_count(out, self.whole.len());
        let mut halves = self.whole.iter().chain(self.fraction).map(|digit| digit - b'0' + 1);
        loop {
            let (high, low) = (halves.next().unwrap_or(0), halves.next().unwrap_or(0));
            out.push(high << 4 | low);
            if low == 0 {
                break;
            }
        }
        // Among negative numbers, the greater magnitude comes first.
        if self.sign() < 0 {
            invert(&mut out[start..]);
        }
    }
}
