//! A recursive-descent parser over bytes that yields one complete command at a time, and its inverse.
//!
//! There is no separate lexer: what a byte means depends on where it stands, and aliases rewrite the input
//! as it is read.

mod assignment;
pub mod ast;
pub mod brace;
mod command;
mod compound;
mod cond;
mod cursor;
mod parameter;
pub mod print;
mod redirect;
mod respell;
mod word;

pub use assignment::{split_assignment, subscript_end};
pub use command::RESERVED_WORDS;
pub use cond::{is_binary_test, is_unary_test};
pub use cursor::{Aliases, Dialect, ErrorKind, Parser, SyntaxError};
