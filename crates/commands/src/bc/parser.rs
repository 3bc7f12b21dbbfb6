//! Tokens to statements, a line at a time.

use std::rc::Rc;

use super::Fault;
use super::ast::{Argument, Expr, Function, Local, Name, Names, Place, Statement};
use super::lexer::{Lexer, Token};
use super::number::MAX_DIGITS;

type Parsed<T> = Result<T, Fault>;

/// Bounds the height of the tree, so that dropping it fits any stack.
const MAX_DEPTH: usize = 1000;

// The precedences that are named elsewhere than in `precedence`.
const COMPARISON: u8 = 3;
const SUM: u8 = 4;
const POWER: u8 = 6;

fn precedence(operator: &str) -> Option<u8> {
    Some(match operator {
        "||" => 1,
        "&&" => 2,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "+" | "-" => SUM,
        "*" | "/" | "%" => 5,
        "^" => POWER,
        _ => return None,
    })
}

fn syntax_error() -> Fault {
    Fault::Syntax("syntax error".into())
}

/// The next line's statements, with as many more lines as they need, or nothing at the end.
pub(super) fn parse_line(lexer: &mut Lexer<'_>, names: &mut Names) -> Parsed<Option<Vec<Statement>>> {
    let token = lexer.next_token()?;
    let mut parser = Parser { lexer, names, token, depth: 0, loops: 0, in_function: false };
    if parser.token == Token::End {
        return Ok(None);
    }
    let mut statements = Vec::new();
    // The newline is not consumed: that would read ahead into the next line before this one has run.
    while !parser.at("\n") && parser.token != Token::End {
        if parser.accept("define")? {
            statements.push(parser.function()?);
        } else if !parser.accept(";")? {
            statements.push(parser.terminated_statement()?);
        }
    }
    Ok(Some(statements))
}

struct Parser<'a, 'p> {
    lexer: &'a mut Lexer<'p>,
    names: &'a mut Names,
    token: Token,
    depth: usize,
    loops: usize,
    in_function: bool,
}

impl Parser<'_, '_> {
    fn advance(&mut self) -> Parsed<Token> {
        Ok(std::mem::replace(&mut self.token, self.lexer.next_token()?))
    }

