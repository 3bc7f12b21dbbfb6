//! `systime`, `strftime` and `mktime`.

use sunaba_text::number::integer_prefix;
use sunaba_text::time::jiff::tz::{Offset, TimeZone};
use sunaba_text::time::jiff::{SignedDuration, Timestamp};
use sunaba_text::time::{carried, strftime, zone};

use super::Machine;
use crate::compile::code::Slot;
use crate::resolver::Special;
use crate::runtime::Run;
use crate::runtime::value::Value;

pub(super) const DEFAULT_TIME_FORMAT: &str = "%a %b %e %H:%M:%S %Z %Y";

pub(super) fn now() -> f64 {
    sunaba_vfs::Timestamp::now().seconds as f64
}

impl Machine<'_> {
    /// The local zone, or UTC if that argument is there and true.
    fn zone(&self, utc: Option<Slot>) -> Run<TimeZone> {
        if utc.map(|utc| self.scalar(utc)).transpose()?.is_some_and(Value::is_true) {
            return Ok(TimeZone::posix("GMT0").unwrap_or(TimeZone::UTC));
        }
        let name = match self.special(Special::Environ) {
            Value::Array(_) => self.setting(Special::Environ, "TZ"),
            _ => self.process.env.get("TZ").map(<[u8]>::to_vec),
        };
        Ok(zone(name.as_deref()))
    }

    pub(super) fn strftime(&mut self, format: Option<Slot>, seconds: Option<Slot>, utc: Option<Slot>) -> Run<Value> {
        let format = match format {
            Some(format) => self.text(format)?,
            None => self.setting(Special::ProcInfo, "strftime").unwrap_or_else(|| DEFAULT_TIME_FORMAT.into()).into(),
        };
        let seconds = seconds.map_or_else(|| Ok(now()), |seconds| self.number(seconds))?;
        let zone = self.zone(utc)?;
        // No conversion is wider than this.
        self.process.reserve(format.iter().filter(|&&byte| byte == b'%').count() * 1024)?;
        let Ok(time) = Timestamp::from_second(seconds as i64) else {
            self.warn(format_args!("strftime: {seconds} is outside the years -9999 to 9999"));
            return Ok(Value::string(""));
        };
        Ok(Value::String(self.pool.build(|out| strftime(out, &format, time, &zone)).0))
    }

    pub(super) fn mktime(&self, fields: Slot, utc: Option<Slot>) -> Run<f64> {
        let text = self.bytes(fields)?;
        let mut rest = &*text;
        let numbers = std::iter::from_fn(|| {
            let integer = integer_prefix(rest, 10);
            rest = &rest[integer.len..];
            i32::try_from(integer.value).ok().filter(|_| integer.len > 0).map(i64::from)
        });
        Ok(seconds_of(&numbers.take(7).collect::<Vec<_>>(), &self.zone(utc)?).map_or(-1.0, |seconds| seconds as f64))
    }
}

/// C's `mktime`: fields outside their range carry over, and a seventh says whether they are in daylight saving time.
fn seconds_of(fields: &[i64], zone: &TimeZone) -> Option<i64> {
    let &[year, month, day, hour, minute, second, ref rest @ ..] = fields else { return None };
    let civil = carried([year, month, day, hour, minute, second])?;
    let time = zone.to_timestamp(civil).ok()?;
    let Some(wanted) = rest.first().filter(|flag| **flag >= 0).map(|flag| *flag > 0) else {
        return Some(time.as_second());
    };
    let nearby = [0, 1, -1, 2, -2]
        .into_iter()
        .filter_map(|seasons| time.checked_add(SignedDuration::from_hours(seasons * 2200)).ok());
    let offset = nearby
        .map(|time| zone.to_offset_info(time))
        .find(|info| info.dst().is_dst() == wanted)
        .map(|info| info.offset());
    let assumed = || Offset::from_seconds(zone.to_offset(time).seconds() + if wanted { 3600 } else { -3600 }).ok();
    Some(offset.or_else(assumed)?.to_timestamp(civil).ok()?.as_second())
}
