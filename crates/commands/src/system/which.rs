//! `which`.

use bstr::ByteSlice;
use sunaba_process::{Command, DEFAULT_PATH, Opt, Outcome, Process};

pub(super) const COMMAND: Command =
    Command::new("which", "Print the file that a command would run.", "[-as] NAME...", run)
        .options(&[Opt::flag("a", "", "print every match in PATH"), Opt::flag("s", "", "print nothing")])
        .failure_status(2);

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let mut status = u8::from(args.operands.is_empty());
    for name in &args.operands {
        let directories = process.env.get("PATH").unwrap_or(DEFAULT_PATH).split_str(":");
        let most = if args.has("a") && !name.contains(&b'/') { usize::MAX } else { 1 };
        let files: Vec<_> =
            directories.filter_map(|directory| process.find_program(name, directory).ok()).take(most).collect();
        status |= u8::from(files.is_empty());
        files.iter().filter(|_| !args.has("s")).try_for_each(|file| process.stdout().write_line(file, b'\n'))?;
    }
    Ok(status)
}
