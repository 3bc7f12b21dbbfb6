//! Facts that scripts look up before they start: `getconf`, `locale` and `free`.

use bstr::ByteSlice;
use sunaba_process::{Command, DEFAULT_PATH, Failure, Opt, Outcome, PROCESSORS, Process};

use crate::report::at_most;

pub(super) const GETCONF: Command = Command::new("getconf", "Print a limit of the system.", "NAME [PATH]", getconf)
    .failure_status(2)
    .details(
        "Names: ARG_MAX CLK_TCK INT_MAX LONG_BIT NAME_MAX OPEN_MAX PAGESIZE PATH PATH_MAX PIPE_BUF _NPROCESSORS_ONLN.",
    )
    .differences(&["Only the names in --help are known."]);

fn getconf(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    at_most(2, &args.operands)?;
    let value = match *args.operands.first().ok_or_else(|| Failure::usage("missing operand"))? {
        b"PATH" => return process.stdout().write_line(DEFAULT_PATH, b'\n').map(|()| 0),
        b"ARG_MAX" => 2 << 20,
        b"CLK_TCK" => 100,
        b"INT_MAX" => i32::MAX as u64,
        b"LONG_BIT" => 64,
        b"NAME_MAX" => 255,
        b"OPEN_MAX" => 1024,
        b"PAGESIZE" | b"PAGE_SIZE" | b"PATH_MAX" | b"PIPE_BUF" => 4096,
        b"_NPROCESSORS_ONLN" | b"_NPROCESSORS_CONF" => PROCESSORS,
        name => return Err(Failure::new(format_args!("Unrecognized variable `{}'", name.as_bstr()))),
    };
    writeln!(process.stdout(), "{value}").map(|()| 0)
}

pub(super) const LOCALE: Command = Command::new("locale", "Print the locale's settings.", "[-a | charmap]", locale)
    .options(&[Opt::flag("a", "all-locales", "list the locales")])
    .differences(&["charmap is the only keyword."]);

fn locale(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    let value = |name: &str| process.env.get(name).unwrap_or_default().as_bstr();
    match args.operands[..] {
        _ if args.has("all-locales") => out.write_all(b"C\nC.utf8\nPOSIX\n")?,
        [b"charmap"] => writeln!(out, "{}", if process.is_byte_locale() { "ANSI_X3.4-1968" } else { "UTF-8" })?,
        [name, ..] => return Err(Failure::new(format_args!("unknown name \"{}\"", name.as_bstr()))),
        [] => {
            writeln!(out, "LANG={}\nLANGUAGE={}", value("LANG"), value("LANGUAGE"))?;
            let categories =
                "CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION";
            for name in categories.split(' ').map(|category| format!("LC_{category}")) {
                match ["LC_ALL", &name, "LANG"].into_iter().find(|source| !value(source).is_empty()) {
                    Some(source) if source == name => writeln!(out, "{name}={}", value(source))?,
                    source => writeln!(out, "{name}=\"{}\"", source.map_or("POSIX".into(), value))?,
                }
            }
            writeln!(out, "LC_ALL={}", value("LC_ALL"))?;
        }
    }
    Ok(0)
}

pub(super) const FREE: Command = Command::new("free", "Print how much memory this call may use.", "[OPTION]", free)
    .options(&[
        Opt::flag("b", "bytes", "count bytes"),
        Opt::flag("k", "kibi", "count kibibytes (the default)"),
        Opt::flag("m", "mebi", "count mebibytes"),
        Opt::flag("g", "gibi", "count gibibytes"),
        Opt::flag("h", "human", "choose a unit for each number"),
    ])
    .differences(&["The total is the call's memory limit, not the host's memory."]);

fn free(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    at_most(0, &args.operands)?;
    let shown = |bytes: usize| match args.options.last().map_or("kibi", |option| option.name) {
        "bytes" => bytes.to_string(),
        "mebi" => (bytes >> 20).to_string(),
        "gibi" => (bytes >> 30).to_string(),
        "human" if bytes < 1024 => format!("{bytes}B"),
        "human" => {
            let power = (bytes.ilog2() / 10) as usize;
            let (count, unit) = (bytes as f64 / 1024f64.powi(power as i32), char::from(b"BKMGTPE"[power]));
            if count < 9.95 { format!("{count:.1}{unit}i") } else { format!("{}{unit}i", count.floor()) }
        }
        _ => (bytes >> 10).to_string(),
    };
    let (used, left) = (process.task().memory_used(), process.task().memory_left());
    let titles = ["total", "used", "free", "shared", "buff/cache", "available"].map(String::from);
    let memory = [used.saturating_add(left), used, left, 0, 0, left].map(shown);
    for (name, cells) in [("", &titles[..]), ("Mem:", &memory), ("Swap:", &[0, 0, 0].map(shown))] {
        writeln!(out, "{name:8}{}", cells.iter().map(|cell| format!(" {cell:>11}")).collect::<String>())?;
    }
    Ok(0)
}
