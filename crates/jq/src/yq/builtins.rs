//! yq's builtins. A name that is not here or in `prelude.jq` is jq's.

use std::sync::LazyLock;

use bstr::ByteSlice;

use super::attribute::Attribute;
use super::format::{Format, Settings};
use crate::builtins::Builtin::{self, Described, Inline, Native};
use crate::builtins::{Entry, Library, groups};
use crate::eval::Interpreter;
use crate::lang::Expr;
use crate::stop::{Result, fail, type_error};
use crate::value::Value;
use crate::value::layout::Note;

const BUILTINS: &[Entry] = &[
    ("key", 0, Builtin::Attribute(Attribute::Key)),
    ("path", 0, Builtin::Attribute(Attribute::Path)),
    ("_text", 0, Builtin::Attribute(Attribute::Text)),
    ("parent", 0, Inline(|_, _| Expr::Parent)),
    ("eval", 1, Inline(|_, args| Expr::Eval(args[0]))),
    (
        "_explode",
        1,
        Inline(|program, args| Expr::SetAttribute {
            attribute: Attribute::Exploded,
            target: args[0],
            value: program.constant(true),
            relative: false,
        }),
    ),
    (
        "_with_layout_of",
        1,
        Native(|_, mut input, args| {
            if input.kind() == args[0].kind()
                && let Some(slot) = input.layout_slot()
            {
                *slot = args[0].layout().cloned();
            }
            Ok(input)
        }),
    ),
    (
        "_groups_in_order",
        1,
        Native(|run, input, args| {
            let Some((items, keys)) =
                input.as_array().zip(args[0].as_array()).filter(|(items, keys)| items.len() == keys.len())
            else {
                return fail("only arrays are supported for unique and group_by");
            };
            let mut groups = groups(run.guard, keys)?;
            groups.sort_unstable_by_key(|group| group[0]);
            Ok(groups.iter().map(|group| group.iter().map(|&at| items[at].clone()).collect()).collect())
        }),
    ),
    ("_follow_anchors", 0, Native(|run, input, _| super::follow_anchors(run.guard, input))),
    ("upcase", 0, Native(|_, input, _| Ok(string(&input)?.to_uppercase().into()))),
    ("downcase", 0, Native(|_, input, _| Ok(string(&input)?.to_lowercase().into()))),
    ("_encode", 2, Native(encode)),
    (
        "_decode",
        1,
        Native(|run, input, args| {
            let documents = format(&args[0])?.read(run.guard, &Settings::default(), string(&input)?)?;
            Ok(documents.into_iter().next().map(|document| document.value).unwrap_or_default())
        }),
    ),
    (
        "_read_file",
        0,
        Native(|run, input, _| {
            let name = string(&input)?;
            let bytes = run
                .guard
                .process
                .read_file(name.as_bytes())
                .or_else(|errno| fail(format!("failed to load {name}: {errno}")))?;
            Ok((&*bytes.to_str_lossy()).into())
        }),
    ),
    ("filename", 0, Described),
    ("file_index", 0, Described),
    ("document_index", 0, Described),
    ("split_doc", 0, Described),
    ("_result_index", 0, Described),
    ("_position", 0, Described),
    ("_document", 0, Described),
    ("_document_count", 0, Described),
];

pub(crate) fn builtin(name: &str, arity: usize) -> Option<Builtin> {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| Library::new(&[BUILTINS], include_str!("prelude.jq")));
    let attribute = Attribute::named(name).filter(|_| arity == 0);
    attribute.map(Builtin::Attribute).or_else(|| LIBRARY.find(name, arity))
}

fn string(value: &Value) -> Result<&str> {
    value.as_str().map_or_else(|| type_error(value, "is not a string"), Ok)
}

fn format(name: &Value) -> Result<Format> {
    name.as_str().and_then(Format::named).map_or_else(|| type_error(name, "is not a format"), Ok)
}

fn encode(run: &Interpreter, input: Value, args: &[Value]) -> Result<Value> {
    let settings = Settings { indent: args[1].as_f64().unwrap_or(2.0).min(64.0) as usize, ..Settings::default() };
    format(&args[0])?.write(run.guard, &settings, &input, &Note::default(), None).map(Value::from)
}
