//! What `grep`'s command line asks for.

use bstr::ByteSlice;
use sunaba_process::{Arg, Failure, Given, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::number;
use sunaba_text::regex::{self, Dialect, Extent, Lines, Regex};
use sunaba_vfs::path;

use super::colors::Colors;

const USAGE: &str = "Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n";

/// What is printed for each file.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Report {
    #[default]
    Lines,
    Count,
    NamesWith,
    NamesWithout,
    Nothing,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Binary {
    #[default]
    Mention,
    Text,
    Skip,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Directories {
    #[default]
    Read,
    Recurse,
    Skip,
}

/// `--include` and `--exclude` globs in order, each with whether it includes.
#[derive(Default)]
pub(super) struct Filter(Vec<(Glob, bool)>);

/// The options that need no more work than noting them.
#[derive(Default)]
pub(super) struct Flags<'a> {
    pub invert: bool,
    pub only_matching: bool,
    pub line_numbers: bool,
    pub byte_offsets: bool,
    pub names: Option<bool>,
    pub label: Option<&'a [u8]>,
    pub initial_tab: bool,
    pub null_after_name: bool,
    pub line_buffered: bool,
    pub no_messages: bool,
    pub max_count: Option<u64>,
    pub binary: Binary,
    pub directories: Directories,
    pub follow_links: bool,
    pub read_devices: Option<bool>,
    pub files: Filter,
    pub folders: Filter,
}

pub(super) struct Settings<'a> {
    pub flags: Flags<'a>,
    pub regex: Regex,
    pub report: Report,
    pub terminator: u8,
    pub bytes: bool,
    pub before: usize,
    pub after: usize,
    /// Set only if context was asked for, even none.
    pub group_separator: Option<&'a [u8]>,
    pub colors: Colors,
    /// Whether the outcome is plain without reading anything.
    pub selects_nothing: bool,
}

/// The options that are combined once all are known.
#[derive(Default)]
struct Pending<'a> {
    /// Each pattern ends with a newline.
    patterns: Option<Vec<u8>>,
    dialect: Option<Dialect>,
    ignore_case: bool,
    words: bool,
    whole_lines: bool,
    null_data: bool,
    count: bool,
    quiet: bool,
    list: Option<Report>,
    color: bool,
    before: Option<usize>,
    after: Option<usize>,
    around: Option<usize>,
    separator: Option<&'a [u8]>,
}

impl Filter {
    fn add(&mut self, pattern: &[u8], include: bool) {
        self.0.push((Glob::new(pattern, glob::Options::default()), include));
    }

    /// The last glob that matches decides. An operand also matches by what follows any of its slashes.
    pub fn skips(&self, name: &[u8]) -> bool {
        let tails = || [0].into_iter().chain(memchr::memchr_iter(b'/', name).map(|slash| slash + 1));
        match self.0.iter().rfind(|(glob, _)| tails().any(|start| glob.is_match(&name[start..]))) {
            Some((_, include)) => !include,
            // GNU skips a name that no glob matches only if the first one was an --include.
            None => self.0.first().is_some_and(|(_, include)| *include),
        }
    }
}

/// grep follows a complaint about its command line with its usage.
fn with_usage(process: &Process, failure: Failure) -> Failure {
    let Failure::Usage(message) = failure else { return failure };
    if !message.is_empty() {
        process.warn(message);
    }
    process.write(2, USAGE.as_bytes()).map_or_else(Failure::Io, |()| Failure::Exit(2))
}

fn read(process: &Process, name: &[u8]) -> Result<Vec<u8>, Failure> {
    process
        .input(name)
        .and_then(|mut input| input.read_all())
        .map_err(|errno| Failure::new(format_args!("{}: {errno}", name.as_bstr())))
}

fn integer(text: &[u8]) -> Option<i64> {
    Some(number::integer_prefix(text, 10))
        .filter(|number| number.len > 0 && number.len == text.len())
        .map(|number| number.signed().0)
}

