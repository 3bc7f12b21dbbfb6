//! `fmt`.

mod paragraph;

use sunaba_process::{Command, Failure, Opt, Outcome, Output, Parser, Process, Reader};
use sunaba_text::quote;

use self::paragraph::Paragraph;
use super::common;

pub(super) const COMMAND: Command =
    Command::new("fmt", "Refill paragraphs to an even width.", "[-WIDTH] [OPTION]... [FILE]...", run).options(&[
        Opt::value(
            "w",
            "width",
            "WIDTH",
            "the greatest width (75 unless given); as in GNU fmt, each byte takes a column",
        ),
        Opt::value("g", "goal", "WIDTH", "the width to aim for (93% of the greatest unless given)"),
        Opt::flag("c", "crown-margin", "keep the indentation of a paragraph's first two lines"),
        Opt::flag("t", "tagged-paragraph", "like -c, where the first two lines must differ in indentation"),
        Opt::value("p", "prefix", "TEXT", "refill only lines that begin with TEXT, and keep it"),
        Opt::flag("s", "split-only", "break long lines, but do not join short ones"),
        Opt::flag("u", "uniform-spacing", "one space between words, two after a sentence"),
        Opt::flag("0123456789", "", ""),
    ]);

const MAX_WIDTH: usize = 2500;
/// With `-t`, how far the rest of a one-line paragraph goes in when its first line does not.
const HANGING_INDENT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Plain,
    Split,
    Crown,
    Tagged,
}

struct Settings<'a> {
    mode: Mode,
    uniform: bool,
    width: usize,
    goal: usize,
    /// Without the spaces around it.
    prefix: &'a [u8],
    spaces_before_prefix: usize,
    /// With the spaces after it.
    prefix_len: usize,
}

/// How a line begins.
struct Margin {
    /// The column of the prefix, and how much of it is there.
    prefix_column: usize,
    prefix_found: usize,
    /// The column and offset of what follows the prefix and blanks.
    column: usize,
    offset: usize,
    has_tabs: bool,
}

fn run(process: &mut Process) -> Outcome {
    let mut words = process.args()[1..].to_vec();
    if let Some(old) = words.first_mut().filter(|first| matches!(first[..], [b'-', b'0'..=b'9', ..])) {
        old.insert(1, b'w');
    }
    let args = Parser::new(process, COMMAND.options, &words).parse_all()?;
    if let Some(digit) = args.options.iter().find_map(|option| option.letter.filter(u8::is_ascii_digit)).map(char::from)
    {
        return Err(Failure::usage(format_args!(
            "invalid option -- {digit}; -WIDTH is recognized only when it is the first\noption; use -w N instead"
        )));
    }
    let number = |name, most| {
        args.last(name).map(|option| common::within(option.bytes(), 0..=most, "invalid width")).transpose()
    };
    let width = number("width", MAX_WIDTH)?;
    let goal = number("goal", width.unwrap_or(75))?;
    let width = width.or(goal.map(|goal| goal + 10)).unwrap_or(75);
    let prefix = args.last("prefix").map_or(&[][..], |option| option.bytes());
    let (spaces, prefix) = prefix.split_at(prefix.iter().take_while(|&&byte| byte == b' ').count());
    let modes = [("split-only", Mode::Split), ("crown-margin", Mode::Crown), ("tagged-paragraph", Mode::Tagged)];
    let settings = Settings {
        mode: modes.into_iter().find(|(name, _)| args.has(name)).map_or(Mode::Plain, |(_, mode)| mode),
        uniform: args.has("uniform-spacing"),
        width,
        goal: goal.unwrap_or(width * 187 / 200),
        prefix: &prefix[..prefix.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1)],
        spaces_before_prefix: spaces.len(),
        prefix_len: prefix.len(),
    };
    let mut status = 0;
    for &name in common::or_stdin(&args.operands) {
        match process.input(name) {
            Ok(mut input) => format(&settings, &mut input, process.stdout()).map_err(|failure| match failure {
                Failure::Io(errno) => common::about(name)(errno),
                other => other,
            })?,
            Err(errno) => {
                process.warn(format_args!("cannot open {} for reading: {errno}", quote::always(name)));
                status = 1;
            }
        }
    }
    Ok(status)
}

