//! git's lock files: `NAME.lock` is made exclusively, filled, and renamed over `NAME`.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use sunaba_process::{Handle, OpenOptions, Process, Stream};
use sunaba_vfs::Caller;

use crate::prelude::*;

/// A caller that is never killed, so that a stopped command can still take its files away.
struct Cleaner;

impl Caller for Cleaner {
    fn cwd(&self) -> &[u8] {
        b"/"
    }

    fn umask(&self) -> u32 {
        0
    }

    fn descriptors(&self) -> Vec<(u32, Handle)> {
        Vec::new()
    }

    fn check(&self) -> std::result::Result<(), Errno> {
        Ok(())
    }
}

pub fn even_if_killed(process: &Process) -> sunaba_vfs::Fs<'_> {
    process.system().fs.view(&Cleaner)
}

/// A path that no other process will choose, in this host process or in another.
pub fn unique_path(process: &Process, directory: &[u8], prefix: &str) -> Vec<u8> {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let (count, nanos) = (MADE.fetch_add(1, Ordering::Relaxed), sunaba_vfs::Timestamp::now().nanos);
    cat!(directory, "/", prefix, format!("{:x}-{count:x}-{nanos:x}", process.task().pid()))
}

/// A new file, which is removed unless it is given its final name.
pub struct Temporary {
    process: Rc<Process>,
    /// Absolute.
    pub path: Vec<u8>,
    is_kept: bool,
}

impl Temporary {
    /// Creates the file, and the directories above it.
    pub fn create(process: &Rc<Process>, path: Vec<u8>, mode: u32) -> std::result::Result<(Self, Stream), Errno> {
        let open = || process.fs().open_handle(&path, &OpenOptions { mode, read: true, ..OpenOptions::CREATE_NEW });
        let file = match open() {
            Err(Errno::ENOENT) => process.fs().create_dir_all(path::dirname(&path)).and_then(|()| open()),
            opened => opened,
        }?;
        Ok((Self { process: process.clone(), path, is_kept: false }, process.attach(file)))
    }

    pub fn rename(mut self, target: &[u8]) -> std::result::Result<(), Errno> {
        self.process.fs().rename(&self.path, target)?;
        self.is_kept = true;
        Ok(())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        if !self.is_kept {
            let _ = even_if_killed(&self.process).remove_file(&self.path);
        }
    }
}

pub struct Lock {
    file: Temporary,
    stream: Option<Stream>,
}

const BUSY: &str = ".\n\nAnother git process seems to be running in this repository, e.g.
an editor opened by 'git commit'. Please make sure all processes
are terminated then try again. If it still fails, a git process
may have crashed in this repository earlier:
remove the file manually to continue.";

impl Lock {
    /// Locks `target`, which is absolute, waiting up to `patience` milliseconds for another holder.
    pub fn new(process: &Rc<Process>, target: &[u8], mut patience: u64) -> Result<Self> {
        loop {
            match Temporary::create(process, cat!(target, ".lock"), 0o666) {
                Ok((file, stream)) => return Ok(Self { file, stream: Some(stream) }),
                Err(Errno::EEXIST) if patience > 0 => process.sleep(Duration::from_millis(10))?,
                Err(errno) => {
                    die!("Unable to create '", target, ".lock': ", errno, (errno == Errno::EEXIST).then_some(BUSY))
                }
            }
            patience = patience.saturating_sub(10);
        }
    }

    pub fn path(&self) -> &[u8] {
        &self.file.path
    }

    /// Sets the contents, and closes the file.
    pub fn fill(&mut self, data: &[u8]) -> Result {
        let written = match self.stream.take() {
            Some(stream) => stream.write_all(data),
            None => self.file.process.write_file(&self.file.path, data),
        };
        written.map_err(|errno| fatal!("unable to write '", self.file.path, "': ", errno))
    }

    /// Puts what [`fill`](Self::fill) wrote in the place of the locked file.
    pub fn finish(self) -> Result {
        let target = self.path()[..self.path().len() - ".lock".len()].to_vec();
        self.file.rename(&target).map_err(|errno| fatal!("unable to write '", target, "': ", errno))
    }

    pub fn commit(mut self, data: &[u8]) -> Result {
        self.fill(data)?;
        self.finish()
    }
}