impl<'a> Settings<'a> {
    /// The settings and the files to search.
    pub fn from_args(process: &'a Process) -> Result<(Self, Vec<&'a [u8]>), Failure> {
        Self::parse(process).map_err(|failure| with_usage(process, failure))
    }

    fn parse(process: &'a Process) -> Result<(Self, Vec<&'a [u8]>), Failure> {
        let dialect = match process.name() {
            b"egrep" => Some(Dialect::Egrep),
            b"fgrep" => Some(Dialect::Fixed),
            _ => None,
        };
        let (mut flags, mut pending) =
            (Flags::default(), Pending { dialect, separator: Some(b"--"), ..Pending::default() });
        let mut operands = Vec::new();
        let mut parser = process.parser();
        // Digits make one number only while they follow each other in one argument.
        let mut digits_in = None;
        while let Some(arg) = parser.next_arg()? {
            let previous = digits_in.take();
            match arg {
                Arg::Operand(operand) => operands.push(operand),
                Arg::Option(Given { letter: Some(digit @ b'0'..=b'9'), .. }) => {
                    digits_in = Some(parser.rest().len());
                    let tens = pending.around.filter(|_| previous == digits_in).unwrap_or(0);
                    pending.around = Some(tens.saturating_mul(10).saturating_add((digit - b'0').into()));
                }
                Arg::Option(option) => {
                    if !flags.note(process, &option)? {
                        pending.note(process, &option)?;
                    }
                }
            }
        }
        let patterns = match pending.patterns.take() {
            Some(patterns) => patterns,
            None if operands.is_empty() => return Err(Failure::usage("")),
            None => [operands.remove(0), b"\n"].concat(),
        };
        Ok((pending.settle(process, flags, &patterns)?, operands))
    }
}

