//! The POSIX character classes, as glibc defines them for C.UTF-8.

use std::sync::OnceLock;

use regex_syntax::hir::{self, ClassUnicode, ClassUnicodeRange, HirKind};

/// C's `isspace`. Rust's `is_ascii_whitespace` lacks the vertical tab.
#[inline]
pub const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// A class such as `[:alpha:]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the POSIX names")]
pub enum Class {
    Alnum,
    Alpha,
    Blank,
    Cntrl,
    Digit,
    Graph,
    Lower,
    Print,
    Punct,
    Space,
    Upper,
    Xdigit,
    /// What `\w` matches. It has no POSIX name.
    Word,
}

const SPACES: &str = r"[\t-\r \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000}]";
const LETTERS_AND_DIGITS: &str = r"[\p{Alphabetic}\p{Nd}]";
const PRINTABLE: &str = r"[^\p{Cc}\p{Cn}\x{2028}\x{2029}]";

impl Class {
    /// The class for the name between `[:` and `:]`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"alnum" => Self::Alnum,
            b"alpha" => Self::Alpha,
            b"blank" => Self::Blank,
            b"cntrl" => Self::Cntrl,
            b"digit" => Self::Digit,
            b"graph" => Self::Graph,
            b"lower" => Self::Lower,
            b"print" => Self::Print,
            b"punct" => Self::Punct,
            b"space" => Self::Space,
            b"upper" => Self::Upper,
            b"xdigit" => Self::Xdigit,
            _ => return None,
        })
    }

    /// Whether a byte is in the class in the C locale, where only ASCII is.
    #[inline]
    pub const fn contains_byte(self, byte: u8) -> bool {
        match self {
            Self::Alnum => byte.is_ascii_alphanumeric(),
            Self::Alpha => byte.is_ascii_alphabetic(),
            Self::Blank => matches!(byte, b' ' | b'\t'),
            Self::Cntrl => byte.is_ascii_control(),
            Self::Digit => byte.is_ascii_digit(),
            Self::Graph => byte.is_ascii_graphic(),
            Self::Lower => byte.is_ascii_lowercase(),
            Self::Print => matches!(byte, b' '..=b'~'),
            Self::Punct => byte.is_ascii_punctuation(),
            Self::Space => is_space(byte),
            Self::Upper => byte.is_ascii_uppercase(),
            Self::Xdigit => byte.is_ascii_hexdigit(),
            Self::Word => byte.is_ascii_alphanumeric() || byte == b'_',
        }
    }

    /// Whether a character is in the class.
    #[inline]
    pub fn contains(self, character: char) -> bool {
        if character.is_ascii() {
            self.contains_byte(character as u8)
        } else {
            ranges_contain(self.ranges(), character)
        }
    }

    /// Bit `n` is set if ASCII character `n` is in the class.
    pub(crate) fn ascii_mask(self) -> u128 {
        static MASKS: [OnceLock<u128>; 13] = [const { OnceLock::new() }; 13];
        *MASKS[self as usize]
            .get_or_init(|| (0..128).filter(|&byte| self.contains_byte(byte)).fold(0, |mask, byte| mask | 1 << byte))
    }

    pub(crate) fn ranges(self) -> &'static ClassUnicode {
        static TABLES: [OnceLock<ClassUnicode>; 13] = [const { OnceLock::new() }; 13];
        TABLES[self as usize].get_or_init(|| parse_ranges(&self.definition()).unwrap_or_else(ClassUnicode::empty))
    }

    fn definition(self) -> String {
        match self {
            Self::Alnum => LETTERS_AND_DIGITS.into(),
            Self::Alpha => format!("[{LETTERS_AND_DIGITS}--0-9]"),
            Self::Blank => format!(r"[{SPACES}--[\n-\r\x{{2028}}\x{{2029}}]]"),
            Self::Cntrl => r"[\p{Cc}\x{2028}\x{2029}]".into(),
            Self::Digit => "[0-9]".into(),
            Self::Graph => format!("[{PRINTABLE}--{SPACES}]"),
            Self::Lower => r"\p{Lowercase}".into(),
            Self::Print => PRINTABLE.into(),
            Self::Punct => format!("[{PRINTABLE}--{SPACES}--{LETTERS_AND_DIGITS}]"),
            Self::Space => SPACES.into(),
            Self::Upper => r"[\p{Uppercase}\p{Lt}]".into(),
            Self::Xdigit => "[0-9A-Fa-f]".into(),
            Self::Word => r"\w".into(),
        }
    }
}

/// The characters of one class in `regex-syntax`'s notation.
pub(crate) fn parse_ranges(definition: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(definition).ok()?.into_kind() {
        HirKind::Class(hir::Class::Unicode(ranges)) => Some(ranges),
        HirKind::Literal(literal) => {
            crate::utf8::decode(&literal.0).0.map(|only| ClassUnicode::new([ClassUnicodeRange::new(only, only)]))
        }
        _ => None,
    }
}

pub(crate) fn ranges_contain(class: &ClassUnicode, character: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < character)).is_some_and(|range| range.start() <= character)
}
