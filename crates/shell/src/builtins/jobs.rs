//! `jobs`, `wait`, `disown`, `fg`, `bg` and `suspend`.

use std::sync::Arc;
use std::task::Poll;

use bstr::ByteSlice;
use sunaba_process::{Exit, Signal};

use crate::exec::{Condition, Job};
use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::print;
use crate::vars::Name;

impl Job {
    fn text(&self) -> Str {
        self.command.as_deref().map(print::and_or).unwrap_or_default()
    }

    fn is_running(&self) -> bool {
        self.child.exit().is_none() && !self.child.task().is_stopped()
    }
}

impl Shell<'_> {
    /// The jobs that have a number, oldest first.
    fn listed_jobs(&self) -> impl DoubleEndedIterator<Item = &Job> {
        self.jobs.iter().filter(|job| job.number > 0)
    }

    fn is_own(&self, job: &Job) -> bool {
        job.child.task().parent_pid() == self.process.task().pid()
    }

    /// The job that `%1`, `%%`, `%-`, `%name` or `%?text` means.
    pub(super) fn find_job(&mut self, spec: &Str) -> Run<Job> {
        let name = spec.strip_prefix(b"%").unwrap_or(spec);
        let jobs = self.jobs.clone();
        let mut newest_first = jobs.iter().rev().filter(|job| job.number > 0);
        let found = match (name, parse_integer(name)) {
            (b"" | b"%" | b"+", _) => newest_first.next(),
            (b"-", _) => newest_first.take(2).last(),
            (_, Some(number)) => newest_first.find(|job| i64::from(job.number) == number),
            ([b'?', text @ ..], _) => newest_first.find(|job| job.text().contains_str(text)),
            _ => newest_first.find(|job| job.text().starts_with(name)),
        };
        found.cloned().ok_or_else(|| {
            self.fail(format_args!("{}: no such job", if name.is_empty() { "current".into() } else { spec.clone() }))
        })
    }

    /// Takes a job off the list. `wait PID` can still learn its status.
    fn retire(&mut self, pid: u32) {
        if let Some(job) = Arc::make_mut(&mut self.jobs).iter_mut().rfind(|job| job.pid() == pid) {
            job.number = 0;
        }
    }

    /// Waits until one of `jobs` has ended, and gives its pid and status. A trapped signal ends the builtin.
    fn wait_for_any(&mut self, jobs: &[Job]) -> Run<(u32, i32)> {
        let task = self.process.task().clone();
        let ended = task.wait(|waker| {
            let mut exits = jobs.iter().map(|job| job.child.poll(waker).map(|exit| Some((job.pid(), exit))));
            exits.find(Poll::is_ready).unwrap_or(if task.has_caught() { Poll::Ready(None) } else { Poll::Pending })
        });
        let Some((pid, exit)) = ended.map_err(|_| Flow::Killed)? else {
            let signal = task.take_caught().unwrap_or(Signal::INT);
            self.status = Exit::Signal(signal).status().into();
            self.run_trap(Condition::Signal(signal))?;
            return Err(Flow::Status(self.status));
        };
        if let Exit::Signal(signal) = exit
            && !matches!(signal, Signal::INT | Signal::PIPE | Signal::TERM)
            && let Some(job) = jobs.iter().find(|job| job.pid() == pid && job.number > 0)
        {
            self.report(format_args!("{pid:5} {:<24}{}", signal.description(), job.text()));
        }
        jobs.iter().filter(|job| job.pid() == pid).for_each(|job| self.dismiss_coprocess(job));
        self.retire(pid);
        self.run_trap(Condition::Signal(Signal::CHLD))?;
        Ok((pid, exit.status().into()))
    }

    /// The child that an operand of `wait` names, or else the status to give for it.
    fn waitable(&mut self, operand: &Str) -> Result<Job, i32> {
        if operand.starts_with(b"%") {
            return self.find_job(operand).ok().filter(|job| self.is_own(job)).ok_or(127);
        }
        let Some(pid) = parse_integer(operand) else {
            self.complain(format_args!("`{operand}': not a pid or valid job spec"));
            return Err(1);
        };
        self.jobs.iter().rfind(|job| i64::from(job.pid()) == pid && self.is_own(job)).cloned().ok_or_else(|| {
            self.complain(format_args!("pid {pid} is not a child of this shell"));
            127
        })
    }
}

