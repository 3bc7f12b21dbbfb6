//! Subcommands that read or write other formats.

use std::io::Write;

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Failure, Opt};
use sunaba_text::utf8::BOM;
use unicode_width::UnicodeWidthStr;

use super::table::{Job, Table, pick};
use super::value::{Number, Value};
use super::{Result, SELECT, Subcommand};

const LIMIT: Opt = Opt::value("l", "limit", "N", "at most N rows");

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["view", "v"],
        usage: "view [OPTION]... [FILE]",
        summary: "Show the first 100 rows as a table.",
        options: &[SELECT, LIMIT, Opt::flag("A", "all", "show all rows")],
        run: |job| draw(job, job.input::<0>()?.1, if job.has("all") { usize::MAX } else { 100 }),
    },
    Subcommand {
        names: &["flatten", "f"],
        usage: "flatten [OPTION]... [FILE]",
        summary: "Show each row with one cell to a line.",
        options: &[SELECT, LIMIT],
        run: flatten,
    },
    Subcommand {
        names: &["fmt"],
        usage: "fmt [OPTION]... [FILE]",
        summary: "Write CSV in another dialect.",
        options: &[
            Opt::value("t", "out-delimiter", "CHAR", "separate cells with CHAR"),
            Opt::flag("", "tabs", "separate cells with tabs"),
            Opt::flag("", "crlf", "end lines with CRLF"),
            Opt::value("", "quote", "CHAR", "quote with CHAR"),
            Opt::flag("", "quote-always", "quote every cell"),
            Opt::flag("", "quote-never", "quote no cell"),
        ],
        run: |job| {
            job.input()
                .and_then(|([], mut table)| job.write(&table.headers.clone(), |out| table.each(|row, _| out.row(row))))
        },
    },
    Subcommand {
        names: &["to"],
        usage: "to json|jsonl|md|txt [OPTION]... [FILE]",
        summary: "Convert CSV to JSON, Markdown or lines of text.",
        options: &[
            SELECT,
            Opt::flag("", "nulls", "JSON: write empty cells as null"),
            Opt::flag("", "omit", "JSON: leave out empty cells"),
            Opt::value("", "strings", "COLUMNS", "JSON: never write these as numbers"),
            Opt::value("l", "limit", "N", "md: at most N rows"),
        ],
        run: to,
    },
    Subcommand {
        names: &["from"],
        usage: "from [-f json|jsonl|txt] [FILE]",
        summary: "Convert JSON or lines of text to CSV.",
        options: &[
            Opt::value("f", "format", "FORMAT", "the input's format; by default, its extension"),
            Opt::value("c", "column", "NAME", "txt: the column's name"),
        ],
        run: from,
    },
];

fn unsupported(format: &[u8]) -> Failure {
    Failure::new(format_args!("format '{}' is unknown or not supported in this sandbox", format.as_bstr()))
}

fn one_line(cell: &[u8]) -> String {
    cell.to_str_lossy().replace('\r', "\\r").replace('\n', "\\n").replace('\t', "\\t")
}

fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.width()))
}

/// Draws a table in Markdown's syntax.
fn draw(job: &Job, mut table: Table, default_limit: usize) -> Result {
    let (columns, limit) = (
        table.select(job.text("select"))?,
        job.number("limit")?.map_or(default_limit, |limit| if limit == 0 { usize::MAX } else { limit }),
    );
    let cells =
        |row: &ByteRecord| pick(row, &columns).map(|cell| one_line(cell).replace('|', "\\|")).collect::<Vec<_>>();
    let (mut rows, mut is_cut) = (vec![cells(&table.headers)], false);
    table.until(|row, index| {
        is_cut = index >= limit;
        rows.extend((!is_cut).then(|| cells(row)));
        Ok(is_cut)
    })?;
    let widths: Vec<_> =
        (0..columns.len()).map(|at| rows.iter().map(|row| row[at].width()).fold(3, usize::max)).collect();
    rows.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    rows.extend(is_cut.then(|| vec!["...".to_owned(); columns.len()]));
    let mut out = job.sink()?;
    for row in rows {
        writeln!(
            out,
            "| {} |",
            row.iter().zip(&widths).map(|(cell, &width)| padded(cell, width)).collect::<Vec<_>>().join(" | ")
        )?;
    }
    Ok(out.flush()?)
}

fn flatten(job: &Job) -> Result {
    let (([], mut table), limit, mut out) = (job.input()?, job.number("limit")?.unwrap_or(usize::MAX), job.sink()?);
    let columns = table.select(job.text("select"))?;
    let names: Vec<_> = pick(&table.headers, &columns).map(one_line).collect();
    let width = names.iter().map(|name| name.width()).max().unwrap_or(0);
    table.until(|row, index| {
        writeln!(out, "{}Row n°{index}\n{}", if index > 0 { "\n" } else { "" }, "─".repeat(80))?;
        for (name, cell) in names.iter().zip(pick(row, &columns)) {
            writeln!(
                out,
                "{} {}",
                padded(name, width),
                if cell.is_empty() { "<empty>".to_owned() } else { one_line(cell) }
            )?;
        }
        Ok(index + 1 >= limit)
    })?;
    Ok(out.flush()?)
}

