//! What crosses between the engine and JavaScript.

use serde::Serialize;
use serde_json::Value;
use sunaba_backend::{Error, Result};

/// V8 parses JSON into its own heap, and ends the process if that is full.
const MAX_JSON_BYTES: usize = 256 << 20;
/// V8's longest string, in UTF-16 units.
const MAX_TEXT_UNITS: usize = (1 << 29) - 24;
/// Node 20's longest Buffer.
const MAX_BUFFER_BYTES: usize = u32::MAX as usize;
/// JavaScript parses a list in pages of about this size, and lets its event loop turn between them.
const PAGE_BYTES: usize = 64 << 10;

/// Data beside a message's JSON: a string or a Buffer.
pub enum Part {
    Text(String),
    Bytes(Vec<u8>),
}

/// What goes to JavaScript.
#[derive(Default)]
pub struct Message {
    pub json: String,
    pub parts: Vec<Part>,
}

/// What comes from JavaScript.
pub struct Payload {
    pub json: String,
    pub bytes: Vec<u8>,
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        Self { json: value.to_string(), parts: Vec::new() }
    }
}

fn too_large(limit: usize) -> Error {
    let message = format!("the result is too large for JavaScript: over {} MiB", limit >> 20);
    Error { code: Some("E2BIG"), ..Error::validation(message) }
        .with_hint("Ask for less at a time, or copy it to the host with pull().")
}

impl Message {
    /// A list that a script can make as long as it likes. Each part is a JSON array.
    pub fn list<T: Serialize>(items: impl IntoIterator<Item = T>) -> Result<Self> {
        let (mut items, mut parts, mut size) = (items.into_iter().peekable(), Vec::new(), 0);
        while items.peek().is_some() {
            let mut page = Vec::new();
            while page.len() < PAGE_BYTES
                && let Some(item) = items.next()
            {
                page.push(if page.is_empty() { b'[' } else { b',' });
                serde_json::to_writer(&mut page, &item).map_err(|error| Error::internal(error.to_string()))?;
            }
            page.push(b']');
            size += page.len();
            if size > MAX_JSON_BYTES {
                return Err(too_large(MAX_JSON_BYTES));
            }
            parts.push(Part::Bytes(page));
        }
        Ok(Self { json: String::new(), parts })
    }

    /// Fails if V8 could not take this in.
    pub fn check_size(&self) -> Result<()> {
        if self.json.len() > MAX_JSON_BYTES {
            return Err(too_large(MAX_JSON_BYTES));
        }
        self.parts.iter().try_for_each(|part| match part {
            Part::Text(text) if text.len() > MAX_TEXT_UNITS && text.encode_utf16().count() > MAX_TEXT_UNITS => {
                Err(too_large(MAX_TEXT_UNITS))
            }
            Part::Bytes(bytes) if bytes.len() > MAX_BUFFER_BYTES => Err(too_large(MAX_BUFFER_BYTES)),
            _ => Ok(()),
        })
    }
}
