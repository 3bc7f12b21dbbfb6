//! Reading numbers from text.

use std::cell::Cell;

use sunaba_text::class::is_space;
use sunaba_text::number::{decimal_prefix, digits};

thread_local! {
    /// Kept here so that every conversion of a value need not carry it.
    static NON_DECIMAL: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, it decides whether this thread reads data as octal and hexadecimal too.
pub(crate) struct DataRadix(bool);

impl DataRadix {
    pub fn set(non_decimal: bool) -> Self {
        Self(NON_DECIMAL.replace(non_decimal))
    }
}

impl Drop for DataRadix {
    fn drop(&mut self) {
        NON_DECIMAL.set(self.0);
    }
}

/// The number that starts `text`, and its length.
#[inline]
fn prefix(text: &[u8]) -> (f64, usize) {
    if text.starts_with(b"0") && NON_DECIMAL.get() { scan_literal(text) } else { decimal(text) }
}

#[inline]
fn decimal(text: &[u8]) -> (f64, usize) {
    plain(text).map(|value| (value, text.len())).unwrap_or_else(|| match decimal_prefix(text) {
        (_, 0) => special(text).map_or((0.0, 0), |value| (value, text.len())),
        found => found,
    })
}

/// The usual case: a few digits and perhaps a point. Both sides of the division are exact, so it rounds correctly.
#[inline]
fn plain(text: &[u8]) -> Option<f64> {
    if text.len() > 15 || !text.first()?.is_ascii_digit() {
        return None;
    }
    let (mut mantissa, mut scale, mut growth) = (0i64, 1i64, 1);
    for &byte in text {
        match byte {
            b'0'..=b'9' => (mantissa, scale) = (mantissa * 10 + i64::from(byte - b'0'), scale * growth),
            b'.' if growth == 1 => growth = 10,
            _ => return None,
        }
    }
    Some(if growth == 1 { mantissa as f64 } else { mantissa as f64 / scale as f64 })
}

/// gawk reads infinity and NaN only with a sign, and with nothing after them.
fn special(text: &[u8]) -> Option<f64> {
    let [sign @ (b'+' | b'-'), word @ ..] = text.trim_ascii() else { return None };
    let (_, value) =
        [(b"inf", f64::INFINITY), (b"nan", f64::NAN)].into_iter().find(|(name, _)| word.eq_ignore_ascii_case(*name))?;
    Some(if *sign == b'-' { -value } else { value })
}

/// The numeric value of any string.
#[inline]
pub(crate) fn value_of(text: &[u8]) -> f64 {
    prefix(text).0
}

/// The value of `text`, if all of it looks like a number.
#[inline]
pub(crate) fn exact(text: &[u8]) -> Option<f64> {
    if text.first().is_none_or(|&first| first > b'9') {
        return None;
    }
    let (value, length) = prefix(text);
    (length > 0 && text[length..].iter().copied().all(is_space)).then_some(value)
}

/// A number as written in a program, where it may be octal or hexadecimal, and its length.
pub(crate) fn scan_literal(text: &[u8]) -> (f64, usize) {
    let in_radix = |start: usize, radix: u32| {
        let end = start + digits(&text[start..], radix, usize::MAX).1;
        let values = text[start..end].iter().filter_map(|&digit| char::from(digit).to_digit(radix));
        (values.fold(0.0, |sum, digit| sum * f64::from(radix) + f64::from(digit)), end)
    };
    let decimal = decimal(text);
    match text {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => in_radix(2, 16),
        [b'0', ..] => Some(in_radix(0, 8)).filter(|octal| octal.1 == decimal.1).unwrap_or(decimal),
        _ => decimal,
    }
}
