//! `openssl`, as far as scripts use it for digests, random bytes and base64.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bstr::ByteSlice;
use sunaba_process::{Command, Failure, OpenOptions, Outcome, Process, Reader, Stream};

use super::digest::{HASHES, Hash};
use super::{decode_hex, fill, hex};
use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("openssl", "Compute digests and HMACs, make random bytes, and convert base64.", USAGE, run)
        .differences(&["Only dgst (and the digests' own names), rand, base64, enc -base64 and version exist."]);

const USAGE: &str =
    "dgst [-md5|-sha1|-sha224|-sha256|-sha384|-sha512|-blake2b512] [-hmac KEY] [-r|-c|-binary] [-out FILE] [FILE]...
rand [-hex|-base64] [-out FILE] COUNT
base64 [-d] [-A] [-in FILE] [-out FILE]";

/// The bytes of one line of base64.
const LINE: usize = 48;

/// A subcommand's arguments. Options have one dash or two, and end at the first operand.
struct Arguments<'a> {
    options: Vec<(&'a [u8], &'a [u8])>,
    operands: Vec<&'a [u8]>,
}

impl<'a> Arguments<'a> {
    fn parse(mut words: &'a [Vec<u8>], is_flag: impl Fn(&[u8]) -> bool, valued: &[&str]) -> Result<Self, Failure> {
        let mut options = Vec::new();
        while let Some(name) = words.first().and_then(|word| word.strip_prefix(b"-")).filter(|name| !name.is_empty()) {
            let name = name.strip_prefix(b"-").unwrap_or(name);
            words = &words[1..];
            let value = match valued.iter().any(|known| known.as_bytes() == name) {
                _ if name.is_empty() => break,
                true => words
                    .split_off_first()
                    .ok_or_else(|| Failure::new(format_args!("Option -{} needs a value", name.as_bstr())))?,
                false if is_flag(name) => &b""[..],
                false => {
                    return Err(Failure::usage(format_args!(
                        "option '-{}' is not supported in this sandbox",
                        name.as_bstr()
                    )));
                }
            };
            options.push((name, value));
        }
        Ok(Self { options, operands: words.iter().map(Vec::as_slice).collect() })
    }

    fn get(&self, name: &str) -> Option<&'a [u8]> {
        self.options.iter().rfind(|option| option.0 == name.as_bytes()).map(|option| option.1)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn output(&self, process: &Process) -> Result<Stream, Failure> {
        match self.get("out").filter(|name| *name != b"-") {
            Some(name) => process.open(name, &OpenOptions::WRITE).naming(name),
            None => Ok(process.stream(1)?),
        }
    }
}

fn run(process: &mut Process) -> Outcome {
    let (name, words) = process.args()[1..].split_first().ok_or_else(|| Failure::usage("missing command"))?;
    match &name[..] {
        b"dgst" => digest(process, b"sha256", words),
        b"rand" => random(process, words),
        b"base64" | b"enc" => convert(process, name == b"enc", words),
        b"version" => {
            writeln!(process.stdout(), "OpenSSL 3.0 compatible (sunaba: dgst, rand and base64 only)").map(|()| 0)
        }
        _ if hash_named(name).is_some() => digest(process, name, words),
        _ => Err(Failure::usage(format_args!("the command '{}' is not supported in this sandbox", name.as_bstr()))),
    }
}

fn hash_named(name: &[u8]) -> Option<Hash> {
    let name = name.to_ascii_lowercase().replace("sha2-", "sha").replace("-", "").replace("blake2b512", "blake2b");
    HASHES.into_iter().find(|hash| hash.name.as_bytes() == name)
}

