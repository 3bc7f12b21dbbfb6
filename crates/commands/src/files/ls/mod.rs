//! `ls`.

mod color;
mod layout;
mod settings;

use std::cmp::Ordering;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Outcome, Parser, Process};
use sunaba_text::{quote, version};
use sunaba_vfs::{FileType, Fs, Metadata, Survey, Timestamp, path};

use self::layout::Printer;
use self::settings::{Dereference, Format, Hidden, Indicators, Settings, Sort};

pub(super) const COMMAND: Command =
    Command::new("ls", "List files, by default in order of name.", "[OPTION]... [FILE]...", run)
        .options(settings::OPTIONS)
        .failure_status(2)
        .differences(&["Unsorted listings (-U, -f) are in order of name."]);

pub(super) const DIR: Command = COMMAND.alias("dir", "Same as ls -C -b.");
pub(super) const VDIR: Command = COMMAND.alias("vdir", "Same as ls -l -b.");

/// One line of a listing.
struct Entry {
    name: Vec<u8>,
    /// The path from the working directory.
    path: Vec<u8>,
    kind: FileType,
    /// Missing if nothing needs it, or if it cannot be had.
    metadata: Option<Box<Metadata>>,
    /// For a link: where it points, and what is there.
    link: Option<Box<(Vec<u8>, Option<Metadata>)>>,
}

impl Entry {
    fn target(&self) -> Option<&Metadata> {
        self.link.as_ref()?.1.as_ref()
    }

    fn leads_to_directory(&self) -> bool {
        self.kind == FileType::Directory || self.target().is_some_and(Metadata::is_dir)
    }

    fn size(&self) -> u64 {
        self.metadata.as_ref().map_or(0, |metadata| metadata.size)
    }

    fn extension(&self) -> &[u8] {
        self.name.rfind_byte(b'.').map_or(b"", |dot| &self.name[dot..])
    }
}

/// A directory that waits to be listed.
struct Pending {
    path: Vec<u8>,
    depth: usize,
}

struct Lister<'a> {
    process: &'a Process,
    fs: Fs<'a>,
    settings: &'a Settings,
    printer: Printer<'a>,
    pending: Vec<Pending>,
    /// The directories above the one being listed, when links are followed.
    ancestors: Vec<Metadata>,
    status: u8,
}

fn run(process: &mut Process) -> Outcome {
    let implied = match process.name() {
        b"dir" => Some(b"-Cb"),
        b"vdir" => Some(b"-lb"),
        _ => None,
    };
    let given = &process.args()[1..];
    let longer = implied.map(|word| [&[word.to_vec()], given].concat());
    let words = longer.as_deref().unwrap_or(given);
    let args = Parser::new(process, settings::OPTIONS, words).parse_all()?;
    let settings = Settings::from_args(process, &args)?;
    let printer = Printer::new(process, &settings);
    let (pending, ancestors) = Default::default();
    let mut lister = Lister { process, fs: process.fs(), settings: &settings, printer, pending, ancestors, status: 0 };
    let operands = if args.operands.is_empty() { &[&b"."[..]][..] } else { &args.operands };
    let mut entries: Vec<_> =
        operands.iter().filter_map(|name| lister.describe(name.to_vec(), name.to_vec(), None)).collect();
    lister.sort(&mut entries)?;
    lister.printer.measure(&entries);
    if !settings.directories_themselves {
        lister.queue(&entries, 0);
        entries.retain(|entry| entry.kind != FileType::Directory);
    }
    lister.printer.entries(&entries)?;
    let mut after_another = !entries.is_empty();
    while let Some(directory) = lister.pending.pop() {
        let Some(entries) = lister.read(&directory)? else { continue };
        if settings.recursive || operands.len() > 1 {
            lister.printer.heading(&directory.path, std::mem::replace(&mut after_another, true))?;
        }
        lister.printer.measure(&entries);
        lister.printer.total(&entries)?;
        lister.printer.entries(&entries)?;
        if settings.recursive {
            lister.queue(&entries, directory.depth + 1);
        }
    }
    lister.printer.finish()?;
    Ok(lister.status)
}

