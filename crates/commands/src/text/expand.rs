//! `expand`.

use sunaba_process::{Command, Opt, Outcome, Process};

use super::common;
use super::tabs::{TABS, TabStops};

pub(super) const COMMAND: Command = Command::new("expand", "Replace tabs with spaces.", "[OPTION]... [FILE]...", run)
    .options(&[
        TABS,
        Opt::flag("i", "initial", "only at the start of a line"),
        Opt::optional("0123456789", "", "", ""),
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut stops = TabStops::default();
    for option in args.options.iter().filter(|option| option.name != "initial") {
        stops.add(&common::with_leading_digit(option))?;
    }
    let (initial_only, out) = (args.has("initial"), process.stdout());
    let (mut column, mut converting) = (0_usize, true);
    process.for_each_input(&args.operands, |_, input| {
        while let Some(block) = input.next_block()? {
            let mut copied = 0;
            for (index, &byte) in block.iter().enumerate() {
                column = match byte {
                    b'\t' if converting => {
                        let stop = stops.after(column).unwrap_or(column + 1);
                        out.write_all(&block[std::mem::replace(&mut copied, index + 1)..index])?;
                        common::repeat(out, b' ', stop - column)?;
                        stop
                    }
                    b'\n' => 0,
                    b'\x08' => column.saturating_sub(1),
                    _ => column + 1,
                };
                converting = byte == b'\n' || converting && (!initial_only || common::is_blank(byte));
            }
            out.write_all(&block[copied..])?;
        }
        Ok(())
    })
}
