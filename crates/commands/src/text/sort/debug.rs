//! `sort --debug`: each line with its keys underlined.

use std::ops::Range;

use sunaba_text::{LongDouble, utf8};

use super::key::{self, Decimal, Key};
use super::settings::Settings;
use crate::text::common::skip;

pub(super) fn push_annotated(out: &mut Vec<u8>, line: &[u8], settings: &Settings<'_>) {
    out.extend(line.iter().map(|&byte| if byte == b'\t' { b'>' } else { byte }));
    out.push(b'\n');
    let whole_line = (settings.keys.is_empty() || !settings.keeps_input_order()).then_some(0..line.len());
    let columns = |text: &[u8]| utf8::width(text) + sunaba_text::scan::count(text, b'\t');
    for span in settings.keys.iter().map(|key| compared_part(key, line, settings.separator)).chain(whole_line) {
        out.resize(out.len() + columns(&line[..span.start]), b' ');
        match columns(&line[span]) {
            0 => out.extend_from_slice(b"^ no match for key"),
            width => out.resize(out.len() + width, b'_'),
        }
        out.push(b'\n');
    }
}

fn compared_part(key: &Key, line: &[u8], separator: Option<u8>) -> Range<usize> {
    let (span, letters) = (key.span(line, separator), key.letters);
    let start = skip(&line[..span.end], span.start, true);
    let text = &line[start..span.end];
    let len = if letters.month {
        key::month(text).map_or(0, |_| 3)
    } else if letters.general {
        LongDouble::parse_prefix(text).1
    } else if letters.numeric || letters.human {
        let len = Decimal::parse(text).len;
        let has_unit = letters.human && text.get(len).is_some_and(|&unit| key::unit_rank(unit) > 0);
        if text[..len].iter().any(u8::is_ascii_digit) { len + usize::from(has_unit) } else { 0 }
    } else {
        return span;
    };
    start..start + len
}
