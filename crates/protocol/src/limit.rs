//! A limit on its way from JavaScript. No limit has a spelling of its own, so that one which is lost is an error.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use serde::de::{self, IntoDeserializer, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

/// JSON has no `Infinity`, and a limit that is missing is refused.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(concrete(T = f64)))]
#[serde(rename_all = "camelCase")]
pub enum Limit<T> {
    None,
    #[serde(untagged)]
    At(T),
}

impl<T> Limit<T> {
    pub fn finite(self) -> Option<T> {
        match self {
            Self::None => None,
            Self::At(limit) => Some(limit),
        }
    }

    pub fn or(self, unlimited: T) -> T {
        self.finite().unwrap_or(unlimited)
    }
}

impl Limit<f64> {
    /// Read as milliseconds.
    pub fn duration(self) -> Option<Duration> {
        self.finite()
            .map(|milliseconds| Duration::try_from_secs_f64(milliseconds.max(0.0) / 1e3).unwrap_or(Duration::MAX))
    }
}

// Derived, it would first try each number as a word and format an error about it, twice in every `exec`.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for Limit<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrNone(PhantomData))
    }
}

struct NumberOrNone<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for NumberOrNone<T> {
    type Value = Limit<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number from 0 up, or \"none\"")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        T::deserialize(number.into_deserializer()).map(Limit::At)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        T::deserialize(number.into_deserializer()).map(Limit::At)
    }

    fn visit_str<E: de::Error>(self, word: &str) -> Result<Self::Value, E> {
        if word == "none" { Ok(Limit::None) } else { Err(E::invalid_value(Unexpected::Str(word), &self)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_word_none_lifts_a_limit() {
        let read = serde_json::from_str::<Limit<u64>>;
        assert_eq!([read("7").unwrap(), read("\"none\"").unwrap()], [Limit::At(7), Limit::None]);
        for wrong in ["null", "\"\"", "\"7\"", "-1", "1.5", "false", "{}"] {
            assert!(read(wrong).is_err(), "{wrong}");
        }
        assert_eq!(serde_json::from_str::<Limit<f64>>("1.5").unwrap(), Limit::At(1.5));
    }
}
