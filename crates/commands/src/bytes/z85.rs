//! `basenc --z85`: four bytes as five digits.

use bstr::ByteSlice;
use sunaba_process::{Failure, Output, Reader};

use super::base::Coding;

const ALPHABET: &[u8; 85] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

pub(super) struct Z85;

impl Coding for Z85 {
    const GROUP: usize = 4;

    fn push_encoded(&self, data: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
        let (groups, []) = data.as_chunks() else {
            return Err(Failure::new("invalid input (length must be multiple of 4 characters)"));
        };
        let digits = |value: u32| (0..5).rev().map(move |place| ALPHABET[(value / 85u32.pow(place) % 85) as usize]);
        out.extend(groups.iter().flat_map(|group| digits(u32::from_be_bytes(*group))));
        Ok(())
    }

    fn print_decoded(&self, input: &mut Reader<'_>, out: Output<'_>, lenient: bool) -> Result<(), Failure> {
        let invalid = || Failure::new("invalid input");
        let (mut value, mut count) = (0u64, 0);
        while let Some(block) = input.next_block()? {
            for &byte in block {
                match ALPHABET.find_byte(byte) {
                    Some(digit) => (value, count) = (value * 85 + digit as u64, count + 1),
                    None if lenient || byte == b'\n' => {}
                    None => return Err(invalid()),
                }
                if count == 5 {
                    out.write_all(&u32::try_from(value).map_err(|_| invalid())?.to_be_bytes())?;
                    (value, count) = (0, 0);
                }
            }
        }
        if count == 0 { Ok(()) } else { Err(invalid()) }
    }
}
