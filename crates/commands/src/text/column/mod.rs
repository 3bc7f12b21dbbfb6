//! `column`.

mod json;
mod table;

use std::fmt::Write;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Output, Process};
use sunaba_text::utf8;

use self::table::Table;
use super::common;

pub(super) const COMMAND: Command =
    Command::new("column", "Arrange lines in columns, or fields in a table.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("c", "output-width|columns", "WIDTH", "the width to fill (80, or $COLUMNS, unless given)"),
            Opt::flag("x", "fillrows", "fill rows before columns"),
            Opt::flag("L", "keep-empty-lines|table-empty-lines", "do not skip empty lines"),
            Opt::flag("t", "table", "line up the fields of each line"),
            Opt::value("s", "separator", "CHARS", "each of CHARS separates fields, instead of runs of blanks"),
            Opt::value("o", "output-separator", "TEXT", "put TEXT between columns, not two spaces"),
            Opt::value("N", "table-columns", "NAMES", "name the columns, and print the names first"),
            Opt::flag("d", "table-noheadings", "do not print the names"),
            Opt::value("l", "table-columns-limit", "N", "column N takes the rest of the line"),
            Opt::value("O", "table-order", "COLUMNS", "print these columns first"),
            Opt::value("H", "table-hide", "COLUMNS", "leave these out; - means those with no name"),
            Opt::value("R", "table-right", "COLUMNS", "align these to the right"),
            Opt::value("T", "table-truncate", "COLUMNS", "cut these short if the table is too wide"),
            Opt::value("W", "table-wrap", "COLUMNS", "wrap these if the table is too wide"),
            Opt::flag("J", "json", "print the table as JSON; needs -N"),
            Opt::value("n", "table-name", "NAME", "the table's name in JSON"),
            Opt::value("r", "tree", "COLUMN", "draw a tree in this column"),
            Opt::value("i", "tree-id", "COLUMN", "the column that identifies a row"),
            Opt::value("p", "tree-parent", "COLUMN", "the column that identifies its parent"),
            Opt::value("E", "table-noextreme", "COLUMNS", ""),
            Opt::flag("e", "table-header-repeat", ""),
        ])
        .details("COLUMNS are names or numbers, with commas between them.")
        .differences(&[
            "-E and -e are not supported.",
            "-T and -W narrow the widest column first, so widths can differ from util-linux's.",
        ]);

const TAB: usize = 8;

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let is_table = args.has("table") || args.has("json") || args.has("tree");
    let width = match args.last("output-width") {
        Some(option) => common::saturating(option.bytes())
            .ok_or_else(|| Failure::new(format_args!("invalid columns argument: '{}'", option.bytes().as_bstr())))?,
        None => process.env.get("COLUMNS").and_then(common::saturating).filter(|&width| width > 0).unwrap_or(80),
    };
    let table_only =
        ["table-columns", "table-name", "table-order", "table-hide", "table-right", "table-truncate", "table-wrap"];
    if let Some(option) = args.last("table-noextreme").or(args.last("table-header-repeat")) {
        return Err(option.unsupported());
    } else if is_table && args.has("fillrows") {
        return Err(Failure::new("mutually exclusive arguments: --table --fillrows"));
    } else if !is_table && table_only.iter().any(|name| args.has(name)) {
        return Err(Failure::new("option --table required for all --table-*"));
    } else if args.has("json") && !args.has("table-columns") {
        return Err(Failure::new("option --table-columns required for --json"));
    } else if args.has("tree") && !(args.has("tree-id") && args.has("tree-parent")) {
        return Err(Failure::new("options --tree-id and --tree-parent are required for tree formatting"));
    }
    let keep_empty = args.has("keep-empty-lines");
    let mut lines = Vec::new();
    let status = process.for_each_input(&args.operands, |_, input| {
        while let Some(line) = input.next_record(b'\n')? {
            match line.trim_ascii() {
                [] => lines.extend(keep_empty.then(String::new)),
                _ => lines.push(escape_invalid(line)),
            }
        }
        Ok(())
    })?;
    if lines.is_empty() {
    } else if !is_table {
        fill(process.stdout(), &lines, width, args.has("fillrows"))?;
    } else if args.has("json") {
        json::print(
            process,
            &Table::new(process, &args, &lines)?,
            args.last("table-name").map_or(b"table", |name| name.bytes()),
        )?;
    } else {
        Table::new(process, &args, &lines)?.print(process, &args, width)?;
    }
    Ok(status)
}

fn escape_invalid(line: &[u8]) -> String {
    let mut text = String::with_capacity(line.len());
    for chunk in <[u8]>::utf8_chunks(line) {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// Prints the lines in as many columns, each some whole tabs wide, as fit.
fn fill(out: Output<'_>, lines: &[String], width: usize, by_rows: bool) -> Result<(), Failure> {
    let widest = lines.iter().map(|line| utf8::width(line.as_bytes())).max().unwrap_or(0);
    let tabs_per_column = widest / TAB + 1;
    let columns = (width / (tabs_per_column * TAB)).max(1);
    let rows = lines.len().div_ceil(columns);
    for row in 0..rows {
        let (first, step) = if by_rows { (row * columns, 1) } else { (row, rows) };
        let mut tabs = 0;
        for line in lines[first..].iter().step_by(step).take(columns) {
            common::repeat(out, b'\t', tabs)?;
            out.write_all(line.as_bytes())?;
            tabs = tabs_per_column - utf8::width(line.as_bytes()) / TAB;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
