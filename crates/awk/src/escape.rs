//! Backslash escapes in string constants and command-line assignments.

use sunaba_text::escape::{self, Escape, Style};

/// Replaces the escapes in `text`. An unknown one loses its backslash, with a warning.
pub(crate) fn unescape(mut text: &[u8], mut warn: impl FnMut(String)) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let mut warned = [false; 256];
    while let Some(&byte) = text.split_off_first() {
        if byte != b'\\' {
            out.push(byte);
            continue;
        }
        let Some(&next) = text.first() else { break };
        if let Some((Escape::Byte(byte), length)) = escape::parse(text, Style::Awk).filter(|_| next != b'/') {
            out.push(byte);
            text = &text[length..];
        } else if next == b'\n' {
            text = &text[1..];
        } else if !std::mem::replace(&mut warned[usize::from(next)], true) {
            let letter = next.escape_ascii().to_string().replace("\\'", "'");
            warn(format!("escape sequence `\\{letter}' treated as plain `{letter}'"));
        }
    }
    out
}
