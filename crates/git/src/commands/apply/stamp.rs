//! The date that `diff` writes after a name on a `---` or `+++` line.

use crate::prelude::*;

/// Whether `text` is `shape`, in which `0` stands for any digit.
fn has_shape(text: &[u8], shape: &str) -> bool {
    text.len() == shape.len()
        && text
            .iter()
            .zip(shape.bytes())
            .all(|(&byte, wanted)| if wanted == b'0' { byte.is_ascii_digit() } else { byte == wanted })
}

/// The minutes east of Greenwich in `+0100` or `+01:00`.
fn zone_minutes(text: &[u8]) -> Option<i32> {
    let [sign @ (b'+' | b'-'), digits @ ..] = text else { return None };
    if !has_shape(digits, "0000") && !has_shape(digits, "00:00") {
        return None;
    }
    let minutes = number::<i32>(&digits[..2])? * 60 + number::<i32>(&digits[digits.len() - 2..])?;
    Some(if *sign == b'-' { -minutes } else { minutes })
}

/// `12:00:00.5` as the time of day and the digits of its fraction.
fn split_time(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (time, fraction) = text.split_once_str(".").unwrap_or((text, b"0"));
    (has_shape(time, "00:00:00") && fraction.iter().all(u8::is_ascii_digit)).then_some((time, fraction))
}

/// `text` without its last word, if `is_part` accepts that.
fn before(text: &[u8], is_part: fn(&[u8]) -> bool) -> Option<&[u8]> {
    text.rsplit_once_str(" ").filter(|parts| is_part(parts.1)).map(|parts| parts.0)
}

/// `line` without a date that spaces set off, as they do once a tab has been through a mailer or a clipboard.
pub fn without_date(line: &[u8]) -> &[u8] {
    let rest = chomp(line);
    let rest = before(rest, |word| zone_minutes(word).is_some()).unwrap_or(rest);
    let rest = before(rest, |word| split_time(word).is_some()).unwrap_or(rest);
    before(rest, |word| has_shape(word, "0000-00-00") || has_shape(word, "00-00-00"))
        .map_or(line, |name| name.trim_end_with(|letter| letter == ' '))
}

/// Whether the date is exactly the epoch in its zone, which is how `diff -N` shows a missing file.
pub fn is_epoch(line: &[u8]) -> bool {
    let minutes_after_epoch = || {
        let [day, time, zone] = fields(line.rsplit_once_str("\t")?.1).collect::<Vec<_>>()[..] else { return None };
        let (time, fraction) = split_time(time)?;
        let midnight = match day {
            _ if !time.ends_with(b":00") || fraction.iter().any(|&digit| digit != b'0') => return None,
            b"1970-01-01" => 0,
            b"1969-12-31" => -24 * 60,
            _ => return None,
        };
        Some(midnight + number::<i32>(&time[..2])? * 60 + number::<i32>(&time[3..5])? - zone_minutes(zone)?)
    };
    minutes_after_epoch() == Some(0)
}
