//! The units in which `ls`, `du` and `df` print sizes.

use sunaba_process::{Failure, Given, Process};
use sunaba_text::size;

const PREFIXES: &[u8] = b"KMGTPE";

#[derive(Clone, PartialEq)]
pub(super) enum Unit {
    /// Whichever power of this base suits.
    Human(u64),
    /// So many bytes, and what to print after the number.
    Fixed(u64, String),
}

impl Unit {
    pub fn bytes(size: u64) -> Self {
        Self::Fixed(size, String::new())
    }

    fn parse(text: &[u8]) -> Result<Self, size::Error> {
        let text = text.strip_prefix(b"'").unwrap_or(text);
        match text {
            b"human-readable" => return Ok(Self::Human(1024)),
            b"si" => return Ok(Self::Human(1000)),
            _ => {}
        }
        let size =
            Some(size::parse(text, 0, "eEgGkKmMpPtTyYzZ")?).filter(|&size| size > 0).ok_or(size::Error::Invalid)?;
        let suffix = match text {
            [b'0'..=b'9', ..] | [] => String::new(),
            [b'k' | b'K', b'B'] => "kB".into(),
            [prefix, rest @ ..] => {
                format!("{}{}", char::from(prefix.to_ascii_uppercase()), String::from_utf8_lossy(rest))
            }
        };
        Ok(Self::Fixed(size, suffix))
    }

    /// The value of `--block-size`.
    pub fn from_option(option: &Given<'_>) -> Result<Self, Failure> {
        let (name, value) = (option.spelling(), String::from_utf8_lossy(option.bytes()));
        Self::parse(option.bytes()).map_err(|error| match error {
            size::Error::Overflow => Failure::new(format_args!("{name} argument '{value}' too large")),
            size::Error::Suffix => Failure::new(format_args!("invalid suffix in {name} argument '{value}'")),
            size::Error::Invalid => Failure::new(format_args!("invalid {name} argument '{value}'")),
        })
    }

    /// The unit that the command's own variable, or else `BLOCK_SIZE`, asks for.
    pub fn from_environment(process: &Process, variable: &str) -> Option<Self> {
        Self::parse(process.env.get(variable).or(process.env.get("BLOCK_SIZE"))?).ok()
    }

    /// The unit of disk usage when no option sets one.
    pub fn for_blocks(process: &Process, variable: &str) -> Self {
        let chosen = Self::from_environment(process, variable).or_else(|| Self::from_environment(process, "BLOCKSIZE"));
        chosen.unwrap_or_else(|| Self::usual(process))
    }

    pub fn usual(process: &Process) -> Self {
        Self::bytes(if process.env.get("POSIXLY_CORRECT").is_some() { 512 } else { 1024 })
    }

    /// A size in this unit, rounded up.
    pub fn format(&self, bytes: u64) -> String {
        let base = match self {
            Self::Fixed(size, suffix) => return format!("{}{suffix}", bytes.div_ceil(*size)),
            Self::Human(base) if bytes < *base => return bytes.to_string(),
            Self::Human(base) => u128::from(*base),
        };
        let (bytes, mut scale, mut index) = (u128::from(bytes), base, 0);
        while bytes.div_ceil(scale) >= base {
            (scale, index) = (scale * base, index + 1);
        }
        let prefix = if (base, index) == (1000, 0) { 'k' } else { char::from(PREFIXES[index]) };
        match (bytes * 10).div_ceil(scale) {
            tenths @ ..100 => format!("{}.{}{prefix}", tenths / 10, tenths % 10),
            _ => format!("{}{prefix}", bytes.div_ceil(scale)),
        }
    }
}
