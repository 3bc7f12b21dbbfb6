//! `fold`.

use sunaba_process::{Command, Opt, Outcome, Process};

use super::common;

pub(super) const COMMAND: Command =
    Command::new("fold", "Break lines that are wider than 80 columns.", "[OPTION]... [FILE]...", run).options(&[
        Opt::value("w", "width", "WIDTH", "break at WIDTH columns; as in GNU fold, each byte takes one"),
        Opt::flag("b", "bytes", "count tabs, backspaces and returns as one column too"),
        Opt::flag("s", "spaces", "break after a blank where there is one"),
        Opt::optional("0123456789", "", "", ""),
    ]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut width = 80;
    for option in args.options.iter().filter(|option| !matches!(option.name, "bytes" | "spaces")) {
        width = common::within(&common::with_leading_digit(option), 1..=usize::MAX - 9, "invalid number of columns")?;
    }
    let (bytes, spaces, out) = (args.has("bytes"), args.has("spaces"), process.stdout());
    let advance = |column: usize, &byte: &u8| match byte {
        b'\x08' if !bytes => column.saturating_sub(1),
        b'\r' if !bytes => 0,
        b'\t' if !bytes => column + 8 - column % 8,
        _ => column + 1,
    };
    process.for_each_input(&args.operands, |_, input| {
        let (mut line, mut column) = (Vec::new(), 0);
        while let Some(block) = input.next_block()? {
            for byte in block {
                if *byte == b'\n' {
                    out.write_line(&line, b'\n')?;
                    line.clear();
                    column = 0;
                    continue;
                }
                while advance(column, byte) > width && !line.is_empty() {
                    let blank = spaces.then(|| memchr::memrchr2(b' ', b'\t', &line)).flatten();
                    let len = blank.map_or(line.len(), |blank| blank + 1);
                    out.write_line(&line[..len], b'\n')?;
                    line.drain(..len);
                    column = line.iter().fold(0, advance);
                }
                column = advance(column, byte);
                line.push(*byte);
            }
        }
        out.write_all(&line)
    })
}
