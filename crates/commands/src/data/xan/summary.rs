//! Subcommands that count and summarise.

use std::io::Write;

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::Opt;

use super::aggregate::{Aggregate, Frequencies, Needs, Summary, by_frequency, tally};
use super::expression::{Parser, at_row};
use super::table::{Groups, Job, Table, pick};
use super::value::{Number, Value};
use super::{Result, SELECT, Subcommand};

const GROUP: Opt = Opt::value("g", "groupby", "COLUMNS", "do so for each group");

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand { names: &["count"], usage: "count [FILE]", summary: "Count the rows.", options: &[], run: count },
    Subcommand {
        names: &["frequency", "freq"],
        usage: "frequency [OPTION]... [FILE]",
        summary: "Count each column's 10 most common values.",
        options: &[
            SELECT,
            GROUP,
            Opt::value("l", "limit", "N", "count N values; 0 is all"),
            Opt::flag("A", "all", "count all values"),
            Opt::flag("N", "no-extra", "leave out <empty> and <rest>"),
            Opt::value("", "sep", "TEXT", "split cells at TEXT"),
        ],
        run: frequency,
    },
    Subcommand {
        names: &["stats"],
        usage: "stats [OPTION]... [FILE]",
        summary: "Describe each column: type, sum, mean, range and more.",
        options: &[
            SELECT,
            GROUP,
            Opt::flag("c", "cardinality", "add the number of distinct values, and the mode"),
            Opt::flag("q", "quartiles", "add the quartiles"),
            Opt::flag("A", "all", "add both"),
        ],
        run: stats,
    },
    Subcommand {
        names: &["agg"],
        usage: "agg 'AGGREGATE(EXPRESSION) as NAME, ...' [FILE]",
        summary: "Aggregate all rows into one.",
        options: &[],
        run: |job| job.input().and_then(|([source], table)| aggregate(job, table, &[], source)),
    },
    Subcommand {
        names: &["groupby"],
        usage: "groupby COLUMNS 'AGGREGATE(EXPRESSION) as NAME, ...' [FILE]",
        summary: "Aggregate the rows of each group.",
        options: &[],
        run: |job| {
            let ([text, source], table) = job.input()?;
            table.select(Some(text)).and_then(|columns| aggregate(job, table, &columns, source))
        },
    },
];

fn count(job: &Job) -> Result {
    let (([], mut table), mut row, mut count, mut out) = (job.input()?, ByteRecord::new(), 0u64, job.sink()?);
    while table.read(&mut row)? {
        count += 1;
    }
    Ok(writeln!(out, "{count}").and_then(|()| out.flush())?)
}

/// Feeds each selected cell to a state of its column and group, then writes the rows that `report` makes of each.
fn per_column<T: Default>(
    job: &Job,
    names: &[&str],
    add: impl Fn(&mut T, &[u8]),
    report: impl Fn(&mut T) -> Vec<Vec<Value>>,
) -> Result {
    let ([], mut table) = job.input()?;
    let keys = job.text("groupby").map_or(Ok(Vec::new()), |text| table.select(Some(text)))?;
    let mut columns = table.select(job.text("select"))?;
    columns.retain(|column| !keys.contains(column));
    let (mut groups, fresh) = (Groups::new(&keys), || columns.iter().map(|_| T::default()).collect::<Vec<_>>());
    // Without `-g`, the one group is made now, so that it is reported even if there are no rows.
    if keys.is_empty() {
        groups.of(&table.headers, fresh);
    }
    table.each(|row, _| {
        groups.of(row, fresh).iter_mut().zip(pick(row, &columns)).for_each(|(state, cell)| add(state, cell));
        Ok(())
    })?;
    let headers =
        [&b"field"[..]].into_iter().chain(pick(&table.headers, &keys)).chain(names.iter().map(|name| name.as_bytes()));
    job.write_report(headers, |out| {
        for (at, name) in pick(&table.headers, &columns).enumerate() {
            for (key, states) in &mut groups.groups {
                for values in report(&mut states[at]) {
                    out.row([name].into_iter().chain(&*key).map(Into::into).chain(values.iter().map(Value::text)))?;
                }
            }
        }
        Ok(())
    })
}

fn frequency(job: &Job) -> Result {
    let limit =
        Some(job.number("limit")?.unwrap_or(10)).filter(|&limit| limit > 0 && !job.has("all")).unwrap_or(usize::MAX);
    let (extra, separator) = (!job.has("no-extra"), job.text("sep"));
    let add = |counts: &mut Frequencies, cell: &[u8]| {
        let mut add = |text: &[u8]| match text {
            b"" if extra => tally(counts, b"<empty>"),
            b"" => {}
            _ => tally(counts, text),
        };
        match separator {
            Some(separator) => cell.split_str(separator).for_each(add),
            None => add(cell),
        }
    };
    per_column(job, &["value", "count"], add, |counts| {
        let entries = by_frequency(counts);
        let rest = (&b"<rest>"[..], entries.iter().skip(limit).map(|entry| entry.1).sum());
        entries
            .into_iter()
            .take(limit)
            .chain((extra && rest.1 > 0).then_some(rest))
            .map(|(text, count)| vec![text.into(), count.into()])
            .collect()
    })
}

const TYPES: [&str; 6] = ["string", "float", "int", "date", "url", "empty"];

#[derive(Default)]
struct Column {
    summary: Summary,
    filled: usize,
    empty: usize,
    seen: [bool; TYPES.len()],
    lengths: Option<(usize, usize)>,
}

