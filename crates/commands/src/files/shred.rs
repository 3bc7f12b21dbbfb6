//! `shred`.

use std::io::SeekFrom;

use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Parsed, Process, Reader};
use sunaba_text::quote::{curly, if_needed};
use sunaba_text::size;
use sunaba_vfs::{FileType, path};

use crate::report::{Context, for_each_operand};

pub(super) const COMMAND: Command =
    Command::new("shred", "Overwrite files, and perhaps remove them.", "[OPTION]... FILE...", run)
        .options(&[
            Opt::flag("f", "force", "make a file writable if need be"),
            Opt::value("n", "iterations", "N", "overwrite N times, not 3"),
            Opt::value("", "random-source", "FILE", "take the random bytes from FILE"),
            Opt::value("s", "size", "N", "overwrite this many bytes"),
            Opt::flag("u", "", "remove the files afterwards"),
            Opt::optional(
                "",
                "remove",
                "HOW",
                "same as -u; unlink does not rename them first, as wipe and wipesync do",
            ),
            Opt::flag("v", "verbose", "name each step"),
            Opt::flag("x", "exact", "do not round sizes up to a whole block"),
            Opt::flag("z", "zero", "finish with zeros"),
        ])
        .differences(&["Every pass but that of -z is random. In an overlay, the host's copy stays."]);

const BLOCK: usize = 4096;
const NAME_LETTERS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.";

struct Shredder<'a> {
    process: &'a Process,
    args: &'a Parsed<'a>,
    random_passes: u32,
    size: Option<u64>,
    source: Option<(Reader<'a>, &'a [u8])>,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let random_passes = args.last("iterations").map_or(Ok(3), |option| option.parse("number of passes"))?;
    let parse_size = |text| {
        size::parse(text, 0, "cbBkKMGTPEZY")
            .map_err(|_| Failure::new(format_args!("invalid file size: {}", curly(text))))
    };
    let size = args.last("size").map(|option| parse_size(option.bytes())).transpose()?;
    let open = |name| process.input(name).naming(name).map(|reader| (reader, name));
    let source = args.last("random-source").map(|option| open(option.bytes())).transpose()?;
    // Whether the name is hidden first, if the file is removed at all.
    let removal = match args.options.iter().rfind(|option| matches!(option.name, "u" | "remove")) {
        Some(option) if option.value.is_some() => {
            Some(option.choose(&[("unlink", false), ("wipe", true), ("wipesync", true)])?)
        }
        given => given.map(|_| true),
    };
    if args.operands.is_empty() {
        return Err(Failure::usage("missing file operand"));
    }
    let mut shredder = Shredder { process, args: &args, random_passes, size, source };
    for_each_operand(process, &args.operands, |name| {
        shredder.overwrite(name, removal.is_some())?;
        removal.filter(|_| name != b"-").map_or(Ok(()), |hides| shredder.remove(name, hides))
    })
}

impl Shredder<'_> {
    fn say(&self, name: &[u8], what: std::fmt::Arguments<'_>) {
        if self.args.has("verbose") {
            self.process.warn(format_args!("{}: {what}", if_needed(name)));
        }
    }

    fn overwrite(&mut self, name: &[u8], empties: bool) -> Result<(), Failure> {
        let (process, options) = (self.process, OpenOptions { truncate: false, create: false, ..OpenOptions::WRITE });
        let opened = match if name == b"-" { process.stream(1) } else { process.open(name, &options) } {
            Err(Errno::EACCES) if self.args.has("force") => {
                process.fs().set_mode(name, 0o200).and_then(|()| process.open(name, &options))
            }
            opened => opened,
        };
        let stream = opened.context(|| format!("{}: failed to open for writing", if_needed(name)))?;
        let file = stream.metadata()?;
        if matches!(file.kind, FileType::Fifo | FileType::Socket) {
            return Err(Failure::new(format_args!("{}: invalid file type", if_needed(name))));
        }
        let size = self.size.unwrap_or(if self.args.has("exact") {
            file.size
        } else {
            file.size.next_multiple_of(BLOCK as u64)
        });
        let passes = if size == 0 { 0 } else { u64::from(self.random_passes) + u64::from(self.args.has("zero")) };
        for pass in 1..=passes {
            let (mut block, is_random) = ([0; BLOCK], pass <= self.random_passes.into());
            self.say(name, format_args!("pass {pass}/{passes} ({})...", if is_random { "random" } else { "000000" }));
            stream.seek(SeekFrom::Start(0))?;
            for offset in (0..size).step_by(BLOCK) {
                let block = &mut block[..(size - offset).min(BLOCK as u64) as usize];
                match &mut self.source {
                    _ if !is_random => {}
                    Some((source, name)) => std::io::Read::read_exact(source, block)
                        .map_err(|_| Failure::new(format_args!("{}: end of file", curly(name))))?,
                    None => fastrand::fill(block),
                }
                stream.write_all(block).context(|| format!("{}: error writing at offset {offset}", if_needed(name)))?;
            }
        }
        if empties && file.is_file() { stream.handle().set_len(0).naming(name) } else { Ok(()) }
    }

    /// With `hides`, the file gets ever shorter names first.
    fn remove(&self, name: &[u8], hides: bool) -> Result<(), Failure> {
        let (fs, mut now) = (self.process.fs(), name.to_vec());
        let (folder, base) = name.split_at(name.len() - path::basename(name).len());
        self.say(name, format_args!("removing"));
        for length in (1..=base.len()).rev().filter(|_| hides) {
            let mut candidates = NAME_LETTERS.iter().map(|&last| [folder, &vec![b'0'; length - 1], &[last]].concat());
            if let Some(next) = candidates.find(|next| matches!(fs.symlink_metadata(next), Err(Errno::ENOENT)))
                && fs.rename(&now, &next).is_ok()
            {
                self.say(&now, format_args!("renamed to {}", if_needed(&next)));
                now = next;
            }
        }
        fs.remove_file(&now).context(|| format!("{}: failed to remove", if_needed(name)))?;
        self.say(name, format_args!("removed"));
        Ok(())
    }
}
