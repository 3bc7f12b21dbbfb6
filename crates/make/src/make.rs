//! The state of one run, and how it speaks.

use std::fmt::{self, Display};
use std::rc::Rc;

use bstr::ByteSlice;
use sunaba_process::{Failure, Process};

use crate::job::Jobs;
use crate::rules::Rules;
use crate::settings::Settings;
use crate::variables::Variables;

pub type Text = Vec<u8>;
pub type Result<T> = std::result::Result<T, Failure>;

/// A line of a makefile. Built-in rules have line 0.
#[derive(Clone)]
pub struct Place {
    pub file: Rc<[u8]>,
    pub line: usize,
}

impl Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => formatter.write_str("<builtin>"),
            line => write!(formatter, "{}:{line}", self.file.as_bstr()),
        }
    }
}

/// A makefile that was named, whether or not it could be read.
pub struct Makefile {
    pub name: Text,
    pub is_optional: bool,
    pub is_missing: bool,
    pub included_at: Option<Place>,
}

pub struct Make<'p> {
    pub process: &'p Process,
    /// `make`, or `make[1]` in a sub-make.
    pub name: String,
    pub level: u32,
    pub settings: Settings,
    pub variables: Variables,
    pub rules: Rules,
    pub makefiles: Vec<Makefile>,
    /// The line that is being read or expanded.
    pub place: Option<Place>,
    pub jobs: Jobs,
}

impl Make<'_> {
    /// Prints `make: message` on standard output.
    pub fn say(&self, message: impl Display) -> Result<()> {
        writeln!(self.process.stdout(), "{}: {message}", self.name)
    }

    /// Prints a message on standard error, after a place or else make's name.
    pub fn warn_at(&self, place: Option<&Place>, message: impl Display) {
        let prefix: &dyn Display = place.map_or(&self.name, |place| place);
        // There is nowhere left to report a failure to.
        let _ = self.process.write(2, format!("{prefix}: {message}\n").as_bytes());
    }

    pub fn warn(&self, message: impl Display) {
        self.warn_at(self.place.as_ref(), message);
    }

    pub fn fatal_at(&self, place: Option<&Place>, message: impl Display) -> Failure {
        self.warn_at(place, format_args!("*** {message}.  Stop."));
        Failure::Exit(2)
    }

    /// Reports an error in the current line, and gives the failure that ends the run.
    pub fn fatal(&self, message: impl Display) -> Failure {
        self.fatal_at(self.place.as_ref(), message)
    }

    /// For every step that a makefile can repeat or nest without end.
    pub fn check(&self) -> Result<()> {
        self.process.check()?;
        sunaba_process::stack::check().map_err(|failure| self.fatal(failure))
    }

    /// Collects what a makefile can make far larger than its source, such as a long prefix before each of many words.
    pub fn gather<T>(&self, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
        items.into_iter().map(|item| Ok(self.process.check().map(|()| item)?)).collect()
    }

    /// Runs `work` as if at `place`.
    pub fn at<T>(&mut self, place: Option<Place>, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.place, place);
        let result = work(self);
        self.place = outer;
        result
    }
}
