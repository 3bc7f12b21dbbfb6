//! The conversions of C's printf. Callers walk their own format, since each has its own escapes and letters.

mod float;
#[cfg(test)]
mod tests;

use std::fmt;

use crate::number::{digits, in_radix};
use crate::{LongDouble, utf8};

/// The largest width or precision. One conversion never appends much more than this.
pub const MAX_WIDTH: usize = 16 << 20;

/// Why a conversion could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The format ended before the conversion's letter.
    Incomplete,
    /// A width or precision is over [`MAX_WIDTH`].
    TooWide,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete => formatter.write_str("missing format character"),
            Self::TooWide => write!(formatter, "field width or precision is over the limit of {MAX_WIDTH}"),
        }
    }
}

impl std::error::Error for Error {}

/// One conversion, such as `%-08.3f`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    /// `-`: pad on the right.
    pub left: bool,
    /// `+`: always a sign.
    pub plus: bool,
    /// A space where there is no sign.
    pub space: bool,
    /// `#`: the alternative form.
    pub alternate: bool,
    /// `0`: pad numbers with zeros.
    pub zero: bool,
    /// `'`: group thousands, which changes nothing in this locale.
    pub grouped: bool,
    /// The least width; 0 if none was given.
    pub width: usize,
    /// The precision.
    pub precision: Option<usize>,
    /// The width was `*`: pass the next argument to [`Spec::set_width`].
    pub width_from_argument: bool,
    /// The precision was `*`: pass the next argument to [`Spec::set_precision`].
    pub precision_from_argument: bool,
    /// The letter, or whichever byte stood in its place.
    pub conversion: u8,
}

impl Spec {
    /// A conversion with no flags or width.
    pub fn new(conversion: u8, precision: Option<usize>) -> Self {
        Self { conversion, precision: precision.map(|precision| precision.min(MAX_WIDTH)), ..Self::default() }
    }

    /// Reads the `text` after a `%`, and gives the bytes taken. The byte after the precision is the conversion,
    /// as `find -printf` and `stat` want.
    pub fn parse(text: &[u8]) -> Result<(Self, usize), Error> {
        Self::parse_skipping(text, b"")
    }

    /// Like [`Spec::parse`], but passes over any of `modifiers` (such as `b"hlL"`) before the conversion.
    pub fn parse_skipping(text: &[u8], modifiers: &[u8]) -> Result<(Self, usize), Error> {
        let mut spec = Self::default();
        let mut rest = text;
        loop {
            *match rest.first() {
                Some(b'-') => &mut spec.left,
                Some(b'+') => &mut spec.plus,
                Some(b' ') => &mut spec.space,
                Some(b'#') => &mut spec.alternate,
                Some(b'0') => &mut spec.zero,
                Some(b'\'') => &mut spec.grouped,
                _ => break,
            } = true;
            rest = &rest[1..];
        }
        (spec.width, spec.width_from_argument) = count(&mut rest)?;
        if let Some(after) = rest.strip_prefix(b".") {
            rest = after;
            let (precision, from_argument) = count(&mut rest)?;
            (spec.precision, spec.precision_from_argument) = (Some(precision), from_argument);
        }
        let skipped = rest.iter().position(|byte| !modifiers.contains(byte)).ok_or(Error::Incomplete)?;
        spec.conversion = rest[skipped];
        Ok((spec, text.len() - rest.len() + skipped + 1))
    }

    /// Sets the width for `*`. A negative one pads on the right.
    pub fn set_width(&mut self, width: i64) -> Result<(), Error> {
        self.left |= width < 0;
        self.width = capped(width.unsigned_abs())?;
        Ok(())
    }

    /// Sets the precision for `.*`. A negative one is none.
    pub fn set_precision(&mut self, precision: i64) -> Result<(), Error> {
        self.precision = u64::try_from(precision).ok().map(capped).transpose()?;
        Ok(())
    }

    /// `%s` as in C and bash: width and precision count bytes.
    pub fn push_bytes(&self, out: &mut Vec<u8>, text: &[u8]) {
        let text = &text[..self.precision.unwrap_or(usize::MAX).min(text.len())];
        self.push_padded(out, text, text.len());
    }

    /// `%s` as in gawk: width and precision count characters.
    pub fn push_chars(&self, out: &mut Vec<u8>, text: &[u8]) {
        let text = self.precision.map_or(text, |precision| utf8::slice(text, 0..precision));
        self.push_padded(out, text, if self.width == 0 { 0 } else { utf8::count(text) });
    }

    /// Appends `text`, which counts as `columns` wide, padded with spaces and never cut.
    pub fn push_padded(&self, out: &mut Vec<u8>, text: &[u8], columns: usize) {
        let padding = self.width.saturating_sub(columns);
        fill(out, b' ', if self.left { 0 } else { padding });
        out.extend_from_slice(text);
        fill(out, b' ', if self.left { padding } else { 0 });
    }

