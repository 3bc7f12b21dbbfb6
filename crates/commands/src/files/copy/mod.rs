//! What `cp`, `mv` and `install` share: deciding what may be replaced, and copying a tree.

mod destination;
mod file;

use std::collections::{HashMap, HashSet};

use sunaba_process::{Errno, Failure, Process};
use sunaba_text::quote::always;
use sunaba_vfs::walk::{Event, Follow, Walk};
use sunaba_vfs::{FileType, Metadata, path};

use super::backup::Backup;
use super::targets::inside;
use crate::report::{Context, report, reported};

/// What to do about a destination that exists.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Overwrite {
    #[default]
    Always,
    Never,
    Ask,
}

/// What a file becomes at the destination.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Method {
    #[default]
    Copy,
    HardLink,
    Symlink,
    Move,
}

#[derive(Default)]
pub(super) struct Options {
    pub method: Method,
    pub follow: Follow,
    pub overwrite: Overwrite,
    pub backup: Option<Backup>,
    pub recursive: bool,
    /// Read pipes and devices, and do not make new ones.
    pub read_special: bool,
    pub attributes_only: bool,
    pub only_newer: bool,
    pub one_file_system: bool,
    /// Remove a destination that cannot be opened.
    pub force: bool,
    pub remove_destination: bool,
    pub keep_mode: bool,
    /// There is one owner, but until it would be set, nobody else gets at a new directory.
    pub keep_owner: bool,
    /// Contents must be cloned, which no filesystem here can do.
    pub must_clone: bool,
    /// New files get the usual mode, whatever the source's is.
    pub default_mode: bool,
    pub keep_times: bool,
    pub keep_links: bool,
    pub verbose: bool,
}

impl Options {
    /// The mode of the copy of a directory, before the umask, and the one that it has while it is filled.
    pub fn directory_modes(&self, source: &Metadata) -> [u32; 2] {
        let mode = if self.default_mode { 0o777 } else { source.mode & 0o1777 };
        let withheld = if self.keep_owner {
            0o77
        } else if self.keep_mode {
            0o22
        } else {
            0
        };
        [mode, mode & !withheld | 0o700]
    }
}

/// What became of an operand.
#[derive(PartialEq, Eq)]
pub(super) enum Done {
    Copied,
    Renamed,
    Skipped,
}

type Identity = (u64, u64);

pub(super) struct Copier<'p> {
    process: &'p Process,
    pub options: Options,
    /// Where each file with several names has been copied to.
    linked: HashMap<Identity, Vec<u8>>,
    /// The operands so far, and what was made of them.
    sources: HashSet<(Identity, Vec<u8>)>,
    made: HashSet<Vec<u8>>,
    /// The directories that are being copied, outermost first.
    ancestors: Vec<Unfinished>,
    /// The outermost new directory of this operand, which must not be copied in turn, and what to say if it is met.
    first_directory: Option<(Metadata, String)>,
    buffer: Vec<u8>,
}

/// The copy of a directory, which gets its mode and times only once it is full.
struct Unfinished {
    to: Vec<u8>,
    source: Metadata,
    /// Its final mode, if it has another meanwhile.
    mode: Option<u32>,
}

/// One file on its way.
struct Job<'a> {
    from: &'a [u8],
    to: &'a [u8],
    source: Metadata,
}

impl<'p> Copier<'p> {
    pub fn new(process: &'p Process, options: Options) -> Self {
        let (linked, sources, made) = Default::default();
        Self {
            process,
            options,
            linked,
            sources,
            made,
            ancestors: Vec::new(),
            first_directory: None,
            buffer: Vec::new(),
        }
    }

    /// Copies or moves one operand.
    pub fn copy(&mut self, from: &[u8], to: &[u8]) -> Result<Done, Failure> {
        self.first_directory = None;
        let fs = self.process.fs();
        let source = if self.options.follow.at(0) { fs.metadata(from) } else { fs.symlink_metadata(from) };
        let done = self.copy_entry(Job { from, to, source: source.about("cannot stat", from)? })?;
        if done != Done::Skipped {
            self.made.insert(to.to_vec());
        }
        Ok(done)
    }

