//! A process: what is inherited by `fork`, and the calls that a command makes.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use sunaba_text::{quote, utf8};
use sunaba_vfs::{Caller, Fs, Missing, WorkingDirectory, path};

use crate::stream::write_all;
use crate::{
    Call, Command, Draft, Environment, Errno, Failure, Handle, OpenOptions, Outcome, Output, Reader, Stream, System,
    Task,
};

/// Where programs are looked for when `PATH` is not set.
pub const DEFAULT_PATH: &[u8] = b"/usr/local/bin:/usr/bin:/bin";

/// As Linux's usual `ulimit -n`.
const MAX_DESCRIPTORS: u32 = 1024;

/// A command line. The first item is the program's name.
pub type Args = Arc<[Vec<u8>]>;

/// A running program's view of the sandbox. It can move to another thread, but not be shared with one.
pub struct Process {
    /// The environment.
    pub env: Environment,
    /// The mode bits that new files do not get.
    pub umask: u32,
    /// What `nice` has added up. It is only reported.
    pub niceness: u8,
    pub(crate) args: Args,
    cwd: Arc<WorkingDirectory>,
    descriptors: Arc<Vec<(u32, Handle)>>,
    pub(crate) task: Arc<Task>,
    pub(crate) command: Option<&'static Command>,
    /// Standard output that [`Output`] has not written yet.
    pub(crate) unflushed: RefCell<Vec<u8>>,
}

impl Process {
    pub(crate) fn first(call: &Arc<Call>) -> Self {
        let args: Args = Arc::new([b"bash".to_vec()]);
        Self {
            env: Environment::default(),
            umask: 0o022,
            niceness: 0,
            task: Task::new(call, None, args.clone()),
            args,
            cwd: WorkingDirectory::root(),
            descriptors: Arc::default(),
            command: None,
            unflushed: RefCell::default(),
        }
    }

    /// A child with a new pid and copies of all else, at a constant cost. Set it up, then [`run`](Self::run) or
    /// [`start`](Self::start) it. Standard output is flushed first.
    pub fn fork(&self) -> Self {
        self.flush_quietly();
        self.with_task(Task::new(&self.task.call, Some(&self.task), self.args.clone()))
    }

    /// A second, owned view of this same process, for an engine whose callbacks must be `'static`.
    ///
    /// Its directory, environment and descriptors are copies, and it flushes its own standard output.
    pub fn share(&self) -> Self {
        self.flush_quietly();
        self.with_task(self.task.clone())
    }

    fn with_task(&self, task: Arc<Task>) -> Self {
        Self {
            env: self.env.clone(),
            umask: self.umask,
            niceness: self.niceness,
            args: self.args.clone(),
            cwd: self.cwd.latest().clone(),
            descriptors: self.descriptors.clone(),
            task,
            command: self.command,
            unflushed: RefCell::default(),
        }
    }

    /// The command line, with the program's name first.
    pub fn args(&self) -> &Args {
        &self.args
    }

    /// The program's name, as messages begin with it.
    pub fn name(&self) -> &[u8] {
        self.args.first().map_or(b"", |name| path::basename(name))
    }

    /// The pid, the signals and the ways to wait.
    pub fn task(&self) -> &Arc<Task> {
        &self.task
    }

    /// The sandbox.
    pub fn system(&self) -> &Arc<System> {
        &self.task.call.system
    }

