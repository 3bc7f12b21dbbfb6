//! Sets of characters. The ASCII part is a bit mask; the rest is worked out only if it is ever needed.

use std::sync::{Arc, OnceLock};

use regex_syntax::hir::{self, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange};

use super::ast::Node;
use super::{Lines, Options};
use crate::class::{Class, ranges_contain};
use crate::utf8;

const LOWER_CASE: u128 = ((1 << 26) - 1) << b'a';
const UPPER_CASE: u128 = LOWER_CASE >> 32;

#[derive(Clone, Debug)]
enum Part {
    Range(char, char),
    Class(Class, bool),
    Table(ClassUnicode),
}

#[derive(Debug)]
pub(super) struct Set {
    /// Which single bytes match. Those beyond ASCII do only in a byte locale, or when listed as raw bytes.
    table: [u64; 4],
    /// Whether characters of several bytes might match.
    pub multibyte: bool,
    parts: Vec<Part>,
    negated: bool,
    ignore_case: bool,
    wide: OnceLock<ClassUnicode>,
}

impl Set {
    #[inline]
    pub fn has_byte(&self, byte: u8) -> bool {
        self.table[usize::from(byte >> 6)] >> (byte & 63) & 1 == 1
    }

    /// The bytes that a match can start with.
    pub fn first_bytes(&self) -> [u64; 4] {
        let mut table = self.table;
        table[3] |= if self.multibyte { u64::MAX } else { 0 };
        table
    }

    /// The length of the character at `at` if it is in the set.
    #[inline]
    pub fn match_at(&self, subject: &[u8], at: usize) -> Option<usize> {
        let &byte = subject.get(at)?;
        if self.has_byte(byte) {
            Some(1)
        } else if byte >= 0xc2 && self.multibyte {
            self.match_wide(&subject[at..])
        } else {
            None
        }
    }

    fn match_wide(&self, text: &[u8]) -> Option<usize> {
        let (character, len) = utf8::decode(text);
        ranges_contain(self.wide(), character?).then_some(len)
    }

    fn wide(&self) -> &ClassUnicode {
        self.wide.get_or_init(|| {
            let mut all = ClassUnicode::new(self.parts.iter().filter_map(|part| match *part {
                Part::Range(low, high) => Some(ClassUnicodeRange::new(low, high)),
                _ => None,
            }));
            if self.ignore_case {
                all.case_fold_simple();
            }
            for part in &self.parts {
                match part {
                    Part::Range(..) => {}
                    Part::Table(table) => all.union(table),
                    Part::Class(class, false) => all.union(class.ranges()),
                    Part::Class(class, true) => {
                        let mut others = class.ranges().clone();
                        others.negate();
                        all.union(&others);
                    }
                }
            }
            if self.negated {
                all.negate();
            }
            all.difference(&ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]));
            all
        })
    }

    pub fn to_hir(&self) -> hir::Hir {
        let members = (0..=255).filter(|&byte| self.has_byte(byte));
        let bytes = ClassBytes::new(members.map(|byte| ClassBytesRange::new(byte, byte)));
        if !self.multibyte {
            return hir::Hir::class(hir::Class::Bytes(bytes));
        }
        let mut characters = self.wide().clone();
        let Some(ascii) = bytes.to_unicode_class() else {
            let classes = [hir::Class::Bytes(bytes), hir::Class::Unicode(characters)];
            return hir::Hir::alternation(classes.map(hir::Hir::class).into());
        };
        characters.union(&ascii);
        hir::Hir::class(hir::Class::Unicode(characters))
    }
}

pub(super) struct SetBuilder {
    options: Options,
    ascii: u128,
    high_bytes: u128,
    parts: Vec<Part>,
}

/// The bits from `low` to `high`, both under 128.
fn bits(low: u32, high: u32) -> u128 {
    (u128::MAX >> (127 - high)) & (u128::MAX << low)
}

impl SetBuilder {
    pub fn new(options: Options) -> Self {
        Self { options, ascii: 0, high_bytes: 0, parts: Vec::new() }
    }

    /// In a byte locale, characters up to U+00FF stand for bytes.
    pub fn add_range(&mut self, low: char, high: char) {
        if low.is_ascii() {
            self.ascii |= bits(low.into(), u32::from(high).min(127));
        }
        if high.is_ascii() {
        } else if !self.options.bytes {
            self.parts.push(Part::Range(low.max('\u{80}'), high));
        } else if let Ok(low) = u8::try_from(low) {
            self.add_high_bytes(low, u8::try_from(high).unwrap_or(u8::MAX));
        }
    }

    pub fn add_high_bytes(&mut self, low: u8, high: u8) {
        self.high_bytes |= bits(low.saturating_sub(128).into(), high.saturating_sub(128).into());
    }

    pub fn add_class(&mut self, class: Class, negated: bool, unicode: bool) {
        let cased = matches!(class, Class::Lower | Class::Upper);
        let class = if cased && self.options.ignore_case { Class::Alpha } else { class };
        self.ascii |= if negated { !class.ascii_mask() } else { class.ascii_mask() };
        if unicode && !self.options.bytes && !matches!(class, Class::Digit | Class::Xdigit) {
            self.parts.push(Part::Class(class, negated));
        } else if negated {
            self.add_range('\u{80}', char::MAX);
        }
    }

    pub fn add_table(&mut self, mut table: ClassUnicode, negated: bool) {
        if negated {
            table.negate();
        }
        let limit = if self.options.bytes { '\u{ff}' } else { '\x7f' };
        for range in table.iter().take_while(|range| range.start() <= limit) {
            self.add_range(range.start(), range.end().min(limit));
        }
        self.parts.push(Part::Table(table));
    }

    pub fn finish(self, negated: bool) -> Node {
        let Self { options, mut ascii, mut high_bytes, parts } = self;
        if options.ignore_case {
            ascii |= (ascii & LOWER_CASE) >> 32 | (ascii & UPPER_CASE) << 32;
        }
        if negated {
            ascii = !ascii;
            high_bytes = if options.bytes { !high_bytes } else { 0 };
        }
        match options.lines {
            Lines::Separate(byte) => ascii &= !(1 << (byte & 127)),
            Lines::Anchored(byte) if negated => ascii &= !(1 << (byte & 127)),
            _ => {}
        }
        Node::Set(Arc::new(Set {
            table: [ascii as u64, (ascii >> 64) as u64, high_bytes as u64, (high_bytes >> 64) as u64],
            multibyte: !options.bytes && (negated || !parts.is_empty()),
            parts,
            negated,
            ignore_case: options.ignore_case,
            wide: OnceLock::new(),
        }))
    }
}
