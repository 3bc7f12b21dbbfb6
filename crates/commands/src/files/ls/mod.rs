//! `ls`.

mod color;
mod layout;
mod settings;

use std::cmp::Ordering;

use bstr::ByteSlice;
use sunaba_process::{Command, Errno, Failure, Outcome, Parser, Process};
use sunaba_text::{quote, version};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{DirEntry, FileType, Fs, Metadata, Survey, Timestamp, path};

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

struct Lister<'a> {
    process: &'a Process,
    fs: Fs<'a>,
    settings: &'a Settings,
    printer: Printer<'a>,
    /// Whether a heading needs an empty line before it.
    has_printed: bool,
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
    let mut lister = Lister { process, fs: process.fs(), settings: &settings, printer, has_printed: false, status: 0 };
    let operands = if args.operands.is_empty() { &[&b"."[..]][..] } else { &args.operands };
    let mut entries: Vec<_> =
        operands.iter().filter_map(|name| lister.describe(name.to_vec(), name.to_vec(), None)).collect();
    lister.sort(&mut entries)?;
    lister.printer.measure(&entries);
    let is_opened = |entry: &mut Entry| entry.kind == FileType::Directory && !settings.directories_themselves;
    let directories: Vec<_> = entries.extract_if(.., is_opened).collect();
    lister.printer.entries(&entries)?;
    lister.has_printed = !entries.is_empty();
    for directory in directories {
        lister.list_tree(&directory.path, settings.recursive || operands.len() > 1)?;
    }
    lister.printer.finish()?;
    Ok(lister.status)
}

impl Lister<'_> {
    fn complain(&mut self, what: &str, path: &[u8], errno: Errno, is_operand: bool) {
        self.process.warn(format_args!("{what} {}: {errno}", quote::always(path)));
        self.status = self.status.max(1 + u8::from(is_operand));
    }

    /// Lists a directory, and with `-R` then those in it, in the order in which they were shown.
    fn list_tree(&mut self, root: &[u8], with_heading: bool) -> Result<(), Failure> {
        let follows = self.settings.recursive && self.settings.dereference == Dereference::Always;
        let mut walk = self.fs.walk(root, if follows { Follow::Always } else { Follow::Root });
        while let Some(event) = walk.advance()? {
            let (path, is_operand) = (walk.path().to_vec(), walk.depth() == 0);
            let listed = match event {
                Event::Leave => continue,
                Event::Loop(_) => {
                    self.process
                        .warn(format_args!("{}: not listing already-listed directory", quote::if_needed(&path)));
                    self.status = 2;
                    continue;
                }
                Event::Failed(errno) | Event::Unreadable(errno) => Err(errno),
                Event::Visit => walk.entries(),
            };
            let Ok(listed) = listed.map_err(|errno| self.complain("cannot open directory", &path, errno, is_operand))
            else {
                continue;
            };
            let entries = self.read(&path, std::mem::take(listed))?;
            if with_heading {
                self.printer.heading(&path, std::mem::replace(&mut self.has_printed, true))?;
            }
            self.printer.measure(&entries);
            self.printer.total(&entries)?;
            self.printer.entries(&entries)?;
            if self.settings.recursive {
                let is_inner =
                    |entry: &Entry| entry.kind == FileType::Directory && !matches!(&*entry.name, b"." | b"..");
                listed.extend(
                    entries.into_iter().filter(is_inner).map(|Entry { name, kind, .. }| DirEntry { name, kind }),
                );
            }
        }
        Ok(())
    }

    fn read(&mut self, path: &[u8], listed: Vec<DirEntry>) -> Result<Vec<Entry>, Failure> {
        let settings = self.settings;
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
        Ok(entries)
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
