//! From what a text says to the moment that it means.

use bstr::ByteSlice;
use sunaba_text::time::jiff::civil::{Date, DateTime};
use sunaba_text::time::jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use sunaba_text::time::jiff::{self, Span};
use sunaba_text::time::{carried, timestamp, zone};
use sunaba_vfs::Timestamp;

use super::Clock;
use super::grammar::{Items, Zone};
use super::tokens::{self, BILLION, Token};

const DAY: i64 = 86_400;

/// A reading of a wall clock as seconds from 1970, as if it were in UTC.
fn wall_seconds(civil: DateTime) -> Option<i64> {
    Offset::UTC.to_timestamp(civil.with().subsec_nanosecond(0).build().ok()?).ok().map(jiff::Timestamp::as_second)
}

/// The seconds east of Greenwich at a moment, and whether that is summer time.
fn state_at(zone: &TimeZone, seconds: i64) -> (i64, bool) {
    let info = zone.to_offset_info(timestamp(seconds, 0));
    (info.offset().seconds().into(), info.dst().is_dst())
}

/// C's `mktime`. Told that it is or is not summer time, it reads the clock so, even in the other season.
fn moment(zone: &TimeZone, civil: DateTime, summer: Option<bool>) -> Option<i64> {
    let wall = wall_seconds(civil)?;
    let offset = match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => {
            offset.seconds().into()
        }
        // Of two readings, glibc takes the one that is in force when UTC shows that time.
        AmbiguousOffset::Fold { .. } => state_at(zone, wall).0,
    };
    let distances = (0..=52).flat_map(|week| [-week, week]).map(|weeks| weeks * 7 * DAY);
    let mut nearby = distances.map(|distance| state_at(zone, wall - offset + distance));
    Some(wall - summer.and_then(|summer| nearby.find(|state| state.1 == summer)).map_or(offset, |state| state.0))
}

/// Splits off a leading `TZ="…"`.
fn own_zone(text: &[u8]) -> Option<(TimeZone, &[u8])> {
    let (name, rest) = text.trim_ascii_start().strip_prefix(b"TZ=\"")?.split_once_str("\"")?;
    Some((zone(Some(name)), rest))
}

impl Clock {
    /// Reads a time as `date -d` does.
    pub fn parse(&self, text: &[u8]) -> Option<Timestamp> {
        let (zone, text) = own_zone(text).unwrap_or_else(|| (self.zone.clone(), text));
        let clock = Self { now: self.now, zone };
        let nanos = match tokens::split(text, &clock.zone_names())?[..] {
            [Token::Symbol(b'@'), Token::Unsigned(seconds) | Token::Signed(seconds)] => seconds.value * BILLION,
            [Token::Symbol(b'@'), Token::Decimal(nanos, _)] => nanos,
            ref tokens => clock.resolve(&Items::parse(tokens)?)?,
        };
        let range = jiff::Timestamp::MIN.as_nanosecond()..=jiff::Timestamp::MAX.as_nanosecond();
        range.contains(&nanos).then(|| Timestamp::from_nanos(nanos))
    }

    /// Reads `[[CC]YY]MMDDhhmm[.ss]`, or with `year_last` `MMDDhhmm[[CC]YY][.ss]`.
    pub fn parse_stamp(&self, text: &[u8], year_last: bool) -> Option<Timestamp> {
        let (digits, second) = text.split_once_str(".").unwrap_or((text, b"00"));
        if !matches!(digits.len(), 8 | 10 | 12)
            || second.len() != 2
            || !digits.iter().chain(second).all(u8::is_ascii_digit)
        {
            return None;
        }
        let (year, rest) = if year_last { (&digits[8..], digits) } else { digits.split_at(digits.len() - 8) };
        let is_leap_second = second == b"60";
        let date: [&[u8]; 5] = [
            year,
            if year.is_empty() { b"" } else { b"-" },
            &rest[..2],
            if year.is_empty() { b"/" } else { b"-" },
            &rest[2..4],
        ];
        let time: [&[u8]; 6] =
            [b" ", &rest[4..6], b":", &rest[6..8], b":", if is_leap_second { b"59 1 sec" } else { second }];
        self.parse(&[date.concat(), time.concat()].concat())
    }

