//! `yes`.

use sunaba_process::{Command, Failure, Outcome, Process};

pub(super) const COMMAND: Command = Command::new("yes", "Print a line, or 'y', until stopped.", "[WORD]...", run);

fn run(process: &mut Process) -> Outcome {
    let words = process.parse_args()?.operands;
    let mut line = if words.is_empty() { b"y".to_vec() } else { words.join(&b' ') };
    line.push(b'\n');
    let block = line.repeat((8 << 10) / line.len() + 1);
    loop {
        process.write(1, &block).map_err(|errno| Failure::new(format_args!("standard output: {errno}")))?;
    }
}
