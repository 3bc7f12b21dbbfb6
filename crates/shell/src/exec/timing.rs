//! The report of `time`. Processes here share threads, so there is no CPU time to show: it reads zero.

use std::time::Duration;

use crate::shell::Shell;
use crate::syntax::ast::Timing;
use crate::vars::name;

fn spell(time: Duration, places: u32, with_minutes: bool) -> String {
    let seconds = time.as_secs();
    let whole = if with_minutes { format!("{}m{}", seconds / 60, seconds % 60) } else { seconds.to_string() };
    let fraction = format!(".{:0width$}", time.subsec_millis() / 10_u32.pow(3 - places), width = places as usize);
    [whole.as_str(), if places > 0 { &fraction } else { "" }, if with_minutes { "s" } else { "" }].concat()
}

impl Shell<'_> {
    pub(super) fn report_time(&mut self, timing: Timing, real: Duration) {
        let format = match timing {
            Timing::Posix => "real %2R\nuser %2U\nsys %2S".into(),
            Timing::Default => {
                self.setting(name!("TIMEFORMAT")).unwrap_or_else(|| "\nreal\t%3lR\nuser\t%3lU\nsys\t%3lS".into())
            }
        };
        let mut out = Vec::new();
        let mut bytes = format.iter().copied().peekable();
        while let Some(byte) = bytes.next() {
            if byte != b'%' || bytes.next_if_eq(&b'%').is_some() {
                out.push(byte);
                continue;
            }
            let places = bytes.next_if(u8::is_ascii_digit).map_or(3, |digit| (digit - b'0').min(3)).into();
            let with_minutes = bytes.next_if_eq(&b'l').is_some();
            out.extend(match bytes.next() {
                Some(b'R' | b'E') => spell(real, places, with_minutes).into_bytes(),
                Some(b'U' | b'S') => spell(Duration::ZERO, places, with_minutes).into_bytes(),
                Some(b'P') => b"0.00".into(),
                None => b"%".into(),
                Some(other) => {
                    return self.report(format_args!("TIMEFORMAT: `{}': invalid format character", other as char));
                }
            });
        }
        out.extend((!format.is_empty()).then_some(b'\n'));
        self.print_error(&out);
    }
}
