//! Dates as git reads and shows them.

use sunaba_text::time::jiff::civil::DateTime;
use sunaba_text::time::jiff::tz::{Offset, TimeZone};
use sunaba_text::time::{self, DAYS, MONTHS, strftime};

use crate::prelude::*;
use crate::text::Put;

/// A moment, and the zone it was seen in. It prints as `seconds +hhmm`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Time {
    pub seconds: i64,
    /// Minutes east of Greenwich.
    pub offset: i32,
}

impl Time {
    pub fn parse_raw(text: &[u8]) -> Option<Self> {
        let (seconds, zone) = text.trim_ascii().split_once_str(" ")?;
        let zone: i32 = number(zone).filter(|_| matches!(zone, [b'+' | b'-', ..]))?;
        Some(Self { seconds: number(seconds)?, offset: zone / 100 * 60 + zone % 100 })
    }

    fn zone_text(self, colon: &str) -> String {
        format!(
            "{}{:02}{colon}{:02}",
            if self.offset < 0 { '-' } else { '+' },
            self.offset.abs() / 60,
            self.offset.abs() % 60
        )
    }

    fn zone(self) -> TimeZone {
        TimeZone::fixed(Offset::from_seconds(self.offset.saturating_mul(60)).unwrap_or(Offset::UTC))
    }

    fn civil(self) -> DateTime {
        self.zone().to_datetime(time::timestamp(self.seconds, 0))
    }

    fn format(self, format: &str) -> Vec<u8> {
        let mut out = Vec::new();
        strftime(&mut out, format.as_bytes(), time::timestamp(self.seconds, 0), &self.zone());
        out
    }
}

impl Put for Time {
    fn put(&self, out: &mut Vec<u8>) {
        put!(*out, self.seconds, " ", self.zone_text(""));
    }
}

/// A value of `--date`.
#[derive(Clone, Default)]
pub struct Style {
    name: String,
    is_local: bool,
}

impl Style {
    pub fn parse(text: &str) -> Result<Self> {
        let text = if text.starts_with("auto:") { "default" } else { text };
        let (name, is_local) = match (text.strip_prefix("format-local:"), text.strip_suffix("-local")) {
            (Some(format), _) => (format!("format:{format}"), true),
            (_, Some(name)) => (name.to_owned(), true),
            _ => (text.to_owned(), text == "local"),
        };
        let known = "default local relative human iso iso8601 iso-strict iso8601-strict rfc rfc2822 short raw unix";
        if !name.starts_with("format:") && !known.split(' ').any(|known| known == name) {
            die!("unknown date format ", text);
        }
        Ok(Self { name, is_local })
    }

    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), is_local: false }
    }
}

fn ago(seconds: i64) -> String {
    let Ok(seconds) = usize::try_from(seconds) else { return "in the future".to_owned() };
    // Each unit is rounded from the one before, already rounded, as git does. Dividing once would differ at the edges.
    let minutes = (seconds + 30) / 60;
    let hours = (minutes + 30) / 60;
    let days = (hours + 12) / 24;
    let months = (days * 24 + 365) / 730;
    let span = match () {
        () if seconds < 90 => counted(seconds, "second"),
        () if minutes < 90 => counted(minutes, "minute"),
        () if hours < 36 => counted(hours, "hour"),
        () if days < 14 => counted(days, "day"),
        () if days < 70 => counted((days + 3) / 7, "week"),
        () if days < 365 => counted((days + 15) / 30, "month"),
        () if days < 1825 && !months.is_multiple_of(12) => {
            format!("{}, {}", counted(months / 12, "year"), counted(months % 12, "month"))
        }
        () if days < 1825 => counted(months / 12, "year"),
        () => counted((days + 183) / 365, "year"),
    };
    span + " ago"
}

/// What the words of a date have said so far.
#[derive(Default)]
struct Fields {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    clock: Option<[i64; 3]>,
    offset: Option<i32>,
    /// A number whose unit may follow.
    pending: Option<i64>,
    seconds_back: i64,
    months_back: i64,
    weekday: Option<i64>,
    is_relative: bool,
}

impl Fields {
    fn settle(&mut self) {
        match self.pending.take() {
            Some(day @ 1..=31) if self.day.is_none() => self.day = Some(day),
            Some(month @ 1..=12) if self.month.is_none() => self.month = Some(month),
            Some(year @ 1970..2100) => self.year = Some(year),
            _ => {}
        }
    }

