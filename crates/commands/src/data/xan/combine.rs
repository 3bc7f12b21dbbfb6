//! Subcommands that read several files.

use bstr::ByteSlice;
use csv::ByteRecord;
use foldhash::HashMap;
use sunaba_process::{Failure, Opt};

use super::functions::change_case;
use super::table::{Job, Table, pick};
use super::{Result, Subcommand, selection};

pub(super) const SUBCOMMANDS: &[Subcommand] = &[
    Subcommand {
        names: &["join"],
        usage: "join [OPTION]... COLUMNS FILE [COLUMNS] FILE",
        summary: "Join the rows of two files that have equal keys.",
        options: &[
            Opt::flag("", "inner", "only rows that match (the default)"),
            Opt::flag("", "left", "also the first file's other rows"),
            Opt::flag("", "right", "also the second file's other rows"),
            Opt::flag("", "full", "also both files' other rows"),
            Opt::flag("", "semi", "only the first file's rows that match"),
            Opt::flag("", "anti", "only the first file's rows that do not match"),
            Opt::flag("", "cross", "every pair of rows; give no COLUMNS"),
            Opt::flag("i", "ignore-case", "ignore the keys' case"),
            Opt::flag("", "nulls", "let empty keys match"),
            Opt::value(
                "D",
                "drop-key",
                "SIDE",
                "leave out the key of left, right, both or none; by default one, if their names agree",
            ),
            Opt::value("l", "prefix-left", "TEXT", "put TEXT before the first file's names"),
            Opt::value("r", "prefix-right", "TEXT", "put TEXT before the second file's names"),
        ],
        run: join,
    },
    Subcommand {
        names: &["cat"],
        usage: "cat rows|cols [OPTION]... [FILE]...",
        summary: "Put files below or beside each other.",
        options: &[
            Opt::flag("U", "union", "rows: match columns by name, and keep them all"),
            Opt::flag("I", "intersection", "rows: match columns by name, and keep those that all files have"),
            Opt::value("S", "source-column", "NAME", "rows: add a first column with the file's name"),
            Opt::flag("p", "pad", "cols: go on until the longest file ends"),
        ],
        run: cat,
    },
];

/// One of the two files of a join.
struct Side<'a> {
    table: Table<'a>,
    keys: Vec<usize>,
    shown: Vec<usize>,
}

impl<'a> Side<'a> {
    fn open(job: &Job<'a>, columns: Option<&[u8]>, file: &[u8]) -> Result<Self> {
        let table = job.open(file)?;
        Ok(Self {
            keys: columns.map_or(Ok(Vec::new()), |text| table.select(Some(text)))?,
            shown: table.select(None)?,
            table,
        })
    }

    fn headers(&self, job: &Job, option: &str) -> Result<Vec<Vec<u8>>> {
        let prefix = job.text(option).unwrap_or_default();
        job.process.reserve(prefix.len().saturating_mul(self.shown.len()))?;
        Ok(pick(&self.table.headers, &self.shown).map(|name| [prefix, name].concat()).collect())
    }
}

