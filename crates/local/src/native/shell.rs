//! Which shell runs a script, and how it is told to.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use sunaba_backend::{Error, ErrorKind, Exec, Result, posix};

use super::sys;

/// A longer script goes into a file: Linux takes 128 KiB in one argument, and MSYS programs 8 KiB in all.
const MAX_INLINE_SCRIPT: usize = if cfg!(windows) { 4 << 10 } else { 64 << 10 };

/// The language that a shell speaks, which follows from its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShellKind {
    /// bash, sh and any shell that is not one of the others.
    Posix,
    /// `pwsh` or `powershell`.
    PowerShell,
    /// `cmd`.
    Cmd,
}

impl ShellKind {
    /// The name that JavaScript sees.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Posix => "posix",
            Self::PowerShell => "powershell",
            Self::Cmd => "cmd",
        }
    }

    fn of(shell: &str) -> Self {
        let name = shell.rsplit(['/', '\\']).next().unwrap_or(shell).to_lowercase();
        match [".exe", ".cmd", ".bat"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name) {
            "pwsh" | "powershell" => Self::PowerShell,
            "cmd" => Self::Cmd,
            _ => Self::Posix,
        }
    }
}

pub(super) struct Shell {
    pub path: PathBuf,
    pub kind: ShellKind,
}

impl Shell {
    pub fn find(chosen: Option<&str>) -> Result<Self> {
        // Never Git Bash by default: a bash.exe on PATH may be WSL's.
        let defaults = if cfg!(windows) { ["pwsh.exe", "powershell.exe"] } else { ["/bin/bash", "/bin/sh"] };
        let names = chosen.as_ref().map_or(&defaults[..], std::slice::from_ref);
        let found = names.iter().find_map(|name| Some(Self { path: locate(name)?, kind: ShellKind::of(name) }));
        found.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the shell '{}' was not found", names.join("' or '")))
                .with_hint("Set `shell` to the full path of a shell.")
        })
    }

    /// The command that runs `exec`, and a file that must last as long as it runs.
    pub fn command(&self, exec: &Exec) -> Result<(Command, Option<ScriptFile>)> {
        if self.kind != ShellKind::Posix && !exec.args.is_empty() {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format!("{} scripts cannot take `args`", self.kind.as_str()),
            )
            .with_hint("Pass the values in `env`."));
        }
        let mut command = Command::new(&self.path);
        let mut file = None;
        match self.kind {
            ShellKind::PowerShell => {
                let script = format!("[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); {}", exec.script);
                command.args(["-NoProfile", "-NonInteractive", "-Command", &script]);
            }
            ShellKind::Cmd => sys::add_cmd_script(command.args(["/d", "/s", "/c"]), &exec.script),
            ShellKind::Posix => {
                let script = if exec.script.len() > MAX_INLINE_SCRIPT {
                    let path = file.insert(ScriptFile::new(&exec.script)?).0.to_string_lossy();
                    format!(". {}", posix::quote(&path))
                } else if exec.script.starts_with(['-', '+']) {
                    format!(" {}", exec.script)
                } else {
                    exec.script.clone()
                };
                command.arg("-c").arg(script).arg(self.path.file_stem().unwrap_or_default()).args(&exec.args);
            }
        }
        Ok((command, file))
    }
}

fn locate(name: &str) -> Option<PathBuf> {
    let directories = if name.contains(std::path::is_separator) {
        vec![PathBuf::new()]
    } else {
        std::env::split_paths(&std::env::var_os("PATH")?).collect()
    };
    let spellings =
        |directory: &PathBuf| [name, &format!("{name}{}", std::env::consts::EXE_SUFFIX)].map(|n| directory.join(n));
    // Not `is_file`: the PowerShell of the Microsoft Store is a kind of link that cannot be followed.
    let exists = |path: &PathBuf| fs::symlink_metadata(path).is_ok_and(|found| !found.is_dir());
    std::path::absolute(directories.iter().flat_map(spellings).find(exists)?).ok()
}

/// A private temporary file, removed when dropped.
pub(super) struct ScriptFile(PathBuf);

impl ScriptFile {
    fn new(script: &str) -> Result<Self> {
        let path = std::env::temp_dir().join(format!("sunaba-{:016x}.sh", fastrand::u64(..)));
        let failed = |path: &Path, error| Error::io(error, "write", &path.to_string_lossy());
        let mut open = File::options();
        sys::set_create_mode(open.write(true).create_new(true), 0o600);
        let mut writer = open.open(&path).map_err(|error| failed(&path, error))?;
        let file = Self(path);
        writer.write_all(script.as_bytes()).map_err(|error| failed(&file.0, error))?;
        Ok(file)
    }
}

impl Drop for ScriptFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// `D:/x` for Git Bash's `/d/x` and for `/D:/x`.
pub(super) fn drive_path(path: &str) -> Option<String> {
    let rest = path.strip_prefix('/')?;
    let (drive, rest) = rest.split_once('/').unwrap_or((rest, ""));
    match drive.as_bytes() {
        [letter] | [letter, b':'] if letter.is_ascii_alphabetic() => {
            Some(format!("{}:/{rest}", letter.to_ascii_uppercase() as char))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kind_follows_from_the_name() {
        assert_eq!(ShellKind::of(r"C:\Program Files\PowerShell\7\PWSH.EXE"), ShellKind::PowerShell);
        assert_eq!(ShellKind::of("cmd"), ShellKind::Cmd);
        assert_eq!(ShellKind::of("C:/cmd/Git/bin/bash.exe"), ShellKind::Posix);
    }

    #[test]
    fn git_bash_paths_name_drives() {
        assert_eq!(drive_path("/d/x/y").as_deref(), Some("D:/x/y"));
        assert_eq!(drive_path("/D:/x").as_deref(), Some("D:/x"));
        assert_eq!(drive_path("/c").as_deref(), Some("C:/"));
        assert_eq!([drive_path("/dev/null"), drive_path("d/x"), drive_path("/1/x")], [None, None, None]);
    }
}
