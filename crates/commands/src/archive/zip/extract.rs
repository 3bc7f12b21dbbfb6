//! `unzip`.

use std::io::{self, Read};

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, OpenOptions, Opt, Outcome, Process, Stream};
use sunaba_text::time::jiff::civil;
use sunaba_vfs::{Timestamp, path};
use zip::read::ZipFile;
use zip::{CompressionMethod, ExtraField, ZipArchive};

use super::list::{self, Member};
use super::names::Names;
use super::{Line, patterns};
use crate::archive::codec::copy;
use crate::archive::destination::{Destination, climbs, relative};
use crate::date::Clock;
use crate::report::read_answer;

pub(in crate::archive) const UNZIP: Command = Command::new(
    "unzip",
    "List, test or unpack a zip archive.",
    "[OPTION]... ARCHIVE [PATTERN]... [-x PATTERN...] [-d DIR]",
    run,
)
.options(&[
    Opt::flag("l", "", "list the members"),
    Opt::flag("v", "", "list them with their compression"),
    Opt::flag("Z", "", "list them as zipinfo does"),
    Opt::flag("1", "", "with -Z: list only their names"),
    Opt::flag("z", "", "print the archive's comment"),
    Opt::flag("c", "", "print their names and contents"),
    Opt::flag("u", "", "pass over files that are up to date"),
    Opt::flag("f", "", "as -u, and make no new files"),
    Opt::flag("t", "", "test them"),
    Opt::flag("p", "", "print their contents"),
    Opt::value("d", "", "DIR", "unpack into DIR"),
    Opt::flag("o", "", "overwrite files without asking"),
    Opt::flag("n", "", "never overwrite"),
    Opt::flag("j", "", "unpack without directories"),
    Opt::flag("q", "", "print less; twice, still less"),
    Opt::flag("C", "", "match patterns in any case"),
    Opt::optional("x", "exclude", "PATTERN", "leave out what matches the patterns that follow"),
    Opt::value("P", "", "PASSWORD", "decrypt with PASSWORD"),
    Opt::value("OI", "", "CHARSET", "the names are in CHARSET, such as GBK, Big5, Shift_JIS or CP437"),
])
.failure_status(10)
.differences(&[
    "The encoding of names that are not UTF-8 is detected; a few short ones are likely to be taken for GBK. -O names it. Nothing is unpacked outside the target.",
    "Only stored and deflated members, and no AES. There is no -a. zipinfo shows every member as a binary one from Unix.",
]);

struct Job<'a> {
    process: &'a Process,
    line: Line<'a>,
    quiet: usize,
    clock: Clock,
}

fn run(process: &mut Process) -> Outcome {
    let (line, out) = (Line::parse(process.parser())?, process.stdout());
    let quiet = line.args.options.iter().filter(|option| option.name == "q").count();
    let job = Job { process, line, quiet, clock: Clock::new(process) };
    let (args, given) =
        (&job.line.args, *job.line.args.operands.first().ok_or_else(|| Failure::usage("missing the archive's name"))?);
    let is_zipinfo = args.has("Z") || path::basename(process.name()) == b"zipinfo";
    if let Some(option) = args.options.iter().find(|option| {
        if is_zipinfo { !["Z", "1", "exclude", "OI"].contains(&option.name) } else { option.name == "1" }
    }) {
        return Err(option.unsupported());
    }
    let open = |name: Vec<u8>| {
        process
            .open(&name, &OpenOptions::READ)
            .ok()
            .filter(|file| file.metadata().is_ok_and(|file| file.is_file()))
            .zip(Some(name))
    };
    let (file, name) = (open(given.to_vec()).or_else(|| open([given, b".zip"].concat())))
        .ok_or_else(|| Failure::with_status(9, format_args!("cannot find or open {0} or {0}.zip.", given.as_bstr())))?;
    let damaged = |error| Failure::with_status(9, format_args!("{}: {error}", name.as_bstr()));
    let (size, framed) =
        (file.metadata()?.size, if is_zipinfo { args.operands.len() == 1 && !args.has("1") } else { quiet == 0 });
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    if framed && !args.has("p") {
        writeln!(out, "Archive:  {}", name.as_bstr())?;
    }
    if framed && is_zipinfo {
        writeln!(out, "Zip file size: {size} bytes, number of entries: {}", archive.len())?;
    }
    if args.has("z") {
        return archive.comment().lines().try_for_each(|line| out.write_line(line, b'\n')).map(|()| 0);
    }
    let (members, missed) = job.select(&mut archive)?;
    let status = if args.has("1") {
        members.iter().try_for_each(|member| writeln!(out, "{}", member.name)).map(|()| 0)?
    } else if is_zipinfo {
        list::like_ls(out, &members, framed).map(|()| 0)?
    } else if args.has("v") {
        list::long(out, &members, quiet < 2).map(|()| 0)?
    } else if args.has("l") {
        list::short(out, &members, quiet < 2).map(|()| 0)?
    } else {
        job.read_all(&mut archive, &members)?
    };
    if args.has("t") && status == 0 && quiet < 2 {
        writeln!(out, "No errors detected in compressed data of {}.", name.as_bstr())?;
    }
    // Info-ZIP's statuses: 1 for a warning, 2 for a damaged member, 9 for no archive, 11 for no match and 50 for a full
    // disk.
    Ok(if missed && status < 2 { 11 } else { status })
}

