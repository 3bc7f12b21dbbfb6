//! Backslash escapes, in the flavours of the programs that read them.

use crate::number::digits;
use crate::utf8;

/// Whose rules apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `echo -e`: octal is `\0NNN`, and `\c` stops the output.
    Echo,
    /// An argument of printf's `%b`: like `Echo`, and octal may also be `\NNN`.
    PrintfArgument,
    /// The format of bash's printf: octal is `\NNN`, and quotes may be escaped.
    PrintfFormat,
    /// `$'…'`: like `PrintfFormat`, with `\cX` for control characters.
    AnsiC,
    /// Strings and regexes in awk: no `\e` or `\u`.
    Awk,
    /// C's letters and `\NNN` only, as in `tr` and `find -printf`.
    C,
}

/// What one escape stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escape {
    /// One byte.
    Byte(u8),
    /// `\u` or `\U`; see [`utf8::push_code`].
    Code(u32),
    /// `\c`: print nothing more.
    Stop,
}

/// The control character that C writes as a backslash and `letter`.
pub fn control_for(letter: u8) -> Option<u8> {
    b"abtnvfr".iter().position(|&known| known == letter).map(|index| index as u8 + 7)
}

/// The letter that C writes after a backslash for `control`.
pub fn letter_for(control: u8) -> Option<u8> {
    b"abtnvfr".get(usize::from(control.checked_sub(7)?)).copied()
}

/// Reads the `text` that follows a backslash. Gives the escape and its length, or `None` if it is none.
pub fn parse(text: &[u8], style: Style) -> Option<(Escape, usize)> {
    use Style::{AnsiC, Awk, C, Echo, PrintfArgument, PrintfFormat};
    let (&first, rest) = text.split_first()?;
    let byte = |byte| Some((Escape::Byte(byte), 1));
    let number = |digits_text, radix, most, prefix_len: usize| {
        let (value, len) = digits(digits_text, radix, most);
        (value as u32, prefix_len + len)
    };
    let (value, len) = match (first, style) {
        (b'\\', _) | (b'"', PrintfFormat | AnsiC | Awk) | (b'\'' | b'?', PrintfFormat | AnsiC) | (b'/', Awk) => {
            return byte(first);
        }
        (b'0', Echo | PrintfArgument) => number(rest, 8, 3, 1),
        (b'0'..=b'7', _) if style != Echo => number(text, 8, 3, 0),
        (_, C) => return byte(control_for(first)?),
        (b'x', AnsiC) if rest.first() == Some(&b'{') => {
            let (value, len) = number(&rest[1..], 16, usize::MAX, 2);
            (value, len + usize::from(text.get(len) == Some(&b'}')))
        }
        (b'x', _) => Some(number(rest, 16, 2, 1)).filter(|&(_, len)| len > 1)?,
        (_, Awk) => return byte(control_for(first)?),
        (b'e' | b'E', _) => return byte(0x1b),
        (b'u' | b'U', _) => {
            let (code, len) = number(rest, 16, if first == b'u' { 4 } else { 8 }, 1);
            return (len > 1).then_some((Escape::Code(code), len));
        }
        (b'c', Echo | PrintfArgument) => return Some((Escape::Stop, 1)),
        (b'c', AnsiC) => match *rest {
            [] => return None,
            [b'?', ..] => (0x7f, 2),
            [b'\\', b'\\', ..] => (0x1c, 3),
            [letter, ..] => (u32::from(letter & 0x1f), 2),
        },
        _ => return byte(control_for(first)?),
    };
    Some((Escape::Byte(value as u8), len))
}

/// Appends `text` with its escapes replaced; an unknown one keeps its backslash. Returns whether `\c` stopped it.
pub fn expand(out: &mut Vec<u8>, mut text: &[u8], style: Style) -> bool {
    while let Some(backslash) = memchr::memchr(b'\\', text) {
        out.extend_from_slice(&text[..backslash]);
        text = &text[backslash + 1..];
        let (escape, len) = parse(text, style).unwrap_or((Escape::Byte(b'\\'), 0));
        text = &text[len..];
        match escape {
            Escape::Byte(byte) => out.push(byte),
            Escape::Code(code) => utf8::push_code(out, code),
            Escape::Stop => return true,
        }
    }
    out.extend_from_slice(text);
    false
}

/// Appends a byte as a backslash and three octal digits.
pub fn push_octal(out: &mut Vec<u8>, byte: u8) {
    out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]);
}

/// Appends a byte as C's letter escape if it has one, and otherwise in octal.
pub fn push_escaped(out: &mut Vec<u8>, byte: u8) {
    match letter_for(byte) {
        Some(letter) => out.extend([b'\\', letter]),
        None => push_octal(out, byte),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn styles_differ_as_in_bash() {
        let cases: [(Style, &[u8]); 4] = [
            (Style::Echo, b"A\\101\\'\xc3\xa9\\x\\q"),
            (Style::PrintfArgument, b"AA\\'\xc3\xa9\\x\\q"),
            (Style::PrintfFormat, b"\x081A'\xc3\xa9\\x\\q\\cA"),
            (Style::AnsiC, b"\x081A'\xc3\xa9\\x\\q\x01"),
        ];
        for (style, expected) in cases {
            let mut out = Vec::new();
            expand(&mut out, br"\0101\101\'\ue9\x\q\cA", style);
            assert_eq!(out, expected, "{style:?}");
        }
    }
}
