//! `csplit`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, OpenOptions, Opt, Outcome, Process};
use sunaba_text::printf::{self, Spec};
use sunaba_text::regex::{Dialect, Regex};
use sunaba_text::{number, quote, scan, size};

use super::common;
use crate::report;

pub(super) const COMMAND: Command = Command::new(
    "csplit",
    "Cut a file into xx00, xx01… before the lines that the patterns pick.",
    "[OPTION]... FILE PATTERN...",
    run,
)
.options(&[
    Opt::value("f", "prefix", "PREFIX", "begin the names with PREFIX, not xx"),
    Opt::value("b", "suffix-format", "FORMAT", "end the names with a printf format, not %02d"),
    Opt::value("n", "digits", "N", "use N digits, not 2"),
    Opt::flag("k", "keep-files", "keep the pieces after an error"),
    Opt::flag("sq", "quiet|silent", "do not print the sizes"),
    Opt::flag("z", "elide-empty-files", "make no empty pieces"),
    Opt::flag("", "suppress-matched", "leave out the lines that are picked"),
])
.details("PATTERN is a line number, /REGEX/[OFFSET], or %REGEX%[OFFSET] to skip; {N} or {*} repeats the one before.")
.differences(&["The input must fit in the memory limit."]);

struct Pattern<'a> {
    text: &'a [u8],
    target: Target,
    /// `None` is `{*}`.
    repeats: Option<u64>,
}

enum Target {
    Line(u64),
    Match { regex: Regex, offset: i64, skip: bool },
}

struct Splitter<'a> {
    process: &'a Process,
    text: &'a [u8],
    /// Where each line starts, and where the last ends.
    starts: Vec<usize>,
    /// The first line that is in no piece yet, and the first that no regex has seen.
    unwritten: usize,
    unsearched: usize,
    name: (Vec<u8>, Spec, Vec<u8>),
    created: Vec<Vec<u8>>,
    quiet: bool,
    elide_empty: bool,
    suppress: bool,
}

fn parse_suffix(format: &[u8]) -> Result<(Vec<u8>, Spec, Vec<u8>), Failure> {
    let (before, rest) = printf::split_literal(format);
    let rest = rest.ok_or_else(|| Failure::new("missing % conversion specification in suffix"))?;
    let (spec, len) = Spec::parse(rest).map_err(|_| Failure::new("missing conversion specifier in suffix"))?;
    match printf::split_literal(&rest[len..]) {
        _ if !b"diuoxX".contains(&spec.conversion) => {
            Err(Failure::new(format_args!("invalid conversion specifier in suffix: {}", char::from(spec.conversion))))
        }
        (after, None) => Ok((before, spec, after)),
        _ => Err(Failure::new("too many % conversion specifications in suffix")),
    }
}

fn parse_patterns<'a>(process: &Process, mut words: &[&'a [u8]]) -> Result<Vec<Pattern<'a>>, Failure> {
    let mut patterns = Vec::new();
    let mut last_line = 0;
    while let Some(&text) = words.split_off_first() {
        let complaint = |what: &str| Failure::new(format_args!("{}: {what}", quote::curly(text)));
        let target = if let [delimiter @ (b'/' | b'%'), rest @ ..] = text {
            let unclosed = || {
                Failure::new(format_args!("{}: closing delimiter '{}' missing", text.as_bstr(), char::from(*delimiter)))
            };
            let (source, offset) = rest.rsplit_once_str(&[*delimiter]).ok_or_else(unclosed)?;
            let regex = Regex::new(source, Dialect::Grep)
                .map_err(|error| complaint(&format!("invalid regular expression: {error}")))?;
            let number = Some(number::integer_prefix(offset, 10)).filter(|number| number.len == offset.len());
            let offset = number.ok_or_else(|| complaint("integer expected after delimiter"))?.signed().0;
            Target::Match { regex, offset, skip: *delimiter == b'%' }
        } else {
            let line = size::parse(text, 10, "").map_err(|_| complaint("invalid pattern"))?;
            let quoted = quote::curly(text);
            if line == 0 {
                return Err(Failure::new(format_args!("{}: line number must be greater than zero", text.as_bstr())));
            } else if line < last_line {
                return Err(Failure::new(format_args!(
                    "line number {quoted} is smaller than preceding line number, {last_line}"
                )));
            } else if line == last_line {
                process.warn(format_args!("warning: line number {quoted} is the same as preceding line number"));
            }
            last_line = line;
            Target::Line(line)
        };
        let repeats =
            match words.first().filter(|next| next.starts_with(b"{")).and_then(|_| words.split_off_first().copied()) {
                None => Some(0),
                Some(b"{*}") => None,
                Some([open @ .., b'}']) => Some(size::parse(&open[1..], 10, "").map_err(|_| {
                    Failure::new(format_args!("{}}}: integer required between '{{' and '}}'", quote::curly(open)))
                })?),
                Some(open) => {
                    return Err(Failure::new(format_args!("{}: '}}' is required in repeat count", quote::curly(open))));
                }
            };
        patterns.push(Pattern { text, target, repeats });
    }
    Ok(patterns)
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let value = |name| args.last(name).map(|option| option.bytes());
    let digits = value("digits").map_or(Ok(2), |text| common::within(text, 0..=printf::MAX_WIDTH, "invalid number"))?;
    let [name, _, ..] = args.operands[..] else { return Err(report::missing_operand(args.operands.last())) };
    let plain = (Vec::new(), Spec { zero: true, width: digits, ..Spec::default() }, Vec::new());
    let (before, spec, after) = value("suffix-format").map_or(Ok(plain), parse_suffix)?;
    let mut input = process
        .input(name)
        .map_err(|errno| Failure::new(format_args!("cannot open {} for reading: {errno}", quote::always(name))))?;
    let patterns = parse_patterns(process, &args.operands[1..])?;
    let text = input.read_all().map_err(|errno| Failure::new(format_args!("read error: {errno}")))?;
    process.reserve(scan::count(&text, b'\n') * size_of::<usize>())?;
    let mut starts: Vec<usize> =
        [0].into_iter().chain(memchr::memchr_iter(b'\n', &text).map(|end| end + 1)).chain([text.len()]).collect();
    starts.dedup();
    let mut splitter = Splitter {
        process,
        text: &text,
        starts,
        unwritten: 0,
        unsearched: 0,
        name: ([value("prefix").unwrap_or(b"xx"), &before].concat(), spec, after),
        created: Vec::new(),
        quiet: args.has("quiet"),
        elide_empty: args.has("elide-empty-files"),
        suppress: args.has("suppress-matched"),
    };
    let result = splitter.split(&patterns);
    if result.is_err() && !args.has("keep-files") {
        splitter.created.iter().try_for_each(|piece| process.fs().remove_file(piece))?;
    }
    result.map(|()| 0)
}

