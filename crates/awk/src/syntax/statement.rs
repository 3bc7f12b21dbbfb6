//! Parses statements.

use super::ast::{Arithmetic, Comparison, Expr, Redirect, Statement, StatementKind};
use super::lexer::{Keyword, Token};
use super::parser::{Parser, Section};
use super::{Parsed, SyntaxError};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Parsed<Statement> {
        let location = self.location();
        self.expect(b'{')?;
        let statements = self.statements()?;
        self.expect(b'}')?;
        Ok(Statement { kind: StatementKind::Block(statements), location })
    }

    fn statements(&mut self) -> Parsed<Vec<Statement>> {
        let mut statements = Vec::new();
        self.skip_newlines()?;
        while !matches!(self.token, Token::Punctuation(b'}') | Token::Keyword(Keyword::Case | Keyword::Default)) {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    /// One statement, with its terminator and the newlines after it.
    fn statement(&mut self) -> Parsed<Statement> {
        self.descend()?;
        let location = self.location();
        let kind = match self.token {
            Token::Punctuation(b'{') => self.block()?.kind,
            Token::Punctuation(b';') => {
                self.advance()?;
                StatementKind::Block(Vec::new())
            }
            Token::Keyword(Keyword::If) => self.if_chain()?,
            Token::Keyword(Keyword::While) => {
                let condition = Some(self.keyword_and_condition()?);
                StatementKind::Loop { condition, step: None, body: self.loop_body()?, test_first: true }
            }
            Token::Keyword(Keyword::Do) => self.do_while()?,
            Token::Keyword(Keyword::For) => self.for_loop()?,
            Token::Keyword(Keyword::Switch) => self.switch()?,
            _ => {
                let kind = self.jump_or_simple()?;
                if !self.at_terminator() {
                    return Err(self.unexpected());
                }
                self.accept(b';')?;
                kind
            }
        };
        self.skip_newlines()?;
        self.depth -= 1;
        Ok(Statement { kind, location })
    }

    pub(super) fn at_terminator(&self) -> bool {
        matches!(self.token, Token::Newline | Token::Punctuation(b';' | b'}'))
    }

    fn keyword_and_condition(&mut self) -> Parsed<Expr> {
        self.advance()?;
        self.expect(b'(')?;
        let condition = self.expression()?;
        self.expect(b')')?;
        Ok(condition)
    }

    fn body(&mut self) -> Parsed<Statement> {
        self.skip_newlines()?;
        self.statement()
    }

    fn loop_body(&mut self) -> Parsed<Box<Statement>> {
        self.loops += 1;
        let body = self.body()?;
        self.loops -= 1;
        Ok(Box::new(body))
    }

    fn if_chain(&mut self) -> Parsed<StatementKind> {
        let mut branches = Vec::new();
        loop {
            branches.push((self.keyword_and_condition()?, self.body()?));
            if !self.accept_token(&Token::Keyword(Keyword::Else))? {
                return Ok(StatementKind::If { branches, otherwise: None });
            }
            self.skip_newlines()?;
            if self.token != Token::Keyword(Keyword::If) {
                return Ok(StatementKind::If { branches, otherwise: Some(Box::new(self.statement()?)) });
            }
        }
    }

    fn do_while(&mut self) -> Parsed<StatementKind> {
        self.advance()?;
        let body = self.loop_body()?;
        if self.token != Token::Keyword(Keyword::While) {
            return Err(self.unexpected());
        }
        let condition = Some(self.keyword_and_condition()?);
        self.accept(b';')?;
        Ok(StatementKind::Loop { condition, step: None, body, test_first: false })
    }

    fn for_loop(&mut self) -> Parsed<StatementKind> {
        let location = self.location();
        let statement = |kind| Statement { kind, location };
        self.advance()?;
        self.expect(b'(')?;
        let first = if self.at(b';') { StatementKind::Block(Vec::new()) } else { self.simple()? };
        if self.at(b')') {
            let StatementKind::Expr(Expr::In(array, subscripts)) = first else { return Err(self.unexpected()) };
            let [Expr::Variable(variable)] = subscripts.as_slice() else { return Err(self.unexpected()) };
            self.advance()?;
            return Ok(StatementKind::ForIn { variable: variable.clone(), array, body: self.loop_body()? });
        }
        self.expect(b';')?;
        self.skip_newlines()?;
        let condition = if self.at(b';') { None } else { Some(self.expression()?) };
        self.expect(b';')?;
        self.skip_newlines()?;
        let step = if self.at(b')') { None } else { Some(Box::new(statement(self.simple()?))) };
        self.expect(b')')?;
        let repeat = StatementKind::Loop { condition, step, body: self.loop_body()?, test_first: true };
        Ok(StatementKind::Block(vec![statement(first), statement(repeat)]))
    }

    fn switch(&mut self) -> Parsed<StatementKind> {
        let subject = self.keyword_and_condition()?;
        self.skip_newlines()?;
        self.expect(b'{')?;
        self.skip_newlines()?;
        self.switches += 1;
        let mut cases: Vec<(Option<Expr>, _)> = Vec::new();
        while !self.accept(b'}')? {
            let label = if self.accept_token(&Token::Keyword(Keyword::Case))? {
                Some(self.case_label()?)
            } else if !self.accept_token(&Token::Keyword(Keyword::Default))? {
                return Err(self.unexpected());
            } else if cases.iter().any(|(label, _)| label.is_none()) {
                return Err(SyntaxError::at(self.location(), "duplicate `default' detected in switch body"));
            } else {
                None
            };
            self.expect(b':')?;
            cases.push((label, self.statements()?));
        }
        self.switches -= 1;
        Ok(StatementKind::Switch { subject, cases })
    }

    fn case_label(&mut self) -> Parsed<Expr> {
        self.accept_token(&Token::Arithmetic(Arithmetic::Add))?;
        match self.unary()? {
            label @ (Expr::Number(_) | Expr::String(_) | Expr::Regex(_)) => Ok(label),
            Expr::TypedRegex(regex) => Ok(Expr::Regex(regex)),
            _ => Err(self.unexpected()),
        }
    }

    fn jump_or_simple(&mut self) -> Parsed<StatementKind> {
        use Keyword::{Break, Continue, Exit, Next, NextFile, Return};
        let Token::Keyword(keyword @ (Break | Continue | Next | NextFile | Exit | Return)) = self.token else {
            return self.simple();
        };
        let misplaced = match (keyword, self.section) {
            (Break, _) if self.loops + self.switches == 0 => {
                Some("`break' is not allowed outside a loop or switch".into())
            }
            (Continue, _) if self.loops == 0 => Some("`continue' is not allowed outside a loop".into()),
            (Next, Section::Special(name)) => Some(format!("`next' used in {name} action")),
            (NextFile, Section::Special(name)) if name != "BEGINFILE" => {
                Some(format!("`nextfile' used in {name} action"))
            }
            (Return, section) if section != Section::Function => Some("`return' used outside function context".into()),
            _ => None,
        };
        if let Some(message) = misplaced {
            return Err(SyntaxError::at(self.location(), message));
        }
        self.advance()?;
        let value =
            if matches!(keyword, Exit | Return) && !self.at_terminator() { Some(self.expression()?) } else { None };
        Ok(match keyword {
            Break => StatementKind::Break,
            Continue => StatementKind::Continue,
            Next => StatementKind::Next,
            NextFile => StatementKind::NextFile,
            Exit => StatementKind::Exit(value),
            _ => StatementKind::Return(value),
        })
    }

    /// The statements that may also stand in the head of a `for`.
    fn simple(&mut self) -> Parsed<StatementKind> {
        match self.token {
            Token::Keyword(keyword @ (Keyword::Print | Keyword::Printf)) => self.print(keyword == Keyword::Printf),
            Token::Keyword(Keyword::Delete) => {
                self.advance()?;
                let parenthesised = self.accept(b'(')?;
                let target = self.variable()?;
                if parenthesised {
                    self.expect(b')')?;
                }
                Ok(StatementKind::Delete(target))
            }
            _ => Ok(StatementKind::Expr(self.expression()?)),
        }
    }

    /// The redirection that the current token stands for after `print`.
    pub(super) fn redirection(&self) -> Option<Redirect> {
        match self.token {
            Token::Comparison(Comparison::Greater) => Some(Redirect::Write),
            Token::Append => Some(Redirect::Append),
            Token::Pipe => Some(Redirect::ToCommand),
            Token::TwoWayPipe => Some(Redirect::Coprocess),
            _ => None,
        }
    }

    fn print(&mut self, formatted: bool) -> Parsed<StatementKind> {
        self.advance()?;
        self.in_print = true;
        let bare = self.at_terminator() || self.at(b')') || self.redirection().is_some();
        let mut arguments = if bare { Vec::new() } else { self.expression_list()? };
        match arguments.as_mut_slice() {
            [] if !formatted => arguments.push(Expr::whole_record()),
            [Expr::Group(items)] => arguments = std::mem::take(items),
            _ => {}
        }
        let mut redirect = None;
        if let Some(kind) = self.redirection() {
            self.advance()?;
            redirect = Some((kind, Box::new(self.concatenation()?)));
        }
        self.in_print = false;
        Ok(StatementKind::Print { formatted, arguments, redirect })
    }
}
