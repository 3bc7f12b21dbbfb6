//! `sort`.
//!
//! Each line's keys are encoded once, into bytes whose plain order is the order wanted. Sorting, merging, checking
//! and `-u` then only compare bytes.

mod debug;
mod key;
mod order;
mod runs;
mod settings;
mod table;

use std::cmp::Ordering;

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Output, Process, Reader};
use sunaba_text::quote;

use self::runs::Runs;
use self::settings::{Check, Settings};
use super::common::{self, ZERO_TERMINATED};
use crate::name_list::NameList;

pub(super) const COMMAND: Command = Command::new("sort", "Sort the lines of all the files together.", "[OPTION]... [FILE]...", run)
    .failure_status(2)
    .options(&[
        Opt::value("k", "key", "KEY", "sort by a part of the line; repeat it to break ties"),
        Opt::value("t", "field-separator", "CHAR", "fields are separated by CHAR, and do not begin with blanks"),
        Opt::flag("b", "ignore-leading-blanks", "skip blanks at the start of a key"),
        Opt::flag("d", "dictionary-order", "compare only blanks, letters and digits"),
        Opt::flag("f", "ignore-case", "compare lower case as upper case"),
        Opt::flag("i", "ignore-nonprinting", "compare only printable ASCII"),
        Opt::flag("n", "numeric-sort", "compare decimal numbers"),
        Opt::flag("g", "general-numeric-sort", "compare floating-point numbers, such as 1e3"),
        Opt::flag("h", "human-numeric-sort", "compare sizes, such as 2K and 1G"),
        Opt::flag("M", "month-sort", "compare month names"),
        Opt::flag("V", "version-sort", "compare text with version numbers in it"),
        Opt::flag("R", "random-sort", "shuffle, keeping equal keys together"),
        Opt::value("", "sort", "WORD", "general-numeric, human-numeric, month, numeric, random or version"),
        Opt::value("", "random-source", "FILE", "seed -R from FILE"),
        Opt::flag("r", "reverse", "reverse the order"),
        Opt::flag("s", "stable", "keep lines with equal keys in their order"),
        Opt::flag("u", "unique", "print only the first of lines with equal keys"),
        Opt::flag("c", "", "only check the order, and report the first line that breaks it"),
        Opt::flag("C", "", "like -c, silently"),
        Opt::optional("", "check", "HOW", "diagnose-first (-c, the default), or quiet or silent (-C)"),
        Opt::flag("m", "merge", "merge files that are already sorted"),
        Opt::value("o", "output", "FILE", "write to FILE, which may be an input"),
        Opt::value("", "files0-from", "FILE", "sort the files named in FILE, each name ended by NUL"),
        Opt::flag("", "debug", "underline the keys of each line"),
        ZERO_TERMINATED,
        Opt::value("S", "buffer-size", "SIZE", "no effect"),
        Opt::value("T", "temporary-directory", "DIR", "put what does not fit in memory into DIR, not $TMPDIR or /tmp"),
        Opt::value("y", "", "SIZE", ""),
        Opt::value("", "parallel", "N", "no effect"),
        Opt::value("", "batch-size", "N", "no effect"),
        Opt::value("", "compress-program", "PROGRAM", "no effect"),
    ])
    .details(
        "KEY is FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]], counted from 1; without an end it runs to the end of the line.\n\
         LETTERS are any of bdfgiMhnRrV, and replace the global options for that key.",
    )
    .differences(&[
        "Text is ordered by bytes in every locale, as in C.UTF-8.",
        "--debug gives no advice on standard error, and --random-source gives a fixed order that is not GNU's.",
    ]);

fn failed(what: &str, name: &[u8]) -> impl Fn(Errno) -> Failure {
    move |errno| Failure::new(format_args!("{what}: {}: {errno}", quote::if_needed(name)))
}

