//! The paths that a command line selects.

use crate::prelude::*;

#[derive(Clone, Default)]
pub struct Pattern {
    /// As it was typed.
    pub original: Vec<u8>,
    /// From the top of the work tree.
    pub path: Vec<u8>,
    /// How much of `path` comes before any wildcard.
    fixed: usize,
    is_glob: bool,
    ignores_case: bool,
    pub excludes: bool,
}

impl Pattern {
    pub fn has_wildcards(&self) -> bool {
        self.fixed < self.path.len()
    }

    fn begins(&self, text: &[u8], start: &[u8]) -> bool {
        text.starts_with(start)
            || (self.ignores_case && text.get(..start.len()).is_some_and(|text| text.eq_ignore_ascii_case(start)))
    }

    /// A directory's `path` may end in a slash.
    pub fn matches(&self, path: &[u8]) -> bool {
        let is_whole =
            || matches!(self.path.last(), None | Some(b'/')) || matches!(path.get(self.path.len()), None | Some(b'/'));
        (self.begins(path, &self.path) && is_whole())
            || (self.has_wildcards()
                && self.begins(path, &self.path[..self.fixed])
                && if self.is_glob { wildmatch } else { fnmatch }(&self.path, path, self.ignores_case))
    }

    /// Whether it names something inside `directory`, which ends in a slash.
    pub fn leads_into(&self, directory: &[u8]) -> bool {
        let fixed = &self.path[..self.fixed];
        (self.path.len() > directory.len() && self.begins(fixed, directory))
            || (self.has_wildcards() && self.begins(directory, fixed))
    }
}

/// The default selects everything.
#[derive(Clone, Default)]
pub struct Pathspec {
    pub patterns: Vec<Pattern>,
}

impl Pathspec {
    /// Paths from the top of the work tree, with no wildcards.
    pub fn literal<P: AsRef<[u8]>>(paths: impl IntoIterator<Item = P>) -> Self {
        let pattern = |path: &[u8]| Pattern {
            original: path.to_vec(),
            path: path.to_vec(),
            fixed: path.len(),
            ..Pattern::default()
        };
        Self { patterns: paths.into_iter().map(|path| pattern(path.as_ref())).collect() }
    }

    /// The words that were typed.
    pub fn words(&self) -> Vec<&[u8]> {
        self.patterns.iter().map(|pattern| &pattern.original[..]).filter(|word| !word.is_empty()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn matches(&self, path: &[u8]) -> bool {
        let any = |excludes| self.patterns.iter().any(|pattern| pattern.excludes == excludes && pattern.matches(path));
        self.is_empty() || (any(false) && !any(true))
    }

    pub fn may_match_below(&self, directory: &[u8]) -> bool {
        self.is_empty() || {
            let directory = [directory, b"/"].concat();
            self.patterns
                .iter()
                .any(|pattern| !pattern.excludes && (pattern.matches(&directory) || pattern.leads_into(&directory)))
        }
    }

    /// The patterns that select none of `paths`.
    pub fn unmatched<'a>(&self, paths: impl Iterator<Item = &'a [u8]>) -> Vec<&Pattern> {
        let mut left: Vec<_> = self.patterns.iter().filter(|pattern| !pattern.excludes).collect();
        for path in paths {
            if left.is_empty() {
                break;
            }
            left.retain(|pattern| !pattern.matches(path));
        }
        left
    }

    /// Fails, with a line for each, if some pattern selects none of `paths`.
    pub fn require_matches<'a>(&self, repo: &Repo, paths: impl Iterator<Item = &'a [u8]>) -> Result {
        let unmatched = self.unmatched(paths);
        for pattern in &unmatched {
            tell!(repo, "error: pathspec '", pattern.original, "' did not match any file(s) known to git");
        }
        if unmatched.is_empty() { Ok(()) } else { Err(Error::Exit(1)) }
    }
}

impl Repo {
    /// A path from the command line, as seen from the top of the work tree. A final slash is kept.
    pub fn tracked_path(&self, given: &[u8]) -> Result<Vec<u8>> {
        self.tracked_path_in(&self.prefix, given)
    }

    fn tracked_path_in(&self, prefix: &[u8], given: &[u8]) -> Result<Vec<u8>> {
        let top = self.work_path(b"");
        let mut full = path::normalize(&cat!(top, prefix), given);
        if path::is_absolute(given) && !cat!(full, "/").starts_with(&top) {
            full = self.process.fs().canonicalize(given, sunaba_vfs::Missing::Any)?;
        }
        let Some(inside) = path::strip_prefix(&full, path::trim_trailing_slashes(&top)) else {
            die!(given, ": '", given, "' is outside repository at '", path::trim_trailing_slashes(&top), "'")
        };
        let is_directory = given.ends_with(b"/") || matches!(path::basename(given), b"." | b".." | b"");
        Ok(cat!(inside, (is_directory && !inside.is_empty()).then_some("/")))
    }

