//! Reading and printing numbers. A literal keeps its digits until arithmetic touches it.

use std::cmp::Ordering;
use std::io::Write;
use std::rc::Rc;

use super::Value;

/// A number whose text a double would not give back, such as `1.10` or a 64-bit id.
pub(crate) struct Literal {
    pub value: f64,
    negative: bool,
    /// The coefficient, without leading zeros; `0` for zero.
    digits: Box<[u8]>,
    exponent: i64,
}

const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const MAX_EXPONENT: i64 = 999_999_999;

/// Reads a number as jq does, which also allows `+1`, `01`, `.5`, `nan` and `infinity`.
pub(crate) fn parse(text: &[u8]) -> Option<Value> {
    match parse_short(text) {
        Some((number, len)) if len == text.len() => Some(Value::Number(number)),
        _ => parse_long(text),
    }
}

/// Reads a leading plain decimal that a double prints back unchanged, and gives its length.
#[inline(always)]
pub(crate) fn parse_short(text: &[u8]) -> Option<(f64, usize)> {
    let negative = text.first() == Some(&b'-');
    let mut at = usize::from(negative);
    let mut coefficient = 0u64;
    let mut read_digits = |at: &mut usize| {
        let start = *at;
        while let Some(digit @ b'0'..=b'9') = text.get(*at) {
            coefficient = coefficient.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            *at += 1;
        }
        *at - start
    };
    let whole = read_digits(&mut at);
    let mut fraction = 0;
    if text.get(at) == Some(&b'.') {
        at += 1;
        fraction = read_digits(&mut at);
        if fraction == 0 || text[at - 1] == b'0' {
            return None;
        }
    }
    if whole == 0 || whole + fraction > 15 {
        return None;
    }
    // Both operands are exact, so the quotient is correctly rounded.
    let number = if fraction == 0 { coefficient.cast_signed() as f64 } else { coefficient as f64 / POWERS[fraction] };
    (fraction == 0 || number >= 1e-4).then_some((if negative { -number } else { number }, at))
}

fn parse_long(text: &[u8]) -> Option<Value> {
    let text = std::str::from_utf8(text).ok()?;
    let value: f64 = text.parse().ok()?;
    let unsigned = text.trim_start_matches(['+', '-']);
    if unsigned.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return Some(Value::Number(value));
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let Some(exponent) = exponent.parse::<i64>().ok().filter(|e| (-MAX_EXPONENT..=MAX_EXPONENT).contains(e)) else {
        return Some(Value::Number(value));
    };
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits: Vec<u8> = whole.bytes().chain(fraction.bytes()).skip_while(|&digit| digit == b'0').collect();
    if digits.is_empty() {
        digits.push(b'0');
    }
    let (negative, exponent) = (text.starts_with('-'), exponent - fraction.len() as i64);
    Some(Value::Literal(Rc::new(Literal { value, negative, digits: digits.into(), exponent })))
}

impl Literal {
    fn is_zero(&self) -> bool {
        *self.digits == *b"0"
    }

    /// Whether it was written with neither fraction nor exponent.
    pub fn is_integer(&self) -> bool {
        self.exponent == 0
    }

    /// The same digits with the given sign.
    pub fn with_sign(&self, negative: bool) -> Value {
        let negative = negative && !self.is_zero();
        let value = if negative { -self.value.abs() } else { self.value.abs() };
        Value::Literal(Rc::new(Self { value, negative, digits: self.digits.clone(), exponent: self.exponent }))
    }

    /// Orders two literals that round to the same double.
    pub fn break_tie(&self, other: &Self) -> Ordering {
        fn magnitude(literal: &Literal) -> Option<(i64, &[u8])> {
            let last = literal.digits.iter().rposition(|&digit| digit != b'0')?;
            Some((literal.exponent + literal.digits.len() as i64, &literal.digits[..=last]))
        }
        let sign = |literal: &Self| i8::from(!literal.is_zero()) * if literal.negative { -1 } else { 1 };
        let order = magnitude(self).cmp(&magnitude(other));
        sign(self).cmp(&sign(other)).then(if self.negative { order.reverse() } else { order })
    }

    /// Writes the scientific string of the General Decimal Arithmetic specification, as jq does.
    pub fn write(&self, out: &mut Vec<u8>) {
        if self.negative {
            out.push(b'-');
        }
        let point = self.exponent + self.digits.len() as i64;
        if self.exponent <= 0 && point > -6 {
            write_plain(out, &self.digits, point);
        } else {
            write_plain(out, &self.digits, 1);
            let _ = write!(out, "E{:+}", point - 1);
        }
    }
}

/// Writes `digits` with the decimal point after the first `point` of them, padding with zeros.
fn write_plain(out: &mut Vec<u8>, digits: &[u8], point: i64) {
    let shift = point.unsigned_abs() as usize;
    if point <= 0 {
        out.extend_from_slice(b"0.");
        out.resize(out.len() + shift, b'0');
        out.extend_from_slice(digits);
    } else if shift >= digits.len() {
        out.extend_from_slice(digits);
        out.resize(out.len() + shift - digits.len(), b'0');
    } else {
        out.extend_from_slice(&digits[..shift]);
        out.push(b'.');
        out.extend_from_slice(&digits[shift..]);
    }
}

/// Writes the shortest text that reads back as `number`; NaN is `null`, and infinities are clamped.
pub(crate) fn write(out: &mut Vec<u8>, number: f64) {
    if number.is_nan() {
        return out.extend_from_slice(b"null");
    }
    if number.is_sign_negative() {
        out.push(b'-');
    }
    let number = number.abs().min(f64::MAX);
    let mut buffer = [0u8; 32];
    // Most numbers have few decimals. Fifteen digits or fewer that read back are also the shortest that do.
    for (decimals, power) in POWERS[..5].iter().enumerate() {
        let mut scaled = (number * power + 0.5) as u64;
        if scaled < 1_000_000_000_000_000 && scaled as f64 / power == number {
            let mut start = buffer.len();
            while scaled > 0 || start == buffer.len() {
                start -= 1;
                buffer[start] = b'0' + (scaled % 10) as u8;
                scaled /= 10;
            }
            return write_plain(out, &buffer[start..], (buffer.len() - start) as i64 - decimals as i64);
        }
    }
    let _ = write!(&mut buffer[..], "{number:e}");
    let scientific = std::str::from_utf8(&buffer).unwrap_or_default().trim_end_matches('\0');
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    let digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).collect();
    let point = exponent.parse::<i64>().unwrap_or(0) + 1;
    if point <= -4 || point > digits.len() as i64 + 15 {
        write_plain(out, &digits, 1);
        let _ = write!(out, "e{:+03}", point - 1);
    } else {
        write_plain(out, &digits, point);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_doubles_read_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..20_000 {
            let number = match round % 2 {
                0 => f64::from_bits(rng.u64(..)),
                _ => f64::from(rng.i32(..)) / POWERS[rng.usize(..8)],
            };
            if number.is_finite() {
                let mut text = Vec::new();
                write(&mut text, number);
                assert_eq!(parse(&text).and_then(|value| value.as_f64()), Some(number));
            }
        }
    }
}
