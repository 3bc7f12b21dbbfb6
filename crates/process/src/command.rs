//! How a command is declared, and how it fails.

use std::fmt::{self, Display, Write};
use std::io;

use bstr::ByteSlice;

use crate::{Errno, Opt, Process, original};

/// A command's exit status, or why it gave up.
pub type Outcome = Result<u8, Failure>;

/// Why a command gave up. It is printed after the command's name, and sets the status.
#[derive(Clone, Debug)]
pub enum Failure {
    /// A call failed.
    Io(Errno),
    /// Standard output could not be written.
    Write(Errno),
    /// The command line is wrong. A pointer to `--help` follows the message.
    Usage(Box<str>),
    /// Anything else, with a status if it is not the command's usual one.
    Message(Box<str>, Option<u8>),
    /// All has been said: end with this status.
    Exit(u8),
}

impl Failure {
    /// A failure with the command's usual status.
    pub fn new(message: impl Display) -> Self {
        Self::Message(message.to_string().into(), None)
    }

    /// A failure with its own status.
    pub fn with_status(status: u8, message: impl Display) -> Self {
        Self::Message(message.to_string().into(), Some(status))
    }

    /// A wrong command line.
    pub fn usage(message: impl Display) -> Self {
        Self::Usage(message.to_string().into())
    }

    /// The error number, if a call failed.
    pub fn errno(&self) -> Option<Errno> {
        if let Self::Io(errno) | Self::Write(errno) = self { Some(*errno) } else { None }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(errno) => errno.fmt(formatter),
            Self::Write(errno) => write!(formatter, "write error: {errno}"),
            Self::Usage(message) | Self::Message(message, _) => formatter.write_str(message),
            Self::Exit(status) => write!(formatter, "exit status {status}"),
        }
    }
}

impl From<Errno> for Failure {
    fn from(errno: Errno) -> Self {
        Self::Io(errno)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Errno::inside(&error).map_or_else(|| Self::new(error), Self::Io)
    }
}

/// A program in `/usr/bin`. This one declaration feeds dispatch, option parsing, `--help` and the reference.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    /// Its name.
    pub name: &'static str,
    /// What it does, in one sentence.
    pub summary: &'static str,
    /// What follows the name on the usage line. Further lines are further forms.
    pub usage: &'static str,
    /// Its options.
    pub options: &'static [Opt],
    /// More text for the end of `--help`.
    pub details: &'static str,
    /// Each known difference from the real program, in a sentence.
    pub differences: &'static [&'static str],
    failure_status: u8,
    verbatim: bool,
    run: fn(&mut Process) -> Outcome,
}

impl Command {
    /// A command with no options. It gets `--help` and `--version`, unless its options have those names.
    pub const fn new(
        name: &'static str,
        summary: &'static str,
        usage: &'static str,
        run: fn(&mut Process) -> Outcome,
    ) -> Self {
        Self {
            name,
            summary,
            usage,
            options: &[],
            details: "",
            differences: &[],
            failure_status: 1,
            verbatim: false,
            run,
        }
    }

    /// Sets the options.
    pub const fn options(self, options: &'static [Opt]) -> Self {
        Self { options, ..self }
    }

    /// Sets the text at the end of `--help`.
    pub const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }

    /// Sets the known differences.
    pub const fn differences(self, differences: &'static [&'static str]) -> Self {
        Self { differences, ..self }
    }

    /// Sets the status of a [`Failure`], which is otherwise 1.
    pub const fn failure_status(self, failure_status: u8) -> Self {
        Self { failure_status, ..self }
    }

    /// Passes even a lone `--help` or `--version` to the command, as `test` needs.
    pub const fn verbatim(self) -> Self {
        Self { verbatim: true, ..self }
    }

    /// The same command under another name, which it can read from [`Process::name`].
    pub const fn alias(self, name: &'static str, summary: &'static str) -> Self {
        Self { name, summary, ..self }
    }

    /// The text of `--help`.
    pub fn help(&self) -> String {
        let mut text = String::new();
        for (index, form) in self.usage.split('\n').enumerate() {
            let line = format!("{} {} {form}", if index == 0 { "Usage:" } else { "  or: " }, self.name);
            let _ = writeln!(text, "{}", line.trim_end());
        }
        let _ = writeln!(text, "{}", self.summary);
        if let Some(banner) = original::banner(self.name) {
            let _ = writeln!(text, "Compatible with {banner}.");
        }
        let options: String = self.options.iter().filter_map(Opt::help_line).collect();
        let differences: String = self.differences.iter().map(|line| format!("  - {line}\n")).collect();
        for (title, section) in [("", &*options), ("", self.details), ("In this sandbox:\n", &differences)] {
            if !section.is_empty() {
                let _ = write!(text, "\n{title}{}\n", section.trim_end());
            }
        }
        text
    }

    /// Answers `--help` or `--version`, named without dashes, and returns how the command should end.
    pub(crate) fn answer(&self, process: &Process, long: &str) -> Failure {
        let ours = env!("CARGO_PKG_VERSION");
        let version = || match original::banner(self.name) {
            Some(banner) => {
                format!("{banner}\nThis is sunaba {ours}'s own implementation, compatible with that version.\n")
            }
            None => format!("{} (sunaba) {ours}\n", self.name),
        };
        let text = if long == "help" { self.help() } else { version() };
        process.stdout().write_all(text.as_bytes()).err().unwrap_or(Failure::Exit(0))
    }

    pub(crate) fn execute(&'static self, process: &mut Process) -> u8 {
        let question = ["help", "version"].into_iter().find(|long| {
            matches!(&process.args[..], [_, only] if only.strip_prefix(b"--") == Some(long.as_bytes()))
                && !self.verbatim
                && !self.options.iter().any(|option| option.has_long(long))
        });
        process.command = Some(self);
        // A shell's locale follows its variables, so it keeps track of that itself.
        let is_byte_locale = !matches!(self.name, "bash" | "sh") && process.is_byte_locale();
        let outcome = match question {
            Some(long) => Err(self.answer(process, long)),
            None => sunaba_text::quote::in_locale(is_byte_locale, || (self.run)(process)),
        };
        conclude(process, outcome, self.failure_status)
    }
}

impl Process {
    /// Answers as for `--help` or `--version`, named without dashes, and returns how the command should end.
    pub fn answer(&self, long: &str) -> Failure {
        self.command.map_or(Failure::Exit(0), |command| command.answer(self, long))
    }
}

/// Flushes standard output, reports a failure and gives the exit status.
pub(crate) fn conclude(process: &Process, outcome: Outcome, failure_status: u8) -> u8 {
    let flushed = process.stdout().flush();
    process.unflushed.take();
    match outcome {
        Ok(status) | Err(Failure::Exit(status)) => {
            flushed.map_or_else(|f| conclude(process, Err(f), failure_status), |()| status)
        }
        Err(Failure::Usage(message)) => {
            process.warn(format_args!("{message}\nTry '{} --help' for more information.", process.name().as_bstr()));
            failure_status
        }
        Err(failure) => {
            process.warn(&failure);
            if let Failure::Message(_, Some(status)) = failure { status } else { failure_status }
        }
    }
}
