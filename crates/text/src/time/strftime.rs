//! GNU's `strftime` in the C locale.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::number::{digits, in_radix};

const MAX_WIDTH: usize = 1024;
/// The names of the days, from Sunday.
pub const DAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/// The names of the months.
pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// Appends `time` as seen in `zone`, with all the conversions and flags of `date +FORMAT`.
///
/// A conversion that is unknown, or wider than 1024 columns, is copied as it stands.
pub fn strftime(out: &mut Vec<u8>, format: &[u8], time: Timestamp, zone: &TimeZone) {
    let info = zone.to_offset_info(time);
    // `%s` rounds down, not toward zero, so that before 1970 `%N` still counts forward from it.
    let moment = Moment {
        civil: info.offset().to_datetime(time),
        epoch_seconds: time.as_nanosecond().div_euclid(1_000_000_000) as i64,
        offset: info.offset().seconds().into(),
        abbreviation: info.abbreviation(),
    };
    moment.format(out, format);
}

struct Moment<'a> {
    civil: DateTime,
    epoch_seconds: i64,
    offset: i64,
    abbreviation: &'a str,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    /// One of `-_0+`.
    pad: Option<u8>,
    upper: bool,
    swap_case: bool,
    width: Option<usize>,
    colons: usize,
}

enum Field<'a> {
    /// A value, its usual width and its usual padding flag.
    Number(i64, usize, u8),
    Year(i64, usize),
    Text(&'a [u8]),
    Format(&'static str),
    Date,
    Nanoseconds,
    Offset,
}

impl Moment<'_> {
    fn format(&self, out: &mut Vec<u8>, mut format: &[u8]) {
        while let Some(percent) = memchr::memchr(b'%', format) {
            out.extend_from_slice(&format[..percent]);
            format = &format[percent..];
            let (flags, letter_at) = parse_flags(format);
            let (written, rest) = format.split_at(format.len().min(letter_at + 1));
            let letter = format.get(letter_at).copied().unwrap_or_default();
            let is_valid = flags.colons <= if letter == b'z' { 3 } else { 0 };
            match self.field(letter).filter(|_| is_valid) {
                _ if flags.width > Some(MAX_WIDTH) => out.extend_from_slice(written),
                Some(field) => self.push_field(out, field, letter, flags),
                None => self.push_field(out, Field::Text(written), 0, flags),
            }
            format = rest;
        }
        out.extend_from_slice(format);
    }

    fn field(&self, letter: u8) -> Option<Field<'_>> {
        let civil = self.civil;
        let (year, hour) = (i64::from(civil.year()), civil.hour());
        let weekday = i64::from(civil.weekday().to_sunday_zero_offset());
        let (day_name, month_name) = (DAYS[weekday as usize].as_bytes(), MONTHS[civil.month() as usize - 1].as_bytes());
        let day_of_year = || i64::from(civil.day_of_year());
        let iso = || civil.date().iso_week_date();
        let two = |value: i8, pad| Field::Number(value.into(), 2, pad);
        Some(match letter {
            b'%' => Field::Text(b"%"),
            b'n' => Field::Text(b"\n"),
            b't' => Field::Text(b"\t"),
            b'a' => Field::Text(&day_name[..3]),
            b'A' => Field::Text(day_name),
            b'b' | b'h' => Field::Text(&month_name[..3]),
            b'B' => Field::Text(month_name),
            b'p' => Field::Text(if hour < 12 { b"AM" } else { b"PM" }),
            b'P' => Field::Text(if hour < 12 { b"am" } else { b"pm" }),
            b'Z' => Field::Text(self.abbreviation.as_bytes()),
            b'c' => Field::Format("%a %b %e %H:%M:%S %-Y"),
            b'D' | b'x' => Field::Format("%m/%d/%y"),
            b'r' => Field::Format("%I:%M:%S %p"),
            b'R' => Field::Format("%H:%M"),
            b'T' | b'X' => Field::Format("%H:%M:%S"),
            b'F' => Field::Date,
            b'C' => Field::Year(year / 100, 2),
            b'y' => Field::Year(year.abs() % 100, 2),
            b'Y' => Field::Year(year, 4),
            b'g' => Field::Year(i64::from(iso().year()).abs() % 100, 2),
            b'G' => Field::Year(iso().year().into(), 4),
            b'd' => two(civil.day(), b'0'),
            b'e' => two(civil.day(), b'_'),
            b'H' => two(hour, b'0'),
            b'k' => two(hour, b'_'),
            b'I' => two((hour + 11) % 12 + 1, b'0'),
            b'l' => two((hour + 11) % 12 + 1, b'_'),
            b'm' => two(civil.month(), b'0'),
            b'M' => two(civil.minute(), b'0'),
            b'S' => two(civil.second(), b'0'),
            b'V' => two(iso().week(), b'0'),
            b'U' => Field::Number((day_of_year() + 6 - weekday) / 7, 2, b'0'),
            b'W' => Field::Number((day_of_year() + 6 - (weekday + 6) % 7) / 7, 2, b'0'),
            b'j' => Field::Number(day_of_year(), 3, b'0'),
            b'q' => Field::Number((i64::from(civil.month()) + 2) / 3, 1, b'0'),
            b's' => Field::Number(self.epoch_seconds, 1, b'0'),
            b'u' => Field::Number((weekday + 6) % 7 + 1, 1, b'0'),
            b'w' => Field::Number(weekday, 1, b'0'),
            b'N' => Field::Nanoseconds,
            b'z' => Field::Offset,
            _ => return None,
        })
    }

    fn push_field(&self, out: &mut Vec<u8>, field: Field<'_>, letter: u8, flags: Flags) {
        let start = out.len();
        let minus = |value: i64| (value < 0).then_some(b'-');
        match field {
            Field::Number(value, width, pad) => return push_number(out, minus(value), value, width, pad, flags),
            Field::Year(value, width) => {
                let plus = (flags.pad == Some(b'+') && flags.width > Some(width)).then_some(b'+');
                return push_number(out, minus(value).or(plus), value, width, b'0', flags);
            }
            Field::Date => {
                // The width is that of the whole date, and the year takes all but the six bytes of `-mm-dd`.
                let year_flags = Flags { width: flags.width.map(|width| width.saturating_sub(6)), ..flags };
                self.push_field(out, Field::Year(self.civil.year().into(), 4), b'Y', year_flags);
                return self.format(out, b"-%m-%d");
            }
            Field::Nanoseconds => return self.push_nanoseconds(out, flags),
            Field::Offset => return self.push_offset(out, flags),
            Field::Text(text) => out.extend_from_slice(text),
            Field::Format(format) => self.format(out, format.as_bytes()),
        }
        // In GNU date, `#` lowers `%p` and `%Z` and raises the names of days and months; `^` leaves `%P` alone.
        if flags.swap_case && matches!(letter, b'p' | b'Z') {
            out[start..].make_ascii_lowercase();
        } else if flags.upper && letter != b'P' || flags.swap_case && b"aAbBh".contains(&letter) {
            out[start..].make_ascii_uppercase();
        }
        let padding =
            if flags.pad == Some(b'-') { 0 } else { flags.width.unwrap_or(0).saturating_sub(out.len() - start) };
        out.extend(std::iter::repeat_n(if matches!(flags.pad, Some(b'0' | b'+')) { b'0' } else { b' ' }, padding));
        out[start..].rotate_right(padding);
    }

    /// Here the width is the number of digits, and padding goes on the right.
    fn push_nanoseconds(&self, out: &mut Vec<u8>, flags: Flags) {
        let width = flags.width.unwrap_or(9);
        let all = format!("{:09}", self.civil.subsec_nanosecond());
        let shown = &all.as_bytes()[..width.min(9)];
        let significant = shown.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
        out.extend_from_slice(&shown[..significant]);
        match flags.pad {
            Some(b'-') if flags.width.is_some() => {}
            pad => out.extend(std::iter::repeat_n(if pad == Some(b'_') { b' ' } else { b'0' }, width - significant)),
        }
    }

    fn push_offset(&self, out: &mut Vec<u8>, flags: Flags) {
        let total = self.offset.abs();
        let (hours, minutes, seconds) = (total / 3600, total / 60 % 60, total % 60);
        // A zone called `-00` has no known offset, which is written `-0000`.
        let sign = Some(if self.offset < 0 || total == 0 && self.abbreviation.starts_with('-') { b'-' } else { b'+' });
        let tail = match flags.colons {
            0 => return push_number(out, sign, hours * 100 + minutes, 5, b'0', flags),
            3 if minutes == 0 && seconds == 0 => String::new(),
            colons if colons == 1 || colons == 3 && seconds == 0 => format!(":{minutes:02}"),
            _ => format!(":{minutes:02}:{seconds:02}"),
        };
        push_number(
            out,
            sign,
            hours,
            3,
            b'0',
            Flags { width: flags.width.map(|width| width.saturating_sub(tail.len())), ..flags },
        );
        out.extend_from_slice(tail.as_bytes());
    }
}

