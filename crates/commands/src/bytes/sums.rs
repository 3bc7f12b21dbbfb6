//! `cksum`, `sum`, `md5sum` and the other commands that print digests.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Given, Opt, Outcome, Parsed, Process};
use sunaba_text::quote::curly;
use sunaba_vfs::path;

use super::digest::{self, Checksum, HASHES, Hash};
use super::{hex, verify};
use crate::report::{Context, for_each_operand};

const OPTIONS: &[Opt] = &[
    Opt::value(
        "a",
        "algorithm",
        "TYPE",
        "crc (the default), bsd, sysv, md5, sha1, sha224, sha256, sha384, sha512, blake2b or sm3",
    ),
    Opt::flag("", "untagged", "print the digest and then the name"),
    Opt::value("l", "length", "BITS", "the length of a BLAKE2b digest: a multiple of 8, up to 512"),
    Opt::flag("b", "binary", "mark each name with *"),
    Opt::flag("t", "text", "do not mark the names (the default)"),
    Opt::flag("c", "check", "read digests from the files, and check them"),
    Opt::flag("", "tag", "print TYPE (NAME) = DIGEST"),
    Opt::flag("z", "zero", "end each line with NUL, and do not escape names"),
    Opt::flag("", "ignore-missing", "with -c, pass over missing files"),
    Opt::flag("", "quiet", "with -c, print only failures"),
    Opt::flag("", "status", "with -c, print nothing"),
    Opt::flag("", "strict", "with -c, fail if a line is malformed"),
    Opt::flag("w", "warn", "with -c, mention each malformed line"),
];

const BLAKE2B: usize = 6;
const USAGE: &str = "[OPTION]... [FILE]...";

pub(super) const CKSUM: Command = Command::new("cksum", "Print or check checksums.", USAGE, cksum).options(OPTIONS);

pub(super) const SUM: Command = Command::new("sum", "Print 16-bit checksums and counts of blocks.", USAGE, |process| {
    let args = process.parse_args()?;
    let is_sysv = args.options.last().is_some_and(|option| option.name == "sysv");
    print_checksums(process, &args, if is_sysv { digest::sysv } else { digest::bsd })
})
.options(&[Opt::flag("r", "", "use BSD's sum (the default)"), Opt::flag("s", "sysv", "use System V's sum")]);

pub(super) const SHASUM: Command = Command::new("shasum", "Print or check SHA digests.", USAGE, |process| {
    let (args, sizes) = (process.parse_args()?, [("1", 1), ("224", 2), ("256", 3), ("384", 4), ("512", 5)]);
    let hashes = match args.last("algorithm").map(|option| option.choose(&sizes)).transpose()? {
        None if args.has("check") => 1..=5,
        chosen => chosen.unwrap_or(1)..=chosen.unwrap_or(1),
    };
    hash_or_check(process, &args, &HASHES[hashes], args.has("tag"))
})
.options(SHASUM_OPTIONS);

const SHASUM_OPTIONS: &[Opt] = &[
    Opt::value("a", "algorithm", "BITS", "1 (the default), 224, 256, 384 or 512"),
    Opt::flag("q", "quiet", "with -c, print only failures"),
    Opt::flag("s", "status", "with -c, print nothing"),
    OPTIONS[3],
    OPTIONS[4],
    OPTIONS[5],
    OPTIONS[6],
    OPTIONS[8],
    OPTIONS[11],
    OPTIONS[12],
];

/// The command for `HASHES[INDEX]`.
pub(super) const fn hash_command<const INDEX: usize>(name: &'static str, summary: &'static str) -> Command {
    let run = |process: &mut Process| {
        let args = process.parse_args()?;
        hash_or_check(process, &args, &HASHES[INDEX..=INDEX], args.has("tag"))
    };
    Command::new(name, summary, USAGE, run).options(OPTIONS.split_at(if INDEX == BLAKE2B { 2 } else { 3 }).1)
}

fn inputs<'a>(args: &'a Parsed<'a>) -> &'a [&'a [u8]] {
    if args.operands.is_empty() { &[b"-"] } else { &args.operands }
}

