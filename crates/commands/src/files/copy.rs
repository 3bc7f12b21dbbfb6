//! What `cp`, `mv` and `install` share: deciding what may be replaced, and copying a tree.

use std::collections::{HashMap, HashSet};
use std::io::SeekFrom;

use sunaba_process::{Errno, Failure, OpenOptions, Process, Stream, stack};
use sunaba_text::quote::{self, always};
use sunaba_vfs::{Access, FileType, Metadata, Missing, path};

use super::backup::Backup;
use super::targets::{inside, is_same_name};
use crate::mode::permissions;
use crate::report::{Context, ask, report, reported};
use crate::walk::Follow;

const BLOCK_SIZE: u64 = 128 << 10;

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

fn identity(metadata: &Metadata) -> Identity {
    (metadata.device, metadata.inode)
}

pub(super) struct Copier<'p> {
    process: &'p Process,
    pub options: Options,
    /// Where each file with several names has been copied to.
    linked: HashMap<Identity, Vec<u8>>,
    /// The operands so far, and what was made of them.
    sources: HashSet<(Identity, Vec<u8>)>,
    made: HashSet<Vec<u8>>,
    /// The source directories that are being copied.
    ancestors: Vec<Metadata>,
    /// The outermost new directory of this operand, which must not be copied in turn, and what to say if it is met.
    first_directory: Option<(Metadata, String)>,
    buffer: Vec<u8>,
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
        let done = self.copy_entry(from, to)?;
        if done != Done::Skipped {
            self.made.insert(to.to_vec());
        }
        Ok(done)
    }

    fn is_moving(&self) -> bool {
        self.options.method == Method::Move
    }

    fn copy_entry(&mut self, from: &[u8], to: &[u8]) -> Result<Done, Failure> {
        stack::check()?;
        let (fs, depth) = (self.process.fs(), self.ancestors.len());
        let source = if self.options.follow.at(depth) { fs.metadata(from) } else { fs.symlink_metadata(from) };
        let job = Job { from, to, source: source.about("cannot stat", from)? };
        if job.source.is_dir() && !self.options.recursive {
            let hint = if self.process.name() == b"install" { "" } else { "-r not specified; " };
            return Err(Failure::new(format_args!("{hint}omitting directory {}", always(from))));
        }
        let is_plain_operand = depth == 0 && !job.source.is_dir() && self.options.backup.is_none();
        if is_plain_operand
            && !self.is_moving()
            && !self.sources.insert((identity(&job.source), path::basename(from).to_vec()))
        {
            self.process.warn(format_args!("warning: source file {} specified more than once", always(from)));
            return Ok(Done::Skipped);
        }
        if depth == 0 && job.source.is_dir() && !self.sources.insert((identity(&job.source), to.to_vec())) {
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

    /// With `-u`, a file that is new enough stays, but it is still one file with its source's other names.
    fn link_skipped(&mut self, job: &Job<'_>, target: &Metadata) -> Result<(), Failure> {
        let (options, fs) = (&self.options, self.process.fs());
        let is_current =
            options.only_newer && job.source.modified <= target.modified && options.overwrite == Overwrite::Always;
        if !is_current || !options.keep_links || self.is_moving() || !job.source.is_file() || job.source.links < 2 {
            return Ok(());
        }
        let first = self.linked.entry(identity(&job.source)).or_insert_with(|| job.to.to_vec());
        if fs.symlink_metadata(first).is_ok_and(|first| first.is_same_file(target)) {
            return Ok(());
        }
        fs.remove_file(job.to).and_then(|()| fs.hard_link(first, job.to)).between(
            "cannot create hard link",
            job.to,
            first,
        )
    }

    fn has_contents(&self, source: &Metadata) -> bool {
        source.is_file() || (self.options.read_special && !source.is_dir() && !source.is_symlink())
    }

    /// What is in the way. A link is followed only by a plain copy of contents.
    fn existing(&self, job: &Job<'_>) -> Result<Option<Metadata>, Failure> {
        let (options, fs) = (&self.options, self.process.fs());
        let replaces = options.method != Method::Copy || options.backup.is_some() || options.remove_destination;
        let follows = self.has_contents(&job.source) && !replaces;
        match if follows { fs.metadata(job.to) } else { fs.symlink_metadata(job.to) } {
            Err(Errno::ENOENT) => Ok(None),
            Err(Errno::ELOOP) if options.force => Ok(fs.symlink_metadata(job.to).ok()),
            found => found.about("cannot stat", job.to).map(Some),
        }
    }

    /// Whether going on would destroy the source.
    fn is_same_file(&self, job: &Job<'_>, target: &Metadata) -> bool {
        let (options, fs) = (&self.options, self.process.fs());
        if job.source.is_same_file(target) {
            let replaces = options.backup.is_some() || options.remove_destination;
            return options.method != Method::HardLink
                && (is_same_name(self.process, job.from, job.to)
                    || fs.symlink_metadata(job.from).is_ok_and(|link| link.is_symlink() && !target.is_symlink())
                    || !(replaces || (target.is_symlink() && !self.is_moving())));
        }
        // A link may take the place of another name of its file than the one that it leads to.
        let is_other_name = || {
            let real = fs.canonicalize(job.from, Missing::None);
            self.is_moving() && target.links > 1 && real.is_ok_and(|real| !is_same_name(self.process, &real, job.to))
        };
        let leads_to_target = || fs.metadata(job.from).is_ok_and(|file| file.is_same_file(target)) && !is_other_name();
        job.source.is_symlink() && !target.is_symlink() && options.backup.is_none() && leads_to_target()
    }

    fn may_replace(&self, job: &Job<'_>, target: &Metadata) -> Result<bool, Failure> {
        let (options, source) = (&self.options, &job.source);
        let (from, to) = (always(job.from), always(job.to));
        // What would be made is there already.
        let is_own_file = || self.process.fs().metadata(job.from).is_ok_and(|file| file.is_same_file(target));
        let is_done = match options.method {
            Method::HardLink => source.is_symlink() && is_own_file(),
            Method::Copy => {
                source.is_symlink() && source.is_same_file(target) && !is_same_name(self.process, job.from, job.to)
            }
            _ => false,
        };
        if is_done && options.backup.is_none() {
            return Ok(false);
        }
        if options.overwrite != Overwrite::Never && self.is_same_file(job, target) {
            return Err(Failure::new(format_args!("{from} and {to} are the same file")));
        }
        let outdated = options.only_newer && !source.is_dir() && source.modified <= target.modified;
        if outdated || ((self.is_moving() || !source.is_dir()) && !self.confirm(job.to, target)?) {
            return Ok(false);
        }
        let problem = match (source.is_dir(), target.is_dir()) {
            (true, false) | (false, true) if self.is_moving() && options.backup.is_some() => return Ok(true),
            (true, false) => format!("cannot overwrite non-directory {to} with directory {from}"),
            (false, true) => format!("cannot overwrite directory {to} with non-directory"),
            (false, false)
                if self.made.contains(job.to) && !options.backup.as_ref().is_some_and(Backup::is_numbered) =>
            {
                match self.process.fs().read_link(job.to) {
                    Ok(_) if !target.is_symlink() => format!("will not copy {from} through just-created symlink {to}"),
                    _ => format!("will not overwrite just-created {to} with {from}"),
                }
            }
            _ => return Ok(options.method != Method::HardLink || !source.is_same_file(target)),
        };
        Err(Failure::new(problem))
    }

    fn confirm(&self, to: &[u8], target: &Metadata) -> Result<bool, Errno> {
        let options = &self.options;
        if options.overwrite != Overwrite::Ask {
            return Ok(options.overwrite == Overwrite::Always);
        }
        let (name, mode) = (always(to), format!("{:04o}, {}", target.mode, permissions(target.mode)));
        let question = if target.is_symlink() || self.process.fs().access(to, Access::Write).is_ok() {
            format!("overwrite {name}?")
        } else if self.is_moving() || options.force || options.remove_destination {
            format!("replace {name}, overriding mode {})?", mode.replace(", ", " ("))
        } else {
            format!("unwritable {name} (mode {mode}); try anyway?")
        };
        ask(self.process, question)
    }

    fn back_up(&self, job: &Job<'_>, target: &Metadata) -> Result<Option<Vec<u8>>, Failure> {
        let Some(backup) = self.options.backup.as_ref().filter(|_| self.is_moving() || !target.is_dir()) else {
            return Ok(None);
        };
        if is_same_name(self.process, &backup.name(self.process, job.to), job.from) {
            let (to, from, verb) =
                (always(job.to), always(job.from), if self.is_moving() { "moved" } else { "copied" });
            return Err(Failure::new(format_args!("backing up {to} might destroy source;  {from} not {verb}")));
        }
        backup.make(self.process, job.to).map(Some)
    }

    /// Removes a destination that is to be replaced and not overwritten.
    fn remove_first(&self, job: &Job<'_>, target: &Metadata) -> Result<bool, Failure> {
        let options = &self.options;
        let is_special = options.follow == Follow::Never && !job.source.is_file();
        let wanted = options.remove_destination || (options.keep_links && target.links > 1) || is_special;
        if !wanted || target.is_dir() || self.is_moving() || (options.attributes_only && !options.remove_destination) {
            return Ok(false);
        }
        self.remove(job.to).map(|()| true)
    }

    fn remove(&self, file: &[u8]) -> Result<(), Failure> {
        self.process.fs().remove_file(file).about("cannot remove", file)?;
        if self.options.verbose { writeln!(self.process.stdout(), "removed {}", always(file)) } else { Ok(()) }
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
        if self.ancestors.iter().any(|above| above.is_same_file(source)) {
            return Err(Failure::new(format_args!("cannot copy cyclic symbolic link {}", always(job.from))));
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
        let crosses = self.ancestors.first().is_some_and(|root| root.device != source.device);
        let copied = if crosses && self.options.one_file_system { Ok(()) } else { self.copy_entries(job) };
        if !existed && mode != interim {
            fs.set_mode(job.to, mode & !self.process.umask).about("setting permissions for", job.to)?;
        }
        self.keep_attributes(job.to, source).and(copied)
    }

    fn copy_entries(&mut self, job: &Job<'_>) -> Result<(), Failure> {
        let entries = self.process.fs().read_dir(job.from).about("cannot access", job.from)?;
        self.ancestors.push(job.source);
        let status = entries.iter().try_fold(0, |status, entry| {
            let copied = self.copy_entry(&inside(job.from, &entry.name), &inside(job.to, &entry.name));
            report(self.process, copied.map(drop)).map(|failed| status | failed)
        });
        self.ancestors.pop();
        reported(status?)
    }

    fn copy_file(&mut self, job: &Job<'_>, existed: bool) -> Result<(), Failure> {
        let (fs, &Job { from, to, ref source }) = (self.process.fs(), job);
        let follows = self.options.follow.at(self.ancestors.len());
        let is_tracked = self.options.keep_links && (source.links > 1 || follows || self.is_moving());
        let earlier = self.linked.get(&identity(source)).filter(|_| is_tracked);
        let replaces = self.options.force || self.options.overwrite == Overwrite::Ask || earlier.is_some();
        let makes_link = matches!(self.options.method, Method::HardLink | Method::Symlink) || earlier.is_some();
        if self.is_moving() && earlier.is_some() && fs.symlink_metadata(to).is_ok()
            || existed && replaces && (makes_link || source.is_symlink())
        {
            fs.remove_file(to).about("cannot remove", to)?;
        }
        match (self.options.method, earlier) {
            (Method::Symlink, _) => {
                let parent = fs.metadata(path::dirname(to));
                if !path::is_absolute(from)
                    && parent.is_ok_and(|p| fs.metadata(b".").is_ok_and(|c| !c.is_same_file(&p)))
                {
                    let to = quote::if_needed(to);
                    return Err(Failure::new(format!(
                        "{to}: can make relative symbolic links only in current directory"
                    )));
                }
                return fs.symlink(from, to).between("cannot create symbolic link", to, from);
            }
            (Method::HardLink, _) => {
                return super::ln::hard_link(&fs, from, to, follows).between("cannot create hard link", to, from);
            }
            (_, Some(first)) => return fs.hard_link(first, to).between("cannot create hard link", to, first),
            _ if self.has_contents(source) => self.copy_contents(job, existed)?,
            _ if source.is_symlink() => {
                let target = fs.read_link(from).about("cannot read symbolic link", from)?;
                fs.symlink(&target, to).about("cannot create symbolic link", to)?;
            }
            _ if source.kind == FileType::Fifo => fs.create_fifo(to, source.mode).about("cannot create fifo", to)?,
            _ => return Err(Errno::EPERM).about("cannot create special file", to),
        }
        if is_tracked && source.inode != 0 {
            self.linked.insert(identity(source), to.to_vec());
        }
        self.keep_attributes(to, source)
    }

    fn copy_contents(&mut self, job: &Job<'_>, existed: bool) -> Result<(), Failure> {
        let (process, options, &Job { from, to, ref source }) = (self.process, &self.options, job);
        let input = process.open(from, &OpenOptions::READ);
        let input = input.context(|| format!("cannot open {} for reading", always(from)))?;
        if options.must_clone && !options.attributes_only {
            return Err(Errno::ENOTSUP).context(|| format!("failed to clone {} from {}", always(to), always(from)));
        }
        let mode = if options.default_mode { 0o666 } else { source.mode & 0o777 };
        if self.is_moving() {
            let draft =
                process.fs().draft(to, mode & !process.umask).context(|| match process.fs().symlink_metadata(to) {
                    Ok(_) => {
                        format!("inter-device move failed: {} to {}; unable to remove target", always(from), always(to))
                    }
                    Err(_) => format!("cannot create regular file {}", always(to)),
                })?;
            self.pump(job, &input, &process.draft_stream(&draft)?)?;
            return process.commit(draft).about("cannot create regular file", to);
        }
        let create = OpenOptions { mode, ..OpenOptions::CREATE_NEW };
        let overwrite = OpenOptions { truncate: !options.attributes_only, ..OpenOptions::WRITE };
        let output = match process.open(to, if existed { &overwrite } else { &create }) {
            Err(_) if existed && options.force => self.remove(to).map(|()| process.open(to, &create))?,
            Err(Errno::EEXIST) if process.env.get("POSIXLY_CORRECT").is_some() => {
                process.open(to, &OpenOptions { mode, ..overwrite })
            }
            Err(Errno::EEXIST) if process.fs().read_link(to).is_ok() => {
                return Err(Failure::new(format_args!("not writing through dangling symlink {}", always(to))));
            }
            Err(Errno::EISDIR) if to.ends_with(b"/") => Err(Errno::ENOTDIR),
            opened => opened,
        };
        let output = output.about("cannot create regular file", to)?;
        if options.attributes_only { Ok(()) } else { self.pump(job, &input, &output) }
    }

    fn pump(&mut self, job: &Job<'_>, input: &Stream, output: &Stream) -> Result<(), Failure> {
        let source = &job.source;
        let wanted = if source.is_file() { source.size.clamp(512, BLOCK_SIZE) } else { BLOCK_SIZE };
        self.buffer.resize(self.buffer.len().max(wanted as usize), 0);
        // Holes stay holes, so that the copy of a sparse file takes no more of the quota than it does.
        let is_sparse = source.blocks < source.size / 512 && output.metadata().is_ok_and(|file| file.is_file());
        let mut length = 0;
        while let count @ 1.. = input.read(&mut self.buffer).about("error reading", job.from)? {
            let block = &self.buffer[..count];
            length += count as u64;
            let is_hole = is_sparse && block[0] == 0 && block[1..] == block[..count - 1];
            if is_hole { output.seek(SeekFrom::Start(length)).map(drop) } else { output.write_all(block) }
                .about("error writing", job.to)?;
        }
        if is_sparse { output.handle().set_len(length).about("failed to extend", job.to) } else { Ok(()) }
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
