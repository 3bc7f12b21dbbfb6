//! Pathname expansion.

use bstr::ByteSlice;
use sunaba_text::glob::{self, Glob};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{DirEntry, FileType};

use crate::options::Opt;
use crate::shell::{Flow, Run, Shell};
use crate::string::Str;
use crate::vars::name;

/// Splits at each `separator` that is outside brackets and parentheses.
fn split_outside_groups(pattern: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    let (mut start, mut at, mut depth) = (0, 0, 0);
    let (last_parenthesis, last_bracket) = (pattern.rfind_byte(b')'), pattern.rfind_byte(b']'));
    while let Some(&byte) = pattern.get(at) {
        match byte {
            b'\\' if pattern.get(at + 1) != Some(&b'/') => at += 1,
            b'(' if at > 0 && b"?*+@!".contains(&pattern[at - 1]) && last_parenthesis > Some(at) => depth += 1,
            b'[' if separator != b'/' && last_bracket > Some(at) => depth += 1,
            b')' if depth > 0 => depth -= 1,
            b']' if depth > 0 && separator != b'/' => depth -= 1,
            _ if byte == separator && depth == 0 => {
                pieces.push(&pattern[start..at]);
                start = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    pieces.push(&pattern[start..]);
    pieces
}

impl Shell<'_> {
    /// Replaces each of `globs` among `fields` with the paths that it matches.
    pub(super) fn expand_pathnames(&mut self, fields: &mut Vec<Str>, globs: Vec<super::sink::Glob>) -> Run<()> {
        let first = globs.first().map_or(fields.len(), |(index, _)| *index);
        let mut globs = globs.into_iter().peekable();
        for (index, field) in (first..).zip(fields.split_off(first)) {
            let pattern = globs.next_if(|(at, _)| *at == index).map(|(_, pattern)| pattern);
            let Some(pattern) = pattern.filter(|pattern| glob::has_wildcards(pattern, self.options.has(Opt::ExtGlob)))
            else {
                fields.push(field);
                continue;
            };
            let paths = self.glob(&pattern)?;
            if paths.is_empty() && self.options.has(Opt::FailGlob) {
                return Err(self.abandon(format_args!("no match: {field}")));
            }
            fields.extend((paths.is_empty() && !self.options.has(Opt::NullGlob)).then_some(field));
            fields.extend(paths);
        }
        Ok(())
    }

    /// The paths that match, sorted.
    pub fn glob(&mut self, pattern: &[u8]) -> Run<Vec<Str>> {
        let options = self.pattern_options(self.options.has(Opt::NoCaseGlob));
        let mut components = split_outside_groups(pattern, b'/');
        let recursive = self.options.has(Opt::GlobStar);
        components.dedup_by(|next, previous| recursive && *next == b"**" && *previous == b"**");
        let mut paths = vec![Vec::new()];
        let mut after_wildcard = false;
        for (index, component) in components.iter().enumerate() {
            let last = index + 1 == components.len();
            let mut found = Vec::new();
            if recursive && *component == b"**" {
                for path in paths {
                    self.descend(path, last, after_wildcard, components.get(index + 1..) == Some(&[b""]), &mut found)?;
                }
            } else if glob::has_wildcards(component, options.extglob) {
                let period = !self.options.has(Opt::DotGlob);
                let glob = self.compile_text(Str::new(component), glob::Options { period, ..options })?;
                for path in paths {
                    self.match_entries(&path, &glob, component.starts_with(b"."), last, &mut found)?;
                }
            } else {
                let name = glob::unescape(component.strip_suffix(b"\\").filter(|_| !last).unwrap_or(component));
                paths.iter_mut().for_each(|path| path.extend(name.iter().chain((!last).then_some(&b'/'))));
                paths.retain(|path| !last || self.process.fs().symlink_metadata(path).is_ok());
                continue;
            }
            after_wildcard = true;
            paths = found;
        }
        if let Some(ignored) = self.setting(name!("GLOBIGNORE")).filter(|ignored| !ignored.is_empty()) {
            // In bash a final `*` crosses slashes.
            let options = |text: &[u8]| glob::Options { pathname: true, leading_dir: text.ends_with(b"*"), ..options };
            let ignored: Vec<Glob> =
                split_outside_groups(&ignored, b':').iter().map(|text| Glob::new(text, options(text))).collect();
            let is_dots = |path: &[u8]| matches!(sunaba_vfs::path::basename(path), b"." | b"..");
            paths.retain(|path| !is_dots(path) && !ignored.iter().any(|glob| glob.is_match(path)));
        }
        paths.sort_unstable();
        Ok(paths.into_iter().map(Str::from).collect())
    }

    fn entries(&mut self, directory: &[u8], found_so_far: usize) -> Run<Vec<DirEntry>> {
        self.check()?;
        self.reserve(found_so_far * size_of::<Str>())?;
        Ok(self.process.fs().read_dir(if directory.is_empty() { b"." } else { directory }).unwrap_or_default())
    }

    /// Adds the entries of `directory` that match: any if `last`, or else those that may be directories.
    fn match_entries(
        &mut self,
        directory: &[u8],
        glob: &Glob,
        dotted: bool,
        last: bool,
        found: &mut Vec<Vec<u8>>,
    ) -> Run<()> {
        let mut entries = self.entries(directory, found.len())?;
        if dotted && !self.options.has(Opt::GlobSkipDots) {
            entries.extend([".", ".."].map(|name| DirEntry { name: name.into(), kind: FileType::Directory }));
        }
        entries.retain(|entry| {
            (last || matches!(entry.kind, FileType::Directory | FileType::Symlink)) && glob.is_match(&entry.name)
        });
        found.extend(entries.iter().map(|entry| [directory, &entry.name, if last { b"" } else { b"/" }].concat()));
        Ok(())
    }

    /// `**`: adds `top` and all below it, or only the directories. Links are listed but not followed.
    fn descend(&mut self, top: Vec<u8>, files: bool, bare_top: bool, links: bool, found: &mut Vec<Vec<u8>>) -> Run<()> {
        if top.is_empty() {
            found.extend((!files).then(Vec::new));
        } else if self.process.fs().metadata(&top).is_ok() {
            found.push(top[..top.len() - usize::from(files && bare_top)].to_vec());
        }
        let mut walk = self.process.fs().walk(if top.is_empty() { b"." } else { &top }, Follow::Root);
        while let Some(event) = walk.advance().map_err(|_| Flow::Killed)? {
            if event != Event::Visit || walk.depth() == 0 {
                continue;
            }
            if walk.name().starts_with(b".") && !self.options.has(Opt::DotGlob) {
                walk.prune();
            } else if files || walk.is_dir() || (links && walk.kind() == FileType::Symlink) {
                self.reserve(found.len() * size_of::<Str>())?;
                found.push([&top[..], walk.relative_path(), if files { b"" } else { b"/" }].concat());
            }
        }
        Ok(())
    }
}