    /// `%d`; or, with the bits taken as unsigned, `%u`, `%o`, `%x` and `%X`.
    pub fn push_signed(&self, out: &mut Vec<u8>, value: i64) {
        if matches!(self.conversion, b'u' | b'o' | b'x' | b'X') {
            return self.push_unsigned(out, value.cast_unsigned());
        }
        self.push_digits(out, value < 0, in_radix::<10>(value.unsigned_abs(), &mut [0; 22]));
    }

    /// `%o`, `%x` and `%X`; any other conversion is taken as `%u`.
    pub fn push_unsigned(&self, out: &mut Vec<u8>, value: u64) {
        let buffer = &mut [0; 22];
        let digits = match self.conversion {
            b'o' => in_radix::<8>(value, buffer),
            b'x' | b'X' => in_radix::<16>(value, buffer),
            _ => in_radix::<10>(value, buffer),
        };
        if self.conversion == b'X' {
            digits.make_ascii_uppercase();
        }
        let prefix: &[u8] = match self.conversion {
            _ if !self.alternate => b"",
            b'o' if value == 0 && self.precision == Some(0) => b"0",
            _ if value == 0 => b"",
            b'o' if self.precision.unwrap_or(0) <= digits.len() => b"0",
            b'x' => b"0x",
            b'X' => b"0X",
            _ => b"",
        };
        self.push_integer(out, prefix, digits);
    }

    /// `%d` for an integer of any size, given as its decimal digits.
    pub fn push_digits(&self, out: &mut Vec<u8>, negative: bool, digits: &[u8]) {
        self.push_integer(out, self.sign(negative), digits);
    }

    /// `%e`, `%f`, `%g`, `%a` and their capitals, for a double. Any other conversion is taken as `%g`.
    pub fn push_float(&self, out: &mut Vec<u8>, value: f64) {
        float::push(self, out, value.into(), float::Layout::Double);
    }

    /// Like [`Spec::push_float`], for the `long double` that bash and coreutils use.
    pub fn push_long_double(&self, out: &mut Vec<u8>, value: LongDouble) {
        float::push(self, out, value, float::Layout::Extended);
    }

    fn sign(&self, negative: bool) -> &'static [u8] {
        match (negative, self.plus, self.space) {
            (true, ..) => b"-",
            (_, true, _) => b"+",
            (_, _, true) => b" ",
            _ => b"",
        }
    }

    fn push_integer(&self, out: &mut Vec<u8>, prefix: &[u8], digits: &[u8]) {
        let digits = if self.precision == Some(0) && digits == b"0" { b"" } else { digits };
        let start = out.len();
        out.extend_from_slice(prefix);
        fill(out, b'0', self.precision.unwrap_or(0).saturating_sub(digits.len()));
        out.extend_from_slice(digits);
        self.pad_number(out, start, (self.zero && self.precision.is_none()).then_some(prefix.len()));
    }

    /// Pads the number at `out[start..]`: with zeros after a prefix of the given length, or else with spaces.
    fn pad_number(&self, out: &mut Vec<u8>, start: usize, zeros_after: Option<usize>) {
        let padding = self.width.saturating_sub(out.len() - start);
        if padding == 0 || self.left {
            return fill(out, b' ', padding);
        }
        fill(out, if zeros_after.is_some() { b'0' } else { b' ' }, padding);
        out[start + zeros_after.unwrap_or(0)..].rotate_right(padding);
    }
}

fn fill(out: &mut Vec<u8>, byte: u8, count: usize) {
    out.resize(out.len() + count, byte);
}

fn capped(count: u64) -> Result<usize, Error> {
    usize::try_from(count).ok().filter(|&count| count <= MAX_WIDTH).ok_or(Error::TooWide)
}

/// Takes a width or precision, and says whether it is `*`.
fn count(rest: &mut &[u8]) -> Result<(usize, bool), Error> {
    let is_star = rest.first() == Some(&b'*');
    let (value, len) = if is_star { (0, 1) } else { digits(rest, 10, usize::MAX) };
    *rest = &rest[len..];
    Ok((capped(value)?, is_star))
}

/// The plain text that begins `format`, with `%%` made `%`, and what follows the first other `%` if there is one.
pub fn split_literal(mut format: &[u8]) -> (Vec<u8>, Option<&[u8]>) {
    let mut literal = Vec::new();
    loop {
        format = match format {
            [] => return (literal, None),
            [b'%', byte @ b'%', rest @ ..] | [byte @ (..=b'$' | b'&'..), rest @ ..] => {
                literal.push(*byte);
                rest
            }
            [_, rest @ ..] => return (literal, Some(rest)),
        };
    }
}
