//! `tar -c`, and what changes an archive: `-r`, `-u`, `-A` and `--delete`.

use std::collections::{HashMap, HashSet};
use std::io::{self, BufWriter, SeekFrom};
use std::num::NonZeroU16;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, OpenOptions, Stream};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{FileType, Metadata, Timestamp, USER_ID, path};
use tar::EntryType;

use super::filter::Filter;
use super::format::{Archive, BLOCK, Builder, Dialect, Member};
use super::selection::Selection;
use super::{Operand, Tar};
use crate::archive::codec::{Encoder, Format, copy};
use crate::archive::destination::relative;
use crate::date::Clock;
use crate::mode::ModeChange;
use crate::report::Context;

struct Creation<'a> {
    tar: &'a Tar<'a>,
    builder: Builder<'a>,
    archive: Metadata,
    /// Where drafts have a name, a walk may come across it.
    draft_file: Metadata,
    owners: [(Vec<u8>, u64); 2],
    fixed_time: Option<i64>,
    /// Files that have not changed since then are left out.
    since: Option<Timestamp>,
    mode_change: Option<ModeChange>,
    /// For `-u`: the time of each member that the archive has.
    stored: HashMap<Vec<u8>, i64>,
    /// The first name of each stored file that may be met again.
    linked: HashMap<(u64, u64), Vec<u8>>,
    removed_prefixes: HashSet<Vec<u8>>,
    /// For `--remove-files`, each directory before its contents.
    taken: Vec<Vec<u8>>,
}

pub(super) fn run(tar: &Tar<'_>) -> Result<(), Failure> {
    let (process, appends) = (tar.process, !tar.args.has("create"));
    if tar.operands.is_empty() && !appends && !tar.args.has("files-from") {
        return Err(Failure::usage("Cowardly refusing to create an empty archive"));
    }
    let format = tar.chosen_format().or_else(|| Format::of_name(tar.archive).filter(|_| tar.args.has("auto-compress")));
    let program = tar.args.last("use-compress-program");
    if appends && (format.is_some() || program.is_some() || tar.archive == b"-") {
        return Err(Failure::usage("Cannot update compressed archives, or standard input"));
    }
    if tar.args.has("delete") {
        return delete(tar);
    }
    let owners = [owner(tar, "owner")?, owner(tar, "group")?];
    let fixed_time = date(tar, "mtime")?.map(|time| time.seconds);
    let since = date(tar, "newer")?.or(date(tar, "newer-mtime")?);
    let parse_mode = |text| ModeChange::parse(text).ok_or_else(|| Failure::new("Invalid mode given on option"));
    let mode_change = tar.args.last("mode").map(|option| parse_mode(option.bytes())).transpose()?;
    let (dialect, record) = layout(tar)?;
    let cannot_open = || format!("{}: Cannot open", tar.archive.as_bstr());
    // Even `-r` writes a draft, which is committed at the end, so a fatal error leaves the old archive whole.
    let draft = (tar.archive != b"-").then(|| process.fs().draft_over(tar.archive)).transpose().context(cannot_open)?;
    let stream =
        draft.as_ref().map_or_else(|| process.stream(1), |draft| process.draft_stream(draft)).context(cannot_open)?;
    let own = stream.metadata()?;
    let old = draft.as_ref().and_then(|_| process.fs().metadata(tar.archive).ok());
    let (written, stored) = match old.filter(|old| appends && old.is_file()) {
        Some(_) => copy_to_end(tar, &process.open(tar.archive, &OpenOptions::READ).context(cannot_open)?, &stream)?,
        None => Default::default(),
    };
    let (archive, draft_file) = (old.unwrap_or(own), own);
    let started = program.map(|program| Filter::start(process, program.bytes(), &stream, false)).transpose()?;
    let (filter, stream) = started.map_or((None, stream), |(filter, pipe)| (Some(filter), pipe));
    let mut output: Box<dyn Encoder> = match format.filter(|_| filter.is_none()) {
        Some(format) => format.encoder(process, stream, None, None)?,
        None => Box::new(BufWriter::new(stream)),
    };
    let builder = Builder { process, output: &mut output, written, dialect, record };
    let (linked, removed_prefixes, taken) = Default::default();
    let mut creation = Creation {
        tar,
        builder,
        archive,
        draft_file,
        owners,
        fixed_time,
        since,
        mode_change,
        stored,
        linked,
        removed_prefixes,
        taken,
    };
    let add = if tar.args.has("catenate") { Creation::add_archive } else { Creation::add_tree };
    tar.operands.iter().try_for_each(|operand| add(&mut creation, operand))?;
    creation.builder.finish()?;
    let (taken, total) = (creation.taken, creation.builder.written);
    output.finish()?;
    filter.map_or(Ok(()), |filter| filter.finish(process))?;
    draft
        .map_or(Ok(()), |draft| process.commit(draft))
        .context(|| format!("{}: Cannot close", tar.archive.as_bstr()))?;
    if tar.args.has("totals") {
        process.write(2, format!("Total bytes written: {total} ({}KiB)\n", total.div_ceil(1024)).as_bytes())?;
    }
    // Files go only once the archive is committed, and in reverse, so that a directory is empty by its turn.
    for file in taken.iter().rev() {
        let fs = process.fs();
        if let Err(errno) = fs.remove_file(file).or_else(|_| fs.remove_dir(file)) {
            tar.fail(file, format_args!("Cannot remove: {errno}"));
        }
    }
    Ok(())
}

