//! Character encodings. `encoding_rs` follows the Web, where Latin-1 means windows-1252 and UTF-16 cannot be
//! written, so the encodings that are plain arithmetic are done here.

use encoding_rs::{DecoderResult, EncoderResult, Encoding};
use sunaba_process::{Failure, Reader};

/// A character encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Charset {
    /// Each byte is its code point, up to this one.
    Direct(u8),
    /// UTF-16 or UTF-32 by the size of a unit. With no byte order given, a mark tells it.
    Wide {
        unit: usize,
        big_endian: Option<bool>,
    },
    /// The part of GBK in which both bytes have the high bit set.
    Gb2312,
    Web(&'static Encoding),
}

pub(super) const NAMES: &str = "ASCII ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 \
    ISO-8859-9 ISO-8859-10 ISO-8859-13 ISO-8859-14 ISO-8859-15 ISO-8859-16 UTF-8 UTF-16 UTF-16BE UTF-16LE UTF-32 UTF-32BE UTF-32LE \
    GB2312 GBK CP936 GB18030 BIG5 BIG5-HKSCS CP950 SHIFT_JIS CP932 EUC-JP ISO-2022-JP EUC-KR CP949 KOI8-R KOI8-U CP866 MACINTOSH \
    TIS-620 WINDOWS-874 WINDOWS-1250 WINDOWS-1251 WINDOWS-1252 WINDOWS-1253 WINDOWS-1254 WINDOWS-1255 WINDOWS-1256 WINDOWS-1257 \
    WINDOWS-1258";

impl Charset {
    /// The encoding with this name; no name means UTF-8, the locale's.
    pub fn named(name: &str) -> Option<Self> {
        let wide = |unit, big_endian| Self::Wide { unit, big_endian };
        Some(match name.to_ascii_uppercase().replace(['-', '_'], "").as_str() {
            "" | "UTF8" => Self::Web(encoding_rs::UTF_8),
            "ASCII" | "USASCII" | "US" | "ANSIX3.41968" => Self::Direct(0x7f),
            "LATIN1" | "L1" | "ISO88591" | "88591" | "CP819" => Self::Direct(0xff),
            "UTF16" | "UNICODE" => wide(2, None),
            "UTF16LE" | "UCS2" | "UCS2LE" => wide(2, Some(false)),
            "UTF16BE" | "UCS2BE" => wide(2, Some(true)),
            "UTF32" => wide(4, None),
            "UTF32LE" | "UCS4LE" => wide(4, Some(false)),
            "UTF32BE" | "UCS4" | "UCS4BE" => wide(4, Some(true)),
            "GB2312" | "EUCCN" => Self::Gb2312,
            "CP936" | "MS936" | "WINDOWS936" => Self::Web(encoding_rs::GBK),
            "CP950" | "BIG5" | "BIG5HKSCS" => Self::Web(encoding_rs::BIG5),
            "CP932" | "SHIFTJIS" => Self::Web(encoding_rs::SHIFT_JIS),
            "CP949" | "UHC" | "EUCKR" => Self::Web(encoding_rs::EUC_KR),
            "EUCJP" => Self::Web(encoding_rs::EUC_JP),
            "CP874" => Self::Web(encoding_rs::WINDOWS_874),
            "LATIN9" => Self::Web(encoding_rs::ISO_8859_15),
            _ => Self::Web(
                Encoding::for_label_no_replacement(name.as_bytes())
                    .filter(|found| found.output_encoding() == *found)?,
            ),
        })
    }
}

/// Why some bytes are no character.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flaw {
    Illegal,
    /// The input ends inside a character.
    Incomplete,
}

/// Takes a piece of text or a flaw, and the offset in the input at which it begins.
type Consumer<'a> = &'a mut dyn FnMut(Result<&str, Flaw>, usize) -> Result<(), Failure>;

/// Turns one stream into text.
pub(crate) struct Decoder {
    charset: Charset,
    web: Option<encoding_rs::Decoder>,
}

impl Decoder {
    pub fn new(charset: Charset) -> Self {
        let encoding = match charset {
            Charset::Web(encoding) => Some(encoding),
            Charset::Gb2312 => Some(encoding_rs::GBK),
            _ => None,
        };
        Self { charset, web: encoding.map(Encoding::new_decoder_without_bom_handling) }
    }

    /// Decodes all of `input`, and goes on after a flaw unless `consume` fails.
    pub fn each_piece(&mut self, input: &mut Reader, consume: Consumer) -> Result<(), Failure> {
        let (mut text, mut offset, mut more) = (String::new(), 0, true);
        loop {
            text.clear();
            let bytes = input.buffered();
            let bytes = &bytes[..bytes.len().min(1 << 16)];
            let is_last = !more && bytes.len() == input.buffered().len();
            let (read, flaw) = self.decode(bytes, &mut text, offset == 0, is_last);
            let mark = if offset == 0
                && let Charset::Wide { unit, .. } = self.charset
            {
                read.saturating_sub(flaw.unwrap_or(0) + self.charset.encoded_len(&text)).min(unit)
            } else {
                0
            };
            consume(Ok(&text), offset + mark)?;
            offset += read;
            input.consume(read);
            match flaw {
                Some(len) => consume(
                    Err(if is_last && input.buffered().is_empty() { Flaw::Incomplete } else { Flaw::Illegal }),
                    offset.saturating_sub(len),
                )?,
                None if is_last => return Ok(()),
                None if input.buffered().len() < 4 => more = input.read_more()?,
                None => {}
            }
        }
    }

