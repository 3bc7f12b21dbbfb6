//! What `pr`'s command line asks for.

use std::ops::RangeInclusive;

use bstr::ByteSlice;
use sunaba_process::{Failure, Given, Parsed};
use sunaba_text::{quote, size};

use crate::text::common;

/// The header and the trailer take five lines each.
pub(super) const TRAILER_LINES: usize = 5;
const LARGEST: usize = 1 << 24;

/// A byte and a width: a tab and its stops, or what follows a line number and its digits.
pub(super) type Mark = (u8, usize);

pub(super) struct Layout<'a> {
    pub pages: RangeInclusive<u64>,
    pub columns: usize,
    pub across: bool,
    pub merge: bool,
    pub headers: bool,
    pub keep_form_feeds: bool,
    pub end_with_form_feed: bool,
    pub title: Option<&'a [u8]>,
    pub date_format: &'a [u8],
    /// Lines of text on a page, not counting those of `-d`.
    pub rows: usize,
    pub double_space: bool,
    pub width: usize,
    pub margin: usize,
    pub separator: Option<&'a [u8]>,
    /// Lines are cut even in one column.
    pub always_cut: bool,
    pub join: bool,
    pub numbers: Option<Mark>,
    pub first_number: Option<i64>,
    pub input_tab: Option<Mark>,
    pub output_tab: Option<Mark>,
    pub carets: bool,
    pub octal: bool,
}

fn parse_pages(text: &[u8]) -> Option<RangeInclusive<u64>> {
    let (first, last) = text.split_once_str(":").map_or((text, None), |(first, last)| (first, Some(last)));
    let pages = size::parse(first, 10, "").ok()?..=last.map_or(Ok(u64::MAX), |last| size::parse(last, 10, "")).ok()?;
    (*pages.start() > 0 && !pages.is_empty()).then_some(pages)
}

fn parse_mark(option: &Given<'_>, letter: char, width: usize) -> Result<Mark, Failure> {
    let (byte, digits) = match option.bytes() {
        [byte, digits @ ..] if !byte.is_ascii_digit() => (*byte, digits),
        digits => (b'\t', digits),
    };
    let width = if digits.is_empty() {
        Some(width)
    } else {
        common::saturating(digits).filter(|width| (1..=LARGEST).contains(width))
    };
    let invalid = || {
        Failure::usage(format_args!(
            "'-{letter}' extra characters or invalid number in the argument: {}",
            quote::curly(digits)
        ))
    };
    Ok((byte, width.ok_or_else(invalid)?))
}

impl<'a> Layout<'a> {
    pub fn from_args(args: &mut Parsed<'a>) -> Result<Self, Failure> {
        let mut pages = None;
        args.operands.retain(|operand| {
            pages.is_some()
                || operand.strip_prefix(b"+").and_then(parse_pages).map(|range| pages = Some(range)).is_none()
        });
        let value = |name| args.last(name).map(|option| option.bytes());
        if let Some(text) = value("pages") {
            pages = Some(
                parse_pages(text)
                    .ok_or_else(|| Failure::new(format_args!("invalid page range {}", quote::curly(text))))?,
            );
        }
        let number =
            |name, least, what| value(name).map(|text| common::within(text, least..=LARGEST, what)).transpose();
        let mark = |name, letter, width| args.last(name).map(|option| parse_mark(option, letter, width)).transpose();

        let is_digit = |option: &&Given<'_>| option.letter.is_some_and(|letter| letter.is_ascii_digit());
        let mut digits: Vec<u8> = args
            .options
            .iter()
            .rev()
            .skip_while(|option| !is_digit(option))
            .take_while(is_digit)
            .filter_map(|option| option.letter)
            .collect();
        digits.reverse();
        let columns = value("columns").or((!digits.is_empty()).then_some(&digits));
        let columns = columns.map(|text| common::within(text, 1..=LARGEST, "invalid number of columns")).transpose()?;
        let (merge, across) = (args.has("merge"), args.has("across"));
        if merge && columns.is_some() {
            return Err(Failure::new("cannot specify number of columns when printing in parallel"));
        } else if merge && across {
            return Err(Failure::new("cannot specify both printing across and printing in parallel"));
        }

        let length = number("length", 1, "'-l PAGE_LENGTH' invalid number of lines")?.unwrap_or(66);
        let headers = !args.has("omit-header") && !args.has("omit-pagination") && length > 2 * TRAILER_LINES;
        let double_space = args.has("double-space");
        let strict_width = number("page-width", 1, "'-W PAGE_WIDTH' invalid number of characters")?;
        let width = number("width", 1, "'-w PAGE_WIDTH' invalid number of characters")?;

        // -w and -s are POSIX's options, and each also stands for others.
        let position = |name| args.options.iter().rposition(|option| option.name == name);
        let (old_width, old_separator) =
            (position("width") > position("page-width"), position("separator") > position("sep-string"));
        let has_columns = merge || columns.is_some();
        let always_cut = strict_width.is_some() || old_width && has_columns;
        let mut join = args.has("join-lines") || old_width && !has_columns;
        let mut separator = value("sep-string");
        if old_separator && has_columns && separator.is_none() {
            join |= !always_cut;
            separator = value("separator").filter(|text| always_cut || !text.is_empty());
        }
        Ok(Self {
            pages: pages.unwrap_or(1..=u64::MAX),
            columns: columns.unwrap_or(1),
            across,
            merge: merge && !args.operands.is_empty(),
            headers,
            keep_form_feeds: length <= 2 * TRAILER_LINES || position("omit-header") > position("omit-pagination"),
            end_with_form_feed: args.has("form-feed"),
            title: value("header"),
            date_format: value("date-format").unwrap_or(b"%Y-%m-%d %H:%M"),
            rows: ((length - if headers { 2 * TRAILER_LINES } else { 0 }) >> u8::from(double_space)).max(1),
            double_space,
            width: strict_width.or(width).unwrap_or(72),
            margin: number("indent", 0, "'-o MARGIN' invalid line offset")?.unwrap_or(0),
            separator,
            always_cut,
            join,
            numbers: mark("number-lines", 'n', 5)?,
            first_number: value("first-line-number")
                .map(|text| {
                    common::within(
                        text,
                        i64::from(i32::MIN)..=i32::MAX.into(),
                        "'-N NUMBER' invalid starting line number",
                    )
                })
                .transpose()?,
            input_tab: mark("expand-tabs", 'e', 8)?,
            output_tab: mark("output-tabs", 'i', 8)?,
            carets: args.has("show-control-chars"),
            octal: args.has("show-nonprinting"),
        })
    }
}
