//! `uuidgen`.

use bstr::ByteSlice;
use sha2::Digest;
use sunaba_process::{Command, Failure, OpenOptions, Opt, Outcome, Process};
use sunaba_vfs::Timestamp;

use crate::bytes::decode_hex;

pub(super) const COMMAND: Command = Command::new("uuidgen", "Print a new UUID.", "[OPTION]...", run).options(&[
    Opt::flag("r", "random", "make it from random bits (the default)"),
    Opt::flag("t", "time", "make it from the time"),
    Opt::value("n", "namespace", "NS", "make it from a name in NS: a UUID, @dns, @url, @oid or @x500"),
    Opt::value("N", "name", "NAME", "the name"),
    Opt::flag("m", "md5", "hash the name with MD5"),
    Opt::flag("s", "sha1", "hash the name with SHA-1"),
    Opt::flag("x", "hex", "read the name as hexadecimal"),
]);

/// From the start of the Gregorian calendar to 1970, in tenths of a microsecond.
const CALENDAR_START: i128 = 122_192_928_000_000_000;

fn namespace(text: &[u8]) -> Result<Vec<u8>, Failure> {
    let known =
        [&b"@dns"[..], b"@url", b"@oid", b"", b"@x500"].iter().position(|name| *name == text && !text.is_empty());
    let digits = known.map_or(text.replace("-", ""), |index| format!("6ba7b81{index}9dad11d180b400c04fd430c8").into());
    let bytes = decode_hex(&digits).filter(|bytes| bytes.len() == 16);
    bytes.ok_or_else(|| Failure::usage(format_args!("invalid uuid for namespace: '{}'", text.as_bstr())))
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let (mut bytes, mut version) = ([0; 16], 4);
    match (args.last("namespace"), args.last("name"), args.has("md5") || args.has("sha1")) {
        (Some(space), Some(name), true) => {
            let name = if args.has("hex") { decode_hex(name.bytes()) } else { Some(name.bytes().to_vec()) };
            let text = [namespace(space.bytes())?, name.ok_or(Failure::usage("not a valid hex string"))?].concat();
            let digest =
                if args.has("md5") { md5::Md5::digest(text).to_vec() } else { sha1::Sha1::digest(text).to_vec() };
            bytes.copy_from_slice(&digest[..16]);
            version = if args.has("md5") { 3 } else { 5 };
        }
        (None, None, false) => {
            std::io::Read::read_exact(&mut process.open(b"/dev/urandom", &OpenOptions::READ)?, &mut bytes)?
        }
        _ => return Err(Failure::usage("--namespace, --name and one of --md5 and --sha1 go together")),
    }
    if version == 4 && args.has("time") {
        let ticks = ((Timestamp::now().as_nanos() / 100 + CALENDAR_START) as u64).to_be_bytes();
        bytes[..8].copy_from_slice(&[&ticks[4..], &ticks[2..4], &ticks[..2]].concat());
        // The multicast bit says that the node is not a real network card's.
        (version, bytes[10]) = (1, bytes[10] | 1);
    }
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | version << 4, bytes[8] & 0x3f | 0x80);
    let groups = [0..4, 4..6, 6..8, 8..10, 10..16].map(|range| crate::bytes::hex(&bytes[range]));
    writeln!(process.stdout(), "{}", groups.join("-")).map(|()| 0)
}
