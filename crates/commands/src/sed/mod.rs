//! `sed`.

mod address;
mod escapes;
mod execute;
mod in_place;
mod input;
mod output;
mod parse;
mod script;
mod substitute;
mod trace;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::number;

use self::execute::Machine;
use self::input::Input;
use self::parse::{Compiler, Origin};

pub(crate) static COMMANDS: &[Command] = &[SED];

const SED: Command = Command::new(
    "sed",
    "Edit a stream of lines with a script.",
    "[OPTION]... SCRIPT [FILE]...\n[OPTION]... -e SCRIPT|-f FILE... [FILE]...",
    run,
)
.options(&[
    Opt::value("e", "expression", "SCRIPT", "add commands"),
    Opt::value("f", "file", "FILE", "add the commands in FILE"),
    Opt::flag("n", "quiet|silent", "print only what the script prints"),
    Opt::flag("Er", "regexp-extended", "use extended regular expressions"),
    Opt::optional("i", "in-place", "SUFFIX", "replace each file with its output; with SUFFIX, keep a backup"),
    Opt::flag("", "follow-symlinks", "with -i, edit what a link points to"),
    Opt::flag("s", "separate", "number lines and find the last one in each file"),
    Opt::flag("z", "null-data|zero-terminated", "lines end with NUL, not newline"),
    Opt::value("l", "line-length", "N", "the width at which the l command wraps"),
    Opt::flag("u", "unbuffered", "write each line at once, and read no further than needed"),
    Opt::flag("", "posix", "refuse GNU's own commands, addresses and flags"),
    Opt::flag("", "sandbox", "refuse the e, r and w commands"),
    Opt::flag("b", "binary", "no effect, as on any Unix"),
    Opt::flag("", "debug", "print the script, and each step of its run"),
])
.details(
    "Addresses: N  $  /REGEX/[IM]  FIRST~STEP  A,B  A,+N  A,~N  0,/REGEX/  and ! to negate.\n\
         Commands: s/REGEX/TEXT/[gpiIMe N w FILE]  y/ABC/abc/  a i c TEXT  d D  p P l =  n N  g G h H x z\n\
         \x20 :LABEL  b t T [LABEL]  q Q [STATUS]  r R w W FILE  e [COMMAND]  F  { }",
)
.differences(&[
    "--debug shows commands as they were written, and not the groups of a match.",
    "An empty match never splits a character.",
    "An anchor inside (…){N} always counts. GNU sed overlooks some of those in an address.",
    "A range such as [一-龥] goes by code points, where C.UTF-8 refuses it.",
    "--posix leaves GNU's extensions to regular expressions on.",
]);

/// The status after an input or output error.
const BROKEN: u8 = 4;

#[derive(Clone, Copy, Default)]
struct Settings<'a> {
    quiet: bool,
    extended: bool,
    /// The suffix for backups, which may be empty.
    in_place: Option<&'a [u8]>,
    follow_links: bool,
    separate: bool,
    terminator: u8,
    line_length: usize,
    unbuffered: bool,
    posix: bool,
    sandbox: bool,
    debug: bool,
    bytes: bool,
}

fn broken(message: impl std::fmt::Display) -> Failure {
    Failure::with_status(BROKEN, message)
}

fn cannot_open(name: &[u8]) -> impl Fn(sunaba_process::Errno) -> Failure {
    move |errno| broken(format_args!("couldn't open file {}: {errno}", name.as_bstr()))
}

fn run(process: &mut Process) -> Outcome {
    let mut args = process.parse_args()?;

    let in_place = args.last("in-place").map(|option| option.bytes());
    let mut settings = Settings {
        quiet: args.has("quiet"),
        extended: args.has("regexp-extended"),
        in_place,
        follow_links: args.has("follow-symlinks"),
        separate: in_place.is_some() || args.has("separate"),
        terminator: if args.has("null-data") { 0 } else { b'\n' },
        line_length: args.last("line-length").map_or(70, |option| number::digits(option.bytes(), 10, 9).0 as usize),
        unbuffered: args.has("unbuffered"),
        posix: args.has("posix"),
        sandbox: args.has("sandbox"),
        debug: args.has("debug"),
        bytes: process.is_byte_locale(),
    };
    let mut compiler = Compiler::new(process, settings);
    for option in &args.options {
        let text = option.bytes();
        match option.name {
            "expression" => compiler.add(text, Origin::Expression)?,
            "file" => compiler.add(
                &process.input(text).and_then(|mut file| file.read_all()).map_err(cannot_open(text))?,
                Origin::File(text),
            )?,
            _ => {}
        }
    }
    if !args.has("expression") && !args.has("file") {
        if args.operands.is_empty() {
            process.write(2, SED.help().as_bytes())?;
            return Ok(1);
        }
        compiler.add(args.operands.remove(0), Origin::Expression)?;
    }
    let (script, files) = compiler.finish()?;
    settings.quiet |= script.quiet;
    if settings.debug {
        trace::script(process.stdout(), &script)?;
    }
    if args.operands.is_empty() {
        if in_place.is_some() {
            return Err(broken("no input files"));
        }
        args.operands.push(b"-");
    }
    let (script, mut input) = (std::sync::Arc::new(script), Input::new(process, settings, &args.operands));
    input.splittable = (script.is_line_by_line() && !settings.debug && !settings.unbuffered).then(|| script.clone());
    Machine::new(process, settings, &script, files, input).run()
}
