//! What `rg`'s command line asks for.

use bstr::{ByteSlice, ByteVec};
use encoding_rs::Encoding;
use sunaba_process::{Arg, Failure, Given, Parser, Process};
use sunaba_text::regex::Extent;
use sunaba_vfs::FileType;

use super::printer::Style;
use super::{COMMANDS, describe};

/// What is printed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mode {
    #[default]
    Lines,
    Json,
    Count,
    CountMatches,
    NamesWith,
    NamesWithout,
    Files,
    Types,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Syntax {
    #[default]
    Rust,
    Perl,
    Either,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Case {
    #[default]
    Sensitive,
    Insensitive,
    Smart,
}

/// What a NUL in a file means.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Binary {
    /// The search ends. Operands get `Mention` instead.
    #[default]
    Skip,
    /// The next match is mentioned, not printed.
    Mention,
    Text,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Decoding {
    #[default]
    ByMark,
    Never,
    From(&'static Encoding),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum SortKey {
    Path,
    Modified,
    Accessed,
    Created,
}

/// The options that choose files.
#[derive(Default)]
pub(super) struct Filter<'a> {
    pub globs: Vec<&'a [u8]>,
    pub caseless_globs: Vec<&'a [u8]>,
    pub all_globs_caseless: bool,
    /// `-t`, `-T`, `--type-add` and `--type-clear`, in order.
    pub type_changes: Vec<Given<'a>>,
    pub hidden: bool,
    pub follow: bool,
    pub one_file_system: bool,
    pub max_depth: Option<usize>,
    pub max_size: Option<u64>,
    pub ignore_files: Vec<&'a [u8]>,
    pub caseless_ignores: bool,
    pub no_dot: bool,
    pub no_vcs: bool,
    pub no_exclude: bool,
    pub no_global: bool,
    pub no_parent: bool,
    pub no_ignore_files: bool,
    pub no_require_git: bool,
    pub no_ignore_messages: bool,
}

#[derive(Default)]
pub(super) struct Settings<'a> {
    pub mode: Mode,
    pub patterns: Vec<String>,
    pub paths: Vec<&'a [u8]>,
    /// Whether the working directory is searched for want of a path.
    pub is_path_implied: bool,
    pub filter: Filter<'a>,
    pub style: Style,
    pub sort: Option<SortKey>,
    pub reverse: bool,
    pub syntax: Syntax,
    pub case: Case,
    pub extent: Extent,
    pub fixed: bool,
    pub invert: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub no_unicode: bool,
    pub max_count: Option<u64>,
    pub stop_on_nonmatch: bool,
    pub binary: Binary,
    /// Whether ripgrep would map the files into memory, where it looks less hard for a NUL.
    pub mapped: bool,
    pub decoding: Decoding,
    pub replacement: Option<&'a [u8]>,
    pub before: usize,
    pub after: usize,
    pub passthru: bool,
    pub include_zero: bool,
    pub line_buffered: bool,
    pub quiet: bool,
    pub stats: bool,
    pub no_messages: bool,
}

/// The options that are combined once all are known.
#[derive(Default)]
struct Pending {
    has_patterns: bool,
    unrestricted: u8,
    names: Option<bool>,
    line_numbers: Option<bool>,
    column: Option<bool>,
    mapped: Option<bool>,
    before: Option<usize>,
    after: Option<usize>,
    around: Option<usize>,
}

/// The arguments, after those of the configuration file.
pub(super) fn arguments(process: &Process) -> Vec<Vec<u8>> {
    let typed = process.args().get(1..).unwrap_or_default();
    let is_wanted = |path: &&[u8]| !path.is_empty() && !typed.iter().any(|arg| arg == b"--no-config");
    let config = process.env.get("RIPGREP_CONFIG_PATH").filter(is_wanted).and_then(|path| {
        let complain = |errno: &_| process.warn(format_args!("RIPGREP_CONFIG_PATH: {}", describe(path, *errno)));
        process.read_file(path).inspect_err(complain).ok()
    });
    let lines = config.iter().flat_map(|text| text.lines()).map(<[u8]>::trim_ascii);
    let configured = lines.filter(|line| !line.is_empty() && !line.starts_with(b"#"));
    configured.map(<[u8]>::to_vec).chain(typed.iter().cloned()).collect()
}

