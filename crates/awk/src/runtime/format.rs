//! `printf`, and turning numbers into text.

use bstr::ByteSlice;
use sunaba_process::Process;
use sunaba_text::number::{digits, push_signed};
use sunaba_text::printf::{self, Spec};
use sunaba_text::utf8;

use super::text::Encoding;
use super::value::Value;
use super::{Run, fatal};

/// 2 to the 63rd.
const INTEGER_LIMIT: f64 = -(i64::MIN as f64);
const MODIFIERS: &[u8] = b"hjlLtz";

/// A value of `CONVFMT` or `OFMT`.
pub(crate) struct NumberFormat {
    before: Vec<u8>,
    spec: Option<Spec>,
    after: Vec<u8>,
}

impl NumberFormat {
    pub fn new(format: &[u8]) -> Self {
        let literal = |text: &[u8]| text.replace("%%", "%");
        let mut start = 0;
        while let Some(offset) = format[start..].find_byte(b'%') {
            start += offset + 1;
            match Spec::parse_skipping(&format[start..], MODIFIERS) {
                Ok((spec, length)) if b"aAdeEfFgGiouxX".contains(&spec.conversion) => {
                    let (before, after) = (literal(&format[..start - 1]), literal(&format[start + length..]));
                    return Self { before, spec: Some(spec), after };
                }
                Ok((spec, _)) if spec.conversion == b's' => return Self::new(b"%.6g"),
                Ok((_, length)) => start += length,
                Err(_) => break,
            }
        }
        Self { before: literal(format), spec: None, after: Vec::new() }
    }

    /// Appends `value`. Integers are written in full, whatever the format.
    #[inline]
    pub fn push(&self, out: &mut Vec<u8>, value: f64) {
        if (value as i64) as f64 == value && value < INTEGER_LIMIT {
            push_signed(out, value as i64);
        } else {
            self.push_unusual(out, value);
        }
    }

    fn push_unusual(&self, out: &mut Vec<u8>, value: f64) {
        if !value.is_finite() || value.abs() >= INTEGER_LIMIT {
            return push_number(out, &Spec::new(b'd', None), value);
        }
        out.extend_from_slice(&self.before);
        if let Some(spec) = &self.spec {
            push_number(out, spec, value);
        }
        out.extend_from_slice(&self.after);
    }
}

fn push_number(out: &mut Vec<u8>, spec: &Spec, value: f64) {
    if !value.is_finite() {
        let mut word = if value.is_nan() { *b"+nan" } else { *b"+inf" };
        if value.is_sign_negative() {
            word[0] = b'-';
        }
        if spec.conversion.is_ascii_uppercase() {
            word.make_ascii_uppercase();
        }
        return spec.push_padded(out, &word, word.len());
    }
    match spec.conversion {
        b'd' | b'i' if value == 0.0 && spec.precision == Some(0) => spec.push_padded(out, b"", 0),
        b'd' | b'i' if value.abs() < INTEGER_LIMIT => spec.push_signed(out, value as i64),
        b'd' | b'i' => spec.push_digits(out, value < 0.0, format!("{:.0}", value.abs()).as_bytes()),
        b'o' | b'u' | b'x' | b'X' if (-INTEGER_LIMIT..2.0 * INTEGER_LIMIT).contains(&value) => {
            spec.push_unsigned(out, if value < 0.0 { value as i64 as u64 } else { value as u64 });
        }
        b'o' | b'u' | b'x' | b'X' => Spec { conversion: b'g', ..*spec }.push_float(out, value),
        _ => spec.push_float(out, value),
    }
}

/// What `printf` needs besides its arguments.
pub(crate) struct Printer<'a> {
    pub process: &'a Process,
    pub numbers: &'a NumberFormat,
    pub encoding: Encoding,
}

