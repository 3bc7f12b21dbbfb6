//! `tar`.

mod create;
mod extract;
mod format;

use std::cell::Cell;
use std::fmt::Display;

use bstr::ByteSlice;
use format::Member;
use sunaba_process::{Arg, Command, Failure, Opt, Outcome, Parsed, Parser, Process};
use sunaba_text::glob::{self, Glob};
use sunaba_text::quote;
use sunaba_vfs::{Timestamp, path};
use tar::EntryType;

use super::codec::Format;
use crate::date::Clock;
use crate::report::Context;

pub(super) const COMMAND: Command = Command::new("tar", "Make, list and unpack tar archives.", "-c|-x|-t|-r|-u [OPTION]... [FILE]...", run)
    .options(OPTIONS)
    .failure_status(2)
    .differences(&[
        "Nothing is unpacked outside the target directory, not even through a link that was there before; so there is no -P.",
        "It writes the GNU format only, in order of name. There is no --delete, --diff, -I, sparse member, device or extended attribute.",
        "--transform takes a sed command, without tar's own flags. --mtime takes no file name.",
    ]);

const OPTIONS: &[Opt] = &[
    Opt::flag("c", "create", "make an archive"),
    Opt::flag("x", "extract|get", "unpack an archive"),
    Opt::flag("t", "list", "list an archive"),
    Opt::flag("r", "append", "add files to an uncompressed archive"),
    Opt::flag("u", "update", "add those that are newer than their copy in it"),
    Opt::value("f", "file", "ARCHIVE", "the archive; - is standard input or output"),
    Opt::value("C", "directory", "DIR", "go to DIR for the names that follow"),
    Opt::flag("v", "verbose", "name each member; with -t, or twice, describe it"),
    Opt::flag("z", "gzip|gunzip|ungzip", "compress with gzip (reading detects the format)"),
    Opt::flag("j", "bzip2", "compress with bzip2"),
    Opt::flag("J", "xz", "compress with xz"),
    Opt::flag("", "zstd", "compress with zstd"),
    Opt::flag("a", "auto-compress", "compress as the archive's name says"),
    Opt::value("T", "files-from", "FILE", "read names from FILE"),
    Opt::flag("", "null", "they end with NUL"),
    Opt::value("", "exclude", "PATTERN", "leave out what matches"),
    Opt::value("X", "exclude-from", "FILE", "leave out what matches a pattern in FILE"),
    Opt::flag("", "exclude-vcs", "leave out the files of version control"),
    Opt::flag("", "wildcards", "the names of members to pick are patterns"),
    Opt::flag("", "no-anchored", "they may start after any slash"),
    Opt::flag("", "no-recursion", "take a directory without its contents"),
    Opt::flag("h", "dereference", "store what links point to"),
    Opt::flag("", "remove-files", "remove files once they are stored"),
    Opt::flag("", "ignore-failed-read", "do not fail for a file that cannot be read"),
    Opt::value("", "transform|xform", "EXPRESSION", "rename members with sed"),
    Opt::value("", "owner", "NAME[:ID]", "record this owner"),
    Opt::value("", "group", "NAME[:ID]", "record this group"),
    Opt::value("", "mtime", "DATE", "record this time"),
    Opt::flag("", "numeric-owner", "record and show owners as numbers"),
    Opt::value("", "sort", "ORDER", "name or none; it is always by name"),
    Opt::value("H", "format", "FORMAT", "gnu"),
    Opt::flag("O", "to-stdout", "print the members' contents"),
    Opt::value("", "strip-components", "COUNT", "drop COUNT leading names when unpacking"),
    Opt::flag("k", "keep-old-files", "fail for a file that exists"),
    Opt::flag("", "skip-old-files", "pass over a file that exists"),
    Opt::flag("m", "touch", "do not restore times"),
    Opt::flag("p", "preserve-permissions|same-permissions", "do not apply the umask"),
    // These ask for what always holds here.
    Opt::flag("o", "no-same-owner|no-same-permissions|overwrite|no-xattrs|no-acls|force-local|verbatim-files-from", ""),
];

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
    /// The columns for owner and size only ever widen.
    listing_width: Cell<usize>,
}

fn run(process: &mut Process) -> Outcome {
    let line = with_dashes(&process.args()[1..]);
    let tar = Tar::new(process, &line)?;
    let modes: Vec<_> =
        ["create", "extract", "list", "append", "update"].into_iter().filter(|mode| tar.args.has(mode)).collect();
    match modes[..] {
        [] => return Err(Failure::usage("You must specify one of the '-ctrux' options")),
        ["extract" | "list"] => extract::run(&tar)?,
        [_] => create::run(&tar)?,
        _ => return Err(Failure::usage("You may not specify more than one of the '-ctrux' options")),
    }
    if tar.failed.get() { Err(Failure::new("Exiting with failure status due to previous errors")) } else { Ok(0) }
}

/// Rewrites the old style, `tar czf FILE`, in which the letters' values follow in order.
fn with_dashes(args: &[Vec<u8>]) -> Vec<Vec<u8>> {
    let mut rest = args.iter().cloned();
    let mut line = Vec::new();
    for letter in args.first().filter(|first| !first.starts_with(b"-")).and_then(|_| rest.next()).unwrap_or_default() {
        line.push(vec![b'-', letter]);
        if b"fCTXH".contains(&letter) {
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
                        "sort" => option.choose(&[("name", ()), ("none", ())])?,
                        "format" => option.choose(&[("gnu", ())])?,
                        _ => {}
                    }
                    let terminator = if args.has("null") { 0 } else { b'\n' };
                    if option.name == "files-from" { read_list(option.bytes(), terminator)? } else { Vec::new() }
                }
            };
            operands.extend(names.into_iter().map(|name| Operand { directory: directory.clone(), name }));
        }
        Ok(Self {
            process,
            archive: args.last("file").map_or(b"-", |option| option.bytes()),
            excluded: patterns.iter().map(|pattern| pattern_for(pattern)).collect(),
            verbosity: args.options.iter().filter(|option| option.name == "verbose").count()
                + usize::from(args.has("list")),
            failed: Cell::new(false),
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
        tails(name).any(|tail| self.excluded.iter().any(|pattern| pattern.is_match(tail)))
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
            let width = self.listing_width.get() - owners.len();
            line = format!("{kind}{} {owners}{size:>width$} ", crate::mode::permissions(member.mode)).into_bytes();
            Clock::new(self.process).push(
                &mut line,
                b"%Y-%m-%d %H:%M ",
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
fn pattern_for(text: &[u8]) -> Glob {
    Glob::new(text, glob::Options { leading_dir: true, ..Default::default() })
}

/// A name, and what follows each of its slashes.
fn tails(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(path::trim_trailing_slashes(name)), |tail| tail.split_once_str("/").map(|parts| parts.1))
}
