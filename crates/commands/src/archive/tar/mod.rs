//! `tar`.

mod compare;
mod create;
mod extract;
mod filter;
mod format;
mod options;
mod selection;

use std::cell::Cell;
use std::fmt::Display;

use bstr::ByteSlice;
use format::Member;
use options::OPTIONS;
use sunaba_process::{Arg, Command, Failure, Outcome, Parsed, Parser, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::quote;
use sunaba_vfs::{Timestamp, path};
use tar::EntryType;

use super::codec::Format;
use crate::date::Clock;
use crate::report::Context;

pub(super) const COMMAND: Command = Command::new("tar", "Make, list and unpack tar archives.", "-c|-x|-t|-r|-u|-d|-A [OPTION]... [FILE]...", run)
    .options(OPTIONS)
    .failure_status(2)
    .differences(&[
        "Nothing is unpacked outside the target directory, not even through a link that was there before; -P only stores and lists.",
        "Members are written in order of name. There is no sparse member, device, extended attribute, incremental or multi-volume archive.",
        "--transform takes a sed command, without tar's own flags. --warning changes nothing, and --totals gives no speed.",
    ]);

/// A name from the command line, and the directory that `-C` had chosen by then.
struct Operand {
    directory: Vec<u8>,
    name: Vec<u8>,
}

struct Tar<'a> {
    process: &'a Process,
    args: Parsed<'a>,
    operands: Vec<Operand>,
    /// Where the last `-C` led.
    directory: Vec<u8>,
    archive: &'a [u8],
    excluded: Vec<Glob>,
    verbosity: usize,
    failed: Cell<bool>,
    /// For `-d`.
    differs: Cell<bool>,
    /// The columns for owner and size only ever widen.
    listing_width: Cell<usize>,
}

fn run(process: &mut Process) -> Outcome {
    let line = with_dashes(&process.args()[1..]);
    let tar = Tar::new(process, &line)?;
    let modes: Vec<_> = ["create", "extract", "list", "append", "update", "catenate", "diff", "delete"]
        .into_iter()
        .filter(|mode| tar.args.has(mode))
        .collect();
    match modes[..] {
        [] => return Err(Failure::usage("You must specify one of the '-Acdtrux' or '--delete' options")),
        ["extract" | "list" | "diff"] => extract::run(&tar)?,
        [_] => create::run(&tar)?,
        _ => return Err(Failure::usage("You may not specify more than one of the '-Acdtrux' or '--delete' options")),
    }
    if tar.failed.get() {
        Err(Failure::new("Exiting with failure status due to previous errors"))
    } else {
        Ok(tar.differs.get().into())
    }
}

/// Rewrites the old style, `tar czf FILE`, in which the letters' values follow in order.
fn with_dashes(args: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut rest = args.iter().cloned();
    let mut line = Vec::new();
    for letter in args.first().filter(|first| !first.starts_with(b"-")).and_then(|_| rest.next()).unwrap_or_default() {
        line.push(vec![b'-', letter]);
        if b"fCTXHINb".contains(&letter) {
            line.extend(rest.next());
        }
    }
    line.into_iter().chain(rest).collect()
}

impl<'a> Tar<'a> {
    fn new(process: &'a Process, line: &'a [Vec<u8>]) -> Result<Self, Failure> {
        let mut parser = Parser::new(process, OPTIONS, line);
        let (mut args, mut operands, mut directory, mut patterns) =
            (Parsed::default(), Vec::new(), Vec::new(), Vec::new());
        let read_list = |file: &[u8], terminator| {
            let text = process.input(file).and_then(|mut input| input.read_all()).naming(file)?;
            Ok::<Vec<_>, Failure>(
                text.split(|&byte| byte == terminator).filter(|name| !name.is_empty()).map(<[u8]>::to_vec).collect(),
            )
        };
        let mut terminator = b'\n';
        while let Some(arg) = parser.next_arg()? {
            let names = match arg {
                Arg::Operand(name) => vec![name.to_vec()],
                Arg::Option(option) => {
                    args.options.push(option);
                    match option.name {
                        "directory" => directory = path::join(&directory, option.bytes()),
                        "exclude" => patterns.push(option.bytes().to_vec()),
                        "exclude-from" => patterns.extend(read_list(option.bytes(), b'\n')?),
                        "exclude-vcs" => patterns.extend(VERSION_CONTROL.split(' ').map(Vec::from)),
                        "null" => terminator = 0,
                        "sort" => option.choose(&[("name", ()), ("none", ())])?,
                        "exclude-backups" => patterns.extend([".#*", "*~", "#*#"].map(Vec::from)),
                        _ => {}
                    }
                    if option.name == "files-from" { read_list(option.bytes(), terminator)? } else { Vec::new() }
                }
            };
            operands.extend(names.into_iter().map(|name| Operand { directory: directory.clone(), name }));
        }
        Ok(Self {
            process,
            archive: args.last("file").map_or(b"-", |option| option.bytes()),
            excluded: patterns.iter().map(|pattern| pattern_for(&args, pattern)).collect(),
            verbosity: args.options.iter().filter(|option| option.name == "verbose").count()
                + usize::from(args.has("list"))
                + 2 * usize::from(args.has("utc")),
            failed: Cell::new(false),
            differs: Cell::new(false),
            listing_width: Cell::new(19),
            args,
            operands,
            directory,
        })
    }

