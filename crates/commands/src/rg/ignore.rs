//! Decides which files a walk passes over: by `-g`, ignore files, type and a leading dot, in that order.

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Process};
use sunaba_text::ignore::{Dialect, Rules};
use sunaba_vfs::{Missing, path};

use super::describe;
use super::settings::Filter;
use super::types::Types;

/// A directory's ignore files, strongest first. Each kind outranks the next wherever the two files are.
const FILES: [&str; 4] = [".rgignore", ".ignore", ".gitignore", ".git/info/exclude"];
const FIRST_OF_GIT: usize = 2;

/// A directory that holds the present file.
struct Level {
    /// The length of its real path, with the final slash.
    prefix: usize,
    rules: [Rules; FILES.len()],
    is_repository: bool,
}

pub(super) struct Ignore<'a> {
    process: &'a Process,
    filter: &'a Filter<'a>,
    types: Types<'a>,
    globs: Rules,
    global: Rules,
    /// Whether `-g` names files to search, so that the others are not.
    globs_select: bool,
    given: Vec<Rules>,
    /// From `/` down.
    levels: Vec<Level>,
    /// How many of the levels are above the root of the walk.
    above: usize,
    /// The real path of the root, and then the names down to the present file.
    real: Vec<u8>,
}

impl<'a> Ignore<'a> {
    pub fn new(process: &'a Process, filter: &'a Filter<'a>, types: Types<'a>) -> Result<Self, Failure> {
        let plain = filter.globs.iter().map(|&glob| (glob, filter.all_globs_caseless));
        let caseless = filter.caseless_globs.iter().map(|&glob| (glob, true));
        let globs = Rules::from_lines(plain.chain(caseless), Dialect::Ripgrep);
        if let Some(problem) = globs.problems.first() {
            return Err(Failure::new(&problem.message));
        }
        let mut given = Vec::new();
        for file in filter.ignore_files.iter().filter(|_| !filter.no_ignore_files) {
            match load(process, filter, file) {
                Ok(rules) => given.push(rules),
                Err(errno) => process.warn(describe(file, errno)),
            }
        }
        let home = || process.env.get("HOME").map(|home| path::join(home, b".config"));
        let config = process.env.get("XDG_CONFIG_HOME").map(<[u8]>::to_vec).or_else(home);
        let global = config
            .filter(|_| !filter.no_global && !filter.no_vcs)
            .and_then(|config| load(process, filter, &path::join(&config, b"git/ignore")).ok())
            .unwrap_or_default();
        let (globs_select, levels, real) = (globs.has_plain(), Vec::new(), Vec::new());
        Ok(Self { process, filter, types, globs, global, globs_select, given, levels, above: 0, real })
    }

    /// Begins a walk of the directory `root`.
    pub fn start(&mut self, root: &[u8]) -> Result<(), Errno> {
        let real = self.process.fs().canonicalize(root, Missing::None)?;
        self.levels.clear();
        self.real.clear();
        for name in path::components(&real) {
            self.enter_directory(!self.filter.no_parent);
            self.real.extend_from_slice(name);
        }
        self.above = self.levels.len();
        Ok(())
    }

    /// Reads the ignore files of the root, or of the directory that was last asked about.
    pub fn enter(&mut self) {
        self.enter_directory(true);
    }

    fn enter_directory(&mut self, obey: bool) {
        let (process, filter) = (self.process, self.filter);
        self.real.push(b'/');
        let inside = |name: &str| [&self.real, name.as_bytes()].concat();
        let exists = |name: &&str| process.fs().metadata(&inside(name)).is_ok();
        let is_repository = !filter.no_vcs && !filter.no_require_git && [".git", ".jj"].iter().any(exists);
        let minds_git = !filter.no_vcs && (is_repository || self.is_in_repository());
        let minds_exclude = minds_git && !filter.no_exclude && (is_repository || filter.no_require_git);
        let wanted = [!filter.no_dot, !filter.no_dot, minds_git, minds_exclude];
        let rules = std::array::from_fn(|kind| {
            let file = inside(FILES[kind]);
            let is_read = obey && wanted[kind] && process.fs().metadata(&file).is_ok_and(|file| file.is_file());
            if is_read { load(process, filter, &file).unwrap_or_default() } else { Rules::default() }
        });
        self.levels.push(Level { prefix: self.real.len(), rules, is_repository });
    }

    fn is_in_repository(&self) -> bool {
        self.filter.no_require_git || self.levels.iter().any(|level| level.is_repository)
    }

    /// Whether to pass over the file at `path`, which is `depth` levels below the root.
    pub fn skips(&mut self, path: &[u8], depth: usize, is_dir: bool) -> bool {
        let name = path::basename(path);
        self.levels.truncate(self.above + depth);
        self.real.truncate(self.levels.last().map_or(0, |level| level.prefix));
        self.real.extend_from_slice(name);
        let relative = path.strip_prefix(b"./").or_else(|| path::strip_prefix(path, self.process.cwd()));
        let relative = relative.unwrap_or(path);
        let relative = relative.strip_prefix(b"/").unwrap_or(relative);
        match self.globs.verdict(relative, is_dir) {
            Some(wanted) => return !wanted,
            None if !is_dir && self.globs_select => return true,
            None => {}
        }
        let global = || self.global.verdict(relative, is_dir).filter(|_| self.is_in_repository());
        let given = || self.given.iter().rev().find_map(|rules| rules.verdict(relative, is_dir));
        let ignored = self.found_verdict(is_dir).or_else(global).or_else(given);
        match (ignored, if is_dir { None } else { self.types.wants(name) }) {
            (Some(true), _) | (_, Some(false)) => true,
            (None, None) => !self.filter.hidden && name.starts_with(b"."),
            _ => false,
        }
    }

    fn found_verdict(&self, is_dir: bool) -> Option<bool> {
        let repository = self.levels.iter().rposition(|level| level.is_repository).unwrap_or(0);
        (0..FILES.len()).find_map(|kind| {
            let levels = &self.levels[if kind < FIRST_OF_GIT { 0 } else { repository }..];
            levels.iter().rev().find_map(|level| level.rules[kind].verdict(&self.real[level.prefix..], is_dir))
        })
    }
}

fn load(process: &Process, filter: &Filter, file: &[u8]) -> Result<Rules, Errno> {
    let rules = Rules::parse(&process.read_file(file)?, Dialect::Ripgrep, filter.caseless_ignores);
    process.check()?;
    for problem in rules.problems.iter().filter(|_| !filter.no_ignore_messages) {
        process.warn(format_args!("{}: line {}: {}", file.as_bstr(), problem.line, problem.message));
    }
    Ok(rules)
}
