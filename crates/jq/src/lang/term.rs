//! Terms: paths, literals, strings, constructors and the keyword forms.

use super::lexer::{Token, is_keyword};
use super::names::Mark;
use super::parser::Parser;
use super::pattern::Patterns;
use super::{Expr, Id};
use crate::stop::{Result, describe};
use crate::value::{Object, Str, Value, arithmetic, number};
use crate::{builtins, json};

impl Parser<'_, '_> {
    /// A term and its suffixes.
    pub fn postfix(&mut self) -> Result<Id> {
        let mut target = match self.token {
            Token::Field(_) | Token::Symbol(".") => Id::IDENTITY,
            _ => self.primary()?,
        };
        let mut bare_dot_allowed = target == Id::IDENTITY;
        loop {
            let dotted = self.eat(".");
            let key = match self.token {
                Token::Field(name) if !dotted => {
                    self.advance();
                    Some(self.constant(name))
                }
                Token::Symbol("\"") if dotted => Some(self.string(None)?),
                Token::Symbol("[") => self.subscript()?,
                _ if dotted && !std::mem::take(&mut bare_dot_allowed) => {
                    return self.unexpected("FORMAT or QQSTRING_START or '['");
                }
                Token::Invalid if dotted => {
                    return self
                        .error(self.span.clone(), "try .[\"field\"] instead of .field for unusually named fields");
                }
                Token::Symbol("?") => {
                    self.advance();
                    target = self.add(Expr::Try(target, Id::EMPTY));
                    continue;
                }
                _ if dotted => continue,
                _ => return Ok(target),
            };
            bare_dot_allowed = false;
            let optional = self.eat("?");
            target =
                self.add(key.map_or(Expr::Iterate { target, optional }, |key| Expr::Index { target, key, optional }));
        }
    }

    /// The key in `[key]` or `[start:end]`; none for `[]`.
    fn subscript(&mut self) -> Result<Option<Id>> {
        self.advance();
        if self.eat("]") {
            return Ok(None);
        }
        let start = if self.sees(":") { None } else { Some(self.query()?) };
        let mut key = start;
        if self.eat(":") {
            let end = if self.sees("]") && start.is_some() { None } else { Some(self.query()?) };
            let null = self.constant(Value::Null);
            let bounds =
                [("start", start), ("end", end)].map(|(name, bound)| (self.constant(name), bound.unwrap_or(null)));
            key = Some(self.object_of(bounds.into()));
        }
        self.expect("]")?;
        Ok(key)
    }

    fn primary(&mut self) -> Result<Id> {
        let (token, span) = (self.token, self.span.clone());
        match token {
            Token::Symbol("\"") => return self.string(None),
            Token::Symbol(".." | "..." | "(" | "[" | "{")
            | Token::Number(_)
            | Token::Variable(_)
            | Token::Format(_) => {}
            Token::Word("if" | "try" | "reduce" | "foreach" | "break") => {}
            Token::Word(name) if !is_keyword(name) => {}
            _ => return self.unexpected(""),
        }
        self.advance();
        match token {
            Token::Number(text) => Ok(self.constant(number::parse(text.as_bytes()).unwrap_or_default())),
            Token::Variable(name) => self.variable(name, span),
            Token::Format(name) if self.sees("\"") => self.string(Some(name)),
            Token::Format(name) => self.format(name),
            Token::Symbol("(") => self.enclosed(")"),
            Token::Symbol("[") => self.array(),
            Token::Symbol("{") => self.object(),
            Token::Word("if") => self.conditional(),
            Token::Word("try") => {
                let body = self.unary()?;
                let handler = if self.eat("catch") { self.unary()? } else { Id::EMPTY };
                Ok(self.add(Expr::Try(body, handler)))
            }
            Token::Word(keyword @ ("reduce" | "foreach")) => {
                let (source, mark) = (self.expression()?, self.scope.mark());
                self.expect("as")?;
                let patterns = self.patterns()?;
                self.fold(source, &patterns, mark, keyword == "foreach")
            }
            Token::Word("break") => {
                let span = span.start..self.span.end;
                let name = self.variable_name()?;
                let label = self.variable(&format!("*label-{name}"), span)?;
                Ok(self.compiler.program.apply(label, builtins::raise))
            }
            Token::Word(name) => {
                let args = self.arguments(name)?;
                self.call(name, &args, span)
            }
            _ => Ok(self.add(Expr::Descend)),
        }
    }

