//! Builtins that are expressions of the evaluator, or expand into them at no cost.

use super::Builtin::Inline;
use super::Entry;
use crate::lang::{Expr, Id, Program};
use crate::value::Value;

fn element(program: &mut Program, index: f64) -> Expr {
    Expr::Index { target: Id::IDENTITY, key: program.constant(index), optional: false }
}

pub(super) const BUILTINS: &[Entry] = &[
    ("null", 0, Inline(|_, _| Expr::Const(Value::Null))),
    ("true", 0, Inline(|_, _| Expr::Const(true.into()))),
    ("false", 0, Inline(|_, _| Expr::Const(false.into()))),
    ("empty", 0, Inline(|_, _| Expr::Empty)),
    ("select", 1, Inline(|_, args| Expr::If(args[0], Id::IDENTITY, Id::EMPTY))),
    ("recurse", 0, Inline(|_, _| Expr::Descend)),
    ("path", 1, Inline(|_, args| Expr::Path(args[0]))),
    ("getpath", 1, Inline(|_, args| Expr::GetPath(args[0]))),
    ("inputs", 0, Inline(|_, _| Expr::Inputs)),
    ("first", 0, Inline(|program, _| element(program, 0.0))),
    ("last", 0, Inline(|program, _| element(program, -1.0))),
    ("first", 1, Inline(|program, args| Expr::Limit(program.constant(1.0), args[0]))),
    ("last", 1, Inline(|_, args| Expr::Last(args[0]))),
    ("_limit", 2, Inline(|_, args| Expr::Limit(args[0], args[1]))),
    ("_range", 3, Inline(|_, args| Expr::Range(args[0], args[1], args[2]))),
    (
        "map",
        1,
        Inline(|program, args| {
            let each = program.add(Expr::Iterate { target: Id::IDENTITY, optional: false });
            Expr::Collect(program.pipe(each, args[0]))
        }),
    ),
];
