//! The syntax tree.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::rc::Rc;

pub(crate) type Name = Rc<str>;

/// A line of one of [`Program::sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Location {
    pub source: u32,
    pub line: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Program {
    /// What messages call each piece of program text.
    pub sources: Vec<String>,
    pub begin: Vec<Statement>,
    pub begin_file: Vec<Statement>,
    pub rules: Vec<Rule>,
    pub end_file: Vec<Statement>,
    pub end: Vec<Statement>,
    pub functions: Vec<Function>,
    /// Every use of a name, so that the resolver need not walk the tree.
    pub mentions: Vec<Mention>,
    pub warnings: Vec<(Location, String)>,
}

#[derive(Debug)]
pub(crate) struct Mention {
    pub name: Name,
    pub is_call: bool,
    /// The index of the enclosing function.
    pub function: Option<usize>,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) struct Rule {
    pub pattern: Pattern,
    pub action: Statement,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) enum Pattern {
    Always,
    When(Expr),
    Range(Expr, Expr),
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub body: Statement,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub location: Location,
}

#[derive(Debug)]
pub(crate) enum StatementKind {
    Block(Vec<Statement>),
    Expr(Expr),
    Print {
        formatted: bool,
        arguments: Vec<Expr>,
        redirect: Option<(Redirect, Box<Expr>)>,
    },
    /// A whole `else if` chain, kept flat so that its length costs no stack.
    If {
        branches: Vec<(Expr, Statement)>,
        otherwise: Option<Box<Statement>>,
    },
    Loop {
        condition: Option<Expr>,
        step: Option<Box<Statement>>,
        body: Box<Statement>,
        test_first: bool,
    },
    ForIn {
        variable: Name,
        array: Box<Expr>,
        body: Box<Statement>,
    },
    /// A case without a label is `default`.
    Switch {
        subject: Expr,
        cases: Vec<(Option<Expr>, Vec<Statement>)>,
    },
    Delete(Expr),
    Break,
    Continue,
    Next,
    NextFile,
    Exit(Option<Expr>),
    Return(Option<Expr>),
}

/// Where `print` writes or `getline` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Redirect {
    Write,
    Append,
    ToCommand,
    Read,
    FromCommand,
    Coprocess,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Expr {
    Number(f64),
    String(Vec<u8>),
    Regex(Vec<u8>),
    /// `@/…/`
    TypedRegex(Vec<u8>),
    Variable(Name),
    Field(Box<Expr>),
    /// An array, itself a variable or an element, and subscripts.
    Element(Box<Expr>, Vec<Expr>),
    In(Box<Expr>, Vec<Expr>),
    /// Parentheses around what could otherwise be assigned to. Only `print` takes several items.
    Group(Vec<Expr>),
    Assign(Option<Arithmetic>, Box<Expr>, Box<Expr>),
    Step {
        target: Box<Expr>,
        by: f64,
        yields_old: bool,
    },
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    Negate(Box<Expr>),
    Plus(Box<Expr>),
    Not(Box<Expr>),
    Concat(Vec<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Match(Box<Expr>, Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Conditional(Box<[Expr; 3]>),
    Getline {
        target: Option<Box<Expr>>,
        redirect: Option<(Redirect, Box<Expr>)>,
    },
    Builtin(Builtin, Vec<Expr>),
    Call(Name, Vec<Expr>),
    /// `@name(…)`: the variable holds the function's name.
    IndirectCall(Name, Vec<Expr>),
}

impl Expr {
    pub fn is_assignable(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::Field(_) | Self::Element(..))
    }

    pub fn whole_record() -> Self {
        Self::Field(Box::new(Self::Number(0.0)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Comparison {
    // One bit each for less, equal, greater and unordered.
    Less = 0b0001,
    LessOrEqual = 0b0011,
    Equal = 0b0010,
    NotEqual = 0b1101,
    GreaterOrEqual = 0b0110,
    Greater = 0b0100,
}

impl Comparison {
    #[inline]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let bit = order.map_or(3, |order| order as i8 + 1);
        (self as u8 >> bit) & 1 == 1
    }
}

macro_rules! builtins {
    ($($variant:ident $name:literal $arity:expr, $origin:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Builtin { $($variant),* }

        impl Builtin {
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn arity(self) -> RangeInclusive<usize> {
                match self { $(Self::$variant => $arity),* }
            }

            /// gawk's additions, whose names a function may take for its parameters.
            pub fn is_extension(self) -> bool {
                const POSIX: bool = false;
                const GAWK: bool = true;
                match self { $(Self::$variant => $origin),* }
            }
        }
    };
}

builtins! {
    And "and" 0..=usize::MAX, GAWK;
    Asort "asort" 1..=3, GAWK;
    Asorti "asorti" 1..=3, GAWK;
    Atan2 "atan2" 2..=2, POSIX;
    Close "close" 1..=2, POSIX;
    Compl "compl" 1..=1, GAWK;
    Cos "cos" 1..=1, POSIX;
    Exp "exp" 1..=1, POSIX;
    Fflush "fflush" 0..=1, POSIX;
    Gensub "gensub" 3..=4, GAWK;
    Gsub "gsub" 2..=3, POSIX;
    Index "index" 2..=2, POSIX;
    Int "int" 1..=1, POSIX;
    IsArray "isarray" 1..=1, GAWK;
    Length "length" 0..=1, POSIX;
    Log "log" 1..=1, POSIX;
    Lshift "lshift" 2..=2, GAWK;
    Match "match" 2..=3, POSIX;
    MkBool "mkbool" 1..=1, GAWK;
    Mktime "mktime" 1..=2, GAWK;
    Or "or" 0..=usize::MAX, GAWK;
    Patsplit "patsplit" 2..=4, GAWK;
    Rand "rand" 0..=0, POSIX;
    Rshift "rshift" 2..=2, GAWK;
    Sin "sin" 1..=1, POSIX;
    Split "split" 2..=4, POSIX;
    Sprintf "sprintf" 0..=usize::MAX, POSIX;
    Sqrt "sqrt" 1..=1, POSIX;
    Srand "srand" 0..=1, POSIX;
    Strftime "strftime" 0..=3, GAWK;
    Strtonum "strtonum" 1..=1, GAWK;
    Sub "sub" 2..=3, POSIX;
    Substr "substr" 2..=3, POSIX;
    System "system" 1..=1, POSIX;
    Systime "systime" 0..=0, GAWK;
    ToLower "tolower" 1..=1, POSIX;
    ToUpper "toupper" 1..=1, POSIX;
    TypeOf "typeof" 1..=1, GAWK;
    Xor "xor" 0..=usize::MAX, GAWK;
}
