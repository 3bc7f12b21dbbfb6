//! What a plain YAML scalar means, and how a value is spelled as one.

use crate::value::{Str, Value, number};

/// The value of unquoted text, by YAML 1.2's core schema with Go's binary and underscored numbers.
pub(crate) fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        ".nan" | ".NaN" | ".NAN" => f64::NAN.into(),
        _ => resolve_number(text).unwrap_or_else(|| text.into()),
    }
}

fn resolve_number(text: &str) -> Option<Value> {
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let radix = match unsigned.get(..2) {
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => return Some((sign * f64::INFINITY).into()),
        Some("0x" | "0X") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ if text.contains('_') => return number::parse(text.replace('_', "").as_bytes()),
        _ => return number::parse(text.as_bytes()),
    };
    let digits = unsigned[2..].replace('_', "");
    let magnitude = u64::from_str_radix(&digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    number::parse((i128::from(magnitude) * sign as i128).to_string().as_bytes())
}

/// Whether Go's YAML library would read this text as a time.
pub(crate) fn is_timestamp(text: &str) -> bool {
    let (date, time) = text.split_once(['T', 't', ' ']).unwrap_or((text, "0:0:0"));
    let digits =
        |part: &str, most: usize| (1..=most).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
    let is_date = match date.splitn(4, '-').collect::<Vec<_>>()[..] {
        [year, month, day] => year.len() == 4 && digits(year, 4) && digits(month, 2) && digits(day, 2),
        _ => false,
    };
    is_date && time.matches(':').count() >= 2 && time.starts_with(|c: char| c.is_ascii_digit())
}

/// Whether this string, unquoted, would be read as something else.
pub(crate) fn is_ambiguous(text: &str) -> bool {
    let may_differ = text.len() <= 5 || text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c));
    may_differ && (resolve(text).as_str().is_none() || text == "<<" || is_timestamp(text))
}

/// What YAML 1.1, which many programs still read, takes a plain string for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OldMeaning {
    /// A boolean, to only a few of them: `y` or `n`.
    Letter,
    /// A boolean, such as `yes` or `off`.
    Word,
    /// A number in base 60, such as `22:22`.
    Sexagesimal,
}

pub(crate) fn old_meaning(text: &str) -> Option<OldMeaning> {
    let is_among = |words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    match text.as_bytes().first()? {
        b'1'..=b'9' => {
            let (first, rest) = text.split_once(':')?;
            let is_digit = |part: &str| {
                part.len() <= 2 && !part.starts_with('+') && part.parse::<u8>().is_ok_and(|digit| digit < 60)
            };
            (first.bytes().all(|byte| byte.is_ascii_digit()) && rest.split(':').all(is_digit))
                .then_some(OldMeaning::Sexagesimal)
        }
        _ if is_among(&["y", "n"]) => Some(OldMeaning::Letter),
        _ => is_among(&["yes", "no", "on", "off"]).then_some(OldMeaning::Word),
    }
}

/// A scalar's text, without quotes. A container has none.
pub(crate) fn spell(value: &Value) -> Str {
    let mut out = Vec::new();
    match value {
        Value::String(text) => return text.clone(),
        Value::Null => return "null".into(),
        Value::Bool(flag) => return if *flag { "true" } else { "false" }.into(),
        Value::Number(number) if number.is_nan() => return ".nan".into(),
        Value::Number(number) if number.is_infinite() => return if *number > 0.0 { ".inf" } else { "-.inf" }.into(),
        Value::Number(number) => number::write(&mut out, *number),
        Value::Literal(literal) => literal.write(&mut out),
        Value::Array(_) | Value::Object(_) => {}
    }
    Str::lossy(&out)
}

/// The tag that a value has unless it was given another.
pub(crate) fn default_tag(value: &Value) -> &'static str {
    match value {
        Value::Null => "!!null",
        Value::Bool(_) => "!!bool",
        Value::Number(number) if number.fract() == 0.0 => "!!int",
        Value::Literal(literal) if literal.is_integer() => "!!int",
        Value::Number(_) | Value::Literal(_) => "!!float",
        Value::String(_) => "!!str",
        Value::Array(_) => "!!seq",
        Value::Object(_) => "!!map",
    }
}
