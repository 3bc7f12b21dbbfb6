//! `date`, and the reading and printing of times for other commands.

use sunaba_process::{Command, Process};
use sunaba_text::time::jiff::tz::TimeZone;
use sunaba_text::time::{self, strftime};
use sunaba_vfs::Timestamp;

mod cal;
mod command;
mod grammar;
mod resolve;
mod tokens;

pub(crate) static COMMANDS: &[Command] = &[cal::COMMAND, command::COMMAND];

/// The present and the time zone, as a process sees them.
#[derive(Clone)]
pub(crate) struct Clock {
    pub now: Timestamp,
    pub zone: TimeZone,
}

impl Clock {
    pub fn new(process: &Process) -> Self {
        Self { now: Timestamp::now(), zone: time::zone(process.env.get("TZ")) }
    }

    /// Appends `time` as `date +FORMAT` prints it.
    pub fn push(&self, out: &mut Vec<u8>, format: &[u8], time: Timestamp) {
        strftime(out, format, time::timestamp(time.seconds, time.nanos), &self.zone);
    }

    pub fn format(&self, format: &[u8], time: Timestamp) -> Vec<u8> {
        let mut text = Vec::new();
        self.push(&mut text, format, time);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clock(zone: &str) -> Clock {
        Clock { now: Timestamp { seconds: 1_700_000_000, nanos: 5 }, zone: time::zone(Some(zone.as_bytes())) }
    }

    #[test]
    fn printed_times_read_back() {
        let (clock, mut random) = (clock("America/New_York"), fastrand::Rng::with_seed(1));
        for _ in 0..500 {
            let time = Timestamp { seconds: random.i64(0..4_000_000_000), nanos: 0 };
            for format in ["%a %b %e %T %Z %Y", "%FT%T%:z", "%a, %d %b %Y %T %z", "@%s", "%m/%d/%Y %r %Z"] {
                assert_eq!(clock.parse(&clock.format(format.as_bytes(), time)), Some(time), "{format}");
            }
        }
    }

    #[test]
    fn relative_words_start_from_now() {
        let read = |text: &str| clock("UTC").parse(text.as_bytes()).map(|time| clock("UTC").format(b"%F %T", time));
        assert_eq!(read("yesterday").unwrap(), b"2023-11-13 22:13:20");
        assert_eq!(read("last friday").unwrap(), b"2023-11-10 00:00:00");
        assert_eq!(read("next tuesday 9am").unwrap(), b"2023-11-21 09:00:00");
        assert_eq!(read("2 months 3 hours ago").unwrap(), b"2024-01-14 19:13:20");
    }

    #[test]
    fn no_text_overflows() {
        let words: Vec<_> =
            "9223372036854775807 -9223372036854775808 99999999999 0 12 + - : / , . @ ( T year fortnight day \
            hour sec ago next mon jan EST dst pm 1.5 TZ=\"x\""
                .split(' ')
                .collect();
        let (clock, mut random) = (clock("Europe/Berlin"), fastrand::Rng::with_seed(2));
        for _ in 0..30_000 {
            let text = (0..random.usize(..6)).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" ");
            assert!(clock.parse(text.as_bytes()).is_none_or(|time| time.nanos < 1_000_000_000), "{text}");
        }
    }
}
