//! Decimal numbers of any size, with bc's rules for the scale of each result.
//!
//! The library's operations cannot be interrupted. So sizes are bounded, which keeps multiplication quick, and
//! the quadratic ones (division, roots, changes of base) are done here in steps.

use std::borrow::Cow;
use std::cmp::Ordering;

use num_bigint::{BigInt, BigUint, Sign};
use sunaba_process::Process;

use super::Fault;

/// The most digits that a number, or a step on the way to one, may have.
pub(super) const MAX_DIGITS: usize = 1_000_000;
// A decimal digit takes 3.322 bits.
const MAX_BITS: u64 = MAX_DIGITS as u64 * 3322 / 1000;

pub(super) type Computed<T = Number> = Result<T, Fault>;

/// `units` divided by ten to the `scale`.
#[derive(Clone, Debug, Default)]
pub(super) struct Number {
    units: BigInt,
    pub scale: usize,
}

fn too_big() -> Fault {
    Fault::runtime(format_args!("number too large (more than {MAX_DIGITS} digits)"))
}

fn ten_to(exponent: usize) -> Computed<BigUint> {
    match exponent {
        ..=38 => Ok(10u128.pow(exponent as u32).into()),
        39..=MAX_DIGITS => Ok(BigUint::from(5u8).pow(exponent as u32) << exponent),
        _ => Err(too_big()),
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::decimal(value, 0)
    }
}

impl Number {
    pub fn decimal(units: i64, scale: usize) -> Self {
        Self { units: units.into(), scale }
    }

    pub fn is_zero(&self) -> bool {
        self.units.sign() == Sign::NoSign
    }

    pub fn is_negative(&self) -> bool {
        self.units.sign() == Sign::Minus
    }

    pub fn negated(self) -> Self {
        Self { units: -self.units, ..self }
    }

    /// The units at a scale that is no smaller.
    fn widened(&self, scale: usize) -> Computed<Cow<'_, BigInt>> {
        if scale == self.scale {
            return Ok(Cow::Borrowed(&self.units));
        }
        product(&self.units, &ten_to(scale - self.scale)?.into()).map(Cow::Owned)
    }

    pub fn plus(&self, other: &Self) -> Computed {
        let scale = self.scale.max(other.scale);
        Ok(Self { units: &*self.widened(scale)? + &*other.widened(scale)?, scale })
    }

    pub fn minus(&self, other: &Self) -> Computed {
        let scale = self.scale.max(other.scale);
        Ok(Self { units: &*self.widened(scale)? - &*other.widened(scale)?, scale })
    }

    pub fn compare(&self, other: &Self) -> Computed<Ordering> {
        let scale = self.scale.max(other.scale);
        Ok(self.widened(scale)?.cmp(&other.widened(scale)?))
    }
}

fn product(left: &BigInt, right: &BigInt) -> Computed<BigInt> {
    if left.bits() + right.bits() > MAX_BITS { Err(too_big()) } else { Ok(left * right) }
}

/// Arithmetic at one value of `scale`.
#[derive(Clone, Copy)]
pub(super) struct Context<'p> {
    pub process: &'p Process,
    pub scale: usize,
}

