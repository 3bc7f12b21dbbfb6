//! The arithmetic operators. They take the left side by value, to extend it in place when it is not shared.

use std::rc::Rc;

use super::order::{all, equal};
use super::{Object, Value};
use crate::stop::{Guard, Result, describe, fail, type_error};

/// The error for two values that an operation cannot combine.
pub(crate) fn mismatch<T>(a: &Value, b: &Value, problem: &str) -> Result<T> {
    fail(format!("{} and {} {problem}", describe(a), describe(b)))
}

fn numbers(a: &Value, b: &Value) -> Option<(f64, f64)> {
    a.as_f64().zip(b.as_f64())
}

pub(crate) fn add(guard: &Guard, mut a: Value, b: &Value) -> Result<Value> {
    match (&mut a, b) {
        (Value::Number(a), Value::Number(b)) => *a += b,
        (Value::Null, _) => return Ok(b.clone()),
        (_, Value::Null) => {}
        (Value::String(a), Value::String(b)) => {
            guard.grow(a.len(), b.len())?;
            a.push(b);
        }
        (Value::Array(a), Value::Array(b)) => {
            guard.grow(a.len() * size_of::<Value>(), b.len() * size_of::<Value>())?;
            Rc::make_mut(a).extend_from_slice(b);
        }
        (Value::Object(a), Value::Object(b)) => {
            let a = Rc::make_mut(a);
            b.entries().iter().for_each(|(key, value)| a.insert(key.clone(), value.clone()));
        }
        _ => return numbers(&a, b).map_or_else(|| mismatch(&a, b, "cannot be added"), |(a, b)| Ok((a + b).into())),
    }
    Ok(a)
}

pub(crate) fn subtract(guard: &Guard, mut a: Value, b: &Value) -> Result<Value> {
    if let Some((a, b)) = numbers(&a, b) {
        return Ok((a - b).into());
    }
    let (Value::Array(items), Value::Array(unwanted)) = (&mut a, b) else {
        return mismatch(&a, b, "cannot be subtracted");
    };
    let mut doomed = Vec::new();
    for (at, item) in items.iter().enumerate() {
        if !all(unwanted.iter(), |other| guard.tick().and_then(|()| Ok(!equal(guard, item, other)?)))? {
            doomed.push(at);
        }
    }
    super::remove_positions(&mut Rc::make_mut(items).items, &doomed);
    Ok(a)
}

pub(crate) fn multiply(guard: &Guard, mut a: Value, b: &Value) -> Result<Value> {
    if let Some((a, b)) = numbers(&a, b) {
        return Ok((a * b).into());
    }
    if let Some((text, times)) = a.as_str().zip(b.as_f64()).or(b.as_str().zip(a.as_f64())) {
        if times < 0.0 || times.is_nan() {
            return Ok(Value::Null);
        }
        let size = text.len().saturating_mul(times as usize);
        if size >= i32::MAX as usize {
            return fail("Repeat string result too long");
        }
        guard.reserve(size)?;
        return Ok(text.repeat(times as usize).into());
    }
    let (Value::Object(target), Value::Object(source)) = (&mut a, b) else {
        return mismatch(&a, b, "cannot be multiplied");
    };
    merge(guard, Rc::make_mut(target), source)?;
    Ok(a)
}

fn merge(guard: &Guard, target: &mut Object, source: &Object) -> Result<()> {
    guard.descend()?;
    for (key, value) in source.entries() {
        match (target.slot(key), value) {
            (Value::Object(target), Value::Object(source)) => merge(guard, Rc::make_mut(target), source)?,
            (slot, _) => *slot = value.clone(),
        }
    }
    Ok(())
}

pub(crate) fn divide(guard: &Guard, a: Value, b: &Value) -> Result<Value> {
    match (numbers(&a, b), a.as_str().zip(b.as_str())) {
        (Some((_, 0.0)), _) => mismatch(&a, b, "cannot be divided because the divisor is zero"),
        (Some((a, b)), _) => Ok((a / b).into()),
        (_, Some((text, separator))) => split(guard, text, separator),
        _ => mismatch(&a, b, "cannot be divided"),
    }
}

pub(crate) fn split(guard: &Guard, text: &str, separator: &str) -> Result<Value> {
    if separator.is_empty() || text.is_empty() {
        guard.collect(text.chars().map(|c| Value::from(&*c.encode_utf8(&mut [0; 4]))))
    } else {
        guard.collect(text.split(separator).map(Value::from))
    }
}

pub(crate) fn remainder(_: &Guard, a: Value, b: &Value) -> Result<Value> {
    match numbers(&a, b) {
        None => mismatch(&a, b, "cannot be divided (remainder)"),
        Some((a, b)) if a.is_nan() || b.is_nan() => Ok(f64::NAN.into()),
        Some((_, divisor)) if divisor as i64 == 0 => {
            mismatch(&a, b, "cannot be divided (remainder) because the divisor is zero")
        }
        Some((a, b)) => Ok(((a as i64).wrapping_rem(b as i64) as f64).into()),
    }
}

pub(crate) fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Number(number) => Ok((0.0 - number).into()),
        Value::Literal(literal) => Ok(literal.with_sign(literal.value.is_sign_positive())),
        _ => type_error(value, "cannot be negated"),
    }
}