fn digest(process: &Process, default: &[u8], words: &[Vec<u8>]) -> Outcome {
    let is_flag = |name: &[u8]| matches!(name, b"r" | b"c" | b"hex" | b"binary") || hash_named(name).is_some();
    let args = Arguments::parse(words, is_flag, &["hmac", "mac", "macopt", "out"])?;
    let mut names = args.options.iter().rev().map(|option| option.0).chain([default]);
    let hash = names.find_map(hash_named).unwrap_or(HASHES[3]);
    let key = match (args.get("mac"), args.get("macopt").and_then(|option| option.split_once_str(":"))) {
        (None, None) => args.get("hmac").map(<[u8]>::to_vec),
        (Some(b"HMAC" | b"hmac"), Some((b"key", key))) => Some(key.to_vec()),
        (Some(b"HMAC" | b"hmac"), Some((b"hexkey", key))) => {
            Some(decode_hex(key).ok_or_else(|| Failure::new("hexkey is not hexadecimal"))?)
        }
        _ => {
            return Err(Failure::new("only -mac HMAC with -macopt key:KEY or hexkey:HEX is supported in this sandbox"));
        }
    };
    let label = match hash.tag {
        "MD5" | "SHA1" => hash.tag.to_owned(),
        "BLAKE2b" => "BLAKE2B-512".to_owned(),
        tag => tag.replace("SHA", "SHA2-"),
    };
    let (out, is_piped) = (args.output(process)?, args.operands.is_empty());
    for_each_operand(process, if is_piped { &[b"-"] } else { &args.operands }, |name| {
        let input = &mut process.input(name).naming(name)?;
        let sum = key.as_ref().map(|key| (hash.keyed)(key, input));
        let sum = sum.unwrap_or_else(|| (hash.compute)(input)).naming(name)?;
        let name = if is_piped { "stdin".into() } else { name.as_bstr() };
        let text = if args.has("r") {
            format!("{} *{name}\n", hex(&sum))
        } else {
            let digits = sum.chunks(1).map(hex).collect::<Vec<_>>().join(if args.has("c") { ":" } else { "" });
            format!("{}{label}({name})= {digits}\n", if key.is_some() && !is_piped { "HMAC-" } else { "" })
        };
        Ok(out.write_all(if args.has("binary") { &sum } else { text.as_bytes() })?)
    })
}

/// Writes up to `count` bytes of `input`, each block as `encode` gives it.
fn copy(
    input: &mut Reader<'_>,
    out: &Stream,
    mut count: usize,
    encode: impl Fn(&[u8]) -> Vec<u8>,
) -> Result<(), Failure> {
    loop {
        let block = fill(input, count.min(LINE << 10))?;
        let length = block.len();
        if length == 0 {
            return Ok(());
        }
        out.write_all(&encode(block))?;
        input.consume(length);
        count -= length;
    }
}

fn base64_lines(block: &[u8]) -> Vec<u8> {
    block.chunks(LINE).flat_map(|line| (STANDARD.encode(line) + "\n").into_bytes()).collect()
}

fn random(process: &Process, words: &[Vec<u8>]) -> Outcome {
    let args = Arguments::parse(words, |name| matches!(name, b"hex" | b"base64"), &["out"])?;
    let count = if let [count] = args.operands[..] { count.to_str_lossy().parse().ok() } else { None };
    let count =
        count.filter(|&count| count > 0).ok_or_else(|| Failure::usage("rand: expected a positive number of bytes"))?;
    let (input, out) = (&mut process.input(b"/dev/urandom")?, args.output(process)?);
    match args.options.iter().rev().map(|option| option.0).find(|name| *name != b"out") {
        Some(b"hex") => copy(input, &out, count, |block| hex(block).into()).and_then(|()| Ok(out.write_all(b"\n")?))?,
        Some(_) => copy(input, &out, count, base64_lines)?,
        None => copy(input, &out, count, <[u8]>::to_vec)?,
    }
    Ok(0)
}

fn convert(process: &Process, is_enc: bool, words: &[Vec<u8>]) -> Outcome {
    let args = Arguments::parse(words, |name| matches!(name, b"a" | b"base64" | b"A" | b"d" | b"e"), &["in", "out"])?;
    if !args.operands.is_empty() || (is_enc && !args.has("a") && !args.has("base64")) {
        return Err(Failure::usage(
            "expected -base64, and files after -in and -out; there are no ciphers in this sandbox",
        ));
    }
    let name = args.get("in").unwrap_or(b"-");
    let (input, out) = (&mut process.input(name).naming(name)?, args.output(process)?);
    if args.has("d") {
        let mut text = input.read_all()?;
        text.retain(|byte| !byte.is_ascii_whitespace());
        out.write_all(&STANDARD.decode(text).map_err(|error| Failure::new(format_args!("invalid base64: {error}")))?)?;
    } else if args.has("A") {
        copy(input, &out, usize::MAX, |block| STANDARD.encode(block).into())?;
    } else {
        copy(input, &out, usize::MAX, base64_lines)?;
    }
    Ok(0)
}