    fn pattern(&self, prefix: &[u8], original: &[u8]) -> Result<Pattern> {
        if original.is_empty() {
            die!("empty string is not a valid pathspec. please use . instead if you meant to match all paths");
        }
        let is_set = |name: &str| self.env(name).is_some_and(|value| value != b"0");
        let mut is_literal = is_set("GIT_LITERAL_PATHSPECS");
        let (magic, rest): (Vec<&[u8]>, _) = match original {
            _ if is_literal => (Vec::new(), original),
            [b':', b'(', rest @ ..] => {
                let (words, rest) = rest
                    .split_once_str(")")
                    .ok_or_else(|| fatal!("Missing ')' at the end of pathspec magic in '", original, "'"))?;
                (words.split_str(",").collect(), rest)
            }
            [b':', rest @ ..] => {
                let (marks, rest) = rest.split_at(rest.iter().take_while(|byte| b"/!^".contains(byte)).count());
                (marks.chunks(1).collect(), rest.strip_prefix(b":").unwrap_or(rest))
            }
            _ => (Vec::new(), original),
        };
        let mut pattern = Pattern { original: original.to_vec(), ..Pattern::default() };
        let mut is_from_top = false;
        for word in magic {
            match word {
                b"top" | b"/" => is_from_top = true,
                b"exclude" | b"!" | b"^" => pattern.excludes = true,
                b"literal" => is_literal = true,
                b"glob" => pattern.is_glob = true,
                b"icase" => pattern.ignores_case = true,
                b"" => {}
                _ => die!("Invalid pathspec magic '", word, "' in '", original, "'"),
            }
        }
        pattern.path = if is_from_top { rest.to_vec() } else { self.tracked_path_in(prefix, rest)? };
        let typed = if pattern.path.starts_with(prefix) && !is_from_top { prefix.len() } else { 0 };
        let wildcard = pattern.path[typed..].find_byteset(b"*?[\\").filter(|_| !is_literal);
        pattern.fixed = wildcard.map_or(pattern.path.len(), |at| typed + at);
        Ok(pattern)
    }

    pub fn pathspec(&self, words: &[&[u8]]) -> Result<Pathspec> {
        self.pathspec_in(&self.prefix, words)
    }

    /// For words of the configuration, which mean the same in every directory.
    pub fn pathspec_at_top(&self, words: &[&[u8]]) -> Result<Pathspec> {
        self.pathspec_in(b"", words)
    }

    fn pathspec_in(&self, prefix: &[u8], words: &[&[u8]]) -> Result<Pathspec> {
        let mut patterns = words.iter().map(|word| self.pattern(prefix, word)).collect::<Result<Vec<_>>>()?;
        if !patterns.is_empty() && patterns.iter().all(|pattern| pattern.excludes) {
            patterns.push(self.pattern(prefix, b".")?);
        }
        Ok(Pathspec { patterns })
    }

    /// As [`pathspec`](Self::pathspec), but exclusions alone are taken from the whole tree, not the current directory.
    pub fn pathspec_or_all(&self, words: &[&[u8]]) -> Result<Pathspec> {
        let mut paths = self.pathspec(words)?;
        if let Some(implied) = paths.patterns.get_mut(words.len()) {
            *implied = Pattern::default();
        }
        Ok(paths)
    }

    /// As [`pathspec`](Self::pathspec), but no words mean the current directory.
    pub fn pathspec_or_here(&self, words: &[&[u8]]) -> Result<Pathspec> {
        if words.is_empty() && !self.prefix.is_empty() {
            Ok(Pathspec::literal([&self.prefix]))
        } else {
            self.pathspec(words)
        }
    }

    /// As [`pathspec_or_all`](Self::pathspec_or_all), or from the file that `--pathspec-from-file` names.
    pub fn pathspec_from(&self, args: &Args, words: &[&[u8]]) -> Result<Pathspec> {
        let Some(file) = args.value("pathspec-from-file") else { return self.pathspec_or_all(words) };
        let text = self.read_input(file).map_err(|errno| fatal!("could not open '", file, "' for reading: ", errno))?;
        let words: Vec<Vec<u8>> = if args.has("pathspec-file-nul") {
            text.split_str("\0").filter(|word| !word.is_empty()).map(<[u8]>::to_vec).collect()
        } else {
            text.lines().map(|line| crate::text::unquote(line).map_or_else(|| line.to_vec(), |found| found.0)).collect()
        };
        self.pathspec_or_all(&words.iter().map(Vec::as_slice).collect::<Vec<_>>())
    }
}

/// The options that [`Repo::pathspec_from`] reads.
pub const FROM_FILE: &str = "pathspec-from-file= pathspec-file-nul";
