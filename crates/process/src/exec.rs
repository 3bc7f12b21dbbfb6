//! Finding and running programs: the one way in which any command starts another.

use bstr::ByteSlice;
use sunaba_vfs::path;

use crate::command::conclude;
use crate::registry::{MAGIC, Program};
use crate::{DEFAULT_PATH, Errno, Exit, OpenOptions, Process, stack};

/// Linux follows this many `#!` lines, and reads this much of each.
const MAX_INTERPRETERS: usize = 4;
const HEADER_SIZE: usize = 256;

const INSTALLED: &[u8] = b"/usr/local/bin";

/// The status of a command that the approver refused, or that is nested too deeply.
const REFUSED: u8 = 126;

impl Process {
    /// The file that `name` would run, searching `search_path` unless `name` has a slash.
    ///
    /// Fails with `EACCES` if there are only files that cannot be run.
    pub fn find_program(&self, name: &[u8], search_path: &[u8]) -> Result<Vec<u8>, Errno> {
        if name.contains(&b'/') {
            return self.require_runnable(name).map(|()| name.to_vec());
        }
        let mut failure = Errno::ENOENT;
        for (file, is_runnable) in self.files_on_path(name, search_path) {
            if is_runnable {
                return Ok(file);
            }
            failure = Errno::EACCES;
        }
        Err(failure)
    }

    /// Each file called `name` on `search_path`, other than directories, and whether it can be run.
    pub fn files_on_path(&self, name: &[u8], search_path: &[u8]) -> impl Iterator<Item = (Vec<u8>, bool)> {
        Self::path_directories(search_path).filter_map(move |directory| {
            let candidate = path::join(directory, name);
            if self.registered(&candidate).is_some() {
                return Some((candidate, true));
            }
            let file = self.fs().metadata(&candidate).ok().filter(|file| !file.is_dir())?;
            Some((candidate, file.is_file() && file.mode & 0o100 != 0))
        })
    }

    /// The directories that `search_path` stands for, in order.
    pub fn path_directories(search_path: &[u8]) -> impl Iterator<Item = &[u8]> {
        let listed = move || search_path.split(|&byte| byte == b':');
        let has = move |wanted: &[u8]| listed().any(|directory| directory == wanted);
        // /usr/bin is read-only, so pip and npm install elsewhere. A PATH that finds them must find that too.
        let installed = std::iter::once(INSTALLED).filter(move |_| has(b"/usr/bin") && !has(INSTALLED));
        listed().map(|directory| if directory.is_empty() { b"." } else { directory }).chain(installed)
    }

    /// The value of `PATH`, or what stands in for an unset one.
    pub fn search_path(&self) -> &[u8] {
        self.env.get("PATH").unwrap_or(DEFAULT_PATH)
    }

    /// The program at `file` if that is plainly in `/usr/bin`, which needs no look at the filesystem.
    fn registered(&self, file: &[u8]) -> Option<Program> {
        self.system().registry.get(file.strip_prefix(b"/usr/bin/")?)
    }

    fn require_runnable(&self, file: &[u8]) -> Result<(), Errno> {
        let metadata = self.fs().metadata(file)?;
        if metadata.is_file() && metadata.mode & 0o100 != 0 { Ok(()) } else { Err(Errno::EACCES) }
    }

    /// Asks the sandbox's approver about a command line. On refusal, says so and gives the status to end with.
    ///
    /// [`exec`](Self::exec) does this for programs; a shell does it for builtins.
    #[inline]
    pub fn approve(&self, args: &[Vec<u8>]) -> Result<(), u8> {
        let Some(approver) = &self.system().approver else { return Ok(()) };
        approver(self, args).map_err(|reason| {
            let name = args.first().map_or(b"".as_bstr(), |name| name.as_bstr());
            let _ = self.write(2, format!("{name}: refused: {reason}\n").as_bytes());
            REFUSED
        })
    }

    /// As `execvp`: turns this process into the program `args[0]`, found through `PATH`, and runs it to its end.
    ///
    /// An error means that it did not start. The caller should return the status and do nothing more.
    pub fn exec(&mut self, args: Vec<Vec<u8>>) -> Result<u8, Errno> {
        let name = args.first().ok_or(Errno::ENOENT)?;
        let file = self.find_program(name, self.search_path())?;
        self.exec_file(&file, args)
    }

