//! The default backend: the filesystem, the shell and the commands, put together inside this process.

mod catalog;
mod changes;
mod exec;
mod files;
mod handover;
mod ignored;
mod lasting_shell;
mod layout;
mod remarks;
mod state;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

pub use catalog::Switches;
pub use changes::Change;
pub use lasting_shell::LastingShell;
use parking_lot::RwLock;
use sunaba_backend::{
    Backend, Cancel, Capabilities, Capacity, DirEntry, Error, ErrorKind, Exec, FileWriter, Metadata, Output, Remove,
    Result, WriteOptions,
};
use sunaba_meter::Meter;
use sunaba_process::{Approver, Environment, Extension, HostProgram, Registry, System};
use sunaba_vfs::{Directory, Errno, FileSystem, HostFolder, Image, Missing, MountKind, path};

/// How long `close` waits for stopped calls to tidy up. One that takes longer can do no more I/O, and ends by itself.
const CLOSE_PATIENCE: Duration = Duration::from_millis(500);

/// What is mounted.
#[derive(Clone)]
pub enum Source {
    /// A folder of the host.
    Host {
        /// Its path.
        folder: PathBuf,
        /// Where writes go.
        kind: MountKind,
        /// The most that it may hold, in place of the sandbox's limit.
        max_bytes: Option<u64>,
    },
    /// A read-only directory that the embedder serves.
    Provided(Arc<dyn Directory>),
}

/// Something to mount, and where.
#[derive(Clone)]
pub struct Mount {
    /// An absolute path in the sandbox.
    pub target: String,
    /// What appears there.
    pub source: Source,
}

/// How to set up an [`InProcess`] backend.
pub struct Options {
    /// The absolute working directory, created if missing.
    pub cwd: String,
    /// Variables over the default ones.
    pub env: Vec<(String, String)>,
    /// The files to start with, in place of the usual few.
    pub image: Option<Image>,
    /// What to mount.
    pub mounts: Vec<Mount>,
    /// The optional engines that are on.
    pub switches: Switches,
    /// The embedder's own commands.
    pub programs: BTreeMap<Vec<u8>, HostProgram>,
    /// Asked before each command.
    pub approver: Option<Approver>,
    /// Settings of engines.
    pub extensions: Vec<Extension>,
    /// The memory of one call.
    pub max_memory_bytes: u64,
    /// The size of the files in memory.
    pub max_file_system_bytes: u64,
    /// Background jobs and pipeline stages at once.
    pub max_processes: usize,
}

/// A sandbox inside this process. A clone is the same sandbox.
#[derive(Clone)]
pub struct InProcess {
    system: Arc<System>,
    cwd: Arc<[u8]>,
    env: Environment,
    max_memory_bytes: u64,
    /// Gathered output and the logs of jobs. Each has its own limit, but they count towards the process's total.
    output_meter: Arc<Meter>,
    closing: Cancel,
    /// Read-locked by each call in flight, so that `close` can wait for them.
    calls: Arc<RwLock<()>>,
}

impl InProcess {
    /// Sets a sandbox up. Without mounts it does no I/O and starts no thread.
    pub fn new(options: Options) -> Result<Self> {
        // `sunaba_text` knows nothing of processes, yet a kill must stop a long search by regex or glob.
        sunaba_text::interrupt::set_check(|| sunaba_process::Task::current().is_some_and(|task| task.check().is_err()));
        // The limit is set after the layout is made, so that all of it is left for the caller's files.
        let fs = FileSystem::new(u64::MAX);
        layout::create(&fs, &options).map_err(|errno| Error::fs(errno.name(), "mkdir", &options.cwd))?;
        fs.quota().set_room(options.max_file_system_bytes);
        let registry = Arc::new(Registry::new(catalog::get(options.switches), options.programs));
        let mut system = System::new(fs, registry, options.max_processes).map_err(std::io::Error::from)?;
        (system.approver, system.extensions) = (options.approver, options.extensions);
        #[cfg(feature = "python")]
        sunaba_python::mount_library(&system).map_err(std::io::Error::from)?;

        let cwd: Arc<[u8]> = path::normalize(b"/", options.cwd.as_bytes()).into();
        let mut env = layout::environment(&cwd);
        options.env.into_iter().for_each(|(name, value)| env.set(name, value));
        let sandbox = Self {
            system: Arc::new(system),
            cwd,
            env,
            max_memory_bytes: options.max_memory_bytes,
            output_meter: Arc::new(Meter::new(u64::MAX)),
            closing: Cancel::new(),
            calls: Arc::default(),
        };
        // Mounts come first: an image may hold changes to an overlay, and the working directory may be inside one.
        options.mounts.into_iter().try_for_each(|mount| sandbox.mount(mount))?;
        options.image.iter().try_for_each(|image| sandbox.restore(image))?;
        sandbox.mkdir(&options.cwd, true)?;
        Ok(sandbox)
    }

    /// The files, the programs and the processes.
    pub fn system(&self) -> &System {
        &self.system
    }

