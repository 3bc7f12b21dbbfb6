//! The builtins that change what runs next.

use bstr::ByteSlice;
use sunaba_process::{DEFAULT_PATH, Environment, Errno};

use crate::exec::{Condition, Origin};
use crate::options::Opt;
use crate::shell::{Flow, Input, Positional, Run, Shell};
use crate::string::{Str, parse_integer};

/// The one number that `exit` and its kin take.
pub fn numeric_argument(shell: &mut Shell<'_>, args: &[Str]) -> Run<Option<i64>> {
    if args.first().is_some_and(|first| first == "--help") {
        return Err(shell.show_own_help());
    }
    let args = if args.first().is_some_and(|first| first == "--") { &args[1..] } else { args };
    let Some(first) = args.first() else { return Ok(None) };
    let number = parse_integer(first).ok_or_else(|| shell.fail(format_args!("{first}: numeric argument required")))?;
    if args.len() > 1 {
        shell.complain("too many arguments");
        return Err(Flow::Unwind);
    }
    Ok(Some(number))
}

/// `break` and `continue`.
pub fn leave_loop(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    if shell.nesting.loop_depth == 0 {
        if !shell.options.has(Opt::Posix) {
            shell.complain("only meaningful in a `for', `while', or `until' loop");
        }
        return Ok(0);
    }
    let count = numeric_argument(shell, args)
        .map_err(|flow| if flow == Flow::Status(1) { Flow::Exit(128 | shell.status) } else { flow })?;
    let count = count.unwrap_or(1);
    shell.status = (count < 1).into();
    if count < 1 {
        shell.complain(format_args!("{count}: loop count out of range"));
        return Err(Flow::Break(shell.nesting.loop_depth));
    }
    let levels = count.min(shell.nesting.loop_depth.into()) as u32;
    Err(if shell.builtin == "break" { Flow::Break(levels) } else { Flow::Continue(levels) })
}

fn status_argument(shell: &mut Shell<'_>, args: &[Str], default: i32) -> Run {
    match numeric_argument(shell, args) {
        Err(Flow::Status(1)) => Ok(2),
        number => Ok(number?.map_or(default, |number| (number & 255) as i32)),
    }
}

/// `return`
pub fn leave_function(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let default = if shell.traps.is_handling_signal() { shell.traps.status_before } else { shell.status };
    let status = status_argument(shell, args, default)?;
    if shell.frames().nth(usize::from(shell.invocation.input == Input::File)).is_some() {
        return Err(Flow::Return(status));
    }
    shell.complain("can only `return' from a function or sourced script");
    Err(Flow::Status(2))
}

pub fn exit(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let default = if shell.traps.is_exiting() { shell.traps.status_before } else { shell.status };
    let status = status_argument(shell, args, default)?;
    shell.called_exit = true;
    Err(Flow::Exit(status))
}

pub fn logout(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    if shell.options.has(Opt::LoginShell) { exit(shell, args) } else { Err(shell.fail("not login shell: use `exit'")) }
}

pub fn eval(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let words = shell.operands(args)?;
    let text = shell.join(words, b" ")?;
    shell.nesting.trace_level += 1;
    let result = shell.run_text(&text, shell.line, Origin::Named("eval"));
    shell.nesting.trace_level -= 1;
    result
}

/// `let`
pub fn evaluate(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let args = if args.first().is_some_and(|first| first == "--") { &args[1..] } else { args };
    if args.is_empty() {
        return Err(shell.fail("expression expected"));
    }
    match args.iter().try_fold(0, |_, expression| shell.evaluate(expression)) {
        Err(Flow::Failed) => Ok(1),
        value => Ok((value? == 0).into()),
    }
}

pub fn source(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let Some((name, arguments)) = shell.operands(args)?.split_first() else {
        return Err(shell.misuse("filename argument required"));
    };
    let searched = !name.contains(&b'/') && shell.options.has(Opt::SourcePath);
    let search_path = shell.search_path();
    let path =
        searched.then(|| shell.files_on_path(name, &search_path).next()).flatten().unwrap_or_else(|| name.clone());
    let text = shell.process.read_file(&path).map_err(|errno| {
        match errno {
            Errno::EISDIR => shell.complain(format_args!("{path}: is a directory")),
            _ => shell.report(format_args!("{path}: {errno}")),
        }
        if shell.errors_are_fatal() { Flow::Exit(1) } else { Flow::Status(1) }
    })?;
    if arguments.is_empty() {
        return shell.source(&path, &text);
    }
    let given = Positional::new(arguments.to_vec(), 0);
    let outer = std::mem::replace(&mut shell.positional, given.clone());
    let result = shell.source(&path, &text);
    // Outside a function, parameters that the file itself sets stay.
    if shell.positional.is_same(&given) || shell.calls.function_scope.is_some() {
        shell.positional = outer;
    }
    result
}

impl Shell<'_> {
    /// Runs the text of the file at `path`.
    pub fn source(&mut self, path: &Str, text: &[u8]) -> Run {
        self.check_depth(path, "source")?;
        self.push_frame("source".into(), path.clone());
        self.nesting.trace_level += 1;
        let debug = self.state.traps.debug.take_if(|_| !self.state.options.has(Opt::FuncTrace));
        let result = self.run_text(&text.replace("\0", ""), 1, Origin::Sourced);
        self.traps.debug = self.traps.debug.take().or(debug);
        self.nesting.trace_level -= 1;
        self.pop_frame();
        match result {
            Ok(status) | Err(Flow::Return(status)) => self.run_trap(Condition::Return).map(|_| status),
            result => result,
        }
    }
}

pub fn exec(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, words) = shell.flags(args, "cla:")?;
    let Some(name) = words.first() else {
        shell.running.keep_redirections = true;
        return Ok(0);
    };
    shell.reserve_copies(words)?;
    let default_path = shell.search_path().is_empty().then_some(DEFAULT_PATH);
    let status = if let Some(path) = shell.find_program(name, default_path, false) {
        let mut words: Vec<Vec<u8>> = words.iter().map(|word| word.to_vec()).collect();
        words[0] = [if flags.has(b'l') { &b"-"[..] } else { b"" }, flags.value(b'a').unwrap_or(name)].concat();
        shell.export_variables();
        shell.pass_on_shell_level();
        if flags.has(b'c') {
            (shell.process.env, shell.vars.exports_changed) = (Environment::default(), true);
        }
        match shell.process.exec_file(&path, words) {
            Ok(status) => {
                (shell.traps, shell.called_exit) = (Default::default(), true);
                return Err(Flow::Exit(status.into()));
            }
            Err(errno) => shell.cannot_run(&path, errno),
        }
    } else {
        shell.complain(format_args!("{name}: not found"));
        127
    };
    if shell.options.has(Opt::ExecFail) || shell.invocation.interactive { Ok(status) } else { Err(Flow::Exit(status)) }
}

pub fn caller(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let depth = match shell.operands(args)?.first() {
        Some(text) => Some(parse_integer(text).ok_or_else(|| shell.misuse(format_args!("{text}: invalid number")))?),
        None => None,
    };
    let mut frames = shell.frames().skip(depth.map_or(0, |depth| usize::try_from(depth).unwrap_or(usize::MAX)));
    let line = match (frames.next(), frames.next(), depth) {
        (Some(called), Some(caller), Some(_)) => format!("{} {} {}", called.call_line, caller.name, caller.source),
        (Some(called), caller, None) => {
            format!("{} {}", called.call_line, caller.map_or("NULL".into(), |caller| caller.source.clone()))
        }
        _ => return Ok(1),
    };
    drop(frames);
    shell.print_lines([line])
}
