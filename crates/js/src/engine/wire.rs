//! Values as they cross to and from the guest: `struct item` of `guest/bindings.c`.

use std::vec;

use encoding_rs::mem;
use sunaba_process::Errno;
use sunaba_wasm::View;

use super::{Data, Host};

pub(super) const ITEM_BYTES: usize = 16;
type Item = [u8; ITEM_BYTES];

const UNDEFINED: u32 = 0;
const BOOLEAN: u32 = 1;
const NUMBER: u32 = 2;
const LATIN1: u32 = 3;
const UTF16: u32 = 4;
const BYTES: u32 = 5;
const STATE: u32 = 6;
const LIST: u32 = 7;
const RECORD: u32 = 8;

/// A range of the guest's memory, which is checked when it is read.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: usize,
    pub length: usize,
}

/// What the guest passed to a binding.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Other,
    Flag(bool),
    Number(f64),
    Latin1(Span),
    Utf16(Span),
    Bytes(Span),
    State(u32),
}

impl Argument {
    pub(super) fn of(item: Item) -> Self {
        let bits = u128::from_le_bytes(item);
        let (kind, count, payload) = (bits as u32, (bits >> 32) as u32, (bits >> 64) as u64);
        let span = |width: usize| Span { start: payload as u32 as usize, length: count as usize * width };
        match kind {
            BOOLEAN => Self::Flag(count != 0),
            NUMBER => Self::Number(f64::from_bits(payload)),
            LATIN1 => Self::Latin1(span(1)),
            UTF16 => Self::Utf16(span(2)),
            BYTES => Self::Bytes(span(1)),
            STATE => Self::State(count),
            _ => Self::Other,
        }
    }
}

enum Contents {
    Bytes(Vec<u8>),
    Latin1(String),
    Wide(String),
    Units(Vec<u16>),
}

/// A value that the guest fetches an item at a time, so that text and bytes are copied once, to their final place.
#[derive(Default)]
pub(super) struct Outbox {
    first: Option<Data>,
    /// The rest of each list or record that is open, innermost last.
    open: Vec<vec::IntoIter<Data>>,
    /// What the last item has to copy, after its count.
    held: Option<(usize, Contents)>,
}

impl Outbox {
    pub(super) fn new(value: Data) -> Self {
        Self { first: Some(value), ..Self::default() }
    }

    fn next_value(&mut self) -> Option<Data> {
        self.first.take().or_else(|| {
            loop {
                match self.open.last_mut()?.next() {
                    None => self.open.pop(),
                    found => return found,
                };
            }
        })
    }

    pub(super) fn next(&mut self, host: &Host) -> Result<Item, Errno> {
        let mut payload = 0;
        let (kind, count) = match self.next_value().ok_or(Errno::EINVAL)? {
            Data::Undefined => (UNDEFINED, 0),
            Data::Bool(value) => (BOOLEAN, value.into()),
            Data::Number(value) => {
                payload = value.to_bits();
                (NUMBER, 0)
            }
            Data::Text(text) if text.is_ascii() => (LATIN1, self.hold(text.len(), Contents::Bytes(text.into_bytes()))),
            Data::Text(text) if mem::is_str_latin1(&text) => {
                (LATIN1, self.hold(text.chars().count(), Contents::Latin1(text)))
            }
            Data::Text(text) => (UTF16, self.hold(text.encode_utf16().count(), Contents::Wide(text))),
            Data::Utf16(units) => (UTF16, self.hold(units.len(), Contents::Units(units))),
            Data::Bytes(bytes) => (BYTES, self.hold(bytes.len(), Contents::Bytes(bytes))),
            Data::State(state) => (STATE, host.keep(state)? as usize),
            Data::List(items) => (LIST, self.enter(items)),
            Data::Record(fields) => {
                (RECORD, self.enter(fields.into_iter().flat_map(|(name, value)| [name.into(), value]).collect()) / 2)
            }
        };
        // The guest cannot allocate that much, and so throws.
        let count = u32::try_from(count).unwrap_or(u32::MAX);
        Ok((u128::from(kind) | u128::from(count) << 32 | u128::from(payload) << 64).to_le_bytes())
    }

    fn hold(&mut self, count: usize, contents: Contents) -> usize {
        self.held = Some((count, contents));
        count
    }

    fn enter(&mut self, items: Vec<Data>) -> usize {
        let count = items.len();
        self.open.push(items.into_iter());
        count
    }

    /// Writes the characters or bytes of the last item at `address`.
    pub(super) fn take(&mut self, memory: View<'_>, address: u32) -> Result<(), Errno> {
        let (count, contents) = self.held.take().ok_or(Errno::EINVAL)?;
        let width = if matches!(contents, Contents::Wide(_) | Contents::Units(_)) { 2 } else { 1 };
        let place = memory.bytes(address, u32::try_from(count * width).map_err(|_| Errno::EINVAL)?)?;
        match contents {
            Contents::Bytes(bytes) => place.copy_from_slice(&bytes),
            Contents::Latin1(text) => {
                place.iter_mut().zip(text.chars()).for_each(|(byte, letter)| *byte = letter as u8)
            }
            Contents::Wide(text) => write_units(place, text.encode_utf16()),
            Contents::Units(units) => write_units(place, units.into_iter()),
        }
        Ok(())
    }
}

fn write_units(place: &mut [u8], units: impl Iterator<Item = u16>) {
    place.as_chunks_mut().0.iter_mut().zip(units).for_each(|(pair, unit)| *pair = unit.to_le_bytes());
}