    /// Adds a mount, or replaces the one at the same target.
    pub fn mount(&self, Mount { target, source }: Mount) -> Result<()> {
        let mounted = match source {
            Source::Provided(directory) => self.system.fs.mount_read_only(target.as_bytes(), directory),
            Source::Host { folder, kind, max_bytes } => {
                let opened = HostFolder::open(&folder).map_err(|error| {
                    let cause = Error::io(error, "mount", &folder.to_string_lossy());
                    let hint = "The source of a mount must be a folder that exists and that this process can read.";
                    Error { kind: ErrorKind::Validation, ..cause }.with_hint(hint)
                })?;
                self.system.fs.mount_host(target.as_bytes(), opened, kind, max_bytes)
            }
        };
        mounted.map_err(|errno| match errno {
            Errno::EINVAL => Error::validation(format!("cannot mount at {target:?}"))
                .with_hint("The target of a mount is an absolute path other than \"/\"."),
            _ => Error::fs(errno.name(), "mount", &target),
        })
    }
}

impl Backend for InProcess {
    fn capabilities(&self) -> Capabilities {
        Capabilities { isolated: true, ..Capabilities::default() }
    }

    fn exec(&self, exec: &Exec) -> Result<Output> {
        self.run_job(exec)
    }

    fn open_read(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        Ok(Box::new(self.reader(path)?))
    }

    fn open_write(&self, path: &str, options: WriteOptions) -> Result<Box<dyn FileWriter>> {
        Ok(Box::new(self.writer(path, options)?))
    }

    fn write_file(&self, path: &str, data: &[u8], options: WriteOptions) -> Result<()> {
        match options.mode {
            sunaba_backend::WriteMode::Truncate => self.overwrite(path, data, options.permissions),
            _ => std::io::Write::write_all(&mut self.writer(path, options)?, data)
                .map_err(|error| Error::io(error, "write", path)),
        }
    }

    fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.reader(path)?.read_whole(self.max_memory_bytes)
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        self.on_file("stat", path, |fs, path| fs.metadata(path)).map(files::describe)
    }

    fn lstat(&self, path: &str) -> Result<Metadata> {
        self.on_file("lstat", path, |fs, path| fs.symlink_metadata(path)).map(files::describe)
    }

    fn read_dir(&self, path: &str) -> Result<Vec<DirEntry>> {
        Ok(self.on_file("scandir", path, |fs, path| fs.read_dir(path))?.into_iter().map(files::entry).collect())
    }

    fn mkdir(&self, path: &str, recursive: bool) -> Result<()> {
        self.on_file(
            "mkdir",
            path,
            |fs, path| if recursive { fs.create_dir_all(path) } else { fs.create_dir(path, 0o777) },
        )
    }

    fn remove(&self, path: &str, options: Remove) -> Result<()> {
        match self.lstat(path) {
            Err(error) if options.force && error.kind == ErrorKind::NotFound => Ok(()),
            Ok(file) if file.kind == sunaba_backend::FileKind::Directory && !options.recursive => {
                Err(Error::fs("ERR_FS_EISDIR", "rm", path))
            }
            found => found.and_then(|_| self.on_file("rm", path, |fs, path| fs.remove_all(path))),
        }
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.on_file("rename", &format!("{from}' -> '{to}"), |fs, _| fs.rename(from.as_bytes(), to.as_bytes()))
    }

    fn chmod(&self, path: &str, mode: u32) -> Result<()> {
        self.on_file("chmod", path, |fs, path| fs.set_mode(path, mode))
    }

    fn symlink(&self, target: &str, path: &str) -> Result<()> {
        self.on_file("symlink", path, |fs, path| fs.symlink(target.as_bytes(), path))
    }

    fn read_link(&self, path: &str) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.on_file("readlink", path, |fs, path| fs.read_link(path))?).into_owned())
    }

    fn link(&self, existing: &str, path: &str) -> Result<()> {
        let names = format!("{existing}' -> '{path}");
        self.on_file("link", &names, |fs, _| fs.hard_link(existing.as_bytes(), path.as_bytes()))
    }

    fn real_path(&self, path: &str) -> Result<String> {
        let real = self.on_file("realpath", path, |fs, path| fs.canonicalize(path, Missing::None))?;
        Ok(String::from_utf8_lossy(&real).into_owned())
    }

    fn set_times(&self, path: &str, accessed: SystemTime, modified: SystemTime) -> Result<()> {
        self.on_file("utime", path, |fs, path| fs.set_times(path, Some(accessed.into()), Some(modified.into())))
    }

    fn capacity(&self, path: &str) -> Option<Capacity> {
        let (file, mount) = self.on_file("stat", path, |fs, path| Ok((fs.metadata(path)?, fs.mount_of(path)?))).ok()?;
        file.is_in_memory().then(|| Capacity { mount: mount.target, bytes: mount.quota.limit() })
    }

    fn close(&self) -> Result<()> {
        self.closing.cancel();
        drop(self.calls.try_write_for(CLOSE_PATIENCE));
        Ok(())
    }
}
