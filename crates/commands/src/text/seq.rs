//! `seq`.

use bstr::ByteSlice;
use num_bigint::BigInt;
use sunaba_process::{Arg, Command, Failure, Opt, Outcome, Output, Parsed, Process};
use sunaba_text::printf::{self, Spec};
use sunaba_text::{LongDouble, number, quote};

use crate::report;

pub(super) const COMMAND: Command = Command::new(
    "seq",
    "Print the numbers from FIRST (or 1) to LAST, in steps of STEP (or 1).",
    "[OPTION]... [FIRST [STEP]] LAST",
    run,
)
.options(&[
    Opt::value("f", "format", "FORMAT", "print with a printf format that has one %e, %f, %g or %a"),
    Opt::value("s", "separator", "TEXT", "put TEXT between the numbers, not a newline"),
    Opt::flag("w", "equal-width", "pad with zeros to one width"),
]);

/// A number with the shape in which it was written.
#[derive(Clone, Copy)]
struct Operand {
    value: LongDouble,
    width: i64,
    /// Digits after the point; `None` for hexadecimal fractions, which are printed with `%g`.
    precision: Option<i64>,
}

struct Format {
    prefix: Vec<u8>,
    spec: Spec,
    suffix: Vec<u8>,
}

fn parse_args(process: &Process) -> Result<Parsed<'_>, Failure> {
    let mut parser = process.parser();
    let mut args = Parsed::default();
    while !matches!(parser.peek_raw(), Some([b'-', b'.' | b'0'..=b'9', ..])) && args.operands.is_empty() {
        match parser.next_arg()? {
            Some(Arg::Option(option)) => args.options.push(option),
            Some(Arg::Operand(operand)) => args.operands.push(operand),
            None => break,
        }
    }
    args.operands.extend(parser.rest().iter().map(Vec::as_slice));
    Ok(args)
}

fn run(process: &mut Process) -> Outcome {
    let args = parse_args(process)?;
    report::at_most(3, &args.operands)?;
    let (first, step, last): (&[u8], &[u8], &[u8]) = match args.operands[..] {
        [last] => (b"1", b"1", last),
        [first, last] => (first, b"1", last),
        [first, step, last] => (first, step, last),
        _ => return Err(report::missing_operand(None)),
    };
    let separator = args.last("separator").map_or(&b"\n"[..], |option| option.bytes());
    let format = args.last("format").map(|option| Format::parse(option.bytes())).transpose()?;
    let equal_width = args.has("equal-width");
    if format.is_some() && equal_width {
        return Err(Failure::usage("format string may not be specified when printing equal width strings"));
    }
    let out = process.stdout();
    let integer =
        |text: &[u8]| text.to_str().ok()?.parse::<i128>().ok().filter(|&value| value != 0 || !text.starts_with(b"-"));
    if let (None, false, Some(first), Some(step @ (..=-1 | 1..)), Some(last)) =
        (&format, equal_width, integer(first), integer(step), integer(last))
    {
        return print_integers(out, first, step, last, separator).map(|()| 0);
    }
    let texts = [first, step, last];
    let (step_text, first, step) = (step, Operand::parse(first)?, Operand::parse(step)?);
    if step.value == 0_u64.into() {
        return Err(Failure::usage(format_args!("invalid Zero increment value: {}", quote::curly(step_text))));
    }
    let last = Operand::parse(last)?;
    // Whole numbers are exact however long they are.
    if format.is_none()
        && !equal_width
        && let [Some(first), Some(step), Some(last)] =
            [(first, texts[0]), (step, texts[1]), (last, texts[2])].map(whole)
    {
        if let [Ok(first), Ok(step), Ok(last)] = [&first, &step, &last].map(i128::try_from) {
            return print_integers(out, first, step, last, separator).map(|()| 0);
        }
        return print_long_integers(process, first, &step, &last, separator).map(|()| 0);
    }
    let format = format.map_or_else(|| Format::fitting(first, step, last, equal_width), Ok)?;
    print_floats(out, &format, [first.value, step.value, last.value], separator).map(|()| 0)
}

fn print_integers(out: Output<'_>, first: i128, step: i128, last: i128, separator: &[u8]) -> Result<(), Failure> {
    let within = |value: &i128| if step > 0 { *value <= last } else { *value >= last };
    let mut next = Some(first).filter(within);
    while let Some(value) = next {
        next = value.checked_add(step).filter(within);
        out.append(|out| {
            match i64::try_from(value) {
                Ok(value) => number::push_signed(out, value),
                Err(_) => out.extend_from_slice(value.to_string().as_bytes()),
            }
            match separator {
                _ if next.is_none() => out.push(b'\n'),
                &[byte] => out.push(byte),
                _ => out.extend_from_slice(separator),
            }
        })?;
    }
    Ok(())
}

/// An operand that is a whole number, and not a negative zero.
fn whole((operand, text): (Operand, &[u8])) -> Option<BigInt> {
    if operand.precision != Some(0) || !operand.value.is_finite() {
        return None;
    }
    let mut digits = Vec::new();
    if text.iter().all(u8::is_ascii_digit) {
        digits.extend_from_slice(text);
    } else {
        Spec::new(b'f', Some(0)).push_long_double(&mut digits, operand.value);
    }
    BigInt::parse_bytes(&digits, 10).filter(|_| digits != b"-0")
}

