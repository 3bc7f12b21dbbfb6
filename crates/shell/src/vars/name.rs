//! Variable names, hashed and classified once, when the script is parsed.

use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::LazyLock;

use super::special::Special;
use crate::string::Str;

#[derive(Clone)]
pub struct Name {
    text: Str,
    hash: u32,
    pub special: Option<Special>,
}

static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

impl Name {
    pub fn new(text: &[u8]) -> Name {
        Name { text: Str::new(text), hash: HASHER.hash_one(text) as u32, special: Special::of(text) }
    }

    /// The name, if `text` is an identifier.
    pub fn parse(text: &[u8]) -> Option<Name> {
        is_identifier(text).then(|| Name::new(text))
    }

    pub fn text(&self) -> &Str {
        &self.text
    }
}

pub fn is_name_start(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

pub fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The length of the identifier that `text` starts with.
pub fn identifier_len(text: &[u8]) -> usize {
    match text.first() {
        Some(&first) if is_name_start(first) => text.iter().take_while(|&&byte| is_name_byte(byte)).count(),
        _ => 0,
    }
}

pub fn is_identifier(text: &[u8]) -> bool {
    !text.is_empty() && identifier_len(text) == text.len()
}

/// A name that the shell itself uses, hashed once for the life of the process.
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::vars::Name> =
            std::sync::LazyLock::new(|| $crate::vars::Name::new($text.as_bytes()));
        &*NAME
    }};
}
pub(crate) use name;

impl Deref for Name {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.text
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Name) -> bool {
        self.hash == other.hash && self.text == other.text
    }
}

impl Eq for Name {}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.hash);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// Hands a [`Name`]'s stored hash to the table, in both the high and the low bits.
#[derive(Default)]
pub struct Prehashed(u64);

impl Hasher for Prehashed {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(self.0 as u32 ^ u32::from(byte)));
    }

    #[inline]
    fn write_u32(&mut self, hash: u32) {
        self.0 = u64::from(hash) << 32 | u64::from(hash);
    }
}
