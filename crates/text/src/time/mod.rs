//! Time zones and `strftime`. Zones come from the database that is compiled in, never from the host.

mod strftime;

use std::sync::LazyLock;

pub use jiff;
use jiff::civil::{Date, DateTime};
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{SignedDuration, Timestamp};

pub use self::strftime::{DAYS, MONTHS, strftime};

/// The zone that a value of `TZ` names. Unset, empty or unknown means UTC, as in glibc.
pub fn zone(tz: Option<&[u8]>) -> TimeZone {
    let name = String::from_utf8_lossy(tz.unwrap_or_default());
    let name = name.strip_prefix(':').unwrap_or(&name);
    if matches!(name, "" | "UTC") {
        return TimeZone::UTC;
    }
    let posix = |rule: &str| TimeZone::posix(rule).ok();
    // glibc keeps the leading letters of a name that it does not know, as the abbreviation.
    let letters: String = name.chars().take_while(char::is_ascii_alphabetic).collect();
    named_zone(name.strip_prefix("/usr/share/zoneinfo/").unwrap_or(name))
        .or_else(|| posix(name))
        .or_else(|| posix(&format!("{name},M3.2.0,M11.1.0")))
        .or_else(|| posix(&format!("{letters}0")))
        .unwrap_or(TimeZone::UTC)
}

/// The zone with a name such as `Asia/Shanghai`.
pub fn named_zone(name: &str) -> Option<TimeZone> {
    static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);
    DATABASE.get(name).ok().filter(|zone| !zone.is_unknown())
}

/// The time that these fields mean to C's `mktime`: one that is out of range carries over, so that the 32nd of month 13
/// is in February. Months count from 1.
pub fn carried([year, month, day, hour, minute, second]: [i64; 6]) -> Option<DateTime> {
    let months = i128::from(year) * 12 + i128::from(month) - 1;
    let first = Date::new(months.div_euclid(12).try_into().ok()?, months.rem_euclid(12) as i8 + 1, 1).ok()?;
    let [day, hour, minute, second] = [day, hour, minute, second].map(i128::from);
    let elapsed = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second;
    DateTime::from(first).checked_add(SignedDuration::from_secs(elapsed.try_into().ok()?)).ok()
}

/// The instant some seconds and nanoseconds after 1970, or the nearest within the years -9999 to 9999.
pub fn timestamp(seconds: i64, nanoseconds: u32) -> Timestamp {
    let total = i128::from(seconds) * 1_000_000_000 + i128::from(nanoseconds);
    let nearest = total.clamp(Timestamp::MIN.as_nanosecond(), Timestamp::MAX.as_nanosecond());
    Timestamp::from_nanosecond(nearest).unwrap_or(Timestamp::UNIX_EPOCH)
}
