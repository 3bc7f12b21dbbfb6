//! Strings that need no allocation while they are short, as most keys and values are.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

const INLINE: usize = size_of::<u128>();

/// An immutable UTF-8 string that is cheap to clone.
#[derive(Clone)]
pub(crate) struct Str(Repr);

/// A string is inline exactly when it can be, so that two short ones compare as numbers.
#[derive(Clone)]
enum Repr {
    Inline(Padded),
    Fixed(Rc<str>),
    /// It has room to grow.
    Growing(Rc<String>),
}

/// A text that does not end in NUL, and then zeros. With a length beside it, or unaligned, every copy of a value would
/// go in odd pieces, which stall the processor.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(align(8))]
struct Padded([u8; INLINE]);

impl Str {
    /// Decodes bytes, replacing what is not UTF-8.
    pub fn lossy(bytes: &[u8]) -> Self {
        sunaba_text::utf8::text(bytes).as_ref().into()
    }

    /// The first `len` bytes of `text`, if they are a few ASCII characters and more follow: all are then read at once.
    #[inline(always)]
    pub fn short_ascii(text: &[u8], len: usize) -> Option<Self> {
        const HIGH_BITS: u128 = u128::from_ne_bytes([0x80; INLINE]);
        let window = text.first_chunk::<INLINE>()?;
        window.get(len.checked_sub(1)?).filter(|&&last| last != 0)?;
        let number = u128::from_le_bytes(*window) & (u128::MAX >> (8 * (INLINE - len)));
        (number & HIGH_BITS == 0).then_some(Self(Repr::Inline(Padded(number.to_le_bytes()))))
    }

    #[inline]
    fn inline(text: &str) -> Option<Self> {
        let fits = text.len() <= INLINE && !text.ends_with('\0');
        fits.then(|| Self(Repr::Inline(Padded(sunaba_text::scan::padded(text.as_bytes())))))
    }

    /// Appends, in place if nothing else holds this string.
    pub fn push(&mut self, tail: &str) {
        if let Repr::Growing(shared) = &mut self.0
            && shared.len() > INLINE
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
            Repr::Inline(Padded(bytes)) => {
                let len = INLINE - u128::from_le_bytes(*bytes).leading_zeros() as usize / 8;
                // SAFETY: this file fills the variant only with ASCII or with all of a `str`, and only NULs are cut off.
                unsafe { std::str::from_utf8_unchecked(&bytes[..len]) }
            }
            Repr::Fixed(text) => text,
            Repr::Growing(text) => text,
        }
    }
}

impl From<&str> for Str {
    #[inline]
    fn from(text: &str) -> Self {
        Self::inline(text).unwrap_or_else(|| Self(Repr::Fixed(text.into())))
    }
}

impl From<String> for Str {
    fn from(text: String) -> Self {
        Self::inline(&text).unwrap_or_else(|| Self(Repr::Growing(Rc::new(text))))
    }
}

impl Default for Str {
    #[inline]
    fn default() -> Self {
        Self(Repr::Inline(Padded::default()))
    }
}

impl PartialEq for Str {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Inline(a), Repr::Inline(b)) => a == b,
            (Repr::Inline(_), _) | (_, Repr::Inline(_)) => false,
            _ => **self == **other,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_the_same_however_it_was_made() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let pieces: Vec<_> = (0..random.usize(..20)).map(|_| ["a", "b", "\0", "é"][random.usize(..4)]).collect();
            let (text, mut built) = (pieces.concat(), Str::default());
            pieces.iter().for_each(|piece| built.push(piece));
            let short = Str::short_ascii(format!("{text}{:x<16}", "").as_bytes(), text.len());
            for other in [Str::from(&*text), Str::from(text.clone()), built.clone()].into_iter().chain(short) {
                assert!(*other == *text && other == built, "{text:?}");
            }
        }
    }
}
