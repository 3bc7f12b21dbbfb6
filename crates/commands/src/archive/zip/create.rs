//! `zip`.

use std::collections::{HashMap, HashSet};
use std::io::{self, Seek, Write};

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, OpenOptions, Opt, Outcome, Process, Stream};
use sunaba_text::time;
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{FileType, Metadata, path};
use zip::unstable::write::FileOptionsExt;
use zip::write::FileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::names::Names;
use super::sink::Sink;
use super::{Line, patterns};
use crate::archive::codec::copy;
use crate::archive::destination::relative;
use crate::date::Clock;

pub(in crate::archive) const ZIP: Command =
    Command::new("zip", "Make or update a zip archive.", "[OPTION]... ARCHIVE FILE... [-x PATTERN...]", run)
        .options(&[
            Opt::flag("r", "recurse-paths", "take directories with their contents"),
            Opt::flag("j", "junk-paths", "store names without their directories"),
            Opt::flag("D", "no-dir-entries", "store no entries for directories"),
            Opt::flag("y", "symlinks", "store links as links"),
            Opt::flag("q", "quiet", "print nothing"),
            Opt::flag("m", "move", "remove the files afterwards"),
            Opt::flag("u", "update", "replace only members that are older"),
            Opt::flag("f", "freshen", "as -u, and add no new members"),
            Opt::flag("T", "test", "test the archive afterwards"),
            Opt::value("P", "password", "PASSWORD", "encrypt, with the weak traditional cipher"),
            Opt::flag("d", "delete", "remove the members that match FILE"),
            Opt::flag("@", "names-stdin", "read names from standard input"),
            Opt::optional("x", "exclude", "PATTERN", "leave out what matches the patterns that follow"),
            Opt::optional("i", "include", "PATTERN", "take only what matches the patterns that follow"),
            Opt::flag("0123456789", "", "store only, or compress from fastest to most"),
            Opt::flag("X", "no-extra", ""),
        ])
        .failure_status(16)
        .differences(&["There is no comment or splitting, and no input from `-`. Times are kept to two seconds."]);

struct Source {
    path: Vec<u8>,
    name: String,
    file: Metadata,
}

fn fatal(status: u8, message: impl std::fmt::Display) -> Failure {
    Failure::with_status(status, format_args!("error: {message}"))
}

fn run(process: &mut Process) -> Outcome {
    let (line, fs) = (Line::parse(process.parser())?, process.fs());
    let (&given, names) =
        line.args.operands.split_first().ok_or_else(|| Failure::usage("missing the archive's name"))?;
    let target =
        if given == b"-" || path::basename(given).contains(&b'.') { given.to_vec() } else { [given, b".zip"].concat() };
    if line.args.has("test") && names.is_empty() && !line.args.has("names-stdin") {
        return test(process, &line, &target);
    }
    let listed = if line.args.has("names-stdin") { process.input(b"-")?.read_all()? } else { Vec::new() };
    let names: Vec<_> = names.iter().copied().chain(listed.lines()).collect();
    let old = if target == b"-" { None } else { process.open(&target, &OpenOptions::READ).ok() };
    let sources = if line.args.has("delete") { Vec::new() } else { gather(process, &line, &names, old.as_ref())? };
    let old = old
        .map(ZipArchive::new)
        .transpose()
        .map_err(|error| fatal(3, format_args!("{}: {error}", target.as_bstr())))?;

    let draft = if target == b"-" { fs.scratch(b"/tmp") } else { fs.draft_over(&target) };
    let draft = draft.map_err(|errno| fatal(15, format_args!("{}: {errno}", target.as_bstr())))?;
    let output = process.draft_stream(&draft)?;
    let job = Job { process, line: &line, clock: Clock::new(process), log: if target == b"-" { 2 } else { 1 } };
    let outcome = match job.write(&Sink::new(output.clone()), old, &sources, &names) {
        Err(error) => Err(fatal(14, error)),
        Ok(0) if line.args.has("update") || line.args.has("freshen") => Ok(12),
        Ok(0) => Err(fatal(12, format_args!("Nothing to do! ({})", target.as_bstr()))),
        Ok(_) if target == b"-" => send(process, output),
        Ok(_) => process.commit(draft).map(|()| 0).map_err(|errno| fatal(15, errno)),
    };
    for source in sources.iter().rev().filter(|_| matches!(outcome, Ok(0)) && line.args.has("move")) {
        if let Err(errno) =
            if source.file.is_dir() { fs.remove_dir(&source.path) } else { fs.remove_file(&source.path) }
        {
            process.warn(format_args!("warning: cannot remove {}: {errno}", source.path.as_bstr()));
        }
    }
    if matches!(outcome, Ok(0)) && line.args.has("test") { test(process, &line, &target) } else { outcome }
}

