//! The host's own shell and files behind the [`Backend`] interface. **Nothing here is isolated**: a script can do
//! whatever the user who runs this process can.
#![expect(clippy::disallowed_methods, clippy::disallowed_types, reason = "this backend is the host")]

mod call;
mod shell;
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(windows), path = "unix.rs")]
mod sys;

use std::ffi::OsString;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use parking_lot::RwLock;
use shell::Shell;
pub use shell::ShellKind;
use sunaba_backend::{
    Backend, Cancel, Capabilities, DirEntry, Error, Exec, FileWriter, Metadata, Output, Remove, Result, WriteMode,
    WriteOptions,
};
use sunaba_vfs::{AmbientFile, OpenOptions};

/// The host's variables that scripts always get: what programs need to start, and none that holds a secret.
pub const PASSED_VARIABLES: &[&str] = &[
    "HOME",
    "LANG",
    "LANGUAGE",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TERM",
    "TMPDIR",
    "TZ",
    "USER",
    // Windows
    "ALLUSERSPROFILE",
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "NUMBER_OF_PROCESSORS",
    "OS",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "PROGRAMFILES(X86)",
    "PSMODULEPATH",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];

/// Which of the host's variables scripts get.
#[derive(Clone, Debug)]
pub enum InheritEnv {
    /// [`PASSED_VARIABLES`] and these.
    Also(Vec<String>),
    /// All of them, secrets included.
    All,
}

impl Default for InheritEnv {
    fn default() -> Self {
        Self::Also(Vec::new())
    }
}

/// How to set up a [`Native`] backend.
#[derive(Clone, Debug, Default)]
pub struct NativeOptions {
    /// The shell's path or name. The default is `/bin/bash`, else `/bin/sh`; on Windows `pwsh.exe`, else
    /// `powershell.exe`.
    pub shell: Option<String>,
    /// The working directory, created if missing. The default is this process's.
    pub cwd: Option<PathBuf>,
    /// Variables over the inherited ones.
    pub env: Vec<(String, String)>,
    /// Which of the host's variables scripts get.
    pub inherit_env: InheritEnv,
}

/// The host as a backend.
pub struct Native {
    shell: Shell,
    cwd: PathBuf,
    env: Vec<(OsString, OsString)>,
    /// Where a POSIX shell on Windows keeps `/tmp`.
    shell_tmp: OnceLock<Option<String>>,
    closing: Cancel,
    /// Read-locked by each call in flight, so that `close` can wait for them.
    calls: RwLock<()>,
}

impl Native {
    /// Finds the shell and makes the working directory.
    pub fn new(options: NativeOptions) -> Result<Self> {
        let cwd = std::path::absolute(options.cwd.as_deref().unwrap_or(Path::new(".")))?;
        fs::create_dir_all(&cwd).map_err(|error| Error::io(error, "mkdir", &cwd.to_string_lossy()))?;
        let inherited = std::env::vars_os().filter(|(name, _)| options.inherit_env.includes(&name.to_string_lossy()));
        let env = inherited.chain(options.env.into_iter().map(|(name, value)| (name.into(), value.into()))).collect();
        let shell = Shell::find(options.shell.as_deref().filter(|shell| !shell.is_empty()))?;
        Ok(Self { shell, cwd, env, shell_tmp: OnceLock::new(), closing: Cancel::new(), calls: RwLock::new(()) })
    }

    /// The shell that runs scripts.
    pub fn shell_path(&self) -> &Path {
        &self.shell.path
    }

    /// The language of that shell.
    pub fn shell_kind(&self) -> ShellKind {
        self.shell.kind
    }

    /// The absolute working directory.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    fn resolve(&self, path: &str) -> PathBuf {
        if !cfg!(windows) {
            return self.cwd.join(path);
        }
        let in_tmp = path.strip_prefix("/tmp").filter(|rest| rest.is_empty() || rest.starts_with('/'));
        let mapped = in_tmp.and_then(|rest| Some(format!("{}{rest}", self.shell_tmp()?)));
        self.cwd.join(mapped.or_else(|| shell::drive_path(path)).as_deref().unwrap_or(path))
    }

    fn shell_tmp(&self) -> Option<&str> {
        let probe = || {
            let exec = Exec { timeout: Some(Duration::from_secs(5)), ..Exec::new("cd /tmp && pwd -W") };
            let answer = String::from_utf8(self.exec(&exec).ok()?.stdout).ok()?;
            shell::drive_path(&format!("/{}", answer.trim()))
        };
        self.shell_tmp.get_or_init(|| (self.shell.kind == ShellKind::Posix).then(probe).flatten()).as_deref()
    }

    fn on_file<T>(&self, call: &str, path: &str, act: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
        if self.closing.is_cancelled() {
            return Err(Error::closed());
        }
        // Joined to the working directory, an empty path would mean that directory.
        if path.is_empty() {
            return Err(Error::fs("ENOENT", call, path));
        }
        act(&self.resolve(path)).map_err(|error| Error::io(error, call, path))
    }
}

