//! TOML. An edited document is written by changing the original, so that its comments and layout stay.

use toml_edit::{Array, ArrayOfTables, Decor, DocumentMut, InlineTable, Item, RawString, Table, TableLike};

use super::scalar;
use crate::stop::{Guard, Result, fail};
use crate::value::order::equal;
use crate::value::{Object, Value, number};

/// `toml_edit` prints and drops recursively, and reads no deeper than this either.
const MAX_DEPTH: usize = 80;

fn parse(guard: &Guard, source: &str) -> Result<DocumentMut> {
    // Its tree is many times the size of the text.
    guard.reserve(source.len().saturating_mul(20))?;
    source.parse().or_else(|error| fail(format!("toml: {error}").trim_end()))
}

pub(super) fn read(guard: &Guard, source: &str) -> Result<Value> {
    Ok(from_table(parse(guard, source)?.as_table()))
}

fn from_table(table: &dyn TableLike) -> Value {
    table.iter().map(|(key, item)| (key, from_item(item))).collect::<Object>().into()
}

fn from_item(item: &Item) -> Value {
    match item {
        Item::None => Value::Null,
        Item::Value(value) => from_value(value),
        Item::Table(table) => from_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| from_table(table)).collect(),
    }
}

fn from_value(value: &toml_edit::Value) -> Value {
    let number = |text: String| number::parse(text.as_bytes()).unwrap_or_default();
    match value {
        toml_edit::Value::String(text) => text.value().as_str().into(),
        toml_edit::Value::Integer(integer) => number(integer.value().to_string()),
        toml_edit::Value::Float(float) => number(format!("{:?}", float.value())),
        toml_edit::Value::Boolean(flag) => (*flag.value()).into(),
        toml_edit::Value::Datetime(time) => time.value().to_string().into(),
        toml_edit::Value::Array(items) => items.iter().map(from_value).collect(),
        toml_edit::Value::InlineTable(table) => from_table(table),
    }
}

/// Writes `value`, as an edit of `original` if there is one.
pub(super) fn write(guard: &Guard, value: &Value, original: Option<&str>) -> Result<String> {
    let Some(object) = value.as_object() else {
        return Ok(format!(
            "{}\n",
            if value.is_container() {
                to_value(guard, value, 0)?.to_string()
            } else {
                scalar::spell(value).to_string()
            }
        ));
    };
    let mut document = parse(guard, original.unwrap_or_default())?;
    update_table(guard, document.as_table_mut(), object, false, 0)?;
    Ok(document.to_string())
}

fn check_depth(guard: &Guard, depth: usize) -> Result<()> {
    guard.descend()?;
    if depth > MAX_DEPTH { fail(format!("toml: nested deeper than {MAX_DEPTH} levels")) } else { Ok(()) }
}

fn update_table(guard: &Guard, table: &mut dyn TableLike, object: &Object, inline: bool, depth: usize) -> Result<()> {
    check_depth(guard, depth)?;
    let gone: Vec<String> =
        table.iter().filter(|(key, _)| object.field(key).is_none()).map(|(key, _)| key.to_owned()).collect();
    for key in gone {
        guard.tick()?;
        table.remove(&key);
    }
    for (key, value) in object.entries() {
        match table.get_mut(key) {
            Some(item) => update_item(guard, item, value, inline, depth + 1)?,
            None => _ = table.insert(key, to_item(guard, value, inline, depth + 1)?),
        }
    }
    Ok(())
}

fn is_table_array(items: &[Value]) -> bool {
    !items.is_empty() && items.iter().all(|item| item.as_object().is_some())
}

/// For each new element, the position of the old one that it continues: an equal one, else one that it replaces.
fn pair_up(guard: &Guard, old: &[Value], new: &[Value]) -> Result<Vec<Option<usize>>> {
    let mut free = vec![true; old.len()];
    let mut sources = Vec::new();
    for item in new {
        let mut source = None;
        for at in (0..old.len()).filter(|&at| free[at]) {
            guard.tick()?;
            if equal(guard, &old[at], item)? {
                source = Some(at);
                break;
            }
        }
        source.iter().for_each(|&at| free[at] = false);
        sources.push(source);
    }
    Ok(sources
        .into_iter()
        .enumerate()
        .map(|(at, source)| source.or((free.get(at) == Some(&true)).then_some(at)))
        .collect())
}

