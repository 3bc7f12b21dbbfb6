//! Finds the files to search.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, OpenOptions, Outcome, Process, Reader};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{FileType, Metadata, path};

use super::printer::Printer;
use super::search::Search;
use super::settings::{Directories, Report, Settings};
use crate::sieve::{Sieve, Test};

pub(super) struct Walk<'a> {
    process: &'a Process,
    settings: &'a Settings<'a>,
    /// Standard output, if it is a file that a search of would never end.
    output_file: Option<Metadata>,
    printed_group: bool,
    matched: bool,
    failed: bool,
}

impl<'a> Walk<'a> {
    pub fn new(process: &'a Process, settings: &'a Settings<'a>) -> Self {
        let is_endless = settings.report == Report::Lines && settings.flags.max_count.is_none_or(|count| count > 1);
        let output_file =
            process.descriptor(1).and_then(|file| file.metadata()).ok().filter(|file| is_endless && file.is_file());
        Self { process, settings, output_file, printed_group: false, matched: false, failed: false }
    }

    pub fn run(mut self, operands: &[&[u8]]) -> Outcome {
        match operands {
            [] if self.settings.flags.directories == Directories::Recurse => self.directory(b"")?,
            [] => self.operand(b"-", false)?,
            _ => operands.iter().try_for_each(|name| self.operand(name, operands.len() > 1))?,
        }
        Ok(if self.failed { 2 } else { (!self.matched).into() })
    }

    fn complain(&mut self, name: &[u8], problem: impl std::fmt::Display) -> Result<(), Failure> {
        self.failed = true;
        self.mention(name, problem)
    }

    fn mention(&self, name: &[u8], problem: impl std::fmt::Display) -> Result<(), Failure> {
        if !self.settings.flags.no_messages {
            self.process.warn(format_args!("{}: {problem}", name.as_bstr()));
        }
        Ok(self.process.check()?)
    }

    fn operand(&mut self, name: &[u8], show_name: bool) -> Result<(), Failure> {
        let flags = &self.settings.flags;
        if name == b"-" {
            return self.file(flags.label.unwrap_or(b"(standard input)"), self.process.input(name), show_name);
        }
        match self.process.fs().metadata(name).map(|metadata| metadata.kind) {
            Err(errno) => self.complain(name, errno),
            Ok(FileType::Directory) if flags.folders.skips(name) || flags.directories == Directories::Skip => Ok(()),
            Ok(FileType::Directory) if flags.directories == Directories::Recurse => self.directory(name),
            Ok(FileType::Directory) => self.file(name, self.open(name), show_name),
            Ok(kind) if flags.files.skips(name) || kind != FileType::File && flags.read_devices == Some(false) => {
                Ok(())
            }
            Ok(_) => self.file(name, self.open(name), show_name),
        }
    }

    fn open(&self, name: &[u8]) -> Result<Reader<'a>, Errno> {
        Ok(self.process.reader(self.process.open(name, &OpenOptions::READ)?))
    }

    /// An empty `name` is the working directory, whose files are shown without `./`.
    fn directory(&mut self, name: &[u8]) -> Result<(), Failure> {
        let (fs, flags) = (self.process.fs(), &self.settings.flags);
        let root = if name.is_empty() { b"." } else { path::trim_trailing_slashes(name) };
        let mut walk = fs.walk(root, if flags.follow_links { Follow::Always } else { Follow::Root });
        let mut sieve = Sieve::new(self.process, self.settings.terminator, self.sieve_test());
        while let Some(event) = walk.advance()? {
            let is_root = walk.depth() == 0;
            let shown = if name.is_empty() && !is_root { walk.relative_path() } else { walk.path() };
            if !matches!(event, Event::Visit | Event::Leave) {
                sieve.drain(&mut |path| self.found(path))?;
            }
            match event {
                Event::Leave => {}
                Event::Unreadable(errno) => self.complain(shown, errno)?,
                Event::Failed(errno) if is_root => self.complain(shown, errno)?,
                Event::Visit if is_root => {}
                _ if walk.is_dir() && flags.folders.skips(walk.name()) => walk.prune(),
                Event::Loop(_) => self.mention(shown, "warning: recursive directory loop")?,
                Event::Visit if walk.is_dir() => {}
                _ if !walk.is_dir() && flags.files.skips(walk.name()) => {}
                Event::Failed(errno) => self.complain(shown, errno)?,
                Event::Visit if walk.kind() == FileType::File => sieve.add(shown, &mut |path| self.found(path))?,
                Event::Visit => {
                    let is_wanted = match walk.kind() {
                        // This one dangles, as opening it will say.
                        FileType::Symlink => flags.follow_links,
                        _ => flags.read_devices.unwrap_or(flags.follow_links),
                    };
                    if is_wanted {
                        sieve.drain(&mut |path| self.found(path))?;
                        self.found(shown)?;
                    }
                }
            }
        }
        sieve.drain(&mut |path| self.found(path))
    }

    fn sieve_test(&self) -> Option<Test> {
        let Settings { flags, regex, report, .. } = self.settings;
        let shows_only_matches = matches!(report, Report::Lines | Report::NamesWith) && !flags.invert;
        let regex = regex.clone();
        let test: Test = Arc::new(move |_, block| regex.find_line(block, 0) != Ok(None));
        (shows_only_matches && self.output_file.is_none()).then_some(test)
    }

    fn found(&mut self, path: &[u8]) -> Result<(), Failure> {
        self.file(path, self.open(path), true)
    }

    fn file(&mut self, name: &[u8], input: Result<Reader<'_>, Errno>, show_name: bool) -> Result<(), Failure> {
        let settings = self.settings;
        let mut input = match input {
            Ok(input) => input,
            Err(errno) => return self.complain(name, errno),
        };
        let metadata = || input.stream().metadata().ok().filter(Metadata::is_file);
        if self.output_file.as_ref().is_some_and(|output| metadata().is_some_and(|file| file.is_same_file(output))) {
            return self.complain(name, "input file is also the output");
        }
        let largest_number =
            || metadata().map_or(i64::MAX as u64, |file| file.size + u64::from(settings.flags.line_numbers));
        let mut printer = Printer {
            out: self.process.stdout(),
            settings,
            name,
            show_name: settings.flags.names.unwrap_or(show_name),
            number_width: if settings.flags.initial_tab { largest_number().max(1).ilog10() as usize + 1 } else { 0 },
            withheld: false,
        };
        let mut search = Search::new(self.process, &mut printer, &mut self.printed_group);
        let result = search.run(&mut input);
        let (selected, found_binary) = (search.selected, search.found_binary());
        match result {
            Err(Failure::Io(errno)) => self.complain(name, errno)?,
            result => result?,
        }
        if found_binary {
            self.process.warn(format_args!("{}: binary file matches", name.as_bstr()));
        }
        if selected > 0 && settings.report == Report::Nothing {
            return Err(Failure::Exit(0));
        }
        self.matched |= selected > 0;
        printer.summary(selected)
    }
}
