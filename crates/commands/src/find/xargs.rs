//! `xargs`.

use std::task::Poll;

use bstr::ByteSlice;
use sunaba_process::{Child, Command, Errno, Exit, Failure, Given, Opt, Outcome, Process, Reader};
use sunaba_text::escape::{self, Escape};
use sunaba_text::quote::{self, Style};

use super::LINE_LIMIT;
use super::words::{Splitting, next_word};
use crate::report::{Context, report, reported};

pub(super) const COMMAND: Command =
    Command::new("xargs", "Run a command with arguments read from the input.", "[OPTION]... [COMMAND [ARG]...]", run)
        .options(&[
            Opt::flag("0", "null", "arguments end with NUL, and nothing is quoted"),
            Opt::value("a", "arg-file", "FILE", "read the arguments from FILE"),
            Opt::value("d", "delimiter", "CHAR", "arguments end with CHAR, and nothing is quoted"),
            Opt::value("E", "", "END", "stop at the argument END"),
            Opt::optional("e", "eof", "END", "same as -E"),
            Opt::value("I", "", "R", "run once for each line, which replaces R in the command"),
            Opt::optional("i", "replace", "R", "same as -I; R is {} by default"),
            Opt::value("L", "", "N", "use at most N lines in each command"),
            Opt::optional("l", "max-lines", "N", "same as -L; N is 1 by default"),
            Opt::value("n", "max-args", "N", "use at most N arguments in each command"),
            Opt::flag("o", "open-tty", ""),
            Opt::value("P", "max-procs", "N", "run up to N commands at once; 0 is as many as can be"),
            Opt::flag("p", "interactive", ""),
            Opt::value("", "process-slot-var", "VAR", "number the commands that run at once in VAR"),
            Opt::flag("r", "no-run-if-empty", "run nothing if there are no arguments"),
            Opt::value("s", "max-chars", "N", "keep each command within N bytes"),
            Opt::flag("", "show-limits", "print the limit on a command's length"),
            Opt::flag("t", "verbose", "print each command first"),
            Opt::flag("x", "exit", "fail if a command would be too long"),
        ])
        .differences(&["-o and -p fail, as there is no terminal."]);

#[derive(Clone, Copy)]
enum Grouping<'a> {
    Arguments(usize),
    Lines(usize),
    Replace(&'a [u8]),
}

struct Runner<'a> {
    process: &'a Process,
    verbose: bool,
    keeps_input: bool,
    slot_variable: Option<&'a [u8]>,
    most_at_once: usize,
    /// With their slots and names.
    running: Vec<(Child, usize, Vec<u8>)>,
    has_run: bool,
    status: u8,
}

fn count(option: &Given<'_>, least: usize) -> Result<usize, Failure> {
    let (text, name) = (option.value.unwrap_or(b"1").as_bstr(), option.spelling());
    match text.to_str().ok().and_then(|text| text.trim_start().parse::<i128>().ok()) {
        None => Err(Failure::usage(format_args!("invalid number \"{text}\" for {name} option"))),
        Some(count) if count < least as i128 => {
            Err(Failure::usage(format_args!("value {text} for {name} option should be >= {least}")))
        }
        Some(count) => Ok(count.try_into().unwrap_or(usize::MAX)),
    }
}

fn delimiter(text: &[u8]) -> Result<u8, Failure> {
    match (text, text.strip_prefix(b"\\").and_then(|rest| escape::parse(rest, escape::Style::PrintfFormat))) {
        (&[byte], _) => Ok(byte),
        (_, Some((Escape::Byte(byte), length))) if length + 1 == text.len() => Ok(byte),
        _ => Err(Failure::new(format_args!(
            "Invalid input delimiter specification {}: the delimiter must be either a single character or an escape \
             sequence starting with \\.",
            text.as_bstr()
        ))),
    }
}

