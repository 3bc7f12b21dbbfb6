//! The everyday part of xan's expression language. Operators are calls, and columns are resolved while parsing.

use bstr::ByteSlice;
use csv::ByteRecord;
use sunaba_process::{Failure, Process};
use sunaba_text::regex::{Dialect, Options, Regex};

use super::functions::{self, Function};
use super::value::{Number, Value};
use super::{Result, selection};

/// Limits the tokens of one expression, and with them the depth of its tree and of the values that it builds.
const MAX_TERMS: usize = 500;

/// Operators and their functions, loosest first. Longer spellings come before their prefixes.
const LEVELS: &[&[(&str, &str)]] = &[
    &[("||", "or"), ("or", "or")],
    &[("&&", "and"), ("and", "and")],
    &[("==", "=="), ("!=", "!="), ("eq", "eq"), ("ne", "ne")],
    &[
        ("<=", "<="),
        (">=", ">="),
        ("<", "<"),
        (">", ">"),
        ("lt", "lt"),
        ("le", "le"),
        ("gt", "gt"),
        ("ge", "ge"),
        ("in", "in"),
        ("not in", "not in"),
    ],
    &[("++", "concat"), ("+", "add"), ("-", "sub")],
    &[("*", "mul"), ("//", "idiv"), ("/", "div"), ("%", "mod")],
];

pub(super) enum Expr {
    Const(Value),
    Column(usize),
    RowIndex,
    /// `_`: the value that was piped in, or the cell being transformed.
    Piped,
    Pipe(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// `||` if the flag is set, `&&` if not: the first operand of that truth, or the last.
    Logic(bool, Vec<Expr>),
    Try(Box<Expr>),
    Call(Function, Vec<Expr>),
}

/// An expression, and the name of its column.
pub(super) struct Named<T> {
    pub name: Vec<u8>,
    pub value: T,
}

/// What an expression is evaluated on.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub process: &'a Process,
    pub row: &'a ByteRecord,
    pub index: usize,
    pub piped: &'a Value,
}

impl Expr {
    /// The value for a row; an error names the row.
    pub fn on(&self, process: &Process, row: &ByteRecord, index: usize) -> Result<Value> {
        self.within(Context { process, row, index, piped: &Value::None })
    }

    pub fn within(&self, context: Context) -> Result<Value> {
        self.evaluate(context).map_err(|failure| at_row(context.index, failure))
    }

    fn evaluate(&self, context: Context) -> Result<Value> {
        context.process.check()?;
        Ok(match self {
            Self::Const(value) => value.clone(),
            Self::Column(column) => context.row.get(*column).into(),
            Self::RowIndex => context.index.into(),
            Self::Piped => context.process.reserve(context.piped.size()).map(|()| context.piped.clone())?,
            Self::Pipe(parts) => parts[1].evaluate(Context { piped: &parts[0].evaluate(context)?, ..context })?,
            Self::If(parts) => parts[if parts[0].evaluate(context)?.is_truthy() { 1 } else { 2 }].evaluate(context)?,
            Self::Logic(wanted, operands) => {
                let mut value = Value::None;
                for operand in operands {
                    value = operand.evaluate(context)?;
                    if value.is_truthy() == *wanted {
                        break;
                    }
                }
                value
            }
            Self::Try(inner) => inner.evaluate(context).unwrap_or_default(),
            Self::Call(function, args) => {
                function(context.process, &args.iter().map(|arg| arg.evaluate(context)).collect::<Result<Vec<_>>>()?)?
            }
        })
    }
}

pub(super) fn at_row(index: usize, failure: Failure) -> Failure {
    if failure.errno().is_some() { failure } else { Failure::new(format_args!("row index {index}: {failure}")) }
}

