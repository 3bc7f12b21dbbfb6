//! CSV and TSV: an array of objects, whose keys are the header.

use super::{Settings, scalar};
use crate::stop::{Guard, Result, fail};
use crate::value::layout::{Look, Note};
use crate::value::{Object, Str, Value};

pub(super) fn read(guard: &Guard, settings: &Settings, source: &str, separator: u8) -> Result<Value> {
    let mut reader = csv::ReaderBuilder::new().delimiter(separator).has_headers(false).from_reader(source.as_bytes());
    let (mut record, mut header, mut rows) = (csv::StringRecord::new(), Vec::<Str>::new(), Vec::new());
    while reader.read_record(&mut record).or_else(|error| fail(error.to_string()))? {
        guard.tick()?;
        if header.is_empty() {
            header = record.iter().map(Str::from).collect();
            continue;
        }
        let cell = |text: &str| match text.as_bytes() {
            [b'[' | b'{', ..] if settings.csv_auto_parse => {
                super::read_yaml_value(guard, text).unwrap_or_else(|_| text.into())
            }
            _ => scalar::resolve(text),
        };
        let mut row = Value::from(header.iter().cloned().zip(record.iter().map(cell)).collect::<Object>());
        // Cells such as `007` and empty ones are written back as they were.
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