/// Skips blanks from `offset`, which is at `column`. Returns the new offset and column, and whether there were tabs.
fn skip_blanks(line: &[u8], offset: usize, column: usize) -> (usize, usize, bool) {
    let blanks = &line[offset..common::skip(line, offset, true)];
    let column =
        blanks.iter().fold(column, |column, &byte| if byte == b'\t' { column / 8 * 8 + 8 } else { column + 1 });
    (offset + blanks.len(), column, blanks.contains(&b'\t'))
}

impl Margin {
    fn of(line: &[u8], settings: &Settings<'_>) -> Self {
        let (offset, column, has_tabs) = skip_blanks(line, 0, 0);
        let prefix_found = line[offset..].iter().zip(settings.prefix).take_while(|(a, b)| a == b).count();
        let prefix_column = if settings.prefix.is_empty() { column.min(settings.spaces_before_prefix) } else { column };
        let (offset, column, more_tabs) = match (offset + prefix_found, column + prefix_found) {
            (offset, column) if prefix_found < settings.prefix.len() => (offset, column, false),
            (offset, column) => skip_blanks(line, offset, column),
        };
        Self { prefix_column, prefix_found, column, offset, has_tabs: has_tabs || more_tabs }
    }
}

fn format(settings: &Settings<'_>, input: &mut Reader<'_>, out: Output<'_>) -> Result<(), Failure> {
    let mut paragraph = Paragraph::new(settings, out);
    let mut lines_in_paragraph = 0;
    loop {
        let whole = input.next_line(b'\n')?;
        let line = whole.map_or(&[][..], |line| line.strip_suffix(b"\n").unwrap_or(line));
        let margin = Margin::of(line, settings);
        paragraph.use_tabs |= margin.has_tabs;
        let has_text = margin.offset < line.len() && margin.column >= margin.prefix_column + settings.prefix_len;
        if lines_in_paragraph > 0 {
            let is_related = has_text && margin.prefix_column == paragraph.prefix_column;
            if lines_in_paragraph == 1 {
                paragraph.other_indent = other_indent(&paragraph, settings.mode, is_related.then_some(margin.column));
            }
            if is_related && margin.column == paragraph.other_indent && settings.mode != Mode::Split {
                lines_in_paragraph += 1;
                paragraph.add_line(line, &margin)?;
                continue;
            }
            paragraph.finish()?;
            lines_in_paragraph = 0;
        }
        let Some(whole) = whole else { return Ok(()) };
        if has_text && margin.prefix_column >= settings.spaces_before_prefix {
            lines_in_paragraph = 1;
            (paragraph.prefix_column, paragraph.first_indent) = (margin.prefix_column, margin.column);
            if settings.mode != Mode::Tagged {
                paragraph.other_indent = margin.column;
            }
            paragraph.add_line(line, &margin)?;
        } else {
            paragraph.copy_line(whole, &margin)?;
        }
    }
}

/// The indentation of all but the first line, given that of a second line which could belong to the paragraph.
fn other_indent(paragraph: &Paragraph<'_>, mode: Mode, second: Option<usize>) -> usize {
    let first = paragraph.first_indent;
    match (mode, second) {
        (Mode::Crown, Some(second)) => second,
        (Mode::Tagged, Some(second)) if second != first => second,
        (Mode::Tagged, _) if paragraph.other_indent != first => paragraph.other_indent,
        (Mode::Tagged, _) if first == 0 => HANGING_INDENT,
        (Mode::Tagged, _) => 0,
        _ => first,
    }
}
