//! Commands that copy, dump, encode and sum bytes.

use std::io::SeekFrom;

use sunaba_process::{Command, Errno, Reader};

mod base;
mod dd;
mod digest;
mod ebcdic;
mod file;
mod hexdump;
mod openssl;
mod strings;
mod sums;
mod verify;
mod xxd;
mod z85;

pub(crate) static COMMANDS: &[Command] = &[
    base::BASE32,
    base::BASE64,
    base::BASENC,
    dd::COMMAND,
    file::COMMAND,
    hexdump::COMMAND,
    openssl::COMMAND,
    strings::COMMAND,
    sums::CKSUM,
    sums::SHASUM,
    sums::SUM,
    sums::hash_command::<0>("md5sum", "Print or check MD5 digests."),
    sums::hash_command::<1>("sha1sum", "Print or check SHA-1 digests."),
    sums::hash_command::<2>("sha224sum", "Print or check SHA-224 digests."),
    sums::hash_command::<3>("sha256sum", "Print or check SHA-256 digests."),
    sums::hash_command::<4>("sha384sum", "Print or check SHA-384 digests."),
    sums::hash_command::<5>("sha512sum", "Print or check SHA-512 digests."),
    sums::hash_command::<6>("b2sum", "Print or check BLAKE2b-512 digests."),
    xxd::COMMAND,
];

/// The next `count` bytes, or all that are left, without consuming them.
fn fill<'r>(input: &'r mut Reader<'_>, count: usize) -> Result<&'r [u8], Errno> {
    while input.buffered().len() < count && input.read_more()? {}
    Ok(&input.buffered()[..input.buffered().len().min(count)])
}

/// Passes over up to `count` bytes of an input that has not been read yet, and says how many there were.
fn skip(input: &mut Reader<'_>, count: u64) -> Result<u64, Errno> {
    let stream = input.stream();
    if let (Ok(start), Some(file)) =
        (stream.seek(SeekFrom::Current(0)), stream.metadata().ok().filter(|file| file.is_file()))
    {
        let count = count.min(file.size.saturating_sub(start));
        return stream.seek(SeekFrom::Start(start + count)).map(|_| count);
    }
    let mut skipped = 0;
    while skipped < count && !input.fill()?.is_empty() {
        let length = (count - skipped).min(input.buffered().len() as u64);
        input.consume(length as usize);
        skipped += length;
    }
    Ok(skipped)
}

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

fn hex_pair(byte: u8) -> [u8; 2] {
    [HEX_DIGITS[usize::from(byte >> 4)], HEX_DIGITS[usize::from(byte & 15)]]
}

fn hex_value(digit: u8) -> Option<u8> {
    char::from(digit).to_digit(16).map(|value| value as u8)
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().flat_map(|&byte| hex_pair(byte)).map(char::from).collect()
}

pub(crate) fn decode_hex(digits: &[u8]) -> Option<Vec<u8>> {
    digits.chunks(2).map(|pair| Some(hex_value(pair[0])? << 4 | hex_value(*pair.get(1)?)?)).collect()
}
