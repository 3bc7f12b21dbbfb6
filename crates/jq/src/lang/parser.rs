//! The parser's state, and everything above terms: pipes, operators, bindings and definitions.

use std::ops::Range;

use super::lexer::{Token, is_keyword, lex};
use super::names::{Compiler, Meaning, Scope};
use super::{Assignment, Dialect, Expr, Id, Operator};
use crate::stop::{Result, fail};
use crate::value::{Value, arithmetic, order};
use crate::yq::{self, attribute::Attribute};

/// Reads one source text into its [`Compiler`]'s program.
pub(super) struct Parser<'a, 'c> {
    pub compiler: &'a mut Compiler<'c>,
    pub source: &'a str,
    pub file: &'a str,
    pub syntax: Dialect,
    /// Whose builtins names refer to; yq's own are written in jq's syntax.
    pub builtins: Dialect,
    pub scope: Scope,
    pub token: Token<'a>,
    pub span: Range<usize>,
}

/// How tightly infix operators bind, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    YqOr,
    YqAnd,
    YqPipe,
    Alternative,
    Assignment,
    Or,
    And,
    Comparison,
    YqAlternative,
    Sum,
    Product,
    Operand,
}

impl Level {
    fn tighter(self) -> Self {
        match self {
            Self::YqOr => Self::YqAnd,
            Self::YqAnd => Self::YqPipe,
            Self::YqPipe => Self::Alternative,
            Self::Alternative => Self::Assignment,
            Self::Assignment => Self::Or,
            Self::Or => Self::And,
            Self::And => Self::Comparison,
            Self::Comparison => Self::YqAlternative,
            Self::YqAlternative => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product | Self::Operand => Self::Operand,
        }
    }
}

fn jq_operator(symbol: &str) -> Option<Operator> {
    Some(match symbol {
        "+" => arithmetic::add,
        "-" => arithmetic::subtract,
        "*" => arithmetic::multiply,
        "/" => arithmetic::divide,
        "%" => arithmetic::remainder,
        "==" => |guard, a, b| Ok(order::equal(guard, &a, b)?.into()),
        "!=" => |guard, a, b| Ok((!order::equal(guard, &a, b)?).into()),
        "<" => |guard, a, b| Ok(order::compare(guard, &a, b)?.is_lt().into()),
        "<=" => |guard, a, b| Ok(order::compare(guard, &a, b)?.is_le().into()),
        ">" => |guard, a, b| Ok(order::compare(guard, &a, b)?.is_gt().into()),
        ">=" => |guard, a, b| Ok(order::compare(guard, &a, b)?.is_ge().into()),
        // These two appear only in assignments: `//=`, and `=` itself.
        "//" => |_, a, b| Ok(if a.is_truthy() { a } else { b.clone() }),
        "" => |_, _, b| Ok(b.clone()),
        _ => return None,
    })
}

impl<'a, 'c> Parser<'a, 'c> {
    pub fn new(compiler: &'a mut Compiler<'c>, source: &'a str, file: &'a str, syntax: Dialect) -> Self {
        let (token, span) = lex(source, 0, syntax);
        Self { compiler, source, file, syntax, builtins: syntax, scope: Scope::default(), token, span }
    }

    pub fn add(&mut self, expr: Expr) -> Id {
        self.compiler.program.add(expr)
    }

    pub fn constant(&mut self, value: impl Into<Value>) -> Id {
        self.compiler.program.constant(value)
    }

    pub fn is_yq(&self) -> bool {
        self.syntax == Dialect::Yq
    }

    pub fn advance(&mut self) {
        (self.token, self.span) = lex(self.source, self.span.end, self.syntax);
    }

    /// Whether the next token is this symbol or keyword.
    pub fn sees(&self, text: &str) -> bool {
        matches!(self.token, Token::Symbol(next) | Token::Word(next) if next == text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.sees(text) && (self.advance(), true).1
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.unexpected(&Token::Symbol(text).name()) }
    }

    pub fn line_of(&self, offset: usize) -> usize {
        sunaba_text::scan::count(&self.source.as_bytes()[..offset], b'\n') + 1
    }

