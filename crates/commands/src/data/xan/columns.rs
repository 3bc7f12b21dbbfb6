//! Subcommands that choose, add and change columns.

use std::io::Write;

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Failure, Opt};

use super::expression::{Context, Parser};
use super::table::{Job, Table, csv_failure, pick};
use super::{Result, SELECT, Subcommand, selection};

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["headers", "h"],
        usage: "headers [-j] [FILE]",
        summary: "List the columns.",
        options: &[
            Opt::flag("j", "just-names", "leave out the positions"),
            Opt::value("s", "start", "N", "count from N"),
        ],
        run: headers,
    },
    Subcommand {
        names: &["select"],
        usage: "select [-e] COLUMNS [FILE]",
        summary: "Keep and reorder columns.",
        options: &[Opt::flag("e", "evaluate", "COLUMNS are expressions, such as 'a, b * 2 as c'")],
        run: select,
    },
    Subcommand { names: &["drop"], usage: "drop COLUMNS [FILE]", summary: "Remove columns.", options: &[], run: drop },
    Subcommand {
        names: &["rename"],
        usage: "rename [-s COLUMNS] NAMES [FILE]",
        summary: "Rename columns.",
        options: &[
            SELECT,
            Opt::value("p", "prefix", "TEXT", "put TEXT before each name; give no NAMES"),
            Opt::value("x", "suffix", "TEXT", "put TEXT after each name; give no NAMES"),
        ],
        run: rename,
    },
    Subcommand {
        names: &["map"],
        usage: "map [-O] 'EXPRESSION as NAME, ...' [FILE]",
        summary: "Add columns computed from each row.",
        options: &[Opt::flag("O", "overwrite", "replace a column that has that name already")],
        run: |job| job.input().and_then(|([source], table)| compute(job, table, source, true)),
    },
    Subcommand {
        names: &["transform"],
        usage: "transform [-r NAMES] COLUMNS EXPRESSION [FILE]",
        summary: "Replace cells by an expression, in which _ is the cell.",
        options: &[Opt::value("r", "rename", "NAMES", "also rename the columns")],
        run: transform,
    },
    Subcommand {
        names: &["enum"],
        usage: "enum [-c NAME] [-S N] [FILE]",
        summary: "Number the rows in a new first column.",
        options: &[
            Opt::value("c", "column-name", "NAME", "its name; index by default"),
            Opt::value("S", "start", "N", "count from N"),
        ],
        run: enumerate,
    },
    Subcommand {
        names: &["explode"],
        usage: "explode [OPTION]... COLUMN [FILE]",
        summary: "Repeat each row for each part of a cell.",
        options: &[
            Opt::value("", "sep", "TEXT", "what separates the parts; | by default"),
            Opt::value("r", "rename", "NAME", "also rename the column"),
            Opt::flag("D", "drop-empty", "leave out empty parts"),
        ],
        run: explode,
    },
    Subcommand {
        names: &["transpose"],
        usage: "transpose [FILE]",
        summary: "Swap rows and columns.",
        options: &[],
        run: transpose,
    },
];

fn headers(job: &Job) -> Result {
    let (([], table), start, mut out) = (job.input()?, job.number::<u32>("start")?.unwrap_or(0) as usize, job.sink()?);
    let width = (start + table.headers.len().saturating_sub(1)).to_string().len() + 1;
    for (position, name) in (start..).zip(&table.headers) {
        let position = if job.has("just-names") { String::new() } else { format!("{position:<width$}") };
        out.write_all(&[position.as_bytes(), name, b"\n"].concat())?;
    }
    Ok(out.flush()?)
}

fn project(job: &Job, mut table: Table, columns: &[usize]) -> Result {
    job.write(pick(&table.headers.clone(), columns), |out| table.each(|row, _| out.row(pick(row, columns))))
}

fn select(job: &Job) -> Result {
    let ([text], table) = job.input()?;
    if job.has("evaluate") {
        compute(job, table, text, false)
    } else {
        table.select(Some(text)).and_then(|columns| project(job, table, &columns))
    }
}

fn drop(job: &Job) -> Result {
    let ([text], table) = job.input()?;
    let columns = selection::complement(&table.select(Some(text))?, table.headers.len());
    project(job, table, &columns)
}

fn cells(row: &ByteRecord) -> Vec<Vec<u8>> {
    row.iter().map(<[u8]>::to_vec).collect()
}

