//! The options of `ls`.

use bstr::ByteSlice;
use sunaba_process::{Failure, Given, Opt, Parsed, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::quote::{self, Style};
use sunaba_vfs::{FileType, Metadata, Timestamp};

use super::color::Palette;
use crate::files::units::Unit;

pub(super) const OPTIONS: &[Opt] = &[
    Opt::flag("a", "all", "include names that start with a dot"),
    Opt::flag("A", "almost-all", "the same, but not . and .."),
    Opt::flag("", "author", "with -l, print the author"),
    Opt::flag("b", "escape", "print odd characters as C escapes"),
    Opt::value("", "block-size", "SIZE", "print sizes in this unit, such as M"),
    Opt::flag("B", "ignore-backups", "leave out names that end with ~"),
    Opt::flag("c", "", "use the time of the last change of status"),
    Opt::flag("C", "", "list in columns"),
    Opt::optional("", "color", "WHEN", "colour the names: always, auto or never"),
    Opt::flag("d", "directory", "list a directory itself, not what it holds"),
    Opt::flag("D", "dired", "with -l, add the offsets that Emacs wants"),
    Opt::flag("f", "", "list everything, unsorted"),
    Opt::flag("F", "", "mark each name with one of */=@|"),
    Opt::optional("", "classify", "WHEN", "same as -F"),
    Opt::flag("", "file-type", "same as -F, without *"),
    Opt::value("", "format", "WORD", "across, commas, long, single-column or vertical"),
    Opt::flag("", "full-time", "same as -l --time-style=full-iso"),
    Opt::flag("g", "", "same as -l, without the owner"),
    Opt::flag("", "group-directories-first", "put directories before files"),
    Opt::flag("G", "no-group", "leave out the group"),
    Opt::flag("h", "human-readable", "print sizes such as 4.0K and 12M"),
    Opt::flag("", "si", "the same, in powers of 1000"),
    Opt::flag("H", "dereference-command-line", "follow the links that are operands"),
    Opt::flag("", "dereference-command-line-symlink-to-dir", "follow those that lead to directories"),
    Opt::value("", "hide", "PATTERN", "leave out names that match, unless -a or -A is given"),
    Opt::optional("", "hyperlink", "WHEN", "make the names terminal hyperlinks"),
    Opt::value("", "indicator-style", "WORD", "none, slash, file-type or classify"),
    Opt::flag("i", "inode", "print inode numbers"),
    Opt::value("I", "ignore", "PATTERN", "leave out names that match"),
    Opt::flag("k", "kibibytes", "count disk usage in units of 1024 bytes"),
    Opt::flag("l", "", "print mode, links, owner, group, size and time"),
    Opt::flag("L", "dereference", "describe what links point to"),
    Opt::flag("m", "", "separate the names with commas"),
    Opt::flag("n", "numeric-uid-gid", "same as -l, with owner and group as numbers"),
    Opt::flag("N", "literal", "print names as they are"),
    Opt::flag("o", "", "same as -l, without the group"),
    Opt::flag("p", "", "mark directories with /"),
    Opt::flag("q", "hide-control-chars", "print ? for odd characters"),
    Opt::flag("", "show-control-chars", "print odd characters as they are"),
    Opt::flag("Q", "quote-name", "put names in double quotes"),
    Opt::value("", "quoting-style", "WORD", "literal, locale, shell[-escape][-always], c or escape"),
    Opt::flag("r", "reverse", "reverse the order"),
    Opt::flag("R", "recursive", "list subdirectories too"),
    Opt::flag("s", "size", "print disk usage"),
    Opt::flag("S", "", "sort by size, largest first"),
    Opt::value("", "sort", "WORD", "none, size, time, version, extension or width"),
    Opt::value("", "time", "WORD", "use this time: atime, ctime or birth"),
    Opt::value("", "time-style", "STYLE", "full-iso, long-iso, iso, locale or +FORMAT"),
    Opt::flag("t", "", "sort by time, newest first"),
    Opt::value("T", "tabsize", "COLS", "take tab stops to be COLS apart"),
    Opt::flag("u", "", "use the time of last access"),
    Opt::flag("U", "", "do not sort"),
    Opt::flag("v", "", "sort numbers within names by value"),
    Opt::value("w", "width", "COLS", "fit lines in COLS columns; 0 is no limit"),
    Opt::flag("x", "", "list in columns, filling each row first"),
    Opt::flag("X", "", "sort by extension"),
    Opt::flag("Z", "context", "print ? for the security context"),
    Opt::flag("", "zero", "end each line with NUL"),
    Opt::flag("1", "", "list one name on each line"),
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Format {
    #[default]
    Lines,
    Long,
    Columns,
    Across,
    Commas,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Sort {
    #[default]
    Name,
    None,
    Size,
    Time,
    Version,
    Extension,
    Width,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Hidden {
    #[default]
    None,
    AlmostAll,
    All,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Indicators {
    #[default]
    None,
    Slash,
    Kind,
    Classify,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dereference {
    Never,
    DirectoryOperands,
    Operands,
    Always,
}

type WhichTime = fn(&Metadata) -> Timestamp;

pub(super) struct Settings {
    pub format: Format,
    pub sort: Sort,
    pub reverse: bool,
    pub directories_first: bool,
    pub directories_themselves: bool,
    pub recursive: bool,
    pub hidden: Hidden,
    pub dereference: Dereference,
    pub indicators: Indicators,
    pub time: WhichTime,
    /// For old files and for recent ones.
    pub time_formats: [Vec<u8>; 2],
    pub block_unit: Unit,
    pub size_unit: Unit,
    pub inode: bool,
    pub blocks: bool,
    pub context: bool,
    /// How many of owner, group and author are printed. They are all the same here.
    pub owners: usize,
    pub numeric_ids: bool,
    pub style: Style,
    pub hide_control: bool,
    pub palette: Option<Palette>,
    pub hyperlink: bool,
    pub dired: bool,
    pub width: usize,
    pub tab: usize,
    pub terminator: u8,
    ignored: Vec<Glob>,
}

/// `auto` is never, as there is no terminal.
fn when(option: &Given<'_>) -> Result<bool, Failure> {
    let words = ["always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty"];
    Ok(option.value.is_none() || choose(option, &words.map(|word| (word, words[..3].contains(&word))))?)
}

fn number(text: &[u8]) -> Option<usize> {
    let integer = sunaba_text::number::integer_prefix(text, 0);
    (integer.len == text.len() && integer.len > 0 && integer.value >= 0)
        .then(|| integer.value.try_into().unwrap_or(usize::MAX))
}

fn time_formats(process: &Process, style: Option<&[u8]>) -> Result<[Vec<u8>; 2], Failure> {
    const USUAL: [&str; 2] = ["%b %e  %Y", "%b %e %H:%M"];
    let styles =
        [("full-iso", ["%F %T.%N %z"; 2]), ("long-iso", ["%F %R"; 2]), ("iso", ["%F ", "%m-%d %R"]), ("locale", USUAL)];
    let style = style.filter(|style| !(style.starts_with(b"posix-") && process.is_byte_locale()));
    match style.map(|style| style.strip_prefix(b"posix-").unwrap_or(style)) {
        Some([b'+', format @ ..]) => {
            Ok(<[_; 2]>::from(format.split_once_str("\n").unwrap_or((format, format))).map(Vec::from))
        }
        None => Ok(USUAL.map(Vec::from)),
        Some(word) => match (Given { name: "time-style", letter: None, value: Some(word) }).choose(&styles) {
            Ok(formats) => Ok(formats.map(Vec::from)),
            Err(_) => {
                let valid: String = styles.iter().map(|style| format!("  - [posix-]{}\n", style.0)).collect();
                Err(Failure::usage(format_args!(
                    "invalid argument {} for {}\nValid arguments are:\n{valid}  - +FORMAT (e.g., +%H:%M) for a 'date'-style format",
                    quote::curly(word),
                    sunaba_text::quote::curly(b"time style")
                )))
            }
        },
    }
}

impl Settings {
    pub fn from_args(process: &Process, args: &Parsed<'_>) -> Result<Self, Failure> {
        let variable = |name| process.env.get(name);
        let size_from = |name, what| {
            let text = process.env.get(name).filter(|text| !text.is_empty())?;
            if number(text).is_none() {
                process.warn(format_args!(
                    "ignoring invalid {what} in environment variable {name}: {}",
                    quote::curly(text)
                ));
            }
            number(text)
        };
        let mut settings = Self {
            format: Format::Lines,
            sort: Sort::Name,
            reverse: args.has("reverse"),
            directories_first: args.has("group-directories-first"),
            directories_themselves: args.has("directory"),
            recursive: args.has("recursive"),
            hidden: Hidden::None,
            dereference: Dereference::DirectoryOperands,
            indicators: Indicators::None,
            time: |file| file.modified,
            time_formats: Default::default(),
            block_unit: if args.has("kibibytes") {
                Unit::bytes(1024)
            } else {
                Unit::for_blocks(process, "LS_BLOCK_SIZE")
            },
            size_unit: Unit::from_environment(process, "LS_BLOCK_SIZE").unwrap_or(Unit::bytes(1)),
            inode: args.has("inode"),
            blocks: false,
            context: args.has("context"),
            owners: [!args.has("g"), !args.has("o") && !args.has("no-group"), args.has("author")]
                .map(usize::from)
                .iter()
                .sum(),
            numeric_ids: args.has("numeric-uid-gid"),
            style: crate::files::quoting_style(process, Style::Literal),
            hide_control: false,
            palette: None,
            hyperlink: false,
            dired: args.has("dired"),
            width: size_from("COLUMNS", "width").unwrap_or(80),
            tab: size_from("TABSIZE", "tab size").unwrap_or(8),
            terminator: b'\n',
            ignored: Vec::new(),
        };
        args.options.iter().try_for_each(|option| settings.apply(process, option))?;
        let any = |test: fn(&str) -> bool| args.options.iter().any(|option| test(option.name));
        let is_long = settings.format == Format::Long;
        // Without -l the chosen time is not shown, so GNU sorts by it, as if -t were given.
        if !is_long && any(|name| matches!(name, "c" | "u" | "time")) && settings.sort == Sort::Name {
            settings.sort = Sort::Time;
        }
        // An operand that is a link to a directory is listed as that directory, but not under -l, -d or -F.
        let describes_links = is_long || settings.directories_themselves || settings.indicators == Indicators::Classify;
        if describes_links && !any(|name| name.starts_with("dereference")) {
            settings.dereference = Dereference::Never;
        }
        if is_long {
            // Only here is the style read, so a bad one is no error without -l.
            let given = args.options.iter().rfind(|option| matches!(option.name, "time-style" | "full-time"));
            let style = given.map(|option| option.value.unwrap_or(b"full-iso"));
            settings.time_formats = time_formats(process, style.or(variable("TIME_STYLE")))?;
        }
        if settings.hidden == Hidden::None {
            args.options
                .iter()
                .filter(|option| option.name == "hide")
                .for_each(|option| settings.ignore(option.bytes()));
        }
        settings.dired &= is_long && !settings.hyperlink;
        if settings.dired && settings.terminator == 0 {
            return Err(Failure::new("--dired and --zero are incompatible"));
        }
        Ok(settings)
    }

    fn ignore(&mut self, pattern: &[u8]) {
        self.ignored.push(Glob::new(pattern, glob::Options { period: true, ..Default::default() }));
    }

    fn apply(&mut self, process: &Process, option: &Given<'_>) -> Result<(), Failure> {
        let columns = |what| {
            number(option.bytes())
                .ok_or_else(|| Failure::new(format_args!("invalid {what}: {}", quote::curly(option.bytes()))))
        };
        match option.name {
            "all" => self.hidden = Hidden::All,
            "almost-all" => self.hidden = Hidden::AlmostAll,
            "ignore" => self.ignore(option.bytes()),
            // Two patterns, since `*` does not match a leading dot.
            "ignore-backups" => [&b"*~"[..], b".*~"].into_iter().for_each(|pattern| self.ignore(pattern)),
            "block-size" | "human-readable" | "si" => {
                self.size_unit = match option.name {
                    "block-size" => Unit::from_option(option)?,
                    name => Unit::Human(if name == "si" { 1000 } else { 1024 }),
                };
                self.block_unit = self.size_unit.clone();
            }
            "size" => self.blocks = true,
            "c" => self.time = |file| file.changed,
            "u" => self.time = |file| file.accessed,
            "color" => self.palette = when(option)?.then(|| Palette::from_environment(process)).flatten(),
            "hyperlink" => self.hyperlink = when(option)?,
            "f" | "zero" => {
                if option.name == "f" {
                    (self.hidden, self.sort, self.blocks, self.hyperlink) = (Hidden::All, Sort::None, false, false);
                } else {
                    (self.terminator, self.style, self.hide_control) = (0, Style::Literal, false);
                }
                // -f undoes an earlier -l and no other format. --zero undoes every format but -l.
                if (self.format == Format::Long) == (option.name == "f") {
                    self.format = Format::Lines;
                }
                self.palette = None;
            }
            "F" | "classify" if when(option)? => self.indicators = Indicators::Classify,
            "file-type" => self.indicators = Indicators::Kind,
            "p" => self.indicators = Indicators::Slash,
            "l" | "g" | "o" | "numeric-uid-gid" | "full-time" => self.format = Format::Long,
            "C" => self.format = Format::Columns,
            "x" => self.format = Format::Across,
            "m" => self.format = Format::Commas,
            "1" if self.format != Format::Long => self.format = Format::Lines,
            "dereference" => self.dereference = Dereference::Always,
            "dereference-command-line" => self.dereference = Dereference::Operands,
            "dereference-command-line-symlink-to-dir" => self.dereference = Dereference::DirectoryOperands,
            "escape" => self.style = Style::Escape,
            "literal" => self.style = Style::Literal,
            "quote-name" => self.style = Style::C,
            "hide-control-chars" | "show-control-chars" => self.hide_control = option.name == "hide-control-chars",
            "S" => self.sort = Sort::Size,
            "t" => self.sort = Sort::Time,
            "U" => self.sort = Sort::None,
            "v" => self.sort = Sort::Version,
            "X" => self.sort = Sort::Extension,
            "tabsize" => self.tab = columns("tab size")?,
            "width" => self.width = columns("line width")?,
            _ => self.apply_word(option)?,
        }
        Ok(())
    }

    fn apply_word(&mut self, option: &Given<'_>) -> Result<(), Failure> {
        match option.name {
            "time" => {
                let [accessed, changed, created]: [WhichTime; 3] = [|f| f.accessed, |f| f.changed, |f| f.created];
                self.time = choose(
                    option,
                    &[
                        ("atime", accessed),
                        ("access", accessed),
                        ("use", accessed),
                        ("ctime", changed),
                        ("status", changed),
                        ("birth", created),
                        ("creation", created),
                    ],
                )?;
            }
            "indicator-style" => {
                use Indicators::{Classify, Kind, None, Slash};
                self.indicators =
                    choose(option, &[("none", None), ("slash", Slash), ("file-type", Kind), ("classify", Classify)])?;
            }
            "format" => {
                self.format = choose(
                    option,
                    &[
                        ("verbose", Format::Long),
                        ("long", Format::Long),
                        ("commas", Format::Commas),
                        ("horizontal", Format::Across),
                        ("across", Format::Across),
                        ("vertical", Format::Columns),
                        ("single-column", Format::Lines),
                    ],
                )?;
            }
            "sort" => {
                self.sort = choose(
                    option,
                    &[
                        ("none", Sort::None),
                        ("time", Sort::Time),
                        ("size", Sort::Size),
                        ("extension", Sort::Extension),
                        ("version", Sort::Version),
                        ("width", Sort::Width),
                    ],
                )?;
            }
            "quoting-style" => self.style = choose(option, &Style::NAMES)?,
            _ => {}
        }
        Ok(())
    }

    /// Whether a name in a directory is listed.
    pub fn shows(&self, name: &[u8]) -> bool {
        (self.hidden != Hidden::None || !name.starts_with(b".")) && !self.ignored.iter().any(|glob| glob.is_match(name))
    }

    /// Whether the kind that the directory gives is not enough.
    pub fn needs_metadata(&self, kind: FileType) -> bool {
        let kind_matters = self.recursive || self.directories_first || self.indicators != Indicators::None;
        self.format == Format::Long
            || self.inode
            || self.blocks
            || self.palette.as_ref().is_some_and(|palette| palette.needs_metadata(kind))
            || matches!(self.sort, Sort::Size | Sort::Time)
            || (kind == FileType::File && self.indicators == Indicators::Classify)
            || (kind == FileType::Symlink && self.dereference == Dereference::Always && kind_matters)
    }
}

/// A word that an option does not know ends `ls` with 1, unlike any other mistake in its command line.
fn choose<T: Copy>(option: &Given<'_>, choices: &[(&str, T)]) -> Result<T, Failure> {
    option
        .choose(choices)
        .map_err(|failure| Failure::with_status(1, format_args!("{failure}\nTry 'ls --help' for more information.")))
}
