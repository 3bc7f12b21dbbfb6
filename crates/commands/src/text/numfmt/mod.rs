//! `numfmt`.

mod scale;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::printf::{self, Spec};
use sunaba_text::{LongDouble, quote, size, utf8};

use self::scale::{Rounding, Scale};
use super::common::{self, STANDARD_INPUT, ZERO_TERMINATED};
use super::ranges::{Kind, Ranges};

pub(super) const COMMAND: Command =
    Command::new("numfmt", "Convert numbers to or from forms such as 1.5K.", "[OPTION]... [NUMBER]...", run).options(
        &[
            Opt::value("", "from", "UNIT", "accept suffixes: none, auto, si, iec or iec-i"),
            Opt::value("", "to", "UNIT", "print suffixes: none, si (1K is 1000), iec (1024) or iec-i (1Ki)"),
            Opt::value("", "from-unit", "N", "the input counts units of N"),
            Opt::value("", "to-unit", "N", "the output counts units of N"),
            Opt::value("", "round", "METHOD", "up, down, from-zero (the default), towards-zero or nearest"),
            Opt::value("", "format", "FORMAT", "print with a format such as %8.2f"),
            Opt::value("", "padding", "N", "pad to N columns, on the right if N is negative"),
            Opt::value("", "suffix", "TEXT", "accept TEXT after a number, and print it"),
            Opt::value("", "field", "LIST", "convert these fields, not the first"),
            Opt::value("d", "delimiter", "CHAR", "fields are separated by CHAR, not by blanks"),
            Opt::optional("", "header", "N", "copy the first line, or N lines, unchanged"),
            Opt::value("", "invalid", "MODE", "on a bad number: abort (the default), fail, warn or ignore"),
            Opt::flag("", "grouping", "no effect in this locale"),
            Opt::flag("", "debug", "warn of options that do nothing, and of failures"),
            ZERO_TERMINATED,
        ],
    );

const BAD_NUMBER: u8 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum OnInvalid {
    #[default]
    Abort,
    Fail,
    Warn,
    Ignore,
}

#[derive(Default)]
struct Settings<'a> {
    from: Scale,
    to: Scale,
    from_unit: u64,
    to_unit: u64,
    rounding: Rounding,
    precision: Option<usize>,
    zero_width: usize,
    /// Only its width and side are used.
    padding: Spec,
    around: (Vec<u8>, Vec<u8>),
    suffix: &'a [u8],
    delimiter: Option<u8>,
    on_invalid: OnInvalid,
    header: u64,
}

fn unit_size(text: &[u8]) -> Result<u64, Failure> {
    let spelled = match text {
        [.., b'0'..=b'9'] => text.to_vec(),
        [.., letter, b'i'] if letter.is_ascii_digit() => Vec::new(),
        _ => [text, b"B"].concat(),
    };
    let size = size::parse(&spelled, 10, "KMGTPEZY").ok().filter(|&size| size > 0);
    size.ok_or_else(|| Failure::new(format_args!("invalid unit size: {}", quote::curly(text))))
}

impl<'a> Settings<'a> {
    fn from_args(args: &Parsed<'a>) -> Result<Self, Failure> {
        let mut settings = Self { from_unit: 1, to_unit: 1, ..Self::default() };
        for option in &args.options {
            let text = option.bytes();
            let invalid = |what| Failure::new(format_args!("invalid {what} value {}", quote::curly(text)));
            match option.name {
                "from" => settings.from = option.choose(&Scale::INPUT_NAMES)?,
                "to" => settings.to = option.choose(&Scale::OUTPUT_NAMES)?,
                "from-unit" => settings.from_unit = unit_size(text)?,
                "to-unit" => settings.to_unit = unit_size(text)?,
                "round" => settings.rounding = option.choose(&Rounding::NAMES)?,
                "suffix" => settings.suffix = text,
                "delimiter" if text.len() > 1 => return Err(Failure::new("the delimiter must be a single character")),
                "delimiter" => settings.delimiter = Some(text.first().copied().unwrap_or(0)),
                "header" => {
                    settings.header = size::parse(option.value.unwrap_or(b"1"), 10, "")
                        .ok()
                        .filter(|&lines| lines > 0)
                        .ok_or_else(|| invalid("header"))?
                }
                "padding" => {
                    let width = option.parse::<i64>("").ok().filter(|&width| width != 0);
                    width.and_then(|width| settings.padding.set_width(width).ok()).ok_or_else(|| invalid("padding"))?;
                }
                "invalid" => {
                    let modes = [
                        ("abort", OnInvalid::Abort),
                        ("fail", OnInvalid::Fail),
                        ("warn", OnInvalid::Warn),
                        ("ignore", OnInvalid::Ignore),
                    ];
                    settings.on_invalid = option.choose(&modes)?;
                }

                _ => {}
            }
        }
        let grouping = match args.last("format") {
            Some(_) if args.has("grouping") => return Err(Failure::new("--grouping cannot be combined with --format")),
            Some(format) => settings.set_format(format.bytes())?,
            None => args.has("grouping"),
        };
        if grouping && settings.to != Scale::None {
            Err(Failure::new("grouping cannot be combined with --to"))
        } else {
            Ok(settings)
        }
    }

