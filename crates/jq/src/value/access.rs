//! Reading, writing and deleting by key, index, slice and path.

use std::ops::Range;
use std::rc::Rc;

use super::order::{all, equal, sorted_positions};
use super::{Object, Value};
use crate::stop::{Guard, Result, describe, fail};

const MAX_INDEX: usize = i32::MAX as usize >> 2;

fn cannot_index<T>(target: &Value, key: &Value) -> Result<T> {
    fail(format!("Cannot index {} with {}", target.kind(), describe(key)))
}

/// The position that an index means, counting from the end if it is negative.
pub(super) fn position(index: f64, len: usize) -> Option<usize> {
    let index = (!index.is_nan()).then_some(index as i64)?;
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
}

fn slice_range(slice: &Object, len: usize) -> Result<Range<usize>> {
    let len = len as f64;
    let bound = |name, default| match slice.field(name).map(|bound| (bound.is_null(), bound.as_f64())) {
        Some((true, _)) => Ok(default),
        Some((_, Some(bound))) if bound.is_nan() => Ok(default),
        Some((_, Some(bound))) => Ok(if bound < 0.0 { bound + len } else { bound }.clamp(0.0, len)),
        _ => fail("Array/string slice indices must be integers"),
    };
    let start = bound("start", 0.0)? as usize;
    Ok(start..(bound("end", len)?.ceil() as usize).max(start))
}

fn slice_text<'a>(text: &'a str, slice: &Object) -> Result<&'a str> {
    if text.is_ascii() {
        return Ok(&text[slice_range(slice, text.len())?]);
    }
    let range = slice_range(slice, text.chars().count())?;
    let offset = |text: &str, count| text.char_indices().nth(count).map_or(text.len(), |(offset, _)| offset);
    let rest = &text[offset(text, range.start)..];
    Ok(&rest[..offset(rest, range.len())])
}

/// `target[key]`.
pub(crate) fn index(guard: &Guard, target: &Value, key: &Value) -> Result<Value> {
    Ok(match (target, key, key.as_f64()) {
        (Value::Object(object), Value::String(key), _) => object.get(key).cloned().unwrap_or_default(),
        (Value::Array(items), _, Some(index)) => {
            position(index, items.len()).and_then(|at| items.get(at)).cloned().unwrap_or_default()
        }
        (Value::Null, Value::String(_) | Value::Object(_), _) | (Value::Null, _, Some(_)) => Value::Null,
        (Value::Array(items), Value::Object(slice), _) => items[slice_range(slice, items.len())?].to_vec().into(),
        (Value::String(text), Value::Object(slice), _) => slice_text(text, slice)?.into(),
        (Value::Array(items), Value::Array(run), _) => occurrences(guard, items, run)?,
        _ => return cannot_index(target, key),
    })
}

fn occurrences(guard: &Guard, items: &[Value], run: &[Value]) -> Result<Value> {
    let mut found = Vec::new();
    if !run.is_empty() {
        for (at, window) in items.windows(run.len()).enumerate() {
            if all(window.iter().zip(run), |(a, b)| guard.tick().and_then(|()| equal(guard, a, b)))? {
                found.push(at.into());
            }
        }
    }
    Ok(found.into())
}

pub(crate) fn has(target: &Value, key: &Value) -> Result<bool> {
    match (target, key, key.as_f64()) {
        (Value::Null, ..) => Ok(false),
        (Value::Object(object), Value::String(key), _) => Ok(object.get(key).is_some()),
        (Value::Array(items), _, Some(index)) => Ok(index > -1.0 && index < items.len() as f64),
        _ => fail(format!("Cannot check whether {} has a {} key", target.kind(), key.kind())),
    }
}

pub(crate) fn as_path(path: &Value) -> Result<&[Value]> {
    path.as_array().map_or_else(|| fail("Path must be specified as an array"), Ok)
}

pub(crate) fn get_path(guard: &Guard, root: &Value, path: &[Value]) -> Result<Value> {
    path.iter().try_fold(root.clone(), |value, key| index(guard, &value, key))
}

/// The place of `target[key]`, made if it is missing. A slice has no place of its own.
fn slot<'a>(guard: &Guard, target: &'a mut Value, key: &Value) -> Result<&'a mut Value> {
    match (&*target, key) {
        (Value::Null, Value::String(_)) => *target = Object::default().into(),
        (Value::Null, Value::Number(_) | Value::Literal(_)) => *target = Vec::new().into(),
        _ => {}
    }
    match (target, key, key.as_f64()) {
        (Value::Object(object), Value::String(key), _) => Ok(Rc::make_mut(object).slot(key)),
        (Value::Array(_), _, Some(index)) if index.is_nan() => fail("Cannot set array element at NaN index"),
        (Value::Array(items), _, Some(index)) => {
            let Some(at) = position(index, items.len()) else { return fail("Out of bounds negative array index") };
            if at > MAX_INDEX {
                return fail("Array index too large");
            }
            let items = Rc::make_mut(items);
            if at >= items.len() {
                guard.grow(
                    items.len() * size_of::<Value>(),
                    (at + 1 - items.len()).saturating_mul(size_of::<Value>()),
                )?;
                items.resize(at + 1, Value::Null);
            }
            Ok(&mut items[at])
        }
        (Value::Array(_), Value::Array(_), _) => fail("Cannot update field at array index of array"),
        (target, ..) => cannot_index(target, key),
    }
}

