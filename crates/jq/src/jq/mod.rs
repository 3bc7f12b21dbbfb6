//! The `jq` command.

mod input;
mod options;

use std::cell::{Cell, RefCell};

use bstr::ByteSlice;
use input::Input;
use options::{OPTIONS, Options};
use sunaba_process::{Command, Failure, Outcome, Process};
use sunaba_vfs::path;

use crate::builtins::text;
use crate::eval::{Env, Host, Interpreter};
use crate::json::Printer;
use crate::lang::{Compiler, Dialect, Modules};
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value};

pub(crate) const COMMAND: Command =
    Command::new("jq", "Filter and transform JSON, as jq 1.8 does.", "[OPTION]... FILTER [FILE]...", run)
        .options(OPTIONS)
        .failure_status(2)
        .differences(&[
            "Each file is parsed on its own: a value or a line cannot go on in the next file.",
            "Only the first compile error is reported, and errors in regular expressions are worded differently.",
            "The regex flag l, strptime's %U and %W, and years beyond 9999 are refused.",
            "Recursion that is not a tail call is limited by the stack, to some tens of thousands of levels.",
            "--run-tests and the --debug options are missing.",
        ]);

const COMPILE_ERROR: u8 = 3;
const NO_RESULT: u8 = 4;
const RUNTIME_ERROR: u8 = 5;

/// How much of the input a run gets.
#[derive(Clone, Copy, PartialEq)]
enum Share {
    All,
    /// Some lines of a large file, on standard input.
    Part,
}

/// One run of the command, as its program sees it.
struct Session<'a> {
    guard: &'a Guard<'a>,
    options: &'a Options<'a>,
    share: Share,
    globals: &'a Object,
    /// The directory of the filter's file.
    origin: &'a [u8],
    input: RefCell<Input<'a>>,
    /// Kept between results, so that printing one allocates nothing.
    buffer: Cell<Vec<u8>>,
}

impl Host for Session<'_> {
    fn next_input(&self) -> Result<Option<Value>> {
        self.require_all_input()?;
        self.input.borrow_mut().next()
    }

    fn describe(&self, name: &str, input: &Value) -> Result<Value> {
        self.require_all_input()?;
        Ok(match (name, input.as_str()) {
            ("input_filename", _) => self.input.borrow().name.clone().map_or(Value::Null, Value::from),
            ("input_line_number", _) => self.input.borrow_mut().line_number().into(),
            ("get_search_list", _) => self.options.search.iter().cloned().map(Value::from).collect(),
            ("get_prog_origin", _) => Str::lossy(&path::normalize(self.guard.process.cwd(), self.origin)).into(),
            (_, Some(module)) => Modules::new(self.guard, &self.options.search).describe(module, self.globals)?,
            (_, None) => return fail("modulemeta input module name must be a string"),
        })
    }
}

fn run(process: &mut Process) -> Outcome {
    filter(process, Share::All)
}

fn filter(process: &Process, share: Share) -> Outcome {
    let guard = &Guard::new(process);
    let mut options = Options::parse(guard)?;
    let operand = options.filter.unwrap_or(b".");
    let (source, origin) = if options.from_file {
        let unreadable = |errno| Failure::new(format_args!("Could not open {}: {errno}", operand.as_bstr()));
        (Str::lossy(&process.read_file(operand).map_err(unreadable)?), path::dirname(operand))
    } else {
        (Str::lossy(operand), &b"."[..])
    };
    let mut globals = std::mem::take(&mut options.named);
    let arguments = [("positional", std::mem::take(&mut options.positional).into()), ("named", globals.clone().into())];
    globals.insert("ARGS".into(), Object::from_iter(arguments).into());

    let compiled = Compiler::new(Dialect::Jq, &globals, Modules::new(guard, &options.search)).compile(&source, origin);
    let (program, main) = compiled.map_err(|stop| {
        Failure::with_status(COMPILE_ERROR, format_args!("error: {}\njq: 1 compile error", stop.into_failure()))
    })?;
    let session = Session {
        guard,
        options: &options,
        share,
        globals: &globals,
        origin,
        input: RefCell::new(Input::new(guard, &options, share)),
        buffer: Cell::default(),
    };
    let interpreter = Interpreter::new(&program, guard, &session);
    let mut status = if options.exit_status { NO_RESULT } else { 0 };
    let mut truth = None;
    let mut filter = |input: Value| {
        let result = interpreter.run(main, &Env::default(), input, &mut |value| {
            truth = Some(value.is_truthy());
            session.print(&value)
        });
        status = match result {
            Err(stop) => session.report(&stop.into_error()?).map_err(|stop| stop.into_failure())?,
            Ok(()) if options.exit_status => truth.map_or(NO_RESULT, |truth| u8::from(!truth)),
            Ok(()) => 0,
        };
        Ok::<_, Failure>(())
    };
    if options.null_input {
        filter(Value::Null)?;
    } else {
        let invalid = |failure| match failure {
            Failure::Write(_) => failure,
            _ => Failure::with_status(RUNTIME_ERROR, format_args!("parse error: {failure}")),
        };
        let next = || session.input.borrow_mut().next();
        while let Some(input) = next().map_err(|stop| invalid(stop.into_failure()))? {
            filter(input)?;
        }
    }
    Ok(if session.input.borrow().failed { 2 } else { status })
}

impl Session<'_> {
    /// Gives a part up, which leaves it to the run that has all the input.
    fn require_all_input(&self) -> Result<()> {
        if self.share == Share::All { Ok(()) } else { Err(Failure::Exit(RUNTIME_ERROR).into()) }
    }

    fn print(&self, value: &Value) -> Result<()> {
        const FLUSH_SIZE: usize = 32 << 10;
        let Options { style, raw_output, terminator, mode, unbuffered, .. } = self.options;
        let stdout = self.guard.process.stdout();
        let raw = value.as_str().filter(|_| *raw_output);
        if *terminator == Some(0) && raw.is_some_and(|text| text.contains('\0')) {
            return fail("Cannot dump a string containing NUL with --raw-output0 option");
        }
        let mut out = self.buffer.take();
        out.clear();
        match raw.filter(|_| !style.ascii) {
            Some(text) => stdout.write_all(text.as_bytes())?,
            None => {
                out.extend((mode.seq && raw.is_none()).then_some(0x1e));
                let checkpoint = |out: &mut Vec<u8>| {
                    if out.len() >= FLUSH_SIZE {
                        stdout.write_all(out)?;
                        out.clear();
                    }
                    self.guard.descend()
                };
                Printer { style, out: &mut out, checkpoint }.print(value)?;
            }
        }
        out.extend(terminator);
        stdout.write_all(&out)?;
        self.buffer.set(out);
        if *unbuffered { Ok(stdout.flush()?) } else { Ok(()) }
    }

    /// Prints an error that nothing caught, and gives the exit status for it.
    fn report(&self, error: &Value) -> Result<u8> {
        self.require_all_input()?;
        let mut input = self.input.borrow_mut();
        let place = input.name.clone().map_or("<unknown>".to_owned(), |name| format!("{name}:{}", input.line_number()));
        let remark = if error.as_str().is_some() { "" } else { " (not a string)" };
        self.guard.process.warn(format_args!("error (at {place}){remark}: {}", text(self.guard, error)?));
        Ok(RUNTIME_ERROR)
    }
}