impl Context<'_> {
    pub fn at(self, scale: usize) -> Self {
        Self { scale, ..self }
    }

    /// Long division, some thousands of digits of the quotient at a time.
    fn quotient(self, dividend: &BigUint, divisor: &BigUint) -> Computed<BigUint> {
        const WORDS: usize = 512;
        self.process.check()?;
        if dividend.bits().saturating_sub(divisor.bits()).min(divisor.bits()) <= 32 * WORDS as u64 {
            return Ok(dividend / divisor);
        }
        let (mut quotient, mut remainder) = (BigUint::ZERO, BigUint::ZERO);
        for words in dividend.to_u32_digits().chunks(WORDS).rev() {
            self.process.check()?;
            remainder = (remainder << (32 * WORDS)) + BigUint::from_slice(words);
            let part = &remainder / divisor;
            remainder -= &part * divisor;
            quotient = (quotient << (32 * WORDS)) + part;
        }
        Ok(quotient)
    }

    /// `value` at exactly this scale, cut towards zero.
    pub fn rescale(self, value: Number) -> Computed {
        let units = match value.scale.cmp(&self.scale) {
            Ordering::Equal => value.units,
            Ordering::Less => value.widened(self.scale)?.into_owned(),
            Ordering::Greater => {
                let magnitude = self.quotient(value.units.magnitude(), &ten_to(value.scale - self.scale)?)?;
                BigInt::from_biguint(value.units.sign(), magnitude)
            }
        };
        Ok(Number { units, scale: self.scale })
    }

    /// The whole part, or the nearest that fits.
    pub fn integer(self, value: &Number) -> Computed<i64> {
        let nearest = if value.is_negative() { -i64::MAX } else { i64::MAX };
        Ok(i64::try_from(self.at(0).rescale(value.clone())?.units).unwrap_or(nearest))
    }

    pub fn multiply(self, left: &Number, right: &Number) -> Computed {
        let exact = Number { units: product(&left.units, &right.units)?, scale: left.scale + right.scale };
        self.at(exact.scale.min(self.scale.max(left.scale).max(right.scale))).rescale(exact)
    }

    pub fn divide(self, left: &Number, right: &Number) -> Computed {
        if right.is_zero() {
            return Err(Fault::runtime("Divide by zero"));
        }
        let dividend = self.at(self.scale + right.scale).rescale(left.clone())?;
        let magnitude = self.quotient(dividend.units.magnitude(), right.units.magnitude())?;
        Ok(Number { units: BigInt::from_biguint(left.units.sign() * right.units.sign(), magnitude), scale: self.scale })
    }

    pub fn remainder(self, left: &Number, right: &Number) -> Computed {
        if right.is_zero() {
            return Err(Fault::runtime("Modulo by zero"));
        }
        // bc takes the quotient at the current scale, not as a whole number: with a scale of 3, -7 % 3 is -.001.
        left.minus(&self.at(self.scale + right.scale).multiply(&self.divide(left, right)?, right)?)
    }

    pub fn power(self, base: &Number, exponent: i64) -> Computed {
        let count = exponent.unsigned_abs();
        let scale = usize::try_from(count).unwrap_or(usize::MAX).saturating_mul(base.scale);
        if scale > MAX_DIGITS || base.units.bits().saturating_sub(1).saturating_mul(count) > MAX_BITS {
            return Err(too_big());
        }
        let mut units = BigInt::from(1);
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            self.process.check()?;
            units = product(&units, &units)?;
            if count >> bit & 1 == 1 {
                units = product(&units, &base.units)?;
            }
        }
        let exact = Number { units, scale };
        match exponent {
            0.. => self.at(scale.min(self.scale.max(base.scale))).rescale(exact),
            _ if exact.is_zero() => Err(Fault::runtime("divide by zero")),
            _ => self.divide(&1.into(), &exact),
        }
    }

    pub fn square_root(self, value: &Number) -> Computed {
        if value.is_negative() {
            return Err(Fault::runtime("Square root of a negative number"));
        }
        // GNU bc gives the roots of 0 and 1 without decimals, whatever the scale.
        if value.is_zero() || value.compare(&1.into())?.is_eq() {
            return self.at(0).rescale(value.clone());
        }
        let scale = self.scale.max(value.scale);
        Ok(Number { units: self.integer_root(value.widened(2 * scale)?.magnitude())?.into(), scale })
    }

    /// Newton's method, started from the root of the upper half.
    fn integer_root(self, square: &BigUint) -> Computed<BigUint> {
        if square.bits() < 8192 {
            return Ok(square.sqrt());
        }
        let shift = square.bits() / 4;
        // The guess must not be below the root. The steps then only go down, and the first that does not is the end.
        let mut root = (self.integer_root(&(square >> (2 * shift)))? + 1u8) << shift;
        loop {
            let next = (&root + self.quotient(square, &root)?) >> 1;
            if next >= root {
                return Ok(root);
            }
            root = next;
        }
    }

    /// bc's `length`: the digits of the whole part, unless that is a lone zero, and of the fraction.
    pub fn length(self, value: &Number) -> Computed<usize> {
        Ok(self.digits(value.units.magnitude(), 10)?.len().max(value.scale).max(1))
    }

    /// Reads digits and a point. A lone digit has its own value in any base; others are capped by the base.
    pub fn parse(self, text: &[u8], base: u32) -> Computed {
        let value_of = |digit: &u8| char::from(*digit).to_digit(36).unwrap_or(0);
        let mut parts = text.splitn(2, |&byte| byte == b'.');
        let (whole, fraction) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        if let ([digit], []) = (&whole[whole.iter().take_while(|&&digit| digit == b'0').count()..], fraction) {
            return Ok(i64::from(value_of(digit)).into());
        }
        if text.len() > MAX_DIGITS {
            return Err(too_big());
        }
        let digits: Vec<_> = whole.iter().chain(fraction).map(|digit| value_of(digit).min(base - 1) as u8).collect();
        let units = self.assemble(&digits, base)?.into();
        if base == 10 {
            return Ok(Number { units, scale: fraction.len() });
        }
        let unit = self.power(&i64::from(base).into(), fraction.len() as i64)?;
        self.at(fraction.len()).divide(&Number { units, scale: 0 }, &unit)
    }

    fn assemble(self, digits: &[u8], base: u32) -> Computed<BigUint> {
        if digits.len() <= 4096 {
            return Ok(BigUint::from_radix_be(digits, base).unwrap_or_default());
        }
        self.process.check()?;
        let (high, low) = digits.split_at(digits.len() / 2);
        Ok(self.assemble(high, base)? * BigUint::from(base).pow(low.len() as u32) + self.assemble(low, base)?)
    }

    /// The digits of `value`, the least significant first. Zero has none.
    fn digits(self, value: &BigUint, base: u32) -> Computed<Vec<u32>> {
        if let Ok(mut rest) = u128::try_from(value) {
            let next = || (rest > 0).then(|| (rest % u128::from(base), rest /= u128::from(base)).0 as u32);
            return Ok(std::iter::from_fn(next).collect());
        }
        if base <= 256 && value.bits() < 1 << 14 {
            return Ok(value.to_radix_le(base).into_iter().map(u32::from).collect());
        }
        let half = (value.bits() as f64 / f64::from(base).log2() / 2.0) as u32;
        let unit = BigUint::from(base).pow(half);
        let high = self.quotient(value, &unit)?;
        let mut digits = self.digits(&(value - &high * unit), base)?;
        // The lower half keeps its leading zeros.
        digits.resize(half as usize, 0);
        digits.extend(self.digits(&high, base)?);
        Ok(digits)
    }

    /// The number as bc prints it. Above base 16, each digit is a decimal number of its own.
    pub fn spell(self, value: &Number, base: u32) -> Computed<Vec<u8>> {
        if value.is_zero() {
            return Ok(b"0".into());
        }
        let (mut places, mut units) = (value.scale, Cow::Borrowed(value.units.magnitude()));
        if base != 10 && places > 0 {
            // The fewest places that are as fine as the decimal ones.
            let decimal_unit = ten_to(places)?;
            places = (places as f64 / f64::from(base).log10() - 0.001) as usize;
            let mut unit = BigUint::from(base).pow(places as u32);
            while unit < decimal_unit {
                (unit, places) = (unit * base, places + 1);
            }
            units = Cow::Owned(self.quotient(&(&*units * unit), &decimal_unit)?);
        }
        let mut digits = self.digits(&units, base)?;
        digits.resize(digits.len().max(places), 0);
        let (mut text, width) =
            (if value.is_negative() { vec![b'-'] } else { Vec::new() }, (base - 1).ilog10() as usize + 1);
        for (position, &digit) in digits.iter().enumerate().rev() {
            if position + 1 == places {
                text.push(b'.');
            } else if base > 16 {
                text.push(b' ');
            }
            match base {
                ..=16 => text.push(b"0123456789ABCDEF"[digit as usize]),
                _ => text.extend(format!("{digit:0width$}").bytes()),
            }
        }
        Ok(text)
    }
}
