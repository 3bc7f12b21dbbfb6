//! `cut`.

use std::sync::Arc;

use sunaba_process::{Command, Failure, Opt, Outcome, Process, Reader};
use sunaba_text::scan;

use super::common::{self, ZERO_TERMINATED};
use super::ranges::{Kind, Ranges};

pub(super) const COMMAND: Command = Command::new("cut", "Print chosen parts of each line.", "OPTION... [FILE]...", run)
    .options(&[
        Opt::value("b", "bytes", "LIST", "choose these bytes"),
        Opt::value("c", "characters", "LIST", "same as -b: as in GNU cut, it counts bytes"),
        Opt::value("f", "fields", "LIST", "choose these fields"),
        Opt::value("d", "delimiter", "CHAR", "fields are separated by CHAR, not by tabs"),
        Opt::flag("s", "only-delimited", "skip lines that have no delimiter"),
        Opt::flag("", "complement", "choose all that is not in LIST"),
        Opt::value("", "output-delimiter", "TEXT", "put TEXT between the parts"),
        Opt::flag("n", "", "no effect"),
        ZERO_TERMINATED,
    ])
    .details("LIST is N, N-M, N- or -M, counted from 1, or several of these with commas.");

struct Cut {
    ranges: Ranges,
    by_field: bool,
    delimiter: u8,
    joiner: Vec<u8>,
    only_delimited: bool,
    terminator: u8,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let delimiter = match args.last("delimiter").map(|option| option.bytes()) {
        None => b'\t',
        Some([]) => 0,
        Some(&[byte]) => byte,
        Some(_) => return Err(Failure::usage("the delimiter must be a single character")),
    };
    let mut lists = args.options.iter().filter(|option| matches!(option.name, "bytes" | "characters" | "fields"));
    let list = lists.next().ok_or_else(|| Failure::usage("you must specify a list of bytes, characters, or fields"))?;
    let by_field = list.name == "fields";
    if lists.next().is_some() {
        return Err(Failure::usage("only one list may be specified"));
    } else if !by_field && args.has("delimiter") {
        return Err(Failure::usage("an input delimiter may be specified only when operating on fields"));
    } else if !by_field && args.has("only-delimited") {
        return Err(Failure::usage("suppressing non-delimited lines makes sense\n\tonly when operating on fields"));
    }
    let ranges = Ranges::parse(list.bytes(), if by_field { Kind::Fields } else { Kind::Positions })?;
    let cut = Arc::new(Cut {
        by_field,
        ranges: if args.has("complement") { ranges.complement() } else { ranges },
        delimiter,
        joiner: match args.last("output-delimiter").map(|option| option.bytes()) {
            Some([]) => vec![0],
            Some(text) => text.to_vec(),
            None if by_field => vec![delimiter],
            None => Vec::new(),
        },
        only_delimited: args.has("only-delimited"),
        terminator: common::terminator(&args),
    });
    let out = process.stdout();
    process.for_each_input(&args.operands, |_, input| {
        if by_field && delimiter == cut.terminator {
            // The whole input is then one line, whose fields are its lines.
            let all = input.read_all()?;
            process.reserve(all.len().saturating_mul(cut.joiner.len()))?;
            let line = all.strip_suffix(&[delimiter]).unwrap_or(&all);
            return out.append(|out| {
                if !all.is_empty() {
                    cut.fields(line, line.len(), line.len() < all.len(), out)
                }
            });
        }
        let shared = cut.clone();
        let filter = move |part: &mut Process| shared.lines(part, &mut part.input(b"-")?).map(|()| 0);
        process.filter_in_parts(input.stream(), cut.terminator, filter, |output| out.write_all(output))?;
        cut.lines(process, input)
    })
}

impl Cut {
    fn lines(&self, process: &Process, input: &mut Reader<'_>) -> Result<(), Failure> {
        while let Some(block) = input.next_lines(self.terminator)? {
            process.reserve(block.len().saturating_mul(self.joiner.len()))?;
            process.stdout().append(|out| {
                let mut start = 0;
                for line in common::records(block, self.terminator) {
                    if self.by_field {
                        self.fields(&block[start..], line.len(), false, out)
                    } else {
                        self.bytes(line, out)
                    }
                    start += line.len() + 1;
                }
            })?;
        }
        Ok(())
    }

    fn bytes(&self, line: &[u8], out: &mut Vec<u8>) {
        for (index, range) in self.ranges.0.iter().take_while(|range| range.start < line.len()).enumerate() {
            out.extend_from_slice(if index > 0 { &self.joiner[..] } else { b"" });
            out.extend_from_slice(&line[range.start..range.end.min(line.len())]);
        }
        out.push(self.terminator);
    }

    /// The line is the first `len` bytes of `text`. It is quicker to look past its end than to stop there.
    #[inline(always)]
    fn fields(&self, text: &[u8], len: usize, is_delimited: bool, out: &mut Vec<u8>) {
        let line = &text[..len];
        let mut ends = scan::set_bits(len, |at| scan::marks(text, at, |lanes| scan::equal(lanes, self.delimiter)));
        let (mut index, mut start, mut end) = (0, 0, ends.next().unwrap_or(len).min(len));
        if end == line.len() && !is_delimited {
            if !self.only_delimited {
                out.extend_from_slice(line);
                out.push(self.terminator);
            }
            return;
        }
        let mut is_first = true;
        'ranges: for range in &self.ranges.0 {
            for wanted in range.clone() {
                while index < wanted {
                    if end == line.len() {
                        break 'ranges;
                    }
                    (index, start, end) = (index + 1, end + 1, ends.next().unwrap_or(len).min(len));
                }
                if !std::mem::take(&mut is_first) {
                    out.extend_from_slice(&self.joiner);
                }
                out.extend_from_slice(&line[start..end]);
            }
        }
        out.push(self.terminator);
    }
}
