//! Options as JavaScript gives them: each is taken once, and one that nobody takes is an error.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sunaba_backend::{Error, Result};
use sunaba_protocol::Unchecked;

pub(crate) struct Options {
    given: Map<String, Value>,
    known: Vec<&'static str>,
}

impl Options {
    pub fn new(value: Value) -> Result<Self> {
        match value {
            Value::Object(given) => Ok(Self { given, known: Vec::new() }),
            Value::Null => Self::new(Map::new().into()),
            _ => Err(Error::validation("the options must be an object")),
        }
    }

    /// What `take` takes of a call's options, which must be all of them.
    pub fn read<T>(given: Unchecked, take: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let mut options = Self::new(given.0)?;
        let taken = take(&mut options)?;
        options.finish().map(|()| taken)
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>> {
        self.known.push(name);
        serde_json::from_value(self.given.remove(name).unwrap_or_default()).map_err(|error| {
            // serde quotes the value that it refuses, which may be a secret.
            let error = error.to_string();
            let expected = error.rsplit_once(", expected ").filter(|_| error.starts_with("invalid"));
            let reason = expected.map_or(error.clone(), |(_, expected)| format!("expected {}", in_js_words(expected)));
            Error::validation(format!("the option '{name}' is not valid: {reason}"))
        })
    }

    pub fn require<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<T> {
        self.take(name)?.ok_or_else(|| Error::validation(format!("the option '{name}' is required")))
    }

    pub fn flag(&mut self, name: &'static str) -> Result<bool> {
        Ok(self.take(name)?.unwrap_or(false))
    }

    /// Trimmed text. Blank is unset, since that is how a form leaves a field.
    pub fn text(&mut self, name: &'static str) -> Result<Option<String>> {
        Ok(self.take(name)?.and_then(non_blank))
    }

    /// Text from the option, else from the service's usual variable.
    pub fn text_or_env(&mut self, name: &'static str, variable: &str) -> Result<Option<String>> {
        Ok(self.text(name)?.or_else(|| std::env::var(variable).ok().and_then(non_blank)))
    }

    /// Copies an option of type `T`, if it is given, into a request.
    pub fn pass<T: DeserializeOwned + Into<Value>>(
        &mut self,
        name: &'static str,
        field: &str,
        request: &mut Value,
    ) -> Result<()> {
        if let Some(value) = self.take::<T>(name)? {
            request[field] = value.into();
        }
        Ok(())
    }

    pub fn finish(&self) -> Result<()> {
        let Some(name) = self.given.keys().next() else { return Ok(()) };
        let mut known = self.known.clone();
        known.sort_unstable();
        known.dedup();
        Err(Error::validation(format!("unknown option '{name}'"))
            .with_hint(format!("The options here are: {}.", known.join(", "))))
    }
}

fn non_blank(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn in_js_words(expected: &str) -> &str {
    match expected {
        "u16" => "a whole number up to 65535",
        "u32" | "u64" => "a whole number",
        "f64" => "a number",
        "a sequence" => "an array",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    }
}

/// Checks a number against the range that a service documents.
pub(crate) fn in_range(name: &str, value: u64, range: std::ops::RangeInclusive<u64>) -> Result<u64> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::validation(format!("'{name}' must be from {} to {}, not {value}", range.start(), range.end())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_names_the_option_and_not_its_value() {
        let mut options = Options::new(serde_json::json!({ "port": "hunter2", "prot": 1 })).unwrap();
        let message = options.take::<u16>("port").unwrap_err().message;
        assert_eq!(message, "the option 'port' is not valid: expected a whole number up to 65535");
        assert_eq!(options.finish().unwrap_err().message, "unknown option 'prot'");
    }
}
