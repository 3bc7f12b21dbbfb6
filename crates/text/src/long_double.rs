//! The 80-bit floats of x86, in which bash's printf and coreutils read and print numbers.
//!
//! With a double, `printf %.2f 2.675` and `printf %.0f 9007199254740993` would print other digits than on Linux.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::BigUint;

use crate::number::{Form, Written, scan_float};

/// The exponents of the lowest bit of the mantissa that the format can hold.
const EXPONENTS: std::ops::RangeInclusive<i64> = -16445..=16320;
/// Digits beyond these could only matter in an exact tie.
const MAX_DIGITS: usize = 800;

/// A C `long double`.
#[derive(Clone, Copy, Debug)]
pub struct LongDouble {
    pub(crate) negative: bool,
    pub(crate) magnitude: Magnitude,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Magnitude {
    Zero,
    /// `mantissa * 2^exponent`, with the mantissa's top bit set.
    Finite {
        exponent: i64,
        mantissa: u64,
    },
    Infinite,
    NotANumber,
}

use Magnitude::{Finite, Infinite, NotANumber, Zero};

impl LongDouble {
    /// C's `strtold`: the value and the bytes taken, which are 0 if there was no number.
    pub fn parse_prefix(text: &[u8]) -> (Self, usize) {
        scan_float(text, false).map_or((0_u64.into(), 0), |written| (Self::from_written(&written), written.len))
    }

    pub(crate) fn from_written(written: &Written<'_>) -> Self {
        let magnitude = match written.form {
            Form::Infinite => Infinite,
            Form::NotANumber => NotANumber,
            Form::Digits { hex, whole, fraction, exponent } => read_digits(hex, whole, fraction, exponent),
        };
        Self { negative: written.negative, magnitude }
    }

    /// The nearest double.
    pub fn to_f64(self) -> f64 {
        let magnitude = match self.magnitude {
            Zero => 0.0,
            Infinite => f64::INFINITY,
            NotANumber => f64::NAN,
            Finite { exponent, mantissa } => {
                let exponent = exponent.clamp(-2000, 2000) as i32;
                // In two steps, since the whole power of two can be out of a double's range while the result is not.
                mantissa as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2)
            }
        };
        if self.negative { -magnitude } else { magnitude }
    }

    /// The whole part, saturated.
    pub fn truncate(self) -> i128 {
        let magnitude = match self.magnitude {
            Zero | NotANumber | Finite { exponent: ..=-64, .. } => 0,
            Infinite | Finite { exponent: 64.., .. } => i128::MAX,
            Finite { exponent: exponent @ 0.., mantissa } => i128::from(mantissa) << exponent,
            Finite { exponent, mantissa } => i128::from(mantissa >> -exponent),
        };
        if self.negative { -magnitude } else { magnitude }
    }

    /// Whether it is neither infinite nor NaN.
    pub fn is_finite(self) -> bool {
        self.magnitude < Infinite
    }

    /// Whether it is NaN.
    pub fn is_nan(self) -> bool {
        self.magnitude == NotANumber
    }

    /// Whether it has a minus sign, as `-0` does.
    pub fn is_sign_negative(self) -> bool {
        self.negative
    }

    /// The number without its sign.
    pub fn abs(self) -> Self {
        Self { negative: false, ..self }
    }

    /// Bytes that sort as the numbers do, with NaN before all others.
    pub fn sort_key(self) -> [u8; 11] {
        let (rank, bits) = match self.magnitude {
            NotANumber => return [0; 11],
            Zero => (0, 0),
            Finite { exponent, mantissa } => (1, ((exponent + 0x8000) as u128) << 64 | u128::from(mantissa)),
            Infinite => (2, 0),
        };
        let magnitude = (rank << 80) + bits;
        let ordered: u128 = if self.negative { (4 << 80) - magnitude } else { (4 << 80) + magnitude };
        let [_, _, _, _, _, key @ ..] = ordered.to_be_bytes();
        key
    }

