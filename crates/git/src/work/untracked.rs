//! Finds the files that are not tracked, and which of them are ignored.

use sunaba_text::ignore::{Dialect, Rules, Stack};
use sunaba_vfs::FileType;
use sunaba_vfs::walk::{Event, Follow, Walk};

use crate::prelude::*;

/// The ignore rules in force, as a walk goes in and out of directories.
pub struct Ignores {
    stack: Stack,
    /// From the command line. They outrank all files.
    overrides: Stack,
    /// The name of the file in each directory, if any is read.
    pub file_name: Option<Vec<u8>>,
    ignores_case: bool,
    /// For each directory that [`check`](Self::check) is in, its path and the depth of the stack outside it.
    entered: Vec<(Vec<u8>, usize)>,
}

/// The rule that decides about a path.
pub struct Verdict {
    pub source: Vec<u8>,
    pub line: usize,
    pub pattern: Vec<u8>,
    pub is_ignored: bool,
}

impl Ignores {
    pub fn none(repo: &Repo) -> Self {
        Self {
            stack: Stack::default(),
            overrides: Stack::default(),
            file_name: None,
            entered: Vec::new(),
            ignores_case: repo.config().is_on("core.ignorecase"),
        }
    }

    /// The user's file, `info/exclude` and each `.gitignore`.
    pub fn standard(repo: &Repo) -> Result<Self> {
        let mut ignores = Self { file_name: Some(cat!(".gitignore")), ..Self::none(repo) };
        let named = repo
            .config()
            .get("core.excludesfile")
            .map(|file| repo.work_path(&crate::config::expand_home(&repo.process, file)));
        for file in
            [named.unwrap_or_else(|| crate::config::user_file(&repo.process, "ignore")), repo.git_path("info/exclude")]
        {
            if let Some(text) = repo.read_optional(&file)? {
                ignores.add_file(&repo.shown_path(&file), b"", &text);
            }
        }
        Ok(ignores)
    }

    pub fn add_file(&mut self, source: &[u8], directory: &[u8], text: &[u8]) {
        self.stack.push(
            source,
            path::trim_trailing_slashes(directory),
            Rules::parse(text, Dialect::Git, self.ignores_case),
        );
    }

    pub fn add_patterns(&mut self, patterns: &[&[u8]]) {
        if !patterns.is_empty() {
            self.overrides.push(b"", b"", Rules::parse(&patterns.join(&b'\n'), Dialect::Git, self.ignores_case));
        }
    }

    /// `directory` is empty or ends in a slash.
    fn enter(&mut self, repo: &Repo, directory: &[u8]) -> Result {
        let Some(source) = self.file_name.as_ref().map(|name| cat!(directory, name)) else { return Ok(()) };
        if let Some(text) = repo.read_control_file(&repo.work_path(&source))? {
            self.add_file(&source, directory, &text);
        }
        Ok(())
    }

    fn judge(&self, path: &[u8], is_directory: bool) -> Option<Verdict> {
        let found = self.overrides.matched(path, is_directory).or_else(|| self.stack.matched(path, is_directory))?;
        Some(Verdict {
            source: found.source.to_vec(),
            line: found.rule.line,
            pattern: cat!(found.rule.pattern),
            is_ignored: !found.rule.negated,
        })
    }

    /// Judges one path, and the directories above it.
    pub fn check(&mut self, repo: &Repo, path: &[u8], is_directory: bool) -> Result<Option<Verdict>> {
        while let Some((_, depth)) = self.entered.pop_if(|open| !path.starts_with(&open.0)) {
            self.stack.truncate(depth);
        }
        for end in [0].into_iter().chain(ancestors(path).map(|above| above.len() + 1)).skip(self.entered.len()) {
            let verdict = end.checked_sub(1).and_then(|slash| self.judge(&path[..slash], true));
            // Nothing below an ignored directory can be brought back by a `!` rule, so its own rules are not read.
            if verdict.as_ref().is_some_and(|verdict| verdict.is_ignored) {
                return Ok(verdict);
            }
            self.entered.push((path[..end].to_vec(), self.stack.depth()));
            self.enter(repo, &path[..end])?;
        }
        Ok(self.judge(path, is_directory))
    }

    pub fn ignores(&mut self, repo: &Repo, path: &[u8], is_directory: bool) -> Result<bool> {
        Ok(self.check(repo, path, is_directory)?.is_some_and(|verdict| verdict.is_ignored))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Listing {
    /// A directory with nothing tracked is one entry, with a slash.
    pub collapses: bool,
    /// Also when it holds no file.
    pub keeps_empty: bool,
    /// A directory that holds ignored files is not one entry.
    pub spares_ignored: bool,
    pub wants_ignored: bool,
    /// Ignored paths are those that a rule names, and not what they hold or what holds only them.
    pub as_matched: bool,
}

/// Paths in the order of the index. A nested repository is one entry, with a slash.
#[derive(Default)]
pub struct Others {
    pub untracked: Vec<Vec<u8>>,
    pub ignored: Vec<Vec<u8>>,
}

struct Search<'a> {
    repo: &'a Repo,
    index: &'a Index,
    paths: &'a Pathspec,
    ignores: &'a mut Ignores,
    listing: Listing,
    /// Tracked paths in lower case, where case does not count.
    folded: HashSet<Vec<u8>>,
    found: Others,
    walk: Walk<'a>,
}

impl Search<'_> {
    fn note(&mut self, path: Vec<u8>, is_ignored: bool) {
        if !is_ignored {
            self.found.untracked.push(path);
        } else if self.listing.wants_ignored {
            self.found.ignored.push(path);
        }
    }

