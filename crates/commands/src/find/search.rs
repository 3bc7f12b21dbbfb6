//! Walks the trees of `find` and evaluates its expression.

use bstr::ByteSlice;
use sunaba_process::{Errno, Exit, Failure, Outcome, Process, stack};
use sunaba_text::quote::curly;
use sunaba_vfs::walk::{Event, Walk};
use sunaba_vfs::{FileType, Fs, Metadata, path};

use super::LINE_LIMIT;
use super::expression::{Destination, Expression, Plan};
use super::format::{Listing, Subject, kind_letter};
use crate::date::Clock;
use crate::files::volume::type_name;
use crate::report::read_answer;

/// The files that wait for one `-exec … +`.
#[derive(Default)]
struct Batch {
    files: Vec<Vec<u8>>,
    bytes: usize,
    /// For `-execdir`.
    directory: Option<Vec<u8>>,
}

pub(super) struct Search<'a> {
    process: &'a Process,
    fs: Fs<'a>,
    plan: &'a Plan,
    clock: Clock,
    listing: Listing,
    batches: Vec<Batch>,
    root_length: usize,
    line: Vec<u8>,
    pruned: bool,
    quitting: bool,
    status: u8,
}

impl<'a> Search<'a> {
    pub fn new(process: &'a Process, plan: &'a Plan) -> Self {
        let (listing, root_length, line, pruned, quitting, status) = Default::default();
        let batches = plan.programs.iter().map(|_| Batch::default()).collect();
        Self {
            process,
            fs: process.fs(),
            plan,
            clock: Clock::new(process),
            listing,
            batches,
            root_length,
            line,
            pruned,
            quitting,
            status,
        }
    }

    fn complain(&mut self, path: &[u8], errno: Errno) {
        if errno != Errno::ENOENT || !self.plan.ignore_vanished || path.len() == self.root_length {
            self.process.warn(format_args!("{}: {errno}", curly(path)));
            self.status = 1;
        }
    }

    /// The result of a call about the present file, which is reported if it failed.
    fn checked<T>(&mut self, walk: &Walk<'_>, result: Result<T, Errno>) -> Option<T> {
        result.map_err(|errno| self.complain(walk.path(), errno)).ok()
    }

    fn metadata(&mut self, walk: &Walk<'_>) -> Option<Metadata> {
        self.checked(walk, walk.metadata())
    }

    pub fn walk(&mut self, root: &[u8], expression: &Expression) -> Result<(), Failure> {
        let (plan, mut walk, mut device) = (self.plan, self.process.fs().walk(root, self.plan.follow), None);
        self.root_length = root.len();
        while !self.quitting
            && let Some(event) = walk.advance()?
        {
            match event {
                Event::Failed(errno) | Event::Unreadable(errno) => self.complain(walk.path(), errno),
                Event::Loop(length) => {
                    let (inner, outer) = (curly(walk.path()), curly(&walk.path()[..length]));
                    self.process.warn(format_args!(
                        "File system loop detected; {inner} is part of the same file system loop as {outer}."
                    ));
                    self.status = 1;
                }
                Event::Visit | Event::Leave => {
                    self.pruned = false;
                    if event == Event::Visit && plan.contents_first && walk.is_dir() {
                        // Its times must be those from before `-delete` has changed them.
                        let _ = walk.metadata();
                    }
                    // A directory comes up twice, and is judged once: on the way out with `-depth`, or else on the way
                    // in.
                    if walk.depth() >= plan.min_depth
                        && (event == Event::Leave) == (plan.contents_first && walk.is_dir())
                    {
                        self.evaluate(expression, &walk)?;
                    }
                    let mut is_elsewhere =
                        || walk.metadata().is_ok_and(|file| *device.get_or_insert(file.device) != file.device);
                    if event == Event::Visit
                        && walk.is_dir()
                        && (self.pruned || walk.depth() >= plan.max_depth || (plan.one_mount && is_elsewhere()))
                    {
                        walk.skip();
                    }
                }
            }
        }
        Ok(())
    }

    /// Runs the commands that are still waiting.
    pub fn finish(mut self) -> Outcome {
        (0..self.batches.len()).try_for_each(|index| self.flush(index))?;
        Ok(self.status)
    }

    /// Evaluates operands until one gives `decisive`, and gives the last value.
    fn series(&mut self, operands: &[Expression], decisive: Option<bool>, walk: &Walk<'_>) -> Result<bool, Failure> {
        stack::check()?;
        let mut value = true;
        for operand in operands {
            value = self.evaluate(operand, walk)?;
            if Some(value) == decisive || self.quitting {
                break;
            }
        }
        Ok(value)
    }

