//! Program text to syntax tree.

pub(crate) mod ast;
mod expression;
pub(crate) mod lexer;
mod parser;
mod statement;

pub(crate) use parser::{Source, parse};

/// Why a program is refused before it runs.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub location: ast::Location,
    pub message: String,
    /// The offending line, and the column to point at.
    pub excerpt: Option<(Vec<u8>, usize)>,
}

impl SyntaxError {
    pub fn at(location: ast::Location, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { location, message: message.into(), excerpt: None })
    }
}

pub(crate) type Parsed<T> = Result<T, Box<SyntaxError>>;