    /// The zone's present name, and the other that it has within the year.
    fn zone_names(&self) -> Vec<(String, Option<bool>)> {
        let mut names: Vec<(String, Option<bool>)> = Vec::new();
        for quarter in 0..4 {
            let info = self.zone.to_offset_info(timestamp(self.now.seconds.saturating_add(quarter * 90 * DAY), 0));
            let summer = Some(info.dst().is_dst());
            match &mut names[..] {
                [first] if first.1 == summer => {}
                [first] if first.0 == info.abbreviation() => first.1 = None,
                [] | [_] => names.push((info.abbreviation().into(), summer)),
                _ => {}
            }
        }
        names
    }

    /// Nanoseconds since the epoch.
    fn resolve(&self, items: &Items) -> Option<i128> {
        let now = self.zone.to_datetime(timestamp(self.now.seconds, self.now.nanos));
        let is_absolute = items.month_and_day.is_some() || items.weekday.is_some() || items.time.is_some();
        let date = match items.month_and_day {
            None => now.date(),
            Some((month, day)) => {
                let year = items.year.map_or(now.year().into(), |year| match (year.digits, year.value) {
                    (2, short @ 0..69) => short + 2000,
                    (2, short @ 69..) => short + 1900,
                    _ => year.value,
                });
                Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?
            }
        };
        let time = match items.time {
            Some(time) => {
                let (second, nanos) = ((time.nanos / BILLION).try_into().ok()?, (time.nanos % BILLION) as i32);
                jiff::civil::Time::new(time.hour.try_into().ok()?, time.minute.try_into().ok()?, second, nanos).ok()?
            }
            None if items.shift.is_some() && !is_absolute => now.time(),
            None => jiff::civil::Time::midnight(),
        };
        let usual = (!is_absolute).then(|| state_at(&self.zone, self.now.seconds).1);
        let (zone, summer) = match items.zone {
            Some(Zone::Fixed(minutes)) => (TimeZone::fixed(Offset::from_seconds((minutes * 60) as i32).ok()?), None),
            Some(Zone::Local(summer)) => (self.zone.clone(), summer),
            None => (self.zone.clone(), usual),
        };
        let mut civil = date.to_datetime(time);
        // A time that the clocks skipped, or that is named for the wrong season, does not exist.
        let start = moment(&zone, civil, summer)?;
        let (offset, is_summer) = state_at(&zone, start);
        let is_misnamed = matches!(items.zone, Some(Zone::Local(Some(named))) if named != is_summer);
        if is_misnamed || (is_absolute && start + offset != wall_seconds(civil)?) {
            return None;
        }
        let add_days =
            |civil: DateTime, days: i128| civil.checked_add(Span::new().try_days(i64::try_from(days).ok()?).ok()?).ok();
        if let (Some((which, day)), None) = (items.weekday, items.month_and_day) {
            let today = i128::from(civil.weekday().to_sunday_zero_offset());
            civil = add_days(civil, (day - today).rem_euclid(7) + 7 * (which - i128::from(which > 0 && today != day)))?;
        }
        let shift = items.shift.unwrap_or_default();
        // Days beyond the end of a month run over into the next.
        let shifted = |field: i8, by: i128| i64::try_from(by.checked_add(field.into())?).ok();
        let (month, day) = (shifted(civil.month(), shift.months)?, shifted(civil.day(), shift.days)?);
        civil = carried([civil.year().into(), month, day, 0, 0, 0])?.date().to_datetime(time);
        (i128::from(moment(&zone, civil, summer)?) * BILLION + i128::from(time.subsec_nanosecond()))
            .checked_add(shift.nanos)
    }
}
