//! The options of every command that shows changes.

use sunaba_diff::git::{Algorithm, Ignore};
use sunaba_text::regex::{self, Dialect, Lines, Regex};

use super::moved;
use super::renames::{FULL, Renames};
use super::stat::Widths;
use super::trees::Depth;
use super::words::Words;
use crate::prelude::*;

pub const OPTIONS: &str = "p|u|patch s|no-patch U|unified=? inter-hunk-context= W|function-context raw
    patch-with-raw patch-with-stat stat=? stat-width= stat-name-width= stat-graph-width= stat-count= numstat
    shortstat summary compact-summary X|dirstat=? dirstat-by-file=? cumulative name-only name-status check z color=? word-diff=? word-diff-regex=
    color-words=? M|find-renames=? C|find-copies=? find-copies-harder no-renames l= diff-filter= S= G= find-object=
    pickaxe-all pickaxe-regex R relative=? a|text binary full-index abbrev=? D|irreversible-delete
    w|ignore-all-space b|ignore-space-change ignore-space-at-eol ignore-cr-at-eol ignore-blank-lines
    I|ignore-matching-lines= minimal patience histogram diff-algorithm= indent-heuristic src-prefix= dst-prefix=
    no-prefix default-prefix exit-code quiet ext-diff textconv ignore-submodules=? color-moved=?
    color-moved-ws= submodule=? r t O= skip-to= rotate-to=
    output-indicator-new= output-indicator-old= output-indicator-context= rename-empty ita-invisible-in-index";

#[derive(Clone)]
pub enum Pickaxe {
    /// The number of matches changes.
    Count(Regex),
    /// A changed line matches.
    Lines(Regex),
    Object(Id),
}

#[derive(Clone)]
pub struct DiffOptions {
    pub patch: bool,
    pub raw: bool,
    pub stat: Option<Widths>,
    pub numstat: bool,
    pub shortstat: bool,
    pub summary: bool,
    pub compact_summary: bool,
    pub dirstat: Option<String>,
    /// "name-only", "name-status" or "check", which stand alone.
    pub only: Option<&'static str>,
    /// `-s` was the last word on formats.
    pub is_silenced: bool,
    pub nul: bool,
    pub is_colored: bool,
    /// The columns that a graph takes.
    pub margin: usize,
    pub depth: Depth,
    pub context: usize,
    pub between_hunks: usize,
    pub whole_functions: bool,
    pub lines: sunaba_diff::git::Options,
    pub ignores_blank_lines: bool,
    pub ignored_lines: Vec<Regex>,
    pub words: Option<Words>,
    pub prefixes: [Vec<u8>; 2],
    pub abbrev: Option<usize>,
    pub full_index: bool,
    pub as_text: bool,
    pub binary: bool,
    pub omits_deleted: bool,
    pub converts_text: bool,
    pub moved: Option<moved::Style>,
    /// The white space that may change in a line that counts as moved.
    pub moved_ignore: Ignore,
    /// Whether a configured program makes the patches.
    pub runs_external: bool,
    /// "log" or "diff", or else a submodule is shown as a file that names its commit.
    pub submodules: Option<String>,
    /// What starts a line of context, a removed one and an added one.
    pub signs: [char; 3],
    /// More lines for the headers of some files.
    pub remarks: BTreeMap<Vec<u8>, Vec<u8>>,
    pub renames: Option<Renames>,
    pub is_reversed: bool,
    /// Only below this directory, which paths are then shown without.
    pub relative: Vec<u8>,
    pub filter: Search,
}

/// Which changes are kept.
#[derive(Clone, Default)]
pub struct Search {
    pub statuses: Vec<u8>,
    pub pickaxe: Option<Pickaxe>,
    pub keeps_all: bool,
    pub skips_submodules: bool,
    /// Patterns for the files that come first.
    pub order: Vec<Vec<u8>>,
    /// The file to start with, and whether those before it follow at the end.
    pub first: Option<(Vec<u8>, bool)>,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self {
            patch: false,
            raw: false,
            stat: None,
            numstat: false,
            shortstat: false,
            summary: false,
            compact_summary: false,
            dirstat: None,
            only: None,
            is_silenced: false,
            nul: false,
            is_colored: false,
            margin: 0,
            depth: Depth::Files,
            context: 3,
            between_hunks: 0,
            whole_functions: false,
            lines: sunaba_diff::git::Options { by_indent: true, ..Default::default() },
            ignores_blank_lines: false,
            ignored_lines: Vec::new(),
            words: None,
            prefixes: [cat!("a/"), cat!("b/")],
            abbrev: None,
            full_index: false,
            as_text: false,
            binary: false,
            omits_deleted: false,
            converts_text: false,
            moved: None,
            moved_ignore: Ignore::Nothing,
            runs_external: false,
            submodules: None,
            signs: [' ', '-', '+'],
            remarks: BTreeMap::new(),
            renames: Some(Renames::default()),
            is_reversed: false,
            relative: Vec::new(),
            filter: Search::default(),
        }
    }
}

