//! Which lines a command applies to.

use sunaba_process::Failure;

use super::script::Pattern;

pub(super) enum Address {
    Line(u64),
    /// `FIRST~STEP`.
    Every(u64, u64),
    Last,
    Matching(Pattern),
    /// `+N`, which can only end a range.
    Further(u64),
    /// `~N`, which can only end a range.
    Multiple(u64),
}

#[derive(Default)]
pub(super) struct Selector {
    pub first: Option<Address>,
    pub last: Option<Address>,
    pub negated: bool,
}

/// How far a range has got.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Range {
    Waiting,
    /// With the line that it began on.
    Active(u64),
    Ended,
}

/// What addresses ask about the current line.
pub(super) trait Position<'a> {
    fn line_number(&self) -> u64;
    fn is_last(&mut self) -> Result<bool, Failure>;
    fn matches(&mut self, pattern: &'a Pattern) -> Result<bool, Failure>;
}

impl Address {
    /// `began` is the first line of the range that this address may end.
    #[inline]
    fn holds<'a>(&'a self, position: &mut impl Position<'a>, began: u64) -> Result<bool, Failure> {
        let line = position.line_number();
        Ok(match *self {
            Self::Line(wanted) => line == wanted,
            Self::Every(first, step) => line >= first && (line - first).is_multiple_of(step),
            Self::Last => position.is_last()?,
            Self::Matching(ref pattern) => position.matches(pattern)?,
            Self::Further(count) => line >= began.saturating_add(count),
            Self::Multiple(step) => (began + 1).checked_next_multiple_of(step).is_none_or(|end| line >= end),
        })
    }
}

impl Selector {
    /// The state of the range before the first line. One from line 0 has already begun.
    pub fn initial_range(&self) -> Range {
        if matches!(self.first, Some(Address::Line(0))) { Range::Active(0) } else { Range::Waiting }
    }

    #[inline]
    pub fn selects<'a>(&'a self, range: &mut Range, position: &mut impl Position<'a>) -> Result<bool, Failure> {
        let within = match (&self.first, &self.last) {
            (None, _) => true,
            (Some(only), None) => only.holds(position, 0)?,
            (Some(first), Some(last)) => within_range(first, last, range, position)?,
        };
        Ok(within != self.negated)
    }
}

fn within_range<'a>(
    first: &'a Address,
    last: &'a Address,
    range: &mut Range,
    position: &mut impl Position<'a>,
) -> Result<bool, Failure> {
    let line = position.line_number();
    let (began, is_new) = match (*range, first) {
        (Range::Active(began), _) => (began, false),
        // `n` and `N` can skip the very line that a range starts on.
        (Range::Waiting, &Address::Line(start)) if line >= start => (line, true),
        (_, Address::Line(_)) => return Ok(false),
        _ if first.holds(position, 0)? => (line, true),
        _ => return Ok(false),
    };
    let (ends, within) = match *last {
        Address::Matching(_) if is_new => (false, true),
        Address::Line(end) => {
            (line >= end, line <= end || is_new && !matches!(*first, Address::Line(start) if start != line))
        }
        _ => (last.holds(position, began)?, true),
    };
    *range = if ends { Range::Ended } else { Range::Active(began) };
    Ok(within)
}
