//! The syntax tree.

use std::cell::RefCell;
use std::collections::HashMap;

use super::number::Number;

/// A name's index in [`Names`]. One name is a variable, an array and a function at once.
pub(super) type Name = usize;

#[derive(Default)]
pub(super) struct Names {
    indices: HashMap<String, Name>,
    pub spellings: Vec<String>,
}

impl Names {
    pub fn intern(&mut self, spelling: String) -> Name {
        *self.indices.entry(spelling).or_insert_with_key(|spelling| {
            self.spellings.push(spelling.clone());
            self.spellings.len() - 1
        })
    }
}

pub(super) enum Place {
    Variable(Name),
    Element(Name, Box<Expr>),
    Scale,
    InputBase,
    OutputBase,
    Last,
}

pub(super) enum Expr {
    /// Its value depends on `ibase`, so the latest is kept with the base that gave it.
    Constant(Vec<u8>, RefCell<Option<(u32, Number)>>),
    Load(Place),
    /// With an arithmetic operator, or without.
    Assign(Place, Option<&'static str>, Box<Expr>),
    Step {
        place: Place,
        by: i64,
        yields_old: bool,
    },
    /// `-`, `!`, `(`, `length`, `scale` or `sqrt`.
    Unary(&'static str, Box<Expr>),
    /// Operators applied from left to right. It is flat because `paste -sd+` makes very long sums.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    Call(Name, Vec<Argument>),
    Read,
}

pub(super) enum Argument {
    Value(Expr),
    Array(Name),
}

pub(super) enum Statement {
    Expr(Expr),
    /// An item of `print`, which adds no newline.
    Print(Expr),
    Text(Vec<u8>),
    Block(Vec<Statement>),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    Loop {
        first: Option<Expr>,
        condition: Option<Expr>,
        step: Option<Expr>,
        body: Box<Statement>,
    },
    Break,
    Continue,
    Return(Option<Expr>),
    Halt,
    Define(Name, std::rc::Rc<Function>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Local {
    Variable(Name),
    Array(Name),
    /// `*name[]`: the caller's array itself.
    Reference(Name),
}

pub(super) struct Function {
    pub is_void: bool,
    pub parameters: Vec<Local>,
    pub autos: Vec<Local>,
    pub body: Statement,
}
