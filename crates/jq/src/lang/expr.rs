//! The compiled form of a program.

use std::ops::Index;

use crate::eval::Interpreter;
use crate::stop::{Guard, Result};
use crate::value::Value;
use crate::yq::attribute::Attribute;

/// Which language a program is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Jq,
    Yq,
}

/// An expression's place in its [`Program`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Id(u32);

/// A binary operator.
pub(crate) type Operator = fn(&Guard, Value, &Value) -> Result<Value>;

/// A builtin with one output, given its input and the values of its arguments.
pub(crate) type Function = fn(&Interpreter, Value, &[Value]) -> Result<Value>;

/// What an assignment does at each path.
#[derive(Clone, Copy)]
pub(crate) enum Assignment {
    /// `=`, `+=` and the like: combines the old value with that of the right side.
    Combine(Operator),
    /// `|=`
    Update,
}

/// An expression. Variables and parameters are numbered outwards from the innermost binding.
#[derive(Clone)]
pub(crate) enum Expr {
    Identity,
    Empty,
    Const(Value),
    Variable(usize),
    Parameter(usize),
    /// Leaves `up` bindings to reach the function's own scope, then binds the arguments as closures.
    Call {
        body: Id,
        up: usize,
        args: Box<[Id]>,
    },
    Native(Function, Box<[Id]>),
    Index {
        target: Id,
        key: Id,
        optional: bool,
    },
    Iterate {
        target: Id,
        optional: bool,
    },
    /// `..`
    Descend,
    Pipe(Id, Id),
    Comma(Box<[Id]>),
    Binary(Operator, Id, Id),
    /// `//`
    Alternative(Id, Id),
    If(Id, Id, Id),
    Try(Id, Id),
    /// The first of these that ends without an error, as `?//` needs.
    Retry(Box<[Id]>),
    Collect(Id),
    Object(Box<[(Id, Id)]>),
    Bind(Id, Id),
    Label(Id),
    Reduce {
        source: Id,
        init: Id,
        update: Id,
    },
    Foreach {
        source: Id,
        init: Id,
        update: Id,
        extract: Id,
    },
    Assign(Assignment, Id, Id),
    Path(Id),
    GetPath(Id),
    /// The first outputs of an expression; the count is a positive constant or variable.
    Limit(Id, Id),
    Last(Id),
    /// The bounds and the step are constants or variables.
    Range(Id, Id, Id),
    Inputs,
    /// Reads what yq knows of a node besides its value.
    Attribute(Attribute),
    /// Sets that on each node of `target`, to a value computed from the node if `relative`, else from the input.
    SetAttribute {
        attribute: Attribute,
        target: Id,
        value: Id,
        relative: bool,
    },
    /// yq's `parent`.
    Parent,
    /// Runs the yq program that an expression gives.
    Eval(Id),
}

/// All the expressions of a program. They refer to each other by index, so none is ever dropped recursively.
pub(crate) struct Program {
    nodes: Vec<Expr>,
    pub dialect: Dialect,
}

impl Id {
    pub const IDENTITY: Self = Self(0);
    pub const EMPTY: Self = Self(1);
}

impl Program {
    pub fn new(dialect: Dialect) -> Self {
        let mut nodes = Vec::with_capacity(16);
        nodes.extend([Expr::Identity, Expr::Empty]);
        Self { nodes, dialect }
    }

    pub fn add(&mut self, expr: Expr) -> Id {
        self.nodes.push(expr);
        Id(self.nodes.len() as u32 - 1)
    }

    /// Makes `id` mean what `source` does.
    pub fn copy(&mut self, id: Id, source: Id) {
        self.nodes[id.0 as usize] = self[source].clone();
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Id {
        self.add(Expr::Const(value.into()))
    }

    pub fn pipe(&mut self, first: Id, second: Id) -> Id {
        match (first, second) {
            (Id::IDENTITY, only) | (only, Id::IDENTITY) => only,
            _ => self.add(Expr::Pipe(first, second)),
        }
    }

    pub fn index_by(&mut self, target: Id, key: impl Into<Value>) -> Id {
        let key = self.constant(key);
        self.add(Expr::Index { target, key, optional: false })
    }

    /// `input | function`
    pub fn apply(&mut self, input: Id, function: Function) -> Id {
        let call = self.add(Expr::Native(function, Box::default()));
        self.pipe(input, call)
    }
}

impl Index<Id> for Program {
    type Output = Expr;

    #[inline]
    fn index(&self, id: Id) -> &Expr {
        &self.nodes[id.0 as usize]
    }
}
