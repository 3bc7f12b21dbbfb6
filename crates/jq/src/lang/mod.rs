//! From source text to a [`Program`], in one pass that also resolves every name.
//!
//! Builtins that are written in jq are compiled only when a program names them, so that a small program costs
//! microseconds. The same parser reads yq's dialect, which differs in tokens, precedence and builtins.

mod expr;
mod lexer;
mod module;
mod names;
mod parser;
mod pattern;
mod term;

pub(crate) use expr::{Assignment, Dialect, Expr, Function, Id, Operator, Program};
pub(crate) use module::Modules;
pub(crate) use names::Compiler;
