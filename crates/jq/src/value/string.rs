//! Strings that need no allocation while they are short, as most keys and values are.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

const INLINE: usize = 22;

/// An immutable UTF-8 string that is cheap to clone.
#[derive(Clone)]
pub(crate) struct Str(Repr);

/// A string is inline exactly when it fits, and is then padded with zeros, so that equality compares whole buffers.
#[derive(Clone)]
enum Repr {
    Inline { len: u8, bytes: [u8; INLINE] },
    Shared(Rc<String>),
}

impl Str {
    /// Decodes bytes, replacing what is not UTF-8.
    pub fn lossy(bytes: &[u8]) -> Self {
        if bytes.len() <= INLINE && bytes.is_ascii() {
            return Self::inline(bytes);
        }
        sunaba_text::utf8::text(bytes).as_ref().into()
    }

    /// `text` must be UTF-8 and fit.
    #[inline]
    fn inline(text: &[u8]) -> Self {
        let mut bytes = [0; INLINE];
        bytes[..text.len()].copy_from_slice(text);
        Self(Repr::Inline { len: text.len() as u8, bytes })
    }

    /// Appends, in place if nothing else holds this string.
    pub fn push(&mut self, tail: &str) {
        if let Repr::Inline { len, bytes } = &mut self.0
            && let Some(room) = bytes[usize::from(*len)..].get_mut(..tail.len())
        {
            room.copy_from_slice(tail.as_bytes());
            *len += tail.len() as u8;
        } else if let Repr::Shared(shared) = &mut self.0
            && let Some(owned) = Rc::get_mut(shared)
        {
            owned.push_str(tail);
        } else {
            *self = [&**self, tail].concat().into();
        }
    }
}

impl Deref for Str {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            // SAFETY: `inline` and `push` fill this variant only with ASCII or with all the bytes of a `str`.
            Repr::Inline { len, bytes } => unsafe { std::str::from_utf8_unchecked(&bytes[..usize::from(*len)]) },
            Repr::Shared(text) => text,
        }
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Self {
        if text.len() <= INLINE { Self::inline(text.as_bytes()) } else { Self(Repr::Shared(Rc::new(text.to_owned()))) }
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        if text.len() <= INLINE { Self::inline(text.as_bytes()) } else { Self(Repr::Shared(Rc::new(text))) }
    }
}

impl Default for Str {
    fn default() -> Self {
        Self::inline(b"")
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Inline { len: a, bytes: x }, Repr::Inline { len: b, bytes: y }) => a == b && x == y,
            (Repr::Shared(a), Repr::Shared(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Str {}

impl Ord for Str {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(&**other)
    }
}

impl PartialOrd for Str {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl std::hash::Hash for Str {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
