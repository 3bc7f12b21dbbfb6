//! The names of objects, as `gitrevisions` has them.

use sunaba_text::regex::{Dialect, Regex};

use super::selection::Selection;
use super::walk::Walk;
use crate::prelude::*;

pub const SEPARATE_PATHS: &str =
    "\nUse '--' to separate paths from revisions, like this:\n'git <command> [<revision>...] -- [<file>...]'";

/// The revision and the path of `REVISION:PATH`.
pub fn split_at_colon(spec: &[u8]) -> Option<(&[u8], &[u8])> {
    let mut depth = 0;
    let colon = spec.iter().position(|&byte| {
        // A colon in braces, as in `main@{10:30}`, does not start a path.
        depth += i32::from(byte == b'{') - i32::from(byte == b'}' && depth > 0);
        byte == b':' && depth == 0
    })?;
    Some((&spec[..colon], &spec[colon + 1..]))
}

/// The ref and what is in the braces of `REF@{…}`.
pub fn split_selector(spec: &str) -> Option<(&str, &str)> {
    spec.strip_suffix('}')?.rsplit_once("@{")
}

fn split_stage(path: &[u8]) -> (u8, &[u8]) {
    if let [stage @ b'0'..=b'3', b':', path @ ..] = path { (stage - b'0', path) } else { (0, path) }
}

impl Repo {
    /// The object that `spec` names, if any.
    pub fn resolve(&self, spec: impl AsRef<[u8]>) -> Result<Option<Id>> {
        let spec = spec.as_ref();
        match split_at_colon(spec) {
            None => self.resolve_revision(&string(spec), false),
            Some((b"", [b'/', pattern @ ..])) if !pattern.is_empty() => {
                let mut all = Selection::default();
                all.add_refs(self, "refs/", None, false)?;
                all.starts.extend(Selection::between(&[], self.head()?.as_slice()).starts);
                self.find_by_message(&all, pattern)
            }
            Some(_) => {
                Ok(Some(self.resolve_file(spec)?.1).filter(|version| version.exists()).map(|version| version.id))
            }
        }
    }

    /// The path that `REVISION:PATH` or `:STAGE:PATH` names, and what is there.
    pub fn resolve_file(&self, spec: &[u8]) -> Result<(Vec<u8>, Version)> {
        let Some((revision, path)) = split_at_colon(spec) else { return Ok(Default::default()) };
        let (stage, path) = if revision.is_empty() { split_stage(path) } else { (0, path) };
        let path =
            if path.starts_with(b"./") || path.starts_with(b"../") { self.tracked_path(path)? } else { path.to_vec() };
        let version = match revision {
            b"" => self.index()?.version(&path, stage),
            _ => self.resolve_as(revision, Kind::Tree)?.map_or(Ok(Version::ABSENT), |tree| self.lookup(tree, &path))?,
        };
        Ok((path, version))
    }

    /// The object of `kind` that `spec` names or leads to.
    pub fn resolve_as(&self, spec: impl AsRef<[u8]>, kind: Kind) -> Result<Option<Id>> {
        let spec = spec.as_ref();
        let id = if split_at_colon(spec).is_some() {
            self.resolve(spec)?
        } else {
            self.resolve_revision(&string(spec), kind == Kind::Commit)?
        };
        match id {
            Some(id) if self.store.describe(id)?.is_some() => self.peel_to(id, kind),
            _ => Ok(None),
        }
    }

    pub fn resolve_commit(&self, spec: impl AsRef<[u8]>) -> Result<Option<Id>> {
        self.resolve_as(spec, Kind::Commit)
    }

    /// The object that `spec` must name.
    pub fn object_named(&self, spec: impl AsRef<[u8]>) -> Result<Id> {
        let spec = spec.as_ref();
        self.resolve(spec)?
            .ok_or_else(|| self.missing_file(spec).unwrap_or_else(|| fatal!("Not a valid object name ", spec)))
    }

    /// The commit that `spec` must name.
    pub fn commit_named(&self, spec: impl AsRef<[u8]>) -> Result<Id> {
        let spec = spec.as_ref();
        self.resolve_commit(spec)?.ok_or_else(|| fatal!("Not a valid object name ", spec))
    }

    fn find_by_message(&self, selection: &Selection, pattern: &[u8]) -> Result<Option<Id>> {
        let (is_wanted, pattern) = pattern.strip_prefix(b"!-").map_or((true, pattern), |rest| (false, rest));
        let regex = Regex::new(pattern, Dialect::Extended)?;
        for id in Walk::new(self, selection)? {
            let commit = self.commit(id?)?;
            if regex.is_match(commit.message())? == is_wanted {
                return Ok(Some(commit.id));
            }
        }
        Ok(None)
    }

