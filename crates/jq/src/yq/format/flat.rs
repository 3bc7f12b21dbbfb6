//! Formats with one line for each scalar: Java properties and shell variables.

use std::fmt::Write;

use super::{Settings, source_text};
use crate::stop::{Guard, Result};
use crate::value::layout::Note;
use crate::value::{Value, access};

/// Calls `visit` with the path and the text of each scalar.
fn each_leaf(
    guard: &Guard,
    value: &Value,
    note: Option<&Note>,
    path: &mut Vec<Value>,
    visit: &mut dyn FnMut(&[Value], &str) -> Result<()>,
) -> Result<()> {
    guard.descend()?;
    if !value.is_container() {
        return visit(path, &source_text(value, note));
    }
    let mut notes = value.layout().map(|layout| layout.notes(value)).unwrap_or_default().into_iter();
    for (at, child) in value.children().enumerate() {
        path.push(value.key_at(at));
        each_leaf(guard, child, notes.next().flatten(), path, visit)?;
        path.pop();
    }
    Ok(())
}

pub(super) fn write_properties(guard: &Guard, settings: &Settings, value: &Value) -> Result<String> {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t");
    let mut out = String::new();
    each_leaf(guard, value, None, &mut Vec::new(), &mut |path, text| {
        for (at, key) in path.iter().enumerate() {
            let name = escape(&source_text(key, None)).replace(' ', "\\ ").replace(':', "\\:").replace('=', "\\=");
            let _ = match key {
                Value::Number(_) if settings.properties_brackets => write!(out, "[{name}]"),
                _ => write!(out, "{}{name}", if at > 0 { "." } else { "" }),
            };
        }
        let _ = if path.is_empty() {
            writeln!(out, "{text}")
        } else {
            writeln!(out, "{}{}", settings.properties_separator, escape(text))
        };
        guard.grow(out.len(), 0)
    })?;
    Ok(out)
}

pub(super) fn write_shell(guard: &Guard, settings: &Settings, value: &Value) -> Result<String> {
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let mut out = String::new();
    each_leaf(guard, value, None, &mut Vec::new(), &mut |path, text| {
        let words: Vec<_> = path.iter().map(|key| source_text(key, None).replace(|c| !is_word(c), "_")).collect();
        let name = if path.is_empty() { "value".to_owned() } else { words.join(&settings.shell_separator) };
        out.push_str(if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" });
        let _ = match text.chars().all(is_word) {
            true => writeln!(out, "{name}={text}"),
            false => writeln!(out, "{name}='{}'", text.replace('\'', "'\"'\"'")),
        };
        guard.grow(out.len(), 0)
    })?;
    Ok(out)
}

/// Splits a logical line at its first unescaped `=`, `:` or blank, and resolves the escapes.
fn key_and_value(line: &str) -> (String, String) {
    let (mut key, mut text) = (None, String::new());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '=' | ':' | ' ' | '\t' if key.is_none() => {
                let rest = characters.as_str().trim_start();
                characters = rest
                    .strip_prefix(['=', ':'])
                    .filter(|_| character.is_whitespace())
                    .unwrap_or(rest)
                    .trim_start()
                    .chars();
                key = Some(std::mem::take(&mut text));
            }
            '\\' => text.extend(characters.next().map(|letter| match letter {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let code = u32::from_str_radix(&characters.by_ref().take(4).collect::<String>(), 16);
                    code.ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER)
                }
                other => other,
            })),
            _ => text.push(character),
        }
    }
    match key {
        Some(key) => (key, text),
        None => (text, String::new()),
    }
}

pub(super) fn read_properties(guard: &Guard, source: &str) -> Result<Value> {
    let mut root = Value::Null;
    let mut lines = source.lines().map(str::trim_start);
    while let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with(['#', '!'])) {
        guard.tick()?;
        let (mut line, mut last) = (first.to_owned(), first);
        while (last.len() - last.trim_end_matches('\\').len()) % 2 == 1 {
            last = lines.next().unwrap_or_default();
            line.pop();
            line.push_str(last);
        }
        let (key, text) = key_and_value(&line);
        let step = |name: &str| name.parse::<u16>().map_or_else(|_| Value::from(name), |at| usize::from(at).into());
        access::set_path(guard, &mut root, &key.split('.').map(step).collect::<Vec<_>>(), text.into())?;
    }
    Ok(root)
}
