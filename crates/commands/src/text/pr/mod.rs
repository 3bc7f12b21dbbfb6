//! `pr`.

mod layout;
mod page;
mod source;

use sunaba_process::{Command, Failure, Opt, Outcome, Process};

use self::layout::Layout;
use self::page::Printer;
use self::source::Source;
use super::common;

pub(super) const COMMAND: Command =
    Command::new("pr", "Set files in pages and columns for printing.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("", "pages", "FIRST[:LAST]", "print only these pages; same as +FIRST[:LAST]"),
            Opt::value("", "columns", "N", "print N columns; same as -N"),
            Opt::flag("a", "across", "fill rows before columns"),
            Opt::flag("m", "merge", "print the files side by side"),
            Opt::flag("t", "omit-header", "no headers, and no padding at the end of a page"),
            Opt::flag("T", "omit-pagination", "like -t, and drop form feeds"),
            Opt::value("h", "header", "TEXT", "put TEXT in the header, not the file's name"),
            Opt::value("D", "date-format", "FORMAT", "the format of the header's date"),
            Opt::value("l", "length", "LINES", "the length of a page (66 unless given)"),
            Opt::value("w", "width", "WIDTH", "the width of a page with several columns (72 unless given)"),
            Opt::value("W", "page-width", "WIDTH", "like -w, and cut lines even in one column"),
            Opt::flag("J", "join-lines", "neither cut nor align lines"),
            Opt::optional(
                "s",
                "separator",
                "CHAR",
                "put CHAR, or a tab, between columns, and do not align them unless -w is given",
            ),
            Opt::optional("S", "sep-string", "TEXT", "put TEXT between columns"),
            Opt::flag("d", "double-space", "put an empty line after each line"),
            Opt::flag("Ff", "form-feed", "end pages with a form feed, not with empty lines"),
            Opt::optional(
                "n",
                "number-lines",
                "CHAR[DIGITS]",
                "number the lines, with CHAR (a tab) after DIGITS (5) digits",
            ),
            Opt::value("N", "first-line-number", "N", "the number of the first line printed"),
            Opt::value("o", "indent", "N", "begin each line with N spaces"),
            Opt::optional("e", "expand-tabs", "CHAR[WIDTH]", "replace input tabs with spaces"),
            Opt::optional("i", "output-tabs", "CHAR[WIDTH]", "replace spaces with tabs"),
            Opt::flag("c", "show-control-chars", "print control bytes as ^G, and high bytes in octal"),
            Opt::flag("v", "show-nonprinting", "print both in octal"),
            Opt::flag("r", "no-file-warnings", "say nothing of files that cannot be opened"),
            Opt::flag("b", "", ""),
            Opt::flag("0123456789", "", ""),
        ])
        .differences(&["Around form feeds in the input of -m, empty columns may be padded differently."]);

fn run(process: &mut Process) -> Outcome {
    let mut args = process.parse_args()?;
    let layout = Layout::from_args(&mut args)?;
    let mut status = 0;
    let mut open = |name| {
        let source = Source::open(process, name).inspect_err(|_| status = 1);
        source
            .inspect_err(|failure: &Failure| {
                if !args.has("no-file-warnings") {
                    process.warn(failure)
                }
            })
            .ok()
    };
    let names = common::or_stdin(&args.operands);
    if layout.merge {
        let mut sources: Vec<_> = names.iter().filter_map(|name| open(name)).collect();
        if !sources.is_empty() {
            Printer::new(process, &layout, &sources)?.print(&mut sources)?;
        }
    } else {
        for source in names.iter().filter_map(|name| open(name)) {
            let mut sources = [source];
            Printer::new(process, &layout, &sources)?.print(&mut sources)?;
        }
    }
    Ok(status)
}
