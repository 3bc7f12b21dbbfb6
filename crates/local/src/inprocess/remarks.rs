//! What a call's own output would not tell.

use std::sync::Arc;

use sunaba_meter::Meter;
use sunaba_process::{Args, Call};

const MAX_NAMED: usize = 3;
const MAX_COMMAND_CHARS: usize = 60;

/// Lines for the end of stderr.
pub(super) fn about(call: &Call, meters: &[Arc<Meter>]) -> Vec<String> {
    let mut remarks = Vec::new();
    let abandoned = call.abandoned();
    if !abandoned.is_empty() {
        let count = abandoned.len();
        let mut named: Vec<_> = abandoned.iter().take(MAX_NAMED).map(command_line).collect();
        named.extend((count > MAX_NAMED).then(|| "...".to_owned()));
        remarks.push(format!(
            "killed {count} background process{} at the end of the call ({}); `wait` for such work, or start it as a job",
            if count == 1 { "" } else { "es" },
            named.join(", "),
        ));
    }
    if meters.iter().filter(|meter| meter.take_met_total()).count() > 0 {
        remarks.push(format!("{}; remove files, or try again later", total_is_spent()));
    }
    remarks
}

fn total_is_spent() -> String {
    let limit = sunaba_meter::total_limit().unwrap_or(u64::MAX) >> 20;
    format!("all sandboxes of this host together are at their memory limit of {limit} MiB")
}

fn command_line(args: &Args) -> String {
    // A subshell that is running only builtins has the whole script as its argument.
    if args.first().is_some_and(|name| name == b"bash") && args.get(2).is_some_and(|word| word == b"--") {
        return "a subshell".to_owned();
    }
    let line = String::from_utf8_lossy(&args.join(&b' ')).replace(char::is_control, " ");
    match line.char_indices().nth(MAX_COMMAND_CHARS) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None if line.is_empty() => "a subshell".to_owned(),
        None => line,
    }
}
