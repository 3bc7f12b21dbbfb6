//! `tac`.

use std::ops::Range;

use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::quote;
use sunaba_text::regex::{Dialect, Regex};

use super::common;

pub(super) const COMMAND: Command =
    Command::new("tac", "Print the lines of each file, last first.", "[OPTION]... [FILE]...", run).options(&[
        Opt::flag("b", "before", "the separator begins a record instead of ending it"),
        Opt::flag("r", "regex", "the separator is a regular expression"),
        Opt::value("s", "separator", "TEXT", "records are separated by TEXT, not by newlines"),
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let separator = match args.last("separator").map_or(&b"\n"[..], |option| option.bytes()) {
        [] if args.has("regex") => return Err(Failure::new("separator cannot be empty")),
        [] => b"\0",
        text => text,
    };
    let regex = args.has("regex").then(|| Regex::new(separator, Dialect::Emacs)).transpose().map_err(Failure::new)?;
    let finder = memchr::memmem::FinderRev::new(separator);
    let before = args.has("before");
    let mut status = 0;
    for &name in common::or_stdin(&args.operands) {
        let opened =
            process.input(name).map_err(|errno| format!("failed to open {} for reading: {errno}", quote::always(name)));
        let unreadable = |errno| format!("{}: read error: {errno}", quote::if_needed(name));
        let Ok(data) = opened
            .and_then(|mut input| input.read_all().map_err(unreadable))
            .inspect_err(|message| process.warn(message))
        else {
            status = 1;
            continue;
        };
        let (mut end, mut unsearched) = (data.len(), data.len());
        loop {
            let found = match &regex {
                Some(regex) => last_match(process, regex, &data[..unsearched])?,
                None => finder.rfind(&data[..unsearched]).map(|start| start..start + separator.len()),
            };
            let Some(span) = found else { break };
            let start = if before { span.start } else { span.end };
            process.stdout().write_all(&data[start..end])?;
            (end, unsearched) = (start, span.start);
        }
        process.stdout().write_all(&data[..end])?;
    }
    Ok(status)
}

/// The match that starts last, before the end of `data`.
fn last_match(process: &Process, regex: &Regex, data: &[u8]) -> Result<Option<Range<usize>>, Failure> {
    let mut window = 1;
    loop {
        let mut from = data.len().saturating_sub(window);
        let mut last = None;
        while let Some(span) = regex.find_at(data, from).map_err(Failure::new)?.filter(|span| span.start < data.len()) {
            process.check()?;
            from = span.start + 1;
            last = Some(span);
        }
        if last.is_some() || window >= data.len() {
            return Ok(last);
        }
        window *= 2;
    }
}
