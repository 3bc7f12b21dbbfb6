//! The format language of `hexdump -e`.

use bstr::ByteSlice;
use sunaba_process::Failure;
use sunaba_text::escape::{self, letter_for};
use sunaba_text::number::digits;
use sunaba_text::printf::Spec;

const CONTROL_NAMES: &str = "nul soh stx etx eot enq ack bel bs ht lf vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us";

#[derive(Clone, Copy, PartialEq)]
enum Conversion {
    Offset,
    /// `%_A`: the offset, once, after all the input.
    FinalOffset,
    Signed,
    Unsigned,
    Float,
    Byte,
    Text,
    /// `%_c`, `%_p` and `%_u`.
    Shown(u8),
}

struct Field {
    before: Vec<u8>,
    spec: Spec,
    conversion: Conversion,
    size: usize,
}

/// A quoted text with its counts.
pub(super) struct Unit {
    repeats: Option<usize>,
    fields: Vec<Field>,
    after: Vec<u8>,
}

/// The units of one `-e`. Each format prints every block.
pub(super) struct Format(Vec<Unit>);

fn take_count(text: &mut &[u8]) -> Option<usize> {
    let (value, length) = digits(text.trim_ascii_start(), 10, usize::MAX);
    *text = text.trim_ascii_start()[length..].trim_ascii_start();
    (length > 0).then(|| value.min(u32::MAX.into()) as usize)
}

impl Field {
    fn parse(before: Vec<u8>, text: &mut &[u8], size: Option<usize>) -> Result<Self, Failure> {
        let whole = text.as_bstr();
        let bad = || Failure::new(format_args!("bad conversion character %{whole}"));
        let (mut spec, length) = Spec::parse(text).map_err(|_| bad())?;
        *text = &text[length..];
        let (conversion, usual, allowed): (_, _, &[usize]) = match (spec.conversion, *text) {
            (b'd' | b'i', _) => (Conversion::Signed, 4, &[1, 2, 4, 8]),
            (b'o' | b'u' | b'x' | b'X', _) => (Conversion::Unsigned, 4, &[1, 2, 4, 8]),
            (b'e' | b'E' | b'f' | b'g' | b'G', _) => (Conversion::Float, 8, &[4, 8]),
            (b'c', _) => (Conversion::Byte, 1, &[1]),
            (b's', _) => {
                let size = size.or(spec.precision).ok_or(Failure::new("%s requires a precision or a byte count"))?;
                return Ok(Self { before, spec, conversion: Conversion::Text, size });
            }
            (b'_', [which @ (b'a' | b'A'), radix @ (b'd' | b'o' | b'x'), rest @ ..]) => {
                (spec.conversion, *text) = (*radix, rest);
                return Ok(Self {
                    before,
                    spec,
                    conversion: if *which == b'a' { Conversion::Offset } else { Conversion::FinalOffset },
                    size: 0,
                });
            }
            (b'_', [letter @ (b'c' | b'p' | b'u'), rest @ ..]) => {
                *text = rest;
                (Conversion::Shown(*letter), 1, &[1])
            }
            _ => return Err(bad()),
        };
        match size.unwrap_or(usual) {
            size if allowed.contains(&size) => Ok(Self { before, spec, conversion, size }),
            _ => Err(Failure::new(format_args!(
                "bad byte count for conversion character {}",
                char::from(spec.conversion)
            ))),
        }
    }

    /// Appends the value of `data`, which may be short of the field's size.
    fn push(&self, out: &mut Vec<u8>, data: &[u8], offset: u64) {
        let (spec, byte) = (&self.spec, data.first().copied().unwrap_or(0));
        let bits = data.iter().take(8).rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        match (self.conversion, byte) {
            (Conversion::Offset | Conversion::FinalOffset, _) => spec.push_unsigned(out, offset),
            (Conversion::Signed, _) => {
                spec.push_signed(out, (bits << (64 - 8 * self.size)).cast_signed() >> (64 - 8 * self.size))
            }
            (Conversion::Unsigned, _) => spec.push_unsigned(out, bits),
            (Conversion::Float, _) => spec.push_float(
                out,
                if self.size == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) },
            ),
            (Conversion::Text, _) => spec.push_bytes(out, &data[..data.find_byte(0).unwrap_or(data.len())]),
            (Conversion::Byte, _) | (_, b' '..=b'~') => spec.push_padded(out, &[byte], 1),
            (Conversion::Shown(b'p'), _) => spec.push_padded(out, b".", 1),
            (Conversion::Shown(b'c'), _) => match letter_for(byte).or((byte == 0).then_some(b'0')) {
                Some(letter) => spec.push_bytes(out, &[b'\\', letter]),
                None => spec.push_bytes(out, format!("{byte:03o}").as_bytes()),
            },
            (_, 0x80..) => Spec { conversion: b'x', ..*spec }.push_unsigned(out, bits),
            _ => spec.push_bytes(out, CONTROL_NAMES.split(' ').nth(byte.into()).unwrap_or("del").as_bytes()),
        }
    }
}

