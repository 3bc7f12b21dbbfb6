//! Descriptors and clocks. The calls have the names and shapes of WASI preview 1.

use std::io::SeekFrom;
use std::task::Waker;

use sunaba_process::Errno;

use super::Result;
use crate::thread::Thread;

const NONBLOCK: u32 = 4;
const PROCESS_TIME: u32 = 2;
const THREAD_TIME: u32 = 3;
/// One call moves no more than this, so that a kill is noticed between calls.
const LARGEST_TRANSFER: u32 = 16 << 20;

impl Thread {
    /// The first buffer of a vector that has room. A short transfer is allowed, so the others can wait.
    fn first_buffer(&mut self, buffers: u32, count: u32) -> Result<(u32, u32)> {
        let vector = self.memory()?.bytes(buffers, count.checked_mul(8).ok_or(Errno::EINVAL)?)?;
        let mut pairs = vector.as_chunks::<4>().0.as_chunks::<2>().0.iter().map(|pair| pair.map(u32::from_le_bytes));
        Ok(pairs.find(|pair| pair[1] > 0).map_or((0, 0), |[address, length]| (address, length)))
    }

    fn write_count(&mut self, out: u32, count: usize) -> Result {
        self.memory()?.write(out, &(count as u32).to_le_bytes())
    }

    pub(super) fn fd_read(&mut self, fd: u32, buffers: u32, count: u32, out: u32) -> Result {
        let file = self.kernel().file(fd)?;
        let (address, length) = self.first_buffer(buffers, count)?;
        let length = length.min(LARGEST_TRANSFER);
        let read =
            self.transfer(fd, |thread, waker| file.poll_read(thread.memory()?.bytes(address, length)?, waker))?;
        self.write_count(out, read)
    }

    /// As on Linux, a blocking write returns only when all is written; unbuffered `print` relies on it.
    pub(super) fn fd_write(&mut self, fd: u32, buffers: u32, count: u32, out: u32) -> Result {
        let stream = self.kernel().process.stream(fd)?;
        let (address, length) = self.first_buffer(buffers, count)?;
        let mut done = 0;
        while done < length as usize {
            let write = |thread: &mut Self, waker: &Waker| {
                stream.poll_write(&thread.memory()?.bytes(address, length)?[done..], waker)
            };
            match self.transfer(fd, write) {
                Ok(written) => done += written,
                Err(errno) if done == 0 || errno == Errno::ECANCELED => return Err(errno),
                Err(_) => break,
            }
        }
        self.write_count(out, done)
    }

    pub(super) fn fd_pread(&mut self, fd: u32, buffers: u32, count: u32, offset: u64, out: u32) -> Result {
        let file = self.kernel().file(fd)?;
        let (address, length) = self.first_buffer(buffers, count)?;
        let read = file.read_at(self.memory()?.bytes(address, length.min(LARGEST_TRANSFER))?, offset)?;
        self.write_count(out, read)
    }

    pub(super) fn fd_pwrite(&mut self, fd: u32, buffers: u32, count: u32, offset: u64, out: u32) -> Result {
        let file = self.kernel().file(fd)?;
        let (address, length) = self.first_buffer(buffers, count)?;
        let length = length.min(LARGEST_TRANSFER);
        file.write_at(self.memory()?.bytes(address, length)?, offset)?;
        self.write_count(out, length as usize)
    }

    pub(super) fn fd_seek(&mut self, fd: u32, offset: i64, whence: u32, out: u32) -> Result {
        let target = match whence {
            0 => SeekFrom::Start(offset.try_into().map_err(|_| Errno::EINVAL)?),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::EINVAL),
        };
        let position = self.kernel().file(fd)?.seek(target)?;
        self.memory()?.write(out, &position.to_le_bytes())
    }

    /// Copies `fd` to `target`, or if that is negative to the lowest free number.
    pub(super) fn duplicate(&mut self, fd: u32, target: i32) -> Result<u32> {
        let mut kernel = self.kernel();
        let (file, details) = (kernel.file(fd)?, kernel.details(fd)?.clone());
        kernel.install(target.try_into().ok(), file, details)
    }

    pub(super) fn fd_close(&mut self, fd: u32) -> Result {
        self.kernel().close(fd)
    }

    pub(super) fn fd_sync(&mut self, fd: u32) -> Result {
        self.kernel().file(fd)?.sync()
    }

    pub(super) fn fd_filestat_set_size(&mut self, fd: u32, size: u64) -> Result {
        self.kernel().file(fd)?.set_len(size)
    }

    /// Only the flags mean anything: the kind is "unknown", and the file itself decides about rights.
    pub(super) fn fd_fdstat_get(&mut self, fd: u32, out: u32) -> Result {
        let flags = if self.kernel().details(fd)?.nonblocking { NONBLOCK } else { 0 };
        self.memory()?.write(out, [u64::from(flags) << 16, u64::MAX, u64::MAX].map(u64::to_le_bytes).as_flattened())
    }

    pub(super) fn fd_fdstat_set_flags(&mut self, fd: u32, flags: u32) -> Result {
        self.kernel().details(fd)?.nonblocking = flags & NONBLOCK != 0;
        Ok(())
    }

    pub(super) fn clock_time_get(&mut self, clock: u32, _precision: u64, out: u32) -> Result {
        let nanoseconds = match clock {
            PROCESS_TIME => (*self.interpreter.busy_time.lock() + self.this_turn()).as_nanos() as u64,
            THREAD_TIME => (self.busy_time + self.this_turn()).as_nanos() as u64,
            _ => sunaba_wasm::clock(&self.interpreter.task, clock),
        };
        self.memory()?.write(out, &nanoseconds.to_le_bytes())
    }

    pub(super) fn random_get(&mut self, out: u32, length: u32) -> Result {
        getrandom::fill(self.memory()?.bytes(out, length)?).map_err(|_| Errno::EIO)
    }

    pub(super) fn proc_exit(&mut self, code: u32) -> Result {
        self.interpreter.end(Ok(code as u8));
        Err(Errno::ECANCELED)
    }
}