fn to(job: &Job) -> Result {
    let ([format], mut table) = job.input()?;
    match format {
        b"md" => draw(job, table, usize::MAX),
        b"json" | b"jsonl" | b"ndjson" => to_json(job, table, format == b"json"),
        b"txt" => {
            let (column, mut out) = (table.column(job.text("select").unwrap_or(b"*"))?, job.sink()?);
            table.each(|row, _| Ok(out.write_all(&[&row[column], b"\n"].concat())?))?;
            Ok(out.flush()?)
        }
        _ => Err(unsupported(format)),
    }
}

/// A cell's number, unless writing it as one would lose something: the zeros of `007`, or digits of a long id.
fn json_number(cell: &[u8]) -> Option<Number> {
    let is_padded = matches!(cell, [b'0', b'0'..=b'9', ..] | [b'+', ..]);
    Number::parse(cell).filter(|number| {
        !is_padded && (number.float().abs() < 9e15 || number.float().is_finite() && cell.find_byteset(".eE").is_some())
    })
}

fn to_json(job: &Job, mut table: Table, as_array: bool) -> Result {
    let (columns, rows) = (table.select(job.text("select"))?, table.all()?);
    if rows.iter().chain([&table.headers]).any(|row| row.as_slice().to_str().is_err()) {
        return Err(Failure::new("the file is not UTF-8; convert it with iconv"));
    }
    let strings = job.text("strings").map_or(Ok(Vec::new()), |text| table.select(Some(text)))?;
    let is_numeric = |&at: &usize| {
        !strings.contains(&at) && rows.iter().all(|row| row[at].is_empty() || json_number(&row[at]).is_some())
    };
    let (numeric, nulls, omit) =
        (columns.iter().map(is_numeric).collect::<Vec<_>>(), job.has("nulls"), job.has("omit"));
    let object = |row: &ByteRecord| {
        let entry = |(&at, &numeric): (&usize, &bool)| match &row[at] {
            b"" if omit => None,
            b"" if nulls => Some((at, Value::None)),
            cell => Some((at, json_number(cell).filter(|_| numeric).map_or_else(|| cell.into(), Value::from))),
        };
        Value::Map(
            columns
                .iter()
                .zip(&numeric)
                .filter_map(entry)
                .map(|(at, value)| (table.headers[at].to_str_lossy().into_owned(), value))
                .collect(),
        )
    };
    let mut out = job.sink()?;
    if as_array {
        let mut serializer = serde_json::Serializer::pretty(&mut out);
        serde::Serializer::collect_seq(&mut serializer, rows.iter().map(object)).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        rows.iter().try_for_each(|row| out.write_all(&[&object(row).text(), &b"\n"[..]].concat()))?;
    }
    Ok(out.flush()?)
}

/// Adds the scalars of `value` to `cells`, naming those of nested objects `outer.inner`.
fn spread(job: &Job, name: String, value: Value, cells: &mut Vec<(String, Value)>) -> Result {
    job.process.check()?;
    match value {
        Value::Map(entries) => {
            for (key, value) in entries {
                spread(job, if name.is_empty() { key } else { format!("{name}.{key}") }, value, cells)?;
            }
        }
        _ => cells.push((if name.is_empty() { "value".to_owned() } else { name }, value)),
    }
    Ok(())
}

fn from(job: &Job) -> Result {
    let ([], file) = job.operands()?;
    let format =
        job.text("format").or(file.rsplit_once_str(".").map(|(_, extension)| extension)).ok_or_else(|| job.misuse())?;
    let mut input = job.reader(file)?;
    if matches!(format, b"txt" | b"text" | b"lines") {
        return job.write([job.text("column").unwrap_or(b"line")], |out| {
            while let Some(line) = input.next_line(b'\n')? {
                out.row(line.lines())?;
            }
            Ok(())
        });
    } else if !matches!(format, b"json" | b"jsonl" | b"ndjson") {
        return Err(unsupported(format));
    }
    if input.fill()?.starts_with(BOM) {
        input.consume(BOM.len());
    }
    let (mut headers, mut places, mut rows) = (Vec::new(), foldhash::HashMap::default(), Vec::new());
    for document in serde_json::Deserializer::from_reader(std::io::BufReader::new(input)).into_iter() {
        let records = match document.map_err(Failure::new)? {
            Value::List(records) if format == b"json" => records,
            record => vec![record],
        };
        for record in records {
            let (mut cells, mut row) = (Vec::new(), Vec::new());
            spread(job, String::new(), record, &mut cells)?;
            for (name, value) in cells {
                let at = *places.entry(name).or_insert_with_key(|name: &String| {
                    headers.push(name.clone());
                    headers.len() - 1
                });
                row.resize(row.len().max(at + 1), Value::None);
                row[at] = value;
            }
            rows.push(row);
        }
    }
    job.write(&headers, |out| {
        rows.iter()
            .try_for_each(|row| out.row((0..headers.len()).map(|at| row.get(at).map(Value::text).unwrap_or_default())))
    })
}
