//! `tail`.

mod follow;

use std::io::SeekFrom;

use sunaba_process::{Command, Failure, Opt, Outcome, Output, Parser, Process, Reader, Stream};

use self::follow::Follow;
use super::common::{self, ZERO_TERMINATED, or_stdin};
use super::ends::{self, Amount, Headers, Unit};

pub(super) const COMMAND: Command =
    Command::new("tail", "Print the last 10 lines of each file.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("c", "bytes", "[+]NUM", "the last NUM bytes; with +, all from byte NUM on"),
            Opt::value("n", "lines", "[+]NUM", "the last NUM lines; with +, all from line NUM on"),
            Opt::flag("f", "", "go on printing what is added"),
            Opt::optional(
                "",
                "follow",
                "HOW",
                "like -f, following the file's 'descriptor' (the default) or its 'name'",
            ),
            Opt::flag("F", "", "same as --follow=name --retry"),
            Opt::value("", "pid", "PID", "with -f, stop when that process has ended"),
            Opt::flag("", "retry", "with -f, wait for a file that cannot be opened"),
            Opt::value("s", "sleep-interval", "N", "with -f, look at least every N seconds"),
            Opt::value("", "max-unchanged-stats", "N", "no effect: a name is checked at every look"),
            ends::QUIET,
            ends::VERBOSE,
            ZERO_TERMINATED,
            Opt::flag("0123456789", "", ""),
        ])
        .details(ends::UNITS_HELP);

/// How much of a file's end is read first in search of its last lines.
const FIRST_WINDOW: u64 = 8 << 10;

/// Rewrites a first argument such as `-5`, `+2` or `-20f`, which may be followed by one file.
fn modernize(args: &[Vec<u8>]) -> Option<Vec<Vec<u8>>> {
    let (first, rest) = args.split_first()?;
    let one_file = match rest {
        [] => true,
        [dashes] | [dashes, _] if dashes == b"--" => true,
        [file] => !matches!(file[..], [b'-', _, ..]),
        _ => false,
    };
    let (sign, text) = first.split_at_checked(1).filter(|(sign, _)| one_file && matches!(*sign, b"+" | b"-"))?;
    if sign == b"-" && matches!(text, b"" | b"c") {
        return None;
    }
    let (digits, letters) = ends::split_digits(text);
    let (letters, follow) =
        letters.strip_suffix(b"f").map_or((letters, None), |letters| (letters, Some(b"-f".to_vec())));
    let (option, unit): (&[u8], &[u8]) = match letters {
        b"" | b"l" => (b"-n", b""),
        b"c" => (b"-c", b""),
        b"b" => (b"-c", b"b"),
        _ => return None,
    };
    let amount = [option, sign, if digits.is_empty() { b"10" } else { digits }, unit].concat();
    Some([amount].into_iter().chain(follow).chain(rest.iter().cloned()).collect())
}

fn run(process: &mut Process) -> Outcome {
    let modern = modernize(&process.args()[1..]);
    let args = Parser::new(process, COMMAND.options, modern.as_deref().unwrap_or(&process.args()[1..])).parse_all()?;
    if let Some(digit) = args.options.iter().find_map(|option| option.letter.filter(u8::is_ascii_digit)) {
        return Err(Failure::new(format_args!("option used in invalid context -- {}", char::from(digit))));
    }
    let amount = Amount::from_args(&args, b'+')?;
    let mut follow = Follow::from_args(process, &args)?;
    if amount.count == 0 && !amount.inverted && follow.is_none() {
        return Ok(0);
    }
    let mut headers = Headers::from_args(&args);
    let out = process.stdout();
    let mut ok = true;
    for (index, &name) in or_stdin(&args.operands).iter().enumerate() {
        let mut stream = None;
        match process.input(name) {
            Ok(mut input) => {
                headers.turn_to(out, index, name)?;
                if ends::report(process, name, print_end(&mut input, &amount, out))? {
                    stream = Some(input.stream().clone());
                }
            }
            Err(errno) => ends::warn_unopened(process, name, errno),
        }
        ok &= stream.is_some();
        if let Some(follow) = &mut follow {
            follow.add(process, index, name, stream);
        }
    }
    if let Some(follow) = follow {
        follow.run(process, &mut headers)?;
    }
    Ok((!ok).into())
}

fn print_end(input: &mut Reader<'_>, amount: &Amount, out: Output<'_>) -> Result<(), Failure> {
    let Amount { unit, count, inverted } = *amount;
    let stream = &input.stream().clone();
    let size = stream.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.size);
    let extent = stream.seek(SeekFrom::Current(0)).ok().zip(size).filter(|(start, end)| start < end);
    match (extent, unit, inverted) {
        (Some((start, end)), Unit::Bytes, _) => {
            let from = if inverted { start.saturating_add(count.saturating_sub(1)) } else { end.saturating_sub(count) };
            stream.seek(SeekFrom::Start(from.clamp(start, end)))?;
        }
        (Some((start, end)), Unit::Lines(terminator), false) if count > 0 => {
            stream.seek(SeekFrom::Start(start_of_last_lines(stream, start, end, terminator, count)?))?;
        }
        (_, _, true) => unit.pass_first(input, count.saturating_sub(1), |_| Ok(()))?,
        _ => unit.pass_all_but_last(input, count, |_| Ok(()))?,
    }
    common::copy(input, out)
}

/// Reads a file backwards from `end`, but not before `start`.
fn start_of_last_lines(stream: &Stream, start: u64, end: u64, terminator: u8, mut count: u64) -> Result<u64, Failure> {
    let mut window = Vec::new();
    // The last byte ends the last line, whatever it is.
    let mut at = end - 1;
    while at > start {
        let len = (at - start).min((2 * window.len() as u64).clamp(FIRST_WINDOW, 16 * FIRST_WINDOW));
        at = stream.seek(SeekFrom::Start(at - len))?;
        window.resize(len as usize, 0);
        std::io::Read::read_exact(&mut stream.clone(), &mut window)?;
        for offset in memchr::memrchr_iter(terminator, &window) {
            count -= 1;
            if count == 0 {
                return Ok(at + offset as u64 + 1);
            }
        }
    }
    Ok(start)
}
