//! Shell arithmetic.
//!
//! bash expands `$(( $x + 1 ))` to text and then parses that. We parse once, with a *hole* for each expansion,
//! and parse again only when a hole turns out to hold something other than an integer.

mod eval;
mod parse;

use crate::string::Str;
use crate::syntax::ast::Part;
use crate::vars::Name;

/// In an expression's text, this byte and `FIRST_HOLE + n` stand for hole `n`.
const HOLE: u8 = 1;
const FIRST_HOLE: u8 = 0x80;
const MAX_HOLES: usize = 128;

/// An arithmetic expression or a subscript, as written in a script.
pub struct Arith {
    pub parts: Vec<Part>,
    pub raw: Str,
    /// The expression with its holes marked.
    text: Str,
    holes: usize,
    /// Absent if the text cannot be parsed until its holes are filled.
    root: Option<Node>,
}

impl Arith {
    pub fn new(parts: Vec<Part>, raw: Str) -> Arith {
        let (mut text, mut holes) = (Vec::new(), 0);
        mark_holes(&parts, &mut text, &mut holes);
        let root = if holes <= MAX_HOLES { parse::expression(&text).ok() } else { None };
        Arith { parts, raw, text: text.into(), holes, root }
    }

    pub fn is_blank(&self) -> bool {
        self.raw.trim_ascii().is_empty()
    }
}

fn mark_holes(parts: &[Part], text: &mut Vec<u8>, holes: &mut usize) {
    for part in parts {
        match part {
            Part::Literal(literal) => text.extend_from_slice(literal),
            Part::SingleQuoted(quoted) => text.extend([b"'", &quoted[..], b"'"].concat()),
            Part::Escaped(escaped) => text.extend([b"\\", &escaped[..]].concat()),
            Part::DoubleQuoted(inner) => mark_holes(inner, text, holes),
            _ => {
                text.extend([HOLE, FIRST_HOLE | *holes as u8]);
                *holes += 1;
            }
        }
    }
}

enum Node {
    Number(i64),
    Hole(usize),
    Read(Place),
    Unary(u8, Box<Node>),
    /// Operations applied from left to right; flat, so that a long sum is not a deep tree.
    Chain(Box<Node>, Vec<Link>),
    Choose(Box<[Node; 3]>),
    Assign(Place, Box<Link>),
    Step {
        place: Place,
        by: i64,
        postfix: bool,
    },
}

struct Link {
    operator: Operator,
    operand: Node,
    /// Where the operand starts, for error messages.
    at: usize,
}

struct Place {
    name: Name,
    subscript: Option<Box<Subscript>>,
}

/// Whether this is an index or a key is known only when it is evaluated.
struct Subscript {
    text: Str,
    index: Option<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operator {
    /// The comma, and plain assignment.
    Second,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

struct Fault {
    message: &'static str,
    /// The part of the text that bash calls the error token.
    token: std::ops::Range<usize>,
}
