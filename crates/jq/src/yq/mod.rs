//! The `yq` command: Mike Farah's yq 4, as a dialect of jq. What only jq or Python's yq can say works too.

pub(crate) mod attribute;
mod builtins;
mod format;
mod operators;
mod options;
mod output;

use std::cell::Cell;

use bstr::ByteSlice;
pub(crate) use builtins::builtin;
pub(crate) use format::anchors::follow as follow_anchors;
use format::{Document, Format};
pub(crate) use operators::{keys_meant, operator};
use options::{FrontMatter, OPTIONS, Options};
use output::Printer;
use sunaba_process::{Command, Failure, Outcome, Process};

use crate::eval::{Env, Host, Interpreter, Item, Traced};
use crate::lang::{Compiler, Dialect, Expr, Id, Modules, Program};
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value};

pub(crate) const COMMAND: Command = Command::new(
    "yq",
    "Query, edit and convert YAML, JSON, TOML, XML and CSV, as Mike Farah's yq 4 does.",
    "[eval] [OPTION]... [EXPRESSION] [FILE]...\neval-all [OPTION]... [EXPRESSION] [FILE]...",
    run,
)
.options(OPTIONS)
.details("As in yq, `|` binds tighter than `,`, `and` and `or`. jq's syntax and builtins work too, such as if-then-else, reduce and add.")
.differences(&[
    "Editing YAML or TOML keeps comments; -i refuses XML and properties files that have any.",
    "An edit shows in what it is piped to, not in the other operands of a comma.",
    "Arithmetic has the usual precedence, and `.a+=1` needs no spaces.",
    "An alias whose anchor is not printed is written out in full, and `<<` gets no !!merge tag.",
    "An edit through an alias changes only that place, and not its anchor.",
    "A string such as yes or off, which YAML 1.1 reads as a boolean, is quoted unless the input has its like unquoted.",
    "A CSV cell such as 01234 or +49 is a string. Repeated headers, a title row and an unnamed separator are errors.",
    "XML keeps the order of its elements and text, and the blanks in text.",
    "Comments and quoting stay with a container: a scalar that is copied elsewhere loses them.",
    "`...` is the same as `..`. Assigning an alias, date arithmetic, line, column, shuffle, and maps or lists as keys are refused.",
    "The formats hcl, ini, kyaml, lua, base64 and uri are missing, and only JSON is coloured.",
]);

/// A document, and where it came from.
struct Source {
    document: Document,
    name: Str,
    /// The number of the file, and of the document in it.
    position: (usize, usize),
    /// The text of a TOML file, which an edit is applied to.
    toml: Option<String>,
}

/// The documents of a run, as its program sees them.
#[derive(Default)]
struct Session {
    sources: Vec<Source>,
    current: Cell<usize>,
    results: Cell<usize>,
    splits_documents: Cell<bool>,
}

impl Session {
    fn source(&self) -> &Source {
        &self.sources[self.current.get()]
    }
}

impl Host for Session {
    fn next_input(&self) -> Result<Option<Value>> {
        fail("input and inputs are not part of yq; use eval-all to see all documents at once")
    }

    fn describe(&self, name: &str, input: &Value) -> Result<Value> {
        Ok(match name {
            "filename" | "input_filename" => self.source().name.clone().into(),
            "file_index" => self.source().position.0.into(),
            "document_index" => self.source().position.1.into(),
            "split_doc" => {
                self.splits_documents.set(true);
                input.clone()
            }
            "_result_index" => self.results.get().into(),
            "_position" => self.current.get().into(),
            "_document_count" => self.sources.len().into(),
            "_document" => {
                self.current.set((input.as_f64().unwrap_or(0.0) as usize).min(self.sources.len() - 1));
                self.source().document.value.clone()
            }
            _ => return fail(format!("{name} is not part of yq")),
        })
    }
}

pub(crate) fn compile(guard: &Guard, source: &str, variables: &Object) -> Result<(Program, Id)> {
    Compiler::new(Dialect::Yq, variables, Modules::new(guard, &[])).compile(source, b"")
}

/// Rewrites an expression for `eval-all`, where each operand of the outermost operators sees all `documents`.
fn spread(guard: &Guard, program: &mut Program, id: Id, documents: Id) -> Result<Id> {
    guard.descend()?;
    let (expr, mut all) = (program[id].clone(), |id| spread(guard, program, id, documents));
    let expr = match expr {
        Expr::Const(_) | Expr::Variable(_) => return Ok(id),
        Expr::Pipe(first, rest) => Expr::Pipe(all(first)?, rest),
        Expr::Index { target, key, optional } => Expr::Index { target: all(target)?, key, optional },
        Expr::Comma(items) => Expr::Comma(items.into_iter().map(all).collect::<Result<_>>()?),
        Expr::Binary(operator, left, right) => Expr::Binary(operator, all(left)?, all(right)?),
        Expr::Collect(items) => Expr::Collect(all(items)?),
        Expr::Bind(source, body) => Expr::Bind(all(source)?, all(body)?),
        Expr::Reduce { source, init, update } => Expr::Reduce { source: all(source)?, init, update },
        Expr::Assign(assignment @ crate::lang::Assignment::Combine(_), target, value) => {
            let assign = Expr::Assign(assignment, target, all(value)?);
            Expr::Pipe(documents, program.add(assign))
        }
        _ => Expr::Pipe(documents, id),
    };
    Ok(program.add(expr))
}