pub fn algorithm(name: &[u8]) -> Result<Algorithm> {
    Ok(match name {
        b"myers" | b"default" => Algorithm::Myers,
        b"minimal" => Algorithm::Minimal,
        b"patience" => Algorithm::Patience,
        b"histogram" => Algorithm::Histogram,
        _ => fail!(129, "option diff-algorithm accepts \"myers\", \"minimal\", \"patience\" and \"histogram\""),
    })
}

/// The white space that an option of this name ignores.
pub fn ignored_space(name: &str) -> Option<Ignore> {
    match name {
        "ignore-all-space" => Some(Ignore::All),
        "ignore-space-change" => Some(Ignore::Amount),
        "ignore-space-at-eol" => Some(Ignore::Trailing),
        "ignore-cr-at-eol" => Some(Ignore::FinalCr),
        _ => None,
    }
}

/// `90%`, or the digits after a decimal point.
pub fn parse_score(text: &str) -> Result<usize> {
    let fraction = match text.strip_suffix('%') {
        Some(percent) => percent.parse().map(|percent: f64| percent / 100.0),
        None if text.contains('.') => text.parse(),
        // So `-M5` is 50%, and `-M05` is 5%.
        None => format!("0.{}", if text.is_empty() { "5" } else { text }).parse(),
    };
    let Ok(fraction) = fraction else { fail!(129, "invalid argument to find-renames") };
    Ok(((fraction * FULL as f64).round() as usize).min(FULL))
}

fn read_order(repo: &Repo, file: &[u8]) -> Result<Vec<Vec<u8>>> {
    let text = repo.read_input(file).map_err(|errno| fatal!("failed to read orderfile '", file, "': ", errno))?;
    Ok(text.lines().filter(|line| !matches!(line, [] | [b'#', ..])).map(<[u8]>::to_vec).collect())
}

impl DiffOptions {
    /// The settings of commands for people, with no format chosen.
    pub fn configured(repo: &Repo) -> Result<Self> {
        let (config, mut options) = (repo.config(), Self { converts_text: true, ..Self::default() });
        options.context = config.number("diff.context").unwrap_or(3);
        options.between_hunks = config.number("diff.interhunkcontext").unwrap_or(0);
        options.submodules = config.text("diff.submodule").filter(|style| style != "short");
        options.filter.skips_submodules = config.get("diff.ignoresubmodules") == Some(b"all");
        if let Some(file) = config.get("diff.orderfile") {
            options.filter.order = read_order(repo, &repo.work_path(file))?;
        }
        options.lines.algorithm = algorithm(config.get("diff.algorithm").unwrap_or(b"myers"))?;
        options.lines.by_indent = !config.is_off("diff.indentheuristic");
        let copies = config.get("diff.renames").is_some_and(|value| value.starts_with(b"cop"));
        let limit = config.number("diff.renamelimit").unwrap_or(1000);
        options.renames = (!config.is_off("diff.renames")).then_some(Renames { copies, limit, ..Renames::default() });
        options.prefixes = [("diff.srcprefix", b"a/"), ("diff.dstprefix", b"b/")]
            .map(|(key, usual)| config.get(key).unwrap_or(usual).to_vec());
        if config.is_on("diff.noprefix") {
            options.prefixes = Default::default();
        }
        if config.is_on("diff.relative") {
            options.relative.clone_from(&repo.prefix);
        }
        Ok(options)
    }

    /// The settings of commands for scripts.
    pub fn plumbing() -> Self {
        Self { renames: None, abbrev: Some(40), ..Self::default() }
    }

    /// `--stat --summary`, as after a merge.
    pub fn with_stat(self) -> Self {
        Self { stat: Some(Widths::default()), summary: true, ..self }
    }

