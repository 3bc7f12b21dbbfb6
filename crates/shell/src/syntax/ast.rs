//! The syntax tree. Words, arithmetic and patterns are in their final form: running one parses nothing.

use std::sync::{Arc, OnceLock};

use super::brace::Braces;
use crate::arith::Arith;
use crate::expand::CompiledPattern;
use crate::string::Str;
use crate::vars::Name;

pub type List = Vec<AndOr>;

/// Pipelines joined by `&&` and `||`.
#[derive(Clone)]
pub struct AndOr {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Clone)]
pub struct Pipeline {
    /// Shared, because a stage may run on another thread.
    pub stages: Vec<Arc<Command>>,
    pub negated: bool,
    pub timed: Option<Timing>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Default,
    Posix,
}

pub struct Command {
    pub kind: Kind,
    pub redirects: Vec<Redirect>,
    pub line: u32,
}

pub enum Kind {
    Simple(Simple),
    Group(List),
    Subshell(List),
    If { branches: Vec<(List, List)>, otherwise: Option<List> },
    While { until: bool, condition: List, body: List },
    For(ForEach),
    Select(ForEach),
    ArithFor(Box<ArithFor>),
    Case { subject: Word, arms: Vec<CaseArm> },
    Arith(Arith),
    Cond(Cond),
    Function(Arc<Function>),
    Coproc { name: Str, body: Arc<Command> },
}

#[derive(Default)]
pub struct Simple {
    pub assignments: Vec<Assignment>,
    pub words: Vec<Word>,
}

pub struct ForEach {
    /// As written: it is checked when the loop runs.
    pub name: Name,
    pub words: Option<Vec<Word>>,
    pub body: List,
}

pub struct ArithFor {
    pub init: Arith,
    pub test: Arith,
    pub step: Arith,
    pub body: List,
}

pub struct CaseArm {
    pub patterns: Vec<Pattern>,
    pub body: List,
    pub end: ArmEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArmEnd {
    /// `;;`
    Stop,
    /// `;&`
    FallThrough,
    /// `;;&`
    TestNext,
}

pub struct Function {
    pub name: Str,
    pub body: Arc<Command>,
    pub line: u32,
}

/// The inside of `[[ ]]`.
pub enum Cond {
    All(Vec<Cond>),
    Any(Vec<Cond>),
    Not(Box<Cond>),
    Group(Box<Cond>),
    Unary(u8, Word),
    Match { subject: Word, operator: Str, pattern: Box<Pattern> },
    Regex(Word, Word),
    Binary(Word, Str, Word),
}

pub struct Redirect {
    pub source: RedirectSource,
    pub operator: RedirectOperator,
    pub target: Word,
}

pub enum RedirectSource {
    Default,
    Number(i32),
    /// `{name}>file`: the shell picks the descriptor.
    Variable(Str),
}

pub enum RedirectOperator {
    Read,
    Write,
    Clobber,
    Append,
    ReadWrite,
    DuplicateInput,
    DuplicateOutput,
    WriteBoth,
    AppendBoth,
    HereString,
    /// The body arrives once the parser reaches the end of the line.
    HereDocument {
        strip_tabs: bool,
        body: Arc<OnceLock<HereDocument>>,
    },
}

pub struct HereDocument {
    pub text: Str,
    pub delimiter: Str,
    pub parts: Vec<Part>,
}

pub struct Assignment {
    pub name: Name,
    pub subscript: Option<Box<Arith>>,
    pub append: bool,
    pub value: Assigned,
    pub raw: Str,
}

pub enum Assigned {
    Scalar(Vec<Part>),
    Array(Vec<ArrayItem>),
}

pub enum ArrayItem {
    Plain(Word),
    /// In an indexed array, `braces` make this a plain word after all.
    Keyed {
        key: Box<Arith>,
        append: bool,
        value: Vec<Part>,
        braces: Option<Box<Braces>>,
        raw: Str,
    },
}

pub struct Word {
    pub parts: Vec<Part>,
    pub form: Form,
    pub raw: Str,
}

pub enum Form {
    /// Always this one field.
    Constant(Str),
    General,
    Braces(Box<Braces>),
    /// An argument of `declare` or its kin that looks like an assignment, and so is not split.
    Assignment(Box<Assignment>),
}

pub enum Part {
    /// Text that is quoted or not as its surroundings are.
    Literal(Str),
    SingleQuoted(Str),
    Escaped(Str),
    DoubleQuoted(Vec<Part>),
    /// What follows the `~`.
    Tilde(Str),
    /// `$name` or `${name}`.
    Variable(Name),
    Parameter(Box<Parameter>),
    Arith(Box<Arith>),
    Command(List),
    /// Backquoted text that does not parse; bash says so only when it runs.
    UnparsedCommand(Str),
    Process {
        output: bool,
        body: Arc<List>,
    },
    /// An error that is reported when the word is expanded.
    Invalid(Str),
}

pub struct Parameter {
    pub target: Target,
    pub indirect: bool,
    pub operation: Operation,
}

pub enum Target {
    Variable(Name),
    Element(Name, Box<Arith>),
    /// `name[@]` or `name[*]`.
    Array {
        name: Name,
        star: bool,
    },
    Positional(usize),
    /// `$@` or `$*`.
    Arguments {
        star: bool,
    },
    /// One of `#?$!-`.
    Special(u8),
}

pub enum Operation {
    Value,
    Length,
    /// `${!name[@]}`
    Keys,
    /// `${!prefix@}` or `${!prefix*}`
    Names {
        star: bool,
    },
    /// One of `-=?+`, with or without a colon.
    Test {
        operator: u8,
        colon: bool,
        word: Vec<Part>,
    },
    Strip {
        suffix: bool,
        longest: bool,
        pattern: Pattern,
    },
    Replace {
        anchor: Anchor,
        pattern: Pattern,
        replacement: Vec<Part>,
    },
    Slice {
        offset: Box<Arith>,
        length: Option<Box<Arith>>,
    },
    /// One of `^,~`, doubled for `all`.
    Case {
        operator: u8,
        all: bool,
        pattern: Pattern,
    },
    Transform(u8),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Anchor {
    First,
    Every,
    Start,
    End,
}

pub struct Pattern {
    pub parts: Vec<Part>,
    pub raw: Str,
    /// Present when the pattern has no expansions; filled on first use.
    pub compiled: Option<OnceLock<CompiledPattern>>,
}

impl Pattern {
    pub fn new(parts: Vec<Part>, raw: Str) -> Pattern {
        Pattern { compiled: constant_text(&parts).map(|_| OnceLock::new()), parts, raw }
    }
}

/// The text of `parts` with quotes removed, if they hold no expansion.
pub fn constant_text(parts: &[Part]) -> Option<Str> {
    let mut whole = Str::EMPTY;
    for part in parts {
        let text = match part {
            Part::Literal(text) | Part::SingleQuoted(text) | Part::Escaped(text) => text.clone(),
            Part::DoubleQuoted(inner) => constant_text(inner)?,
            _ => return None,
        };
        if whole.is_empty() { whole = text } else { whole.append(&text) }
    }
    Some(whole)
}
