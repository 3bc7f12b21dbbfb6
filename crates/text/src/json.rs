//! JSON strings, for the programs that lay out their own JSON.

use std::io::Write;

use crate::scan::{at_most, equal, find};
use crate::utf8;

/// What is escaped besides what JSON demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Also {
    /// Nothing. Bytes that are not UTF-8 pass through.
    Nothing,
    /// DEL, as by jq.
    Delete,
    /// DEL and all above it, as by `jq --ascii-output`.
    NonAscii,
}

/// The length of the prefix that holds no quote, backslash or control character (DEL is one).
#[inline]
pub fn plain_prefix(text: &[u8]) -> usize {
    find(text, |lanes| at_most(lanes, 0x1f) | equal(lanes, b'"') | equal(lanes, b'\\') | equal(lanes, 0x7f))
}

/// Appends `text` in quotes.
#[inline]
pub fn push_string(out: &mut Vec<u8>, mut text: &[u8], also: Also) {
    out.push(b'"');
    loop {
        let (plain, rest) = text.split_at(plain_prefix(text));
        if also == Also::NonAscii {
            for unit in utf8::text(plain).encode_utf16() {
                if unit < 0x80 { out.push(unit as u8) } else { _ = write!(out, "\\u{unit:04x}") }
            }
        } else {
            out.extend_from_slice(plain);
        }
        let Some((&byte, rest)) = rest.split_first() else { break };
        match b"\"\\\n\t\r\x08\x0c".iter().position(|&special| special == byte) {
            Some(at) => out.extend_from_slice(&[b'\\', b"\"\\ntrbf"[at]]),
            None if byte == 0x7f && also == Also::Nothing => out.push(byte),
            None => _ = write!(out, "\\u{byte:04x}"),
        }
        text = rest;
    }
    out.push(b'"');
}

/// `text` in quotes, with U+FFFD for what is not UTF-8.
pub fn string(text: impl AsRef<[u8]>) -> String {
    let mut out = Vec::new();
    push_string(&mut out, text.as_ref(), Also::Nothing);
    utf8::into_text(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_style_escapes_what_it_says() {
        let written = |also| {
            let mut out = Vec::new();
            push_string(&mut out, "a\"\\\n\x08\x01\x7fé😀".as_bytes(), also);
            utf8::into_text(out)
        };
        assert_eq!(written(Also::Nothing), "\"a\\\"\\\\\\n\\b\\u0001\x7fé😀\"");
        assert_eq!(written(Also::Delete), r#""a\"\\\n\b\u0001\u007fé😀""#);
        assert_eq!(written(Also::NonAscii), r#""a\"\\\n\b\u0001\u007f\u00e9\ud83d\ude00""#);
    }

    #[test]
    fn the_search_by_words_agrees_with_one_by_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(0x1c..)).collect();
            let is_plain = |byte: &&u8| !byte.is_ascii_control() && !b"\"\\".contains(byte);
            assert_eq!(plain_prefix(&text), text.iter().take_while(is_plain).count(), "{text:?}");
        }
    }
}
