//! Values and names as SQL, CSV, JSON, HTML and C strings.

use std::io::Write;

use bstr::ByteSlice;

use crate::engine::{Engine, Value};

/// `text` between two `mark`s, with those inside it doubled.
pub fn enclosed(mark: u8, text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + 2);
    push_enclosed(&mut out, mark, text);
    out
}

fn push_enclosed(out: &mut Vec<u8>, mark: u8, text: &[u8]) {
    out.push(mark);
    for piece in text.split_inclusive(|&byte| byte == mark) {
        out.extend_from_slice(piece);
        out.extend(piece.last().filter(|&&last| last == mark));
    }
    out.push(mark);
}

/// A name as SQL, with quotes only if it needs them.
pub fn name(engine: &Engine, name: &[u8]) -> Vec<u8> {
    let plain = name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !engine.is_keyword(name);
    if plain { name.to_vec() } else { enclosed(b'"', name) }
}

fn real(out: &mut Vec<u8>, number: f64) {
    let text = if number.is_infinite() { format!("{}e999", number.signum()) } else { format!("{number:?}") };
    let _ = match text.split_once('e').filter(|_| number.is_finite()) {
        Some((digits, exponent)) => {
            let point = if digits.contains('.') { "" } else { ".0" };
            write!(out, "{digits}{point}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
        None => write!(out, "{text}"),
    };
}

/// A value as an SQL literal.
pub fn literal(out: &mut Vec<u8>, value: Value<'_>) {
    match value {
        Value::Null => out.extend(b"NULL"),
        Value::Integer(number) => drop(write!(out, "{number}")),
        Value::Real(number) => real(out, number),
        Value::Text(text) => push_enclosed(out, b'\'', text),
        Value::Blob(data) => {
            out.extend(b"X'");
            out.extend(
                data.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[digit as usize]),
            );
            out.push(b'\'');
        }
    }
}

/// A value as an SQL expression without line breaks, which survives a change of line endings.
pub fn one_line_literal(out: &mut Vec<u8>, value: Value<'_>) {
    let Value::Text(text) = value else { return literal(out, value) };
    if memchr::memchr2(b'\n', b'\r', text).is_none() {
        return literal(out, value);
    }
    let mut expression = enclosed(b'\'', text);
    for (byte, short, long) in [(b'\r', "\\r", "\\015"), (b'\n', "\\n", "\\012")] {
        if text.contains(&byte) {
            let mut marks =
                [short.into(), long.into()].into_iter().chain((0..).map(|count| format!("({short}{count})")));
            let mark = marks.find(|mark| !text.contains_str(mark)).unwrap_or_default();
            let rest = format!(",'{mark}',char({byte}))");
            expression = [b"replace(", &expression.replace([byte], &mark)[..], rest.as_bytes()].concat();
        }
    }
    out.extend(expression);
}

pub fn csv(out: &mut Vec<u8>, text: &[u8], separator: &[u8]) {
    let special = |&byte: &u8| !byte.is_ascii_graphic() || byte == b'"' || byte == b'\'';
    if text.is_empty() || text.iter().any(special) || text.contains_str(separator) {
        push_enclosed(out, b'"', text);
    } else {
        out.extend_from_slice(text);
    }
}

pub fn json(out: &mut Vec<u8>, value: Value<'_>) {
    let text = match value {
        Value::Null => return out.extend(b"null"),
        Value::Integer(_) | Value::Real(_) => return literal(out, value),
        Value::Text(text) | Value::Blob(text) => text,
    };
    sunaba_text::json::push_string(out, text, sunaba_text::json::Also::Nothing);
}

pub fn html(out: &mut Vec<u8>, text: &[u8]) {
    for &byte in text {
        match byte {
            b'<' => out.extend(b"&lt;"),
            b'>' => out.extend(b"&gt;"),
            b'&' => out.extend(b"&amp;"),
            b'"' => out.extend(b"&quot;"),
            b'\'' => out.extend(b"&#39;"),
            _ => out.push(byte),
        }
    }
}

pub fn c_string(text: &[u8]) -> Vec<u8> {
    let mut out = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\t' => out.extend(b"\\t"),
            b'\n' => out.extend(b"\\n"),
            b'\r' => out.extend(b"\\r"),
            b' '..=b'~' => out.push(byte),
            _ => drop(write!(out, "\\{byte:03o}")),
        }
    }
    out.push(b'"');
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reals_read_back_exactly_and_stay_reals() {
        let mut random = fastrand::Rng::with_seed(2);
        for number in (0..2000).map(|_| f64::from_bits(random.u64(..))).chain([2.0, 1e22, f64::INFINITY]) {
            let mut text = Vec::new();
            real(&mut text, number);
            assert!(
                number.is_nan() || text.to_str().unwrap().parse() == Ok(number) && text.find_byteset(".e").is_some()
            );
        }
    }
}