    fn evaluate(&mut self, expression: &Expression, walk: &Walk<'_>) -> Result<bool, Failure> {
        let path = walk.path();
        Ok(match expression {
            Expression::And(operands) => self.series(operands, Some(false), walk)?,
            Expression::Or(operands) => self.series(operands, Some(true), walk)?,
            Expression::Sequence(operands) => self.series(operands, None, walk)?,
            Expression::Not(operand) => !self.series(std::slice::from_ref(operand), None, walk)?,
            Expression::Constant(value) => *value,
            Expression::Name(glob) => glob.is_match(path::basename(path)),
            Expression::Path(glob) => glob.is_match(path),
            Expression::LinkName(glob) => {
                walk.kind() == FileType::Symlink && self.fs.read_link(path).is_ok_and(|target| glob.is_match(&target))
            }
            Expression::Regex(regex) => regex.is_match(path).map_err(Failure::new)?,
            Expression::Kind(letters) => letters.contains(&kind_letter(walk.kind())),
            Expression::OtherKind(letters) => {
                let other = if self.plan.follow.at(walk.depth()) {
                    self.fs.symlink_metadata(path)
                } else {
                    self.fs.metadata(path)
                };
                letters.contains(&kind_letter(other.map_or(walk.kind(), |file| file.kind)))
            }
            Expression::Access(access) => self.fs.access(path, *access).is_ok(),
            Expression::Empty if walk.is_dir() => {
                self.checked(walk, self.fs.read_dir(path)).is_some_and(|entries| entries.is_empty())
            }
            Expression::Empty => {
                walk.kind() == FileType::File && self.metadata(walk).is_some_and(|file| file.size == 0)
            }
            Expression::MountType(name) => {
                self.fs.mount_of(path).is_ok_and(|mount| type_name(&mount).as_bytes() == name)
            }
            Expression::Record(test) => self.metadata(walk).is_some_and(|file| test(&file)),
            Expression::Print(None, terminator) => {
                self.process.stdout().write_line(path, *terminator).map(|()| true)?
            }
            Expression::Print(file, terminator) => self.write(file, &[path, &[*terminator]].concat())?,
            Expression::Printf(destination, _) | Expression::List(destination) => {
                let mut line = std::mem::take(&mut self.line);
                line.clear();
                let subject =
                    Subject { process: self.process, clock: &self.clock, walk, root_length: self.root_length };
                let filled = match expression {
                    Expression::Printf(_, format) => format.push(&mut line, &subject),
                    _ => self.listing.push(&mut line, &subject),
                };
                let written = self.checked(walk, filled).is_some() && self.write(destination, &line)?;
                self.line = line;
                written
            }
            Expression::Execute(index) => self.execute(*index, path)?,
            Expression::Delete => self.delete(walk),
            Expression::Prune => {
                self.pruned = true;
                true
            }
            Expression::Quit => {
                self.quitting = true;
                true
            }
        })
    }

    fn write(&self, destination: &Destination, text: &[u8]) -> Result<bool, Failure> {
        match destination {
            Some(file) => file.write_all(text).map_err(Failure::Write),
            None => self.process.stdout().write_all(text),
        }
        .map(|()| true)
    }

    fn delete(&mut self, walk: &Walk<'_>) -> bool {
        let path = walk.path();
        let removed = match self.fs.remove_file(path) {
            Err(_) if path == b"." => Ok(()),
            Err(_) if walk.is_dir() => self.fs.remove_dir(path),
            Err(Errno::ENOENT) if self.plan.ignore_vanished => Ok(()),
            other => other,
        };
        if let Err(errno) = removed {
            self.process.warn(format_args!("cannot delete {}: {errno}", curly(path)));
            self.status = 1;
        }
        removed.is_ok()
    }

    fn execute(&mut self, index: usize, path: &[u8]) -> Result<bool, Failure> {
        let program = &self.plan.programs[index];
        let directory = program.in_directory.then(|| path::dirname(path).to_vec());
        let slash = if path.ends_with(b"/") && path != b"/" { &b"/"[..] } else { b"" };
        let file = if program.in_directory {
            path::join(b".", &[path::basename(path), slash].concat())
        } else {
            path.to_vec()
        };
        if !program.batched {
            if program.asks {
                self.process.write(2, &[b"< ", &program.args[0][..], b" ... ", path, b" > ? "].concat())?;
                if !read_answer(self.process)? {
                    return Ok(false);
                }
            }
            self.process.reserve(program.args.iter().map(|arg| arg.find_iter("{}").count() * file.len()).sum())?;
            return self.launch(
                program.args.iter().map(|arg| arg.replace("{}", &file)).collect(),
                directory,
                program.asks,
            );
        }
        let fixed: usize = program.args.iter().map(|arg| arg.len() + 1).sum();
        // With `-execdir`, a batch can hold the files of one directory only.
        if self.batches[index].directory != directory || fixed + self.batches[index].bytes + file.len() >= LINE_LIMIT {
            self.flush(index)?;
        }
        let batch = &mut self.batches[index];
        (batch.bytes, batch.directory) = (batch.bytes + file.len() + 1, directory);
        batch.files.push(file);
        Ok(true)
    }

    fn flush(&mut self, index: usize) -> Result<(), Failure> {
        let Batch { files, directory, .. } = std::mem::take(&mut self.batches[index]);
        let args = &self.plan.programs[index].args;
        if !files.is_empty() && !self.launch(args.iter().cloned().chain(files).collect(), directory, false)? {
            self.status = 1;
        }
        Ok(())
    }

    /// Whether the command succeeded. One that was asked about does not get the input, which holds the answers.
    fn launch(&self, args: Vec<Vec<u8>>, directory: Option<Vec<u8>>, was_asked: bool) -> Result<bool, Failure> {
        let (mut child, name) = (self.process.fork(), args[0].clone());
        if was_asked {
            child.set_descriptor(0, Some(sunaba_vfs::null()));
        }
        let exit = directory.map_or(Ok(()), |directory| child.chdir(&directory)).and_then(|()| child.run_program(args));
        self.process.check()?;
        match exit {
            Ok(Exit::Status(status)) => return Ok(status == 0),
            Ok(Exit::Signal(signal)) => {
                self.process.warn(format_args!("{} terminated by signal {}", curly(&name), signal.number()))
            }
            Err(errno) => self.process.warn(format_args!("{}: {errno}", curly(&name))),
        }
        Ok(false)
    }
}