fn invalid(option: &Given, problem: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("error parsing flag {}: {problem}", option.spelling()))
}

fn number(option: &Given) -> Result<usize, Failure> {
    let parsed = option.bytes().to_str_lossy().parse();
    parsed.map_err(|error| invalid(option, format_args!("value is not a valid number: {error}")))
}

fn size(option: &Given) -> Result<u64, Failure> {
    sunaba_text::size::parse(option.bytes(), 10, "KMG")
        .map_err(|_| invalid(option, "invalid size: expected digits, and then K, M, G or nothing"))
}

fn choice<T: Copy>(option: &Given, choices: &[(&str, T)]) -> Result<T, Failure> {
    let chosen = choices.iter().find(|(name, _)| name.as_bytes() == option.bytes()).map(|(_, value)| *value);
    chosen.ok_or_else(|| invalid(option, format_args!("choice '{}' is unrecognized", option.bytes().as_bstr())))
}

fn unescaped(option: &Given) -> Vec<u8> {
    Vec::unescape_bytes(option.bytes().to_str_lossy())
}

impl<'a> Settings<'a> {
    pub fn parse(process: &'a Process, args: &'a [Vec<u8>]) -> Result<Self, Failure> {
        let (mut settings, mut pending) = (Self::default(), Pending::default());
        let mut parser = Parser::new(process, COMMANDS[0].options, args);
        while let (typed, Some(arg)) = (parser.peek_raw().unwrap_or_default(), parser.next_arg()?) {
            match arg {
                Arg::Operand(operand) => settings.paths.push(operand),
                Arg::Option(mut option) => {
                    // `--include` must not pass for `--include-zero`.
                    if let Some(typed) = typed.strip_prefix(b"--")
                        && option.name.as_bytes().strip_prefix(typed).is_some_and(|rest| !rest.is_empty())
                    {
                        return Err(Failure::new(format_args!("unrecognized flag --{}", typed.as_bstr())));
                    }
                    // `-A=3` means `-A3`.
                    let is_attached = args[args.len() - parser.rest().len() - 1].len() > option.bytes().len();
                    if let (Some(_), true, [b'=', value @ ..]) = (option.letter, is_attached, option.bytes()) {
                        option.value = Some(value);
                    }
                    settings.apply(process, option, &mut pending)?;
                }
            }
        }
        if !pending.has_patterns && !matches!(settings.mode, Mode::Files | Mode::Types) {
            if settings.paths.is_empty() {
                return Err(Failure::new("ripgrep requires at least one pattern to execute a search"));
            }
            let pattern = settings.paths.remove(0);
            settings.add_pattern(pattern)?;
        }
        settings.settle(process, &pending);
        Ok(settings)
    }

    fn settle(&mut self, process: &Process, pending: &Pending) {
        if self.paths.is_empty() {
            let input = process.descriptor(0).and_then(|input| input.metadata());
            let is_readable = input.is_ok_and(|input| matches!(input.kind, FileType::File | FileType::Fifo));
            self.is_path_implied = !is_readable || self.mode == Mode::Files;
            self.paths.push(if self.is_path_implied { b"./" } else { b"-" });
        }
        self.mode = match self.mode {
            Mode::Count | Mode::CountMatches if self.invert => Mode::Count,
            Mode::Count if self.style.only_matching => Mode::CountMatches,
            mode => mode,
        };
        let is = |path: &[u8], kind| process.fs().metadata(path).is_ok_and(|file| file.kind == kind);
        let is_one_file = matches!(self.paths[..], [path] if !is(path, FileType::Directory));
        let are_few_files = || self.paths.len() <= 10 && self.paths.iter().all(|path| is(path, FileType::File));
        self.mapped = pending.mapped.unwrap_or_else(are_few_files);
        let style = &mut self.style;
        style.names = pending.names.unwrap_or(style.per_match || !is_one_file);
        style.column = pending.column.unwrap_or(style.per_match);
        style.line_numbers = pending.line_numbers.unwrap_or(style.column || style.per_match || self.mode == Mode::Json);
        style.heading &= !style.per_match;
        self.before = pending.before.or(pending.around).unwrap_or(0);
        self.after = pending.after.or(pending.around).unwrap_or(0);
        self.stats |= self.mode == Mode::Json;
        if style.null_data {
            self.binary = Binary::Text;
        }
    }

