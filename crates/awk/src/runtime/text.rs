//! Shared strings, the pool that recycles them, and counting in characters.

use std::cell::Cell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use sunaba_text::utf8;

/// A byte string that is cheap to clone, and can grow in place while it is not shared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text(Rc<Buffer>);

#[derive(Clone, Debug, Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// How far characters have been counted, and where the latest slice began. With these, a loop that walks a
    /// long string with `length` and `substr` is linear.
    counted: Cell<Mark>,
    cursor: Cell<Mark>,
}

/// One position, in both units.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    bytes: u32,
    chars: u32,
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

impl Text {
    /// About what a short string costs, with the value that refers to it.
    pub const OVERHEAD: usize = 96;

    /// The bytes, to append to. They are copied first if they are shared.
    pub fn extendable(&mut self) -> &mut Vec<u8> {
        let buffer = Rc::make_mut(&mut self.0);
        buffer.cursor.take();
        &mut buffer.bytes
    }

    /// The same text without much spare capacity, for keeping.
    #[inline]
    pub fn compact(&self) -> Self {
        if self.0.bytes.capacity() > 2 * self.len() + 32 { self.to_vec().into() } else { self.clone() }
    }

    fn remember(cell: &Cell<Mark>, bytes: usize, chars: usize) {
        if let Ok(bytes) = u32::try_from(bytes) {
            cell.set(Mark { bytes, chars: chars as u32 });
        }
    }

    pub fn char_count(&self) -> usize {
        let mut known = self.0.counted.get();
        if self.get(known.bytes as usize).is_some_and(|&byte| is_continuation(byte)) {
            known = Mark::default();
        }
        let count = known.chars as usize + utf8::count(&self[known.bytes as usize..]);
        Self::remember(&self.0.counted, self.len(), count);
        count
    }

    /// The characters in `range`, which is cut to fit.
    pub fn char_slice(&self, range: Range<usize>) -> &[u8] {
        let count = self.char_count();
        let range = range.start.min(count)..range.end.min(count);
        if count == self.len() {
            return &self[range];
        }
        let cursor = self.0.cursor.get();
        let (mut start, at) = (cursor.bytes as usize, cursor.chars as usize);
        if range.start >= at {
            start += utf8::offset(&self[start..], range.start - at);
        } else {
            for _ in range.start..at {
                start -= utf8::decode_last(&self[..start]).1;
            }
        }
        Self::remember(&self.0.cursor, start, range.start);
        utf8::slice(&self[start..], 0..range.len())
    }
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0.bytes
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Rc::new(Buffer { bytes, ..Buffer::default() }))
    }
}

/// The text of an array key. Most are short, and are held in the table itself, which saves a lookup a cache miss.
#[derive(Clone, Debug)]
pub(crate) enum Spelling {
    Short(u8, [u8; Self::SHORT]),
    Long(Rc<[u8]>),
}

impl Spelling {
    const SHORT: usize = 22;

    pub fn new(text: &[u8]) -> Self {
        let mut bytes = [0; Self::SHORT];
        match bytes.get_mut(..text.len()) {
            Some(start) => start.copy_from_slice(text),
            None => return Self::Long(text.into()),
        }
        Self::Short(text.len() as u8, bytes)
    }
}

impl Deref for Spelling {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Short(length, bytes) => &bytes[..usize::from(*length)],
            Self::Long(bytes) => bytes,
        }
    }
}

/// Strings that are no longer used, kept for their buffers.
#[derive(Default)]
pub(crate) struct Pool(Vec<Text>);

impl Pool {
    const MAX_COUNT: usize = 64;
    const MAX_CAPACITY: usize = 64 << 10;

    /// A new string, which `fill` writes.
    #[inline]
    pub fn build<T>(&mut self, fill: impl FnOnce(&mut Vec<u8>) -> T) -> (Text, T) {
        let mut text = self.0.pop().unwrap_or_default();
        let buffer = Rc::make_mut(&mut text.0);
        buffer.bytes.clear();
        buffer.counted.take();
        buffer.cursor.take();
        let result = fill(&mut buffer.bytes);
        (text, result)
    }

    #[inline]
    pub fn copy(&mut self, bytes: &[u8]) -> Text {
        self.build(|out| out.extend_from_slice(bytes)).0
    }

    #[inline]
    pub fn recycle(&mut self, text: Text) {
        if Rc::strong_count(&text.0) == 1
            && self.0.len() < Self::MAX_COUNT
            && text.0.bytes.capacity() <= Self::MAX_CAPACITY
        {
            self.0.push(text);
        }
    }
}

/// What counts as a character.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Encoding {
    Utf8,
    Bytes,
}

impl Encoding {
    pub fn count(self, text: &[u8]) -> usize {
        if self == Self::Bytes { text.len() } else { utf8::count(text) }
    }

    /// The length of the first `count` characters, or of all if there are fewer.
    pub fn offset(self, text: &[u8], count: usize) -> usize {
        if self == Self::Bytes { count.min(text.len()) } else { utf8::offset(text, count) }
    }

    pub fn push_lower(self, out: &mut Vec<u8>, text: &[u8]) {
        if self == Self::Bytes {
            out.extend(text.iter().map(u8::to_ascii_lowercase))
        } else {
            utf8::push_lower(out, text)
        }
    }

    pub fn push_upper(self, out: &mut Vec<u8>, text: &[u8]) {
        if self == Self::Bytes {
            out.extend(text.iter().map(u8::to_ascii_uppercase))
        } else {
            utf8::push_upper(out, text)
        }
    }

    /// The form in which `IGNORECASE` compares.
    pub fn folded(self, text: &[u8]) -> Vec<u8> {
        let mut out = Vec::with_capacity(text.len());
        self.push_lower(&mut out, text);
        out
    }
}