    fn word(&mut self, word: &str) {
        const UNITS: [(&str, i64); 5] =
            [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86400), ("week", 604_800)];
        const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
        const ZONES: [(&str, i32); 15] = [
            ("z", 0),
            ("utc", 0),
            ("gmt", 0),
            ("est", -5),
            ("edt", -4),
            ("cst", -6),
            ("cdt", -5),
            ("mst", -7),
            ("mdt", -6),
            ("pst", -8),
            ("pdt", -7),
            ("cet", 1),
            ("cest", 2),
            ("bst", 1),
            ("jst", 9),
        ];
        let among =
            |names: &[&str]| names.iter().position(|name| word.len() >= 3 && name.to_lowercase().starts_with(word));
        let unit = word.strip_suffix('s').unwrap_or(word);
        if let Some(month) = among(&MONTHS) {
            self.month = Some(month as i64 + 1);
        } else if let Some(zone) = ZONES.iter().find(|zone| zone.0 == word) {
            self.offset = self.offset.or(Some(zone.1 * 60));
        } else if let Some(at) = NUMBERS.iter().position(|&name| name == word).or((word == "last").then_some(0)) {
            self.pending = Some(at as i64 + 1);
        } else if let Some(day) = among(&DAYS).or_else(|| DAYS.iter().position(|name| name.eq_ignore_ascii_case(unit)))
        {
            // A weekday counts only after a number, as in "last friday". In "Fri, 3 Apr 2020" it says nothing.
            if let Some(count @ 1..) = self.pending.take() {
                (self.weekday, self.is_relative) = (Some(day as i64), true);
                self.seconds_back += (count - 1) * 604_800;
            }
        } else if word == "am" || word == "pm" {
            let [hour, minute, second] =
                self.clock.or(self.pending.take().map(|hour| [hour, 0, 0])).unwrap_or_default();
            self.clock = Some([hour % 12 + if word == "pm" { 12 } else { 0 }, minute, second]);
        } else {
            match (unit, UNITS.iter().find(|known| known.0 == unit)) {
                (_, Some(unit)) => self.seconds_back += unit.1 * self.pending.take().unwrap_or(0),
                ("month", _) => self.months_back += self.pending.take().unwrap_or(0),
                ("year", _) => self.months_back += 12 * self.pending.take().unwrap_or(0),
                ("yesterday", _) => self.seconds_back += 86400,
                ("midnight", _) => self.clock = Some([0; 3]),
                ("noon", _) => self.clock = Some([12, 0, 0]),
                ("now", _) => {}
                _ => return,
            }
            self.is_relative = true;
        }
    }

    /// Reads a number, a time of day or a date from the start of `text`, and returns the rest.
    fn numbers<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let digits =
            |text: &'a str| text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
        let (first, mut rest) = digits(text);
        let mut parts = vec![i64::from(first.parse::<u32>().ok()?)];
        let separator = rest.chars().next().filter(|letter| ":-/.".contains(*letter)).unwrap_or(':');
        while let Some((part, after)) =
            rest.strip_prefix(separator).map(digits).filter(|found| !found.0.is_empty() && parts.len() < 3)
        {
            parts.push(part.parse::<u32>().ok()?.into());
            rest = after;
        }
        self.settle();
        let mut date = |year, month, day| (self.year, self.month, self.day) = (Some(year), Some(month), Some(day));
        match (separator, &parts[..]) {
            (_, &[all]) if first.len() == 8 => date(all / 10000, all / 100 % 100, all % 100),
            (_, &[all]) if first.len() == 6 => self.clock = Some([all / 10000, all / 100 % 100, all % 100]),
            (_, &[number]) => self.pending = Some(number),
            (':', _) => {
                self.clock = Some([parts[0], parts[1], parts.get(2).copied().unwrap_or(0)]);
                rest = rest.strip_prefix('.').map_or(rest, |fraction| digits(fraction).1);
            }
            (_, &[year @ (71..), month, day]) => date(year, month, day),
            // Dots mean that the day is first. Otherwise the month is, unless the number is too large for one.
            ('.', &[day, month, year]) | (_, &[day @ (13..), month, year]) | (_, &[month, day, year]) => {
                date(year, month, day)
            }
            (_, &[year @ (71..), month]) => (self.year, self.month) = (Some(year), Some(month)),
            _ => (self.month, self.day) = (Some(parts[0]), Some(parts[1])),
        }
        Some(rest)
    }

    fn parse(text: &str) -> Option<Self> {
        let mut fields = Self::default();
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            let length =
                |is_part: fn(char) -> bool| rest[1..].find(|letter| !is_part(letter)).map_or(rest.len(), |end| end + 1);
            if letter.is_ascii_digit() {
                rest = fields.numbers(rest)?;
            } else if letter.is_ascii_alphabetic() {
                let (word, after) = rest.split_at(length(|letter| letter.is_ascii_alphabetic()));
                fields.word(word);
                rest = after;
            } else if matches!(letter, '+' | '-') && fields.clock.is_some() {
                let (zone, after) = rest.split_at(length(|letter| letter.is_ascii_digit() || letter == ':'));
                let value: i32 =
                    zone.replace(':', "").parse().ok().filter(|value: &i32| value.unsigned_abs() < 2400)?;
                fields.offset = Some(if zone.len() <= 3 { value * 60 } else { value / 100 * 60 + value % 100 });
                rest = after;
            } else {
                rest = &rest[letter.len_utf8()..];
            }
        }
        fields.settle();
        Some(fields)
    }
}

