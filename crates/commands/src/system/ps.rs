//! `ps`.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_process::{Arg, Command, Errno, Failure, Opt, Outcome, Parser, Process, Task};
use sunaba_vfs::{Timestamp, USER_ID};

use super::{USER_NAME, parse_id};
use crate::date::Clock;

pub(super) const COMMAND: Command = Command::new("ps", "List the sandbox's processes.", "[aux] [OPTION]...", run)
    .options(OPTIONS)
    .details("Fields: pid ppid pgid user uid stat comm args etime etimes start lstart tty time %cpu %mem vsz rss.")
    .differences(&[
        "Processor time and memory are not measured, and show as 0.",
        "A process that is not stopped shows as sleeping.",
    ]);

const OPTIONS: &[Opt] = &[
    Opt::flag("eAax", "", "list the processes of all calls"),
    Opt::flag("fF", "", "print the full format"),
    Opt::flag("w", "", "do not cut lines (they never are)"),
    Opt::value("pq", "pid", "LIST", "list these processes"),
    Opt::value("", "ppid", "LIST", "list the children of these"),
    Opt::value("C", "", "LIST", "list the commands with these names"),
    Opt::value("uU", "user", "LIST", "list the processes of these users"),
    Opt::value("o", "format", "LIST", "print these fields; FIELD=TITLE renames one"),
    Opt::value("", "sort", "LIST", "sort by these fields; -FIELD is descending"),
    Opt::flag("", "no-headers|no-heading", "print no titles"),
];

const SETTLING: Duration = Duration::from_millis(50);

/// Each field's names, title and width, which is negative if it is aligned left.
const FIELDS: [(&str, &str, isize); 23] = [
    ("pid", "PID", 7),
    ("ppid", "PPID", 7),
    ("pgid pgrp", "PGID", 7),
    ("user euser ruser uname", "USER", -8),
    ("uid euid", "UID", 5),
    ("stat", "STAT", -4),
    ("state s", "S", -1),
    ("comm ucomm", "COMMAND", -15),
    ("args command", "COMMAND", -27),
    ("cmd", "CMD", -27),
    ("etime", "ELAPSED", 11),
    ("etimes", "ELAPSED", 7),
    ("stime start_time start", "STIME", -5),
    ("lstart", "STARTED", 24),
    ("tty tt tname", "TT", -8),
    ("time cputime", "TIME", 8),
    ("bsdtime", "TIME", 6),
    ("%cpu pcpu", "%CPU", 4),
    ("%mem pmem", "%MEM", 4),
    ("vsz", "VSZ", 6),
    ("rss", "RSS", 5),
    ("c", "C", 2),
    ("ni nice", "NI", 3),
];

/// The name of a task's program, cut as Linux cuts it.
/// The sandbox's processes. On Linux the lister starts slowly enough for `job & ps` to show the job's own name.
pub(super) fn settled_tasks(process: &Process) -> Result<Vec<Arc<Task>>, Errno> {
    let is_starting = |task: &Arc<Task>| {
        task.is_background()
            && task.started().elapsed() < SETTLING
            && matches!(&task.program_name()[..], b"bash" | b"sh")
    };
    let began = Instant::now();
    while began.elapsed() < SETTLING && process.system().tasks().iter().any(is_starting) {
        process.sleep(Duration::from_millis(1))?;
    }
    Ok(process.system().tasks())
}

fn field(name: &[u8]) -> Result<usize, Failure> {
    let index = FIELDS.iter().position(|field| field.0.split(' ').any(|known| known.as_bytes() == name));
    index.ok_or_else(|| Failure::usage(format_args!("unknown user-defined format specifier \"{}\"", name.as_bstr())))
}

fn cell(process: &Process, task: &Task, field: usize) -> String {
    let age = task.started().elapsed().as_secs();
    let started = |format: &[u8]| {
        let clock = Clock::new(process);
        clock.format(format, Timestamp { seconds: clock.now.seconds - age as i64, nanos: 0 }).to_str_lossy().into()
    };
    match FIELDS[field].0.split(' ').next().unwrap_or_default() {
        "pid" => task.pid().to_string(),
        "ppid" => task.parent_pid().to_string(),
        "pgid" => task.group().to_string(),
        "user" => USER_NAME.into(),
        "uid" => USER_ID.to_string(),
        "stat" | "state" if task.is_stopped() => "T".into(),
        "stat" | "state" => if task.pid() == process.task().pid() { "R" } else { "S" }.into(),
        "comm" => task.program_name().to_str_lossy().into(),
        "args" | "cmd" => task.args().join(&b' ').to_str_lossy().replace('\n', " "),
        "etime" if age >= 3600 => format!("{:02}:{:02}:{:02}", age / 3600, age / 60 % 60, age % 60),
        "etime" => format!("{:02}:{:02}", age / 60, age % 60),
        "etimes" => age.to_string(),
        "stime" => started(b"%R"),
        "lstart" => started(b"%c"),
        "tty" => "?".into(),
        "time" => "00:00:00".into(),
        "bsdtime" => "0:00".into(),
        "%cpu" | "%mem" => "0.0".into(),
        _ => "0".into(),
    }
}

