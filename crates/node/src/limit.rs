//! A limit on its way from JavaScript. No limit has a spelling of its own, so that one which is lost is an error.

use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A number, or `"none"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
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
