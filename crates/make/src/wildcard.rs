//! File name patterns, as glob(3) expands them.

use sunaba_text::glob::{self, Glob};

use crate::make::{Make, Result, Text};
use crate::words::file_names;

impl Make<'_> {
    /// The existing files that match, sorted.
    pub fn wildcard(&self, pattern: &[u8]) -> Result<Vec<Text>> {
        let (fs, mut paths) = (self.process.fs(), vec![Text::new()]);
        for component in self.with_home(pattern).split_inclusive(|&byte| byte == b'/') {
            let (name, slash) = component.split_at(component.len() - usize::from(component.ends_with(b"/")));
            self.process.check()?;
            if !glob::has_wildcards(name, false) {
                self.process.reserve(paths.len().saturating_mul(component.len()))?;
                paths.iter_mut().for_each(|path| path.extend(glob::unescape(component)));
                continue;
            }
            let glob = Glob::new(name, glob::Options { period: true, ..Default::default() });
            for folder in std::mem::take(&mut paths) {
                self.process.check()?;
                let entries = fs.read_dir(if folder.is_empty() { b"." } else { &folder }).unwrap_or_default();
                let matching = entries.iter().filter(|entry| glob.is_match(&entry.name));
                paths.extend(matching.map(|entry| [&folder, &entry.name, slash].concat()));
            }
        }
        paths.retain(|path| fs.symlink_metadata(path).is_ok());
        paths.sort_unstable();
        Ok(paths)
    }

    /// The file names in a rule or an `include`. A pattern that matches nothing stands for itself.
    pub fn file_list(&self, text: &[u8]) -> Result<Vec<Text>> {
        let mut names = Vec::new();
        for name in file_names(text) {
            self.process.check()?;
            let found = if glob::has_wildcards(&name, false) { self.wildcard(&name)? } else { Vec::new() };
            names.extend(found.is_empty().then(|| self.with_home(&name)));
            names.extend(found);
        }
        Ok(names)
    }

    fn with_home(&self, name: &[u8]) -> Text {
        match (name, self.process.env.get("HOME")) {
            ([b'~', rest @ ..], Some(home)) if matches!(rest, [] | [b'/', ..]) => [home, rest].concat(),
            _ => name.to_vec(),
        }
    }
}
