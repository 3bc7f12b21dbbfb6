//! `file`.

mod binary;
mod language;
mod text;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Parsed, Process};
use sunaba_text::utf8;
use sunaba_vfs::FileType;

use super::fill;
use crate::report::Context;

pub(super) const COMMAND: Command =
    Command::new("file", "Say what kind of data files hold.", "[OPTION]... FILE...", run)
        .options(&[
            Opt::flag("b", "brief", "leave out the names"),
            Opt::flag("i", "mime", "print the media type and the character set"),
            Opt::flag("", "mime-type", "print the media type"),
            Opt::flag("", "mime-encoding", "print the character set"),
            Opt::flag("L", "dereference", "follow links"),
            Opt::flag("h", "no-dereference", "do not follow links (the default)"),
            Opt::value("f", "files-from", "LIST", "read the names from LIST"),
            Opt::value("F", "separator", "TEXT", "put TEXT after each name, not a colon"),
            Opt::flag("N", "no-pad", "do not line the answers up"),
            Opt::flag("0", "print0", "put NUL after each name"),
            Opt::flag("s", "special-files", "read devices too"),
            Opt::flag("E", "", "fail if a file cannot be read"),
            Opt::flag("nprS", "no-buffer|preserve-date|raw|no-sandbox", ""),
        ])
        .differences(&[
            "It knows the common formats, with fewer details than libmagic gives, and guesses fewer languages.",
            "There are no magic files, and -k, -z and --extension are refused.",
        ]);

/// How much of a file is looked at.
const SAMPLE_SIZE: usize = 1 << 20;

struct Verdict {
    description: String,
    media_type: &'static str,
    charset: &'static str,
}

impl Verdict {
    fn binary(description: impl Into<String>, media_type: &'static str) -> Self {
        Self { description: description.into(), media_type, charset: "binary" }
    }
}

fn classify(data: &[u8], is_whole: bool) -> Verdict {
    match (data.len(), binary::identify(data, is_whole), text::Text::decode(data, is_whole)) {
        (0, ..) => Verdict::binary("empty", "application/x-empty"),
        (1, ..) => Verdict::binary("very short file (no magic)", "application/octet-stream"),
        (_, Some(verdict), text) => Verdict { charset: text.map_or("binary", |text| text.charset), ..verdict },
        (_, None, Some(text)) => text.describe(),
        (_, None, None) => Verdict::binary("data", "application/octet-stream"),
    }
}

fn examine(process: &Process, args: &Parsed<'_>, name: &[u8]) -> Result<Verdict, Errno> {
    let fs = process.fs();
    let follows = args
        .options
        .iter()
        .rfind(|option| option.name.ends_with("dereference"))
        .is_some_and(|option| option.name == "dereference");
    let mut marks = String::new();
    if name != b"-" {
        let file = if follows { fs.metadata(name) } else { fs.symlink_metadata(name) }?;
        marks.extend(
            [(0o4000, "setuid, "), (0o2000, "setgid, "), (0o1000, "sticky, ")]
                .iter()
                .filter(|mark| file.mode & mark.0 != 0)
                .map(|mark| mark.1),
        );
        let (what, media_type) = match file.kind {
            FileType::Symlink => {
                let broken = if fs.metadata(name).is_err() { "broken " } else { "" };
                (&*format!("{broken}symbolic link to {}", fs.read_link(name)?.as_bstr()), "inode/symlink")
            }
            FileType::Directory => ("directory", "inode/directory"),
            FileType::Socket => ("socket", "inode/socket"),
            _ if args.has("special-files") => ("", ""),
            FileType::Fifo => ("fifo (named pipe)", "inode/fifo"),
            FileType::CharDevice => ("character special", "inode/chardevice"),
            FileType::BlockDevice => ("block special", "inode/blockdevice"),
            FileType::File if file.size == 0 => ("empty", "inode/x-empty"),
            FileType::File if file.mode & 0o400 == 0 => {
                ("regular file, no read permission", "application/octet-stream")
            }
            FileType::File => ("", ""),
        };
        if !what.is_empty() {
            return Ok(Verdict::binary(marks + what, media_type));
        }
    }
    let mut input = process.input(name)?;
    let data = fill(&mut input, SAMPLE_SIZE)?;
    let verdict = classify(data, data.len() < SAMPLE_SIZE);
    Ok(Verdict { description: marks.replace(',', "") + &verdict.description, ..verdict })
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let list = args
        .last("files-from")
        .map(|option| process.input(option.bytes()).and_then(|mut list| list.read_all()).naming(option.bytes()));
    let list = list.transpose()?;
    if list.is_none() && args.operands.is_empty() {
        return Err(Failure::usage("missing operand"));
    }
    let names: Vec<_> = list.iter().flat_map(|list| list.lines()).chain(args.operands.iter().copied()).collect();
    let widest = names.iter().map(|name| utf8::width(name)).max().filter(|_| !args.has("no-pad")).unwrap_or(0);
    let (out, mut status) = (process.stdout(), 0);
    for name in names {
        if !args.has("brief") {
            out.write_all(if name == b"-" { b"/dev/stdin" } else { name })?;
            out.write_all(if args.has("print0") { b"\0" } else { b"" })?;
            out.write_all(args.last("separator").map_or(b":", |option| option.bytes()))?;
            write!(out, "{:1$} ", "", widest.saturating_sub(utf8::width(name)))?;
        }
        match (
            examine(process, &args, name),
            args.has("mime") || args.has("mime-type"),
            args.has("mime") || args.has("mime-encoding"),
        ) {
            (Err(errno), ..) if args.has("E") => {
                status = 1;
                writeln!(out, "ERROR: cannot stat `{}' ({errno})", name.as_bstr())
            }
            (Err(errno), ..) => writeln!(out, "cannot open `{}' ({errno})", name.as_bstr()),
            (Ok(verdict), true, true) => writeln!(out, "{}; charset={}", verdict.media_type, verdict.charset),
            (Ok(verdict), true, false) => writeln!(out, "{}", verdict.media_type),
            (Ok(verdict), false, true) => writeln!(out, "{}", verdict.charset),
            (Ok(verdict), false, false) => writeln!(out, "{}", verdict.description),
        }?;
    }
    Ok(status)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_header_can_be_cut_short_or_followed_by_noise() {
        let headers: [&[u8]; 10] = [
            b"\x89PNG\r\n\x1a\n",
            b"\xff\xd8\xff\xe0",
            b"\x1f\x8b\x08",
            b"PK\x03\x04",
            b"RIFF",
            b"\x7fELF",
            b"\xff\xfe",
            b"#!",
            b"<?xml",
            b"[{\"a\":",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let mut data = headers[random.usize(..headers.len())].to_vec();
            data.extend((0..random.usize(..60)).map(|_| if random.bool() { random.u8(..) } else { random.u8(..4) }));
            data.truncate(random.usize(..80));
            assert!(!classify(&data, random.bool()).description.is_empty());
        }
    }
}
