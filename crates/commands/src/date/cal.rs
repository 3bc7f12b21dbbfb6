//! `cal`, laid out as Debian's.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::time::jiff::Timestamp;
use sunaba_text::time::{MONTHS, zone};

pub(super) const COMMAND: Command = Command::new("cal", "Print a calendar.", "[OPTION]... [[MONTH] YEAR]", run)
    .options(&[
        Opt::flag("1", "one", "print one month"),
        Opt::flag("3", "three", "print the months before and after too"),
        Opt::value("A", "after", "N", "print N more months after"),
        Opt::value("B", "before", "N", "print N more months before"),
        Opt::flag("h", "", "does nothing: today is never highlighted"),
        Opt::value("m", "month", "MONTH", "print this month"),
        Opt::flag("M", "monday", "start weeks on Monday"),
        Opt::flag("S", "sunday", "start weeks on Sunday"),
        Opt::flag("y", "year", "print the whole year"),
    ])
    .failure_status(64);

const WIDTH: usize = 20;
/// Britain's last Julian day was followed by the 14th.
const REFORM: (i32, i32, i32) = (1752, 9, 2);

/// The Julian day number of a date, which is in the Julian calendar up to the reform.
fn day_number(year: i32, month: i32, day: i32) -> i32 {
    let (years, months) = (year + 4800 - i32::from(month < 3), (month + 9) % 12);
    let julian = day + (153 * months + 2) / 5 + 365 * years + years / 4 - 32083;
    if (year, month, day) <= REFORM { julian } else { julian - years / 100 + years / 400 + 38 }
}

/// A month's eight lines. `index` counts months from the year 0.
fn month_lines(index: i32, shows_year: bool, starts_monday: bool) -> Vec<String> {
    let (year, month) = (index / 12, index % 12 + 1);
    let (first, next) = (day_number(year, month, 1), day_number((index + 1) / 12, (index + 1) % 12 + 1, 1));
    let days = (1..=31).filter(|day| (year, month) != (REFORM.0, REFORM.1) || !(3..14).contains(day));
    let blanks = std::iter::repeat_n("  ".to_owned(), (first + i32::from(!starts_monday)) as usize % 7);
    let mut cells = Vec::from_iter(blanks.chain(days.take((next - first) as usize).map(|day| format!("{day:2}"))));
    cells.resize(42, "  ".to_owned());
    let name = MONTHS[month as usize - 1];
    let title = if shows_year { format!("{name} {year}") } else { name.to_owned() };
    let weekdays = if starts_monday { "Mo Tu We Th Fr Sa Su" } else { "Su Mo Tu We Th Fr Sa" };
    [format!("{title:^WIDTH$}"), weekdays.to_owned()]
        .into_iter()
        .chain(cells.chunks(7).map(|week| week.join(" ")))
        .collect()
}

fn parse_month(text: &[u8]) -> Result<i32, Failure> {
    let text = text.to_str_lossy();
    let by_name =
        (1..).zip(MONTHS).find(|month| text.get(..3).is_some_and(|start| month.1[..3].eq_ignore_ascii_case(start)));
    let month = by_name.map(|month| month.0).or(text.parse().ok()).filter(|month| (1..=12).contains(month));
    month.ok_or_else(|| Failure::new(format_args!("{text} is neither a month number (1..12) nor a name")))
}

fn parse_year(text: &[u8]) -> Result<i32, Failure> {
    match text.to_str_lossy().parse() {
        Ok(year @ 1..=9999) => Ok(year),
        Ok(year) => Err(Failure::new(format_args!("year `{year}' not in range 1..9999"))),
        Err(_) => Err(Failure::new(format_args!("not a valid year {}", text.as_bstr()))),
    }
}

fn run(process: &mut Process) -> Outcome {
    let (args, out) = (process.parse_args()?, process.stdout());
    let today = zone(process.env.get("TZ")).to_datetime(Timestamp::now());
    let chosen = args.last("month").map(|option| parse_month(option.bytes())).transpose()?;
    let (year, month) = match args.operands[..] {
        [] => (today.year().into(), chosen.or(Some(today.month().into()))),
        [year] => (parse_year(year)?, chosen),
        [month, year] => (parse_year(year)?, Some(parse_month(month)?)),
        _ => return Err(Failure::usage("too many operands")),
    };
    let more =
        |name| args.last(name).map_or(Ok(u16::from(args.has("three"))), |option| option.parse("number of months"));
    let (first, last) = month.filter(|_| !args.has("year")).map_or((1, 12), |month| (month, month));
    let start = (year * 12 + first - 1 - i32::from(more("before")?)).max(12);
    let months = Vec::from_iter(start..year * 12 + last + i32::from(more("after")?));
    let starts_monday =
        args.options.iter().rfind(|it| matches!(it.name, "monday" | "sunday")).is_some_and(|it| it.name == "monday");

    // Rows that are quarters have their year above them; others have it in each title.
    let has_title = months.len() >= 3 && start % 3 == 0;
    for (number, row) in months.chunks(3).enumerate() {
        if number > 0 {
            out.write_all(b"\n")?;
        }
        if has_title && (number == 0 || row[0] % 12 == 0) {
            writeln!(out, "{}", format!("{:^width$}", row[0] / 12, width = 3 * WIDTH).trim_end())?;
        }
        let columns = Vec::from_iter(row.iter().map(|&index| month_lines(index, !has_title, starts_monday)));
        for line in 0..8 {
            writeln!(out, "{}  ", Vec::from_iter(columns.iter().map(|column| &*column[line])).join("  "))?;
        }
    }
    Ok(0)
}
