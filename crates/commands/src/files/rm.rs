//! `rm`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::quote::always;
use sunaba_vfs::walk::{Event, Follow, Walk};
use sunaba_vfs::{Access, FileType, path};

use super::stat::kind_name;
use crate::report::{Context, ask, for_each_operand, report, reported};

pub(super) const COMMAND: Command = Command::new("rm", "Remove files and directories.", "[OPTION]... [FILE]...", run)
    .options(&[
        Opt::flag("f", "force", "never ask, and say nothing of missing files"),
        Opt::flag("i", "", "ask before each removal"),
        Opt::flag("I", "", "ask once, if recursive or given more than three files"),
        Opt::optional("", "interactive", "WHEN", "ask never, once or always"),
        Opt::flag("", "one-file-system", "do not enter other mounts"),
        Opt::flag("", "no-preserve-root", "allow removing /"),
        Opt::optional("", "preserve-root", "all", "refuse / (the default); with all, any mount point"),
        Opt::flag("rR", "recursive", "remove directories and what they hold"),
        Opt::flag("d", "dir", "remove empty directories"),
        Opt::flag("v", "verbose", "print each removal"),
    ]);

#[derive(Clone, Copy, PartialEq)]
enum Asking {
    Never,
    Once,
    Always,
}

pub(super) struct Remover<'p> {
    pub process: &'p Process,
    pub recursive: bool,
    pub empty_directories: bool,
    pub ignore_missing: bool,
    pub interactive: bool,
    pub one_file_system: bool,
    pub verbose: bool,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    let mut remover = Remover::new(process);
    let (mut asking, mut preserve_root, mut preserve_mounts) = (Asking::Never, true, false);
    for option in &args.options {
        match option.name {
            "force" => (asking, remover.ignore_missing) = (Asking::Never, true),
            "i" => asking = Asking::Always,
            "I" => asking = Asking::Once,
            "interactive" if option.value.is_none() => asking = Asking::Always,
            "interactive" => {
                use Asking::{Always, Never, Once};
                let words = [
                    ("never", Never),
                    ("no", Never),
                    ("none", Never),
                    ("once", Once),
                    ("always", Always),
                    ("yes", Always),
                ];
                asking = option.choose(&words)?;
            }
            "one-file-system" => remover.one_file_system = true,
            "no-preserve-root" if !process.args().iter().any(|arg| arg == b"--no-preserve-root") => {
                return Err(Failure::new("you may not abbreviate the --no-preserve-root option"));
            }
            "no-preserve-root" => preserve_root = false,
            "preserve-root" => {
                preserve_root = true;
                preserve_mounts |= option.value.is_some() && option.choose(&[("all", true)])?;
            }
            "recursive" => remover.recursive = true,
            "dir" => remover.empty_directories = true,
            _ => remover.verbose = true,
        }
        remover.ignore_missing &= asking == Asking::Never;
    }
    remover.interactive = asking == Asking::Always;
    let count = args.operands.len();
    if count == 0 && remover.ignore_missing {
        return Ok(0);
    }
    if asking == Asking::Once && count > 0 && (remover.recursive || count > 3) {
        let (plural, how) = (if count == 1 { "" } else { "s" }, if remover.recursive { " recursively" } else { "" });
        if !ask(process, format_args!("remove {count} argument{plural}{how}?"))? {
            return Ok(0);
        }
    }
    for_each_operand(process, &args.operands, |file| {
        // Of several slashes at the end, one is kept.
        let file =
            if file.len() > 2 { &file[..file.len().min(path::trim_trailing_slashes(file).len() + 1)] } else { file };
        let fs = process.fs();
        if let (true, Ok(metadata)) = (remover.recursive, fs.symlink_metadata(file)) {
            if matches!(path::basename(file), b"." | b"..") {
                return Err(Failure::new(format!(
                    "refusing to remove '.' or '..' directory: skipping {}",
                    always(file)
                )));
            }
            if preserve_root {
                super::refuse_root(process, file, &metadata)?;
            }
            if preserve_mounts && fs.metadata(&path::join(file, b"..")).is_ok_and(|up| up.device != metadata.device) {
                process.warn(format_args!("skipping {}, since it's on a different device", always(file)));
                return Err(Failure::new("and --preserve-root=all is in effect"));
            }
        }
        remover.remove(file)
    })
}

