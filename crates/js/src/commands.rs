//! The command lines of `node` and `js-exec`.

use sunaba_process::{Arg, Command, Failure, Given, Opt, Outcome, Parser, Process};

use crate::engine;
use crate::launch::{Launch, NODE_VERSION};

const NODE_OPTIONS: &[Opt] = &[
    Opt::value("e", "eval", "CODE", "run CODE"),
    Opt::flag("p", "print", "run the code that follows, and print its value"),
    Opt::flag("c", "check", "check the syntax and run nothing"),
    Opt::value("r", "require", "MODULE", "require MODULE first"),
    Opt::value("", "import", "MODULE", "import MODULE first"),
    Opt::value("", "input-type", "TYPE", "treat code without a file as module, commonjs or either with -typescript"),
    Opt::value("", "env-file", "FILE", "add the variables in FILE to the environment"),
    Opt::value("", "unhandled-rejections", "MODE", "throw (the default), strict, warn or none"),
    Opt::flag("", "no-warnings|no-deprecation", "print no warnings"),
    Opt::flag("", "test", "run the test files that are named, or all that are found"),
    Opt::value("", "test-reporter", "NAME", "tap (the default), spec or dot"),
    Opt::value("", "test-name-pattern", "REGEX", "run only the tests whose names match"),
    Opt::flag("", "test-only", "run only the tests marked as only"),
    Opt::flag("v", "version", "print the release of Node that is followed"),
    Opt::flag("h", "help", "print this help"),
    // These ask for what is always so, or size a heap that the sandbox's own limit governs.
    Opt::flag(
        "",
        "enable-source-maps|experimental-strip-types|experimental-transform-types|experimental-modules\
         |experimental-json-modules|experimental-fetch|experimental-detect-module|experimental-require-module",
        "",
    ),
    Opt::value("", "max-old-space-size", "MB", ""),
];

const JS_EXEC_OPTIONS: &[Opt] = &[
    Opt::value("c", "", "CODE", "run CODE"),
    Opt::flag("m", "module", "treat the code as an ES module"),
    Opt::flag("", "strip-types", "treat the code as TypeScript"),
    Opt::flag("V", "version", "print the version"),
];

const NODE: Command = Command::new("node", "Run JavaScript or TypeScript.", "[OPTION]... [FILE | -] [ARG]...", node)
    .options(NODE_OPTIONS)
    .failure_status(9)
    .details(
        "Modules: assert async_hooks buffer child_process crypto dgram diagnostics_channel dns events fs http https \
         module net os path perf_hooks process querystring readline stream string_decoder test timers tty url util v8 vm \
         worker_threads zlib.",
    )
    .differences(&[
        "The engine is QuickJS, an interpreter: heavy computation is slower, and rarer error messages are worded differently.",
        "Servers and sockets are on the sandbox's own loopback, without TLS. There are no native addons, WebAssembly or REPL.",
        "crypto has RSA and the usual elliptic curves, but no DSA, certificates, or ciphers other than AES.",
        "TypeScript files run without a flag. Types are not checked, and decorators and JSX are refused.",
        "--max-old-space-size has no effect: the sandbox's memory limit applies.",
    ]);

/// The commands of this crate.
pub static COMMANDS: &[Command] = &[
    NODE,
    NODE.alias("nodejs", "Another name for node."),
    Command::new(
        "js-exec",
        "Run JavaScript as node does, but with top-level await and return, and with fs as a global.",
        "[OPTION]... [-c CODE | FILE | -] [ARG]...",
        js_exec,
    )
    .options(JS_EXEC_OPTIONS)
    .failure_status(2),
    Command::new("npm", "Run a project's scripts and install its packages.", "COMMAND [ARG]...", |it| npm(it, "npm"))
        .verbatim()
        .differences(NPM_DIFFERENCES),
    Command::new("npx", "Run a package's command.", "[OPTION]... COMMAND [ARG]...", |it| npm(it, "npx")).verbatim(),
];

const NPM_DIFFERENCES: &[&str] = &[
    "There is no registry unless the operator has set one. Folders and tarballs can always be installed.",
    "Native addons and git dependencies are refused, and so are the commands that publish, log in or audit.",
];

/// The library reads these command lines itself, since a script may be given any option.
fn npm(process: &mut Process, command: &'static str) -> Outcome {
    let args = process.args().iter().skip(1).map(|word| text(word)).collect();
    engine::run(process, Launch { command, args, ..Launch::default() })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn one_of(option: &Given<'_>, names: &[&'static str]) -> Result<Option<&'static str>, Failure> {
    option.choose(&names.iter().map(|&name| (name, name)).collect::<Vec<_>>()).map(Some)
}

