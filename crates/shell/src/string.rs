//! The shell's byte string: short ones live inline, long ones are shared until written.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_text::short::Short;
use sunaba_text::utf8::first_len;

#[derive(Clone)]
pub struct Shared {
    bytes: Vec<u8>,
    /// Remembered so that `${#s}` and `${s:i:1}` need not scan.
    ascii: bool,
}

/// Bytes that are cheap to clone and to append to.
#[derive(Clone)]
pub enum Str {
    Inline(Short),
    Shared(Arc<Shared>),
}

impl Str {
    pub const EMPTY: Str = Str::Inline(Short::EMPTY);

    #[inline]
    pub fn new(bytes: &[u8]) -> Str {
        Short::new(bytes).map_or_else(|| Str::share(bytes.to_vec()), Str::Inline)
    }

    fn share(bytes: Vec<u8>) -> Str {
        Str::Shared(Arc::new(Shared { ascii: bytes.is_ascii(), bytes }))
    }

    pub fn concat(pieces: &[&[u8]]) -> Str {
        let mut builder = Builder::default();
        pieces.iter().for_each(|piece| builder.push(piece));
        builder.take()
    }

    pub fn join<T: Deref<Target = [u8]>>(items: &[T], separator: &[u8]) -> Str {
        let mut builder = Builder::default();
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                builder.push(separator);
            }
            builder.push(item);
        }
        builder.take()
    }

    #[inline]
    pub fn is_ascii(&self) -> bool {
        match self {
            Str::Inline(inline) => inline.is_ascii(),
            Str::Shared(shared) => shared.ascii,
        }
    }

    /// Amortised constant time per byte while nothing else shares the string.
    pub fn append(&mut self, more: &[u8]) {
        match self {
            Str::Inline(inline) => {
                *self = inline.join(more).map_or_else(|| Str::share([&inline[..], more].concat()), Str::Inline);
            }
            Str::Shared(shared) => {
                let shared = Arc::make_mut(shared);
                shared.ascii &= more.is_ascii();
                shared.bytes.extend_from_slice(more);
            }
        }
    }
}

impl Default for Str {
    fn default() -> Str {
        Str::EMPTY
    }
}

impl Deref for Str {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Str::Inline(inline) => inline,
            Str::Shared(shared) => &shared.bytes,
        }
    }
}

impl AsRef<[u8]> for Str {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Borrow<[u8]> for Str {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl From<Vec<u8>> for Str {
    fn from(bytes: Vec<u8>) -> Str {
        Short::new(&bytes).map_or_else(|| Str::share(bytes), Str::Inline)
    }
}

impl From<String> for Str {
    fn from(text: String) -> Str {
        text.into_bytes().into()
    }
}

impl From<&str> for Str {
    fn from(text: &str) -> Str {
        Str::new(text.as_bytes())
    }
}

impl From<i64> for Str {
    fn from(number: i64) -> Str {
        Str::new(itoa::Buffer::new().format(number).as_bytes())
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Str) -> bool {
        match (self, other) {
            (Str::Inline(left), Str::Inline(right)) => left == right,
            _ => **self == **other,
        }
    }
}

impl Eq for Str {}

impl PartialEq<str> for Str {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        **self == *other.as_bytes()
    }
}

impl PartialEq<&str> for Str {
    #[inline]
    fn eq(&self, other: &&str) -> bool {
        **self == *other.as_bytes()
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Str) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Str {
    fn cmp(&self, other: &Str) -> Ordering {
        (**self).cmp(&**other)
    }
}

impl Hash for Str {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.as_bstr(), f)
    }
}

impl fmt::Debug for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_bstr(), f)
    }
}

/// Builds a [`Str`], allocating only once it outgrows the inline form.
#[derive(Default)]
pub struct Builder {
    inline: Short,
    spilled: Vec<u8>,
}

impl Builder {
    #[inline]
    pub fn push(&mut self, more: &[u8]) {
        // A spill always moves at least one byte, so an empty `spilled` means that there has been none.
        if self.spilled.is_empty() {
            if let Some(joined) = self.inline.join(more) {
                self.inline = joined;
                return;
            }
            self.spilled.reserve((Short::CAPACITY + more.len()).max(64));
            self.spilled.extend_from_slice(&self.inline);
        }
        self.spilled.extend_from_slice(more);
    }

    /// The string so far; the builder starts again.
    #[inline]
    pub fn take(&mut self) -> Str {
        let inline = std::mem::take(&mut self.inline);
        if self.spilled.is_empty() { Str::Inline(inline) } else { Str::share(std::mem::take(&mut self.spilled)) }
    }
}

impl Deref for Builder {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        if self.spilled.is_empty() { &self.inline } else { &self.spilled }
    }
}

/// The number that `text` spells in its one shortest form: no plus sign, blank or leading zero.
#[inline]
pub fn canonical_integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = match text {
        [b'0'] => return Some(0),
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    if !matches!(digits.first(), Some(b'1'..=b'9')) || digits.len() > 18 {
        return None;
    }
    let mut number = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number * 10 + i64::from(digit - b'0');
    }
    Some(if negative { -number } else { number })
}

/// A decimal number as builtins accept one: an optional sign, and blanks around it.
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    canonical_integer(text).or_else(|| {
        let text = text.trim_ascii_start().trim_end_with(|c| c == ' ' || c == '\t');
        std::str::from_utf8(text).ok()?.parse().ok()
    })
}

/// The characters of `text`, or its bytes where the locale is not UTF-8.
pub fn characters(mut text: &[u8], utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (first, rest) = text.split_at_checked(if utf8 { first_len(text).max(1) } else { 1 })?;
        text = rest;
        Some(first)
    })
}