fn owner(tar: &Tar<'_>, option: &str) -> Result<(Vec<u8>, u64), Failure> {
    let text = tar.args.last(option).map_or(&b"user"[..], |option| option.bytes());
    let number = |text: &[u8]| text.to_str().ok()?.parse::<u64>().ok();
    let known = [(&b"root"[..], 0), (b"user", USER_ID.into())];
    let (name, id) = match (text.split_once_str(":"), number(text)) {
        (Some((name, id)), _) => {
            (name, number(id).ok_or_else(|| Failure::new(format_args!("{}: Invalid ID", id.as_bstr())))?)
        }
        (None, Some(id)) => (known.iter().find(|pair| pair.1 == id).map_or(&b""[..], |pair| pair.0), id),
        (None, None) => (text, if text == b"root" { 0 } else { USER_ID.into() }),
    };
    Ok((if tar.args.has("numeric-owner") { Vec::new() } else { name.to_vec() }, id))
}

/// The value of an option that takes a date, or a file that starts with `/` or `.` for its time.
fn date(tar: &Tar<'_>, option: &str) -> Result<Option<Timestamp>, Failure> {
    let parse = |text: &[u8]| match text {
        [b'/' | b'.', ..] => Ok(tar.process.fs().metadata(text).naming(text)?.modified),
        _ => (Clock::new(tar.process).parse(text))
            .ok_or_else(|| Failure::new(format_args!("Unknown date format '{}'", text.as_bstr()))),
    };
    tar.args.last(option).map(|option| parse(option.bytes())).transpose()
}

/// The dialect to write, and the size of a record.
fn layout(tar: &Tar<'_>) -> Result<(Dialect, u64), Failure> {
    let dialects = [("gnu", Dialect::Gnu), ("ustar", Dialect::Ustar), ("pax", Dialect::Pax), ("posix", Dialect::Pax)];
    let usual = if tar.args.has("posix") { Dialect::Pax } else { Dialect::Gnu };
    let blocks =
        tar.args.last("blocking-factor").map(|option| option.parse::<NonZeroU16>("blocking factor")).transpose()?;
    let record = BLOCK * u64::from(blocks.map_or(20, NonZeroU16::get));
    Ok((tar.args.last("format").map_or(Ok(usual), |option| option.choose(&dialects))?, record))
}

/// Copies the members of the archive at `source` that `keeps` accepts.
fn copy_members(
    source: &[u8],
    builder: &mut Builder<'_>,
    mut keeps: impl FnMut(&Member) -> bool,
) -> Result<(), Failure> {
    let mut input = builder.process.input(source).context(|| format!("{}: Cannot open", source.as_bstr()))?;
    if Format::detect(&mut input)?.is_some() {
        return Err(Failure::new("Cannot update compressed archives"));
    }
    let mut archive = Archive::new(builder.process, Box::new(input));
    while let Some(member) = archive.next_member()? {
        let size = if member.kind.is_dir() || member.kind.is_hard_link() { 0 } else { member.size };
        if keeps(&member) {
            builder.add(&Member { size, ..member }, &mut archive)?;
        }
    }
    Ok(())
}

