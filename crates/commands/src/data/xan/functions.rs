//! The functions of xan's expressions.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use bstr::ByteSlice;
use sunaba_process::{Failure, Process};
use sunaba_text::regex::{Captures, Regex};

use super::value::{Number, Value};
use super::{Result, selection};

pub(super) type Function = fn(&Process, &[Value]) -> Result<Value>;

/// A name, how many arguments it takes, and the function.
type Entry = (&'static str, RangeInclusive<usize>, Function);

const MANY: usize = usize::MAX;

const OPERATORS: &[Entry] = &[
    ("==", 2..=2, |_, args| numerically(args, Ordering::is_eq)),
    ("!=", 2..=2, |_, args| numerically(args, Ordering::is_ne)),
    ("<", 2..=2, |_, args| numerically(args, Ordering::is_lt)),
    ("<=", 2..=2, |_, args| numerically(args, Ordering::is_le)),
    (">", 2..=2, |_, args| numerically(args, Ordering::is_gt)),
    (">=", 2..=2, |_, args| numerically(args, Ordering::is_ge)),
    ("in", 2..=2, |_, args| contains(&args[1], &args[0]).map(Value::from)),
    ("not in", 2..=2, |_, args| contains(&args[1], &args[0]).map(|found| (!found).into())),
];

pub(super) const FUNCTIONS: &[Entry] = &[
    ("not", 1..=1, |_, args| Ok((!args[0].is_truthy()).into())),
    ("eq", 2..=2, |_, args| Ok((args[0].text() == args[1].text()).into())),
    ("ne", 2..=2, |_, args| Ok((args[0].text() != args[1].text()).into())),
    ("lt", 2..=2, |_, args| Ok((args[0].text() < args[1].text()).into())),
    ("le", 2..=2, |_, args| Ok((args[0].text() <= args[1].text()).into())),
    ("gt", 2..=2, |_, args| Ok((args[0].text() > args[1].text()).into())),
    ("ge", 2..=2, |_, args| Ok((args[0].text() >= args[1].text()).into())),
    ("add", 2..=MANY, |_, args| fold(args, i64::checked_add, |a, b| a + b)),
    ("sub", 2..=MANY, |_, args| fold(args, i64::checked_sub, |a, b| a - b)),
    ("mul", 2..=MANY, |_, args| fold(args, i64::checked_mul, |a, b| a * b)),
    ("div", 2..=MANY, |_, args| fold(args, |_, _| None, |a, b| a / b)),
    ("idiv", 2..=2, |_, args| fold(args, |a, b| a.checked_div_euclid(b).filter(|_| b > 0), |a, b| (a / b).floor())),
    ("mod", 2..=2, |_, args| fold(args, i64::checked_rem, |a, b| a % b)),
    ("pow", 2..=2, |_, args| fold(args, |a, b| a.checked_pow(b.try_into().ok()?), f64::powf)),
    ("min", 1..=MANY, |_, args| fold(spread(args), |a, b| Some(a.min(b)), f64::min)),
    ("max", 1..=MANY, |_, args| fold(spread(args), |a, b| Some(a.max(b)), f64::max)),
    ("sum", 1..=1, |_, args| fold(args[0].list()?, i64::checked_add, |a, b| a + b)),
    ("mean", 1..=1, |_, args| {
        Ok((fold(args[0].list()?, i64::checked_add, |a, b| a + b)?.float()? / args[0].list()?.len() as f64).into())
    }),
    ("neg", 1..=1, |_, args| Ok(Number::Int(0).combine(args[0].number()?, i64::checked_sub, |a, b| a - b).into())),
    ("abs", 1..=1, |_, args| {
        Ok(Number::Int(0).combine(args[0].number()?, |_, b| b.checked_abs(), |_, b| b.abs()).into())
    }),
    ("round", 1..=2, |_, args| to_unit(args, f64::round)),
    ("floor", 1..=2, |_, args| to_unit(args, f64::floor)),
    ("ceil", 1..=2, |_, args| to_unit(args, f64::ceil)),
    ("trunc", 1..=2, |_, args| to_unit(args, f64::trunc)),
    ("int", 1..=1, |_, args| args[0].integer().map(Value::from)),
    ("float", 1..=1, |_, args| args[0].float().map(Value::from)),
    ("sqrt", 1..=1, |_, args| Ok(args[0].float()?.sqrt().into())),
    ("log", 1..=2, |_, args| {
        Ok((args[0].float()?.ln() / args.get(1).map_or(Ok(1.0), |base| base.float().map(f64::ln))?).into())
    }),
    ("log2", 1..=1, |_, args| Ok(args[0].float()?.log2().into())),
    ("log10", 1..=1, |_, args| Ok(args[0].float()?.log10().into())),
    ("to_fixed", 2..=2, |_, args| {
        Ok(format!("{:.1$}", args[0].float()?, args[1].integer()?.clamp(0, 16) as usize).into())
    }),
    ("lower", 1..=1, |_, args| Ok(change_case(&args[0].text(), str::to_lowercase).into())),
    ("upper", 1..=1, |_, args| Ok(change_case(&args[0].text(), str::to_uppercase).into())),
    ("trim", 1..=2, |_, args| Ok(args[0].text().trim_with(|c| is_trimmed(args, c)).into())),
    ("ltrim", 1..=2, |_, args| Ok(args[0].text().trim_start_with(|c| is_trimmed(args, c)).into())),
    ("rtrim", 1..=2, |_, args| Ok(args[0].text().trim_end_with(|c| is_trimmed(args, c)).into())),
    ("lpad", 2..=3, |process, args| Ok([padding(process, args)?, args[0].text().into_owned()].concat().into())),
    ("rpad", 2..=3, |process, args| Ok([args[0].text().into_owned(), padding(process, args)?].concat().into())),
    ("concat", 1..=MANY, |_, args| Ok(args.iter().map(Value::text).collect::<Vec<_>>().concat().into())),
    ("fmt", 1..=MANY, |_, args| {
        let mut values = args[1..].iter().map(Value::text);
        Ok(args[0]
            .text()
            .split_str("{}")
            .flat_map(|piece| [piece, &values.next().unwrap_or_default()].concat())
            .collect::<Vec<_>>()
            .into())
    }),
    ("startswith", 2..=2, |_, args| Ok(args[0].text().starts_with(&args[1].text()).into())),
    ("endswith", 2..=2, |_, args| Ok(args[0].text().ends_with(&args[1].text()).into())),
    ("contains", 2..=2, |_, args| contains(&args[0], &args[1]).map(Value::from)),
    ("count", 2..=2, |process, args| Ok((split(process, &args[0].text(), &args[1])?.len() - 1).into())),
    ("match", 2..=3, |_, args| {
        let Value::Pattern(regex) = &args[1] else { return Err(Failure::new("match needs a /pattern/")) };
        let (text, group) = (args[0].text(), args.get(2).map_or(Ok(0), Value::integer)?);
        Ok(regex
            .captures(&text)
            .map_err(Failure::new)?
            .and_then(|found| found.get(group.try_into().ok()?))
            .map(|range| &text[range])
            .into())
    }),
    ("replace", 3..=3, |process, args| match &args[1] {
        Value::Pattern(regex) => replace(process, regex, &args[0].text(), &args[2].text()).map(Value::from),
        _ => join(process, &split(process, &args[0].text(), &args[1])?, &args[2]),
    }),
    ("split", 2..=2, |process, args| split(process, &args[0].text(), &args[1]).map(Value::List)),
    ("join", 2..=2, |process, args| join(process, args[0].list()?, &args[1])),
    ("compact", 1..=1, |_, args| {
        Ok(Value::List(args[0].list()?.iter().filter(|item| item.is_truthy()).cloned().collect()))
    }),
    ("len", 1..=1, |_, args| Ok(length(&args[0]).into())),
    ("first", 1..=1, |_, args| get(&args[0], &0i64.into()).map(Value::from)),
    ("last", 1..=1, |_, args| get(&args[0], &(-1i64).into()).map(Value::from)),
    ("get", 2..=3, |_, args| Ok(get(&args[0], &args[1])?.or_else(|| args.get(2).cloned()).into())),
    ("slice", 2..=3, |_, args| {
        let len = length(&args[0]) as i64;
        let bound = |value: &Value| value.integer().map(|at| if at < 0 { at + len } else { at }.clamp(0, len) as usize);
        let start = bound(&args[1])?;
        Ok(slice(&args[0], start, args.get(2).map_or(Ok(len as usize), bound)?.max(start)))
    }),
    ("parse_json", 1..=1, |_, args| serde_json::from_slice(&args[0].text()).map_err(Failure::new)),
    ("err", 1..=1, |_, args| Err(Failure::new(args[0].text().as_bstr()))),
];

pub(super) fn find(name: &str) -> Option<&'static Entry> {
    OPERATORS.iter().chain(FUNCTIONS).find(|entry| entry.0 == name)
}

