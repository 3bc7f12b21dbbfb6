//! Process trees and file modes on Linux and macOS.

use std::collections::HashSet;
use std::ffi::CString;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::SystemTime;

use libc::pid_t;
use sunaba_vfs::Timestamp;

/// A process in a session of its own, and all that descend from it. Its id stays ours until the child is waited for,
/// so nothing may be killed after that.
pub(super) struct Tree(pid_t);

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // A session also takes away the terminal, where sudo and ssh would ask the operator for passwords.
        // SAFETY: setsid is async-signal-safe, and the closure touches no memory.
        unsafe { command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }) };
        let child = command.spawn()?;
        let tree = Self(child.id() as pid_t);
        Ok((child, tree))
    }

    /// Blocks until the first process has ended, without reaping it.
    pub fn wait_for_root(&self) {
        let mut info = std::mem::MaybeUninit::<libc::siginfo_t>::zeroed();
        // SAFETY: `info` is valid for writes of a siginfo_t.
        while unsafe {
            libc::waitid(libc::P_PID, self.0 as libc::id_t, info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT)
        } < 0
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }

    /// Kills the processes that stayed in the first one's group, which is nearly always all of them.
    pub fn kill_group(&self) {
        signal(-self.0, libc::SIGKILL);
    }

    /// Also kills those that made a group or a session of their own, as `timeout` and `setsid` do.
    pub fn kill_all(&self) {
        // Stop each before killing any: an orphan can no longer be traced to its parent.
        signal(-self.0, libc::SIGSTOP);
        let mut found = HashSet::from([self.0]);
        for _ in 0..64 {
            let before = found.len();
            for (pid, parent) in processes() {
                // SAFETY: getsid takes no pointers.
                let in_session = unsafe { libc::getsid(pid) } == self.0;
                if (in_session || found.contains(&parent)) && found.insert(pid) {
                    signal(pid, libc::SIGSTOP);
                }
            }
            if found.len() == before {
                break;
            }
        }
        self.kill_group();
        found.into_iter().for_each(|pid| signal(pid, libc::SIGKILL));
    }

    pub fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
    }
}

fn signal(pid: pid_t, signal: libc::c_int) {
    // SAFETY: kill takes no pointers. It fails only for a process that is gone or is not ours to end.
    unsafe { libc::kill(pid, signal) };
}

/// Each process with its parent.
fn processes() -> Vec<(pid_t, pid_t)> {
    if cfg!(target_os = "linux") {
        let parse = |entry: io::Result<fs::DirEntry>| {
            let pid = entry.ok()?.file_name().to_str()?.parse().ok()?;
            let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
            // The name, in parentheses, may hold anything. The state and the parent follow it.
            let parent = String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
            Some((pid, parent))
        };
        return fs::read_dir("/proc").into_iter().flatten().filter_map(parse).collect();
    }
    let table = Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let parse = |line: &str| {
        let (pid, parent) = line.trim().split_once(' ')?;
        Some((pid.parse().ok()?, parent.trim().parse().ok()?))
    };
    String::from_utf8_lossy(&table.map(|output| output.stdout).unwrap_or_default()).lines().filter_map(parse).collect()
}

pub(super) fn add_cmd_script(command: &mut Command, script: &str) {
    command.arg(script);
}

pub(super) fn set_create_mode(options: &mut OpenOptions, mode: u32) {
    options.mode(mode);
}

pub(super) fn chmod(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

pub(super) fn symlink(target: &str, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

pub(super) fn real_path(path: &Path) -> io::Result<String> {
    Ok(fs::canonicalize(path)?.to_string_lossy().into_owned())
}

/// By path, since closing a descriptor would drop the embedder's locks on the file.
pub(super) fn set_times(path: &Path, accessed: SystemTime, modified: SystemTime) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let times = [accessed, modified].map(Timestamp::from);
    let times = times.map(|time| libc::timespec { tv_sec: time.seconds as _, tv_nsec: time.nanos as _ });
    // SAFETY: the path is terminated, and `times` holds the two values that the call reads.
    let status = unsafe { libc::utimensat(libc::AT_FDCWD, path.as_ptr(), times.as_ptr(), 0) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}