    /// Returns whether the format asks for grouping.
    fn set_format(&mut self, format: &[u8]) -> Result<bool, Failure> {
        let quoted = quote::curly(format);
        let (before, rest) = printf::split_literal(format);
        let rest = rest.ok_or_else(|| Failure::new(format_args!("format {quoted} has no % directive")))?;
        let (spec, len) = Spec::parse(rest).map_err(|error| match error {
            printf::Error::Incomplete => Failure::new(format_args!("format {quoted} ends in %")),
            printf::Error::TooWide => Failure::new(error),
        })?;
        if spec.conversion != b'f' || rest[..len].find_byteset("#*").is_some() {
            return Err(Failure::new(format_args!("invalid format {quoted}, directive must be %[0]['][-][N][.][N]f")));
        }
        let (after, None) = printf::split_literal(&rest[len..]) else {
            return Err(Failure::new(format_args!("format {quoted} has too many % directives")));
        };
        if spec.zero && !spec.left {
            self.zero_width = spec.width;
        } else if spec.width > 0 {
            (self.padding.width, self.padding.left) = (spec.width, self.padding.left || spec.left);
        }
        (self.around, self.precision) = ((before, after), spec.precision);
        Ok(spec.grouped)
    }

    /// Appends a converted field, or says why it cannot be.
    fn convert(&self, out: &mut Vec<u8>, field: &[u8], is_first: bool) -> Result<(), String> {
        let field = field.strip_suffix(self.suffix).filter(|rest| !rest.is_empty()).unwrap_or(field);
        let text = &field[common::skip(field, 0, true)..];
        let (value, decimals) = self.from.read(text)?;
        let value = value * LongDouble::from(self.from_unit) / LongDouble::from(self.to_unit);
        let mut number = self.to.write(value, decimals, self.precision, self.rounding, self.zero_width)?;
        number.extend_from_slice(self.suffix);
        let keeps_width =
            self.padding.width == 0 && self.delimiter.is_none() && (text.len() < field.len() || !is_first);
        let padding = if keeps_width { Spec { width: field.len(), ..self.padding } } else { self.padding };
        out.extend_from_slice(&self.around.0);
        padding.push_padded(out, &number, utf8::width(&number));
        out.extend_from_slice(&self.around.1);
        Ok(())
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let settings = Settings::from_args(&args)?;
    if args.options.iter().filter(|option| option.name == "field").count() > 1 {
        return Err(Failure::new("multiple field specifications"));
    }
    let fields = Ranges::parse(args.last("field").map_or(b"1", |option| option.bytes()), Kind::FieldsOrAll)?;
    let (terminator, out) = (common::terminator(&args), process.stdout());
    let hint = |applies: bool, message: &str| {
        if applies && args.has("debug") {
            process.warn(message)
        }
    };
    let converts = settings.from != Scale::None
        || settings.to != Scale::None
        || ["grouping", "padding", "format"].iter().any(|name| args.has(name));
    hint(!converts, "no conversion option specified");
    hint(args.has("grouping"), "grouping has no effect in this locale");
    hint(settings.header > 0 && !args.operands.is_empty(), "--header ignored with command-line input");
    let mut failed = false;
    let mut convert_line = |mut line: &[u8], end: &[u8]| {
        for index in 0.. {
            let len = match settings.delimiter {
                Some(delimiter) => line.find_byte(delimiter).unwrap_or(line.len()),
                None => common::skip_fields(line, 1),
            };
            let field = &line[..len];
            if !fields.contains(index) {
                out.write_all(field)?;
            } else if let Err(message) = out.append(|out| settings.convert(out, field, index == 0))? {
                match settings.on_invalid {
                    OnInvalid::Abort => return Err(Failure::with_status(BAD_NUMBER, message)),
                    OnInvalid::Ignore => {}
                    _ => process.warn(message),
                }
                failed = true;
                out.write_all(field)?;
            }
            let Some(rest) = line.get(len + 1..) else { break };
            out.write_all(&[settings.delimiter.unwrap_or(b' ')])?;
            line = rest;
        }
        out.write_all(end)
    };
    args.operands.iter().try_for_each(|operand| convert_line(operand, &[terminator]))?;
    if args.operands.is_empty() {
        let mut input = process.input(STANDARD_INPUT)?;
        super::ends::Unit::Lines(terminator).pass_first(&mut input, settings.header, |header| out.write_all(header))?;
        while let Some(line) = input.next_line(terminator)? {
            let (text, end) = line.split_at(line.len() - usize::from(line.ends_with(&[terminator])));
            convert_line(text, end)?;
        }
    }
    hint(failed, "failed to convert some of the input numbers");
    Ok(if failed && settings.on_invalid == OnInvalid::Fail { BAD_NUMBER } else { 0 })
}