    /// Fails with a message that shows the place in the source.
    pub fn error<T>(&self, span: Range<usize>, message: &str) -> Result<T> {
        let at = self.source.floor_char_boundary(span.start.min(self.source.trim_end().len().saturating_sub(1)));
        let line_start = self.source[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let line = self.source[line_start..].lines().next().unwrap_or_default();
        let column = at - line_start;
        let marks = "^".repeat(span.len().min(line.len().saturating_sub(column)).max(1));
        let (file, number, padding) = (self.file, self.line_of(at), " ".repeat(column));
        fail(format!("{message} at {file}, line {number}, column {}:\n    {line}\n    {padding}{marks}", column + 1))
    }

    pub fn unexpected<T>(&self, expected: &str) -> Result<T> {
        let expecting = if expected.is_empty() { "" } else { ", expecting " };
        self.error(self.span.clone(), &format!("syntax error, unexpected {}{expecting}{expected}", self.token.name()))
    }

    /// A whole pipeline. In yq's dialect `|` binds tighter than `,`, and is read with the other operators.
    pub fn query(&mut self) -> Result<Id> {
        self.compiler.guard.descend()?;
        let mut items = Vec::new();
        let mut last = self.query_item()?;
        while self.eat(",") {
            items.push(std::mem::replace(&mut last, self.query_item()?));
        }
        if !items.is_empty() {
            items.push(last);
            last = self.add(Expr::Comma(items.into()));
        }
        if !self.eat("|") {
            return Ok(last);
        }
        let rest = self.query()?;
        Ok(self.compiler.program.pipe(last, rest))
    }

    fn query_item(&mut self) -> Result<Id> {
        self.binding(Level::YqOr)
    }

    /// An expression, or a definition, label or binding together with the rest of the pipeline.
    fn binding(&mut self, level: Level) -> Result<Id> {
        let mark = self.scope.mark();
        let result = if self.sees("def") {
            while self.sees("def") {
                self.definition()?;
            }
            if self.token == Token::End {
                return fail("Top-level program not given (try \".\")");
            } else {
                self.query()?
            }
        } else if self.eat("label") {
            let name = self.variable_name()?;
            self.expect("|")?;
            self.scope.bind(&format!("*label-{name}"), Meaning::Variable);
            let body = self.query()?;
            self.add(Expr::Label(body))
        } else {
            let source = self.infix(level)?;
            if !self.eat("as") {
                return Ok(source);
            }
            let patterns = self.patterns()?;
            if self.is_yq() && self.eat("ireduce") {
                self.fold(source, &patterns, mark, false)?
            } else {
                self.expect("|")?;
                let body = self.query()?;
                let body = patterns.wrap(&mut self.compiler.program, body);
                self.add(Expr::Bind(source, body))
            }
        };
        self.scope.restore(mark);
        Ok(result)
    }

    pub fn variable_name(&mut self) -> Result<&'a str> {
        let Token::Variable(name) = self.token else { return self.unexpected("BINDING") };
        self.advance();
        Ok(name)
    }

    /// Reads `def name(params): body;`, leaves the name in scope, and gives the body.
    pub fn definition(&mut self) -> Result<Id> {
        self.expect("def")?;
        let name = match self.token {
            Token::Word(name) if !is_keyword(name) => name,
            _ => return self.unexpected("IDENT"),
        };
        self.advance();
        let mut parameters = Vec::new();
        while self.eat(if parameters.is_empty() { "(" } else { ";" }) {
            parameters.push(match self.token {
                Token::Word(name) if !is_keyword(name) => (name, false),
                Token::Variable(name) => (name, true),
                _ => return self.unexpected("IDENT or BINDING"),
            });
            self.advance();
        }
        if !parameters.is_empty() {
            self.expect(")")?;
        }
        self.expect(":")?;
        // The body gets its place first, since it may call itself.
        let body = self.add(Expr::Empty);
        self.scope.declare(name, Meaning::Function { body, arity: parameters.len() });
        let mark = self.scope.mark();
        parameters.iter().for_each(|(name, _)| self.scope.bind(name, Meaning::Parameter));
        let mut values = Vec::new();
        for (at, (name, _)) in parameters.iter().enumerate().filter(|(_, (_, by_value))| *by_value) {
            values.push(self.add(Expr::Parameter(parameters.len() - 1 - at + values.len())));
            self.scope.bind(name, Meaning::Variable);
        }
        let inner = self.query()?;
        self.expect(";")?;
        self.scope.restore(mark);
        let inner = values.into_iter().rfold(inner, |inner, value| self.add(Expr::Bind(value, inner)));
        self.compiler.program.copy(body, inner);
        Ok(body)
    }

    /// The value of an object entry: a pipeline without commas.
    pub fn entry_value(&mut self) -> Result<Id> {
        let mut value = self.expression()?;
        while self.eat("|") {
            let next = self.expression()?;
            value = self.compiler.program.pipe(value, next);
        }
        Ok(value)
    }