    /// The number stored in these ten bytes, lowest first.
    pub fn from_le_bytes(bytes: [u8; 10]) -> Self {
        let [low @ .., exponent_low, top] = bytes;
        let mantissa = u64::from_le_bytes(low);
        let magnitude = match i64::from(u16::from_le_bytes([exponent_low, top & 0x7f])) {
            0x7fff if mantissa == 1 << 63 => Infinite,
            biased if biased == 0x7fff || biased > 0 && mantissa >> 63 == 0 => NotANumber,
            biased => round(mantissa.into(), biased.max(1) - 16446, false),
        };
        Self { negative: top >> 7 == 1, magnitude }
    }
}

/// `value * 2^exponent`, and a little more if `inexact`, rounded to nearest even.
fn round(value: u128, exponent: i64, inexact: bool) -> Magnitude {
    if value == 0 {
        return Zero;
    }
    // With the top bit set, the upper half is the mantissa and the lower half decides the rounding.
    let normal = value << value.leading_zeros();
    let mut exponent = exponent + 64 - i64::from(value.leading_zeros());
    let (mut mantissa, rest) = ((normal >> 64) as u64, normal as u64);
    if rest > 1 << 63 || rest == 1 << 63 && (inexact || mantissa & 1 == 1) {
        (mantissa, exponent) = mantissa.checked_add(1).map_or((1 << 63, exponent + 1), |next| (next, exponent));
    }
    if exponent > *EXPONENTS.end() {
        Infinite
    } else if exponent + 64 < *EXPONENTS.start() {
        Zero
    } else {
        Finite { exponent, mantissa }
    }
}

fn round_big(value: &BigUint, exponent: i64, inexact: bool) -> Magnitude {
    let excess = value.bits().saturating_sub(128);
    let inexact = inexact || value.trailing_zeros().is_some_and(|zeros| zeros < excess);
    round(u128::try_from(value >> excess).unwrap_or(u128::MAX), exponent + excess as i64, inexact)
}

fn read_digits(hex: bool, whole: &[u8], fraction: &[u8], exponent: i64) -> Magnitude {
    let radix = if hex { 16 } else { 10 };
    let all = || {
        whole
            .iter()
            .chain(fraction)
            .filter_map(|&byte| char::from(byte).to_digit(radix))
            .skip_while(|&digit| digit == 0)
    };
    let count = all().count();
    let places = count.saturating_sub(MAX_DIGITS) as i64 - fraction.len() as i64;
    let power = exponent + places;
    if count == 0 {
        return Zero;
    }
    if !hex && count <= 19 && power.abs() <= 19 {
        // Both are exact, so one operation rounds correctly.
        let value = LongDouble::from(all().fold(0, |value: u64, digit| value * 10 + u64::from(digit)));
        let scale = LongDouble::from(10_u64.pow(power.unsigned_abs() as u32));
        return if power < 0 { value / scale } else { value * scale }.magnitude;
    }
    let value = all().take(MAX_DIGITS).fold(BigUint::ZERO, |value, digit| value * radix + digit);
    let inexact = all().skip(MAX_DIGITS).any(|digit| digit != 0);
    let scale = || BigUint::from(10_u8).pow(power.unsigned_abs() as u32);
    match power {
        _ if hex => round_big(&value, exponent + 4 * places, inexact),
        // These are out of range whatever the digits, so the power of ten is never computed.
        5000.. => Infinite,
        ..-6000 => Zero,
        0.. => round_big(&(value * scale()), 0, inexact),
        _ => {
            let scale = scale();
            // Shifted so that the quotient has more bits than rounding looks at.
            let shift = scale.bits() + 128;
            let value = value << shift;
            round_big(&(&value / &scale), -(shift as i64), inexact || value % scale != BigUint::ZERO)
        }
    }
}

