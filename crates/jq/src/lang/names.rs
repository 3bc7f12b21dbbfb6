//! Scopes, and what a name means: a binding, a definition or a builtin.

use std::ops::Range;

use super::lexer::Token;
use super::module::Modules;
use super::parser::Parser;
use super::{Dialect, Expr, Id, Program};
use crate::builtins::{self, Builtin};
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value};

#[derive(Clone)]
pub(super) enum Meaning {
    Variable,
    Parameter,
    Function {
        body: Id,
        arity: usize,
    },
    /// A variable whose value is known already: imported data.
    Data(Value),
}

#[derive(Clone)]
pub(super) struct Name {
    pub text: Str,
    pub meaning: Meaning,
    /// How many bindings exist at run time where this name begins, its own included.
    depth: usize,
}

/// The visible names, innermost last.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub names: Vec<Name>,
    depth: usize,
}

/// A point in a [`Scope`] to come back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    len: usize,
    depth: usize,
}

impl Scope {
    pub fn mark(&self) -> Mark {
        Mark { len: self.names.len(), depth: self.depth }
    }

    pub fn restore(&mut self, mark: Mark) {
        self.hide(mark);
    }

    /// Takes out what was added since `mark`.
    pub fn hide(&mut self, mark: Mark) -> Self {
        Self { names: self.names.split_off(mark.len), depth: std::mem::replace(&mut self.depth, mark.depth) }
    }

    pub fn reveal(&mut self, hidden: Self) {
        self.names.extend(hidden.names);
        self.depth = hidden.depth;
    }

    /// Adds a name that needs no binding at run time.
    pub fn declare(&mut self, name: &str, meaning: Meaning) {
        self.names.push(Name { text: name.into(), meaning, depth: self.depth });
    }

    pub fn bind(&mut self, name: &str, meaning: Meaning) {
        self.depth += 1;
        self.declare(name, meaning);
    }

    /// The meanings of a name, innermost first, each with the number of bindings made since.
    fn lookup<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a Meaning, usize)> {
        self.names
            .iter()
            .rev()
            .filter(move |name| *name.text == *text)
            .map(|name| (&name.meaning, self.depth - name.depth))
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.lookup(name).find_map(|(meaning, up)| matches!(meaning, Meaning::Variable).then_some(up))
    }
}

/// What the parsers of a program, its modules and its builtins share.
pub(crate) struct Compiler<'a> {
    pub(super) guard: &'a Guard<'a>,
    pub(super) program: Program,
    pub(super) modules: Modules<'a>,
    globals: &'a Object,
    /// The bodies of the builtins compiled so far, by their source.
    compiled: Vec<(&'static str, Id)>,
}

impl<'a> Compiler<'a> {
    /// A compiler of programs in which `globals` are variables.
    pub fn new(dialect: Dialect, globals: &'a Object, modules: Modules<'a>) -> Self {
        Self { guard: modules.guard, program: Program::new(dialect), modules, globals, compiled: Vec::new() }
    }

    /// Compiles a program of one expression.
    pub fn compile(mut self, source: &str, origin: &[u8]) -> Result<(Program, Id)> {
        self.expression(source, origin).map(|main| (self.finish(), main))
    }

    pub fn finish(self) -> Program {
        self.program
    }

    /// Adds the expression in `source`, which came from the directory `origin`.
    pub fn expression(&mut self, source: &str, origin: &[u8]) -> Result<Id> {
        let dialect = self.program.dialect;
        let mut parser = Parser::new(self, source, "<top-level>", dialect);
        if dialect == Dialect::Jq {
            parser.personal_definitions()?;
            parser.header(origin)?;
        }
        let main = match parser.token {
            Token::End if parser.is_yq() => Id::IDENTITY,
            Token::End => return fail("Top-level program not given (try \".\")"),
            _ => parser.query()?,
        };
        if parser.token != Token::End {
            return parser.unexpected("end of file");
        }
        Ok(main)
    }

    fn definition(&mut self, source: &'static str, builtins: Dialect) -> Result<Id> {
        if let Some(&(_, body)) = self.compiled.iter().find(|(known, _)| std::ptr::eq(*known, source)) {
            return Ok(body);
        }
        let mut parser = Parser::new(self, source, "<builtin>", Dialect::Jq);
        parser.builtins = builtins;
        let body = parser.definition()?;
        self.compiled.push((source, body));
        Ok(body)
    }
}

impl Parser<'_, '_> {
    pub fn variable(&mut self, name: &str, span: Range<usize>) -> Result<Id> {
        let bound = self.scope.lookup(name).find_map(|(meaning, up)| match meaning {
            Meaning::Variable => Some(Expr::Variable(up)),
            Meaning::Data(value) => Some(Expr::Const(value.clone())),
            _ => None,
        });
        let expr = match (bound.or_else(|| self.compiler.globals.field(name).cloned().map(Expr::Const)), name) {
            (_, "__loc__") => Expr::Const(
                Object::from_iter([("file", self.file.into()), ("line", self.line_of(span.start).into())]).into(),
            ),
            (Some(expr), _) => expr,
            (None, "ENV") => Expr::Const(builtins::environment(self.compiler.guard)),
            (None, "index") if self.is_yq() => return self.call("_result_index", &[], span),
            (None, _) => return self.error(span, &format!("${name} is not defined")),
        };
        Ok(self.add(expr))
    }

    pub fn call(&mut self, name: &str, args: &[Id], span: Range<usize>) -> Result<Id> {
        let defined = self.scope.lookup(name).find_map(|(meaning, up)| match *meaning {
            Meaning::Parameter if args.is_empty() => Some(Expr::Parameter(up)),
            Meaning::Function { body, arity } if arity == args.len() => {
                Some(Expr::Call { body, up, args: args.into() })
            }
            _ => None,
        });
        match defined {
            Some(expr) => Ok(self.add(expr)),
            None => match self.builtin(name, args)? {
                Some(call) => Ok(call),
                None => self.error(span, &format!("{name}/{} is not defined", args.len())),
            },
        }
    }

    /// A call of a builtin. Under yq, `jq::name` is jq's own.
    pub fn builtin(&mut self, name: &str, args: &[Id]) -> Result<Option<Id>> {
        let (name, own) = match name.strip_prefix("jq::") {
            Some(name) if self.builtins == Dialect::Yq => (name, None),
            _ => (name, (self.builtins == Dialect::Yq).then(|| crate::yq::builtin(name, args.len())).flatten()),
        };
        let dialect = if own.is_some() { Dialect::Yq } else { Dialect::Jq };
        let expr = match own.or_else(|| builtins::find(name, args.len())) {
            None => return Ok(None),
            Some(Builtin::Native(function)) => Expr::Native(function, args.into()),
            Some(Builtin::Inline(expand)) => expand(&mut self.compiler.program, args),
            Some(Builtin::Attribute(attribute)) => Expr::Attribute(attribute),
            Some(Builtin::Described) => {
                let name = self.constant(name);
                Expr::Native(
                    |run, input, args| run.host.describe(args[0].as_str().unwrap_or_default(), &input),
                    [name].into(),
                )
            }
            Some(Builtin::Defined(source)) => {
                Expr::Call { body: self.compiler.definition(source, dialect)?, up: self.scope.depth, args: args.into() }
            }
        };
        Ok(Some(self.add(expr)))
    }
}
