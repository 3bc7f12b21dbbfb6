//! Changes to an input that keep its grammar, and so reach evaluation. libFuzzer's own work on bytes, and mostly end in
//! a syntax error.

use std::ops::Range;

use bstr::ByteSlice;
use fastrand::Rng;

use crate::input::{CLOSE, OPEN};

/// One change in so many marks text to be copied. Such a run costs as much as dozens of others.
const COPYING_ONE_IN: u8 = 50;

/// The edges of the integer types, and of what is commonly multiplied into them.
const NUMBERS: &str = "0 -0 -1 1 2 63 64 65 255 256 1000 32768 65536 1114112 2147483647 2147483648 -2147483648 \
    4294967295 4294967296 99999999999 253402300800 9007199254740993 1000000000000000000 4611686018427387904 \
    9223372036854775806 9223372036854775807 9223372036854775808 -9223372036854775807 -9223372036854775808 \
    18446744073709551614 18446744073709551615 18446744073709551616 170141183460469231731687303715884105727 \
    0.5 1e18 1e308 -1e308 1e-320 1e9223372036854775807 1e-2147483648 nan inf";

/// Characters of each length and width, those whose length changes with their case, and broken ones.
const ODD_TEXT: [&[u8]; 14] = [
    "é".as_bytes(),
    "中".as_bytes(),
    "😀".as_bytes(),
    "\u{301}".as_bytes(),
    "İ".as_bytes(),
    "\u{3000}".as_bytes(),
    b"\xff",
    b"\xe4\xb8",
    b"\0",
    b"\\",
    b"\n",
    b"\r",
    b"\t",
    b"-",
];

/// Numbers, words and single other bytes.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_' || !byte.is_ascii();
    let belong = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit() || is_letter(a) && is_letter(b);
    let mut end = 0;
    let place = |token: &[u8]| {
        end += token.len();
        end - token.len()..end
    };
    text.chunk_by(belong).map(place).collect()
}

/// Marks two short runs of tokens to be copied.
fn mark_copies(text: &mut Vec<u8>, tokens: &[Range<usize>], random: &mut Rng) {
    let mut end = tokens.len();
    for _ in 0..2 {
        let Some(first) = random.choice(0..end) else { return };
        let last = (first + random.usize(..2) * random.usize(..6)).min(end - 1);
        text.splice(tokens[last].end..tokens[last].end, CLOSE.bytes());
        text.splice(tokens[first].start..tokens[first].start, OPEN.bytes());
        end = first;
    }
}

/// Changes the first `size` bytes of `buffer`, and gives their new count. `None` leaves the turn to libFuzzer.
pub fn by_token(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> Option<usize> {
    // Marks are not inherited, or slow inputs would take the corpus over.
    let mut text = buffer[..size].replace(OPEN, "").replace(CLOSE, "");
    let (mut random, tokens) = (Rng::with_seed(seed.into()), tokens(&text));
    if random.u8(..COPYING_ONE_IN) == 0 {
        mark_copies(&mut text, &tokens, &mut random);
    } else if change_token(&mut text, tokens, &mut random).is_none() && text.len() == size {
        return None;
    }
    buffer.get_mut(..text.len()).filter(|_| text.len() <= most)?.copy_from_slice(&text);
    Some(text.len())
}

fn change_token(text: &mut Vec<u8>, tokens: Vec<Range<usize>>, random: &mut Rng) -> Option<()> {
    let [token, other] = [random.choice(&tokens)?.clone(), random.choice(&tokens)?.clone()];
    let number = random.choice(NUMBERS.split(' ').collect::<Vec<_>>())?.as_bytes().to_vec();
    let odd = random.choice(ODD_TEXT)?.to_vec();
    let (place, new) = match random.u8(..12) {
        0..4 => {
            let numbers: Vec<_> = tokens.into_iter().filter(|token| text[token.start].is_ascii_digit()).collect();
            (random.choice(numbers).unwrap_or(token), number)
        }
        4 => (token, if random.bool() { number } else { odd }),
        5 => (token.end..token.end, odd),
        6 => (token, text[other].to_vec()),
        7 => {
            // To the end of the argument or the line: parsers are careless about input that stops early.
            let rest = text[token.start..].iter().take_while(|byte| !b"\t\n".contains(byte)).count();
            (if random.bool() { token.start..token.start + rest } else { token }, Vec::new())
        }
        _ => return None,
    };
    text.splice(place, new);
    Some(())
}