fn run(process: &mut Process) -> Outcome {
    let modern = settings::modernize(&process.args()[1..]);
    let args = sunaba_process::Parser::new(process, COMMAND.options, modern.as_deref().unwrap_or(&process.args()[1..]))
        .parse_all()?;
    let settings = Settings::from_args(process, &args)?;
    let listed =
        args.last("files0-from").map(|list| NameList::read(process, list.bytes(), &args.operands)).transpose()?;
    let names = listed
        .as_ref()
        .map_or_else(|| Ok(common::or_stdin(&args.operands).to_vec()), |listed| listed.names().collect())?;
    if let Some(list) = args.last("files0-from").filter(|_| names.is_empty()) {
        return Err(Failure::new(format_args!("no input from {}", quote::always(list.bytes()))));
    }
    if let Some(mode) = settings.check {
        let letter = if mode == Check::Quiet { 'C' } else { 'c' };
        return match names[..] {
            [_, extra, ..] => {
                Err(Failure::new(format_args!("extra operand {} not allowed with -{letter}", quote::always(extra))))
            }
            _ if settings.output.is_some() => Err(Failure::new(format_args!("options '-{letter}o' are incompatible"))),
            _ => check(process, &settings, names[0], mode),
        };
    }
    let open = |name| process.input(name).map_err(failed("cannot read", name));
    let cannot_write = failed("open failed", settings.output.unwrap_or_default());
    if args.has("merge") {
        let inputs = names.iter().map(|&name| open(name)).collect::<Result<_, Failure>>()?;
        let print = |out: Output<'_>| merge(process, &settings, inputs, |line| settings.print(out, line));
        return common::with_output(process, settings.output, cannot_write, print).map(|()| 0);
    }
    let chosen = args.last("temporary-directory").map(|option| option.bytes());
    let directory = chosen.or(process.env.get(b"TMPDIR")).filter(|name| !name.is_empty()).unwrap_or(b"/tmp");
    let mut runs = Runs::new(process, &settings, directory);
    for name in names {
        let mut input = open(name)?;
        while let Some(lines) = input.next_lines(settings.terminator).map_err(failed("read failed", name))? {
            runs.add(lines)?;
        }
    }
    common::with_output(process, settings.output, cannot_write, |out| runs.finish(out)).map(|()| 0)
}

/// A line with its encoded keys.
#[derive(Clone, Default)]
struct Keyed {
    line: Vec<u8>,
    key: Vec<u8>,
}

impl Keyed {
    /// Becomes the next line of `input`, if there is one.
    fn read(&mut self, process: &Process, input: &mut Reader<'_>, settings: &Settings<'_>) -> Result<bool, Errno> {
        let Some(line) = input.next_record(settings.terminator)? else { return Ok(false) };
        line.clone_into(&mut self.line);
        self.key.clear();
        settings.encode(process, line, &mut self.key)?;
        Ok(true)
    }

    fn compare(&self, other: &Self, settings: &Settings<'_>) -> Ordering {
        self.key.cmp(&other.key).then_with(|| match settings.reverse {
            _ if !settings.keys.is_empty() && settings.keeps_input_order() => Ordering::Equal,
            true => other.line.cmp(&self.line),
            false => self.line.cmp(&other.line),
        })
    }
}

fn check(process: &Process, settings: &Settings<'_>, name: &[u8], mode: Check) -> Outcome {
    let mut input = process.input(name).map_err(failed("open failed", name))?;
    let (mut previous, mut current) = (Keyed::default(), Keyed::default());
    let mut number = 0_u64;
    while current.read(process, &mut input, settings).map_err(failed("read failed", name))? {
        number += 1;
        let order = previous.compare(&current, settings);
        if number > 1 && (order.is_gt() || settings.unique && order.is_eq()) {
            if mode == Check::Diagnose {
                let place = format!(":{number}: disorder: ");
                process.write(
                    2,
                    &[process.name(), b": ", name, place.as_bytes(), &current.line, &[settings.terminator]].concat(),
                )?;
            }
            return Ok(1);
        }
        std::mem::swap(&mut previous, &mut current);
    }
    Ok(0)
}

fn merge(
    process: &Process,
    settings: &Settings<'_>,
    inputs: Vec<Reader<'_>>,
    mut emit: impl FnMut(&[u8]) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let mut heads = Vec::new();
    for mut input in inputs {
        let mut head = Keyed::default();
        if head.read(process, &mut input, settings)? {
            heads.push((head, input));
        }
    }
    let mut printed: Option<Keyed> = None;
    while let Some(least) = (0..heads.len()).min_by(|&a, &b| heads[a].0.compare(&heads[b].0, settings)) {
        let (head, input) = &mut heads[least];
        if !settings.unique || printed.as_ref().is_none_or(|printed| printed.compare(head, settings).is_ne()) {
            emit(&head.line)?;
            std::mem::swap(printed.get_or_insert_default(), head);
        }
        if !head.read(process, input, settings)? {
            heads.remove(least);
        }
    }
    Ok(())
}

impl Settings<'_> {
    #[inline]
    fn print(&self, out: Output<'_>, line: &[u8]) -> Result<(), Failure> {
        if self.debug {
            out.append(|out| debug::push_annotated(out, line, self))
        } else {
            out.write_line(line, self.terminator)
        }
    }
}
