//! `base64`, `base32` and `basenc`.

use sunaba_process::{Command, Failure, Opt, Outcome, Output, Process, Reader};
use sunaba_text::{quote, size};

use crate::report::{Context, at_most};

const OPTIONS: &[Opt] = &[
    Opt::flag("d", "decode", "decode"),
    Opt::flag("i", "ignore-garbage", "when decoding, pass over what is not in the alphabet"),
    Opt::value("w", "wrap", "COLS", "end a line after COLS characters, not 76; 0 is never"),
];

const BASENC_OPTIONS: &[Opt] = &[
    Opt::flag("", "base64", "as base64"),
    Opt::flag("", "base64url", "Base64 with - and _, for URLs and file names"),
    Opt::flag("", "base32", "as base32"),
    Opt::flag("", "base32hex", "Base32 with the digits 0-9 and A-V"),
    Opt::flag("", "base16", "hexadecimal, in upper case"),
    Opt::flag("", "base2msbf", "bits, the highest first"),
    Opt::flag("", "base2lsbf", "bits, the lowest first"),
    Opt::flag("", "z85", "ZeroMQ's Base85, for a multiple of 4 bytes"),
    OPTIONS[0],
    OPTIONS[1],
    OPTIONS[2],
];

pub(super) const BASE64: Command =
    Command::new("base64", "Encode or decode Base64.", "[OPTION]... [FILE]", |process| run(process, &SIXTY_FOUR))
        .options(OPTIONS);
pub(super) const BASE32: Command =
    Command::new("base32", "Encode or decode Base32.", "[OPTION]... [FILE]", |process| run(process, &THIRTY_TWO))
        .options(OPTIONS);
pub(super) const BASENC: Command =
    Command::new("basenc", "Encode or decode in a chosen alphabet.", "ENCODING [OPTION]... [FILE]", run_chosen)
        .options(BASENC_OPTIONS);

const SIXTY_FOUR: Code<3, 4> = Code::new(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
const THIRTY_TWO: Code<5, 8> = Code::new(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567");
const FOREIGN: u8 = 0xff;

/// Writes each `BYTES` bytes as `DIGITS` digits. It is our own because GNU's decoder gives all that precedes a fault.
struct Code<const BYTES: usize, const DIGITS: usize> {
    alphabet: &'static [u8],
    values: [u8; 256],
    /// Whether the bits of each byte are taken from the lowest.
    is_reversed: bool,
}

/// A group that is being decoded.
#[derive(Default)]
struct Group {
    bits: u64,
    digits: usize,
    padding: usize,
}

impl<const BYTES: usize, const DIGITS: usize> Code<BYTES, DIGITS> {
    const BITS: usize = BYTES * 8 / DIGITS;

    const fn new(alphabet: &'static [u8]) -> Self {
        let (mut values, mut index) = ([FOREIGN; 256], 0);
        while index < alphabet.len() {
            values[alphabet[index] as usize] = index as u8;
            index += 1;
        }
        Self { alphabet, values, is_reversed: false }
    }

    fn digits(&self, group: &[u8; BYTES]) -> [u8; DIGITS] {
        let bits = group.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let bits = if self.is_reversed { bits.reverse_bits() >> 56 } else { bits };
        let alphabet = &self.alphabet[..1 << Self::BITS];
        std::array::from_fn(|index| alphabet[(bits >> ((DIGITS - 1 - index) * Self::BITS)) as usize % alphabet.len()])
    }

    fn encode(&self, data: &[u8], out: &mut Vec<u8>) {
        let (groups, rest) = data.as_chunks::<BYTES>();
        out.extend(groups.iter().flat_map(|group| self.digits(group)));
        if !rest.is_empty() {
            let mut digits = self.digits(&std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0)));
            digits[(rest.len() * 8).div_ceil(Self::BITS)..].fill(b'=');
            out.extend(digits);
        }
    }

    /// Appends the whole bytes that a group holds so far.
    fn flush(group: &mut Group, out: &mut Vec<u8>) {
        let Group { bits, digits, .. } = std::mem::take(group);
        let aligned = bits << ((DIGITS - digits) * Self::BITS);
        out.extend_from_slice(&aligned.to_be_bytes()[8 - BYTES..][..digits * Self::BITS / 8]);
    }

    /// Returns false at a fault.
    fn decode(&self, mut text: &[u8], lenient: bool, group: &mut Group, out: &mut Vec<u8>) -> bool {
        loop {
            while let (0, Some((digits, rest))) = (group.digits, text.split_first_chunk::<DIGITS>()) {
                let values = digits.map(|digit| self.values[usize::from(digit)]);
                if values.contains(&FOREIGN) {
                    break;
                }
                let bits = values.iter().fold(0, |bits, &value| bits << Self::BITS | u64::from(value));
                out.extend_from_slice(&bits.to_be_bytes()[8 - BYTES..]);
                text = rest;
            }
            let Some(&byte) = text.split_off_first() else { return true };
            match self.values[usize::from(byte)] {
                FOREIGN if byte == b'=' && group.digits > 0 && group.digits * Self::BITS % 8 < Self::BITS => {
                    group.padding += 1
                }
                FOREIGN if byte == b'\n' || (lenient && byte != b'=') => {}
                value if value == FOREIGN || group.padding > 0 => return false,
                value => (group.bits, group.digits) = (group.bits << Self::BITS | u64::from(value), group.digits + 1),
            }
            if group.digits + group.padding == DIGITS {
                Self::flush(group, out);
            }
        }
    }

    fn decode_stream(&self, input: &mut Reader<'_>, out: Output<'_>, lenient: bool) -> Result<(), Failure> {
        let (mut group, mut valid) = (Group::default(), true);
        while valid && let Some(block) = input.next_block().context(|| "read error".into())? {
            valid = out.append(|buffer| {
                let (start, valid) = (buffer.len(), self.decode(block, lenient, &mut group, buffer));
                if self.is_reversed {
                    buffer[start..].iter_mut().for_each(|byte| *byte = byte.reverse_bits());
                }
                valid
            })?;
        }
        let (met_fault, valid) = (!valid, valid && group.digits == 0);
        // GNU's base32 drops a group that is cut short, and its base64 does not.
        if DIGITS == 4 || met_fault {
            out.append(|buffer| Self::flush(&mut group, buffer))?;
        }
        if valid { Ok(()) } else { Err(Failure::new("invalid input")) }
    }
}

