//! The types of `od -t`.

use sunaba_process::Failure;
use sunaba_text::printf::Spec;
use sunaba_text::{LongDouble, escape, number, quote};

const CONTROL_NAMES: &str = "nul soh stx etx eot enq ack bel bs ht nl vt ff cr so si dle dc1 dc2 dc3 dc4 nak syn etb can em sub esc fs gs rs us sp";

pub(super) struct Format {
    letter: u8,
    pub size: usize,
    /// Whether the printable characters follow each line.
    trailer: bool,
}

/// The type that a one-letter option stands for.
pub(super) fn for_letter(letter: u8) -> &'static [u8] {
    match letter {
        b'a' => b"a",
        b'b' => b"o1",
        b'c' => b"c",
        b'd' => b"u2",
        b'D' => b"u4",
        b'f' => b"f4",
        b'e' | b'F' => b"f8",
        b'h' | b'x' => b"x2",
        b'H' | b'X' => b"x4",
        b'i' => b"d4",
        b'I' | b'l' | b'L' => b"d8",
        b'O' => b"o4",
        b's' => b"d2",
        _ => b"o2",
    }
}

impl Format {
    pub fn parse_into(text: &[u8], formats: &mut Vec<Self>) -> Result<(), Failure> {
        let mut rest = text;
        while let Some(&letter) = rest.split_off_first() {
            let (named, default, kind): (&[(u8, u64)], _, _) = match letter {
                b'a' | b'c' => (&[], 1, ""),
                b'd' | b'o' | b'u' | b'x' => (&[(b'C', 1), (b'S', 2), (b'I', 4), (b'L', 8)], 4, "integral"),
                b'f' => (&[(b'F', 4), (b'D', 8), (b'L', 16)], 8, "floating point"),
                _ => {
                    return Err(Failure::new(format_args!(
                        "invalid character '{}' in type string {}",
                        char::from(letter),
                        quote::curly(text)
                    )));
                }
            };
            let (size, len) =
                match (named.iter().find(|(name, _)| rest.first() == Some(name)), number::digits(rest, 10, usize::MAX))
                {
                    (Some(&(_, size)), _) => (size, 1),
                    (None, (_, len)) if len == 0 || named.is_empty() => (default, 0),
                    (None, (size, len)) if named.iter().any(|&(_, known)| known == size) => (size, len),
                    (None, (size, _)) => {
                        let text = quote::curly(text);
                        return Err(Failure::new(format_args!(
                            "invalid type string {text};\nthis system doesn't provide a {size}-byte {kind} type"
                        )));
                    }
                };
            let trailer = rest.get(len) == Some(&b'z');
            rest = &rest[len + usize::from(trailer)..];
            formats.push(Self { letter, size: size as usize, trailer });
        }
        Ok(())
    }

    /// The columns of the widest value.
    fn field_width(&self) -> usize {
        let by_size = |widths: [usize; 5]| widths[self.size.ilog2() as usize];
        match self.letter {
            b'd' => by_size([4, 6, 11, 20, 0]),
            b'u' => by_size([3, 5, 10, 20, 0]),
            b'o' => by_size([3, 6, 11, 22, 0]),
            b'x' => 2 * self.size,
            b'f' => by_size([0, 0, 15, 24, 29]),
            _ => 3,
        }
    }

    pub fn line_width(&self, bytes_per_line: usize) -> usize {
        (self.field_width() + 1) * (bytes_per_line / self.size)
    }

    /// Appends one line, spread over `line_width` columns so that all formats line up.
    pub fn push_line(
        &self,
        out: &mut Vec<u8>,
        block: &[u8],
        bytes_per_line: usize,
        line_width: usize,
        big_endian: bool,
    ) {
        let fields = bytes_per_line / self.size;
        let spare = line_width - self.line_width(bytes_per_line);
        let spare_after = |index: usize| (spare as u128 * (fields - index) as u128 / fields as u128) as usize;
        for (index, chunk) in block.chunks(self.size).enumerate() {
            let mut bytes = [0; 16];
            bytes[..chunk.len()].copy_from_slice(chunk);
            if big_endian {
                bytes[..self.size].reverse();
            }
            let width =
                self.field_width() + 1 + if spare == 0 { 0 } else { spare_after(index) - spare_after(index + 1) };
            self.push_value(out, bytes, Spec { width, conversion: self.letter, ..Spec::default() });
        }
        if self.trailer {
            let missing = fields - block.len().div_ceil(self.size);
            out.resize(out.len() + missing * (self.field_width() + 1) + spare_after(fields - missing), b' ');
            out.extend_from_slice(b"  >");
            out.extend(block.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
            out.push(b'<');
        }
        out.push(b'\n');
    }

    fn push_value(&self, out: &mut Vec<u8>, bytes: [u8; 16], spec: Spec) {
        let bits = u128::from_le_bytes(bytes) as u64;
        let unused = 64_usize.saturating_sub(8 * self.size);
        match (self.letter, bytes[0]) {
            (b'd', _) => spec.push_signed(out, (bits << unused).cast_signed() >> unused),
            (b'u', _) => spec.push_unsigned(out, bits),
            (b'o' | b'x', _) => Spec { precision: Some(self.field_width()), ..spec }.push_unsigned(out, bits),
            (b'f', _) => spec.push_bytes(out, &self.shortest_float(bytes)),
            (b'a', byte) => match byte & 0x7f {
                0x7f => spec.push_bytes(out, b"del"),
                byte => {
                    spec.push_bytes(out, CONTROL_NAMES.split(' ').nth(byte.into()).map_or(&[byte][..], str::as_bytes))
                }
            },
            (_, 0) => spec.push_bytes(out, b"\\0"),
            (_, byte @ b' '..=b'~') => spec.push_bytes(out, &[byte]),
            (_, byte) => match escape::letter_for(byte) {
                Some(letter) => spec.push_bytes(out, &[b'\\', letter]),
                None => Spec { conversion: b'o', precision: Some(3), ..spec }.push_unsigned(out, byte.into()),
            },
        }
    }

    /// The first `%g`, from the type's sure digits up, that reads back as the same number.
    fn shortest_float(&self, bytes: [u8; 16]) -> Vec<u8> {
        let bits = u128::from_le_bytes(bytes);
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
        let [extended @ .., _, _, _, _, _, _] = bytes;
        let (value, digits): (LongDouble, _) = match self.size {
            4 => (f64::from(single).into(), if single.is_normal() { 6..=9 } else { 1..=9 }),
            8 => (double.into(), if double.is_normal() { 15..=17 } else { 1..=17 }),
            _ => (LongDouble::from_le_bytes(extended), 18..=21),
        };
        let mut text = Vec::new();
        for precision in digits {
            text.clear();
            Spec::new(b'g', Some(precision)).push_long_double(&mut text, value);
            let reads_back = match self.size {
                4 => String::from_utf8_lossy(&text).parse() == Ok(single),
                8 => number::float_prefix(&text).0 == double,
                _ => LongDouble::parse_prefix(&text).0 == value,
            };
            if reads_back {
                break;
            }
        }
        text
    }
}
