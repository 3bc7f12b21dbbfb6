//! `du`.

use std::collections::HashSet;

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Given, Opt, Outcome, Parsed, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::{quote, size};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{Metadata, Timestamp};

use super::units::Unit;
use crate::date::Clock;
use crate::name_list::NameList;
use crate::report::{Context, report, reported};

pub(super) const COMMAND: Command =
    Command::new("du", "Print the space that files and directories take.", "[OPTION]... [FILE]...", run).options(&[
        Opt::flag("0", "null", "end each line with NUL"),
        Opt::flag("a", "all", "list files too"),
        Opt::flag("", "apparent-size", "count lengths, not blocks"),
        Opt::value("B", "block-size", "SIZE", "print sizes in this unit"),
        Opt::flag("b", "bytes", "same as --apparent-size -B1"),
        Opt::flag("c", "total", "end with the total"),
        Opt::flag("DH", "dereference-args", "follow the links that are operands"),
        Opt::value("d", "max-depth", "N", "list nothing more than N levels down"),
        Opt::value("", "files0-from", "FILE", "read NUL-terminated operands from FILE"),
        Opt::flag("h", "human-readable", "print sizes such as 4.0K and 12M"),
        Opt::flag("", "inodes", "count files, not bytes"),
        Opt::flag("k", "", "same as -B1K"),
        Opt::flag("L", "dereference", "follow all links"),
        Opt::flag("l", "count-links", "count a file once for each of its names"),
        Opt::flag("m", "", "same as -B1M"),
        Opt::flag("P", "no-dereference", "follow no links (the default)"),
        Opt::flag("S", "separate-dirs", "leave subdirectories out of a directory's size"),
        Opt::flag("", "si", "as -h, in powers of 1000"),
        Opt::flag("s", "summarize", "print one line for each operand"),
        Opt::value("t", "threshold", "SIZE", "leave out what is smaller, or larger if SIZE is negative"),
        Opt::optional("", "time", "WORD", "print the latest time of modification, or atime or ctime"),
        Opt::value("", "time-style", "STYLE", "full-iso, long-iso, iso or +FORMAT"),
        Opt::value("X", "exclude-from", "FILE", "read patterns to exclude from FILE"),
        Opt::value("", "exclude", "PATTERN", "leave out files that match"),
        Opt::flag("x", "one-file-system", "do not enter other mounts"),
    ]);

#[derive(Clone, Copy, Default)]
struct Usage {
    amount: u64,
    latest: Option<Timestamp>,
}

impl Usage {
    fn add(&mut self, other: Self) {
        (self.amount, self.latest) = (self.amount.saturating_add(other.amount), self.latest.max(other.latest));
    }
}

struct Counter<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    unit: Unit,
    follow: Follow,
    amount: fn(&Metadata) -> u64,
    time: Option<fn(&Metadata) -> Timestamp>,
    time_format: &'a [u8],
    max_depth: usize,
    threshold: i128,
    excluded: Vec<Glob>,
    /// Whether any file may be met twice, and not only one with several names.
    remembers_all: bool,
    seen: HashSet<(u64, u64)>,
    total: Usage,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut counter = Counter {
        process,
        args: &args,
        unit: Unit::for_blocks(process, "DU_BLOCK_SIZE"),
        follow: Follow::Never,
        amount: |file| file.blocks * 512,
        time: None,
        time_format: b"%F %R",
        max_depth: if args.has("summarize") { 0 } else { usize::MAX },
        threshold: 0,
        excluded: Vec::new(),
        remembers_all: args.operands.len() > 1 || args.has("files0-from") || args.has("dereference"),
        seen: HashSet::new(),
        total: Usage::default(),
    };
    args.options.iter().try_for_each(|option| counter.apply(option))?;
    if args.has("summarize") && args.has("all") {
        return Err(Failure::usage("cannot both summarize and show all entries"));
    }
    if args.has("summarize") && counter.max_depth > 0 {
        return Err(Failure::usage(format_args!(
            "warning: summarizing conflicts with --max-depth={}",
            counter.max_depth
        )));
    }
    if args.has("summarize") && args.has("max-depth") {
        process.warn("warning: summarizing is the same as using --max-depth=0");
    }
    if args.has("inodes") {
        if args.has("apparent-size") || args.has("bytes") {
            process.warn("warning: options --apparent-size and -b are ineffective with --inodes");
        }
        counter.amount = |_| 1;
        counter.unit = if let Unit::Human(_) = counter.unit { counter.unit } else { Unit::bytes(1) };
    }
    let list =
        args.last("files0-from").map(|list| NameList::read(process, list.bytes(), &args.operands)).transpose()?;
    let (roots, is_whole) = match &list {
        Some(list) => list.usable(process),
        None if args.operands.is_empty() => (vec![&b"."[..]], true),
        None => (args.operands.clone(), true),
    };
    let count = |status: u8, root: &&[u8]| {
        let counted =
            if root.is_empty() { Err(Failure::new("invalid zero-length file name")) } else { counter.count(root) };
        report(process, counted).map(|failed| status | failed)
    };
    let status = roots.iter().try_fold(u8::from(!is_whole), count)?;
    if args.has("total") {
        counter.print(counter.total, b"total")?;
    }
    Ok(status)
}