fn test(process: &Process, line: &Line<'_>, target: &[u8]) -> Outcome {
    let password = line.args.last("password").into_iter().flat_map(|option| [&b"-P"[..], option.bytes()]);
    let command = [&b"/usr/bin/unzip"[..], b"-tqq"].into_iter().chain(password).chain([&b"--"[..], target]);
    if process.spawn(command.map(<[u8]>::to_vec).collect())?.status() != 0 {
        return Err(fatal(8, format_args!("test of {} FAILED", target.as_bstr())));
    }
    if line.args.has("quiet") {
        Ok(0)
    } else {
        writeln!(process.stdout(), "test of {} OK", target.as_bstr()).map(|()| 0)
    }
}

fn send(process: &Process, mut archive: Stream) -> Outcome {
    archive.rewind()?;
    Ok(copy(process, &mut archive, &mut process.stdout()).map(|_| 0)?)
}

fn gather(
    process: &Process,
    line: &Line<'_>,
    names: &[&[u8]],
    archive: Option<&Stream>,
) -> Result<Vec<Source>, Failure> {
    let (args, archive) = (&line.args, archive.map(Stream::metadata).transpose()?);
    let (excluded, included) = (patterns(&line.excluded, false), patterns(&line.included, false));
    let (mut sources, mut seen) = (Vec::new(), HashMap::new());
    for root in names {
        let mut walk = process.fs().walk(root, if args.has("symlinks") { Follow::default() } else { Follow::Always });
        while let Some(event) = walk.advance()? {
            let (Event::Visit, Ok(file)) = (event, walk.metadata()) else {
                if event != Event::Leave {
                    process.warn(format_args!("warning: name not matched: {}", walk.path().as_bstr()));
                }
                continue;
            };
            if !args.has("recurse-paths") {
                walk.skip();
            }
            let plain: Vec<_> = path::components(relative(walk.path())).filter(|name| *name != b".").collect();
            let full = [&plain.join(&b'/')[..], if file.is_dir() { b"/" } else { b"" }].concat();
            let matches = |list: &[sunaba_text::glob::Glob]| {
                list.iter().any(|pattern| pattern.is_match(&full) || pattern.is_match(walk.path()))
            };
            let is_storable = match file.kind {
                FileType::Directory => !plain.is_empty() && !args.has("junk-paths") && !args.has("no-dir-entries"),
                FileType::Symlink => args.has("symlinks"),
                kind => kind == FileType::File && !archive.is_some_and(|archive| archive.is_same_file(&file)),
            };
            if !is_storable || matches(&excluded) || (!included.is_empty() && !matches(&included)) {
                continue;
            }
            let name = if args.has("junk-paths") { path::basename(&full) } else { &full }.to_str_lossy().into_owned();
            if !full.is_utf8() {
                process.warn(format_args!("warning: {:?} is not UTF-8, and is stored as {name}", full.as_bstr()));
            }
            match seen.insert(name.clone(), file) {
                None => sources.push(Source { path: walk.path().to_vec(), name, file }),
                Some(other) if other.is_same_file(&file) => {}
                Some(_) => return Err(fatal(16, format_args!("cannot repeat names in zip file: {name}"))),
            }
        }
    }
    Ok(sources)
}

struct Job<'a> {
    process: &'a Process,
    line: &'a Line<'a>,
    clock: Clock,
    /// The descriptor for progress lines.
    log: u32,
}

