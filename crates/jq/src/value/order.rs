//! Equality, order and containment. Shared structure can make these arbitrarily slow, so they can be interrupted.

use std::cmp::Ordering;

use super::Value;
use crate::stop::{Guard, Result};

fn rank(value: &Value) -> u8 {
    match value {
        Value::Null => 0,
        Value::Bool(flag) => 1 + u8::from(*flag),
        Value::Number(_) | Value::Literal(_) => 3,
        Value::String(_) => 4,
        Value::Array(_) => 5,
        Value::Object(_) => 6,
    }
}

/// Whether the two are of one type, counting `true` and `false` as different types as jq does.
pub(crate) fn same_rank(a: &Value, b: &Value) -> bool {
    rank(a) == rank(b)
}

/// jq's order of all values. NaN is below every number, itself included.
#[inline]
pub(crate) fn compare(guard: &Guard, a: &Value, b: &Value) -> Result<Ordering> {
    let numbers =
        |a: f64, b: f64| a.partial_cmp(&b).unwrap_or(if a.is_nan() { Ordering::Less } else { Ordering::Greater });
    Ok(match (a, b) {
        (Value::Number(a), Value::Number(b)) => numbers(*a, *b),
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Number(a), Value::Literal(b)) => numbers(*a, b.value),
        (Value::Literal(a), Value::Number(b)) => numbers(a.value, *b),
        (Value::Literal(a), Value::Literal(b)) => numbers(a.value, b.value).then_with(|| a.break_tie(b)),
        (Value::Array(_), Value::Array(_)) | (Value::Object(_), Value::Object(_)) => compare_containers(guard, a, b)?,
        _ => rank(a).cmp(&rank(b)),
    })
}

fn compare_containers(guard: &Guard, a: &Value, b: &Value) -> Result<Ordering> {
    guard.descend()?;
    let first_difference = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
        pairs.map(|(a, b)| compare(guard, a, b)).find(|order| !matches!(order, Ok(Ordering::Equal))).transpose()
    };
    let order = if let (Value::Object(a), Value::Object(b)) = (a, b) {
        let (a, b) = (a.sorted_entries(), b.sorted_entries());
        match a.iter().map(|entry| &entry.0).cmp(b.iter().map(|entry| &entry.0)) {
            Ordering::Equal => first_difference(&mut a.iter().zip(&b).map(|(a, b)| (&a.1, &b.1)))?,
            order => Some(order),
        }
    } else {
        first_difference(&mut a.children().zip(b.children()))?
    };
    Ok(order.unwrap_or_else(|| a.child_count().cmp(&b.child_count())))
}

/// jq's `==`.
pub(crate) fn equal(guard: &Guard, a: &Value, b: &Value) -> Result<bool> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Ok(a == b),
        _ if !a.is_container() || !same_rank(a, b) => Ok(compare(guard, a, b)?.is_eq()),
        _ if a.is_identical(b) => Ok(true),
        _ if a.child_count() != b.child_count() => Ok(false),
        (Value::Object(a), Value::Object(b)) => {
            guard.descend()?;
            all(a.entries(), |(key, a)| b.get(key).map_or(Ok(false), |b| equal(guard, a, b)))
        }
        _ => {
            guard.descend()?;
            all(a.children().zip(b.children()), |(a, b)| equal(guard, a, b))
        }
    }
}

/// jq's `contains`.
pub(crate) fn contains(guard: &Guard, whole: &Value, part: &Value) -> Result<bool> {
    guard.descend()?;
    match (whole, part) {
        (Value::String(whole), Value::String(part)) => Ok(whole.contains(&**part)),
        (Value::Object(whole), Value::Object(part)) => {
            all(part.entries(), |(key, part)| whole.get(key).map_or(Ok(false), |whole| contains(guard, whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            all(part.iter(), |part| Ok(!all(whole.iter(), |whole| Ok(!contains(guard, whole, part)?))?))
        }
        _ => equal(guard, whole, part),
    }
}

/// `Iterator::all` for a test that can fail.
pub(crate) fn all<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        if !test(item)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The positions of `keys` in stable ascending order.
///
/// A merge sort of our own, because the standard one can neither be interrupted nor bear NaN's inconsistent order.
pub(crate) fn sorted_positions(guard: &Guard, keys: &[Value]) -> Result<Vec<usize>> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    let mut merged = Vec::with_capacity(keys.len());
    let mut width = 1;
    while width < keys.len() {
        for pair in order.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) {
                guard.tick()?;
                if compare(guard, &keys[*a], &keys[*b])?.is_le() {
                    merged.push(*a);
                    left = left_rest;
                } else {
                    merged.push(*b);
                    right = right_rest;
                }
            }
            merged.extend_from_slice(left);
            merged.extend_from_slice(right);
        }
        std::mem::swap(&mut order, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(order)
}
