//! `env`.

use bstr::ByteSlice;
use sunaba_process::{Arg, Command, Disposition, Environment, Failure, Given, Opt, Outcome, Parser, Process, Signal};
use sunaba_text::escape::control_for;
use sunaba_text::quote;

use super::{OWN_FAILURE, become_program};
use crate::report::Context;

pub(super) const COMMAND: Command = Command::new(
    "env",
    "Run a command in a changed environment, or print the environment.",
    "[OPTION]... [-] [NAME=VALUE]... [COMMAND [ARG]...]",
    run,
)
.options(OPTIONS)
.failure_status(OWN_FAILURE)
.differences(&["--block-signal is refused, and --debug does not show how -S splits."]);

const OPTIONS: &[Opt] = &[
    Opt::flag("i", "ignore-environment", "start with no variables"),
    Opt::flag("0", "null", "end each printed line with NUL"),
    Opt::value("u", "unset", "NAME", "remove a variable"),
    Opt::value("C", "chdir", "DIR", "run the command in DIR"),
    Opt::value("S", "split-string", "S", "split S into arguments, as a #! line needs"),
    Opt::optional("", "block-signal", "SIG", ""),
    Opt::optional("", "default-signal", "SIG", "give these signals, or all, their usual effect"),
    Opt::optional("", "ignore-signal", "SIG", "ignore these signals, or all"),
    Opt::flag("", "list-signal-handling", "list the signals that are ignored"),
    Opt::flag("v", "debug", "say what is done"),
];

#[derive(Default)]
struct Request {
    clears: bool,
    null: bool,
    lists_signals: bool,
    debug: bool,
    unset: Vec<Vec<u8>>,
    directory: Option<Vec<u8>>,
    operands: Vec<Vec<u8>>,
}

fn set_signals(process: &Process, option: &Given<'_>, disposition: Disposition) -> Result<(), Failure> {
    let Some(list) = option.value else {
        Signal::all().for_each(|signal| process.task().set_disposition(signal, disposition));
        return Ok(());
    };
    for name in list.split_str(",").filter(|name| !name.is_empty()) {
        let signal = super::timeout::parse_signal(name)?;
        if signal == Signal::KILL || signal == Signal::STOP {
            return Err(Failure::new(format_args!(
                "failed to set signal action for signal {}: Invalid argument",
                signal.number()
            )));
        }
        process.task().set_disposition(signal, disposition);
    }
    Ok(())
}

impl Request {
    fn describe(&self, command: &[Vec<u8>]) -> String {
        let cleaning = self.clears.then(|| "cleaning environ\n".to_owned());
        let unset = self.unset.iter().filter(|_| !self.clears).map(|name| format!("unset:    {}\n", name.as_bstr()));
        let set = self.operands[..self.operands.len() - command.len()]
            .iter()
            .map(|pair| format!("setenv:   {}\n", pair.as_bstr()));
        let directory = self.directory.iter().map(|name| format!("chdir:    {}\n", quote::always(name)));
        let program = command.first().map(|name| format!("executing: {}\n", name.as_bstr()));
        let args = command.iter().enumerate().map(|(at, arg)| format!("   arg[{at}]= {}\n", quote::curly(arg)));
        cleaning.into_iter().chain(unset).chain(set).chain(directory).chain(program).chain(args).collect()
    }

    /// Reads `args`. After `-S` it stops, and gives the arguments to go on with.
    fn read(&mut self, process: &Process, args: &[Vec<u8>]) -> Result<Option<Vec<Vec<u8>>>, Failure> {
        let mut parser = Parser::new(process, OPTIONS, args);
        while let Some(arg) = parser.next_arg()? {
            let option = match arg {
                Arg::Option(option) => option,
                Arg::Operand(first) => {
                    self.clears |= first == b"-";
                    self.operands.extend(
                        (first != b"-").then(|| first.to_vec()).into_iter().chain(parser.rest().iter().cloned()),
                    );
                    break;
                }
            };
            match option.name {
                "ignore-environment" => self.clears = true,
                "list-signal-handling" => self.lists_signals = true,
                "debug" => self.debug = true,
                "null" => self.null = true,
                "unset" => self.unset.push(option.bytes().to_vec()),
                "chdir" => self.directory = Some(option.bytes().to_vec()),
                "split-string" => return Ok(Some([&split(process, option.bytes())?, parser.rest()].concat())),
                "default-signal" => set_signals(process, &option, Disposition::Default)?,
                "ignore-signal" => set_signals(process, &option, Disposition::Ignore)?,
                _ => return Err(option.unsupported()),
            }
        }
        Ok(None)
    }
}