/// An encoding, as the commands use it.
pub(super) trait Coding {
    /// How many bytes make a group.
    const GROUP: usize;

    /// Only the last `data` can end within a group.
    fn push_encoded(&self, data: &[u8], out: &mut Vec<u8>) -> Result<(), Failure>;

    fn print_decoded(&self, input: &mut Reader<'_>, out: Output<'_>, lenient: bool) -> Result<(), Failure>;
}

impl<const BYTES: usize, const DIGITS: usize> Coding for Code<BYTES, DIGITS> {
    const GROUP: usize = BYTES;

    fn push_encoded(&self, data: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
        self.encode(data, out);
        Ok(())
    }

    fn print_decoded(&self, input: &mut Reader<'_>, out: Output<'_>, lenient: bool) -> Result<(), Failure> {
        self.decode_stream(input, out, lenient)
    }
}

fn print_encoded<C: Coding>(code: &C, input: &mut Reader<'_>, out: Output<'_>, width: usize) -> Result<(), Failure> {
    let (mut text, mut column, mut more) = (Vec::new(), 0, true);
    while more {
        more = input.read_more().context(|| "read error".into())?;
        let length = input.buffered().len() - if more { input.buffered().len() % C::GROUP } else { 0 };
        text.clear();
        code.push_encoded(&input.buffered()[..length], &mut text)?;
        input.consume(length);
        let mut rest = &text[..];
        while width > 0
            && let Some(line) = rest.split_off(..width - column)
        {
            out.write_line(line, b'\n')?;
            column = 0;
        }
        column += rest.len();
        out.write_all(rest)?;
    }
    if width > 0 && column > 0 { out.write_all(b"\n") } else { Ok(()) }
}

fn run_chosen(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let chosen = args.options.iter().rfind(|option| option.name.starts_with("base") || option.name == "z85");
    let chosen = chosen.ok_or_else(|| Failure::usage("missing encoding type"))?;
    match chosen.name {
        "base64" => run(process, &SIXTY_FOUR),
        "base64url" => {
            run(process, &Code::<3, 4>::new(b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"))
        }
        "base32" => run(process, &THIRTY_TWO),
        "base32hex" => run(process, &Code::<5, 8>::new(b"0123456789ABCDEFGHIJKLMNOPQRSTUV")),
        "base16" => run(process, &Code::<1, 2>::new(b"0123456789ABCDEF")),
        "base2msbf" => run(process, &Code::<1, 8>::new(b"01")),
        "base2lsbf" => run(process, &Code::<1, 8> { is_reversed: true, ..Code::new(b"01") }),
        _ => run(process, &super::z85::Z85),
    }
}

fn run(process: &Process, code: &impl Coding) -> Outcome {
    let args = process.parse_args()?;
    let width = args.last("wrap").map_or(&b"76"[..], |option| option.bytes());
    let width = match size::parse(width, 10, "") {
        Err(size::Error::Overflow) => 0,
        parsed => {
            parsed.map_err(|_| Failure::new(format_args!("invalid wrap size: {}", quote::curly(width))))? as usize
        }
    };
    at_most(1, &args.operands)?;
    let name = args.operands.first().copied().unwrap_or(b"-");
    let mut input = process.input(name).naming(name)?;
    if args.has("decode") {
        code.print_decoded(&mut input, process.stdout(), args.has("ignore-garbage"))?;
    } else {
        print_encoded(code, &mut input, process.stdout(), width)?;
    }
    Ok(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<const BYTES: usize, const DIGITS: usize>(code: &Code<BYTES, DIGITS>) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let data: Vec<u8> = (0..random.usize(..30)).map(|_| random.u8(..)).collect();
            let (mut text, mut decoded, mut group) = (Vec::new(), Vec::new(), Group::default());
            code.encode(&data, &mut text);
            assert!(text.chunks(random.usize(1..12)).all(|piece| code.decode(piece, false, &mut group, &mut decoded)));
            assert_eq!((decoded, group.digits), (data, 0));
        }
    }

    #[test]
    fn decoding_undoes_encoding_however_the_text_arrives() {
        round_trip(&SIXTY_FOUR);
        round_trip(&THIRTY_TWO);
    }
}
