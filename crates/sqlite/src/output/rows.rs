//! The modes that print each row as it comes.

use super::{Format, Mode, Problem, Sink, quote};
use crate::engine::{Engine, Statement, Value};

pub fn print(format: &Format, statement: &mut Statement<'_>, out: &mut Sink<'_>) -> Result<(), Problem> {
    if !statement.step()? {
        return Ok(());
    }
    let names = statement.column_names();
    let labels: Vec<_> = names.iter().map(|name| label(format, name, &names)).collect();
    let (start, between, end) = frame(format, statement.engine(), &names);
    if format.shows_headers() {
        header(format, &names, (&start, between, end), &mut out.buffer);
    }
    out.put(if format.mode == Mode::Json { "[" } else { "" });
    loop {
        out.put(&start);
        for (column, label) in labels.iter().enumerate() {
            out.put(if column > 0 { between } else { b"" });
            out.put(label);
            cell(format, statement, column, &mut out.buffer);
        }
        out.put(end);
        out.advance()?;
        let more = statement.step();
        match (format.mode, &more) {
            (Mode::Json, Ok(true)) => out.put(",\n"),
            (Mode::Json, _) => out.put("]\n"),
            (Mode::Line, Ok(true)) => out.put(&format.row_separator),
            _ => {}
        }
        if !more? {
            return Ok(());
        }
    }
}

/// What comes before a row, between its cells, and after it.
fn frame<'a>(format: &'a Format, engine: &Engine, names: &[Vec<u8>]) -> (Vec<u8>, &'a [u8], &'a [u8]) {
    match format.mode {
        Mode::Html => (b"<TR><TD>".into(), b"</TD>\n<TD>", b"</TD>\n</TR>\n"),
        Mode::Json => (b"{".into(), b",", b"}"),
        Mode::Line => (Vec::new(), &format.row_separator, &format.row_separator),
        Mode::Insert => {
            let listed = names.iter().map(|name| quote::name(engine, name)).collect::<Vec<_>>().join(&b',');
            let columns = if format.shows_headers() { [b"(", &listed[..], b")"].concat() } else { Vec::new() };
            ([b"INSERT INTO ", &format.table[..], &columns, b" VALUES("].concat(), b",", b");\n")
        }
        _ => (Vec::new(), &format.column_separator, &format.row_separator),
    }
}

/// What stands before each cell of the column `name`.
fn label(format: &Format, name: &[u8], names: &[Vec<u8>]) -> Vec<u8> {
    let mut out = Vec::new();
    if format.mode == Mode::Json {
        quote::json(&mut out, Value::Text(name));
        out.push(b':');
    } else if format.mode == Mode::Line {
        let width = names.iter().map(Vec::len).fold(5, usize::max);
        out.resize(width - name.len(), b' ');
        out.extend([name, b" = "].concat());
    }
    out
}

fn header(format: &Format, names: &[Vec<u8>], frame: (&[u8], &[u8], &[u8]), out: &mut Vec<u8>) {
    let (start, between, end): (&[u8], &[u8], &[u8]) = match format.mode {
        Mode::Insert | Mode::Json | Mode::Line => return,
        Mode::Html => (b"<TR><TH>", b"</TH>\n<TH>", b"</TH>\n</TR>\n"),
        _ => frame,
    };
    for (column, name) in names.iter().enumerate() {
        out.extend_from_slice(if column > 0 { between } else { start });
        text(format, name, out);
    }
    out.extend_from_slice(end);
}

fn cell(format: &Format, statement: &mut Statement<'_>, column: usize, out: &mut Vec<u8>) {
    match format.mode {
        Mode::Json => quote::json(out, statement.value(column)),
        Mode::Insert if !format.raw_newlines => quote::one_line_literal(out, statement.value(column)),
        Mode::Insert | Mode::Quote => quote::literal(out, statement.value(column)),
        _ => match statement.text(column) {
            None if format.mode == Mode::Csv => out.extend_from_slice(&format.null),
            value => text(format, value.unwrap_or(&format.null), out),
        },
    }
}

fn text(format: &Format, text: &[u8], out: &mut Vec<u8>) {
    match format.mode {
        Mode::Csv => quote::csv(out, text, &format.column_separator),
        Mode::Html => quote::html(out, text),
        Mode::Quote => quote::literal(out, Value::Text(text)),
        Mode::Tcl => out.extend(quote::c_string(text)),
        _ => out.extend_from_slice(text),
    }
}