impl Lister<'_> {
    fn complain(&mut self, what: &str, path: &[u8], errno: Errno, is_operand: bool) {
        self.process.warn(format_args!("{what} {}: {errno}", quote::always(path)));
        self.status = self.status.max(1 + u8::from(is_operand));
    }

    fn queue(&mut self, entries: &[Entry], depth: usize) {
        let is_wanted =
            |entry: &&Entry| entry.kind == FileType::Directory && (depth == 0 || !matches!(&*entry.name, b"." | b".."));
        self.pending
            .extend(entries.iter().rev().filter(is_wanted).map(|entry| Pending { path: entry.path.clone(), depth }));
    }

    fn read(&mut self, directory: &Pending) -> Result<Option<Vec<Entry>>, Failure> {
        let (settings, Pending { path, depth }) = (self.settings, directory);
        self.process.check()?;
        let listed = self.fs.read_dir(path);
        let Ok(listed) = listed.map_err(|errno| self.complain("cannot open directory", path, errno, *depth == 0))
        else {
            return Ok(None);
        };
        if settings.recursive && settings.dereference == Dereference::Always {
            let metadata = self.fs.metadata(path)?;
            self.ancestors.truncate(*depth);
            if self.ancestors.iter().any(|above| above.is_same_file(&metadata)) {
                self.process.warn(format_args!("{}: not listing already-listed directory", quote::if_needed(path)));
                self.status = 2;
                return Ok(None);
            }
            self.ancestors.push(metadata);
        }
        let dots = if settings.hidden == Hidden::All { &[".", ".."][..] } else { &[] };
        let dots = dots.iter().map(|name| (name.as_bytes().to_vec(), FileType::Directory));
        let (mut entries, survey) = (Vec::with_capacity(listed.len()), self.fs.survey(path));
        for (name, kind) in dots.chain(listed.into_iter().map(|entry| (entry.name, entry.kind))) {
            self.process.check()?;
            if settings.shows(&name) {
                let full = if path == b"." && !settings.recursive { name.clone() } else { path::join(path, &name) };
                entries.extend(self.describe(name, full, Some((kind, &survey))));
            }
        }
        self.sort(&mut entries)?;
        Ok(Some(entries))
    }

    /// Gathers what the listing needs of a file. `listed` is its kind and directory, unless it is an operand.
    fn describe(&mut self, name: Vec<u8>, path: Vec<u8>, listed: Option<(FileType, &Survey)>) -> Option<Entry> {
        let (settings, fs) = (self.settings, &self.fs);
        let mut entry =
            Entry { name, path, kind: listed.map_or(FileType::File, |listed| listed.0), metadata: None, link: None };
        let (path, is_operand) = (&entry.path, listed.is_none());
        if is_operand || settings.needs_metadata(entry.kind) {
            let metadata = match settings.dereference {
                Dereference::Always => fs.metadata(path),
                Dereference::Operands if is_operand => fs.metadata(path),
                Dereference::DirectoryOperands if is_operand => match fs.metadata(path) {
                    Ok(directory) if directory.is_dir() => Ok(directory),
                    _ => fs.symlink_metadata(path),
                },
                _ => listed.map_or_else(|| fs.symlink_metadata(path), |listed| fs.entry_metadata(listed.1, path)),
            };
            match metadata {
                Ok(metadata) => (entry.kind, entry.metadata) = (metadata.kind, Some(Box::new(metadata))),
                Err(errno) => {
                    let shown = if is_operand {
                        path
                    } else {
                        path.strip_prefix(b"./").filter(|rest| !rest.contains(&b'/')).unwrap_or(path)
                    };
                    self.complain("cannot access", shown, errno, is_operand);
                    return (!is_operand).then_some(entry);
                }
            }
        }
        let wants_target = settings.format == Format::Long || settings.directories_first || settings.palette.is_some();
        if entry.kind == FileType::Symlink && wants_target {
            let looks_through =
                settings.directories_first || settings.palette.is_some() || settings.indicators >= Indicators::Kind;
            let target = looks_through.then(|| fs.metadata(path).ok()).flatten();
            entry.link = fs.read_link(path).ok().map(|text| Box::new((text, target)));
        }
        Some(entry)
    }

    fn sort(&self, entries: &mut [Entry]) -> Result<(), Errno> {
        let settings = self.settings;
        let time = |entry: &Entry| entry.metadata.as_deref().map_or(Timestamp::default(), settings.time);
        let compare = |a: &Entry, b: &Entry| match settings.sort {
            Sort::Name | Sort::None | Sort::Version => Ordering::Equal,
            Sort::Size => b.size().cmp(&a.size()),
            Sort::Time => time(b).cmp(&time(a)),
            Sort::Extension => a.extension().cmp(b.extension()),
            Sort::Width => self.printer.name_width(a).cmp(&self.printer.name_width(b)),
        };
        if settings.sort != Sort::None {
            entries.sort_by(|a, b| compare(a, b).then_with(|| a.name.cmp(&b.name)));
            if settings.sort == Sort::Version {
                entries.sort_by_cached_key(|entry| {
                    let mut key = Vec::new();
                    version::push_key(&mut key, &entry.name);
                    key
                });
            }
            if settings.reverse {
                entries.reverse();
            }
            if settings.directories_first {
                entries.sort_by_key(|entry| !entry.leads_to_directory());
            }
        }
        self.process.check()
    }
}
