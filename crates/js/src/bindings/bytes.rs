//! Buffer's encodings and searches.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use memchr::memmem;

use crate::engine::{Call, Data, Native, Reply, Thrown};

pub(super) const NATIVES: &[Native] = &[
    ("encode", encode),
    ("decode", decode),
    ("find", find),
    ("compare", |call| Ok((call.bytes(0)?.cmp(call.bytes(1)?) as i32).into())),
    ("isUtf8", |call| Ok(str::from_utf8(call.bytes(0)?).is_ok().into())),
];

/// Reads pairs of digits up to the first that is not one.
fn from_hex(text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16);
    text.chunks_exact(2).map_while(|pair| Some((digit(pair[0])? * 16 + digit(pair[1])?) as u8)).collect()
}

/// Node takes either alphabet, skips other characters and stops at padding, which no strict decoder does.
fn from_base64(text: &[u8]) -> Vec<u8> {
    let sextets = text.iter().take_while(|&&byte| byte != b'=').filter_map(|&byte| match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    });
    let (mut bytes, mut bits, mut count) = (Vec::with_capacity(text.len() / 4 * 3), 0u32, 0);
    for sextet in sextets {
        (bits, count) = (bits << 6 | u32::from(sextet), count + 6);
        if count >= 8 {
            count -= 8;
            bytes.push((bits >> count) as u8);
        }
    }
    bytes
}

fn to_hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).collect()
}

fn encode(call: &mut Call<'_>) -> Reply {
    Ok(Data::Bytes(match call.text(1)?.as_str() {
        "utf8" => call.text(0)?.into_bytes(),
        "hex" => from_hex(call.text(0)?.as_bytes()),
        "base64" | "base64url" => from_base64(call.text(0)?.as_bytes()),
        "latin1" | "ascii" => call.utf16(0)?.into_iter().map(|unit| unit as u8).collect(),
        "utf16le" => call.utf16(0)?.into_iter().flat_map(u16::to_le_bytes).collect(),
        _ => return Err(Thrown::Argument(1)),
    }))
}

fn decode(call: &mut Call<'_>) -> Reply {
    let bytes = call.bytes(0)?;
    call.host.task.reserve(bytes.len() * 2)?;
    Ok(match call.text(1)?.as_str() {
        "utf8" => Data::text(bytes),
        "hex" => to_hex(bytes).into(),
        "base64" => STANDARD.encode(bytes).into(),
        "base64url" => URL_SAFE_NO_PAD.encode(bytes).into(),
        "latin1" => Data::Text(bytes.iter().copied().map(char::from).collect()),
        "ascii" => Data::Text(bytes.iter().map(|byte| char::from(byte & 0x7f)).collect()),
        "utf16le" => Data::Utf16(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()),
        _ => return Err(Thrown::Argument(1)),
    })
}

/// The first match from an offset on, or the last that starts up to it; -1 for none.
fn find(call: &mut Call<'_>) -> Reply {
    let (haystack, needle) = (call.bytes(0)?, call.bytes(1)?);
    let start = call.size(2)?.min(haystack.len());
    let found = if call.flag(3) {
        memmem::find(&haystack[start..], needle).map(|offset| start + offset)
    } else {
        memmem::rfind(&haystack[..haystack.len().min(start + needle.len())], needle)
    };
    Ok(found.map_or(Data::from(-1), Data::from))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_bytes_survive_each_text_encoding() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let bytes: Vec<u8> = (0..random.usize(..40)).map(|_| random.u8(..)).collect();
            assert_eq!(from_hex(to_hex(&bytes).as_bytes()), bytes);
            assert_eq!(from_base64(STANDARD.encode(&bytes).as_bytes()), bytes);
            assert_eq!(from_base64(URL_SAFE_NO_PAD.encode(&bytes).replace('A', "\nA").as_bytes()), bytes);
        }
    }
}
