//! Ignore rules in the format of `.gitignore`. The caller reads the files.
//!
//! Paths are relative, without `./` or a final slash. Only the path itself is judged: a walk does not enter an ignored
//! directory, and whoever asks about one deep path must ask about its parents first.

mod list;
#[cfg(test)]
mod tests;
mod wildmatch;

use bstr::ByteSlice;

pub use list::{GlobList, PathGlob};

/// Whose reading of a line to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Braces are plain characters, and a malformed pattern matches nothing.
    Git,
    /// Braces hold alternatives, and a malformed pattern is a [`Problem`].
    Ripgrep,
}

/// One line that holds a pattern.
#[derive(Debug)]
pub struct Rule {
    /// Counted from 1.
    pub line: usize,
    /// As written, with its `!` and final slash, but without trailing spaces.
    pub pattern: Vec<u8>,
    /// Whether it starts with `!`, and so takes back what an earlier rule ignored.
    pub negated: bool,
    only_directories: bool,
}

/// A line that was left out.
#[derive(Debug)]
pub struct Problem {
    /// Counted from 1.
    pub line: usize,
    /// In ripgrep's words.
    pub message: String,
}

impl Problem {
    /// The complaint about a malformed glob.
    pub fn describe(pattern: &[u8], reason: &str) -> String {
        format!("error parsing glob '{}': {reason}", pattern.as_bstr())
    }
}

/// The rules of one file.
#[derive(Default)]
pub struct Rules {
    rules: GlobList<Rule>,
    /// Lines in some other encoding than UTF-8. They, and the paths held against them, are read as Latin-1.
    foreign: GlobList<Rule>,
    /// The lines that were left out.
    pub problems: Vec<Problem>,
}

impl Rules {
    /// Reads a file's contents, which may have a byte order mark and CRLF.
    pub fn parse(text: &[u8], dialect: Dialect, ignore_case: bool) -> Self {
        let text = crate::utf8::without_bom(text);
        Self::from_lines(text.lines().map(|line| (line, ignore_case)), dialect)
    }

    /// Reads lines, each with whether it ignores case.
    pub fn from_lines<'a>(lines: impl IntoIterator<Item = (&'a [u8], bool)>, dialect: Dialect) -> Self {
        let (mut rules, mut foreign, mut problems) = (Vec::new(), Vec::new(), Vec::new());
        let mut refuse = |rule: Rule, reason: String| {
            problems.push(Problem { line: rule.line, message: Problem::describe(&rule.pattern, &reason) });
        };
        for (index, (line, ignore_case)) in lines.into_iter().enumerate() {
            if crate::interrupt::requested() {
                break;
            }
            let pattern = trim(line, dialect);
            let (text, negated) = pattern.strip_prefix(b"!").map_or((pattern, false), |text| (text, true));
            let (text, only_directories) = text.strip_suffix(b"/").map_or((text, false), |text| (text, true));
            if text.is_empty() || pattern.starts_with(b"#") {
                continue;
            }
            let (list, text) = match text.to_str() {
                Ok(text) => (&mut rules, text.to_owned()),
                Err(_) => (&mut foreign, latin1(text)),
            };
            let Some(glob) = whole_path_glob(&text, dialect) else { continue };
            let rule = Rule { line: index + 1, pattern: pattern.to_vec(), negated, only_directories };
            match PathGlob::new(&glob, ignore_case) {
                Ok(glob) => list.push((glob, rule)),
                Err(reason) => refuse(rule, reason),
            }
        }
        let (rules, foreign) = (GlobList::new(rules, &mut refuse), GlobList::new(foreign, &mut refuse));
        Self { rules, foreign, problems }
    }

    /// Whether there are no rules.
    pub fn is_empty(&self) -> bool {
        self.rules.is_empty() && self.foreign.is_empty()
    }

    /// Whether any rule lacks a `!`.
    pub fn has_plain(&self) -> bool {
        self.rules.values().chain(self.foreign.values()).any(|rule| !rule.negated)
    }

    /// The last rule that matches `path`, which starts at the directory that the rules are for.
    pub fn matched(&self, path: &[u8], is_dir: bool) -> Option<&Rule> {
        let applies = |rule: &Rule| is_dir || !rule.only_directories;
        let foreign = (!self.foreign.is_empty()).then(|| self.foreign.last_match(latin1(path).as_bytes(), applies));
        self.rules.last_match(path, applies).into_iter().chain(foreign.flatten()).max_by_key(|rule| rule.line)
    }

    /// Whether `path` is ignored, if any rule has a say.
    pub fn verdict(&self, path: &[u8], is_dir: bool) -> Option<bool> {
        self.matched(path, is_dir).map(|rule| !rule.negated)
    }
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Drops the blanks at the end of a line, except one that is escaped.
fn trim(line: &[u8], dialect: Dialect) -> &[u8] {
    let kept = match dialect {
        Dialect::Git => line.trim_end_with(|last| last == ' '),
        Dialect::Ripgrep => line.trim_ascii_end(),
    };
    let backslashes = kept.iter().rev().take_while(|&&byte| byte == b'\\').count();
    &line[..line.len().min(kept.len() + backslashes % 2)]
}

/// A pattern without a slash is for a name at any depth.
fn whole_path_glob(text: &str, dialect: Dialect) -> Option<String> {
    let relative = text.strip_prefix('/').unwrap_or(text);
    let glob = match dialect {
        Dialect::Git => wildmatch::translate(relative)?,
        Dialect::Ripgrep => relative.to_owned(),
    };
    Some(if text.contains('/') { glob } else { format!("**/{glob}") })
}

/// The rule that decides about a path, and the file that it is from.
#[derive(Debug)]
pub struct Match<'a> {
    /// As given to [`Stack::push`].
    pub source: &'a [u8],
    /// The path is ignored unless this is negated.
    pub rule: &'a Rule,
}

struct Layer {
    source: Vec<u8>,
    /// Empty, or with a final slash.
    directory: Vec<u8>,
    rules: Rules,
}

/// The ignore files in force at some point of a walk. A later one outranks an earlier one.
#[derive(Default)]
pub struct Stack(Vec<Layer>);

impl Stack {
    /// Adds the rules of the file `source`, for what is inside `directory`. That is empty for the top.
    pub fn push(&mut self, source: &[u8], directory: &[u8], rules: Rules) {
        let slash: &[u8] = if directory.is_empty() || directory.ends_with(b"/") { b"" } else { b"/" };
        self.0.push(Layer { source: source.to_vec(), directory: [directory, slash].concat(), rules });
    }

    /// How many files there are, for [`Self::truncate`].
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Forgets the files that were pushed since [`Self::depth`] was `depth`.
    pub fn truncate(&mut self, depth: usize) {
        self.0.truncate(depth);
    }

    /// The rule that decides about `path`. Files for directories that do not hold it are passed over.
    pub fn matched(&self, path: &[u8], is_dir: bool) -> Option<Match<'_>> {
        self.0.iter().rev().find_map(|layer| {
            let rule = layer.rules.matched(path.strip_prefix(&layer.directory[..])?, is_dir)?;
            Some(Match { source: &layer.source, rule })
        })
    }

    /// Whether `path` is ignored.
    pub fn ignores(&self, path: &[u8], is_dir: bool) -> bool {
        self.matched(path, is_dir).is_some_and(|found| !found.rule.negated)
    }
}
