//! `rev`.

use bstr::ByteSlice;
use sunaba_process::{Command, OpenOptions, Opt, Outcome, Process};
use sunaba_text::utf8;

pub(super) const COMMAND: Command =
    Command::new("rev", "Reverse the characters of each line.", "[OPTION]... [FILE]...", run)
        .options(&[Opt::flag("0", "zero", "lines end with NUL, not newline")])
        .differences(&["A byte that is not UTF-8 counts as a character, and is no error."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let terminator = if args.has("zero") { 0 } else { b'\n' };
    let files = args.operands.iter().map(|&name| (name, process.open(name, &OpenOptions::READ)));
    let mut status = 0;
    for (name, opened) in files.chain(args.operands.is_empty().then(|| (&b"stdin"[..], process.stream(0)))) {
        let Ok(stream) =
            opened.inspect_err(|errno| process.warn(format_args!("cannot open {}: {errno}", name.as_bstr())))
        else {
            status = 1;
            continue;
        };
        let mut input = process.reader(stream);
        while let Some(line) = input.next_line(terminator).map_err(super::common::about(name))? {
            let (mut text, end) = line.split_at(line.len() - usize::from(line.ends_with(&[terminator])));
            process.stdout().append(|out| {
                if text.is_ascii() {
                    out.extend(std::mem::take(&mut text).iter().rev());
                }
                while let Some(last) =
                    text.split_off(text.len() - utf8::decode_last(text).1..).filter(|last| !last.is_empty())
                {
                    out.extend_from_slice(last);
                }
                out.extend_from_slice(end);
            })?;
        }
    }
    Ok(status)
}
