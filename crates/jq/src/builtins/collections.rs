//! Builtins of arrays and objects.

use std::cmp::Ordering;

use super::Builtin::Native;
use super::Entry;
use crate::eval::Interpreter;
use crate::stop::{Guard, Result, describe, fail, type_error};
use crate::value::arithmetic::{self, mismatch};
use crate::value::order::{self, compare, sorted_positions};
use crate::value::{Object, Value, access};

pub(super) const BUILTINS: &[Entry] = &[
    ("type", 0, Native(|_, input, _| Ok(input.kind().into()))),
    ("not", 0, Native(|_, input, _| Ok((!input.is_truthy()).into()))),
    ("_is_container", 0, Native(|_, input, _| Ok(input.is_container().into()))),
    ("length", 0, Native(|_, input, _| length(&input))),
    (
        "keys",
        0,
        Native(|_, input, _| match input.as_object() {
            Some(object) => Ok(object.sorted_entries().into_iter().map(|(key, _)| key.clone().into()).collect()),
            None => keys(&input),
        }),
    ),
    ("keys_unsorted", 0, Native(|_, input, _| keys(&input))),
    ("has", 1, Native(|_, input, args| access::has(&input, &args[0]).map(Value::from))),
    (
        "contains",
        1,
        Native(|run, input, args| match order::same_rank(&input, &args[0]) {
            true => order::contains(run.guard, &input, &args[0]).map(Value::from),
            false => mismatch(&input, &args[0], "cannot have their containment checked"),
        }),
    ),
    (
        "setpath",
        2,
        Native(|run, mut input, args| {
            access::set_path(run.guard, &mut input, access::as_path(&args[0])?, args[1].clone()).map(|()| input)
        }),
    ),
    (
        "delpaths",
        1,
        Native(|run, mut input, args| match args[0].as_array() {
            Some(paths) => access::delete_paths(run.guard, &mut input, paths).map(|()| input),
            None => fail("Paths must be specified as an array"),
        }),
    ),
    ("to_entries", 0, Native(to_entries)),
    ("from_entries", 0, Native(from_entries)),
    (
        "add",
        0,
        Native(|run, input, _| {
            children(&input)?.try_fold(Value::Null, |sum, item| {
                run.guard.tick().and_then(|()| arithmetic::add(run.guard, sum, item))
            })
        }),
    ),
    ("flatten", 0, Native(|run, input, _| flatten(run.guard, &input, f64::INFINITY))),
    (
        "flatten",
        1,
        Native(|run, input, args| match args[0].as_f64() {
            Some(depth) if depth >= 0.0 => flatten(run.guard, &input, depth),
            _ => fail("flatten depth must not be negative"),
        }),
    ),
    (
        "reverse",
        0,
        Native(|run, input, _| match &input {
            Value::Array(items) => Ok(items.iter().rev().cloned().collect()),
            _ => match length(&input)?.as_f64() {
                Some(len) if len > 0.0 => access::index(run.guard, &input, &(len - 1.0).into()),
                _ => Ok(Vec::new().into()),
            },
        }),
    ),
    ("sort", 0, Native(|run, input, _| sorted(run.guard, sortable(&input)?, sortable(&input)?))),
    ("_sort_by", 1, Native(|run, input, args| sorted(run.guard, sortable_by(&input, &args[0])?, sortable(&args[0])?))),
    ("unique", 0, Native(|run, input, _| unique(run.guard, sortable(&input)?, sortable(&input)?))),
    (
        "_unique_by",
        1,
        Native(|run, input, args| unique(run.guard, sortable_by(&input, &args[0])?, sortable(&args[0])?)),
    ),
    (
        "_group_by",
        1,
        Native(|run, input, args| {
            let (items, groups) = (sortable_by(&input, &args[0])?, groups(run.guard, sortable(&args[0])?)?);
            Ok(groups.iter().map(|group| group.iter().map(|&at| items[at].clone()).collect()).collect())
        }),
    ),
    ("min", 0, Native(|run, input, _| extreme(run.guard, &input, &input, Ordering::is_lt))),
    ("max", 0, Native(|run, input, _| extreme(run.guard, &input, &input, Ordering::is_ge))),
    ("_min_by", 1, Native(|run, input, args| extreme(run.guard, &input, &args[0], Ordering::is_lt))),
    ("_max_by", 1, Native(|run, input, args| extreme(run.guard, &input, &args[0], Ordering::is_ge))),
    ("bsearch", 1, Native(binary_search)),
];

/// What `.[]` gives.
pub(super) fn children(value: &Value) -> Result<impl Iterator<Item = &Value>> {
    if value.is_container() { Ok(value.children()) } else { fail(format!("Cannot iterate over {}", describe(value))) }
}

fn length(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Bool(_) => return type_error(value, "has no length"),
        Value::Number(number) => number.abs().into(),
        Value::Literal(literal) => literal.with_sign(false),
        Value::String(text) => text.chars().count().into(),
        _ => value.child_count().into(),
    })
}

