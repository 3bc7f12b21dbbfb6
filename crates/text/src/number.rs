//! Numbers at the start of a text, read as C's `strtol` and `strtod` read them.

use crate::LongDouble;
use crate::class::Class;

/// The value of at most `most` leading digits, saturated, and how many there were.
#[inline]
pub fn digits(text: &[u8], radix: u32, most: usize) -> (u64, usize) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    values.fold((0, 0), |(value, len): (u64, usize), digit| {
        (value.saturating_mul(radix.into()).saturating_add(digit.into()), len + 1)
    })
}

/// Appends a number in decimal.
#[inline]
pub fn push_unsigned(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(in_radix::<10>(value, &mut [0; 22]));
}

/// Appends a number in decimal.
#[inline]
pub fn push_signed(out: &mut Vec<u8>, value: i64) {
    if value < 0 {
        out.push(b'-');
    }
    push_unsigned(out, value.unsigned_abs());
}

#[inline]
pub(crate) fn in_radix<const RADIX: u64>(mut value: u64, buffer: &mut [u8; 22]) -> &mut [u8] {
    let mut start = buffer.len();
    loop {
        start -= 1;
        buffer[start] = b"0123456789abcdef"[(value % RADIX) as usize];
        value /= RADIX;
        if value == 0 {
            return &mut buffer[start..];
        }
    }
}

/// An integer that began a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// The value, which stops growing far beyond 64 bits.
    pub value: i128,
    /// The bytes taken, blanks and sign included; 0 if there was no number.
    pub len: usize,
}

impl Integer {
    /// The result of `strtol`, and whether it was out of range.
    pub fn signed(self) -> (i64, bool) {
        i64::try_from(self.value)
            .map_or((if self.value < 0 { i64::MIN } else { i64::MAX }, true), |value| (value, false))
    }

    /// The result of `strtoul`, which wraps negative numbers, and whether it was out of range.
    pub fn unsigned(self) -> (u64, bool) {
        if self.value.unsigned_abs() > u64::MAX.into() { (u64::MAX, true) } else { (self.value as u64, false) }
    }
}

/// The length of leading white space and a sign, and whether that was a minus.
fn sign(text: &[u8]) -> (usize, bool) {
    let blanks = text.iter().take_while(|&&byte| Class::Space.contains_byte(byte)).count();
    match text.get(blanks) {
        Some(&sign @ (b'+' | b'-')) => (blanks + 1, sign == b'-'),
        _ => (blanks, false),
    }
}

/// C's `strtol`. Radix 0 means 16 after `0x`, 8 after `0`, and otherwise 10.
pub fn integer_prefix(text: &[u8], radix: u32) -> Integer {
    let (start, negative) = sign(text);
    let (radix, start) = match (radix, &text[start..]) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, start + 2),
        (0, [b'0', ..]) => (8, start),
        (0, _) => (10, start),
        _ => (radix.clamp(2, 36), start),
    };
    let values = text[start..].iter().map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = values.fold((0, 0), |(value, count): (i128, usize), digit| {
        (value.min(1 << 100) * i128::from(radix) + i128::from(digit), count + 1)
    });
    Integer { value: if negative { -value } else { value }, len: if count == 0 { 0 } else { start + count } }
}

/// The parts of a floating-point number as it was written.
pub(crate) struct Written<'a> {
    pub negative: bool,
    pub form: Form<'a>,
    /// Where the digits begin, and where the number ends.
    pub start: usize,
    pub len: usize,
}

pub(crate) enum Form<'a> {
    Infinite,
    NotANumber,
    Digits { hex: bool, whole: &'a [u8], fraction: &'a [u8], exponent: i64 },
}

#[inline]
pub(crate) fn scan_float(text: &[u8], decimal_only: bool) -> Option<Written<'_>> {
    let (start, negative) = sign(text);
    let body = &text[start..];
    let begins = |word: &str| body.get(..word.len()).is_some_and(|head| head.eq_ignore_ascii_case(word.as_bytes()));
    let written = |form, len| Some(Written { negative, form, start, len: start + len });
    if !decimal_only {
        if begins("inf") {
            return written(Form::Infinite, if begins("infinity") { 8 } else { 3 });
        } else if begins("nan") {
            return written(Form::NotANumber, 3);
        } else if begins("0x")
            && let Some((form, len)) = scan_digits(&body[2..], true)
        {
            return written(form, len + 2);
        }
    }
    scan_digits(body, false).and_then(|(form, len)| written(form, len))
}

#[inline]
fn scan_digits(text: &[u8], hex: bool) -> Option<(Form<'_>, usize)> {
    let run = |from: usize| {
        let rest = &text[from..];
        &rest[..rest.iter().take_while(|byte| byte.is_ascii_digit() || hex && byte.is_ascii_hexdigit()).count()]
    };
    let whole = run(0);
    let has_point = text.get(whole.len()) == Some(&b'.');
    let fraction = if has_point { run(whole.len() + 1) } else { &[] };
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut len = whole.len() + usize::from(has_point) + fraction.len();
    let mut exponent = 0;
    if let [letter, rest @ ..] = &text[len..]
        && letter.to_ascii_lowercase() == if hex { b'p' } else { b'e' }
        && matches!(rest, [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..])
    {
        let number = integer_prefix(rest, 10);
        exponent = number.value.clamp(-1 << 40, 1 << 40) as i64;
        len += 1 + number.len;
    }
    Some((Form::Digits { hex, whole, fraction, exponent }, len))
}

/// C's `strtod`: the value and the bytes taken, or `(0.0, 0)`. It reads hexadecimal, `inf` and `nan` too.
pub fn float_prefix(text: &[u8]) -> (f64, usize) {
    scan_float(text, false).map_or((0.0, 0), |written| (to_f64(text, &written), written.len))
}

/// Like [`float_prefix`], for decimal digits only, as awk reads its input.
#[inline]
pub fn decimal_prefix(text: &[u8]) -> (f64, usize) {
    scan_float(text, true).map_or((0.0, 0), |written| (to_f64(text, &written), written.len))
}

#[inline]
fn to_f64(text: &[u8], written: &Written<'_>) -> f64 {
    let magnitude = match written.form {
        Form::Digits { hex: false, whole, fraction: [], exponent: 0 } if whole.len() <= 15 => {
            digits(whole, 10, 15).0 as f64
        }
        Form::Digits { hex: false, .. } => std::str::from_utf8(&text[written.start..written.len])
            .ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or(0.0),
        _ => LongDouble::from_written(written).to_f64().abs(),
    };
    if written.negative { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_end_where_c_ends_them() {
        assert_eq!(integer_prefix(b" -0x1Fz", 0), Integer { value: -31, len: 6 });
        assert_eq!(integer_prefix(b"0x", 0), Integer { value: 0, len: 1 });
        assert_eq!(integer_prefix(b"+", 10).len, 0);
        assert_eq!(integer_prefix(&[b'9'; 99], 10).signed(), (i64::MAX, true));
        assert_eq!(float_prefix(b"1.5e+x"), (1.5, 3));
        assert_eq!(float_prefix(b"-0x1.8p1 "), (-3.0, 8));
        assert_eq!(float_prefix(b"Infinite"), (f64::INFINITY, 3));
        assert_eq!(decimal_prefix(b"0x10"), (0.0, 1));
        assert_eq!(decimal_prefix(b"."), (0.0, 0));
    }
}
