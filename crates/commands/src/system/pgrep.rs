//! `pgrep` and `pkill`.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Parser, Process, Signal, Task};
use sunaba_text::regex::{Dialect, Extent, Options, Regex};
use sunaba_vfs::USER_ID;

use super::parse_id;
use super::ps::settled_tasks;
use super::timeout::parse_signal;
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("pgrep", "Print the ids of the sandbox's processes that match.", "[OPTION]... [PATTERN]", run)
        .options(OPTIONS)
        .failure_status(2)
        .differences(&["A call's own shell is listed as plain bash, so -f does not match the text of its script."]);

pub(super) const PKILL: Command = COMMAND.alias("pkill", "Signal the sandbox's processes that match.");

const OPTIONS: &[Opt] = &[
    Opt::flag("f", "full", "match the whole command line"),
    Opt::flag("x", "exact", "match the whole name"),
    Opt::flag("i", "ignore-case", "ignore case"),
    Opt::flag("v", "inverse", "choose the processes that do not match"),
    Opt::flag("n", "newest", "choose only the newest"),
    Opt::flag("o", "oldest", "choose only the oldest"),
    Opt::value("O", "older", "SECONDS", "choose only those that are older"),
    Opt::value("P", "parent", "LIST", "choose only the children of these"),
    Opt::value("g", "pgroup", "LIST", "choose only the members of these groups"),
    Opt::value("uUG", "euid|uid|group", "LIST", "choose only the processes of these users"),
    Opt::value("F", "pidfile", "FILE", "choose only the process that FILE names"),
    Opt::flag("c", "count", "print how many match"),
    Opt::value("d", "delimiter", "TEXT", "pgrep: print TEXT between the ids"),
    Opt::flag("l", "list-name", "pgrep: print the names too"),
    Opt::flag("a", "list-full", "pgrep: print the command lines too"),
    Opt::value("", "signal", "SIGNAL", "pkill: send this, not TERM; -SIGNAL is the same"),
    Opt::flag("e", "echo", "pkill: print what is signalled"),
];

fn is_chosen(process: &Process, args: &Parsed<'_>, regex: Option<&Regex>, task: &Task) -> Result<bool, Failure> {
    let subject = if args.has("full") { task.args().join(&b' ') } else { task.program_name() };
    let mut chosen = regex.map_or(Ok(true), |regex| regex.is_match(&subject)).map_err(Failure::new)?;
    for option in &args.options {
        let names = |list: &[u8], id| list.split_str(",").any(|item| parse_id(item.trim_ascii()) == Some(id));
        chosen &= match option.name {
            "older" => task.started().elapsed().as_secs() >= option.parse("number")?,
            "parent" => names(option.bytes(), task.parent_pid()),
            "pgroup" => names(option.bytes(), task.group()),
            "euid" => names(option.bytes(), USER_ID),
            "pidfile" => names(&process.read_file(option.bytes()).naming(option.bytes())?, task.pid()),
            _ => true,
        };
    }
    Ok(chosen != args.has("inverse") && task.pid() != process.task().pid())
}

fn choose(process: &Process, args: &Parsed<'_>) -> Result<Vec<Arc<Task>>, Failure> {
    let extent = if args.has("exact") { Extent::Whole } else { Extent::Anywhere };
    let options = Options { ignore_case: args.has("ignore-case"), extent, ..Dialect::Extended.into() };
    let regex = match args.operands[..] {
        [] if args.options.iter().any(|option| b"noOPguUGF".contains(&option.letter.unwrap_or(b'P'))) => None,
        [] => return Err(Failure::usage("no matching criteria specified")),
        [pattern] => {
            Some(Regex::new(pattern, options).map_err(|error| Failure::new(format_args!("regex error: {error}")))?)
        }
        _ => return Err(Failure::usage("only one pattern can be provided")),
    };
    let mut tasks = Vec::new();
    for task in settled_tasks(process)? {
        tasks.extend(is_chosen(process, args, regex.as_ref(), &task)?.then_some(task));
    }
    tasks.sort_by_key(|task| task.pid());
    if args.has("newest") {
        tasks.reverse();
    }
    tasks.truncate(if args.has("newest") || args.has("oldest") { 1 } else { usize::MAX });
    Ok(tasks)
}

/// Takes `-SIGNAL` out of a command line, and gives it without the dash.
pub(super) fn take_dashed_signal(words: &mut Vec<Vec<u8>>) -> Option<Vec<u8>> {
    let is_signal =
        |word: &Vec<u8>| word.strip_prefix(b"-").is_some_and(|name| name == b"0" || Signal::parse(name).is_some());
    words.iter().position(is_signal).map(|index| words.remove(index).split_off(1))
}

fn run(process: &mut Process) -> Outcome {
    let (kills, mut words) = (process.name() == b"pkill", process.args()[1..].to_vec());
    let dashed = kills.then(|| take_dashed_signal(&mut words)).flatten();
    let args = Parser::new(process, OPTIONS, &words).parse_all()?;
    let signal = match args.last("signal").map(|option| option.bytes()).or(dashed.as_deref()) {
        Some(b"0") => None,
        name => Some(parse_signal(name.unwrap_or(b"TERM"))?).filter(|_| kills),
    };
    let (tasks, out) = (choose(process, &args)?, process.stdout());
    for (index, task) in tasks.iter().enumerate() {
        let (pid, name) = (task.pid(), task.program_name());
        signal.into_iter().for_each(|signal| task.signal(signal));
        if kills && args.has("echo") {
            writeln!(out, "{} killed (pid {pid})", name.as_bstr())?;
        } else if !kills && !args.has("count") {
            write!(out, "{pid}")?;
            if args.has("list-full") || args.has("list-name") {
                write!(out, " {}", if args.has("list-full") { task.args().join(&b' ') } else { name }.as_bstr())?;
            }
            out.write_all(
                args.last("delimiter").filter(|_| index + 1 < tasks.len()).map_or(b"\n", |option| option.bytes()),
            )?;
        }
    }
    if args.has("count") {
        writeln!(out, "{}", tasks.len())?;
    }
    Ok(tasks.is_empty().into())
}