    /// Goes through the directory that the walk has come to. With `needs_one`, the first file that is found answers
    /// the question.
    fn list(&mut self, directory: &[u8], tracked: &[Entry], is_ignored: bool, needs_one: bool) -> Result {
        sunaba_process::stack::check()?;
        let entries = match self.walk.entries() {
            Err(errno @ (Errno::EACCES | Errno::ENOENT)) => {
                tell!(self.repo, "warning: could not open directory '", directory, "': ", errno);
                return Ok(());
            }
            entries => entries?,
        };
        let (depth, before) = (self.ignores.stack.depth(), self.found.untracked.len() + self.found.ignored.len());
        if !is_ignored && entries.iter().any(|entry| Some(&entry.name) == self.ignores.file_name.as_ref()) {
            self.ignores.enter(self.repo, directory)?;
        }
        // Every path in `tracked` starts with `directory`, so the rest of each is in order too.
        let find = |name: &[u8]| tracked.binary_search_by(|known| known.path[directory.len()..].cmp(name)).ok();
        entries.retain(|entry| {
            let is_known = |at: usize| entry.kind != FileType::Directory || tracked[at].version.mode == Mode::Submodule;
            entry.name != b".git" && !find(&entry.name).is_some_and(is_known)
        });
        while self.walk.advance()? == Some(Event::Visit) {
            let path = [directory, self.walk.name()].concat();
            if needs_one && self.found.untracked.len() + self.found.ignored.len() > before {
                // The rest cannot change the answer.
            } else if self.walk.is_dir() && self.paths.may_match_below(&path) {
                self.directory(path, is_ignored, needs_one, find(self.walk.name()).is_some())?;
            } else if matches!(self.walk.kind(), FileType::File | FileType::Symlink)
                && self.paths.matches(&path)
                && !self.folded.contains(&path.to_ascii_lowercase())
            {
                let is_ignored =
                    is_ignored || self.ignores.judge(&path, false).is_some_and(|verdict| verdict.is_ignored);
                self.note(path, is_ignored);
            }
            self.walk.prune();
        }
        self.ignores.stack.truncate(depth);
        Ok(())
    }

    fn directory(&mut self, mut path: Vec<u8>, is_ignored: bool, needs_one: bool, was_file: bool) -> Result {
        let Listing { collapses, keeps_empty, spares_ignored, wants_ignored, as_matched } = self.listing;
        let is_ignored = is_ignored || self.ignores.judge(&path, true).is_some_and(|verdict| verdict.is_ignored);
        if is_ignored && !wants_ignored {
            return Ok(());
        }
        let tracked = self.index.below(&path);
        let is_nested = tracked.is_empty()
            && self.repo.process.fs().metadata(&self.repo.work_path(&cat!(path, "/.git"))).is_ok()
            && self.repo.nested(&path)?.is_some();
        path.push(b'/');
        let is_whole = tracked.is_empty() && self.paths.matches(&path);
        if is_nested || (is_whole && is_ignored && (as_matched || (collapses && keeps_empty))) {
            if is_whole {
                self.note(path, is_ignored);
            }
            return Ok(());
        }
        if !collapses || !is_whole {
            return self.list(&path, tracked, is_ignored, needs_one);
        }
        let (untracked, ignored) = (self.found.untracked.len(), self.found.ignored.len());
        // The directory is listed to learn what it holds, and then what was found may be replaced by its one name. One
        // file is enough, unless ignored files are wanted and could be mixed with untracked ones.
        self.list(&path, tracked, is_ignored, is_ignored || !wants_ignored)?;
        let (has_untracked, has_ignored) = (self.found.untracked.len() > untracked, self.found.ignored.len() > ignored);
        if has_ignored && !has_untracked && !as_matched {
            self.found.ignored.truncate(ignored);
            self.note(path, true);
        } else if (has_untracked || keeps_empty) && !(has_ignored && spares_ignored) {
            self.found.untracked.truncate(untracked);
            // A directory in the place of a tracked file shows only as that file's deletion, as in git.
            if !was_file {
                self.note(path, false);
            }
        }
        Ok(())
    }
}

impl Repo {
    pub fn others(&self, index: &Index, paths: &Pathspec, ignores: &mut Ignores, listing: Listing) -> Result<Others> {
        let folded = index
            .entries
            .iter()
            .take_while(|_| ignores.ignores_case)
            .map(|entry| entry.path.to_ascii_lowercase())
            .collect();
        let mut walk = self.process.fs().walk(&self.work_path(b""), Follow::Never);
        if let Some(Event::Failed(errno)) = walk.advance()? {
            die!("could not open the work tree: ", errno);
        }
        let mut search = Search { repo: self, index, paths, ignores, listing, folded, found: Others::default(), walk };
        search.list(b"", &index.entries, false, false)?;
        search.found.untracked.sort_unstable();
        search.found.ignored.sort_unstable();
        Ok(search.found)
    }

    /// Each file that is neither tracked nor ignored.
    pub fn untracked(&self, index: &Index, paths: &Pathspec) -> Result<Vec<Vec<u8>>> {
        Ok(self.others(index, paths, &mut Ignores::standard(self)?, Listing::default())?.untracked)
    }
}
