//! The language that names columns: `a,b`, `0:2`, `-1`, `!a`, `dim_*`, `name[1]`, `"a,b"`.

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Failure, Process};

use super::Result;

/// Splits at each `separator` that is not inside double quotes.
fn split_unquoted(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut quoted = false;
    let is_separator = |&byte: &u8| {
        quoted ^= byte == b'"';
        byte == separator && !quoted
    };
    text.split(is_separator).collect()
}

/// The position that an index means, counting from the end if it is negative.
pub(super) fn position(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok().filter(|&at| at < len)
}

pub(super) fn unknown_column(name: &[u8], headers: &ByteRecord) -> Failure {
    let known: Vec<_> = headers.iter().take(30).map(|header| format!("{:?}", header.as_bstr())).collect();
    let hint = match headers.len() == 1 && headers[0].find_byteset(";\t|").is_some() {
        true => "; give the delimiter with -d",
        false if headers.as_slice().to_str().is_err() => "; the file is not UTF-8, so convert it with iconv",
        false => "",
    };
    Failure::new(format_args!("column {:?} does not exist; the columns are {}{hint}", name.as_bstr(), known.join(", ")))
}

pub(super) fn single(text: &[u8], headers: &ByteRecord) -> Result<usize> {
    let integer = |text: &[u8]| text.to_str().ok()?.parse::<i64>().ok();
    let occurrence = text
        .strip_suffix(b"]")
        .and_then(|text| text.rsplit_once_str("["))
        .and_then(|(name, nth)| Some((name, integer(nth)?)));
    let (name, nth) = occurrence.unwrap_or((text, 0));
    let name = name
        .strip_prefix(b"\"")
        .and_then(|name| name.strip_suffix(b"\""))
        .map_or(name.to_vec(), |name| name.replace("\"\"", "\""));
    let named: Vec<_> = (0..headers.len()).filter(|&at| headers[at] == *name).collect();
    let by_name = || position(nth, named.len()).map(|at| named[at]);
    integer(text)
        .and_then(|index| position(index, headers.len()))
        .or_else(by_name)
        .ok_or_else(|| unknown_column(text, headers))
}

pub(super) fn select(process: &Process, text: &[u8], headers: &ByteRecord) -> Result<Vec<usize>> {
    if let Some(rest) = text.strip_prefix(b"!").filter(|rest| !rest.starts_with(b"!")) {
        return Ok(complement(&select(process, rest, headers)?, headers.len()));
    }
    let mut columns = Vec::new();
    for part in split_unquoted(text, b',') {
        process.check()?;
        match (&split_unquoted(part, b':')[..], &split_unquoted(part, b'*')[..]) {
            ([start, end], _) if !headers.is_empty() && !headers.iter().any(|header| header == part) => {
                let bound = |text: &[u8], default| if text.is_empty() { Ok(default) } else { single(text, headers) };
                let (start, end) = (bound(start, 0)?, bound(end, headers.len() - 1)?);
                if start <= end { columns.extend(start..=end) } else { columns.extend((end..=start).rev()) }
            }
            (_, [prefix, suffix]) => {
                let before = columns.len();
                columns.extend(
                    (0..headers.len())
                        .filter(|&at| headers[at].strip_prefix(*prefix).is_some_and(|rest| rest.ends_with(suffix))),
                );
                if columns.len() == before {
                    return Err(unknown_column(part, headers));
                }
            }
            _ => columns.push(single(part, headers)?),
        }
    }
    Ok(columns)
}

/// The columns, out of `count`, that are not among `columns`.
pub(super) fn complement(columns: &[usize], count: usize) -> Vec<usize> {
    let mut kept = vec![true; count];
    columns.iter().for_each(|&column| kept[column] = false);
    (0..count).filter(|&column| kept[column]).collect()
}