    fn symbol(&self) -> &'static str {
        if let Token::Symbol(symbol) = self.token { symbol } else { "" }
    }

    fn at(&self, symbol: &str) -> bool {
        self.symbol() == symbol
    }

    fn accept(&mut self, symbol: &str) -> Parsed<bool> {
        if self.at(symbol) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol)? { Ok(()) } else { Err(syntax_error()) }
    }

    fn at_terminator(&self) -> bool {
        matches!(self.token, Token::End | Token::Symbol(";" | "\n" | "}"))
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH || sunaba_process::stack::remaining() == 0 {
            return Err(Fault::Syntax("nested too deeply".into()));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// One or more items between commas.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(",")? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn name(&mut self) -> Parsed<Name> {
        let Token::Name(spelling) = &self.token else { return Err(syntax_error()) };
        let name = self.names.intern(spelling.clone());
        self.advance().map(|_| name)
    }

    fn local(&mut self) -> Parsed<Local> {
        let (by_reference, name) = (self.accept("*")?, self.name()?);
        if !by_reference && !self.at("[") {
            return Ok(Local::Variable(name));
        }
        self.expect("[")?;
        self.expect("]")?;
        Ok(if by_reference { Local::Reference(name) } else { Local::Array(name) })
    }

    fn function(&mut self) -> Parsed<Statement> {
        let (is_void, name) = (self.accept("void")?, self.name()?);
        self.expect("(")?;
        let parameters = if self.at(")") { Vec::new() } else { self.list(Self::local)? };
        self.expect(")")?;
        while self.accept("\n")? {}
        self.expect("{")?;
        while self.accept("\n")? {}
        let autos = if self.accept("auto")? { self.list(Self::local)? } else { Vec::new() };
        let locals = [&*parameters, &autos].concat();
        if locals.len() > MAX_DEPTH {
            return Err(Fault::Syntax("too many parameters and auto variables".into()));
        }
        self.in_function = true;
        let body = self.rest_of_block()?;
        self.in_function = false;
        if (0..locals.len()).any(|index| locals[..index].contains(&locals[index])) {
            return Err(Fault::Syntax("duplicate parameter names".into()));
        }
        Ok(Statement::Define(name, Rc::new(Function { is_void, parameters, autos, body })))
    }

    fn rest_of_block(&mut self) -> Parsed<Statement> {
        let mut statements = Vec::new();
        while !self.accept("}")? {
            if !self.accept("\n")? && !self.accept(";")? {
                statements.push(self.terminated_statement()?);
            }
        }
        Ok(Statement::Block(statements))
    }

    fn terminated_statement(&mut self) -> Parsed<Statement> {
        let statement = self.nested(Self::statement)?;
        if self.at_terminator() { Ok(statement) } else { Err(syntax_error()) }
    }

    fn body(&mut self) -> Parsed<Box<Statement>> {
        self.accept("\n")?;
        self.nested(Self::statement).map(Box::new)
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")").map(|()| condition)
    }

    fn optional_expression(&mut self, closing: &str) -> Parsed<Option<Expr>> {
        let expr = if self.at(closing) { None } else { Some(self.expression()?) };
        self.expect(closing).map(|()| expr)
    }

    fn repeat(&mut self, first: Option<Expr>, condition: Option<Expr>, step: Option<Expr>) -> Parsed<Statement> {
        self.loops += 1;
        let body = self.body()?;
        self.loops -= 1;
        Ok(Statement::Loop { first, condition, step, body })
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let keyword = self.symbol();
        let misplaced = match keyword {
            // `quit` acts when it is read, even in `if (0) quit`; `halt` acts only when it is run.
            "quit" => return Err(Fault::Quit),
            "break" if self.loops == 0 => "Break outside a for/while",
            "continue" if self.loops == 0 => "Continue outside a for",
            "return" if !self.in_function => "Return outside of a function.",
            "{" | "if" | "while" | "for" | "print" | "break" | "continue" | "return" | "halt" | "limits" => {
                self.advance()?;
                return self.statement_after(keyword);
            }
            _ => return self.item(|text| text, Statement::Expr),
        };
        Err(Fault::Syntax(misplaced.into()))
    }

    fn statement_after(&mut self, keyword: &str) -> Parsed<Statement> {
        Ok(match keyword {
            "{" => self.rest_of_block()?,
            "if" => {
                let (condition, yes) = (self.condition()?, self.body()?);
                Statement::If(condition, yes, if self.accept("else")? { Some(self.body()?) } else { None })
            }
            "while" => self.condition().and_then(|condition| self.repeat(None, Some(condition), None))?,
            "for" => {
                self.expect("(")?;
                let (first, condition) = (self.optional_expression(";")?, self.optional_expression(";")?);
                self.optional_expression(")").and_then(|step| self.repeat(first, condition, step))?
            }
            "print" => Statement::Block(self.list(|parser| parser.item(unescape, Statement::Print))?),
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "halt" => Statement::Halt,
            "limits" => Statement::Text(limits().into()),
            _ if self.at_terminator() || self.at("else") => Statement::Return(None),
            _ => Statement::Return(Some(self.expression()?)),
        })
    }

    /// A string or an expression, to be printed.
    fn item(&mut self, text: fn(Vec<u8>) -> Vec<u8>, value: fn(Expr) -> Statement) -> Parsed<Statement> {
        let Token::String(string) = &mut self.token else { return self.expression().map(value) };
        let statement = Statement::Text(text(std::mem::take(string)));
        self.advance().map(|_| statement)
    }

    fn expression(&mut self) -> Parsed<Expr> {
        self.operation(0)
    }

    fn operation(&mut self, minimum: u8) -> Parsed<Expr> {
        let first = self.nested(Self::operand)?;
        self.operation_after(first, minimum)
    }

    fn operation_after(&mut self, first: Expr, minimum: u8) -> Parsed<Expr> {
        let mut rest = Vec::new();
        while let Some(level) = precedence(self.symbol()).filter(|&level| level >= minimum) {
            let operator = self.symbol();
            self.advance()?;
            // `^` groups to the right, so its right side may hold another at the same level.
            rest.push((operator, self.nested(|parser| parser.operation(level + u8::from(level != POWER)))?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let symbol = self.symbol();
        if let Token::Number(digits) = &mut self.token {
            let constant = Expr::Constant(std::mem::take(digits), Default::default());
            return self.advance().map(|_| constant);
        }
        if !matches!(symbol, "-" | "!" | "++" | "--" | "(" | "length" | "sqrt" | "read") {
            let place = self.place_name()?;
            return self.operand_after(place);
        }
        self.advance()?;
        let operand = match symbol {
            // Unary minus binds tighter than `^` (`-2^2` is 4), but `!` is looser than a comparison.
            "-" => self.nested(Self::operand)?,
            "!" => self.operation(COMPARISON)?,
            "(" if self.in_function && self.at(")") => {
                self.advance().map(|_| Expr::Constant(b"0".into(), Default::default()))?
            }
            "(" => self.optional_expression(")")?.ok_or_else(syntax_error)?,
            "read" => return self.expect("(").and_then(|()| self.expect(")")).map(|()| Expr::Read),
            "length" | "sqrt" => self.condition()?,
            _ => {
                let place = self.place_name().and_then(|place| self.subscripted(place))?;
                return Ok(Expr::Step { place, by: step(symbol), yields_old: false });
            }
        };
        Ok(Expr::Unary(symbol, Box::new(operand)))
    }

    fn place_name(&mut self) -> Parsed<Place> {
        let place = match self.symbol() {
            "scale" => Place::Scale,
            "ibase" => Place::InputBase,
            "obase" => Place::OutputBase,
            "last" => Place::Last,
            _ => return self.name().map(Place::Variable),
        };
        self.advance().map(|_| place)
    }

    fn subscripted(&mut self, place: Place) -> Parsed<Place> {
        match place {
            Place::Variable(name) if self.accept("[")? => {
                Ok(Place::Element(name, Box::new(self.optional_expression("]")?.ok_or_else(syntax_error)?)))
            }
            place => Ok(place),
        }
    }

    /// An operand that began with a name.
    fn operand_after(&mut self, place: Place) -> Parsed<Expr> {
        let place = match place {
            Place::Scale if self.at("(") => return Ok(Expr::Unary("scale", Box::new(self.condition()?))),
            Place::Variable(name) if self.accept("(")? => {
                let arguments =
                    if self.at(")") { Vec::new() } else { self.list(|parser| parser.nested(Self::argument))? };
                return self.expect(")").map(|()| Expr::Call(name, arguments));
            }
            place => self.subscripted(place)?,
        };
        match self.symbol() {
            symbol @ ("++" | "--") => self.advance().map(|_| Expr::Step { place, by: step(symbol), yields_old: true }),
            symbol @ ("=" | "+=" | "-=" | "*=" | "/=" | "%=" | "^=") => {
                self.advance()?;
                let operator = symbol.strip_suffix('=').filter(|operator| !operator.is_empty());
                // Assignment binds tighter than a comparison: `a = 3 < 5` stores 3.
                Ok(Expr::Assign(place, operator, Box::new(self.operation(SUM)?)))
            }
            _ => Ok(Expr::Load(place)),
        }
    }

    fn argument(&mut self) -> Parsed<Argument> {
        if !matches!(self.token, Token::Name(_)) {
            return self.expression().map(Argument::Value);
        }
        // The name is read here because only what follows its `[` tells a whole array, `a[]`, from an element.
        let name = self.name()?;
        let mut place = Place::Variable(name);
        if self.accept("[")? {
            let Some(index) = self.optional_expression("]")? else { return Ok(Argument::Array(name)) };
            place = Place::Element(name, Box::new(index));
        }
        let first = self.operand_after(place)?;
        self.operation_after(first, 0).map(Argument::Value)
    }
}

fn step(operator: &str) -> i64 {
    if operator == "++" { 1 } else { -1 }
}

/// The escapes of `print`. An unknown one prints nothing.
fn unescape(text: Vec<u8>) -> Vec<u8> {
    let (mut bytes, mut out) = (text.into_iter(), Vec::new());
    while let Some(byte) = bytes.next() {
        out.extend(match (byte == b'\\').then(|| bytes.next().unwrap_or(0)) {
            None => Some(byte),
            Some(b'q') => Some(b'"'),
            Some(b'\\') => Some(b'\\'),
            Some(b'e' | b'v') => None,
            Some(letter) => sunaba_text::escape::control_for(letter),
        });
    }
    out
}

fn limits() -> String {
    let limits = [
        ("BC_BASE_MAX", i32::MAX as usize),
        ("BC_DIM_MAX", super::machine::MAX_INDEX),
        ("BC_SCALE_MAX", MAX_DIGITS),
        ("BC_STRING_MAX", i32::MAX as usize),
    ];
    limits.map(|(name, limit)| format!("{name:<15} = {limit}\n")).concat()
}
