//! Builtins that reach outside the program: input, standard error, the environment and exiting.

use sunaba_process::Failure;

use super::Builtin::{Described, Native};
use super::{Entry, LIBRARY, text};
use crate::eval::Interpreter;
use crate::json::{self, Style};
use crate::stop::{Guard, Result, fail, type_error};
use crate::value::{Object, Str, Value};

pub(super) const BUILTINS: &[Entry] = &[
    ("error", 0, Native(raise)),
    ("error", 1, Native(|_, _, args| fail(args[0].clone()))),
    ("input", 0, Native(|run, _, _| run.host.next_input()?.map_or_else(|| fail("break"), Ok))),
    ("input_filename", 0, Described),
    ("input_line_number", 0, Described),
    ("get_search_list", 0, Described),
    ("get_prog_origin", 0, Described),
    ("get_jq_origin", 0, Native(|_, _, _| Ok("/usr/bin".into()))),
    ("modulemeta", 0, Described),
    ("env", 0, Native(|run, _, _| Ok(environment(run.guard)))),
    (
        "debug",
        0,
        Native(|run, input, _| {
            let message = json::to_string(run.guard, &input, &Style::default())?;
            report(run, &format!("[\"DEBUG:\",{message}]\n"), input)
        }),
    ),
    ("stderr", 0, Native(|run, input, _| report(run, &text(run.guard, &input)?, input))),
    ("halt", 0, Native(|_, _, _| Err(Failure::Exit(0).into()))),
    ("halt_error", 1, Native(halt_error)),
    ("have_decnum", 0, Native(|_, _, _| Ok(true.into()))),
    ("have_literal_numbers", 0, Native(|_, _, _| Ok(true.into()))),
    (
        "builtins",
        0,
        Native(|_, _, _| {
            let is_public = |name: &str| !name.starts_with('_') && !matches!(name, "null" | "true" | "false");
            Ok(LIBRARY
                .0
                .iter()
                .filter(|entry| is_public(entry.0))
                .map(|(name, arity, _)| format!("{name}/{arity}").into())
                .collect())
        }),
    ),
];

/// `error`: raises the input.
pub(crate) fn raise(_: &Interpreter, input: Value, _: &[Value]) -> Result<Value> {
    fail(input)
}

pub(crate) fn environment(guard: &Guard) -> Value {
    guard
        .process
        .env
        .iter()
        .map(|(name, value)| (Str::lossy(name), Str::lossy(value).into()))
        .collect::<Object>()
        .into()
}

/// Writes to standard error, which may be closed without harm, and passes `input` on.
fn report(run: &Interpreter, message: &str, input: Value) -> Result<Value> {
    let _ = run.guard.process.write(2, message.as_bytes());
    Ok(input)
}

fn halt_error(run: &Interpreter, input: Value, args: &[Value]) -> Result<Value> {
    let Some(status) = args[0].as_f64() else { return type_error(&input, "halt_error/1: number required") };
    let message = match &input {
        Value::Null => String::new(),
        Value::String(message) => message.to_string(),
        _ => format!("{}\n", text(run.guard, &input)?),
    };
    report(run, &message, input)?;
    Err(Failure::Exit(status as i64 as u8).into())
}
