//! Many path globs, matched at once.
//!
//! One `GlobSet` of thousands of patterns with stars needs memory by the square of their number. So one search finds the
//! globs whose literal text is in the path, and only those are compiled and tried.

use std::collections::HashMap;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use globset::{Candidate, Glob, GlobBuilder, GlobSet};

use crate::interrupt;

const MAX_LENGTH: usize = 32 << 10;

/// A glob over a relative path, with braces and `**`, in which `*` stops at a slash.
pub struct PathGlob(Glob);

impl PathGlob {
    /// Parses `pattern`, or says what is wrong with it.
    pub fn new(pattern: &str, ignore_case: bool) -> Result<Self, String> {
        if pattern.len() > MAX_LENGTH {
            return Err("too long".into());
        }
        let mut builder = GlobBuilder::new(pattern);
        builder.literal_separator(true).backslash_escape(true).allow_unclosed_class(true).case_insensitive(ignore_case);
        builder.build().map(Self).map_err(|error| error.kind().to_string())
    }

    /// Pieces of text that every match holds. All from the first bracket or brace to the last is passed over.
    fn literals(&self) -> Vec<String> {
        let (mut literals, mut literal, mut rest) = (Vec::new(), String::new(), self.0.glob().chars());
        while let Some(next) = rest.next() {
            match next {
                '\\' => literal.extend(rest.next()),
                // `**/` may match nothing, so a slash is not certain.
                '*' | '?' | '/' => literals.push(std::mem::take(&mut literal)),
                '[' | '{' => {
                    literals.push(std::mem::take(&mut literal));
                    let text = rest.as_str();
                    rest = text[text.rfind([']', '}']).map_or(0, |last| last + 1)..].chars();
                }
                _ => literal.push(next),
            }
        }
        literals.push(literal);
        literals.retain(|literal| !literal.is_empty());
        literals
    }

    /// A set of one, which matches a plain name or an extension without a regex.
    fn compile(&self) -> Result<GlobSet, String> {
        GlobSet::new([&self.0]).map_err(|error| error.kind().to_string())
    }
}

struct Entry<T> {
    glob: PathGlob,
    matcher: OnceLock<GlobSet>,
    value: T,
}

/// Globs, each with a value. A match costs about the same however many there are.
pub struct GlobList<T> {
    entries: Vec<Entry<T>>,
    /// Finds literals, each of which has the entries that need it at the same place in `needing`.
    finder: Option<AhoCorasick>,
    needing: Vec<Vec<usize>>,
    /// The entries that any path may match.
    always: Vec<usize>,
}

impl<T> Default for GlobList<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), finder: None, needing: Vec::new(), always: Vec::new() }
    }
}

impl<T> GlobList<T> {
    /// Indexes `globs`, and gives `refuse` the value of each that cannot be compiled, with the reason.
    pub fn new(globs: Vec<(PathGlob, T)>, mut refuse: impl FnMut(T, String)) -> Self {
        let mut list = Self::default();
        for (glob, value) in globs {
            // Only a range between wide characters, whose bytes may run backwards, parses and then fails.
            let may_fail = !glob.0.glob().is_ascii() && glob.0.glob().contains('[') && !interrupt::requested();
            match may_fail.then(|| glob.compile()) {
                Some(Err(reason)) => refuse(value, reason),
                _ => list.entries.push(Entry { glob, matcher: OnceLock::new(), value }),
            }
        }
        list.index();
        list
    }

    /// Files each entry under the rarest of its literals.
    fn index(&mut self) {
        let literals: Vec<_> = self.entries.iter().map(|entry| entry.glob.literals()).collect();
        let mut counts: HashMap<&str, usize> = HashMap::new();
        literals.iter().flatten().for_each(|literal| *counts.entry(literal).or_default() += 1);
        let mut needing: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, own) in literals.iter().enumerate() {
            match own.iter().min_by_key(|literal| (counts[literal.as_str()], usize::MAX - literal.len())) {
                Some(literal) => needing.entry(literal).or_default().push(index),
                None => self.always.push(index),
            }
        }
        if needing.is_empty() {
            return;
        }
        match AhoCorasick::builder().ascii_case_insensitive(true).build(needing.keys()) {
            Ok(finder) => (self.finder, self.needing) = (Some(finder), needing.into_values().collect()),
            Err(_) => self.always = (0..self.entries.len()).collect(),
        }
    }

    /// The values, in order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.entries.iter().map(|entry| &entry.value)
    }

    /// Whether there are no globs.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The value of the last glob that matches `path`, among those that `applies` accepts.
    pub fn last_match(&self, path: &[u8], applies: impl Fn(&T) -> bool) -> Option<&T> {
        let hits = self.finder.iter().flat_map(|finder| finder.find_overlapping_iter(path));
        let mut found: Vec<_> = hits.map(|hit| hit.pattern().as_usize()).collect();
        found.sort_unstable();
        found.dedup();
        let mut candidates: Vec<_> =
            found.iter().flat_map(|&literal| &self.needing[literal]).chain(&self.always).collect();
        candidates.sort_unstable();
        let path = Candidate::from_bytes(path);
        let matches = |entry: &&Entry<T>| {
            applies(&entry.value)
                && entry.matcher.get_or_init(|| entry.glob.compile().unwrap_or_default()).is_match_candidate(&path)
        };
        let entries = candidates.into_iter().rev().map(|&index| &self.entries[index]);
        entries.take_while(|_| !interrupt::requested()).find(matches).map(|entry| &entry.value)
    }
}