    /// Terms joined by operators.
    pub fn expression(&mut self) -> Result<Id> {
        self.infix(Level::YqOr)
    }

    fn infix_operator(&self) -> Option<(&'a str, Level)> {
        let (Token::Symbol(symbol) | Token::Word(symbol)) = self.token else { return None };
        let level = match (symbol, self.is_yq()) {
            ("or", true) => Level::YqOr,
            ("and", true) => Level::YqAnd,
            ("|", true) => Level::YqPipe,
            ("//", true) => Level::YqAlternative,
            ("or", _) => Level::Or,
            ("and", _) => Level::And,
            ("//", _) => Level::Alternative,
            ("==" | "!=" | "<" | "<=" | ">" | ">=", _) => Level::Comparison,
            ("+" | "-", _) => Level::Sum,
            _ if symbol.contains('=') => Level::Assignment,
            _ if symbol.starts_with(['*', '/', '%']) => Level::Product,
            (_, true) if Attribute::named(symbol).is_some() => Level::Assignment,
            _ => return None,
        };
        Some((symbol, level))
    }

    fn infix(&mut self, loosest: Level) -> Result<Id> {
        let mut left = self.unary()?;
        let mut previous = None;
        while let Some((symbol, level)) = self.infix_operator().filter(|(_, level)| *level >= loosest) {
            if previous.replace(level) == Some(level) && matches!(level, Level::Assignment | Level::Comparison) {
                return self.unexpected("");
            }
            let span = self.span.clone();
            self.advance();
            left = match Attribute::named(symbol) {
                Some(attribute) if self.sees("=") || self.sees("|=") => {
                    let relative = self.sees("|=");
                    self.advance();
                    let value = self.infix(level.tighter())?;
                    self.add(Expr::SetAttribute { attribute, target: left, value, relative })
                }
                Some(_) => return self.unexpected("'='"),
                None => {
                    let right = match level {
                        Level::YqPipe => self.binding(level)?,
                        Level::Alternative => self.infix(level)?,
                        _ => self.infix(level.tighter())?,
                    };
                    match self.combine(symbol, level, left, right) {
                        Some(combined) => combined,
                        None => return self.error(span, &format!("unsupported operator {symbol}")),
                    }
                }
            };
        }
        Ok(left)
    }

    fn combine(&mut self, symbol: &str, level: Level, left: Id, right: Id) -> Option<Id> {
        let is_yq = self.is_yq();
        let operator = |symbol: &str| is_yq.then(|| yq::operator(symbol)).flatten().or_else(|| jq_operator(symbol));
        let expr = match symbol {
            "|" => return Some(self.compiler.program.pipe(left, right)),
            "//" => Expr::Alternative(left, right),
            "and" | "or" => {
                let (yes, no) = (self.constant(true), self.constant(false));
                let right = self.add(Expr::If(right, yes, no));
                if symbol == "and" { Expr::If(left, right, no) } else { Expr::If(left, yes, right) }
            }
            "=" | "|=" if let Some((target, attribute)) = self.attribute_of(left) => {
                Expr::SetAttribute { attribute, target, value: right, relative: symbol == "|=" }
            }
            "|=" => Expr::Assign(Assignment::Update, left, right),
            _ if level == Level::Assignment => {
                Expr::Assign(Assignment::Combine(operator(&symbol.replace('=', ""))?), left, right)
            }
            _ => Expr::Binary(operator(symbol)?, left, right),
        };
        Some(self.add(expr))
    }

    /// Splits a pipeline that ends in one of yq's attributes, such as `.a | key`.
    fn attribute_of(&mut self, mut pipeline: Id) -> Option<(Id, Attribute)> {
        let mut target = Id::IDENTITY;
        loop {
            match self.compiler.program[pipeline] {
                Expr::Attribute(attribute) => return Some((target, attribute)),
                Expr::Pipe(first, rest) if self.is_yq() => {
                    (target, pipeline) = (self.compiler.program.pipe(target, first), rest)
                }
                _ => return None,
            }
        }
    }

    pub fn unary(&mut self) -> Result<Id> {
        self.compiler.guard.descend()?;
        if !self.eat("-") {
            return self.postfix();
        }
        let operand = self.unary()?;
        Ok(match &self.compiler.program[operand] {
            Expr::Const(number) if number.as_f64().is_some() => self.constant(arithmetic::negate(number)?),
            _ => self.compiler.program.apply(operand, |_, value, _| arithmetic::negate(&value)),
        })
    }
}
