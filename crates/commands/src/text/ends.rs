//! What `head` and `tail` share: counts of lines or bytes, and headers.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Given, Opt, Output, Parsed, Process, Reader};
use sunaba_text::{quote, size};

use super::common::{self, STANDARD_INPUT};

pub(super) const QUIET: Opt = Opt::flag("q", "quiet|silent", "never print file names as headers");
pub(super) const VERBOSE: Opt = Opt::flag("v", "verbose", "always print file names as headers");
pub(super) const UNITS_HELP: &str =
    "NUM may end in b (512), K, M, G… (powers of 1024) or kB, MB, GB… (powers of 1000).";

/// What is counted.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    Bytes,
    Lines(u8),
}

pub(super) struct Amount {
    pub unit: Unit,
    pub count: u64,
    /// Whether the count had the sign that makes it start from the other end.
    pub inverted: bool,
}

impl Amount {
    /// The last of `-n` and `-c`, or ten lines.
    pub fn from_args(args: &Parsed<'_>, inverting_sign: u8) -> Result<Self, Failure> {
        let lines = Unit::Lines(common::terminator(args));
        let parse = |option: &Given<'_>| -> Result<Self, Failure> {
            let text = option.bytes();
            let what = if option.name == "bytes" { "invalid number of bytes" } else { "invalid number of lines" };
            Ok(Self {
                unit: if option.name == "bytes" { Unit::Bytes } else { lines },
                count: common::count(text.strip_prefix(b"-").unwrap_or(text), size::UNITS, what)?,
                inverted: text.first() == Some(&inverting_sign),
            })
        };
        let mut given = args.options.iter().filter(|option| matches!(option.name, "bytes" | "lines"));
        given.try_fold(Self { unit: lines, count: 10, inverted: false }, |earlier, option| {
            // In tail, a `+` also holds for later counts.
            parse(option).map(|amount| Self {
                inverted: amount.inverted || earlier.inverted && inverting_sign == b'+',
                ..amount
            })
        })
    }
}

impl Unit {
    /// The length of the first `count` units of `block`. Takes those found off `count`.
    pub fn take_first(self, block: &[u8], count: &mut u64) -> usize {
        let Self::Lines(terminator) = self else {
            let len = (block.len() as u64).min(*count);
            *count -= len;
            return len as usize;
        };
        if *count == 0 {
            return 0;
        }
        let last = memchr::memchr_iter(terminator, block).find(|_| {
            *count -= 1;
            *count == 0
        });
        last.map_or(block.len(), |at| at + 1)
    }

    /// Where the last `count` units of `data` start.
    pub fn start_of_last(self, data: &[u8], count: u64) -> usize {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        match self {
            Self::Lines(terminator) if count > 0 && !data.is_empty() => {
                memchr::memrchr_iter(terminator, &data[..data.len() - 1]).nth(count - 1).map_or(0, |at| at + 1)
            }
            _ => data.len().saturating_sub(count),
        }
    }

    /// Passes the first `count` units of `input` to `sink`.
    pub fn pass_first(
        self,
        input: &mut Reader<'_>,
        mut count: u64,
        mut sink: impl FnMut(&[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while count > 0 && !input.fill()?.is_empty() {
            let len = self.take_first(input.buffered(), &mut count);
            sink(&input.buffered()[..len])?;
            input.consume(len);
        }
        Ok(())
    }

    /// Passes all but the last `count` units of `input` to `sink`, and leaves those buffered.
    pub fn pass_all_but_last(
        self,
        input: &mut Reader<'_>,
        count: u64,
        mut sink: impl FnMut(&[u8]) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let mut held = 0;
        loop {
            let more = input.read_more()?;
            // Looking again only when the buffer has doubled keeps a large count linear.
            if !more || input.buffered().len() > 2 * held {
                let len = self.start_of_last(input.buffered(), count);
                sink(&input.buffered()[..len])?;
                input.consume(len);
                held = input.buffered().len();
            }
            if !more {
                return Ok(());
            }
        }
    }
}

pub(super) fn display_name(name: &[u8]) -> &[u8] {
    if name == STANDARD_INPUT { b"standard input" } else { name }
}

/// Prints `==> name <==` when the output turns to another file.
pub(super) struct Headers {
    enabled: bool,
    current: Option<usize>,
}

impl Headers {
    pub fn from_args(args: &Parsed<'_>) -> Self {
        let choice = args.options.iter().rfind(|option| matches!(option.name, "quiet" | "verbose"));
        Self { enabled: choice.map_or(args.operands.len() > 1, |option| option.name == "verbose"), current: None }
    }

    pub fn turn_to(&mut self, out: Output<'_>, index: usize, name: &[u8]) -> Result<(), Failure> {
        match self.current.replace(index) {
            previous if !self.enabled || previous == Some(index) => Ok(()),
            previous => {
                out.write_all(&[&b"\n==> "[usize::from(previous.is_none())..], display_name(name), b" <==\n"].concat())
            }
        }
    }
}

pub(super) fn warn_unopened(process: &Process, name: &[u8], errno: Errno) {
    process.warn(format_args!("cannot open {} for reading: {errno}", quote::always(name)));
}

/// Reports a failure to read `name` and gives whether all went well. Any other failure is passed on.
pub(super) fn report(process: &Process, name: &[u8], result: Result<(), Failure>) -> Result<bool, Failure> {
    let Err(Failure::Io(errno)) = result else { return result.map(|()| true) };
    process.check()?;
    process.warn(format_args!("error reading {}: {errno}", quote::always(display_name(name))));
    Ok(false)
}

/// Splits an old-style option such as `-5c` into its digits and letters.
pub(super) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.find_not_byteset("0123456789").unwrap_or(text.len()))
}
