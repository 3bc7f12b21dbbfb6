//! Subcommands that keep some rows and drop the others.

use std::collections::VecDeque;

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Failure, Opt};
use sunaba_text::regex::{Dialect, Extent, Options, Regex};

use super::expression::Parser;
use super::table::{Job, Table, pick};
use super::{Result, SELECT, Subcommand, functions};

const LIMIT: Opt = Opt::value("l", "limit", "N", "at most N rows");
const INVERT: Opt = Opt::flag("v", "invert-match", "keep the other rows instead");

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["head"],
        usage: "head [-l N] [FILE]",
        summary: "Print the first 10 rows.",
        options: &[LIMIT],
        run: head,
    },
    Subcommand {
        names: &["tail"],
        usage: "tail [-l N] [FILE]",
        summary: "Print the last 10 rows.",
        options: &[LIMIT],
        run: |job| last(job, job.number("limit")?.unwrap_or(10)),
    },
    Subcommand {
        names: &["slice"],
        usage: "slice [OPTION]... [FILE]",
        summary: "Print a range of rows, counted from 0.",
        options: &[
            Opt::value("s", "start|skip", "N", "begin at row N"),
            Opt::value("e", "end", "N", "stop before row N"),
            Opt::value("l", "len", "N", "print N rows"),
            Opt::value("i", "index", "N", "print only row N"),
            Opt::value("I", "indices", "N,...", "print only these rows"),
            Opt::value("L", "last", "N", "print the last N rows"),
        ],
        run: slice,
    },
    Subcommand {
        names: &["filter"],
        usage: "filter [OPTION]... EXPRESSION [FILE]",
        summary: "Keep the rows for which an expression is true.",
        options: &[INVERT, LIMIT],
        run: filter,
    },
    Subcommand {
        names: &["search"],
        usage: "search [OPTION]... PATTERN [FILE]",
        summary: "Keep the rows in which a cell contains some text.",
        options: &[
            SELECT,
            INVERT,
            LIMIT,
            Opt::flag("e", "exact", "the whole cell must be PATTERN"),
            Opt::flag("r", "regex", "PATTERN is a regular expression"),
            Opt::flag("i", "ignore-case", "ignore case"),
            Opt::flag("E", "empty", "look for empty cells; give no PATTERN"),
            Opt::flag("N", "non-empty", "look for cells that are not empty; give no PATTERN"),
            Opt::flag("", "every-column", "all cells must match, not just one"),
            Opt::value("R", "replace", "TEXT", "keep all rows, and replace the matches"),
        ],
        run: search,
    },
    Subcommand {
        names: &["sample"],
        usage: "sample [--seed N] SIZE [FILE]",
        summary: "Print rows chosen at random.",
        options: &[Opt::value("", "seed", "N", "choose the same rows each time")],
        run: sample,
    },
    Subcommand {
        names: &["behead"],
        usage: "behead [FILE]",
        summary: "Print all but the header row.",
        options: &[],
        run: behead,
    },
];

/// Writes the first `limit` rows that pass `test`.
fn keep(
    job: &Job,
    mut table: Table,
    mut limit: usize,
    mut test: impl FnMut(&ByteRecord, usize) -> Result<bool>,
) -> Result {
    let invert = job.has("invert-match");
    job.write(&table.headers.clone(), |out| {
        table.until(|row, index| {
            if limit > 0 && test(row, index)? != invert {
                out.row(row)?;
                limit -= 1;
            }
            Ok(limit == 0)
        })
    })
}

fn head(job: &Job) -> Result {
    keep(job, job.input::<0>()?.1, job.number("limit")?.unwrap_or(10), |_, _| Ok(true))
}

fn last(job: &Job, count: usize) -> Result {
    let (([], mut table), mut rows) = (job.input()?, VecDeque::new());
    table.each(|row, _| {
        rows.push_back(row.clone());
        rows.drain(..rows.len().saturating_sub(count));
        Ok(())
    })?;
    job.write(&table.headers, |out| out.rows(&rows))
}