fn set_slice(guard: &Guard, target: &mut Value, slice: &Object, value: &Value) -> Result<()> {
    if target.is_null() {
        *target = Vec::new().into();
    }
    let Value::Array(items) = target else { return fail("Cannot update string slices") };
    let range = slice_range(slice, items.len())?;
    let Value::Array(replacement) = value else {
        return fail("A slice of an array can only be assigned another array");
    };
    guard.grow(items.len() * size_of::<Value>(), replacement.len() * size_of::<Value>())?;
    Rc::make_mut(items).splice(range, replacement.iter().cloned());
    Ok(())
}

/// Calls `change` on the place that `path` names, making the containers on the way to it.
pub(crate) fn update_path(
    guard: &Guard,
    mut target: &mut Value,
    path: &[Value],
    change: &mut dyn FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    for (at, key) in path.iter().enumerate() {
        if let Value::Object(slice) = key {
            guard.descend()?;
            let mut part = index(guard, target, key)?;
            update_path(guard, &mut part, &path[at + 1..], change)?;
            return set_slice(guard, target, slice, &part);
        }
        target = slot(guard, target, key)?;
    }
    change(target)
}

pub(crate) fn set_path(guard: &Guard, root: &mut Value, path: &[Value], mut value: Value) -> Result<()> {
    update_path(guard, root, path, &mut |place| {
        *place = std::mem::take(&mut value);
        Ok(())
    })
}

/// The place that `path` names, if it exists already and no slice is involved.
pub(crate) fn existing_place<'a>(root: &'a mut Value, path: &[Value]) -> Option<&'a mut Value> {
    path.iter().try_fold(root, |target, key| match (target, key) {
        (Value::Object(object), Value::String(key)) => Rc::make_mut(object).get_mut(key),
        (Value::Array(items), _) => position(key.as_f64()?, items.len()).and_then(|at| Rc::make_mut(items).get_mut(at)),
        _ => None,
    })
}

/// Deletes all the paths at once: each is understood against the value as it was.
pub(crate) fn delete_paths(guard: &Guard, root: &mut Value, paths: &[Value]) -> Result<()> {
    let mut sorted = Vec::with_capacity(paths.len());
    for at in sorted_positions(guard, paths)? {
        match paths[at].as_array() {
            Some(path) => sorted.push(path),
            None => return fail(format!("Path must be specified as array, not {}", paths[at].kind())),
        }
    }
    match sorted.first() {
        None => {}
        Some([]) => *root = Value::Null,
        Some(_) => delete_sorted(guard, root, &sorted, 0)?,
    }
    Ok(())
}

/// Every path is longer than `depth`, and all agree before it.
fn delete_sorted(guard: &Guard, target: &mut Value, mut paths: &[&[Value]], depth: usize) -> Result<()> {
    let mut doomed = Vec::new();
    while let Some(first) = paths.first() {
        guard.descend()?;
        let key = &first[depth];
        let mut count = 1;
        while count < paths.len() && equal(guard, key, &paths[count][depth])? {
            count += 1;
        }
        let (group, rest) = paths.split_at(count);
        paths = rest;
        if group.iter().any(|path| path.len() == depth + 1) {
            doomed.push(key);
        } else if !index(guard, target, key)?.is_null() {
            let path = std::slice::from_ref(key);
            update_path(guard, target, path, &mut |child| delete_sorted(guard, child, group, depth + 1))?;
        }
    }
    if doomed.is_empty() { Ok(()) } else { delete_keys(guard, target, &doomed) }
}

fn delete_keys(guard: &Guard, target: &mut Value, keys: &[&Value]) -> Result<()> {
    let mut positions = Vec::new();
    for key in keys {
        match (&*target, key, key.as_f64()) {
            (Value::Null, ..) => {}
            (Value::Object(object), Value::String(key), _) => positions.extend(object.position(key)),
            (Value::Object(_), ..) => return fail(format!("Cannot delete {} field of object", key.kind())),
            (Value::Array(items), _, Some(index)) => positions.extend(position(index, items.len())),
            (Value::Array(items), Value::Object(slice), _) => {
                guard.reserve((positions.len() + items.len()) * size_of::<usize>())?;
                positions.extend(slice_range(slice, items.len())?);
            }
            (Value::Array(_), ..) => return fail(format!("Cannot delete {} element of array", key.kind())),
            _ => return fail(format!("Cannot delete fields from {}", target.kind())),
        }
    }
    positions.sort_unstable();
    positions.dedup();
    match target {
        Value::Object(object) => Rc::make_mut(object).remove_positions(&positions),
        Value::Array(items) => super::remove_positions(&mut Rc::make_mut(items).items, &positions),
        _ => {}
    }
    Ok(())
}
