//! `comm`.

use std::cmp::Ordering;

use sunaba_process::{Command, Failure, Opt, Outcome, Process};

use super::common::{self, ZERO_TERMINATED};
use super::sorted::{self, OrderCheck};

pub(super) const COMMAND: Command = Command::new(
    "comm",
    "Compare two sorted files in three columns: lines only in the first, only in the second, and in both.",
    "[OPTION]... FILE1 FILE2",
    run,
)
.options(&[
    Opt::flag("1", "", "leave out the first column"),
    Opt::flag("2", "", "leave out the second column"),
    Opt::flag("3", "", "leave out the third column"),
    Opt::value("", "output-delimiter", "TEXT", "put TEXT between the columns, not a tab"),
    Opt::flag("", "total", "end with the number of lines in each column"),
    sorted::CHECK_ORDER,
    sorted::NO_CHECK_ORDER,
    ZERO_TERMINATED,
]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let names = sorted::two_operands(&args)?;
    let mut delimiters =
        args.options.iter().filter(|option| option.name == "output-delimiter").map(|option| option.bytes());
    let delimiter = delimiters.next().unwrap_or(b"\t");
    if delimiters.any(|other| other != delimiter) {
        return Err(Failure::new("multiple output delimiters specified"));
    }
    let delimiter = if delimiter.is_empty() { b"\0" } else { delimiter };
    let shown = ["1", "2", "3"].map(|column| !args.has(column));
    let indents = [0, 1, 2].map(|column| delimiter.repeat(shown[..column].iter().filter(|&&shown| shown).count()));
    let (terminator, out) = (common::terminator(&args), process.stdout());

    let mut inputs = [common::open(process, names[0])?, common::open(process, names[1])?];
    let mut order = OrderCheck::from_args(&args);
    let mut lines: [Option<Vec<u8>>; 2] = [None, None];
    let mut earlier_lines = [Vec::new(), Vec::new()];
    let mut totals = [0_u64; 3];
    let mut sides = 0..2;
    loop {
        for side in sides {
            let next = inputs[side].next_record(terminator).map_err(common::about(names[side]))?;
            let (earlier, current) = (&mut earlier_lines[side], lines[side].take().unwrap_or_default());
            // The last pair is looked at again, in case an unpaired line has turned up since.
            if next.map_or(*earlier > current, |next| *current > *next) {
                order.complain(process, side, format_args!("file {} is not in sorted order", side + 1))?;
            }
            let mut spare = std::mem::replace(earlier, current);
            lines[side] = next.map(|next| {
                next.clone_into(&mut spare);
                spare
            });
        }
        let (column, line) = match &lines {
            [None, None] => break,
            [Some(first), None] => (0, first),
            [None, Some(second)] => (1, second),
            [Some(first), Some(second)] => match first.cmp(second) {
                Ordering::Less => (0, first),
                Ordering::Greater => (1, second),
                Ordering::Equal => (2, first),
            },
        };
        totals[column] += 1;
        order.seen_unpaired |= column < 2;
        if shown[column] {
            out.write_all(&indents[column])?;
            out.write_line(line, terminator)?;
        }
        sides = if column == 2 { 0..2 } else { column..column + 1 };
    }
    if args.has("total") {
        totals.iter().try_for_each(|total| out.write_all(&[total.to_string().as_bytes(), delimiter].concat()))?;
        out.write_line(b"total", terminator)?;
    }
    order.conclude()
}
