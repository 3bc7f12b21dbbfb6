//! The host's half of the one VFS, which `guest/vfs.h` declares: files, locks and time, all of the running process.

mod file;

use std::collections::BTreeMap;
use std::time::Duration;

use sunaba_process::{Errno, Process};
use sunaba_vfs::{Access, Missing, Timestamp, path};
use sunaba_wasm::wasmtime::{self, Caller, Linker};
use sunaba_wasm::{Host, Seat, View, catch_up, parts};

use self::file::File;

const OK: i32 = 0;
const BUSY: i32 = 5;
const FULL: i32 = 13;
const CANTOPEN: i32 = 14;

/// The kinds of `SQLITE_IOERR`.
mod io_error {
    const fn kind(number: i32) -> i32 {
        10 | number << 8
    }
    pub const ANY: i32 = kind(0);
    pub const READ: i32 = kind(1);
    pub const SHORT_READ: i32 = kind(2);
    pub const WRITE: i32 = kind(3);
    pub const FSYNC: i32 = kind(4);
    pub const TRUNCATE: i32 = kind(6);
    pub const FSTAT: i32 = kind(7);
    pub const UNLOCK: i32 = kind(8);
    pub const DELETE: i32 = kind(10);
    pub const ACCESS: i32 = kind(13);
    pub const LOCK: i32 = kind(15);
    pub const SHMLOCK: i32 = kind(20);
    pub const SHMMAP: i32 = kind(21);
    pub const DELETE_NOENT: i32 = kind(23);
}

/// As many as a process has descriptors.
const MAX_FILES: usize = 1024;
const UNIX_EPOCH_IN_JULIAN_MILLISECONDS: i64 = 210_866_760_000_000;

/// One of SQLite's codes, or why there is none.
type Status = Result<i32, Errno>;

/// A guest that has SQLite in it.
pub trait Client: Host {
    /// Runs `work` on the guest's open databases and journals, and its process.
    fn with_files<T>(&mut self, work: impl FnOnce(&mut Files, &Process) -> T) -> T;

    /// Waits for a lock to become free. It may end early.
    fn pause(&mut self, duration: Duration) -> Result<(), Errno>;
}

/// The files that one guest's SQLite has open. Dropping them gives up their locks.
#[derive(Default)]
pub struct Files {
    open: BTreeMap<i32, File>,
    last_number: i32,
}

impl Files {
    /// The same files for a forked `child`, with locks of its own. A database that is being written is left out.
    pub fn inherit(&self, child: &Process) -> Self {
        let open = self.open.iter().filter_map(|(&number, file)| Some((number, file.inherit(child)?))).collect();
        Self { open, last_number: self.last_number }
    }
}

/// One import's view of its guest.
struct Call<'a> {
    memory: View<'a>,
    files: &'a mut Files,
    process: &'a Process,
}

/// Defines each import as the method of [`Call`] with its name, and says what SQLite gets if that fails.
macro_rules! define {
    ($linker:ident: $($name:ident($($argument:ident: $type:ty),*) else $failure:expr;)*) => {
        $($linker.func_wrap("sqlite", stringify!($name), |mut caller: Caller<'_, Seat<T>>, $($argument: $type),*| {
            caller.data().task().check()?;
            let (memory, client) = parts(&mut caller);
            code(client.with_files(|files, process| Call { memory, files, process }.$name($($argument),*)), $failure)
        })?;)*
    };
}

/// A killed process gets a trap, and leaves its journal for the next connection to roll back.
fn code(status: Status, failure: i32) -> wasmtime::Result<i32> {
    Ok(match status {
        Ok(code) => code,
        Err(errno @ Errno::ECANCELED) => return Err(errno.into()),
        // `open` returns a file's number and fails with -1, so `FULL` would be taken for a file.
        Err(Errno::ENOSPC) if failure > 0 => FULL,
        Err(_) => failure,
    })
}

/// Defines the imports of `guest/vfs.c`, but for `sandbox.local_time`.
pub fn define<T: Client>(linker: &mut Linker<Seat<T>>) -> wasmtime::Result<()> {
    define! { linker:
        open(path: u32, flags: i32, granted: u32) else -1;
        close(file: i32) else io_error::ANY;
        read(file: i32, buffer: u32, length: u32, offset: u64) else io_error::READ;
        write(file: i32, buffer: u32, length: u32, offset: u64) else io_error::WRITE;
        truncate(file: i32, size: u64) else io_error::TRUNCATE;
        sync(file: i32) else io_error::FSYNC;
        size(file: i32, out: u32) else io_error::FSTAT;
        lock(file: i32, level: i32) else io_error::LOCK;
        unlock(file: i32, level: i32) else io_error::UNLOCK;
        reserved(file: i32, out: u32) else io_error::LOCK;
        index_map(file: i32, extend: u32, copy: u32, mapped: u32) else io_error::SHMMAP;
        index_lock(file: i32, first: u32, count: u32, flags: i32) else io_error::SHMLOCK;
        index_barrier(file: i32) else io_error::SHMLOCK;
        index_unmap(file: i32, remove: u32) else io_error::ANY;
        remove(path: u32) else io_error::DELETE;
        access(path: u32, kind: u32, out: u32) else io_error::ACCESS;
        full_path(path: u32, room: u32, out: u32) else CANTOPEN;
        random(out: u32, length: u32) else io_error::ANY;
        now(out: u32) else io_error::ANY;
    }
    linker.func_wrap("sqlite", "sleep", |mut caller: Caller<'_, Seat<T>>, microseconds: u32| {
        caller.data_mut().state.pause(Duration::from_micros(microseconds.into()))?;
        // Another of Python's threads may have run meanwhile, and grown the memory.
        catch_up(&mut caller).map(|()| OK)
    })?;
    Ok(())
}

