//! What the filters share: operands, counts and lines.

use std::ops::RangeInclusive;

use sunaba_process::{Errno, Failure, Given, Opt, Output, Parsed, Process, Reader, Stream};
use sunaba_text::{number, quote, size};

pub(super) const ZERO_TERMINATED: Opt = Opt::flag("z", "zero-terminated", "lines end with NUL, not newline");
pub(super) const STANDARD_INPUT: &[u8] = b"-";
const TOO_LARGE: &str = "Value too large for defined data type";

/// The byte that ends a line, given [`ZERO_TERMINATED`].
pub(super) fn terminator(args: &Parsed<'_>) -> u8 {
    if args.has("zero-terminated") { 0 } else { b'\n' }
}

/// The operands, or standard input if there are none.
pub(super) fn or_stdin<'a>(operands: &'a [&'a [u8]]) -> &'a [&'a [u8]] {
    if operands.is_empty() { &[STANDARD_INPUT] } else { operands }
}

/// Makes `FILE: reason` of an error.
pub(super) fn about(name: &[u8]) -> impl Fn(Errno) -> Failure {
    move |errno| Failure::new(format_args!("{}: {errno}", quote::if_needed(name)))
}

/// Opens an operand that the command cannot do without.
pub(super) fn open<'p>(process: &'p Process, name: &[u8]) -> Result<Reader<'p>, Failure> {
    let mut reader = process.input(name).map_err(about(name))?;
    if reader.stream().metadata().is_ok_and(|metadata| metadata.is_dir()) {
        reader.fill().map_err(about(name))?;
    }
    Ok(reader)
}

/// A view of `process` whose standard output is `file`. Flush it when done.
pub(super) fn writing_to(process: &Process, file: &Stream) -> Process {
    let mut view = process.share();
    view.set_descriptor(1, Some(file.handle().clone()));
    view
}

/// Lets `work` print to the file `name`, which may be one of its inputs, or else to standard output.
pub(super) fn with_output(
    process: &Process,
    name: Option<&[u8]>,
    failed: impl Fn(Errno) -> Failure,
    work: impl FnOnce(Output<'_>) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Some(name) = name else { return work(process.stdout()).and_then(|()| process.stdout().flush()) };
    let draft = process.fs().draft_over(name).map_err(&failed)?;
    let view = writing_to(process, &process.draft_stream(&draft)?);
    work(view.stdout())?;
    view.stdout().flush()?;
    process.commit(draft).map_err(failed)
}

/// A count with one of `units`, or the failure `WHAT: ‘TEXT’`.
pub(super) fn count(text: &[u8], units: &str, what: &str) -> Result<u64, Failure> {
    size::parse(text, 10, units).map_err(|error| match error {
        size::Error::Overflow => Failure::new(format_args!("{what}: {}: {TOO_LARGE}", quote::curly(text))),
        _ => Failure::new(format_args!("{what}: {}", quote::curly(text))),
    })
}

/// An integer within `range`, or the failure `WHAT: ‘TEXT’`.
pub(super) fn within<T: TryFrom<i128> + PartialOrd>(
    text: &[u8],
    range: RangeInclusive<T>,
    what: &str,
) -> Result<T, Failure> {
    let number = number::integer_prefix(text, 10);
    let reason = match T::try_from(number.value) {
        _ if number.len == 0 || number.len < text.len() => String::new(),
        Ok(value) if range.contains(&value) => return Ok(value),
        Ok(_) => format!(": {}", Errno::ERANGE),
        Err(_) if number.value < 0 => String::new(),
        Err(_) => format!(": {TOO_LARGE}"),
    };
    Err(Failure::new(format_args!("{what}: {}{reason}", quote::curly(text))))
}

/// The value of an option. In the old form `-72`, the option's own letter is the first digit.
pub(super) fn with_leading_digit(option: &Given<'_>) -> Vec<u8> {
    [option.letter.filter(u8::is_ascii_digit).as_slice(), option.bytes()].concat()
}

/// A plain count, where anything too large is as good as endless.
pub(super) fn saturating(text: &[u8]) -> Option<usize> {
    match size::parse(text, 10, "") {
        Ok(count) => Some(usize::try_from(count).unwrap_or(usize::MAX)),
        Err(error) => (error == size::Error::Overflow).then_some(usize::MAX),
    }
}

#[inline]
pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n')
}

/// The first offset from `start` on where the byte is not blank (or is, if `blanks` is false).
#[inline]
pub(super) fn skip(line: &[u8], start: usize, blanks: bool) -> usize {
    start + line[start..].iter().take_while(|&&byte| is_blank(byte) == blanks).count()
}

/// The offset after `count` fields, each a run of blanks and then of other bytes.
#[inline]
pub(super) fn skip_fields(line: &[u8], count: usize) -> usize {
    let mut at = 0;
    for _ in 0..count {
        if at == line.len() {
            break;
        }
        at = skip(line, skip(line, at, true), false);
    }
    at
}

/// The lines of `block` without their terminators. The last may lack one.
#[inline]
pub(super) fn records(block: &[u8], terminator: u8) -> impl Iterator<Item = &[u8]> {
    let (mut ends, mut start) = (sunaba_text::scan::positions(block, terminator), 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let end = ends.next().or((start < block.len()).then_some(block.len()))?;
            Some(&block[std::mem::replace(&mut start, end + 1)..end])
        },
    )
}

/// Writes `byte` many times, in pieces.
pub(super) fn repeat(out: Output<'_>, byte: u8, mut count: usize) -> Result<(), Failure> {
    while count > 0 {
        let piece = count.min(1 << 16);
        out.append(|buffer| buffer.resize(buffer.len() + piece, byte))?;
        count -= piece;
    }
    Ok(())
}

/// Copies the rest of `input`.
pub(super) fn copy(input: &mut Reader<'_>, out: Output<'_>) -> Result<(), Failure> {
    while let Some(block) = input.next_block()? {
        out.write_all(block)?;
    }
    Ok(())
}