/// Reads what stands between the `%` that begins `format` and its letter, and says where that letter is.
fn parse_flags(format: &[u8]) -> (Flags, usize) {
    let mut flags = Flags::default();
    let mut at = 1;
    loop {
        match format.get(at) {
            Some(&pad @ (b'-' | b'_' | b'0' | b'+')) => flags.pad = Some(pad),
            Some(b'^') => flags.upper = true,
            Some(b'#') => flags.swap_case = true,
            _ => break,
        }
        at += 1;
    }
    let (width, len) = digits(&format[at..], 10, usize::MAX);
    flags.width = (len > 0).then(|| usize::try_from(width).unwrap_or(usize::MAX));
    at += len;
    // `E` and `O` ask for a locale's own eras and digits, and the C locale has none.
    at += usize::from(matches!(format.get(at), Some(b'E' | b'O')));
    flags.colons = format[at..].iter().take_while(|&&byte| byte == b':').count();
    (flags, at + flags.colons)
}

fn push_number(out: &mut Vec<u8>, sign: Option<u8>, value: i64, usual_width: usize, usual_pad: u8, flags: Flags) {
    let buffer = &mut [0; 22];
    let digits = in_radix::<10>(value.unsigned_abs(), buffer);
    let padding = flags.width.unwrap_or(usual_width).saturating_sub(digits.len() + usize::from(sign.is_some()));
    let (spaces, zeros) = match flags.pad.unwrap_or(usual_pad) {
        b'-' => (0, 0),
        b'_' => (padding, 0),
        _ => (0, padding),
    };
    out.extend(std::iter::repeat_n(b' ', spaces).chain(sign).chain(std::iter::repeat_n(b'0', zeros)));
    out.extend_from_slice(digits);
}

#[cfg(test)]
mod tests {
    use crate::time::{strftime, timestamp, zone};

    #[test]
    fn prints_as_gnu_date_does() {
        let cases = [
            ("Asia/Shanghai", "%F %T.%3N %Z %:z", "2023-11-15 06:13:20.120 CST +08:00"),
            ("EST5EDT", "%c|%-I%P|%z", "Tue Nov 14 17:13:20 2023|5pm|-0500"),
            ("<+0530>-5:30", "%_5d|%^10b|%:::z|%j %U %V", "   15|       NOV|+05:30|319 46 46"),
            ("Nowhere/Land", "%Z %s %Q %", "Nowhere 1700000000 %Q %"),
        ];
        for (tz, format, expected) in cases {
            let mut out = Vec::new();
            strftime(&mut out, format.as_bytes(), timestamp(1_700_000_000, 120_000_000), &zone(Some(tz.as_bytes())));
            assert_eq!(String::from_utf8_lossy(&out), expected);
        }
    }
}
