//! `paste`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::escape;

use super::common::{self, STANDARD_INPUT, ZERO_TERMINATED};

pub(super) const COMMAND: Command =
    Command::new("paste", "Print the files side by side, with tabs between them.", "[OPTION]... [FILE]...", run)
        .options(&[
            Opt::value("d", "delimiters", "LIST", "use the bytes of LIST in turn, not tabs; \\0 is no delimiter"),
            Opt::flag("s", "serial", "put all the lines of each file on one line"),
            ZERO_TERMINATED,
        ]);

fn parse_delimiters(list: &[u8]) -> Result<Vec<Option<u8>>, Failure> {
    let mut delimiters = Vec::new();
    let mut bytes = list.iter().copied();
    while let Some(byte) = bytes.next() {
        delimiters.push(match (byte == b'\\').then(|| bytes.next()) {
            None => Some(byte),
            Some(Some(b'0')) => None,
            Some(Some(letter)) => escape::control_for(letter).filter(|_| letter != b'a').or(Some(letter)),
            Some(None) => {
                return Err(Failure::new(format_args!(
                    "delimiter list ends with an unescaped backslash: {}",
                    list.as_bstr()
                )));
            }
        });
    }
    Ok(if delimiters.is_empty() { vec![None] } else { delimiters })
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let delimiters = parse_delimiters(args.last("delimiters").map_or(b"\t", |option| option.bytes()))?;
    let before_each = || [None].into_iter().chain(delimiters.iter().copied().cycle());
    let (terminator, out) = (common::terminator(&args), process.stdout());
    if args.has("serial") {
        return process.for_each_input(&args.operands, |_, input| {
            for delimiter in before_each() {
                let Some(line) = input.next_record(terminator)? else { break };
                out.append(|out| out.extend(delimiter.iter().chain(line)))?;
            }
            out.write_all(&[terminator])
        });
    }
    // Every `-` shares the first reader of standard input, so they take lines in turn.
    let names = common::or_stdin(&args.operands);
    let first_stdin = names.iter().position(|&name| name == STANDARD_INPUT);
    let mut inputs = names.iter().map(|name| common::open(process, name)).collect::<Result<Vec<_>, _>>()?;
    let mut row = Vec::new();
    loop {
        let mut any = false;
        row.clear();
        for ((index, &name), delimiter) in names.iter().enumerate().zip(before_each()) {
            let input = &mut inputs[first_stdin.filter(|_| name == STANDARD_INPUT).unwrap_or(index)];
            let line = input.next_record(terminator).map_err(common::about(name))?;
            any |= line.is_some();
            row.extend(delimiter);
            row.extend_from_slice(line.unwrap_or_default());
        }
        if !any {
            return Ok(0);
        }
        out.write_line(&row, terminator)?;
    }
}
