//! `printenv`.

use sunaba_process::{Command, Opt, Outcome, Process};

pub(super) const COMMAND: Command =
    Command::new("printenv", "Print some or all environment variables.", "[OPTION]... [NAME]...", run)
        .options(&[Opt::flag("0", "null", "end each line with NUL")])
        .failure_status(2);

pub(super) fn print_all(process: &Process, terminator: u8) -> Outcome {
    for (name, value) in process.env.iter() {
        process.stdout().write_line(&[name, b"=", value].concat(), terminator)?;
    }
    Ok(0)
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parser().parse_leading()?;
    let terminator = if args.has("null") { 0 } else { b'\n' };
    if args.operands.is_empty() {
        return print_all(process, terminator);
    }
    args.operands.iter().try_fold(0, |status, name| match process.env.get(name) {
        Some(value) => process.stdout().write_line(value, terminator).map(|()| status),
        None => Ok(1),
    })
}