impl Column {
    fn add(&mut self, cell: &[u8], needs: Needs) {
        let number = Number::parse(cell);
        let is_date = || {
            cell.len() >= 10
                && cell.to_str().is_ok_and(|text| {
                    text.parse::<sunaba_text::time::jiff::civil::Date>().is_ok()
                        || text.parse::<sunaba_text::time::jiff::Timestamp>().is_ok()
                })
        };
        let kind = match number {
            Some(Number::Int(_)) => "int",
            Some(Number::Float(_)) => "float",
            None if cell.is_empty() => "empty",
            None if cell.starts_with(b"http://") || cell.starts_with(b"https://") => "url",
            None if is_date() => "date",
            None => "string",
        };
        self.seen.iter_mut().zip(TYPES).for_each(|(seen, name)| *seen |= name == kind);
        let (shortest, longest) = self.lengths.unwrap_or((usize::MAX, 0));
        self.lengths = Some((shortest.min(cell.len()), longest.max(cell.len())));
        if cell.is_empty() {
            self.empty += 1;
        } else {
            self.filled += 1;
            self.summary.add_text(cell, needs);
            number.into_iter().for_each(|number| self.summary.add_number(number, needs.numbers));
        }
    }

    /// The name and value of each statistic.
    fn report(&mut self, needs: Needs) -> Vec<(&'static str, Value)> {
        let types: Vec<_> = TYPES.into_iter().zip(self.seen).filter_map(|(name, seen)| seen.then_some(name)).collect();
        // A type yields to a wider one that was also seen: integers among floats make a float column, not a mixed one.
        let is_covered = |name: &&str| match *name {
            "empty" => types.len() > 1,
            "int" => types.contains(&"float"),
            "date" | "url" => types.contains(&"string"),
            _ => false,
        };
        let likely = match types.iter().copied().filter(|name| !is_covered(name)).collect::<Vec<_>>()[..] {
            [] => "",
            [only] => only,
            _ => "mixed",
        };
        let summary = &mut self.summary;
        let mut report = vec![
            ("count", self.filled.into()),
            ("count_empty", self.empty.into()),
            ("type", likely.into()),
            ("types", types.join("|").into()),
            ("sum", summary.sum().into()),
            ("mean", summary.mean().into()),
        ];
        if needs.numbers {
            report.extend(
                [("q1", 0.25), ("median", 0.5), ("q3", 0.75)]
                    .map(|(name, share)| (name, summary.quantile(share).into())),
            );
        }
        let (variance, (min, max), (first, last), (shortest, longest)) =
            (summary.variance(0), summary.range.unzip(), summary.extremes.take().unzip(), self.lengths.unzip());
        report.extend([
            ("variance", variance.into()),
            ("stddev", variance.map(f64::sqrt).into()),
            ("min", min.into()),
            ("max", max.into()),
        ]);
        if needs.frequencies {
            let entries = by_frequency(&summary.frequencies);
            let tied = entries.first().map(|mode| entries.iter().take_while(|entry| entry.1 == mode.1).count());
            report.extend([
                ("cardinality", entries.len().into()),
                ("mode", entries.first().map(|mode| mode.0).into()),
                ("tied_for_mode", tied.into()),
            ]);
        }
        report.extend([
            ("lex_first", first.into()),
            ("lex_last", last.into()),
            ("min_length", shortest.into()),
            ("max_length", longest.into()),
        ]);
        report
    }
}

fn stats(job: &Job) -> Result {
    let wants = |option| job.has(option) || job.has("all");
    let needs =
        Needs { numbers: wants("quartiles"), frequencies: wants("cardinality"), extremes: true, ..Needs::default() };
    // The header comes from the report on an empty column, so names and values cannot fall out of step.
    let names: Vec<_> = Column::default().report(needs).into_iter().map(|(name, _)| name).collect();
    per_column(
        job,
        &names,
        |column: &mut Column, cell| column.add(cell, needs),
        |column| vec![column.report(needs).into_iter().map(|(_, value)| value).collect()],
    )
}

fn aggregate(job: &Job, mut table: Table, columns: &[usize], source: &[u8]) -> Result {
    let aggregates = Parser::named(source, &table.headers, Aggregate::parse)?;
    let (mut groups, fresh) =
        (Groups::new(columns), || aggregates.iter().map(|_| Summary::default()).collect::<Vec<_>>());
    // Without groups there is always one row of output, even for no rows of input.
    if columns.is_empty() {
        groups.of(&table.headers, fresh);
    }
    table.each(|row, index| {
        groups.of(row, fresh).iter_mut().zip(&aggregates).try_for_each(|(summary, aggregate)| {
            summary
                .add(aggregate.value.needs, aggregate.value.input.on(job.process, row, index)?)
                .map_err(|failure| at_row(index, failure))
        })
    })?;
    job.write_report(
        pick(&table.headers, columns).chain(aggregates.iter().map(|aggregate| &aggregate.name[..])),
        |out| {
            groups.groups.iter_mut().try_for_each(|(key, summaries)| {
                let results = aggregates
                    .iter()
                    .zip(summaries)
                    .map(|(aggregate, summary)| aggregate.value.result(job.process, summary))
                    .collect::<Result<Vec<_>>>()?;
                out.row(key.iter().map(Into::into).chain(results.iter().map(Value::text)))
            })
        },
    )
}
