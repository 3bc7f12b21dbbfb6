//! `killall` and `pidof`.

use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parser, Process, Signal, Task};
use sunaba_text::regex::{Dialect, Options, Regex};
use sunaba_vfs::path;

use super::pgrep::take_dashed_signal;
use super::ps::settled_tasks;
use super::timeout::parse_signal;

pub(super) const COMMAND: Command =
    Command::new("killall", "Signal the sandbox's processes by name.", "[OPTION]... NAME...", killall).options(OPTIONS);

const OPTIONS: &[Opt] = &[
    Opt::flag("e", "exact", "does nothing: whole names are always compared"),
    Opt::flag("I", "ignore-case", "ignore case"),
    Opt::flag("q", "quiet", "say nothing of names that match no process"),
    Opt::flag("r", "regexp", "take each name as an extended regular expression"),
    Opt::value("s", "signal", "SIGNAL", "send this, not TERM; -SIGNAL is the same"),
    Opt::flag("v", "verbose", "print what is signalled"),
    Opt::flag("w", "wait", "wait until the processes have ended"),
];

pub(super) const PIDOF: Command =
    Command::new("pidof", "Print the ids of a program's processes.", "[OPTION]... NAME...", pidof).options(&[
        Opt::flag("s", "single-shot", "print only one"),
        Opt::flag("q", "quiet", "print nothing"),
        Opt::flag("x", "", "also find the shells that run a script of this name"),
    ]);

/// The other processes whose program, or with `scripts` whose script, `is_wanted`.
fn named(process: &Process, scripts: bool, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<Arc<Task>>, Failure> {
    let mut tasks = settled_tasks(process)?;
    tasks.retain(|task| {
        let args = task.args();
        // The line of a script that was started by its own name begins with the whole path of its interpreter.
        let is_script = scripts && args.first().is_some_and(|first| first.starts_with(b"/"));
        task.pid() != process.task().pid()
            && args.iter().take(1 + usize::from(is_script)).any(|it| is_wanted(path::basename(it)))
    });
    Ok(tasks)
}

fn killall(process: &mut Process) -> Outcome {
    let mut words = process.args()[1..].to_vec();
    let dashed = take_dashed_signal(&mut words);
    let args = Parser::new(process, OPTIONS, &words).parse_all()?;
    let signal = match args.last("signal").map(|option| option.bytes()).or(dashed.as_deref()) {
        Some(b"0") => None,
        name => Some(parse_signal(name.unwrap_or(b"TERM"))?),
    };
    if args.operands.is_empty() {
        return Err(Failure::usage("no process name given"));
    }
    let (ignore_case, mut status, mut signalled) = (args.has("ignore-case"), 0, Vec::new());
    for name in &args.operands {
        let regex = args.has("regexp").then(|| Regex::new(name, Options { ignore_case, ..Dialect::Extended.into() }));
        let (regex, base) = (regex.transpose().map_err(Failure::new)?, path::basename(name));
        let tasks = named(process, true, |program| match &regex {
            Some(regex) => regex.is_match(program).unwrap_or(false),
            None => program == base || (ignore_case && program.eq_ignore_ascii_case(base)),
        })?;
        if tasks.is_empty() && !args.has("quiet") {
            process.write(2, format!("{}: no process found\n", name.as_bstr()).as_bytes())?;
        }
        status |= u8::from(tasks.is_empty());
        for task in tasks {
            signal.into_iter().for_each(|signal| task.signal(signal));
            if args.has("verbose") {
                let (name, number) = (task.program_name(), signal.map_or(0, Signal::number));
                process
                    .write(2, format!("Killed {}({}) with signal {number}\n", name.as_bstr(), task.pid()).as_bytes())?;
            }
            signalled.push(task.pid());
        }
    }
    while args.has("wait") && signalled.iter().any(|&pid| process.system().task(pid).is_some()) {
        process.sleep(Duration::from_millis(10))?;
    }
    Ok(status)
}

fn pidof(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let tasks =
        named(process, args.has("x"), |program| args.operands.iter().any(|name| path::basename(name) == program))?;
    let count = if args.has("single-shot") { 1 } else { usize::MAX };
    let pids = Vec::from_iter(tasks.iter().rev().take(count).map(|task| task.pid().to_string()));
    if !pids.is_empty() && !args.has("quiet") {
        writeln!(process.stdout(), "{}", pids.join(" "))?;
    }
    Ok(pids.is_empty().into())
}
