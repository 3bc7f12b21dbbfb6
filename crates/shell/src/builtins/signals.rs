//! `trap` and `kill`.

use std::fmt::Write;
use std::sync::Arc;

use sunaba_process::{Disposition, Errno, Signal};
use sunaba_text::quote::push_single_quoted;

use crate::exec::Condition;
use crate::options::Opt;
use crate::quote::spelled;
use crate::shell::{Run, Shell};
use crate::string::{Str, parse_integer};

fn list_signals(shell: &mut Shell<'_>) -> Run {
    let mut out = String::new();
    for (index, signal) in Signal::all().enumerate() {
        let _ = write!(out, "{:2}) SIG{}{}", signal.number(), signal.name(), if index % 5 == 4 { '\n' } else { '\t' });
    }
    shell.print_lines([out])
}

fn condition(shell: &mut Shell<'_>, spec: &Str) -> Run<Condition> {
    Condition::parse(spec).ok_or_else(|| shell.fail(format_args!("{spec}: invalid signal specification")))
}

fn show_trap(shell: &mut Shell<'_>, condition: Condition) -> Run<bool> {
    let name = condition.name();
    let name = name.strip_prefix("SIG").filter(|_| shell.options.has(Opt::Posix)).unwrap_or(&name);
    let line = shell
        .traps
        .get(condition)
        .map(|action| Str::concat(&[b"trap -- ", &spelled(push_single_quoted, action), b" ", name.as_bytes()]));
    Ok(shell.print_lines(line)? == 0)
}

/// A signal that was ignored when the shell started is listed as such, and cannot be trapped.
fn note_ignored_signals(shell: &mut Shell<'_>) {
    if shell.extras.ignored_on_entry.is_some() || shell.nesting.subshell_level > 0 {
        return;
    }
    let ignored: Vec<Signal> =
        Signal::all().filter(|signal| shell.process.task().disposition(*signal) == Disposition::Ignore).collect();
    ignored.iter().for_each(|signal| shell.traps.set(Condition::Signal(*signal), Some(Str::EMPTY)));
    Arc::make_mut(&mut shell.extras).ignored_on_entry = Some(ignored);
}

pub fn trap(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "lp")?;
    note_ignored_signals(shell);
    if flags.has(b'l') {
        return list_signals(shell);
    }
    let Some((first, rest)) = operands.split_first() else {
        return shell
            .traps
            .conditions()
            .into_iter()
            .try_fold(0, |status, condition| Ok(status | i32::from(!show_trap(shell, condition)?)));
    };
    if flags.has(b'p') {
        return shell.for_each_operand(operands, |shell, spec| {
            condition(shell, spec).and_then(|condition| show_trap(shell, condition))
        });
    }
    let resets = Condition::parse(first).is_some() && (rest.is_empty() || first.iter().all(u8::is_ascii_digit));
    if !resets && rest.is_empty() {
        return Err(shell.usage());
    }
    let action = Some(first).filter(|first| !resets && *first != "-");
    shell.for_each_operand(if resets { operands } else { rest }, |shell, spec| {
        let condition = condition(shell, spec)?;
        if !shell.extras.ignored_on_entry.iter().flatten().any(|signal| Condition::Signal(*signal) == condition) {
            shell.set_trap(condition, action.cloned());
        }
        Ok(true)
    })
}

/// `kill -l`: a name for each number or status, and a number for each name.
fn translate(shell: &mut Shell<'_>, specs: &[Str]) -> Run {
    if specs.is_empty() {
        return list_signals(shell);
    }
    shell.for_each_operand(specs, |shell, spec| {
        let number = parse_integer(spec);
        let line = match condition(
            shell,
            &number.filter(|status| (129..=192).contains(status)).map_or(spec.clone(), |status| (status - 128).into()),
        )? {
            Condition::Signal(signal) if number.is_none() => signal.number().to_string(),
            Condition::Signal(signal) => signal.name(),
            _ if number.is_none() => "0".into(),
            other => other.name(),
        };
        Ok(shell.print_lines([line])? == 0)
    })
}

pub fn kill(shell: &mut Shell<'_>, mut args: &[Str]) -> Run {
    let mut spec = None;
    while let Some((first, rest)) = args.split_first() {
        match &first[..] {
            b"--help" => return Err(shell.show_own_help()),
            b"-l" | b"-L" => return translate(shell, rest),
            b"-s" | b"-n" if rest.is_empty() => {
                return Err(shell.fail(format_args!("{first}: option requires an argument")));
            }
            b"-s" | b"-n" => (spec, args) = (Some(rest[0].clone()), &rest[1..]),
            b"--" => {
                args = rest;
                break;
            }
            [b'-', b's' | b'n', name @ ..] if Condition::parse(name).is_some() => {
                (spec, args) = (Some(Str::new(name)), rest)
            }
            [b'-', name @ ..] if spec.is_none() && !name.is_empty() => (spec, args) = (Some(Str::new(name)), rest),
            _ => break,
        }
    }
    let signal = match spec.map(|spec| condition(shell, &spec)).transpose()? {
        None => Some(Signal::TERM),
        Some(Condition::Signal(signal)) => Some(signal),
        Some(_) => None,
    };
    if args.is_empty() {
        return Err(shell.usage());
    }
    let status = shell.for_each_operand(args, |shell, target| send(shell, target, signal))?;
    shell.check().map(|()| status)
}

/// With no signal, only checks that the target exists.
fn send(shell: &mut Shell<'_>, target: &Str, signal: Option<Signal>) -> Run<bool> {
    let pid = match parse_integer(target) {
        Some(pid) => pid,
        None if target.starts_with(b"%") => {
            let task = shell.find_job(target)?.child.task().clone();
            if task.group() == task.pid() { -i64::from(task.pid()) } else { task.pid().into() }
        }
        None => return Err(shell.fail(format_args!("{target}: arguments must be process or job IDs"))),
    };
    let own = shell.process.task();
    let mut tasks = shell.process.system().tasks();
    tasks.retain(|task| match pid {
        1.. => i64::from(task.pid()) == pid,
        0 => task.group() == own.group(),
        -1 => task.pid() != own.pid() && Arc::ptr_eq(task.call(), own.call()),
        _ => -i64::from(task.group()) == pid,
    });
    if tasks.is_empty() {
        return Err(shell.fail(format_args!("({pid}) - {}", Errno::ESRCH)));
    }
    tasks.iter().zip(signal.iter().cycle()).for_each(|(task, signal)| task.signal(*signal));
    Ok(true)
}
