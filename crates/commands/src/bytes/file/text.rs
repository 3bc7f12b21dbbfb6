//! The encodings and line endings of text.

use std::borrow::Cow;

use bstr::ByteSlice;
use sunaba_text::utf8;

use super::Verdict;
use super::language::{self, Language};

/// How much of a text its encoding and line endings are judged by.
const SAMPLE_SIZE: usize = 64 << 10;
const LONG_LINE: usize = 300;

pub(super) struct Text<'a> {
    pub charset: &'static str,
    encoding: &'static str,
    /// In UTF-8 or some 8-bit set, without a byte order mark.
    content: Cow<'a, [u8]>,
    is_whole: bool,
}

fn is_textual(byte: &u8) -> bool {
    matches!(byte, 7..=13 | 26 | 27 | b' '..=b'~' | 0x80..)
}

impl<'a> Text<'a> {
    pub fn decode(data: &'a [u8], is_whole: bool) -> Option<Self> {
        let sample = &data[..data.len().min(SAMPLE_SIZE)];
        let wide = |unit: fn([u8; 2]) -> u16| {
            let units = sample[2..].as_chunks().0.iter().copied().map(unit);
            Cow::Owned(char::decode_utf16(units).map(|letter| letter.unwrap_or('?')).collect::<String>().into_bytes())
        };
        let is_utf8 =
            utf8::is_valid(&sample[..utf8::complete_len(sample)]) && !sample[..utf8::complete_len(sample)].is_ascii();
        let (encoding, charset, content) = match data {
            [0xff, 0xfe, 0, 0, ..] => ("Unicode text, UTF-32, little-endian", "utf-32le", Cow::default()),
            [0, 0, 0xfe, 0xff, ..] => ("Unicode text, UTF-32, big-endian", "utf-32be", Cow::default()),
            [0xff, 0xfe, ..] => ("Unicode text, UTF-16, little-endian", "utf-16le", wide(u16::from_le_bytes)),
            [0xfe, 0xff, ..] => ("Unicode text, UTF-16, big-endian", "utf-16be", wide(u16::from_be_bytes)),
            [0xef, 0xbb, 0xbf, rest @ ..] if is_utf8 => ("Unicode text, UTF-8 (with BOM)", "utf-8", rest.into()),
            _ if sample.is_ascii() => ("ASCII", "us-ascii", data.into()),
            _ if is_utf8 => ("Unicode text, UTF-8", "utf-8", data.into()),
            _ if sample.iter().any(|&byte| matches!(byte, 0x80..0xa0) && byte != 0x85) => {
                ("Non-ISO extended-ASCII", "unknown-8bit", data.into())
            }
            _ => ("ISO-8859", "iso-8859-1", data.into()),
        };
        content.iter().take(SAMPLE_SIZE).all(is_textual).then_some(Self { charset, encoding, content, is_whole })
    }

    pub fn describe(&self) -> Verdict {
        let Language { name, media_type, executable, stands_alone } = language::guess(&self.content, self.is_whole);
        let description = match name {
            _ if self.charset.starts_with("utf-32") => self.encoding.into(),
            name if stands_alone => name,
            name => {
                let (comma, executable) =
                    (if name.is_empty() { "" } else { ", " }, if executable { " executable" } else { "" });
                format!("{name}{comma}{} text{executable}{}", self.encoding, self.remarks())
            }
        };
        Verdict { description, media_type, charset: self.charset }
    }

    fn remarks(&self) -> String {
        let text = &self.content[..self.content.len().min(SAMPLE_SIZE)];
        let mut remarks = String::new();
        let length = |line: &[u8]| if self.charset.starts_with("utf") { utf8::count(line) } else { line.len() };
        if let Some(longest) =
            text.split(|byte| b"\r\n".contains(byte)).map(length).max().filter(|&longest| longest > LONG_LINE)
        {
            remarks += &format!(", with very long lines ({longest})");
        }
        let pairs = text.find_iter("\r\n").count();
        let alone = |byte| {
            memchr::memchr_iter(byte, text.strip_suffix(b"\r").filter(|_| text.len() == SAMPLE_SIZE).unwrap_or(text))
                .count()
                > pairs
        };
        let endings: Vec<_> = [("CRLF", pairs > 0), ("CR", alone(b'\r')), ("LF", alone(b'\n'))]
            .iter()
            .filter(|ending| ending.1)
            .map(|ending| ending.0)
            .collect();
        if endings != ["LF"] {
            remarks += &format!(
                ", with {} line terminators",
                if endings.is_empty() { "no".into() } else { endings.join(", ") }
            );
        }
        remarks.extend(
            [(0x1b, ", with escape sequences"), (8, ", with overstriking")]
                .iter()
                .filter(|mark| text.contains(&mark.0))
                .map(|mark| mark.1),
        );
        remarks
    }
}
