//! Reads and writes numbers with suffixes, in the same long doubles as GNU so that they round alike.

use sunaba_text::printf::Spec;
use sunaba_text::{LongDouble, quote};

use crate::text::common;

const SUFFIXES: &[u8] = b"KMGTPEZY";
/// The digits that a long double surely holds, and those of the largest number that has a suffix.
const EXACT_DIGITS: usize = 18;
const MAX_DIGITS: usize = 27;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Scale {
    #[default]
    None,
    Auto,
    Si,
    Iec,
    IecWithI,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Rounding {
    Up,
    Down,
    #[default]
    FromZero,
    TowardsZero,
    Nearest,
}

fn whole(number: u64) -> LongDouble {
    number.into()
}

fn power(base: u64, exponent: usize) -> LongDouble {
    (0..exponent.min(5000)).fold(whole(1), |product, _| product * whole(base))
}

/// Divides until the value is under `base`, and counts how often.
fn reduce(mut value: LongDouble, base: u64) -> (LongDouble, usize) {
    let mut times = 0;
    while value.is_finite() && value.abs() >= whole(base) {
        (value, times) = (value / whole(base), times + 1);
    }
    (value, times)
}

impl Rounding {
    pub const NAMES: [(&str, Self); 5] = [
        ("up", Self::Up),
        ("down", Self::Down),
        ("from-zero", Self::FromZero),
        ("towards-zero", Self::TowardsZero),
        ("nearest", Self::Nearest),
    ];

    fn apply(self, value: LongDouble, decimals: usize) -> LongDouble {
        let scale = power(10, decimals);
        let (scaled, negative) = ((value * scale).abs(), value.is_sign_negative());
        let floor = scaled.truncate();
        let away = floor.saturating_add((LongDouble::from(floor) < scaled).into());
        let rounded = match (self, negative) {
            (Self::Nearest, _) => (scaled + 0.5.into()).truncate(),
            (Self::FromZero, _) | (Self::Up, false) | (Self::Down, true) => away,
            _ => floor,
        };
        if floor == i128::MAX { value } else { LongDouble::from(if negative { -rounded } else { rounded }) / scale }
    }
}

impl Scale {
    pub const INPUT_NAMES: [(&str, Self); 5] =
        [("none", Self::None), ("auto", Self::Auto), ("si", Self::Si), ("iec", Self::Iec), ("iec-i", Self::IecWithI)];
    pub const OUTPUT_NAMES: [(&str, Self); 4] =
        [("none", Self::None), ("si", Self::Si), ("iec", Self::Iec), ("iec-i", Self::IecWithI)];

    fn base(self) -> u64 {
        if matches!(self, Self::Iec | Self::IecWithI) { 1024 } else { 1000 }
    }

    /// The value, and the decimals to keep.
    pub fn read(self, text: &[u8]) -> Result<(LongDouble, usize), String> {
        let quoted = || quote::curly(text);
        let mut rest = text.strip_prefix(b"-").unwrap_or(text);
        let digits = |rest: &mut &[u8]| {
            let run =
                rest.split_off(..rest.iter().take_while(|byte| byte.is_ascii_digit()).count()).unwrap_or_default();
            if run.is_empty() && !rest.starts_with(b".") {
                return Err(format!("invalid number: {}", quoted()));
            } else if run.iter().skip_while(|&&digit| digit == b'0').count() > MAX_DIGITS {
                return Err(format!("value too large to be converted: {}", quoted()));
            }
            Ok((run.iter().fold(whole(0), |value, digit| value * whole(10) + whole((digit - b'0').into())), run.len()))
        };
        let (mut value, mut decimals) = (digits(&mut rest)?.0, 0);
        if let Some(fraction) = rest.strip_prefix(b".") {
            rest = fraction;
            let fraction;
            (fraction, decimals) = digits(&mut rest)?;
            value = value + fraction / power(10, decimals);
        }
        let mut base = self.base();
        let mut exponent = 0;
        rest = &rest[common::skip(rest, 0, true)..];
        if let Some(letter) = rest.split_off_first() {
            exponent = 1 + SUFFIXES
                .iter()
                .position(|known| known == letter)
                .ok_or_else(|| format!("invalid suffix in input: {}", quoted()))?;
            decimals = 0;
            match (self, rest.strip_prefix(b"i")) {
                (Self::None, _) => {
                    return Err(format!("rejecting suffix in input: {} (consider using --from)", quoted()));
                }
                (Self::Auto | Self::IecWithI, Some(after)) => (base, rest) = (1024, after),
                _ => {}
            }
        }
        if self == Self::IecWithI && !text[..text.len() - rest.len()].ends_with(b"i") {
            return Err(format!("missing 'i' suffix in input: {} (e.g Ki/Mi/Gi)", quoted()));
        } else if !rest.is_empty() {
            return Err(format!("invalid suffix in input {}: {}", quoted(), quote::curly(rest)));
        }
        Ok((if text.starts_with(b"-") { -value } else { value } * power(base, exponent), decimals))
    }

    pub fn write(
        self,
        value: LongDouble,
        decimals: usize,
        precision: Option<usize>,
        rounding: Rounding,
        zero_width: usize,
    ) -> Result<Vec<u8>, String> {
        let decimals = precision.unwrap_or(decimals);
        let (_, magnitude) = reduce(value, 10);
        let brief = || {
            let mut text = Vec::new();
            Spec::new(b'g', None).push_long_double(&mut text, value);
            String::from_utf8_lossy(&text).into_owned()
        };
        let (value, decimals, exponent) = match (self, decimals) {
            (Self::None, 0) if magnitude > EXACT_DIGITS => {
                return Err(format!("value too large to be printed: '{}' (consider using --to)", brief()));
            }
            (Self::None, _) if magnitude + decimals > EXACT_DIGITS => {
                return Err(format!(
                    "value/precision too large to be printed: '{}/{decimals}' (consider using --to)",
                    brief()
                ));
            }
            _ if magnitude >= MAX_DIGITS => {
                return Err(format!("value too large to be printed: '{}' (cannot handle values > 999Y)", brief()));
            }
            (Self::None, _) => (rounding.apply(value, decimals), decimals, 0),
            _ => {
                let (value, exponent) = reduce(value, self.base());
                let is_small = |value: LongDouble| usize::from(value.abs() < whole(10));
                let (value, carry) = reduce(
                    rounding.apply(value, precision.map_or(is_small(value), |wanted| wanted.min(3 * exponent))),
                    self.base(),
                );
                (value, precision.unwrap_or(is_small(value).min(exponent + carry)), exponent + carry)
            }
        };
        let mut text = Vec::new();
        Spec { zero: true, width: zero_width, ..Spec::new(b'f', Some(decimals)) }.push_long_double(&mut text, value);
        if exponent > 0 {
            text.extend(SUFFIXES.get(exponent - 1));
            text.extend((self == Self::IecWithI).then_some(b'i'));
        }
        Ok(text)
    }
}
