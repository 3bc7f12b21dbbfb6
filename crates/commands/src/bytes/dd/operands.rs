//! The `key=value` operands of `dd`.

use bstr::ByteSlice;
use sunaba_process::{Failure, Process};
use sunaba_text::quote::curly;
use sunaba_text::size;

const CONVERSIONS: &str =
    "ascii ebcdic ibm notrunc sync swab lcase ucase block unblock sparse excl nocreat noerror fsync fdatasync";
const FLAGS: &str = "append binary text direct directory dsync sync nonblock noatime nocache noctty nofollow fullblock count_bytes skip_bytes seek_bytes";

/// A number of blocks, or of bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Amount {
    pub count: u64,
    is_bytes: bool,
}

impl Amount {
    fn parse(process: &Process, text: &[u8]) -> Result<Self, Failure> {
        if text.starts_with(b"0x") {
            process.warn(format_args!(
                "warning: {} is a zero multiplier; use {} if that is intended",
                curly(b"0x"),
                curly(b"00x")
            ));
        }
        let factor = |factor: &[u8]| {
            size::parse(factor, 10, "bcEGkKMPTwYZ")
                .or_else(|error| size::parse(factor.strip_suffix(b"B").ok_or(error)?, 10, ""))
                .map_or_else(|error| (error == size::Error::Overflow).then_some(u64::MAX), Some)
        };
        let count = text.split_str("x").try_fold(1u64, |product, text| Some(product.saturating_mul(factor(text)?)));
        if count.is_some_and(|count| i64::try_from(count).is_err()) {
            return Err(Failure::new(format_args!(
                "invalid number: {}: Value too large for defined data type",
                curly(text)
            )));
        }
        count
            .map(|count| Self { count, is_bytes: text.contains(&b'B') })
            .ok_or_else(|| Failure::new(format_args!("invalid number: {}", curly(text))))
    }

    pub fn bytes(self, block: usize, flagged_as_bytes: bool) -> u64 {
        if self.is_bytes || flagged_as_bytes { self.count } else { self.count.saturating_mul(block as u64) }
    }
}

#[derive(Default)]
pub(super) struct Operands<'a> {
    pub files: [Option<&'a [u8]>; 2],
    /// `ibs`, `obs`, `bs` and `cbs`.
    pub sizes: [Option<usize>; 4],
    pub count: Option<Amount>,
    pub skip: Amount,
    pub seek: Amount,
    /// Each word of `conv`, `iflag`, `oflag` and `status`, with its key.
    pub words: Vec<(&'a [u8], &'a [u8])>,
}

impl<'a> Operands<'a> {
    pub fn parse(process: &Process, operands: &[&'a [u8]]) -> Result<Self, Failure> {
        let mut parsed = Self::default();
        for operand in operands {
            let unknown = || Failure::usage(format_args!("unrecognized operand {}", curly(operand)));
            let (key, value) = operand.split_once_str("=").ok_or_else(unknown)?;
            let mut list = |known: &str, what| {
                value.split_str(",").try_for_each(|word| {
                    if !known.split(' ').any(|known| known.as_bytes() == word) {
                        return Err(Failure::usage(format_args!("invalid {what}: {}", curly(word))));
                    }
                    parsed.words.push((key, word));
                    Ok(())
                })
            };
            match key {
                b"conv" => list(CONVERSIONS, "conversion")?,
                b"iflag" => list(FLAGS, "input flag")?,
                b"oflag" => list(FLAGS, "output flag")?,
                b"status" => list("none noxfer progress", "status level")?,
                b"if" | b"of" => parsed.files[usize::from(key == b"of")] = Some(value),
                b"count" => parsed.count = Some(Amount::parse(process, value)?),
                b"skip" | b"iseek" => parsed.skip = Amount::parse(process, value)?,
                b"seek" | b"oseek" => parsed.seek = Amount::parse(process, value)?,
                _ => {
                    let index = ["ibs", "obs", "bs", "cbs"]
                        .iter()
                        .position(|name| name.as_bytes() == key)
                        .ok_or_else(unknown)?;
                    let size = usize::try_from(Amount::parse(process, value)?.count).ok().filter(|&size| size > 0);
                    parsed.sizes[index] =
                        Some(size.ok_or_else(|| Failure::new(format_args!("invalid number: {}", curly(value))))?);
                }
            }
        }
        if parsed.has("oflag", "fullblock") {
            return Err(Failure::usage(format_args!("invalid output flag: {}", curly(b"fullblock"))));
        }
        if ["ascii", "ebcdic", "ibm"].iter().filter(|word| parsed.has("conv", word)).count() > 1 {
            return Err(Failure::new("cannot combine any two of {ascii,ebcdic,ibm}"));
        }
        if ["iflag", "oflag"].iter().any(|key| parsed.has(key, "direct") && parsed.has(key, "nocache")) {
            return Err(Failure::new("cannot combine direct and nocache"));
        }
        for (code, implied) in [("ascii", "unblock"), ("ebcdic", "block"), ("ibm", "block")] {
            if parsed.has("conv", code) && parsed.sizes[3].is_some() {
                parsed.words.push((b"conv", implied.as_bytes()));
            }
        }
        for (one, other) in [("block", "unblock"), ("lcase", "ucase"), ("excl", "nocreat")] {
            if parsed.has("conv", one) && parsed.has("conv", other) {
                return Err(Failure::new(format_args!("cannot combine {one} and {other}")));
            }
        }
        Ok(parsed)
    }

    pub fn has(&self, key: &str, word: &str) -> bool {
        self.words.contains(&(key.as_bytes(), word.as_bytes()))
    }

    /// The size of input blocks (0) or of output blocks (1).
    pub fn block(&self, side: usize) -> usize {
        self.sizes[2].or(self.sizes[side]).unwrap_or(512)
    }
}