fn run(process: &mut Process) -> Outcome {
    let guard = &Guard::new(process);
    let outcome =
        Options::parse(guard).and_then(|options| evaluate(guard, &options).map_err(|stop| stop.into_failure()));
    match outcome {
        Err(Failure::Message(message, _)) => {
            process.write(2, format!("Error: {message}\n").as_bytes()).map_or(Ok(1), |()| Ok(1))
        }
        outcome => outcome.map(|()| 0),
    }
}

/// Where the YAML that opens a text file ends.
fn front_matter_end(text: &str) -> usize {
    text.match_indices("\n---").next().map_or(text.len(), |(newline, _)| newline + 1)
}

/// Adds a file's documents to `sources`, and gives the text after its front matter if that is to be kept.
fn load(guard: &Guard, options: &Options, number: usize, name: &[u8], sources: &mut Vec<Source>) -> Result<String> {
    let bytes = guard.process.input(name).and_then(|mut reader| reader.read_all());
    let name = Str::lossy(name);
    let bytes = bytes.or_else(|errno| fail(format!("open {name}: {}", errno.to_string().to_lowercase())))?;
    let Ok(text) = bytes.to_str() else {
        return fail(format!("bad file '{name}': it is not UTF-8; convert it with iconv first"));
    };
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let (text, rest) = text.split_at(if options.front_matter.is_some() { front_matter_end(text) } else { text.len() });
    let format = options.input.unwrap_or(Format::Yaml);
    if options.in_place
        && number == 0
        && options.output == Some(format)
        && let Some(lost) = format.would_lose(text)
    {
        return fail(format!(
            "editing '{name}' in place would lose its {lost}; redirect the output if that is acceptable"
        ));
    }
    let documents = match format.read(guard, &options.settings, text) {
        Ok(documents) => documents,
        Err(stop) => return fail(format!("bad file '{name}': {}", stop.into_failure())),
    };
    for (at, document) in documents.into_iter().enumerate() {
        let toml = (format == Format::Toml).then(|| text.to_owned());
        sources.push(Source { document, name: name.clone(), position: (number, at), toml });
    }
    Ok(if options.front_matter == Some(FrontMatter::Process) { rest } else { "" }.to_owned())
}

fn evaluate(guard: &Guard, options: &Options) -> Result<()> {
    let expression = options.expression.as_deref().unwrap_or_default();
    let mut compiler = Compiler::new(Dialect::Yq, &options.variables, Modules::new(guard, &[]));
    let mut main = compiler.expression(expression, b"")?;
    let split = options.split.as_ref().map(|split| compiler.expression(split, b"")).transpose()?;
    let documents = options.all_at_once.then(|| compiler.expression("_documents", b"")).transpose()?;
    let mut program = compiler.finish();
    if let Some(documents) = documents {
        main = spread(guard, &mut program, main, documents)?;
    }

    let (mut session, mut trailer) = (Session::default(), String::new());
    let standard_input = [b"-".to_vec()];
    let files = if options.files.is_empty() && !options.null_input { &standard_input } else { &options.files[..] };
    for (number, name) in files.iter().enumerate() {
        trailer += &load(guard, options, number, name, &mut session.sources)?;
    }
    if session.sources.is_empty() {
        session.sources.push(Source {
            document: Value::Null.into(),
            name: Str::default(),
            position: (0, 0),
            toml: None,
        });
    }

    let (interpreter, env) = (Interpreter::new(&program, guard, &session), Env::default());
    let mut printer = Printer::new(guard, options);
    for current in 0..if options.all_at_once { 1 } else { session.sources.len() } {
        session.current.set(current);
        interpreter.run(main, &env, Traced::new(session.source().document.value.clone()), &mut |result| {
            let result = result.try_map(|value| follow_anchors(guard, value))?;
            match split {
                Some(split) => interpreter.run(split, &env, result.clone(), &mut |name| {
                    printer.save(&result, session.source(), name.value())
                })?,
                None => printer.print(&result, session.source(), session.splits_documents.get())?,
            }
            session.results.update(|count| count + 1);
            Ok(())
        })?;
    }
    printer.write(trailer.as_bytes())?;
    if options.exit_status && !printer.any_truthy {
        return fail("no matches found");
    }
    match files.first().filter(|_| options.in_place) {
        Some(file) => guard
            .process
            .replace_file(file, &printer.gathered)
            .or_else(|errno| fail(format!("write {}: {errno}", file.as_bstr()))),
        None => Ok(()),
    }
}