impl Job<'_> {
    fn say(&self, text: std::fmt::Arguments<'_>) -> io::Result<()> {
        if self.line.args.has("quiet") {
            Ok(())
        } else {
            Ok(self.process.write(self.log, format!("{text}\n").as_bytes())?)
        }
    }

    fn dos_time(&self, file: &Metadata) -> DateTime {
        let at = self.clock.zone.to_datetime(time::timestamp(file.modified.seconds, 0));
        let [month, day, hour, minute, second] =
            [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(i8::cast_unsigned);
        DateTime::from_date_and_time(at.year().cast_unsigned(), month, day, hour, minute, second).unwrap_or_default()
    }

    /// Writes the new archive, and returns how many members were added, replaced or deleted.
    fn write(
        &self,
        output: &Sink,
        old: Option<ZipArchive<Stream>>,
        sources: &[Source],
        names: &[&[u8]],
    ) -> io::Result<usize> {
        let (args, mut writer) = (&self.line.args, ZipWriter::new(output));
        let doomed = patterns(if args.has("delete") { names } else { &[] }, false);
        let by_name: HashMap<_, _> = sources.iter().map(|source| (source.name.as_str(), source)).collect();
        let (mut met, mut changes) = (HashSet::new(), 0);
        if let Some(mut old) = old {
            writer.set_raw_comment(old.comment().into())?;
            let stored_names = Names::detect(&mut old)?;
            for index in 0..old.len() {
                let member = old.by_index_raw(index)?;
                let name = stored_names.decode(&member);
                let is_due = |source: &&&Source| {
                    !(args.has("update") || args.has("freshen"))
                        || member.last_modified() < Some(self.dos_time(&source.file))
                };
                changes += 1;
                if doomed.iter().any(|pattern| pattern.is_match(name.as_bytes())) {
                    self.say(format_args!("deleting: {name}"))?;
                } else if let Some(source) = by_name.get(name.as_str()).filter(is_due) {
                    self.add(&mut writer, output, source, "updating")?;
                } else {
                    // The new names are UTF-8, and no reader could tell an old encoding among them.
                    writer.raw_copy_file_rename(member, &name)?;
                    changes -= 1;
                }
                met.insert(name);
            }
        }
        for source in sources.iter().filter(|source| !met.contains(&source.name) && !args.has("freshen")) {
            self.add(&mut writer, output, source, "  adding")?;
            changes += 1;
        }
        writer.finish()?.check()?;
        Ok(changes)
    }

    fn add(
        &self,
        writer: &mut ZipWriter<&Sink>,
        output: &Sink,
        Source { path, name, file }: &Source,
        verb: &str,
    ) -> io::Result<()> {
        let level = self.line.args.last("0123456789").and_then(|option| option.letter).map_or(6, |digit| digit - b'0');
        // Deflate makes so few bytes longer.
        let deflates = file.is_file() && level > 0 && file.size > 32;
        let options = FileOptions::<()>::default()
            .compression_method(if deflates { CompressionMethod::Deflated } else { CompressionMethod::Stored })
            .compression_level(deflates.then_some(level.into()))
            .last_modified_time(self.dos_time(file))
            .large_file(file.size >= 1 << 31)
            .system(System::Unix)
            .unix_permissions(file.mode);
        let password = self.line.args.last("password").filter(|_| file.is_file());
        let options = password.map_or(Ok(options), |password| options.with_deprecated_encryption(password.bytes()))?;
        let mut stored = file.size;
        match file.kind {
            FileType::Directory => writer.add_directory(name, options)?,
            FileType::Symlink => {
                writer.add_symlink(name, self.process.fs().read_link(path)?.to_str_lossy(), options)?
            }
            _ => {
                let opened = self.process.open(path, &OpenOptions::READ);
                let mut input = opened.map_err(|errno| io::Error::other(format!("{}: {errno}", path.as_bstr())))?;
                writer.start_file(name, options)?;
                let start = output.position();
                copy(self.process, &mut input, writer)?;
                writer.flush()?;
                // An encrypted member is held back until it ends.
                stored = if password.is_some() { stored } else { output.position() - start };
            }
        }
        output.check()?;
        let saved = 100 * file.size.saturating_sub(stored) / file.size.max(1);
        self.say(format_args!("{verb}: {name} ({} {saved}%)", if deflates { "deflated" } else { "stored" }))
    }
}
