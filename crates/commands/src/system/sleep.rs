//! `sleep`.

use std::time::Duration;

use sunaba_process::{Command, Failure, Outcome, Process};
use sunaba_text::{number, quote};

pub(super) const COMMAND: Command = Command::new("sleep", "Wait for the sum of some times.", "NUMBER[s|m|h|d]...", run);

pub(super) fn parse_duration(text: &[u8]) -> Result<Duration, Failure> {
    let (count, length) = number::float_prefix(text);
    let unit = match &text[length..] {
        b"" | b"s" => 1.0,
        b"m" => 60.0,
        b"h" => 3600.0,
        b"d" => 86_400.0,
        _ => f64::NAN,
    };
    if length == 0 || count < 0.0 || (count * unit).is_nan() {
        return Err(Failure::usage(format_args!("invalid time interval {}", quote::curly(text))));
    }
    Ok(Duration::try_from_secs_f64(count.abs() * unit).unwrap_or(Duration::MAX))
}

fn run(process: &mut Process) -> Outcome {
    let operands = process.parse_args()?.operands;
    if operands.is_empty() {
        return Err(Failure::usage("missing operand"));
    }
    let total = operands
        .iter()
        .try_fold(Duration::ZERO, |sum, text| parse_duration(text).map(|time| sum.saturating_add(time)))?;
    process.sleep(total)?;
    Ok(0)
}
