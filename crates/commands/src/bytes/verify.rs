//! `sha256sum -c` and its like.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Parsed, Process};
use sunaba_text::quote;

use super::decode_hex;
use super::digest::Hash;
use super::sums::escaped;
use crate::report::{Context, report, reported};

/// One line of a list.
struct Claim {
    hash: Hash,
    digest: Vec<u8>,
    name: Vec<u8>,
}

fn unescape(mut text: &[u8]) -> Option<Vec<u8>> {
    let mut name = Vec::new();
    while let Some(&byte) = text.split_off_first() {
        name.push(if byte == b'\\' { b"\\\n\r"[b"\\nr".find_byte(*text.split_off_first()?)?] } else { byte });
    }
    Some(name)
}

impl Claim {
    /// With several `hashes` to choose from, the line must usually be tagged.
    ///
    /// BSD puts one blank before a name, and GNU a blank and a mark. A list's first such line settles `has_marks`, so that
    /// no name can pass for a mark.
    fn parse(line: &[u8], hashes: &[Hash], has_marks: &mut Option<bool>) -> Option<Self> {
        let whole = line.trim_ascii_start();
        let (is_escaped, line) = whole.strip_prefix(b"\\").map_or((false, whole), |rest| (true, rest));
        let sized = |hash: &Hash, bytes| (1..=Hash::LONGEST).contains(&bytes).then_some(Hash { bytes, ..*hash });
        let tagged = |hash: &Hash| {
            let (bits, rest) = line.strip_prefix(hash.tag.as_bytes())?.split_once_str("(")?;
            let hash = match bits.strip_suffix(b" ").unwrap_or(bits) {
                [] => *hash,
                [b'-', bits @ ..] if hash.has_any_length() => {
                    sized(hash, bits.to_str().ok()?.parse::<usize>().ok().filter(|bits| bits % 8 == 0)? / 8)?
                }
                _ => return None,
            };
            let (name, rest) = rest.rsplit_once_str(")")?;
            Some((hash, rest.trim_ascii_start().strip_prefix(b"=")?.trim_ascii_start(), name))
        };
        let (hash, digits, name) = match (hashes.iter().find_map(tagged), hashes) {
            (Some(found), _) => found,
            (None, [hash]) => {
                let (digits, rest) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
                let hash = if hash.has_any_length() { sized(hash, digits.len() / 2)? } else { *hash };
                let [b' ' | b'\t', name @ ..] = rest else { return None };
                if digits.len() != hash.bytes * 2 || name.is_empty() {
                    return None;
                }
                let is_marked = matches!(name, [b' ' | b'*', _, ..]);
                match *has_marks.get_or_insert(is_marked) {
                    true if !is_marked => return None,
                    skips => (hash, digits, &name[usize::from(skips)..]),
                }
            }
            // shasum, which starts at SHA-1, goes by the digest's length.
            (None, [first, ..]) if first.name == "sha1" => {
                return hashes.iter().find_map(|hash| Self::parse(whole, std::slice::from_ref(hash), has_marks));
            }
            _ => return None,
        };
        let digest = decode_hex(digits).filter(|digest| digest.len() == hash.bytes)?;
        Some(Self { hash, digest, name: if is_escaped { unescape(name)? } else { name.to_vec() } })
    }
}

pub(super) fn check_list(process: &Process, args: &Parsed<'_>, hashes: &[Hash], list: &[u8]) -> Result<(), Failure> {
    let noise =
        args.options.iter().map(|option| option.name).rfind(|name| matches!(*name, "quiet" | "status" | "warn"));
    let mut input = process.input(list).naming(list)?;
    let title = quote::if_needed(if list == b"-" { b"standard input" } else { list });
    let [mut number, mut claims, mut malformed, mut unreadable, mut wrong, mut right] = [0u64; 6];
    let mut has_marks = None;
    while let Some(line) = input.next_record(b'\n').map_err(|_| Failure::new(format_args!("{title}: read error")))? {
        number += 1;
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if matches!(line, [] | [b'#', ..]) {
            continue;
        }
        let Some(claim) = Claim::parse(line, hashes, &mut has_marks).filter(|claim| list != b"-" || claim.name != b"-")
        else {
            malformed += 1;
            if noise == Some("warn") {
                let tag = if let [hash] = hashes { hash.tag } else { "CRC" };
                process.warn(format_args!("{title}: {number}: improperly formatted {tag} checksum line"));
            }
            continue;
        };
        claims += 1;
        let (count, verdict) = match process.input(&claim.name).and_then(|mut file| claim.hash.digest(&mut file)) {
            Err(Errno::ENOENT) if args.has("ignore-missing") => continue,
            Err(errno) => {
                report(process, Err(errno).naming(&claim.name)).map(|_| (&mut unreadable, "FAILED open or read"))?
            }
            Ok(digest) if digest == claim.digest => (&mut right, "OK"),
            Ok(_) => (&mut wrong, "FAILED"),
        };
        *count += 1;
        if noise != Some("status") && (noise, verdict) != (Some("quiet"), "OK") {
            let (mark, name) = if claim.name.contains(&b'\n') { escaped(&claim.name) } else { (&b""[..], claim.name) };
            process.stdout().write_line(&[mark, &name, b": ", verdict.as_bytes()].concat(), b'\n')?;
        }
    }
    if claims == 0 {
        return Err(Failure::new(format_args!("{title}: no properly formatted checksum lines found")));
    }
    if noise != Some("status") {
        for (count, one, many, what) in [
            (malformed, "line is", "lines are", "improperly formatted"),
            (unreadable, "listed file", "listed files", "could not be read"),
            (wrong, "computed checksum", "computed checksums", "did NOT match"),
        ] {
            if count > 0 {
                process.warn(format_args!("WARNING: {count} {} {what}", if count == 1 { one } else { many }));
            }
        }
        if args.has("ignore-missing") && right == 0 {
            process.warn(format_args!("{title}: no file was verified"));
        }
    }
    reported((right == 0 || wrong + unreadable > 0 || (args.has("strict") && malformed > 0)).into())
}
