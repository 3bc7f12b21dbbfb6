//! The command line of `bash` and `sh`.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Outcome, Process};

use crate::builtins::set::list_options;
use crate::exec::Origin;
use crate::options::{Opt, SET_OPTIONS, SHOPT_OPTIONS};
use crate::shell::{Flow, Input, Positional, Run, Shell, State};
use crate::string::Str;
use crate::vars::{Attrs, VERSION, Value, name};

/// What the options ask for, besides what they set in the shell.
#[derive(Default)]
struct Request<'a> {
    command: bool,
    stdin: bool,
    rc_file: Option<&'a [u8]>,
    no_rc: bool,
    no_profile: bool,
    operands: &'a [Vec<u8>],
}

pub fn main(process: &mut Process) -> Outcome {
    let args = process.args().clone();
    let (name, posix) = (Str::new(&args[0]), process.name() == b"sh");
    let mut shell = Shell::new(process, State { name, ..State::default() });
    shell.initialise();
    shell.invocation.first_stdin = shell.stdin_identity();
    if posix {
        shell.options.set(Opt::Posix, true);
    }
    let request = read_options(&mut shell, &args[1..])?;
    if request.command && request.operands.is_empty() {
        return Err(Failure::with_status(2, "-c: option requires an argument"));
    }
    let result = run(&mut shell, &request);
    Ok(shell.finish(result))
}

fn read_options<'a>(shell: &mut Shell<'_>, mut args: &'a [Vec<u8>]) -> Result<Request<'a>, Failure> {
    let mut request = Request::default();
    let invalid =
        |option: &[u8], problem: &str| Failure::with_status(2, format_args!("{}: {problem}", option.as_bstr()));
    while let Some(arg) = args.first().filter(|arg| matches!(arg.first(), Some(b'-' | b'+'))) {
        args = &args[1..];
        let on = arg[0] == b'-';
        match &arg[..] {
            b"-" | b"--" => break,
            b"--help" => return Err(print(shell, &crate::programs::BASH.help())),
            b"--version" => {
                return Err(print(
                    shell,
                    &format!(
                        "GNU bash, version {VERSION} (x86_64-pc-linux-gnu)\nThis is sunaba's own implementation of it.\n"
                    ),
                ));
            }
            b"--login" => shell.options.set(Opt::LoginShell, true),
            b"--posix" => shell.options.set(Opt::Posix, true),
            b"--verbose" => shell.options.set(Opt::Verbose, true),
            b"--norc" => request.no_rc = true,
            b"--noprofile" => request.no_profile = true,
            b"--noediting" => {}
            b"--rcfile" | b"--init-file" => {
                request.rc_file =
                    Some(args.split_off_first().ok_or_else(|| invalid(arg, "option requires an argument"))?);
            }
            [b'-', b'-', ..] => return Err(invalid(arg, "invalid option")),
            _ => {
                for &letter in &arg[1..] {
                    match letter {
                        b'c' => request.command = true,
                        b's' => request.stdin = true,
                        b'i' => shell.invocation.interactive = on,
                        b'l' => shell.options.set(Opt::LoginShell, on),
                        b'o' | b'O' => {
                            let table = if letter == b'o' { SET_OPTIONS } else { SHOPT_OPTIONS };
                            match args.split_off_first() {
                                Some(name) => shell.options.set(
                                    Opt::named(table, name).ok_or_else(|| invalid(name, "invalid option name"))?,
                                    on,
                                ),
                                None => drop(list_options(shell, table, !on, None)),
                            }
                        }
                        _ => shell.options.set(
                            Opt::from_letter(letter).ok_or_else(|| invalid(&[arg[0], letter], "invalid option"))?,
                            on,
                        ),
                    }
                }
            }
        }
    }
    Ok(Request { operands: args, ..request })
}

fn print(shell: &Shell<'_>, text: &str) -> Failure {
    shell.process.write(1, text.as_bytes()).map_or_else(Failure::Write, |()| Failure::Exit(0))
}

fn run(shell: &mut Shell<'_>, request: &Request<'_>) -> Run {
    let mut operands = request.operands;
    let script = if request.command || !request.stdin { operands.split_off_first() } else { None };
    shell.invocation.input =
        if request.command { Input::Argument } else { script.map_or(Input::Stdin, |_| Input::File) };
    if request.command
        && let Some(name) = operands.split_off_first()
    {
        shell.name = Str::new(name);
    }
    if !operands.is_empty() {
        shell.positional = Positional::new(operands.iter().map(|operand| Str::new(operand)).collect(), 0);
    }
    read_startup_files(shell, request)?;
    match script {
        None => shell.run_stdin(),
        Some(text) if request.command => {
            shell.define(name!("BASH_EXECUTION_STRING"), Value::Text(Str::new(text)), Attrs::empty());
            shell.run_text(text, 1, Origin::Main)
        }
        Some(path) => run_file(shell, Str::new(path)),
    }
}

fn read_startup_files(shell: &mut Shell<'_>, request: &Request<'_>) -> Run<()> {
    let mut files = Vec::new();
    let in_home = |shell: &mut Shell<'_>, names: &[&str]| {
        let home = shell.setting(name!("HOME"))?;
        let mut paths = names.iter().map(|name| Str::concat(&[&home, b"/", name.as_bytes()]));
        paths.find(|path| shell.process.fs().metadata(path).is_ok())
    };
    if shell.options.has(Opt::LoginShell) && !request.no_profile {
        files.extend(in_home(shell, &[".bash_profile", ".bash_login", ".profile"]));
    }
    if shell.invocation.interactive {
        [Opt::ExpandAliases, Opt::History, Opt::Emacs].into_iter().for_each(|option| shell.options.set(option, true));
        shell.set(name!("PS1"), "\\s-\\v\\$ ")?;
        if !request.no_rc && !shell.options.has(Opt::LoginShell) {
            files.extend(request.rc_file.map(Str::new).or_else(|| in_home(shell, &[".bashrc"])));
        }
    } else if !shell.options.has(Opt::Posix) {
        files.extend(shell.setting(name!("BASH_ENV")));
    }
    for path in files {
        if let Ok(text) = shell.process.read_file(&path) {
            shell.source(&path, &text)?;
        }
    }
    Ok(())
}

fn run_file(shell: &mut Shell<'_>, name: Str) -> Run {
    let is_here = name.contains(&b'/') || shell.process.fs().metadata(&name).is_ok();
    let search_path = shell.search_path();
    let path = shell.files_on_path(&name, &search_path).next().filter(|_| !is_here).unwrap_or_else(|| name.clone());
    let refuse = |shell: &Shell<'_>, reason: &str, status| {
        shell.print_error(format!("{}: {name}: {reason}\n", shell.name).as_bytes());
        Flow::Exit(status)
    };
    let text = shell.process.read_file(&path);
    let mut text =
        text.map_err(|errno| refuse(shell, errno.message(), if errno == Errno::ENOENT { 127 } else { 126 }))?;
    if text.iter().take(80).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0) {
        return Err(refuse(shell, "cannot execute binary file", 126));
    }
    text.retain(|&byte| byte != 0);
    shell.name = name;
    shell.push_frame("main".into(), path);
    shell.run_text(&text, 1, Origin::Main)
}
