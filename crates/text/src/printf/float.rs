//! Exact digits of binary floats, rounded half to even as glibc rounds them.

use num_bigint::BigUint;

use super::{Spec, fill};
use crate::long_double::{LongDouble, Magnitude};
use crate::number::{in_radix, push_unsigned};

/// Which C type `%a` shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Double,
    Extended,
}

/// `mantissa * 2^exponent`.
#[derive(Clone, Copy)]
struct Binary {
    mantissa: u64,
    exponent: i64,
}

pub(super) fn push(spec: &Spec, out: &mut Vec<u8>, value: LongDouble, layout: Layout) {
    let start = out.len();
    out.extend_from_slice(spec.sign(value.negative));
    let mut prefix_len = out.len() - start;
    let number = match value.magnitude {
        Magnitude::Zero => Some(Binary { mantissa: 0, exponent: 0 }),
        Magnitude::Finite { exponent, mantissa } => Some(Binary { mantissa, exponent }),
        Magnitude::Infinite | Magnitude::NotANumber => None,
    };
    let precision = spec.precision.unwrap_or(6);
    match (number, spec.conversion.to_ascii_lowercase()) {
        (None, _) => out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" }),
        (Some(number), b'f') => {
            let first = out.len();
            number.push_scaled(out, precision as i64);
            place_point(out, first, precision, spec.alternate);
        }
        (Some(number), b'e') => {
            let first = out.len();
            let power = number.push_significant(out, precision + 1);
            place_point(out, first, precision, spec.alternate);
            push_exponent(out, b'e', power, 2);
        }
        (Some(number), b'a') => {
            prefix_len += 2;
            push_hex(spec, out, number, layout);
        }
        (Some(number), _) => push_general(out, number, precision.max(1), spec.alternate),
    }
    if spec.conversion.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
    spec.pad_number(out, start, (spec.zero && number.is_some()).then_some(prefix_len));
}

fn push_general(out: &mut Vec<u8>, number: Binary, significant: usize, alternate: bool) {
    let first = out.len();
    let power = number.push_significant(out, significant);
    let is_fixed = (-4..significant as i64).contains(&power);
    let decimals = (significant as i64 - 1 - if is_fixed { power } else { 0 }) as usize;
    place_point(out, first, decimals, alternate);
    if decimals > 0 && !alternate {
        while out.pop_if(|digit| *digit == b'0').is_some() {}
        out.pop_if(|point| *point == b'.');
    }
    if !is_fixed {
        push_exponent(out, b'e', power, 2);
    }
}

/// Makes the last `decimals` of the digits at `out[first..]` a fraction.
fn place_point(out: &mut Vec<u8>, first: usize, decimals: usize, always: bool) {
    let missing = (decimals + 1).saturating_sub(out.len() - first);
    fill(out, b'0', missing);
    out[first..].rotate_right(missing);
    if decimals > 0 || always {
        out.insert(out.len() - decimals, b'.');
    }
}

fn push_exponent(out: &mut Vec<u8>, letter: u8, power: i64, least_digits: usize) {
    out.extend([letter, if power < 0 { b'-' } else { b'+' }]);
    fill(out, b'0', usize::from(least_digits == 2 && power.abs() < 10));
    push_unsigned(out, power.unsigned_abs());
}

fn push_hex(spec: &Spec, out: &mut Vec<u8>, number: Binary, layout: Layout) {
    // A double shows one bit before the point and 13 digits after; a long double four bits and 15.
    let (mut places, mut power) =
        if layout == Layout::Double { (13, number.exponent + 63) } else { (15, number.exponent + 60) };
    let mut bits = u128::from(number.mantissa >> if layout == Layout::Double { 11 } else { 0 });
    if number.mantissa == 0 {
        power = 0;
    } else if layout == Layout::Double && power < -1022 {
        (bits, power) = (bits >> (-1022 - power), -1022);
    }
    let wanted = spec.precision.unwrap_or(places - (bits.trailing_zeros() as usize / 4).min(places));
    if wanted < places {
        bits = divide_rounding(bits, 1 << (4 * (places - wanted)));
        places = wanted;
    }
    if bits >> (4 * places) > 15 {
        (bits, power) = (bits >> 4, power + 4);
    }
    out.extend_from_slice(b"0x");
    let first = out.len();
    out.extend_from_slice(in_radix::<16>(bits as u64, &mut [0; 22]));
    fill(out, b'0', wanted - places);
    place_point(out, first, wanted, spec.alternate);
    push_exponent(out, b'p', power, 1);
}

fn divide_rounding(dividend: u128, divisor: u128) -> u128 {
    let (quotient, remainder) = if divisor.is_power_of_two() {
        (dividend >> divisor.trailing_zeros(), dividend & (divisor - 1))
    } else {
        (dividend / divisor, dividend % divisor)
    };
    let rest = divisor - remainder;
    quotient + u128::from(remainder > rest || remainder == rest && quotient & 1 == 1)
}

impl Binary {
    /// Appends exactly `count` significant digits, and returns the power of ten of the first.
    fn push_significant(self, out: &mut Vec<u8>, count: usize) -> i64 {
        if self.mantissa == 0 {
            fill(out, b'0', count);
            return 0;
        }
        let first = out.len();
        // Never too high, so too many digits are the only sign of a wrong guess.
        let mut power = ((self.exponent + 63) as f64 * std::f64::consts::LOG10_2).floor() as i64;
        loop {
            self.push_scaled(out, count as i64 - 1 - power);
            if out.len() - first <= count {
                return power;
            }
            out.truncate(first);
            power += 1;
        }
    }

    /// Appends the digits of the integer nearest to `self * 10^power`.
    fn push_scaled(self, out: &mut Vec<u8>, power: i64) {
        let zeros = self.mantissa.trailing_zeros() % 64;
        let (mantissa, exponent) = (self.mantissa >> zeros, self.exponent + i64::from(zeros));
        // A binary fraction has as many decimal places as binary ones; the rest are zeros.
        let exact_power = power.min((-exponent).max(0));
        let twos = exponent + exact_power;
        let part = |sign: i64| ((sign * exact_power).max(0) as u32, (sign * twos).max(0) as u32);
        let small = |(fives, twos): (u32, u32)| 5_u128.checked_pow(fives)?.checked_mul(1_u128.checked_shl(twos)?);
        let dividend = small(part(1)).and_then(|scale| scale.checked_mul(mantissa.into()));
        if let Some((dividend, divisor)) = dividend.zip(small(part(-1))) {
            let rounded = divide_rounding(dividend, divisor);
            match u64::try_from(rounded) {
                Ok(rounded) => push_unsigned(out, rounded),
                Err(_) => out.extend_from_slice(rounded.to_string().as_bytes()),
            }
        } else {
            let big = |(fives, twos): (u32, u32)| BigUint::from(5_u8).pow(fives) << twos;
            let (dividend, divisor) = (big(part(1)) * mantissa, big(part(-1)));
            let (quotient, twice_remainder) = (&dividend / &divisor, (dividend % &divisor) << 1_u8);
            let rounds_up = twice_remainder > divisor || twice_remainder == divisor && quotient.bit(0);
            out.extend_from_slice((quotient + u8::from(rounds_up)).to_string().as_bytes());
        }
        fill(out, b'0', (power - exact_power) as usize);
    }
}
