//! `@csv`, `@base64` and the other formats.

use std::fmt::Write;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Builtin::Native;
use super::{Entry, text};
use crate::json::{self, Style};
use crate::stop::{Guard, Result, fail, type_error};
use crate::value::{Str, Value};

pub(super) const BUILTINS: &[Entry] =
    &[("format", 1, Native(|run, input, args| format(run.guard, &input, &args[0]).map(Value::from)))];

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// How one of the row formats writes a string: what surrounds it, and what is replaced inside.
struct Quoting {
    quote: &'static str,
    escapes: &'static [(char, &'static str)],
}

const CSV: Quoting = Quoting { quote: "\"", escapes: &[('"', "\"\"")] };
const TSV: Quoting = Quoting { quote: "", escapes: &[('\t', "\\t"), ('\r', "\\r"), ('\n', "\\n"), ('\\', "\\\\")] };
const SHELL: Quoting = Quoting { quote: "'", escapes: &[('\'', "'\\''")] };
const HTML: Quoting =
    Quoting { quote: "", escapes: &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&apos;"), ('"', "&quot;")] };

impl Quoting {
    fn write(&self, guard: &Guard, out: &mut String, text: &str) -> Result<()> {
        guard.grow(out.len(), text.len() * 2)?;
        out.push_str(self.quote);
        for character in text.chars() {
            match self.escapes.iter().find(|escape| escape.0 == character) {
                Some((_, escape)) => out.push_str(escape),
                None if character == '\0' => out.push_str("\\0"),
                None => out.push(character),
            }
        }
        out.push_str(self.quote);
        guard.tick()
    }
}

fn format(guard: &Guard, input: &Value, name: &Value) -> Result<Str> {
    let Some(name) = name.as_str() else { return type_error(name, "is not a valid format") };
    let mut out = String::new();
    match name {
        "text" => return text(guard, input),
        "json" => return json::to_string(guard, input, &Style::default()),
        "csv" | "tsv" => {
            let Some(cells) = input.as_array() else {
                return type_error(input, &format!("cannot be {name}-formatted, only array"));
            };
            let (separator, quoting) = if name == "csv" { (",", CSV) } else { ("\t", TSV) };
            for (at, cell) in cells.iter().enumerate() {
                out.push_str(if at > 0 { separator } else { "" });
                match cell {
                    Value::String(cell) => quoting.write(guard, &mut out, cell)?,
                    Value::Array(_) | Value::Object(_) => return type_error(cell, "is not valid in a csv row"),
                    _ if cell.is_null() || cell.as_f64().is_some_and(f64::is_nan) => {}
                    _ => out.push_str(&text(guard, cell)?),
                }
            }
        }
        "sh" => {
            for (at, word) in input.as_array().unwrap_or(std::slice::from_ref(input)).iter().enumerate() {
                out.push_str(if at > 0 { " " } else { "" });
                match word {
                    Value::String(word) => SHELL.write(guard, &mut out, word)?,
                    Value::Array(_) | Value::Object(_) => return type_error(word, "can not be escaped for shell"),
                    _ => out.push_str(&text(guard, word)?),
                }
            }
        }
        "html" => HTML.write(guard, &mut out, &text(guard, input)?)?,
        "uri" => out = percent_encode(guard, &text(guard, input)?)?,
        "urid" => {
            let text = text(guard, input)?;
            out = percent_decode(&text).map_or_else(|| type_error(&text.into(), "is not a valid uri encoding"), Ok)?;
        }
        "base64" => BASE64.encode_string(text(guard, input)?.as_bytes(), &mut out),
        "base64d" => {
            let text = text(guard, input)?;
            return match BASE64.decode(text.split('=').next().unwrap_or_default()) {
                Ok(bytes) => Ok(Str::lossy(&bytes)),
                Err(base64::DecodeError::InvalidLength(_)) => type_error(&text.into(), "trailing base64 byte found"),
                Err(_) => type_error(&text.into(), "is not valid base64 data"),
            };
        }
        _ => return fail(format!("{name} is not a valid format")),
    }
    Ok(out.into())
}

fn percent_encode(guard: &Guard, text: &str) -> Result<String> {
    guard.reserve(text.len() * 3)?;
    let mut out = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) {
            out.push(byte.into())
        } else {
            _ = write!(out, "%{byte:02X}")
        }
    }
    Ok(out)
}

fn percent_decode(text: &str) -> Option<String> {
    let (mut bytes, mut out) = (text.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        let mut digit = || char::from(bytes.next()?).to_digit(16);
        out.push(if byte == b'%' { (digit()? << 4 | digit()?) as u8 } else { byte });
    }
    String::from_utf8(out).ok()
}
