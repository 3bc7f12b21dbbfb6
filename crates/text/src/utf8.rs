//! Characters within bytes that may not be valid UTF-8.

use std::borrow::Cow;
use std::ops::Range;

use bstr::{ByteSlice, ByteVec};
use unicode_width::UnicodeWidthChar;

use crate::class::Class;

/// The byte order mark, which Windows editors put at the start of a file.
pub const BOM: &[u8] = b"\xef\xbb\xbf";

/// `bytes` without a byte order mark at their start.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BOM).unwrap_or(bytes)
}

/// `bytes` as text, with U+FFFD for what is not UTF-8.
#[inline]
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// As [`text`], and valid bytes that are owned are not copied.
pub fn into_text(bytes: impl Into<Vec<u8>>) -> String {
    bytes.into().into_string_lossy()
}

/// The first character and its length. An invalid byte is `(None, 1)`, and no input is `(None, 0)`.
#[inline]
pub fn decode(bytes: &[u8]) -> (Option<char>, usize) {
    match bytes.first() {
        None => (None, 0),
        Some(&byte) if byte.is_ascii() => (Some(char::from(byte)), 1),
        Some(_) => single_invalid_byte(bstr::decode_utf8(bytes)),
    }
}

/// Like [`decode`], for the last character.
#[inline]
pub fn decode_last(bytes: &[u8]) -> (Option<char>, usize) {
    match bytes.last() {
        None => (None, 0),
        Some(&byte) if byte.is_ascii() => (Some(char::from(byte)), 1),
        Some(_) => single_invalid_byte(bstr::decode_last_utf8(bytes)),
    }
}

fn single_invalid_byte((character, len): (Option<char>, usize)) -> (Option<char>, usize) {
    (character, if character.is_some() { len } else { 1 })
}

/// The length in bytes of the first character.
#[inline]
pub fn first_len(bytes: &[u8]) -> usize {
    decode(bytes).1
}

/// Each character (`None` for an invalid byte) with its bytes.
pub fn chars(mut bytes: &[u8]) -> impl Iterator<Item = (Option<char>, &[u8])> {
    std::iter::from_fn(move || {
        let (character, len) = decode(bytes);
        let (head, rest) = bytes.split_at(len);
        bytes = rest;
        (len > 0).then_some((character, head))
    })
}

/// The length of `bytes` without a last character that more input might complete.
pub fn complete_len(bytes: &[u8]) -> usize {
    let unfinished = |back: &usize| bytes[bytes.len() - back].leading_ones() as usize > *back;
    bytes.len()
        - (1..=bytes.len().min(3)).find(|back| bytes[bytes.len() - back] & 0xc0 != 0x80).filter(unfinished).unwrap_or(0)
}

/// The number of characters.
pub fn count(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    bytes.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len()).sum()
}

/// The byte offset of the character numbered `index` from zero, or the length if there are fewer.
pub fn offset(bytes: &[u8], index: usize) -> usize {
    let head = &bytes[..index.min(bytes.len())];
    if head.is_ascii() {
        return head.len();
    }
    chars(bytes).take(index).map(|(_, raw)| raw.len()).sum()
}

/// The characters in `range`, which is cut to fit.
pub fn slice(bytes: &[u8], range: Range<usize>) -> &[u8] {
    let rest = &bytes[offset(bytes, range.start)..];
    &rest[..offset(rest, range.len())]
}

/// Appends a character.
#[inline]
pub fn push(out: &mut Vec<u8>, character: char) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Appends any 31-bit value in the original six-byte UTF-8, as bash does for `\U`. Larger values give nothing.
pub fn push_code(out: &mut Vec<u8>, code: u32) {
    let trailing = match code {
        0..0x80 => return out.push(code as u8),
        0x80..0x800 => 1,
        0x800..0x1_0000 => 2,
        0x1_0000..0x20_0000 => 3,
        0x20_0000..0x400_0000 => 4,
        0x400_0000..0x8000_0000 => 5,
        _ => return,
    };
    out.push((0xff80_u32 >> trailing) as u8 | (code >> (6 * trailing)) as u8);
    out.extend((0..trailing).rev().map(|place| 0x80 | (code >> (6 * place)) as u8 & 0x3f));
}

/// C's `towupper`: always one character, so `ß` stays.
pub fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(character) } else { character }
}

/// C's `towlower`: always one character.
pub fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

/// Appends `bytes` in upper case.
pub fn push_upper(out: &mut Vec<u8>, bytes: &[u8]) {
    push_mapped(out, bytes, u8::to_ascii_uppercase, upper);
}

/// Appends `bytes` in lower case.
pub fn push_lower(out: &mut Vec<u8>, bytes: &[u8]) {
    push_mapped(out, bytes, u8::to_ascii_lowercase, lower);
}

fn push_mapped(out: &mut Vec<u8>, bytes: &[u8], ascii: impl Fn(&u8) -> u8, wide: impl Fn(char) -> char) {
    if bytes.is_ascii() {
        return out.extend(bytes.iter().map(ascii));
    }
    for (character, raw) in chars(bytes) {
        match character {
            Some(character) => push(out, wide(character)),
            None => out.extend_from_slice(raw),
        }
    }
}

/// C's `wcwidth`: the terminal columns that a character takes, or `None` if it is not printable.
#[inline]
pub fn char_width(character: char) -> Option<usize> {
    match character {
        ' '..='~' | '\u{ad}' => Some(1),
        _ if Class::Print.contains(character) => character.width(),
        _ => None,
    }
}

/// The terminal columns that `bytes` take. Control characters take none, and invalid bytes one each.
pub fn width(bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.iter().filter(|byte| !byte.is_ascii_control()).count();
    }
    let columns = |character: char| char_width(character).unwrap_or(usize::from(!character.is_control()));
    chars(bytes).map(|(character, _)| character.map_or(1, columns)).sum()
}

/// Whether the locale named by `LC_ALL`, `LC_CTYPE` or `LANG` takes every byte as a character.
pub fn is_byte_locale(name: &[u8]) -> bool {
    matches!(name.trim_ascii(), b"C" | b"POSIX")
}

/// Whether all of `bytes` is valid UTF-8.
#[inline]
pub fn is_valid(bytes: &[u8]) -> bool {
    bytes.is_ascii() || bytes.is_utf8()
}