/// The headers, with those of `columns` replaced by the cells of a line of CSV if there is one.
fn renamed(table: &Table, columns: &[usize], names: Option<&[u8]>) -> Result<Vec<Vec<u8>>> {
    let mut headers = cells(&table.headers);
    let Some(names) = names else { return Ok(headers) };
    let names = csv::Reader::from_reader(names).byte_headers().map_err(csv_failure)?.clone();
    if names.len() != columns.len() {
        return Err(Failure::new(format_args!(
            "{} names were given for {} columns; choose the columns with -s",
            names.len(),
            columns.len()
        )));
    }
    columns.iter().zip(&names).for_each(|(&column, name)| headers[column] = name.to_vec());
    Ok(headers)
}

fn rename(job: &Job) -> Result {
    let (names, mut table) = match job.has("prefix") || job.has("suffix") {
        true => (None, job.input::<0>()?.1),
        false => job.input().map(|([names], table)| (Some(names), table))?,
    };
    let columns = table.select(job.text("select"))?;
    let mut headers = renamed(&table, &columns, names)?;
    for column in columns {
        job.process.check()?;
        headers[column] =
            [job.text("prefix").unwrap_or_default(), &headers[column], job.text("suffix").unwrap_or_default()].concat();
    }
    job.write_report(headers, |out| table.each(|row, _| out.row(row)))
}

/// Writes the values of expressions, after the old columns if those are kept.
fn compute(job: &Job, mut table: Table, source: &[u8], keep_old: bool) -> Result {
    let expressions = Parser::named(source, &table.headers, Parser::expression)?;
    let mut headers = if keep_old { cells(&table.headers) } else { Vec::new() };
    let mut place = |name: &Vec<u8>| {
        headers.iter().position(|header| job.has("overwrite") && header == name).unwrap_or_else(|| {
            headers.push(name.clone());
            headers.len() - 1
        })
    };
    let places: Vec<_> = expressions.iter().map(|expression| place(&expression.name)).collect();
    let mut new = vec![Vec::new(); headers.len()];
    job.write(&headers, |out| {
        table.each(|row, index| {
            new.iter_mut().zip(row).for_each(|(new, old)| old.clone_into(new));
            for (expression, &place) in expressions.iter().zip(&places) {
                new[place] = expression.value.on(job.process, row, index)?.text().into_owned();
            }
            out.row(&new)
        })
    })
}

fn transform(job: &Job) -> Result {
    let ([text, source], mut table) = job.input()?;
    let (columns, expression) = (table.select(Some(text))?, Parser::single(source, &table.headers)?);
    job.write(renamed(&table, &columns, job.text("rename"))?, |out| {
        table.each(|row, index| {
            let mut new = cells(row);
            for &column in &columns {
                new[column] = expression
                    .within(Context { process: job.process, row, index, piped: &row[column].into() })?
                    .text()
                    .into_owned();
            }
            out.row(new)
        })
    })
}

fn enumerate(job: &Job) -> Result {
    let (([], mut table), start) = (job.input()?, job.number::<i64>("start")?.unwrap_or(0));
    let headers = table.headers.clone();
    job.write([job.text("column-name").unwrap_or(b"index")].into_iter().chain(&headers), |out| {
        table.each(|row, index| {
            out.row([(i128::from(start) + index as i128).to_string().as_bytes()].into_iter().chain(row))
        })
    })
}

fn explode(job: &Job) -> Result {
    let ([text], mut table) = job.input()?;
    let (column, separator, drop_empty) = (table.column(text)?, job.text("sep").unwrap_or(b"|"), job.has("drop-empty"));
    job.write(renamed(&table, &[column], job.text("rename"))?, |out| {
        table.each(|row, _| {
            let mut parts = row[column].split_str(separator).filter(|part| !drop_empty || !part.is_empty());
            parts.try_for_each(|part| {
                out.row(row.iter().enumerate().map(|(at, cell)| if at == column { part } else { cell }))
            })
        })
    })
}

fn transpose(job: &Job) -> Result {
    let ([], mut table) = job.input()?;
    let rows = table.all()?;
    let rows = || (!job.has("no-headers")).then_some(&table.headers).into_iter().chain(&rows);
    job.write([""; 0], |out| (0..table.headers.len()).try_for_each(|column| out.row(rows().map(|row| &row[column]))))
}