fn join(job: &Job) -> Result {
    let (mut left, mut right) = match job.parsed.operands[..] {
        [first, second] if job.has("cross") => (Side::open(job, None, first)?, Side::open(job, None, second)?),
        [columns, first, second] => (Side::open(job, Some(columns), first)?, Side::open(job, Some(columns), second)?),
        [columns, first, others, second] => {
            (Side::open(job, Some(columns), first)?, Side::open(job, Some(others), second)?)
        }
        _ => return Err(job.misuse()),
    };
    if left.keys.len() != right.keys.len() {
        return Err(Failure::new("both files need the same number of key columns"));
    }
    let [semi, anti, full, swapped, ignore_case, nulls] =
        ["semi", "anti", "full", "right", "ignore-case", "nulls"].map(|option| job.has(option));
    let is_redundant = pick(&left.table.headers, &left.keys).eq(pick(&right.table.headers, &right.keys))
        && !(full || ignore_case || job.has("no-headers"));
    let choices = [("left", [true, false]), ("right", [false, true]), ("both", [true; 2]), ("none", [false; 2])];
    let drops = job
        .parsed
        .last("drop-key")
        .map_or(Ok([is_redundant && swapped, is_redundant && !swapped]), |side| side.choose(&choices))?;
    for (side, _) in [&mut left, &mut right].into_iter().zip(drops).filter(|(_, drop)| *drop) {
        side.shown = selection::complement(&side.keys, side.table.headers.len());
    }
    right.shown.retain(|_| !semi && !anti);
    let headers = left.headers(job, "prefix-left")?.into_iter().chain(right.headers(job, "prefix-right")?);
    let key = |row: &ByteRecord, columns: &[usize]| {
        let cells: Vec<_> = pick(row, columns)
            .map(|cell| if ignore_case { change_case(cell, str::to_lowercase) } else { cell.to_vec() })
            .collect();
        (nulls || cells.is_empty() || cells.iter().any(|cell| !cell.is_empty())).then_some(cells)
    };

    // One file streams past an index of the other.
    let (mut streamed, mut indexed) = if swapped { (right, left) } else { (left, right) };
    let (rows, mut index) = (indexed.table.all()?, HashMap::<_, Vec<usize>>::default());
    for (at, row) in rows.iter().enumerate() {
        job.process.check()?;
        key(row, &indexed.keys).into_iter().for_each(|key| index.entry(key).or_default().push(at));
    }
    let (mut matched, nothing, keeps_unmatched) =
        (vec![false; rows.len()], ByteRecord::new(), swapped || full || anti || job.has("left"));
    job.write(headers, |out| {
        let mut write = |row: &ByteRecord, other: &ByteRecord| {
            let (row, other) = (pick(row, &streamed.shown), pick(other, &indexed.shown));
            if swapped { out.row(other.chain(row)) } else { out.row(row.chain(other)) }
        };
        streamed.table.each(|row, _| match key(row, &streamed.keys).and_then(|key| index.get(&key)) {
            Some(_) if semi => write(row, &nothing),
            Some(partners) if !anti => partners.iter().try_for_each(|&at| {
                matched[at] = true;
                write(row, &rows[at])
            }),
            None if keeps_unmatched => write(row, &nothing),
            _ => Ok(()),
        })?;
        rows.iter()
            .zip(&matched)
            .filter(|(_, matched)| full && !**matched)
            .try_for_each(|(row, _)| write(&nothing, row))
    })
}

fn cat(job: &Job) -> Result {
    let (direction, files) = job.parsed.operands.split_first().ok_or_else(|| job.misuse())?;
    let files = if files.is_empty() { &[&b"-"[..]] } else { files };
    let tables = files.iter().map(|file| job.open(file)).collect::<Result<Vec<_>>>()?;
    match *direction {
        b"rows" => stack(job, files, tables),
        b"cols" | b"columns" => zip(job, tables),
        _ => Err(job.misuse()),
    }
}

fn stack(job: &Job, files: &[&[u8]], tables: Vec<Table>) -> Result {
    let by_name = job.has("union") || job.has("intersection");
    let place = |table: &Table, name: &[u8]| table.headers.iter().position(|header| header == name);
    let filled = || files.iter().zip(&tables).filter(|(_, table)| !table.headers.is_empty());
    let mut headers = ByteRecord::new();
    for (file, table) in filled() {
        if !by_name && !headers.is_empty() && headers != table.headers {
            return Err(Failure::new(format_args!(
                "{} has other headers than the files before it; -U matches columns by name",
                file.as_bstr()
            )));
        }
        let is_wanted = |name: &&[u8]| {
            !headers.iter().any(|known| known == *name)
                && (!job.has("intersection") || filled().all(|(_, table)| place(table, name).is_some()))
        };
        let new: Vec<_> = table.headers.iter().filter(is_wanted).collect();
        headers.extend(new);
    }
    job.write(job.text("source-column").into_iter().chain(&headers), |out| {
        files.iter().zip(tables).try_for_each(|(file, mut table)| {
            let columns = if by_name {
                headers.iter().map(|name| place(&table, name).unwrap_or(usize::MAX)).collect()
            } else {
                table.select(None)?
            };
            let source = job.has("source-column").then_some(*file);
            table.each(|row, _| out.row(source.into_iter().chain(pick(row, &columns))))
        })
    })
}

fn zip(job: &Job, mut tables: Vec<Table>) -> Result {
    let headers: ByteRecord = tables.iter().flat_map(|table| &table.headers).collect();
    let (mut row, needed) = (ByteRecord::new(), if job.has("pad") { 1 } else { tables.len() });
    job.write(&headers, |out| {
        loop {
            let (mut joined, mut present) = (ByteRecord::new(), 0);
            for table in &mut tables {
                let is_present = table.read(&mut row)?;
                present += usize::from(is_present);
                joined
                    .extend((0..table.headers.len()).map(|at| row.get(at).filter(|_| is_present).unwrap_or_default()));
            }
            if present < needed {
                return Ok(());
            }
            out.row(&joined)?;
        }
    })
}
