//! `truncate`.

use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Process};
use sunaba_text::{quote, size};

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("truncate", "Cut or extend files to a size.", "OPTION... FILE...", run)
        .options(&[
            Opt::flag("c", "no-create", "create nothing"),
            Opt::flag("o", "io-blocks", "count SIZE in blocks of 4096 bytes"),
            Opt::value("r", "reference", "RFILE", "start from the size of RFILE"),
            Opt::value("s", "size", "SIZE", "the new size, such as 10K"),
        ])
        .details("Before SIZE: + adds, - takes away, < is at most, > is at least, / rounds down and % rounds up.");

/// The operator, which is `=` if there is none, and the amount.
fn parse_size(text: &[u8]) -> Result<(u8, u64), Failure> {
    let (operator, digits) = match text.trim_ascii_start() {
        [b'<' | b'>' | b'/' | b'%', b'+' | b'-', ..] => {
            return Err(Failure::usage("multiple relative modifiers specified"));
        }
        [operator @ (b'+' | b'-' | b'<' | b'>' | b'/' | b'%'), digits @ ..] => (*operator, digits),
        digits => (b'=', digits),
    };
    let amount = size::parse(digits, 10, "EgGkKmMPtTYZ").ok().filter(|&amount| i64::try_from(amount).is_ok());
    match amount.ok_or_else(|| Failure::new(format_args!("Invalid number: {}", quote::curly(text))))? {
        0 if matches!(operator, b'/' | b'%') => Err(Failure::new("division by zero")),
        amount => Ok((operator, amount)),
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let size = args.last("size").map(|option| parse_size(option.bytes())).transpose()?;
    let (operator, amount) = match (size, args.has("reference")) {
        (None, false) => {
            return Err(Failure::usage(format_args!(
                "you must specify either {} or {}",
                sunaba_text::quote::curly(b"--size"),
                sunaba_text::quote::curly(b"--reference")
            )));
        }
        (Some((b'=', _)), true) => {
            return Err(Failure::usage(format_args!(
                "you must specify a relative {} with {}",
                sunaba_text::quote::curly(b"--size"),
                sunaba_text::quote::curly(b"--reference")
            )));
        }
        (None, _) if args.has("io-blocks") => {
            return Err(Failure::usage(format_args!(
                "{} was specified but {} was not",
                sunaba_text::quote::curly(b"--io-blocks"),
                sunaba_text::quote::curly(b"--size")
            )));
        }
        _ => size.unwrap_or((b'+', 0)),
    };
    if args.operands.is_empty() {
        return Err(Failure::usage("missing file operand"));
    }
    let amount = amount.saturating_mul(if args.has("io-blocks") { 4096 } else { 1 });
    let reference =
        args.last("reference").map(|file| process.fs().metadata(file.bytes()).about("cannot stat", file.bytes()));
    let reference = reference.transpose()?;
    let options = OpenOptions { truncate: false, create: !args.has("no-create"), ..OpenOptions::WRITE };
    for_each_operand(process, &args.operands, |name| {
        let file = match process.fs().open_handle(name, &options) {
            Err(Errno::ENOENT) if !options.create => return Ok(()),
            opened => opened.context(|| format!("cannot open {} for writing", quote::always(name)))?,
        };
        let old = reference.map_or_else(|| file.metadata(), Ok)?.size;
        let new = match operator {
            b'+' => old.saturating_add(amount),
            b'-' => old.saturating_sub(amount),
            b'<' => old.min(amount),
            b'>' => old.max(amount),
            b'/' => old - old % amount,
            b'%' => old.div_ceil(amount).saturating_mul(amount),
            _ => amount,
        };
        file.set_len(new).context(|| format!("failed to truncate {} at {new} bytes", quote::always(name)))
    })
}
