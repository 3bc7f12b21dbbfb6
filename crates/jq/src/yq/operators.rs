//! Where yq's operators differ from jq's: they are lenient about types, and strings can be patterns.

use std::rc::Rc;

use sunaba_text::glob;

use super::format::scalar;
use crate::lang::Operator;
use crate::stop::{Guard, Result, fail};
use crate::value::{Value, arithmetic, order};

/// yq's version of a binary operator, if it has its own.
pub(crate) fn operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => add,
        "==" => |guard, a, b| equal(guard, &a, b).map(Value::from),
        "!=" => |guard, a, b| equal(guard, &a, b).map(|equal| (!equal).into()),
        "<" => |guard, a, b| Ok((comparable(&a, b) && order::compare(guard, &a, b)?.is_lt()).into()),
        "<=" => |guard, a, b| Ok((comparable(&a, b) && order::compare(guard, &a, b)?.is_le()).into()),
        ">" => |guard, a, b| Ok((comparable(&a, b) && order::compare(guard, &a, b)?.is_gt()).into()),
        ">=" => |guard, a, b| Ok((comparable(&a, b) && order::compare(guard, &a, b)?.is_ge()).into()),
        _ => return merge_operator(&symbol.strip_prefix('*')?.replace('c', "")),
    })
}

fn merge_operator(flags: &str) -> Option<Operator> {
    macro_rules! choose {
        ($($flags:literal)*) => {
            $(if flags.len() == $flags.len() && $flags.chars().all(|flag| flags.contains(flag)) {
                return Some(|guard, a, b| multiply(guard, a, b, $flags));
            })*
        };
    }
    choose!("" "+" "d" "?" "n" "+?" "+n" "d?" "dn");
    None
}

/// Null is neither less nor greater than anything else.
fn comparable(a: &Value, b: &Value) -> bool {
    a.is_null() == b.is_null()
}

/// Matches with `*` and `?` as the only special characters.
fn matches(pattern: &str, text: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern == text;
    }
    glob::matches(
        pattern.replace('\\', "\\\\").replace('[', "\\[").as_bytes(),
        text.as_bytes(),
        glob::Options::default(),
    )
}

fn equal(guard: &Guard, a: &Value, b: &Value) -> Result<bool> {
    let is_text = a.as_str().is_some() || b.as_str().is_some();
    if is_text && !a.is_container() && !b.is_container() && !a.is_null() && !b.is_null() {
        return Ok(matches(&scalar::spell(b), &scalar::spell(a)));
    }
    order::equal(guard, a, b)
}

fn add(guard: &Guard, a: Value, b: &Value) -> Result<Value> {
    match (&a, b) {
        (Value::Null, _) | (_, Value::Null) | (Value::Array(_), Value::Array(_)) => arithmetic::add(guard, a, b),
        (Value::Array(_), _) => arithmetic::add(guard, a, &vec![b.clone()].into()),
        (Value::String(_), other) | (other, Value::String(_)) if !other.is_container() => {
            arithmetic::add(guard, scalar::spell(&a).into(), &scalar::spell(b).into())
        }
        _ => arithmetic::add(guard, a, b),
    }
}

fn multiply(guard: &Guard, mut a: Value, b: &Value, flags: &str) -> Result<Value> {
    match (&a, b) {
        (_, Value::Null) => Ok(a),
        (Value::Null, _) if b.is_container() => Ok(b.clone()),
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => {
            merge(guard, &mut a, b, flags).map(|()| a)
        }
        _ => arithmetic::multiply(guard, a, b),
    }
}

/// Flags: `+` appends arrays, `d` merges them by position, `?` changes only existing keys, `n` adds only new ones.
fn merge(guard: &Guard, target: &mut Value, source: &Value, flags: &str) -> Result<()> {
    guard.descend()?;
    let keeps_old = flags.contains('n') && !target.is_null();
    match (&mut *target, source) {
        (Value::Object(object), Value::Object(entries)) => {
            let object = Rc::make_mut(object);
            for (key, value) in entries.entries() {
                if let Some(old) = object.get_mut(key) {
                    merge(guard, old, value, flags)?;
                } else if !flags.contains('?') {
                    object.insert(key.clone(), value.clone());
                    if let Some(note) = source.note(&key.clone().into()) {
                        Rc::make_mut(object.layout.get_or_insert_default()).entries.insert(key.clone(), note.clone());
                    }
                }
            }
        }
        (Value::Array(_), Value::Array(_)) if flags.contains('+') => {
            *target = arithmetic::add(guard, std::mem::take(target), source)?
        }
        (Value::Array(items), Value::Array(others)) if flags.contains('d') => {
            let items = Rc::make_mut(items);
            let len = items.len().max(others.len());
            items.resize(len, Value::Null);
            items.iter_mut().zip(others.iter()).try_for_each(|(item, other)| merge(guard, item, other, flags))?;
        }
        _ if keeps_old => {}
        _ => *target = source.clone(),
    }
    Ok(())
}

/// The keys that `target[key]` selects, where that is not simply `key`. A scalar has none.
pub(crate) fn keys_meant(guard: &Guard, target: &Value, key: &Value) -> Result<Option<Vec<Value>>> {
    Ok(match (target, key) {
        (Value::Null | Value::String(_), Value::Object(_)) => None,
        (Value::Object(object), Value::String(pattern)) if pattern.contains(['*', '?']) => {
            let mut keys = Vec::new();
            for (key, _) in object.entries().iter().filter(|(key, _)| matches(pattern, key)) {
                guard.push(&mut keys, key.clone().into())?;
            }
            Some(keys).filter(|keys| !keys.is_empty() || !pattern.starts_with('*') && !pattern.ends_with('*'))
        }
        (Value::Object(_), Value::Bool(_) | Value::Number(_) | Value::Literal(_)) => {
            Some(vec![scalar::spell(key).into()])
        }
        (Value::Array(items), Value::String(name)) => match name.parse::<i32>() {
            Ok(index) => Some(vec![f64::from(index).into()]),
            Err(_) if **name == *"*" => Some((0..items.len()).map(Value::from).collect()),
            Err(_) => return fail(format!("cannot index array with '{name}'")),
        },
        (Value::Null | Value::Array(_) | Value::Object(_), _) => None,
        _ => Some(Vec::new()),
    })
}
