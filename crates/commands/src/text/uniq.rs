//! `uniq`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Output, Parsed, Process};
use sunaba_text::printf::Spec;
use sunaba_text::quote;

use super::common::{self, STANDARD_INPUT, ZERO_TERMINATED};
use crate::report;

pub(super) const COMMAND: Command =
    Command::new("uniq", "Merge equal lines that are next to each other.", "[OPTION]... [INPUT [OUTPUT]]", run)
        .options(&[
            Opt::flag("c", "count", "put the number of repeats before each line"),
            Opt::flag("d", "repeated", "print only repeated lines, once each"),
            Opt::flag("D", "", "print every repeated line"),
            Opt::optional(
                "",
                "all-repeated",
                "HOW",
                "like -D, with empty lines between groups: none, prepend or separate",
            ),
            Opt::optional(
                "",
                "group",
                "HOW",
                "print all, with empty lines between groups: separate, prepend, append or both",
            ),
            Opt::flag("u", "unique", "print only lines that are not repeated"),
            Opt::flag("i", "ignore-case", "treat upper and lower case as equal"),
            Opt::value("f", "skip-fields", "N", "do not compare the first N fields"),
            Opt::value("s", "skip-chars", "N", "do not compare the next N bytes"),
            Opt::value("w", "check-chars", "N", "compare at most N bytes"),
            ZERO_TERMINATED,
            Opt::flag("0123456789", "", ""),
        ]);

/// Where empty lines go, apart from between groups.
#[derive(Clone, Copy, Default)]
struct Gaps {
    before: bool,
    after: bool,
}

const SEPARATE: Gaps = Gaps { before: false, after: false };
const PREPEND: Gaps = Gaps { before: true, after: false };

#[derive(Default)]
struct Uniq {
    skip_fields: usize,
    skip_bytes: usize,
    compared: Option<usize>,
    ignore_case: bool,
    count: bool,
    hide_unique: bool,
    hide_repeated: bool,
    /// Print each line of a group, not only the first.
    every_line: bool,
    gaps: Option<Gaps>,
    terminator: u8,
    printed_group: bool,
}

fn run(process: &mut Process) -> Outcome {
    let mut args = process.parse_args()?;
    let mut uniq = Uniq::from_args(&args)?;
    args.operands.retain(|operand| {
        let old_skip = operand.starts_with(b"+").then(|| common::saturating(operand)).flatten();
        old_skip.inspect(|&count| uniq.skip_bytes = count).is_none()
    });
    report::at_most(2, &args.operands)?;
    let name = common::or_stdin(&args.operands)[0];
    let mut input = process.input(name).map_err(common::about(name))?;
    let target = args.operands.get(1).copied().filter(|&target| target != STANDARD_INPUT);
    let is_input = |file: &sunaba_vfs::Metadata| input.stream().metadata().is_ok_and(|input| input.is_same_file(file));
    if let Some(target) =
        target.filter(|target| process.fs().metadata(target).is_ok_and(|file| file.is_file() && is_input(&file)))
    {
        return Err(Failure::new(format_args!("{}: input file is output file", quote::if_needed(target))));
    }
    let open = |target| process.open(target, &sunaba_process::OpenOptions::WRITE).map_err(common::about(target));
    let writer = target.map(open).transpose()?.map(|file| common::writing_to(process, &file));
    let out = writer.as_ref().unwrap_or(process).stdout();

    let (mut held, mut repeats) = (Vec::new(), 0);
    let unreadable = |_| Failure::new(format_args!("error reading {}", quote::always(name)));
    while let Some(block) = input.next_lines(uniq.terminator).map_err(unreadable)? {
        let mut previous = &held[..];
        for line in common::records(block, uniq.terminator) {
            if repeats > 0 && uniq.same(previous, line) {
                repeats += 1;
                if !uniq.every_line {
                    continue;
                }
                uniq.print(out, previous, repeats, repeats == 2)?;
            } else {
                uniq.end_group(out, previous, std::mem::replace(&mut repeats, 1))?;
            }
            previous = line;
        }
        if !std::ptr::eq(previous, &held[..]) {
            held = previous.to_vec();
        }
    }
    uniq.end_group(out, &held, repeats)?;
    if uniq.printed_group && uniq.gaps.is_some_and(|gaps| gaps.after) {
        out.write_all(&[uniq.terminator])?;
    }
    out.flush().map(|()| 0)
}