    pub fn enclosed(&mut self, closing: &str) -> Result<Id> {
        let inner = self.query()?;
        if self.eat(closing) { Ok(inner) } else { self.unexpected("") }
    }

    fn arguments(&mut self, function: &str) -> Result<Vec<Id>> {
        let mut args = Vec::new();
        if !self.eat("(") {
            return Ok(args);
        }
        if self.is_yq() && matches!(function, "env" | "strenv" | "envsubst") {
            // These take bare words, which are no expressions.
            let rest = &self.source[self.span.start..];
            let words = &rest[..rest.find(')').unwrap_or(rest.len())];
            args.push(self.constant(words.trim().trim_matches('"')));
            self.span.end = self.span.start + words.len();
            self.advance();
        } else {
            while args.is_empty() || self.eat(";") {
                args.push(self.query()?);
            }
        }
        if self.is_yq()
            && function == "sub"
            && let [only] = args[..]
            && let Expr::Comma(pair) = &self.compiler.program[only]
        {
            args = pair.to_vec();
        }
        if self.eat(")") { Ok(args) } else { self.unexpected("';' or ')'") }
    }

    fn conditional(&mut self) -> Result<Id> {
        self.compiler.guard.descend()?;
        let condition = self.enclosed("then")?;
        let then = self.query()?;
        let otherwise = if self.eat("elif") {
            self.conditional()?
        } else if self.eat("else") {
            self.enclosed("end")?
        } else {
            self.expect("end")?;
            Id::IDENTITY
        };
        Ok(self.add(Expr::If(condition, then, otherwise)))
    }

    /// The parenthesised part of `reduce` or `foreach`. The patterns' variables were bound after `mark`.
    pub fn fold(&mut self, source: Id, patterns: &Patterns, mark: Mark, each: bool) -> Result<Id> {
        self.expect("(")?;
        let variables = self.scope.hide(mark);
        let init = self.enclosed(";")?;
        self.scope.reveal(variables);
        let update = self.query()?;
        let update = patterns.wrap(&mut self.compiler.program, update);
        let mut extract = Id::IDENTITY;
        if each && self.eat(";") {
            extract = self.query()?;
            extract = patterns.wrap(&mut self.compiler.program, extract);
        }
        self.expect(")")?;
        self.scope.restore(mark);
        Ok(self.add(if each {
            Expr::Foreach { source, init, update, extract }
        } else {
            Expr::Reduce { source, init, update }
        }))
    }

    pub fn constant_of(&self, id: Id) -> Option<Value> {
        if let Expr::Const(value) = &self.compiler.program[id] { Some(value.clone()) } else { None }
    }

    fn array(&mut self) -> Result<Id> {
        if self.eat("]") {
            return Ok(self.constant(Vec::new()));
        }
        let items = self.enclosed("]")?;
        let constants: Option<Vec<_>> = match &self.compiler.program[items] {
            Expr::Comma(items) => items.iter().map(|&item| self.constant_of(item)).collect(),
            _ => self.constant_of(items).map(|item| vec![item]),
        };
        Ok(self.add(constants.map_or(Expr::Collect(items), |items| Expr::Const(items.into()))))
    }