fn print_long_integers(
    process: &Process,
    mut next: BigInt,
    step: &BigInt,
    last: &BigInt,
    separator: &[u8],
) -> Result<(), Failure> {
    let within = |value: &BigInt| if *step > BigInt::ZERO { value <= last } else { value >= last };
    while within(&next) {
        process.check()?;
        write!(process.stdout(), "{next}")?;
        next += step;
        process.stdout().write_all(if within(&next) { separator } else { b"\n" })?;
    }
    Ok(())
}

fn print_floats(
    out: Output<'_>,
    format: &Format,
    [first, step, last]: [LongDouble; 3],
    separator: &[u8],
) -> Result<(), Failure> {
    let beyond = |value| if step.is_sign_negative() { value < last } else { value > last };
    if beyond(first) {
        return Ok(());
    }
    let (mut digits, mut previous) = (Vec::new(), Vec::new());
    for index in 0_u64.. {
        let value = if index == 0 { first } else { first + LongDouble::from(index) * step };
        digits.clear();
        format.spec.push_long_double(&mut digits, value);
        // Rounding may carry the last number just too far. It counts if it prints as LAST and is no repeat.
        if beyond(value) && (digits == previous || LongDouble::parse_prefix(&digits) != (last, digits.len())) {
            break;
        }
        out.append(|out| {
            for part in [if index > 0 { separator } else { b"" }, &format.prefix, &digits, &format.suffix] {
                out.extend_from_slice(part);
            }
        })?;
        if beyond(value) {
            break;
        }
        std::mem::swap(&mut digits, &mut previous);
    }
    out.write_all(b"\n")
}

impl Operand {
    fn parse(text: &[u8]) -> Result<Self, Failure> {
        let (value, len) = LongDouble::parse_prefix(text);
        let overflowed = !value.is_finite() && text.iter().any(u8::is_ascii_digit);
        if len == 0 || len < text.len() || overflowed {
            return Err(Failure::usage(format_args!("invalid floating point argument: {}", quote::curly(text))));
        } else if value.is_nan() {
            return Err(Failure::usage(format_args!(
                "invalid {} argument: {}",
                quote::curly(b"not-a-number"),
                quote::curly(text)
            )));
        }
        let text = text.trim_ascii_start();
        let text = text.strip_prefix(b"+").unwrap_or(text);
        if text.find_byteset("xX").is_some() || !value.is_finite() {
            return Ok(Self { value, width: 0, precision: text.find_byteset(".p").is_none().then_some(0) });
        }
        let (digits, exponent) = text.split_at(text.find_byteset("eE").unwrap_or(text.len()));
        let (whole, fraction) = digits.split_once_str(".").unwrap_or((digits, b""));
        let exponent =
            exponent.get(1..).map_or(0, |text| number::integer_prefix(text, 10).value.clamp(-1 << 30, 1 << 30) as i64);
        let precision = (fraction.len() as i64 - exponent).max(0);
        let whole_width = whole.len() as i64 + i64::from(matches!(whole, b"" | b"-")) + exponent.max(0);
        Ok(Self {
            value,
            width: whole_width + if precision > 0 { precision + 1 } else { 0 },
            precision: Some(precision),
        })
    }
}

impl Format {
    /// The format that shows all the digits of `first` and `step`.
    fn fitting(first: Operand, step: Operand, last: Operand, equal_width: bool) -> Result<Self, Failure> {
        let mut spec = Spec::new(b'g', None);
        if let (Some(of_first), Some(of_step), Some(of_last)) = (first.precision, step.precision, last.precision) {
            let precision = of_first.max(of_step);
            spec.conversion = b'f';
            spec.set_precision(precision).map_err(Failure::new)?;
            if equal_width {
                let fraction = |digits: i64| digits + i64::from(digits > 0);
                let whole = (first.width - fraction(of_first)).max(last.width - fraction(of_last));
                spec.zero = true;
                spec.set_width(whole + fraction(precision)).map_err(Failure::new)?;
            }
        }
        Ok(Self { prefix: Vec::new(), spec, suffix: Vec::new() })
    }

    fn parse(format: &[u8]) -> Result<Self, Failure> {
        let complaint = |what: &str| Failure::new(format_args!("format {} {what}", quote::curly(format)));
        let (prefix, rest) = printf::split_literal(format);
        let directive = rest.ok_or_else(|| complaint("has no % directive"))?;
        let (spec, len) = Spec::parse_skipping(directive, b"L").map_err(|error| match error {
            printf::Error::Incomplete => complaint("ends in %"),
            printf::Error::TooWide => Failure::new(error),
        })?;
        let letter = if spec.width_from_argument || spec.precision_from_argument { b'*' } else { spec.conversion };
        if !b"efgaEFGA".contains(&letter) {
            return Err(complaint(&format!("has unknown %{} directive", char::from(letter))));
        }
        match printf::split_literal(&directive[len..]) {
            (suffix, None) => Ok(Self { prefix, spec, suffix }),
            _ => Err(complaint("has too many % directives")),
        }
    }
}
