//! Strings that need no allocation while they are short, as most keys and values are.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use sunaba_text::short::Short;

/// An immutable UTF-8 string that is cheap to clone.
#[derive(Clone)]
pub(crate) struct Str(Repr);

/// A string is inline exactly when it can be, so that two short ones compare as numbers.
#[derive(Clone)]
enum Repr {
    Inline(Short),
    Fixed(Rc<str>),
    /// It has room to grow.
    Growing(Rc<String>),
}

impl Str {
    /// Decodes bytes, replacing what is not UTF-8.
    pub fn lossy(bytes: &[u8]) -> Self {
        sunaba_text::utf8::text(bytes).as_ref().into()
    }

    /// The first `len` bytes of `text`, if they are a few ASCII characters.
    #[inline(always)]
    pub fn short_ascii(text: &[u8], len: usize) -> Option<Self> {
        Short::prefix(text, len).filter(|short| short.is_ascii()).map(Repr::Inline).map(Self)
    }

    #[inline]
    fn inline(text: &str) -> Option<Self> {
        Short::new(text.as_bytes()).map(Repr::Inline).map(Self)
    }

    /// Appends, in place if nothing else holds this string.
    pub fn push(&mut self, tail: &str) {
        if let Repr::Growing(shared) = &mut self.0
            && shared.len() > Short::CAPACITY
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
            // SAFETY: this file fills the variant only with ASCII or with all the bytes of a `str`.
            Repr::Inline(bytes) => unsafe { std::str::from_utf8_unchecked(bytes) },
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
        Self(Repr::Inline(Short::EMPTY))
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
