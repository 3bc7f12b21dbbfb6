//! `history`, `fc` and `bind`. With no terminal the list holds only what a script puts in it.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::OpenOptions;

use crate::shell::{Run, Shell};
use crate::string::{Str, parse_integer};
use crate::vars::name;

/// The index of an entry, counted from 1 or, if negative, from the end.
fn position(text: &[u8], length: usize) -> Option<usize> {
    let number = parse_integer(text)?;
    usize::try_from(if number < 0 { number + length as i64 } else { number - 1 }).ok().filter(|index| *index < length)
}

pub fn history(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "acd:npsrw")?;
    let mut entries = shell.extras.history.clone();
    if flags.has(b'c') {
        entries.clear();
    }
    if let Some(text) = flags.value(b'd') {
        let index = position(text, entries.len())
            .ok_or_else(|| shell.fail(format_args!("{text}: history position out of range")))?;
        entries.remove(index);
    } else if flags.has(b's') {
        entries.extend((!operands.is_empty()).then(|| shell.join(operands, b" ")).transpose()?);
    } else if flags.has(b'p') {
        return shell.print_lines(operands);
    } else if let Some(letter) = flags.last_of(b"anrw") {
        let Some(path) = operands.first().cloned().or_else(|| shell.setting(name!("HISTFILE"))) else { return Ok(1) };
        let done = if matches!(letter, b'r' | b'n') {
            shell.process.read_file(&path).map(|text| entries.extend(text.lines().map(Str::new)))
        } else {
            let text: Vec<u8> = entries.iter().flat_map(|entry| [entry, &b"\n"[..]].concat()).collect();
            let options = if letter == b'a' { OpenOptions::APPEND } else { OpenOptions::WRITE };
            shell.process.open(&path, &options).and_then(|file| file.write_all(&text))
        };
        done.map_err(|errno| shell.fail(format_args!("{path}: {errno}")))?;
    } else if flags.is_empty() {
        let count =
            super::flow::numeric_argument(shell, operands)?.map_or(usize::MAX, |count| count.unsigned_abs() as usize);
        let shown = entries.iter().enumerate().skip(entries.len().saturating_sub(count));
        return shell.print_lines(shown.map(|(index, entry)| format!("{:5}  {entry}", index + 1)));
    }
    Arc::make_mut(&mut shell.extras).history = entries;
    Ok(0)
}

pub fn fc(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (options, range) =
        args.split_at(args.iter().position(|arg| parse_integer(arg).is_some()).unwrap_or(args.len()));
    let (flags, _) = shell.flags(options, "e:lnrs")?;
    if !flags.has(b'l') {
        return Err(shell.fail("editing and repeating commands are not supported"));
    }
    let entries = shell.extras.history.clone();
    let bound = |index: usize| range.get(index).and_then(|text| position(text, entries.len()));
    let wanted = bound(0).unwrap_or(entries.len().saturating_sub(16))..=bound(1).unwrap_or(usize::MAX);
    let number = |index: usize| if flags.has(b'n') { String::new() } else { (index + 1).to_string() };
    let shown = entries.iter().enumerate().filter(|(index, _)| wanted.contains(index));
    let mut lines: Vec<String> = shown.map(|(index, entry)| format!("{}\t {entry}", number(index))).collect();
    if flags.has(b'r') {
        lines.reverse();
    }
    shell.print_lines(lines)
}

pub fn bind(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    shell.complain("warning: line editing not enabled");
    shell.flags(args, "lpsvPSVXm:f:q:u:r:x:").map(|_| 0)
}