impl Splitter<'_> {
    fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    fn split(&mut self, patterns: &[Pattern<'_>]) -> Result<(), Failure> {
        for Pattern { text, target, repeats } in patterns {
            for repetition in 0..=repeats.unwrap_or(u64::MAX) {
                self.process.check()?;
                let failure = |what| {
                    let when = if repetition > 0 { format!(" on repetition {repetition}") } else { String::new() };
                    Failure::new(format_args!("{}: {what}{when}", quote::curly(text)))
                };
                match *target {
                    Target::Line(line) => {
                        let end = usize::try_from(line.saturating_mul(repetition + 1) - 1)
                            .unwrap_or(usize::MAX)
                            .max(self.unwritten);
                        let exhausted = self.unwritten == self.line_count();
                        self.take_piece(end, false)?;
                        if exhausted || end >= self.line_count() + usize::from(self.suppress) {
                            return Err(failure("line number out of range"));
                        }
                    }
                    Target::Match { ref regex, offset, skip } => {
                        let Some(found) = self.find(regex)? else {
                            self.take_piece(usize::MAX, skip)?;
                            return if repeats.is_none() { Ok(()) } else { Err(failure("match not found")) };
                        };
                        let end = found.checked_add_signed(offset as isize).filter(|&end| end >= self.unwritten);
                        self.take_piece(end.unwrap_or(self.unwritten), skip)?;
                        let out_of_range =
                            || Failure::new(format_args!("{}: line number out of range", quote::curly(text)));
                        self.unsearched =
                            end.filter(|&end| end <= self.line_count()).ok_or_else(out_of_range)?.max(found) + 1;
                    }
                }
                self.unwritten = self.line_count().min(self.unwritten + usize::from(self.suppress));
            }
        }
        self.take_piece(usize::MAX, false)
    }

    fn find(&self, regex: &Regex) -> Result<Option<usize>, Failure> {
        for index in self.unsearched.max(self.unwritten)..self.line_count() {
            self.process.check()?;
            let line = &self.text[self.starts[index]..self.starts[index + 1]];
            if regex.is_match(line.strip_suffix(b"\n").unwrap_or(line)).map_err(Failure::new)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Writes, or skips, the lines before the one with index `end`.
    fn take_piece(&mut self, end: usize, skip: bool) -> Result<(), Failure> {
        let end = end.min(self.line_count());
        let piece = &self.text[self.starts[std::mem::replace(&mut self.unwritten, end)]..self.starts[end]];
        if skip || piece.is_empty() && self.elide_empty {
            return Ok(());
        }
        let (before, spec, after) = &self.name;
        let mut name = before.clone();
        spec.push_unsigned(&mut name, self.created.len() as u64);
        name.extend_from_slice(after);
        let file = self.process.open(&name, &OpenOptions::WRITE).map_err(common::about(&name))?;
        let written = file.write_all(piece).map_err(common::about(&name));
        self.created.push(name);
        written.and_then(|()| if self.quiet { Ok(()) } else { writeln!(self.process.stdout(), "{}", piece.len()) })
    }
}