impl<'a> Flags<'a> {
    /// Returns whether the option was one of these.
    fn note(&mut self, process: &Process, option: &Given<'a>) -> Result<bool, Failure> {
        let text = option.bytes();
        match option.name {
            "invert-match" => self.invert = true,
            "only-matching" => self.only_matching = true,
            "line-number" => self.line_numbers = true,
            "byte-offset" => self.byte_offsets = true,
            "with-filename" | "no-filename" => self.names = Some(option.name == "with-filename"),
            "label" => self.label = Some(text),
            "initial-tab" => self.initial_tab = true,
            "null" => self.null_after_name = true,
            "line-buffered" => self.line_buffered = true,
            "no-messages" => self.no_messages = true,
            "max-count" => {
                // A negative count is no limit.
                self.max_count = integer(text).ok_or_else(|| Failure::new("invalid max count"))?.try_into().ok()
            }
            "text" => self.binary = Binary::Text,
            "I" => self.binary = Binary::Skip,
            "binary-files" => {
                self.binary = match text {
                    b"binary" => Binary::Mention,
                    b"text" => Binary::Text,
                    b"without-match" => Binary::Skip,
                    _ => return Err(Failure::new("unknown binary-files type")),
                }
            }
            "recursive" => self.directories = Directories::Recurse,
            "dereference-recursive" => (self.directories, self.follow_links) = (Directories::Recurse, true),
            "directories" => {
                self.directories = option.choose(&[
                    ("read", Directories::Read),
                    ("recurse", Directories::Recurse),
                    ("skip", Directories::Skip),
                ])?;
            }
            "devices" if matches!(text, b"read" | b"skip") => self.read_devices = Some(text == b"read"),
            "devices" => return Err(Failure::new("unknown devices method")),
            "include" | "exclude" => self.files.add(text, option.name == "include"),
            "exclude-from" => {
                read(process, text)?
                    .lines()
                    .filter(|line| !line.is_empty())
                    .for_each(|line| self.files.add(line.trim_ascii_end(), false));
            }
            "exclude-dir" => self.folders.add(path::trim_trailing_slashes(text), false),
            "binary" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }
}

impl<'a> Pending<'a> {
    fn note(&mut self, process: &Process, option: &Given<'a>) -> Result<(), Failure> {
        let text = option.bytes();
        let context = || {
            let lines = integer(text).and_then(|lines| usize::try_from(lines).ok());
            lines
                .map(Some)
                .ok_or_else(|| Failure::new(format_args!("{}: invalid context length argument", text.as_bstr())))
        };
        match option.name {
            "basic-regexp" => self.set_dialect(Dialect::Grep)?,
            "extended-regexp" => self.set_dialect(Dialect::Egrep)?,
            "fixed-strings" => self.set_dialect(Dialect::Fixed)?,
            "perl-regexp" => self.set_dialect(Dialect::Perl)?,
            "regexp" => self.patterns.get_or_insert_default().extend(text.iter().chain(b"\n")),
            "file" => {
                let patterns = self.patterns.get_or_insert_default();
                patterns.extend(read(process, text)?);
                patterns.extend(patterns.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
            }
            "ignore-case" | "no-ignore-case" => self.ignore_case = option.name == "ignore-case",
            "word-regexp" => self.words = true,
            "line-regexp" => self.whole_lines = true,
            "null-data" => self.null_data = true,
            "count" => self.count = true,
            "quiet" => self.quiet = true,
            "files-with-matches" => self.list = Some(Report::NamesWith),
            "files-without-match" => self.list = Some(Report::NamesWithout),
            "after-context" => self.after = context()?,
            "before-context" => self.before = context()?,
            "context" => self.around = context()?,
            "group-separator" | "no-group-separator" => self.separator = option.value,
            "color" => {
                self.color = match &option.value.unwrap_or(b"auto").to_ascii_lowercase()[..] {
                    b"always" | b"yes" | b"force" => true,
                    b"never" | b"no" | b"none" | b"auto" | b"tty" | b"if-tty" => false,
                    _ => return Err(process.answer("help")),
                }
            }
            "V" => return Err(process.answer("version")),
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }

    fn set_dialect(&mut self, dialect: Dialect) -> Result<(), Failure> {
        match self.dialect.replace(dialect) {
            Some(earlier) if earlier != dialect => Err(Failure::new("conflicting matchers specified")),
            _ => Ok(()),
        }
    }

    fn settle(self, process: &Process, flags: Flags<'a>, patterns: &[u8]) -> Result<Settings<'a>, Failure> {
        let mut patterns: Vec<&[u8]> = patterns.split(|&byte| byte == b'\n').collect();
        // Each pattern ends with a newline, so the last piece is none. An empty -f file thus gives no pattern at all.
        patterns.pop();
        let dialect = self.dialect.unwrap_or(Dialect::Grep);
        // Repeats go before they are counted: GNU accepts `-P -e a -e a`.
        patterns.sort_unstable();
        patterns.dedup();
        if dialect == Dialect::Perl && patterns.len() > 1 {
            return Err(Failure::new("the -P option only supports a single pattern"));
        }
        let extent = match (self.whole_lines, self.words) {
            (true, _) => Extent::Whole,
            (_, true) => Extent::Word,
            _ => Extent::Anywhere,
        };
        let (terminator, bytes) = (if self.null_data { 0 } else { b'\n' }, process.is_byte_locale());
        let options = regex::Options {
            dialect,
            ignore_case: self.ignore_case,
            bytes,
            lines: Lines::Separate(terminator),
            extent,
        };
        let matches_all = patterns == [b""] && extent == Extent::Anywhere;
        // -A and -B beat -C, whichever came first.
        let (before, after) = (self.before.or(self.around), self.after.or(self.around));
        Ok(Settings {
            regex: Regex::any_of(&patterns, options).map_err(Failure::new)?,
            report: match self.list {
                _ if self.quiet => Report::Nothing,
                Some(list) => list,
                None if self.count => Report::Count,
                None => Report::Lines,
            },
            terminator,
            bytes,
            before: before.unwrap_or(0),
            after: after.unwrap_or(0),
            group_separator: before.or(after).and(self.separator),
            colors: if self.color { Colors::from_environment(process) } else { Colors::default() },
            selects_nothing: flags.max_count == Some(0) || if flags.invert { matches_all } else { patterns.is_empty() },
            flags,
        })
    }
}