    pub fn parse(mut self, repo: &Repo, args: &Args) -> Result<Self> {
        let syntax = |dialect| regex::Options {
            dialect,
            ignore_case: args.has("regexp-ignore-case"),
            lines: Lines::Anchored(b'\n'),
            ..Default::default()
        };
        self.is_colored = crate::color::is_wanted(repo, args, "diff");
        for item in &args.items {
            let (value, regex) = (item.bytes(), |dialect| {
                Regex::new(item.bytes(), syntax(dialect)).map_err(|error| fatal!("invalid regex: ", error))
            });
            match item.name {
                "patch" => self.patch = item.on,
                "no-patch" => {
                    (self.patch, self.raw, self.numstat, self.shortstat, self.summary) = Default::default();
                    (self.stat, self.only, self.dirstat, self.is_silenced) = (None, None, None, true);
                }
                "unified" => {
                    (self.patch, self.context) =
                        (true, if value.is_empty() { self.context } else { item.number::<u32>()? as usize })
                }
                "inter-hunk-context" => self.between_hunks = item.number::<u32>()? as usize,
                "function-context" => self.whole_functions = item.on,
                "raw" => self.raw = true,
                "patch-with-raw" => (self.patch, self.raw) = (true, true),
                "stat" if !item.on => self.stat = None,
                "stat" | "patch-with-stat" | "compact-summary" | "stat-width" | "stat-name-width"
                | "stat-graph-width" | "stat-count" => {
                    self.stat.get_or_insert_default().set(item)?;
                    self.patch |= item.name == "patch-with-stat";
                    self.compact_summary |= item.name == "compact-summary";
                }
                "numstat" => self.numstat = true,
                "shortstat" => self.shortstat = true,
                "summary" => self.summary = true,
                "dirstat" => self.dirstat = Some(item.text()),
                "dirstat-by-file" | "cumulative" => {
                    let implied = if item.name == "cumulative" { "cumulative" } else { "files" };
                    let words = [self.dirstat.take().unwrap_or_default(), implied.to_owned(), item.text()];
                    self.dirstat = Some(words.join(",").trim_matches(',').to_owned());
                }
                "submodule" => {
                    self.submodules = match value {
                        b"short" => None,
                        b"" | b"log" | b"diff" => Some(item.text()),
                        _ => fail!(129, "failed to parse --submodule option parameter: '", value, "'"),
                    }
                }
                "O" => self.filter.order = read_order(repo, value)?,
                "skip-to" | "rotate-to" => self.filter.first = Some((value.to_vec(), item.name == "rotate-to")),
                "rename-empty" => self.renames.iter_mut().for_each(|renames| renames.skips_empty = !item.on),
                "output-indicator-context" | "output-indicator-old" | "output-indicator-new" => {
                    let &[sign @ ..0x80] = value else {
                        fail!(129, item.name, " expects a character, got '", value, "'")
                    };
                    self.signs[usize::from(item.name.ends_with("old")) + 2 * usize::from(item.name.ends_with("new"))] =
                        sign.into();
                }
                "name-only" | "name-status" | "check" if self.only.is_some_and(|other| other != item.name) => {
                    die!("options '--name-only', '--name-status', '--check', and '-s' cannot be used together")
                }
                "name-only" | "name-status" | "check" => self.only = Some(item.name),
                "z" => self.nul = true,
                "word-diff" if value == b"none" => self.words = None,
                "word-diff" | "word-diff-regex" | "color-words" => {
                    let words = self.words.get_or_insert_default();
                    match (item.name, value) {
                        ("word-diff", b"" | b"plain" | b"color" | b"porcelain") => words.style = item.text(),
                        ("word-diff", _) => fail!(129, "bad --word-diff argument: ", value),
                        (_, b"") => {}
                        _ => words.regex = Some(regex(Dialect::Extended)?),
                    }
                    if item.name == "color-words" || words.style == "color" {
                        (words.style, self.is_colored) = ("color".to_owned(), true);
                    }
                }
                "find-renames" | "find-copies" | "find-copies-harder" => {
                    let renames = self.renames.get_or_insert_default();
                    renames.from_unchanged |= item.name == "find-copies-harder" || args.count("find-copies") > 1;
                    renames.copies = item.name != "find-renames";
                    if item.name != "find-copies-harder" {
                        renames.min_score = parse_score(&item.text())?;
                    }
                }
                "no-renames" => self.renames = None,
                "l" => {
                    self.renames =
                        self.renames.zip(Some(item.number()?)).map(|(renames, limit)| Renames { limit, ..renames })
                }
                "diff-filter" => match value.iter().find(|letter| !b"ACDMRTUXB".contains(&letter.to_ascii_uppercase()))
                {
                    Some(&letter) => fail!(129, "unknown change class '", letter as char, "' in --diff-filter=", value),
                    None => self.filter.statuses.extend(value),
                },
                "S" => {
                    self.filter.pickaxe = Some(Pickaxe::Count(regex(if args.has("pickaxe-regex") {
                        Dialect::Extended
                    } else {
                        Dialect::Fixed
                    })?))
                }
                "G" => self.filter.pickaxe = Some(Pickaxe::Lines(regex(Dialect::Extended)?)),
                "find-object" => self.filter.pickaxe = Some(Pickaxe::Object(repo.object_named(value)?)),
                "pickaxe-all" => self.filter.keeps_all = true,
                "ignore-submodules" => self.filter.skips_submodules = matches!(value, b"" | b"all"),
                "R" => self.is_reversed = true,
                "relative" if !item.on => self.relative.clear(),
                "relative" => {
                    self.relative = if value.is_empty() { repo.prefix.clone() } else { path::join(value, b"") }
                }
                "text" => self.as_text = item.on,
                "binary" => (self.binary, self.patch) = (true, true),
                "full-index" => self.full_index = item.on,
                "abbrev" => self.abbrev = if item.on { number(value) } else { Some(40) },
                "irreversible-delete" => self.omits_deleted = true,
                "ignore-blank-lines" => self.ignores_blank_lines = true,
                "ignore-matching-lines" => self.ignored_lines.push(regex(Dialect::Extended)?),
                "minimal" | "patience" | "histogram" => self.lines.algorithm = algorithm(item.name.as_bytes())?,
                "diff-algorithm" => self.lines.algorithm = algorithm(value)?,
                "indent-heuristic" => self.lines.by_indent = item.on,
                "src-prefix" => self.prefixes[0] = value.to_vec(),
                "dst-prefix" => self.prefixes[1] = value.to_vec(),
                "no-prefix" => self.prefixes = Default::default(),
                "default-prefix" => self.prefixes = Self::default().prefixes,
                "textconv" => self.converts_text = item.on,
                "ext-diff" => self.runs_external = item.on,
                "r" if self.depth == Depth::Top => self.depth = Depth::Files,
                "t" => self.depth = Depth::All,
                // Each way of ignoring white space covers the weaker ones, so the strongest wins.
                name => self.lines.ignore = self.lines.ignore.max(ignored_space(name).unwrap_or_default()),
            }
        }
        self.stat.iter_mut().for_each(|widths| widths.or_configured(repo));
        if let Some((words, pattern)) =
            self.words.as_mut().filter(|words| words.regex.is_none()).zip(repo.config().get("diff.wordregex"))
        {
            words.regex = Some(Regex::new(pattern, syntax(Dialect::Extended))?);
        }
        // `--name-only` and its like turn the other formats off, whether those came before or after.
        if self.only.is_some() || args.has("quiet") {
            (self.patch, self.raw, self.numstat, self.shortstat, self.summary, self.stat) = Default::default();
        }
        if args.has("quiet") {
            (self.only, self.is_silenced) = (None, true);
        }
        // These need files rather than subtrees, so they imply `-r`.
        if self.depth == Depth::Top
            && (self.patch || self.counts_lines() || self.summary || self.filter.pickaxe.is_some())
        {
            self.depth = Depth::Files;
        }
        if self.is_colored && self.words.is_none() {
            let (config, given) = (repo.config(), args.last("color-moved"));
            let style = given.map(|item| if item.on { item.bytes() } else { b"no" }).or(config.get("diff.colormoved"));
            self.moved = style.map_or(Ok(None), moved::Style::parse)?;
            for word in
                args.text("color-moved-ws").iter().flat_map(|words| words.split(',')).filter(|word| *word != "no")
            {
                let ignore =
                    ignored_space(word).ok_or_else(|| fatal!("--color-moved-ws=", word, " is not supported here"))?;
                self.moved_ignore = self.moved_ignore.max(ignore);
            }
        }
        if self.is_reversed {
            // The prefixes follow their sides: `-R` prints `--- b/file` and `+++ a/file`.
            self.prefixes.swap(0, 1);
        }
        Ok(self)
    }

    pub fn counts_lines(&self) -> bool {
        self.stat.is_some() || self.numstat || self.shortstat
    }

    pub fn prints(&self) -> bool {
        self.patch || self.raw || self.summary || self.counts_lines() || self.only.is_some() || self.dirstat.is_some()
    }

    pub fn default_to_patch(&mut self, applies: bool) {
        self.patch |= applies && !self.prints() && !self.is_silenced;
    }

    /// Whether a commit may be left with no change to show.
    pub fn filters(&self) -> bool {
        self.filter.pickaxe.is_some() || !self.filter.statuses.is_empty()
    }

    /// Whether files that differ may count as equal.
    pub fn overlooks(&self) -> bool {
        self.lines.ignore != Ignore::Nothing || !self.ignored_lines.is_empty()
    }
}
