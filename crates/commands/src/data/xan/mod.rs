//! `xan`: the everyday subcommands of the CSV toolkit.

mod aggregate;
mod columns;
mod combine;
mod convert;
mod expression;
mod functions;
mod order;
mod rows;
mod selection;
mod summary;
mod table;
mod value;

use std::fmt::Write;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parser, Process};
use table::Job;

pub(super) const COMMAND: Command = Command::new("xan", "Select, filter, sort, join and summarise CSV files.", "SUBCOMMAND [OPTION]... [ARGUMENT]... [FILE]", run)
    .options(&[Opt::flag("h", "help", "list the subcommands; after one, describe it")])
    .differences(&[
        "Only the subcommands and functions that `xan --help` lists exist; dates, lambdas, plots and compressed files do not.",
        "Comparing with a string literal that is no number compares text, where xan wants eq or lt.",
        "stats has no log_dist column, and view draws a plain table.",
    ]);

type Result<T = ()> = std::result::Result<T, Failure>;

/// A subcommand. `names` holds its aliases too.
struct Subcommand {
    names: &'static [&'static str],
    usage: &'static str,
    summary: &'static str,
    options: &'static [Opt],
    run: fn(&Job) -> Result,
}

const COMMON: &[Opt] = &[
    Opt::value("o", "output", "FILE", "write to FILE"),
    Opt::flag("n", "no-headers", "the first row is data"),
    Opt::value(
        "d",
        "delimiter",
        "CHAR",
        "what separates the input's cells; by default a comma, or as .tsv, .ssv and .psv imply",
    ),
    Opt::flag("h", "help", ""),
];

const SELECT: Opt = Opt::value("s", "select", "COLUMNS", "use only these columns");

fn subcommands() -> impl Iterator<Item = &'static Subcommand> {
    [
        rows::SUBCOMMANDS,
        columns::SUBCOMMANDS,
        order::SUBCOMMANDS,
        summary::SUBCOMMANDS,
        combine::SUBCOMMANDS,
        convert::SUBCOMMANDS,
    ]
    .into_iter()
    .flatten()
}

fn overview() -> String {
    let mut text = COMMAND.help() + "\nSubcommands:\n";
    subcommands()
        .for_each(|subcommand| _ = writeln!(text, "  {:<16}{}", subcommand.names.join(", "), subcommand.summary));
    let functions: Vec<_> = functions::FUNCTIONS.iter().map(|function| function.0).collect();
    let aggregates: Vec<_> = aggregate::FUNCTIONS.iter().map(|function| function.0).collect();
    let _ = write!(
        text,
        "\nCOLUMNS: names or positions from 0, such as a,b  0:2  -1  '!a'  'dim_*'\n\
         Operators: + - * / // % ** ++  == != < <= > >= (numbers)  eq ne lt le gt ge (text)  in  && || !  x[i]  x[a:b]  x.f()  x | f(_)\n\
         Functions: if unless try col row_index {}\nAggregates: {}\n",
        functions.join(" "),
        aggregates.join(" ")
    );
    text
}

fn run(process: &mut Process) -> Outcome {
    let name = process.args().get(1).map_or(&b"help"[..], Vec::as_slice);
    if matches!(name, b"help" | b"-h" | b"--help") {
        return process.stdout().write_all(overview().as_bytes()).map(|()| 0);
    }
    let Some(subcommand) =
        subcommands().find(|subcommand| subcommand.names.iter().any(|known| known.as_bytes() == name))
    else {
        return Err(Failure::usage(format_args!(
            "subcommand '{}' is unknown or not supported in this sandbox",
            name.as_bstr()
        )));
    };
    let options = [subcommand.options, COMMON].concat();
    let parsed = Parser::new(process, &options, &process.args()[2..]).parse_all()?;
    if parsed.has("help") {
        let page = Command::new("xan", subcommand.summary, subcommand.usage, run).options(subcommand.options).help();
        return writeln!(
            process.stdout(),
            "{page}Also: -o FILE for output, -n if there is no header row, -d CHAR for the delimiter."
        )
        .map(|()| 0);
    }
    (subcommand.run)(&Job { process, parsed, usage: subcommand.usage }).map(|()| 0).map_err(|failure| match failure {
        Failure::Message(message, _) => Failure::new(format_args!("{}: {message}", subcommand.names[0])),
        other => other,
    })
}