fn numerically(args: &[Value], test: fn(Ordering) -> bool) -> Result<Value> {
    Ok(test(args[0].number()?.compare(&args[1].number()?)).into())
}

fn spread(args: &[Value]) -> &[Value] {
    if let [Value::List(items)] = args { items } else { args }
}

fn fold(args: &[Value], exact: fn(i64, i64) -> Option<i64>, approximate: fn(f64, f64) -> f64) -> Result<Value> {
    let Some((first, rest)) = args.split_first() else { return Ok(Value::None) };
    rest.iter()
        .try_fold(first.number()?, |total, next| Ok(total.combine(next.number()?, exact, approximate)))
        .map(Value::from)
}

/// Rounds to a multiple of the second argument, or of one.
fn to_unit(args: &[Value], round: fn(f64) -> f64) -> Result<Value> {
    let (number, unit) = (args[0].float()?, args.get(1).map_or(Ok(1.0), Value::float)?);
    // Dividing by 100 gives the nearest double to a number of cents; multiplying by 0.01 does not.
    Ok((if unit < 1.0 { round(number * unit.recip()) / unit.recip() } else { round(number / unit) * unit } + 0.0)
        .into())
}

/// Applies `change` to what is UTF-8, and keeps the other bytes.
pub(super) fn change_case(text: &[u8], change: fn(&str) -> String) -> Vec<u8> {
    text.utf8_chunks().flat_map(|chunk| [change(chunk.valid()).as_bytes(), chunk.invalid()].concat()).collect()
}