    fn resolve_revision(&self, spec: &str, wants_commit: bool) -> Result<Option<Id>> {
        sunaba_process::stack::check()?;
        // Suffixes are taken off from the right, and what is left is resolved first.
        let stem = spec.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if let Some(base) = stem.strip_suffix(['~', '^']) {
            let Ok(count) = (if stem == spec { Ok(1) } else { spec[stem.len()..].parse::<usize>() }) else {
                return Ok(None);
            };
            let Some(base) = self.resolve_revision(base, true)? else { return Ok(None) };
            let mut id = self.peel_to(base, Kind::Commit)?;
            let (steps, parent) =
                if stem.ends_with('~') { (count, 0) } else { (count.min(1), count.saturating_sub(1)) };
            for _ in 0..steps {
                let Some(child) = id else { break };
                id = self.node(child)?.parents.get(parent).copied();
            }
            return Ok(id);
        }
        if let Some((base, wanted)) = spec.strip_suffix('}').and_then(|rest| rest.rsplit_once("^{")) {
            let Some(id) = self.resolve_revision(base, wanted == "commit")? else { return Ok(None) };
            return match (wanted, Kind::parse(wanted.as_bytes()), wanted.strip_prefix('/')) {
                _ if self.store.describe(id)?.is_none() => Ok(None),
                ("", ..) => self.peel(id).map(Some),
                ("object", ..) => Ok(Some(id)),
                (_, Some(kind), _) => self.peel_to(id, kind),
                (.., Some(pattern)) => self.find_by_message(&Selection::between(&[], &[id]), pattern.as_bytes()),
                _ => Ok(None),
            };
        }
        // A full id resolves even if no such object exists, as in git.
        if let Some(id) = Id::parse(spec.as_bytes()) {
            return Ok(Some(id));
        }
        if let Some(meant) = self.expand_branch(spec)? {
            return self.resolve_revision(&meant, wants_commit);
        }
        if let Some((name, selector)) = split_selector(spec) {
            return self.resolve_in_reflog(name, selector);
        }
        let refs = self.expand_ref(spec)?;
        if refs.len() > 1 && !self.config().is_off("core.warnambiguousrefs") {
            tell!(self, "warning: refname '", spec, "' is ambiguous.");
        }
        // A ref wins over a short id. `-g` comes before the id in the output of `describe`, such as `v1-3-gabc1234`.
        refs.first().map_or_else(
            || self.resolve_prefix(spec.rsplit_once("-g").map_or(spec, |parts| parts.1), wants_commit),
            |found| Ok(Some(found.1)),
        )
    }

    fn resolve_prefix(&self, hex: &str, wants_commit: bool) -> Result<Option<Id>> {
        let Some(low) = Id::from_prefix(hex.as_bytes()).filter(|_| hex.len() >= 4) else { return Ok(None) };
        let mut found = self.store.with_prefix(low, hex.len())?;
        if found.len() > 1 && wants_commit {
            found.retain(|&id| matches!(self.peel_to(id, Kind::Commit), Ok(Some(_))));
        }
        if found.len() > 1 {
            tell!(self, "error: short object ID ", hex, " is ambiguous");
        }
        Ok(found.first().copied().filter(|_| found.len() == 1))
    }

    /// What `@`, `@{-1}`, `BRANCH@{upstream}` or `BRANCH@{push}` stands for.
    pub fn expand_branch(&self, spec: &str) -> Result<Option<String>> {
        let Some((name, selector)) = split_selector(spec) else { return Ok((spec == "@").then(|| "HEAD".to_owned())) };
        if let Some(count) = selector
            .strip_prefix('-')
            .and_then(|count| count.parse::<usize>().ok()?.checked_sub(1))
            .filter(|_| name.is_empty())
        {
            let left = |entry: &crate::refs::LogEntry| {
                Some(string(entry.message.strip_prefix(b"checkout: moving from ")?.split_once_str(" to ")?.0))
            };
            return Ok(self
                .reflog("HEAD")?
                .iter()
                .rev()
                .filter_map(left)
                .nth(count)
                .filter(|name| !name.contains('@') || is_ref_name(name)));
        }
        let selector = selector.to_lowercase();
        if !matches!(&*selector, "u" | "upstream" | "push") {
            return Ok(None);
        }
        let branch = match name {
            "" | "@" | "HEAD" => self.branch()?.ok_or_else(|| fatal!("HEAD does not point to a branch"))?,
            _ => name.to_owned(),
        };
        let (config, full) = (self.config(), format!("refs/heads/{branch}"));
        let pushed = config
            .text(&format!("branch.{branch}.pushremote"))
            .or_else(|| config.text("remote.pushdefault"))
            .filter(|_| selector == "push");
        match pushed.and_then(|remote| self.tracking_ref(&remote, &full)).or_else(|| self.upstream(&branch)) {
            Some(upstream) => Ok(Some(upstream)),
            None if self.ref_id(&full)?.is_none() => die!("no such branch: '", branch, "'"),
            None => die!("no upstream configured for branch '", branch, "'"),
        }
    }

    /// The full name of the ref that `spec` means, if it means one.
    pub fn full_ref_name(&self, spec: &str) -> Result<Option<String>> {
        let meant = self.expand_branch(spec)?;
        Ok(self.expand_ref(meant.as_deref().unwrap_or(spec))?.into_iter().next().map(|found| found.0))
    }

