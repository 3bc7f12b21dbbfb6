//! `cmp`.

use std::io::SeekFrom;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process, Reader};
use sunaba_text::{scan, size};

pub(super) const COMMAND: Command =
    Command::new("cmp", "Compare two files byte by byte.", "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]", |process| {
        super::with_own_hint(process, run)
    })
    .options(&[
        Opt::flag("bc", "print-bytes|print-chars", "show the bytes that differ"),
        Opt::value("i", "ignore-initial", "SKIP[:SKIP2]", "skip bytes at the start of both files, or of each"),
        Opt::flag("l", "verbose", "list every difference: its place, and both bytes in octal"),
        Opt::value("n", "bytes", "LIMIT", "compare no more than LIMIT bytes"),
        Opt::flag("s", "quiet|silent", "print nothing"),
    ])
    .details("The status is 0 if the files are the same, 1 if they differ and 2 for trouble.")
    .failure_status(2);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (list, quiet, show) = (args.has("verbose"), args.has("quiet"), args.has("print-bytes"));
    if list && quiet {
        return Err(Failure::usage("options -l and -s are incompatible"));
    }
    let (mut skips, mut limit) = ([0; 2], u64::MAX);
    for option in &args.options {
        let value = option.bytes();
        if option.name == "bytes" {
            limit = limit.min(count("bytes", value)?);
        } else if option.name == "ignore-initial" {
            let (first, second) = value.split_once_str(":").unwrap_or((value, value));
            skips = [skips[0].max(count(option.name, first)?), skips[1].max(count(option.name, second)?)];
        }
    }
    let names = match args.operands[..] {
        [] => return Err(missing_operand(process)),
        [_, _, _, _, extra, ..] => return Err(Failure::usage(format_args!("extra operand '{}'", extra.as_bstr()))),
        [first] => [first, b"-"],
        [first, second, ..] => [first, second],
    };
    for (skip, operand) in skips.iter_mut().zip(args.operands.iter().skip(2)) {
        *skip = count("ignore-initial", operand)?.max(*skip);
    }
    let trouble = |side: usize, errno: Errno| Failure::new(format_args!("{}: {errno}", names[side].as_bstr()));
    let open =
        |side| process.input(names[side]).map_err(|errno| if quiet { Failure::Exit(2) } else { trouble(side, errno) });
    let mut inputs = [open(0)?, open(1)?];
    if names[0] == names[1] && skips[0] == skips[1] {
        return Ok(0);
    }
    let mut longest = limit.min(i64::MAX as u64);
    for (side, input) in inputs.iter_mut().enumerate() {
        if let Some(metadata) = input.stream().metadata().ok().filter(|metadata| metadata.is_file()) {
            longest = longest.min(metadata.size.saturating_sub(skips[side]));
        }
        skip(input, skips[side]).map_err(|errno| trouble(side, errno))?;
    }
    let width = longest.to_string().len();

    let out = process.stdout();
    let (mut done, mut newlines, mut ends_line, mut status) = (0, 0, true, 0);
    loop {
        let [first, second] = &mut inputs;
        done += skip_common([first, second], limit - done, |same| {
            newlines += scan::count(same, b'\n');
            ends_line = same.ends_with(b"\n");
        })?;
        if done == limit {
            return Ok(status);
        }
        let (a, b) = match (first.fill()?.first().copied(), second.fill()?.first().copied()) {
            (None, None) => return Ok(status),
            _ if quiet => return Ok(1),
            (Some(a), Some(b)) => (a, b),
            (a, _) => {
                let place = match done {
                    0 => "which is empty".to_owned(),
                    _ if list => format!("after byte {done}"),
                    _ if ends_line => format!("after byte {done}, line {newlines}"),
                    _ => format!("after byte {done}, in line {}", newlines + 1),
                };
                process.warn(format_args!("EOF on {} {place}", names[usize::from(a.is_some())].as_bstr()));
                return Ok(1);
            }
        };
        (done, status) = (done + 1, 1);
        if !list {
            let unit = if !show && process.is_byte_locale() { "char" } else { "byte" };
            let bytes = if show { format!(" is {a:3o} {} {b:3o} {}", visible(a), visible(b)) } else { String::new() };
            out.write_all(&names.join(&b' '))?;
            writeln!(out, " differ: {unit} {done}, line {}{bytes}", newlines + 1)?;
            return Ok(1);
        } else if show {
            writeln!(out, "{done:width$} {a:3o} {:4} {b:3o} {}", visible(a), visible(b))?;
        } else {
            writeln!(out, "{done:width$} {a:3o} {b:3o}")?;
        }
        inputs.iter_mut().for_each(|input| input.consume(1));
    }
}

pub(super) fn missing_operand(process: &Process) -> Failure {
    let last = process.args()[1..].last().map_or(process.name(), Vec::as_slice);
    Failure::usage(format_args!("missing operand after '{}'", last.as_bstr()))
}

/// Consumes the bytes that both inputs start with, up to `limit`, showing them to `seen`. Gives their number.
pub(super) fn skip_common(
    [first, second]: [&mut Reader; 2],
    limit: u64,
    mut seen: impl FnMut(&[u8]),
) -> Result<u64, Errno> {
    let mut done = 0;
    while done < limit {
        let (a, b) = (first.fill()?, second.fill()?);
        let length = (limit - done).min(a.len().min(b.len()) as u64) as usize;
        let (a, b) = (&a[..length], &b[..length]);
        let same = if a == b { length } else { a.iter().zip(b).take_while(|(a, b)| a == b).count() };
        if same == 0 {
            break;
        }
        seen(&a[..same]);
        first.consume(same);
        second.consume(same);
        done += same as u64;
    }
    Ok(done)
}

fn count(option: &str, text: &[u8]) -> Result<u64, Failure> {
    size::parse(text, 0, "kKMGTPEZY")
        .map_err(|_| Failure::usage(format_args!("invalid --{option} value '{}'", text.as_bstr())))
}

/// Skips `count` bytes, and reads on so that an unreadable file fails here.
fn skip(input: &mut Reader, mut count: u64) -> Result<(), Errno> {
    if i64::try_from(count).is_ok_and(|count| input.stream().seek(SeekFrom::Current(count)).is_ok()) {
        count = 0;
    }
    loop {
        let step = count.min(input.fill()?.len() as u64);
        if step == 0 {
            return Ok(());
        }
        input.consume(step as usize);
        count -= step;
    }
}

/// A byte as `cat -v` shows it.
fn visible(byte: u8) -> String {
    let meta = if byte.is_ascii() { "" } else { "M-" };
    match byte & 0x7f {
        control @ (..=0x1f | 0x7f) => format!("{meta}^{}", char::from(control ^ 0x40)),
        plain => format!("{meta}{}", char::from(plain)),
    }
}
