//! The escapes that sed itself replaces in regexes, replacements and text, and those that `l` prints.

use sunaba_text::{escape, number};

/// Where a text is used.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
    Regex,
    Replacement,
    /// The text of `a`, `i`, `c` and `y`, where any other backslash only protects the next byte.
    Plain,
}

/// Replaces `\n`, `\t` and their like, `\xHH`, `\oNNN`, `\dNNN` and `\cX`.
pub(super) fn expand(mut text: &[u8], usage: Use) -> Result<Vec<u8>, &'static str> {
    let mut out = Vec::with_capacity(text.len());
    while let Some(&byte) = text.split_off_first() {
        let (b'\\', [letter, rest @ ..]) = (byte, text) else {
            out.push(byte);
            continue;
        };
        let numeric = |radix, most| match number::digits(rest, radix, most) {
            (_, 0) => (*letter, 0),
            (value, len) => (value as u8, len),
        };
        let (value, len) = match (letter, rest) {
            (b'x', _) => numeric(16, 2),
            (b'o', _) => numeric(8, 3),
            (b'd', _) => numeric(10, 3),
            (b'c', [b'\\', b'\\', ..]) => (0x1c, 2),
            (b'c', [b'\\', ..]) => return Err("recursive escaping after \\c not allowed"),
            (b'c', [key, ..]) => (key.to_ascii_uppercase() ^ 0x40, 1),
            _ => match escape::control_for(*letter).filter(|_| *letter != b'b') {
                Some(control) => (control, 0),
                None => {
                    out.extend((usage != Use::Plain).then_some(b'\\'));
                    out.push(*letter);
                    text = rest;
                    continue;
                }
            },
        };
        out.extend((usage == Use::Replacement && matches!(value, b'&' | b'\\')).then_some(b'\\'));
        out.push(value);
        text = &rest[len..];
    }
    Ok(out)
}

/// Appends `text` as `l` shows it, folded at `width` unless that is 0.
pub(super) fn push_listed(out: &mut Vec<u8>, text: &[u8], width: usize, terminator: u8) {
    let mut column = 0;
    for &byte in text {
        let start = out.len();
        match byte {
            b'\\' => out.extend_from_slice(b"\\\\"),
            b' '..=b'~' => out.push(byte),
            _ => escape::push_escaped(out, byte),
        }
        let len = out.len() - start;
        if width > 0 && column + len >= width {
            out.splice(start..start, [b'\\', terminator]);
            column = 0;
        }
        column += len;
    }
    out.extend([b'$', terminator]);
}