    /// The ref whose log `NAME@{…}` reads.
    pub fn logged_ref(&self, name: &str) -> Result<Option<String>> {
        if name.is_empty() { Ok(Some(self.follow_ref("HEAD")?.0)) } else { self.full_ref_name(name) }
    }

    fn resolve_in_reflog(&self, name: &str, selector: &str) -> Result<Option<Id>> {
        let Some(full) = self.logged_ref(name)?.filter(|_| !selector.starts_with('-')) else { return Ok(None) };
        let (log, name) = (self.reflog(&full)?, if name.is_empty() { short_name(&full) } else { name });
        let Some(oldest) = log.first() else { return if selector == "0" { self.ref_id(&full) } else { Ok(None) } };
        // From nine digits on, git reads the number as seconds since 1970.
        if let Some(count) = selector.parse::<usize>().ok().filter(|&count| count < 100_000_000) {
            // A log reaches one step further back than it has entries: its oldest also records the value before it.
            let before = Some(oldest.old).filter(|id| count == log.len() && !id.is_null());
            let found = log.iter().rev().nth(count).map(|entry| entry.new).or(before);
            return found.map(Some).ok_or_else(|| fatal!("log for '", name, "' only has ", log.len(), " entries"));
        }
        let Some(time) = self.parse_date(selector.as_bytes(), true) else { return Ok(None) };
        Ok(Some(log.iter().rfind(|entry| entry.who.time.seconds <= time.seconds).map_or_else(
            || {
                tell!(
                    self,
                    "warning: log for '",
                    name,
                    "' only goes back to ",
                    self.show_date(oldest.who.time, &crate::date::Style::named("rfc"))
                );
                if oldest.old.is_null() { oldest.new } else { oldest.old }
            },
            |entry| entry.new,
        )))
    }

    /// Why `REVISION:PATH` names nothing, if `spec` has that form.
    fn missing_file(&self, spec: &[u8]) -> Option<Error> {
        let (revision, path) = split_at_colon(spec).filter(|_| !spec.starts_with(b":/"))?;
        let (stage, path) = if revision.is_empty() { split_stage(path) } else { (0, path) };
        let is_on_disk = self.process.fs().symlink_metadata(&self.work_path(path)).is_ok();
        if revision.is_empty() {
            return Some(match self.index().ok()?.stages(path).first() {
                Some(entry) => fatal!(
                    "path '",
                    path,
                    "' is in the index, but not at stage ",
                    u32::from(stage),
                    "\nhint: Did you mean ':",
                    u32::from(entry.stage),
                    ":",
                    path,
                    "'?"
                ),
                None if is_on_disk => fatal!("path '", path, "' exists on disk, but not in the index"),
                None => fatal!("path '", path, "' does not exist (neither on disk nor in the index)"),
            });
        }
        let full = cat!(self.prefix, path);
        Some(match self.resolve_as(revision, Kind::Tree).ok()? {
            None => fatal!("invalid object name '", revision, "'."),
            Some(_) if is_on_disk => fatal!("path '", path, "' exists on disk, but not in '", revision, "'"),
            Some(tree) if self.lookup(tree, &full).ok()?.exists() => {
                fatal!(
                    "path '",
                    full,
                    "' exists, but not '",
                    path,
                    "'\nhint: Did you mean '",
                    revision,
                    ":",
                    full,
                    "' aka '",
                    revision,
                    ":./",
                    path,
                    "'?"
                )
            }
            Some(_) => fatal!("path '", path, "' does not exist in '", revision, "'"),
        })
    }

    pub fn is_on_disk(&self, word: &[u8]) -> bool {
        let from_top = word.strip_prefix(b":/").map(|path| self.work_path(path));
        let excluded = word.strip_prefix(b":!").or(word.strip_prefix(b":^"));
        self.process.fs().symlink_metadata(from_top.as_deref().or(excluded).unwrap_or(word)).is_ok()
    }

    /// Without `--`, a word that is not a revision must be a file or a pattern.
    pub fn verify_path(&self, word: &[u8], may_be_revision: bool) -> Result {
        if self.is_on_disk(word) || word.find_byteset(b"*?[").is_some() || word.starts_with(b":(") {
            return Ok(());
        }
        if !may_be_revision {
            die!(
                word,
                ": no such path in the working tree.\nUse 'git <command> -- <path>...' to specify paths that do not exist locally."
            );
        }
        let unknown = || {
            fatal!("ambiguous argument '", word, "': unknown revision or path not in the working tree.", SEPARATE_PATHS)
        };
        Err(self.missing_file(word).unwrap_or_else(unknown))
    }

    /// Without `--`, a revision must not also be a file.
    pub fn verify_not_path(&self, word: &[u8]) -> Result {
        if self.top.is_some() && self.is_on_disk(word) {
            die!("ambiguous argument '", word, "': both revision and filename", SEPARATE_PATHS);
        }
        Ok(())
    }
}