impl Printer<'_> {
    /// Appends `format`, filled in. `argument` gives each value by its position from 0.
    pub fn format<'v>(
        &self,
        out: &mut Vec<u8>,
        format: &[u8],
        argument: impl Fn(usize) -> Option<&'v Value>,
    ) -> Run<()> {
        let (mut at, mut next) = (0, 0);
        while let Some(offset) = format[at..].iter().position(|&byte| byte == b'%') {
            let percent = at + offset;
            out.extend_from_slice(&format[at..percent]);
            at = percent + 1;
            let (mut spec, length, [position, width_position, precision_position]) = match conversion(&format[at..]) {
                Err(printf::Error::Incomplete) => {
                    at = percent;
                    break;
                }
                parsed => parsed?,
            };
            at += length;
            // gawk does not know `%lld`, and prints it as it stands.
            if let [.., first, second, _] = format[percent..at]
                && first == second
                && MODIFIERS.contains(&first)
            {
                spec.conversion = first;
            }
            let mut take = |position: Option<usize>| {
                next += usize::from(position.is_none());
                argument(position.unwrap_or_else(|| next - 1)).ok_or_else(|| ran_out(format, at))
            };
            if spec.width_from_argument {
                spec.set_width(take(width_position)?.number() as i64)?;
            }
            if spec.precision_from_argument {
                spec.set_precision(take(precision_position)?.number() as i64)?;
            }
            match spec.conversion {
                b'%' => out.push(b'%'),
                b's' => self.push_text(out, &spec, &take(position)?.bytes(self.numbers)),
                b'c' => self.push_character(out, &spec, take(position)?),
                b'a' | b'A' | b'd'..=b'g' | b'E'..=b'G' | b'i' | b'o' | b'u' | b'x' | b'X' => {
                    push_number(out, &spec, take(position)?.number());
                }
                _ => out.extend_from_slice(&format[percent..at]),
            }
            self.process.check()?;
        }
        out.extend_from_slice(&format[at..]);
        Ok(())
    }

    fn push_text(&self, out: &mut Vec<u8>, spec: &Spec, text: &[u8]) {
        if self.encoding == Encoding::Bytes { spec.push_bytes(out, text) } else { spec.push_chars(out, text) }
    }

    fn push_character(&self, out: &mut Vec<u8>, spec: &Spec, value: &Value) {
        let Some(code) = value.numeric().map(|code| code as i64 as u32) else {
            let text = value.bytes(self.numbers);
            let first = &text[..self.encoding.offset(&text, 1)];
            return spec.push_padded(out, if first.is_empty() { b"\0" } else { first }, 1);
        };
        if self.encoding == Encoding::Bytes || code < 0x80 || code > i32::MAX as u32 || (0xd800..0xe000).contains(&code)
        {
            return spec.push_padded(out, &[code as u8], 1);
        }
        let mut encoded = Vec::new();
        utf8::push_code(&mut encoded, code);
        spec.push_padded(out, &encoded, 1);
    }
}

/// Takes `N$`, and gives the position from 0.
fn take_position(text: &mut &[u8]) -> Option<usize> {
    let (number, length) = digits(text, 10, 9);
    *text = text[length..].strip_prefix(b"$").filter(|_| number > 0)?;
    Some(number as usize - 1)
}

/// The conversion after a `%`, its length, and any positions given for its value, width and precision.
fn conversion(text: &[u8]) -> Result<(Spec, usize, [Option<usize>; 3]), printf::Error> {
    let mut rest = text;
    let mut positions = [take_position(&mut rest), None, None];
    if positions[0].is_none() {
        return Spec::parse_skipping(text, MODIFIERS).map(|(spec, length)| (spec, length, positions));
    }
    let mut plain = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        if byte == b'*' {
            positions[1 + usize::from(plain.ends_with(b"."))] = take_position(&mut rest);
        }
        plain.push(byte);
        if !byte.is_ascii_digit() && !b"-+ #'.*".contains(&byte) && !MODIFIERS.contains(&byte) {
            break;
        }
    }
    Spec::parse_skipping(&plain, MODIFIERS).map(|(spec, _)| (spec, text.len() - rest.len(), positions))
}

fn ran_out(format: &[u8], end: usize) -> Box<super::Interrupt> {
    let (format, indent) = (format.as_bstr(), " ".repeat(end));
    fatal(format_args!("not enough arguments to satisfy format string\n\t`{format}'\n\t{indent}^ ran out for this one"))
}
