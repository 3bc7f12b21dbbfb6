//! Process trees and file modes on Windows.

use std::fs::{self, OpenOptions};
use std::io;
use std::os::windows::fs::FileTypeExt;
use std::os::windows::io::{AsHandle, AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null;

use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, INFINITE, WaitForSingleObject};

/// A process and all that it starts, in a job object that ends them even if this process dies.
pub(super) struct Tree {
    job: OwnedHandle,
    root: OwnedHandle,
}

impl Tree {
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        // SAFETY: both arguments may be null, and the result is null or a handle that nothing else owns.
        let job = unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null())) };
        let job = OwnedHandle::try_from(job).map_err(|_| io::Error::last_os_error())?;
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let (class, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: `limits` is the structure that this class takes, and `size` is its size.
        succeeded(unsafe { SetInformationJobObject(job.as_raw_handle(), class, (&raw const limits).cast(), size) })?;

        let mut child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
        // SAFETY: both handles are open.
        let assigned = succeeded(unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) });
        // A process that has already ended cannot be assigned, and need not be.
        let assigned = assigned.or_else(|error| child.try_wait()?.map(drop).ok_or(error));
        match assigned.and_then(|()| child.as_handle().try_clone_to_owned()) {
            Ok(root) => Ok((child, Self { job, root })),
            Err(error) => {
                let _ = child.kill();
                Err(error)
            }
        }
    }

    /// Blocks until the first process has ended.
    pub fn wait_for_root(&self) {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.root.as_raw_handle(), INFINITE) };
    }

    pub fn kill_group(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.job.as_raw_handle(), 1) };
    }

    pub fn kill_all(&self) {
        self.kill_group();
    }

    pub fn exit_code(status: ExitStatus) -> i32 {
        status.code().unwrap_or(1)
    }
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// With `/s`, cmd drops the outer quotes and reads the rest as typed. It does not know the usual `\"`.
pub(super) fn add_cmd_script(command: &mut Command, script: &str) {
    command.raw_arg(format!("\"{script}\""));
}

pub(super) fn set_create_mode(_options: &mut OpenOptions, _mode: u32) {}

/// As in Node, only the owner's write bit counts.
pub(super) fn chmod(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub(super) fn symlink(target: &str, path: &Path) -> io::Result<()> {
    let target = target.replace('/', "\\");
    if path.parent().is_some_and(|parent| parent.join(&target).is_dir()) {
        std::os::windows::fs::symlink_dir(target, path)
    } else {
        std::os::windows::fs::symlink_file(target, path)
    }
}

/// Without the `\\?\` before a drive, which shells do not take.
pub(super) fn real_path(path: &Path) -> io::Result<String> {
    let real = fs::canonicalize(path)?.to_string_lossy().into_owned();
    Ok(real.strip_prefix(r"\\?\").filter(|rest| rest.get(1..2) == Some(":")).unwrap_or(&real).to_owned())
}

pub(super) fn set_times(
    path: &Path,
    accessed: std::time::SystemTime,
    modified: std::time::SystemTime,
) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_WRITE_ATTRIBUTES: u32 = 0x100;
    /// Lets a directory be opened.
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    let file =
        OpenOptions::new().access_mode(FILE_WRITE_ATTRIBUTES).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)?;
    file.set_times(fs::FileTimes::new().set_accessed(accessed).set_modified(modified))
}

/// A link to a directory is removed as a directory.
pub(super) fn remove_file(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.file_type().is_symlink_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }
}