impl InheritEnv {
    fn includes(&self, name: &str) -> bool {
        let same = |other: &str| if cfg!(windows) { name.eq_ignore_ascii_case(other) } else { name == other };
        match self {
            Self::All => true,
            Self::Also(names) => PASSED_VARIABLES.iter().copied().chain(names.iter().map(String::as_str)).any(same),
        }
    }
}

impl Backend for Native {
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    fn exec(&self, exec: &Exec) -> Result<Output> {
        let _call = self.calls.read_recursive();
        exec.check_for_process()?;
        let cwd = self.on_file("chdir", exec.cwd.as_deref().unwrap_or("."), |path| {
            if fs::metadata(path)?.is_dir() {
                std::path::absolute(path)
            } else {
                Err(io::ErrorKind::NotADirectory.into())
            }
        })?;
        let (mut command, _script_file) = self.shell.command(exec)?;
        command.current_dir(cwd).env_clear().envs(self.env.iter().cloned()).envs(exec.env.iter().cloned());
        call::run(command, exec, &self.closing)
    }

    fn open_read(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        self.on_file("open", path, |path| {
            if path.is_dir() {
                Err(io::ErrorKind::IsADirectory.into())
            } else {
                Ok(Box::new(AmbientFile::open(path, &OpenOptions::READ)?) as _)
            }
        })
    }

    fn open_write(&self, path: &str, options: WriteOptions) -> Result<Box<dyn FileWriter>> {
        let base = match options.mode {
            WriteMode::Truncate => OpenOptions::WRITE,
            WriteMode::Append => OpenOptions::APPEND,
            WriteMode::CreateNew => OpenOptions::CREATE_NEW,
        };
        let open = OpenOptions { mode: options.permissions.unwrap_or(base.mode), ..base };
        self.on_file("open", path, |path| Ok(Box::new(HostFile(AmbientFile::open(path, &open)?)) as _))
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        self.on_file("stat", path, |path| Ok(Metadata::from(&fs::metadata(path)?)))
    }

    fn lstat(&self, path: &str) -> Result<Metadata> {
        self.on_file("lstat", path, |path| Ok(Metadata::from(&fs::symlink_metadata(path)?)))
    }

    fn read_dir(&self, path: &str) -> Result<Vec<DirEntry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok(DirEntry { name: entry.file_name().to_string_lossy().into_owned(), kind: entry.file_type()?.into() })
        };
        let mut entries: Vec<DirEntry> =
            self.on_file("scandir", path, |path| fs::read_dir(path)?.map(describe).collect())?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    fn mkdir(&self, path: &str, recursive: bool) -> Result<()> {
        self.on_file("mkdir", path, |path| fs::DirBuilder::new().recursive(recursive).create(path))
    }

    fn remove(&self, path: &str, options: Remove) -> Result<()> {
        let result = self.on_file("rm", path, |host_path| match fs::symlink_metadata(host_path)?.is_dir() {
            true if options.recursive => fs::remove_dir_all(host_path),
            true => Err(Error::fs("ERR_FS_EISDIR", "rm", path).into()),
            false => sys::remove_file(host_path),
        });
        result.or_else(|error| if options.force && error.code == Some("ENOENT") { Ok(()) } else { Err(error) })
    }

    fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.on_file("rename", from, |from| fs::rename(from, self.resolve(to)))
    }

    fn chmod(&self, path: &str, mode: u32) -> Result<()> {
        self.on_file("chmod", path, |path| sys::chmod(path, mode))
    }

    fn symlink(&self, target: &str, path: &str) -> Result<()> {
        self.on_file("symlink", path, |path| sys::symlink(target, path))
    }

    fn read_link(&self, path: &str) -> Result<String> {
        self.on_file("readlink", path, |path| Ok(fs::read_link(path)?.to_string_lossy().into_owned()))
    }

    fn link(&self, existing: &str, path: &str) -> Result<()> {
        self.on_file("link", path, |path| fs::hard_link(self.resolve(existing), path))
    }

    fn real_path(&self, path: &str) -> Result<String> {
        self.on_file("realpath", path, sys::real_path)
    }

    fn set_times(&self, path: &str, accessed: SystemTime, modified: SystemTime) -> Result<()> {
        self.on_file("utime", path, |path| sys::set_times(path, accessed, modified))
    }

    fn close(&self) -> Result<()> {
        self.closing.cancel();
        drop(self.calls.write());
        Ok(())
    }
}

struct HostFile(AmbientFile);

impl Write for HostFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl FileWriter for HostFile {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}
