//! The parts of reading and placing a patch that `patch` and `git apply` agree on.
//!
//! They differ in how much damage they forgive, in how they give up context, and in their words. Those stay with each.
//! A `side` is 0 for the old file and 1 for the new.

use std::ops::{Range, RangeInclusive};

use sunaba_vfs::Errno;

use crate::Check;

/// Reads `N` or `N,M`, and gives what follows. The numbers are small enough to add up without overflow.
pub fn pair(text: &[u8]) -> Option<(isize, Option<isize>, &[u8])> {
    match leading_number(text)? {
        (first, [b',', rest @ ..]) => leading_number(rest).map(|(second, rest)| (first, Some(second), rest)),
        (first, rest) => Some((first, None, rest)),
    }
}

fn leading_number(text: &[u8]) -> Option<(isize, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    Some((str::from_utf8(digits).ok()?.parse().ok().filter(|&value| value < isize::MAX / 16)?, rest))
}

/// The lines of `span`, which counts from 0, as a unified hunk's header names them.
pub fn unified_range(span: &Range<usize>) -> String {
    match span.len() {
        0 => format!("{},0", span.start),
        1 => span.end.to_string(),
        count => format!("{},{count}", span.start + 1),
    }
}

/// A line such as `@@ -1,3 +1,4 @@`.
pub struct HunkHeader<'a> {
    /// The first line of each side, counting from 1, or the line before it if the side is empty.
    pub starts: [usize; 2],
    /// How many lines each side has.
    pub counts: [usize; 2],
    /// What follows the last number.
    pub rest: &'a [u8],
}

/// What a [`HunkHeader`] lacks.
#[derive(Debug)]
pub enum HeaderFault {
    /// A line number.
    NoNumber,
    /// The `+` of the new side.
    NoNewRange,
}

impl<'a> HunkHeader<'a> {
    /// Reads a line that starts with `@@ -`.
    pub fn parse(line: &'a [u8]) -> Result<Self, HeaderFault> {
        let (old, old_count, rest) = line.strip_prefix(b"@@ -").and_then(pair).ok_or(HeaderFault::NoNumber)?;
        let rest = rest.strip_prefix(b" ").unwrap_or(rest).strip_prefix(b"+").ok_or(HeaderFault::NoNewRange)?;
        let (new, new_count, rest) = pair(rest).ok_or(HeaderFault::NoNumber)?;
        let counts = [old_count, new_count].map(|count| count.unwrap_or(1).cast_unsigned());
        Ok(Self { starts: [old, new].map(isize::cast_unsigned), counts, rest })
    }
}

/// How many more lines each side of a unified hunk must have.
pub struct Remaining(pub [usize; 2]);

impl Remaining {
    /// Whether the hunk is complete.
    pub fn is_done(&self) -> bool {
        self.0 == [0, 0]
    }

    /// Counts a line that starts with `mark`, and gives the sides that it is on. Nothing if one of them is full.
    pub fn take(&mut self, mark: u8) -> Option<Range<usize>> {
        let sides = match mark {
            b'-' => 0..1,
            b'+' => 1..2,
            b' ' => 0..2,
            _ => 0..0,
        };
        for left in &mut self.0[sides.clone()] {
            *left = left.checked_sub(1)?;
        }
        Some(sides)
    }
}

/// How a file comes by its new name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Move {
    /// The old one goes.
    Rename,
    /// The old one stays.
    Copy,
}

/// A line between `diff --git` and the hunks.
#[derive(Debug, PartialEq)]
pub enum GitLine<'a> {
    /// `old mode`, `new mode`, `deleted file mode` or `new file mode`.
    Mode {
        /// Whose mode it is.
        side: usize,
        /// In octal.
        digits: &'a [u8],
        /// Whether the file is deleted or new.
        is_only_side: bool,
    },
    /// `rename from`, `copy to` and their like.
    Moved {
        /// Which of the two.
        how: Move,
        /// Whose name it is.
        side: usize,
        /// As written, perhaps quoted.
        name: &'a [u8],
    },
    /// `similarity index` or `dissimilarity index`, in percent.
    Similarity(usize),
    /// `index OLD..NEW`.
    Index {
        /// Abbreviated.
        ids: [&'a [u8]; 2],
        /// The mode of both sides, in octal.
        digits: Option<&'a [u8]>,
    },
}

impl<'a> GitLine<'a> {
    /// Reads a line without its end.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let after = |start: &str| line.strip_prefix(start.as_bytes());
        let modes = ["old mode ", "new mode ", "deleted file mode ", "new file mode "];
        if let Some((at, digits)) = modes.iter().enumerate().find_map(|(at, start)| Some((at, after(start)?))) {
            return Some(Self::Mode { side: at % 2, digits, is_only_side: at >= 2 });
        }
        let moves = ["copy from ", "copy to ", "rename from ", "rename to ", "rename old ", "rename new "];
        if let Some((at, name)) = moves.iter().enumerate().find_map(|(at, start)| Some((at, after(start)?))) {
            return Some(Self::Moved { how: if at < 2 { Move::Copy } else { Move::Rename }, side: at % 2, name });
        }
        if let Some(percent) = after("similarity index ").or(after("dissimilarity index ")) {
            return Some(Self::Similarity(leading_number(percent).map_or(0, |found| found.0.cast_unsigned())));
        }
        let mut words = after("index ")?.split(|&byte| byte == b' ');
        let ids = words.next()?;
        let dots = ids.windows(2).position(|pair| pair == b"..")?;
        Some(Self::Index { ids: [&ids[..dots], &ids[dots + 2..]], digits: words.find(|word| !word.is_empty()) })
    }
}

/// The C string that `text` starts with, and what follows it.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (name, length) = gix_quote::ansi_c::undo(Some(text).filter(|text| text.starts_with(b"\""))?.into()).ok()?;
    Some((name.to_vec(), &text[length..]))
}

/// The one of `places` that `fits` and is nearest to `guess`. Of two as near, the later.
pub fn nearest(
    guess: usize,
    places: RangeInclusive<usize>,
    check: Check,
    fits: impl Fn(usize) -> bool,
) -> Result<Option<usize>, Errno> {
    if places.is_empty() {
        return Ok(None);
    }
    let middle = guess.clamp(*places.start(), *places.end());
    for distance in 0..=(places.end() - middle).max(middle - places.start()) {
        check()?;
        let both = [Some(middle + distance), middle.checked_sub(distance).filter(|_| distance > 0)];
        if let Some(place) = both.into_iter().flatten().find(|place| places.contains(place) && fits(*place)) {
            return Ok(Some(place));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_as_they_are_written() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let spans = [0; 2].map(|_| random.usize(..4)).map(|start| start..start + random.usize(..3));
            let line = format!("@@ -{} +{} @@ f", unified_range(&spans[0]), unified_range(&spans[1]));
            let HunkHeader { starts, counts, rest } = HunkHeader::parse(line.as_bytes()).unwrap();
            assert_eq!(starts, spans.clone().map(|span| span.start + usize::from(!span.is_empty())));
            assert_eq!((counts, rest), (spans.map(|span| span.len()), &b" @@ f"[..]));
        }
    }

    #[test]
    fn the_nearest_place_is_found() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let (guess, places, bits) = (random.usize(..20), random.usize(..8)..=random.usize(..16), random.u16(..));
            let fits = |place: usize| bits >> place & 1 == 1;
            let expected = places.clone().rev().filter(|&place| fits(place)).min_by_key(|place| place.abs_diff(guess));
            assert_eq!(nearest(guess, places, &|| Ok(()), fits), Ok(expected));
        }
    }
}