fn run(process: &mut Process) -> Outcome {
    let (mut request, mut args) = (Request::default(), process.args()[1..].to_vec());
    while let Some(rewritten) = request.read(process, &args)? {
        process.check()?;
        args = rewritten;
    }
    if request.clears {
        process.env = Environment::default();
    }
    for name in &request.unset {
        if name.is_empty() || name.contains(&b'=') {
            return Err(Failure::new(format_args!("cannot unset {}: Invalid argument", quote::curly(name))));
        }
        process.env.remove(name);
    }
    let assignments = request.operands.iter().map_while(|operand| operand.split_once_str("="));
    let command = request.operands[assignments.map(|(name, value)| process.env.set(name, value)).count()..].to_vec();
    match (&request.directory, command.is_empty()) {
        (Some(_), true) => return Err(Failure::usage("must specify command with --chdir (-C)")),
        (None, true) => return super::printenv::print_all(process, if request.null { 0 } else { b'\n' }),
        _ if request.null => return Err(Failure::usage("cannot specify --null (-0) with command")),
        (Some(directory), _) => process.chdir(directory).about("cannot change directory to", directory)?,
        (None, _) => {}
    }
    for signal in Signal::all()
        .filter(|&signal| request.lists_signals && process.task().disposition(signal) == Disposition::Ignore)
    {
        process.write(2, format!("{:<10} ({:2}): IGNORE\n", signal.name(), signal.number()).as_bytes())?;
    }
    if request.debug {
        process.write(2, request.describe(&command).as_bytes())?;
    }
    Ok(become_program(process, command, ""))
}

/// The words of `-S`.
fn split(process: &Process, mut text: &[u8]) -> Result<Vec<Vec<u8>>, Failure> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(&byte) = text.split_off_first() {
        let letter = match (quote, byte, text.first()) {
            (Some(closing), ..) if byte == closing => {
                quote = None;
                continue;
            }
            (None, b'\'' | b'"', _) => {
                (quote, word) = (Some(byte), Some(word.unwrap_or_default()));
                continue;
            }
            (None, b' ' | b'\t'..=b'\r', _) | (None, b'\\', Some(b'_')) => {
                text = &text[usize::from(byte == b'\\')..];
                words.extend(word.take());
                continue;
            }
            (None, b'#', _) if word.is_none() => break,
            (None, b'\\', Some(b'c')) => break,
            (Some(b'\''), _, next) if byte != b'\\' || !matches!(next, Some(b'\\' | b'\'')) => byte,
            (_, b'\\', _) => {
                match *text.split_off_first().ok_or(Failure::new("invalid backslash at end of string in -S"))? {
                    b'_' => b' ',
                    same @ (b'"' | b'#' | b'$' | b'\'' | b'\\') => same,
                    other => (control_for(other).filter(|_| other > b'b')).ok_or_else(|| {
                        Failure::new(format_args!("invalid sequence '\\{}' in -S", char::from(other)))
                    })?,
                }
            }
            (_, b'$', _) => {
                let unsupported = || {
                    Failure::new(format_args!(
                        "only ${{VARNAME}} expansion is supported, error at: ${}",
                        text.as_bstr()
                    ))
                };
                let (name, rest) =
                    text.strip_prefix(b"{").and_then(|rest| rest.split_once_str("}")).ok_or_else(unsupported)?;
                if let Some(value) = process.env.get(name) {
                    process.check()?;
                    word.get_or_insert_default().extend_from_slice(value);
                }
                text = rest;
                continue;
            }
            _ => byte,
        };
        word.get_or_insert_default().push(letter);
    }
    words.extend(word);
    if quote.is_some() { Err(Failure::new("no terminating quote in -S string")) } else { Ok(words) }
}
