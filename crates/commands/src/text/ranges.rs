//! Lists of fields or positions, such as `1,3-5,8-`.

use std::ops::Range;

use sunaba_process::Failure;
use sunaba_text::{number, quote};

/// Sorted ranges that do not overlap, counted from zero. An open one ends at `usize::MAX`.
pub(super) struct Ranges(pub Vec<Range<usize>>);

/// What a list numbers, which decides the wording of errors.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Fields,
    /// Fields, where a lone `-` means all.
    FieldsOrAll,
    Positions,
}

impl Ranges {
    pub fn parse(list: &[u8], kind: Kind) -> Result<Self, Failure> {
        let word = |fields, positions| if kind == Kind::Positions { positions } else { fields };
        let from_one =
            || Failure::usage(format_args!("{} are numbered from 1", word("fields", "byte/character positions")));
        let mut rest = list;
        let bound = |rest: &mut &[u8]| {
            let (value, len) = number::digits(rest, 10, usize::MAX);
            let digits = rest.split_off(..len).unwrap_or_default();
            match usize::try_from(value) {
                Ok(value) if value < usize::MAX => Ok((len > 0).then_some(value)),
                _ => Err(Failure::usage(format_args!(
                    "{} {} is too large",
                    word("field number", "byte/character offset"),
                    quote::curly(digits)
                ))),
            }
        };
        let mut ranges = Vec::new();
        loop {
            let first = bound(&mut rest)?;
            let has_dash = rest.first() == Some(&b'-');
            rest = &rest[usize::from(has_dash)..];
            let last = if has_dash { bound(&mut rest)? } else { first };
            match rest.first() {
                _ if has_dash && first == Some(0) => return Err(from_one()),
                None | Some(b',' | b' ' | b'\t') => {}
                Some(b'-') => {
                    return Err(Failure::usage(format_args!("invalid {} range", word("field", "byte or character"))));
                }
                Some(_) => {
                    return Err(Failure::usage(format_args!(
                        "invalid {} {}",
                        word("field value", "byte/character position"),
                        quote::curly(rest)
                    )));
                }
            }
            ranges.push(match (first, last) {
                (None | Some(0), _) if !has_dash => return Err(from_one()),
                (None, None) if kind != Kind::FieldsOrAll => {
                    return Err(Failure::usage("invalid range with no endpoint: -"));
                }
                (_, Some(last)) if last < first.unwrap_or(1) => return Err(Failure::usage("invalid decreasing range")),
                _ => first.unwrap_or(1) - 1..last.unwrap_or(usize::MAX),
            });
            if rest.split_off_first().is_none() {
                break;
            }
        }
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Ok(Self(ranges))
    }

    pub fn complement(&self) -> Self {
        let starts = [0].into_iter().chain(self.0.iter().map(|range| range.end));
        let ends = self.0.iter().map(|range| range.start).chain([usize::MAX]);
        Self(starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect())
    }

    pub fn contains(&self, index: usize) -> bool {
        self.0.get(self.0.partition_point(|range| range.end <= index)).is_some_and(|range| range.start <= index)
    }
}
