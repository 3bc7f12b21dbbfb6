//! The values of xan's expressions. A cell is text until an operation needs a number.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use bstr::ByteSlice;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};
use sunaba_process::Failure;
use sunaba_text::regex::Regex;

use super::Result;

#[derive(Clone, Default)]
pub(super) enum Value {
    #[default]
    None,
    Bool(bool),
    Number(Number),
    Text(Vec<u8>),
    Pattern(Regex),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

#[derive(Clone, Copy)]
pub(super) enum Number {
    Int(i64),
    Float(f64),
}

impl Number {
    pub fn parse(text: &[u8]) -> Option<Self> {
        let text = text.to_str().ok().filter(|text| text.contains(|c: char| c.is_ascii_digit()))?;
        text.parse().map(Self::Int).or_else(|_| text.parse().map(Self::Float)).ok()
    }

    pub fn from_text(text: &[u8]) -> Result<Self> {
        Self::parse(text).ok_or_else(|| Failure::new(format_args!("cannot cast {:?} to a number", text.as_bstr())))
    }

    pub fn float(self) -> f64 {
        match self {
            Self::Int(number) => number as f64,
            Self::Float(number) => number,
        }
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            _ => (self.float() + 0.0).total_cmp(&(other.float() + 0.0)),
        }
    }

    /// Uses `exact` on integers if it has an answer, and `approximate` otherwise.
    pub fn combine(self, other: Self, exact: fn(i64, i64) -> Option<i64>, approximate: fn(f64, f64) -> f64) -> Self {
        let whole = if let (Self::Int(a), Self::Int(b)) = (self, other) { exact(a, b) } else { None };
        whole.map_or_else(|| Self::Float(approximate(self.float(), other.float())), Self::Int)
    }
}

impl Value {
    pub fn is_truthy(&self) -> bool {
        match self {
            Self::Bool(flag) => *flag,
            Self::Number(number) => number.float() != 0.0,
            Self::List(items) => !items.is_empty(),
            Self::Map(entries) => !entries.is_empty(),
            _ => !self.is_blank(),
        }
    }

    /// Whether it is nothing or an empty cell, which aggregates pass over.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::None) || matches!(self, Self::Text(text) if text.is_empty())
    }

    pub fn number(&self) -> Result<Number> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Bool(flag) => Ok(Number::Int(i64::from(*flag))),
            _ => Number::from_text(&self.text()),
        }
    }

    pub fn float(&self) -> Result<f64> {
        self.number().map(Number::float)
    }

    pub fn integer(&self) -> Result<i64> {
        match self.number()? {
            Number::Int(number) => Ok(number),
            Number::Float(number) if number.fract() == 0.0 => Ok(number as i64),
            Number::Float(number) => Err(Failure::new(format_args!("cannot cast {number} to an integer"))),
        }
    }

    pub fn list(&self) -> Result<&[Self]> {
        if let Self::List(items) = self {
            Ok(items)
        } else {
            Err(Failure::new(format_args!("{:?} is not a list", self.text().as_bstr())))
        }
    }

    /// What it looks like in a cell.
    pub fn text(&self) -> Cow<'_, [u8]> {
        match self {
            Self::None | Self::Pattern(_) => Cow::Borrowed(b""),
            Self::Text(text) => Cow::Borrowed(text),
            Self::Number(Number::Float(number)) => number.to_string().into_bytes().into(),
            _ => serde_json::to_vec(self).unwrap_or_default().into(),
        }
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::Text(text) => text.len(),
                Self::List(items) => items.iter().map(Self::size).sum(),
                Self::Map(entries) => entries.iter().map(|(key, value)| key.len() + value.size()).sum(),
                _ => 0,
            }
    }
}

macro_rules! value_from {
    ($($source:ty: $name:ident => $value:expr,)*) => {$(
        impl From<$source> for Value {
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

value_from! {
    bool: flag => Self::Bool(flag),
    Number: number => Self::Number(number),
    f64: number => Self::Number(Number::Float(number)),
    i64: number => Self::Number(Number::Int(number)),
    usize: count => Self::from(count as i64),
    &[u8]: text => Self::Text(text.to_vec()),
    &str: text => Self::Text(text.into()),
    Vec<u8>: text => Self::Text(text),
    String: text => Self::Text(text.into_bytes()),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::None | Self::Pattern(_) => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(Number::Int(number)) => serializer.serialize_i64(*number),
            Self::Number(Number::Float(number)) => serializer.serialize_f64(*number),
            Self::Text(text) => serializer.serialize_str(&text.to_str_lossy()),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

/// Written out because `serde_json`'s own values forget the order of keys.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(AnyJson)
    }
}

struct AnyJson;

macro_rules! visit_scalars {
    ($($method:ident($($name:ident: $kind:ty)?) => $value:expr,)*) => {$(
        fn $method<E>(self $(, $name: $kind)?) -> std::result::Result<Value, E> {
            Ok($value)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyJson {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    visit_scalars! {
        visit_unit() => Value::None,
        visit_bool(flag: bool) => flag.into(),
        visit_i64(number: i64) => number.into(),
        visit_u64(number: u64) => i64::try_from(number).map_or_else(|_| number.to_string().into(), Value::from),
        visit_f64(number: f64) => number.into(),
        visit_str(text: &str) => text.into(),
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<std::result::Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> std::result::Result<Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<std::result::Result<_, _>>().map(Value::Map)
    }
}
