//! Values, and their conversions.

use std::borrow::Cow;

use super::array::SharedArray;
use super::format::NumberFormat;
use super::number;
use super::text::{Pool, Text};

#[derive(Clone, Debug, Default)]
pub(crate) enum Value {
    /// Never used, so it may still become an array.
    #[default]
    Untyped,
    /// A scalar that is both 0 and "".
    Unassigned,
    /// A field past `NF`: only "".
    NoField,
    Number(f64),
    String(Text),
    /// Text from outside, which compares as a number if it looks like one.
    Input(Text),
    Regex(Text),
    /// An integer key from `for (k in a)`: a string, except that it compares with a number as one.
    Index(i64),
    /// Possibly only the promise of one; see [`SharedArray`].
    Array(SharedArray),
}

impl Value {
    pub fn string(bytes: impl Into<Vec<u8>>) -> Self {
        Self::String(bytes.into().into())
    }

    pub fn input(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Input(bytes.into().into())
    }

    pub fn count(count: usize) -> Self {
        Self::Number(count as f64)
    }

    #[inline]
    pub fn as_array(&self) -> Option<&SharedArray> {
        match self {
            Self::Array(array) if array.is_array() => Some(array),
            _ => None,
        }
    }

    #[inline]
    pub fn as_text(&self) -> Option<&Text> {
        if let Self::String(text) | Self::Input(text) | Self::Regex(text) = self { Some(text) } else { None }
    }

    /// What an assignment of this scalar stores.
    #[inline]
    pub fn assigned(&self) -> Self {
        match self {
            Self::Untyped | Self::Array(_) => Self::Unassigned,
            other => other.clone(),
        }
    }

    /// As [`Self::assigned`], for storing long.
    #[inline]
    pub fn kept(&self) -> Self {
        match self {
            Self::String(text) => Self::String(text.compact()),
            Self::Input(text) => Self::Input(text.compact()),
            other => other.assigned(),
        }
    }

    /// Drops the value, keeping its buffer.
    #[inline(always)]
    pub fn recycle(self, pool: &mut Pool) {
        match self {
            Self::String(text) | Self::Input(text) => pool.recycle(text),
            Self::Regex(text) => drop(text),
            Self::Array(array) => drop(array), // Spares a call of the drop code, which is not inlined.
            plain => std::mem::forget(plain),
        }
    }

    #[inline]
    pub fn number(&self) -> f64 {
        match self {
            Self::Number(value) => *value,
            Self::Index(index) => *index as f64,
            Self::String(text) | Self::Input(text) => number::value_of(text),
            _ => 0.0,
        }
    }

    /// The number, if this value compares as one.
    #[inline]
    pub fn numeric(&self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(*value),
            Self::Input(text) => number::exact(text),
            Self::Untyped | Self::Unassigned | Self::Array(_) => Some(0.0),
            Self::String(_) | Self::Regex(_) | Self::Index(_) | Self::NoField => None,
        }
    }

    #[inline]
    pub fn is_true(&self) -> bool {
        match self.numeric() {
            Some(value) => value != 0.0,
            None => self.as_text().map_or(matches!(self, Self::Index(_)), |text| !text.is_empty()),
        }
    }

    #[inline]
    pub fn push_to(&self, out: &mut Vec<u8>, format: &NumberFormat) {
        match self {
            Self::Number(value) => format.push(out, *value),
            Self::Index(index) => format.push(out, *index as f64),
            Self::String(text) | Self::Input(text) | Self::Regex(text) => out.extend_from_slice(text),
            _ => {}
        }
    }

    #[inline]
    pub fn bytes(&self, format: &NumberFormat) -> Cow<'_, [u8]> {
        self.as_text().map_or_else(
            || {
                let mut out = Vec::new();
                self.push_to(&mut out, format);
                Cow::Owned(out)
            },
            |text| Cow::Borrowed(&**text),
        )
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Array(array) if array.is_array() => "array",
            Self::Untyped | Self::Array(_) => "untyped",
            Self::Unassigned | Self::NoField => "unassigned",
            Self::Number(_) => "number",
            Self::Input(text) if number::exact(text).is_some() => "strnum",
            Self::Input(_) | Self::String(_) | Self::Index(_) => "string",
            Self::Regex(_) => "regexp",
        }
    }
}
