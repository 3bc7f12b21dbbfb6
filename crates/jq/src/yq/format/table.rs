//! CSV and TSV: an array of objects, whose keys are the header.

use super::{Settings, scalar};
use crate::stop::{Guard, Result, fail};
use crate::value::layout::{Look, Note};
use crate::value::{Object, Str, Value};

const TITLE_HINT: &str = "if the first line is a title, drop it with tail -n +2";

/// Refuses a header that would lose cells, or that is none.
fn check_header(header: &[Str]) -> Result<()> {
    let mut seen = foldhash::HashSet::default();
    if header.len() > 1 && header[1..].iter().all(|name| name.is_empty()) {
        return fail(format!("only the first column has a name; {TITLE_HINT}"));
    }
    match header.iter().find(|name| !seen.insert(&***name)) {
        Some(name) => fail(format!("the header has the column {:?} twice, and one would be lost", &**name)),
        None => Ok(()),
    }
}

/// The separator that a file which has no commas seems to have instead.
fn other_separator(source: &str) -> Option<char> {
    let mut lines = source.lines().filter(|line| !line.is_empty());
    let (first, second) = (lines.next()?, lines.next().unwrap_or_default());
    let is_bare = |line: &str, separator| line.split('"').step_by(2).any(|outside| outside.contains(separator));
    let is_used = |&separator: &char| {
        is_bare(first, separator)
            || is_bare(second, separator) && lines.clone().take(20).all(|line| is_bare(line, separator))
    };
    [';', '\t'].into_iter().find(is_used).filter(|_| !is_bare(first, ','))
}

/// Whether reading `text` as a number would drop part of what may be a code or a telephone number.
fn is_code(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    text.starts_with('+') && !text.contains('.')
        || text.contains('_')
        || matches!(unsigned, [b'0', next, ..] if !b".eE".contains(next))
}

pub(super) fn read(guard: &Guard, settings: &Settings, source: &str, separator: Option<u8>) -> Result<Value> {
    if separator.is_none()
        && let Some(other) = other_separator(source)
    {
        let other = other.escape_default();
        return fail(format!(
            "its cells seem to be separated by '{other}': pass --csv-separator '{other}', or ',' if they are not"
        ));
    }
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator.unwrap_or(b',')).has_headers(false).flexible(true).from_reader(source.as_bytes());
    let (mut record, mut header, mut rows) = (csv::StringRecord::new(), Vec::<Str>::new(), Vec::new());
    while reader.read_record(&mut record).or_else(|error| fail(error.to_string()))? {
        guard.tick()?;
        if header.is_empty() {
            header = record.iter().map(Str::from).collect();
            check_header(&header)?;
            continue;
        }
        if record.len() != header.len() {
            let line = record.position().map_or(0, csv::Position::line);
            let hint = if rows.is_empty() { format!("; {TITLE_HINT}") } else { String::new() };
            return fail(format!("line {line} has {} cells, but the header has {}{hint}", record.len(), header.len()));
        }
        let cell = |text: &str| match text.as_bytes() {
            [b'[' | b'{', ..] if settings.csv_auto_parse => {
                super::read_yaml_value(guard, text).unwrap_or_else(|_| text.into())
            }
            _ if is_code(text) => text.into(),
            _ => scalar::resolve(text),
        };
        let mut row = Value::from(header.iter().cloned().zip(record.iter().map(cell)).collect::<Object>());
        // Cells such as `TRUE` and empty ones are written back as they were.
        for (key, text) in header.iter().zip(&record) {
            let value = row.as_object().and_then(|row| row.get(key)).cloned().unwrap_or_default();
            if value.as_str().is_none()
                && !value.is_container()
                && *scalar::spell(&value) != *text
                && let Some(layout) = row.layout_mut()
            {
                layout
                    .entries
                    .insert(key.clone(), Note::new(value, Look { text: Some(text.into()), ..Look::default() }));
            }
        }
        guard.push(&mut rows, row)?;
    }
    Ok(rows.into())
}

pub(super) fn write(guard: &Guard, value: &Value, separator: u8) -> Result<String> {
    let Some(rows) = value.as_array() else {
        return match value {
            Value::Object(_) => fail("csv encoding only works for arrays, got: !!map"),
            _ => Ok(format!("{}\n", scalar::spell(value))),
        };
    };
    let mut writer = csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
    let mut write_row = |row: &Value, keys: &mut dyn Iterator<Item = Value>| {
        let cell = |key: Value| match crate::value::access::index(guard, row, &key)? {
            cell if cell.is_container() => {
                fail("csv encoding only works for arrays of scalars, or of flat objects or arrays")
            }
            _ if !crate::value::access::has(row, &key)? => Ok(Str::default()),
            cell => Ok(super::source_text(&cell, row.note(&key))),
        };
        let cells = keys.map(cell).collect::<Result<Vec<Str>>>()?;
        guard.tick()?;
        guard.grow(writer.get_ref().len(), cells.iter().map(|cell| cell.len()).sum())?;
        writer.write_record(cells.iter().map(|cell| cell.as_bytes())).or_else(|error| fail(error.to_string()))
    };
    let positions = |row: &Value| (0..row.child_count()).map(Value::from);
    match rows.first() {
        None => {}
        Some(Value::Object(_)) => {
            let entries = rows.iter().filter_map(Value::as_object).flat_map(Object::entries);
            let columns =
                Value::from(entries.map(|(key, _)| (key.clone(), Value::from(key.clone()))).collect::<Object>());
            let keys = || columns.children().cloned();
            std::iter::once(&columns).chain(rows).try_for_each(|row| write_row(row, &mut keys()))?;
        }
        Some(Value::Array(_)) => rows.iter().try_for_each(|row| match row {
            Value::Array(_) => write_row(row, &mut positions(row)),
            _ => fail("csv encoding needs every row to be an array, as the first is"),
        })?,
        Some(_) => write_row(value, &mut positions(value))?,
    }
    writer
        .into_inner()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .or_else(|error| fail(error.to_string()))
}