    /// Gives the number of bytes read, and how many at their end are a flaw.
    fn decode(&mut self, bytes: &[u8], text: &mut String, is_first: bool, is_last: bool) -> (usize, Option<usize>) {
        match (&mut self.web, &mut self.charset) {
            (Some(decoder), _) => {
                text.reserve(bytes.len() * 3 + 16);
                match decoder.decode_to_string_without_replacement(bytes, text, is_last) {
                    (DecoderResult::Malformed(len, after), read) => (read, Some(usize::from(len + after))),
                    (_, read) => (read, None),
                }
            }
            (None, Charset::Wide { unit, big_endian }) => {
                let mut read = 0;
                if is_first
                    && big_endian.is_none()
                    && let Some(first) = bytes.get(..*unit)
                {
                    *big_endian = Some(code_unit(first, true) == 0xfeff);
                    read = if code_unit(first, *big_endian == Some(true)) == 0xfeff { *unit } else { 0 };
                }
                let at = |offset: usize| {
                    bytes.get(offset..offset + *unit).map(|bytes| code_unit(bytes, *big_endian == Some(true)))
                };
                while let Some(code) = at(read) {
                    let (code, len) = match (code, at(read + *unit)) {
                        (0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) if *unit == 2 => {
                            (0x10000 + ((code - 0xd800) << 10 | (low - 0xdc00)), 4)
                        }
                        (0xd800..0xdc00, None) if *unit == 2 => break,
                        _ => (code, *unit),
                    };
                    read += len;
                    let Some(character) = char::from_u32(code) else { return (read, Some(len)) };
                    text.push(character);
                }
                if is_last && read < bytes.len() { (bytes.len(), Some(bytes.len() - read)) } else { (read, None) }
            }
            (None, charset) => {
                let valid =
                    bytes.iter().take_while(|&&byte| *charset == Charset::Direct(0xff) || byte.is_ascii()).count();
                text.extend(bytes[..valid].iter().copied().map(char::from));
                if valid < bytes.len() { (valid + 1, Some(1)) } else { (valid, None) }
            }
        }
    }
}

fn code_unit(bytes: &[u8], big_endian: bool) -> u32 {
    let shift_in = |code: u32, byte: &u8| code << 8 | u32::from(*byte);
    if big_endian { bytes.iter().fold(0, shift_in) } else { bytes.iter().rfold(0, shift_in) }
}

impl Charset {
    /// How many bytes `text` takes in this encoding, without a byte order mark.
    pub fn encoded_len(self, text: &str) -> usize {
        let (mut encoder, mut bytes) = (Encoder::new(self), Vec::new());
        encoder.needs_mark = false;
        encoder.encode(text, &mut bytes);
        bytes.len()
    }
}

/// Turns text into one stream.
pub(super) struct Encoder {
    charset: Charset,
    web: Option<encoding_rs::Encoder>,
    needs_mark: bool,
}

impl Encoder {
    pub fn new(charset: Charset) -> Self {
        let web = if let Charset::Web(encoding) = charset { Some(encoding.new_encoder()) } else { None };
        Self { charset, web, needs_mark: matches!(charset, Charset::Wide { big_endian: None, .. }) }
    }

    /// Encodes up to the first character that the encoding lacks, and gives the length of that much text.
    pub fn encode(&mut self, text: &str, out: &mut Vec<u8>) -> usize {
        if let Some(encoder) = &mut self.web {
            out.reserve(encoder.max_buffer_length_from_utf8_without_replacement(text.len()).unwrap_or(0));
            return match encoder.encode_from_utf8_to_vec_without_replacement(text, out, false) {
                (EncoderResult::Unmappable(_), read) => text.floor_char_boundary(read - 1),
                (_, read) => read,
            };
        }
        if !text.is_empty() && std::mem::take(&mut self.needs_mark) {
            self.encode_character('\u{feff}', out);
        }
        text.char_indices()
            .find(|&(_, character)| !self.encode_character(character, out))
            .map_or(text.len(), |(at, _)| at)
    }

    fn encode_character(&self, character: char, out: &mut Vec<u8>) -> bool {
        match (self.charset, u8::try_from(character)) {
            (Charset::Wide { unit, big_endian }, _) => {
                let mut push = |code: u32| match big_endian {
                    Some(true) => out.extend_from_slice(&code.to_be_bytes()[4 - unit..]),
                    _ => out.extend_from_slice(&code.to_le_bytes()[..unit]),
                };
                if unit == 4 {
                    push(character.into())
                } else {
                    character.encode_utf16(&mut [0; 2]).iter().for_each(|&code| push(code.into()))
                }
            }
            (Charset::Direct(highest), Ok(byte)) if byte <= highest => out.push(byte),
            (Charset::Gb2312, Ok(byte)) if byte.is_ascii() => out.push(byte),
            (Charset::Gb2312, _) => match *encoding_rs::GBK.encode(character.encode_utf8(&mut [0; 4])).0 {
                [first @ (0xa1..=0xa9 | 0xb0..=0xf7), second @ 0xa1..=0xfe] => out.extend([first, second]),
                _ => return false,
            },
            _ => return false,
        }
        true
    }

    /// Returns an encoding with shift states to its first one.
    pub fn finish(&mut self, out: &mut Vec<u8>) {
        if let Some(encoder) = &mut self.web {
            out.reserve(8);
            let _ = encoder.encode_from_utf8_to_vec_without_replacement("", out, true);
        }
    }
}