fn slice(job: &Job) -> Result {
    if let Some(count) = job.number("last")? {
        return last(job, count);
    }
    let ([], table) = job.input()?;
    if let Some(list) = job.text("indices").or(job.text("index")) {
        let indices: Vec<usize> = list
            .to_str_lossy()
            .split(',')
            .map(|index| index.parse().map_err(|_| job.misuse()))
            .collect::<Result<_>>()?;
        return keep(job, table, indices.len(), |_, index| Ok(indices.contains(&index)));
    }
    let start = job.number("start")?.unwrap_or(0);
    let count = match (job.number::<usize>("end")?, job.number("len")?) {
        (Some(end), None) => {
            end.checked_sub(start).ok_or_else(|| Failure::new("the end of the range is before its start"))?
        }
        (None, len) => len.unwrap_or(usize::MAX),
        _ => return Err(Failure::new("--end and --len cannot be used together")),
    };
    keep(job, table, count, |_, index| Ok(index >= start))
}

fn filter(job: &Job) -> Result {
    let ([source], table) = job.input()?;
    let condition = Parser::single(source, &table.headers)?;
    keep(job, table, job.number("limit")?.unwrap_or(usize::MAX), |row, index| {
        Ok(condition.on(job.process, row, index)?.is_truthy())
    })
}

fn search(job: &Job) -> Result {
    let implied = [("empty", &b"\\A\\z"[..]), ("non-empty", b"(?s).+")].into_iter().find(|(option, _)| job.has(option));
    let ([pattern], mut table) = match implied {
        Some((_, pattern)) => ([pattern], job.input::<0>()?.1),
        None => job.input()?,
    };
    let dialect = if job.has("regex") || implied.is_some() { Dialect::Oniguruma } else { Dialect::Fixed };
    let extent = if job.has("exact") { Extent::Whole } else { Extent::Anywhere };
    let regex = Regex::new(pattern, Options { ignore_case: job.has("ignore-case"), extent, ..dialect.into() })
        .map_err(Failure::new)?;
    let columns = table.select(job.text("select"))?;
    if let Some(template) = job.text("replace") {
        let template = if job.has("regex") { template.to_vec() } else { template.replace("$", "$$") };
        let replace = |(at, cell): (usize, &[u8])| {
            if columns.contains(&at) {
                functions::replace(job.process, &regex, cell, &template)
            } else {
                Ok(cell.to_vec())
            }
        };
        return job.write(&table.headers.clone(), |out| {
            table.each(|row, _| out.row(row.iter().enumerate().map(replace).collect::<Result<Vec<_>>>()?))
        });
    }
    let every = job.has("every-column");
    keep(job, table, job.number("limit")?.unwrap_or(usize::MAX), |row, _| {
        let deciding = pick(row, &columns).map(|cell| regex.is_match(cell)).find(|found| *found != Ok(every));
        deciding.unwrap_or(Ok(every)).map_err(Failure::new)
    })
}

fn sample(job: &Job) -> Result {
    let ([size], mut table) = job.input()?;
    let size: usize = size.to_str_lossy().parse().map_err(|_| job.misuse())?;
    let (mut random, mut rows) =
        (job.number("seed")?.map_or_else(fastrand::Rng::new, fastrand::Rng::with_seed), Vec::new());
    table.each(|row, index| {
        if index < size {
            rows.push(row.clone());
        } else if let Some(replaced) = rows.get_mut(random.usize(..=index)) {
            replaced.clone_from(row);
        }
        Ok(())
    })?;
    job.write(&table.headers, |out| out.rows(&rows))
}

fn behead(job: &Job) -> Result {
    let ([], mut table) = job.input()?;
    job.write([""; 0], |out| table.each(|row, _| out.row(row)))
}
