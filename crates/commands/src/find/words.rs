//! Splits the input of `xargs` into arguments.

use sunaba_process::{Failure, Reader};

pub(super) enum Splitting<'a> {
    /// At each of these bytes, with no quoting.
    Delimiter(u8),
    /// At newlines and, unless `whole_lines`, at blanks; with quotes and backslashes; up to the word `end`.
    Quoted { whole_lines: bool, end: Option<&'a [u8]> },
}

pub(super) struct Word {
    pub text: Vec<u8>,
    /// Whether it completes a line. A line that ends with a blank goes on in the next.
    pub ends_line: bool,
}

pub(super) fn next_word(input: &mut Reader<'_>, splitting: &Splitting<'_>) -> Result<Option<Word>, Failure> {
    match *splitting {
        Splitting::Delimiter(byte) => {
            Ok(input.next_record(byte)?.map(|text| Word { text: text.to_vec(), ends_line: true }))
        }
        Splitting::Quoted { whole_lines, end } => {
            Ok(next_quoted(input, whole_lines)?.filter(|word| Some(&word.text[..]) != end))
        }
    }
}

fn next_quoted(input: &mut Reader<'_>, whole_lines: bool) -> Result<Option<Word>, Failure> {
    let (mut text, mut started, mut quote, mut escaped) = (Vec::new(), false, None, false);
    let unmatched = |quote| {
        let kind = if quote == b'"' { "double" } else { "single" };
        Failure::new(format_args!(
            "unmatched {kind} quote; by default quotes are special to xargs unless you use the -0 option"
        ))
    };
    loop {
        let block = input.fill()?;
        let length = block.len();
        if length == 0 {
            return quote.map_or(Ok((!text.is_empty()).then_some(Word { text, ends_line: true })), |quote| {
                Err(unmatched(quote))
            });
        }
        for (index, &byte) in block.iter().enumerate() {
            match (quote, byte) {
                (Some(quote), b'\n') => return Err(unmatched(quote)),
                (Some(closing), _) if byte == closing => quote = None,
                (Some(_), _) => text.push(byte),
                _ if std::mem::take(&mut escaped) => text.push(byte),
                (_, b' ' | b'\t'..=b'\r') if !started => continue,
                (_, b'\n' | b' ' | b'\t') if byte == b'\n' || !whole_lines => {
                    input.consume(index + 1);
                    return Ok(Some(Word { text, ends_line: byte == b'\n' }));
                }
                (_, b'\\') => escaped = true,
                (_, b'\'' | b'"') => quote = Some(byte),
                _ => text.push(byte),
            }
            started = true;
        }
        input.consume(length);
    }
}
