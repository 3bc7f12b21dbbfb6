//! `sort`.
//!
//! Each line's keys are encoded once, into bytes whose plain order is the order wanted. Sorting, merging, checking
//! and `-u` then only compare bytes.

mod debug;
mod key;
mod order;
mod settings;

use std::cmp::Ordering;

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Output, Process, Reader};
use sunaba_text::quote;

use self::order::{Entry, Strings};
use self::settings::{Check, Settings};
use super::common::{self, ZERO_TERMINATED};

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
        Opt::value("T", "temporary-directory", "DIR", "no effect"),
        Opt::value("", "parallel", "N", "no effect"),
        Opt::value("", "batch-size", "N", "no effect"),
        Opt::value("", "compress-program", "PROGRAM", "no effect"),
    ])
    .details(
        "KEY is FIELD[.CHAR][LETTERS][,FIELD[.CHAR][LETTERS]], counted from 1; without an end it runs to the end of the line.\n\
         LETTERS are any of bdfgiMhnRrV, and replace the global options for that key.",
    )
    .differences(&[
        "It sorts in memory, so the input must fit in the memory limit.",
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
        args.last("files0-from").map(|list| common::names_from(process, list.bytes(), &args.operands)).transpose()?;
    let names = listed
        .as_ref()
        .map_or_else(|| common::or_stdin(&args.operands).to_vec(), |listed| common::records(listed, 0).collect());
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
    let read = |name| open(name)?.read_all().map_err(failed("read failed", name));
    let writer = || {
        settings
            .output
            .map(|name| common::redirected(process, Some(name)).map_err(failed("open failed", name)))
            .transpose()
    };
    if args.has("merge") {
        // The output may be one of the inputs, and opening it empties it.
        let in_memory = |name| Ok(process.reader(process.attach(sunaba_vfs::bytes_file(read(name)?))));
        let inputs = names.iter().map(|&name| if settings.output.is_some() { in_memory(name) } else { open(name) });
        let inputs = inputs.collect::<Result<_, Failure>>()?;
        return merge(process, &settings, inputs, writer()?.as_ref().unwrap_or(process).stdout());
    }
    let mut text = Vec::new();
    for name in names {
        let mut more = read(name)?;
        if more.last().is_some_and(|&last| last != settings.terminator) {
            more.push(settings.terminator);
        }
        if text.is_empty() { text = more } else { text.append(&mut more) }
    }
    sort(process, &settings, &text, writer()?.as_ref().unwrap_or(process).stdout())
}

fn sort(process: &Process, settings: &Settings<'_>, text: &[u8], out: Output<'_>) -> Outcome {
    let count = memchr::memchr_iter(settings.terminator, text).count();
    process.reserve(count.saturating_mul(size_of::<Entry>() + 2 * size_of::<usize>()))?;
    let mut starts = Vec::with_capacity(count + 1);
    starts.push(0);
    starts.extend(memchr::memchr_iter(settings.terminator, text).map(|end| end + 1));
    let lines = Strings { bytes: text, starts: &starts, gap: 1 };

    let (mut key_bytes, mut key_starts) = (Vec::new(), vec![0]);
    if !settings.keys.is_empty() {
        key_starts.reserve_exact(count);
        for index in 0..count {
            settings.encode(process, lines.get(index), &mut key_bytes)?;
            key_starts.push(key_bytes.len());
        }
    }
    let keys =
        if settings.keys.is_empty() { lines } else { Strings { bytes: &key_bytes, starts: &key_starts, gap: 0 } };

    let mut entries: Vec<Entry> = (0..count).map(Entry::new).collect();
    order::sort(process, &mut entries, keys, &mut |equal| {
        if settings.keys.is_empty() {
        } else if settings.keeps_input_order() {
            equal.sort_unstable_by_key(|entry| entry.index);
        } else {
            order::sort(process, equal, lines, &mut |_| Ok(()))?;
            if settings.reverse {
                equal.reverse();
            }
        }
        Ok(())
    })?;
    if settings.keys.is_empty() && settings.reverse {
        entries.reverse();
    }
    if settings.unique {
        entries.dedup_by_key(|entry| keys.get(entry.index));
    }
    entries.iter().try_for_each(|entry| settings.print(out, lines.get(entry.index)))?;
    out.flush().map(|()| 0)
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

fn merge(process: &Process, settings: &Settings<'_>, inputs: Vec<Reader<'_>>, out: Output<'_>) -> Outcome {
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
            settings.print(out, &head.line)?;
            std::mem::swap(printed.get_or_insert_default(), head);
        }
        if !head.read(process, input, settings)? {
            heads.remove(least);
        }
    }
    out.flush().map(|()| 0)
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
