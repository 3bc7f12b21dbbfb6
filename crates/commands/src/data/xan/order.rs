//! Subcommands that order rows, or find those that are alike.

use std::cmp::Ordering;

use csv::ByteRecord;
use sunaba_process::{Failure, Opt};

use super::expression::at_row;
use super::table::{Groups, Job, fill_key, pick};
use super::value::Number;
use super::{Result, SELECT, Subcommand};

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["sort"],
        usage: "sort [OPTION]... [FILE]",
        summary: "Sort rows.",
        options: &[
            SELECT,
            Opt::flag("N", "numeric", "compare numbers; other cells come first"),
            Opt::flag("R", "reverse", "descending order"),
            Opt::flag("u", "uniq", "keep only the first of rows that compare equal"),
        ],
        run: sort,
    },
    Subcommand {
        names: &["top"],
        usage: "top [OPTION]... COLUMN [FILE]",
        summary: "Print the 10 rows with the greatest numbers in a column.",
        options: &[
            Opt::value("l", "limit", "N", "print N rows"),
            Opt::flag("R", "reverse", "the least instead"),
            Opt::flag("L", "lexicographic", "compare text"),
            Opt::value("g", "groupby", "COLUMNS", "do so for each group"),
            Opt::value("r", "rank", "NAME", "add a first column with the rank"),
        ],
        run: top,
    },
    Subcommand {
        names: &["dedup"],
        usage: "dedup [OPTION]... [FILE]",
        summary: "Remove repeated rows.",
        options: &[
            SELECT,
            Opt::flag("l", "keep-last", "keep the last of each kind, not the first"),
            Opt::flag("", "check", "only fail if there are any"),
        ],
        run: dedup,
    },
    Subcommand {
        names: &["reverse"],
        usage: "reverse [FILE]",
        summary: "Print the rows from last to first.",
        options: &[],
        run: reverse,
    },
];

/// Sorts stably in runs and merges those, so that it can be interrupted.
fn sort_by<T: Copy>(job: &Job, items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering) -> Result {
    let mut width = 1 << 12;
    for run in items.chunks_mut(width) {
        job.process.check()?;
        run.sort_by(&compare);
    }
    while width < items.len() {
        let mut merged = Vec::with_capacity(items.len());
        for pair in items.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let Some((a, b)) = left.first().zip(right.first()) {
                job.process.check()?;
                merged.extend(if compare(a, b).is_le() { left.split_off_first() } else { right.split_off_first() });
            }
            merged.extend(left.iter().chain(right));
        }
        (*items, width) = (merged, width * 2);
    }
    Ok(())
}

/// The rows in order of their cells in `columns`.
fn sorted<'r>(
    job: &Job,
    rows: &'r [ByteRecord],
    columns: &[usize],
    numeric: bool,
    descending: bool,
) -> Result<Vec<&'r ByteRecord>> {
    // Floats alone would confuse long ids, and integers mixed with floats are in no consistent order.
    let key = |cell: &[u8]| {
        Number::parse(cell.trim_ascii()).map(|number| {
            (number.float() + 0.0, if let Number::Int(exact) = number { exact } else { number.float() as i64 })
        })
    };
    let numbers: Vec<_> = rows.iter().take_while(|_| numeric).flat_map(|row| pick(row, columns).map(key)).collect();
    let ascending = |a: usize, b: usize| match numeric {
        true => numbers[a * columns.len()..][..columns.len()]
            .partial_cmp(&numbers[b * columns.len()..][..columns.len()])
            .unwrap_or(Ordering::Equal),
        false => pick(&rows[a], columns).cmp(pick(&rows[b], columns)),
    };
    let mut order: Vec<_> = (0..rows.len()).collect();
    sort_by(job, &mut order, |&a, &b| if descending { ascending(b, a) } else { ascending(a, b) })?;
    if job.has("uniq") {
        order.dedup_by(|a, b| ascending(*a, *b).is_eq());
    }
    Ok(order.into_iter().map(|at| &rows[at]).collect())
}

fn sort(job: &Job) -> Result {
    let ([], mut table) = job.input()?;
    let (columns, rows) = (table.select(job.text("select"))?, table.all()?);
    let rows = sorted(job, &rows, &columns, job.has("numeric"), job.has("reverse"))?;
    job.write(&table.headers, |out| out.rows(rows))
}

fn top(job: &Job) -> Result {
    let ([text], mut table) = job.input()?;
    let (column, limit, numeric) =
        (table.column(text)?, job.number("limit")?.unwrap_or(10usize), !job.has("lexicographic"));
    let best = |rows: &[ByteRecord]| -> Result<Vec<ByteRecord>> {
        Ok(sorted(job, rows, &[column], numeric, !job.has("reverse"))?.into_iter().take(limit).cloned().collect())
    };
    let mut groups = Groups::new(&job.text("groupby").map_or(Ok(Vec::new()), |text| table.select(Some(text)))?);
    table.each(|row, index| {
        if !row[column].is_empty() {
            numeric
                .then(|| Number::from_text(row[column].trim_ascii()))
                .transpose()
                .map_err(|failure| at_row(index, failure))?;
            let rows = groups.of(row, Vec::new);
            rows.push(row.clone());
            if rows.len() / 2 > limit.max(64) {
                *rows = best(rows)?;
            }
        }
        Ok(())
    })?;
    job.write(job.text("rank").into_iter().chain(&table.headers), |out| {
        for (_, rows) in &groups.groups {
            for (rank, row) in (1..).zip(best(rows)?) {
                out.row(job.has("rank").then_some(usize::to_string(&rank).as_bytes()).into_iter().chain(&row))?;
            }
        }
        Ok(())
    })
}

fn dedup(job: &Job) -> Result {
    let ([], mut table) = job.input()?;
    let (columns, mut seen, mut key) = (table.select(job.text("select"))?, foldhash::HashSet::default(), Vec::new());
    let mut is_new = |row: &ByteRecord| {
        fill_key(&mut key, row, &columns);
        !seen.contains(&key) && seen.insert(key.clone())
    };
    if job.has("check") {
        table.each(
            |row, index| if is_new(row) { Ok(()) } else { Err(at_row(index, Failure::new("selection is not unique"))) },
        )
    } else if job.has("keep-last") {
        let rows = table.all()?;
        let kept: Vec<_> = rows.iter().rev().filter(|row| is_new(row)).collect();
        job.write(&table.headers, |out| out.rows(kept.into_iter().rev()))
    } else {
        job.write(&table.headers.clone(), |out| table.each(|row, _| out.rows(is_new(row).then_some(row))))
    }
}

fn reverse(job: &Job) -> Result {
    let ([], mut table) = job.input()?;
    let rows = table.all()?;
    job.write(&table.headers, |out| out.rows(rows.iter().rev()))
}