fn verb(file: &ZipFile<'_, Stream>) -> &'static str {
    if file.compression() == CompressionMethod::Stored { " extracting" } else { "  inflating" }
}

impl Job<'_> {
    /// The members that were asked for, and whether a pattern matched none.
    fn select(&self, archive: &mut ZipArchive<Stream>) -> Result<(Vec<Member>, bool), Failure> {
        let args = &self.line.args;
        let names = match args.last("OI").map(|option| option.bytes()) {
            Some(label) => {
                Names::chosen(label).ok_or_else(|| Failure::new(format_args!("unknown charset {}", label.as_bstr())))?
            }
            None => Names::detect(archive).map_err(|error| Failure::with_status(3, error))?,
        };
        let (wanted, excluded) =
            (patterns(&args.operands[1..], args.has("C")), patterns(&self.line.excluded, args.has("C")));
        let mut members = Vec::new();
        for index in 0..archive.len() {
            let member = archive.by_index_raw(index).map_err(|error| Failure::with_status(3, error))?;
            let name = names.decode(&member);
            // Some Windows programs separate names as Windows does.
            let name =
                if name.contains('/') || member.system() == zip::System::Unix { name } else { name.replace('\\', "/") };
            if wanted.is_empty() || wanted.iter().any(|pattern| pattern.is_match(name.as_bytes())) {
                members.push(Member {
                    index,
                    name,
                    size: member.size(),
                    stored_size: member.compressed_size(),
                    method: member.compression(),
                    checksum: member.crc32(),
                    mode: member.unix_mode(),
                    time: member.last_modified().unwrap_or_default(),
                });
            }
        }
        let unmatched = wanted
            .iter()
            .zip(&args.operands[1..])
            .filter(|pair| !members.iter().any(|member| pair.0.is_match(member.name.as_bytes())));
        let missed = unmatched
            .inspect(|pair| self.process.warn(format_args!("filename not matched:  {}", pair.1.as_bstr())))
            .count()
            > 0;
        members.retain(|member| !excluded.iter().any(|pattern| pattern.is_match(member.name.as_bytes())));
        Ok((members, missed))
    }

    fn read_all(&self, archive: &mut ZipArchive<Stream>, members: &[Member]) -> Outcome {
        let (process, args) = (self.process, &self.line.args);
        let directory = args.last("d").map_or(&b""[..], |option| option.bytes());
        let mut destination = None;
        if !["t", "p", "c"].iter().any(|name| args.has(name)) {
            let made = process
                .fs()
                .create_dir_all(&path::join(directory, b"."))
                .and_then(|()| Destination::new(process, directory));
            destination =
                Some(made.map_err(|errno| Failure::with_status(2, format_args!("{}: {errno}", directory.as_bstr())))?);
        }
        let mut status = 0;
        for member in members {
            let opened = match args.last("P") {
                Some(password) => archive.by_index_decrypt(member.index, password.bytes()),
                None => archive.by_index(member.index),
            };
            let outcome = opened.map_err(Failure::new).and_then(|mut file| match &mut destination {
                Some(destination) => self.unpack(member, &mut file, destination, directory),
                None if args.has("p") => Ok(copy(process, &mut file, &mut process.stdout()).map(|_| 0)?),
                None if args.has("c") => {
                    self.say(verb(&file), member.name.as_bytes(), "  ")?;
                    copy(process, &mut file, &mut process.stdout())?;
                    if self.quiet == 0 { process.stdout().write_all(b"\n").map(|()| 0) } else { Ok(0) }
                }
                None => {
                    copy(process, &mut file, &mut io::sink())?;
                    self.say("    testing", member.name.as_bytes(), "   OK").map(|()| 0)
                }
            });
            process.check()?;
            status = status.max(match outcome {
                // Any other failure concerns one member, and the rest may still be good.
                Err(Failure::Io(Errno::ENOSPC)) => {
                    return Err(Failure::with_status(50, format_args!("{}: {}", member.name, Errno::ENOSPC)));
                }
                other => {
                    other.inspect_err(|failure| process.warn(format_args!("{}: {failure}", member.name))).unwrap_or(2)
                }
            });
        }
        destination.iter().try_for_each(Destination::finish)?;
        Ok(status)
    }

    fn say(&self, verb: &str, name: &[u8], ending: &str) -> Result<(), Failure> {
        let padding = if ending.is_empty() { 0 } else { 22usize.saturating_sub(name.len()) };
        if self.quiet == 0 {
            writeln!(self.process.stdout(), "{verb}: {}{:padding$}{ending}", name.as_bstr(), "")
        } else {
            Ok(())
        }
    }

    fn unpack(
        &self,
        member: &Member,
        file: &mut ZipFile<'_, Stream>,
        destination: &mut Destination<'_>,
        directory: &[u8],
    ) -> Outcome {
        let (process, args, stored) = (self.process, &self.line.args, member.name.as_bytes());
        let is_directory = stored.ends_with(b"/");
        let name = if args.has("j") { path::basename(stored) } else { relative(stored) };
        if name.is_empty() || (is_directory && args.has("j")) {
            return Ok(0);
        }
        let is_altered = climbs(stored) || path::is_absolute(stored);
        if is_altered {
            process.warn(format_args!(
                "warning: {} would lead out of the target, and is unpacked as {}",
                member.name,
                name.as_bstr()
            ));
        }
        let (place, shown) = (destination.place(name)?, path::join(directory, name));
        let old = process.fs().symlink_metadata(&place).ok().map(|old| old.modified.seconds);
        let is_current = |old: i64| self.modified(member, file).is_some_and(|new| new.seconds <= old);
        let (exists, updates) = (old.is_some(), args.has("u") || args.has("f"));
        if old.map_or(args.has("f"), |old| is_directory || args.has("n") || (updates && is_current(old))) {
            return Ok(0);
        }
        if exists && !args.has("o") {
            process.write(2, format!("replace {}? [y]es, [n]o (-o replaces all): ", shown.as_bstr()).as_bytes())?;
            if !read_answer(process)? {
                return Ok(process.write(2, b"not replaced\n").map(|()| 1)?);
            }
        }
        let default_mode = if is_directory { 0o777 } else { 0o666 } & !process.umask;
        // Only Unix stores a mode worth having. Set-id bits are never taken from an archive.
        let mode = file
            .unix_mode()
            .filter(|_| file.system() == zip::System::Unix)
            .map(|mode| mode & 0o777)
            .filter(|&mode| mode != 0);
        let (mode, modified) = (mode.unwrap_or(default_mode), self.modified(member, file));
        if is_directory {
            destination.directory(&place, mode, modified)?;
            self.say("   creating", &shown, "")?;
        } else if file.is_symlink() {
            let mut target = Vec::new();
            file.take(4096).read_to_end(&mut target)?;
            destination.symlink(&place, &target, modified)?;
            self.say("    linking", &shown, &format!("  -> {} ", target.as_bstr()))?;
        } else {
            self.say(verb(file), &shown, "  ")?;
            destination.file(&place, mode, modified, |output| Ok(copy(process, file, output).map(drop)?))?;
        }
        Ok(is_altered.into())
    }

    /// The exact time if the archive has it, or else the DOS one, which is local.
    fn modified(&self, Member { time, .. }: &Member, file: &ZipFile<'_, Stream>) -> Option<Timestamp> {
        let exact = file
            .extra_data_fields()
            .find_map(|field| if let ExtraField::ExtendedTimestamp(times) = field { times.mod_time() } else { None });
        let local = || {
            let [month, day, hour, minute, second] =
                [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
            let civil = civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()?;
            Some(self.clock.zone.to_timestamp(civil).ok()?.as_second())
        };
        exact.map(i64::from).or_else(local).map(|seconds| Timestamp { seconds, nanos: 0 })
    }
}
