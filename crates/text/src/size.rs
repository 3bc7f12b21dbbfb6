//! Counts with a unit, such as `10K`, `2MB` and `1GiB`, as GNU tools read them.

use crate::number::integer_prefix;

/// Why a text is not a size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// It is no number, or is negative.
    Invalid,
    /// The unit is unknown.
    Suffix,
    /// It does not fit in 64 bits.
    Overflow,
}

/// The units that most commands take.
pub const UNITS: &str = "bkKmMGTPEZY";

/// Reads a number in `radix` (0 as for `strtol`), followed by at most one of the letters in `units`.
///
/// `b` is 512, `c` 1 and `w` 2. The others are powers of 1024, alone or before `iB`, and of 1000 before `B`.
pub fn parse(text: &[u8], radix: u32, units: &str) -> Result<u64, Error> {
    let number = integer_prefix(text, radix);
    let suffix = &text[number.len..];
    let has_unit = suffix.first().is_some_and(|letter| units.as_bytes().contains(letter));
    if text.trim_ascii_start().starts_with(b"-") || number.len == 0 && !has_unit {
        return Err(Error::Invalid);
    }
    let power = |letter: &u8| {
        b"KMGTPEZY".iter().position(|&unit| unit == letter.to_ascii_uppercase()).map(|index| index as u32 + 1)
    };
    let unit: i128 = match suffix {
        [] => 1,
        _ if !has_unit => return Err(Error::Suffix),
        b"b" => 512,
        b"c" => 1,
        b"w" => 2,
        [letter] | [letter, b'i', b'B'] => 1024_i128.pow(power(letter).ok_or(Error::Suffix)?),
        [letter, b'B' | b'D'] => 1000_i128.pow(power(letter).ok_or(Error::Suffix)?),
        _ => return Err(Error::Suffix),
    };
    let count = if number.len == 0 { 1 } else { number.value };
    u64::try_from(count.saturating_mul(unit)).map_err(|_| Error::Overflow)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_multiply() {
        let sizes = ["2K", "2kB", "1MiB", "b", "-1", "1x", "99E"].map(|text| parse(text.as_bytes(), 10, UNITS));
        assert_eq!(
            sizes,
            [Ok(2048), Ok(2000), Ok(1 << 20), Ok(512), Err(Error::Invalid), Err(Error::Suffix), Err(Error::Overflow)]
        );
    }
}
