//! `touch`.

use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Parsed, Process};
use sunaba_text::quote::curly;
use sunaba_vfs::Timestamp;

use crate::date::Clock;
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("touch", "Set the times of files, and create those that are missing.", "[OPTION]... FILE...", run)
        .options(&[
            Opt::flag("a", "", "set only the access time"),
            Opt::flag("c", "no-create", "create nothing"),
            Opt::value("d", "date", "STRING", "use this time, as date -d reads it"),
            Opt::flag("f", "", "does nothing"),
            Opt::flag("h", "no-dereference", "change a link itself"),
            Opt::flag("m", "", "set only the modification time"),
            Opt::value("r", "reference", "FILE", "use this file's times"),
            Opt::value("t", "", "STAMP", "use the time [[CC]YY]MMDDhhmm[.ss]"),
            Opt::value("", "time", "WORD", "atime is -a, and mtime is -m"),
        ]);

/// The access and modification times that were asked for.
fn requested_times(process: &Process, args: &Parsed<'_>) -> Result<[Timestamp; 2], Failure> {
    let clock = Clock::new(process);
    let invalid = |text| Failure::new(format_args!("invalid date format {}", curly(text)));
    if let Some(stamp) = args.last("t").map(|option| option.bytes()) {
        let time = clock.parse_stamp(stamp, false).ok_or_else(|| invalid(stamp))?;
        if args.has("date") || args.has("reference") {
            return Err(Failure::usage("cannot specify times from more than one source"));
        }
        return Ok([time; 2]);
    }
    let mut times = [clock.now; 2];
    if let Some(file) = args.last("reference").map(|option| option.bytes()) {
        let fs = process.fs();
        let reference = if args.has("no-dereference") { fs.symlink_metadata(file) } else { fs.metadata(file) };
        times = reference.about("failed to get attributes of", file).map(|file| [file.accessed, file.modified])?;
    }
    if let Some(text) = args.last("date").map(|option| option.bytes()) {
        for time in &mut times {
            *time = Clock { now: *time, ..clock.clone() }.parse(text).ok_or_else(|| invalid(text))?;
        }
    }
    Ok(times)
}

/// A first operand MMDDhhmm[YY], which was a time before POSIX 2001. The year is at most 99 of the last century.
fn old_stamp(process: &Process, text: &[u8]) -> Option<Timestamp> {
    let version: u32 = str::from_utf8(process.env.get("_POSIX2_VERSION")?).ok()?.parse().ok()?;
    let (rest, year) = text.split_at_checked(8).filter(|_| version < 200_112 && text.iter().all(u8::is_ascii_digit))?;
    let is_year = year.is_empty() || year.len() == 2 && year >= &b"69"[..];
    Clock::new(process).parse_stamp(&[year, rest].concat(), false).filter(|_| is_year)
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut chosen = [args.has("a"), args.has("m")];
    for option in args.options.iter().filter(|option| option.name == "time") {
        chosen[option.choose(&[("atime", 0), ("access", 0), ("use", 0), ("mtime", 1), ("modify", 1)])?] = true;
    }
    let (mut times, mut files) = (requested_times(process, &args)?, &args.operands[..]);
    let mut is_present = !["t", "date", "reference"].iter().any(|name| args.has(name));
    if let [stamp, _, ..] = files
        && let Some(time) = old_stamp(process, stamp).filter(|_| is_present)
    {
        (times, files, is_present) = ([time; 2], &files[1..], false);
    }
    if files.is_empty() {
        return Err(Failure::usage("missing file operand"));
    }
    let (fs, link_itself) = (process.fs(), args.has("no-dereference"));
    for_each_operand(process, files, |file| {
        let set = || {
            let time = |index: usize| if is_present { Timestamp::now() } else { times[index] };
            let [accessed, modified] = [0, 1].map(|index| (chosen[index] || !chosen[1 - index]).then(|| time(index)));
            if link_itself {
                fs.set_symlink_times(file, accessed, modified)
            } else {
                fs.set_times(file, accessed, modified)
            }
        };
        match set() {
            _ if file == b"-" => Ok(()),
            Err(Errno::ENOENT) if args.has("no-create") => Ok(()),
            Err(errno) if !link_itself && !args.has("no-create") && !file.ends_with(b"/") => {
                let opened = fs.open_handle(file, &OpenOptions::APPEND).about("cannot touch", file)?;
                // What was just made or is a device has the present time already.
                let is_fresh = errno == Errno::ENOENT || !opened.metadata()?.is_file();
                if is_present && is_fresh { Ok(()) } else { set().about("setting times of", file) }
            }
            result => result.about("setting times of", file),
        }
    })
}