impl Unit {
    fn size(&self) -> usize {
        self.fields.iter().map(|field| field.size).sum()
    }

    pub fn repeats(&self) -> usize {
        self.repeats.unwrap_or(1)
    }

    pub fn is_final(&self) -> bool {
        self.fields.iter().any(|field| field.conversion == Conversion::FinalOffset)
    }

    /// Prints once from `block[*at..]`. Beyond the end of the input, which only the last block has, fields are blank.
    pub fn push(&self, out: &mut Vec<u8>, block: &[u8], at: &mut usize, offset: u64, is_short: bool, is_last: bool) {
        let start = out.len();
        for field in &self.fields {
            out.extend_from_slice(&field.before);
            if is_short && *at >= block.len() {
                field.spec.push_padded(out, b"", 0);
            } else {
                field.push(
                    out,
                    &block[(*at).min(block.len())..(*at + field.size).min(block.len())],
                    offset + *at as u64,
                );
            }
            *at += field.size;
        }
        // The last of several repeats leaves out a blank at its end.
        let trims = is_last && self.repeats() > 1 && self.after.last().is_some_and(u8::is_ascii_whitespace);
        out.extend_from_slice(&self.after);
        out.truncate((out.len() - usize::from(trims)).max(start));
    }
}

impl Format {
    pub fn parse(whole: &[u8]) -> Result<Self, Failure> {
        let bad = || Failure::new(format_args!("bad format {{{}}}", whole.as_bstr()));
        let (mut units, mut text) = (Vec::new(), whole.trim_ascii());
        while !text.is_empty() {
            let repeats = take_count(&mut text);
            text = text.strip_prefix(b"/").unwrap_or(text);
            let size = take_count(&mut text).filter(|&size| size > 0);
            let (quoted, rest) = text.strip_prefix(b"\"").and_then(|text| text.split_once_str("\"")).ok_or_else(bad)?;
            text = rest.trim_ascii_start();
            let (mut expanded, mut fields) = (Vec::new(), Vec::new());
            escape::expand(&mut expanded, quoted, escape::Style::PrintfFormat);
            let mut rest = &expanded[..];
            while let Some((before, directive)) = rest.split_once_str("%") {
                rest = directive;
                fields.push(Field::parse(before.to_vec(), &mut rest, size)?);
            }
            if size.is_some() && fields.iter().filter(|field| field.size > 0).count() > 1 {
                return Err(Failure::new("byte count with multiple conversion characters"));
            }
            units.push(Unit { repeats, fields, after: rest.to_vec() });
        }
        Ok(Self(units))
    }

    pub fn units(&self) -> &[Unit] {
        &self.0
    }

    /// The bytes that it prints.
    pub fn size(&self) -> usize {
        self.0.iter().fold(0, |size, unit| size.saturating_add(unit.size().saturating_mul(unit.repeats())))
    }

    /// Repeats the last unit, if it has no count, to cover a block.
    pub fn stretch(&mut self, block: usize) {
        let missing = block - self.size();
        if let Some(unit) = self.0.last_mut().filter(|unit| unit.repeats.is_none()) {
            unit.repeats = missing.checked_div(unit.size()).map(|more| more + 1);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_format_that_parses_prints_as_many_bytes_as_it_says() {
        let pieces = ["\"", "\"", "%", "%", "2", "/", "8", " ", "x", "d", "s", ".", "_a", "_u", "f", "\\n"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let text: String = (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            for unit in Format::parse(text.as_bytes()).iter().flat_map(Format::units) {
                let mut at = 0;
                unit.push(&mut Vec::new(), b"\x80ab", &mut at, 0, random.bool(), true);
                assert_eq!(at, unit.size());
            }
        }
    }
}
