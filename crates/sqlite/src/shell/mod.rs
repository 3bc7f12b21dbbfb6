//! The shell: its command line, and the state that SQL and dot commands work on.

mod dot;
mod dump;
mod files;
mod import;
mod input;
mod schema;
mod settings;
mod sql;

use std::cell::OnceCell;

use bstr::ByteSlice;
use sunaba_process::{Failure, Outcome, Process};

use crate::engine::{Database, Engine, Open};
use crate::output::{Format, Mode, Problem, Sink};

pub const OPTIONS_HELP: &str = "\
Without FILE the database is in memory. Without SQL, commands come from standard input.
Options take one dash or two.
  -ascii -box -column -csv -html -json -line -list -markdown -quote -table -tabs
                     choose the output mode
  -bail              stop at the first error
  -batch -noinit     accepted: there is never a terminal or a ~/.sqliterc
  -cmd COMMAND       run COMMAND first
  -echo              print each input before it runs
  -header -noheader  show or hide column names
  -init FILE         run the commands in FILE first
  -newline TEXT      end each row with TEXT
  -nullvalue TEXT    print NULL as TEXT
  -readonly          open the database read-only
  -separator TEXT    put TEXT between columns
  -version           print SQLite's version";

const WITH_VALUE: [&str; 5] = ["cmd", "init", "newline", "nullvalue", "separator"];
const ABSENT: [&str; 16] = [
    "A",
    "append",
    "deserialize",
    "heap",
    "interactive",
    "lookaside",
    "maxsize",
    "memtrace",
    "mmap",
    "nofollow",
    "nonce",
    "pagecache",
    "safe",
    "stats",
    "vfs",
    "zip",
];

/// The switches that dot commands turn on and off.
#[derive(Default)]
struct Switches {
    bail: bool,
    changes: bool,
    echo: bool,
    plans: bool,
    timer: bool,
}

struct Shell<'p> {
    process: &'p mut Process,
    file: Vec<u8>,
    access: Open,
    /// Opened at its first use, so that the file is not created sooner.
    database: OnceCell<Database>,
    engine: Engine,
    format: Format,
    switches: Switches,
    redirection: Option<files::Redirection>,
    /// How many `.read` commands are running.
    depth: usize,
}