    /// The sandbox's setting of type `T`, if it has one.
    pub fn extension<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.system().extension()
    }

    /// Whether the environment asks for the C locale, where text is plain bytes. With no locale set, it is UTF-8.
    pub fn is_byte_locale(&self) -> bool {
        let value = |name| self.env.get(name).filter(|value| !value.is_empty());
        ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(value).is_some_and(utf8::is_byte_locale)
    }

    /// Fails if the process has been killed. Call it in every loop that does no I/O.
    #[inline]
    pub fn check(&self) -> Result<(), Errno> {
        self.task.check()
    }

    /// To be called before allocating a size that a script chose. Stops the call if `bytes` more do not fit.
    #[inline]
    pub fn reserve(&self, bytes: usize) -> Result<(), Errno> {
        self.task.reserve(bytes)
    }

    /// Flushes standard output and waits.
    pub fn sleep(&self, duration: Duration) -> Result<(), Errno> {
        self.flush_quietly();
        self.task.wait_until(Instant::now().checked_add(duration), |_| Poll::<()>::Pending).map(drop)
    }

    /// The filesystem, seen from the working directory.
    pub fn fs(&self) -> Fs<'_> {
        self.system().fs.view(self)
    }

    /// The working directory, free of symbolic links. It follows a rename.
    pub fn cwd(&self) -> &[u8] {
        self.cwd.path()
    }

    /// Changes the working directory. `PWD` is the caller's to set.
    pub fn chdir(&mut self, directory: &[u8]) -> Result<(), Errno> {
        self.cwd = self.fs().enter(directory)?;
        Ok(())
    }

    /// What descriptor `number` refers to.
    pub fn descriptor(&self, number: u32) -> Result<&Handle, Errno> {
        self.descriptors.iter().find(|entry| entry.0 == number).map(|entry| &entry.1).ok_or(Errno::EBADF)
    }

    /// Points descriptor `number` at `file`, or closes it, and returns what it was. Children inherit all descriptors.
    pub fn set_descriptor(&mut self, number: u32, file: Option<Handle>) -> Option<Handle> {
        self.flush_quietly();
        let table = Arc::make_mut(&mut self.descriptors);
        match (table.binary_search_by_key(&number, |entry| entry.0), file) {
            (Ok(index), Some(file)) => return Some(std::mem::replace(&mut table[index].1, file)),
            (Ok(index), None) => return Some(table.remove(index).1),
            (Err(index), Some(file)) => table.insert(index, (number, file)),
            (Err(_), None) => {}
        }
        None
    }

    /// The lowest closed descriptor from `minimum` on.
    pub fn free_descriptor(&self, minimum: u32) -> Result<u32, Errno> {
        (minimum..MAX_DESCRIPTORS).find(|&number| self.descriptor(number).is_err()).ok_or(Errno::EMFILE)
    }

    /// Descriptor `number`, to read, write or seek without a buffer.
    pub fn stream(&self, number: u32) -> Result<Stream, Errno> {
        Ok(self.attach(self.descriptor(number)?.clone()))
    }

    /// Any open file, such as a pipe's end, as a stream of this process.
    pub fn attach(&self, file: Handle) -> Stream {
        Stream::new(file, self.task.clone())
    }

    /// Opens a file. For a FIFO, waits for the other end.
    pub fn open(&self, path: &[u8], options: &OpenOptions) -> Result<Stream, Errno> {
        let file = self.fs().open_handle(path, options)?;
        self.task.wait(|waker| file.poll_opened(waker))?;
        Ok(self.attach(file))
    }

    /// A whole file, within the memory limit.
    pub fn read_file(&self, path: &[u8]) -> Result<Vec<u8>, Errno> {
        self.reader(self.open(path, &OpenOptions::READ)?).read_all()
    }

    /// Creates or overwrites a file.
    pub fn write_file(&self, path: &[u8], data: &[u8]) -> Result<(), Errno> {
        self.open(path, &OpenOptions::WRITE)?.write_all(data)
    }

    /// As [`write_file`](Self::write_file), but a full disk or a kill leaves the old contents whole.
    pub fn replace_file(&self, path: &[u8], data: &[u8]) -> Result<(), Errno> {
        self.replace_file_with(path, |draft| draft.write_all(data))
    }

    /// As [`replace_file`](Self::replace_file), with contents that `fill` writes. It may still read the old file.
    pub fn replace_file_with<E: From<Errno>>(
        &self,
        path: &[u8],
        fill: impl FnOnce(Stream) -> Result<(), E>,
    ) -> Result<(), E> {
        let draft = self.fs().draft_over(path)?;
        fill(self.draft_stream(&draft)?)?;
        Ok(self.commit(draft)?)
    }

    /// A stream that writes `draft`. For a FIFO, waits for the other end.
    pub fn draft_stream(&self, draft: &Draft) -> Result<Stream, Errno> {
        self.task.wait(|waker| draft.file().poll_opened(waker))?;
        Ok(self.attach(draft.file().clone()))
    }

    /// Puts `draft` in place, unless the process has been killed and may not have written all of it.
    pub fn commit(&self, draft: Draft) -> Result<(), Errno> {
        self.check()?;
        draft.commit()
    }

    /// As [`commit`](Self::commit) for a draft of `target`, whose old contents stay as `backup`.
    pub fn commit_with_backup(&self, draft: Draft, target: &[u8], backup: &[u8]) -> Result<(), Errno> {
        let fs = self.fs();
        let place = |file| Ok::<_, Errno>((fs.canonicalize(path::dirname(file), Missing::None)?, path::basename(file)));
        if place(backup)? != place(target)? {
            // A second name leaves no moment without the first. If the old backup will not go, the rename says why.
            let _ = fs.remove_file(backup);
            fs.hard_link(target, backup).or_else(|_| fs.rename(target, backup))?;
        }
        draft.commit()
    }

    /// A buffered reader of `stream`.
    pub fn reader(&self, stream: Stream) -> Reader<'_> {
        Reader::new(self, stream)
    }

    /// A buffered reader of an operand: a file, or standard input for `-`.
    pub fn input(&self, name: &[u8]) -> Result<Reader<'_>, Errno> {
        Ok(self.reader(if name == b"-" { self.stream(0)? } else { self.open(name, &OpenOptions::READ)? }))
    }

    /// Runs `work` on each operand, or on standard input if there is none, as a filter does.
    ///
    /// A file that cannot be opened or read is reported as `name: FILE: reason`; the rest go on, and the status is 1.
    pub fn for_each_input(
        &self,
        names: &[&[u8]],
        mut work: impl FnMut(&[u8], &mut Reader<'_>) -> Result<(), Failure>,
    ) -> Outcome {
        let mut status = 0;
        for name in names.iter().copied().chain(names.is_empty().then_some(&b"-"[..])) {
            match self.input(name).map_err(Failure::Io).and_then(|mut reader| work(name, &mut reader)) {
                Err(Failure::Io(errno)) => {
                    self.check()?;
                    self.warn(format_args!("{}: {errno}", quote::if_needed(name)));
                    status = 1;
                }
                other => other?,
            }
        }
        Ok(status)
    }

    /// Buffered standard output. It is flushed before the process waits for input, forks, warns or ends.
    pub fn stdout(&self) -> Output<'_> {
        Output(self)
    }

    /// Writes all of `data` to a descriptor now, after any buffered standard output.
    pub fn write(&self, number: u32, data: &[u8]) -> Result<(), Errno> {
        self.flush_quietly();
        self.write_unordered(number, data)
    }

    pub(crate) fn write_unordered(&self, number: u32, data: &[u8]) -> Result<(), Errno> {
        write_all(&**self.descriptor(number)?, &self.task, data)
    }

    /// Prints `name: message` and a newline on standard error.
    pub fn warn(&self, message: impl Display) {
        // There is nowhere left to report a failure to.
        let _ = self.write(2, format!("{}: {message}\n", self.name().as_bstr()).as_bytes());
    }

    /// What cannot be written stays buffered, so that the next write or the last flush reports it.
    #[inline]
    pub(crate) fn flush_quietly(&self) {
        if self.unflushed.try_borrow().is_ok_and(|buffer| !buffer.is_empty()) {
            let _ = self.stdout().flush();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.flush_quietly();
    }
}

impl Caller for Process {
    fn cwd(&self) -> &[u8] {
        self.cwd.path()
    }

    fn umask(&self) -> u32 {
        self.umask
    }

    fn descriptors(&self) -> Vec<(u32, Handle)> {
        self.descriptors.to_vec()
    }

    fn check(&self) -> Result<(), Errno> {
        self.task.check()
    }
}
