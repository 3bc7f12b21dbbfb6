//! `sync`.

use std::time::Duration;

use sunaba_process::{Command, Errno, Failure, Handle, OpenOptions, Opt, Outcome, Process};
use sunaba_vfs::walk::{Event, Follow};
use sunaba_vfs::{FileType, MountKind, Timestamp};

use crate::report::{Context, for_each_operand};

/// FAT rounds times to this.
const COARSEST_CLOCK: Duration = Duration::from_secs(2);

pub(super) const COMMAND: Command =
    Command::new("sync", "Wait until files have reached the disk.", "[OPTION] [FILE]...", run)
        .options(&[
            Opt::flag("d", "data", "wait for the contents only"),
            Opt::flag("f", "file-system", "wait for the mounts that hold the files"),
        ])
        .differences(&["Of a whole mount, only the files that have changed since the sandbox began are waited for."]);

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    if args.has("data") && args.has("file-system") {
        return Err(Failure::new("cannot specify both --data and --file-system"));
    }
    if args.operands.is_empty() {
        if args.has("data") {
            return Err(Failure::new("--data needs at least one argument"));
        }
        // Like the system call, this form reports no failure.
        let _ = sync_mounts(process, None);
        return Ok(0);
    }
    for_each_operand(process, &args.operands, |name| {
        let file = open(process, name).about("error opening", name)?;
        match file.metadata()? {
            found if args.has("file-system") => sync_mounts(process, Some(found.device)),
            found if found.kind == FileType::Fifo => Err(Errno::EINVAL),
            _ => file.sync(),
        }
        .about("error syncing", name)
    })
}

fn open(process: &Process, name: &[u8]) -> Result<Handle, Errno> {
    let writing = OpenOptions { truncate: false, create: false, ..OpenOptions::WRITE };
    let open = |options| process.fs().open_handle(name, options);
    open(&OpenOptions::READ).or_else(|errno| open(&writing).or(Err(errno)))
}

/// Syncs the writable host mounts, or the one on `device`, a file at a time. The system's own call would wait for all
/// that the host has written, and could not be stopped.
fn sync_mounts(process: &Process, device: Option<u64>) -> Result<(), Errno> {
    let age = process.system().uptime() + COARSEST_CLOCK;
    let (since, mut result) = (Timestamp::from_nanos(Timestamp::now().as_nanos() - age.as_nanos() as i128), Ok(()));
    for mount in process.system().fs.mounts().iter().filter(|mount| mount.kind == MountKind::ReadWrite) {
        let (mut walk, mut wanted) = (process.fs().walk(&mount.target, Follow::Never), device);
        while let Some(event) = walk.advance()? {
            let (Event::Visit, Ok(file)) = (event, walk.metadata()) else { continue };
            if *wanted.get_or_insert(file.device) != file.device {
                walk.prune();
            } else if file.is_file() && file.changed.max(file.modified) >= since {
                result = result.and(open(process, walk.path()).map_or(Ok(()), |file| file.sync()));
            }
        }
    }
    result
}
