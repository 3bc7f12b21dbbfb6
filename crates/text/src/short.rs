//! Short strings that live inside the value that holds them.

use std::ops::Deref;

use crate::scan::padded;

/// Up to 16 bytes that do not end in NUL, and then zeros.
///
/// With a length beside them, or unaligned, an enum around them would be copied in odd pieces. That stalls the processor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Short([u8; Self::CAPACITY]);

impl Short {
    /// The most bytes that it holds.
    pub const CAPACITY: usize = size_of::<u128>();
    /// No bytes.
    pub const EMPTY: Self = Self([0; _]);

    /// `text`, if it fits.
    #[inline]
    pub fn new(text: &[u8]) -> Option<Self> {
        (text.len() <= Self::CAPACITY && text.last() != Some(&0)).then(|| Self(padded(text)))
    }

    /// As [`new`](Self::new) for the first `len` bytes of `text`. It is quicker if more follow.
    #[inline(always)]
    pub fn prefix(text: &[u8], len: usize) -> Option<Self> {
        match (text.first_chunk(), len) {
            (Some(window), 1..=Self::CAPACITY) if text[len - 1] != 0 => {
                Some(Self((u128::from_le_bytes(*window) & (u128::MAX >> (8 * (Self::CAPACITY - len)))).to_le_bytes()))
            }
            _ => Self::new(text.get(..len)?),
        }
    }

    /// These bytes and then `more`, if they fit.
    #[inline]
    pub fn join(self, more: &[u8]) -> Option<Self> {
        let (len, tail) = (self.len(), Self::new(more)?);
        let shifted = tail.number().unbounded_shl(8 * len as u32);
        (len + more.len() <= Self::CAPACITY).then(|| Self((self.number() | shifted).to_le_bytes()))
    }

    /// Whether every byte is ASCII.
    #[inline]
    pub fn is_ascii(self) -> bool {
        self.number() & u128::from_ne_bytes([0x80; _]) == 0
    }

    #[inline(always)]
    fn number(self) -> u128 {
        u128::from_le_bytes(self.0)
    }
}

impl Deref for Short {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.0[..Self::CAPACITY - self.number().leading_zeros() as usize / 8]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_exactly_what_fits_however_it_was_made() {
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..50_000 {
            let all: Vec<_> = (0..random.usize(..40)).map(|_| [0, 1, b'a', b'a', 0xff][random.usize(..5)]).collect();
            let text = &all[..random.usize(..=all.len())];
            let short = Short::new(text);
            assert_eq!(short.as_deref(), Some(text).filter(|text| text.len() <= 16 && !text.ends_with(&[0])));
            assert_eq!(Short::prefix(&all, text.len()), short);
            assert!(short.is_none_or(|short| short.is_ascii() == text.is_ascii()));
            let (head, tail) = text.split_at(random.usize(..=text.len()));
            assert!(Short::new(head).is_none_or(|head| head.join(tail) == short));
        }
    }
}