fn items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.fields_with(|letter| letter == ',' || letter == ' ')
}

fn run(process: &mut Process) -> Outcome {
    let mut parser = Parser::new(process, OPTIONS, &process.args()[1..]);
    let mut usual = "pid,tty=TTY,time,comm=CMD";
    let (mut formats, mut order, mut selectors, mut everyone, mut titled) =
        (Vec::new(), Vec::new(), Vec::new(), false, true);
    loop {
        let arg = if parser.peek_raw() == Some(b"-aux") {
            parser.next_raw().map(|word| Arg::Operand(&word[1..]))
        } else {
            parser.next_arg()?
        };
        match arg {
            None => break,
            Some(Arg::Option(option)) => match option.name {
                "eAax" => everyone = true,
                "fF" => usual = "user=UID,pid,ppid,c,stime,tty=TTY,time,cmd",
                "format" => formats.push(option.bytes()),
                "sort" => order.extend(items(option.bytes())),
                "no-headers" => titled = false,
                "w" => {}
                name => selectors.push((name, option.bytes())),
            },
            Some(Arg::Operand(pids @ [b'0'..=b'9', ..])) => selectors.push(("pid", pids)),
            Some(Arg::Operand(letters)) => {
                usual = if letters.contains(&b'u') {
                    "user,pid,%cpu,%mem,vsz,rss,tty=TTY,stat,stime=START,bsdtime,args"
                } else {
                    "pid,tty=TTY,stat,bsdtime,args"
                };
                for &letter in letters {
                    match letter {
                        b'a' | b'x' => everyone = true,
                        b'h' => titled = false,
                        b'o' => formats.extend(parser.next_raw()),
                        b'u' | b'w' | b'p' => {}
                        _ => {
                            return Err(Failure::usage(format_args!(
                                "option '{}' is not supported in this sandbox",
                                char::from(letter)
                            )));
                        }
                    }
                }
            }
        }
    }
    if formats.is_empty() {
        formats.push(usual.as_bytes());
    }
    let mut tasks = settled_tasks(process)?;
    tasks.retain(|task| {
        let is = |number: u32, item: &[u8]| number.to_string().as_bytes() == item;
        let selects = |&(by, list): &(&str, &[u8])| {
            items(list).any(|item| match by {
                "pid" => is(task.pid(), item),
                "ppid" => is(task.parent_pid(), item),
                "C" => task.program_name() == item,
                _ => parse_id(item) == Some(USER_ID),
            })
        };
        everyone
            || selectors.iter().any(selects)
            || (selectors.is_empty() && Arc::ptr_eq(task.call(), process.task().call()))
    });
    tasks.sort_by_key(|task| task.pid());
    for key in order.iter().rev() {
        let by = field(key.trim_start_with(|letter| letter == '+' || letter == '-'))?;
        let value = |task: &Task| Some(cell(process, task, by)).map(|text| (text.parse::<u64>().ok(), text));
        if key.starts_with(b"-") {
            tasks.sort_by_cached_key(|task| std::cmp::Reverse(value(task)))
        } else {
            tasks.sort_by_cached_key(|task| value(task))
        }
    }
    let mut columns = Vec::new();
    for item in formats.into_iter().flat_map(items) {
        let (name, title) = item.split_once_str("=").map_or((item, None), |(name, title)| (name, Some(title)));
        columns.push(
            field(name).map(|index| (index, title.map_or(FIELDS[index].1.into(), |title| title.to_str_lossy())))?,
        );
    }
    let print = |text: &dyn Fn(usize, &str) -> String| {
        let cells =
            columns.iter().enumerate().map(|(at, (index, title))| match (text(*index, title), FIELDS[*index].2) {
                (text, ..0) if at + 1 == columns.len() => text,
                (text, width @ ..0) => format!("{text:0$}", width.unsigned_abs()),
                (text, width) => format!("{text:>0$}", width.unsigned_abs()),
            });
        writeln!(process.stdout(), "{}", cells.collect::<Vec<_>>().join(" "))
    };
    if titled && columns.iter().any(|column| !column.1.is_empty()) {
        print(&|_, title| title.into())?;
    }
    tasks.iter().try_for_each(|task| print(&|index, _| cell(process, task, index)))?;
    Ok(tasks.is_empty().into())
}