impl Repo {
    /// A moment in the zone of `TZ`.
    pub fn local_time(&self, seconds: i64) -> Time {
        Time { seconds, offset: time::zone(self.env("TZ")).to_offset(time::timestamp(seconds, 0)).seconds() / 60 }
    }

    pub fn now(&self) -> Time {
        self.local_time(self.started)
    }

    /// Reads a full date and time, or if `loosely` also such as "2 weeks ago", where what is not said is as now.
    pub fn parse_date(&self, text: &[u8], loosely: bool) -> Option<Time> {
        let raw = text.trim_ascii().strip_prefix(b"@").unwrap_or(text.trim_ascii());
        let stamp = Time::parse_raw(raw).or_else(|| number(raw).map(|seconds| self.local_time(seconds)));
        // Without `@`, only nine digits or more are seconds since 1970. Eight could be a date such as 20200403.
        if let Some(stamp) = stamp.filter(|stamp| stamp.seconds >= if raw.len() < text.len() { 0 } else { 100_000_000 })
        {
            return Some(stamp);
        }
        if loosely && text == b"never" {
            return Some(Time::default());
        }
        let fields = Fields::parse(&string(text).to_lowercase())?;
        let is_full = fields.year.and(fields.month).and(fields.day).and(fields.clock).is_some();
        let says_something =
            fields.is_relative || fields.year.or(fields.month).or(fields.day).is_some() || fields.clock.is_some();
        if !(is_full || loosely && says_something) {
            return None;
        }
        let now = self.now().civil();
        let month = fields.month.unwrap_or(now.month().into());
        // With no year given, a month that is still to come means last year's.
        let year = fields.year.unwrap_or(i64::from(now.year()) - i64::from(month > now.month().into()));
        let first =
            time::carried([year, month - fields.months_back, 1, 0, 0, 0]).filter(|_| (1..=12).contains(&month))?;
        let [hour, minute, second] = fields.clock.unwrap_or([now.hour(), now.minute(), now.second()].map(i64::from));
        let mut days = fields.day.unwrap_or(now.day().into()) - 1;
        if let Some(weekday) = fields.weekday {
            days -= (i64::from(now.weekday().to_sunday_zero_offset()) - weekday - 1).rem_euclid(7) + 1;
        }
        let start = TimeZone::UTC.to_timestamp(first).ok()?.as_second();
        let wall = start + days * 86400 + hour * 3600 + minute * 60 + second - fields.seconds_back;
        // The zone's offset depends on the moment, which depends on the offset. A first guess settles daylight saving.
        let guess = wall - i64::from(self.local_time(wall).offset) * 60;
        let offset = fields.offset.unwrap_or_else(|| self.local_time(guess).offset);
        Some(Time { seconds: wall - i64::from(offset) * 60, offset }).filter(|time| loosely || time.seconds >= 0)
    }

    /// The limit that `--since` and its like mean. What cannot be read means now.
    pub fn approximate_date(&self, text: &[u8]) -> i64 {
        self.parse_date(text, true).map_or(self.started, |time| time.seconds)
    }

    pub fn show_date(&self, time: Time, style: &Style) -> Vec<u8> {
        let time = if style.is_local { self.local_time(time.seconds) } else { time };
        let zone = time.zone_text("");
        match &*style.name {
            "relative" => cat!(ago(self.started.saturating_sub(time.seconds))),
            "iso" | "iso8601" => cat!(time.format("%Y-%m-%d %H:%M:%S "), zone),
            "iso-strict" | "iso8601-strict" if time.offset == 0 => time.format("%Y-%m-%dT%H:%M:%SZ"),
            "iso-strict" | "iso8601-strict" => cat!(time.format("%Y-%m-%dT%H:%M:%S"), time.zone_text(":")),
            "rfc" | "rfc2822" => cat!(time.format("%a, %-d %b %Y %H:%M:%S "), zone),
            "short" => time.format("%Y-%m-%d"),
            "raw" => cat!(time),
            "unix" => cat!(time.seconds),
            "human" => {
                let (then, now) = (time.civil(), self.now().civil());
                let days = (then.year() == now.year() && then.month() == now.month()).then(|| now.day() - then.day());
                match days {
                    Some(0) => cat!(ago(self.started - time.seconds)),
                    Some(1..5) => {
                        cat!(time.format("%a %H:%M"), (time.offset != self.now().offset).then(|| format!(" {zone}")))
                    }
                    _ => time.format(if then.year() == now.year() { "%a %b %-d %H:%M" } else { "%b %-d %Y" }),
                }
            }
            name => match name.strip_prefix("format:") {
                Some(format) => time.format(&format.replace("%Z", "")),
                None => cat!(time.format("%a %b %-d %H:%M:%S %Y"), (!style.is_local).then(|| format!(" {zone}"))),
            },
        }
    }
}