/// Of `-n`, `-L` and `-I` the last counts, except that `-n1` leaves `-I` alone.
fn regroup<'a>(process: &Process, old: &mut Option<Grouping<'a>>, new: Grouping<'a>) {
    let names = |grouping| match grouping {
        Grouping::Arguments(_) => ("--max-args", "--max-args/-n"),
        Grouping::Lines(_) => ("--max-lines", "-L"),
        Grouping::Replace(_) => ("--replace", "--replace/-I/-i"),
    };
    match (*old, new) {
        (Some(Grouping::Replace(_)), Grouping::Arguments(1)) => return,
        (Some(old), _) if names(old) != names(new) => {
            let (old, new) = (names(old).0, names(new).1);
            process.warn(format_args!(
                "warning: options {old} and {new} are mutually exclusive, ignoring previous {old} value"
            ));
        }
        _ => {}
    }
    *old = Some(new);
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let (mut separator, mut end, mut grouping, mut limit, mut most_at_once) = (None, None, None, LINE_LIMIT, 1);
    for option in &args.options {
        match option.name {
            "null" => separator = Some(0),
            "delimiter" => separator = Some(delimiter(option.bytes())?),
            "E" | "eof" => end = option.value.filter(|end| !end.is_empty()),
            "I" | "replace" => regroup(process, &mut grouping, Grouping::Replace(option.value.unwrap_or(b"{}"))),
            "L" | "max-lines" => regroup(process, &mut grouping, Grouping::Lines(count(option, 1)?)),
            "max-args" => regroup(process, &mut grouping, Grouping::Arguments(count(option, 1)?)),
            "max-procs" => most_at_once = Some(count(option, 0)?).filter(|&most| most > 0).unwrap_or(usize::MAX),
            "max-chars" => limit = count(option, 1)?,
            "open-tty" | "interactive" => {
                return Err(Failure::new("failed to open /dev/tty for reading: No such device or address"));
            }
            _ => {}
        }
    }
    if separator.is_some() && end.is_some() {
        process.warn("warning: the -E option has no effect if -0 or -d is used.\n");
    }
    if args.has("show-limits") {
        process.write(2, format!("Size of command buffer we are actually using: {limit}\n").as_bytes())?;
    }
    let file = args.last("arg-file").map_or(&b"-"[..], Given::bytes);
    let mut input = process.input(file).context(|| format!("Cannot open input file {}", quote::curly(file)))?;
    let whole_lines = matches!(grouping, Some(Grouping::Replace(_)));
    let splitting = separator.map_or(Splitting::Quoted { whole_lines, end }, Splitting::Delimiter);
    let mut command: Vec<_> = args.operands.iter().map(|word| word.to_vec()).collect();
    if command.is_empty() {
        command.push(b"echo".to_vec());
    }
    let mut runner = Runner {
        process,
        verbose: args.has("verbose"),
        keeps_input: file != b"-",
        slot_variable: args.last("process-slot-var").map(Given::bytes),
        most_at_once,
        running: Vec::new(),
        has_run: false,
        status: 0,
    };
    let strict = args.has("exit") || matches!(grouping, Some(Grouping::Lines(_)));
    let mut outcome = runner.feed(&mut input, &splitting, &command, grouping, limit, strict);
    if outcome.is_ok() && !runner.has_run && !whole_lines && !args.has("no-run-if-empty") {
        outcome = runner.launch(command);
    }
    while !runner.running.is_empty() {
        outcome = outcome.and(runner.reap());
        process.check()?;
    }
    match outcome {
        // As in GNU's, an earlier failure of a command decides the status.
        Err(failure) if runner.status != 0 => report(process, Err(failure)).map(|_| runner.status),
        _ => outcome.map(|()| runner.status),
    }
}

fn length(args: &[Vec<u8>]) -> usize {
    args.iter().map(|arg| arg.len() + 1).sum()
}

