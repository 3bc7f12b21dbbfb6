//! A list of words too long for Aho-Corasick, whose construction cannot be interrupted.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Error;
use crate::interrupt;

/// About how many bytes are hashed between two looks for an interruption.
const PATIENCE: usize = 1 << 16;

/// At each place, it looks up the lengths of the words that begin like the text there.
pub(super) struct Dictionary {
    words: HashSet<Box<[u8]>>,
    /// Longest first.
    lengths: Vec<usize>,
    /// For the first bytes of each word, a bit for its length modulo 64.
    beginnings: HashMap<u64, u64>,
    beginning_len: usize,
    ignore_case: bool,
}

fn length_bit(len: usize) -> u64 {
    1 << (len % 64)
}

impl Dictionary {
    pub fn new<'a>(words: impl Iterator<Item = &'a [u8]> + Clone, ignore_case: bool) -> Result<Self, Error> {
        let mut dictionary = Self {
            words: HashSet::with_capacity_and_hasher(words.clone().count(), Default::default()),
            lengths: Vec::new(),
            beginnings: HashMap::default(),
            beginning_len: words.clone().map(<[u8]>::len).fold(size_of::<u64>(), usize::min),
            ignore_case,
        };
        let mut lengths = BTreeSet::new();
        for word in words {
            if interrupt::requested() {
                return Err(Error::TooComplex);
            }
            lengths.insert(word.len());
            *dictionary.beginnings.entry(dictionary.beginning(word)).or_default() |= length_bit(word.len());
            dictionary.words.insert(if ignore_case { word.to_ascii_lowercase().into() } else { word.into() });
        }
        dictionary.lengths.extend(lengths.into_iter().rev());
        Ok(dictionary)
    }

    /// Always without case, since it only filters.
    fn beginning(&self, text: &[u8]) -> u64 {
        text[..self.beginning_len].iter().fold(0, |packed, byte| packed << 8 | u64::from(byte | 0x20))
    }

    /// The leftmost and longest word that `fits`. Once interrupted, it finds none.
    pub fn find(&self, subject: &[u8], start: usize, fits: impl Fn(&Range<usize>) -> bool) -> Option<Range<usize>> {
        let (mut folded, mut work) = (Vec::new(), 0);
        for at in start..=subject.len().checked_sub(self.beginning_len)? {
            if work > PATIENCE {
                work = 0;
                if interrupt::requested() {
                    return None;
                }
            }
            work += self.lengths.len();
            let Some(bits) = self.beginnings.get(&self.beginning(&subject[at..])) else { continue };
            let spans = self.lengths.iter().filter(|&&len| bits & length_bit(len) != 0).map(|len| at..at + len);
            for span in spans.filter(|span| span.end <= subject.len() && fits(span)) {
                work += span.len();
                let mut word = &subject[span.clone()];
                if self.ignore_case {
                    word.clone_into(&mut folded);
                    folded.make_ascii_lowercase();
                    word = &folded;
                }
                if self.words.contains(word) {
                    return Some(span);
                }
            }
        }
        None
    }
}