impl<'p> Remover<'p> {
    pub fn new(process: &'p Process) -> Self {
        let (recursive, empty_directories, ignore_missing, interactive, one_file_system, verbose) = Default::default();
        Self { process, recursive, empty_directories, ignore_missing, interactive, one_file_system, verbose }
    }

    pub fn remove(&self, root: &[u8]) -> Result<(), Failure> {
        let mut walk = self.process.fs().walk(root, Follow::Never);
        let (mut status, mut device) = (0, None);
        // The directories above this depth hold something that stays, so they stay too, with no more said.
        let mut kept_depth = 0;
        while let Some(event) = walk.advance()? {
            let depth = walk.depth();
            let gone = match event {
                Event::Visit if walk.is_dir() => {
                    kept_depth = kept_depth.min(depth);
                    self.enter(&mut walk, &mut device)
                }
                Event::Leave if depth < kept_depth => Ok(false),
                // As in GNU's, a file that the user chose to keep does not excuse its directory.
                Event::Visit | Event::Leave => self.unlink(&walk).map(|()| true),
                Event::Unreadable(errno) => {
                    walk.prune();
                    self.unlink(&walk).or(Err(errno).about("cannot remove", walk.path())).map(|()| true)
                }
                Event::Failed(errno) => self.complain(Err(errno), walk.path()).map(|()| true),
                Event::Loop(_) => Ok(true),
            };
            if !matches!(gone, Ok(true)) {
                kept_depth = depth;
            }
            status |= report(self.process, gone.map(drop))?;
        }
        reported(status)
    }

    /// Decides whether to go into a directory.
    fn enter(&self, walk: &mut Walk<'_>, device: &mut Option<u64>) -> Result<bool, Failure> {
        let is_empty = || self.process.fs().read_dir(walk.path()).is_ok_and(|entries| entries.is_empty());
        let elsewhere = |file: sunaba_vfs::Metadata| *device.get_or_insert(file.device) != file.device;
        let verdict = if !(self.recursive || self.empty_directories && is_empty()) {
            Err(if self.empty_directories { Errno::ENOTEMPTY } else { Errno::EISDIR })
                .about("cannot remove", walk.path())
        } else if self.one_file_system && walk.metadata().is_ok_and(elsewhere) {
            Err(Failure::new(format_args!("skipping {}, since it's on a different device", always(walk.path()))))
        } else if self.interactive && !is_empty() {
            self.confirm("descend into", walk)
        } else {
            Ok(true)
        };
        if !matches!(verdict, Ok(true)) {
            walk.prune();
        }
        verdict
    }

    fn confirm(&self, verb: &str, walk: &Walk<'_>) -> Result<bool, Failure> {
        let (file, metadata) = (walk.path(), walk.metadata().about("cannot remove", walk.path())?);
        let is_protected = walk.kind() != FileType::Symlink && self.process.fs().access(file, Access::Write).is_err();
        let protected = if is_protected { "write-protected " } else { "" };
        Ok(ask(self.process, format_args!("{verb} {protected}{} {}?", kind_name(&metadata), always(file)))?)
    }

    fn unlink(&self, walk: &Walk<'_>) -> Result<(), Failure> {
        if self.interactive && !self.confirm("remove", walk)? {
            return Ok(());
        }
        let (fs, file) = (self.process.fs(), walk.path());
        let removed = if walk.is_dir() { fs.remove_dir(file) } else { fs.remove_file(file) };
        if self.verbose && removed.is_ok() {
            writeln!(
                self.process.stdout(),
                "removed {}{}",
                if walk.is_dir() { "directory " } else { "" },
                always(file)
            )?;
        }
        self.complain(removed, file)
    }

    fn complain(&self, result: Result<(), Errno>, file: &[u8]) -> Result<(), Failure> {
        match result {
            Err(Errno::ENOENT | Errno::ENOTDIR) if self.ignore_missing => Ok(()),
            other => other.about("cannot remove", file),
        }
    }
}
