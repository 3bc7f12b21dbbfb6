//! Destructuring, which is compiled away into plain bindings.

use super::lexer::Token;
use super::names::Meaning;
use super::parser::Parser;
use super::{Expr, Id, Program};
use crate::stop::Result;
use crate::value::Value;

/// What turns the one value bound by `as` into the variables that its patterns name.
pub(super) struct Patterns {
    /// With `?//`: for each pattern, an expression that gives the values of all variables as an array.
    alternatives: Vec<Id>,
    /// Expressions to bind in turn.
    steps: Vec<Id>,
}

fn bind_all(program: &mut Program, steps: &[Id], body: Id) -> Id {
    steps.iter().rfold(body, |body, &step| program.add(Expr::Bind(step, body)))
}

impl Patterns {
    /// Makes an expression that expects the value as its innermost binding, and runs `body` with the variables.
    pub fn wrap(&self, program: &mut Program, body: Id) -> Id {
        let body = bind_all(program, &self.steps, body);
        if self.alternatives.is_empty() {
            return body;
        }
        let attempts = self.alternatives.iter().map(|&values| program.add(Expr::Bind(values, body))).collect();
        program.add(Expr::Retry(attempts))
    }
}

impl<'a> Parser<'a, '_> {
    /// Reads what follows `as`, and leaves its variables in scope.
    pub fn patterns(&mut self) -> Result<Patterns> {
        let mark = self.scope.mark();
        let (mut names, mut patterns) = (Vec::new(), Vec::new());
        while patterns.is_empty() || self.eat("?//") {
            let mut steps = Vec::new();
            self.pattern(&mut steps, &mut names)?;
            if patterns.is_empty() && !self.sees("?//") {
                return Ok(Patterns { alternatives: Vec::new(), steps });
            }
            let mut seen = foldhash::HashSet::default();
            names.retain(|name| seen.insert(*name));
            // Variables that only later patterns name are missing from the end of the array, and so read as null.
            let own = self.scope.hide(mark);
            let values = names.iter().map(|name| own.variable(name).map_or(Expr::Const(Value::Null), Expr::Variable));
            let values = values.map(|value| self.add(value)).collect();
            let values = self.add(Expr::Comma(values));
            let values = self.add(Expr::Collect(values));
            patterns.push(bind_all(&mut self.compiler.program, &steps, values));
        }
        self.scope.bind("", Meaning::Variable);
        self.scope.bind("", Meaning::Variable);
        let mut steps = Vec::new();
        for (at, name) in names.into_iter().enumerate() {
            let values = self.add(Expr::Variable(at));
            steps.push(self.compiler.program.index_by(values, at));
            self.scope.bind(name, Meaning::Variable);
        }
        Ok(Patterns { alternatives: patterns, steps })
    }

    /// Reads a pattern for the value that was bound last.
    fn pattern(&mut self, steps: &mut Vec<Id>, names: &mut Vec<&'a str>) -> Result<()> {
        self.compiler.guard.descend()?;
        if let Token::Variable(name) = self.token {
            self.advance();
            self.scope.bind(name, Meaning::Variable);
            names.push(name);
            return Ok(());
        }
        let is_array = self.eat("[");
        if !is_array && !self.eat("{") {
            return self.unexpected("BINDING or '[' or '{'");
        }
        self.scope.bind("", Meaning::Variable);
        let first_step = steps.len();
        for position in 0usize.. {
            let whole = self.add(Expr::Variable(steps.len() - first_step));
            if is_array {
                steps.push(self.compiler.program.index_by(whole, position));
                self.pattern(steps, names)?;
            } else if let Token::Variable(name) = self.token {
                steps.push(self.compiler.program.index_by(whole, name));
                self.pattern(steps, names)?;
                if self.eat(":") {
                    steps.push(self.add(Expr::Variable(0)));
                    self.pattern(steps, names)?;
                }
            } else {
                let key = self.key()?;
                let part = self.add(Expr::Index { target: Id::IDENTITY, key, optional: false });
                steps.push(self.compiler.program.pipe(whole, part));
                self.expect(":")?;
                self.pattern(steps, names)?;
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(if is_array { "]" } else { "}" })
    }
}
