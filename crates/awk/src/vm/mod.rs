//! The machine that runs compiled programs.

mod builtins;
mod elements;
mod execute;
mod files;
mod regexes;
mod settings;
mod slots;
mod sort;
mod strings;
mod time;

use std::fmt::Display;

use sunaba_process::{Failure, Outcome, Process};

use self::files::MainInput;
use self::regexes::Regexes;
use self::settings::Settings;
use crate::cli::Invocation;
use crate::compile::code::{Code, Routine, Slot};
use crate::io::redirections::Redirections;
use crate::runtime::array::Member;
use crate::runtime::random::Random;
use crate::runtime::record::Record;
use crate::runtime::split::Fields;
use crate::runtime::text::Pool;
use crate::runtime::value::Value;
use crate::runtime::{Interrupt, Run};

/// The status after a fatal error.
pub(crate) const FATAL: u8 = 2;

/// A caller, waiting for a function to return.
struct Frame<'a> {
    routine: &'a Routine,
    base: usize,
    resume: usize,
    result: Slot,
    iterations: usize,
}

struct Machine<'a> {
    process: &'a Process,
    code: &'a Code,
    invocation: &'a Invocation<'a>,
    /// Globals and constants, then the locals of each active routine.
    slots: Vec<Value>,
    /// The running routine, and where its locals start.
    routine: &'a Routine,
    base: usize,
    frames: Vec<Frame<'a>>,
    /// The keys that each active `for (k in a)` has yet to visit.
    iterations: Vec<std::vec::IntoIter<Member>>,
    /// The instruction that messages refer to. Only those that can warn, or have failed, set it.
    current: Option<usize>,
    /// Whether `current` has been settled for the error that is being passed up.
    is_located: bool,
    record: Record<'a>,
    settings: Settings,
    regexes: Regexes,
    input: MainInput<'a>,
    redirections: Redirections<'a>,
    pool: Pool,
    /// Reused by `print`, and by `split`.
    line: Vec<u8>,
    pieces: Fields,
    seed: f64,
    random: Option<Box<Random>>,
    status: u8,
}

/// Runs a compiled program to its end.
pub(crate) fn run<'a>(process: &'a Process, code: &'a Code, invocation: &'a Invocation<'a>) -> Outcome {
    let mut machine = Machine {
        process,
        code,
        invocation,
        slots: code.statics.clone(),
        routine: &code.begin,
        base: code.statics.len(),
        frames: Vec::new(),
        iterations: Vec::new(),
        current: None,
        is_located: false,
        record: Record::new(process),
        settings: Settings::new(code),
        regexes: Regexes::new(process, code, invocation.encoding)?,
        input: MainInput::default(),
        redirections: Redirections::new(process),
        pool: Pool::default(),
        line: Vec::new(),
        pieces: Fields::default(),
        seed: 1.0,
        random: None,
        status: 0,
    };
    let ran = machine.run_program();
    let ran = machine.conclude(ran);
    machine.current = None;
    let closed = machine.redirections.close_all();
    ran.and(machine.conclude(closed)).map(|()| machine.status)
}

/// `exit` skips what remains of a stage, and is no error.
fn until_exit<T>(result: Run<T>) -> Run<()> {
    match result {
        Err(interrupt) if !matches!(*interrupt, Interrupt::Exit) => Err(interrupt),
        _ => Ok(()),
    }
}

impl Machine<'_> {
    fn run_program(&mut self) -> Run<()> {
        let code = self.code;
        self.initialise()?;
        until_exit(self.run(&code.begin).and_then(|_| code.rules.as_ref().map(|rules| self.run(rules)).transpose()))?;
        self.current = None;
        self.stop_reading()?;
        until_exit(self.run(&code.end))
    }

    /// Reports a fatal error.
    fn conclude(&self, result: Run<()>) -> Result<(), Failure> {
        match result.map_err(|interrupt| *interrupt) {
            Ok(()) | Err(Interrupt::Exit) => Ok(()),
            Err(Interrupt::Failed(failure)) => Err(failure),
            Err(Interrupt::Fatal(message)) => {
                self.process.warn(format_args!("{}fatal: {message}", self.whereabouts()));
                Err(Failure::Exit(FATAL))
            }
        }
    }

    fn warn(&self, message: impl Display) {
        self.process.warn(format_args!("{}warning: {message}", self.whereabouts()));
    }

    fn whereabouts(&self) -> String {
        let location = self.current.map(|index| self.code.locations[index]).filter(|location| location.line > 0);
        let place = location.map(|location| crate::describe(&self.code.sources, location));
        place.unwrap_or_default() + &self.input_position()
    }
}