fn is_trimmed(args: &[Value], character: char) -> bool {
    args.get(1).map_or(character.is_whitespace(), |set| set.text().find_char(character).is_some())
}

fn padding(process: &Process, args: &[Value]) -> Result<Vec<u8>> {
    let count = usize::try_from(args[1].integer()?).unwrap_or(0).saturating_sub(args[0].text().chars().count());
    let fill = args.get(2).map_or(b" ".into(), Value::text);
    process.reserve(count.saturating_mul(fill.len()))?;
    Ok(fill.repeat(count))
}

fn contains(whole: &Value, part: &Value) -> Result<bool> {
    Ok(match (whole, part) {
        (Value::List(items), _) => items.iter().any(|item| item.text() == part.text()),
        (Value::Map(_), _) => get(whole, part)?.is_some(),
        (_, Value::Pattern(regex)) => regex.is_match(&whole.text()).map_err(Failure::new)?,
        _ => whole.text().contains_str(part.text()),
    })
}

fn split(process: &Process, text: &[u8], separator: &Value) -> Result<Vec<Value>> {
    process.reserve(text.len().saturating_mul(size_of::<Value>()))?;
    let Value::Pattern(regex) = separator else {
        return Ok(text.split_str(&separator.text()).map(Value::from).collect());
    };
    let (mut pieces, mut end) = (Vec::new(), 0);
    for found in regex.matches(text) {
        let found = found.map_err(Failure::new)?;
        pieces.push(text[std::mem::replace(&mut end, found.end)..found.start].into());
    }
    pieces.push(text[end..].into());
    Ok(pieces)
}

fn join(process: &Process, items: &[Value], separator: &Value) -> Result<Value> {
    process.reserve(items.len().saturating_mul(separator.text().len()))?;
    Ok(bstr::join(separator.text(), items.iter().map(Value::text)).into())
}

/// Replaces every match by `template`, in which `$1` and `${1}` stand for groups.
pub(super) fn replace(process: &Process, regex: &Regex, text: &[u8], template: &[u8]) -> Result<Vec<u8>> {
    let (mut out, mut end, mut matches, mut found) = (Vec::new(), 0, regex.matches(text), Captures::default());
    while let Some(whole) = matches.advance(Some(&mut found)).map_err(Failure::new)? {
        out.extend_from_slice(&text[std::mem::replace(&mut end, whole.end)..whole.start]);
        let mut rest = template;
        while !rest.is_empty() {
            process.check()?;
            let (piece, after) = match rest {
                [b'$', digit @ b'0'..=b'9', after @ ..] | [b'$', b'{', digit @ b'0'..=b'9', b'}', after @ ..] => {
                    (found.text(usize::from(digit - b'0'), text), after)
                }
                [b'$', b'$', after @ ..] => (&b"$"[..], after),
                _ => rest.split_at(1),
            };
            out.extend_from_slice(piece);
            rest = after;
        }
    }
    out.extend_from_slice(&text[end..]);
    Ok(out)
}

fn length(value: &Value) -> usize {
    match value {
        Value::List(items) => items.len(),
        Value::Map(entries) => entries.len(),
        _ => value.text().chars().count(),
    }
}

fn slice(value: &Value, start: usize, end: usize) -> Value {
    match value {
        Value::List(items) => Value::List(items[start..end].to_vec()),
        _ => value.text().chars().take(end).skip(start).collect::<String>().into(),
    }
}

fn get(container: &Value, key: &Value) -> Result<Option<Value>> {
    Ok(match container {
        Value::None => None,
        Value::Map(entries) => {
            entries.iter().find(|entry| *entry.0.as_bytes() == *key.text()).map(|entry| entry.1.clone())
        }
        Value::List(items) => selection::position(key.integer()?, items.len()).map(|at| items[at].clone()),
        _ => selection::position(key.integer()?, length(container)).map(|at| slice(container, at, at + 1)),
    })
}