pub(super) struct Parser<'a> {
    rest: &'a str,
    headers: &'a ByteRecord,
    terms: usize,
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Parser<'a> {
    /// Reads a list of `item as name`, where an item is whatever `item` parses.
    pub fn named<T>(
        source: &'a [u8],
        headers: &'a ByteRecord,
        item: fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<Named<T>>> {
        let mut parser = Self { rest: source.to_str().map_err(Failure::new)?.trim_start(), headers, terms: 0 };
        let mut items = Vec::new();
        while items.is_empty() || parser.eat(",") && !parser.rest.is_empty() {
            let start = parser.rest;
            parser.terms = 0;
            let value = item(&mut parser)?;
            let written = start[..start.len() - parser.rest.len()].trim_end();
            let name = if parser.eat("as") {
                parser.string().or_else(|| parser.word().map(str::to_owned))
            } else {
                Some(written.to_owned())
            };
            items.push(Named { name: name.ok_or_else(|| parser.unexpected())?.into_bytes(), value });
        }
        if parser.rest.is_empty() { Ok(items) } else { Err(parser.unexpected()) }
    }

    pub fn single(source: &'a [u8], headers: &'a ByteRecord) -> Result<Expr> {
        let mut items = Self::named(source, headers, Self::expression)?;
        items
            .pop()
            .filter(|_| items.is_empty())
            .map(|item| item.value)
            .ok_or_else(|| Failure::new("expected one expression"))
    }

    pub fn unexpected(&self) -> Failure {
        if self.rest.is_empty() {
            Failure::new("the expression ends too early")
        } else {
            Failure::new(format_args!("cannot parse the expression at `{}`", self.rest))
        }
    }

    fn skip(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        // A token that is a word must end there, or `or` would match the start of `order`.
        let found =
            self.rest.strip_prefix(token).is_some_and(|after| !token.ends_with(is_word) || !after.starts_with(is_word));
        self.skip(if found { token.len() } else { 0 });
        found
    }

    pub fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn word(&mut self) -> Option<&'a str> {
        Some(self.skip(self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()))).filter(|word| !word.is_empty())
    }

    fn string(&mut self) -> Option<String> {
        let mut characters = self.rest.chars();
        let quote = characters.next().filter(|quote| "\"'`/".contains(*quote))?;
        let mut text = String::new();
        loop {
            match characters.next()? {
                character if character == quote => break,
                '\\' => match characters.next()? {
                    escaped if escaped == quote => text.push(quote),
                    // A regex keeps its backslashes for the regex parser.
                    escaped
                        if quote != '/'
                            && let Some(at) = "ntr\\".find(escaped) =>
                    {
                        text.push(char::from(b"\n\t\r\\"[at]))
                    }
                    escaped => text.extend(['\\', escaped]),
                },
                character => text.push(character),
            }
        }
        self.skip(self.rest.len() - characters.as_str().len());
        Some(text)
    }

    /// Expressions separated by commas, up to `closing`.
    pub fn arguments(&mut self, closing: &str) -> Result<Vec<Expr>> {
        let mut args = Vec::new();
        while !self.eat(closing) {
            args.push(self.expression()?);
            if !self.rest.starts_with(closing) {
                self.expect(",")?;
            }
        }
        Ok(args)
    }

    pub fn expression(&mut self) -> Result<Expr> {
        let mut value = self.binary(0)?;
        while self.eat("|") {
            let next = self.binary(0)?;
            value = Expr::Pipe(Box::new([value, next]));
        }
        Ok(value)
    }

    fn binary(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = LEVELS.get(level) else { return self.power() };
        let mut left = self.binary(level + 1)?;
        while let Some((_, name)) = operators.iter().find(|(token, _)| self.eat(token)) {
            let args = vec![left, self.binary(level + 1)?];
            // Against a literal that is no number, a numeric comparison is taken as its textual twin.
            let is_text =
                args.iter().any(|arg| matches!(arg, Expr::Const(text @ Value::Text(_)) if text.number().is_err()));
            let textual = [("==", "eq"), ("!=", "ne"), ("<", "lt"), ("<=", "le"), (">", "gt"), (">=", "ge")]
                .into_iter()
                .find(|pair| is_text && pair.0 == *name);
            left = self.call(textual.map_or(name, |pair| pair.1), args)?;
        }
        Ok(left)
    }

    fn power(&mut self) -> Result<Expr> {
        let base = self.unary()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.power()?;
        self.call("pow", vec![base, exponent])
    }

    fn count_term(&mut self) -> Result {
        self.terms += 1;
        sunaba_process::stack::check()?;
        if self.terms > MAX_TERMS {
            Err(Failure::new(format_args!("an expression may have at most {MAX_TERMS} terms")))
        } else {
            Ok(())
        }
    }

    fn unary(&mut self) -> Result<Expr> {
        self.count_term()?;
        if let Some((_, name)) = [("!", "not"), ("-", "neg")].into_iter().find(|(token, _)| self.eat(token)) {
            let operand = self.unary()?;
            return self.call(name, vec![operand]);
        }
        let mut value = self.primary()?;
        loop {
            let (name, rest) = if self.eat("[") {
                let start = if self.rest.starts_with(':') { Expr::Const(0usize.into()) } else { self.expression()? };
                if self.eat(":") {
                    ("slice", [start].into_iter().chain(self.arguments("]")?).collect())
                } else {
                    self.expect("]").map(|()| ("get", vec![start]))?
                }
            } else if self.eat(".") {
                let name = self.word().ok_or_else(|| self.unexpected())?;
                if self.eat("(") { (name, self.arguments(")")?) } else { ("get", vec![Expr::Const(name.into())]) }
            } else {
                return Ok(value);
            };
            self.count_term()?;
            value = self.call(name, [value].into_iter().chain(rest).collect())?;
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        let is_pattern = self.rest.starts_with('/');
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("[") {
            return Ok(Expr::Call(|_, items| Ok(Value::List(items.to_vec())), self.arguments("]")?));
        } else if let Some(text) = self.string() {
            let options = Options { ignore_case: is_pattern && self.eat("i"), ..Dialect::Oniguruma.into() };
            return Ok(Expr::Const(if is_pattern {
                Value::Pattern(Regex::new(text.as_bytes(), options).map_err(Failure::new)?)
            } else {
                text.into()
            }));
        } else if self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            // The longest prefix that parses is the number. A final dot is left for a method call, as in `1.abs()`.
            let candidates = (1..=self.rest.len().min(40))
                .rev()
                .filter_map(|len| self.rest.get(..len))
                .filter(|text| !text.ends_with('.'));
            let (len, number) = candidates
                .into_iter()
                .find_map(|text| Some((text.len(), Number::parse(text.replace('_', "").as_bytes())?)))
                .ok_or_else(|| self.unexpected())?;
            self.skip(len);
            return Ok(Expr::Const(number.into()));
        }
        match self.word().ok_or_else(|| self.unexpected())? {
            name if self.eat("(") => {
                let args = self.arguments(")")?;
                self.call(name, args)
            }
            "_" => Ok(Expr::Piped),
            "null" => Ok(Expr::Const(Value::None)),
            word @ ("true" | "false") => Ok(Expr::Const((word == "true").into())),
            name if self.eat("?") => Ok(self.column(name.as_bytes()).unwrap_or(Expr::Const(Value::None))),
            name => {
                // A bare name that is no column may be a function of the piped value, as in `name | upper`.
                self.column(name.as_bytes()).or_else(|missing| self.call(name, vec![Expr::Piped]).map_err(|_| missing))
            }
        }
    }

    fn column(&self, name: &[u8]) -> Result<Expr> {
        self.headers
            .iter()
            .position(|header| header == name)
            .map(Expr::Column)
            .ok_or_else(|| selection::unknown_column(name, self.headers))
    }

    fn call(&self, name: &str, mut args: Vec<Expr>) -> Result<Expr> {
        let wrong_count = || Failure::new(format_args!("wrong number of arguments for {name}"));
        Ok(match (name, &args[..]) {
            ("or" | "and", _) => Expr::Logic(name == "or", args),
            ("if" | "unless", [_, _] | [_, _, _]) => {
                args.resize_with(3, || Expr::Const(Value::None));
                args.swap(1, if name == "unless" { 2 } else { 1 });
                Expr::If(args.try_into().map_err(|_| wrong_count())?)
            }
            ("try", [_]) => Expr::Try(Box::new(args.remove(0))),
            ("row_index" | "index", []) => Expr::RowIndex,
            ("col", [Expr::Const(Value::Text(name))]) => self.column(name)?,
            ("col", [Expr::Const(position)]) => Expr::Column(selection::single(&position.text(), self.headers)?),
            ("if" | "unless" | "try" | "row_index" | "col", _) => return Err(wrong_count()),
            _ => {
                let (_, counts, function) = functions::find(name).ok_or_else(|| {
                    Failure::new(format_args!("function {name} is unknown or not supported in this sandbox"))
                })?;
                if counts.contains(&args.len()) { Expr::Call(*function, args) } else { return Err(wrong_count()) }
            }
        })
    }
}