impl Runner<'_> {
    /// Reads all of the input and starts the commands. If `strict`, a group must not be split to fit `limit`.
    fn feed(
        &mut self,
        input: &mut Reader<'_>,
        splitting: &Splitting<'_>,
        command: &[Vec<u8>],
        grouping: Option<Grouping<'_>>,
        limit: usize,
        strict: bool,
    ) -> Result<(), Failure> {
        let fixed = length(command);
        if fixed > limit {
            return Err(Failure::new("cannot fit single argument within argument list size limit"));
        }
        let (mut batch, mut size, mut lines) = (Vec::new(), fixed, 0);
        let with = |batch: &mut Vec<Vec<u8>>| command.iter().cloned().chain(batch.drain(..)).collect();
        let ending = loop {
            let mut word = match next_word(input, splitting) {
                Ok(Some(word)) => word,
                other => break other.map(drop),
            };
            if let Some(nul) = word.text.find_byte(0) {
                self.process.warn(
                    "WARNING: a NUL character occurred in the input.  It cannot be passed through in the argument list.  \
                     Did you mean to use the --null option?",
                );
                word.text.truncate(nul);
            }
            if let Some(Grouping::Replace(pattern)) = grouping {
                let uses: usize = command[1..].iter().map(|arg| arg.find_iter(pattern).count()).sum();
                if pattern.is_empty() || fixed + uses * word.text.len() - uses * pattern.len() > limit {
                    return Err(Failure::new("command too long"));
                }
                let replaced = command[1..].iter().map(|arg| arg.replace(pattern, &word.text));
                self.launch(std::iter::once(command[0].clone()).chain(replaced).collect())?;
                continue;
            }
            if fixed + word.text.len() >= limit {
                break Err(Failure::new("argument line too long"));
            }
            if size + word.text.len() >= limit {
                if strict && grouping.is_some() {
                    return Err(Failure::new("argument list too long"));
                }
                self.launch(with(&mut batch))?;
                size = fixed;
            }
            (size, lines) = (size + word.text.len() + 1, lines + usize::from(word.ends_line));
            batch.push(word.text);
            if matches!(grouping, Some(Grouping::Arguments(most)) if batch.len() >= most)
                || matches!(grouping, Some(Grouping::Lines(most)) if lines >= most)
            {
                self.launch(with(&mut batch))?;
                (size, lines) = (fixed, 0);
            }
        };
        // Bad input, such as an open quote, still lets the words before it run.
        let status = report(self.process, ending)?;
        if !batch.is_empty() && (status == 0 || !strict) {
            self.launch(with(&mut batch))?;
        }
        reported(status)
    }

    fn launch(&mut self, args: Vec<Vec<u8>>) -> Result<(), Failure> {
        self.has_run = true;
        while self.running.len() >= self.most_at_once || self.running.iter().any(|job| job.0.exit().is_some()) {
            self.reap()?;
        }
        if self.verbose {
            let mut line = Vec::new();
            for (index, arg) in args.iter().enumerate() {
                quote::push(&mut line, arg, Style::ShellEscape);
                line.push(if index + 1 == args.len() { b'\n' } else { b' ' });
            }
            self.process.write(2, &line)?;
        }
        let name = args[0].clone();
        let unstarted = |errno| {
            Failure::with_status(
                if errno == Errno::ENOENT { 127 } else { 126 },
                format_args!("{}: {errno}", name.as_bstr()),
            )
        };
        if self.most_at_once == 1 {
            let exit = self.prepare(0).run_program(args).map_err(unstarted)?;
            return self.judge(exit, &name);
        }
        // A child that runs beside this process cannot report why it did not start, so that is found out first.
        self.process.find_program(&name, self.process.search_path()).map_err(unstarted)?;
        loop {
            let slot = (0..).find(|slot| self.running.iter().all(|job| job.1 != *slot)).unwrap_or(0);
            let args = args.clone();
            match self.prepare(slot).start_attached(move |child| crate::system::become_program(child, args, "")) {
                Ok(child) => break self.running.push((child, slot, name)),
                // `-P` may ask for more processes than the sandbox allows.
                Err(Errno::EAGAIN) if !self.running.is_empty() => self.reap()?,
                Err(errno) => return Err(Failure::new(format_args!("cannot fork: {errno}"))),
            }
        }
        Ok(())
    }

    fn prepare(&self, slot: usize) -> Process {
        let mut child = self.process.fork();
        if !self.keeps_input {
            child.set_descriptor(0, Some(sunaba_vfs::null()));
        }
        if let Some(name) = self.slot_variable {
            child.env.set(name, slot.to_string());
        }
        child
    }

    /// Waits for one of the running commands.
    fn reap(&mut self) -> Result<(), Failure> {
        let (index, exit) = self.process.task().wait(|waker| {
            let mut polled =
                self.running.iter().enumerate().map(|(index, job)| job.0.poll(waker).map(|exit| (index, exit)));
            polled.find(Poll::is_ready).unwrap_or(Poll::Pending)
        })?;
        let name = self.running.swap_remove(index).2;
        self.judge(exit, &name)
    }

    fn judge(&mut self, exit: Exit, name: &[u8]) -> Result<(), Failure> {
        let name = name.as_bstr();
        match exit {
            Exit::Status(0) => {}
            Exit::Status(255) => {
                return Err(Failure::with_status(124, format_args!("{name}: exited with status 255; aborting")));
            }
            Exit::Status(_) => self.status = 123,
            Exit::Signal(signal) => {
                return Err(Failure::with_status(
                    125,
                    format_args!("{name}: terminated by signal {}", signal.number()),
                ));
            }
        }
        Ok(())
    }
}