fn print(process: &Process, text: &str) -> Outcome {
    process.stdout().write_line(text.trim_end().as_bytes(), b'\n').map(|()| 0)
}

/// Takes the program from the first operand or from standard input, unless it is known already.
fn find_program(process: &Process, launch: &mut Launch) -> Result<(), Failure> {
    launch.name = "[eval]";
    if launch.source.is_some() || launch.test {
        return Ok(());
    }
    if launch.args.first().is_some_and(|first| first != "-") {
        launch.file = Some(launch.args.remove(0));
    } else {
        launch.name = "[stdin]";
        launch.source = Some(text(&process.input(b"-")?.read_all()?));
    }
    Ok(())
}

fn apply_node_option(launch: &mut Launch, option: &Given<'_>) -> Result<(), Failure> {
    let value = text(option.bytes());
    match option.name {
        "eval" => launch.source = Some(value),
        "print" => launch.print = true,
        "check" => launch.check = true,
        "require" => launch.requires.push(value),
        "import" => launch.imports.push(value),
        "env-file" => launch.env_files.push(value),
        "no-warnings" => launch.no_warnings = true,
        "test" => launch.test = true,
        "test-only" => launch.test_only = true,
        "test-name-pattern" => launch.test_patterns.push(value),
        "test-reporter" => launch.test_reporter = one_of(option, &["tap", "spec", "dot"])?,
        "unhandled-rejections" => launch.unhandled_rejections = one_of(option, &["throw", "strict", "warn", "none"])?,
        "input-type" => {
            let kind = one_of(option, &["module", "commonjs", "module-typescript", "commonjs-typescript"])?;
            launch.strip_types = value.ends_with("-typescript");
            launch.input_type = kind.map(|kind| kind.trim_end_matches("-typescript"));
        }
        "enable-source-maps" | "max-old-space-size" => {}
        _ => return Err(option.unsupported()),
    }
    Ok(())
}

fn node(process: &mut Process) -> Outcome {
    let mut launch = Launch { command: "node", ..Launch::default() };
    let inherited = process.env.get("NODE_OPTIONS").unwrap_or_default().split(u8::is_ascii_whitespace);
    let inherited: Vec<_> = inherited.filter(|word| !word.is_empty()).map(<[u8]>::to_vec).collect();
    for option in Parser::new(process, NODE_OPTIONS, &inherited).parse_all()?.options {
        apply_node_option(&mut launch, &option)?;
    }

    let mut parser = process.parser();
    while let Some(arg) = parser.next_arg()? {
        match arg {
            Arg::Option(option) if option.name == "version" => return print(process, NODE_VERSION),
            Arg::Option(option) if option.name == "help" => return print(process, &NODE.help()),
            Arg::Option(option) => apply_node_option(&mut launch, &option)?,
            Arg::Operand(code) if launch.print && launch.source.is_none() => launch.source = Some(text(code)),
            Arg::Operand(first) => {
                launch.args = [first].into_iter().chain(parser.rest().iter().map(Vec::as_slice)).map(text).collect();
                break;
            }
        }
    }
    let options = process.args().iter().take(process.args().len() - launch.args.len()).skip(1);
    launch.exec_argv = options.filter(|word| *word != b"--").map(|word| text(word)).collect();
    find_program(process, &mut launch)?;
    engine::run(process, launch)
}

fn js_exec(process: &mut Process) -> Outcome {
    let mut launch = Launch { command: "js-exec", ..Launch::default() };
    let mut parser = process.parser();
    while launch.source.is_none() && launch.args.is_empty() {
        match parser.next_arg()? {
            Some(Arg::Option(option)) => match option.name {
                "c" => launch.source = Some(text(option.bytes())),
                "module" => launch.input_type = Some("module"),
                "strip-types" => launch.strip_types = true,
                "version" => return print(process, concat!("js-exec (sunaba) ", env!("CARGO_PKG_VERSION"))),
                _ => return Err(option.unsupported()),
            },
            Some(Arg::Operand(first)) => launch.args.push(text(first)),
            None => break,
        }
    }
    launch.args.extend(parser.rest().iter().map(|word| text(word)));
    find_program(process, &mut launch)?;
    if let Some(file) = &launch.file {
        let failure = |errno| Failure::new(format_args!("can't open file '{file}': {errno}"));
        process.fs().metadata(file.as_bytes()).map_err(failure)?;
    }
    if launch.name == "[stdin]" && launch.source.as_ref().is_some_and(|source| source.trim().is_empty()) {
        return Err(Failure::usage("no input: give -c CODE, a file or standard input"));
    }
    engine::run(process, launch)
}
