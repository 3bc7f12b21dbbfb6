//! `time`, the program. The shell has a keyword of that name.

use std::time::{Duration, Instant};

use sunaba_process::{Command, Exit, Failure, OpenOptions, Opt, Outcome, Process};

use super::{OWN_FAILURE, become_program, owned};
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("time", "Run a command and report how long it took.", "[OPTION]... COMMAND [ARG]...", run)
        .options(&[
            Opt::flag("a", "append", "with -o, add to the file"),
            Opt::value("f", "format", "FORMAT", "report so: %e seconds, %E minutes:seconds, %x status, %C command"),
            Opt::value("o", "output", "FILE", "report to FILE, not to standard error"),
            Opt::flag("p", "portability", "report as POSIX does"),
            Opt::flag("q", "quiet", "do not mention a failure"),
            Opt::flag("v", "verbose", "report on several lines"),
        ])
        .failure_status(OWN_FAILURE)
        .differences(&["Only elapsed time is measured. Processor time, memory and the other counts are printed as ?."]);

fn report(mut format: &[u8], elapsed: Duration, exit: Exit, command: &[&[u8]]) -> Vec<u8> {
    let (mut text, seconds, hundredths) = (Vec::new(), elapsed.as_secs(), elapsed.subsec_millis() / 10);
    while let Some(&byte) = format.split_off_first() {
        let next = if matches!(byte, b'%' | b'\\') { format.split_off_first() } else { None };
        text.extend(match (byte, next) {
            (b'%', Some(b'e')) => format!("{seconds}.{hundredths:02}").into(),
            (b'%', Some(b'E')) => format!("{}:{:02}.{hundredths:02}", seconds / 60, seconds % 60).into(),
            (b'%', Some(b'x')) => exit.status().to_string().into(),
            (b'%', Some(b'C')) => command.join(&b' '),
            (b'\\', Some(b'n')) => vec![b'\n'],
            (b'\\', Some(b't')) => vec![b'\t'],
            (_, Some(&other)) if other != byte => vec![b'?'],
            _ => vec![byte],
        });
    }
    text.push(b'\n');
    text
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    if args.operands.is_empty() {
        return Err(Failure::usage("missing program to run"));
    }
    let format = args.options.iter().rev().find_map(|option| match option.name {
        "format" => option.value,
        "portability" => Some(b"real %e\nuser %U\nsys %S"),
        "verbose" => {
            Some(b"\tCommand being timed: \"%C\"\n\tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n\tExit status: %x")
        }
        _ => None,
    });
    let output = match args.last("output").map(|option| option.bytes()) {
        Some(file) => process
            .open(file, if args.has("append") { &OpenOptions::APPEND } else { &OpenOptions::WRITE })
            .naming(file)?,
        None => process.stream(2)?,
    };
    let start = Instant::now();
    let exit = process.fork().run(|child| become_program(child, owned(&args.operands), "cannot run "));
    let format = format.or(process.env.get("TIME")).unwrap_or(b"%Uuser %Ssystem %Eelapsed");
    let command_length: usize = args.operands.iter().map(|word| word.len() + 1).sum();
    process.reserve(format.windows(2).filter(|pair| pair == b"%C").count().saturating_mul(command_length))?;
    let text = report(format, start.elapsed(), exit, &args.operands);
    match exit {
        _ if args.has("quiet") || args.has("portability") => {}
        Exit::Status(0) => {}
        Exit::Status(status) => {
            output.write_all(format!("Command exited with non-zero status {status}\n").as_bytes())?
        }
        Exit::Signal(signal) => {
            output.write_all(format!("Command terminated by signal {}\n", signal.number()).as_bytes())?
        }
    }
    output.write_all(&text)?;
    Ok(exit.status())
}
