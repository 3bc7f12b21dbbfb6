//! Time zones. The engine's own `Date` would ask the host for its zone.

use sunaba_text::time::jiff::Timestamp;
use sunaba_text::time::jiff::tz::{Offset, TimeZone};
use sunaba_text::time::{named_zone, timestamp, zone};

use crate::engine::{Call, Data, Native, Reply};

pub(super) const NATIVES: &[Native] = &[
    ("zoneName", |call| Ok(named_zone(&call.text(0)?).as_ref().and_then(TimeZone::iana_name).into())),
    ("zone", |call| Ok(Data::state(zone(Some(call.text(0)?.as_bytes()))))),
    ("offset", |call| with_zone(call, |zone, time| zone.to_offset(time).seconds().into())),
    ("offsetOfLocal", |call| with_zone(call, offset_of_local)),
    ("abbreviation", |call| with_zone(call, |zone, time| zone.to_offset_info(time).abbreviation().into())),
];

/// Takes a zone and milliseconds since 1970.
fn with_zone(call: &Call<'_>, work: fn(&TimeZone, Timestamp) -> Data) -> Reply {
    let time = timestamp((call.number(1)? / 1000.0).floor() as i64, 0);
    call.with_state::<TimeZone, _>(0, |zone| work(zone, time))
}

/// The offset in force when clocks read as `time` does in UTC. Around a change, it is the one from before.
fn offset_of_local(zone: &TimeZone, time: Timestamp) -> Data {
    let instant = zone.to_timestamp(Offset::UTC.to_datetime(time));
    instant.map_or(0.0, |instant| (time.as_second() - instant.as_second()) as f64).into()
}
