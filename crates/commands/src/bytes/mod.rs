//! Commands that copy, dump, encode and sum bytes.

use sunaba_process::Command;

pub(crate) static COMMANDS: &[Command] = &[];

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
