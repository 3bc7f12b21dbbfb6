//! Values as they cross to and from the guest: `struct item` of `guest/bindings.c`.

use std::vec;

use encoding_rs::mem;
use sunaba_process::Errno;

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

/// A value that the guest fetches an item at a time, so that text and bytes are copied once, to their final place.
#[derive(Default)]
pub(super) struct Outbox {
    first: Option<Data>,
    /// The rest of each list or record that is open, innermost last.
    open: Vec<vec::IntoIter<Data>>,
    contents: Vec<u8>,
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
            Data::Text(text) if text.is_ascii() => (LATIN1, self.hold(text.into_bytes())),
            Data::Text(text) if mem::is_str_latin1(&text) => {
                (LATIN1, self.hold(mem::encode_latin1_lossy(&text).into_owned()))
            }
            Data::Text(text) => {
                let mut units = vec![0; text.len()];
                let count = mem::convert_str_to_utf16(&text, &mut units);
                drop(text);
                (UTF16, self.hold_wide(&units[..count]))
            }
            Data::Utf16(units) => (UTF16, self.hold_wide(&units)),
            Data::Bytes(bytes) => (BYTES, self.hold(bytes)),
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

    fn hold(&mut self, contents: Vec<u8>) -> usize {
        self.contents = contents;
        self.contents.len()
    }

    fn hold_wide(&mut self, units: &[u16]) -> usize {
        self.hold(units.iter().flat_map(|unit| unit.to_le_bytes()).collect()) / 2
    }

    fn enter(&mut self, items: Vec<Data>) -> usize {
        let count = items.len();
        self.open.push(items.into_iter());
        count
    }

    /// The characters or bytes of the last item.
    pub(super) fn take(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.contents)
    }
}
