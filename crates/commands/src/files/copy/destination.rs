//! What to do about a file that is in the way.

use sunaba_process::{Errno, Failure};
use sunaba_text::quote::always;
use sunaba_vfs::walk::Follow;
use sunaba_vfs::{Access, Metadata, Missing};

use super::{Copier, Job, Method, Overwrite};
use crate::files::backup::Backup;
use crate::files::targets::is_same_name;
use crate::mode::permissions;
use crate::report::{Context, ask};

impl Copier<'_> {
    /// What is in the way. A link is followed only by a plain copy of contents.
    pub(super) fn existing(&self, job: &Job<'_>) -> Result<Option<Metadata>, Failure> {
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

    pub(super) fn may_replace(&self, job: &Job<'_>, target: &Metadata) -> Result<bool, Failure> {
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

    /// With `-u`, a file that is new enough stays, but it is still one file with its source's other names.
    pub(super) fn link_skipped(&mut self, job: &Job<'_>, target: &Metadata) -> Result<(), Failure> {
        let (options, fs) = (&self.options, self.process.fs());
        let is_current =
            options.only_newer && job.source.modified <= target.modified && options.overwrite == Overwrite::Always;
        if !is_current || !options.keep_links || self.is_moving() || !job.source.is_file() || job.source.links < 2 {
            return Ok(());
        }
        let Some(identity) = job.source.identity() else { return Ok(()) };
        let first = self.linked.entry(identity).or_insert_with(|| job.to.to_vec());
        if fs.symlink_metadata(first).is_ok_and(|first| first.is_same_file(target)) {
            return Ok(());
        }
        fs.remove_file(job.to).and_then(|()| fs.hard_link(first, job.to)).between(
            "cannot create hard link",
            job.to,
            first,
        )
    }

    pub(super) fn back_up(&self, job: &Job<'_>, target: &Metadata) -> Result<Option<Vec<u8>>, Failure> {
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
    pub(super) fn remove_first(&self, job: &Job<'_>, target: &Metadata) -> Result<bool, Failure> {
        let options = &self.options;
        let is_special = options.follow == Follow::Never && !job.source.is_file();
        let wanted = options.remove_destination || (options.keep_links && target.links > 1) || is_special;
        if !wanted || target.is_dir() || self.is_moving() || (options.attributes_only && !options.remove_destination) {
            return Ok(false);
        }
        self.remove(job.to).map(|()| true)
    }

    pub(super) fn remove(&self, file: &[u8]) -> Result<(), Failure> {
        self.process.fs().remove_file(file).about("cannot remove", file)?;
        if self.options.verbose { writeln!(self.process.stdout(), "removed {}", always(file)) } else { Ok(()) }
    }
}
