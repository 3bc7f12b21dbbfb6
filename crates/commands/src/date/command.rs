//! `date`.

use sunaba_process::{Command, Failure, Given, Opt, Outcome, Parsed, Process};
use sunaba_text::quote::curly;
use sunaba_text::time::jiff::tz::TimeZone;
use sunaba_vfs::Timestamp;

use super::Clock;
use crate::report::{Context, at_most, report};

pub(super) const COMMAND: Command = Command::new("date", "Print a date and time.", "[OPTION]... [+FORMAT]", run)
    .options(&[
        Opt::value("d", "date", "STRING", "print this time, such as '2024-03-01 +2 days' or @1700000000"),
        Opt::flag("", "debug", ""),
        Opt::value("f", "file", "FILE", "print the time on each line of FILE"),
        Opt::optional("I", "iso-8601", "FMT", "use ISO 8601, down to date, hours, minutes, seconds or ns"),
        Opt::flag("", "resolution", "print the clock's resolution"),
        Opt::flag("R", "rfc-email|rfc-2822|rfc-822", "use the form of mail headers"),
        Opt::value("", "rfc-3339", "FMT", "use RFC 3339, down to date, seconds or ns"),
        Opt::value("r", "reference", "FILE", "print when FILE was modified"),
        Opt::value("s", "set", "STRING", "try to set the clock, which is not permitted"),
        Opt::flag("u", "utc|universal|uct", "use UTC, whatever TZ says"),
    ])
    .details(
        "FORMAT: %F (%Y-%m-%d), %T (%H:%M:%S), %s seconds since 1970, %N nanoseconds, %a %A weekday, %b %B month,\n\
         %e day, %j day of the year, %u %w weekday's number, %U %V %W week, %G its year, %q quarter, %I %p hour of 12,\n\
         %z %:z offset, %Z zone. After %: - no padding, _ spaces, 0 zeros, ^ upper case, and a width.",
    )
    .differences(&["Years beyond 9999 are invalid.", "--debug is refused."]);

fn standard_format(option: &Given<'_>) -> Result<Option<&'static str>, Failure> {
    Ok(Some(match option.name {
        "rfc-email" => "%a, %d %b %Y %T %z",
        "iso-8601" if option.value.is_none() => "%F",
        "iso-8601" => option.choose(&[
            ("hours", "%FT%H%:z"),
            ("minutes", "%FT%R%:z"),
            ("date", "%F"),
            ("seconds", "%FT%T%:z"),
            ("ns", "%FT%T,%N%:z"),
        ])?,
        "rfc-3339" => option.choose(&[("date", "%F"), ("seconds", "%F %T%:z"), ("ns", "%F %T.%N%:z")])?,
        "debug" => return Err(option.unsupported()),
        _ => return Ok(None),
    }))
}

fn output_format<'a>(args: &Parsed<'a>) -> Result<&'a [u8], Failure> {
    let mut formats = Vec::new();
    for option in &args.options {
        formats.extend(standard_format(option)?.map(str::as_bytes));
    }
    at_most(1, &args.operands)?;
    formats.extend(args.operands.first().and_then(|operand| operand.strip_prefix(b"+")));
    match formats[..] {
        [] if args.has("resolution") => Ok(b"%s.%N"),
        [] => Ok(b"%a %b %e %T %Z %Y"),
        [format] => Ok(format),
        _ => Err(Failure::new("multiple output formats specified")),
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let format = output_format(&args)?;
    let sources = ["date", "file", "reference", "resolution"].iter().filter(|name| args.has(name)).count();
    if sources > 1 {
        return Err(Failure::usage("the options to specify dates for printing are mutually exclusive"));
    }
    if sources > 0 && args.has("set") {
        return Err(Failure::usage("the options to print and set the time may not be used together"));
    }
    let mut clock = Clock::new(process);
    if args.has("utc") {
        clock.zone = TimeZone::UTC;
    }
    let invalid = |text: &[u8]| Failure::new(format_args!("invalid date {}", curly(text)));
    let parse = |text: &[u8]| clock.parse(text).ok_or_else(|| invalid(text));
    let print = |time| {
        // Each conversion can be made a kilobyte wide.
        process.reserve(format.len() * 256)?;
        process.stdout().write_line(&clock.format(format, time), b'\n')
    };
    let refuse = |time| {
        process.warn("cannot set date: Operation not permitted");
        print(time).map(|()| 1)
    };
    if let Some(stamp) = args.operands.first().filter(|operand| !operand.starts_with(b"+")) {
        if sources > 0 || args.has("set") {
            return Err(Failure::usage(format_args!(
                "the argument {} lacks a leading '+';\nwhen using an option to specify date(s), any non-option\n\
                 argument must be a format string beginning with '+'",
                curly(stamp)
            )));
        }
        return refuse(clock.parse_stamp(stamp, true).ok_or_else(|| invalid(stamp))?);
    }
    let source =
        args.options.iter().rfind(|option| matches!(option.name, "date" | "file" | "reference" | "resolution" | "set"));
    let time = match source.map(|option| (option.name, option.bytes())) {
        None => clock.now,
        Some(("date", text)) => parse(text)?,
        Some(("set", text)) => return refuse(parse(text)?),
        Some(("reference", file)) => process.fs().metadata(file).naming(file)?.modified,
        Some(("file", file)) => {
            let (mut input, mut status) = (process.input(file).naming(file)?, 0);
            while let Some(line) = input.next_record(b'\n').naming(file)? {
                status |= report(process, parse(line).and_then(print))?;
            }
            return Ok(status);
        }
        Some(_) => Timestamp { seconds: 0, nanos: 1 },
    };
    print(time).map(|()| 0)
}
