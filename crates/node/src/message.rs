//! What keeps a message within what V8 can take in.

use std::marker::PhantomData;

use serde::Serialize;
use sunaba_backend::{Error, Result};
use sunaba_protocol::{Attached, Failure, Message, Page, Pages, Part};

/// V8 parses JSON into its own heap, and ends the process if that is full.
const MAX_JSON_BYTES: usize = 256 << 20;
/// V8's longest string, in UTF-16 units.
const MAX_TEXT_UNITS: usize = (1 << 29) - 24;
/// Node 20's longest Buffer.
const MAX_BUFFER_BYTES: usize = u32::MAX as usize;
/// JavaScript parses a list in pages of about this size, and lets its event loop turn between them.
const PAGE_BYTES: usize = 64 << 10;

/// What comes from JavaScript.
pub struct Payload {
    pub json: String,
    pub bytes: Vec<u8>,
}

pub fn failure(Error { kind, message, hint, code }: Error) -> Failure {
    Failure { kind, message, hint, code }
}

fn too_large(limit: usize) -> Error {
    let message = format!("the result is too large for JavaScript: over {} MiB", limit >> 20);
    Error { code: Some("E2BIG"), ..Error::validation(message) }
        .with_hint("Ask for less at a time, or copy it to the host with pull().")
}

/// A list that a script can make as long as it likes. An empty one has one page.
pub fn pages<T: Serialize>(items: impl IntoIterator<Item = T>) -> Result<Pages<T>> {
    let (mut items, mut parts, mut size) = (items.into_iter().peekable(), Vec::new(), 0);
    while parts.is_empty() || items.peek().is_some() {
        let mut page = vec![b'['];
        while page.len() < PAGE_BYTES
            && let Some(item) = items.next()
        {
            if page.len() > 1 {
                page.push(b',');
            }
            serde_json::to_writer(&mut page, &item).map_err(|error| Error::internal(error.to_string()))?;
        }
        page.push(b']');
        size += page.len();
        if size > MAX_JSON_BYTES {
            return Err(too_large(MAX_JSON_BYTES));
        }
        parts.push(Page(page, PhantomData));
    }
    Ok(Attached { value: (), parts })
}

/// Fails if V8 could not take this in.
pub fn check_size(message: &Message) -> Result<()> {
    if message.json.len() > MAX_JSON_BYTES {
        return Err(too_large(MAX_JSON_BYTES));
    }
    message.parts.iter().try_for_each(|part| match part {
        Part::Text(text) if text.len() > MAX_TEXT_UNITS && text.encode_utf16().count() > MAX_TEXT_UNITS => {
            Err(too_large(MAX_TEXT_UNITS))
        }
        Part::Bytes(bytes) if bytes.len() > MAX_BUFFER_BYTES => Err(too_large(MAX_BUFFER_BYTES)),
        _ => Ok(()),
    })
}
