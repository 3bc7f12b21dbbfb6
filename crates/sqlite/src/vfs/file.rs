//! An open database, journal or temporary file, with its locks and its copy of the WAL index.

use sunaba_process::locks::{DatabaseLocks, INDEX_REGION_BYTES, IndexAccess};
use sunaba_process::{Errno, Handle, OpenOptions, Process};
use sunaba_wasm::View;

const OPEN_READONLY: i32 = 1;
const OPEN_READWRITE: i32 = 2;
const OPEN_CREATE: i32 = 4;
const OPEN_DELETEONCLOSE: i32 = 8;
const OPEN_EXCLUSIVE: i32 = 16;

const LOCK_SHARED: i32 = 1;
const INDEX_UNLOCK: i32 = 1;

const READONLY: i32 = 8;
const READONLY_CANTINIT: i32 = READONLY | 5 << 8;

/// A region of the WAL index that the guest has a copy of.
#[derive(Clone)]
struct Region {
    address: u32,
    /// The copy as it was at the last exchange, which tells what the guest has changed.
    shadow: Vec<u8>,
}

pub struct File {
    pub handle: Handle,
    pub locks: DatabaseLocks,
    path: Vec<u8>,
    level: i32,
    regions: Vec<Region>,
}

impl File {
    /// Opens a file as `flags` ask, or read-only if that is all that it allows, and says which.
    pub fn open(process: &Process, name: &[u8], flags: i32) -> Result<(Self, i32), Errno> {
        let fs = process.fs();
        let path =
            if name.is_empty() { format!("/tmp/sqlite_{:016x}", fastrand::u64(..)).into() } else { name.to_vec() };
        let options = OpenOptions {
            write: flags & OPEN_READWRITE != 0,
            create: flags & OPEN_CREATE != 0,
            exclusive: flags & OPEN_EXCLUSIVE != 0,
            mode: 0o644,
            ..OpenOptions::READ
        };
        let read_only = flags & !(OPEN_READWRITE | OPEN_CREATE) | OPEN_READONLY;
        let (handle, granted) = match fs.open_handle(&path, &options) {
            Err(Errno::EACCES | Errno::EROFS) => (fs.open_handle(&path, &OpenOptions::READ)?, read_only),
            handle => (handle?, flags),
        };
        if handle.metadata()?.is_dir() {
            return Err(Errno::EISDIR);
        }
        if flags & OPEN_DELETEONCLOSE != 0 {
            fs.remove_file(&path)?;
        }
        Ok((Self::new(process, handle, path)?, granted))
    }

    fn new(process: &Process, handle: Handle, path: Vec<u8>) -> Result<Self, Errno> {
        let locks = DatabaseLocks::new(process, handle.clone(), &path)?;
        Ok(Self { handle, locks, path, level: 0, regions: Vec::new() })
    }

    /// A reader's locks can be had twice; a writer's cannot.
    pub fn inherit(&self, child: &Process) -> Option<Self> {
        let mut file = Self::new(child, self.handle.clone(), self.path.clone()).ok()?;
        (self.level <= LOCK_SHARED && file.lock(self.level).ok()?).then_some(())?;
        if let Some(last) = self.regions.len().checked_sub(1) {
            file.locks.map_index(child, last, false).ok()?;
        }
        Some(Self { regions: self.regions.clone(), ..file })
    }

    pub fn lock(&mut self, level: i32) -> Result<bool, Errno> {
        let is_granted = self.locks.lock(level)?;
        if is_granted {
            self.level = self.level.max(level);
        }
        Ok(is_granted)
    }

    pub fn unlock(&mut self, level: i32) -> Result<(), Errno> {
        self.level = self.level.min(level);
        self.locks.unlock(level)
    }

    /// Has the guest's `address` stand for the next region. Gives whether that exists, and SQLite's code.
    pub fn map_index(
        &mut self,
        process: &Process,
        memory: View<'_>,
        address: u32,
        extend: bool,
    ) -> Result<(bool, i32), Errno> {
        let found = self.locks.map_index(process, self.regions.len(), extend)?;
        if found.present {
            let mut region = Region { address, shadow: vec![0; INDEX_REGION_BYTES] };
            region.exchange(&mut self.locks, self.regions.len(), memory)?;
            self.regions.push(region);
        }
        let code = match found.access {
            IndexAccess::ReadWrite => 0,
            IndexAccess::ReadOnly => READONLY,
            IndexAccess::Unreliable => READONLY_CANTINIT,
        };
        Ok((found.present, code))
    }

    /// The first region has the header, which must not be published before what it describes.
    pub fn exchange_index(&mut self, mut memory: View<'_>) -> Result<(), Errno> {
        let mut regions = self.regions.iter_mut().enumerate().rev();
        regions.try_for_each(|(number, region)| region.exchange(&mut self.locks, number, memory.again()))
    }

    pub fn lock_index(&mut self, memory: View<'_>, first: usize, count: usize, flags: i32) -> Result<bool, Errno> {
        if flags & INDEX_UNLOCK != 0 {
            let exchanged = self.exchange_index(memory);
            return self.locks.lock_index(first, count, flags).and(exchanged.map(|()| true));
        }
        let is_granted = self.locks.lock_index(first, count, flags)?;
        if is_granted {
            self.exchange_index(memory)?;
        }
        Ok(is_granted)
    }

    pub fn unmap_index(&mut self, process: &Process, remove: bool) {
        self.regions.clear();
        self.locks.unmap_index(process, remove);
    }
}

impl Region {
    fn exchange(&mut self, locks: &mut DatabaseLocks, number: usize, memory: View<'_>) -> Result<(), Errno> {
        locks.exchange_index(number, memory.bytes(self.address, INDEX_REGION_BYTES as u32)?, &mut self.shadow)
    }
}
