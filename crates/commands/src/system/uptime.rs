//! `uptime`.

use sunaba_process::{Command, Opt, Outcome, Process};
use sunaba_text::time::jiff::Timestamp;
use sunaba_text::time::{strftime, timestamp, zone};

use crate::report::at_most;

pub(super) const COMMAND: Command = Command::new("uptime", "Print how long the sandbox has existed.", "[OPTION]", run)
    .options(&[Opt::flag("p", "pretty", "print the time in words"), Opt::flag("s", "since", "print when it began")])
    .differences(&["The load is always zero."]);

fn run(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    at_most(0, &args.operands)?;
    let seconds = process.system().uptime().as_secs() as i64;
    let (days, hours, minutes) = (seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60);
    let count = |number: i64, unit: &str| format!("{number} {unit}{}", if number == 1 { "" } else { "s" });
    let clock = |format: &str, ago: i64| {
        let (time, zone) = (timestamp(Timestamp::now().as_second() - ago, 0), zone(process.env.get("TZ")));
        out.append(|buffer| strftime(buffer, format.as_bytes(), time, &zone))
    };
    if args.has("since") {
        clock("%F %T\n", seconds)?;
    } else if args.has("pretty") {
        let parts = [(days / 7, "week"), (days % 7, "day"), (hours, "hour"), (minutes, "minute")];
        let shown = parts.into_iter().filter(|part| part.0 > 0 || (seconds < 60 && part.1 == "minute"));
        writeln!(out, "up {}", Vec::from_iter(shown.map(|part| count(part.0, part.1))).join(", "))?;
    } else {
        let days = if days > 0 { count(days, "day") + ", " } else { String::new() };
        let rest = if hours > 0 { format!("{hours:2}:{minutes:02}") } else { format!("{minutes} min") };
        clock(" %T", 0)?;
        writeln!(out, " up {days}{rest},  0 user,  load average: 0.00, 0.00, 0.00")?;
    }
    Ok(0)
}