fn cksum(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut choices: Vec<(&str, Result<usize, Checksum>)> =
        vec![("bsd", Err(digest::bsd)), ("sysv", Err(digest::sysv)), ("crc", Err(digest::crc))];
    choices.extend(HASHES.iter().enumerate().map(|(index, hash)| (hash.name, Ok(index))));
    let last_style = args.options.iter().rfind(|option| matches!(option.name, "tag" | "untagged"));
    let tagged = last_style.is_none_or(|option| option.name == "tag");
    // No name may be cut short, as sha22 for sha224.
    let exact = |option: &Given<'_>| match choices.iter().find(|choice| choice.0.as_bytes() == option.bytes()) {
        Some(choice) => Ok(choice.1),
        None => option.choose(&choices).and(Err(Failure::usage(format_args!(
            "invalid argument {} for {}",
            curly(option.bytes()),
            curly(b"--algorithm")
        )))),
    };
    let chosen = args.last("algorithm").map(exact).transpose()?;
    if args.last("length").is_some_and(|length| length.bytes() != b"0") && !matches!(chosen, Some(Ok(BLAKE2B))) {
        return Err(Failure::new("--length is only supported with --algorithm=blake2b"));
    }
    match (chosen, args.has("check")) {
        (Some(Ok(index)), _) => hash_or_check(process, &args, &HASHES[index..=index], tagged),
        (Some(Err(_)), true) => Err(Failure::new("--check is not supported with --algorithm={bsd,sysv,crc}")),
        (Some(Err(checksum)), false) => print_checksums(process, &args, checksum),
        (None, true) => hash_or_check(process, &args, &HASHES, tagged),
        (None, false) => print_checksums(process, &args, digest::crc),
    }
}

fn print_checksums(process: &Process, args: &Parsed<'_>, checksum: Checksum) -> Outcome {
    for_each_operand(process, inputs(args), |name| {
        let sum = process.input(name).and_then(|mut input| checksum(&mut input)).naming(name)?;
        let line = if args.operands.is_empty() { sum.into() } else { [sum.as_bytes(), b" ", name].concat() };
        process.stdout().write_line(&line, if args.has("zero") { 0 } else { b'\n' })
    })
}

/// A name that fits on one line, and the backslash that must begin that line if it has changed.
pub(super) fn escaped(name: &[u8]) -> (&'static [u8], Vec<u8>) {
    let text = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r");
    (if text == name { b"" } else { b"\\" }, text)
}

/// In bytes. Zero asks for the usual one.
fn chosen_length(process: &Process, args: &Parsed<'_>) -> Result<Option<usize>, Failure> {
    let Some(option) = args.last("length") else { return Ok(None) };
    let problem = match option.parse::<usize>("length")? {
        0 => return Ok(None),
        bits if bits % 8 != 0 => "length is not a multiple of 8".into(),
        bits if bits > Hash::LONGEST * 8 => format!("maximum digest length for {} is 512 bits", curly(b"BLAKE2b")),
        bits => return Ok(Some(bits / 8)),
    };
    process.warn(format_args!("invalid length: {}", curly(option.bytes())));
    Err(Failure::new(problem))
}

fn hash_or_check(process: &Process, args: &Parsed<'_>, hashes: &[Hash], tagged: bool) -> Outcome {
    let given =
        |names: &[&str]| args.options.iter().rfind(|option| names.contains(&option.name)).map(|option| option.name);
    let is_cksum = path::basename(process.name()) == b"cksum";
    if args.has("check") {
        return match given(&["zero", "tag", "binary", "text"]) {
            Some("zero") => Err(Failure::usage("the --zero option is not supported when verifying checksums")),
            Some("tag") if !is_cksum => Err(Failure::usage("the --tag option is meaningless when verifying checksums")),
            Some("binary" | "text") => {
                Err(Failure::usage("the --binary and --text options are meaningless when verifying checksums"))
            }
            _ => for_each_operand(process, inputs(args), |list| verify::check_list(process, args, hashes, list)),
        };
    }
    if let Some(name) = given(&["ignore-missing", "status", "warn", "quiet", "strict"]) {
        return Err(Failure::usage(format_args!("the --{name} option is meaningful only when verifying checksums")));
    }
    let mode = given(&["binary", "text", "tag"]);
    if tagged && mode == Some("text") {
        return Err(Failure::usage("--tag does not support --text mode"));
    }
    let hash = Hash { bytes: chosen_length(process, args)?.unwrap_or(hashes[0].bytes), ..hashes[0] };
    for_each_operand(process, inputs(args), |name| {
        let digest = hex(&process.input(name).and_then(|mut input| hash.digest(&mut input)).naming(name)?);
        let (mark, name) = if args.has("zero") { (&b""[..], name.to_vec()) } else { escaped(name) };
        let line = if tagged {
            [mark, hash.full_tag().as_bytes(), b" (", &name, b") = ", digest.as_bytes()].concat()
        } else {
            [mark, digest.as_bytes(), if mode == Some("binary") { b" *" } else { b"  " }, &name].concat()
        };
        process.stdout().write_line(&line, if args.has("zero") { 0 } else { b'\n' })
    })
}