impl<'a> Call<'a> {
    fn file(self, number: i32) -> Result<(&'a mut File, View<'a>), Errno> {
        Ok((self.files.open.get_mut(&number).ok_or(Errno::EBADF)?, self.memory))
    }

    fn open(mut self, path: u32, flags: i32, granted: u32) -> Status {
        let number = self.files.last_number.checked_add(1).filter(|_| self.files.open.len() < MAX_FILES);
        let number = number.ok_or(Errno::EMFILE)?;
        let (file, flags) = File::open(self.process, &self.memory.again().path(path)?, flags)?;
        self.memory.write(granted, &flags.to_le_bytes())?;
        self.files.open.insert(number, file);
        self.files.last_number = number;
        Ok(number)
    }

    fn close(self, file: i32) -> Status {
        self.files.open.remove(&file);
        Ok(OK)
    }

    fn read(self, file: i32, buffer: u32, length: u32, offset: u64) -> Status {
        let (file, memory) = self.file(file)?;
        let (buffer, mut done) = (memory.bytes(buffer, length)?, 0);
        while done < buffer.len() {
            match file.handle.read_at(&mut buffer[done..], offset.saturating_add(done as u64))? {
                0 => {
                    // SQLite requires zeros in the rest after a short read, or it may corrupt the database.
                    buffer[done..].fill(0);
                    return Ok(io_error::SHORT_READ);
                }
                count => done += count,
            }
        }
        Ok(OK)
    }

    fn write(self, file: i32, buffer: u32, length: u32, offset: u64) -> Status {
        let (file, memory) = self.file(file)?;
        file.handle.write_at(memory.bytes(buffer, length)?, offset).map(|()| OK)
    }

    fn truncate(self, file: i32, size: u64) -> Status {
        self.file(file)?.0.handle.set_len(size).map(|()| OK)
    }

    fn sync(self, file: i32) -> Status {
        self.file(file)?.0.handle.sync().map(|()| OK)
    }

    fn size(self, file: i32, out: u32) -> Status {
        let (file, memory) = self.file(file)?;
        memory.write(out, &file.handle.metadata()?.size.to_le_bytes()).map(|()| OK)
    }

    fn lock(self, file: i32, level: i32) -> Status {
        self.file(file)?.0.lock(level).map(granted)
    }

    fn unlock(self, file: i32, level: i32) -> Status {
        self.file(file)?.0.unlock(level).map(|()| OK)
    }

    fn reserved(self, file: i32, out: u32) -> Status {
        let (file, memory) = self.file(file)?;
        answer(memory, out, file.locks.is_reserved()?)
    }

    fn index_map(self, file: i32, extend: u32, copy: u32, mapped: u32) -> Status {
        let process = self.process;
        let (file, mut memory) = self.file(file)?;
        match file.map_index(process, memory.again(), copy, extend != 0) {
            Ok((is_mapped, code)) => answer(memory, mapped, is_mapped).map(|_| code),
            Err(Errno::EAGAIN) => Ok(BUSY),
            Err(errno) => Err(errno),
        }
    }

    fn index_lock(self, file: i32, first: u32, count: u32, flags: i32) -> Status {
        let (file, memory) = self.file(file)?;
        file.lock_index(memory, first as usize, count as usize, flags).map(granted)
    }

    fn index_barrier(self, file: i32) -> Status {
        let (file, memory) = self.file(file)?;
        file.exchange_index(memory).map(|()| OK)
    }

    fn index_unmap(self, file: i32, remove: u32) -> Status {
        let process = self.process;
        self.file(file)?.0.unmap_index(process, remove != 0);
        Ok(OK)
    }

    fn remove(self, path: u32) -> Status {
        match self.process.fs().remove_file(&self.memory.path(path)?) {
            Err(Errno::ENOENT) => Ok(io_error::DELETE_NOENT),
            result => result.map(|()| OK),
        }
    }

    fn access(mut self, path: u32, kind: u32, out: u32) -> Status {
        const EXISTS: u32 = 0;
        let (fs, path) = (self.process.fs(), self.memory.again().path(path)?);
        let found = match kind {
            // An empty file counts as missing, as in SQLite's own VFS for Unix: an empty journal has nothing to undo.
            EXISTS => fs.metadata(&path).map(|file| file.size > 0),
            _ => fs.access(&path, Access::Write).map(|()| true),
        };
        // A killed process must not conclude that there is no journal to roll back.
        self.process.check()?;
        answer(self.memory, out, found == Ok(true))
    }

    /// Links are resolved so that every connection to a database finds the same journal.
    fn full_path(mut self, path: u32, room: u32, out: u32) -> Status {
        let (process, name) = (self.process, self.memory.again().path(path)?);
        let full = process.fs().canonicalize(&name, Missing::Last).unwrap_or_else(|_| path::join(process.cwd(), &name));
        if full.len() >= room as usize {
            return Ok(CANTOPEN);
        }
        self.memory.write(out, &[&full[..], b"\0"].concat()).map(|()| OK)
    }

    fn random(self, out: u32, length: u32) -> Status {
        getrandom::fill(self.memory.bytes(out, length)?).map(|()| OK).map_err(|_| Errno::EIO)
    }

    fn now(self, out: u32) -> Status {
        let now = UNIX_EPOCH_IN_JULIAN_MILLISECONDS + (Timestamp::now().as_nanos() / 1_000_000) as i64;
        self.memory.write(out, &now.to_le_bytes()).map(|()| OK)
    }
}

fn granted(is_granted: bool) -> i32 {
    if is_granted { OK } else { BUSY }
}

fn answer(memory: View<'_>, out: u32, flag: bool) -> Status {
    memory.write(out, &u32::from(flag).to_le_bytes()).map(|()| OK)
}
