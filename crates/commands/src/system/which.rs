//! `which`.

use sunaba_process::{Command, Opt, Outcome, Process};

pub(super) const COMMAND: Command =
    Command::new("which", "Print the file that a command would run.", "[-as] NAME...", run)
        .options(&[Opt::flag("a", "", "print every match in PATH"), Opt::flag("s", "", "print nothing")])
        .failure_status(2);

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let mut status = u8::from(args.operands.is_empty());
    for name in &args.operands {
        let files = if args.has("a") && !name.contains(&b'/') {
            let found = process.files_on_path(name, process.search_path());
            found.filter_map(|(file, is_runnable)| is_runnable.then_some(file)).collect()
        } else {
            Vec::from_iter(process.find_program(name, process.search_path()))
        };
        status |= u8::from(files.is_empty());
        files.iter().filter(|_| !args.has("s")).try_for_each(|file| process.stdout().write_line(file, b'\n'))?;
    }
    Ok(status)
}
