//! Which paths of an overlay git would ignore, by the rules as the sandbox has them.

use std::collections::HashMap;

use sunaba_text::ignore::{Dialect, Rules};
use sunaba_vfs::{FileSystem, path};

/// Larger files of rules are passed over, so that what they cover is shown.
const MAX_RULES_BYTES: u64 = 1 << 20;

struct Directory {
    is_ignored: bool,
    /// The weaker rules first.
    rules: Vec<Rules>,
}

pub(super) struct Ignored<'a> {
    fs: &'a FileSystem,
    target: &'a [u8],
    /// By path from the overlay's root.
    directories: HashMap<Vec<u8>, Directory>,
}

/// The directories that hold `path`, the innermost first, each with the rest of the path.
fn holders(path: &[u8]) -> impl DoubleEndedIterator<Item = (&[u8], &[u8])> {
    let slashes = (0..path.len()).rev().filter(|&at| path[at] == b'/');
    slashes.map(|at| (&path[..at], &path[at + 1..])).chain([(&[][..], path)])
}

impl<'a> Ignored<'a> {
    pub fn new(fs: &'a FileSystem, target: &'a [u8]) -> Self {
        Self { fs, target, directories: HashMap::new() }
    }

    pub fn contains(&mut self, path: &[u8], is_directory: bool) -> bool {
        let unknown: Vec<_> = holders(path).take_while(|(holder, _)| !self.directories.contains_key(*holder)).collect();
        for (holder, _) in unknown.into_iter().rev() {
            let is_ignored = !holder.is_empty() && self.judge(holder, true);
            let sources: &[&[u8]] = if is_ignored { &[] } else { &[b".git/info/exclude", b".gitignore"] };
            let rules = sources.iter().filter_map(|name| self.read(&path::join(holder, name))).collect();
            self.directories.insert(holder.to_vec(), Directory { is_ignored, rules });
        }
        self.judge(path, is_directory)
    }

    /// All directories that hold `path` must be known.
    fn judge(&self, path: &[u8], is_directory: bool) -> bool {
        if path::components(path).any(|name| name == b".git") {
            return false;
        }
        let verdict = holders(path).find_map(|(holder, rest)| {
            let directory = self.directories.get(holder)?;
            let by_rules = || directory.rules.iter().rev().find_map(|rules| rules.verdict(rest, is_directory));
            directory.is_ignored.then_some(true).or_else(by_rules)
        });
        verdict == Some(true)
    }

    fn read(&self, name: &[u8]) -> Option<Rules> {
        let file = self.fs.peek(self.target, name).ok()?;
        let mut text = vec![0; Some(file.metadata().ok()?.size).filter(|&size| size <= MAX_RULES_BYTES)? as usize];
        let count = file.read_at(&mut text, 0).ok()?;
        Some(Rules::parse(&text[..count], Dialect::Git, false))
    }
}
