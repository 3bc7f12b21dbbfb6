//! Dates, as seconds since 1970 or as C's broken-down time.

use sunaba_text::time::jiff::Timestamp;
use sunaba_text::time::jiff::civil::DateTime;
use sunaba_text::time::jiff::tz::TimeZone;
use sunaba_text::time::{carried, strftime, timestamp, zone};

use super::Builtin::Native;
use super::Entry;
use super::strptime::strptime;
use crate::stop::{Guard, Result, fail};
use crate::value::{Str, Value};

pub(super) const BUILTINS: &[Entry] = &[
    ("now", 0, Native(|_, _, _| Ok((Timestamp::now().as_microsecond() as f64 / 1e6).into()))),
    ("gmtime", 0, Native(|_, input, _| break_down("gmtime", &input, &TimeZone::UTC))),
    ("localtime", 0, Native(|run, input, _| break_down("localtime", &input, &local_zone(run.guard)))),
    (
        "mktime",
        0,
        Native(|_, input, _| {
            let Some(fields) = input.as_array() else { return fail("mktime requires array inputs") };
            Ok((assemble("mktime", fields, &TimeZone::UTC)?.as_second() as f64).into())
        }),
    ),
    ("strftime", 1, Native(|run, input, args| format(run.guard, "strftime/1", &input, &args[0], &zone(Some(b"GMT0"))))),
    (
        "strflocaltime",
        1,
        Native(|run, input, args| format(run.guard, "strflocaltime/1", &input, &args[0], &local_zone(run.guard))),
    ),
    (
        "strptime",
        1,
        Native(|run, input, args| {
            let Some((text, format)) = input.as_str().zip(args[0].as_str()) else {
                return fail("strptime/1 requires string inputs and arguments");
            };
            let parsed = strptime(text, format, &local_zone(run.guard));
            parsed.map_or_else(|| fail(format!("date \"{text}\" does not match format \"{format}\"")), Ok)
        }),
    ),
];

fn local_zone(guard: &Guard) -> TimeZone {
    zone(guard.process.env.get("TZ"))
}

fn instant(seconds: f64) -> Result<Timestamp> {
    let time = timestamp(seconds as i64, 0);
    if time.as_second() == seconds as i64 && !seconds.is_nan() {
        Ok(time)
    } else {
        fail("error converting number of seconds since epoch to datetime")
    }
}

/// The year, month from 0, day, hour, minute, second, weekday from Sunday, and day of the year from 0.
pub(super) fn fields(time: DateTime) -> [i32; 8] {
    let small = [
        time.month() - 1,
        time.day(),
        time.hour(),
        time.minute(),
        time.second(),
        time.weekday().to_sunday_zero_offset(),
    ];
    let [month, day, hour, minute, second, weekday] = small.map(i32::from);
    [time.year().into(), month, day, hour, minute, second, weekday, i32::from(time.day_of_year()) - 1]
}

fn break_down(name: &str, input: &Value, zone: &TimeZone) -> Result<Value> {
    let Some(seconds) = input.as_f64() else { return fail(format!("{name}() requires numeric inputs")) };
    let mut fields = fields(zone.to_datetime(instant(seconds)?)).map(f64::from);
    fields[5] += seconds - seconds.floor();
    Ok(fields.into_iter().map(Value::from).collect())
}

/// The time that these fields mean, with the month counted from 0.
pub(super) fn civil([year, month, day, hour, minute, second]: [i32; 6]) -> Option<DateTime> {
    carried([year.into(), i64::from(month) + 1, day.into(), hour.into(), minute.into(), second.into()])
}

fn assemble(name: &str, fields: &[Value], zone: &TimeZone) -> Result<Timestamp> {
    let mut numbers = [1900, 0, 0, 0, 0, 0, 0, 0];
    for (number, field) in numbers.iter_mut().zip(fields) {
        let Some(field) = field.as_f64().filter(|field| !field.is_nan()) else {
            return fail(format!("{name} requires parsed datetime inputs"));
        };
        *number = field as i32;
    }
    let [fields @ .., _, _] = numbers;
    civil(fields)
        .and_then(|time| zone.to_timestamp(time).ok())
        .map_or_else(|| fail("invalid gmtime representation"), Ok)
}

fn format(guard: &Guard, name: &str, input: &Value, format: &Value, zone: &TimeZone) -> Result<Value> {
    if input.as_f64().is_none() && input.as_array().is_none() {
        return fail(format!("{name} requires parsed datetime inputs"));
    }
    let Some(format) = format.as_str() else { return fail(format!("{name} requires a string format")) };
    let time = input.as_f64().map_or_else(|| assemble(name, input.as_array().unwrap_or_default(), zone), instant)?;
    // Each conversion may ask for a wide field.
    guard.reserve(format.matches('%').count().saturating_mul(1 << 10))?;
    let mut out = Vec::new();
    strftime(&mut out, format.as_bytes(), time, zone);
    Ok(Str::lossy(&out).into())
}