fn delete(tar: &Tar<'_>) -> Result<(), Failure> {
    let (process, (dialect, record), mut selection) = (tar.process, layout(tar)?, Selection::new(tar));
    let keeps = |member: &Member| tar.operands.is_empty() || selection.pick(&member.name).is_none();
    let replaced = process.replace_file_with(tar.archive, |mut output| {
        let mut builder = Builder { process, output: &mut output, written: 0, dialect, record };
        copy_members(tar.archive, &mut builder, keeps)?;
        Ok(builder.finish()?)
    });
    match replaced {
        Err(Failure::Io(errno)) => Err(errno).context(|| format!("{}: Cannot open", tar.archive.as_bstr())),
        other => other.map(|()| selection.finish()),
    }
}

/// Copies an archive up to its end marker, and returns that offset and, for `-u`, the members' times.
fn copy_to_end(tar: &Tar<'_>, stream: &Stream, output: &Stream) -> Result<(u64, HashMap<Vec<u8>, i64>), Failure> {
    let (mut input, mut stored) = (tar.process.reader(stream.clone()), HashMap::new());
    if Format::detect(&mut input)?.is_some() {
        return Err(Failure::new("Cannot update compressed archives"));
    }
    let is_new = input.buffered().is_empty();
    let mut archive = Archive::new(tar.process, Box::new(input));
    while !is_new && let Some(member) = archive.next_member()? {
        stored.extend(tar.args.has("update").then_some((member.name, member.modified)));
    }
    stream.seek(SeekFrom::Start(0))?;
    copy(tar.process, &mut io::Read::take(stream.clone(), archive.offset), &mut output.clone())?;
    Ok((archive.offset, stored))
}

