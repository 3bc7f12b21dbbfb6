//! Builtins of strings, and conversions to and from them.

use super::Builtin::Native;
use super::Entry;
use super::collections::children;
use crate::eval::Interpreter;
use crate::json::{self, Style};
use crate::stop::{Guard, Result, fail, type_error};
use crate::value::{Str, Value, arithmetic, number};

pub(super) const BUILTINS: &[Entry] = &[
    ("tostring", 0, Native(|run, input, _| text(run.guard, &input).map(Value::from))),
    ("tojson", 0, Native(|run, input, _| json::to_string(run.guard, &input, &Style::default()).map(Value::from))),
    (
        "fromjson",
        0,
        Native(|run, input, _| match input.as_str() {
            Some(text) => json::parse(run.guard, text.as_bytes()),
            None => type_error(&input, "only strings can be parsed"),
        }),
    ),
    (
        "tonumber",
        0,
        Native(|_, input, _| match input.as_str().and_then(|text| number::parse(text.as_bytes())) {
            Some(number) => Ok(number),
            None if input.as_f64().is_some() => Ok(input),
            None => type_error(&input, "cannot be parsed as a number"),
        }),
    ),
    (
        "toboolean",
        0,
        Native(|_, input, _| match (&input, input.as_str()) {
            (Value::Bool(_), _) => Ok(input),
            (_, Some(word @ ("true" | "false"))) => Ok((word == "true").into()),
            _ => type_error(&input, "cannot be parsed as a boolean"),
        }),
    ),
    (
        "utf8bytelength",
        0,
        Native(|_, input, _| match input.as_str() {
            Some(text) => Ok(text.len().into()),
            None => type_error(&input, "only strings have UTF-8 byte length"),
        }),
    ),
    (
        "explode",
        0,
        Native(|run, input, _| run.guard.collect(characters(&input)?.chars().map(|c| f64::from(u32::from(c)).into()))),
    ),
    ("implode", 0, Native(implode)),
    ("ascii_downcase", 0, Native(|_, input, _| Ok(characters(&input)?.to_ascii_lowercase().into()))),
    ("ascii_upcase", 0, Native(|_, input, _| Ok(characters(&input)?.to_ascii_uppercase().into()))),
    (
        "startswith",
        1,
        Native(|_, input, args| both("startswith", &input, args).map(|(text, part)| text.starts_with(part).into())),
    ),
    (
        "endswith",
        1,
        Native(|_, input, args| both("endswith", &input, args).map(|(text, part)| text.ends_with(part).into())),
    ),
    (
        "ltrimstr",
        1,
        Native(|_, input, args| {
            both("startswith", &input, args).map(|(text, part)| text.strip_prefix(part).unwrap_or(text).into())
        }),
    ),
    (
        "rtrimstr",
        1,
        Native(|_, input, args| {
            both("endswith", &input, args).map(|(text, part)| text.strip_suffix(part).unwrap_or(text).into())
        }),
    ),
    ("trim", 0, Native(|_, input, _| trimmed(&input, str::trim))),
    ("ltrim", 0, Native(|_, input, _| trimmed(&input, str::trim_start))),
    ("rtrim", 0, Native(|_, input, _| trimmed(&input, str::trim_end))),
    (
        "split",
        1,
        Native(|run, input, args| match input.as_str().zip(args[0].as_str()) {
            Some((text, separator)) => arithmetic::split(run.guard, text, separator),
            None => fail("split input and separator must be strings"),
        }),
    ),
    ("join", 1, Native(join)),
    (
        "_strindices",
        1,
        Native(|run, input, args| match (&input, &args[0]) {
            (Value::String(text), Value::String(part)) => run.guard.collect(offsets(text, part)),
            (Value::String(_), part) => type_error(part, "is not a string"),
            _ => type_error(&input, "cannot be searched, as it is not a string"),
        }),
    ),
];

/// A string as it is, and anything else as JSON.
pub(crate) fn text(guard: &Guard, value: &Value) -> Result<Str> {
    if let Value::String(text) = value { Ok(text.clone()) } else { json::to_string(guard, value, &Style::default()) }
}

fn characters(value: &Value) -> Result<&str> {
    value.as_str().map_or_else(|| fail("explode input must be a string"), Ok)
}

fn both<'a>(name: &str, input: &'a Value, args: &'a [Value]) -> Result<(&'a str, &'a str)> {
    input.as_str().zip(args[0].as_str()).map_or_else(|| fail(format!("{name}() requires string inputs")), Ok)
}

fn trimmed(value: &Value, trim: fn(&str) -> &str) -> Result<Value> {
    value.as_str().map_or_else(|| fail("trim input must be a string"), |text| Ok(trim(text).into()))
}

fn implode(_: &Interpreter, input: Value, _: &[Value]) -> Result<Value> {
    let Some(codes) = input.as_array() else { return fail("implode input must be an array") };
    let character = |code: &Value| match code.as_f64().filter(|code| !code.is_nan()) {
        Some(code) => {
            Ok(u32::try_from(code as i64).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER))
        }
        None => type_error(code, "can't be imploded, unicode codepoint needs to be numeric"),
    };
    codes.iter().map(character).collect::<Result<String>>().map(Value::from)
}

fn join(run: &Interpreter, input: Value, args: &[Value]) -> Result<Value> {
    let mut joined = Value::from("");
    for (at, item) in children(&input)?.enumerate() {
        run.guard.tick()?;
        if at > 0 {
            joined = arithmetic::add(run.guard, joined, &args[0])?;
        }
        joined = match item {
            Value::Bool(_) | Value::Number(_) | Value::Literal(_) => {
                arithmetic::add(run.guard, joined, &text(run.guard, item)?.into())?
            }
            _ => arithmetic::add(run.guard, joined, item)?,
        };
    }
    Ok(joined)
}

/// Where `part` begins in `text`, in characters, overlaps included.
fn offsets<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = Value> {
    let (mut rest, mut passed) = (text, 0);
    std::iter::from_fn(move || {
        let (before, found) = rest.split_at(rest.find(part)?);
        rest = &found[part.chars().next()?.len_utf8()..];
        passed += before.chars().count() + 1;
        Some((passed - 1).into())
    })
}
