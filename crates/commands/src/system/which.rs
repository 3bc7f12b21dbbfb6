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
        let search_path = process.env.get("PATH").unwrap_or(DEFAULT_PATH);
        let mut files = Vec::new();
        if args.has("a") && !name.contains(&b'/') {
            let found_in =
                |directory| process.find_program(name, directory).ok().filter(|at| at.starts_with(directory));
            files.extend(search_path.split_str(":").filter_map(found_in));
        }
        if files.is_empty() {
            files.extend(process.find_program(name, search_path));
        }
        status |= u8::from(files.is_empty());
        files.iter().filter(|_| !args.has("s")).try_for_each(|file| process.stdout().write_line(file, b'\n'))?;
    }
    Ok(status)
}
