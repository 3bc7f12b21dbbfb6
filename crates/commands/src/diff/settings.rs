//! The command line of `diff`.

use bstr::ByteSlice;
use sunaba_process::{Arg, Failure, Given, Opt, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::quote;
use sunaba_text::regex::{Dialect, Regex};

use super::template::Templates;
use crate::report::Context;

pub(super) const OPTIONS: &[Opt] = &[
    Opt::flag("", "normal", "print a plain diff (the default)"),
    Opt::flag("q", "brief", "only say whether files differ"),
    Opt::flag("s", "report-identical-files", "also say when they do not"),
    Opt::flag("u", "", "print a unified diff with 3 lines of context"),
    Opt::value("U", "", "NUM", "the same with NUM lines"),
    Opt::optional("", "unified", "NUM", "same as -u or -U"),
    Opt::flag("c", "", "print a context diff with 3 lines of context"),
    Opt::value("C", "", "NUM", "the same with NUM lines"),
    Opt::optional("", "context", "NUM", "same as -c or -C"),
    Opt::flag("0123456789", "", ""),
    Opt::flag("e", "ed", "print a script for ed"),
    Opt::flag("f", "forward-ed", ""),
    Opt::flag("n", "rcs", "print a diff as RCS stores it"),
    Opt::flag("y", "side-by-side", "print two columns"),
    Opt::value("W", "width", "NUM", "fit them in NUM places (130)"),
    Opt::flag("", "left-column", "print common lines on the left only"),
    Opt::flag("", "suppress-common-lines", "leave common lines out"),
    Opt::flag("p", "show-c-function", "name the function around each change"),
    Opt::value("F", "show-function-line", "RE", "name each change by the last line before it that matches"),
    Opt::value("L", "label", "LABEL", "print LABEL for the first file's name and time, then for the second's"),
    Opt::flag("t", "expand-tabs", "print tabs as spaces"),
    Opt::flag("T", "initial-tab", "put a tab before each line"),
    Opt::value("", "tabsize", "NUM", "columns between tab stops (8)"),
    Opt::flag("", "suppress-blank-empty", "put no blank before an empty line"),
    Opt::flag("l", "paginate", ""),
    Opt::flag("r", "recursive", "compare subdirectories too"),
    Opt::flag("", "no-dereference", "compare symbolic links, not what they point to"),
    Opt::flag("N", "new-file", "take a missing file as empty"),
    Opt::flag("P", "unidirectional-new-file", "take only a missing first file as empty"),
    Opt::flag("", "ignore-file-name-case", "pair file names whatever their case"),
    Opt::flag("", "no-ignore-file-name-case", "pair file names exactly"),
    Opt::value("x", "exclude", "GLOB", "skip names that match"),
    Opt::value("X", "exclude-from", "FILE", "skip names that match a line of FILE"),
    Opt::value("S", "starting-file", "NAME", "skip names before NAME in the top directories"),
    Opt::value("", "from-file", "FILE", "compare FILE with each operand"),
    Opt::value("", "to-file", "FILE", "compare each operand with FILE"),
    Opt::flag("i", "ignore-case", "take upper and lower case as equal"),
    Opt::flag("E", "ignore-tab-expansion", "take a tab as equal to the spaces that it stands for"),
    Opt::flag("Z", "ignore-trailing-space", "disregard white space at the end of a line"),
    Opt::flag("b", "ignore-space-change", "take all runs of white space as equal"),
    Opt::flag("w", "ignore-all-space", "disregard all white space"),
    Opt::flag("B", "ignore-blank-lines", "disregard changes of blank lines only"),
    Opt::value("I", "ignore-matching-lines", "RE", "disregard changes of matching lines only"),
    Opt::flag("a", "text", "compare binary files as text"),
    Opt::flag("", "strip-trailing-cr", "read CRLF as LF"),
    Opt::value("D", "ifdef", "NAME", "merge the files with #ifdef NAME"),
    Opt::value("", "line-format", "FORMAT", "print every line with FORMAT"),
    Opt::value("", "old-line-format", "FORMAT", "the same for lines of the first file only"),
    Opt::value("", "new-line-format", "FORMAT", "the same for lines of the second file only"),
    Opt::value("", "unchanged-line-format", "FORMAT", "the same for common lines"),
    Opt::value("", "old-group-format", "FORMAT", "print each run of removed lines with FORMAT"),
    Opt::value("", "new-group-format", "FORMAT", "the same for added lines"),
    Opt::value("", "changed-group-format", "FORMAT", "the same for replaced lines"),
    Opt::value("", "unchanged-group-format", "FORMAT", "the same for common lines"),
    Opt::flag("d", "minimal", "find the fewest changes, however long it takes"),
    Opt::value("", "horizon-lines", "NUM", "let changes move NUM lines into the common start and end"),
    Opt::flag("H", "speed-large-files", "accepted; large files are always cut short"),
    Opt::flag("h", "binary", ""),
    Opt::optional("", "color", "WHEN", "color the output: never, always or auto"),
    Opt::value("", "palette", "COLORS", "the colors, as in ad=32:de=31:hd=1:ln=36:rs=0"),
];

/// Wider output or tab stops than this would only fill memory.
const MAX_WIDTH: usize = 1 << 20;
const MAX_TAB_SIZE: usize = 1 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Style {
    #[default]
    Normal,
    Unified,
    Context,
    Ed,
    ForwardEd,
    Rcs,
    Columns,
    Template,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Spacing {
    #[default]
    Exact,
    Squeezed,
    Ignored,
}

/// What is colored, in the order of [`Settings::palette`].
#[derive(Clone, Copy)]
pub(super) enum Color {
    Removed,
    Added,
    Header,
    Numbers,
    Reset,
}

#[derive(Default)]
pub(super) struct Settings<'a> {
    pub operands: Vec<&'a [u8]>,
    /// `--from-file` and `--to-file`.
    pub fixed: [Option<&'a [u8]>; 2],
    /// The options as they were typed, each after a space.
    pub typed: Vec<u8>,

    pub style: Style,
    pub brief: bool,
    pub report_identical: bool,
    pub context: usize,
    pub width: usize,
    pub left_column: bool,
    pub suppress_common: bool,
    pub function: Option<Regex>,
    pub labels: Vec<&'a [u8]>,
    pub expand_tabs: bool,
    pub initial_tab: bool,
    pub tab_size: usize,
    pub suppress_blank: bool,
    pub templates: Templates,
    colored: bool,
    palette: [&'a [u8]; 5],

    pub recursive: bool,
    pub no_dereference: bool,
    pub absent_is_empty: [bool; 2],
    pub fold_names: bool,
    pub excluded: Vec<Glob>,
    pub starting_file: &'a [u8],

    pub ignore_case: bool,
    pub ignore_tabs: bool,
    pub trim_ends: bool,
    pub spacing: Spacing,
    pub ignore_blank: bool,
    pub ignore: Option<Regex>,
    pub text: bool,
    pub strip_cr: bool,
    pub minimal: bool,
    pub horizon: usize,
}

impl<'a> Settings<'a> {
    pub fn parse(process: &'a Process) -> Result<Self, Failure> {
        let palette: [&[u8]; 5] = [b"31", b"32", b"1", b"36", b"0"];
        let mut settings = Self { width: 130, tab_size: 8, palette, ..Self::default() };
        let (mut style, mut context, mut digits) = (None, None, None::<usize>);
        let mut is_context_explicit = false;
        let (mut functions, mut ignored, mut c_function) = (Vec::new(), Vec::new(), false);
        let mut parser = process.parser();
        loop {
            let before = parser.rest();
            let Some(arg) = parser.next_arg()? else { break };
            // The header of each pair in a directory repeats the options as typed, so note the words that this took.
            let mut words = &before[..before.len() - parser.rest().len()];
            match arg {
                Arg::Operand(operand) => {
                    settings.operands.push(operand);
                    words = &words[..words.len().saturating_sub(1)];
                }
                Arg::Option(option) => {
                    let asked = style_of(option.name);
                    if asked.is_some_and(|asked| style.replace(asked).is_some_and(|earlier| earlier != asked)) {
                        return Err(Failure::usage("conflicting output style options"));
                    }
                    match option.name {
                        "u" | "U" | "unified" | "c" | "C" | "context" => {
                            let lines = option.value.map(|_| number(&option, "context length", 0..=usize::MAX));
                            is_context_explicit |= lines.is_some();
                            // As in GNU diff, the largest context asked for wins, not the last.
                            context = context.max(Some(lines.transpose()?.unwrap_or(3)));
                        }
                        "0123456789" => {
                            // The obsolete `-NUM` arrives a digit at a time.
                            let digit = usize::from(option.letter.unwrap_or(b'0') - b'0');
                            digits = Some(digits.unwrap_or(0).saturating_mul(10).saturating_add(digit));
                        }
                        "show-c-function" => {
                            c_function = true;
                            functions.push(&b"^[[:alpha:]$_]"[..]);
                        }
                        "show-function-line" => functions.push(option.bytes()),
                        "ignore-matching-lines" => ignored.push(option.bytes()),
                        _ if asked == Some(Style::Template) => settings.templates.set(&option)?,
                        _ if asked.is_some() => {}
                        _ => settings.take(process, &option)?,
                    }
                }
            }
            for word in words {
                settings.typed.push(b' ');
                settings.typed.extend(quote::if_needed(word).bytes());
            }
        }
        settings.style = style.unwrap_or(if c_function { Style::Context } else { Style::Normal });
        if matches!(settings.style, Style::Unified | Style::Context) {
            let lines = if is_context_explicit { digits.max(context) } else { digits.or(context) };
            settings.context = lines.unwrap_or(3).min(usize::MAX / 4);
        }
        settings.function = compile(&functions)?;
        settings.ignore = compile(&ignored)?;
        Ok(settings)
    }

    fn take(&mut self, process: &Process, option: &Given<'a>) -> Result<(), Failure> {
        let value = option.bytes();
        // As in GNU diff, `--ignore-file-name-case` affects only the exclusions that come after it.
        let glob =
            |pattern: &[u8]| Glob::new(pattern, glob::Options { ignore_case: self.fold_names, ..Default::default() });
        match option.name {
            "brief" => self.brief = true,
            "report-identical-files" => self.report_identical = true,
            "width" => self.width = number(option, "width", 1..=MAX_WIDTH)?,
            "left-column" => self.left_column = true,
            "suppress-common-lines" => self.suppress_common = true,
            "label" if self.labels.len() == 2 => return Err(Failure::new("too many file label options")),
            "label" => self.labels.push(value),
            "expand-tabs" => self.expand_tabs = true,
            "initial-tab" => self.initial_tab = true,
            "tabsize" => self.tab_size = number(option, "tabsize", 1..=MAX_TAB_SIZE)?,
            "suppress-blank-empty" => self.suppress_blank = true,
            "recursive" => self.recursive = true,
            "no-dereference" => self.no_dereference = true,
            "new-file" => self.absent_is_empty = [true; 2],
            "unidirectional-new-file" => self.absent_is_empty[0] = true,
            "ignore-file-name-case" => self.fold_names = true,
            "no-ignore-file-name-case" => self.fold_names = false,
            "exclude" => self.excluded.push(glob(value)),
            "exclude-from" => {
                let list = process.input(value).and_then(|mut input| input.read_all()).naming(value)?;
                self.excluded.extend(list.lines().map(<[u8]>::trim_ascii_end).map(glob));
            }
            "starting-file" => self.starting_file = value,
            "from-file" => self.fixed[0] = Some(value),
            "to-file" => self.fixed[1] = Some(value),
            "ignore-case" => self.ignore_case = true,
            "ignore-tab-expansion" => self.ignore_tabs = true,
            "ignore-trailing-space" => self.trim_ends = true,
            // `-w` outranks `-b` in either order.
            "ignore-space-change" if self.spacing == Spacing::Ignored => {}
            "ignore-space-change" => self.spacing = Spacing::Squeezed,
            "ignore-all-space" => self.spacing = Spacing::Ignored,
            "ignore-blank-lines" => self.ignore_blank = true,
            "text" => self.text = true,
            "strip-trailing-cr" => self.strip_cr = true,
            "minimal" => self.minimal = true,
            "horizon-lines" => self.horizon = number(option, "horizon length", 0..=usize::MAX)?,
            "speed-large-files" | "binary" => {}
            "color" => match option.value {
                None | Some(b"auto" | b"never") => self.colored = false,
                Some(b"always") => self.colored = true,
                Some(_) => return Err(Failure::usage(format_args!("invalid color '{}'", value.as_bstr()))),
            },
            "palette" => {
                for entry in value.split_str(":").filter(|entry| !entry.is_empty()) {
                    let names = ["de=", "ad=", "hd=", "ln=", "rs="];
                    let slot = names.iter().position(|name| entry.starts_with_str(name));
                    let slot = slot.ok_or_else(|| Failure::new("unparsable value for --palette"))?;
                    self.palette[slot] = &entry[3..];
                }
            }
            _ => return Err(option.unsupported()),
        }
        Ok(())
    }

    /// Whether files with different bytes always differ.
    pub fn is_exact(&self) -> bool {
        !(self.ignore_case || self.ignore_tabs || self.trim_ends || self.ignore_blank)
            && self.spacing == Spacing::Exact
            && self.ignore.is_none()
    }

    /// Runs `fill`, with `color` on if colors are wanted.
    pub fn paint(&self, out: &mut Vec<u8>, color: Option<Color>, fill: impl FnOnce(&mut Vec<u8>)) {
        let Some(color) = color.filter(|_| self.colored) else { return fill(out) };
        out.extend([b"\x1b[", self.palette[color as usize], b"m"].into_iter().flatten());
        fill(out);
        out.extend([b"\x1b[", self.palette[Color::Reset as usize], b"m"].into_iter().flatten());
    }
}

fn style_of(option: &str) -> Option<Style> {
    Some(match option {
        "normal" => Style::Normal,
        "u" | "U" | "unified" => Style::Unified,
        "c" | "C" | "context" => Style::Context,
        "ed" => Style::Ed,
        "forward-ed" => Style::ForwardEd,
        "rcs" => Style::Rcs,
        "side-by-side" => Style::Columns,
        _ if option == "ifdef" || option.ends_with("-format") => Style::Template,
        _ => return None,
    })
}

fn number(option: &Given, what: &str, allowed: std::ops::RangeInclusive<usize>) -> Result<usize, Failure> {
    let number = option.parse(what).ok().filter(|number| allowed.contains(number));
    number.ok_or_else(|| Failure::usage(format_args!("invalid {what} '{}'", option.bytes().as_bstr())))
}

fn compile(patterns: &[&[u8]]) -> Result<Option<Regex>, Failure> {
    (!patterns.is_empty()).then(|| Regex::any_of(patterns, Dialect::Grep).map_err(Failure::new)).transpose()
}