    /// As [`exec`](Self::exec), with the file given. A text file with no `#!` line is run by bash.
    ///
    /// Fails with `ENOENT` also for a missing interpreter, and with `ENOEXEC` for a binary.
    pub fn exec_file(&mut self, file: &[u8], args: Vec<Vec<u8>>) -> Result<u8, Errno> {
        let asked = self.system().approver.is_some().then(|| args.clone());
        let (program, args) = self.load(file, args)?;
        if let Some(Err(status)) = asked.map(|args| self.approve(&args)) {
            return Ok(status);
        }
        Ok(self.turn_into(program, args))
    }

    /// As [`exec_file`](Self::exec_file), without asking the approver: for the shell that the embedder itself starts.
    pub fn exec_trusted(&mut self, file: &[u8], args: Vec<Vec<u8>>) -> Result<u8, Errno> {
        let (program, args) = self.load(file, args)?;
        Ok(self.turn_into(program, args))
    }

    fn turn_into(&mut self, program: Program, args: Vec<Vec<u8>>) -> u8 {
        self.flush_quietly();
        self.args = args.into();
        *self.task.args.lock() = self.args.clone();
        self.task.forget_handlers();
        if let Err(failure) = stack::check() {
            self.warn(failure);
            return REFUSED;
        }
        match program {
            Program::Command(command) => command.execute(self),
            Program::Hosted(run) => {
                let outcome = run(self);
                conclude(self, outcome, 1)
            }
        }
    }

    /// Runs a program in a child and waits for it: [`fork`](Self::fork), then [`run_program`](Self::run_program).
    pub fn spawn(&self, args: Vec<Vec<u8>>) -> Result<Exit, Errno> {
        self.fork().run_program(args)
    }

    /// Runs a program in this forked process, on this thread. An error means that it did not start.
    pub fn run_program(self, args: Vec<Vec<u8>>) -> Result<Exit, Errno> {
        let mut started = Ok(());
        let exit = self.run(|process| process.exec(args).inspect_err(|&errno| started = Err(errno)).unwrap_or(127));
        started.map(|()| exit)
    }

    /// Runs a line of shell in this process, as `system` and `popen` do in their child.
    pub fn exec_shell(&mut self, script: &[u8]) -> u8 {
        let started = self.exec_file(b"/usr/bin/sh", vec![b"sh".to_vec(), b"-c".to_vec(), script.to_vec()]);
        started.inspect_err(|errno| self.warn(format_args!("sh: {errno}"))).unwrap_or(127)
    }

    /// Follows `#!` lines down to a program, and gives its command line.
    fn load(&self, file: &[u8], mut args: Vec<Vec<u8>>) -> Result<(Program, Vec<Vec<u8>>), Errno> {
        let registry = &self.system().registry;
        let mut file = file.to_vec();
        for _ in 0..=MAX_INTERPRETERS {
            if let Some(program) = self.registered(&file) {
                return Ok((program, args));
            }
            self.require_runnable(&file)?;
            let mut header = [0; HEADER_SIZE];
            let length = self.open(&file, &OpenOptions::READ)?.read(&mut header)?;
            if let Some(name) = header[..length].strip_prefix(MAGIC) {
                return Ok((registry.get(name).ok_or(Errno::ENOEXEC)?, args));
            }
            let mut line = interpreter_line(&header[..length])?;
            // Scripts name /usr/local/bin/python3 and the like, which here is in /usr/bin.
            let interpreter = match line[0].strip_prefix(b"/usr/local/bin/") {
                Some(name) if self.require_runnable(&line[0]).is_err() => path::join(b"/usr/bin", name),
                _ => line[0].clone(),
            };
            line.push(std::mem::replace(&mut file, interpreter));
            line.extend(args.into_iter().skip(1));
            args = line;
        }
        Err(Errno::ELOOP)
    }
}

/// The interpreter of a script that starts with `header`, and its one argument if it has one.
fn interpreter_line(header: &[u8]) -> Result<Vec<Vec<u8>>, Errno> {
    let is_blank = |letter| letter == ' ' || letter == '\t';
    let first_line = header.split(|&byte| byte == b'\n').next().unwrap_or_default();
    match first_line.strip_prefix(b"#!").map(|line| line.trim_with(is_blank)) {
        Some(line) if !line.is_empty() => Ok(match line.find_byteset(" \t") {
            Some(end) => vec![line[..end].to_vec(), line[end..].trim_with(is_blank).to_vec()],
            None => vec![line.to_vec()],
        }),
        _ if first_line.contains(&0) || header.starts_with(b"\x7fELF") => Err(Errno::ENOEXEC),
        _ => Ok(vec![b"/usr/bin/bash".to_vec()]),
    }
}
