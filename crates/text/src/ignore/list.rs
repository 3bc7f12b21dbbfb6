//! Many path globs, matched at once.

use globset::{Candidate, Glob, GlobBuilder, GlobSet};

use crate::interrupt;

const MAX_LENGTH: usize = 32 << 10;
/// A set cannot be interrupted while it compiles, and has a size limit, so a long list is several sets.
const SET_LENGTH: usize = 4096;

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
}

/// Globs, each with a value. A match costs about the same however many there are.
pub struct GlobList<T> {
    sets: Vec<(GlobSet, Vec<T>)>,
}

impl<T> Default for GlobList<T> {
    fn default() -> Self {
        Self { sets: Vec::new() }
    }
}

impl<T> GlobList<T> {
    /// Compiles `globs`, and gives `refuse` the value of each that cannot be compiled, with the reason.
    pub fn new(globs: Vec<(PathGlob, T)>, mut refuse: impl FnMut(T, String)) -> Self {
        let (mut list, mut globs) = (Self::default(), globs.into_iter());
        while globs.len() > 0 {
            list.compile(globs.by_ref().take(SET_LENGTH).collect(), &mut refuse);
        }
        list
    }

    fn compile(&mut self, mut globs: Vec<(PathGlob, T)>, refuse: &mut impl FnMut(T, String)) {
        if interrupt::requested() {
            return;
        }
        match GlobSet::new(globs.iter().map(|(glob, _)| &glob.0)) {
            Ok(set) => self.sets.push((set, globs.into_iter().map(|(_, value)| value).collect())),
            // One glob is at fault, or all are too large together. Halving settles both.
            Err(_) if globs.len() > 1 => {
                let later = globs.split_off(globs.len() / 2);
                self.compile(globs, refuse);
                self.compile(later, refuse);
            }
            Err(error) => globs.into_iter().for_each(|(_, value)| refuse(value, error.kind().to_string())),
        }
    }

    /// The values, in order.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.sets.iter().flat_map(|(_, values)| values)
    }

    /// Whether there are no globs.
    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// The value of the last glob that matches `path`, among those that `applies` accepts.
    pub fn last_match(&self, path: &[u8], applies: impl Fn(&T) -> bool) -> Option<&T> {
        if self.is_empty() {
            return None;
        }
        let path = Candidate::from_bytes(path);
        self.sets.iter().rev().find_map(|(set, values)| {
            set.matches_candidate(&path).into_iter().map(|index| &values[index]).rfind(|value| applies(value))
        })
    }
}
