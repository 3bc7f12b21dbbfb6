//! `nl`.

use sunaba_process::{Command, Failure, Given, Opt, Outcome, Process};
use sunaba_text::printf::{MAX_WIDTH, Spec};
use sunaba_text::quote;
use sunaba_text::regex::{Dialect, Regex};

use super::common;

pub(super) const COMMAND: Command = Command::new("nl", "Print files with line numbers.", "[OPTION]... [FILE]...", run)
    .options(&[
        Opt::value("b", "body-numbering", "STYLE", "which body lines to number (t unless given)"),
        Opt::value("h", "header-numbering", "STYLE", "which header lines to number (n unless given)"),
        Opt::value("f", "footer-numbering", "STYLE", "which footer lines to number (n unless given)"),
        Opt::value(
            "d",
            "section-delimiter",
            "CC",
            "a line of CC three, two or one times begins a header, body or footer",
        ),
        Opt::value("v", "starting-line-number", "N", "the first number of each section"),
        Opt::value("i", "line-increment", "N", "the step between numbers"),
        Opt::value("l", "join-blank-lines", "N", "count N empty lines as one"),
        Opt::value("n", "number-format", "FORMAT", "ln (left), rn (right) or rz (right, with zeros)"),
        Opt::value("w", "number-width", "N", "the width of numbers"),
        Opt::value("s", "number-separator", "TEXT", "put TEXT after each number, not a tab"),
        Opt::flag("p", "no-renumber", "do not start again at each section"),
    ])
    .details("STYLE is a (all), t (not empty), n (none) or pREGEX (those that match).");

enum Style {
    All,
    NotEmpty,
    None,
    Matching(Regex),
}

impl Style {
    fn parse(option: &Given<'_>) -> Result<Self, Failure> {
        Ok(match option.bytes() {
            [b'a', ..] => Self::All,
            [b't', ..] => Self::NotEmpty,
            [b'n', ..] => Self::None,
            [b'p', pattern @ ..] => Self::Matching(Regex::new(pattern, Dialect::Grep).map_err(Failure::new)?),
            other => {
                return Err(Failure::usage(format_args!(
                    "invalid {} style: {}",
                    option.name.replace('-', " "),
                    quote::curly(other)
                )));
            }
        })
    }
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    // In the order of how many delimiters begin the section.
    let mut styles = [Style::None, Style::NotEmpty, Style::None];
    let (mut first, mut step, mut blanks_as_one) = (1, 1, 1);
    let mut spec = Spec { width: 6, conversion: b'd', ..Spec::default() };
    let (mut separator, mut delimiter) = (&b"\t"[..], b"\\:".to_vec());
    for option in &args.options {
        let text = option.bytes();
        match option.name {
            "footer-numbering" => styles[0] = Style::parse(option)?,
            "body-numbering" => styles[1] = Style::parse(option)?,
            "header-numbering" => styles[2] = Style::parse(option)?,
            "starting-line-number" => {
                first = common::within(text, i64::MIN..=i64::MAX, "invalid starting line number")?
            }
            "line-increment" => step = common::within(text, i64::MIN..=i64::MAX, "invalid line number increment")?,
            "join-blank-lines" => {
                blanks_as_one = common::within(text, 1..=u64::MAX, "invalid line number of blank lines")?
            }
            "number-width" => spec.width = common::within(text, 1..=MAX_WIDTH, "invalid line number field width")?,
            "number-separator" => separator = text,
            "section-delimiter" if text.len() == 1 => delimiter = [text, delimiter.get(1..2).unwrap_or(b":")].concat(),
            "section-delimiter" => delimiter = text.into(),
            "number-format" if matches!(text, b"ln" | b"rn" | b"rz") => {
                (spec.left, spec.zero) = (text == b"ln", text == b"rz")
            }
            "number-format" => {
                return Err(Failure::usage(format_args!("invalid line numbering format: {}", quote::curly(text))));
            }
            _ => {}
        }
    }
    let marks = [1, 2, 3].map(|times| delimiter.repeat(times));
    let (renumber, out) = (!args.has("no-renumber"), process.stdout());
    let (mut style, mut next, mut blanks) = (&styles[1], Some(first), 0);
    process.for_each_input(&args.operands, |_, input| {
        while let Some(line) = input.next_record(b'\n')? {
            if let Some(section) = marks.iter().position(|mark| mark == line).filter(|_| !line.is_empty()) {
                (style, next) = (&styles[section], if renumber { Some(first) } else { next });
                out.write_all(b"\n")?;
                continue;
            }
            let numbered = match style {
                Style::All => {
                    blanks = if line.is_empty() { (blanks + 1) % blanks_as_one } else { 0 };
                    blanks == 0
                }
                Style::NotEmpty => !line.is_empty(),
                Style::None => false,
                Style::Matching(regex) => regex.is_match(line).map_err(Failure::new)?,
            };
            if numbered {
                let number = next.ok_or_else(|| Failure::new("line number overflow"))?;
                next = number.checked_add(step);
                out.append(|out| spec.push_signed(out, number))?;
                out.write_all(separator)?;
            } else {
                common::repeat(out, b' ', spec.width + separator.len())?;
            }
            out.write_line(line, b'\n')?;
        }
        Ok(())
    })
}