    fn is_moving(&self) -> bool {
        self.options.method == Method::Move
    }

    fn copy_entry(&mut self, job: Job<'_>) -> Result<Done, Failure> {
        let (fs, depth, from, to) = (self.process.fs(), self.ancestors.len(), job.from, job.to);
        if job.source.is_dir() && !self.options.recursive {
            let hint = if self.process.name() == b"install" { "" } else { "-r not specified; " };
            return Err(Failure::new(format_args!("{hint}omitting directory {}", always(from))));
        }
        let is_plain_operand = depth == 0 && !job.source.is_dir() && self.options.backup.is_none();
        if is_plain_operand
            && !self.is_moving()
            && job.source.identity().is_some_and(|file| !self.sources.insert((file, path::basename(from).to_vec())))
        {
            self.process.warn(format_args!("warning: source file {} specified more than once", always(from)));
            return Ok(Done::Skipped);
        }
        if depth == 0
            && job.source.is_dir()
            && job.source.identity().is_some_and(|file| !self.sources.insert((file, to.to_vec())))
        {
            self.process.warn(format_args!("warning: source directory {} specified more than once", always(from)));
            return Ok(Done::Skipped);
        }
        let mut existing = self.existing(&job)?;
        let mut backup = None;
        if let Some(target) = existing {
            if !self.may_replace(&job, &target)? {
                self.link_skipped(&job, &target)?;
                return Ok(Done::Skipped);
            }
            backup = self.back_up(&job, &target)?;
            if backup.is_some() || self.remove_first(&job, &target)? {
                existing = None;
            }
        }
        let done = self.transfer(&job, existing, backup.as_deref());
        if let (Err(_), Some(backup)) = (&done, &backup) {
            fs.rename(backup, to).about("cannot un-backup", to)?;
        }
        done
    }

    fn has_contents(&self, source: &Metadata) -> bool {
        source.is_file() || (self.options.read_special && !source.is_dir() && !source.is_symlink())
    }

    fn announce(&self, verb: &str, job: &Job<'_>, backup: Option<&[u8]>) -> Result<(), Failure> {
        if !self.options.verbose {
            return Ok(());
        }
        let backup = backup.map(|name| format!(" (backup: {})", always(name))).unwrap_or_default();
        writeln!(self.process.stdout(), "{verb}{} -> {}{backup}", always(job.from), always(job.to))
    }

    /// Gives false if the file must be copied, being on another mount.
    fn rename(&self, job: &Job<'_>, existing: Option<Metadata>) -> Result<bool, Failure> {
        let fs = self.process.fs();
        match fs.rename(job.from, job.to) {
            Err(Errno::EINVAL) => {
                let (from, to) = (always(job.from), always(job.to));
                return Err(Failure::new(format_args!("cannot move {from} to a subdirectory of itself, {to}")));
            }
            Err(Errno::EXDEV) => {}
            renamed => return renamed.between("cannot move", job.from, job.to).map(|()| true),
        }
        // A file replaces the target only when all of it has arrived.
        if let Some(target) = existing.filter(|target| target.is_dir() || !job.source.is_file()) {
            if target.is_dir() { fs.remove_dir(job.to) } else { fs.remove_file(job.to) }.context(|| {
                format!("inter-device move failed: {} to {}; unable to remove target", always(job.from), always(job.to))
            })?;
        }
        Ok(false)
    }

    fn transfer(&mut self, job: &Job<'_>, existing: Option<Metadata>, backup: Option<&[u8]>) -> Result<Done, Failure> {
        if self.is_moving() && self.ancestors.is_empty() && self.rename(job, existing)? {
            return self.announce("renamed ", job, backup).map(|()| Done::Renamed);
        }
        let existed = existing.is_some() && !self.is_moving();
        if job.source.is_dir() {
            self.copy_directory(job, existed)?;
        } else {
            self.announce(if self.is_moving() { "copied " } else { "" }, job, backup)?;
            self.copy_file(job, existed)?;
        }
        Ok(Done::Copied)
    }

