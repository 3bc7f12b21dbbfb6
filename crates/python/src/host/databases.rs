//! The locks and WAL index of the guest's SQLite, in the table that the sqlite3 command uses too.

use sunaba_process::Errno;
use sunaba_sqlite::{INDEX_REGION_BYTES, Locks};

use super::Result;
use crate::thread::Thread;

impl Thread {
    fn with_locks<T>(&mut self, fd: u32, work: impl FnOnce(&mut Locks) -> T) -> Result<T> {
        let mut kernel = self.kernel();
        if kernel.details(fd)?.database.is_none() {
            kernel.details(fd)?.database = Some(Locks::new(kernel.lock_key(fd)?));
        }
        kernel.details(fd)?.database.as_mut().map(work).ok_or(Errno::EBADF)
    }

    pub(super) fn database_lock(&mut self, fd: u32, level: i32) -> Result<bool> {
        self.with_locks(fd, |locks| locks.lock(level))
    }

    pub(super) fn database_unlock(&mut self, fd: u32, level: i32) -> Result<bool> {
        self.with_locks(fd, |locks| locks.unlock(level)).map(|()| true)
    }

    pub(super) fn database_reserved(&mut self, fd: u32) -> Result<bool> {
        self.with_locks(fd, |locks| locks.is_reserved())
    }

    pub(super) fn index_map(&mut self, fd: u32, region: u32, extend: u32) -> Result<bool> {
        self.interpreter.task.reserve(region as usize * INDEX_REGION_BYTES)?;
        self.with_locks(fd, |locks| locks.map_index(region as usize, extend != 0).is_some())
    }

    pub(super) fn index_exchange(&mut self, fd: u32, region: u32, copy: u32, shadow: u32) -> Result {
        let interpreter = self.interpreter.clone();
        let mut kernel = interpreter.kernel.lock();
        let [copy, shadow] = self.memory()?.pair([copy, shadow], INDEX_REGION_BYTES)?;
        kernel.details(fd)?.database.as_mut().ok_or(Errno::EINVAL)?.exchange_index(region as usize, copy, shadow);
        Ok(())
    }

    pub(super) fn index_lock(&mut self, fd: u32, first: u32, count: u32, flags: i32) -> Result<bool> {
        self.with_locks(fd, |locks| locks.lock_index(first as usize, count as usize, flags))
    }

    pub(super) fn index_unmap(&mut self, fd: u32) -> Result {
        self.with_locks(fd, Locks::unmap_index)
    }
}
