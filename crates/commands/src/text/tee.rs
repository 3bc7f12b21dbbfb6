//! `tee`.

use sunaba_process::{Command, Disposition, Errno, Failure, OpenOptions, Opt, Outcome, Process, Signal};

use super::common::{self, STANDARD_INPUT};

pub(super) const COMMAND: Command =
    Command::new("tee", "Copy standard input to standard output and to each file.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::flag("a", "append", "add to the files instead of replacing them"),
            Opt::flag("i", "ignore-interrupts", "ignore SIGINT"),
            Opt::flag("p", "", "go on quietly when a pipe is closed"),
            Opt::optional(
                "",
                "output-error",
                "MODE",
                "on a write error: warn, warn-nopipe (like -p), exit or exit-nopipe",
            ),
        ]);

#[derive(Clone, Copy, Default)]
struct OnError {
    exit: bool,
    mind_pipes: bool,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut on_error = OnError::default();
    for option in args.options.iter().filter(|option| matches!(option.name, "p" | "output-error")) {
        process.task().set_disposition(Signal::PIPE, Disposition::Ignore);
        let mode = |exit, mind_pipes| OnError { exit, mind_pipes };
        let modes = [
            ("warn", mode(false, true)),
            ("warn-nopipe", mode(false, false)),
            ("exit", mode(true, true)),
            ("exit-nopipe", mode(true, false)),
        ];
        on_error = if option.value.is_some() { option.choose(&modes)? } else { OnError::default() };
    }
    if args.has("ignore-interrupts") {
        process.task().set_disposition(Signal::INT, Disposition::Ignore);
    }
    let mut status = 0;
    let mut report = |name: &[u8], errno| -> Result<(), Failure> {
        process.check()?;
        if errno != Errno::EPIPE || on_error.mind_pipes {
            let failure = common::about(name)(errno);
            if on_error.exit {
                return Err(failure);
            }
            process.warn(failure);
            status = 1;
        }
        Ok(())
    };
    let how = if args.has("append") { OpenOptions::APPEND } else { OpenOptions::WRITE };
    let files = args.operands.iter().map(|&name| (name, process.open(name, &how)));
    let mut outputs = Vec::new();
    for (name, opened) in [(&b"standard output"[..], process.stream(1))].into_iter().chain(files) {
        match opened {
            Ok(stream) => outputs.push((name, stream)),
            Err(errno) => report(name, errno)?,
        }
    }
    let mut input = process.input(STANDARD_INPUT)?;
    while !outputs.is_empty()
        && let Some(block) = input.next_block().map_err(|errno| Failure::new(format_args!("read error: {errno}")))?
    {
        let mut index = 0;
        while let Some((name, stream)) = outputs.get(index) {
            match stream.write_all(block) {
                Ok(()) => index += 1,
                Err(errno) => {
                    report(name, errno)?;
                    outputs.remove(index);
                }
            }
        }
    }
    Ok(status)
}