impl From<u64> for LongDouble {
    fn from(value: u64) -> Self {
        Self { negative: false, magnitude: round(value.into(), 0, false) }
    }
}

impl From<i128> for LongDouble {
    fn from(value: i128) -> Self {
        Self { negative: value < 0, magnitude: round(value.unsigned_abs(), 0, false) }
    }
}

impl From<f64> for LongDouble {
    fn from(value: f64) -> Self {
        let fraction = u128::from(value.to_bits() & ((1 << 52) - 1));
        let magnitude = match (value.to_bits() >> 52 & 0x7ff) as i64 {
            0x7ff if fraction == 0 => Infinite,
            0x7ff => NotANumber,
            0 => round(fraction, -1074, false),
            biased => round(fraction | 1 << 52, biased - 1075, false),
        };
        Self { negative: value.is_sign_negative(), magnitude }
    }
}

impl PartialEq for LongDouble {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for LongDouble {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.magnitude, other.magnitude) {
            (NotANumber, _) | (_, NotANumber) => None,
            (Zero, Zero) => Some(Ordering::Equal),
            _ if self.negative != other.negative => Some(other.negative.cmp(&self.negative)),
            (ours, theirs) => Some(if self.negative { theirs.cmp(&ours) } else { ours.cmp(&theirs) }),
        }
    }
}

impl Neg for LongDouble {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negative: !self.negative, ..self }
    }
}

impl Add for LongDouble {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) = if self.magnitude >= other.magnitude { (self, other) } else { (other, self) };
        let opposed = large.negative != small.negative;
        let magnitude = match (large.magnitude, small.magnitude) {
            (Infinite, Infinite) if opposed => NotANumber,
            (Finite { exponent, mantissa }, Finite { exponent: lesser, mantissa: addend })
                if exponent - lesser < 127 =>
            {
                // 63 and not 64, to leave a bit for the carry.
                let (wide, addend, gap) = (u128::from(mantissa) << 63, u128::from(addend) << 63, exponent - lesser);
                let inexact = i64::from(addend.trailing_zeros()) < gap;
                // `inexact` tells `round` of a little more. Bits lost from what is subtracted mean a little less, so
                // one more unit is taken off.
                let sum = if opposed { wide - (addend >> gap) - u128::from(inexact) } else { wide + (addend >> gap) };
                round(sum, exponent - 63, inexact)
            }
            (magnitude, _) => magnitude,
        };
        Self { negative: large.negative && !(opposed && magnitude == Zero), magnitude }
    }
}

impl Sub for LongDouble {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for LongDouble {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let magnitude = match (self.magnitude.max(other.magnitude), self.magnitude.min(other.magnitude)) {
            (NotANumber, _) | (Infinite, Zero) => NotANumber,
            (Infinite, _) => Infinite,
            (Finite { exponent, mantissa }, Finite { exponent: more, mantissa: factor }) => {
                round(u128::from(mantissa) * u128::from(factor), exponent + more, false)
            }
            _ => Zero,
        };
        Self { negative: self.negative != other.negative, magnitude }
    }
}

impl Div for LongDouble {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let magnitude = match (self.magnitude, other.magnitude) {
            (NotANumber, _) | (_, NotANumber) | (Zero, Zero) | (Infinite, Infinite) => NotANumber,
            (Infinite, _) | (_, Zero) => Infinite,
            (Finite { exponent, mantissa }, Finite { exponent: less, mantissa: divisor }) => {
                let (dividend, divisor) = (u128::from(mantissa) << 64, u128::from(divisor));
                // The quotient may have just 64 bits. Eight more give `round` something to decide by.
                let remainder = (dividend % divisor) << 8;
                round(
                    ((dividend / divisor) << 8) + remainder / divisor,
                    exponent - less - 72,
                    !remainder.is_multiple_of(divisor),
                )
            }
            _ => Zero,
        };
        Self { negative: self.negative != other.negative, magnitude }
    }
}
