//! Keeps credentials out of what callers see, even when a service repeats them.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use sunaba_backend::Error;

const HIDDEN: &str = "[redacted]";
/// Replacing something shorter would only garble ordinary words.
const SHORTEST: usize = 5;

/// The secrets of one provider. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Arc<Mutex<Vec<String>>>);

impl Secrets {
    pub fn add(&self, secret: &str) {
        let mut secrets = self.0.lock();
        if secret.len() >= SHORTEST && !secrets.iter().any(|known| known == secret) {
            secrets.push(secret.to_owned());
        }
    }

    pub fn redact(&self, text: &str) -> String {
        self.0.lock().iter().fold(text.to_owned(), |text, secret| text.replace(secret, HIDDEN))
    }

    pub fn redact_error(&self, error: Error) -> Error {
        Error { message: self.redact(&error.message), hint: error.hint.map(|hint| self.redact(&hint)), ..error }
    }

    /// Hides the secrets in a service's answer, its tokens, and the values of its variables.
    pub fn redact_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_value(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    match (name.as_str(), field) {
                        ("envdAccessToken" | "trafficAccessToken" | "upload_url", field @ Value::String(_)) => {
                            *field = HIDDEN.into();
                        }
                        ("envVars" | "envConfig", Value::Object(variables)) => {
                            variables.values_mut().for_each(|variable| *variable = HIDDEN.into());
                        }
                        (_, field) => self.redact_value(field),
                    }
                }
            }
            _ => {}
        }
    }
}
