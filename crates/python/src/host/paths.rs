//! The calls that take paths. Flags and records are those of Linux.

use sunaba_process::{Details, Errno, OpenOptions};
use sunaba_vfs::{Access, FileType, Missing, Timestamp, USER_ID, path};

use super::Result;
use crate::thread::Thread;

const O_WRONLY: u32 = 1;
const O_RDWR: u32 = 2;
const O_CREAT: u32 = 0o100;
const O_EXCL: u32 = 0o200;
const O_TRUNC: u32 = 0o1000;
const O_APPEND: u32 = 0o2000;
const O_NONBLOCK: u32 = 0o4000;
const O_DIRECTORY: u32 = 0o200000;
const O_NOFOLLOW: u32 = 0o400000;
const WORKING_DIRECTORY: i32 = -100;

impl Thread {
    fn path(&mut self, directory: i32, path: u32) -> Result<Vec<u8>> {
        let name = if path == 0 { None } else { Some(self.memory()?.path(path)?) };
        self.kernel().resolve((directory != WORKING_DIRECTORY).then_some(directory.cast_unsigned()), name)
    }

    pub(super) fn open(&mut self, directory: i32, path: u32, flags: u32, mode: u32) -> Result<u32> {
        let (path, has) = (self.path(directory, path)?, |flag| flags & flag != 0);
        let options = OpenOptions {
            read: !has(O_WRONLY),
            write: has(O_WRONLY | O_RDWR),
            append: has(O_APPEND),
            truncate: has(O_TRUNC),
            create: has(O_CREAT),
            exclusive: has(O_EXCL),
            no_follow: has(O_NOFOLLOW),
            mode: mode & 0o7777,
        };
        let file = self.kernel().process.fs().open_handle(&path, &options)?;
        if has(O_DIRECTORY) && !file.metadata()?.is_dir() {
            return Err(Errno::ENOTDIR);
        }
        if !has(O_NONBLOCK) {
            self.wait(|_, waker| file.poll_opened(waker).map(Ok))?;
        }
        let mut kernel = self.kernel();
        let path = Some(path::join(kernel.process.cwd(), &path));
        kernel.install(None, file, Details { path, nonblocking: has(O_NONBLOCK), write_only: !options.read })
    }

    pub(super) fn stat(&mut self, directory: i32, path: u32, follow: u32, out: u32) -> Result {
        let found = if path == 0 {
            self.kernel().file(directory.cast_unsigned())?.metadata()?
        } else {
            let (path, kernel) = (self.path(directory, path)?, self.kernel());
            if follow != 0 {
                kernel.process.fs().metadata(&path)?
            } else {
                kernel.process.fs().symlink_metadata(&path)?
            }
        };
        let [accessed, modified, changed] =
            [found.accessed, found.modified, found.changed].map(|time| time.as_nanos() as u64);
        let (mode, user) = ((found.kind.mode_bits() | found.mode).into(), USER_ID.into());
        let record =
            [found.device, found.inode, found.links, mode, user, user, found.size, accessed, modified, changed];
        self.memory()?.write(out, record.map(u64::to_le_bytes).as_flattened())
    }

    pub(super) fn access(&mut self, directory: i32, path: u32, mode: u32) -> Result {
        let (path, kernel) = (self.path(directory, path)?, self.kernel());
        let fs = kernel.process.fs();
        fs.metadata(&path)?;
        let kinds = [(4, Access::Read), (2, Access::Write), (1, Access::Execute)];
        kinds.into_iter().filter(|kind| mode & kind.0 != 0).try_for_each(|kind| fs.access(&path, kind.1))
    }

    /// For each entry, its `d_type` and its name with a terminator.
    pub(super) fn list(&mut self, directory: i32, path: u32) -> Result<u32> {
        let path = self.path(directory, path)?;
        let mut listing = Vec::new();
        for entry in self.kernel().process.fs().read_dir(&path)? {
            listing.push(match entry.kind {
                FileType::Directory => 4,
                FileType::File => 8,
                FileType::Symlink => 10,
                _ => 0,
            });
            listing.extend(entry.name);
            listing.push(0);
        }
        self.answer(listing)
    }

    pub(super) fn mkdir(&mut self, directory: i32, path: u32, mode: u32) -> Result {
        let path = self.path(directory, path)?;
        self.kernel().process.fs().create_dir(&path, mode & 0o7777)
    }

    pub(super) fn remove(&mut self, directory: i32, path: u32, is_directory: u32) -> Result {
        let (path, kernel) = (self.path(directory, path)?, self.kernel());
        if is_directory != 0 { kernel.process.fs().remove_dir(&path) } else { kernel.process.fs().remove_file(&path) }
    }

    pub(super) fn rename(&mut self, from_directory: i32, from: u32, to_directory: i32, to: u32) -> Result {
        let (from, to) = (self.path(from_directory, from)?, self.path(to_directory, to)?);
        self.kernel().process.fs().rename(&from, &to)
    }

    pub(super) fn link(&mut self, existing: u32, path: u32) -> Result {
        let (existing, path) = (self.path(WORKING_DIRECTORY, existing)?, self.path(WORKING_DIRECTORY, path)?);
        self.kernel().process.fs().hard_link(&existing, &path)
    }

    pub(super) fn symlink(&mut self, target: u32, directory: i32, path: u32) -> Result {
        let (target, path) = (self.memory()?.path(target)?, self.path(directory, path)?);
        self.kernel().process.fs().symlink(&target, &path)
    }

    pub(super) fn readlink(&mut self, directory: i32, path: u32) -> Result<u32> {
        let path = self.path(directory, path)?;
        let target = self.kernel().process.fs().read_link(&path)?;
        self.answer(target)
    }

    pub(super) fn realpath(&mut self, directory: i32, path: u32) -> Result<u32> {
        let path = self.path(directory, path)?;
        let real = self.kernel().process.fs().canonicalize(&path, Missing::None)?;
        self.answer(real)
    }

    pub(super) fn chdir(&mut self, directory: i32, path: u32) -> Result {
        let path = self.path(directory, path)?;
        self.kernel().process.chdir(&path)
    }

    pub(super) fn set_times(&mut self, directory: i32, path: u32, follow: u32, accessed: i64, modified: i64) -> Result {
        let (path, kernel) = (self.path(directory, path)?, self.kernel());
        let (fs, [accessed, modified]) =
            (kernel.process.fs(), [accessed, modified].map(|time| Some(Timestamp::from_nanos(time.into()))));
        if follow != 0 {
            fs.set_times(&path, accessed, modified)
        } else {
            fs.set_symlink_times(&path, accessed, modified)
        }
    }
}