    fn add_pattern(&mut self, pattern: &[u8]) -> Result<(), Failure> {
        let text = pattern.to_str().map_err(|_| Failure::new(r"a pattern is not UTF-8: write a byte as (?-u:\xFF)"))?;
        self.patterns.push(text.to_owned());
        Ok(())
    }

    /// No way of searching replaces a listing.
    fn set_mode(&mut self, mode: Mode) {
        if !matches!(self.mode, Mode::Files | Mode::Types) {
            self.mode = mode;
        }
    }

    fn apply(&mut self, process: &Process, option: Given<'a>, pending: &mut Pending) -> Result<(), Failure> {
        let (name, on) = option.name.strip_prefix("no-").map_or((option.name, true), |name| (name, false));
        let (filter, style) = (&mut self.filter, &mut self.style);
        match name {
            "regexp" => {
                pending.has_patterns = true;
                self.add_pattern(option.bytes())?;
            }
            "file" => {
                pending.has_patterns = true;
                let text = process.input(option.bytes()).and_then(|mut input| input.read_all());
                let text = text.map_err(|errno| Failure::new(describe(option.bytes(), errno)))?;
                process.reserve(text.len() + text.lines().count() * 2 * size_of::<String>())?;
                text.lines().try_for_each(|line| self.add_pattern(line))?;
            }
            "fixed-strings" => self.fixed = on,
            "pcre2" => self.syntax = if on { Syntax::Perl } else { Syntax::Rust },
            "auto-hybrid-regex" => self.syntax = Syntax::Either,
            "engine" => {
                self.syntax =
                    choice(&option, &[("default", Syntax::Rust), ("pcre2", Syntax::Perl), ("auto", Syntax::Either)])?;
            }
            "ignore-case" => self.case = Case::Insensitive,
            "smart-case" => self.case = Case::Smart,
            "case-sensitive" => self.case = Case::Sensitive,
            "word-regexp" => self.extent = Extent::Word,
            "line-regexp" => self.extent = Extent::Whole,
            "invert-match" => self.invert = on,
            "multiline" => (self.multiline, self.stop_on_nonmatch) = (on, self.stop_on_nonmatch && !on),
            "stop-on-nonmatch" => (self.multiline, self.stop_on_nonmatch) = (false, true),
            "multiline-dotall" => self.dot_all = on,
            "crlf" => (style.crlf, style.null_data) = (on, style.null_data && !on),
            "null-data" => (style.crlf, style.null_data) = (false, true),
            "unicode" => self.no_unicode = !on,
            "max-count" => self.max_count = Some(number(&option)? as u64),
            "text" => self.binary = Binary::Text,
            "binary" => self.binary = if on { Binary::Mention } else { Binary::Skip },
            "mmap" => pending.mapped = Some(on),
            "encoding" => {
                self.decoding = match option.value {
                    None | Some(b"auto") => Decoding::ByMark,
                    Some(b"none") => Decoding::Never,
                    Some(label) => Decoding::From(Encoding::for_label_no_replacement(label).ok_or_else(|| {
                        invalid(&option, format_args!("grep config error: unknown encoding: {}", label.as_bstr()))
                    })?),
                };
            }
            "glob" => filter.globs.push(option.bytes()),
            "iglob" => filter.caseless_globs.push(option.bytes()),
            "glob-case-insensitive" => filter.all_globs_caseless = on,
            "type" | "type-not" | "type-add" | "type-clear" => filter.type_changes.push(option),
            "hidden" => filter.hidden = on,
            "follow" => filter.follow = on,
            "one-file-system" => filter.one_file_system = on,
            "max-depth" => filter.max_depth = Some(number(&option)?),
            "max-filesize" => filter.max_size = Some(size(&option)?),
            "unrestricted" => {
                pending.unrestricted += 1;
                match pending.unrestricted {
                    1 => filter.obey_found_files(false),
                    2 => filter.hidden = true,
                    3 => self.binary = Binary::Mention,
                    _ => return Err(invalid(&option, "flag can only be repeated up to 3 times")),
                }
            }
            "ignore" => filter.obey_found_files(on),
            "ignore-dot" => filter.no_dot = !on,
            "ignore-vcs" => filter.no_vcs = !on,
            "ignore-exclude" => filter.no_exclude = !on,
            "ignore-global" => filter.no_global = !on,
            "ignore-parent" => filter.no_parent = !on,
            "ignore-files" => filter.no_ignore_files = !on,
            "ignore-messages" => filter.no_ignore_messages = !on,
            "require-git" => filter.no_require_git = !on,
            "ignore-file" => filter.ignore_files.push(option.bytes()),
            "ignore-file-case-insensitive" => filter.caseless_ignores = on,
            "sort-files" => (self.sort, self.reverse) = (on.then_some(SortKey::Path), false),
            "sort" | "sortr" => {
                let keys = [
                    ("none", None),
                    ("path", Some(SortKey::Path)),
                    ("modified", Some(SortKey::Modified)),
                    ("accessed", Some(SortKey::Accessed)),
                    ("created", Some(SortKey::Created)),
                ];
                (self.sort, self.reverse) = (choice(&option, &keys)?, name == "sortr");
            }
            "files" => self.mode = Mode::Files,
            "type-list" => self.mode = Mode::Types,
            "files-with-matches" => self.set_mode(Mode::NamesWith),
            "files-without-match" => self.set_mode(Mode::NamesWithout),
            "count" => self.set_mode(Mode::Count),
            "count-matches" => self.set_mode(Mode::CountMatches),
            "json" if on => self.set_mode(Mode::Json),
            "json" if self.mode == Mode::Json => self.mode = Mode::Lines,
            "include-zero" => self.include_zero = on,
            "quiet" => self.quiet = true,
            "stats" => self.stats = on,
            "messages" => self.no_messages = !on,
            "replace" => self.replacement = option.value,
            "only-matching" => style.only_matching = true,
            "line-number" => pending.line_numbers = Some(on),
            "with-filename" | "filename" => pending.names = Some(on),
            "column" => pending.column = Some(on),
            "byte-offset" => style.byte_offsets = on,
            "vimgrep" => style.per_match = true,
            "heading" => style.heading = on,
            "color" => {
                style.color = choice(&option, &[("never", false), ("auto", false), ("always", true), ("ansi", true)])?;
            }
            "pretty" => (style.color, style.heading, pending.line_numbers) = (true, true, Some(true)),
            "null" => style.null_after_name = true,
            "after-context" => (pending.after, self.passthru) = (Some(number(&option)?), false),
            "before-context" => (pending.before, self.passthru) = (Some(number(&option)?), false),
            "context" => (pending.around, self.passthru) = (Some(number(&option)?), false),
            "passthru" => (pending.before, pending.after, pending.around, self.passthru) = (None, None, None, true),
            "context-separator" => style.separators.group = on.then(|| unescaped(&option)),
            "field-match-separator" => style.separators.selected = unescaped(&option),
            "field-context-separator" => style.separators.context = unescaped(&option),
            "path-separator" => {
                style.separators.path = match unescaped(&option)[..] {
                    [] => b'/',
                    [byte] => byte,
                    _ => return Err(invalid(&option, "a path separator must be exactly one byte")),
                };
            }
            "trim" => style.trim = on,
            "max-columns" => style.max_columns = Some(number(&option)?).filter(|&limit| limit > 0),
            "max-columns-preview" => style.preview = on,
            "line-buffered" | "block-buffered" => self.line_buffered = name == "line-buffered",
            "threads" => _ = number(&option)?,
            "config" | "json" | "pre" if !on => {}
            "h" | "V" => {
                let long = [if name == "h" { b"--help".to_vec() } else { b"--version".to_vec() }];
                Parser::new(process, &[], &long).parse_all()?;
            }
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }
}

impl Filter<'_> {
    fn obey_found_files(&mut self, obey: bool) {
        [self.no_dot, self.no_vcs, self.no_exclude, self.no_global, self.no_parent] = [!obey; 5];
    }
}