impl Shell<'_> {
    /// Fails if the process was killed or the library has crashed, which makes any other error meaningless.
    fn check(&self) -> Result<(), Failure> {
        self.process.check()?;
        Ok(self.engine.check()?)
    }

    fn database(&self) -> Result<&Database, Failure> {
        if let Some(database) = self.database.get() {
            return Ok(database);
        }
        let database = Database::open(&self.engine, &self.file, self.access).or_else(|error| {
            self.check()?;
            self.complain(format!("Error: unable to open database \"{}\": {}", self.file.as_bstr(), error.message));
            Err(Failure::Exit(1))
        })?;
        Ok(self.database.get_or_init(|| database))
    }

    /// Prints a line on standard error. The real shell's messages do not start with its name.
    fn complain(&self, message: impl AsRef<[u8]>) {
        // There is nowhere left to report a failure to.
        let _ = self.process.write(2, &[message.as_ref(), b"\n"].concat());
    }

    /// Runs `work` with the place where results go, and writes them out even if it fails.
    fn print<T>(&self, work: impl FnOnce(&mut Sink<'_>) -> Result<T, Problem>) -> Result<T, Problem> {
        let file = self.redirection.as_ref().map(|redirection| &redirection.stream);
        let mut sink = Sink { process: self.process, file, buffer: Vec::new() };
        let result = work(&mut sink);
        sink.flush()?;
        result
    }

    fn say(&self, line: impl AsRef<[u8]>) -> Result<(), Problem> {
        self.print(|out| Ok(out.line(&[line.as_ref()])?))
    }

    /// Runs a dot command or SQL from the command line, and gives the status that it calls for.
    fn run_argument(&mut self, text: &[u8]) -> Outcome {
        self.echo(text)?;
        if text.starts_with(b".") { self.run_dot_command(text) } else { self.run_sql(text, None) }
    }

    fn apply_option(&mut self, name: &str, value: &[u8]) -> Result<(), Failure> {
        let format = &mut self.format;
        match name {
            "bail" | "batch" | "init" | "noinit" | "readonly" => {}
            "echo" => self.switches.echo = true,
            "header" | "headers" => format.headers = Some(true),
            "noheader" => format.headers = Some(false),
            "newline" => format.row_separator = value.to_vec(),
            "nullvalue" => format.null = value.to_vec(),
            "separator" => format.column_separator = value.to_vec(),
            "tabs" => {
                format.mode = Mode::List;
                format.separate("\t", "\n");
            }
            "cmd" => match self.run_argument(value)? {
                status @ 1.. if self.switches.bail => return Err(Failure::Exit(status)),
                _ => {}
            },
            "help" | "version" => {
                let text = if name == "help" { crate::COMMANDS[0].help() } else { self.engine.version() + "\n" };
                self.process.stdout().write_all(text.as_bytes())?;
                return Err(Failure::Exit(0));
            }
            _ if ABSENT.contains(&name) => {
                return Err(Failure::new(format!("-{name} is not supported in this sandbox")));
            }
            _ => {
                let mode =
                    Mode::NAMES.iter().find(|mode| mode.0 == name && !matches!(mode.1, Mode::Insert | Mode::Tcl));
                let unknown =
                    || Failure::new(format!("Error: unknown option: -{name}\nUse -help for a list of options."));
                format.mode = mode.ok_or_else(unknown)?.1;
                match format.mode {
                    Mode::Ascii => format.separate("\x1f", "\x1e"),
                    Mode::Csv => format.column_separator = b",".into(),
                    Mode::Quote => format.separate(",", "\n"),
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn work(&mut self, options: &[(String, &[u8])], commands: &[&[u8]]) -> Outcome {
        for (_, file) in options.iter().filter(|option| option.0 == "init") {
            let result = self.read(file);
            if self.settle(result)? != 0 && self.switches.bail {
                return Ok(1);
            }
        }
        for (name, value) in options {
            self.apply_option(name, value)?;
        }
        if commands.is_empty() {
            return self.run_stream(self.process.stream(0)?);
        }
        for command in commands {
            if let status @ 1.. = self.run_argument(command)? {
                return Ok(status);
            }
        }
        Ok(0)
    }
}

pub fn run(process: &mut Process) -> Outcome {
    let args = process.args().clone();
    let (mut options, mut operands) = (Vec::new(), Vec::new());
    let mut words = args.iter().skip(1).map(Vec::as_slice);
    while let Some(word) = words.next() {
        if word == b"--" {
            operands.extend(words.by_ref());
        } else if let Some(name) = word.strip_prefix(b"--").or(word.strip_prefix(b"-")) {
            let name = name.to_str_lossy().into_owned();
            let value = if WITH_VALUE.contains(&&*name) { words.next() } else { Some(&b""[..]) };
            let value = value.ok_or_else(|| Failure::new(format!("Error: missing argument to {}", word.as_bstr())))?;
            options.push((name, value));
        } else {
            operands.push(word);
        }
    }
    let has = |name: &str| options.iter().any(|option| option.0 == name);
    let (file, commands) = operands.split_first().map_or((&b":memory:"[..], &[][..]), |(file, rest)| (file, rest));
    let mut shell = Shell {
        file: file.to_vec(),
        access: if has("readonly") { Open::ReadOnly } else { Open::Create },
        database: OnceCell::new(),
        engine: Engine::start(process)?,
        process,
        format: Format::default(),
        switches: Switches { bail: has("bail"), ..Switches::default() },
        redirection: None,
        depth: 0,
    };
    let outcome = shell.work(&options, commands);
    shell.end_redirection()?;
    shell.database.take();
    shell.check().and(outcome)
}