    fn copy_directory(&mut self, job: &Job<'_>, existed: bool) -> Result<(), Failure> {
        let (fs, source) = (self.process.fs(), &job.source);
        if let Some((_, complaint)) = self.first_directory.as_ref().filter(|first| first.0.is_same_file(source)) {
            return Err(Failure::new(complaint));
        }
        let [mode, interim] = self.options.directory_modes(source);
        if !existed {
            fs.create_dir(job.to, interim).about("cannot create directory", job.to)?;
            if !self.is_moving() {
                self.announce("", job, None)?;
            } else if self.options.verbose {
                writeln!(self.process.stdout(), "created directory {}", always(job.to))?;
            }
        }
        if self.first_directory.is_none() {
            let complaint = format!("cannot copy a directory, {}, into itself, {}", always(job.from), always(job.to));
            self.first_directory = fs.metadata(job.to).ok().map(|metadata| (metadata, complaint));
        }
        let mode = Some(mode).filter(|&mode| !existed && mode != interim);
        self.ancestors.push(Unfinished { to: job.to.to_vec(), source: *source, mode });
        // The walk of the operand comes to the contents of inner directories by itself.
        if self.ancestors.len() > 1 {
            return Ok(());
        }
        let copied = self.copy_tree(job);
        self.ancestors.clear();
        copied
    }

    fn copy_tree(&mut self, root: &Job<'_>) -> Result<(), Failure> {
        let follow = if self.options.follow == Follow::Always { Follow::Always } else { Follow::Root };
        let (mut walk, mut status) = (self.process.fs().walk(path::trim_trailing_slashes(root.from), follow), 0);
        while let Some(event) = walk.advance()? {
            let from = if walk.depth() == 0 { root.from } else { walk.path() };
            let result = match event {
                Event::Visit if walk.depth() == 0 => Ok(()),
                Event::Visit => {
                    let copied = self.copy_visited(&walk, root.to);
                    let crosses = |entered: &Unfinished| entered.source.device != root.source.device;
                    match self.ancestors.get(walk.depth()) {
                        None => walk.prune(),
                        Some(entered) if self.options.one_file_system && crosses(entered) => walk.skip(),
                        Some(_) => {}
                    }
                    copied
                }
                Event::Leave => self.finish_directory(),
                Event::Failed(errno) => Err(errno).about("cannot stat", from),
                Event::Unreadable(errno) => Err(errno).about("cannot access", from),
                Event::Loop(_) => Err(Failure::new(format_args!("cannot copy cyclic symbolic link {}", always(from)))),
            };
            status |= report(self.process, result)?;
        }
        reported(status)
    }

    fn copy_visited(&mut self, walk: &Walk, root_copy: &[u8]) -> Result<(), Failure> {
        let from = walk.path();
        let dangles = walk.kind() == FileType::Symlink && self.options.follow == Follow::Always;
        let source = if dangles { self.process.fs().metadata(from) } else { walk.metadata() };
        let to = &inside(root_copy, walk.relative_path());
        self.copy_entry(Job { from, to, source: source.about("cannot stat", from)? }).map(drop)
    }

    fn finish_directory(&mut self) -> Result<(), Failure> {
        let Some(Unfinished { to, source, mode }) = self.ancestors.pop() else { return Ok(()) };
        if let Some(mode) = mode {
            self.process.fs().set_mode(&to, mode & !self.process.umask).about("setting permissions for", &to)?;
        }
        self.keep_attributes(&to, &source)
    }

    pub fn keep_attributes(&self, to: &[u8], source: &Metadata) -> Result<(), Failure> {
        let fs = self.process.fs();
        let is_device = || fs.symlink_metadata(to).is_ok_and(|file| file.kind == FileType::CharDevice);
        if !(self.options.keep_times || self.options.keep_mode) || is_device() {
            return Ok(());
        }
        if self.options.keep_times {
            let (accessed, modified) = (Some(source.accessed), Some(source.modified));
            if source.is_symlink() {
                fs.set_symlink_times(to, accessed, modified)
            } else {
                fs.set_times(to, accessed, modified)
            }
            .about("preserving times for", to)?;
        }
        if self.options.keep_mode && !source.is_symlink() {
            fs.set_mode(to, source.mode).about("preserving permissions for", to)?;
        }
        Ok(())
    }
}