impl Creation<'_> {
    fn add_archive(&mut self, Operand { directory, name }: &Operand) -> Result<(), Failure> {
        let source = path::join(directory, name);
        if self.tar.process.fs().metadata(&source).is_ok_and(|file| file.is_same_file(&self.archive)) {
            return Err(Failure::new(format_args!("{}: file is the archive; not dumped", name.as_bstr())));
        }
        copy_members(&source, &mut self.builder, |_| true)
    }

    fn add_tree(&mut self, Operand { directory, name }: &Operand) -> Result<(), Failure> {
        let (tar, name) = (self.tar, path::trim_trailing_slashes(name));
        let root = path::join(directory, name);
        let mut walk =
            tar.process.fs().walk(&root, if tar.args.has("dereference") { Follow::Always } else { Follow::default() });
        let device = tar.process.fs().metadata(&root).map(|file| file.device);
        while let Some(event) = walk.advance()? {
            let shown = walk.path()[root.len() - name.len()..].to_vec();
            match event {
                Event::Leave => {}
                _ if tar.is_excluded(&shown) => walk.prune(),
                Event::Failed(errno) => self.unreadable(&shown, "Cannot stat", errno),
                Event::Unreadable(errno) => self.unreadable(&shown, "Cannot open", errno),
                Event::Loop(_) => self.unreadable(&shown, "Cannot stat", Errno::ELOOP),
                Event::Visit => {
                    match walk.metadata() {
                        Ok(file) => self.add(walk.path(), shown, &file)?,
                        Err(errno) => self.unreadable(&shown, "Cannot stat", errno),
                    }
                    let is_elsewhere = || walk.metadata().map(|file| file.device) != device;
                    if tar.args.has("no-recursion") || (tar.args.has("one-file-system") && is_elsewhere()) {
                        walk.skip();
                    }
                }
            }
        }
        Ok(())
    }

    fn unreadable(&self, name: &[u8], what: &str, errno: Errno) {
        if self.tar.args.has("ignore-failed-read") {
            self.tar.process.warn(format_args!("{}: Warning: {what}: {errno}", name.as_bstr()));
        } else {
            self.tar.fail(name, format_args!("{what}: {errno}"));
        }
    }

    fn member_name(&mut self, shown: &[u8]) -> Result<Vec<u8>, Failure> {
        let name = if self.tar.args.has("absolute-names") { shown } else { relative(shown) };
        let prefix = &shown[..shown.len() - name.len()];
        if !prefix.is_empty() && self.removed_prefixes.insert(prefix.to_vec()) {
            self.tar.process.warn(format_args!("Removing leading `{}' from member names", prefix.as_bstr()));
        }
        self.tar.transformed(if name.is_empty() { b"./" } else { name })
    }

    fn add(&mut self, source: &[u8], mut shown: Vec<u8>, file: &Metadata) -> Result<(), Failure> {
        let (tar, process) = (self.tar, self.tar.process);
        if file.is_file() && file.is_same_file(&self.archive) {
            process.warn(format_args!("{}: file is the archive; not dumped", shown.as_bstr()));
            return Ok(());
        }
        if file.is_file() && file.is_same_file(&self.draft_file) {
            return Ok(());
        }
        // As in GNU tar, `--newer` counts a change of status too, unlike `--newer-mtime`. Neither drops a directory.
        let changed = if tar.args.has("newer") { file.changed.max(file.modified) } else { file.modified };
        if !file.is_dir() && self.since.is_some_and(|since| changed < since) {
            return Ok(());
        }
        if file.is_dir() && !shown.ends_with(b"/") {
            shown.push(b'/');
        }
        let name = self.member_name(&shown)?;
        if self.stored.get(&name).is_some_and(|&stored| stored >= file.modified.seconds) {
            return Ok(());
        }
        // As in GNU tar, a file that is met again becomes a link, even to its own name. One with a single name can be
        // met again only through a second operand or a symbolic link.
        let may_recur = file.links > 1 || tar.operands.len() > 1 || tar.args.has("dereference");
        let identity = (may_recur && !file.is_dir() && !file.is_built_in() && !tar.args.has("hard-dereference"))
            .then(|| file.identity())
            .flatten();
        let mut contents: Box<dyn io::Read> = Box::new(io::empty());
        let (kind, link, size) = match (file.kind, identity.and_then(|identity| self.linked.get(&identity)).cloned()) {
            (_, Some(first)) => (EntryType::Link, first, 0),
            (FileType::Directory, _) => (EntryType::Directory, Vec::new(), 0),
            (FileType::Symlink, _) => (EntryType::Symlink, process.fs().read_link(source)?, 0),
            (FileType::Fifo, _) => (EntryType::Fifo, Vec::new(), 0),
            (kind, _) => {
                let opened =
                    if kind == FileType::File { process.open(source, &OpenOptions::READ) } else { Err(Errno::ENOTSUP) };
                let Ok(stream) = opened.inspect_err(|&errno| self.unreadable(&shown, "Cannot open", errno)) else {
                    return Ok(());
                };
                contents = Box::new(stream);
                (EntryType::Regular, Vec::new(), file.size)
            }
        };
        let applies = |time: &i64| !tar.args.has("clamp-mtime") || *time < file.modified.seconds;
        let modified = self.fixed_time.filter(applies).unwrap_or(file.modified.seconds);
        let mode =
            self.mode_change.as_ref().map_or(file.mode, |change| change.apply(file.mode, file.is_dir(), process.umask));
        let member = Member { name, link, kind, mode, size, modified, owners: self.owners.clone() };
        if !self.builder.can_hold(&member) {
            tar.fail(&shown, "file name is too long (cannot be split); not dumped");
            return Ok(());
        }
        tar.show(&member, if tar.args.has("show-transformed-names") { &member.name } else { &shown })?;
        if self.builder.add(&member, &mut contents)? {
            self.taken.extend(tar.args.has("remove-files").then(|| source.to_vec()));
        } else {
            tar.fail(&shown, "File shrank as we read it; padding with zeros");
        }
        if let Some(identity) = identity {
            self.linked.entry(identity).or_insert(member.name);
        }
        Ok(())
    }
}