fn update_item(guard: &Guard, item: &mut Item, value: &Value, inline: bool, depth: usize) -> Result<()> {
    match (&mut *item, value) {
        (Item::Table(table), Value::Object(object)) => update_table(guard, table, object, false, depth)?,
        (Item::Value(old), _) => update_value(guard, old, value, depth)?,
        (Item::ArrayOfTables(tables), Value::Array(items)) if is_table_array(items) => {
            let old: Vec<_> = tables.iter().map(|table| from_table(table)).collect();
            let sources = pair_up(guard, &old, items)?;
            // Tables are printed in the order of their remembered positions, which a reordering would contradict.
            if !sources.iter().flatten().is_sorted() {
                return fail(
                    "toml: an array of tables cannot be reordered without losing its layout; convert it with -o json first",
                );
            }
            let mut updated = ArrayOfTables::new();
            for (object, source) in items.iter().filter_map(Value::as_object).zip(sources) {
                let mut table = source.and_then(|at| tables.get(at)).cloned().unwrap_or_default();
                update_table(guard, &mut table, object, false, depth + 1)?;
                updated.push(table);
            }
            *tables = updated;
        }
        _ => *item = to_item(guard, value, inline, depth)?,
    }
    Ok(())
}

fn update_value(guard: &Guard, old: &mut toml_edit::Value, value: &Value, depth: usize) -> Result<()> {
    let before = from_value(old);
    match (&mut *old, value) {
        _ if equal(guard, &before, value)? => {}
        (toml_edit::Value::InlineTable(table), Value::Object(object)) => {
            update_table(guard, table, object, true, depth)?;
            table.fmt();
        }
        (toml_edit::Value::Array(array), Value::Array(items)) => {
            update_array(guard, array, before.as_array().unwrap_or_default(), items, depth)?;
        }
        _ => {
            let decor = old.decor().clone();
            *old = to_value(guard, value, depth)?;
            *old.decor_mut() = decor;
        }
    }
    Ok(())
}

fn update_array(guard: &Guard, array: &mut Array, old: &[Value], new: &[Value], depth: usize) -> Result<()> {
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or_default().to_owned();
    let elements: Vec<_> = array.iter().cloned().collect();
    let closing = text(elements.last().and_then(|last| last.decor().suffix())) + &text(Some(array.trailing()));
    let gaps: Vec<_> = elements.iter().map(|element| text(element.decor().prefix())).chain([closing]).collect();
    let has_lines = gaps.iter().any(|gap| gap.contains('\n'));
    // A gap's first line ends the line of the element before it, and the rest leads up to the element after it.
    let halves = |at: usize| gaps[at].split_at(gaps[at].find('\n').unwrap_or(0));
    let last_lead = halves(elements.len().saturating_sub(1)).1;
    let new_lead = &last_lead[last_lead.rfind('\n').unwrap_or(0)..];
    let mut line_end = halves(0).0;
    array.clear();
    for (at, (item, source)) in new.iter().zip(pair_up(guard, old, new)?).enumerate() {
        let mut element = source.map_or_else(|| to_value(guard, item, depth + 1), |at| Ok(elements[at].clone()))?;
        update_value(guard, &mut element, item, depth + 1)?;
        if has_lines {
            let lead = source.map_or(new_lead, |at| halves(at).1);
            let lead = if line_end.is_empty() || lead.starts_with('\n') { lead } else { "\n" };
            let suffix =
                if source == elements.len().checked_sub(1) { String::new() } else { text(element.decor().suffix()) };
            *element.decor_mut() = Decor::new([line_end, lead].concat(), suffix);
            line_end = source.map_or("", |at| halves(at + 1).0);
        } else if source != Some(at) {
            element.decor_mut().clear();
        }
        array.push_formatted(element);
    }
    if has_lines {
        let lead = halves(elements.len()).1;
        array
            .set_trailing([line_end, if line_end.is_empty() || lead.starts_with('\n') { lead } else { "\n" }].concat());
    }
    Ok(())
}

fn to_item(guard: &Guard, value: &Value, inline: bool, depth: usize) -> Result<Item> {
    let to_table = |object: &Object| {
        let mut table = Table::new();
        table.set_implicit(!object.is_empty());
        update_table(guard, &mut table, object, false, depth).map(|()| table)
    };
    Ok(match value {
        Value::Object(object) if !inline => Item::Table(to_table(object)?),
        Value::Array(items) if !inline && is_table_array(items) => {
            Item::ArrayOfTables(items.iter().filter_map(Value::as_object).map(to_table).collect::<Result<_>>()?)
        }
        _ => Item::Value(to_value(guard, value, depth)?),
    })
}

fn to_value(guard: &Guard, value: &Value, depth: usize) -> Result<toml_edit::Value> {
    check_depth(guard, depth)?;
    Ok(match value {
        Value::Null => return fail("toml: there is no way to write null; delete the entry or give it a value"),
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => (&**text).into(),
        Value::Number(_) | Value::Literal(_) => match scalar::spell(value).parse::<i64>() {
            Ok(integer) => integer.into(),
            Err(_) => value.as_f64().unwrap_or_default().into(),
        },
        Value::Array(items) => {
            items.iter().map(|item| to_value(guard, item, depth + 1)).collect::<Result<Array>>()?.into()
        }
        Value::Object(object) => {
            let mut table = InlineTable::new();
            update_table(guard, &mut table, object, true, depth)?;
            table.into()
        }
    })
}