fn keys(value: &Value) -> Result<Value> {
    if value.is_container() {
        Ok((0..value.child_count()).map(|at| value.key_at(at)).collect())
    } else {
        type_error(value, "has no keys")
    }
}

fn to_entries(run: &Interpreter, input: Value, _: &[Value]) -> Result<Value> {
    if !input.is_container() {
        return keys(&input);
    }
    let entry =
        |(at, value): (usize, &Value)| Object::from_iter([("key", input.key_at(at)), ("value", value.clone())]).into();
    run.guard.collect(input.children().enumerate().map(entry))
}

fn from_entries(run: &Interpreter, input: Value, _: &[Value]) -> Result<Value> {
    let mut object = Object::default();
    for entry in children(&input)? {
        run.guard.tick()?;
        let field = |name: &str| access::index(run.guard, entry, &name.into());
        let key = ["Key", "name", "Name"]
            .into_iter()
            .try_fold(field("key")?, |key, name| if key.is_truthy() { Ok(key) } else { field(name) })?;
        let Value::String(key) = key else { return fail(format!("Cannot use {} as object key", describe(&key))) };
        object.insert(key, field(if access::has(entry, &"value".into())? { "value" } else { "Value" })?);
    }
    Ok(object.into())
}

fn flatten(guard: &Guard, value: &Value, depth: f64) -> Result<Value> {
    fn gather(guard: &Guard, value: &Value, depth: f64, flat: &mut Vec<Value>) -> Result<()> {
        guard.descend()?;
        children(value)?.try_for_each(|item| match item {
            Value::Array(_) if depth != 0.0 => gather(guard, item, depth - 1.0, flat),
            _ => guard.push(flat, item.clone()),
        })
    }
    let mut flat = Vec::new();
    gather(guard, value, depth, &mut flat).map(|()| flat.into())
}

fn sortable(value: &Value) -> Result<&[Value]> {
    value.as_array().map_or_else(|| type_error(value, "cannot be sorted, as it is not an array"), Ok)
}

fn sortable_by<'a>(value: &'a Value, keys: &Value) -> Result<&'a [Value]> {
    let items = value.as_array().filter(|items| items.len() == keys.child_count());
    items.map_or_else(|| mismatch(value, keys, "cannot be sorted, as they are not both arrays"), Ok)
}

/// The positions of `keys` in order. Keys of the usual kind, one-element arrays, are compared by that element.
fn key_order(guard: &Guard, keys: &[Value]) -> Result<Vec<usize>> {
    guard.reserve(size_of_val(keys) * 2)?;
    let single = |key: &Value| if let Some([only]) = key.as_array() { Some(only.clone()) } else { None };
    let singles: Option<Vec<_>> = keys.iter().map(single).collect();
    sorted_positions(guard, singles.as_deref().unwrap_or(keys))
}

/// `items` in the order of their `keys`, of which there are as many.
fn sorted(guard: &Guard, items: &[Value], keys: &[Value]) -> Result<Value> {
    Ok(key_order(guard, keys)?.into_iter().map(|at| items[at].clone()).collect())
}

/// The positions of equal keys, for each distinct key in ascending order.
pub(crate) fn groups(guard: &Guard, keys: &[Value]) -> Result<Vec<Vec<usize>>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for at in key_order(guard, keys)? {
        match groups.last_mut() {
            Some(group) if order::equal(guard, &keys[group[0]], &keys[at])? => group.push(at),
            _ => guard.push(&mut groups, vec![at])?,
        }
    }
    Ok(groups)
}

fn unique(guard: &Guard, items: &[Value], keys: &[Value]) -> Result<Value> {
    Ok(groups(guard, keys)?.iter().map(|group| items[group[0]].clone()).collect())
}

fn extreme(guard: &Guard, items: &Value, keys: &Value, wins: fn(Ordering) -> bool) -> Result<Value> {
    let (Some(_), Some(key_list)) = (items.as_array(), keys.as_array()) else {
        return mismatch(items, keys, "cannot be iterated over");
    };
    let mut best = 0;
    for (at, key) in key_list.iter().enumerate().skip(1) {
        if wins(compare(guard, key, &key_list[best])?) {
            best = at;
        }
    }
    Ok(items.child(best).cloned().unwrap_or_default())
}

fn binary_search(run: &Interpreter, input: Value, args: &[Value]) -> Result<Value> {
    let Some(items) = input.as_array() else { return type_error(&input, "cannot be searched from") };
    let (mut start, mut end) = (0, items.len());
    while start < end {
        let middle = start.midpoint(end);
        match compare(run.guard, &args[0], &items[middle])? {
            Ordering::Equal => return Ok(middle.into()),
            Ordering::Less => end = middle,
            Ordering::Greater => start = middle + 1,
        }
    }
    Ok((-1.0 - start as f64).into())
}
