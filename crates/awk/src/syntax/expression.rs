//! Parses expressions, from the loosest operator to the tightest.

use super::ast::{Arithmetic, Builtin, Comparison, Expr, Redirect};
use super::lexer::{Keyword, Token};
use super::parser::{Parser, Section};
use super::{Parsed, SyntaxError};

/// The operators that are looser than concatenation.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Conditional,
    Or,
    And,
    In,
    Match,
    Comparison,
    Concatenation,
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.logical(Level::Conditional)
    }

    pub(super) fn expression_list(&mut self) -> Parsed<Vec<Expr>> {
        let mut list = vec![self.expression()?];
        while self.accept(b',')? {
            self.skip_newlines()?;
            list.push(self.expression()?);
        }
        Ok(list)
    }

    /// A list between brackets, inside which `>` compares again.
    fn enclosed(&mut self, open: u8, close: u8, may_be_empty: bool) -> Parsed<Vec<Expr>> {
        self.expect(open)?;
        let in_print = std::mem::replace(&mut self.in_print, false);
        let list = if may_be_empty && self.at(close) { Vec::new() } else { self.expression_list()? };
        self.in_print = in_print;
        self.expect(close)?;
        Ok(list)
    }

    fn logical(&mut self, level: Level) -> Parsed<Expr> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.assignment()?;
        let mut compared = false;
        loop {
            let found = match self.token {
                Token::Punctuation(b'?') => Level::Conditional,
                Token::Or => Level::Or,
                Token::And => Level::And,
                Token::Keyword(Keyword::In) => Level::In,
                Token::Match | Token::NoMatch => Level::Match,
                // In `print a > b` this is a redirection.
                Token::Comparison(Comparison::Greater) if self.in_print => break,
                // Comparisons do not chain: `a < b < c` is an error.
                Token::Comparison(_) if !compared => Level::Comparison,
                _ => break,
            };
            if found < level {
                break;
            }
            compared = found != Level::In;
            // The loop does not recurse, but the tree that it builds gets deeper, and later passes do. A run of `||` or
            // `&&` is one flat list.
            if !matches!((&left, found), (Expr::Or(_), Level::Or) | (Expr::And(_), Level::And)) {
                self.descend()?;
            }
            let operator = self.advance()?;
            if found <= Level::And {
                self.skip_newlines()?;
            }
            left = self.logical_operation(left, &operator)?;
        }
        self.depth = depth;
        Ok(left)
    }

    fn logical_operation(&mut self, left: Expr, operator: &Token) -> Parsed<Expr> {
        Ok(match (operator, left) {
            (Token::Or, Expr::Or(mut terms)) => {
                terms.push(self.logical(Level::And)?);
                Expr::Or(terms)
            }
            (Token::And, Expr::And(mut terms)) => {
                terms.push(self.logical(Level::In)?);
                Expr::And(terms)
            }
            (Token::Or, left) => Expr::Or(vec![left, self.logical(Level::And)?]),
            (Token::And, left) => Expr::And(vec![left, self.logical(Level::In)?]),
            (Token::Keyword(_), left) => Expr::In(Box::new(self.variable()?), vec![left]),
            (Token::Match | Token::NoMatch, left) => {
                let test = Expr::Match(Box::new(left), Box::new(self.logical(Level::Comparison)?));
                if *operator == Token::Match { test } else { Expr::Not(Box::new(test)) }
            }
            (Token::Comparison(comparison), left) => {
                Expr::Compare(*comparison, Box::new(left), Box::new(self.logical(Level::Concatenation)?))
            }
            (_, condition) => {
                let yes = self.expression()?;
                self.skip_newlines()?;
                self.expect(b':')?;
                self.skip_newlines()?;
                Expr::Conditional(Box::new([condition, yes, self.expression()?]))
            }
        })
    }

    /// An assignment may be any operand of the logical operators: `a && b = c` assigns to `b`.
    fn assignment(&mut self) -> Parsed<Expr> {
        let target = self.concatenation()?;
        match self.token {
            Token::Assign(operator) if target.is_assignable() => {
                self.advance()?;
                Ok(Expr::Assign(operator, Box::new(target), Box::new(self.expression()?)))
            }
            _ => Ok(target),
        }
    }

    pub(super) fn concatenation(&mut self) -> Parsed<Expr> {
        let join = |parts: Vec<Expr>| <[Expr; 1]>::try_from(parts).map_or_else(Expr::Concat, |[only]| only);
        let mut parts = vec![self.sum()?];
        loop {
            match self.token {
                // All of the concatenation so far is the command, as in `"ls " dir | getline`. The result then starts
                // an operand anew.
                Token::Pipe | Token::TwoWayPipe if !self.in_print => {
                    self.descend()?;
                    let kind = if self.advance()? == Token::Pipe { Redirect::FromCommand } else { Redirect::Coprocess };
                    if self.token != Token::Keyword(Keyword::Getline) {
                        return Err(self.unexpected());
                    }
                    let redirect = Some((kind, Box::new(join(parts))));
                    let getline = Expr::Getline { target: self.getline_target()?, redirect };
                    let product = self.product_after(getline)?;
                    parts = vec![self.sum_after(product)?];
                }
                Token::Number(_)
                | Token::String(_)
                | Token::Name(_)
                | Token::Callee(_)
                | Token::Builtin(_)
                | Token::Keyword(Keyword::Getline)
                | Token::Not
                | Token::Increment
                | Token::Decrement
                | Token::Punctuation(b'$' | b'(' | b'@') => parts.push(self.sum()?),
                _ => return Ok(join(parts)),
            }
        }
    }

    fn sum(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        let first = self.product()?;
        let sum = self.sum_after(first);
        self.depth = depth;
        sum
    }

    fn sum_after(&mut self, mut left: Expr) -> Parsed<Expr> {
        while let Token::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract)) = self.token {
            self.descend()?;
            self.advance()?;
            left = Expr::Arithmetic(operator, Box::new(left), Box::new(self.product()?));
        }
        Ok(left)
    }

    fn product(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        let first = self.unary()?;
        let product = self.product_after(first);
        self.depth = depth;
        product
    }

    fn product_after(&mut self, mut left: Expr) -> Parsed<Expr> {
        use Arithmetic::{Divide, Multiply, Remainder};
        while let Token::Arithmetic(operator @ (Multiply | Divide | Remainder)) = self.token {
            self.descend()?;
            self.advance()?;
            let right = self.unary()?;
            if operator != Multiply && right == Expr::Number(0.0) {
                let suffix = if operator == Remainder { " in `%'" } else { "" };
                return Err(SyntaxError::at(self.location(), format!("division by zero attempted{suffix}")));
            }
            left = Expr::Arithmetic(operator, Box::new(left), Box::new(right));
        }
        Ok(left)
    }

    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        self.descend()?;
        let expr = match self.token {
            Token::Not | Token::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => {
                match (self.advance()?, self.unary()?) {
                    (Token::Not, operand) => Expr::Not(Box::new(operand)),
                    (Token::Arithmetic(Arithmetic::Add), operand) => Expr::Plus(Box::new(operand)),
                    (_, Expr::Number(value)) => Expr::Number(-value),
                    (_, operand) => Expr::Negate(Box::new(operand)),
                }
            }
            _ => {
                let base = self.postfix()?;
                if self.accept_token(&Token::Arithmetic(Arithmetic::Power))? {
                    Expr::Arithmetic(Arithmetic::Power, Box::new(base), Box::new(self.unary()?))
                } else {
                    base
                }
            }
        };
        self.depth = depth;
        Ok(expr)
    }

    fn step(&self) -> Option<f64> {
        match self.token {
            Token::Increment => Some(1.0),
            Token::Decrement => Some(-1.0),
            _ => None,
        }
    }

    fn postfix(&mut self) -> Parsed<Expr> {
        let operand = self.primary()?;
        match self.step() {
            Some(by) if operand.is_assignable() => {
                self.advance()?;
                Ok(Expr::Step { target: Box::new(operand), by, yields_old: true })
            }
            _ => Ok(operand),
        }
    }

    /// A name and any subscripts.
    pub(super) fn variable(&mut self) -> Parsed<Expr> {
        let Token::Name(name) = self.token.clone() else { return Err(self.unexpected()) };
        let mut expr = Expr::Variable(self.mention(name, false));
        self.advance()?;
        while self.at(b'[') {
            self.descend()?;
            expr = Expr::Element(Box::new(expr), self.enclosed(b'[', b']', false)?);
        }
        Ok(expr)
    }

    fn assignable(&mut self) -> Parsed<Expr> {
        if !self.accept(b'$')? {
            return self.variable();
        }
        self.descend()?;
        let index = match self.token {
            Token::Not | Token::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => self.unary()?,
            // In `$$i++` the step belongs to `$i`.
            Token::Punctuation(b'$') => self.postfix()?,
            _ => self.primary()?,
        };
        Ok(Expr::Field(Box::new(index)))
    }

    /// The lexer takes `/` and `/=` for operators. Only the parser knows that an operand is due, so it has the text
    /// read again.
    fn regex(&mut self) -> Parsed<Vec<u8>> {
        let regex = self.lexer.regex().map_err(|message| self.error(message))?;
        self.advance()?;
        Ok(regex)
    }

    fn at_regex(&self) -> bool {
        matches!(self.token, Token::Arithmetic(Arithmetic::Divide) | Token::Assign(Some(Arithmetic::Divide)))
    }

    fn primary(&mut self) -> Parsed<Expr> {
        if let Some(by) = self.step() {
            self.advance()?;
            return Ok(Expr::Step { target: Box::new(self.assignable()?), by, yields_old: false });
        }
        match self.token.clone() {
            Token::Number(value) => self.advance().map(|_| Expr::Number(value)),
            Token::String(text) => self.advance().map(|_| Expr::String(text)),
            Token::Name(_) | Token::Punctuation(b'$') => self.assignable(),
            Token::Punctuation(b'(') => self.parenthesised(),
            Token::Punctuation(b'@') => self.after_at_sign(),
            Token::Builtin(builtin) => self.builtin(builtin),
            Token::Keyword(Keyword::Getline) => self.getline(),
            Token::Callee(name) => {
                let name = self.mention(name, true);
                self.advance()?;
                Ok(Expr::Call(name, self.enclosed(b'(', b')', true)?))
            }
            _ if self.at_regex() => self.regex().map(Expr::Regex),
            _ => Err(self.unexpected()),
        }
    }

    fn parenthesised(&mut self) -> Parsed<Expr> {
        let items = match <[Expr; 1]>::try_from(self.enclosed(b'(', b')', false)?) {
            // The group keeps `(a) = 1` from being an assignment.
            Ok([only]) if only.is_assignable() => return Ok(Expr::Group(vec![only])),
            Ok([only]) => return Ok(only),
            Err(items) => items,
        };
        if self.accept_token(&Token::Keyword(Keyword::In))? {
            Ok(Expr::In(Box::new(self.variable()?), items))
        } else if self.in_print && (self.at_terminator() || self.at(b')') || self.redirection().is_some()) {
            Ok(Expr::Group(items))
        } else {
            Err(self.unexpected())
        }
    }

    fn after_at_sign(&mut self) -> Parsed<Expr> {
        self.advance()?;
        if self.at_regex() {
            return self.regex().map(Expr::TypedRegex);
        }
        let Token::Callee(name) = self.token.clone() else { return Err(self.unexpected()) };
        let name = self.mention(name, false);
        self.advance()?;
        Ok(Expr::IndirectCall(name, self.enclosed(b'(', b')', true)?))
    }

    fn builtin(&mut self, builtin: Builtin) -> Parsed<Expr> {
        self.advance()?;
        let bare = builtin == Builtin::Length && !self.at(b'(');
        let arguments = if bare { Vec::new() } else { self.enclosed(b'(', b')', true)? };
        let name = builtin.name();
        if !builtin.arity().contains(&arguments.len()) {
            return Err(self.error(format!("{} is invalid as number of arguments for {name}", arguments.len())));
        }
        if matches!(builtin, Builtin::Sub | Builtin::Gsub)
            && let Some(target) = arguments.get(2)
            && !(target.is_assignable() || matches!(target, Expr::String(_) | Expr::Number(_)))
        {
            return Err(self.error(format!("{name} third parameter is not a changeable object")));
        }
        Ok(Expr::Builtin(builtin, arguments))
    }

    fn getline_target(&mut self) -> Parsed<Option<Box<Expr>>> {
        self.advance()?;
        let present = matches!(self.token, Token::Name(_) | Token::Punctuation(b'$'));
        Ok(if present { Some(Box::new(self.assignable()?)) } else { None })
    }

    fn getline(&mut self) -> Parsed<Expr> {
        let target = self.getline_target()?;
        if self.accept_token(&Token::Comparison(Comparison::Less))? {
            return Ok(Expr::Getline { target, redirect: Some((Redirect::Read, Box::new(self.sum()?))) });
        }
        if let Section::Special(name @ ("BEGINFILE" | "ENDFILE")) = self.section {
            return Err(SyntaxError::at(
                self.location(),
                format!("non-redirected `getline' invalid inside `{name}' rule"),
            ));
        }
        Ok(Expr::Getline { target, redirect: None })
    }
}