    fn fail(&self, name: &[u8], why: impl Display) {
        self.process.warn(format_args!("{}: {why}", name.as_bstr()));
        self.failed.set(true);
    }

    fn chosen_format(&self) -> Option<Format> {
        let flags = [("gzip", Format::Gzip), ("bzip2", Format::Bzip2), ("xz", Format::Xz), ("zstd", Format::Zstd)];
        flags.into_iter().find(|flag| self.args.has(flag.0)).map(|flag| flag.1)
    }

    fn is_excluded(&self, name: &[u8]) -> bool {
        let starts = if self.args.has("anchored") { 1 } else { usize::MAX };
        tails(name).take(starts).any(|tail| self.excluded.iter().any(|pattern| pattern.is_match(tail)))
    }

    fn transformed(&self, name: &[u8]) -> Result<Vec<u8>, Failure> {
        let expressions = self.args.options.iter().filter(|option| option.name == "transform");
        let script: Vec<_> = expressions.flat_map(|option| [b"-e".to_vec(), option.bytes().to_vec()]).collect();
        if script.is_empty() {
            return Ok(name.to_vec());
        }
        let bare = path::trim_trailing_slashes(name);
        let (mut sed, (reader, writer)) = (self.process.fork(), sunaba_vfs::pipe());
        sed.set_descriptor(0, Some(sunaba_vfs::bytes_file(bare.to_vec())));
        sed.set_descriptor(1, Some(writer));
        let line = [&b"/usr/bin/sed"[..], b"-z", b"--sandbox"].map(<[u8]>::to_vec).into_iter().chain(script).collect();
        if sed.run_program(line)?.status() != 0 {
            return Err(Failure::new("Invalid transform expression"));
        }
        Ok([&self.process.reader(self.process.attach(reader)).read_all()?, &name[bare.len()..]].concat())
    }

    /// Names or describes a member, as far as `-v` asks.
    fn show(&self, member: &Member, name: &[u8]) -> Result<(), Failure> {
        if self.verbosity == 0 {
            return Ok(());
        }
        let mut line = Vec::new();
        if self.verbosity > 1 {
            let kind = match member.kind {
                EntryType::Link => 'h',
                EntryType::Directory => 'd',
                EntryType::Symlink => 'l',
                EntryType::Fifo => 'p',
                EntryType::Char => 'c',
                EntryType::Block => 'b',
                _ => '-',
            };
            let is_numeric = self.args.has("numeric-owner");
            let owners = member.owners.each_ref().map(|(name, id)| {
                if name.is_empty() || is_numeric { id.to_string() } else { name.as_bstr().to_string() }
            });
            let (owners, size) = (owners.join("/"), member.size.to_string());
            self.listing_width.set(self.listing_width.get().max(owners.len() + 1 + size.len()));
            let gap = " ".repeat(self.listing_width.get() - owners.len() - size.len());
            line = format!("{kind}{} {owners}{gap}{size} ", crate::mode::permissions(member.mode)).into_bytes();
            let mut clock = Clock::new(self.process);
            if self.args.has("utc") {
                clock.zone = sunaba_text::time::jiff::tz::TimeZone::UTC;
            }
            clock.push(
                &mut line,
                if self.args.has("full-time") { b"%F %T " } else { b"%F %R " },
                Timestamp { seconds: member.modified, nanos: 0 },
            );
        }
        line.extend(escaped(name));
        if self.verbosity > 1 && !member.link.is_empty() {
            line.extend_from_slice(if member.kind.is_hard_link() { b" link to " } else { b" -> " });
            line.extend(escaped(&member.link));
        }
        line.push(b'\n');
        let stdout_is_taken = self.args.has("to-stdout") || (self.args.has("create") && self.archive == b"-");
        if stdout_is_taken { Ok(self.process.write(2, &line)?) } else { self.process.stdout().write_all(&line) }
    }
}

const VERSION_CONTROL: &str =
    ".git .gitignore .gitattributes .gitmodules .svn .hg .hgignore .hgtags .bzr .bzrignore CVS .cvsignore";

fn escaped(name: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    quote::push(&mut text, name, quote::Style::Escape);
    text.replace("\\ ", " ")
}

/// A pattern that also matches all below what it matches.
fn pattern_for(args: &Parsed<'_>, text: &[u8]) -> Glob {
    Glob::new(text, glob::Options { leading_dir: true, ignore_case: args.has("ignore-case"), ..Default::default() })
}

/// A name, and what follows each of its slashes.
fn tails(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path::trim_trailing_slashes(name)), |tail| tail.split_once_str("/").map(|parts| parts.1))
}