    fn object(&mut self) -> Result<Id> {
        let mut entries = Vec::new();
        while !self.sees("}") {
            entries.push(self.entry()?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(self.object_of(entries))
    }

    fn object_of(&mut self, entries: Vec<(Id, Id)>) -> Id {
        let constant =
            |&(key, value): &(Id, Id)| Some((Str::from(self.constant_of(key)?.as_str()?), self.constant_of(value)?));
        match entries.iter().map(constant).collect::<Option<Object>>() {
            Some(object) => self.constant(object),
            None => self.add(Expr::Object(entries.into())),
        }
    }

    fn entry(&mut self) -> Result<(Id, Id)> {
        let (token, span) = (self.token, self.span.clone());
        let key = match token {
            Token::Variable(name) => {
                self.advance();
                let variable = self.variable(name, span)?;
                if !self.sees(":") {
                    return Ok((self.constant(name), variable));
                }
                variable
            }
            Token::Word(_) => self.key()?,
            _ if self.is_yq() => self.expression()?,
            _ => self.key()?,
        };
        if self.eat(":") {
            Ok((key, self.entry_value()?))
        } else if token == Token::Symbol("(") {
            self.unexpected("':'")
        } else {
            Ok((key, self.add(Expr::Index { target: Id::IDENTITY, key, optional: false })))
        }
    }

    /// A key in an object or an object pattern: a word, a string, or an expression in parentheses.
    pub fn key(&mut self) -> Result<Id> {
        match self.token {
            Token::Word(name) => {
                self.advance();
                Ok(self.constant(name))
            }
            Token::Symbol("\"") => self.string(None),
            Token::Format(name) => {
                self.advance();
                self.string(Some(name))
            }
            Token::Symbol("(") => {
                self.advance();
                let (span, key) = (self.span.clone(), self.enclosed(")")?);
                match self.constant_of(key).filter(|key| key.as_str().is_none()) {
                    Some(key) => self.error(span, &format!("Cannot use {} as object key", describe(&key))),
                    None => Ok(key),
                }
            }
            Token::End => self.unexpected(""),
            _ => self.error(self.span.clone(), "May need parentheses around object key expression"),
        }
    }

    fn format(&mut self, name: &str) -> Result<Id> {
        let name = self.constant(name);
        self.builtin("format", &[name]).map(|call| call.unwrap_or(Id::EMPTY))
    }

    /// A string, whose interpolations become a sum of formatted parts.
    pub fn string(&mut self, format: Option<&str>) -> Result<Id> {
        if !self.sees("\"") {
            return self.unexpected("QQSTRING_START");
        }
        let mut sum = None;
        loop {
            let (start, bytes) = (self.span.end, self.source.as_bytes());
            let mut end = start;
            let interpolates = loop {
                match &bytes[end..] {
                    [b'"', ..] => break false,
                    [b'\\', b'(', ..] => break true,
                    [b'\\', _, ..] => end += 2,
                    [_, ..] => end += 1,
                    [] => {
                        return self
                            .error(end..end, "syntax error, unexpected end of file, expecting the end of a string");
                    }
                }
            };
            let text = self.string_text(start, end)?;
            if !text.is_empty() || sum.is_none() {
                let text = self.constant(text);
                sum = Some(self.append(sum, text));
            }
            self.span.end = end + 1 + usize::from(interpolates);
            self.advance();
            if !interpolates {
                return Ok(sum.unwrap_or(Id::EMPTY));
            }
            let inner = self.query()?;
            if !self.sees(")") {
                return self.unexpected("");
            }
            let format = self.format(format.unwrap_or("text"))?;
            let part = self.compiler.program.pipe(inner, format);
            sum = Some(self.append(sum, part));
        }
    }

    fn append(&mut self, sum: Option<Id>, part: Id) -> Id {
        sum.map_or(part, |sum| self.add(Expr::Binary(arithmetic::add, sum, part)))
    }

    fn string_text(&self, start: usize, end: usize) -> Result<Str> {
        let raw = &self.source[start..end];
        if !raw.contains('\\') {
            return Ok(raw.into());
        }
        json::unescape(raw.as_bytes(), true).or_else(|problem| {
            // yq leaves unknown escapes alone, and its users write `\d` in patterns.
            let lenient =
                || raw.split("\\\\").map(|part| part.replace("\\\"", "\"").replace("\\n", "\n")).collect::<Vec<_>>();
            if self.is_yq() { Ok(lenient().join("\\").into()) } else { self.error(start..end, problem) }
        })
    }
}