impl<'a> Counter<'a> {
    fn apply(&mut self, option: &Given<'a>) -> Result<(), Failure> {
        let value = option.bytes();
        let exclusion = |pattern| Glob::new(pattern, glob::Options::default());
        match option.name {
            "apparent-size" => self.amount = |file| file.size,
            "bytes" => (self.amount, self.unit) = (|file: &Metadata| file.size, Unit::bytes(1)),
            "block-size" => self.unit = Unit::from_option(option)?,
            "human-readable" => self.unit = Unit::Human(1024),
            "si" => self.unit = Unit::Human(1000),
            "k" => self.unit = Unit::bytes(1 << 10),
            "m" => self.unit = Unit::bytes(1 << 20),
            "dereference-args" => self.follow = Follow::Root,
            "dereference" => self.follow = Follow::Always,
            "no-dereference" => self.follow = Follow::Never,
            "max-depth" => {
                let invalid = |_| Failure::usage(format_args!("invalid maximum depth {}", quote::curly(value)));
                self.max_depth = option.parse("").map_err(invalid)?;
            }
            "threshold" => {
                let (sign, size) = value.strip_prefix(b"-").map_or((1, value), |size| (-1, size));
                let invalid =
                    || Failure::new(format_args!("invalid {} argument '{}'", option.spelling(), value.as_bstr()));
                self.threshold = sign
                    * i128::from(
                        size::parse(size, 0, size::UNITS)
                            .ok()
                            .filter(|&size| size > 0 || sign > 0)
                            .ok_or_else(invalid)?,
                    );
            }
            "time" if option.value.is_none() => self.time = Some(|file| file.modified),
            "time" => {
                let words = [("atime", true), ("access", true), ("use", true), ("ctime", false), ("status", false)];
                self.time = Some(if option.choose(&words)? { |file| file.accessed } else { |file| file.changed });
            }
            "time-style" => {
                let styles = [("full-iso", "%F %T.%N %z"), ("long-iso", "%F %R"), ("iso", "%F")];
                self.time_format =
                    value.strip_prefix(b"+").map_or_else(|| option.choose(&styles).map(str::as_bytes), Ok)?;
            }
            "exclude" => self.excluded.push(exclusion(value)),
            "exclude-from" => {
                let patterns = self.process.input(value).and_then(|mut input| input.read_all()).naming(value)?;
                self.excluded
                    .extend(patterns.lines().map(|line| Glob::new(line.trim_ascii_end(), glob::Options::default())));
            }
            _ => {}
        }
        Ok(())
    }

    /// A pattern may match from the start of any name in the path.
    fn is_excluded(&self, path: &[u8]) -> bool {
        let tails = || std::iter::once(path).chain(memchr::memchr_iter(b'/', path).map(|slash| &path[slash + 1..]));
        self.excluded.iter().any(|glob| tails().any(|tail| glob.is_match(tail)))
    }

    fn count(&mut self, root: &[u8]) -> Result<(), Failure> {
        let [all, count_links, separate, one_mount] =
            ["all", "count-links", "separate-dirs", "one-file-system"].map(|name| self.args.has(name));
        let mut walk = self.process.fs().walk(root, self.follow);
        // For each open directory: itself with its own files, and its subdirectories.
        let mut open: Vec<(Usage, Usage)> = Vec::new();
        let (mut status, mut device) = (0, None);
        while let Some(event) = walk.advance()? {
            // `whole` is added to the parent. With `-S` less is shown, but the total must still count all.
            let (whole, shown) = match (event, walk.metadata()) {
                (Event::Loop(_), _) => continue,
                (Event::Unreadable(errno), _) => {
                    status |= report(self.process, Err(errno).about("cannot read directory", walk.path()))?;
                    continue;
                }
                (Event::Leave, _) => {
                    let (own, mut whole) = open.pop().unwrap_or_default();
                    whole.add(own);
                    (whole, if separate { own } else { whole })
                }
                (Event::Failed(errno), _) | (_, Err(errno)) => {
                    status |= report(self.process, Err(errno).about("cannot access", walk.path()))?;
                    walk.prune();
                    continue;
                }
                (Event::Visit, Ok(file)) if file.is_symlink() && self.follow.at(walk.depth()) => {
                    status |= report(
                        self.process,
                        Err(Failure::new(format!("cannot access {}", quote::always(walk.path())))),
                    )?;
                    continue;
                }
                (Event::Visit, Ok(file)) => {
                    // Remembering every inode costs memory, so it is done only for files that can be met twice.
                    let may_repeat = !count_links && (self.remembers_all || (file.links > 1 && !file.is_dir()));
                    if self.is_excluded(walk.path())
                        || (*device.get_or_insert(file.device) != file.device && one_mount)
                        || (may_repeat && file.identity().is_some_and(|file| !self.seen.insert(file)))
                    {
                        walk.prune();
                        continue;
                    }
                    let usage = Usage { amount: (self.amount)(&file), latest: self.time.map(|time| time(&file)) };
                    if file.is_dir() {
                        open.push((usage, Usage::default()));
                        continue;
                    }
                    (usage, usage)
                }
            };
            open.last_mut()
                .map_or(&mut self.total, |parent| if walk.is_dir() { &mut parent.1 } else { &mut parent.0 })
                .add(whole);
            let amount = i128::from(shown.amount);
            let is_notable = if self.threshold < 0 { amount <= -self.threshold } else { amount >= self.threshold };
            if is_notable && (walk.depth() == 0 || (walk.depth() <= self.max_depth && (all || walk.is_dir()))) {
                self.print(shown, walk.path())?;
            }
        }
        reported(status)
    }

    fn print(&self, usage: Usage, name: &[u8]) -> Result<(), Failure> {
        let out = self.process.stdout();
        write!(out, "{}\t", self.unit.format(usage.amount))?;
        if let Some(time) = usage.latest {
            out.write_line(&Clock::new(self.process).format(self.time_format, time), b'\t')?;
        }
        out.write_line(name, if self.args.has("null") { 0 } else { b'\n' })
    }
}
