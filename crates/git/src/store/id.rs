//! Object ids, kinds and file modes.

use std::fmt;

use crate::error::Result;
use crate::text::Put;

/// SHA-1 that refuses data made to collide, as git's does.
pub struct Hasher(gix_hash::Hasher);

impl Hasher {
    pub fn starting_with(data: &[u8]) -> Self {
        let mut hasher = Self(gix_hash::hasher(gix_hash::Kind::Sha1));
        hasher.update(data);
        hasher
    }

    pub fn update(&mut self, data: &[u8]) {
        self.0.update(data);
    }

    pub fn finish(self) -> Result<Id> {
        let digest = self.0.try_finalize().ok().and_then(|digest| Id::from_bytes(digest.as_bytes()));
        digest.ok_or_else(|| fatal!("SHA-1 appears to be part of a collision attack"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub [u8; 20]);

impl Id {
    pub const NULL: Self = Self([0; 20]);
    pub const EMPTY_TREE: Self =
        Self(*b"\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04");
    pub const EMPTY_BLOB: Self =
        Self(*b"\xe6\x9d\xe2\x9b\xb2\xd1\xd6\x43\x4b\x8b\x29\xae\x77\x5a\xd8\xc2\xe4\x8c\x53\x91");

    /// The id that an object would have.
    pub fn of(kind: Kind, data: &[u8]) -> Result<Self> {
        let mut hasher = Hasher::starting_with(&kind.header(data.len() as u64));
        hasher.update(data);
        hasher.finish()
    }

    /// The plain SHA-1 of `data`, as files end with it.
    pub fn checksum(data: &[u8]) -> Result<Self> {
        Hasher::starting_with(data).finish()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.first_chunk().copied().map(Self)
    }

    pub fn parse(hex: &[u8]) -> Option<Self> {
        Self::from_prefix(hex).filter(|_| hex.len() == 40)
    }

    /// The lowest id that starts with these digits.
    pub fn from_prefix(hex: &[u8]) -> Option<Self> {
        let mut id = Self::NULL;
        for (at, &digit) in hex.iter().enumerate() {
            *id.0.get_mut(at / 2)? |= ((digit as char).to_digit(16)? as u8) << (4 - at % 2 * 4);
        }
        Some(id)
    }

    pub fn is_null(self) -> bool {
        self == Self::NULL
    }

    /// How many leading digits two ids share.
    pub fn shared_digits(self, other: Self) -> usize {
        let at = self.0.iter().zip(other.0).position(|(a, b)| *a != b);
        at.map_or(40, |at| at * 2 + usize::from((self.0[at] ^ other.0[at]) < 16))
    }

    fn digits(self) -> [u8; 40] {
        std::array::from_fn(|at| b"0123456789abcdef"[usize::from(self.0[at / 2] >> (4 - at % 2 * 4) & 15)])
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&String::from_utf8_lossy(&self.digits()))
    }
}

impl Put for Id {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend(self.digits());
    }
}

/// The values are those of a pack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Commit = 1,
    Tree = 2,
    Blob = 3,
    Tag = 4,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Commit, Self::Tree, Self::Blob, Self::Tag];

    pub fn name(self) -> &'static str {
        ["commit", "tree", "blob", "tag"][self as usize - 1]
    }

    pub fn parse(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name().as_bytes() == name)
    }

    pub fn header(self, size: u64) -> Vec<u8> {
        cat!(self, " ", size, "\0")
    }
}

impl Put for Kind {
    fn put(&self, out: &mut Vec<u8>) {
        self.name().put(out);
    }
}

/// What a tree says that an entry is. It prints as six octal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mode {
    #[default]
    Absent = 0,
    Tree = 0o040_000,
    File = 0o100_644,
    Executable = 0o100_755,
    Link = 0o120_000,
    Submodule = 0o160_000,
}

impl Mode {
    pub fn from_bits(bits: u32) -> Self {
        match bits & 0o170_000 {
            0 => Self::Absent,
            0o040_000 => Self::Tree,
            0o100_000 if bits & 0o100 != 0 => Self::Executable,
            0o100_000 => Self::File,
            0o120_000 => Self::Link,
            _ => Self::Submodule,
        }
    }

    pub fn parse(octal: &[u8]) -> Option<Self> {
        let digit = |bits: u32, digit: &u8| matches!(digit, b'0'..=b'7').then(|| bits << 3 | u32::from(digit & 7));
        octal.iter().try_fold(0, digit).map(Self::from_bits)
    }

    pub fn exists(self) -> bool {
        self != Self::Absent
    }

    pub fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    pub fn is_same_type(self, other: Self) -> bool {
        self == other || (self.is_regular() && other.is_regular())
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Tree => Kind::Tree,
            Self::Submodule => Kind::Commit,
            _ => Kind::Blob,
        }
    }
}

impl Put for Mode {
    fn put(&self, out: &mut Vec<u8>) {
        format!("{:06o}", *self as u32).put(out);
    }
}

/// What stands at a path: a mode and an object. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version {
    pub mode: Mode,
    pub id: Id,
}

impl Version {
    pub const ABSENT: Self = Self { mode: Mode::Absent, id: Id::NULL };

    pub fn exists(self) -> bool {
        self.mode.exists()
    }
}
