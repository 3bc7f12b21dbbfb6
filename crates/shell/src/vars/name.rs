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
    /// The bytes themselves if they fit, so that comparing keys is enough; or else their hash, marked `LONG`.
    key: u64,
    pub special: Option<Special>,
    /// None of bash's own names begins in lower case, and most that a script makes up do.
    pub may_be_builtin: bool,
}

const LONG: u64 = 1 << 63;

static HASHER: LazyLock<foldhash::fast::RandomState> = LazyLock::new(Default::default);

impl Name {
    pub fn new(text: &[u8]) -> Name {
        let pack = || text.iter().fold(1, |key, &byte| key << 8 | u64::from(byte));
        let key = if text.len() < 8 { pack() } else { HASHER.hash_one(text) | LONG };
        let may_be_builtin = text.first().is_some_and(|first| !first.is_ascii_lowercase());
        Name { text: Str::new(text), key, special: may_be_builtin.then(|| Special::of(text)).flatten(), may_be_builtin }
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
        self.key == other.key && (self.key & LONG == 0 || same_text(self, other))
    }
}

/// Out of line, which keeps the comparison of short names small enough to inline.
#[inline(never)]
fn same_text(left: &Name, right: &Name) -> bool {
    left.text == right.text
}

impl Eq for Name {}

impl Hash for Name {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.key);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// Spreads a [`Name`]'s key over all the bits, with one multiplication.
#[derive(Default)]
pub struct Prehashed(u64);

impl Hasher for Prehashed {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(self.0 ^ u64::from(byte)));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }
}
