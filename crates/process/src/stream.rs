//! Blocking, cancellable I/O on an open file.

use std::io::{self, SeekFrom};
use std::sync::Arc;
use std::task::{Poll, Waker};

use sunaba_vfs::{Metadata, OpenFile};

use crate::{Errno, Handle, Signal, Task};

/// Large writes go in pieces of this size, so that a kill is noticed between them.
const MAX_WRITE: usize = 1 << 20;

/// An open file in the hands of a process. It has no buffer, and implements `Read`, `Write` and `Seek` for libraries.
#[derive(Clone)]
pub struct Stream {
    file: Handle,
    task: Arc<Task>,
}

fn poll_write(file: &dyn OpenFile, task: &Task, data: &[u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
    let written = file.poll_write(&data[..data.len().min(MAX_WRITE)], waker);
    if written == Poll::Ready(Err(Errno::EPIPE)) {
        task.signal(Signal::PIPE);
    }
    written
}

/// Writes `data`, moving its start past what has been written.
pub(crate) fn write_from(file: &dyn OpenFile, task: &Arc<Task>, data: &mut &[u8]) -> Result<(), Errno> {
    while !data.is_empty() {
        *data = &data[task.wait(|waker| poll_write(file, task, data, waker))??..];
    }
    Ok(())
}

pub(crate) fn write_all(file: &dyn OpenFile, task: &Arc<Task>, mut data: &[u8]) -> Result<(), Errno> {
    write_from(file, task, &mut data)
}

impl Stream {
    pub(crate) fn new(file: Handle, task: Arc<Task>) -> Self {
        Self { file, task }
    }

    /// The open file: for a descriptor table, or for `read_at`, `write_at`, `set_len` and `sync`.
    pub fn handle(&self) -> &Handle {
        &self.file
    }

    /// Describes the file.
    pub fn metadata(&self) -> Result<Metadata, Errno> {
        self.file.metadata()
    }

    /// Waits for some bytes; 0 is the end.
    pub fn read(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        self.task.wait(|waker| self.file.poll_read(buffer, waker))?
    }

    /// Writes all of `data`. A pipe with no reader raises `SIGPIPE`.
    pub fn write_all(&self, data: &[u8]) -> Result<(), Errno> {
        write_all(&*self.file, &self.task, data)
    }

    /// Moves the offset. Pipes fail with `ESPIPE`.
    pub fn seek(&self, to: SeekFrom) -> Result<u64, Errno> {
        self.file.seek(to)
    }

    /// Reads without blocking, inside [`Task::wait`].
    pub fn poll_read(&self, buffer: &mut [u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
        self.task.check()?;
        self.file.poll_read(buffer, waker)
    }

    /// Writes without blocking, inside [`Task::wait`].
    pub fn poll_write(&self, data: &[u8], waker: &Waker) -> Poll<Result<usize, Errno>> {
        self.task.check()?;
        poll_write(&*self.file, &self.task, data, waker)
    }
}

impl io::Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(Stream::read(self, buffer)?)
    }
}

impl io::Write for Stream {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        Stream::write_all(self, data)?;
        Ok(data.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl io::Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        Ok(Stream::seek(self, to)?)
    }
}
