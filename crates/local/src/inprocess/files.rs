//! File calls that the embedder makes, outside any process.

use std::io::{self, Read, Write};
use std::task::{Poll, Waker};

use sunaba_backend::{Cancel, DirEntry, Error, FileKind, FileWriter, Metadata, Result, WriteMode, WriteOptions};
use sunaba_vfs::{Caller, Errno, FileType, Fs, Handle, OpenOptions};

use super::InProcess;

pub(super) struct Embedder<'a> {
    pub cwd: &'a [u8],
    pub closing: Option<&'a Cancel>,
}

impl Caller for Embedder<'_> {
    fn cwd(&self) -> &[u8] {
        self.cwd
    }

    fn umask(&self) -> u32 {
        0o022
    }

    fn descriptors(&self) -> Vec<(u32, Handle)> {
        Vec::new()
    }

    fn check(&self) -> Result<(), Errno> {
        if self.closing.is_some_and(Cancel::is_cancelled) { Err(Errno::ECANCELED) } else { Ok(()) }
    }
}

fn failure(errno: Errno, call: &str, path: &str) -> Error {
    let error = Error::fs(errno.name(), call, path);
    if errno != Errno::ENOSPC {
        return error;
    }
    error.with_hint(
        "The sandbox is at limits.maxFileSystemBytes, a mount at its maxBytes, or all sandboxes together at the \
         maxMemoryBytes of setProcessLimits, which is half of the machine's memory unless it is set.",
    )
}

impl InProcess {
    pub(super) fn on_file<T>(
        &self,
        call: &str,
        path: &str,
        act: impl FnOnce(&Fs<'_>, &[u8]) -> Result<T, Errno>,
    ) -> Result<T> {
        let caller = Embedder { cwd: &self.cwd, closing: Some(&self.closing) };
        let result = act(&self.system.fs.view(&caller), path.as_bytes());
        self.system.fs.forget_directories();
        result.map_err(|errno| match errno {
            Errno::ECANCELED => Error::closed(),
            _ => failure(errno, call, path),
        })
    }

    fn open(&self, path: &str, options: &OpenOptions) -> Result<File> {
        let handle = self.on_file("open", path, |fs, path| {
            // These calls have no deadline, and nothing may ever come from a FIFO or end from a device.
            let endless = |file: &sunaba_vfs::Metadata| !file.is_file() && !file.is_dir();
            match fs.metadata(path) {
                Ok(file) if endless(&file) && !file.is_same_file(&sunaba_vfs::null().metadata()?) => Err(Errno::EINVAL),
                _ => fs.open_handle(path, options),
            }
        })?;
        Ok(File { handle, path: path.to_owned() })
    }

    pub(super) fn reader(&self, path: &str) -> Result<File> {
        self.open(path, &OpenOptions::READ)
    }

    /// Writes what lengthens the file first, so that a full disk is found while the old contents are still whole.
    pub(super) fn overwrite(&self, path: &str, data: &[u8], permissions: Option<u32>) -> Result<()> {
        let options = OpenOptions { truncate: false, mode: permissions.unwrap_or(0o666), ..OpenOptions::WRITE };
        let file = self.open(path, &options)?.handle;
        let write = || {
            let old = file.metadata()?;
            if !old.is_file() {
                return Ok(());
            }
            let (head, tail) = data.split_at(data.len().min(usize::try_from(old.size).unwrap_or(usize::MAX)));
            file.write_at(tail, head.len() as u64).inspect_err(|_| _ = file.set_len(old.size))?;
            file.write_at(head, 0)?;
            file.set_len(data.len() as u64)
        };
        write().map_err(|errno: Errno| Error::fs(errno.name(), "write", path))
    }

    pub(super) fn writer(&self, path: &str, options: WriteOptions) -> Result<File> {
        let base = match options.mode {
            WriteMode::Truncate => OpenOptions::WRITE,
            WriteMode::Append => OpenOptions::APPEND,
            WriteMode::CreateNew => OpenOptions::CREATE_NEW,
        };
        self.open(path, &OpenOptions { mode: options.permissions.unwrap_or(base.mode), ..base })
    }
}

pub(super) struct File {
    handle: Handle,
    path: String,
}

impl File {
    fn settle<T>(&self, call: &str, polled: Poll<Result<T, Errno>>) -> io::Result<T> {
        let result = if let Poll::Ready(result) = polled { result } else { Err(Errno::EAGAIN) };
        Ok(result.map_err(|errno| failure(errno, call, &self.path))?)
    }

    pub(super) fn read_whole(mut self, limit: u64) -> Result<Vec<u8>> {
        let size = self.handle.metadata().map_or(0, |file| file.size);
        let mut data = Vec::new();
        if size <= limit && data.try_reserve_exact(size as usize).is_ok() {
            (&mut self).take(limit.saturating_add(1)).read_to_end(&mut data)?;
            if data.len() as u64 <= limit {
                return Ok(data);
            }
        }
        Err(Error::fs("EFBIG", "read", &self.path).with_hint("It is larger than maxMemoryBytes: use pull() instead."))
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.settle("read", self.handle.poll_read(buffer, Waker::noop()))
    }
}

impl Write for File {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        self.settle("write", self.handle.poll_write(data, Waker::noop()))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl FileWriter for File {
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

fn kind(kind: FileType) -> FileKind {
    match kind {
        FileType::File => FileKind::File,
        FileType::Directory => FileKind::Directory,
        FileType::Symlink => FileKind::Symlink,
        _ => FileKind::Other,
    }
}

pub(super) fn describe(file: sunaba_vfs::Metadata) -> Metadata {
    Metadata {
        kind: kind(file.kind),
        size: file.size,
        mode: file.mode,
        modified_ms: file.modified.as_nanos() as f64 / 1e6,
    }
}

pub(super) fn entry(entry: sunaba_vfs::DirEntry) -> DirEntry {
    DirEntry { name: String::from_utf8_lossy(&entry.name).into_owned(), kind: kind(entry.kind) }
}
