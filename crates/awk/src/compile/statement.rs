//! Compiles statements.

use super::Compiler;
use super::code::{Op, Target};
use crate::syntax::Parsed;
use crate::syntax::ast::{Comparison, Expr, Name, Redirect, Statement, StatementKind};

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Parsed<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> Parsed<()> {
        self.check_stack()?;
        let outer = (self.next_local, std::mem::replace(&mut self.location, statement.location));
        match &statement.kind {
            StatementKind::Block(statements) => self.statements(statements)?,
            StatementKind::Expr(expr) => self.effect(expr)?,
            StatementKind::Print { formatted, arguments, redirect } => {
                self.print(*formatted, arguments, redirect.as_ref())?
            }
            StatementKind::If { branches, otherwise } => self.if_chain(branches, otherwise.as_deref())?,
            StatementKind::Loop { condition, step, body, test_first } => {
                self.repeat(condition.as_ref(), step.as_deref(), body, *test_first)?;
            }
            StatementKind::ForIn { variable, array, body } => self.for_in(variable, array, body)?,
            StatementKind::Switch { subject, cases } => self.switch(subject, cases)?,
            StatementKind::Delete(Expr::Element(array, subscripts)) => {
                let (array, key) = self.element(array, subscripts)?;
                self.emit(Op::Delete { array, key });
            }
            StatementKind::Delete(array) => {
                let array = self.array(array)?;
                self.emit(Op::Clear { array });
            }
            StatementKind::Break => self.jump_to(self.breaks.last().copied()),
            StatementKind::Continue => self.jump_to(self.continues.last().copied()),
            StatementKind::Next => self.emit(Op::Next),
            StatementKind::NextFile => self.emit(Op::NextFile),
            StatementKind::Exit(value) | StatementKind::Return(value) => {
                let value = value.as_ref().map(|value| self.value(value)).transpose()?;
                self.emit(if matches!(statement.kind, StatementKind::Exit(_)) {
                    Op::Exit(value)
                } else {
                    Op::Return(value)
                });
            }
        }
        (self.next_local, self.location) = outer;
        Ok(())
    }

    /// The parser has refused a `break` or `continue` that has no target.
    fn jump_to(&mut self, target: Option<Target>) {
        if let Some(target) = target {
            self.emit(Op::Jump(target));
        }
    }

    fn print(&mut self, formatted: bool, arguments: &[Expr], redirect: Option<&(Redirect, Box<Expr>)>) -> Parsed<()> {
        if !formatted && redirect.is_none() && *arguments == [Expr::whole_record()] {
            self.emit(Op::PrintRecord);
            return Ok(());
        }
        // gawk evaluates the target first.
        let mut slots = self.values(redirect.map(|(_, target)| &**target).into_iter().chain(arguments))?;
        slots.rotate_left(usize::from(redirect.is_some()));
        let arguments = self.list(&slots);
        self.emit(Op::Print { formatted, redirect: redirect.map(|(kind, _)| *kind), arguments });
        Ok(())
    }

    fn if_chain(&mut self, branches: &[(Expr, Statement)], otherwise: Option<&Statement>) -> Parsed<()> {
        let end = self.label();
        for (index, (condition, body)) in branches.iter().enumerate() {
            let next = self.label();
            self.branch(condition, false, next)?;
            self.statement(body)?;
            if index + 1 < branches.len() || otherwise.is_some() {
                self.emit(Op::Jump(end));
            }
            self.place(next);
        }
        if let Some(otherwise) = otherwise {
            self.statement(otherwise)?;
        }
        self.place(end);
        Ok(())
    }

    fn loop_body(&mut self, body: &Statement, next: Target, end: Target) -> Parsed<()> {
        self.breaks.push(end);
        self.continues.push(next);
        self.statement(body)?;
        self.breaks.pop();
        self.continues.pop();
        Ok(())
    }

    fn repeat(
        &mut self,
        condition: Option<&Expr>,
        step: Option<&Statement>,
        body: &Statement,
        test_first: bool,
    ) -> Parsed<()> {
        let [next, test, end] = [self.label(), self.label(), self.label()];
        if test_first {
            self.emit(Op::Jump(test));
        }
        let top = self.label_here();
        self.loop_body(body, next, end)?;
        self.place(next);
        if let Some(step) = step {
            self.statement(step)?;
        }
        self.place(test);
        match condition {
            Some(condition) => self.branch(condition, true, top)?,
            None => self.emit(Op::Jump(top)),
        }
        self.place(end);
        Ok(())
    }

    fn for_in(&mut self, variable: &Name, array: &Expr, body: &Statement) -> Parsed<()> {
        let array = self.array(array)?;
        self.emit(Op::StartIteration { array });
        let [top, end] = [self.label_here(), self.label()];
        let to = self.variable(variable);
        self.emit(Op::Iterate { to, target: end });
        self.announce(variable);
        self.loop_body(body, top, end)?;
        self.emit(Op::Jump(top));
        self.place(end);
        self.emit(Op::EndIteration);
        Ok(())
    }

    fn switch(&mut self, subject: &Expr, cases: &[(Option<Expr>, Vec<Statement>)]) -> Parsed<()> {
        let subject = self.value(subject)?;
        let end = self.label();
        let mut default = end;
        let mut targets = Vec::new();
        for (label, _) in cases {
            let target = self.label();
            targets.push(target);
            match label {
                None => default = target,
                Some(regex @ Expr::Regex(_)) => {
                    let pattern = self.pattern(regex)?;
                    self.emit(Op::JumpIfMatch { when: true, subject, pattern, target });
                }
                Some(constant) => {
                    let right = self.value(constant)?;
                    self.emit(Op::JumpIfCompare {
                        when: true,
                        comparison: Comparison::Equal,
                        left: subject,
                        right,
                        target,
                    });
                }
            }
        }
        self.emit(Op::Jump(default));
        self.breaks.push(end);
        for ((_, body), target) in cases.iter().zip(targets) {
            self.place(target);
            self.statements(body)?;
        }
        self.breaks.pop();
        self.place(end);
        Ok(())
    }
}
