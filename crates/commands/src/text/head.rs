//! `head`.

use sunaba_process::{Command, Failure, Opt, Outcome, Parser, Process};

use super::common::{ZERO_TERMINATED, or_stdin};
use super::ends::{self, Amount, Headers};

pub(super) const COMMAND: Command =
    Command::new("head", "Print the first 10 lines of each file.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("c", "bytes", "[-]NUM", "the first NUM bytes; with -, all but the last NUM"),
            Opt::value("n", "lines", "[-]NUM", "the first NUM lines; with -, all but the last NUM"),
            ends::QUIET,
            ends::VERBOSE,
            ZERO_TERMINATED,
            Opt::flag("0123456789", "", ""),
        ])
        .details(ends::UNITS_HELP);

fn trailing_option(letter: u8) -> Failure {
    Failure::usage(format_args!("invalid trailing option -- {}", char::from(letter)))
}

/// Rewrites a first argument such as `-5` or `-2kv`.
fn modernize(args: &[Vec<u8>]) -> Result<Option<Vec<Vec<u8>>>, Failure> {
    let Some(old @ [b'-', b'0'..=b'9', ..]) = args.first().map(Vec::as_slice) else { return Ok(None) };
    let (digits, letters) = ends::split_digits(&old[1..]);
    let (mut option, mut unit) = (b"-n", None);
    let mut modern = Vec::new();
    for &letter in letters {
        match letter {
            b'c' => (option, unit) = (b"-c", None),
            b'b' | b'k' | b'm' => (option, unit) = (b"-c", Some(letter)),
            b'l' => option = b"-n",
            b'q' | b'v' | b'z' => modern.push(vec![b'-', letter]),
            _ => return Err(trailing_option(letter)),
        }
    }
    modern.push([option, digits, unit.as_slice()].concat());
    modern.extend_from_slice(&args[1..]);
    Ok(Some(modern))
}

fn run(process: &mut Process) -> Outcome {
    let modern = modernize(&process.args()[1..])?;
    let args = Parser::new(process, COMMAND.options, modern.as_deref().unwrap_or(&process.args()[1..])).parse_all()?;
    if let Some(digit) = args.options.iter().find_map(|option| option.letter.filter(u8::is_ascii_digit)) {
        return Err(trailing_option(digit));
    }
    let Amount { unit, count, inverted } = Amount::from_args(&args, b'-')?;
    let mut headers = Headers::from_args(&args);
    let out = process.stdout();
    let mut ok = true;
    for (index, name) in or_stdin(&args.operands).iter().enumerate() {
        let Ok(mut input) = process.input(name).inspect_err(|&errno| ends::warn_unopened(process, name, errno)) else {
            ok = false;
            continue;
        };
        headers.turn_to(out, index, name)?;
        let print = |bytes: &[u8]| {
            out.write_all(bytes).map_err(|failure| match failure.errno() {
                Some(errno) => {
                    out.append(Vec::clear).ok();
                    Failure::new(format_args!("error writing 'standard output': {errno}"))
                }
                None => failure,
            })
        };
        let result = if inverted {
            unit.pass_all_but_last(&mut input, count, print)
        } else {
            unit.pass_first(&mut input, count, print)
        };
        ok &= ends::report(process, name, result)?;
        input.give_back();
    }
    Ok((!ok).into())
}