impl Uniq {
    fn from_args(args: &Parsed<'_>) -> Result<Self, Failure> {
        let mut uniq = Self { terminator: common::terminator(args), ..Self::default() };
        for option in &args.options {
            let number = |what| {
                common::saturating(option.bytes())
                    .ok_or_else(|| Failure::new(format_args!("{}: invalid number of {what}", option.bytes().as_bstr())))
            };
            match option.name {
                "count" => uniq.count = true,
                "repeated" => uniq.hide_unique = true,
                "unique" => uniq.hide_repeated = true,
                "ignore-case" => uniq.ignore_case = true,
                "skip-fields" => uniq.skip_fields = number("fields to skip")?,
                "skip-chars" => uniq.skip_bytes = number("bytes to skip")?,
                "check-chars" => uniq.compared = Some(number("bytes to compare")?),
                "D" | "all-repeated" => {
                    (uniq.hide_unique, uniq.every_line) = (true, true);
                    let choices = [("none", None), ("prepend", Some(PREPEND)), ("separate", Some(SEPARATE))];
                    uniq.gaps = if option.value.is_some() { option.choose(&choices)? } else { None };
                }
                "group" => {
                    let (append, both) = (Gaps { after: true, ..SEPARATE }, Gaps { after: true, ..PREPEND });
                    let choices = [("prepend", PREPEND), ("append", append), ("separate", SEPARATE), ("both", both)];
                    uniq.gaps = Some(if option.value.is_some() { option.choose(&choices)? } else { SEPARATE });
                    uniq.every_line = true;
                }
                _ => {
                    if let Some(digit @ b'0'..=b'9') = option.letter {
                        uniq.skip_fields = uniq.skip_fields.saturating_mul(10).saturating_add((digit - b'0').into());
                    }
                }
            }
        }
        if args.has("group") && (uniq.count || uniq.hide_unique || uniq.hide_repeated) {
            return Err(Failure::usage("--group is mutually exclusive with -c/-d/-D/-u"));
        }
        if uniq.count && uniq.every_line {
            return Err(Failure::usage("printing all duplicated lines and repeat counts is meaningless"));
        }
        Ok(uniq)
    }

    #[inline]
    fn key<'a>(&self, line: &'a [u8]) -> &'a [u8] {
        let key =
            line.get(common::skip_fields(line, self.skip_fields).saturating_add(self.skip_bytes)..).unwrap_or_default();
        self.compared.and_then(|len| key.get(..len)).unwrap_or(key)
    }

    #[inline]
    fn same(&self, first: &[u8], second: &[u8]) -> bool {
        let (first, second) = (self.key(first), self.key(second));
        if self.ignore_case { first.eq_ignore_ascii_case(second) } else { first == second }
    }

    fn end_group(&mut self, out: Output<'_>, line: &[u8], repeats: u64) -> Result<(), Failure> {
        if repeats == 0 || if repeats == 1 { self.hide_unique } else { self.hide_repeated } {
            return Ok(());
        }
        self.print(out, line, repeats, repeats == 1)
    }

    fn print(&mut self, out: Output<'_>, line: &[u8], repeats: u64, starts_group: bool) -> Result<(), Failure> {
        let gap = starts_group
            && self.gaps.is_some_and(|gaps| std::mem::replace(&mut self.printed_group, true) || gaps.before);
        out.append(|out| {
            out.extend(gap.then_some(self.terminator));
            if self.count {
                Spec { width: 7, ..Spec::default() }.push_unsigned(out, repeats);
                out.push(b' ');
            }
            out.extend_from_slice(line);
            out.push(self.terminator);
        })
    }
}