pub fn wait(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "fnp:")?;
    let variable = flags.value(b'p');
    if let Some(name) = variable {
        shell.unset(&Name::new(name));
    }
    let mut last = Err(0);
    if flags.has(b'n') {
        let mut jobs: Vec<Job> = operands.iter().filter_map(|operand| shell.waitable(operand).ok()).collect();
        jobs.retain(|job| job.number > 0);
        jobs.extend(shell.listed_jobs().filter(|job| operands.is_empty() && shell.is_own(job)).cloned());
        last = if jobs.is_empty() { Err(127) } else { Ok(shell.wait_for_any(&jobs)?) };
    } else if operands.is_empty() {
        let awaited = |job: &&Job| shell.is_own(job) && (job.number > 0 || Some(job.pid()) == shell.last.background);
        for job in shell.jobs.iter().filter(awaited).cloned().collect::<Vec<_>>() {
            shell.wait_for_any(&[job])?;
        }
        shell.jobs = Arc::default();
    } else {
        for operand in operands {
            last = match shell.waitable(operand) {
                Ok(job) => Ok(shell.wait_for_any(&[job])?),
                Err(status) => Err(status),
            };
        }
    }
    if let (Some(name), Ok((pid, _))) = (variable, last) {
        shell.assign_named(name, i64::from(pid).into())?;
    }
    Ok(last.map_or_else(|status| status, |(_, status)| status))
}

fn named_or(shell: &mut Shell<'_>, specs: &[Str], default: Vec<Job>) -> Run<Vec<Job>> {
    if specs.is_empty() { Ok(default) } else { specs.iter().map(|spec| shell.find_job(spec)).collect() }
}

pub fn jobs(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, specs) = shell.flags(args, "lnprsx")?;
    if flags.has(b'x') {
        let replace = |word: &Str| {
            if word.starts_with(b"%") {
                shell.find_job(word).map(|job| i64::from(job.pid()).into())
            } else {
                Ok(word.clone())
            }
        };
        let words = specs.iter().map(replace).collect::<Run<Vec<Str>>>()?;
        return super::lookup::command(shell, &words);
    }
    let all: Vec<Job> = shell.listed_jobs().cloned().collect();
    let mut marks = all.iter().rev().map(Job::pid);
    let (current, previous) = (marks.next(), marks.next());
    let mut lines = Vec::new();
    for job in named_or(shell, specs, all)? {
        let exit = job.child.exit();
        if (flags.has(b'r') && !job.is_running())
            || (flags.has(b's') && !job.child.task().is_stopped())
            || (flags.has(b'n') && exit.is_none())
        {
            continue;
        }
        let state = match exit {
            None if job.is_running() => "Running".into(),
            None => "Stopped".into(),
            Some(Exit::Status(0)) => "Done".into(),
            Some(Exit::Status(status)) => format!("Exit {status}"),
            Some(Exit::Signal(signal)) => signal.description().into(),
        };
        let pid = job.pid();
        let mark = if Some(pid) == current {
            '+'
        } else if Some(pid) == previous {
            '-'
        } else {
            ' '
        };
        let (shown_pid, ampersand) = (
            if flags.has(b'l') { format!("{pid:5}") } else { String::new() },
            if job.is_running() { " &" } else { "" },
        );
        // A subshell cannot tell its parent that a job was reported, and so does not report it again and again.
        if exit.is_none() || shell.is_own(&job) {
            lines.push(if flags.has(b'p') {
                pid.to_string()
            } else {
                format!("[{}]{mark} {shown_pid} {state:<24}{}{ampersand}", job.number, job.text())
            });
        }
        if exit.is_some() && !flags.has(b'p') {
            shell.retire(pid);
        }
    }
    shell.print_lines(lines)
}

pub fn disown(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, specs) = shell.flags(args, "ahr")?;
    let mut pids = Vec::new();
    for spec in specs {
        let by_pid = shell.jobs.iter().map(Job::pid).find(|pid| parse_integer(spec) == Some((*pid).into()));
        pids.push(by_pid.map_or_else(|| shell.find_job(spec).map(|job| job.pid()), Ok)?);
    }
    if specs.is_empty() && (flags.has(b'a') || flags.has(b'r')) {
        pids.extend(shell.listed_jobs().filter(|job| !flags.has(b'r') || job.is_running()).map(Job::pid));
    } else if specs.is_empty() {
        pids.push(shell.find_job(&"%".into())?.pid());
    }
    if !flags.has(b'h') {
        Arc::make_mut(&mut shell.jobs).retain(|job| !pids.contains(&job.pid()));
    }
    Ok(0)
}

/// `fg` and `bg`.
pub fn resume(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    if !shell.options.has(Opt::Monitor) {
        return Err(shell.fail("no job control"));
    }
    let spec = shell.operands(args)?.first().cloned().unwrap_or_else(|| "%".into());
    let job = shell.find_job(&spec)?;
    job.child.task().signal(Signal::CONT);
    if shell.builtin == "bg" {
        return shell.print_lines([format!("[{}]+ {} &", job.number, job.text())]);
    }
    shell.print_lines([job.text()])?;
    shell.wait_for_any(&[job]).map(|(_, status)| status)
}

pub fn suspend(shell: &mut Shell<'_>, _: &[Str]) -> Run {
    Err(shell.fail("cannot suspend: no job control"))
}
